"""Issues and ends visitors' passes. A pass needs no face, and is erased some days after its end."""

import secrets
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

import msgspec

from shared.access.validity import end_of, end_text, has_ended, has_started, is_earlier_end, start_text
from shared.errors import Refusal
from shared.operations.credentials import add_badge, change_credential, pin_digest, set_pin
from shared.operations.edits import Edit
from shared.operations.erasure import erase_people
from shared.operations.people import add_person, change_person
from shared.store.database import Store
from shared.store.log import audit
from shared.store.maintenance.clock import doubted_since
from shared.store.people import credentials, passes
from shared.store.people.passes import VisitorPass
from shared.store.people.people import Person, get_person
from shared.store.site.doors import Door, get_door
from shared.store.site.settings import read_site

LONGEST_PASS = timedelta(days=92)
# A pass's PIN opens a door by itself, so it is longer than the shortest that staff may choose.
_PIN_DIGITS = 8

PassState = Literal["waiting", "valid", "ended"]


class NewPass(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    host: int
    doors: list[int]
    starts: datetime | None = None  # now, unless it is given
    ends: datetime | None = None  # the end of its first day, unless it is given
    card: str | None = None  # the number of a card to lend
    pin: bool | None = None  # unless it is given, there is a PIN if there is no card


class IssuedPass(NamedTuple):
    visitor_pass: VisitorPass
    pin: str | None  # it cannot be shown again


def issue_pass(store: Store, wanted: NewPass, actor: str, *, any_door: bool = False) -> IssuedPass:
    """Only an administrator may choose `any_door`. Others keep to the doors that are open to visitors."""
    now = _now(store)
    starts = wanted.starts or now.replace(second=0, microsecond=0, tzinfo=None)
    visitor = Person(
        name=wanted.name, declines_face=True, starts=starts, ends=wanted.ends or end_of(starts.date())
    )
    has_pin = wanted.card is None if wanted.pin is None else wanted.pin
    pin, digest = _new_pin(store) if has_pin else (None, None)
    with store.write():
        doors = [get_door(store, door) for door in dict.fromkeys(wanted.doors)]
        _check_dates(visitor, now)
        _check_host(store, get_person(store, wanted.host), now)
        _check_doors(store, doors, any_door, codes=has_pin + (wanted.card is not None))
        visitor = add_person(store, visitor, [], actor, namesake=True)
        passes.write_pass(store, visitor.id, wanted.host, wanted.doors)
        detail = f"host: person {wanted.host}; doors: {', '.join(door.name for door in doors)}"
        audit.record(store, actor, "issued a pass to", "person", visitor.id, detail)
        set_pin(store, visitor.id, digest, actor)
        if wanted.card is not None:
            _take_back_from_ended_pass(store, wanted.card, now, actor)
            add_badge(store, visitor.id, wanted.card, actor)
        return IssuedPass(passes.get_pass(store, visitor.id), pin)


def end_pass(store: Store, visitor: int, actor: str) -> VisitorPass:
    """The visitor is also suspended, so that no clock can make the pass valid again."""
    with store.write():
        person, now = passes.get_pass(store, visitor).visitor, _now(store).replace(tzinfo=None)
        values: dict[str, object] = {"suspended": True}
        if is_earlier_end(now, person.ends):
            values |= {
                "ends": now,
                "starts": person.starts if person.starts and person.starts < now else None,
            }
        change_person(store, visitor, Edit(values), actor)
        return passes.get_pass(store, visitor)


def mark_loaned_card(
    store: Store, visitor: int, state: Literal["returned", "lost"], actor: str
) -> VisitorPass:
    with store.write():
        card = passes.get_pass(store, visitor).card
        if card is None or card.state == "returned":
            raise Refusal("this visitor has no card on loan")
        change_credential(store, card.id, Edit({"state": state}), actor)
        return passes.get_pass(store, visitor)


def set_visitor_doors(store: Store, doors: Collection[int], actor: str) -> None:
    """Chooses the doors for which reception may issue passes. Passes that are issued keep their doors."""
    with store.write():
        before = [get_door(store, door).name for door in passes.visitor_doors(store)]
        after = [get_door(store, door).name for door in sorted(set(doors))]
        passes.write_visitor_doors(store, doors)
        audit.record_change(
            store, actor, "site", "", {"doors for visitors": before}, {"doors for visitors": after}
        )


def erase_old_passes(store: Store, actor: str) -> None:
    """A clock that has jumped erases nothing."""
    kept_from = _now(store).replace(tzinfo=None) - timedelta(days=read_site(store).keep_visitors_days)
    if doubted_since(store) is None and (visitors := passes.passes_ended_before(store, kept_from)):
        erase_people(store, visitors, lambda *_: None, actor)


def state_of(visitor_pass: VisitorPass, now: datetime) -> PassState:
    visitor = visitor_pass.visitor
    if visitor.suspended or has_ended(visitor.ends, now):
        return "ended"
    return "valid" if has_started(visitor.starts, now) else "waiting"


def pass_record(store: Store, shown: VisitorPass) -> dict[str, Any]:
    return {
        "id": shown.visitor.id,
        "name": shown.visitor.name,
        "host": shown.host and shown.host.id,
        "doors": shown.doors,
        "starts": start_text(shown.visitor.starts),
        "ends": end_text(shown.visitor.ends),
        "state": state_of(shown, _now(store)),
        "card": shown.card and shown.card.state,
    }


def _now(store: Store) -> datetime:
    return read_site(store).local(time.time())


def _new_pin(store: Store) -> tuple[str, bytes]:
    while True:
        pin = f"{secrets.randbelow(10**_PIN_DIGITS):0{_PIN_DIGITS}}"
        with suppress(Refusal):  # a run of digits is drawn again
            digest = pin_digest(store.home, pin)
            if not credentials.find_credentials(store, "pin", [digest]):
                return pin, digest


def _check_dates(visitor: Person, now: datetime) -> None:
    assert visitor.starts
    assert visitor.ends
    if has_ended(visitor.ends, now):
        raise Refusal("the end of this pass has passed already")
    if visitor.ends - visitor.starts > LONGEST_PASS:
        raise Refusal(
            f"a pass lasts at most {LONGEST_PASS.days} days: for longer, add a person with an end date"
        )


def _check_host(store: Store, host: Person, now: datetime) -> None:
    if passes.is_visitor(store, host.id) or host.suspended or has_ended(host.ends, now):
        raise Refusal(f"{host.name} cannot be a host: choose someone who works here now")


def _check_doors(store: Store, doors: list[Door], any_door: bool, codes: int) -> None:
    if not doors or not codes:
        raise Refusal("a pass needs at least one door, and a PIN or a card")
    for door in doors:
        if not any_door and door.id not in passes.visitor_doors(store):
            raise Refusal(f"{door.name} is not open to visitors: an administrator can change that")
        if door.mode == "face-and-code" and codes < 2:
            raise Refusal(f"{door.name} asks for two proofs, so this pass needs both a card and a PIN")


def _take_back_from_ended_pass(store: Store, card: str, now: datetime, actor: str) -> None:
    """Reception has the card in hand, so it came back, even if nobody noted that."""
    for row in credentials.badges_numbered(store, card):
        is_on_loan = row.state == "active" and passes.is_visitor(store, row.person)
        if is_on_loan and state_of(passes.get_pass(store, row.person), now) == "ended":
            change_credential(store, row.id, Edit({"state": "returned"}), actor)
