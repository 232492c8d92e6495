"""Loads one recognizer through Mosquitto with simulated nodes, up to and past its limit.

    python -m benchmarks.load --rates 5 10 20 40 80    visits a second, with the learned models
    python -m benchmarks.load --visits 100000          memory, with the built-in features

The nodes send faces that a real camera's watcher cut beforehand from the door clips, so they cost little
beside the recognizer. Each door has a real lock, so a face must pass every check of liveness. Meanwhile, two
badges a second are shown at the first door.
"""

import argparse
import contextlib
import heapq
import itertools
import os
import queue
import random
import runpy
import shutil
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil
from msgspec.structs import replace
from tabulate import tabulate

from camera_node.camera.watcher import Watcher
from shared.home import Home
from shared.messages.device_channel import DeviceChannel
from shared.messages.health import DoorState
from shared.messages.node import (
    CodeShown,
    Face,
    Heartbeat,
    NodeSettings,
    Report,
    ToNode,
    Unlock,
    Verdict,
    VisitEnded,
)
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.sealing import identity_of
from shared.messages.staff import GetStatus, Status
from shared.operations.cameras import save_node
from shared.operations.credentials import add_badge
from shared.operations.doors import save_door
from shared.operations.groups import add_rule
from shared.reasons import Reason
from shared.settings import read_settings
from shared.store.log.notices import newest_for_site
from shared.store.opening import open_store
from shared.store.site import doors
from shared.vision.detect import open_detector
from shared.vision.model_files import find_models
from shared.wiring import Camera, Wiring
from tests.support import sites

FRAME_SECONDS, VERDICT_SECONDS, VISIT_SECONDS = 0.1, 0.5, 3.0
BADGE, BADGE_SECONDS = "8099455", 0.5
REAL_LOCK = Wiring(lock="gpio", address="17")  # the simulated nodes drive nothing


@dataclass
class SimulatedVisit:
    track: int
    faces: list
    began: float
    sent: list = field(default_factory=list)
    unlocked: float | None = None


