"""Card readers and keypads."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, UnsetType

from dashboard.api.endpoints import Sent, endpoint, token_actor, with_optional_fields
from dashboard.context import current_store, parts
from dashboard.integrations.records import utc
from shared.operations import readers
from shared.operations.door_copies import stale_doors
from shared.readers import OfflineHours, Reader, ReaderKind, ReaderState
from shared.store.site.doors import get_door
from shared.store.site.readers import all_readers


@with_optional_fields(Reader, without=("id", "door", "kind", "key", "keying_until"))
class ReaderFields(Sent, kw_only=True):
    """OSDP takes `port`, `address`, `baud` and `secure`. Wiegand takes `d0` and `d1`."""

    secure: bool | UnsetType = UNSET


class NewReader(ReaderFields, kw_only=True):
    kind: ReaderKind
    offline_hours: OfflineHours | UnsetType = UNSET


class ReaderSetup(ReaderFields, kw_only=True):
    id: int
    door: int
    kind: ReaderKind
    state: Annotated[ReaderState | None, Meta(description="Null while its node does not answer.")]


class StaleDoor(msgspec.Struct):
    door: int
    since: Annotated[datetime, Meta(description="The first change that it has not heard of.")]
    until: Annotated[datetime, Meta(description="When its copy expires, at the latest.")]


@endpoint("GET", "/readers", "site:read")
def list_readers() -> list[ReaderSetup]:
    """List the readers, with their state."""
    return [_setup(reader) for reader in all_readers(current_store())]


@endpoint("POST", "/doors/<int:door>/readers", "site:write", status=201)
def add_reader(door: int, body: NewReader) -> ReaderSetup:
    """Add a reader. With `offline_hours`, the door decides alone for that long while it is cut off."""
    return _setup(readers.add_reader(current_store(), door, body.fields(), token_actor()))


@endpoint("PATCH", "/readers/<int:reader>", "site:write")
def change_reader(reader: int, body: ReaderFields) -> ReaderSetup:
    """Change a reader."""
    return _setup(readers.change_reader(current_store(), reader, body.edit(), token_actor()))


@endpoint("POST", "/readers/<int:reader>/key", "site:write", status=202)
def key_reader(reader: int) -> None:
    """For two minutes, offer the key to an OSDP reader in install mode. Its state then becomes `working`."""
    readers.begin_keying(current_store(), reader, token_actor())


@endpoint("DELETE", "/readers/<int:reader>", "site:write", status=204)
def remove_reader(reader: int) -> None:
    """Remove a reader, and its key."""
    readers.remove_reader(current_store(), reader, token_actor())


@endpoint("GET", "/stale-doors", "doors:read")
def list_stale_doors() -> list[StaleDoor]:
    """List the doors that decide offline and have not heard of a change, such as a withdrawn badge."""
    return [
        StaleDoor(copy.door, utc(copy.since), utc(copy.expires_at))
        for _, copy in stale_doors(current_store())
    ]


def _setup(reader: Reader) -> ReaderSetup:
    status, node = parts().watch.status, get_door(current_store(), reader.door).lock_node
    state = status.reader_state(node, reader.id) if status else None
    return ReaderSetup(
        id=reader.id, door=reader.door, kind=reader.kind, state=state, **readers.reader_fields(reader)
    )
