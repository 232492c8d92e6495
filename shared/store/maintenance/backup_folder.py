"""Manages the backups folder, its free space, and the drafts that a killed process leaves behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from shared.errors import Refusal
from shared.home import Home

_UNFINISHED = "unfinished"
_DRAFT_NOTE = "draft"
# The log must still have room when a backup has taken its share.
_RESERVE_BYTES = 5_000_000


def backups_folder(home: Home) -> Path:
    folder = home.path / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def dated_file(home: Home, kind: str, at: float) -> Path:
    return backups_folder(home) / f"{kind}-{datetime.fromtimestamp(at, UTC):%Y%m%dT%H%M%S.%fZ}.zip"


@contextmanager
def scratch_folder(home: Home) -> Iterator[Path]:
    """Yields an empty folder, to one process at a time. What a killed process left behind goes first."""
    with home.lock("backup"):
        folder = backups_folder(home) / _UNFINISHED
        _remove_leftovers(folder)
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def drafted(file: Path, scratch: Path) -> Iterator[BinaryIO]:
    """Replaces the file only once the new one is whole. The draft may be anywhere, so its path is noted."""
    draft = file.resolve().with_name(f"{file.name}.{_UNFINISHED}")
    (scratch / _DRAFT_NOTE).write_bytes(os.fsencode(draft))
    try:
        file.with_name(f".{file.name}.draft").unlink(missing_ok=True)  # as version 0.1.0 named it
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def require_room(folder: Path, needed_bytes: int, purpose: str) -> None:
    needed, free = needed_bytes + _RESERVE_BYTES, shutil.disk_usage(folder).free
    if needed > free:
        raise Refusal(
            f"there is no room to {purpose}: {needed // 10**6 + 1} MB are needed in {folder},"
            f" and {free // 10**6} MB are free"
        )


def is_live(home: Home, file: Path) -> bool:
    """Opening and closing the database's files would drop the locks that SQLite holds on them."""
    return str(file.resolve()).startswith(str(home.database_file))


def files_in(home: Home) -> list[Path]:
    """Leaves out the database, hidden files and unfinished work."""

    def is_passed_over(file: Path) -> bool:
        return any(part[0] == "." or part.endswith(_UNFINISHED) for part in file.relative_to(home.path).parts)

    files = (file for file in home.path.rglob("*") if file.is_file() and not is_live(home, file))
    return sorted(file for file in files if not is_passed_over(file))


def _remove_leftovers(folder: Path) -> None:
    with suppress(OSError):
        draft = Path(os.fsdecode((folder / _DRAFT_NOTE).read_bytes()))
        if draft.suffix == f".{_UNFINISHED}":
            draft.unlink()
    for left in (folder, folder.with_name(".work")):  # the hidden ones are those of version 0.1.0
        shutil.rmtree(left, ignore_errors=True)
    for draft in folder.parent.glob(".*.draft"):
        draft.unlink()
