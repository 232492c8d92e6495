"""Sends each card or PIN to the server or, while the node is cut off, decides it here. Never both.

It has a thread of its own, because hashing a PIN and writing to disk must not hold up the lock.
"""

import contextlib
import itertools
import queue
import secrets
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from camera_node.door.actions import Notice
from camera_node.door.offline.clock import trusted_time
from camera_node.door.offline.held_copy import HeldCopy
from camera_node.door.offline.journal import Journal
from camera_node.door.offline.rulings import resolve_offline
from shared.access.entries import Entry, changed_entries
from shared.access.guesses import LONGEST_MEMORY
from shared.messages.device_channel import DeviceChannel
from shared.messages.node import (
    CODE_RECEIPT,
    HEARTBEAT_SECONDS,
    CodeShown,
    NodeSettings,
    Receipt,
    Signal,
    Unlock,
)
from shared.messages.offline import FIRST_OFFLINE_GRANT, CopyOffer, CopyPart, DoorCopy, OfflineDecision
from shared.reasons import Result

CUT_OFF_SECONDS = HEARTBEAT_SECONDS + 1.0
LATEST_SECONDS = 2.0  # from a card to its unlock
ROUND_SECONDS = 0.2
ROWS_PER_ROUND = 20
RESEND_SECONDS = 2.0
LOCK_ANSWER_SECONDS = 6.0
SERVER_ANSWER_SECONDS = 5.0  # the server grants nothing after this long


class _Undecided(NamedTuple):
    code: CodeShown
    shown_at: float


OfflineEvent = NodeSettings | CopyOffer | CopyPart | Receipt | Notice | _Undecided


