"""One tracked face, from appearing to leaving: when it is tried, when it rests, and what is worth logging."""

import math
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, replace

from recognizer.describe.description import Description
from recognizer.match.continuity import may_be_one_face
from recognizer.match.match import Match
from recognizer.visit.attempt import PHOTO_BELOW, RETRY_FRAME_SECONDS, Attempt, Finding
from shared.access.hints import Hint
from shared.reasons import Reason
from shared.store.log.events import Evidence
from shared.vision.crop import FaceCrop

RECOGNITIONS = 3  # so that someone who lingers does not hold the door open
DENIAL_HELD_SECONDS = 2.0  # a face that is still walking up often fails its first try
GLANCE_SECONDS = 0.5
GLANCE_AFTER_RECOGNITION_SECONDS = 1.0  # most of a visit is this wait, and each glance costs a description
GLANCES_AT_ANOTHER_FACE = 2
SIGHTS_KEPT = 32

# From the least to the most serious.
_REFUSALS = {
    "too brief": Reason.TOO_BRIEF,
    "unknown": Reason.UNKNOWN,
    "tie": Reason.TIE,
    "suspected photo": Reason.SUSPECTED_PHOTO,
}
_SERIOUSNESS = {reason: rank for rank, reason in enumerate([Reason.SLOWED, *_REFUSALS.values()])}


@dataclass(frozen=True)
class Sight:
    crop: FaceCrop
    description: Description
    match: Match
    model: int
    at: float


@dataclass(frozen=True)
class Conclusion:
    refusal: Reason | None  # None when the face was recognized
    best: Sight
    frames: int
    liveness: float | None = None
    live: bool = False
    again: bool = False  # a further face on this track failed, no worse than one before
    doubted: bool = False  # a cue speaks against life, which is worse than one that cannot be judged
    hint: Hint | None = None

    def evidence(self) -> Evidence:
        match = self.best.match
        return Evidence(
            inputs=match.inputs,
            strongest_rule=match.rule,
            runner_up=match.runner_up,
            runner_up_score=match.runner_up_score,
            liveness=self.liveness,
            frames=self.frames,
        )


class Visit:
    def __init__(self, delay: Callable[[Description, float], float], check_liveness: bool = True) -> None:
        self._delay = delay
        self._check_liveness = check_liveness
        self._recognitions: Counter[int | None] = Counter()
        self._attempt: Attempt | None = None
        self._sights: deque[Sight] = deque(maxlen=SIGHTS_KEPT)
        self._observed = 0
        self._resting_on: Sight | None = None
        self._rest_until = -math.inf
        self._other_faces = 0
        self._held: Conclusion | None = None
        self._held_since = 0.0
        self._worst_told = -1
        self._told_of_this_face = False

    def observe(self, sight: Sight) -> Conclusion | None:
        if self._attempt is None and not self._begin_attempt(sight):
            return None
        assert self._attempt is not None
        if self._attempt.wants(sight.at):
            self._sights.append(sight)
            self._observed += 1
            if finding := self._attempt.observe(sight.description, sight.match, sight.at):
                conclusion = self._conclusion_of(finding)
                if conclusion.refusal is None:
                    return self._recognized(conclusion)
                self._hold(conclusion, sight.at)
        if self._attempt.exhausted:
            self._rest(sight, math.inf)
        waited = sight.at - self._held_since >= DENIAL_HELD_SECONDS
        due = waited or self._attempt is None or _is_clearly_a_photo(self._held)
        return self._release() if due else None

    def rearm_at(self, moment: float) -> None:
        """After a recognition, once the door is ready for another."""
        if self._resting_on and self._recognitions[self._resting_on.match.candidate] < RECOGNITIONS:
            self._rest_until = moment

    def pause(self, now: float) -> float:
        """How long the camera may wait before it sends this face again."""
        if self._attempt:
            return self._attempt.pause(now)
        if not self._recognitions:
            return GLANCE_SECONDS
        if self._other_faces:
            return RETRY_FRAME_SECONDS
        return min(max(self._rest_until - now, 0.0), GLANCE_AFTER_RECOGNITION_SECONDS)

    def end(self) -> Conclusion | None:
        finding = self._attempt.finish() if self._attempt else None
        # Someone who walks in after a grant has not failed a second visit.
        if finding and not (self._recognitions and finding.outcome == "too brief"):
            self._hold(self._conclusion_of(finding), 0.0)
        return self._release()

    def _begin_attempt(self, sight: Sight) -> bool:
        if self._resting_on is None or self._is_another_face(self._resting_on, sight):
            self._told_of_this_face = False
            if delay := self._delay(sight.description, sight.at):
                self._rest(sight, sight.at + delay)
                self._hold(Conclusion(Reason.SLOWED, sight, frames=1), sight.at)
                return False
        elif sight.at < self._rest_until:
            return False
        self._attempt, self._observed, self._held = Attempt(self._check_liveness), 0, None
        self._sights.clear()
        return True

    def _is_another_face(self, resting_on: Sight, sight: Sight) -> bool:
        """The next person in a queue often steps into the track of the last."""
        before, now = resting_on.match, sight.match
        named_otherwise = before.accepted and now.accepted and before.candidate != now.candidate
        other = named_otherwise or not may_be_one_face(resting_on.description, sight.description)
        self._other_faces = self._other_faces + 1 if other else 0
        return self._other_faces >= GLANCES_AT_ANOTHER_FACE

    def _rest(self, on: Sight, until: float) -> None:
        self._attempt, self._resting_on, self._rest_until, self._other_faces = None, on, until, 0

    def _recognized(self, conclusion: Conclusion) -> Conclusion | None:
        person = conclusion.best.match.candidate
        self._recognitions[person] += 1
        self._held = None
        self._rest(conclusion.best, math.inf)
        return conclusion if self._recognitions[person] <= RECOGNITIONS else None

    def _hold(self, denial: Conclusion, now: float) -> None:
        if self._held is None:
            self._held, self._held_since = denial, now
        elif _seriousness(denial) > _seriousness(self._held):
            self._held = denial

    def _release(self) -> Conclusion | None:
        denial, self._held = self._held, None
        if denial is None:
            return None
        told, self._told_of_this_face = self._told_of_this_face, True
        if _seriousness(denial) <= self._worst_told:
            return None if told else replace(denial, again=True)
        self._worst_told = _seriousness(denial)
        return denial

    def _conclusion_of(self, finding: Finding) -> Conclusion:
        best = self._sights[finding.best_frame - self._observed]
        refusal = None if finding.outcome == "recognized" else _REFUSALS[finding.outcome]
        live = refusal is None and finding.liveness_judged
        return Conclusion(refusal, best, finding.frames, finding.liveness, live)


def _is_clearly_a_photo(denial: Conclusion | None) -> bool:
    return denial is not None and denial.liveness is not None and denial.liveness < PHOTO_BELOW


def _seriousness(denial: Conclusion) -> int:
    return _SERIOUSNESS[denial.refusal or Reason.SLOWED]
