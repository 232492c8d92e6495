"""The other ends of the integrations: a webhook's receiver, a broker's subscriber and an API client."""

import json
import time
from contextlib import suppress
from types import SimpleNamespace
from unittest import mock

import msgspec
from sites import orl_face, wait_for
from werkzeug.routing import Rule

from dashboard.app import create_app
from dashboard.context import Parts
from shared.access.entries import BEGUN_BY, Resolution, changed_entries
from shared.access.rules import Ruling
from shared.messages.bus import Bus
from shared.messages.health import DoorState, NodeHealth
from shared.messages.staff import Status
from shared.operations.tokens import add_token
from shared.reasons import Reason, Result
from shared.settings import Broker
from shared.store.integrations import tokens
from shared.store.log import entries, events
from shared.store.site import doors
from tests.support.loopback import LoopbackServer, QuietHandler


class Receiver(LoopbackServer):
    """Keeps what it is sent. `answer` maps a message to a status."""

    def __init__(self, answer=lambda message: 204, port=0):
        super().__init__(_Handler, port)
        self.answer, self.requests, self.taken = answer, [], []
        self.url = f"http://{self.address}/hook"

    def wait_for(self, count):
        wait_for(lambda: len(self.taken) >= count)
        return self.taken


class _Handler(QuietHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(SimpleNamespace(path=self.path, headers=dict(self.headers), body=body))
        status = self.server.answer(json.loads(body))
        if status < 300:
            self.server.taken.append(json.loads(body))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()


class Trickler(QuietHandler):
    """Sends a byte often enough for every time-out on a single read, and never ends its answer."""

    def do_POST(self):
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while self.wfile.write(b"x"):
                time.sleep(0.05)

    do_GET = do_POST


class Subscriber:
    """Hears everything on a broker."""

    def __init__(self, port):
        self.heard = []
        self.bus = Bus(Broker(host="127.0.0.1", port=port))
        self.bus.subscribe("#", self.heard.append)

    def __enter__(self):
        self.bus.start()
        # Retained messages come before this one.
        mark = f"mark/{time.time_ns()}"
        wait_for(lambda: self.bus.publish(mark, "x") and self.payloads(mark))
        return self

    def __exit__(self, *_):
        self.bus.stop()

    def payloads(self, ending):
        return [message.payload for message in self.heard if message.topic.endswith(ending)]

    def latest(self, ending):
        """As JSON. None if there was no message, or it was an empty one."""
        payloads = self.payloads(ending)
        return json.loads(payloads[-1]) if payloads and payloads[-1] else None

    @property
    def retained(self):
        return {message.topic: message.payload for message in self.heard if message.retain}


def log_event(store, result=Result.GRANTED, reason=Reason.FACE, picture=False, **fields):
    event = events.Event(**{"at": time.time(), "door": 1, **fields}, result=result, reason=reason)
    capture = events.Capture(b"", msgspec.msgpack.encode(orl_face(2, 7).crop)) if picture else None
    event = events.add_event(store, event, capture)
    if result is Result.WAITING and reason in BEGUN_BY:
        waiting = Resolution(Ruling(result, reason), event.person)
        entries.save_entries(store, changed_entries([], waiting, event.id, event.door, event.at))
    return event


def log_alarm(store, **fields):
    return log_event(store, Result.NOTICE, Reason.FORCED_OPEN, alarm=True, **fields)


def status_of(store, camera="working", fault="", **door):
    nodes = {node.id: NodeHealth(camera, DoorState(**door)) for node in doors.all_nodes(store)}
    return Status(nodes, "built-in", "anfis", 0, 0.75, 0, {"described": 7}, fault)


_compile_builder, _url_builders = Rule._compile_builder, {}


def _compiled_once(rule, append_unknown=True):
    """Werkzeug compiles two functions for each route, which is most of the time that a new app takes."""
    key = rule.rule, repr(rule.defaults), append_unknown
    if key not in _url_builders:
        _url_builders[key] = _compile_builder(rule, append_unknown)
    return _url_builders[key]


def app_for(home, status=None, recognizer_client=None):
    with mock.patch.object(Rule, "_compile_builder", _compiled_once):
        return create_app(Parts(home, recognizer_client, SimpleNamespace(status=status), None, "unused"))


def api_client(app, store, scopes=tokens.SCOPES):
    _, secret = add_token(store, f"Token {time.time_ns()}", scopes, "test")
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {secret}"
    return client


def files_holding(home, text):
    return [
        file.name for file in home.path.rglob("*") if file.is_file() and text.encode() in file.read_bytes()
    ]
