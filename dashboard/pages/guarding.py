"""What a guard does to doors: unlock, lock down, answer a call, acknowledge an alarm."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store, parts
from dashboard.replies import done
from shared.counting import counted
from shared.messages.staff import Answer, Decided, UnlockDoor
from shared.operations import alarms
from shared.store.site import lockdown
from shared.store.site.doors import Door, get_door
from shared.unlocking import expect_grant

blueprint = Blueprint("guarding", __name__)


@blueprint.post("/doors/<int:door>/unlock")
@allow("guard")
def unlock(door: int) -> ResponseReturnValue:
    name = get_door(current_store(), door).name
    expect_grant(parts().recognizer_client.ask(UnlockDoor(door, actor()), Decided))
    return _done(f"The unlock was sent to {name}.")


@blueprint.post("/doors/<int:door>/test")
@allow("administrator")
def test_lock(door: int) -> ResponseReturnValue:
    get_door(current_store(), door)
    decided = parts().recognizer_client.ask(UnlockDoor(door, actor(), test=True), Decided)
    expect_grant(decided)
    return done("The lock was pulsed.", url_for("events.explain", event=decided.event))


@blueprint.post("/events/<int:event>/answer")
@allow("guard")
def answer(event: int) -> ResponseReturnValue:
    approve = forms.choice("answer", ("yes", "no")) == "yes"
    decided = parts().recognizer_client.ask(Answer(event, approve, actor()), Decided)
    if approve:
        expect_grant(decided)
    return _done("Approved: the unlock was sent." if approve else "Refused: the door stays locked.")


@blueprint.post("/lockdown/on")
@allow("guard")
def begin_lockdown() -> ResponseReturnValue:
    door = _chosen_door()
    lockdown.begin_lockdown(parts().home, door.id if door else None, actor())
    return _done(f"Lockdown is on at {door.name if door else 'all doors'}.")


@blueprint.post("/lockdown/off")
@allow("guard")
def end_lockdown() -> ResponseReturnValue:
    door = _chosen_door()
    lockdown.end_lockdown(current_store(), door.id if door else None, actor())
    return _done(f"Lockdown is off at {door.name if door else 'all doors'}.")


@blueprint.post("/alarms/acknowledge")
@allow("guard")
def acknowledge() -> ResponseReturnValue:
    events = forms.numbers("event")
    closed = alarms.acknowledge(current_store(), events, forms.text("note"), actor())
    others = " A colleague had already acknowledged the rest." if closed < len(events) else ""
    return _done(f"{counted(closed, 'alarm')} acknowledged.{others}")


def _chosen_door() -> Door | None:
    """None for all of them."""
    return (
        None if forms.text("door") == lockdown.ALL else get_door(current_store(), forms.required("door", int))
    )


def _done(message: str) -> ResponseReturnValue:
    return done(message, url_for("live.page"))
