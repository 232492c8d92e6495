"""Relays on loopback that behave as their makers document, and fail on request."""

import base64
import hashlib
import json
import re
import secrets
import threading
import time
from urllib.parse import parse_qsl, unquote, urlsplit
from urllib.request import parse_http_list, parse_keqv_list

from sites import wait_for

from shared.messages.bus import Bus
from shared.wiring import Wiring
from tests.support.loopback import LoopbackServer, QuietHandler

_DIGESTS = {"shelly-gen2": "SHA-256", "esphome": "MD5"}


class Coil:
    """The relay itself, with its own timer."""

    def __init__(self):
        self.is_on = False
        self.changes = []  # True for on
        self.timers = []
        self.ignores_timer = self.welded = self.dead = False
        self._timer = None

    def set(self, on, seconds=None):
        if self._timer:
            self._timer.cancel()
        if on != self.is_on and not (self.dead or (self.welded and self.is_on)):
            self.is_on = on
            self.changes.append(on)
        if on and seconds:
            self.timers.append(seconds)
            if not self.ignores_timer:
                self._timer = threading.Timer(seconds, self.set, [False])
                self._timer.daemon = True
                self._timer.start()


class HttpRelayStandIn(Coil):
    ESPHOME_DELAY = 1.0
    MOST_NONCES = 32

    def __init__(self, kind, password="", certificate=None):
        super().__init__()
        self.kind, self.password = kind, password
        self.answering = threading.Event()  # clear it, and commands are obeyed but their answers wait
        self.answering.set()
        self.forced_answer = None
        self.trickles = False  # commands are obeyed, and their answers come a byte a second
        self.challenge = None
        self.nonces = []  # those given out; a Shelly has room for a few, and answers 429 when that is full
        self.requests = []
        self._server = LoopbackServer(_Handler, certificate=certificate)
        self._scheme = "https://" if certificate else ""
        self._server.relay = self
        self._server.handle_error = lambda *_: None  # a client that gave up

    def __enter__(self):
        self._server.__enter__()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._server.__exit__()

    def wiring(self, **changes):
        fields = {"address": self._scheme + self._server.address, "password": self.password}
        if self.kind == "http":
            fields |= {
                "on_command": 'POST /out {"on":true,"ms":{milliseconds}}',
                "off_command": "POST /out {}",
            }
        return Wiring(lock=self.kind, **fields | changes)

    def answer(self, method, target, headers, body):
        self.requests.append(f"{method} {target}")
        url = urlsplit(target)
        query = dict(parse_qsl(url.query))
        if self.password and not self._is_logged_in(method, target, query, headers.get("Authorization", "")):
            if self.kind == "shelly-gen2" and len(self.nonces) >= self.MOST_NONCES:
                return 429, None
            return 401, {"WARNING": "Need user=<username>&password=<password>"}
        if self.kind == "tasmota" and not headers.get("Referer", "").startswith("http://127.0.0.1"):
            raise ConnectionAbortedError  # unless SetOption128 is on, it hangs up
        device = getattr(self, f"_{self.kind.replace('-', '_')}")
        answer = self.forced_answer or device(f"{method} {unquote(url.path)}", query, body) or (404, {})
        self.answering.wait()
        return answer

    def _is_logged_in(self, method, target, query, authorization):
        if self.kind == "tasmota":
            return (query.get("user"), query.get("password")) == ("admin", self.password)
        if self.kind not in _DIGESTS:
            return authorization == "Basic " + base64.b64encode(f"admin:{self.password}".encode()).decode()
        if not authorization.startswith("Digest "):
            return False
        sent = parse_keqv_list(parse_http_list(authorization[7:]))

        def digest(*parts):
            return hashlib.new(_DIGESTS[self.kind].replace("-", ""), ":".join(parts).encode()).hexdigest()

        secret, request = digest("admin", self.kind, self.password), digest(method, target)
        expected = digest(secret, sent["nonce"], sent["nc"], sent["cnonce"], "auth", request)
        return sent["nonce"] in self.nonces and sent["response"] == expected

    def new_challenge(self):
        if self.kind not in _DIGESTS:
            return 'Basic realm="relay"'
        self.nonces.append(secrets.token_hex(8))
        nonce, algorithm = self.nonces[-1], _DIGESTS[self.kind]
        return f'Digest qop="auth", realm="{self.kind}", nonce="{nonce}", algorithm={algorithm}'

    def _shelly_gen1(self, request, query, _body):
        if request != "GET /relay/0":
            return None
        if "turn" in query:
            self.set(query["turn"] == "on", float(query.get("timer", 0)))
        return 200, {"ison": self.is_on, "has_timer": "timer" in query, "source": "http"}

    def _shelly_gen2(self, request, query, _body):
        if query["id"] != "0":
            return 500, {"code": -105, "message": "Argument 'id' not found!"}
        if request == "GET /rpc/Switch.Set":
            was_on = self.is_on
            self.set(json.loads(query["on"]), float(query.get("toggle_after", 0)))
            return 200, {"was_on": was_on}
        return (200, {"id": 0, "output": self.is_on}) if request == "GET /rpc/Switch.GetStatus" else None

    def _tasmota(self, request, query, _body):
        if request != "GET /cm":
            return None
        if timed := re.fullmatch(r"TimedPower1 (\d+)", query["cmnd"]):
            self.set(True, int(timed[1]) / 1000)
        elif query["cmnd"] == "Power1 OFF":
            self.set(False)
        elif query["cmnd"] != "Power1":
            return 200, {"Command": "Unknown"}
        return 200, {"POWER": "ON" if self.is_on else "OFF"}

    def _esphome(self, request, _query, _body):
        if request == "GET /switch/Lock":
            return 200, {"id": "switch/Lock", "state": "ON" if self.is_on else "OFF", "value": self.is_on}
        if request not in ("POST /button/Lock/press", "POST /switch/Lock/turn_off"):
            return None
        self.set(request.endswith("press"), self.ESPHOME_DELAY)
        return 200, None

    def _http(self, request, _query, body):
        if request != "POST /out":
            return None
        command = json.loads(body)
        self.set(command.get("on", False), command.get("ms", 0) / 1000)
        return 200, None


