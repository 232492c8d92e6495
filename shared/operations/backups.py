"""Makes backups, by hand and every night, and removes the old ones."""

from pathlib import Path

from shared.errors import Refusal
from shared.store.database import Store
from shared.store.log import audit
from shared.store.maintenance import backup, clock
from shared.store.maintenance.backup_folder import (
    backups_folder,
    dated_file,
    is_live,
    require_room,
    scratch_folder,
)
from shared.store.maintenance.encryption import BackupKey
from shared.store.maintenance.nightly import NIGHTLY_JOB
from shared.store.site.settings import read_site

NIGHTLY, BEFORE_RESTORE = "nightly", "before-restore"
BEFORE_RESTORE_DAYS = 30


def make_backup(store: Store, file: Path, actor: str, key: BackupKey | None = None) -> None:
    """Saves the site as it is at one moment, while it runs. It replaces only a backup of this same site."""
    _refuse_unfit_target(store, file)
    with scratch_folder(store.home) as scratch:
        same_disk = scratch.stat().st_dev == file.parent.stat().st_dev
        require_room(scratch, store.used_bytes * (2 if same_disk or key else 1), "make a backup")
        require_room(file.parent, store.used_bytes, "make a backup")
        plain = scratch / "plain.zip" if key else file
        backup.write_backup(store, plain, scratch)
        if key:
            backup.encrypt_backup(plain, file, scratch, key)
    audit.record(store, actor, "made", "backup", detail="encrypted" if key else "")


def nightly_backup(store: Store) -> Path | None:
    """The oldest backups go only once the new one is whole."""
    keep, now = read_site(store).keep_backups, clock.trusted_time(store)
    file = dated_file(store.home, NIGHTLY, now) if keep else None
    if file:
        make_backup(store, file, NIGHTLY_JOB)
    with store.home.lock("backup"):
        folder = backups_folder(store.home)
        remove_oldest(store, folder, keep, file)
        for former, manifest in own_backups(store, folder, BEFORE_RESTORE).items():
            if manifest.made_at < now - BEFORE_RESTORE_DAYS * 86_400 and file:
                former.unlink()
    return file


def own_backups(store: Store, folder: Path, kind: str) -> dict[Path, backup.Manifest]:
    """Returns this site's backups of one kind, newest first. Another site's are never touched."""
    found = {file: backup.find_manifest(file) for file in sorted(folder.glob(f"{kind}-*.zip"), reverse=True)}
    return {file: made for file, made in found.items() if made and made.site == store.home.site_name}


def remove_oldest(store: Store, folder: Path, keep: int, newest: Path | None) -> None:
    """Nothing goes while the clock is in doubt, since the backups' dates may then be wrong."""
    if clock.doubted_since(store) is None:
        others = [file for file in own_backups(store, folder, NIGHTLY) if file != newest]
        for old in others[max(0, keep - 1) :]:
            old.unlink()


def _refuse_unfit_target(store: Store, file: Path) -> None:
    if file.is_dir() or not file.parent.is_dir():
        raise Refusal(f"cannot write {file}: name a file in a folder that exists")
    if not file.exists():
        return
    live = is_live(store.home, file)
    if not live and not file.stat().st_size:
        return
    if live or (made := backup.find_manifest(file)) is None:
        raise Refusal(f"{file} exists and is not a backup: choose another name")
    if made.site != store.home.site_name:
        raise Refusal(
            f"{file} is a backup of another site than the one in {store.home.path}:"
            " check --home, or choose another name"
        )
