"""People's badges and PINs."""

import time
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from dashboard.api.endpoints import Id, Sent, endpoint, token_actor
from dashboard.api.people import Bound, with_bounds
from dashboard.context import current_store
from shared.access.credentials import CodeKind, Credential, CredentialState
from shared.errors import NotFound
from shared.operations import card_readings
from shared.operations import credentials as operations
from shared.operations.card_readings import ReadingState
from shared.operations.edits import Edit
from shared.store.people.credentials import credentials_of, get_credential
from shared.store.people.directory import credential_record
from shared.store.people.people import get_person


class CredentialRecord(msgspec.Struct):
    id: int
    kind: CodeKind
    state: CredentialState
    starts: Bound | None
    ends: Bound | None
    label: str


class NewBadge(Sent, kw_only=True):
    number: Annotated[str, Meta(description="In any spelling, such as 8099455, 123:38527 or 0x7B967F.")]
    label: str = ""
    starts: Bound | None = None
    ends: Bound | None = None


class CredentialChange(Sent, kw_only=True):
    """What is left out stays as it is. Null clears a date."""

    state: CredentialState | UnsetType = UNSET
    label: str | UnsetType = UNSET
    starts: Bound | UnsetType | None = UNSET
    ends: Bound | UnsetType | None = UNSET


class ReadingRequest(Sent):
    door: Id


class ReadingRecord(msgspec.Struct):
    door: int
    state: ReadingState
    card: str | None


class ReadCard(Sent):
    card: Annotated[str, Meta(description="As the reading gave it.")]


@endpoint("GET", "/people/<int:person>/credentials", "people:read")
def list_credentials(person: int) -> list[CredentialRecord]:
    """List a person's badges and PIN, in every state. Their numbers are never shown."""
    store = current_store()
    return [_record(one) for one in credentials_of(store, get_person(store, person).id)]


@endpoint("POST", "/people/<int:person>/credentials", "people:write", status=201)
def add_badge(person: int, body: NewBadge) -> CredentialRecord:
    """Give a person one more badge."""
    details = with_bounds(body.fields())
    return _record(
        operations.add_badge(current_store(), person, details.pop("number"), token_actor(), **details)
    )


@endpoint("PATCH", "/people/<int:person>/credentials/<int:credential>", "people:write")
def change_credential(person: int, credential: int, body: CredentialChange) -> CredentialRecord:
    """Mark a badge or PIN as lost, returned or active, or change when it is valid."""
    store, edit = current_store(), Edit(with_bounds(body.fields()))
    if get_credential(store, credential).person != person:
        raise NotFound("this person has no such badge or PIN")
    return _record(operations.change_credential(store, credential, edit, token_actor()))


@endpoint("PUT", "/people/<int:person>/card-reading", "people:write")
def await_card(person: int, body: ReadingRequest) -> ReadingRecord:
    """Wait two minutes for a card that nobody has to be shown at a door."""
    card_readings.await_card(current_store(), person, body.door)
    return get_card_reading(person)


@endpoint("GET", "/people/<int:person>/card-reading", "people:write")
def get_card_reading(person: int) -> ReadingRecord:
    """See whether a card has been shown."""
    reading = card_readings.get_reading(current_store(), person)
    return ReadingRecord(reading.door, card_readings.reading_state(reading, time.time()), reading.card)


@endpoint("POST", "/people/<int:person>/card-reading/confirm", "people:write", status=201)
def give_read_card(person: int, body: ReadCard) -> CredentialRecord:
    """Give the card that was shown to the person."""
    return _record(card_readings.give_read_card(current_store(), person, body.card, token_actor()))


def _record(credential: Credential) -> CredentialRecord:
    return CredentialRecord(**credential_record(credential))
