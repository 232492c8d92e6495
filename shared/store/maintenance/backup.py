"""A backup is one zip file: the database, the key, and the small files that a site needs besides."""

import os
import shutil
import sqlite3
import time
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

import msgspec

from shared.errors import Refusal
from shared.home import Home
from shared.settings import read_settings
from shared.store.database import Store
from shared.store.log import audit, chain
from shared.store.maintenance.erasure import Erasure, all_erasures
from shared.store.maintenance.expiry import expired_faults
from shared.store.opening import open_store
from shared.store.site.settings import read_site

MANIFEST = "facegate-backup.json"
NIGHTLY = "nightly"
_FORMAT = 1
_MOST_MANIFEST_BYTES = 50_000_000
_TLS_SUFFIXES = (".pem", ".crt", ".cer", ".key")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, msgspec.DecodeError)


class Manifest(msgspec.Struct, frozen=True):
    format: int
    made_at: float
    home: str
    files: list[str]
    erasures: list[Erasure]  # those that were carried out on it


def backups_folder(home: Home) -> Path:
    folder = home.path / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def dated_file(home: Home, kind: str) -> Path:
    return backups_folder(home) / f"{kind}-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}.zip"


@contextmanager
def workshop(home: Home) -> Iterator[Path]:
    """An empty folder, for one process at a time. What a killed process left in it goes first."""
    with home.lock("backup"):
        folder = backups_folder(home) / ".work"
        shutil.rmtree(folder, ignore_errors=True)
        for draft in backups_folder(home).glob(".*.draft"):
            draft.unlink()
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def make_backup(store: Store, file: Path, actor: str) -> None:
    """Of one moment, while the site runs. It replaces an earlier backup, but no other file."""
    if file.is_dir() or not file.parent.is_dir():
        raise Refusal(f"cannot write {file}: name a file in a folder that exists")
    if file.exists() and (_is_live(store.home, file) or (file.stat().st_size and not is_backup(file))):
        raise Refusal(f"{file} exists and is not a backup: choose another name")
    with workshop(store.home) as folder:
        write_backup(store, file, folder)
    audit.record(store, actor, "made", "backup")


def write_backup(store: Store, file: Path, scratch: Path, made: Manifest | None = None) -> None:
    """With `made`, this is that backup written anew."""
    home = store.home
    erasures = all_erasures(store)
    copy = scratch / "copy.db"
    store.execute("VACUUM INTO ?", [str(copy)])
    names = made.files if made else [home.database_file.name, *site_files(home)]
    sources = {name: home.path / name for name in names} | {home.database_file.name: copy}
    made = made or Manifest(_FORMAT, time.time(), str(home.path), names, [])
    pack(file, sources, msgspec.structs.replace(made, erasures=erasures))
    copy.unlink()


def keep_as_it_is(home: Home, file: Path, erasures: list[Erasure]) -> None:
    """For a site whose database does not open."""
    names = [part.name for part in home.path.glob(f"{home.database_file.name}*")] + site_files(home)
    pack(
        file,
        {name: home.path / name for name in names},
        Manifest(_FORMAT, time.time(), str(home.path), names, erasures),
    )


def pack(file: Path, sources: dict[str, Path], manifest: Manifest) -> None:
    # Stored as they are: the bulk is JPEG, and erasure has to write every nightly backup again.
    draft = file.with_name(f".{file.name}.draft")
    try:
        draft.touch(mode=0o600)
        with draft.open("wb") as stream:
            with zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
                archive.writestr(MANIFEST, msgspec.json.encode(manifest))
                for name, source in sources.items():
                    archive.write(source, name)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def nightly_backup(store: Store) -> Path | None:
    """The oldest go only once the new one is whole."""
    keep = read_site(store).keep_backups
    file = dated_file(store.home, NIGHTLY) if keep else None
    if file:
        make_backup(store, file, "nightly job")
    with store.home.lock("backup"):
        others = sorted(set(backups_folder(store.home).glob(f"{NIGHTLY}-*.zip")) - {file}, reverse=True)
        for old in others[max(0, keep - 1) :]:
            old.unlink()
    return file


