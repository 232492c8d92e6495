"""Enrolment: photos become a person's samples if they show that one person, and nobody else enrolled."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import msgspec
from msgspec.structs import replace

from recognizer.describe.description import Description
from recognizer.match.likeness import DuplicateFinder, is_unlike, likeness_to, odd_ones_out
from recognizer.match.matcher import Matcher
from recognizer.match.model import shipped_model
from recognizer.match.sample import Sample
from recognizer.people.photos import MOST_PHOTOS, TOO_MANY_PHOTOS, Photo, RefusedPhoto, unpacked
from recognizer.people.same_person import unmatched
from recognizer.site import site_model, site_models, site_samples
from shared.consent import is_consent_note
from shared.errors import Refusal
from shared.operations.edits import Edit
from shared.operations.people import add_person, change_person, check_person, require_consent
from shared.store.database import Store
from shared.store.names import folded
from shared.store.people import people, samples, taken_away
from shared.store.people.people import Person
from shared.store.site.settings import read_site
from shared.vision.model_files import FeatureSet, feature_set_of

_ONE_BY_ONE = "to enrol it all the same, use --name"
_HELD = "a door would not take this photo and the others for one person"


@dataclass(frozen=True)
class Enrolment:
    person: Person | None  # None when nobody was enrolled
    is_new: bool = False
    added: int = 0
    already: int = 0  # photos that the person had before
    refused: list[RefusedPhoto] = field(default_factory=list)


@dataclass
class Vetting:
    kept: list[Photo]
    already: int = 0
    refused: list[RefusedPhoto] = field(default_factory=list)
    held: list[tuple[Photo, Photo]] = field(default_factory=list)  # each beside a photo to compare it with

    def refuse(self, photos: Sequence[Photo], cause: str) -> None:
        self.refused += [RefusedPhoto(photo.label, cause, cause == _HELD) for photo in photos]
        gone = {photo.digest for photo in photos}
        self.kept = [photo for photo in self.kept if photo.digest not in gone]


def enrolled_samples(store: Store, features: FeatureSet, person: int) -> list[Sample]:
    """Leaves out reviewed captures, because their small errors could add up to another face."""
    stored = site_samples(store, features, person, stopped_too=True)
    return [sample for sample in stored if sample.origin == "enrolment"]


def enrolled_faces(store: Store, features: FeatureSet, person: int) -> list[Description]:
    return [sample.description for sample in enrolled_samples(store, features, person)]


def recognizer_of(enrolled: Sequence[Sample]) -> Callable[[Description], bool]:
    """Returns a test of whether a lenient door, with only this person enrolled, would accept a face."""
    matcher = Matcher(shipped_model(enrolled[0].description.feature_set), enrolled, false_grant_rate=0.01)
    return lambda face: face.feature_set == matcher.model.feature_set and matcher.match(face).accepted


def mostly_one_person(sets: Sequence[Sequence[Photo]]) -> bool:
    """Says whether the face of the largest set of photos is recognized in most of the other sets."""
    largest, *others = sorted(sets, key=len, reverse=True)
    faces = enumerate(_faces_in(largest), start=1)
    recognizes = recognizer_of([Sample(number, 1, face, "enrolment", 0.0) for number, face in faces])
    return sum(any(map(recognizes, _faces_in(photos))) for photos in others) * 2 > len(others)


class Enroller:
    """Serves one request or one bulk enrolment. It reads everyone's faces once, when it first needs them."""

    def __init__(self, store: Store, actor: str) -> None:
        self.store, self.actor = store, actor
        self.models = site_models(store)
        self.features = feature_set_of(self.models)
        self._false_grant_rate = read_site(store).false_grant_rate
        self._previewed: dict[int, str] = {}

    def enrol(
        self, person: Person, photos: Sequence[Photo], groups: Collection[int] | None = None
    ) -> Enrolment:
        """Adds a person who has no id, and adds photos to one who has."""
        return self.save(person, self.vet(person, photos), groups)

    def save(
        self,
        person: Person,
        vetting: Vetting,
        groups: Collection[int] | None = None,
        *,
        pin: str | None = None,
        badge: str | None = None,
    ) -> Enrolment:
        """Saves nothing unless a photo is good. The groups, PIN and badge are for a new person."""
        is_new = not person.id
        if is_new:
            require_consent(check_person(self.store, person))
        if not vetting.kept and not vetting.already:
            return Enrolment(None, refused=vetting.refused)
        with self.store.write():
            if is_new:
                person = add_person(
                    self.store, person, groups, self.actor, pin=pin, badge=badge, namesake=True
                )
            self.add_photos(person.id, vetting.kept)
        return Enrolment(person, is_new, len(vetting.kept), vetting.already, vetting.refused)

    def enrol_by_name(
        self,
        given: Person,
        photos: Sequence[Photo],
        groups: Collection[int] | None = None,
        *,
        same_person: bool = False,
        in_bulk: bool = False,
    ) -> Enrolment:
        """Adds to the person whom the name and photos mean, who joins any groups given, or adds a new one.

        A folder of people may be an old one, so `in_bulk` gives back nothing that staff took away.
        """
        confirmed = [photo.digest for photo in photos if same_person]
        known = self.known_as(given, photos, same_person)
        if known is None:
            if in_bulk and (why := taken_away.why_barred(self.store, given)):
                raise Refusal(f"someone of this name {why}: {_ONE_BY_ONE}")
            return self.save(given, self.vet(given, photos, confirmed), groups)
        if folded(given.name) != folded(known.name):
            raise Refusal(f'the staff id "{known.staff_id}" belongs to {known.name}')
        blanks = {"staff_id": known.staff_id or given.staff_id}
        if not known.consent or not (in_bulk or is_consent_note(known.consent)):
            blanks["consent"] = given.consent
        vetting = self.vet(replace(known, **blanks), photos, confirmed)
        if in_bulk:
            taken = taken_away.taken_from(self.store, known.id)
            removed = [photo for photo in vetting.kept if taken_away.photo_key(photo.digest) in taken]
            vetting.refuse(removed, f"this photo was removed: {_ONE_BY_ONE}")
            groups = [group for group in groups or () if taken_away.group_key(group) not in taken]
        if not vetting.kept and not vetting.already:
            return Enrolment(None, refused=vetting.refused)
        with self.store.write():
            known = change_person(self.store, known.id, Edit(blanks | {"join": groups or ()}), self.actor)
            return self.save(known, vetting)

    def known_as(self, given: Person, photos: Sequence[Photo], same_person: bool = False) -> Person | None:
        """Returns the person with this id or staff id, or else with this name and this face."""
        if given.id:
            return people.get_person(self.store, given.id)
        if given.staff_id and (holder := people.person_with_staff_id(self.store, given.staff_id)):
            return holder
        namesakes = people.people_named(self.store, given.name)
        namesakes = [person for person in namesakes if not (given.staff_id and person.staff_id)]
        owners = {samples.owner_of_photo(self.store, photo.digest) for photo in photos}
        meant = [person for person in namesakes if person.id in owners]
        if not meant:
            shown = {person: self._is_shown(person, photos) for person in namesakes}
            meant = [person for person in namesakes if shown[person] == "yes"]
            doubted = [person for person in namesakes if shown[person] == "perhaps"]
            if same_person:
                meant = meant or doubted
            if not meant and doubted and not given.staff_id:
                raise Refusal(
                    f'the photos may or may not show the "{given.name}" who is enrolled: if they do, use'
                    f" --name '#{doubted[0].id}' or --same-person; if this is someone else, add a --staff-id"
                )
            meant = meant or [person for person in namesakes if shown[person] == "no faces to compare"]
        if len(meant) > 1:
            numbers = " or ".join(f"'#{person.id}'" for person in meant)
            raise Refusal(f'{len(meant)} people are named "{given.name}": give a staff id, or {numbers}')
        return meant[0] if meant else None

    def shows_someone_else(self, person: Person, photos: Sequence[Photo]) -> bool:
        """Says whether every photo is clearly of another face than the one enrolled."""
        if any(samples.owner_of_photo(self.store, photo.digest) == person.id for photo in photos):
            return False
        return self._is_shown(person, photos) == "no"

    def vet(self, person: Person, photos: Sequence[Photo], confirmed: Collection[bytes] = ()) -> Vetting:
        """Sorts the photos by what enrolling would do with them, and changes nothing.

        `confirmed` has the digests of the photos that someone said do show this person.
        """
        vetting = Vetting(list({photo.digest: photo for photo in reversed(photos)}.values())[::-1])
        try:
            require_consent(person)
        except Refusal as refusal:
            vetting.refuse(vetting.kept, str(refusal))
        self._drop_known_files(vetting, person)
        faces = enrolled_faces(self.store, self.features, person.id) if person.id and vetting.kept else []
        vetting.refuse(vetting.kept[max(0, MOST_PHOTOS - len(faces)) :], TOO_MANY_PHOTOS)
        if faces:
            unlike = [photo for photo in vetting.kept if is_unlike(photo.description, faces)]
            vetting.refuse(unlike, "the face is not the one enrolled for this person: check the name")
        if vetting.kept:
            odd = odd_ones_out(faces + _faces_in(vetting.kept))
            others = [vetting.kept[index - len(faces)] for index in odd if index >= len(faces)]
            vetting.refuse(others, "the photos do not all show one person: keep only this person's")
        self._hold_unmatched(vetting, person, faces, confirmed)
        if vetting.kept:
            holder = self._duplicates.duplicate_of(_faces_in(vetting.kept))
            if holder not in (None, person.id):
                vetting.refuse(vetting.kept, self._enrolled_as(holder))
        return vetting

    def add_photos(self, person: int, vetted: Sequence[Photo]) -> None:
        if vetted:
            require_consent(people.get_person(self.store, person))  # it may have gone since the vetting
        for photo in vetted:
            sample = samples.StoredSample(
                person=person,
                origin="enrolment",
                taken_at=time.time(),
                features=photo.description.feature_set,
                description=photo.description.to_bytes(),
                digest=photo.digest,
            )
            samples.add_sample(self.store, sample, msgspec.msgpack.encode(photo.crop), self.actor)
        if vetted:
            self._duplicates.add(person, _faces_in(vetted))

    def preview_photos(self, person: Person, vetted: Sequence[Photo]) -> None:
        """Stores nothing, but vets later photos as if these had been added."""
        if vetted:
            stand_in = person.id or -1 - len(self._previewed)
            self._previewed[stand_in] = person.name
            self._duplicates.add(stand_in, _faces_in(vetted))

    @cached_property
    def _duplicates(self) -> DuplicateFinder:
        return DuplicateFinder(site_model(self.store), site_samples(self.store, self.features))

    def _is_shown(
        self, person: Person, photos: Sequence[Photo]
    ) -> Literal["yes", "no", "perhaps", "no faces to compare"]:
        """A name in common proves nothing: taking a namesake for them would hand over their access."""
        enrolled = enrolled_samples(self.store, self.features, person.id)
        if not enrolled or not photos:
            return "no faces to compare"
        if sum(map(recognizer_of(enrolled), _faces_in(photos))) * 2 >= len(photos):
            return "yes"
        faces = [sample.description for sample in enrolled]
        return "no" if all(is_unlike(face, faces) for face in _faces_in(photos)) else "perhaps"

    def _hold_unmatched(
        self, vetting: Vetting, person: Person, faces: Sequence[Description], confirmed: Collection[bytes]
    ) -> None:
        """Two people under one name would both get in, and look-alikes pass the checks before this one."""
        doubtful = [
            vetting.kept[place] for place in unmatched(_faces_in(vetting.kept), faces, self._false_grant_rate)
        ]
        held = [photo for photo in doubtful if photo.digest not in confirmed]
        vetting.refuse(held, _HELD)
        others = (self._enrolled_photo(person) if held and faces else vetting.kept) or held
        for photo in held:
            least_alike = min(others, key=lambda other: likeness_to(other.description, [photo.description]))
            vetting.held.append((photo, least_alike))

    def _enrolled_photo(self, person: Person) -> list[Photo]:
        first = enrolled_samples(self.store, self.features, person.id)[0]
        crop = samples.crop_of(self.store, first.id)
        return [Photo("Enrolled already", unpacked(crop), first.description, b"")] if crop else []

    def _drop_known_files(self, vetting: Vetting, person: Person) -> None:
        for photo in list(vetting.kept):
            owner = samples.owner_of_photo(self.store, photo.digest)
            if owner == person.id:
                vetting.already += 1
                vetting.kept.remove(photo)
            elif owner:
                vetting.refuse([photo], self._enrolled_as(owner))

    def _enrolled_as(self, holder: int | None) -> str:
        name = self._previewed.get(holder or 0) or people.names_of(self.store, [holder]).get(holder)
        return f'this face is already enrolled as "{name}": add the photos to that person instead'


def _faces_in(photos: Sequence[Photo]) -> list[Description]:
    return [photo.description for photo in photos]
