"""A Shelly Gen1 on loopback that remembers every command, for tests of the whole system."""

import json
import time
from urllib.parse import parse_qs, urlsplit

from shared.wiring import Wiring
from tests.support.loopback import LoopbackServer, QuietHandler


class TimedRelay(LoopbackServer):
    def __init__(self, on_pulse=lambda: None):
        super().__init__(_Handler)
        self.on_pulse = on_pulse
        self.pulses = []  # [from, until] on the wall clock

    def wiring(self, **more):
        return Wiring(lock="shelly-gen1", address=self.address, **more)

    @property
    def is_on(self):
        return bool(self.pulses) and time.time() < self.pulses[-1][1]

    def handle_error(self, *_):
        """A node that is killed leaves its connection broken."""


class _Handler(QuietHandler):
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
