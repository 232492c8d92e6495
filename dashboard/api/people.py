"""People, their photos and their groups."""

from datetime import datetime
from typing import Annotated, Any

import msgspec
from flask import abort
from msgspec import UNSET, Meta, UnsetType
from werkzeug.datastructures import FileStorage

from dashboard.api.endpoints import Id, Jpeg, Rows, Sent, endpoint, existing, token_actor
from dashboard.context import current_site, current_store
from dashboard.faces import read_uploads
from dashboard.integrations.records import utc
from recognizer.people.enrol import Enroller
from recognizer.people.erase import erase_person
from recognizer.people.photos import RefusedPhoto, picture_of
from shared.access.rules import Group
from shared.access.validity import end_text, start_text
from shared.dates import parse_end, parse_start
from shared.errors import Refusal
from shared.operations import people as operations
from shared.operations.edits import Edit
from shared.operations.erasure import Erased
from shared.store.people import people, samples
from shared.store.people.credentials import active_credentials
from shared.store.people.directory import search_people
from shared.store.people.people import Person
from shared.store.site.access import all_groups

Bound = Annotated[
    str,
    Meta(
        pattern=r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:[\d.]+)?(Z|[+-]\d\d:?\d\d)?)?$",
        description="A whole day, or a time such as 2030-01-07 14:00. It is on the site's clock.",
    ),
]
MOST_CHANGED = 10_000


class PersonRecord(msgspec.Struct):
    id: int
    name: str
    staff_id: str | None
    consent: str
    consent_at: datetime
    declines_face: bool
    suspended: bool
    starts: Bound | None
    ends: Bound | None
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


class AccessChange(Sent, kw_only=True):
    suspended: bool | UnsetType = UNSET
    starts: Bound | UnsetType | None = UNSET
    ends: Bound | UnsetType | None = UNSET
    groups: list[Id] | UnsetType = UNSET


class PersonChange(AccessChange, kw_only=True):
    """What is left out stays as it is. Null clears a field. `badge` replaces all their badges."""

    name: str | UnsetType = UNSET
    staff_id: str | UnsetType | None = UNSET
    consent: str | UnsetType = UNSET
    declines_face: bool | UnsetType = UNSET
    pin: str | UnsetType | None = UNSET
    badge: str | UnsetType | None = UNSET


class PeopleChange(AccessChange, kw_only=True):
    people: Annotated[list[Id], Meta(min_length=1, max_length=MOST_CHANGED)]
    join: Annotated[list[Id], Meta(description="Groups to add to those that they have.")] | UnsetType = UNSET
    leave: Annotated[list[Id], Meta(description="Groups to remove.")] | UnsetType = UNSET


class PeopleChanged(msgspec.Struct):
    changed: int


class PhotosQuery(Sent, kw_only=True):
    same_person: Annotated[bool, Meta(description="Someone has confirmed the photos that were held.")] = False


class NewPerson(PersonChange, kw_only=True):
    """Photos need a note of consent. Without `groups` they join the default one."""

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
    values = with_bounds(body.fields())
    groups, pin, badge = (values.pop(key, None) for key in ("groups", "pin", "badge"))
    added = operations.add_person(
        current_store(), Person(**values), groups, token_actor(), pin=pin, badge=badge
    )
    return _record(added)


@endpoint("PATCH", "/people", "people:write")
def change_people(body: PeopleChange) -> PeopleChanged:
    """Change many people at once. If one is refused, nobody is changed."""
    values = with_bounds(body.fields())
    return PeopleChanged(
        operations.change_people(current_store(), values.pop("people"), values, token_actor())
    )


@endpoint("GET", "/people/<int:person>", "people:read")
def get_person(person: int) -> PersonRecord:
    """Get one person."""
    return _record(_person(person))


@endpoint("PATCH", "/people/<int:person>", "people:write")
def change_person(person: int, body: PersonChange) -> PersonRecord:
    """Change a person. A suspension holds from the next decision on."""
    return _change(person, with_bounds(body.fields()))


@endpoint("PUT", "/people/<int:person>/groups/<int:group>", "people:write")
def join_group(person: int, group: int) -> PersonRecord:
    """Add a person to one group, and keep their others."""
    return _change(person, {"join": [group]})


@endpoint("DELETE", "/people/<int:person>/groups/<int:group>", "people:write")
def leave_group(person: int, group: int) -> PersonRecord:
    """Remove a person from one group."""
    return _change(person, {"leave": [group]})


@endpoint("DELETE", "/people/<int:person>", "people:write")
def erase(person: int) -> Erased:
    """Erase a person from photos, pictures, models and nightly backups. It cannot be undone."""
    return erase_person(current_store(), _person(person).id, token_actor())


@endpoint("DELETE", "/people/<int:person>/face", "people:write")
def erase_face(person: int) -> Erased:
    """Erase only the face, and keep the badge and PIN. It cannot be undone."""
    return erase_person(current_store(), _person(person).id, token_actor(), face_only=True)


@endpoint("POST", "/people/<int:person>/photos", "people:write")
def add_photos(person: int, photos: list[FileStorage], query: PhotosQuery) -> PhotosAdded:
    """Enrol photos. The good ones are kept and the others named; if none is good, the answer is 422."""
    store, owner = current_store(), _person(person)
    album, enroller = read_uploads(store, [(file, None) for file in photos]), Enroller(store, token_actor())
    confirmed = [photo.digest for photo in album.photos if query.same_person]
    enrolment = enroller.save(owner, enroller.vet(owner, album.photos, confirmed))
    refused = album.refused + enrolment.refused
    if enrolment.person is None:
        causes = "; ".join(f"{one.label}: {one.cause}" for one in refused)
        if any(one.held for one in refused):
            causes += ". Once someone has confirmed that it is them, send it again with ?same_person=true"
        raise Refusal(f"no photo was added. {causes}")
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
    operations.remove_photo(current_store(), person, photo, token_actor())


def with_bounds(values: dict[str, Any]) -> dict[str, Any]:
    """Returns the values with their start and end read as times on the site's clock."""
    readers = {"starts": parse_start, "ends": parse_end}
    zone = current_site().zone
    return values | {name: read(values[name], zone) for name, read in readers.items() if values.get(name)}


def _change(person: int, values: dict[str, Any]) -> PersonRecord:
    return _record(operations.change_person(current_store(), person, Edit(values), token_actor()))


def _person(person: int) -> Person:
    return existing(people.find_person(current_store(), person))


def _photos_of(person: int) -> list[int]:
    return [one.id for one in samples.samples_of(current_store(), person) if one.origin == "enrolment"]


def _require_photo(person: int, photo: int) -> None:
    if photo not in _photos_of(person):
        abort(404)


def _record(person: Person) -> PersonRecord:
    return PersonRecord(
        id=person.id,
        name=person.name,
        staff_id=person.staff_id,
        consent=person.consent,
        consent_at=utc(person.consent_at),
        declines_face=person.declines_face,
        suspended=person.suspended,
        starts=start_text(person.starts),
        ends=end_text(person.ends),
        has_pin=bool(active_credentials(current_store(), person.id, "pin")),
        has_badge=bool(active_credentials(current_store(), person.id, "badge")),
        groups=people.groups_of(current_store(), person.id),
        photos=_photos_of(person.id),
    )
