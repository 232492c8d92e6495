"""Sites for tests: in this process with stand-in nodes, or as real processes."""

import io
import itertools
import json
import os
import queue
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import cache

import cv2
import msgspec

from facegate.demo import FRAME_RATE, HEIGHT, WIDTH, walk_past
from facegate.run import recognizer_service
from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.orl import orl_photo
from recognizer.people.enrol import Enroller
from recognizer.people.photos import read_for_enrolment
from shared.home import Home
from shared.messages.device_channel import DeviceChannel
from shared.messages.health import DoorState
from shared.messages.node import Face, Heartbeat, NodeSettings, Report, ToNode, Unlock, Verdict, VisitEnded
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.sealing import identity_of
from shared.messages.staff import GetStatus, Status
from shared.operations.cameras import save_node
from shared.operations.doors import save_door
from shared.settings import read_settings
from shared.store.log import events
from shared.store.people.people import Person
from shared.store.site import doors
from shared.vision.picture import encode_jpeg
from tests.support.new_sites import open_site

PATIENCE = 60  # seconds; only a failing test waits this long
# ORL's people and photos (not among the enrolled 1 to 5) that the built-in features tell apart with ease.
KNOWN, ALSO_KNOWN, STRANGER = (2, 7), (6, 8), (38, 1)


def wait_for(condition, seconds=PATIENCE):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def orl_jpeg(person, photo):
    return encode_jpeg(orl_photo(person, photo), 98)


@cache
def _reader():
    return PhotoReader(None)


@cache
def orl_face(person, photo):
    """With .crop and .description, by the built-in features."""
    return read_for_enrolment(_reader(), f"{person}/{photo}", io.BytesIO(orl_jpeg(person, photo)))


def enrol_orl(store, number, name=None):
    photos = [orl_face(number, photo) for photo in range(1, 6)]
    person = Person(name=name or f"Person {number}", consent="test")
    return Enroller(store, "test").enrol(person, photos).person


def write_video(file, visitors):
    """Each (person, photo) of ORL steps up to the camera in turn."""
    video = cv2.VideoWriter(str(file), cv2.VideoWriter.fourcc(*"MJPG"), FRAME_RATE, (WIDTH, HEIGHT))
    for _, frame in walk_past(visitors, lead_in=0.5, gap=2.0):
        video.write(frame)
    video.release()
    return file


