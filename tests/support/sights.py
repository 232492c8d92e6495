"""Sights of a made-up face that really moves or does not, for the visit's tests."""

from functools import cache

import cv2
import numpy as np

from recognizer.visit.sight import Sight
from shared.cues import Placement, Position
from shared.vision.crop import FaceCrop
from shared.vision.picture import encode_jpeg

BOX = (40.0, 40.0, 96.0, 96.0)


@cache
def _skin():
    noise = np.random.default_rng(0).normal(size=(176, 176)).astype(np.float32)
    return 128 + 300 * cv2.GaussianBlur(noise, (0, 0), 2.5)


def moved_face(shift=0.0, bulge=0.0, turn=0.0, noise=1.0, seed=0):
    """A pattern, shifted and tilted as a whole. `bulge` moves its middle further, as a nose moves."""
    y, x = np.mgrid[-88:88, -88:88].astype(np.float32)
    depth = 1 + turn * x / 88
    nose = bulge * np.exp(-(x**2 + y**2) / 400)
    picture = cv2.remap(_skin(), 88 + x / depth - shift - nose, 88 + y / depth, cv2.INTER_CUBIC)
    picture += np.random.default_rng(seed).normal(0, noise, picture.shape)
    return cv2.cvtColor(picture.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)


@cache
def _crop(moves, step):
    shift, bulge = {"lively": (0.5, 0.6), "flat": (1.0, 0), "still": (0, 0)}[moves]
    return FaceCrop(b"", encode_jpeg(moved_face(shift * step, bulge * step, seed=step)), BOX, None, 96)


def sight_of(description, match, at, placement=Placement.IN_SCENE, moves="lively"):
    return Sight(_crop(moves, round(at * 10) % 4), description, match, 0, at, Position(BOX, placement))
