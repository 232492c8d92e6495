"""Puts a backup in the site's place, without giving back what was taken away since it was made."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import msgspec

from shared.errors import Refusal
from shared.exclusive import services_stopped
from shared.home import Home, write_private
from shared.operations import models
from shared.operations.backups import BEFORE_RESTORE
from shared.operations.edits import Edit
from shared.operations.erasure import FaceSearch, erase_again
from shared.operations.kept_marks import Mark, keep_marks, marks_in, people_with_lost_marks
from shared.operations.people import change_person
from shared.settings import read_settings
from shared.store.database import Store
from shared.store.journal import file as journal
from shared.store.journal.file import JournalEntry
from shared.store.log import audit
from shared.store.maintenance import backup, compaction, erasure, replay
from shared.store.maintenance.backup_folder import dated_file, scratch_folder
from shared.store.maintenance.erasure import Erasure
from shared.store.maintenance.verification import log_faults
from shared.store.opening import open_store
from shared.store.people import taken_away
from shared.store.site.settings import read_site, write_site


@dataclass(frozen=True)
class Restored:
    made_at: float
    erased_again: int
    former_site: Path | None  # a backup of what was here
    replaced_another_site: bool
    log_faults: list[str]
    kept: list[str]  # changes since the backup that still hold
    given_back: list[str]
    needs_review: bool
    lost_marks: list[str]  # the people whose "Not this person" marks went with a lost database


@dataclass(frozen=True)
class _Present:
    """What this machine knows of the backup's site."""

    saved_as: Path | None
    erasures: set[Erasure]
    entries: list[JournalEntry]
    marks: list[Mark] | None  # None if its database cannot be read


@dataclass
class _LaterChanges:
    """Asks about each change since the backup, and notes the answers."""

    gives_back: Callable[[str], bool]
    kept: list[str] = field(default_factory=list)
    given_back: list[str] = field(default_factory=list)

    def undoes(self, change: str) -> bool:
        undone = self.gives_back(change)
        (self.given_back if undone else self.kept).append(change)
        return undone


def restore(
    home: Home,
    file: Path,
    face_search: FaceSearch,
    actor: str,
    *,
    ask_passphrase: Callable[[], str] = str,
    gives_back: Callable[[str], bool] = lambda _: False,
) -> Restored:
    """Nothing here changes until the backup is checked and mended, and the present site is saved.

    `gives_back` is asked about each later change, and says whether a person wants it undone.
    """
    with (
        services_stopped(home, "restore"),
        scratch_folder(home) as scratch,
        backup.unpacked(backup.decrypted(file, scratch, ask_passphrase), scratch) as (copy, manifest),
    ):
        changes = _LaterChanges(gives_back)
        is_another_site = _is_another_site(copy.home, home)
        faults = list(islice(log_faults(copy), 10))
        present = _save_present_site(home, copy.home, scratch)
        try:
            erased_again = erase_again(copy, present.erasures, face_search, actor)
            newest = replay.date_entries(copy, manifest.made_at)
            _replay(copy, present.entries, changes, actor)
            keep_marks(copy, present.marks or (), changes.undoes, actor)
            lost_marks = people_with_lost_marks(copy, present.entries) if present.marks is None else []
        except (sqlite3.Error, msgspec.DecodeError, ValueError) as error:
            cause = f"what was taken away since the backup could not be applied to it ({error})"
            raise Refusal(f"nothing was restored, because {cause}") from error
        # A machine that never saw the state in the backup cannot know what was taken away after it.
        if not any(entry.at >= newest for entry in present.entries):
            write_site(copy, unreviewed_backup=manifest.made_at)
        files = _files_to_restore(copy.home, home, manifest, changes)
        site = read_site(copy)
        detail = (
            f"made {site.local(manifest.made_at):%Y-%m-%d %H:%M}; later changes kept: {len(changes.kept)}"
        )
        audit.record(copy, actor, "restored", "backup", detail=detail)
        compaction.compact(copy)
        entries = journal.stored_entries(copy.db.conn)
        copy.close()
        with home.lock("migration"):
            journal.write_entries(home.path / journal.journal_file(copy.home).name, entries)
            _move_in(copy.home, home, files)
    return Restored(
        made_at=manifest.made_at,
        erased_again=erased_again,
        former_site=present.saved_as,
        replaced_another_site=is_another_site,
        log_faults=faults,
        kept=changes.kept,
        given_back=changes.given_back,
        needs_review=site.unreviewed_backup is not None,
        lost_marks=lost_marks,
    )


