"""Gives people badges and PINs, and takes them away."""

from datetime import datetime
from typing import Any

from msgspec.structs import replace

from shared.access.cards import CARD_LENGTHS, squeezed, typed_card_number
from shared.access.credentials import Credential, code_digest
from shared.access.validity import check_period, end_text, start_text
from shared.errors import Refusal
from shared.home import Home
from shared.operations.edits import Edit
from shared.store.database import Store
from shared.store.log import audit
from shared.store.names import clean_name
from shared.store.people import credentials, taken_away
from shared.store.people.people import get_person

PIN_DIGITS = range(6, 13)
_LABEL_DIGITS = 3


def credential_fields(credential: Credential) -> dict[str, Any]:
    """Returns the fields that staff edit."""
    return {name: getattr(credential, name) for name in ("state", "starts", "ends", "label")}


def pin_digest(home: Home, typed: str) -> bytes:
    """Checks a new PIN. Hashing it is slow, so call this before a transaction begins."""
    pin = squeezed(typed)
    if not (pin.isascii() and pin.isdigit() and len(pin) in PIN_DIGITS):
        raise Refusal(f"a PIN has {PIN_DIGITS[0]} to {PIN_DIGITS[-1]} digits")
    if len(set(pin)) == 1 or pin in "0123456789012" or pin in "2109876543210":
        raise Refusal("that PIN is among the first that anyone would guess: choose another")
    return code_digest(home.secret("pin"), "pin", pin)


def set_pin(store: Store, person: int, digest: bytes | None, actor: str) -> None:
    """Replaces the person's PIN, or removes it. A new PIN keeps the dates of the old one."""
    with store.write():
        old = next(iter(credentials.credentials_of(store, person, "pin")), None)
        if digest == (old and old.digest):
            if old and old.state != "active":
                raise Refusal("that PIN was taken out of use: choose another")
            return
        if old:
            store.delete("credentials", old.id)
        if digest:
            starts, ends = (old.starts, old.ends) if old else (None, None)
            new = Credential(person=person, kind="pin", digest=digest, starts=starts, ends=ends)
            if get_person(store, person).declines_face and credentials.pin_is_taken(store, new):
                raise Refusal("that PIN cannot be used: choose another")
            credentials.write_credential(store, new)
        detail = "PIN changed" if old and digest else "PIN set" if digest else "PIN removed"
        audit.record(store, actor, "changed", "person", person, detail)


def check_badge(store: Store, person: int, typed: str) -> Credential | None:
    """Refuses a card that this person cannot be given. Returns its row if they have it, or once had it."""
    typed_card_number(typed)
    rows = credentials.badges_numbered(store, typed)
    held = [row for row in rows if row.state != "returned"]
    if any(row.state == "lost" for row in held):
        raise Refusal("that badge was reported lost: mark it as found or returned first")
    if held and all(row.person != person for row in held):
        raise Refusal("someone else has that badge")
    own = [row for row in held or rows if row.person == person]
    if not own and len(squeezed(typed)) < CARD_LENGTHS[0]:
        raise Refusal(
            f"a badge number has at least {CARD_LENGTHS[0]} characters: write its leading zeros too"
        )
    return own[-1] if own else None


def add_badge(
    store: Store,
    person: int,
    typed: str,
    actor: str,
    *,
    starts: datetime | None = None,
    ends: datetime | None = None,
    label: str = "",
) -> Credential:
    """Gives the person one more badge. With no label, it is known by its last digits."""
    number = typed_card_number(typed)
    with store.write():
        get_person(store, person)
        if (own := check_badge(store, person, typed)) and own.state == "active":
            raise Refusal("this person has that badge already")
        badge = Credential(
            person=person,
            kind="badge",
            digest=credentials.badge_digest(store.home, number),
            starts=starts,
            ends=ends,
            label=label.strip() or f"…{squeezed(typed)[-_LABEL_DIGITS:].upper()}",
        )
        badge = credentials.write_credential(store, _checked(badge), number)
        dates = audit.differences(None, {"starts": start_text(starts), "ends": end_text(ends)})
        audit.record(
            store, actor, "changed", "person", person, f"badge {badge.id} issued; {dates}".strip("; ")
        )
    return badge


def set_only_badge(store: Store, person: int, typed: str | None, actor: str) -> None:
    """Makes this the person's one badge, and counts their others as returned. None leaves them no badge."""
    with store.write():
        kept = None if typed is None else check_badge(store, person, typed)
        for badge in credentials.active_credentials(store, person, "badge"):
            if badge != kept:
                change_credential(store, badge.id, Edit({"state": "returned"}), actor)
        if typed is not None and not (kept and kept.state == "active"):
            add_badge(store, person, typed, actor)


def change_credential(store: Store, credential: int, edit: Edit, actor: str) -> Credential:
    """Marks a badge or PIN as lost, returned or active, or changes its dates or label."""
    with store.write():
        before = credentials.get_credential(store, credential)
        after = _checked(replace(before, **edit.changes(credential_fields(before))))
        if before.kind == "badge" and before.state == "returned" != after.state:
            _refuse_if_given_out(store, before)
        credentials.write_credential(store, after)
        if before.state == "active" != after.state:
            taken_away.bar_name(store, get_person(store, before.person))
        if detail := audit.differences(_audited(before), _audited(after)):
            name = "PIN" if before.kind == "pin" else f"badge {before.id}"
            audit.record(store, actor, "changed", "person", before.person, f"{name}, {detail}")
    return after


def _refuse_if_given_out(store: Store, returned: Credential) -> None:
    number = credentials.card_numbers_of(store, returned.person).get(returned.id)
    if number is None:
        # Its digest is of a spelling that is not known, so a new holder of the card could not be found.
        raise Refusal("this badge was returned: to use it again, add it by its number")
    if any(row.state != "returned" for row in credentials.badges_numbered(store, number)):
        raise Refusal("this badge was returned, and has been given out again since")


def _checked(credential: Credential) -> Credential:
    check_period(credential.starts, credential.ends)
    return replace(credential, label=credential.label.strip() and clean_name(credential.label))


def _audited(credential: Credential) -> dict[str, object]:
    return {
        "state": credential.state,
        "starts": start_text(credential.starts),
        "ends": end_text(credential.ends),
        "label": audit.Private(credential.label),
    }
