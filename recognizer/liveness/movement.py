"""Tells a real face's movement from that of a flat picture.

However a flat sheet is moved, one homography maps each frame of it onto the first. A real face leaves some
movement over: the nose against the cheeks, the eyelids, the lips. That remainder is a fraction of a pixel, so
it is weighed against the camera's noise, which is measured in the same frames.
"""

import math
from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from shared.cues import Movement
from shared.vision.picture import Picture
from shared.vision.scaling import Box, square_around, to_grey

Floats = NDArray[np.float32]

LIVELY_SECONDS = 3.0  # for which a lively movement counts
# Noise gives a flat picture a chance at every frame. So a slight bend must show twice, and early.
PATIENT_SECONDS, _CLEAR_BEND = 4.0, 1.15

# Lengths are in the pixels of a patch, in which a face is about 97 across.
_SIDE, _BLOCK, _PATCH_IN_FACES = 112, 8, 1.15
_FLAT_FLOOR = 0.065  # the remainder that video compression gives a flat picture
_NOISE_SHARE = 0.095  # the share of the noise's energy that looks like movement
_LEAST_TRAVEL = 0.12  # a face that has moved less cannot have bent
# A crop's size is rounded to whole pixels, so a picture on a stand seems to move by up to half a pixel.
_STILL_TRAVEL, _CLEAR_TRAVEL = 0.6, 1.5
_MOST_MISFIT = 0.9  # beyond it, two patches differ too much to be aligned
# A wide lens bends even a flat sheet, by this share of how far the sheet moves across the view.
_LENS_BEND = 0.002
_FARTHEST_TRAVEL = 20  # a face that has moved farther is compared from its new place
_AVERAGED = 3
_AVERAGES_WEIGHT = 1.12  # averaging also smooths the flaws of compression, so a bend there counts for more
_FRAMES_TO_BE_FLAT = 4

