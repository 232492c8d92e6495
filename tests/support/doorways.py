"""Drawn doorways, and a figure to stand in them."""

import cv2
import numpy as np

FACE = (130.0, 70.0, 60.0, 76.0)


def room(seed=0):
    """Shelves and posters of random size and colour."""
    random = np.random.default_rng(seed)
    picture = np.full((240, 320, 3), 150, np.float32)
    for x, y, width, height in random.integers((-20, -20, 15, 15), (320, 240, 60, 60), (45, 4)).tolist():
        cv2.rectangle(picture, (x, y), (x + width, y + height), random.uniform(50, 180, 3).tolist(), -1)
    return cv2.GaussianBlur(picture, (0, 0), 0.7)


def wall():
    return np.tile(np.linspace(0.93, 1.07, 320, dtype=np.float32)[:, None] * (160, 165, 170), (240, 1, 1))


def with_figure(picture, right=0, body=True):
    picture = np.array(picture, np.float32)
    if body:
        cv2.ellipse(picture, (160 + right, 245), (85, 90), 0, 0, 360, (90, 40, 30), -1)
    return cv2.ellipse(picture, (160 + right, 102), (40, 56), 0, 0, 360, (70, 90, 130), -1)


def on_a_screen(picture, shown, margin=55, bezel=0):
    picture = np.array(picture, np.float32)
    picture[20 - bezel :, margin - bezel : 320 - margin + bezel] = 15
    picture[20:, margin : 320 - margin] = shown[20:, margin : 320 - margin]
    return picture


def filmed(picture, seed=0):
    noise = np.random.default_rng(seed).standard_normal(picture.shape, np.float32)
    return (picture + 2 * noise).clip(0, 255).astype(np.uint8)
