"""A backup is one zip file: the database, the keys, and the small files that a site needs besides.

An encrypted backup is a zip file too. It holds a plain backup in the age format, and the locked key to it.
"""

import shutil
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import replace

from shared.errors import Refusal
from shared.home import Home, site_name_of
from shared.settings import read_settings
from shared.store.database import Store
from shared.store.maintenance import encryption
from shared.store.maintenance.backup_folder import backups_folder, drafted, files_in, require_room
from shared.store.maintenance.encryption import BackupKey
from shared.store.maintenance.erasure import Erasure, all_erasures
from shared.store.maintenance.verification import file_faults
from shared.store.opening import DamagedSite, open_store

MANIFEST = "facegate-backup.json"
_PLAIN, _ENCRYPTED = 1, 2
_LOCKED_KEY, _LOCKED_BACKUP = "key.locked", "backup.zip.age"
_MOST_MANIFEST_BYTES = 50_000_000
TLS_SUFFIXES = (".pem", ".crt", ".cer", ".key")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, msgspec.DecodeError)


class DamagedBackup(Refusal):
    """Nothing can be restored from this file."""


class EncryptedBackup(Refusal):
    """The file cannot be opened or rewritten without its passphrase."""


class Manifest(msgspec.Struct, frozen=True):
    format: int
    made_at: float
    home: str
    files: list[str]
    erasures: list[Erasure]  # those that were carried out on it
    site: str = ""  # empty in a backup of version 0.1.0, and for a site that lost its key

    @property
    def encrypted(self) -> bool:
        return self.format == _ENCRYPTED


def write_backup(store: Store, file: Path, scratch: Path, made: Manifest | None = None) -> None:
    """To rewrite an earlier backup, pass its manifest as `made`."""
    home, erasures, copy = store.home, all_erasures(store), scratch / "copy.db"
    made = made or _new_manifest(home, [home.database_file.name], home.site_name)
    store.execute("VACUUM INTO ?", [str(copy)])
    sources = {name: home.path / name for name in made.files} | {home.database_file.name: copy}
    _pack(file, scratch, sources, replace(made, erasures=erasures))
    copy.unlink()


def save_damaged_site(home: Home, file: Path, scratch: Path, erasures: list[Erasure]) -> None:
    """Saves a site whose database does not open."""
    made = _new_manifest(home, [part.name for part in home.path.glob(f"{home.database_file.name}*")], "")
    _pack(file, scratch, {name: home.path / name for name in made.files}, replace(made, erasures=erasures))


def encrypt_backup(plain: Path, file: Path, scratch: Path, key: BackupKey) -> None:
    manifest = replace(read_manifest(plain), format=_ENCRYPTED, home="", files=[])
    with _archive(file, scratch, manifest) as archive, plain.open("rb") as source:
        archive.writestr(_LOCKED_KEY, key.locked_identity)
        with archive.open(_LOCKED_BACKUP, "w", force_zip64=True) as target:
            encryption.encrypt(source, target, key)


def decrypted(file: Path, scratch: Path, ask_passphrase: Callable[[], str]) -> Path:
    """Returns a plain backup: the file itself, or what it holds."""
    if not read_manifest(file).encrypted:
        return file
    passphrase, plain = ask_passphrase(), scratch / "plain.zip"
    if not passphrase:
        raise Refusal("this backup is encrypted: type its passphrase, or set FACEGATE_PASSPHRASE")
    with _opened(file) as archive, archive.open(_LOCKED_BACKUP) as source, plain.open("wb") as target:
        encryption.decrypt(source, target, archive.read(_LOCKED_KEY), passphrase)
    return plain


def read_manifest(file: Path) -> Manifest:
    with _opened(file) as archive, archive.open(MANIFEST) as member:
        manifest = msgspec.json.decode(member.read(_MOST_MANIFEST_BYTES), type=Manifest)
        if manifest.site or "site.key" not in manifest.files:
            return manifest
        return replace(manifest, site=site_name_of(archive.read("site.key")))


def find_manifest(file: Path) -> Manifest | None:
    try:
        return read_manifest(file)
    except Refusal:
        return None


def backups_in(home: Home) -> list[Path]:
    """Returns all in the backups folder, sound or not, and any that were saved elsewhere in the home."""
    folder = backups_folder(home)
    return [
        file
        for file in files_in(home)
        if (file.parent, file.suffix) == (folder, ".zip") or find_manifest(file)
    ]


@contextmanager
def unpacked(file: Path, scratch: Path) -> Iterator[tuple[Store, Manifest]]:
    """Opens a plain backup as a site of its own, with every byte checked and its database migrated."""
    manifest = read_manifest(file)
    if manifest.encrypted:
        raise EncryptedBackup(f"{file} is encrypted")
    if manifest.format > _PLAIN:
        raise Refusal(f"{file} was written by a newer Facegate: upgrade this one")
    home = Home(scratch / "site")
    try:
        _extract(file, manifest.files, home)
        try:
            store = open_store(home)
        except Refusal as refusal:
            kind = DamagedBackup if isinstance(refusal, DamagedSite) else Refusal
            raise kind(str(refusal).replace(str(home.database_file), str(file))) from refusal
        with store:
            if faults := file_faults(store):
                raise DamagedBackup(f"the database in {file} is damaged: {faults[0]}")
            yield store, manifest
    finally:
        shutil.rmtree(home.path)


def _new_manifest(home: Home, database: list[str], site: str) -> Manifest:
    return Manifest(_PLAIN, time.time(), str(home.path), database + _site_files(home), [], site)


def _site_files(home: Home) -> list[str]:
    """Returns the keys, the settings, the lockdown markers, and the TLS files that are kept in the home."""
    files = {home.key_file, home.settings_file, *home.lockdown_folder.iterdir()}
    files |= {file for file in files_in(home) if file.suffix.lower() in TLS_SUFFIXES}
    with suppress(Refusal):  # a slip in the settings must not cost a night's backup
        settings = read_settings(home)
        named = (settings.broker.ca_file, settings.dashboard.certificate, settings.dashboard.private_key)
        files |= {(home.path / name).resolve() for name in named if name}
    inside = (file for file in files if file.is_file() and file.is_relative_to(home.path))
    return sorted(file.relative_to(home.path).as_posix() for file in inside)


def _pack(file: Path, scratch: Path, sources: dict[str, Path], manifest: Manifest) -> None:
    with _archive(file, scratch, manifest) as archive:
        for name, source in sources.items():
            archive.write(source, name)


@contextmanager
def _archive(file: Path, scratch: Path, manifest: Manifest) -> Iterator[zipfile.ZipFile]:
    # Nothing is compressed: the bulk is JPEG, and erasure has to write every nightly backup again.
    with drafted(file, scratch) as stream, zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, msgspec.json.encode(manifest))
        yield archive


def _extract(file: Path, names: Sequence[str], home: Home) -> None:
    outside = any(PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts for name in names)
    with _opened(file) as archive:
        sizes = {name: archive.getinfo(name).file_size for name in names}
        if outside or not sizes.get(home.key_file.name) or not sizes.get(home.database_file.name):
            raise zipfile.BadZipFile
        require_room(home.path, sum(sizes.values()), f"unpack {file}")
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
        raise DamagedBackup(f"{file} is damaged, or is not a Facegate backup") from error
