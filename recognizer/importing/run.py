"""Imports a staff list, row by row. The preview takes the same steps, and saves nothing."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from recognizer.importing.cells import CellReader, Listing
from recognizer.importing.identity import Ask, RowHeld, StaffFinder
from recognizer.importing.photo_folder import PhotoFolder
from recognizer.importing.plan import ImportPlan, ImportStep
from recognizer.importing.report import Confirmation, ImportOptions, ImportReport, RowOutcome
from recognizer.importing.sheet import Sheet, read_sheet
from recognizer.people.enrol import Enroller
from recognizer.people.photos import Album, Photo, read_albums
from shared.consent import is_consent_note
from shared.errors import Refusal
from shared.operations.credentials import add_badge, change_credential
from shared.operations.edits import Edit
from shared.operations.groups import add_group
from shared.operations.list_mapping import change_list_mapping, merged_mapping
from shared.operations.people import add_person, change_person, changed_person, default_groups
from shared.store.database import Store
from shared.store.log import audit
from shared.store.names import folded
from shared.store.people import imports, samples, taken_away
from shared.store.people.people import Person
from shared.store.site.access import all_groups
from shared.store.site.settings import read_site

# A list that lacks more people than this was more likely cut off, or filtered, than true.
_MOST_MISSING_SHARE, _MOST_MISSING_ANYWAY = 0.1, 3


def import_people(
    store: Store,
    table: bytes,
    photos: Path | None,
    options: ImportOptions,
    actor: str,
    progress: Callable[[Sequence[Listing]], Iterable[Listing]] = iter,
) -> ImportReport:
    """Each row is saved in one transaction, so an import that was cut short can be run again."""
    if options.consent and not is_consent_note(options.consent):
        raise Refusal(f'the consent note "{options.consent[:60]}" is not a clear yes')
    mapping = merged_mapping(imports.read_list_mapping(store), options.mapping)
    sheet, folder = read_sheet(table, mapping.get("column", {}), options.encoding), PhotoFolder(photos)
    run = _Import(store, sheet, options, actor)
    reader = CellReader(sheet.rows, mapping, run.groups, read_site(store).local(time.time()))
    listings = [reader.read(row) for row in sheet.rows]
    claims = [folder.claim(row) for row in sheet.rows]
    if options.commit:
        change_list_mapping(store, options.mapping, actor)
    # The photos of someone who has not agreed are not even measured.
    wanted = (files if one.allows_face else [] for one, (files, _) in zip(listings, claims, strict=True))
    albums = read_albums(run.enroller.models, wanted)
    for listing, album, (files, problems) in zip(progress(listings), albums, claims, strict=True):
        listing.problems += problems
        if files and not listing.allows_face:
            why = "they have left" if listing.has_left else "there is no clear yes to face recognition"
            listing.problems.append(f"photos left out: {why}")
        run.take(listing, album)
    run.finish(listings)
    run.report.values, run.report.unused_photos = reader.questions, folder.unused
    return run.report


class _Import:
    def __init__(self, store: Store, sheet: Sheet, options: ImportOptions, actor: str) -> None:
        self.store, self.options, self.actor = store, options, actor
        self.report = ImportReport(sheet.headings, notes=sheet.notes)
        self.enroller = Enroller(store, actor)
        self.groups = {folded(group.name): group.id for group in all_groups(store)}
        self._finder = StaffFinder(self.enroller, sheet.rows)
        self._confirmed = {(kind, folded(one)) for kind, ids in options.confirmed.items() for one in ids}

    def take(self, listing: Listing, album: Album) -> None:
        outcome = RowOutcome(listing.row.line, listing.row.staff_id, listing.row.name)
        self.report.rows.append(outcome)
        try:
            if listing.is_identified:
                self._follow(listing, album, outcome)
        except RowHeld as held:
            listing.holds.insert(0, str(held))
        except Refusal as refusal:
            listing.errors.append(str(refusal))
        outcome.problems = listing.errors + listing.holds + listing.problems
        if listing.errors or listing.holds:
            outcome.action = "error" if listing.errors else "held"

    def finish(self, listings: Sequence[Listing]) -> None:
        report = self.report
        report.leavers = [person for person in self._finder.missing.values() if not person.suspended]
        report.why_not_suspended = self._why_not_suspend(listings)
        if self.options.suspend_missing and not report.why_not_suspended:
            report.leavers_suspended = len(report.leavers)
        if not self.options.commit:
            return
        with self.store.write():
            for leaver in report.leavers[: report.leavers_suspended]:
                change_person(self.store, leaver.id, Edit({"suspended": True}), self.actor)
                last = imports.imported_row(self.store, leaver.id)
                imports.write_imported_row(self.store, leaver.id, replace(last, suspended=True, missing=True))
            counts = report.counts
            detail = (
                f"{counts['add']} added, {counts['update']} updated, {report.leavers_suspended} suspended"
            )
            audit.record(self.store, self.actor, "imported", "site", detail=detail)

    def _why_not_suspend(self, listings: Sequence[Listing]) -> str:
        missing, most, staff = len(self.report.leavers), self.options.most_missing, self._finder.staff_count
        if missing and most is None:
            most = min(max(math.ceil(staff * _MOST_MISSING_SHARE), _MOST_MISSING_ANYWAY), staff // 2)
            if unread := [one.row.line for one in listings if not one.is_identified]:
                return f"line {unread[0]} cannot be read, so the list may be cut off, or have one of them"
        if missing > (most or 0):
            return (
                f"the list lacks {missing:,} of {staff:,} people and the cap is {most}, so it may be cut off"
            )
        return ""

    def _ask(self, outcome: RowOutcome, kind: Confirmation, what: str) -> bool:
        outcome.asks[kind] = f"{outcome.asks[kind]}; {what}" if kind in outcome.asks else what
        is_confirmed = (kind, folded(outcome.staff_id)) in self._confirmed
        if is_confirmed and kind not in outcome.confirmed:
            outcome.confirmed.append(kind)
        return is_confirmed

    def _follow(self, listing: Listing, album: Album, outcome: RowOutcome) -> None:
        ask = partial(self._ask, outcome)
        given = Person(
            name=listing.values["name"], staff_id=listing.row.staff_id, consent=self.options.consent
        )
        revision = audit.revision(self.store)
        before = self._person_of(given, listing, album, ask)
        plan = ImportPlan(self.store, before, listing, self.groups)
        listing.errors += plan.errors
        is_whole = not listing.errors and not listing.holds
        if is_whole:
            steps = [
                step
                for step in plan.steps
                if step.effect != "gives back" or not before.id or ask("give_back", step.words)
            ]
        else:  # a fault in one cell must not keep a leaver's access, or a face whose consent is gone
            steps = [step for step in plan.steps if step.effect == "narrows" and before.id]
        values = {name: value for step in steps for name, value in step.values.items()}
        after = changed_person(self.store, before, values)
        photos = self._vetted(after, listing, album, outcome, ask) if is_whole else []
        if not self.options.commit:
            self.enroller.preview_photos(after, photos)
        elif before.id or is_whole:
            self._add_groups(steps)
            with self.store.write():
                if before.id and imports.changed_since(self.store, before.id, revision):
                    raise RowHeld("someone changed this person just now: import the list again")
                self._save(after, plan, steps, photos, is_whole)
        outcome.person = outcome.person or before.id or None
        outcome.face_stopped = after.declines_face and samples.has_photos(self.store, before.id)
        outcome.changes = [step.words for step in steps] + ([f"photos: +{len(photos)}"] if photos else [])
        if is_whole and not before.id and "groups" not in listing.values:
            outcome.changes.append("joins the default group")
        outcome.kept = plan.kept
        if before.id:
            outcome.action = "update" if outcome.changes else "unchanged"
            outcome.widens = bool(photos) or any(step.effect in ("widens", "gives back") for step in steps)
        else:
            outcome.action, outcome.widens = "add", is_whole and not after.suspended
        new_groups = (name for step in steps for name in step.join if folded(name) not in self.groups)
        self.report.new_groups += [
            name for name in new_groups if folded(name) not in map(folded, self.report.new_groups)
        ]

    def _person_of(self, given: Person, listing: Listing, album: Album, ask: Ask) -> Person:
        """A held row still takes access away if it is clear whose. Otherwise it says who keeps theirs."""
        try:
            return self._finder.find(given, album.photos, ask) or given
        except RowHeld as held:
            for person in held.candidates:
                if self._finder.is_clearly_about(person, listing.row, listing.badges or ()):
                    listing.holds.insert(0, str(held))
                    return person
            if listing.values.get("suspended") or listing.values.get("ends"):
                listing.problems += [
                    f"until you answer, this row does not end the access of {person.name}"
                    for person in held.candidates
                    if not person.suspended
                ]
            raise

    def _vetted(
        self, person: Person, listing: Listing, album: Album, outcome: RowOutcome, ask: Ask
    ) -> list[Photo]:
        """Returns the photos to add."""
        confirmed = ("same_person", folded(outcome.staff_id)) in self._confirmed
        vetting = self.enroller.vet(person, album.photos)
        if vetting.held:
            self.report.held_photos[outcome.line] = vetting.held
            ask("same_person", f"enrol the held photos as {person.name}")
        if vetting.held and confirmed:
            vetting = self.enroller.vet(person, album.photos, [photo.digest for photo, _ in vetting.held])
        listing.problems += [
            f"{Path(one.label).name}: {one.cause}" for one in album.refused + vetting.refused
        ]
        taken = taken_away.taken_from(self.store, person.id)
        return [
            photo
            for photo in vetting.kept
            if not taken & {taken_away.photo_key(photo.digest), taken_away.ANYTHING}
            or ask("give_back", f"photo {Path(photo.label).name}")
        ]

    def _add_groups(self, steps: Sequence[ImportStep]) -> None:
        for name in (name for step in steps for name in step.join):
            if folded(name) not in self.groups:
                self.groups[folded(name)] = add_group(self.store, name, self.actor).id
                self.report.new_groups.append(name)

    def _save(
        self,
        person: Person,
        plan: ImportPlan,
        steps: Sequence[ImportStep],
        photos: Sequence[Photo],
        is_whole: bool,
    ) -> None:
        store, actor = self.store, self.actor
        joined = [self.groups[folded(name)] for step in steps for name in step.join]
        if not person.id:
            joined += [] if "groups" in plan.cells else default_groups(store)
            person = add_person(store, person, joined, actor)
        elif steps:
            values = {name: value for step in steps for name, value in step.values.items()}
            left = [group for step in steps for group in step.leave]
            change_person(store, person.id, Edit(values | {"join": joined, "leave": left}), actor)
        for step in steps:
            for badge in step.return_badges:
                change_credential(store, badge, Edit({"state": "returned"}), actor)
            for number in step.add_badges:
                add_badge(store, person.id, number, actor)
        self.enroller.add_photos(person.id, photos)
        if (remembered := plan.remembered(person.id, steps, is_whole)) != plan.last:
            imports.write_imported_row(store, person.id, remembered)
        outcome = self.report.rows[-1]
        outcome.person = person.id
        if is_whole and ("give_back" not in outcome.asks or "give_back" in outcome.confirmed):
            taken_away.forget_taken(store, person.id, taken_away.ANYTHING)
