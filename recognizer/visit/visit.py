"""One tracked face, from appearing to leaving: when it is tried, when it rests, and what is worth logging."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from recognizer.describe.description import Description
from recognizer.liveness.judgement import Liveness
from recognizer.match.continuity import may_be_one_face
from recognizer.visit.attempt import RETRY_FRAME_SECONDS, Attempt, Finding
from recognizer.visit.sight import Sight
from shared.access.hints import Hint
from shared.reasons import Reason
from shared.store.log.events import Evidence

RECOGNITIONS = 3  # so that someone who lingers does not hold the door open
DENIAL_HELD_SECONDS = 2.0  # a face that is still walking up often fails its first try
GLANCE_SECONDS = 0.5
GLANCE_AFTER_RECOGNITION_SECONDS = 1.0  # most of a visit is this wait, and each glance costs a description
GLANCES_AT_ANOTHER_FACE = 2

# From the least to the most serious.
_REFUSALS = [
    Reason.SLOWED,
    Reason.TOO_BRIEF,
    Reason.UNKNOWN,
    Reason.TIE,
    Reason.MARKED_AS_ANOTHER,
    Reason.SUSPECTED_PHOTO,
]


@dataclass(frozen=True)
class Conclusion:
    refusal: Reason | None  # None when the face was recognized, whether or not as live
    best: Sight
    frames: int
    liveness: Liveness | None = None  # None if it was not checked
    again: bool = False  # a further face on this track failed, no worse than one before

    @property
    def live(self) -> bool:
        return self.refusal is None and self.liveness is not None and self.liveness.outcome == "live"

    @property
    def doubted(self) -> bool:
        """The face itself does not look live. Not even a door without a real lock takes it then."""
        return self.liveness is not None and self.liveness.looks_doubtful

    @property
    def hint(self) -> Hint | None:
        return self.liveness.hint if self.liveness and self.refusal is None else None

    def evidence(self) -> Evidence:
        match = self.best.match
        return Evidence(
            inputs=match.inputs,
            strongest_rule=match.rule,
            runner_up=match.runner_up,
            runner_up_score=match.runner_up_score,
            liveness=self.liveness.score if self.liveness else None,
            frames=self.frames,
            cues=self.liveness.cues if self.liveness else {},
        )


class Visit:
    def __init__(self, delay: Callable[[Description, float], float], check_liveness: bool = True) -> None:
        self._delay = delay
        self._check_liveness = check_liveness
        self._recognitions: Counter[int | None] = Counter()
        self._attempt: Attempt | None = None
        self._recognized: Sight | None = None  # in this attempt, which goes on while liveness is in doubt
        self._resting_on: Sight | None = None
        self._rest_until = math.inf
        self._other_faces = 0
        self._held: Conclusion | None = None
        self._held_since = 0.0
        self._worst_told = -1
        self._told_of_this_face = False

    def observe(self, sight: Sight) -> Conclusion | None:
        if self._attempt is None and not self._begin_attempt(sight):
            return None
        assert self._attempt is not None
        finding = self._attempt.observe(sight)
        if self._attempt.exhausted:
            self._rest(finding.best if finding and finding.refusal is None else sight)
        if finding and finding.refusal is None:
            return self._recognize(finding)
        if finding:
            self._hold(_conclusion_of(finding), sight.at)
        waited = sight.at - self._held_since >= DENIAL_HELD_SECONDS
        is_photo = self._held is not None and self._held.refusal is Reason.SUSPECTED_PHOTO
        return self._release() if waited or is_photo or self._attempt is None else None

    def rearm_at(self, moment: float, waiting: bool = False) -> None:
        """Says when the door is ready for another recognition. A face that is `waiting` is still watched."""
        if self._recognized is None:
            return
        if self._attempt and not waiting:
            self._rest(self._recognized)
        if self._recognitions[self._recognized.match.candidate] < RECOGNITIONS:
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
        # Someone who walks in after a grant has neither failed again nor asked again.
        if finding and not (self._recognitions and finding.refusal in (None, Reason.TOO_BRIEF)):
            if finding.refusal is None:
                return self._recognize(finding)
            self._hold(_conclusion_of(finding), 0.0)
        return self._release()

    def _begin_attempt(self, sight: Sight) -> bool:
        if self._resting_on is None or self._is_another_face(self._resting_on, sight):
            self._told_of_this_face, self._recognized = False, None
            if delay := self._delay(sight.description, sight.at):
                self._rest(sight)
                self._rest_until = sight.at + delay
                self._hold(Conclusion(Reason.SLOWED, sight, frames=1), sight.at)
                return False
        elif sight.at < self._rest_until:
            return False
        self._attempt, self._rest_until = Attempt(self._check_liveness), math.inf
        self._held = self._recognized = None
        return True

    def _is_another_face(self, resting_on: Sight, sight: Sight) -> bool:
        """The next person in a queue often steps into the track of the last."""
        before, now = resting_on.match, sight.match
        named_otherwise = before.accepted and now.accepted and before.candidate != now.candidate
        other = named_otherwise or not may_be_one_face(resting_on.description, sight.description)
        self._other_faces = self._other_faces + 1 if other else 0
        return self._other_faces >= GLANCES_AT_ANOTHER_FACE

    def _rest(self, on: Sight) -> None:
        self._attempt, self._resting_on, self._other_faces = None, on, 0

    def _recognize(self, finding: Finding) -> Conclusion | None:
        person = finding.best.match.candidate
        if self._recognized is None or self._recognized.match.candidate != person:
            self._recognitions[person] += 1
        self._recognized, self._held, self._rest_until = finding.best, None, math.inf
        return _conclusion_of(finding) if self._recognitions[person] <= RECOGNITIONS else None

    def _hold(self, denial: Conclusion, now: float) -> None:
        # A face in doubt that turns away for a moment has not become a stranger.
        in_doubt = self._recognized and may_be_one_face(self._recognized.description, denial.best.description)
        if in_doubt and denial.refusal is not Reason.SUSPECTED_PHOTO:
            return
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


def _conclusion_of(finding: Finding) -> Conclusion:
    return Conclusion(finding.refusal, finding.best, finding.frames, finding.liveness)


def _seriousness(denial: Conclusion) -> int:
    return _REFUSALS.index(denial.refusal or Reason.SLOWED)
