"""A camera behind HTTP or TLS: checks its certificate, then fetches its snapshots or opens its stream."""

import io
import time
from collections.abc import Generator, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from camera_node.camera import stream
from camera_node.camera.certificates import tls_options
from camera_node.camera.decoding import FrameGap
from camera_node.camera.stream import FAULTS
from shared.errors import Refusal
from shared.http_client import (
    HttpAnswer,
    HttpFailure,
    HttpLogin,
    certificate_file,
    http_call,
    trust_on_first_use,
)
from shared.sources import USUAL_PORTS
from shared.vision.picture import Picture
from shared.vision.read import read_photo

SNAPSHOT_SECONDS = 0.1  # the least time between two requests, which small cameras need
LARGEST_SNAPSHOT = 20_000_000

_STATUSES = {400: "path", 401: "login", 403: "login", 404: "path"}


class WebCamera:
    def __init__(self, source: str, node_folder: Path, gap: FrameGap) -> None:
        self._source, self._gap, self._url = source, gap, urlsplit(source)
        host = self._url.netloc.rpartition("@")[2]
        if not self._url.port:
            host += f":{USUAL_PORTS[self._url.scheme]}"
        self._address = self._url._replace(netloc=host).geturl()  # without the login
        name, password = unquote(self._url.username or ""), unquote(self._url.password or "")
        self._login = HttpLogin(name, password) if name else None
        self._node_folder = node_folder
        self._pinned, self._certificate = certificate_file(node_folder, self._address), ""

    def pictures(self) -> Generator[Picture, None, None]:
        """Ends when the camera ends its stream. If the camera fails, a Refusal says why."""
        tls = {}
        try:
            if self._url.scheme != "http":
                self._certificate = trust_on_first_use(self._address, self._node_folder, stream.OPEN_SECONDS)
                tls = tls_options(self._pinned)
            if self._url.scheme != "rtsps" and self._gives_snapshots():
                yield from self._snapshots()
        except HttpFailure as failure:
            never_spoke_tls = failure.cause == "certificate" and not self._pinned.exists()
            raise Refusal(FAULTS["no TLS" if never_spoke_tls else failure.cause]) from None
        yield from stream.stream_pictures(self._source, self._gap, tls)

    def _gives_snapshots(self) -> bool:
        return self._get(most_bytes=0).headers.get("content-type", "").startswith("image/")

    def _get(self, most_bytes: int) -> HttpAnswer:
        answer = http_call(
            "GET",
            self._address,
            seconds=stream.OPEN_SECONDS,
            login=self._login,
            certificate=self._certificate,
            most_bytes=most_bytes,
        )
        if answer.status >= 400:
            raise Refusal(FAULTS[_STATUSES.get(answer.status, "error")])
        return answer

    def _snapshots(self) -> Iterator[Picture]:
        while True:
            asked_at, content = time.monotonic(), self._get(LARGEST_SNAPSHOT).body
            try:
                yield read_photo(io.BytesIO(content))
            except Refusal as cause:
                raise Refusal(FAULTS["no video"]) from cause
            while time.monotonic() - asked_at < max(self._gap(), SNAPSHOT_SECONDS):
                time.sleep(0.02)
