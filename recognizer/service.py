"""The running recognizer. Faces are described on all cores, and one thread makes every decision.

A face goes from `ServerChannel` through `Inbox` and `Describers` to `Visits`. A card goes through
`ReaderCodes` to `Requests`. Both end in `Unlocker`, which logs the ruling and sends the unlock.
"""

import itertools
import logging
import math
import sqlite3
import threading
import time
from functools import partial
from typing import Self

from recognizer.live.describers import Describers
from recognizer.live.holds import Holds
from recognizer.live.impatient_store import ImpatientStore
from recognizer.live.inbox import TrackKey, WaitingFace
from recognizer.live.logbook import Logbook
from recognizer.live.offline_copies import OfflineCopies
from recognizer.live.overload import OverloadWatch
from recognizer.live.presence import Presence
from recognizer.live.reader_codes import ReaderCodes
from recognizer.live.reports import Reports
from recognizer.live.requests import Requests
from recognizer.live.roster import Roster
from recognizer.live.server_channel import Arrival, ServerChannel
from recognizer.live.tasks import Task, Tasks
from recognizer.live.unlocker import Unlocker
from recognizer.live.visits import Visits
from recognizer.site import Recognition
from recognizer.training.child import TrainingChild
from recognizer.visit.sight import Sight
from shared.errors import Refusal
from shared.home import Home
from shared.messages import node as nodes
from shared.messages import offline, staff
from shared.reasons import Reason
from shared.settings import read_settings
from shared.store.log.events import Event
from shared.store.log.notices import notice
from shared.store.opening import open_store
from shared.vision.model_files import feature_set_of

log = logging.getLogger(__name__)

TICK_SECONDS = 0.2
ROOM_SECONDS = 1.0
SNAPSHOTS_WAITING = 50


