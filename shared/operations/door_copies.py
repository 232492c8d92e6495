"""Makes the copy from which a node decides while it is cut off, and says which copies are out of date."""

import re
import time
from collections import defaultdict

from msgspec.structs import replace

from shared.access.rules import Group, PersonStatus, Rule
from shared.messages.offline import CopiedPerson, DoorCopy
from shared.operations.rulings import person_status, policy_of
from shared.store.database import Store
from shared.store.site import access, readers
from shared.store.site.doors import Door, door_names
from shared.store.site.holidays import holiday_days
from shared.store.site.lockdown import is_locked_down
from shared.store.site.settings import read_site

PATIENCE_SECONDS = 10.0  # a node that is in touch has heard of a change by then


def decides_offline(store: Store, door: Door) -> bool:
    usable = door.offline_hours and door.lock_node and door.wiring.lock != "osdp-panel"
    return bool(usable and readers.all_readers(store, door.id))


def copy_of(store: Store, door: Door) -> DoorCopy:
    """It holds only what can count at this door with no face: a stolen node gives away no more."""
    statuses = {person.id: person_status(store, person) for person in readers.people_admitted(store, door.id)}
    credentials = [
        credential
        for credential in readers.credentials_admitted(store, door.id)
        if credential.state != "returned"
        and (credential.kind == "badge" or _pin_counts(statuses[credential.person], door))
    ]
    groups = defaultdict(list)
    for person, group in readers.memberships_at(store, door.id):
        groups[person].append(group)
    holders = sorted({credential.person for credential in credentials})
    rules = [_without_names(rule) for rule in access.all_rules(store) if rule.door == door.id]
    return DoorCopy(
        door=door.id,
        hours=door.offline_hours,
        policy=policy_of(door),
        lockdown=is_locked_down(store.home, door.id),
        zone=read_site(store).time_zone,
        holidays=list(holiday_days(store)),
        rules=[*rules, access.pass_rule(door.id)],
        people={person: CopiedPerson(statuses[person], tuple(groups[person])) for person in holders},
        credentials=credentials,
        salts={kind: store.home.secret(kind) for kind in sorted({one.kind for one in credentials})},
    )


def with_names(store: Store, rule: str) -> str:
    """Puts the names of groups and schedules back into the words of a node's ruling."""
    names = {f"<group {one.id}>": one.name for one in access.all_groups(store)}
    names |= {f"<schedule {one.id}>": one.name for one in access.all_schedules(store)}
    return re.sub(r"<(\w+) \d+>", lambda found: names.get(found[0], f"a removed {found[1]}"), rule)


def stale_doors(store: Store) -> list[tuple[str, readers.StaleCopy]]:
    """Returns the doors, by name, where a badge that was withdrawn may still work."""
    stale = readers.stale_copies(store, time.time(), PATIENCE_SECONDS)
    names = door_names(store) if stale else {}
    return [(names.get(copy.door, "A removed door"), copy) for copy in stale]


def stale_in_words(store: Store, copy: readers.StaleCopy) -> str:
    site = read_site(store)
    since, until = (f"{site.local(at):%Y-%m-%d %H:%M}" for at in (copy.since, copy.expires_at))
    node = "its node" if copy.node_name else "its removed node"
    return (
        f"{node} has heard of no change since {since}:"
        f" a badge or PIN that was withdrawn since may open it until {until}"
    )


def _pin_counts(status: PersonStatus, door: Door) -> bool:
    return status.declines_face or (door.mode == "face-and-code" and not status.has_face)


def _without_names(rule: Rule) -> Rule:
    schedule = rule.schedule and replace(rule.schedule, name=f"<schedule {rule.schedule.id}>")
    return replace(rule, group=Group(id=rule.group.id, name=f"<group {rule.group.id}>"), schedule=schedule)
