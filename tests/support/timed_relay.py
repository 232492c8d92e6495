"""A Shelly Gen1 on loopback that remembers every command, for tests of the whole system."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from shared.wiring import Wiring


class TimedRelay(ThreadingHTTPServer):
    def __init__(self, on_pulse=lambda: None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.on_pulse = on_pulse
        self.pulses = []  # [from, until] on the wall clock

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def wiring(self, **more):
        return Wiring(lock="shelly-gen1", address=f"127.0.0.1:{self.server_port}", **more)

    @property
    def is_on(self):
        return bool(self.pulses) and time.time() < self.pulses[-1][1]

    def handle_error(self, *_):
        """A node that is killed leaves its connection broken."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        relay, query, now = self.server, parse_qs(urlsplit(self.path).query), time.time()
        if query.get("turn") == ["on"]:
            relay.pulses.append([now, now + float(query.get("timer", ["inf"])[0])])
            relay.on_pulse()
        elif query.get("turn") == ["off"] and relay.is_on:
            relay.pulses[-1][1] = now
        body = json.dumps({"ison": relay.is_on}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
