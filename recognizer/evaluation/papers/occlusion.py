"""Draws a cap or a phone onto a portrait, in place of Yoo, Oh and Pedrycz's private photos.

Both are placed by the AdaBoost box of the clean photo, so the ASM that is under test has no part in it.
"""

import cv2
import numpy as np

from recognizer.methods.arrays import Floats
from shared.vision.picture import Picture
from shared.vision.scaling import Box, centre_of


def with_cap(photo: Picture, box: Box, random: np.random.Generator) -> Picture:
    """A cap of any shade, with its peak down to the eyebrows."""
    low, tilt, shade = random.uniform(-0.27, -0.21), random.uniform(-6, 6), random.uniform(20, 220)
    crown = _ellipse((0, low - 0.08), (0.58, 0.6), upper_half=True)
    peak = _ellipse((0, low - 0.09), (0.62, 0.09))
    return _painted(photo, box, tilt, [(crown, shade), (peak, 0.6 * shade)])


def with_phone(photo: Picture, box: Box, random: np.random.Generator) -> Picture:
    """A dark phone held from one ear towards the mouth, in a hand as light as the face."""
    side, inner = random.choice([-1, 1]), random.uniform(0.24, 0.32)
    x, y = (round(value) for value in centre_of(box))
    skin = float(np.median(photo[y - 10 : y + 10, x - 10 : x + 10]))
    phone = np.array([(inner + 0.12, -0.15), (inner + 0.36, -0.1), (inner + 0.18, 0.55), (inner - 0.06, 0.5)])
    palm = _ellipse((inner + 0.22, 0.58), (0.17, 0.3))
    fingers = [(_ellipse((inner + 0.25 - 0.03 * i, 0.08 + 0.1 * i), (0.14, 0.042)), skin) for i in range(4)]
    parts = [(phone, random.uniform(10, 60)), (palm, 0.85 * skin), *fingers]
    return _painted(photo, box, random.uniform(-6, 6), [(part * (side, 1), shade) for part, shade in parts])


def _ellipse(centre: tuple[float, float], radii: tuple[float, float], upper_half: bool = False) -> Floats:
    angles = np.linspace(0, -np.pi if upper_half else 2 * np.pi, 40)
    return np.column_stack([centre[0] + radii[0] * np.cos(angles), centre[1] + radii[1] * np.sin(angles)])


def _painted(photo: Picture, box: Box, tilt: float, parts: list[tuple[Floats, float]]) -> Picture:
    """Each part is a polygon, in sides of the box from its centre, and a shade."""
    painted, turn = photo.copy(), cv2.getRotationMatrix2D((0, 0), tilt, box[2])[:, :2]
    for polygon, shade in parts:
        corners = np.rint(polygon @ turn.T + centre_of(box)).astype(np.int32)
        cv2.fillPoly(painted, [corners], float(shade), cv2.LINE_AA)
    return painted
