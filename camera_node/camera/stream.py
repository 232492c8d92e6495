"""Pictures from a network camera's video stream, and the words for a camera that gives none."""

import errno
import math
import socket
import time
from collections.abc import Generator, Iterator, Mapping
from urllib.parse import urlsplit

import av

from camera_node.camera.decoding import FrameGap, FramePicker, VideoDecoder
from camera_node.camera.pace import Pace
from shared.errors import Refusal
from shared.sources import USUAL_PORTS
from shared.vision.picture import Picture

OPEN_SECONDS = 8  # FFmpeg waits for a key frame
READ_SECONDS = 4
RUSH_SECONDS = 0.05  # in which the JPEGs that FFmpeg kept while opening are skipped

FAULTS = {
    "unknown host": "its host name is unknown. Check the host in its URL.",
    "unreachable": "it cannot be reached. Check its power and network, and the host and port in its URL.",
    "timeout": "it does not answer in time. Restart it, and check its network.",
    "broken": "it broke off its answer. Check that the URL's scheme and port are right for it.",
    "too large": "its snapshot is too large. Choose a smaller size.",
    "login": "it refuses the login. Check the name and password in its URL.",
    "path": "it has nothing at that path. Check the path in its URL against the camera's manual.",
    "error": "it answers with an error of its own. Restart it, and look at its log.",
    "no TLS": "it does not speak TLS on that port. Check the scheme and the port in its URL.",
    "certificate": "its certificate has changed or expired. If you reset or replaced the camera, or renewed "
    "its certificate, run `facegate forget-certificates` on its node's machine.",
    "no video": "it answers, but not with video or a picture. Check the scheme and the path in its URL.",
}


def stream_pictures(source: str, gap: FrameGap, tls: Mapping[str, str]) -> Generator[Picture, None, None]:
    """Ends when the camera ends its stream. If the camera fails, a Refusal says why."""
    # Without the list of protocols, a camera could answer with a playlist of this machine's files.
    options = {"rtsp_transport": "tcp", "protocol_whitelist": "http,https,tcp,tls,rtp,crypto", **tls}
    began = time.monotonic()
    try:
        with av.open(source, options=options, timeout=(OPEN_SECONDS, READ_SECONDS)) as container:
            decoder = VideoDecoder(container)
            motion_jpeg = source.startswith("http") and decoder.stream.codec_context.name == "mjpeg"
            yield from (_jpegs_in_time if motion_jpeg else _stamped_in_time)(decoder, FramePicker(gap))
    except av.FFmpegError as error:  # its own text quotes the URL, with the password
        raise Refusal(FAULTS[_cause_of(error, source, time.monotonic() - began, bool(tls))]) from None


def _stamped_in_time(decoder: VideoDecoder, picker: FramePicker) -> Iterator[Picture]:
    """Leaves out late frames, and raises FallenBehind if the stream does not catch up."""
    pace = Pace()
    for frame in decoder.frames():
        now = time.monotonic()
        if pace.is_fresh(frame.time or 0.0, now) and picker.picks(now):
            yield decoder.picture_of(frame)


def _jpegs_in_time(decoder: VideoDecoder, picker: FramePicker) -> Iterator[Picture]:
    """Skips JPEGs for half of the time, so that none piles up. They have no time stamps to go by."""
    rested_at, began = time.monotonic() + RUSH_SECONDS, math.inf

    def wanted() -> bool:
        nonlocal began
        began = time.monotonic()
        return began >= rested_at and picker.picks(began)

    for frame in decoder.frames(wanted):
        yield decoder.picture_of(frame)
        rested_at = 2 * time.monotonic() - began


def _cause_of(error: av.FFmpegError, source: str, seconds: float, uses_tls: bool) -> str:
    match error:
        case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
            return "login"
        case av.HTTPNotFoundError() | av.HTTPBadRequestError():
            return "path"
        case av.InvalidDataError():
            return "no video" if seconds < OPEN_SECONDS else "timeout"  # RTSP has this code for both
    # FFmpeg has one code for an unknown host, a refused certificate and more. A connection tells which.
    url = urlsplit(source)
    try:
        socket.create_connection((url.hostname, url.port or USUAL_PORTS[url.scheme]), READ_SECONDS).close()
    except (socket.gaierror, UnicodeError):
        return "unknown host"
    except OSError:
        return "unreachable"
    if isinstance(error, av.ExitError | TimeoutError):
        return "timeout"
    return "certificate" if uses_tls and error.errno == errno.EIO else "broken"
