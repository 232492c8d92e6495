"""People, their photos and their groups."""

from datetime import date, datetime
from typing import Annotated, Any

import msgspec
from flask import abort
from msgspec import UNSET, Meta, UnsetType
from werkzeug.datastructures import FileStorage

from dashboard.api.endpoints import Id, Jpeg, Rows, Sent, endpoint, existing, token_actor
from dashboard.context import current_store
from dashboard.faces import enrol_uploads
from dashboard.integrations.records import utc
from recognizer.people.erase import Erased, erase_person
from recognizer.people.photos import RefusedPhoto, picture_of
from shared.errors import Refusal
from shared.store.people import people, samples
from shared.store.people.directory import search_people
from shared.store.people.people import Person
from shared.store.site.access import Group, all_groups


class PersonRecord(msgspec.Struct):
    id: int
    name: str
    staff_id: str | None
    consent: str
    consent_at: datetime
    declines_face: bool
    suspended: bool
    starts: date | None
    ends: Annotated[date | None, Meta(description="The last day with access.")]
    has_pin: bool
    has_badge: bool
    groups: list[int]
    photos: Annotated[list[int], Meta(description="The enrolment photos.")]


class PeopleFound(msgspec.Struct):
    people: list[PersonRecord]
    more: bool


class PeopleQuery(Sent, kw_only=True):
    search: Annotated[str, Meta(description="Words of a name, or a whole staff id.")] = ""
    group: Id | None = None
    page: Annotated[int, Meta(ge=1, le=1_000_000)] = 1
    limit: Rows = 50


class PersonChange(Sent, kw_only=True):
    """What is left out stays as it is. Null clears a field."""

    name: str | UnsetType = UNSET
    staff_id: str | UnsetType | None = UNSET
    consent: str | UnsetType = UNSET
    declines_face: bool | UnsetType = UNSET
    suspended: bool | UnsetType = UNSET
    starts: date | UnsetType | None = UNSET
    ends: date | UnsetType | None = UNSET
    pin: str | UnsetType | None = UNSET
    badge: str | UnsetType | None = UNSET
    groups: list[Id] | UnsetType = UNSET


class NewPerson(PersonChange, kw_only=True):
    """Needs a note of consent, unless they decline the face. Without `groups` they join the default one."""

    name: str


class PhotosAdded(msgspec.Struct):
    added: int
    already: Annotated[int, Meta(description="Photos that the person had before.")]
    refused: list[RefusedPhoto]


@endpoint("GET", "/groups", "people:read")
def list_groups() -> list[Group]:
    """List the groups."""
    return all_groups(current_store())


@endpoint("GET", "/people", "people:read")
def list_people(query: PeopleQuery) -> PeopleFound:
    """Search people, in order of name."""
    found = search_people(current_store(), query.search, query.group, query.page, query.limit)
    return PeopleFound([_record(listed.person) for listed in found.people], found.more)


@endpoint("POST", "/people", "people:write", status=201)
def add_person(body: NewPerson) -> PersonRecord:
    """Add a person, whose photos can follow."""
    groups = None if body.groups is UNSET else body.groups
    return _record(people.add_person(current_store(), Person(**_fields(body)), groups, token_actor()))


@endpoint("GET", "/people/<int:person>", "people:read")
def get_person(person: int) -> PersonRecord:
    """Get one person."""
    return _record(_person(person))


@endpoint("PATCH", "/people/<int:person>", "people:write")
def change_person(person: int, body: PersonChange) -> PersonRecord:
    """Change a person. A suspension holds from the next decision on."""
    store, changes = current_store(), _fields(body)  # hashing a PIN is too slow for inside the transaction
    with store.write():
        saved = people.save_person(store, msgspec.structs.replace(_person(person), **changes), token_actor())
        if body.groups is not UNSET:
            people.set_groups(store, person, body.groups, token_actor())
    return _record(saved)


@endpoint("DELETE", "/people/<int:person>", "people:write")
def erase(person: int) -> Erased:
    """Erase a person from photos, pictures, models and nightly backups. It cannot be undone."""
    return erase_person(current_store(), _person(person).id, token_actor())


@endpoint("DELETE", "/people/<int:person>/face", "people:write")
def erase_face(person: int) -> Erased:
    """Erase only the face, and keep the badge and PIN. It cannot be undone."""
    return erase_person(current_store(), _person(person).id, token_actor(), face_only=True)


@endpoint("POST", "/people/<int:person>/photos", "people:write")
def add_photos(person: int, photos: list[FileStorage]) -> PhotosAdded:
    """Enrol photos. The good ones are kept and the others named; if none is good, the answer is 422."""
    files = [(file, None) for file in photos]
    enrolment = enrol_uploads(current_store(), token_actor(), _person(person), files)
    refused = enrolment.refused
    if enrolment.person is None:
        raise Refusal("no photo was added. " + "; ".join(f"{one.label}: {one.cause}" for one in refused))
    return PhotosAdded(enrolment.added, enrolment.already, refused)


@endpoint("GET", "/people/<int:person>/photos/<int:photo>", "pictures:read")
def get_photo(person: int, photo: int) -> Jpeg:
    """Get an enrolment photo, as it is stored: cut to the face and its surroundings."""
    _require_photo(person, photo)
    return Jpeg(picture_of(existing(samples.crop_of(current_store(), photo))))


@endpoint("DELETE", "/people/<int:person>/photos/<int:photo>", "people:write", status=204)
def remove_photo(person: int, photo: int) -> None:
    """Remove an enrolment photo."""
    _require_photo(person, photo)
    samples.remove_sample(current_store(), photo, token_actor())


def _person(person: int) -> Person:
    return existing(people.find_person(current_store(), person))


def _photos_of(person: int) -> list[int]:
    return [one.id for one in samples.samples_of(current_store(), person) if one.origin == "enrolment"]


def _require_photo(person: int, photo: int) -> None:
    if photo not in _photos_of(person):
        abort(404)


def _fields(change: PersonChange) -> dict[str, Any]:
    sent = msgspec.structs.asdict(change)
    fields = {name: value for name, value in sent.items() if value is not UNSET and name != "groups"}
    for kind in ("pin", "badge"):
        if fields.get(kind) is not None:
            fields[kind] = people.new_code(current_store().home, kind, fields[kind])
    return fields


def _record(person: Person) -> PersonRecord:
    return PersonRecord(
        id=person.id,
        name=person.name,
        staff_id=person.staff_id,
        consent=person.consent,
        consent_at=utc(person.consent_at),
        declines_face=person.declines_face,
        suspended=person.suspended,
        starts=person.starts,
        ends=person.ends,
        has_pin=person.pin is not None,
        has_badge=person.badge is not None,
        groups=people.groups_of(current_store(), person.id),
        photos=_photos_of(person.id),
    )