class StandInNode:
    """Speaks a camera node's side of the protocol, and keeps what it is told."""

    def __init__(self, home, node, answers_unlocks=True):
        self.id, self.heard, self.settings = node, [], None
        self.camera, self.answers_unlocks = "working", answers_unlocks
        self.door, self.copy = DoorState(), ""
        self.identity = identity_of(home, read_settings(home).broker, node)
        self.channel = DeviceChannel(self.identity, ToNode, self._hear)
        self._verdicts = queue.SimpleQueue()
        self._tracks = itertools.count(time.time_ns() // 1000)
        self._stopping = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self):
        self.channel.bus.start()
        self._heart.start()
        wait_for(lambda: self.settings)
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._heart.join()
        self.channel.bus.stop()

    def told(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    def show(self, who, frames=5, track=None, leave=True):
        """One visit of a (person, photo) of ORL."""
        track = track or next(self._tracks)
        for _ in range(frames):
            wait_for(lambda: self._is_answered(Face(track, orl_face(*who).crop)))
        if leave:
            self.channel.send(VisitEnded(track))
        return track

    def _is_answered(self, face):
        self.channel.send(face)
        try:
            return self._verdicts.get(timeout=3)
        except queue.Empty:
            return None

    def _beat(self):
        while not self._stopping.wait(0.5 if self.settings else 0.03):
            self.channel.greet()
            settings = self.settings.digest if self.settings else ""
            self.channel.send(Heartbeat(self.camera, self.door, settings, copy=self.copy))

    def _hear(self, message):
        self.heard.append(message)
        if isinstance(message, NodeSettings):
            self.settings = message
        elif isinstance(message, Verdict):
            self._verdicts.put(message)
        elif isinstance(message, Unlock) and self.answers_unlocks:
            self.channel.send(Report(f"unlocked {message.grant}", "unlocked", None, message.grant))


class RunningSite:
    """The real recognizer and broker in this process, with a stand-in node at the first door."""

    def __init__(self, path):
        self.store = open_site(path)
        self.home = self.store.home
        self.door = doors.all_doors(self.store)[0]
        self._running = ExitStack()

    def __enter__(self):
        with self._running as starting:
            starting.callback(self.store.close)
            starting.enter_context(recognizer_service(self.home))
            self.recognizer_client = starting.enter_context(RecognizerClient(self.home))
            self.node = starting.enter_context(StandInNode(self.home, self.door.lock_node))
            self._running = starting.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    def ask(self, question, expected):
        return self.recognizer_client.ask(question, expected, wait=PATIENCE)

    def status(self):
        return self.ask(GetStatus(), Status)

    def enrol(self, who, name=None):
        """Returns once the recognizer knows them."""
        before = self.status().people
        person = enrol_orl(self.store, who[0], name)
        wait_for(lambda: self.status().people > before)
        return person

    def change_door(self, **changes):
        self.door = save_door(self.store, msgspec.structs.replace(self.door, **changes), "test")

    def add_node(self, door):
        node = save_node(self.store, doors.Node(door=door, name=f"Camera {time.time_ns()}"), "test")
        return self._running.enter_context(StandInNode(self.home, node.id))

    def events(self, reason=None):
        return [one for one in events.events_after(self.store, 0, 10_000) if reason in (None, one.reason)]

    def visit(self, who):
        """The first new event of a visit. A repeat that is merged into an older event brings none."""
        before = events.newest_event_id(self.store)
        self.node.show(who)
        return wait_for(lambda: events.events_after(self.store, before))[0]


def _command(home, arguments, models):
    line = [sys.executable, "-m", "facegate", *map(str, arguments)]
    environment = {**os.environ, "FACEGATE_HOME": str(home), "PYTHONUNBUFFERED": "1"}
    return line, environment | ({"FACEGATE_MODELS": str(models)} if models else {})


def facegate(home, *arguments, models=None, check=True, **options):
    """Runs a command to its end, as a user would."""
    line, environment = _command(home, arguments, models)
    done = subprocess.run(line, env=environment, capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == 0 or not check, done.stderr
    return done


def facegate_json(home, *arguments, **options):
    return [json.loads(line) for line in facegate(home, *arguments, "--json", **options).stdout.splitlines()]


class Service:
    """A command that keeps running. Leaving it sends SIGTERM."""

    def __init__(self, home, *arguments, models=None):
        line, environment = _command(home, arguments, models)
        self.process = subprocess.Popen(
            line, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.lines = []
        self._reading = threading.Thread(target=self._read, daemon=True)
        self._reading.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.terminate()
        status = self.process.wait(PATIENCE)
        self._reading.join(5)
        return status

    def line_with(self, text):
        def found():
            alive = self._reading.is_alive()
            line = next((line for line in self.lines if text in line), None)
            assert line or alive, "".join(self.lines)
            return line

        return wait_for(found)

    @property
    def address(self):
        return next(word for word in self.line_with("Dashboard: ").split() if word.startswith("http"))

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                self.lines.append(line)  # one by one, as others watch the list


@contextmanager
def mosquitto(program, folder, port=None, configuration="allow_anonymous true"):
    """A broker on loopback, by default open to everyone. Yields its port."""
    port = port or free_port()
    file = folder / f"mosquitto-{port}.conf"
    file.write_text(f"listener {port} 127.0.0.1\nset_tcp_nodelay true\n{configuration}\n")
    with subprocess.Popen([program("mosquitto"), "-c", file], stderr=subprocess.DEVNULL) as broker:
        try:
            wait_for(lambda: is_listening(port))
            yield port
        finally:
            broker.terminate()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def use_broker(path, port):
    Home(path).settings_file.write_text(f'[broker]\nhost = "127.0.0.1"\nport = {port}\n')
