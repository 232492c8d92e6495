"""One attempt to recognize a tracked face, and what it finds.

A face is recognized when a run of consecutive frames all match one person and those very frames are live.
An attempt is a bounded number of tries. The first is quick, so that a stranger is answered at once. The later
ones are spread over seconds, so that there is time to take off sunglasses or to follow a hint. They look at
few frames, since every frame is one more chance for a stranger.
"""

import math
from collections import Counter
from dataclasses import dataclass, replace

from recognizer.describe.describer import surroundings_of
from recognizer.liveness.judgement import (
    IN_PLACE,
    NO_EVIDENCE,
    Liveness,
    is_a_photo,
    judge,
    looks_like_a_photo,
)
from recognizer.liveness.movement import MovementWatch, patch_of
from recognizer.match.continuity import may_be_one_face
from recognizer.visit.sight import Sight
from shared.cues import Look
from shared.reasons import Reason

RUN = 3
RUN_AFTER_A_PHOTO = 6
LONGEST_GAP_SECONDS = 3.0
DOUBT_SECONDS = 1.5  # for which a matching face is watched before a doubt is told, and between hints

TRIES = 5
FEWEST_FRAMES_PER_TRY = 5
MOST_FRAMES_PER_TRY = 20
RETRY_SECONDS = 2.0
DOUBT_FRAME_SECONDS = 0.09  # frames that are closer together show no more movement
RETRY_FRAME_SECONDS = 0.25
HOPELESS_FRAME_SECONDS = 0.85  # while the face is far from matching, or plainly a photo
FAR_BELOW_OMEGA = 0.1


@dataclass(frozen=True)
class Finding:
    refusal: Reason | None  # None when the face was recognized, whether or not as live
    best: Sight
    frames: int  # that the attempt has looked at
    liveness: Liveness | None  # None if it was not checked