class Fleet:
    """Many nodes, each on its own connection, driven from one thread."""

    def __init__(self, home, count, wiring, running):
        with open_store(home) as store, store.write():
            for number in range(1, count):
                door = save_door(store, doors.Door(name=f"Door {number}", wiring=wiring), "load")
                save_node(store, doors.Node(door=door.id, name=f"Camera {number}"), "load")
                add_rule(store, 1, [door.id], None, "load")
            add_badge(store, 1, BADGE, "load")
            self.reader = doors.get_door(store, 1).lock_node
            names = [node.id for node in doors.all_nodes(store)]
        self.cameras = [name for name in names if name != self.reader]
        self.badge_shown, self.badge_waits = None, []
        self.home, self.heard, self.digests, self.visits = home, queue.SimpleQueue(), {}, {}
        self.timers, self.order, self.frame_seconds = [], itertools.count(1), FRAME_SECONDS
        self.lines = {name: self._line(home, name) for name in names}
        for number, (name, line) in enumerate(self.lines.items()):
            line.bus.start()
            running.callback(line.bus.stop)
            self.later(2 * number / count, self.beat, name)

    def _line(self, home, name):
        identity = identity_of(home, read_settings(home).broker, name)
        return DeviceChannel(
            identity, ToNode, lambda message: self.heard.put((name, message, time.monotonic()))
        )

    def later(self, seconds, action, *arguments):
        heapq.heappush(self.timers, (time.monotonic() + seconds, next(self.order), action, arguments))

    def run_until(self, done):
        while not done():
            with contextlib.suppress(queue.Empty):
                self.hear(*self.heard.get(timeout=max(0, self.timers[0][0] - time.monotonic())))
            while self.timers[0][0] <= time.monotonic():
                _, _, action, arguments = heapq.heappop(self.timers)
                action(*arguments)

    def beat(self, name):
        self.lines[name].greet()
        self.lines[name].send(Heartbeat("working", DoorState(), self.digests.get(name, "")))
        self.later(2, self.beat, name)

    def show_badge(self):
        """A badge that got no answer is shown again, and its wait goes on."""
        self.badge_shown = self.badge_shown or time.monotonic()
        self.lines[self.reader].send(CodeShown("badge", BADGE, reader=1))
        self.later(BADGE_SECONDS, self.show_badge)

    def begin(self, name, faces):
        visit = self.visits[name] = SimulatedVisit(next(self.order), faces, time.monotonic())
        self.send_face(name, visit, 0)
        return visit

    def send_face(self, name, visit, number):
        if self.visits.get(name) is not visit or number != len(visit.sent):
            return
        if time.monotonic() - visit.began > VISIT_SECONDS or (not self.frame_seconds and number == 5):
            self.end(name)
            return
        visit.sent.append(time.monotonic())
        face = visit.faces[round((visit.sent[-1] - visit.began) / FRAME_SECONDS) % len(visit.faces)]
        self.lines[name].send(replace(face, track=visit.track))
        self.later(VERDICT_SECONDS, self.send_face, name, visit, number + 1)

    def end(self, name):
        self.lines[name].send(VisitEnded(self.visits.pop(name).track))

    def hear(self, name, message, at):
        visit = self.visits.get(name)
        if isinstance(message, NodeSettings):
            self.digests[name] = message.digest
        elif isinstance(message, Verdict) and visit and visit.track == message.track:
            wait = max(message.pause, visit.sent[-1] + self.frame_seconds - at) if self.frame_seconds else 0
            self.later(wait, self.send_face, name, visit, len(visit.sent))
        elif isinstance(message, Unlock):
            self.lines[name].send(Report(str(message.grant), "unlocked", None, message.grant))
            # An unlock before the third frame is for the visit before, whose person has given up.
            if visit and len(visit.sent) >= 3 and at > visit.sent[2]:
                visit.unlocked = at
                self.end(name)
            elif name == self.reader and self.badge_shown:
                self.badge_waits.append(1000 * (at - self.badge_shown))
                self.badge_shown = None


def door_faces(shared, models):
    """Returns the faces of one clip for each person, from the day of their enrolment."""
    tool, detector, visits = runpy.run_path(shared / "tools/door_clips.py"), open_detector(models), []
    for person in sorted((shared / "data/door/live").iterdir()):
        frames, random = tool["frames_of"](min(person.iterdir())), np.random.default_rng(0)
        scene = tool["emptied"](frames[-1])
        watcher, faces = Watcher(detector, Camera()), []
        for number, frame in enumerate([*(tool["noisy"](scene, random) for _ in range(30)), *frames]):
            found = [one for one in watcher.look(frame, number * FRAME_SECONDS) if isinstance(one, Face)]
            for face in found:
                watcher.take_verdict(Verdict(face.track, 0.0), number * FRAME_SECONDS)
            faces += found[:1]
        visits.append(faces)
    return visits