def confirm_restore(store: Store, actor: str) -> None:
    """An administrator has looked through what a restore on a new machine brought back."""
    with store.write():
        if read_site(store).unreviewed_backup is None:
            raise Refusal("no restore is waiting for a review")
        write_site(store, unreviewed_backup=None)
        audit.record(store, actor, "reviewed what came back from", "backup")


def _save_present_site(home: Home, restored: Home, scratch: Path) -> _Present:
    """Also reads the journal's file and the backups here, because the database may be lost."""
    journal_file = home.path / journal.journal_file(restored).name
    entries, damaged_lines = journal.read_entries(journal_file)
    manifests = filter(None, map(backup.find_manifest, backup.backups_in(home)))
    erasures = {one for manifest in manifests for one in manifest.erasures}
    file = dated_file(home, BEFORE_RESTORE, time.time()) if home.database_file.exists() else None
    marks = None
    if file:
        with suppress(Refusal, sqlite3.DatabaseError), open_store(home) as present:
            if present.home.site_name == restored.site_name:
                entries += journal.stored_entries(present.db.conn)
                damaged_lines = 0
                marks = marks_in(present)
            erasures.update(erasure.all_erasures(present))
            backup.write_backup(present, file, scratch)
    if damaged_lines:
        raise Refusal(
            f"nothing was restored: {journal_file}, which says what was taken away since the backup, is"
            " damaged. Move that file aside to restore without it, and then review what came back"
        )
    if file and not file.exists():
        backup.save_damaged_site(home, file, scratch, sorted(erasures, key=lambda one: one.at))
    return _Present(file, erasures | erasure.erasures_in(entries), entries, marks)


def _replay(copy: Store, entries: list[JournalEntry], changes: _LaterChanges, actor: str) -> None:
    def undoes(change: replay.LaterChange) -> bool:
        if undone := changes.undoes(replay.describe(copy, change)):
            detail = replay.describe(copy, change, with_names=False)
            audit.record(copy, actor, "undid a change made after", "backup", detail=detail)
        return undone

    newer = replay.replay(copy, journal.latest(entries), undoes)
    for person in taken_away.barred_under_another_number(copy, newer):
        change = f'person "{person.name}" lost access under another number, and so is suspended'
        if not person.suspended and not changes.undoes(change):
            change_person(copy, person.id, Edit({"suspended": True}), actor)
    models.leave_rolled_back_model(copy, actor)


def _files_to_restore(
    source: Home, home: Home, manifest: backup.Manifest, changes: _LaterChanges
) -> dict[str, bytes]:
    """Over the same site, the settings, keys and certificates that were changed since the backup stay."""
    names = (name for name in manifest.files if not name.startswith(home.database_file.name))
    files = {name: (source.path / name).read_bytes() for name in names}
    settings = home.settings_file.name
    if settings in files:  # it may name TLS files by the site's former folder
        files[settings] = files[settings].replace(f"{manifest.home}/".encode(), f"{home.path}/".encode())
    if not _is_same_site(source, home) or source.keys_replaced_at > home.keys_replaced_at:
        return files
    has_newer_keys = home.keys_replaced_at > source.keys_replaced_at

    def stays(name: str) -> bool:
        here = home.path / name
        if not here.is_file() or here.read_bytes() == files[name]:
            return False
        if name == settings and not _has_readable_settings(home):
            return False
        return (has_newer_keys and name != settings) or not changes.undoes(f'file "{name}" was changed')

    return {name: content for name, content in files.items() if not stays(name)}


def _is_same_site(source: Home, home: Home) -> bool:
    return home.key_file.exists() and home.key_file.read_bytes() == source.key_file.read_bytes()


def _is_another_site(source: Home, home: Home) -> bool:
    """An empty home is neither the same site nor another."""
    return home.key_file.exists() and not _is_same_site(source, home)


def _has_readable_settings(home: Home) -> bool:
    with suppress(Refusal):
        return bool(read_settings(home))
    return False


def _move_in(source: Home, home: Home, files: dict[str, bytes]) -> None:
    """A lockdown that is on here stays on."""
    if _is_another_site(source, home):
        home.device_key_file.unlink(missing_ok=True)
    for name, content in files.items():
        (home.path / name).parent.mkdir(parents=True, exist_ok=True)
        write_private(home.path / name, content)
    for suffix in ("-wal", "-shm"):
        (home.path / f"{home.database_file.name}{suffix}").unlink(missing_ok=True)
    source.database_file.replace(home.database_file)
