"""What a guard does to doors: unlock, hold open, evacuate, lock down, answer a call, acknowledge an alarm."""

from flask import Blueprint, url_for
from flask.typing import ResponseReturnValue

from dashboard import forms
from dashboard.auth import allow
from dashboard.context import actor, current_store, parts
from dashboard.replies import done
from shared.counting import counted
from shared.operations import alarms, holds, lockdown, unlocking
from shared.store.site.doors import Door, get_door
from shared.store.site.lockdown import ALL

blueprint = Blueprint("guarding", __name__)


@blueprint.post("/doors/<int:door>/unlock")
@allow("guard")
def unlock(door: int) -> ResponseReturnValue:
    chosen = get_door(current_store(), door)
    unlocking.unlock_door(current_store(), parts().recognizer_client, chosen, actor())
    return _done(unlocking.unlocked_in_words(chosen))


@blueprint.post("/doors/<int:door>/test")
@allow("administrator")
def test_lock(door: int) -> ResponseReturnValue:
    chosen = get_door(current_store(), door)
    grant = unlocking.pulse_lock(current_store(), parts().recognizer_client, chosen, actor())
    return done(unlocking.unlocked_in_words(chosen), url_for("events.explain", event=grant))


@blueprint.post("/events/<int:event>/answer")
@allow("guard")
def answer(event: int) -> ResponseReturnValue:
    approve = forms.choice("answer", ("yes", "no")) == "yes"
    door = unlocking.answer_call(current_store(), parts().recognizer_client, event, approve, actor())
    return _done(unlocking.unlocked_in_words(door) if approve else "Refused.")


@blueprint.post("/doors/<int:door>/guesses/lift")
@allow("guard")
def lift_guess_limit(door: int) -> ResponseReturnValue:
    chosen = get_door(current_store(), door)
    unlocking.lift_guess_limit(current_store(), chosen, actor())
    return _done(f"PINs and badges are no longer limited at {chosen.name}.")


@blueprint.post("/doors/<int:door>/hold")
@allow("guard")
def hold_open(door: int) -> ResponseReturnValue:
    chosen = get_door(current_store(), door)
    until = holds.hold_open(current_store(), parts().recognizer_client, chosen, forms.text("until"), actor())
    return _done(f"{chosen.name} is held open until {until:%H:%M}.")


@blueprint.post("/doors/<int:door>/hold/end")
@allow("guard")
def end_hold(door: int) -> ResponseReturnValue:
    chosen = get_door(current_store(), door)
    was_held = holds.end_hold(current_store(), chosen, actor())
    return _done(f"The hold at {chosen.name} {'is ended' if was_held else 'had ended already'}.")


@blueprint.post("/evacuation/on")
@allow("guard")
def begin_evacuation() -> ResponseReturnValue:
    releases = holds.begin_evacuation(current_store(), parts().recognizer_client, actor())
    if not all(release.released for release in releases):
        raise unlocking.NotUnlocked(holds.releases_in_words(releases))
    return _done(holds.releases_in_words(releases))


@blueprint.post("/evacuation/off")
@allow("guard")
def end_evacuation() -> ResponseReturnValue:
    was_on = holds.end_evacuation(current_store(), actor())
    return _done(f"The evacuation {'is ended' if was_on else 'had ended already'}.")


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
    """Returns None if all doors are chosen."""
    return None if forms.text("door") == ALL else get_door(current_store(), forms.required("door", int))


def _done(message: str) -> ResponseReturnValue:
    return done(message, url_for("live.page"))
