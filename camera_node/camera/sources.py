"""Frames from a video file, an image folder, a webcam or a network camera."""

import logging
import os
import time
from collections.abc import Generator
from pathlib import Path

import av
import cv2
import numpy as np

from camera_node.camera.decoding import FrameGap, FramePicker, VideoDecoder, every_frame
from camera_node.camera.stream import stream_pictures
from shared.errors import Refusal
from shared.sources import is_url
from shared.vision.picture import Picture

log = logging.getLogger(__name__)

Pictures = Generator[Picture, None, None]
Frames = Generator[tuple[float, Picture], None, None]  # each with its seconds from the start

FOLDER_FRAMES_PER_SECOND = 10.0


def clip_frames(path: Path, gap: FrameGap = every_frame) -> Frames:
    """Yields the frames of a video file or image folder. A refusal gives the cause, without the name."""
    if not path.exists():
        raise Refusal("there is no such file or folder")
    empty = True
    for frame in _folder_frames(path) if path.is_dir() else _file_frames(path, FramePicker(gap)):
        empty = False
        yield frame
    if empty:
        raise Refusal("the folder holds no photos" if path.is_dir() else "the file is not a readable video")


def live_frames(source: str, node_folder: Path, gap: FrameGap = every_frame) -> Pictures:
    """Gives pictures until the camera stops. The caller must then start anew.

    A Refusal says why a camera failed, and FallenBehind that a stream's frames have become too late.
    """
    if not is_url(source):
        return _webcam_pictures(source, FramePicker(gap))
    if source.startswith("rtsp:"):
        return stream_pictures(source, gap, tls={})
    from camera_node.camera.web import WebCamera  # imported late, to keep other nodes small

    return WebCamera(source, node_folder, gap).pictures()


def _webcam_pictures(source: str, picker: FramePicker) -> Pictures:
    capture = cv2.VideoCapture(int(source)) if source.isdecimal() else cv2.VideoCapture(source, cv2.CAP_V4L2)
    try:
        if not capture.isOpened():
            raise Refusal("it cannot be opened. Plug it in. It needs the group video, and no other user.")
        while capture.grab():
            if picker.picks(time.monotonic()) and (picture := capture.retrieve()[1]) is not None:
                yield np.asarray(picture, np.uint8)
    except cv2.error:  # a damaged frame
        return
    finally:
        capture.release()


def _file_frames(path: Path, picker: FramePicker) -> Frames:
    if not path.is_file() or not os.access(path, os.R_OK):
        raise Refusal("the file cannot be read")
    # FFmpeg gets a stream and no protocol, so neither the name nor a playlist can lead it elsewhere.
    try:
        with path.open("rb") as file, av.open(file, "r", options={"protocol_whitelist": "none"}) as container:
            decoder = VideoDecoder(container)
            rate = float(decoder.stream.average_rate or 0)
            step = 1 / rate if 0 < rate <= 240 else 1 / 25
            seconds, start = -step, None
            for frame in decoder.frames():
                start = (frame.time or 0.0) if start is None else start
                stamped = (frame.time or 0.0) - start
                seconds = stamped if stamped > seconds else seconds + step  # raw streams carry no times
                if picker.picks(seconds):
                    yield seconds, decoder.picture_of(frame)
    except (av.FFmpegError, OSError):  # a file that was cut short plays as far as it goes
        return


def _folder_frames(folder: Path) -> Frames:
    from shared.vision.read import files_under, read_photo  # imported late, to keep other nodes small

    shown = 0
    for file in files_under([folder]):
        try:
            picture = read_photo(file)
        except Refusal as cause:
            log.warning("Passing over %r: %s", file.name, cause)
            continue
        yield shown / FOLDER_FRAMES_PER_SECOND, picture
        shown += 1
