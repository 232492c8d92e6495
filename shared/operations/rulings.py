"""Reads what the access rules need from the database, for a live decision or a what-if."""

from functools import cache

from shared.access.modes import Proof, best_ruling, face_proof, rule_on_staff
from shared.access.rules import AccessContext, DoorPolicy, PersonStatus, Ruling
from shared.access.steps import Situation
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log.entries import unfinished_entries
from shared.store.maintenance.clock import doubted_since
from shared.store.people.credentials import credentials_of
from shared.store.people.people import Person, find_person
from shared.store.people.samples import has_photos
from shared.store.site import access
from shared.store.site.doors import Door
from shared.store.site.holidays import holiday_days
from shared.store.site.lockdown import is_locked_down
from shared.store.site.settings import read_site


def policy_of(door: Door) -> DoorPolicy:
    return DoorPolicy(mode=door.mode, real_lock=door.wiring.real_lock, liveness_waived=door.liveness_waived)


def person_status(store: Store, person: Person) -> PersonStatus:
    return PersonStatus(
        suspended=person.suspended,
        starts=person.starts,
        ends=person.ends,
        has_face=not person.declines_face and has_photos(store, person.id),
        declines_face=person.declines_face,
    )


def access_context(store: Store, person: Person, door: Door, at: float) -> AccessContext:
    site, doubted = read_site(store), doubted_since(store)
    return AccessContext(
        status=person_status(store, person),
        door=policy_of(door),
        rules=access.rules_for(store, person.id, door.id),
        holidays=frozenset(holiday_days(store, site.local(at).date())),
        lockdown=is_locked_down(store.home, door.id),
        moment=site.local(at),
        doubted_since=None if doubted is None else site.local(doubted),
    )


def situation_at(store: Store, door: Door, at: float) -> Situation:
    @cache
    def context_of(person: int) -> AccessContext | None:
        found = find_person(store, person)
        return access_context(store, found, door, at) if found else None

    return Situation(door.id, at, unfinished_entries(store), context_of)


def ruling_for_staff(store: Store, door: Door, reason: Reason) -> Ruling:
    return rule_on_staff(policy_of(door), is_locked_down(store.home, door.id), reason)


def explain_access(store: Store, person: Person, door: Door, at: float) -> Ruling:
    """Says what would come of this person walking up with what they really have: a photo, badge or PIN."""
    context, able = access_context(store, person, door, at), Proof(0)
    if context.status.has_face:
        able |= face_proof(live=read_site(store).features_in_use == "learned")
    for credential in credentials_of(store, person.id):
        if credential.is_valid_at(context.moment):
            able |= Proof.PIN if credential.kind == "pin" else Proof.BADGE
    return best_ruling(able, context)
