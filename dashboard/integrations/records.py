"""Events and doors as other systems see them: over the API, in webhooks and in Home Assistant."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from recognizer.people.photos import picture_of
from shared.access.rules import Mode
from shared.messages.health import CameraState
from shared.messages.staff import Status
from shared.reasons import Reason, Result
from shared.reports.event_rows import ERASED, EventRow, event_rows
from shared.store.database import Store
from shared.store.log.events import Event, find_capture
from shared.store.log.reviews import Verdict
from shared.store.log.statistics import open_alarms_by_door
from shared.store.site.doors import Door, all_nodes
from shared.store.site.lockdown import is_locked_down

_NO_LOCK_NODE = "no camera drives the lock: on the door's page, add one or choose one under Driven by"


class Reference(msgspec.Struct, frozen=True):
    id: int
    name: Annotated[str | None, Meta(description="Null for a person who was erased.")]


class ReviewRecord(msgspec.Struct, frozen=True):
    verdict: Verdict
    person: Reference | None


class EventRecord(msgspec.Struct, frozen=True):
    id: int
    at: datetime
    door: Reference | None
    result: Result
    reason: Reason
    rule: Annotated[str, Meta(description="The rule that decided, or the fault, in words.")]
    alarm: bool
    assured: Annotated[bool, Meta(description="A grant that was enough for a real lock.")]
    offline: Annotated[bool, Meta(description="The door's node decided it alone, and told the server later.")]
    person: Annotated[Reference | None, Meta(description="Only once identified.")]
    score: Annotated[float | None, Meta(description="Z of the best match.")]
    omega: Annotated[float | None, Meta(description="The threshold that Z had to reach.")]
    follows: Annotated[int | None, Meta(description="The event that this one answers or is about.")]
    outcome: Annotated[str, Meta(description="The result or, for a wait that is over, how it ended.")]
    lock: Annotated[str | None, Meta(description="For a grant: sent, unlocked or failed.")]
    review: Annotated[ReviewRecord | None, Meta(description="Who staff said that it was, or was not.")]


class CameraRecord(msgspec.Struct, frozen=True):
    name: str
    state: CameraState


class DoorRecord(msgspec.Struct, frozen=True):
    id: int
    name: str
    mode: Mode
    online: Annotated[bool, Meta(description="The recognizer and the node that owns the lock both answer.")]
    lock: Literal["locked", "unlocked", "held", "fault"] | None
    fault: Annotated[str, Meta(description="Why the lock cannot be worked. Empty if no cause is known.")]
    open: Annotated[bool | None, Meta(description="Null with no door contact, or while offline.")]
    lockdown: bool
    alarms: Annotated[int, Meta(description="Those that nobody has acknowledged.")]
    cameras: list[CameraRecord]


def utc(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)


def event_record(row: EventRow) -> EventRecord:
    event, since = row.event, row.since
    reviewed = Reference(since.reviewed_as, row.reviewed_as) if since.reviewed_as else None
    return EventRecord(
        id=event.id,
        at=utc(event.at),
        door=Reference(event.door, row.door) if event.door else None,
        result=event.result,
        reason=event.reason,
        rule=event.rule,
        alarm=event.alarm,
        assured=event.assured,
        offline=event.offline,
        person=Reference(event.person, None if row.person is ERASED else row.person)
        if event.person
        else None,
        score=event.score,
        omega=event.omega,
        follows=event.follows,
        outcome=row.outcome,
        lock=since.lock,
        review=ReviewRecord(since.verdict, reviewed) if since.verdict else None,
    )


def announcement(store: Store, event: Event) -> EventRecord:
    """Receivers open things on "granted", so it is kept for what could open a real lock right now."""
    record = event_record(event_rows(store, [event])[0])
    if event.result is Result.GRANTED and (event.offline or not event.assured):
        return msgspec.structs.replace(record, result=Result.RECOGNIZED, outcome=Result.RECOGNIZED)
    return record


def picture_of_event(store: Store, event: int) -> bytes | None:
    capture = find_capture(store, event)
    return picture_of(capture.crop) if capture else None


def door_records(store: Store, doors: Sequence[Door], status: Status | None) -> list[DoorRecord]:
    """`status` is None while the recognizer does not answer."""
    heard = status.nodes if status else {}
    alarms = open_alarms_by_door(store)
    cameras: dict[int, list[CameraRecord]] = {}
    for node in all_nodes(store):
        unheard: CameraState = "offline" if node.camera.source else "none"
        camera = CameraRecord(node.name, heard[node.id].camera if node.id in heard else unheard)
        cameras.setdefault(node.door, []).append(camera)

    def record(door: Door) -> DoorRecord:
        health = heard.get(door.lock_node or "")
        state = health.door if health else None
        return DoorRecord(
            id=door.id,
            name=door.name,
            mode=door.mode,
            online=health is not None,
            lock=state.lock if state else None,
            fault=state.fault if state else "" if door.lock_node else _NO_LOCK_NODE,
            open=state.open if state else None,
            lockdown=is_locked_down(store.home, door.id),
            alarms=alarms.get(door.id, 0),
            cameras=cameras.get(door.id, []),
        )

    return [record(door) for door in doors]
