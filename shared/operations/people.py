"""Adds and changes people. Commands, pages, the API and import all come through here."""

import time
from collections.abc import Collection, Mapping
from typing import Any

from msgspec.structs import replace

from shared.access.validity import check_period, end_text, is_earlier_end, is_later_start, start_text
from shared.consent import is_consent_note
from shared.errors import NotFound, Refusal
from shared.operations.credentials import pin_digest, set_only_badge, set_pin
from shared.operations.edits import Edit
from shared.store.database import Store, columns_of
from shared.store.log import audit
from shared.store.names import clean_name, folded
from shared.store.people import credentials, passes, people, samples, taken_away
from shared.store.people.people import Person
from shared.store.site.access import all_groups
from shared.store.site.settings import read_site

LONGEST_CONSENT = 2000
_ONLY_A_VISITOR = "a visitor is erased with their pass, so they cannot have that: add them as a person"
_CHANGED_AT_ONCE = 50
_MEMBERSHIP = ("groups", "join", "leave")
_LABELS = {"starts": "first day", "ends": "last day", "declines_face": "declines face recognition"}


def person_fields(store: Store, person: Person) -> dict[str, Any]:
    """Returns the fields that staff edit. A PIN or badge is never shown."""
    return columns_of(person, "id", "consent_at") | {"groups": people.groups_of(store, person.id)}


def default_groups(store: Store) -> list[int]:
    default = read_site(store).default_group
    return [group.id for group in all_groups(store) if group.id == default]


def add_person(
    store: Store,
    person: Person,
    groups: Collection[int] | None,
    actor: str,
    *,
    pin: str | None = None,
    badge: str | None = None,
    namesake: bool = False,
) -> Person:
    """With None for their groups, they join the site's default group.

    Someone with another's name needs a staff id, unless `namesake` says that the two can be told apart.
    """
    digest = None if pin is None else pin_digest(store.home, pin)
    with store.write():
        person = check_person(store, replace(person, id=0, consent_at=time.time()))
        if not namesake:
            _refuse_namesake(store, person)
        person = people.write_person(store, person)
        _write_groups(store, person.id, default_groups(store) if groups is None else groups)
        audit.record(
            store, actor, "added", "person", person.id, audit.differences(None, _audited(store, person))
        )
        set_pin(store, person.id, digest, actor)
        set_only_badge(store, person.id, badge, actor)
    return person


def change_person(store: Store, person: int, edit: Edit, actor: str) -> Person:
    """Takes the values of `person_fields`, and these as well:

    `join` and `leave` are groups to add and to remove. `pin` and `badge` are text that replaces what the
    person has, or None to remove it.
    """
    values = dict(edit.values)
    codes = {kind: values.pop(kind) for kind in ("pin", "badge") if kind in values}
    membership: dict[str, Any] = {key: values.pop(key) for key in _MEMBERSHIP if key in values}
    digest = None if codes.get("pin") is None else pin_digest(store.home, codes["pin"])
    with store.write():
        before = people.get_person(store, person)
        audited = _audited(store, before)
        changes = Edit(values, edit.shown).changes(person_fields(store, before), _LABELS)
        after = people.write_person(store, changed_person(store, before, changes))
        groups = people.groups_of(store, person)
        _write_groups(store, person, _groups_after(groups, membership, edit.shown))
        _remember_taken(store, before, after, groups)
        audit.record_change(store, actor, "person", person, audited, _audited(store, after))
        if "pin" in codes:
            set_pin(store, person, digest, actor)
        if "badge" in codes:
            set_only_badge(store, person, codes["badge"], actor)
        if after.declines_face != before.declines_face:
            _follow_consent(store, after, actor)
    return after


def change_people(store: Store, chosen: Collection[int], values: Mapping[str, Any], actor: str) -> int:
    """Makes one change to many people, and returns how many it changed. All are checked first."""
    persons = [people.get_person(store, person) for person in dict.fromkeys(chosen)]
    fields = {name: value for name, value in values.items() if name not in _MEMBERSHIP}
    for person in persons:
        try:
            changed_person(store, person, fields)
            _check_groups(store, person.id, [*values.get("groups", ()), *values.get("join", ())])
        except Refusal as refusal:
            raise Refusal(f"nobody was changed, because of {person.name}: {refusal}") from refusal
    changed = 0
    for start in range(0, len(persons), _CHANGED_AT_ONCE):  # one long transaction would hold up the doors
        with store.write():
            for person in persons[start : start + _CHANGED_AT_ONCE]:
                revision = audit.revision(store)
                change_person(store, person.id, Edit(values), actor)
                changed += audit.revision(store) != revision
        store.give_way()
    return changed


