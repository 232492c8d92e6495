"""Visitors' passes."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from dashboard.api.endpoints import Id, Rows, Sent, endpoint, token_actor
from dashboard.api.people import Bound, with_bounds
from dashboard.context import current_store
from shared.access.credentials import CredentialState
from shared.operations import passes as operations
from shared.operations.passes import NewPass, PassState
from shared.store.people import passes
from shared.store.people.passes import VisitorPass
from shared.store.people.people import pick_person


class PassRecord(msgspec.Struct):
    id: Annotated[int, Meta(description="Also the visitor's id as a person, which events carry.")]
    name: str
    host: int | None
    doors: list[int]
    starts: Bound | None
    ends: Bound | None
    state: PassState
    card: CredentialState | None


class IssuedPassRecord(PassRecord):
    pin: Annotated[str | None, Meta(description="It cannot be shown again.")]


class PassRequest(Sent, kw_only=True):
    name: str
    host: Annotated[Id | str, Meta(description="A person's id, or their staff id or name as text.")]
    doors: list[Id]
    starts: Bound | None = None
    ends: Bound | None = None
    card: Annotated[str | None, Meta(description="The number of a card to lend.")] = None
    pin: Annotated[bool | None, Meta(description="By default a PIN is made unless a card is lent.")] = None


class PassQuery(Sent, kw_only=True):
    before: Annotated[Id | None, Meta(description="The last id of the page before.")] = None
    limit: Rows = 50


class LoanedCardChange(Sent):
    state: Literal["returned", "lost"]


class VisitorDoors(Sent):
    doors: list[Id]


@endpoint("GET", "/passes", "passes:read")
def list_passes(query: PassQuery) -> list[PassRecord]:
    """List the passes that have not been erased, newest first."""
    return [_record(one) for one in passes.latest_passes(current_store(), query.before, query.limit)]


@endpoint("POST", "/passes", "passes:write", status=201)
def issue_pass(body: PassRequest) -> IssuedPassRecord:
    """Issue a pass for doors that are open to visitors. By default it is for the rest of today."""
    store, values = current_store(), with_bounds(body.fields())
    if isinstance(body.host, str):
        values["host"] = pick_person(store, body.host).id
    issued = operations.issue_pass(store, NewPass(**values), token_actor())
    return IssuedPassRecord(**operations.pass_record(store, issued.visitor_pass), pin=issued.pin)


@endpoint("POST", "/passes/<int:visitor>/end", "passes:write")
def end_pass(visitor: int) -> PassRecord:
    """End a pass now."""
    return _record(operations.end_pass(current_store(), visitor, token_actor()))


@endpoint("PATCH", "/passes/<int:visitor>/card", "passes:write")
def mark_loaned_card(visitor: int, body: LoanedCardChange) -> PassRecord:
    """Mark the card that was lent as returned or lost."""
    return _record(operations.mark_loaned_card(current_store(), visitor, body.state, token_actor()))


@endpoint("GET", "/passes/doors", "passes:read")
def get_visitor_doors() -> VisitorDoors:
    """List the doors that are open to visitors."""
    return VisitorDoors(passes.visitor_doors(current_store()))


@endpoint("PUT", "/passes/doors", "access:write")
def set_visitor_doors(body: VisitorDoors) -> VisitorDoors:
    """Choose the doors for which reception and the API may issue passes."""
    operations.set_visitor_doors(current_store(), body.doors, token_actor())
    return get_visitor_doors()


def _record(shown: VisitorPass) -> PassRecord:
    return PassRecord(**operations.pass_record(current_store(), shown))