_GRID = (np.mgrid[: _SIDE // _BLOCK, : _SIDE // _BLOCK] + 0.5) * 2 * _BLOCK / _SIDE - 1
# Only the inside of the face counts, because a cut-out's outline moves against the scene behind it.
_INSIDE = np.hypot(_GRID[1] / 0.62, _GRID[0] / 0.8) < 1
_Y, _X = _GRID[:, _INSIDE]
_POINTS = ((np.stack([_X, _Y], axis=1)[::3] + 1) * _SIDE / 2).astype(np.float32)


def _flat_movements() -> NDArray[np.float64]:
    """How the eight parameters of a small homography move each block, across and down."""
    one, zero = np.ones_like(_X), np.zeros_like(_X)
    across = [one, _X, _Y, zero, zero, zero, _X * _X, _X * _Y]
    down = [zero, zero, zero, one, _X, _Y, _X * _Y, _Y * _Y]
    return np.array([across, down]).transpose(2, 0, 1)


def _neighbours() -> NDArray[np.float64]:
    """Weights that average each block with those beside it. Parts of a face move together; noise does not."""
    apart = np.hypot(_X[:, None] - _X, _Y[:, None] - _Y) * _SIDE / (2 * _BLOCK)
    weights = np.exp(-((apart / 0.7) ** 2) / 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


_FLAT_MOVEMENTS, _NEIGHBOURS = _flat_movements(), _neighbours()


class FacePatch:
    """The middle of a face, at one size."""

    def __init__(self, surroundings: Picture, box: Box, box_in_frame: Box) -> None:
        """`box` is the face's in its surroundings."""
        self._grey = to_grey(surroundings).astype(np.float32)
        left, top, side, _ = square_around(box, _PATCH_IN_FACES)
        step = side / _SIDE
        self._to_grey = np.array(
            [[step, 0, left + (step - 1) / 2], [0, step, top + (step - 1) / 2], [0, 0, 1]]
        )
        self.square = square_around(box_in_frame, _PATCH_IN_FACES)
        self.contrast = self.contrast_at(np.eye(3))
        self.levels = np.clip(self.contrast * 32 + 128, 0, 255).astype(np.uint8)

    def contrast_at(self, homography: NDArray[np.float64]) -> Floats:
        """The fine detail, free of the light's level. It is filtered after the warp, so at one scale."""
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        grey = cv2.warpPerspective(
            self._grey, self._to_grey @ homography, (_SIDE, _SIDE), None, flags, cv2.BORDER_REPLICATE
        )
        fine = cv2.GaussianBlur(grey, (0, 0), 1.0)
        coarse = cv2.blur(fine, (15, 15))
        contrast = (fine - coarse) / (np.abs(coarse) + 20)
        # A flickering lamp or screen draws moving bands along the rows, which would pass for movement.
        contrast -= contrast[:, 16:-16].mean(axis=1, keepdims=True)
        return np.asarray(contrast / (contrast[24:-24, 24:-24].std() + 1e-4), np.float32)

    def in_frame(self, points: Floats) -> Floats:
        return np.asarray((points + 0.5) * (self.square[2] / _SIDE) + self.square[:2], np.float32)


def patch_of(surroundings: Picture, box: Box, box_in_frame: Box) -> FacePatch | None:
    """None for a face that the frame's edge cuts off, since that edge would bend it."""
    left, top, width, height = box
    margin = min(left, top, surroundings.shape[1] - left - width, len(surroundings) - top - height)
    return FacePatch(surroundings, box, box_in_frame) if margin >= -0.02 * width else None


class MovementWatch:
    """Takes the patches of one face, in order."""

    def __init__(self) -> None:
        self._first: FacePatch | None = None
        self._earliest: list[Floats] = []  # aligned with the first, as are the latest
        self._latest: deque[Floats] = deque(maxlen=_AVERAGED)
        self._aligned = self._slight_bends = 0
        self._travel = 0.0
        self._began_at, self._lively_at = math.inf, -math.inf

    def movement(self, now: float) -> Movement:
        if now - self._lively_at <= LIVELY_SECONDS:
            return Movement.LIVELY
        if self._first is None:
            return Movement.UNWATCHED
        if self._aligned < _FRAMES_TO_BE_FLAT or self._lively_at > -math.inf:
            return Movement.TOO_LITTLE
        if self._travel < _STILL_TRAVEL:
            return Movement.STILL
        return Movement.FLAT if self._travel > _CLEAR_TRAVEL else Movement.TOO_LITTLE

    def wants(self, now: float) -> bool:
        return now - self._lively_at > LIVELY_SECONDS / 2

    def add(self, patch: FacePatch, now: float) -> None:
        self._began_at = min(self._began_at, now)
        aligned = _aligned(self._first, patch) if self._first else None
        if aligned is None:
            self._start_from(patch)
            return
        contrast, travel = aligned
        self._travel = max(self._travel, travel)
        # A small face is enlarged into its patch, and the flaws of compression with it.
        compression = _FLAT_FLOOR * max(1.0, 0.85 * _SIDE / patch.square[2])
        bent = self._bend_with(contrast, math.hypot(compression, _LENS_BEND * travel))
        slight = bent > 1 and now - self._began_at < PATIENT_SECONDS
        self._slight_bends += slight
        if bent > _CLEAR_BEND or (slight and self._slight_bends > 1):
            self._lively_at = now
        if travel > _FARTHEST_TRAVEL:
            self._start_from(patch)

    def _start_from(self, patch: FacePatch) -> None:
        self._first, self._earliest, self._aligned = patch, [patch.contrast], 1
        self._latest = deque([patch.contrast], _AVERAGED)

    def _bend_with(self, contrast: Floats, floor: float) -> float:
        """Keeps an aligned patch, and returns its greatest bend against the earlier ones."""
        pairs = [(self._earliest[0], contrast)]
        if self._aligned > 1:
            pairs.append((self._latest[-1], contrast))
        self._latest.append(contrast)
        if len(self._earliest) < _AVERAGED:
            self._earliest.append(contrast)
        self._aligned += 1
        if self._travel < _LEAST_TRAVEL:
            return 0.0
        bends = [bending(*pair, floor) for pair in pairs]
        # In dim light, a slow turn of the head shows only between averages of several frames.
        if (count := min(_AVERAGED, self._aligned // 2)) > 1:
            before, after = self._earliest[:count], list(self._latest)[-count:]
            bends.append(_AVERAGES_WEIGHT * bending(np.mean(before, axis=0), np.mean(after, axis=0), floor))
        return max(bends)


def _aligned(first: FacePatch, patch: FacePatch) -> tuple[Floats, float] | None:
    """Lays the patch on the first as if it were flat. Also returns how far it has moved in the frame."""
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03
    found = cv2.calcOpticalFlowPyrLK(
        first.levels, patch.levels, _POINTS, _POINTS.copy(), winSize=(17, 17), maxLevel=2, criteria=stop
    )[0]
    homography = cv2.findHomography(_POINTS, found, cv2.LMEDS)[0]
    if homography is None:
        return None
    contrast = patch.contrast_at(np.asarray(homography, np.float64))
    if not math.sqrt(_by_block((contrast - first.contrast) ** 2).mean()) < _MOST_MISFIT:
        return None
    moved = np.median(patch.in_frame(np.asarray(found, np.float32)) - first.in_frame(_POINTS), axis=0)
    return contrast, math.hypot(*moved) * _SIDE / patch.square[2]


def bending(before: Floats, after: Floats, floor: float = _FLAT_FLOOR) -> float:
    """The movement between two aligned patches that no homography explains. A flat picture stays under 1."""
    middle, change = (before + after) / 2, after - before
    across, down = (cv2.Sobel(middle, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    # For each block, these are the two sides of Lucas and Kanade's equation: detail × shift = pull.
    xx, xy, yy = (_by_block(product) for product in (across * across, across * down, down * down))
    detail = np.stack([xx, xy, xy, yy], axis=1).reshape(-1, 2, 2)
    pull = np.stack([_by_block(across * change), _by_block(down * change)], axis=1)
    total = float((xx + yy).sum()) + 1e-9
    noise = np.maximum(_by_block(change * change) - _explained(detail, pull, 0.01 * total / len(xx)), 0).sum()

    flat, flat_pulls = _FLAT_MOVEMENTS.reshape(-1, 8), detail @ _FLAT_MOVEMENTS
    fitted = np.linalg.lstsq(flat.T @ flat_pulls.reshape(-1, 8), flat.T @ pull.ravel())[0]
    remainder = _NEIGHBOURS @ (pull - flat_pulls @ fitted)
    nearby_detail = (_NEIGHBOURS @ detail.reshape(-1, 4)).reshape(-1, 2, 2)
    bent = _explained(nearby_detail, remainder, 0.02 * total / len(xx)).sum()
    return math.sqrt(bent / (floor**2 * total + _NOISE_SHARE * noise))


def _explained(
    detail: NDArray[np.floating], pull: NDArray[np.floating], damping: float
) -> NDArray[np.floating]:
    """The energy of each block's change that a shift of the block explains."""
    xx, xy, yy = detail[:, 0, 0] + damping, detail[:, 0, 1], detail[:, 1, 1] + damping
    x, y = pull.T
    return np.asarray((yy * x * x - 2 * xy * x * y + xx * y * y) / (xx * yy - xy * xy + 1e-30))


def _by_block(values: cv2.typing.MatLike) -> Floats:
    means = cv2.resize(values, (_SIDE // _BLOCK,) * 2, interpolation=cv2.INTER_AREA)
    return np.asarray(means[_INSIDE], np.float32)
