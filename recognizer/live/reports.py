"""Logs what nodes report from their doors, once each, and notices a lock that does not answer."""

import time

from msgspec.structs import replace

from recognizer.live.logbook import notice
from shared.messages.node import Report, ReportKind
from shared.reasons import Reason, Result
from shared.store import events
from shared.store.database import Store
from shared.store.doors import Node
from shared.store.events import Event

ANSWER_SECONDS = 8.0

_LOGGED_AS: dict[ReportKind, tuple[Reason, bool]] = {  # the reason, and whether it is an alarm
    "lock stuck": (Reason.LOCK_STUCK, True),
    "forced open": (Reason.FORCED_OPEN, True),
    "held open": (Reason.HELD_OPEN, True),
    "shut": (Reason.SHUT, False),
    "exit request": (Reason.EXIT_REQUEST, False),
}


def log_report(store: Store, node: Node, report: Report) -> None:
    now, name = time.time(), f"{node.id}:{report.id}"
    with store.write():
        if events.is_reported(store, name):
            return
        grant = events.find_event(store, report.grant)
        if grant and (grant.door != node.door or grant.result is not Result.GRANTED):
            grant = None  # a node speaks for its own door only
        reason, alarm = _LOGGED_AS.get(report.kind, (Reason.LOCK_SILENT, True))
        event = replace(
            notice(node.door, reason, report.detail, alarm),
            at=min(report.at or now, now),
            node=node.id,
            follows=grant.id if grant else None,
            report=name,
        )
        if report.kind in _LOGGED_AS:
            events.add_event(store, event)
        elif report.kind == "lock failed":
            _lock_failed(store, event)
        elif grant and report.kind == "unlocked":
            events.note_lock_answer(store, grant.id, "unlocked")
        elif grant:
            events.note_opening(store, grant.id, report.kind == "opened")


def raise_silent_locks(store: Store) -> None:
    for grant in events.unanswered_grants(store, time.time() - ANSWER_SECONDS):
        alarm = notice(grant.door, Reason.LOCK_SILENT, "No answer came from the lock's node", alarm=True)
        with store.write():
            _lock_failed(store, replace(alarm, follows=grant.id))


def _lock_failed(store: Store, alarm: Event) -> None:
    if alarm.follows:
        outcome = events.unlock_outcome(store, alarm.follows)
        if outcome and outcome.lock == "failed":
            return
        events.note_lock_answer(store, alarm.follows, "failed")
    events.add_event(store, alarm)
