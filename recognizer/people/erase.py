"""Erases a person, or only their face, from the site and from the backups in its home folder."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from recognizer.describe.description import Description
from recognizer.match.sample import Sample
from recognizer.people.enrol import enrolled_samples, recognizer_of
from shared.errors import Refusal
from shared.store.database import Store
from shared.store.maintenance import backup, erasure
from shared.store.maintenance.erasure import Erasure, Removed
from shared.store.site.settings import read_site

# Rewriting a database of this size keeps grants waiting for about a second. Larger ones wait for the night.
COMPACTED_AT_ONCE_BYTES = 100_000_000
_LATER = "the nightly job finishes the erasure"


@dataclass(frozen=True)
class Erased:
    photos: int
    pictures: int
    models: int
    backups: int
    warnings: list[str] = field(default_factory=list)


def erase_person(store: Store, person: int, actor: str, face_only: bool = False) -> Erased:
    """Their events stay, as anonymous records. Call it outside any transaction."""
    wanted = erasure.new_erasure(store, person, face_only)
    faces = _faces_of(store, person)
    removed = _erase(store, wanted, person, faces, actor)
    warnings = _clear_file(store)
    backups, lost = erase_from_backups(store, actor, faces)
    return Erased(removed.photos, removed.pictures, removed.models, backups, warnings + lost)


def erase_again(store: Store, erasures: Iterable[Erasure], actor: str, faces: Sequence[Sample] = ()) -> int:
    """Carries out on an older copy of the site those that it has not seen. Says how many found someone."""
    found = 0
    for wanted in sorted(set(erasures) - set(erasure.all_erasures(store)), key=lambda one: one.at):
        person = erasure.marked_person(store, wanted.mark)
        _erase(store, wanted, person, faces or (_faces_of(store, person) if person else ()), actor)
        found += person is not None
    return found


def erase_from_backups(store: Store, actor: str, faces: Sequence[Sample] = ()) -> tuple[int, list[str]]:
    """How many backups were written anew, and what became of those that could not be."""
    rewritten, lost = 0, []
    with backup.workshop(store.home) as scratch:
        erasures = erasure.all_erasures(store)
        for file in backup.backups_in(store.home) if erasures else ():
            try:
                rewritten += _erase_from_backup(file, scratch, erasures, faces, actor)
            except (Refusal, OSError, sqlite3.Error) as error:
                file.unlink(missing_ok=True)
                lost.append(f"the backup {file.name} was deleted, as it could not be rewritten ({error})")
    return rewritten, lost


def _erase_from_backup(
    file: Path, scratch: Path, erasures: Sequence[Erasure], faces: Sequence[Sample], actor: str
) -> bool:
    if set(erasures) <= set(backup.read_manifest(file).erasures):
        return False
    with backup.unpacked(file, scratch) as (copy, manifest):
        erase_again(copy, erasures, actor, faces)
        backup.write_backup(copy, file, copy.home.path, manifest)
    return True


def _erase(store: Store, wanted: Erasure, person: int | None, faces: Sequence[Sample], actor: str) -> Removed:
    return erasure.carry_out(store, wanted, person, _events_with_face(store, faces), actor)


def _faces_of(store: Store, person: int) -> list[Sample]:
    return enrolled_samples(store, read_site(store).features_in_use or "built-in", person)


def _events_with_face(store: Store, faces: Sequence[Sample]) -> set[int]:
    """Visits with no name that a door would take for them, such as those from before they enrolled."""
    if not faces:
        return set()
    is_theirs = recognizer_of(faces)
    stored = chain(erasure.unnamed_captures(store), erasure.counter_examples(store))
    return {event for event, description in stored if is_theirs(Description.from_bytes(description))}


def _clear_file(store: Store) -> list[str]:
    try:
        if store.home.database_file.stat().st_size > COMPACTED_AT_ONCE_BYTES:
            erasure.empty_write_ahead_log(store)
            return [f"the database is too large to rewrite while doors are in use: {_LATER}"]
        erasure.compact(store)
    except sqlite3.OperationalError as error:
        return [f"the database could not be rewritten ({error}): {_LATER}"]
    return [f"another program is reading the database: {_LATER}"] * erasure.needs_compacting(store)