def site_files(home: Home) -> list[str]:
    """The key, the settings, the lockdown markers, and the TLS files that are kept in the home."""
    files = {home.key_file, home.settings_file, *home.lockdown_folder.iterdir()}
    files |= {file for file in _files_in(home) if file.suffix.lower() in _TLS_SUFFIXES}
    with suppress(Refusal):  # a slip in the settings must not cost a night's backup
        settings = read_settings(home)
        named = (settings.broker.ca_file, settings.dashboard.certificate, settings.dashboard.private_key)
        files |= {(home.path / name).resolve() for name in named if name}
    inside = (file for file in files if file.is_file() and file.is_relative_to(home.path))
    return sorted(file.relative_to(home.path).as_posix() for file in inside)


def backups_in(home: Home) -> list[Path]:
    """All in the backups folder, sound or not, and any that were saved elsewhere in the home."""
    folder = backups_folder(home)
    return [
        file
        for file in _files_in(home)
        if (file.parent == folder and file.suffix == ".zip") or is_backup(file)
    ]


def is_backup(file: Path) -> bool:
    try:
        read_manifest(file)
    except Refusal:
        return False
    return True


def read_manifest(file: Path) -> Manifest:
    with _opened(file) as archive, archive.open(MANIFEST) as member:
        return msgspec.json.decode(member.read(_MOST_MANIFEST_BYTES), type=Manifest)


@contextmanager
def unpacked(file: Path, scratch: Path) -> Iterator[tuple[Store, Manifest]]:
    """The backup as a site of its own: every byte checked, and its database brought up to date."""
    manifest = read_manifest(file)
    if manifest.format > _FORMAT:
        raise Refusal(f"{file} was written by a newer Facegate: upgrade this one")
    home = Home(scratch / "site")
    try:
        _extract(file, manifest.files, home)
        try:
            store = open_store(home)
        except Refusal as refusal:
            raise Refusal(str(refusal).replace(str(home.database_file), str(file))) from refusal
        with store:
            if faults := file_faults(store):
                raise Refusal(f"the database in {file} is damaged: {faults[0]}")
            yield store, manifest
    finally:
        shutil.rmtree(home.path)


def file_faults(store: Store) -> list[str]:
    try:
        return [fault for fault in store.column("PRAGMA integrity_check") if fault != "ok"]
    except sqlite3.DatabaseError as error:
        return [str(error)]


def log_faults(store: Store) -> Iterator[str]:
    for table in chain.TABLES:
        yield from chain.breaks(store, table)
    yield from expired_faults(store)


def _extract(file: Path, names: Sequence[str], home: Home) -> None:
    outside = any(PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts for name in names)
    with _opened(file) as archive:
        sizes = {name: archive.getinfo(name).file_size for name in names}
        if outside or not sizes.get(home.key_file.name) or not sizes.get(home.database_file.name):
            raise zipfile.BadZipFile
        if (needed := sum(sizes.values())) > shutil.disk_usage(home.path).free:
            raise Refusal(f"there is no room to unpack {file}: {needed // 10**6 + 1} MB are needed")
        for name in names:
            Path(archive.extract(name, home.path)).chmod(0o600)


@contextmanager
def _opened(file: Path) -> Iterator[zipfile.ZipFile]:
    if not file.is_file():
        raise Refusal(f"there is no file {file}")
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except _DAMAGE as error:
        raise Refusal(f"{file} is damaged, or is not a Facegate backup") from error


def _is_live(home: Home, file: Path) -> bool:
    """Opening and closing the database's files would drop the locks that SQLite holds on them."""
    return str(file.resolve()).startswith(str(home.database_file))


def _files_in(home: Home) -> list[Path]:
    files = (file for file in home.path.rglob("*") if file.is_file() and not _is_live(home, file))
    return sorted(
        file for file in files if not any(part[0] == "." for part in file.relative_to(home.path).parts)
    )
