"""Learns the empty doorway from a camera's frames. It does no I/O.

The scene is learned once. After that it follows only changes of light, and changes too slow to be a picture.
Nothing that is held before the lens replaces it: for a new view, staff must say so.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from camera_node.camera.placement import LEAST_LIT, placement_of
from camera_node.camera.view import Cells, Comparison, View, compare, regions_of, share_of, view_of
from shared.cues import Placement
from shared.messages.health import SceneState
from shared.vision.detect import Detector
from shared.vision.picture import Picture
from shared.vision.scaling import Box, resized, side_of, square_around

CHECK_SECONDS = 0.45
QUIET_CHECK_SECONDS = 2.0  # while the doorway is empty and as it was
WALL_CHECK_SECONDS = 0.18  # before a plain wall, the exposure must be followed step by step
LEARN_SECONDS = 0.9
# A camera may start with a few black frames. A lens that stays covered is learned, so that whatever is
# uncovered later counts as a change.
LEARN_DARK_SECONDS = 2.5
CHANGED_SECONDS = 30.0
FOLLOW_SECONDS = 2.0
LASTING_SECONDS = 4 * 3600.0  # after which a new poster or a moved chair becomes part of the scene
MOST_LIGHTINGS = 6

_EMPTY = 0.85  # the share of cells that agree when nobody is in view
_AROUND_A_GAP = 0.7  # the share that must agree there, since an arm may have reached out of the gap
_QUIET_LEVELS = 6
_FOLLOW_SHARE = 0.2
_OTHER_LIGHTING = 0.25  # the change of exposure from which a view is remembered by itself
_VISITOR_SHARE = 1 / 6  # of the frame. Around a smaller face, such as a colleague's, the scene still shows
_SMALLEST_FACE_SHARE = 1 / 27  # of the frame. In a view, a smaller face is under 9 pixels wide


class KnownScene:
    def __init__(self, detector: Detector, views: Sequence[View] = (), learn_anew: bool = False) -> None:
        """`views` are those of an earlier run, as the property gave them."""
        self.revision = 0  # rises when the views are worth saving
        self.is_plain = False
        self._detector = detector
        self._known = None if learn_anew or not views else views[-1]
        self._lightings = list(views if learn_anew else views[:-1])
        self._exposure = np.zeros(3, np.float32)
        self._changed = self._was_empty = False
        self._last: View | None = None
        self._viewed_at = self._checked_at = self._followed_at = -math.inf
        self._glance: Picture = np.zeros((6, 8, 3), np.uint8)
        self._view: View | None = None
        self._waiting_since = math.inf  # since when the view has been still, and not the known one
        self._lasting: tuple[View, Cells, float] | None = None

    @property
    def state(self) -> SceneState:
        return "unknown" if self._known is None else "changed" if self._changed else "known"

    @property
    def views(self) -> list[View]:
        """The scene in each remembered light, and last in the present one. Empty until it is learned."""
        return [*self._lightings, self._known] if self._known else []

    def watch(self, frame: Picture, now: float, faces: Sequence[Box]) -> None:
        """Call it with each frame, and the faces that are being followed in it."""
        if not self._is_check_due(frame, now):
            return
        if any(side_of(face) >= _VISITOR_SHARE * max(frame.shape) for face in faces):
            self._last, self._waiting_since, self._was_empty = None, math.inf, False
            if self._known and (seen := _compared(self._known, self._view_of(frame, now))):
                self._follow_exposure(seen)
            return
        view = self._view_of(frame, now)
        if self._known is None:
            dark = view.lit.mean() < LEAST_LIT
            if self._seconds_still(view, now) >= (LEARN_DARK_SECONDS if dark else LEARN_SECONDS):
                self._learn(frame, faces)
        elif self._recognize(self._known, frame, view, now):
            self._changed, self._waiting_since = False, math.inf
            if not faces:
                self._fill_gaps(frame, view)
        # Darkness and a night camera's grey have states of their own, and say nothing of the view.
        elif view.lit.mean() < LEAST_LIT or (view.is_grey and not self._known.is_grey):
            self._waiting_since = math.inf
        elif self._seconds_still(view, now) >= CHANGED_SECONDS:
            self._changed = True
        self._last = view

    def placement(self, frame: Picture, now: float, face: Box) -> Placement:
        if self._known is None or self._changed:
            return Placement.SCENE_CHANGED if self._changed else Placement.NO_SCENE
        view = self._view_of(frame, now)
        if view.energy.shape != self._known.energy.shape:
            return Placement.SCENE_CHANGED
        cells = _in_cells(face, frame, view)
        placement = placement_of(self._known, view, cells, self._exposure)
        if placement in (Placement.HIDDEN, Placement.FOREIGN, Placement.BADLY_LIT):
            # A lamp may have come on for this very person. Only edges may vouch for such a jump.
            for lighting in self._lightings:
                if placement_of(lighting, view, cells, self._exposure) is Placement.IN_SCENE:
                    return Placement.IN_SCENE
        return placement

    def _is_check_due(self, frame: Picture, now: float) -> bool:
        waited = abs(now - self._checked_at)
        if waited < (WALL_CHECK_SECONDS if self.is_plain and not self._changed else CHECK_SECONDS):
            return False
        glance = resized(np.asarray(cv2.resize(frame, (32, 24)), np.uint8), 8, 6)
        quiet = self._was_empty and cv2.norm(glance, self._glance, cv2.NORM_INF) < _QUIET_LEVELS
        if quiet and waited < QUIET_CHECK_SECONDS:
            return False
        self._checked_at, self._glance = now, glance
        return True

    def _view_of(self, frame: Picture, now: float) -> View:
        if self._view is None or now != self._viewed_at:
            self._view, self._viewed_at = view_of(frame), now
        return self._view

    def _seconds_still(self, view: View, now: float) -> float:
        seen = self._last and _compared(self._last, view)
        still = seen and seen.same.mean() >= _EMPTY
        self._waiting_since = min(self._waiting_since, now) if still else now
        return now - self._waiting_since

    def _learn(self, frame: Picture, faces: Sequence[Box]) -> None:
        view = self._without_faces(frame)
        gaps = np.zeros(view.energy.shape, bool)
        for face in faces:
            left, top, side, _ = map(round, square_around(_in_cells(face, frame, view), 3.2))
            gaps[max(0, top) :, max(0, left) : left + side] = True
        view = view.without(gaps)
        # Views of the same place in another light stay, so that staff accept each lamp only once.
        others = ((lighting, _compared(lighting, view)) for lighting in self._lightings)
        self._lightings = [lighting for lighting, seen in others if seen and _is_same_place(seen)]
        self._known, self._waiting_since = view, math.inf
        self.is_plain = compare(view, view).is_plain
        self._remember(view)
        self.revision += 1

    def _fill_gaps(self, frame: Picture, view: View) -> None:
        """Learns what people hid when the scene was learned, once they have gone."""
        if self._known is None or self._last is None or not (gaps := self._known.gaps).any():
            return
        # A picture that is held over a gap also hides the scene around it.
        around = cv2.dilate(gaps.view(np.uint8), np.ones((5, 5), np.uint8)).astype(bool) & ~gaps
        if share_of(compare(self._known, view, ~gaps).same, around) < _AROUND_A_GAP:
            return
        if (seen := _compared(self._last, view)) and share_of(seen.same, gaps) >= _EMPTY:
            empty = self._without_faces(frame).exposed(-self._exposure)
            self._known = self._known.mixed_with(empty, gaps)
            self.revision += 1

    def _without_faces(self, frame: Picture) -> View:
        """Faces that do not count as visits, being small or outside the region, must not be stored either."""
        smallest = max(24, round(max(frame.shape) * _SMALLEST_FACE_SHARE))
        faces = self._detector.detect(frame, smallest, quick=False)
        frame = frame.copy() if faces else frame
        for face in faces:
            left, top, side, _ = map(round, square_around(face.box, 1.3))
            frame[max(0, top) : top + side, max(0, left) : left + side] = 128
        return view_of(frame)

    def _recognize(self, known: View, frame: Picture, view: View, now: float) -> bool:
        """Says whether the view is the known scene, and keeps up with its light if so."""
        was_empty, self._was_empty = self._was_empty, False
        seen = _compared(known, view)
        if seen is None:
            return False
        # A lamp changes all of a plain wall at once. A sheet that is brought before it does not.
        if seen.is_plain and was_empty and seen.same.mean() > 0.97 and seen.unevenness < 0.02:
            self._exposure = seen.exposure
        if not self._is_empty(seen):
            known, seen = self._in_best_light(known, seen, view)
            self._known = known
        if not self._shows_scene(seen):
            return False
        self._exposure, self._was_empty, self.is_plain = seen.exposure, self._is_empty(seen), seen.is_plain
        if abs(now - self._followed_at) >= FOLLOW_SECONDS and seen.lit.mean() > 2 * LEAST_LIT:
            self._followed_at = now
            if self._was_empty:
                known = self._followed(known, seen, view)
            self._known = self._with_lasting_changes(known, seen, frame, view, now)
        return True

    def _shows_scene(self, seen: Comparison) -> bool:
        if seen.lit.mean() < LEAST_LIT:
            return False
        if seen.is_plain:
            return bool(seen.same.mean() >= 0.6) and seen.has_same_light(self._exposure)
        return bool(seen.same_edges.mean() >= 0.6) and share_of(seen.same_edges, seen.textured) >= 0.5

    def _is_empty(self, seen: Comparison) -> bool:
        return bool(seen.same.mean() >= _EMPTY) and self._shows_scene(seen)

    def _follow_exposure(self, seen: Comparison) -> None:
        """A camera changes its exposure step by step as someone walks up."""
        if seen.same.mean() >= 0.35 and seen.has_same_light(self._exposure):
            self._exposure = seen.exposure

    def _in_best_light(self, known: View, seen: Comparison, view: View) -> tuple[View, Comparison]:
        self._follow_exposure(seen)
        for lighting in self._lightings:
            other = compare(lighting, view)
            if other.same.mean() > seen.same.mean() + 0.1 or not self._shows_scene(seen):
                known, seen = (lighting, other) if self._shows_scene(other) else (known, seen)
        same_place = seen.same_edges.mean() >= _EMPTY and share_of(seen.same_edges, seen.textured) >= 0.7
        if same_place and not seen.is_plain and seen.same.mean() < _EMPTY:
            known = known.exposed(seen.exposure).mixed_with(view, _vouched_for(seen) & ~known.gaps)
            seen = compare(known, view)
        return known, seen

    def _followed(self, known: View, seen: Comparison, view: View) -> View:
        """Only cells that still agree follow, so a sun patch creeps into the scene and a picture does not."""
        amid_agreement = cv2.erode(seen.same.view(np.uint8), np.ones((3, 3), np.uint8)).astype(bool)
        now = known.exposed(seen.exposure).mixed_with(view, amid_agreement)
        known = known.mixed_with(now, seen.compared, _FOLLOW_SHARE)
        if not any(_is_same_lighting(lighting, known) for lighting in reversed(self._lightings)):
            self._remember(known)
        return known

    def _remember(self, lighting: View) -> None:
        self._lightings.append(lighting)
        if len(self._lightings) > MOST_LIGHTINGS:
            del self._lightings[1]  # the one that was learned first stays
        self.revision += 1

    def _with_lasting_changes(
        self, known: View, seen: Comparison, frame: Picture, view: View, now: float
    ) -> View:
        then, differing, since = self._lasting or (view, ~seen.same, now)
        differing = differing & ~seen.same
        self._lasting = (then, differing, since) if differing.any() else None
        if now - since < LASTING_SECONDS:
            return known
        self._lasting = None
        self.revision += 1
        lasting = differing & compare(then, view).same
        return known.mixed_with(self._without_faces(frame).exposed(-seen.exposure), lasting)


def _in_cells(box: Box, frame: Picture, view: View) -> Box:
    scale = view.energy.shape[1] / frame.shape[1]
    return box[0] * scale, box[1] * scale, box[2] * scale, box[3] * scale


def _compared(known: View, view: View) -> Comparison | None:
    """None if the camera now gives pictures of another shape."""
    return compare(known, view) if known.energy.shape == view.energy.shape else None


def _is_same_place(seen: Comparison) -> bool:
    """The bar is low, since another lamp draws other shadows. A moved camera keeps about a tenth."""
    if seen.is_plain:
        return bool(seen.same_edges.mean() >= _EMPTY)
    return share_of(seen.same_edges, seen.textured) >= 0.3


def _is_same_lighting(lighting: View, known: View) -> bool:
    change = np.log((known.colours + 8) / (lighting.colours + 8))
    return bool((np.abs(change).max(axis=0) < _OTHER_LIGHTING).mean() >= _EMPTY)


def _vouched_for(seen: Comparison) -> Cells:
    """The regions that hold the scene's own edges. The inside of a plain picture holds none."""
    count, regions = regions_of(seen.same_edges)
    edges = np.bincount(regions[seen.same_edges & seen.textured], minlength=count)
    return np.asarray((edges > 0.2 * edges.sum())[regions], bool)