def measure_rate(fleet, recognizer, recognizer_client, faces, rate, seconds):
    chance, visits, fleet.badge_waits = random.Random(rate), [], []

    def arrive():
        if idle := sorted(set(fleet.cameras) - fleet.visits.keys()):
            name = chance.choice(idle)
            visits.append((name, fleet.begin(name, chance.choice(faces))))

    for moment in sorted(chance.uniform(0, seconds) for _ in range(round(rate * seconds))):
        fleet.later(moment, arrive)
    counts, cpu, began = (
        recognizer_client.ask(GetStatus(), Status).counts,
        sum(recognizer.cpu_times()[:2]),
        time.monotonic(),
    )
    fleet.run_until(lambda: time.monotonic() > began + seconds)
    busy = (sum(recognizer.cpu_times()[:2]) - cpu) / seconds
    badge_waits = [*fleet.badge_waits] or [np.nan]
    fleet.run_until(lambda: not fleet.visits and time.monotonic() > began + seconds + 2)
    after = recognizer_client.ask(GetStatus(), Status).counts
    granted = [(name, visit) for name, visit in visits if visit.unlocked]
    waits = [1000 * (visit.unlocked - visit.began) for _, visit in granted] or [np.nan]
    # Visits that are let in after the last arrival would flatter a high rate.
    per_second = sum(visit.unlocked < began + seconds for _, visit in granted) / seconds
    with open_store(fleet.home) as store:
        overload = newest_for_site(store, (Reason.OVERLOAD, Reason.OVERLOAD_ENDED))
    tried, served = {name for name, _ in visits}, {name for name, _ in granted}
    return {
        "visits/s": len(visits) / seconds,
        "granted/s": per_second,
        "granted %": 100 * len(granted) / len(visits),
        "doors served": f"{len(served)}/{len(tried)}",
        "median ms": np.median(waits),
        "95th ms": np.percentile(waits, 95),
        "cores": busy,
        "grants/s/core": per_second / busy,
        "badge, median ms": np.median(badge_waits),
        "badge, worst ms": max(badge_waits),
        "alarm": "yes" if overload and overload.alarm else "no",
        **{cause: after.get(cause, 0) - counts.get(cause, 0) for cause in ("described", "shed", "stale")},
    }


def measure_memory(fleet, recognizer, total):
    """Visits as fast as they are answered: three in four by enrolled people."""
    strangers = [(person, photo) for person in range(31, 41) for photo in (1, 2)]
    people = [
        [Face(0, sites.orl_face(*who).crop)] for who in [sites.KNOWN, sites.ALSO_KNOWN] * 30 + strangers
    ]
    chance, names, rows, fleet.frame_seconds = random.Random(1), itertools.cycle(fleet.cameras), [], 0
    for number in range(1, total + 1):
        fleet.run_until(lambda: len(fleet.visits) < 6)
        fleet.begin(next(name for name in names if name not in fleet.visits), chance.choice(people))
        if number % (total // 10) == 0:
            rows.append({"visits": number, "recognizer MB": recognizer.memory_info().rss / 1e6})
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/ and models/")
    parser.add_argument("--nodes", type=int, default=200)
    parser.add_argument("--rates", type=float, nargs="+", default=[2, 10, 15, 20, 30, 45])
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--visits", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as running:
        home = Path(scratch) / "home"
        os.environ["FACEGATE_MODELS"] = scratch if options.visits else str(options.shared / "models")
        find = lambda name: shutil.which(name) or f"/usr/sbin/{name}"  # noqa: E731
        sites.use_broker(home, running.enter_context(sites.mosquitto(find, Path(scratch))))
        if options.visits:
            with open_store(Home(home)) as store:
                for person in range(1, 31):
                    sites.enrol_orl(store, person)
        else:
            for people in ("door/enroll", "lfw-test/enroll"):
                sites.facegate(home, "enroll", options.shared / "data" / people, "--consent", "benchmark")
        fleet = Fleet(Home(home), options.nodes, Wiring() if options.visits else REAL_LOCK, running)
        recognizer = psutil.Process(running.enter_context(sites.Service(home, "recognizer")).process.pid)
        if not options.visits:
            faces = door_faces(options.shared, find_models(options.shared / "models"))
        fleet.run_until(lambda: len(fleet.digests) == options.nodes)
        if options.visits:
            rows = measure_memory(fleet, recognizer, options.visits)
        else:
            recognizer_client = running.enter_context(RecognizerClient(Home(home)))
            fleet.show_badge()
            rows = [
                measure_rate(fleet, recognizer, recognizer_client, faces, rate, options.seconds)
                for rate in options.rates
            ]
        print(tabulate(rows, headers="keys", floatfmt=".1f"), flush=True)


if __name__ == "__main__":
    main()