class _Handler(QuietHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.server.relay.answer(self.command, self.path, self.headers, body)
        content = b"" if answer is None else json.dumps(answer).encode()
        relay = self.server.relay
        self.send_response(status)
        if status == 401:
            self.send_header("WWW-Authenticate", relay.challenge or relay.new_challenge())
        self.send_header("Location", "/elsewhere")
        padding = 60 if relay.trickles else 0
        self.send_header("Content-Length", str(padding + len(content)))
        self.end_headers()
        for _ in range(padding):
            self.wfile.write(b" ")
            time.sleep(1)
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()


class MqttRelayStandIn(Coil):
    """A Zigbee2MQTT switch, or a plain one that takes and answers ON and OFF."""

    def __init__(self, kind, broker):
        super().__init__()
        self.kind, self.silent = kind, False
        self.bus = Bus(broker)
        self.bus.subscribe("site/lock/set", self._obey)
        self.bus.subscribe("site/lock/get", lambda _: self._tell())

    def __enter__(self):
        heard = threading.Event()
        self.bus.subscribe("site/echo", lambda _: heard.set())
        self.bus.start()
        wait_for(lambda: self.bus.publish("site/echo", "") and heard.is_set())
        return self

    def __exit__(self, *_):
        self.bus.stop()

    def wiring(self, **changes):
        if self.kind == "zigbee2mqtt":
            return Wiring(lock="zigbee2mqtt", address="site/lock", **changes)
        commands = {"on_command": "ON", "off_command": "OFF", "state_topic": "site/lock"}
        return Wiring(lock="mqtt", address="site/lock/set", **commands, **changes)

    def _obey(self, message):
        if self.silent:
            return
        zigbee = self.kind == "zigbee2mqtt"
        command = json.loads(message.payload) if zigbee else {"state": message.payload.decode()}
        was_on = self.is_on
        self.set(command["state"] == "ON", command.get("on_time"))
        if "on_time" not in command or self.is_on != was_on:  # a timed "on" is not echoed
            self._tell()

    def _tell(self):
        state = "ON" if self.is_on else "OFF"
        payload = json.dumps({"linkquality": 90, "state": state}) if self.kind == "zigbee2mqtt" else state
        if not self.silent:
            self.bus.publish("site/lock", payload)
