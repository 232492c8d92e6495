"""Doors: their mode, and the wiring of their lock."""

from typing import Any, get_args

import msgspec
from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store, parts
from dashboard.integrations.records import door_records
from dashboard.notices import camera_state
from dashboard.replies import done
from shared.operations.doors import (
    add_door,
    change_door,
    door_fields,
    lost_with_door,
    remove_door,
    wire_door,
    wiring_fields,
)
from shared.operations.removals import removal_report
from shared.readers import Baud
from shared.relays import PRESETS, RELAY_FIELDS
from shared.sources import hide_password
from shared.store.site import doors
from shared.store.site.access import all_rules, all_schedules
from shared.wiring import Wiring

blueprint = Blueprint("doors", __name__, url_prefix="/doors")
blueprint.add_app_template_filter(hide_password)
blueprint.add_app_template_filter(door_fields)
blueprint.add_app_template_filter(wiring_fields)
blueprint.add_app_template_global(lambda: [(baud, baud) for baud in get_args(Baud)], "baud_rates")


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
    door = add_door(current_store(), forms.text("name"), actor(), forms.text("source"))
    return done(
        "Added, with a camera. It admits nobody until a rule says so.", url_for(".edit", door=door.id)
    )


@blueprint.get("/<int:door>")
@allow("administrator")
def edit(door: int) -> str:
    store = current_store()
    found, nodes = doors.get_door(store, door), doors.all_nodes(store, door)
    return render_template(
        "doors/edit.html",
        door=found,
        state=door_records(store, [found], parts().watch.status)[0],
        nodes=nodes,
        health=status.nodes if (status := parts().watch.status) else {},
        states={node.id: camera_state(parts().watch.status, node.id) for node in nodes},
        rules=[rule for rule in all_rules(store) if rule.door == door],
        lost=lost_with_door(store, door),
        schedules=all_schedules(store),
        presets=PRESETS,
    )


@blueprint.post("/<int:door>")
@allow("administrator")
def save(door: int) -> ResponseReturnValue:
    edit = forms.edit(
        name=forms.text("name"),
        mode=forms.text("mode"),
        unlocked_during=forms.optional("unlocked_during", int),
        liveness_waived=forms.ticked("liveness_waived"),
        evacuation=forms.ticked("evacuation"),
        **(
            {"offline_hours": forms.required("offline_hours", int)} if "offline_hours" in request.form else {}
        ),
    )
    change_door(current_store(), door, edit, actor())
    return done("Saved.", url_for(".edit", door=door))


@blueprint.post("/<int:door>/wiring")
@allow("administrator")
def save_wiring(door: int) -> ResponseReturnValue:
    edit = forms.edit(**_typed_wiring(), lock_node=forms.text("lock_node") or None)
    saved, status = wire_door(current_store(), door, edit, actor()), parts().watch.status
    later = (
        ""
        if status and saved.lock_node in status.nodes
        else " It takes effect once a running camera drives the lock."
    )
    return done(f"The wiring is saved.{later}", url_for(".edit", door=door))


@blueprint.post("/<int:door>/remove")
@allow("administrator")
def remove(door: int) -> ResponseReturnValue:
    name = doors.get_door(current_store(), door).name
    report = removal_report(name, remove_door(current_store(), door, actor()))
    return done(f"{report} Its events stay in the log.", url_for(".overview"))


def _typed_wiring() -> dict[str, Any]:
    """Each kind of lock has its own copy of the relay's fields in the form, named `kind.field`."""
    lock = forms.choice("lock", tuple(PRESETS))
    values: dict[str, Any] = {}
    for field in msgspec.structs.fields(Wiring):
        name = f"{lock}.{field.name}" if field.name in RELAY_FIELDS else field.name
        if field.name == "password":
            if request.form.get(name) or forms.ticked("no_password"):
                values["password"] = request.form.get(name, "")
        elif field.type is bool:
            values[field.name] = forms.ticked(name)
        elif name in request.form:
            values[field.name] = forms.required(name, field.type)
    return values
