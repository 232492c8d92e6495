"""Simulates a live stranger who holds up a print, by pasting the print from one clip into another."""

from pathlib import Path

import cv2

from camera_node.camera.sources import clip_frames
from shared.vision.detect import Detector
from shared.vision.picture import Picture
from shared.vision.scaling import centre_of

# How much of the print is shown, in widths and heights of its face.
CUTS = {"whole": (2.0, 1.8), "trimmed": (1.5, 1.3)}
PLACES = "beside", "over"
_FRAMES_BEFORE, _FRAMES_HELD = 4, 12


def frames_of(clip: Path) -> list[Picture]:
    return [frame for _, frame in clip_frames(clip)]


def saved(frames: list[Picture], path: Path) -> Path:
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"HFYU"), 10, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def held_up(detector: Detector, stranger: Path, printed: Path, cut: str, place: str) -> list[Picture]:
    """The stranger's own live face comes first, then the print goes up beside it or over it."""
    frames = frames_of(stranger)[: _FRAMES_BEFORE + _FRAMES_HELD]
    across, down = CUTS[cut]
    own = detector.detect(frames[0], 80)[0].box
    width, height = round(across * own[2]), round(down * own[3])
    x, y = centre_of(own)
    left = max(0, round(x - own[2] / 2 - width if place == "beside" else x - width / 2))
    top = max(0, round(y - height / 2))
    prints = ((frame, face.box) for frame in frames_of(printed) for face in detector.detect(frame, 50)[:1])
    for frame, (source, box) in zip(frames[_FRAMES_BEFORE:], prints, strict=False):
        sheet = cv2.getRectSubPix(source, (round(across * box[2]), round(down * box[3])), centre_of(box))
        region = frame[top : top + height, left : left + width]
        region[:] = cv2.resize(sheet, (width, height))[: region.shape[0], : region.shape[1]]
    return frames
