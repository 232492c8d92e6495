"""Copies the nightly backups to a second folder, such as a stick or a network share."""

import shutil
from pathlib import Path

import msgspec

from shared.errors import Refusal
from shared.home import Home, write_private
from shared.operations.backups import NIGHTLY, nightly_backup, own_backups, remove_oldest
from shared.store.database import Store
from shared.store.log import audit
from shared.store.maintenance import backup
from shared.store.maintenance.backup_folder import backups_folder, drafted, require_room, scratch_folder
from shared.store.maintenance.encryption import BackupKey
from shared.store.maintenance.erasure import all_erasures
from shared.store.site.settings import read_site


class NightlyCopy(msgspec.Struct, frozen=True):
    """It belongs to the machine, so it is in no backup and a restore leaves it alone."""

    folder: str
    key: BackupKey | None


def read_nightly_copy(home: Home) -> NightlyCopy | None:
    try:
        return msgspec.json.decode(_file(home).read_bytes(), type=NightlyCopy)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise Refusal(f"{_file(home)} is damaged: run `facegate nightly-copy` again") from error


def check_copy_folder(store: Store, folder: Path) -> None:
    if not folder.is_dir() or folder.resolve().is_relative_to(store.home.path):
        raise Refusal(f"cannot copy to {folder}: name a folder that exists, outside the site's own")
    if not read_site(store).keep_backups:
        raise Refusal("this site makes no nightly backups: run `facegate set keep_backups 7` first")


def start_nightly_copy(store: Store, folder: Path, key: BackupKey | None, actor: str) -> Path:
    """Makes the first copy at once, and returns it."""
    check_copy_folder(store, folder)
    # The site's own subfolder is made only here. If it is missing later, the disk is not mounted.
    target = folder.resolve() / f"facegate-{store.home.site_name}"
    target.mkdir(mode=0o700, exist_ok=True)
    if not own_backups(store, backups_folder(store.home), NIGHTLY):
        nightly_backup(store)
    _copy(store, NightlyCopy(str(target), key), newest_too=True)
    write_private(_file(store.home), msgspec.json.encode(NightlyCopy(str(target), key)))
    detail = f"{target}, {'encrypted' if key else 'not encrypted'}"
    audit.record(store, actor, "set up the nightly copy", "backup", detail=detail)
    return next(iter(own_backups(store, target, NIGHTLY)))


def stop_nightly_copy(store: Store, actor: str) -> None:
    if not _file(store.home).exists():
        raise Refusal("no nightly copy is set up")
    _file(store.home).unlink()
    audit.record(store, actor, "stopped the nightly copy", "backup")


def copy_nightly_backup(store: Store) -> None:
    if setting := read_nightly_copy(store.home):
        _copy(store, setting, newest_too=True)


def erase_from_copies(store: Store) -> list[Path]:
    """Replaces each copy that misses an erasure by its rewritten original. Returns those that have none."""
    setting = read_nightly_copy(store.home)
    return _copy(store, setting, newest_too=False) if setting else []


def _copy(store: Store, setting: NightlyCopy, newest_too: bool) -> list[Path]:
    target = Path(setting.folder)
    if not target.is_dir():
        raise Refusal(f"the folder {target} for the nightly copy is missing: is its disk mounted?")
    with scratch_folder(store.home) as scratch:
        erasures = set(all_erasures(store))
        originals = own_backups(store, backups_folder(store.home), NIGHTLY)
        newest = next(iter(originals), None)
        copies = own_backups(store, target, NIGHTLY)
        for original, made in originals.items():
            file = target / original.name
            outdated = file in copies and set(made.erasures) - set(copies[file].erasures)
            if outdated or (newest_too and original == newest):
                _write_copy(original, file, scratch, setting.key)
        if newest and newest_too:
            remove_oldest(store, target, read_site(store).keep_backups, target / newest.name)
        return [
            file for file, made in own_backups(store, target, NIGHTLY).items() if erasures - {*made.erasures}
        ]


def _write_copy(original: Path, file: Path, scratch: Path, key: BackupKey | None) -> None:
    require_room(file.parent, original.stat().st_size, "copy the nightly backup")
    if key:
        backup.encrypt_backup(original, file, scratch, key)
    else:
        with original.open("rb") as source, drafted(file, scratch) as stream:
            shutil.copyfileobj(source, stream)


def _file(home: Home) -> Path:
    return home.path / "nightly-copy.json"
