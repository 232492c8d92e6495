"""Decides whom a row is about. Staff ids are reused and corrected, so an id alone is not enough."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from recognizer.importing.report import Confirmation
from recognizer.importing.sheet import Row
from recognizer.people.enrol import Enroller
from recognizer.people.photos import Photo
from shared.errors import Refusal
from shared.store.names import folded
from shared.store.people import people
from shared.store.people.credentials import badges_numbered
from shared.store.people.imports import imported_row
from shared.store.people.people import Person, name_words
from shared.store.people.taken_away import why_barred

# Asks for a confirmation, with what it would do. Returns whether it was given.
Ask = Callable[[Confirmation, str], bool]


class RowHeld(Refusal):
    """The row waits until someone says whom it is about."""

    def __init__(self, cause: str, candidates: Sequence[Person] = ()) -> None:
        super().__init__(cause)
        self.candidates = candidates


class StaffFinder:
    def __init__(self, enroller: Enroller, rows: Sequence[Row]) -> None:
        self._enroller, self._store = enroller, enroller.store
        self._names = Counter(folded(row.name) for row in rows)
        listed = {folded(row.staff_id): name_words(row.name) for row in rows}
        staff = people.people_with_staff_ids(self._store)
        self.staff_count = sum(not person.suspended for person in staff)
        self.missing = {one.id: one for one in staff if folded(one.staff_id or "") not in listed}
        # A row with a new id may be about someone whom the list does not have under their own.
        self._displaced: dict[str, list[Person]] = defaultdict(list)
        for person in staff:
            if listed.get(folded(person.staff_id or "")) != name_words(person.name):
                self._displaced[name_words(person.name)].append(person)
        self._without_zeros = {(one.staff_id or "").lstrip("0"): one for one in self.missing.values()}

    def find(self, given: Person, photos: Sequence[Photo], ask: Ask) -> Person | None:
        """Returns None for someone new, and raises RowHeld where it is in doubt."""
        if holder := people.person_with_staff_id(self._store, given.staff_id or ""):
            self._check_holder(holder, given, photos, ask)
            return holder
        if corrected := self._with_other_id(given, ask):
            return corrected
        known = self._enroller.known_as(given, photos)
        if known and self._names[folded(given.name)] > 1:
            raise Refusal(
                "several rows have the name of someone with no staff id: give that person theirs first"
            )
        if not known and (why := why_barred(self._store, given)) and not ask("give_back", "add them again"):
            raise RowHeld(f"someone with this name or staff id {why}")
        return known

    def is_clearly_about(self, person: Person, row: Row, badges: Sequence[str]) -> bool:
        """Whether two of the row's staff id, name and badge are this person's."""
        holders = {
            one.person
            for text in badges
            for one in badges_numbered(self._store, text)
            if one.state == "active"
        }
        agreements = (
            folded(row.staff_id).lstrip("0") == folded(person.staff_id or "").lstrip("0"),
            name_words(row.name) == name_words(person.name),
            person.id in holders,
        )
        return agreements.count(True) >= 2

    def _check_holder(self, holder: Person, given: Person, photos: Sequence[Photo], ask: Ask) -> None:
        reused = "If it is someone else, first clear the id of the person who has it"
        if self._enroller.shows_someone_else(holder, photos):
            raise RowHeld(f"the photos do not show {holder.name}, who has this staff id. {reused}", [holder])
        known_names = (holder.name, imported_row(self._store, holder.id).name or "")
        if name_words(given.name) not in map(name_words, known_names) and not ask(
            "corrected", f"rename {holder.name} to {given.name}, with the same face and badges"
        ):
            raise RowHeld(f"this staff id belongs to {holder.name}. {reused}", [holder])

    def _with_other_id(self, given: Person, ask: Ask) -> Person | None:
        padded = self._without_zeros.get((given.staff_id or "").lstrip("0"))
        candidates = [padded] if padded else self._displaced.get(name_words(given.name), [])
        if not candidates or ask("new_person", "add them as another person"):
            return None
        for candidate in candidates:
            self.missing.pop(candidate.id, None)
        if len(candidates) == 1 and ask(
            "corrected", f"give {candidates[0].name} the staff id {given.staff_id}"
        ):
            self._displaced.pop(name_words(given.name), None)
            return people.get_person(self._store, candidates[0].id)
        who = " and ".join(f'{one.name} has the staff id "{one.staff_id}"' for one in candidates)
        raise RowHeld(
            who + (": format the column as text, to keep its zeros" if padded else " already"), candidates
        )
