"""From the capture of the frame that decides a visit to the command to the lock, in a running site."""

import itertools
import sys
import time
from contextlib import ExitStack, contextmanager

import numpy as np

from benchmarks.speed.bench import program
from benchmarks.speed.frames import peer_per_frame
from benchmarks.speed.rows import compared
from camera_node.service import CameraNode
from facegate.lifetime import SWITCH_SECONDS
from facegate.run import dashboard_service, recognizer_service
from shared.home import Home
from shared.messages.node import Face, Report
from shared.messages.sealing import identity_of
from shared.operations.cameras import save_node
from shared.operations.doors import save_door
from shared.operations.groups import add_rule
from shared.settings import read_settings
from shared.store.opening import open_store
from shared.store.site import doors
from tests.support import sites

DOORS = 4  # which take turns, since a door needs over a second to see that one visitor has left
TURN_FRAMES, FRAME_SECONDS = 8, 0.1
WIDEST_BYSTANDER = 100  # pixels
ROUNDS, GRANTS_PER_ROUND = 3, 14


class Traffic:
    """Real camera nodes with simulated locks, at which enrolled people keep arriving."""

    def __init__(self, bench, home):
        self._bench, self._home, self._delays = bench, Home(home), []
        self._doorways = [bench.doorway_of(list(enumerate(one))) for one in bench.arrivals[:DOORS]]
        with open_store(self._home) as store:
            for number in range(len(doors.all_doors(store)), DOORS):
                door = save_door(store, doors.Door(name=f"Door {number}"), "benchmark")
                save_node(store, doors.Node(door=door.id, name=f"Camera {number}"), "benchmark")
                add_rule(store, 1, [door.id], None, "benchmark")
            self._nodes = [node.id for node in doors.all_nodes(store)]

    @contextmanager
    def flowing(self):
        home, broker = self._home, read_settings(self._home).broker
        with ExitStack() as running:
            for turn, name in enumerate(self._nodes):
                identity, folder = identity_of(home, broker, name), home.nodes_folder / name
                node = CameraNode(identity, folder, self._bench.models, frames=self._frames(turn))
                node.channel.send = self._timing(node.channel.send)
                running.enter_context(node)
            self.next_delays(DOORS)
            yield

    def next_delays(self, count):
        return self.during(lambda first: sites.wait_for(lambda: len(self._delays) >= first + count))[0]

    def during(self, work):
        """The delays, in milliseconds, of the grants made meanwhile; and the work's outcome."""
        first = len(self._delays)
        outcome = work(first)
        return self._delays[first:], outcome

    def _frames(self, turn):
        """Each door has its own visitor and doorway. The first round is empty, to teach the scene."""
        arrival, doorway = self._bench.arrivals[turn], self._doorways[turn]
        for number in itertools.count():
            visit, step = divmod(number, TURN_FRAMES)
            yield (
                number * FRAME_SECONDS,
                arrival[step] if visit >= DOORS and visit % DOORS == turn else doorway,
            )

    def _timing(self, send):
        """The clock stops when the node reports the lock's answer, a little after the command."""
        captured = None

        def timed_send(message):
            nonlocal captured
            if isinstance(message, Face) and message.crop.width > WIDEST_BYSTANDER:
                captured = time.monotonic() - message.waited
            elif isinstance(message, Report) and message.kind == "unlocked" and captured:
                self._delays.append(1000 * (time.monotonic() - captured))
                captured = None
            return send(message)

        return timed_send


def slow_end(delays):
    return np.percentile(delays, 95)


@contextmanager
def all_in_one(home):
    sys.setswitchinterval(SWITCH_SECONDS)  # as `facegate run` does
    with recognizer_service(Home(home)), dashboard_service(Home(home), 0):
        yield


@contextmanager
def recognizer_process(home):
    with sites.Service(home, "recognizer") as recognizer:
        recognizer.line_with("is running")
        yield recognizer


@contextmanager
def on_mosquitto(home):
    with sites.mosquitto(program, home.parent) as port:
        sites.use_broker(home, port)
        with recognizer_process(home):
            yield


def rows(bench):
    reference, clip = bench.reference(), next(bench.clips("live"))
    for layout, running in (("all in one process", all_in_one), ("through Mosquitto", on_mosquitto)):
        measure, home = f"Frame to lock, 95th percentile, {layout}", bench.site()
        traffic = Traffic(bench, home)
        before = peer_per_frame(reference, clip)
        with running(home), traffic.flowing():
            rounds = [traffic.next_delays(GRANTS_PER_ROUND) for _ in range(ROUNDS)]
        yield compared_delays(measure, rounds, min(before, peer_per_frame(reference, clip)))


def compared_delays(measure, rounds, allowed):
    """The 95th percentile of all the rounds' delays, which may be twice `allowed`."""
    row = compared(measure, [slow_end(np.concatenate(rounds))], [allowed], 2)
    spread = compared(measure, [slow_end(one) for one in rounds], [allowed] * len(rounds))["spread"]
    return row | {"spread": spread}
