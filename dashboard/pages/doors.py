"""Doors: their mode, and the wiring of their lock."""

from typing import Any

import msgspec
from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec.structs import replace

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store, parts
from dashboard.integrations.records import door_records
from dashboard.notices import camera_state
from dashboard.replies import done
from shared.errors import Refusal
from shared.relays import PRESETS, RELAY_FIELDS
from shared.settings import read_settings
from shared.sources import HIDDEN, hide_password
from shared.store.site import doors
from shared.store.site.access import all_rules, all_schedules
from shared.store.site.doors import Door
from shared.wiring import Wiring
from shared.wiring_check import checked_wiring

blueprint = Blueprint("doors", __name__, url_prefix="/doors")
blueprint.add_app_template_filter(hide_password)


@blueprint.get("")
@allow("administrator")
def overview() -> str:
    store = current_store()
    found = doors.all_doors(store)
    states = door_records(store, found, parts().watch.status)
    return render_template(
        "doors/overview.html",
        doors=list(zip(found, states, strict=True)),
        rules=all_rules(store),
        presets=PRESETS,
    )


@blueprint.post("")
@allow("administrator")
def add() -> ResponseReturnValue:
    door = doors.save_door(current_store(), Door(name=forms.text("name")), actor())
    return done("Added. It admits nobody until a rule says so.", url_for(".edit", door=door.id))


@blueprint.get("/<int:door>")
@allow("administrator")
def edit(door: int) -> str:
    store = current_store()
    nodes = doors.all_nodes(store, door)
    return render_template(
        "doors/edit.html",
        door=doors.get_door(store, door),
        nodes=nodes,
        states={node.id: camera_state(parts().watch.status, node.id) for node in nodes},
        rules=[rule for rule in all_rules(store) if rule.door == door],
        schedules=all_schedules(store),
        presets=PRESETS,
    )


@blueprint.post("/<int:door>")
@allow("administrator")
def save(door: int) -> ResponseReturnValue:
    store = current_store()
    with store.write():
        changed = replace(
            doors.get_door(store, door),
            name=forms.text("name"),
            mode=forms.choice("mode", doors.MODES),
            unlocked_during=_chosen_schedule(),
            liveness_waived=forms.ticked("liveness_waived"),
        )
        doors.save_door(store, changed, actor())
    return done("Saved.", url_for(".edit", door=door))


@blueprint.post("/<int:door>/wiring")
@allow("administrator")
def save_wiring(door: int) -> ResponseReturnValue:
    store = current_store()
    with store.write():
        before = doors.get_door(store, door)
        wiring = checked_wiring(_typed_wiring(before.wiring), read_settings(store.home).broker)
        doors.save_door(
            store, replace(before, wiring=wiring, lock_node=forms.text("lock_node") or None), actor()
        )
    return done("The wiring is saved.", url_for(".edit", door=door))


@blueprint.post("/<int:door>/remove")
@allow("administrator")
def remove(door: int) -> ResponseReturnValue:
    doors.remove_door(current_store(), door, actor())
    return done("The door is removed. Its events stay in the log.", url_for(".overview"))


def _chosen_schedule() -> int | None:
    schedule = forms.optional("unlocked_during", int)
    if schedule is not None and schedule not in [known.id for known in all_schedules(current_store())]:
        raise Refusal("that schedule no longer exists")
    return schedule


def _typed_wiring(before: Wiring) -> Wiring:
    """Each kind of lock has its own copy of the relay's fields in the form, named `kind.field`."""
    lock = forms.choice("lock", tuple(PRESETS))
    values: dict[str, Any] = {}
    for field in msgspec.structs.fields(Wiring):
        name = f"{lock}.{field.name}" if field.name in RELAY_FIELDS else field.name
        if field.type is bool:
            values[field.name] = forms.ticked(name)
        elif forms.text(name):
            values[field.name] = forms.required(name, field.type)
    for command in ("on_command", "off_command"):  # these can hold a login
        if values.get(command) == hide_password(getattr(before, command)):
            values[command] = getattr(before, command)
        elif HIDDEN in values.get(command, ""):
            raise Refusal(f"type the password in place of {HIDDEN}")
    kept = before.password if lock == before.lock and not forms.ticked("no_password") else ""
    values["password"] = request.form.get(f"{lock}.password") or kept
    return Wiring(**values)
