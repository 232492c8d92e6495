"""Logs what nodes report from their doors, once each, and notices a lock that does not answer."""

import time

from msgspec.structs import replace

from recognizer.live.logbook import ALARM_REPEAT_SECONDS
from recognizer.live.server_channel import ServerChannel
from shared.messages.node import Receipt, Report, ReportKind
from shared.messages.offline import MOST_OFFLINE_ROWS, OfflineDecision
from shared.operations.door_copies import with_names
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import entries, events
from shared.store.log.events import Event
from shared.store.log.notices import notice
from shared.store.people.people import find_person
from shared.store.site.doors import Node

ANSWER_SECONDS = 8.0
# A node's allowance of rows: a full spool, and more than any door gives. Past it, reports wait on the node.
REPORTS_AT_ONCE = 1000
SECONDS_PER_REPORT = 1.0

_OUTCOMES = ("unlocked", "opened", "not opened")  # of a grant, and noted beside it
_LOGGED_AS: dict[ReportKind, tuple[Reason, bool]] = {  # the reason, and whether it is an alarm
    "lock failed": (Reason.LOCK_SILENT, True),
    "lock stuck": (Reason.LOCK_STUCK, True),
    "lock fault": (Reason.LOCK_FAULT, True),
    "lock working": (Reason.LOCK_WORKING, False),
    "fire contact": (Reason.FIRE_CONTACT, True),
    "fire contact ended": (Reason.FIRE_CONTACT_ENDED, False),
    "fire release": (Reason.FIRE_RELEASE, False),
    "fire release ended": (Reason.HOLD_ENDED, False),
    "code unanswered": (Reason.CODE_UNANSWERED, False),
    "reader silent": (Reason.READER_SILENT, True),
    "reader tampered": (Reason.READER_TAMPERED, True),
    "reader working": (Reason.READER_WORKING, False),
    "reader keyed": (Reason.READER_KEYED, False),
    "code refused": (Reason.OFFLINE_REFUSED, False),
    "forced open": (Reason.FORCED_OPEN, True),
    "held open": (Reason.HELD_OPEN, True),
    "shut": (Reason.SHUT, False),
    "exit request": (Reason.EXIT_REQUEST, False),
}


class _Allowance:
    """Limits the rows that each node can add to the log: so many at once, and then one a second."""

    def __init__(self) -> None:
        self._whole_at: dict[str, float] = {}

    def take(self, node: str, at_once: int, now: float) -> bool:
        whole_at = max(self._whole_at.get(node, now), now) + SECONDS_PER_REPORT
        if whole_at - now > at_once * SECONDS_PER_REPORT:
            return False
        self._whole_at[node] = whole_at
        return True


class Reports:
    def __init__(self, store: Store, channel: ServerChannel) -> None:
        self._store, self._channel = store, channel
        self._reports, self._decisions = _Allowance(), _Allowance()

    def receive(self, node: Node, report: Report, now: float) -> None:
        """One that cannot be logged gets no receipt, and so comes again."""
        if report.kind in _OUTCOMES:
            self._note_outcome(node, report)
        elif self._reports.take(node.id, REPORTS_AT_ONCE, now):
            self._log_once(node, report)
        else:
            return
        self._channel.send(node.id, Receipt(report.id))

    def receive_decision(self, node: Node, decision: OfflineDecision, now: float) -> None:
        """Logs what a node decided while it was cut off, with the lock's answer, all or nothing."""
        if not self._decisions.take(node.id, MOST_OFFLINE_ROWS, now):
            return
        name = f"{node.id}:{decision.number}"
        with self._store.write():
            if not events.is_reported(self._store, name):
                self._log_decision(node, decision, name)
        self._channel.send(node.id, Receipt(str(decision.number)))

    def raise_silent_locks(self) -> None:
        for grant in events.unanswered_grants(self._store, time.time() - ANSWER_SECONDS):
            alarm = notice(grant.door, Reason.LOCK_SILENT, "No answer came from the lock's node", alarm=True)
            self._add(replace(alarm, follows=grant.id))

    def _log_decision(self, node: Node, decision: OfflineDecision, name: str) -> None:
        granted = decision.result is Result.GRANTED
        row = Event(
            at=min(decision.at, time.time()),
            door=node.door,
            node=node.id,
            result=decision.result,
            reason=decision.reason,
            rule=with_names(self._store, decision.rule),
            alarm=decision.alarm,
            assured=granted,
            person=decision.person,
            report=name,
            offline=True,
        )
        if row.alarm and events.open_alarm_like(self._store, row, row.at - ALARM_REPEAT_SECONDS):
            row = replace(row, alarm=False)  # a run of wrong cards is one alarm, as it is online
        event = events.add_event(self._store, row)
        for guess in decision.guesses:
            if guess.person is None or find_person(self._store, guess.person):
                entries.add_guess(self._store, node.door, guess)
        if granted and decision.opened is not None:
            events.note_opening(self._store, event.id, decision.opened)
        if granted and decision.lock == "unlocked":
            events.note_lock_answer(self._store, event.id, "unlocked")
        elif granted and decision.lock == "failed":
            alarm = notice(node.door, Reason.LOCK_SILENT, decision.lock_fault, alarm=True)
            self._add(replace(alarm, at=event.at, node=node.id, follows=event.id))

    def _note_outcome(self, node: Node, report: Report) -> None:
        with self._store.write():
            grant = self._grant_of(node, report)
            if grant and report.kind == "unlocked":
                events.note_lock_answer(self._store, grant, "unlocked")
            elif grant:
                events.note_opening(self._store, grant, report.kind == "opened")

    def _log_once(self, node: Node, report: Report) -> None:
        event = _event_of(node, report)
        name, at = f"{node.id}:{report.id}", min(report.at or event.at, event.at)
        if not events.is_reported(self._store, name):
            self._add(replace(event, at=at, follows=self._grant_of(node, report), report=name))

    def _grant_of(self, node: Node, report: Report) -> int | None:
        """A node speaks for its own door only."""
        grant = events.find_event(self._store, report.grant)
        return grant.id if grant and (grant.door, grant.result) == (node.door, Result.GRANTED) else None

    def _add(self, event: Event) -> None:
        with self._store.write():
            if event.reason is Reason.LOCK_SILENT and event.follows:
                outcome = events.unlock_outcome(self._store, event.follows)
                if outcome and outcome.lock == "failed":
                    return
                events.note_lock_answer(self._store, event.follows, "failed")
            events.add_event(self._store, event)


def _event_of(node: Node, report: Report) -> Event:
    reason, alarm = _LOGGED_AS[report.kind]
    event = replace(notice(node.door, reason, report.detail, alarm), node=node.id)
    return replace(event, result=Result.DENIED, offline=True) if report.kind == "code refused" else event
