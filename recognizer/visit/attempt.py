"""One finding from the frames of one tracked face.

A face is recognized when a run of consecutive frames all match one person and those very frames look live.
A visit is a bounded number of tries. The first is quick, so that a stranger is answered at once. The later
ones are spread over seconds, so that there is time to take off sunglasses, but look at few frames, since
every frame is one more chance for a stranger.
"""

from dataclasses import dataclass
from statistics import fmean, median
from typing import Literal

from recognizer.describe.description import Description
from recognizer.match.continuity import may_be_one_face
from recognizer.match.match import Match

Outcome = Literal["recognized", "unknown", "tie", "suspected photo", "too brief"]

RUN = 3
RUN_AFTER_A_PHOTO = 6
LONGEST_GAP_SECONDS = 3.0
LIVE_ABOVE = 0.75  # so that two lucky frames of a photo cannot carry a third
PHOTO_BELOW = 0.15

TRIES = 5
FEWEST_FRAMES_PER_TRY = 5
MOST_FRAMES_PER_TRY = 20
RETRY_SECONDS = 2.0
RETRY_FRAME_SECONDS = 0.25
HOPELESS_FRAME_SECONDS = 0.85  # while the face is far from matching, or plainly a photo
FAR_BELOW_OMEGA = 0.1


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    liveness_judged: bool
    liveness: float | None
    match: Match
    """Of the best frame."""
    best_frame: int
    """Index among all the frames observed."""
    frames: int


@dataclass(frozen=True)
class _Frame:
    index: int
    match: Match
    liveness: float | None


class Attempt:
    def __init__(self, check_liveness: bool = True) -> None:
        self._check_liveness = check_liveness
        self._observed = 0
        self._failed_tries = 0
        self._recognized = False
        self._run_needed = RUN
        self._last_face: Description | None = None
        self._last_seen_at = 0.0
        self._try_began_at = 0.0
        self._try: list[_Frame] = []
        self._run: list[_Frame] = []
        self._hopeless = False

    @property
    def exhausted(self) -> bool:
        """No further frame can change anything: the face was recognized, or has no tries left."""
        return self._recognized or self._failed_tries >= TRIES

    def pause(self, now: float) -> float:
        """How long until a frame is worth describing."""
        if not self._failed_tries or now < self._last_seen_at:
            return 0.0
        between = HOPELESS_FRAME_SECONDS if self._hopeless else 0.0 if self._run else RETRY_FRAME_SECONDS
        return max(0.0, self._last_seen_at + between - now)

    def wants(self, now: float) -> bool:
        """Whether a frame taken now would be looked at."""
        return not self.exhausted and not self.pause(now)

    def observe(self, description: Description, match: Match, now: float) -> Finding | None:
        """Takes the next frame. None means that more are needed."""
        self._observed += 1
        if not self.wants(now):
            return None
        liveness = description.liveness if self._check_liveness else None
        self._add(_Frame(self._observed - 1, match, liveness), description, now)

        window = self._run[-self._run_needed :]
        if len(window) == self._run_needed and _nothing_against_liveness(window):
            self._recognized = True
            return self._finding("recognized", window)
        if self._try_is_over(now):
            self._try_began_at = now
            return self._fail_try()
        return None

    def finish(self) -> Finding | None:
        """The face has left. None if its last frames add nothing to the findings so far."""
        if self._recognized or not self._try:
            return None
        finding = self._fail_try()
        return finding if self._failed_tries == 1 or finding.outcome == "suspected photo" else None

    def _add(self, frame: _Frame, face: Description, now: float) -> None:
        if self._last_face is not None and not may_be_one_face(self._last_face, face):
            self._run = []
        if self._run and (
            frame.match.candidate != self._run[-1].match.candidate
            or abs(now - self._last_seen_at) > LONGEST_GAP_SECONDS
        ):
            self._run = []
        self._run = [*self._run, frame] if frame.match.accepted else []
        self._try.append(frame)
        self._hopeless = _each_hopeless(self._run[-RUN:] or [frame])
        self._last_face, self._last_seen_at = face, now

    def _try_is_over(self, now: float) -> bool:
        if len(self._try) >= MOST_FRAMES_PER_TRY:
            return True
        if self._failed_tries:
            return now - self._try_began_at >= RETRY_SECONDS and not 0 < len(self._run) < self._run_needed
        if len(self._try) < FEWEST_FRAMES_PER_TRY:
            return len(self._try) >= RUN and _each_hopeless(self._try)
        # A matching face of doubtful liveness gets more frames before it is called a photo.
        return not self._run or _clearly_a_photo(self._try)

    def _fail_try(self) -> Finding:
        frames, self._try = self._try, []
        self._failed_tries += 1
        matched = [frame for frame in frames if frame.match.accepted]
        if _clearly_a_photo(matched) or _clearly_a_photo(frames):
            # Otherwise waving the photo about would only have to fool the check for a moment.
            self._run_needed = RUN_AFTER_A_PHOTO
            return self._finding("suspected photo", matched or frames)
        if len(matched) >= RUN and not _nothing_against_liveness(matched):
            return self._finding("suspected photo", matched)
        if matched or (len(frames) < RUN and self._failed_tries == 1):
            return self._finding("too brief", frames)
        return self._finding("tie" if any(frame.match.tie for frame in frames) else "unknown", frames)

    def _finding(self, outcome: Outcome, frames: list[_Frame]) -> Finding:
        best = max(frames, key=lambda frame: (frame.match.accepted, frame.match.score or 0.0))
        judged = _liveness_values(frames)
        return Finding(
            outcome=outcome,
            liveness_judged=len(judged) == len(frames) or outcome == "suspected photo",
            liveness=fmean(judged) if judged else None,
            match=best.match,
            best_frame=best.index,
            frames=self._observed,
        )


def _liveness_values(frames: list[_Frame]) -> list[float]:
    return [frame.liveness for frame in frames if frame.liveness is not None]


def _nothing_against_liveness(frames: list[_Frame]) -> bool:
    judged = _liveness_values(frames)
    return not judged or fmean(judged) > LIVE_ABOVE


def _clearly_a_photo(frames: list[_Frame]) -> bool:
    judged = _liveness_values(frames)
    return len(judged) >= RUN and median(judged) < PHOTO_BELOW


def _each_a_photo(frames: list[_Frame]) -> bool:
    judged = _liveness_values(frames)
    return len(judged) >= RUN and max(judged) < PHOTO_BELOW


def _each_hopeless(frames: list[_Frame]) -> bool:
    far = all((frame.match.score or 0.0) < frame.match.omega - FAR_BELOW_OMEGA for frame in frames)
    return far or _each_a_photo(frames)
