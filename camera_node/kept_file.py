"""A file in which a node keeps one value across a restart."""

import logging
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from shared.home import write_private

log = logging.getLogger(__name__)

Content = TypeVar("Content")


class KeptFile(Generic[Content]):
    """With a damaged file or a full disk, the node goes on from memory."""

    def __init__(self, path: Path, kind: type[Content]) -> None:
        self._path, self._kind = path, kind
        self._failing = False
        self._written: Content | None = None

    def read(self) -> Content | None:
        try:
            self._written = msgspec.msgpack.decode(self._path.read_bytes(), type=self._kind)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError, msgspec.DecodeError) as error:
            log.warning("Starting without %s: %s", self._path, error)
        return self._written

    def keep(self, content: Content) -> None:
        """Writes only what has changed, so it may be called often."""
        if content == self._written:
            return
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(self._path, msgspec.msgpack.encode(content))
        except OSError as error:
            if not self._failing:
                log.warning("Cannot write %s: %s. Going on from memory.", self._path, error.strerror)
            self._failing = True
        else:
            self._written, self._failing = content, False
