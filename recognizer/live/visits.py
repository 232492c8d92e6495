"""Follows the faces at all doors, and turns each conclusion into an event."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

import msgspec
from msgspec.structs import replace

from recognizer.describe.description import Description
from recognizer.live.inbox import TrackKey
from recognizer.live.logbook import Logbook
from recognizer.live.server_channel import ServerChannel
from recognizer.live.unlocker import Unlocker, draft_event, ruled
from recognizer.visit.sight import Sight
from recognizer.visit.throttle import LONGEST_DELAY_OF_ANYONE, Throttle
from recognizer.visit.visit import Conclusion, Visit
from shared.access.entries import CODE_SECONDS, Resolution, State
from shared.access.modes import face_proof
from shared.access.rules import denied
from shared.access.steps import Situation, resolve_face
from shared.messages.node import Verdict
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import audit, entries, events
from shared.store.log.declined_faces import decliner_was_at, drop_unknown_pictures
from shared.store.log.events import Capture, Event
from shared.store.log.notices import notice
from shared.store.site.doors import Door, get_door

FORGOTTEN_SECONDS = 4.0
UNJUDGED_SECONDS = 4.0
TRACKS_PER_DOOR = 40
# A visit is under way while it asks for its next frame this soon, for this many frames at most.
UNDER_WAY_PAUSE_SECONDS = 0.1
UNDER_WAY_FRAMES = 20
# An unknown face at a door this long before or after someone who declines recognition may be theirs.
DECLINER_SECONDS = 60.0

_FAILURES = {Reason.UNKNOWN, Reason.TIE, Reason.MARKED_AS_ANOTHER, Reason.SUSPECTED_PHOTO, Reason.SLOWED}
_UNJUDGED = "The camera's faces were too old when their turn came, or could not be read"
_NOT_PICTURED = "No picture is kept, since this may be someone who declines face recognition"
_OVERTAKEN = "The best match's photos changed while the face was being matched"


@dataclass
class _FollowedVisit:
    visit: Visit
    last_taken: float  # when its newest frame was taken
    revision: int  # the gallery that matches its next frame is at least this new
    waiting: Event | None = None  # the event that asked for a code or a guard
    refusals: list[int] = field(default_factory=list)  # the ids of its denials
    may_be_decliner: bool = False
    frames: int = 0
    ended: bool = False


class Visits:
    def __init__(self, store: Store, channel: ServerChannel, logbook: Logbook, unlocker: Unlocker) -> None:
        self._store, self._channel, self._logbook, self._unlocker = store, channel, logbook, unlocker
        self._doors: defaultdict[int, dict[TrackKey, _FollowedVisit]] = defaultdict(dict)
        self._throttles: defaultdict[int, Throttle] = defaultdict(Throttle)
        self._under_way: set[TrackKey] = set()  # the visits that need their next frame at once
        self._unjudged: dict[int, tuple[TrackKey, float]] = {}  # a door's new face, until one is seen there

    def expect(self, key: TrackKey, now: float) -> bool:
        """Runs on the network thread, as a face arrives. Returns whether its visit is under way."""
        if key not in self._doors.get(key.door, ()):
            self._unjudged.setdefault(key.door, (key, now))
        under_way = key in self._under_way
        self._under_way.discard(key)
        return under_way

    def see(self, key: TrackKey, sight: Sight, revision: int) -> None:
        """Takes a described frame. `revision` is the gallery's, read after the match."""
        self._unjudged.pop(key.door, None)
        followed = self._doors[key.door].get(key) or self._follow(key, sight, revision)
        if followed.ended or sight.at < followed.last_taken:
            return
        followed.last_taken = sight.at
        followed.frames += 1
        self._rearm_if_let_in(followed, key.door)
        if conclusion := followed.visit.observe(sight):
            self._conclude(key, followed, conclusion)
        followed.revision = revision
        pause = followed.visit.pause(sight.at)
        if pause <= UNDER_WAY_PAUSE_SECONDS and followed.frames <= UNDER_WAY_FRAMES:
            self._under_way.add(key)
        self._channel.send(key.node, Verdict(key.track, pause))

    def end(self, key: TrackKey) -> None:
        """Ends a visit. It is remembered a little longer, since one of its frames may still be on its way."""
        self._under_way.discard(key)
        followed = self._doors[key.door].get(key)
        if followed and not followed.ended:
            followed.ended = True
            if conclusion := followed.visit.end():
                self._conclude(key, followed, conclusion)

    def forget_old(self, now: float) -> None:
        """Ends the visits that have fallen silent, and logs each door whose faces were never judged."""
        for tracks in self._doors.values():
            for key in [key for key, one in tracks.items() if now - one.last_taken > FORGOTTEN_SECONDS]:
                self._forget(key)
        for throttle in self._throttles.values():
            throttle.forget_old(now)
        for key, since in list(self._unjudged.values()):
            if now - since > UNJUDGED_SECONDS:
                del self._unjudged[key.door]
                draft = replace(draft_event(key.door), node=key.node)
                self._logbook.note(ruled(draft, denied(Reason.TOO_LATE, _UNJUDGED)))

    def forget_decliner(self, code: Event) -> None:
        """Call it after each code. If its holder declines recognition, no unknown face nearby is kept."""
        if code.door is None or not decliner_was_at(self._store, code.door, code.at):
            return
        in_view = self._doors[code.door].values()
        for followed in in_view:
            followed.may_be_decliner = True
        refusals = [event for followed in in_view for event in followed.refusals]
        with self._store.write():
            drop_unknown_pictures(self._store, code.door, code.at - DECLINER_SECONDS, refusals)

    def _follow(self, key: TrackKey, sight: Sight, revision: int) -> _FollowedVisit:
        tracks = self._doors[key.door]
        if len(tracks) >= TRACKS_PER_DOOR:
            self._forget(min(tracks, key=lambda other: tracks[other].last_taken))
        tracks[key] = _FollowedVisit(Visit(self._throttles[key.door].delay), sight.at, revision)
        return tracks[key]

    def _forget(self, key: TrackKey) -> None:
        try:
            self.end(key)
        finally:
            del self._doors[key.door][key]

    def _conclude(self, key: TrackKey, followed: _FollowedVisit, conclusion: Conclusion) -> None:
        draft, best, taken = _draft_of(key, conclusion), conclusion.best, followed.last_taken
        capture = Capture(best.description.to_bytes(), msgspec.msgpack.encode(best.crop))
        door = get_door(self._store, key.door)
        if conclusion.refusal:
            self._refuse(door, followed, draft, conclusion, capture)
            return
        if self._renew_hint(followed, conclusion):
            return
        resolve = partial(self._resolve, conclusion, followed.revision)
        event = self._unlocker.settle(draft, resolve, taken, capture)
        if event.result is Result.GRANTED:
            self._throttles[key.door].granted(taken)
        followed.waiting = event if event.result is Result.WAITING else None
        rest = CODE_SECONDS if followed.waiting else door.wiring.open_seconds
        followed.visit.rearm_at(time.monotonic() + rest, waiting=followed.waiting is not None)

    def _renew_hint(self, followed: _FollowedVisit, conclusion: Conclusion) -> bool:
        """A face that is still in doubt keeps its entry and its one row. Only the hint changes."""
        if followed.waiting is None or conclusion.live:
            return False
        same = followed.waiting.id, conclusion.best.match.candidate, State.IN_DOUBT
        for entry in entries.open_entries(self._store, time.time()):
            if (entry.id, entry.person, entry.state) == same:
                with self._store.write():
                    entries.save_entries(self._store, [replace(entry, hint=conclusion.hint)])
                followed.visit.rearm_at(time.monotonic() + entry.until - time.time(), waiting=True)
                return True
        return False

    def _resolve(self, conclusion: Conclusion, revision: int, _: Door, situation: Situation) -> Resolution:
        person = conclusion.best.match.candidate
        if audit.face_changed_since(self._store, person, revision):
            return Resolution(denied(Reason.UNKNOWN, _OVERTAKEN))
        return resolve_face(
            situation, person, face_proof(conclusion.live, conclusion.doubted), conclusion.hint
        )

    def _rearm_if_let_in(self, followed: _FollowedVisit, door: int) -> None:
        """After a code or a guard has let the person in, their face can ask again once the door relocks."""
        wait = followed.waiting
        if wait and any(grant.person == wait.person for grant in self._grants_since(door, wait.at)):
            followed.waiting = None
            followed.visit.rearm_at(time.monotonic() + get_door(self._store, door).wiring.open_seconds)

    def _refuse(
        self, door: Door, followed: _FollowedVisit, draft: Event, conclusion: Conclusion, capture: Capture
    ) -> None:
        """Logs the denial, and counts it if it was a failure rather than a passing glance."""
        reason, face, now = conclusion.refusal, conclusion.best.description, time.monotonic()
        assert reason is not None
        shows_someone = reason is Reason.SUSPECTED_PHOTO and conclusion.best.match.accepted
        unlocks_from = draft.at - (now - conclusion.best.at) - door.wiring.open_seconds
        during_unlock = reason is Reason.UNKNOWN and self._grants_since(door.id, unlocks_from)
        event = ruled(draft, denied(Reason.UNKNOWN_DURING_UNLOCK if during_unlock else reason))
        event = replace(event, alarm=shows_someone, person=draft.candidate if shows_someone else None)
        followed.may_be_decliner |= decliner_was_at(self._store, door.id, draft.at - DECLINER_SECONDS)
        if followed.may_be_decliner and not shows_someone:
            self._logbook.note(replace(event, rule=_NOT_PICTURED))
        else:
            followed.refusals.append(self._logbook.note(event, capture, face).id)
        if reason in _FAILURES:
            self._count_failure(door, face, now)

    def _count_failure(self, door: Door, face: Description, now: float) -> None:
        # Someone who waits for the guard stands in view, and must not be shown a refusal meanwhile.
        if all(entry.door != door.id for entry in entries.open_entries(self._store, time.time())):
            self._unlocker.signal(door, Result.DENIED)
        throttle = self._throttles[door.id]
        throttle.failed(face, now)
        if throttle.delay(face, now) >= LONGEST_DELAY_OF_ANYONE:
            self._logbook.note(notice(door.id, Reason.REPEATED_FAILURES, alarm=True))

    def _grants_since(self, door: int, since: float) -> list[Event]:
        return events.grants_at_door(self._store, door, since, time.time())


def _draft_of(key: TrackKey, conclusion: Conclusion) -> Event:
    match = conclusion.best.match
    return replace(
        draft_event(key.door),
        node=key.node,
        person=None if conclusion.refusal else match.candidate,
        candidate=match.candidate,
        score=match.score,
        omega=match.omega,
        model=conclusion.best.model,
        evidence=conclusion.evidence(),
    )