class OfflineLoop:
    """`locked_down` looks at the site's own files, for a node on the server's machine."""

    def __init__(
        self,
        channel: DeviceChannel,
        folder: Path,
        tell_door: Callable[[Unlock | Signal], None],
        report: Callable[[Notice], None],
        on_change: Callable[[], None],
        locked_down: Callable[[], bool],
    ) -> None:
        self._channel, self._tell_door, self._report, self._on_change = channel, tell_door, report, on_change
        self._locked_down, self._lockdown = locked_down, False
        self._held, self._journal = HeldCopy(folder), Journal(folder)
        self._events: queue.SimpleQueue[OfflineEvent | None] = queue.SimpleQueue()
        self._entries: list[Entry] = []
        self._entry_numbers = itertools.count(1)
        self._send_at: dict[int, float] = {}
        self._unanswered: deque[float] = deque()  # when each such code went to the server

    @property
    def copy_digest(self) -> str:
        return self._held.digest

    def post(self, event: OfflineEvent | None) -> None:
        """Any thread may post. None ends `run`."""
        self._events.put(event)

    def show(self, code: CodeShown) -> None:
        """A code that was sent is never decided here, even if no answer comes: the server may have it."""
        if self._channel.heard_within(CUT_OFF_SECONDS):
            self._unanswered.append(time.monotonic())
            self._channel.send(code)
        else:
            self.post(_Undecided(code, time.monotonic()))

    def run(self) -> None:
        round_at = 0.0
        while True:
            digest = self._held.digest
            with contextlib.suppress(queue.Empty):
                if (event := self._events.get(timeout=ROUND_SECONDS)) is None:
                    return
                self._handle(event)
            if (now := time.monotonic()) >= round_at:
                round_at = now + ROUND_SECONDS
                self._deliver(now)
                self._report_unanswered(now)
                # It is dropped for good, so that setting the clock back cannot revive it.
                if self._held.copy and (self._utc() or 0) >= self._held.expires_at() > 0:
                    self._held.discard()
            if self._held.digest != digest:
                self._on_change()

    def _handle(self, event: OfflineEvent) -> None:
        match event:
            case NodeSettings():
                self._lockdown = event.lockdown
                if event.wiring is None:
                    self._held.discard()
            case CopyOffer() if request := self._held.offered(event):
                self._channel.send(request)
            case CopyPart() if request := self._held.received(event):
                self._channel.send(request)
            case Receipt() if event.report == CODE_RECEIPT and self._unanswered:
                self._unanswered.pop()  # an answer takes a moment, so it is to the newest code
            case Receipt() if event.report.isdecimal():
                self._journal.remove(int(event.report))
                self._send_at.pop(int(event.report), None)
            case Notice():
                self._note_outcome(event)
            case _Undecided(code, shown_at):
                if refusal := self._decide(code, shown_at):
                    self._tell_door(Signal("denied"))
                    self._report(Notice("code refused", detail=refusal))

    def _report_unanswered(self, now: float) -> None:
        """A link that has just broken swallows a code. The log must still say why the door stayed locked."""
        while self._unanswered and now - self._unanswered[0] > SERVER_ANSWER_SECONDS:
            self._unanswered.popleft()
            self._report(Notice("code unanswered", detail="It was sent, and the server did not answer"))

    def _utc(self) -> float | None:
        newest = next(reversed(self._journal.rows.values()), None)
        confirmation = self._held.confirmation
        return trusted_time(confirmation.time, newest.at if newest else 0.0) if confirmation else None

    def _decide(self, code: CodeShown, shown_at: float) -> str:
        """Returns why the node cannot decide, if it cannot."""
        copy, now = self._held.copy, self._utc()
        if copy is None:
            return "The door is not set to decide offline, or its copy has expired"
        if now is None:
            return "The node cannot trust its clock"
        if now >= self._held.expires_at():
            return "The door's copy has expired"
        try:
            row = self._log_ruling(copy, code, now)
        except OSError as error:
            return f"The node's log cannot be written: {error.strerror}"
        if row.result is Result.GRANTED and time.monotonic() - shown_at > LATEST_SECONDS:
            self._note_outcome(Notice("lock failed", row.number, "it was decided too late"))
        elif row.result is Result.GRANTED:
            self._send_at[row.number] = time.monotonic() + LOCK_ANSWER_SECONDS
            self._tell_door(Unlock(row.number))
        elif copy.policy.mode != "watch":
            self._tell_door(Signal("waiting" if row.result is Result.WAITING else "denied"))
        return ""

    def _log_ruling(self, copy: DoorCopy, code: CodeShown, now: float) -> OfflineDecision:
        own = (guess for row in self._journal.rows.values() for guess in row.guesses)
        known = self._held.confirmation.guesses if self._held.confirmation else ()
        guesses = [guess for guess in {*own, *known} if guess.at > now - LONGEST_MEMORY]
        lockdown = self._lockdown or self._locked_down()
        resolution = resolve_offline(copy, code, self._entries, guesses, lockdown, now)
        row = OfflineDecision(
            number=FIRST_OFFLINE_GRANT + secrets.randbelow(FIRST_OFFLINE_GRANT),
            at=now,
            result=resolution.ruling.result,
            reason=resolution.ruling.reason,
            rule=resolution.ruling.rule[:1000],
            person=resolution.person,
            alarm=resolution.alarm,
            guesses=resolution.guesses,
        )
        self._journal.add(row)
        changed = changed_entries(self._entries, resolution, next(self._entry_numbers), copy.door, now)
        entries = {entry.id: entry.at(now) for entry in (*self._entries, *changed)}
        self._entries = [entry for entry in entries.values() if entry.state.is_open]
        return row

    def _note_outcome(self, notice: Notice) -> None:
        if (row := self._journal.rows.get(notice.grant or 0)) is None:
            return
        if notice.kind in ("opened", "not opened"):
            row = replace(row, opened=notice.kind == "opened")
        elif notice.kind == "unlocked":
            row = replace(row, lock="unlocked")
        else:
            row = replace(row, lock="failed", lock_fault=notice.detail)
        self._journal.change(row)
        self._send_at.pop(row.number, None)

    def _deliver(self, now: float) -> None:
        if self._channel.heard_within(CUT_OFF_SECONDS):
            for row in itertools.islice(self._journal.rows.values(), ROWS_PER_ROUND):
                if now >= self._send_at.get(row.number, 0.0):
                    self._send_at[row.number] = now + RESEND_SECONDS
                    self._channel.send(row)
