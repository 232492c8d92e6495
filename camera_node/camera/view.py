"""A frame reduced to the edges and colours of small cells, and the comparison of two such views.

Edges tell one place from another in any light. Colours tell plain surfaces apart, once the change of exposure
and white balance that the whole view shares is taken out.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from camera_node.camera.picture_check import GREY_LEVELS
from shared.vision.picture import Picture
from shared.vision.scaling import resized, to_grey

Floats = NDArray[np.float32]
Cells = NDArray[np.bool_]

CELL = 4  # pixels a side, in the reduced frame
CELLS = 60 * 45

_DARK, _BURNT = 8, 248  # levels beyond which a cell shows nothing
_UNLIKE_EDGES = 0.4  # the share of two cells' edge energy that may differ, which is a correlation of 0.6
_MOST_NOISE = 1.5  # in squared levels per pixel. A cap, so that a noisy picture cannot excuse itself
RICH_TEXTURE = 0.08  # the share of cells with edges from which a view is no plain wall
_CAPTION_SHARE = 0.08  # of the rows, at the top and bottom, where cameras write the time

# On a plain wall only brightness and colour tell the wall from a picture of it, so little change is allowed.
_WALL_GAIN, _WALL_TINT = 0.11, 0.08  # logarithms
# A change of exposure alone keeps the wall's shading and colour exactly, which a picture hardly does.
_EXACT_GAIN, _EXACT_TINT, _EXACT_SHADING = 0.35, 0.02, 0.01


@dataclass(frozen=True, eq=False)
class View:
    edges: Floats  # (2, rows × CELL, columns × CELL): the brightness gradient across and down
    colours: Floats  # (3, rows, columns)

    @cached_property
    def energy(self) -> Floats:
        return _product_by_cell(self.edges, self.edges)

    @cached_property
    def brightness(self) -> Floats:
        return np.asarray(self.colours.mean(axis=0), np.float32)

    @property
    def lit(self) -> Cells:
        return (self.brightness > _DARK) & (self.brightness < _BURNT)

    @property
    def is_grey(self) -> bool:
        return _rank(np.ptp(self.colours, axis=0).ravel(), 0.98) < GREY_LEVELS

    def mixed_with(self, other: "View", cells: Cells, share: float = 1) -> "View":
        """The given cells move towards the other view by this share."""
        shares = cells.astype(np.float32) * share
        return View(
            self.edges + _by_pixel(shares) * (other.edges - self.edges),
            self.colours + shares * (other.colours - self.colours),
        )

    @property
    def gaps(self) -> Cells:
        """The cells that `without` took out."""
        return np.asarray(self.colours[1] < 0, bool)

    def without(self, cells: Cells) -> "View":
        """The cells get a colour that no camera gives, so that nothing agrees with them."""
        magenta = np.full_like(self.colours, -0.01)
        magenta[[0, 2]] = 255
        return self.mixed_with(View(np.zeros_like(self.edges), magenta), cells)

    def exposed(self, exposure: Floats) -> "View":
        """The same place after a change of exposure, given as in `Comparison`."""
        gains = np.exp(exposure)
        return View(self.edges * gains.mean(), np.minimum(self.colours * gains[:, None, None], 255))


def view_of(frame: Picture) -> View:
    aspect = frame.shape[1] / frame.shape[0]
    columns, rows = (max(1, round(math.sqrt(CELLS * ratio))) for ratio in (aspect, 1 / aspect))
    small = resized(frame, columns * CELL, rows * CELL)
    grey = cv2.GaussianBlur(to_grey(small).astype(np.float32), (3, 3), 0)
    edges = [cv2.Sobel(grey, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1))]
    return View(np.array(edges, np.float32), np.array(cv2.split(resized(small, columns, rows)), np.float32))


@dataclass(frozen=True, eq=False)
class Comparison:
    """How a view differs from a known one. The masks are false outside the cells that were compared."""

    compared: Cells
    same_edges: Cells  # true also where neither view has an edge
    same: Cells  # in edges and in colour
    textured: Cells  # the known view has edges here that this light would show
    lit: Cells
    exposure: Floats  # the logarithm of the gain that the cells share, for each colour
    unevenness: float  # the typical share of a cell's brightness that this gain does not explain

    @property
    def is_plain(self) -> bool:
        return share_of(self.textured, self.compared) < RICH_TEXTURE

    def has_same_light(self, exposure: Floats, strictness: float = 1) -> bool:
        """Whether a plain wall is as bright and as coloured as it was, with or without this exposure."""
        for change in (self.exposure, self.exposure - exposure):
            gain = strictness * abs(float(change.mean()))
            tint = strictness * float(np.linalg.norm(change - change.mean()))
            if math.hypot(gain / _WALL_GAIN, tint / _WALL_TINT) < 1:
                return True
            if gain < _EXACT_GAIN and tint < _EXACT_TINT and self.unevenness < _EXACT_SHADING:
                return True
        return False


def compare(known: View, view: View, compared: Cells | None = None) -> Comparison:
    """The views must have the same shape."""
    compared = np.ones(known.energy.shape, bool) if compared is None else compared
    gain = (view.brightness + 4) / (known.brightness + 4)
    expected = gain**2 * known.energy
    residue = view.energy + expected - 2 * gain * _product_by_cell(known.edges, view.edges)
    noise = min(_rank(residue[compared], 0.25), _MOST_NOISE)
    # In dim light every difference is small, so the fixed margins shrink with it.
    margin = min(max(_rank(view.brightness[compared], 0.9) / 200, 0.3), 1.0)
    floor = 4 * noise + (0.5 * margin + 0.004 * view.brightness) ** 2
    same_edges = compared & (residue < _UNLIKE_EDGES * (view.energy + expected) + floor)

    lit = compared & known.lit & view.lit
    textured = compared & (np.minimum(expected, known.energy) > 3 * floor)
    caption = round(_CAPTION_SHARE * len(textured))
    textured[:caption] = textured[len(textured) - caption :] = False

    # Cells whose edges agree are surely the scene, so they say best how the exposure has changed.
    witnesses = lit & same_edges & textured
    exposure = _exposure(known, view, witnesses if share_of(witnesses, compared) > 0.03 else lit & same_edges)
    predicted = np.minimum(known.colours * np.exp(exposure)[:, None, None], 255)
    difference = view.colours - predicted
    # A burnt-out colour may have been any brighter than it showed.
    difference[(known.colours >= _BURNT) & (difference > 0)] = 0
    level, lighter = predicted.mean(axis=0) + 1, difference.mean(axis=0)
    tint = np.abs(difference - predicted * (lighter / level)).max(axis=0)
    # No camera's exposure is a pure gain, so a large change of it earns a wider margin.
    slack = 0.25 * float(np.abs(exposure).max())
    same_colour = np.abs(lighter) < 5 * margin + (0.1 + slack) * level
    same_colour &= tint < 1 + 3 * margin + (0.025 + slack / 4) * level
    burnt_out = compared & (level > _BURNT) & (view.brightness > _BURNT)
    return Comparison(
        compared=compared,
        same_edges=same_edges | burnt_out,
        same=(same_edges & same_colour) | burnt_out,
        textured=textured & ~burnt_out,
        lit=lit,
        exposure=exposure,
        unevenness=_rank((np.abs(lighter) / level)[lit], 0.5),
    )


def regions_of(cells: Cells) -> tuple[int, NDArray[np.intp]]:
    """Numbers the connected regions from 1, with 0 for all other cells. The count includes that 0."""
    count, regions = cv2.connectedComponents(cells.view(np.uint8), connectivity=4)
    return count, regions.astype(np.intp)


def share_of(cells: Cells, among: Cells) -> float:
    return int(np.count_nonzero(cells & among)) / max(int(np.count_nonzero(among)), 1)


def _exposure(known: View, view: View, cells: Cells) -> Floats:
    before, now = known.colours[:, cells], view.colours[:, cells]
    ratios, unburnt = np.log((now + 1) / (before + 1)), np.maximum(before, now) < _BURNT
    return np.array(
        [_rank(ratio[usable], 0.5) for ratio, usable in zip(ratios, unburnt, strict=True)], np.float32
    )


def _rank(values: Floats, share: float) -> float:
    """Returns a quantile, or 0 if there are no values. On so few, NumPy's own takes ten times as long."""
    index = int(share * len(values))
    return float(np.partition(values, index)[index]) if len(values) else 0.0


def _product_by_cell(first: Floats, second: Floats) -> Floats:
    product = first[0] * second[0] + first[1] * second[1]
    return np.asarray(
        cv2.resize(product, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA), np.float32
    )


def _by_pixel(cells: Floats) -> Floats:
    return np.asarray(cv2.resize(cells, None, fx=CELL, fy=CELL, interpolation=cv2.INTER_NEAREST), np.float32)