def changed_person(store: Store, before: Person, changes: Mapping[str, Any]) -> Person:
    """Returns the person as these changes would leave them, and saves nothing."""
    after = check_person(store, replace(before, **changes))
    if passes.is_visitor(store, before.id):
        if after.staff_id or not after.declines_face or not after.ends:
            raise Refusal(_ONLY_A_VISITOR)
    elif folded(after.name) != folded(before.name) or (before.staff_id and not after.staff_id):
        _refuse_namesake(store, after)
    if after.consent != before.consent:
        after = replace(after, consent_at=time.time())
    if not after.declines_face and samples.has_photos(store, after.id):
        if before.declines_face:
            require_consent(after)
        elif after.consent != before.consent and not is_consent_note(after.consent):
            after = replace(after, declines_face=True)
    return after


def check_person(store: Store, person: Person) -> Person:
    """Returns the person as they would be saved, or raises the refusal that saving them would bring."""
    consent, staff_id = person.consent.strip(), (person.staff_id or "").strip()
    if len(consent) > LONGEST_CONSENT:
        raise Refusal(f"a consent note can have at most {LONGEST_CONSENT} characters")
    check_period(person.starts, person.ends)
    holder = people.person_with_staff_id(store, staff_id) if staff_id else None
    if holder and holder.id != person.id:
        raise Refusal(f'someone else has the staff id "{staff_id}"')
    staff_id = staff_id and clean_name(staff_id)
    return replace(person, name=clean_name(person.name), consent=consent, staff_id=staff_id or None)


def require_consent(person: Person) -> None:
    """No face is stored or used without a clear yes."""
    if person.declines_face:
        raise Refusal("this person has declined face recognition")
    if not person.consent.strip():
        raise Refusal("a note of the person's consent is needed before their face is used")
    if not is_consent_note(person.consent):
        raise Refusal(
            f'the consent note "{person.consent[:60]}" is not a clear yes: once they have agreed, write how,'
            ' such as "signed form"'
        )


def remove_photo(store: Store, person: int, photo: int, actor: str) -> None:
    with store.write():
        digests = {sample.id: sample.digest for sample in samples.samples_of(store, person)}
        if photo not in digests:
            raise NotFound("there is no such photo")
        samples.remove_sample(store, photo, actor)
        if digest := digests[photo]:
            taken_away.remember_taken(store, person, taken_away.photo_key(digest))
            taken_away.bar_name(store, people.get_person(store, person))


def _refuse_namesake(store: Store, person: Person) -> None:
    if not person.staff_id and any(
        other.id != person.id for other in people.people_named(store, person.name)
    ):
        raise Refusal(f'someone is named "{person.name}" already: if this is another person, give a staff id')


def _groups_after(
    current: Collection[int], membership: Mapping[str, Collection[int]], shown: Mapping[str, Any]
) -> set[int]:
    """A form's ticks count only where they differ from those that it showed."""
    known = set(shown.get("groups", current))
    wanted = set(membership.get("groups", known))
    joined, left = (wanted - known).union(membership.get("join", ())), (known - wanted)
    return (set(current) | joined) - left - set(membership.get("leave", ()))


def _check_groups(store: Store, person: int, groups: Collection[int]) -> None:
    if not set(groups) <= {group.id for group in all_groups(store)}:
        raise Refusal("there is no such group")
    if groups and passes.is_visitor(store, person):
        raise Refusal(_ONLY_A_VISITOR)


def _write_groups(store: Store, person: int, groups: Collection[int]) -> None:
    _check_groups(store, person, groups)
    people.write_groups(store, person, groups)


def _remember_taken(store: Store, before: Person, after: Person, groups_before: Collection[int]) -> None:
    taken = [taken_away.group_key(group) for group in {*groups_before} - {*people.groups_of(store, after.id)}]
    if is_later_start(after.starts, before.starts):
        taken.append(taken_away.START)
    if is_earlier_end(after.ends, before.ends):
        taken.append(taken_away.END)
    for what in taken:
        taken_away.remember_taken(store, after.id, what)
    if taken or after.suspended > before.suspended or after.declines_face > before.declines_face:
        taken_away.bar_name(store, after)


def _follow_consent(store: Store, person: Person, actor: str) -> None:
    if samples.has_photos(store, person.id):
        audit.record(store, actor, "stopped" if person.declines_face else "resumed", "face", person.id)
    # Their PIN now has to identify them by itself, so it goes if it is someone else's too.
    pins = credentials.credentials_of(store, person.id, "pin")
    if person.declines_face and pins and credentials.pin_is_taken(store, pins[0]):
        set_pin(store, person.id, None, actor)


def _audited(store: Store, person: Person) -> dict[str, object]:
    return {
        "name": audit.Private(person.name),
        "staff_id": audit.Private(person.staff_id),
        "consent": audit.Private(person.consent),
        "declines_face": person.declines_face,
        "suspended": person.suspended,
        "starts": start_text(person.starts),
        "ends": end_text(person.ends),
        "groups": people.group_names_of(store, person.id),
    }