class Recognizer:
    """Runs while it is entered. Its owner holds the home's "recognizer" lock."""

    def __init__(self, home: Home) -> None:
        with open_store(home) as store:
            self._describers = Describers(home, Recognition.load(store), self._on_sight, self._on_fault)
        self._store = store = ImpatientStore(home)
        self._channel = channel = ServerChannel(home, read_settings(home).broker, self._on_arrival)
        self._logbook = logbook = Logbook(store)
        self._unlocker = unlocker = Unlocker(store, channel, logbook)
        self._roster = Roster(store, channel, logbook)
        self._visits = Visits(store, channel, logbook, unlocker)
        self._requests = Requests(store, unlocker)
        self._holds = Holds(store, channel, logbook)
        self._reports = Reports(store, channel)
        self._presence = Presence(store)
        self._copies = OfflineCopies(store, channel)
        self._overload = OverloadWatch(logbook, time.monotonic())
        self._reader_codes = ReaderCodes(home, self._on_code)
        self._training = TrainingChild(store)
        self._snapshot_numbers = itertools.count()
        self._snapshots: dict[tuple[str, int], Arrival] = {}
        self._tasks = Tasks()
        self._stopping = threading.Event()
        self._decider = threading.Thread(target=self._decide, name="decider")

    def __enter__(self) -> Self:
        self._roster.follow_changes(time.monotonic())
        self._channel.bus.start()
        self._describers.start()
        self._decider.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._decider.join()
        self._describers.stop()
        self._channel.bus.stop()
        self._reader_codes.stop()
        self._copies.stop()
        self._training.stop()
        self._store.close()

    # The `_on_` methods run on other threads. They only hand work to the thread that decides.

    def _on_arrival(self, arrival: Arrival) -> None:
        if arrival.device == staff.STAFF:
            self._tasks.put(partial(self._from_staff, arrival))
            return
        node = self._roster.nodes.get(arrival.device)
        match arrival.message:
            case nodes.Face() as face if node:
                key = TrackKey(node.door, node.id, face.track)
                under_way = self._visits.expect(key, time.monotonic())
                waiting = WaitingFace(key, face.crop, arrival.sent - face.waited, face.position)
                self._describers.inbox.put(waiting, under_way)
            case nodes.VisitEnded(track) if node:
                key = TrackKey(node.door, node.id, track)
                self._describers.inbox.give_up(key)
                # It must not overtake the visit's own faces.
                self._tasks.put(partial(self._visits.end, key), urgent=False)
            case nodes.CodeShown() as code if node:
                self._reader_codes.put(node, code, arrival.sent)
            case _:
                self._tasks.put(partial(self._from_node, arrival))

    def _on_sight(self, key: TrackKey, sight: Sight) -> None:
        self._tasks.put(partial(self._see, key, sight, self._describers.recognition.revision), urgent=False)
        self._tasks.wait_for_room(ROOM_SECONDS)

    def _on_code(self, code: staff.EnterCode, sent: float, node: str) -> None:
        self._tasks.put(partial(self._enter_code, code, sent, node))

    def _on_fault(self, fault: str) -> None:
        self._tasks.put(partial(self._logbook.note, notice(None, Reason.RECOGNIZER_FAULT, fault, alarm=True)))

    def _decide(self) -> None:
        next_tick = 0.0
        while not self._stopping.is_set():
            if task := self._tasks.take(max(next_tick - time.monotonic(), 0)):
                _attempt(task)
            if (now := time.monotonic()) >= next_tick:
                self._tick(now)
                next_tick = time.monotonic() + TICK_SECONDS
        # Stopping ends every hold and visit, and the log should say so.
        _attempt(lambda: self._holds.keep_up([], time.monotonic()))
        _attempt(lambda: self._visits.forget_old(math.inf))

    def _tick(self, now: float) -> None:
        _attempt(lambda: self._roster.follow_changes(now))
        _attempt(lambda: self._holds.keep_up(self._roster.doors.values(), now, self._roster.fires(now)))
        _attempt(lambda: self._visits.forget_old(now))
        _attempt(lambda: self._unlocker.time_out_entries(time.time()))
        _attempt(lambda: self._presence.keep_up(self._channel.bus.connected, now))
        _attempt(lambda: self._copies.keep_up(now))
        self._overload.keep_up(self._describers.inbox.shed + self._describers.counts["stale"], now)
        self._channel.unmute_due(now)
        self._roster.notice_silence(now)
        self._logbook.catch_up(time.time())
        _attempt(self._reports.raise_silent_locks)
        _attempt(self._training.look_after)

    def _see(self, key: TrackKey, sight: Sight, revision: int) -> None:
        self._overload.count_judged(time.monotonic() - sight.at)
        self._visits.see(key, sight, revision)

    def _from_node(self, arrival: Arrival) -> None:
        node = self._roster.nodes.get(arrival.device)
        if node is None:
            if isinstance(arrival.message, nodes.Heartbeat):
                self._roster.farewell(arrival.device, arrival.message)
            return
        match arrival.message:
            case nodes.Heartbeat() as beat:
                self._roster.heartbeat(node, beat, time.monotonic())
                self._copies.heartbeat(node, beat.copy)
            case offline.CopyRequest() as request:
                self._copies.send_part(node, request)
            case offline.OfflineDecision() as decision:
                self._reports.receive_decision(node, decision, time.monotonic())
            case nodes.Report() as report:
                self._reports.receive(node, report, time.monotonic())
            case nodes.Snapshot(number, jpeg) if asker := self._snapshots.pop((node.id, number), None):
                self._reply(
                    asker, staff.Picture(jpeg) if jpeg else staff.Refused("the camera has no picture")
                )

    def _from_staff(self, arrival: Arrival) -> None:
        try:
            response = self._respond(arrival)
        except (Refusal, sqlite3.Error) as error:
            response = staff.Refused(str(error))
        if response:
            self._reply(arrival, response)

    def _reply(self, arrival: Arrival, response: staff.Response) -> None:
        self._channel.send(staff.STAFF, staff.Reply(arrival.message.id, response), arrival.peer)

    def _respond(self, arrival: Arrival) -> staff.Response | None:
        question: staff.Question = arrival.message.question
        match question:
            case staff.GetStatus():
                return self._status()
            case staff.Retrain(actor):
                self._training.start(actor)
                return staff.TrainingStarted()
            case staff.TakeSnapshot(node):
                self._ask_for_snapshot(node, arrival)
                return None
            case staff.UnlockDoor():
                event = self._requests.unlock(question, arrival.sent)
            case staff.Answer():
                event = self._requests.answer(question, arrival.sent)
            case staff.EnterCode():
                event = self._enter_code(question, arrival.sent)
            case staff.Call():
                event = self._requests.call(question, arrival.sent)
        return staff.Decided(event.id, event.result, event.reason)

    def _enter_code(self, code: staff.EnterCode, sent: float, node: str | None = None) -> Event:
        event = self._requests.code(code, sent, node)
        self._channel.send(node, nodes.Receipt(nodes.CODE_RECEIPT))
        _attempt(partial(self._visits.forget_decliner, event))
        return event

    def _ask_for_snapshot(self, node: str, asker: Arrival) -> None:
        if node not in self._roster.nodes or not self._channel.reaches(node):
            raise Refusal("the camera is offline")
        if len(self._snapshots) >= SNAPSHOTS_WAITING:
            del self._snapshots[next(iter(self._snapshots))]
        number = next(self._snapshot_numbers)
        self._snapshots[node, number] = asker
        self._channel.send(node, nodes.SnapshotRequest(number))

    def _status(self) -> staff.Status:
        describers, recognition = self._describers, self._describers.recognition
        dropped = {"shed": describers.inbox.shed, "overload": self._tasks.dropped}
        return staff.Status(
            nodes=self._roster.online(time.monotonic()),
            features=feature_set_of(recognition.models),
            method=recognition.method,
            model=recognition.model_id,
            omega=recognition.matcher.omega,
            people=recognition.matcher.people,
            counts={**describers.counts, **self._channel.dropped, **dropped},
            fault=self._logbook.fault,
            face_fault=describers.fault,
        )


def _attempt(task: Task) -> None:
    """Gives the task up if the database is locked or full, or if its door was removed meanwhile."""
    try:
        task()
    except (Refusal, sqlite3.Error) as error:
        log.info("Left undone: %s", error)
