"""Reads what the rules need from the database, for a live decision or a what-if."""

from recognizer.decide.modes import Proof, rule_on
from recognizer.decide.rules import AccessContext, Ruling, denied
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.people.people import Person, find_person
from shared.store.site import access
from shared.store.site.doors import Door
from shared.store.site.lockdown import is_locked_down
from shared.store.site.settings import read_site


def standing_of(store: Store, person: Person, door: Door, at: float) -> AccessContext:
    return AccessContext(
        person=person,
        door=door,
        rules=access.rules_for(store, person.id, door.id),
        holidays=access.all_holidays(store),
        lockdown=is_locked_down(store.home, door.id),
        moment=read_site(store).local(at),
    )


def ruling_for(store: Store, person: int | None, door: Door, proof: Proof, at: float) -> Ruling:
    found = find_person(store, person)
    return rule_on(proof, standing_of(store, found, door, at)) if found else denied(Reason.UNKNOWN)


def explain_access(store: Store, person: Person, door: Door, at: float) -> Ruling:
    """What would come of this person walking up: showing their face, or their badge if they decline that."""
    live = Proof.LIVE if read_site(store).features_in_use == "learned" else Proof.FACE
    proof = Proof.BADGE if person.declines_face else Proof.FACE | live
    return rule_on(proof, standing_of(store, person, door, at))
