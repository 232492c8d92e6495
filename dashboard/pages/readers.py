"""A door's readers. They are shown on the door's own page."""

from typing import Any

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store, parts
from dashboard.replies import done
from shared.operations import readers
from shared.operations.door_copies import stale_doors
from shared.readers import READER_FAULTS, USUAL_OFFLINE_HOURS, Reader, ReaderState
from shared.store.site.doors import Door
from shared.store.site.readers import StaleCopy, all_readers, get_reader

blueprint = Blueprint("readers", __name__)
blueprint.add_app_template_filter(readers.reader_fields)


@blueprint.app_template_global()
def readers_at(door: Door) -> list[tuple[Reader, ReaderState | None]]:
    status = parts().watch.status
    return [
        (reader, status.reader_state(door.lock_node, reader.id) if status else None)
        for reader in all_readers(current_store(), door.id)
    ]


@blueprint.app_template_global()
def doors_behind() -> list[tuple[str, StaleCopy]]:
    return stale_doors(current_store())


@blueprint.app_template_global()
def reader_words() -> dict[str, object]:
    return {
        "faults": READER_FAULTS,
        "keying": readers.KEYING_STEPS,
        "question": readers.OFFLINE_QUESTION,
        "risk": readers.OFFLINE_RISK,
        "hours": USUAL_OFFLINE_HOURS,
    }


@blueprint.post("/doors/<int:door>/readers")
@allow("administrator")
def add(door: int) -> ResponseReturnValue:
    kind = forms.choice("kind", ("osdp", "wiegand"))
    fields = {name: value for name, value in _typed(kind).items() if name != "name" or value}
    if forms.text("offline_hours"):
        fields["offline_hours"] = forms.required("offline_hours", int)
    added = readers.add_reader(current_store(), door, {"kind": kind, **fields}, actor())
    return _back("Added. It reads no card until you give it its key." if added.key else "Added.", added)


@blueprint.post("/readers/<int:reader>")
@allow("administrator")
def save(reader: int) -> ResponseReturnValue:
    edit = forms.edit(**_typed(get_reader(current_store(), reader).kind))
    return _back("Saved.", readers.change_reader(current_store(), reader, edit, actor()))


@blueprint.post("/readers/<int:reader>/key")
@allow("administrator")
def key(reader: int) -> ResponseReturnValue:
    offered = readers.begin_keying(current_store(), reader, actor())
    return _back("The key is on offer for two minutes. The reader shows as working once it has it.", offered)


@blueprint.post("/readers/<int:reader>/remove")
@allow("administrator")
def remove(reader: int) -> ResponseReturnValue:
    found = get_reader(current_store(), reader)
    readers.remove_reader(current_store(), reader, actor())
    return _back(f'Removed "{found.name}".', found)


def _typed(kind: str) -> dict[str, Any]:
    if kind == "wiegand":
        return {name: forms.text(name) for name in ("name", "d0", "d1")}
    numbers = {name: forms.required(name, int) for name in ("address", "baud")}
    return {
        "name": forms.text("name"),
        "port": forms.text("port"),
        "secure": forms.ticked("secure"),
        **numbers,
    }


def _back(message: str, reader: Reader) -> ResponseReturnValue:
    return done(message, url_for("doors.edit", door=reader.door))
