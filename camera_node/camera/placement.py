"""Tells whether a face stands in a known view, right up to the head.

A picture brings its own background, which surrounds the head. People who queue behind a real head hide some
of the scene too, but seldom on both sides and above it.
"""

import numpy as np

from camera_node.camera.view import (
    RICH_TEXTURE,
    Cells,
    Comparison,
    Floats,
    View,
    compare,
    regions_of,
    share_of,
)
from shared.cues import Placement
from shared.vision.scaling import Box, centre_of, side_of

SMALLEST_FACE_CELLS = 2.5  # around a smaller face, a whole phone would fit between two cells
LEAST_LIT = 0.15  # of the cells

_HEAD = 0.7, 0.95  # half the width and height of a head with its hair, in sides of the face
_RING = 1.55  # how far the ring around the head reaches, in heads
_LEAST_RING_CELLS = 12
# The shares that must agree of the whole ring, and of one side or one upper corner of it.
_CLEAR_RING, _CLEAR_SIDE, _CLEAR_CORNER = 0.35, 0.65, 0.75
# The shares that must agree of the whole background, or else of the half on one side of the face.
_CLEAR_TEXTURE, _CLEAR_HALF_TEXTURE = 0.4, 0.55  # among the cells with edges
_CLEAR_WALL, _CLEAR_HALF_WALL = 0.65, 0.85  # among all cells


def placement_of(known: View, view: View, face: Box, exposure: Floats) -> Placement:
    """`face` is in cells. `exposure` is the change since the known view that was seen to come gradually."""
    side = side_of(face)
    if side < SMALLEST_FACE_CELLS:
        return Placement.TOO_FAR
    across, down = _offsets(view, face)
    # The margin of a cell keeps the head's own outline out of the ring.
    head = np.hypot(across / (_HEAD[0] + 0.5 / side), (down + 0.1) / (_HEAD[1] + 0.5 / side))
    body = (down > 0.35) & (np.abs(across) < 0.6 + 1.5 * np.minimum(down, 0.8))
    background = (head > 1) & ~body
    ring = background & (head < _RING + 1 / side) & (down <= 0.35)
    if np.count_nonzero(ring) < _LEAST_RING_CELLS or background.mean() < 0.1:
        return Placement.TOO_CLOSE

    chest = (down > 0.7) & (down < 1.3) & (np.abs(across) < 0.4)
    seen = compare(known, view, background | chest)
    if share_of(seen.lit, background) < LEAST_LIT:
        return Placement.BADLY_LIT
    scene = _open_regions(seen.same & background, background)
    halves = background & (across < 0), background & (across >= 0)
    by_edges = not seen.is_plain and _shows_edges(scene, seen, background, halves)
    if not (by_edges or _shows_wall(scene, seen, background, halves, exposure)):
        return Placement.FOREIGN

    # The top of the ring is not enough, because a picture may end just above the head.
    arcs = [(ring & half & (down > -0.8), _CLEAR_SIDE) for half in halves]
    arcs += [(ring & half & (down < -0.2), _CLEAR_CORNER) for half in halves]
    reaches_head = share_of(scene, ring) >= _CLEAR_RING and any(_is_clear(*arc, scene, seen) for arc in arcs)
    # Where the scene shows under the chin, the face has no body, or its body was learned as scene.
    bodiless = share_of(seen.same & seen.textured, chest) > 0.5
    if bodiless or not reaches_head:
        return Placement.HIDDEN
    return Placement.IN_SCENE if by_edges else Placement.BEFORE_PLAIN_WALL


def _shows_edges(scene: Cells, seen: Comparison, background: Cells, halves: tuple[Cells, Cells]) -> bool:
    return share_of(scene, seen.textured & background) >= _CLEAR_TEXTURE or any(
        share_of(seen.textured, half) >= RICH_TEXTURE
        and share_of(scene, seen.textured & half) >= _CLEAR_HALF_TEXTURE
        for half in halves
    )


def _shows_wall(
    scene: Cells, seen: Comparison, background: Cells, halves: tuple[Cells, Cells], exposure: Floats
) -> bool:
    half_shows = any(
        share_of(half, background) > 0.25 and share_of(scene, half) >= _CLEAR_HALF_WALL for half in halves
    )
    if seen.is_plain:
        return (half_shows or share_of(scene, background) >= _CLEAR_WALL) and seen.has_same_light(exposure)
    # Someone hides the part that has edges, or a picture does. So what is left must match more closely.
    return half_shows and seen.has_same_light(exposure, strictness=2)


def _offsets(view: View, face: Box) -> tuple[Floats, Floats]:
    """Each cell's distance from the face's centre, across and down, in sides of the face."""
    (x, y), side, (rows, columns) = centre_of(face), side_of(face), view.brightness.shape
    across = (np.arange(columns) + 0.5 - x) / side
    down = (np.arange(rows) + 0.5 - y) / side
    return across[None, :].astype(np.float32), down[:, None].astype(np.float32)


def _open_regions(same: Cells, background: Cells) -> Cells:
    """Leaves out what agrees only by chance, and a plain patch that a frame or a sheet's edge encloses."""
    count, regions = regions_of(same)
    shares = np.bincount(regions.ravel(), minlength=count) / np.count_nonzero(background)
    at_a_side = np.zeros(count, bool)
    at_a_side[regions[:, [0, -1]]] = True
    is_open = shares > np.where(at_a_side, 0.05, 0.4)
    is_open[0] = False
    return is_open[regions]


def _is_clear(arc: Cells, least: float, scene: Cells, seen: Comparison) -> bool:
    # Plain cells agree easily, so the arc's edges must also agree by themselves.
    edges_agree = share_of(seen.textured, arc) < 0.2 or share_of(scene, arc & seen.textured) >= 0.5
    return int(arc.sum()) >= _LEAST_RING_CELLS / 2 and share_of(scene, arc) >= least and edges_agree