class Attempt:
    def __init__(self, check_liveness: bool = True) -> None:
        self._check_liveness = check_liveness
        self._frames = self._failed_tries = 0
        self._recognized = self._hopeless = False
        self._run_needed = RUN
        self._last: Sight | None = None
        self._try: list[Sight] = []
        self._try_began_at = 0.0
        self._run: list[Sight] = []
        self._marked_frames: Counter[int | None] = Counter()  # by the person whom staff said it is not
        self._begin_face(None, 0.0)

    def _begin_face(self, person: int | None, now: float) -> None:
        """Forgets all that spoke for the face before, so that another face inherits nothing."""
        self._person, self._run = person, []
        # Movement outside the scene is kept apart, or a video could lend its movement to a cut-out.
        self._movement_in_place, self._movement_elsewhere = MovementWatch(), MovementWatch()
        self._doubt: Finding | None = None  # the latest
        self._told: Finding | None = None
        self._tell_at = now + DOUBT_SECONDS

    @property
    def exhausted(self) -> bool:
        """No further frame can change anything: the face was recognized, or has no tries left."""
        return self._recognized or self._failed_tries >= TRIES

    def pause(self, now: float) -> float:
        """How long until a frame is worth describing."""
        if self._last is None or now < self._last.at:
            return 0.0
        if self._failed_tries and (self._hopeless or not self._run):
            between = HOPELESS_FRAME_SECONDS if self._hopeless else RETRY_FRAME_SECONDS
        else:
            between = DOUBT_FRAME_SECONDS if self._doubt else 0.0
        return max(0.0, self._last.at + between - now)

    def wants(self, now: float) -> bool:
        """Whether a frame taken now would be looked at."""
        return not self.exhausted and not self.pause(now)

    def observe(self, sight: Sight) -> Finding | None:
        """Takes the next frame. After a doubt, later frames can still find the face live."""
        if not self.wants(sight.at):
            return None
        self._add(sight)
        if len(self._run) >= self._run_needed:
            finding = self._finding(None, self._run[-self._run_needed :])
            outcome = finding.liveness.outcome if finding.liveness else "unjudged"
            if outcome in ("live", "unjudged"):
                self._recognized = True
                return finding
            self._doubt = finding if outcome == "doubt" else None
            if finding.liveness and finding.liveness.look is Look.PICTURE:
                # Otherwise waving the photo about would only have to fool the check for a moment.
                self._run_needed = RUN_AFTER_A_PHOTO
        refusal = self._fail_try(sight.at) if self._try_is_over(sight.at) else None
        return refusal or self._doubt_to_tell(math.inf if self.exhausted else sight.at)

    def finish(self) -> Finding | None:
        """The face has left. None if its last frames add nothing to the findings so far."""
        if self._recognized:
            return None
        refusal = self._fail_try(math.inf) if self._try else None
        if refusal and (self._failed_tries == 1 or refusal.refusal is Reason.SUSPECTED_PHOTO):
            return refusal
        return None if self._told else self._doubt_to_tell(math.inf)

    def _add(self, sight: Sight) -> None:
        last = self._last
        if last and (
            abs(sight.at - last.at) > LONGEST_GAP_SECONDS
            or not may_be_one_face(last.description, sight.description)
        ):
            self._begin_face(None, sight.at)
            self._marked_frames.clear()
        sight = self._with_lasting_mark(sight)
        match = sight.match
        if match.accepted and match.candidate != self._person:
            self._begin_face(match.candidate, sight.at)
        self._run = [*self._run, sight] if match.accepted else []
        self._try.append(sight)
        self._frames += 1
        self._hopeless = self._each_hopeless(self._run[-RUN:] or [sight])
        self._last = sight
        if match.accepted and self._check_liveness:
            self._watch_movement(sight)

    def _with_lasting_mark(self, sight: Sight) -> Sight:
        """A face that staff marked as not this person must not get in by turning until the mark misses it."""
        match = sight.match
        if match.marked:
            self._marked_frames[match.candidate] += 1
        if match.accepted and self._marked_frames[match.candidate] >= RUN:
            return replace(sight, match=match.as_marked())
        return sight

    def _watch_movement(self, sight: Sight) -> None:
        # Without the other two cues the face cannot be live, so this work would be wasted.
        if sight.position is None or sight.placement in NO_EVIDENCE or sight.description.liveness is None:
            return
        if (watch := self._movement_of(sight)).wants(sight.at):
            patch = patch_of(surroundings_of(sight.crop), sight.crop.box, sight.position.box)
            if patch:
                watch.add(patch, sight.at)

    def _movement_of(self, sight: Sight) -> MovementWatch:
        return self._movement_in_place if sight.placement in IN_PLACE else self._movement_elsewhere

    def _doubt_to_tell(self, now: float) -> Finding | None:
        doubt, told = self._doubt, self._told
        if doubt is None or doubt.liveness is None or now < self._tell_at:
            return None
        self._doubt = doubt if now < math.inf else None
        if doubt.liveness.has_two_cues_against:
            self._run_needed, self._doubt = RUN_AFTER_A_PHOTO, None
            return Finding(Reason.SUSPECTED_PHOTO, doubt.best, doubt.frames, doubt.liveness)
        if told and told.liveness and told.liveness.hint == doubt.liveness.hint:
            return None
        self._told, self._tell_at = doubt, now + DOUBT_SECONDS
        return doubt

    def _try_is_over(self, now: float) -> bool:
        if len(self._try) >= MOST_FRAMES_PER_TRY:
            return True
        if self._failed_tries:
            return now - self._try_began_at >= RETRY_SECONDS and not 0 < len(self._run) < self._run_needed
        if len(self._try) < FEWEST_FRAMES_PER_TRY:
            return len(self._try) >= RUN and self._each_hopeless(self._try)
        return not self._run or self._shows_a_photo(self._try)

    def _fail_try(self, now: float) -> Finding | None:
        """None for a face in doubt, which has not been refused."""
        sights, self._try, self._try_began_at = self._try, [], now
        self._failed_tries += 1
        matched = [sight for sight in sights if sight.match.accepted]
        for shown in (matched, sights):
            if self._shows_a_photo(shown):
                self._run_needed, self._doubt = RUN_AFTER_A_PHOTO, None
                return self._finding(Reason.SUSPECTED_PHOTO, shown)
        if self._doubt:
            return None
        if marked := [sight for sight in sights if sight.match.marked]:
            return self._finding(Reason.MARKED_AS_ANOTHER, marked)
        if matched or (len(sights) < RUN and self._failed_tries == 1):
            return self._finding(Reason.TOO_BRIEF, sights)
        refusals = (sight.match.refusal for sight in sights if sight.match.tie)
        return self._finding(next(refusals, Reason.UNKNOWN), sights)

    def _finding(self, refusal: Reason | None, sights: list[Sight]) -> Finding:
        best = max(sights, key=lambda sight: (sight.match.accepted, sight.match.score or 0.0))
        liveness = None
        if self._check_liveness:
            movement = self._movement_of(sights[-1]).movement(sights[-1].at)
            liveness = judge([one.description for one in sights], [one.placement for one in sights], movement)
        return Finding(refusal, best, self._frames, liveness)

    def _shows_a_photo(self, sights: list[Sight]) -> bool:
        """The look alone accuses nobody who stands in the scene."""
        in_place = all(sight.placement in IN_PLACE for sight in sights)
        return (
            self._check_liveness and not in_place and looks_like_a_photo([one.description for one in sights])
        )

    def _each_hopeless(self, sights: list[Sight]) -> bool:
        far = all((sight.match.score or 0.0) < sight.match.omega - FAR_BELOW_OMEGA for sight in sights)
        return far or (self._shows_a_photo(sights) and all(is_a_photo(sight.description) for sight in sights))
