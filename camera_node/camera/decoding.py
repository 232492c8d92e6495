"""Decodes video with FFmpeg. Only the frames that someone will look at are converted to pictures."""

import math
from collections.abc import Callable, Iterator

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from shared.errors import Refusal
from shared.vision.picture import Picture

MOST_PIXELS = 36_000_000  # 8K

# Gives the least time between two frames that are wanted, in seconds. It may change at any moment.
FrameGap = Callable[[], float]


def every_frame() -> float:
    return 0.0


class FramePicker:
    def __init__(self, gap: FrameGap) -> None:
        self._gap, self._picked_at = gap, -math.inf

    def picks(self, seconds: float) -> bool:
        if 0 <= seconds - self._picked_at < self._gap():
            return False
        self._picked_at = seconds
        return True


class VideoDecoder:
    def __init__(self, container: InputContainer) -> None:
        if not container.streams.video:
            raise Refusal("it holds no video")
        self._container, self.stream = container, container.streams.video[0]
        if self.stream.codec_context is None:
            raise Refusal("its video is in an unknown format: use H.264, H.265 or Motion JPEG")
        if self.stream.codec_context.width * self.stream.codec_context.height > MOST_PIXELS:
            raise Refusal(f"its frames have more than {MOST_PIXELS // 10**6} megapixels: scale them down")
        self.stream.codec_context.thread_count = 1  # each further thread holds back a frame
        self._reformatter = VideoReformatter()

    def frames(self, wanted: Callable[[], bool] = lambda: True) -> Iterator[av.VideoFrame]:
        """Passes over damaged packets. `wanted` skips packets undecoded, which only Motion JPEG allows."""
        for packet in self._container.demux(self.stream):
            try:
                yield from packet.decode() if wanted() else ()
            except av.InvalidDataError:
                continue

    def picture_of(self, frame: av.VideoFrame) -> Picture:
        """Turns a phone's video upright."""
        pixels = self._reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()
        return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)), np.uint8)
