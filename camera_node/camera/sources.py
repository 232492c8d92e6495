"""Frames from a video file, an image folder, a webcam or a network camera."""

import io
import logging
import math
import os
import time
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from camera_node.camera.pace import Pace
from shared.errors import Refusal
from shared.sources import is_url
from shared.vision.read import Picture, files_under, read_photo

log = logging.getLogger(__name__)

Pictures = Generator[Picture, None, None]
Frames = Generator[tuple[float, Picture], None, None]  # each with its seconds from the start

FOLDER_FRAMES_PER_SECOND = 10.0
MOST_PIXELS = 36_000_000  # 8K
OPEN_SECONDS = 8  # FFmpeg waits for a key frame
READ_SECONDS = 4
RUSH_SECONDS = 0.05  # in which the JPEGs that FFmpeg kept while opening are skipped

# OpenCV takes these only from the environment. FFmpeg's messages can quote a URL with its password.
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "rtsp_transport;tcp")
# Otherwise one lock covers every opening, and a camera that is gone holds up the others.
os.environ.setdefault("OPENCV_FFMPEG_IS_THREAD_SAFE", "true")

# Each further decoding thread holds back a frame.
_ONE_THREAD = [cv2.CAP_PROP_N_THREADS, 1]
_MOTION_JPEG = cv2.VideoWriter.fourcc(*"MJPG")
_UNDECODED = -1


def clip_frames(path: Path) -> Frames:
    """The frames of a video file or image folder. A refusal gives the cause, not the name."""
    if not path.exists():
        raise Refusal("there is no such file or folder")
    empty = True
    for frame in _folder_frames(path) if path.is_dir() else _file_frames(path):
        empty = False
        yield frame
    if empty:
        raise Refusal("the folder holds no photos" if path.is_dir() else "the file is not a readable video")


def live_frames(source: str) -> Pictures:
    """Until the camera stops answering. A capture never recovers from that, so the caller starts anew.

    A stream's late frames are left out. If it does not catch up, FallenBehind is raised.
    """
    if is_url(source):
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_SECONDS * 1000]
        limits += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, READ_SECONDS * 1000]
        capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, limits + _ONE_THREAD)
        motion_jpeg = source.startswith("http") and capture.get(cv2.CAP_PROP_FOURCC) == _MOTION_JPEG
        return _jpegs_in_time(capture) if motion_jpeg else _stamped_in_time(capture)
    if source.isdecimal():
        return _pictures_of(cv2.VideoCapture(int(source)))
    return _pictures_of(cv2.VideoCapture(source, cv2.CAP_V4L2))


def _stamped_in_time(capture: cv2.VideoCapture) -> Pictures:
    pace = Pace()
    with closing(_pictures_of(capture, 0.9 * READ_SECONDS)) as pictures:
        for picture in pictures:
            if pace.is_fresh(capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, time.monotonic()):
                yield picture


def _jpegs_in_time(capture: cv2.VideoCapture) -> Pictures:
    """These have no stamps, but can be skipped. Half the time is kept for skipping, so that none piles up."""
    capture.set(cv2.CAP_PROP_FORMAT, _UNDECODED)
    rested_at = time.monotonic() + RUSH_SECONDS
    with closing(_pictures_of(capture, 0.9 * READ_SECONDS)) as jpegs:
        for jpeg in jpegs:
            if (began := time.monotonic()) >= rested_at:
                # Pillow, since OpenCV prints a complaint at each frame of a camera that pads them.
                with suppress(OSError, Image.DecompressionBombError):
                    image = Image.open(io.BytesIO(jpeg.tobytes()), formats=("JPEG",)).convert("RGB")
                    yield np.asarray(cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR), np.uint8)
                rested_at = 2 * time.monotonic() - began


def _pictures_of(capture: cv2.VideoCapture, patience: float = math.inf) -> Pictures:
    try:
        while True:
            began, picture = time.monotonic(), capture.read()[1]
            # After each time-out the decoder hands out one of the old frames that it still holds.
            if picture is None or time.monotonic() - began > patience:
                return
            yield np.asarray(picture, np.uint8)
    except cv2.error:  # a webcam's damaged frame
        return
    finally:
        capture.release()


def _file_frames(path: Path) -> Frames:
    if not path.is_file() or not os.access(path, os.R_OK):
        raise Refusal("the file cannot be read")
    # Given as a stream, so that FFmpeg takes no part of a file's name for a protocol or a pattern.
    with path.open("rb") as file:
        capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, _ONE_THREAD)  # type: ignore[call-overload]
        if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MOST_PIXELS:
            capture.release()
            raise Refusal(
                f"the video's frames have more than {MOST_PIXELS // 10**6} megapixels: scale it down"
            )
        rate = capture.get(cv2.CAP_PROP_FPS)
        step = 1 / rate if 0 < rate <= 240 else 1 / 25
        seconds = -math.inf
        for picture in _pictures_of(capture):
            stamped = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            seconds = stamped if stamped > seconds else seconds + step  # raw streams carry no times
            yield seconds, picture


def _folder_frames(folder: Path) -> Frames:
    shown = 0
    for file in files_under([folder]):
        try:
            picture = read_photo(file)
        except Refusal as cause:
            log.warning("Passing over %r: %s", file.name, cause)
            continue
        yield shown / FOLDER_FRAMES_PER_SECOND, picture
        shown += 1
