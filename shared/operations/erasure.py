"""Erases people, or only their faces, from the site and from its backups."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shared.errors import Refusal
from shared.operations import models
from shared.operations.edits import Edit
from shared.operations.nightly_copy import erase_from_copies
from shared.operations.people import change_person
from shared.store.database import Store
from shared.store.log import audit
from shared.store.log.events import newest_event_id
from shared.store.maintenance import backup, compaction, erasure, expiry
from shared.store.maintenance.backup_folder import require_room, scratch_folder
from shared.store.maintenance.erasure import Erasure
from shared.store.people import mentions, people, taken_away

# Says whether a stored description shows one person's face.
FaceTest = Callable[[bytes], bool]
# Makes that test for a person, unless they have no stored face. The recognizer provides it.
FaceSearch = Callable[[Store, int], FaceTest | None]

_LATER = "the nightly job tries again"
_MOST_MENTIONS_TOLD = 20
# Rewriting a backup takes room for it unpacked, for a clean copy of its database, and for the new file.
_COPIES_WHILE_REWRITING = 3


@dataclass
class Erased:
    photos: int = 0
    pictures: int = 0
    models: int = 0
    backups: int = 0
    warnings: list[str] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)  # notes in other records that may name them

    @property
    def remarks(self) -> list[str]:
        """Returns all that staff should be told besides the counts."""
        if not self.mentions:
            return self.warnings
        places = ", ".join(self.mentions[:_MOST_MENTIONS_TOLD])
        more = f" and {len(rest)} more" if (rest := self.mentions[_MOST_MENTIONS_TOLD:]) else ""
        return [*self.warnings, f"these may mention the person, and were left as they are: {places}{more}"]


def erase_people(
    store: Store, chosen: Sequence[int], face_search: FaceSearch, actor: str, face_only: bool = False
) -> Erased:
    """Their events stay, as anonymous records. Call it outside any transaction."""
    persons = [people.get_person(store, person) for person in chosen]
    _require_room_for_backups(store)
    erased, tests = Erased(), {}
    for person in persons:
        wanted = erasure.new_erasure(store, person.id, face_only)
        tests[wanted.mark] = face_search(store, person.id)
        _carry_out(store, wanted, person.id, tests[wanted.mark], actor, erased)
        if not face_only:
            erased.mentions += mentions.notes_mentioning(store, person)
    erased.backups, erased.warnings = finish_erasures(store, face_search, actor, tests)
    return erased


def finish_erasures(
    store: Store, face_search: FaceSearch, actor: str, tests: Mapping[str, FaceTest | None] | None = None
) -> tuple[int, list[str]]:
    """Clears the database's files and the backups. Says how many were rewritten, and what is left."""
    erasures, warnings, rewritten = erasure.all_erasures(store), _compact(store), 0
    with scratch_folder(store.home) as scratch:
        for file in backup.backups_in(store.home) if erasures else ():
            try:
                rewritten += _erase_from_backup(file, scratch, erasures, face_search, actor, tests)
            except backup.EncryptedBackup:
                warnings.append(f"{file} is encrypted, and so still holds what was erased: delete or move it")
            except backup.DamagedBackup:
                file.unlink()
                warnings.append(f"the backup {file.name} was damaged beyond use, and was deleted")
            except (Refusal, OSError, sqlite3.Error) as error:
                warnings.append(f"the backup {file.name} still holds what was erased ({error}): {_LATER}")
    try:
        warnings += [f"the copy {file} still holds what was erased" for file in erase_from_copies(store)]
    except (Refusal, OSError) as error:
        warnings += [f"the nightly copies were not rewritten ({error}): {_LATER}"] if tests else []
    return rewritten, warnings


def erase_again(
    copy: Store,
    erasures: Iterable[Erasure],
    face_search: FaceSearch,
    actor: str,
    tests: Mapping[str, FaceTest | None] | None = None,
) -> int:
    """Carries out on an older copy of the site those that it has not seen. Says how many found someone."""
    found = 0
    for wanted in sorted(set(erasures) - set(erasure.all_erasures(copy)), key=lambda one: one.at):
        person = erasure.marked_person(copy, wanted.mark)
        test = (tests or {}).get(wanted.mark) or (face_search(copy, person) if person else None)
        _carry_out(copy, wanted, person, test, actor, Erased())
        found += person is not None
    return found


def _require_room_for_backups(store: Store) -> None:
    if sizes := [file.stat().st_size for file in backup.backups_in(store.home)]:
        try:
            require_room(store.home.path, max(sizes) * _COPIES_WHILE_REWRITING, "rewrite the backups")
        except Refusal as refusal:
            raise Refusal(f"nothing was erased, because {refusal}. A suspension needs no room") from refusal


def _carry_out(
    store: Store, wanted: Erasure, person: int | None, is_theirs: FaceTest | None, actor: str, erased: Erased
) -> None:
    """A backup may hold pictures of a face and not yet its person."""
    searched_through = newest_event_id(store)
    shown = erasure.events_showing(store, person)
    if is_theirs:
        shown |= {event for event, description in erasure.unnamed_faces(store) if is_theirs(description)}
    is_whole = person and not wanted.face_only
    notes = mentions.redacted_notes(store, people.get_person(store, person)) if person and is_whole else {}
    # The searches and most pictures come first, so that the one transaction below is short.
    erased.pictures += expiry.remove_pictures(store, erasure.with_pictures(store, shown))
    with store.write():
        since = erasure.events_showing(store, person, after=searched_through)
        erased.pictures += expiry.remove_pictures(store, erasure.with_pictures(store, since))
        owners = erasure.remove_samples(store, person, shown | since)
        erased.photos += len(owners)
        for owner in set(filter(None, [*owners, person])):
            erased.models += models.remove_models_trained_on(store, owner, actor)
            audit.record(store, actor, "erased" if owner == person else "removed samples", "face", owner)
        if person and is_whole:
            mentions.save_redacted_notes(store, notes)
            taken_away.remember_erased(store, people.get_person(store, person))
            erasure.remove_person(store, person)
            audit.record(store, actor, "erased", "person", person)
        elif person:
            change_person(store, person, Edit({"declines_face": True}), actor)
        erasure.save_erasure(store, wanted)


def _compact(store: Store) -> list[str]:
    try:
        if compaction.needs_compacting(store):
            compaction.compact(store)
    except (sqlite3.OperationalError, OSError) as error:
        return [f"traces may be left in the database's file ({error}): {_LATER}"]
    if compaction.needs_compacting(store):
        return [f"another program is reading the database, so traces are left in its files: {_LATER}"]
    return []


def _erase_from_backup(
    file: Path,
    scratch: Path,
    erasures: Sequence[Erasure],
    face_search: FaceSearch,
    actor: str,
    tests: Mapping[str, FaceTest | None] | None,
) -> bool:
    if set(erasures) <= set(backup.read_manifest(file).erasures):
        return False
    require_room(scratch, file.stat().st_size * _COPIES_WHILE_REWRITING, "rewrite it")
    with backup.unpacked(file, scratch) as (copy, manifest):
        erase_again(copy, erasures, face_search, actor, tests)
        backup.write_backup(copy, file, scratch, manifest)
    return True
