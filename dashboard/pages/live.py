"""The live page, and the route that open pages poll for changes."""

import hashlib
import time
from dataclasses import dataclass
from typing import NamedTuple

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import generate_csrf

from dashboard.auth import allow, may_use
from dashboard.context import current_account, current_store, parts
from dashboard.history import visible_rows
from dashboard.integrations.records import DoorRecord, door_records
from dashboard.navigation import start_page
from dashboard.notices import SEEING, camera_state, open_calls
from shared.access.entries import GUARD_SECONDS
from shared.operations.holds import evacuation_holds
from shared.operations.unlocking import is_limiting_guesses
from shared.reports.event_rows import EventRow
from shared.store.database import Store
from shared.store.log import audit
from shared.store.log.alarms import open_alarms
from shared.store.log.entries import open_entries
from shared.store.log.event_search import EventFilter, aftermath_of, events_by_id, last_visit, search_events
from shared.store.log.events import Event, newest_event_id
from shared.store.log.statistics import has_recognized_anyone
from shared.store.people.directory import portraits_of, search_people
from shared.store.site.access import all_rules
from shared.store.site.doors import Door, all_doors, all_nodes
from shared.store.site.holds import StaffHold, staff_holds
from shared.store.site.lockdown import locked_down
from shared.store.site.models import training_runs

blueprint = Blueprint("live", __name__)

FEED_LENGTH = 15
ALARMS_SHOWN = 3


@dataclass(frozen=True)
class Tile:
    door: Door
    state: DoorRecord
    last_visit: EventRow | None
    hold: StaffHold | None
    limits_guesses: bool


@dataclass(frozen=True)
class CallCard:
    line: EventRow
    camera: str | None
    portrait: int | None
    expires: float


class SetupStep(NamedTuple):
    title: str
    text: str
    url: str | None
    is_done: bool


@blueprint.get("/")
@allow("account")
def page() -> ResponseReturnValue:
    if not current_account().may("watch"):
        return redirect(url_for(start_page()))
    store = current_store()
    alarms = open_alarms(store)
    calls = events_by_id(store, [call.id for call in open_calls(store)])[::-1]
    return render_template(
        "live/page.html",
        calls=[_call_card(store, line) for line in _rows(calls)],
        alarms=_rows(events_by_id(store, alarms[:ALARMS_SHOWN])),
        all_alarms=alarms,
        tiles=_tiles(store),
        feed=_rows(search_events(store, EventFilter(), limit=FEED_LENGTH)),
        steps=_first_steps(store) if may_use("doors.edit") and not has_recognized_anyone(store) else [],
        evacuating=list(evacuation_holds(store)),
        lockdowns=locked_down(store.home),
    )


@blueprint.get("/live/banners")
@allow("account")
def banners() -> str:
    return render_template("parts/banners.html")


@blueprint.get("/live/pulse")
@allow("account")
def pulse() -> dict[str, object]:
    """Every open page asks twice a second. A new stamp tells it to refresh its live parts."""
    store, status = current_store(), parts().watch.status
    newest, alarms, calls = newest_event_id(store), open_alarms(store), open_calls(store)
    state = (
        aftermath_of(store, {*range(newest - FEED_LENGTH, newest + 1), *alarms[:ALARMS_SHOWN]}),
        audit.revision(store),
        (alarms, open_entries(store, time.time()), sorted(locked_down(store.home))),
        status and (status.nodes, status.fault, status.face_fault, status.omega),
        [(run.id, run.state, run.progress) for run in training_runs(store, 1)],
        time.time() // 60,  # at midnight, today's times gain a date
    )
    stamp = hashlib.sha256(repr(state).encode()).hexdigest()[:16]
    if not current_account().may("watch"):
        alarms, calls = [], []  # nothing rings for someone who cannot see why
    news = {"stamp": stamp, "alarms": len(alarms), "calls": len(calls), "now": time.time()}
    # Signing in again in another tab changes the token.
    return {**news, "down": not status or status.has_fault, "csrf_token": generate_csrf()}


def _rows(events: list[Event]) -> list[EventRow]:
    """The newest events of a quiet site may be days old, but keeping this page open is no look-up."""
    return visible_rows(events, audited=False)


def _tiles(store: Store) -> list[Tile]:
    doors = all_doors(store)
    visits = [visit for door in doors if (visit := last_visit(store, door.id))]
    lines = {line.event.door: line for line in _rows(visits)}
    states = door_records(store, doors, parts().watch.status)
    holds = staff_holds(store, time.time())
    return [
        Tile(door, state, lines.get(door.id), holds.get(door.id), is_limiting_guesses(store, door.id))
        for door, state in zip(doors, states, strict=True)
    ]


def _call_card(store: Store, line: EventRow) -> CallCard:
    portrait = portraits_of(store, [line.event.person]).get(line.event.person or 0)
    nodes, status = all_nodes(store, line.event.door), parts().watch.status
    cameras = [node.id for node in nodes if camera_state(status, node.id) in SEEING]
    camera = line.event.node or next(iter(cameras), None)
    return CallCard(line, camera, portrait, line.event.at + GUARD_SECONDS)


def _first_steps(store: Store) -> list[SetupStep]:
    nodes, status = all_nodes(store), parts().watch.status
    sees = bool(status and any(node.camera in SEEING for node in status.nodes.values()))
    camera = url_for("cameras.edit", node=nodes[0].id) if nodes else url_for("doors.overview")
    anyone = bool(search_people(store, per_page=1).people)
    return [
        SetupStep("Connect a camera", "A webcam, or a network camera's address.", camera, sees),
        SetupStep("Enrol a person", "From photos or your own webcam.", url_for("enrolment.form"), anyone),
        SetupStep(
            "Say who may enter",
            "A rule lets a group use a door.",
            url_for("access.overview"),
            bool(all_rules(store)),
        ),
        SetupStep("Walk up to the camera", "The first grant appears below.", None, False),
    ]
