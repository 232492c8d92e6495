"""The night's work on what is stored, and putting a backup in the site's place."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from recognizer.people.erase import erase_again, erase_from_backups
from shared.errors import Refusal
from shared.exclusive import exclusively
from shared.home import Home, write_private
from shared.store.database import Store
from shared.store.log import audit
from shared.store.maintenance import backup, erasure, expiry
from shared.store.maintenance.erasure import Erasure
from shared.store.maintenance.revocations import revoke_again
from shared.store.opening import open_store

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Restored:
    made_at: float
    erased_again: int
    former_site: Path | None  # a backup of what was here
    log_faults: list[str]


def nightly_upkeep(store: Store) -> None:
    expiry.expire(store)
    for warning in erase_from_backups(store, "nightly job")[1]:
        log.warning("%s", warning)
    backup.nightly_backup(store)
    if erasure.needs_compacting(store):
        erasure.compact(store)


def restore(home: Home, file: Path, actor: str) -> Restored:
    """Nothing here changes until the backup has been checked and the present site has been saved."""
    with (
        _services_stopped(home),
        backup.workshop(home) as scratch,
        backup.unpacked(file, scratch) as (copy, manifest),
    ):
        log_faults = list(islice(backup.log_faults(copy), 10))
        former_site, erasures = _save_present_site(home, scratch)
        if former_site:
            # A database that no longer opens cannot say what was revoked, and is why one restores.
            with suppress(Refusal, sqlite3.DatabaseError), open_store(home) as present:
                revoke_again(copy, present, manifest.made_at, actor)
        erased_again = erase_again(copy, erasures, actor)
        audit.record(copy, actor, "restored", "backup", detail=f"made at {manifest.made_at:.0f}")
        erasure.compact(copy)
        copy.db.enable_wal()  # a backup's copy is written without one
        copy.close()
        with home.lock("migration"):
            _move_in(copy.home, home, manifest)
    return Restored(manifest.made_at, erased_again, former_site, log_faults)


@contextmanager
def _services_stopped(home: Home) -> Iterator[None]:
    with ExitStack() as held:
        for service in ("recognizer", "dashboard"):
            if_taken = f"the {service} is running: stop Facegate, then restore"
            held.enter_context(exclusively(home, service, if_taken))
        yield


def _save_present_site(home: Home, scratch: Path) -> tuple[Path | None, set[Erasure]]:
    """Its erasures are also read from the backups here, in case the database is what was lost."""
    erasures: set[Erasure] = set()
    for kept in backup.backups_in(home):
        with suppress(Refusal):
            erasures.update(backup.read_manifest(kept).erasures)
    if not home.database_file.exists():
        return None, erasures
    file = backup.dated_file(home, "before-restore")
    try:
        with open_store(home) as present:
            erasures.update(erasure.all_erasures(present))
            backup.write_backup(present, file, scratch)
    except (Refusal, sqlite3.DatabaseError):
        backup.keep_as_it_is(home, file, sorted(erasures, key=lambda one: one.at))
    return file, erasures


def _move_in(source: Home, home: Home, manifest: backup.Manifest) -> None:
    """A lockdown that is on here stays on."""
    database = home.database_file.name
    for name in manifest.files:
        if not name.startswith(database):
            content = (source.path / name).read_bytes()
            if name == home.settings_file.name:  # it may name TLS files by the site's former folder
                content = content.replace(f"{manifest.home}/".encode(), f"{home.path}/".encode())
            (home.path / name).parent.mkdir(parents=True, exist_ok=True)
            write_private(home.path / name, content)
    for suffix in ("-wal", "-shm"):
        (home.path / f"{database}{suffix}").unlink(missing_ok=True)
    source.database_file.replace(home.database_file)
