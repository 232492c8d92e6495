"""Pictures from a network camera: an RTSP or HTTP stream, or a URL that gives one snapshot at a time."""

import errno
import io
import math
import socket
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

import av

from camera_node.camera.certificates import tls_options
from camera_node.camera.decoding import FrameGap, FramePicker, VideoDecoder
from camera_node.camera.pace import Pace
from shared.errors import Refusal
from shared.http_client import (
    HttpAnswer,
    HttpFailure,
    HttpLogin,
    certificate_file,
    http_call,
    trust_on_first_use,
)
from shared.vision.read import Picture, read_photo

OPEN_SECONDS = 8  # FFmpeg waits for a key frame
READ_SECONDS = 4
RUSH_SECONDS = 0.05  # in which the JPEGs that FFmpeg kept while opening are skipped
SNAPSHOT_SECONDS = 0.1  # the least time between two requests, which small cameras need
LARGEST_SNAPSHOT = 20_000_000

_PORTS = {"http": 80, "https": 443, "rtsp": 554, "rtsps": 322}
_STATUSES = {400: "path", 401: "login", 403: "login", 404: "path"}
_CAUSES = {
    "unknown host": "its host name is unknown. Check the host in its URL.",
    "unreachable": "it cannot be reached. Check its power and network, and the host and port in its URL.",
    "timeout": "it does not answer in time. Restart it, and check its network.",
    "broken": "it broke off its answer. Check that the URL's scheme and port are right for it.",
    "too large": f"its snapshot is larger than {LARGEST_SNAPSHOT // 10**6} MB. Choose a smaller size.",
    "login": "it refuses the login. Check the name and password in its URL.",
    "path": "it has nothing at that path. Check the path in its URL against the camera's manual.",
    "error": "it answers with an error of its own. Restart it, and look at its log.",
    "no TLS": "it does not speak TLS on that port. Check the scheme and the port in its URL.",
    "certificate": "its certificate has changed or expired. If you reset or replaced the camera, or renewed "
    "its certificate, run `facegate forget-certificates` on its node's machine.",
    "no video": "it answers, but not with video or a picture. Check the scheme and the path in its URL.",
}


class NetworkCamera:
    def __init__(self, source: str, node_folder: Path, gap: FrameGap) -> None:
        self._source, self._gap, self._url = source, gap, urlsplit(source)
        self._port = self._url.port or _PORTS[self._url.scheme]
        host = self._url.netloc.rpartition("@")[2] + ("" if self._url.port else f":{self._port}")
        self._address = self._url._replace(netloc=host).geturl()  # without the login
        name, password = unquote(self._url.username or ""), unquote(self._url.password or "")
        self._login = HttpLogin(name, password) if name else None
        self._uses_tls = self._url.scheme in ("https", "rtsps")
        self._node_folder = node_folder
        self._pinned, self._certificate = certificate_file(node_folder, self._address), ""

    def pictures(self) -> Generator[Picture, None, None]:
        """Ends when the camera ends its stream. If the camera fails, a Refusal says why."""
        began = time.monotonic()
        try:
            if self._uses_tls:
                self._certificate = trust_on_first_use(self._address, self._node_folder, OPEN_SECONDS)
            is_web = self._url.scheme.startswith("http")
            gives_snapshots = is_web and self._get(0).headers.get("content-type", "").startswith("image/")
            yield from self._snapshots() if gives_snapshots else self._stream(is_web)
        except HttpFailure as failure:
            raise Refusal(self._words_for(failure.cause)) from None
        except av.FFmpegError as error:  # its own text quotes the URL, with the password
            raise Refusal(self._words_for(self._cause_of(error, time.monotonic() - began))) from None

    def _get(self, most_bytes: int) -> HttpAnswer:
        answer = http_call(
            "GET",
            self._address,
            seconds=OPEN_SECONDS,
            login=self._login,
            certificate=self._certificate,
            most_bytes=most_bytes,
        )
        if answer.status >= 400:
            raise Refusal(_CAUSES[_STATUSES.get(answer.status, "error")])
        return answer

    def _snapshots(self) -> Iterator[Picture]:
        while True:
            asked_at, content = time.monotonic(), self._get(LARGEST_SNAPSHOT).body
            try:
                yield read_photo(io.BytesIO(content))
            except Refusal as cause:
                raise Refusal(_CAUSES["no video"]) from cause
            while time.monotonic() - asked_at < max(self._gap(), SNAPSHOT_SECONDS):
                time.sleep(0.02)

    def _stream(self, is_web: bool) -> Iterator[Picture]:
        # Without the list of protocols, a camera could answer with a playlist of this machine's files.
        options = {"rtsp_transport": "tcp", "protocol_whitelist": "http,https,tcp,tls,rtp,crypto"}
        options |= tls_options(self._pinned) if self._uses_tls else {}
        with av.open(self._source, options=options, timeout=(OPEN_SECONDS, READ_SECONDS)) as container:
            decoder = VideoDecoder(container)
            motion_jpeg = is_web and decoder.stream.codec_context.name == "mjpeg"
            yield from (_jpegs_in_time if motion_jpeg else _stamped_in_time)(decoder, FramePicker(self._gap))

    def _cause_of(self, error: av.FFmpegError, seconds: float) -> str:
        match error:
            case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
                return "login"
            case av.HTTPNotFoundError() | av.HTTPBadRequestError():
                return "path"
            case av.InvalidDataError():
                return "no video" if seconds < OPEN_SECONDS else "timeout"  # RTSP has this code for both
        # FFmpeg has one code for an unknown host, a refused certificate and more. A connection tells which.
        try:
            socket.create_connection((self._url.hostname, self._port), READ_SECONDS).close()
        except (socket.gaierror, UnicodeError):
            return "unknown host"
        except OSError:
            return "unreachable"
        if isinstance(error, av.ExitError | TimeoutError):
            return "timeout"
        return "certificate" if self._uses_tls and error.errno == errno.EIO else "broken"

    def _words_for(self, cause: str) -> str:
        if cause == "certificate" and not self._pinned.exists():
            cause = "no TLS"
        return _CAUSES[cause]


def _stamped_in_time(decoder: VideoDecoder, picker: FramePicker) -> Iterator[Picture]:
    """Leaves out late frames, and raises FallenBehind if the stream does not catch up."""
    pace = Pace()
    for frame in decoder.frames():
        now = time.monotonic()
        if pace.is_fresh(frame.time or 0.0, now) and picker.picks(now):
            yield decoder.picture_of(frame)


def _jpegs_in_time(decoder: VideoDecoder, picker: FramePicker) -> Iterator[Picture]:
    """These have no stamps, but can be skipped. Half the time is kept for skipping, so that none piles up."""
    rested_at, began = time.monotonic() + RUSH_SECONDS, math.inf

    def wanted() -> bool:
        nonlocal began
        began = time.monotonic()
        return began >= rested_at and picker.picks(began)

    for frame in decoder.frames(wanted):
        yield decoder.picture_of(frame)
        rested_at = 2 * time.monotonic() - began
