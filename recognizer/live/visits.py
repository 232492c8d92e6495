"""Follows the faces at all doors, and turns each conclusion into an event."""

import time
from collections import defaultdict
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from recognizer.decide.modes import Proof
from recognizer.decide.rules import denied
from recognizer.decide.throttle import LONGEST_DELAY_OF_ANYONE, Throttle
from recognizer.decide.track import Conclusion, Sight, Track
from recognizer.live.doorkeeper import Doorkeeper, draft_event, ruled
from recognizer.live.exchange import Exchange
from recognizer.live.inbox import TrackKey
from recognizer.live.logbook import Logbook, notice
from recognizer.why import ruling_for
from shared.messages.node import Verdict
from shared.reasons import Reason, Result
from shared.store import events
from shared.store.database import Store
from shared.store.doors import Door, get_door
from shared.store.events import Capture, Event, Evidence
from shared.store.people import find_person

FORGOTTEN_SECONDS = 4.0
TRACKS_PER_DOOR = 40
FAVOURED_FRAMES = 4

_FAILURES = {Reason.UNKNOWN, Reason.TIE, Reason.SUSPECTED_PHOTO, Reason.SLOWED}


@dataclass
class _Followed:
    track: Track
    began: float  # on the wall clock, as events are
    last_taken: float
    matched_frames: int = 0
    ended: bool = False


class Visits:
    def __init__(self, store: Store, exchange: Exchange, logbook: Logbook, doorkeeper: Doorkeeper) -> None:
        # Under overload, finishing a visit that is going well lets more people in than starting another.
        self.favoured: set[TrackKey] = set()
        self._store, self._exchange, self._logbook, self._doorkeeper = store, exchange, logbook, doorkeeper
        self._doors: defaultdict[int, dict[TrackKey, _Followed]] = defaultdict(dict)
        self._throttles: defaultdict[int, Throttle] = defaultdict(Throttle)

    def see(self, key: TrackKey, sight: Sight) -> None:
        followed = self._doors[key.door].get(key) or self._follow(key, sight)
        if followed.ended or sight.at < followed.last_taken:
            return
        followed.last_taken = sight.at
        followed.matched_frames += sight.match.accepted
        if conclusion := followed.track.observe(sight):
            self._conclude(key, followed, conclusion, sight.at)
        pause = followed.track.pause(sight.at)
        if sight.match.accepted and not pause and followed.matched_frames <= FAVOURED_FRAMES:
            self.favoured.add(key)
        self._exchange.send(key.node, Verdict(key.track, pause))

    def end(self, key: TrackKey) -> None:
        """The track is remembered a little longer, since one of its frames may still be on its way."""
        self.favoured.discard(key)
        followed = self._doors[key.door].get(key)
        if followed and not followed.ended:
            followed.ended = True
            if conclusion := followed.track.end():
                self._conclude(key, followed, conclusion, followed.last_taken)

    def forget_old(self, now: float) -> None:
        for tracks in self._doors.values():
            for key in [key for key, one in tracks.items() if now - one.last_taken > FORGOTTEN_SECONDS]:
                self._forget(key)
        for throttle in self._throttles.values():
            throttle.forget_old(now)

    def _follow(self, key: TrackKey, sight: Sight) -> _Followed:
        tracks = self._doors[key.door]
        if len(tracks) >= TRACKS_PER_DOOR:
            self._forget(min(tracks, key=lambda other: tracks[other].last_taken))
        tracks[key] = _Followed(Track(self._throttles[key.door].delay), time.time(), sight.at)
        return tracks[key]

    def _forget(self, key: TrackKey) -> None:
        try:
            self.end(key)
        finally:
            del self._doors[key.door][key]

    def _conclude(self, key: TrackKey, followed: _Followed, conclusion: Conclusion, taken: float) -> None:
        draft = _draft_of(key, conclusion)
        best = conclusion.best
        capture = Capture(best.description.to_bytes(), msgspec.msgpack.encode(best.crop))
        door = get_door(self._store, key.door)
        # A picture must not be stored for someone who was erased while they stood there.
        known = find_person(self._store, best.match.candidate)
        kept = capture if best.match.candidate is None or (known and not known.declines_face) else None
        if conclusion.refusal:
            self._refuse(door, draft, conclusion, kept, followed.began)
            return
        proof = Proof.FACE | Proof.LIVE if conclusion.live else Proof.FACE
        event = self._doorkeeper.settle(draft, lambda door: self._rule(draft, door, proof), taken, kept)
        if event.result is Result.GRANTED:
            self._throttles[key.door].granted(taken)
        rest = events.CODE_SECONDS if event.result is Result.WAITING else door.wiring.open_seconds
        followed.track.rearm_at(time.monotonic() + rest)

    def _rule(self, draft: Event, door: Door, proof: Proof) -> Event:
        for wait in events.open_waits(self._store, draft.at, events.CODE_SECONDS):
            if (wait.door, wait.person, wait.reason) == (door.id, draft.person, Reason.FACE_NEEDED):
                proof |= Proof.BADGE
        return ruled(draft, ruling_for(self._store, draft.person, door, proof, draft.at))

    def _refuse(
        self, door: Door, draft: Event, conclusion: Conclusion, capture: Capture | None, began: float
    ) -> None:
        reason, face, now = conclusion.refusal, conclusion.best.description, time.monotonic()
        assert reason is not None
        shows_someone = reason is Reason.SUSPECTED_PHOTO and conclusion.best.match.accepted
        during_unlock = reason is Reason.UNKNOWN and self._was_unlocked_since(door, began)
        event = ruled(draft, denied(Reason.UNKNOWN_DURING_UNLOCK if during_unlock else reason))
        event = replace(event, alarm=shows_someone, person=draft.candidate if shows_someone else None)
        any_face_repeats_it = conclusion.again or reason is Reason.TOO_BRIEF
        self._logbook.note(event, capture, None if any_face_repeats_it else face)
        if reason not in _FAILURES:
            return
        self._doorkeeper.signal(door, Result.DENIED)
        throttle = self._throttles[door.id]
        throttle.failed(face, now)
        if throttle.delay(face, now) >= LONGEST_DELAY_OF_ANYONE:
            self._logbook.note(notice(door.id, Reason.REPEATED_FAILURES, alarm=True))

    def _was_unlocked_since(self, door: Door, began: float) -> bool:
        recent = events.events_at_door(self._store, door.id, began - door.wiring.open_seconds)
        return any(event.result is Result.GRANTED for event in recent)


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
        evidence=Evidence(
            inputs=match.inputs,
            strongest_rule=match.rule,
            runner_up=match.runner_up,
            runner_up_score=match.runner_up_score,
            liveness=conclusion.liveness,
            frames=conclusion.frames,
        ),
    )
