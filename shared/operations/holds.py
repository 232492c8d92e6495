"""Holds doors unlocked for staff: one until a set time, or all that are marked for evacuation."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta

import msgspec

from shared.dates import parse_moment
from shared.errors import Refusal
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import GetStatus, Status
from shared.operations.rulings import ruling_for_staff
from shared.operations.unlocking import NotUnlocked, door_state
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import audit, events
from shared.store.log.notices import notice
from shared.store.maintenance.clock import doubted_since
from shared.store.site.doors import Door, all_doors
from shared.store.site.holds import StaffHold, remove_holds, save_hold, staff_holds
from shared.store.site.settings import read_site

LONGEST_HOURS = 12
CONFIRM_SECONDS = 5.0
POLL_SECONDS = 0.1


class Release(msgspec.Struct, frozen=True):
    door: int
    name: str
    released: bool
    why_not: str  # empty for a door whose lock has confirmed


def hold_open(store: Store, recognizer: RecognizerClient, door: Door, until: str, actor: str) -> datetime:
    """Returns when the hold ends. A hold that the lock does not confirm is taken back, so none waits."""
    site, now = read_site(store), time.time()
    end = _end_of_hold(until, site.local(now))
    recognizer.ask(GetStatus(), Status)
    with store.write():
        _refuse_in_evacuation(store, door)
        if why_not := _denial(store, door) or (doubted_since(store) and Reason.CLOCK_DOUBTED):
            raise NotUnlocked(f"{door.name} stays locked: {why_not}")
        save_hold(store, StaffHold(door=door.id, actor=actor, since=now, until=end.timestamp()))
        audit.record(
            store, actor, "held open", "door", door.id, f"until {end:%Y-%m-%d %H:%M}", name=door.name
        )
    try:
        [release] = _releases(store, recognizer, [door])
        if not release.released:
            raise NotUnlocked(f"{door.name} stays locked: {release.why_not}")
    except Refusal:
        end_hold(store, door, actor)
        raise
    return end


def end_hold(store: Store, door: Door, actor: str) -> bool:
    """Returns whether staff were holding the door open."""
    with store.write():
        _refuse_in_evacuation(store, door)
        if held := door.id in staff_holds(store, time.time()):
            audit.record(store, actor, "ended the hold", "door", door.id, name=door.name)
        remove_holds(store, door.id)
    return held


def begin_evacuation(store: Store, recognizer: RecognizerClient, actor: str) -> list[Release]:
    """Says for each marked door whether it is released. One that is offline is released when it is back."""
    marked = [door for door in all_doors(store) if door.evacuation]
    if not marked:
        raise Refusal(
            "no door is marked for evacuation: mark them with `facegate door set DOOR --evacuation`"
        )
    recognizer.ask(GetStatus(), Status)
    with store.write():
        allowed = [door for door in marked if not _denial(store, door)]
        if not allowed:
            causes = sorted({_denial(store, door) for door in marked})
            advice = ". End the lockdown first" if Reason.LOCKDOWN in causes else ""
            raise NotUnlocked(f"no door was released: {', '.join(causes)}{advice}")
        if not evacuation_holds(store):
            _record_evacuation(store, actor, Reason.EVACUATION_BEGAN, allowed)
        for door in allowed:
            if door.id not in evacuation_holds(store):
                save_hold(store, StaffHold(door=door.id, actor=actor, since=time.time(), until=None))
    return _releases(store, recognizer, marked)


def end_evacuation(store: Store, actor: str) -> bool:
    """Returns whether one was under way."""
    with store.write():
        holds = evacuation_holds(store)
        for door in holds:
            remove_holds(store, door)
        if holds:
            doors = [door for door in all_doors(store) if door.id in holds]
            _record_evacuation(store, actor, Reason.EVACUATION_ENDED, doors)
    return bool(holds)


def end_holds(store: Store, door: int | None, actor: str) -> None:
    """Ends the holds of one door or of all. An evacuation that has no door left ends too."""
    if door is None or evacuation_holds(store).keys() == {door}:
        end_evacuation(store, actor)
    remove_holds(store, door)


def evacuation_holds(store: Store) -> dict[int, StaffHold]:
    return {door: hold for door, hold in staff_holds(store, time.time()).items() if hold.until is None}


def releases_in_words(releases: Sequence[Release]) -> str:
    released = ", ".join(release.name for release in releases if release.released)
    failures = [f"{one.name} is NOT released: {one.why_not}." for one in releases if not one.released]
    return " ".join(["The evacuation is on.", *failures, *([f"Released: {released}."] if released else [])])


def _end_of_hold(typed: str, now: datetime) -> datetime:
    """A time of day that has passed means tomorrow, as 02:30 does in the evening."""
    try:
        end = parse_moment(typed, now)
    except Refusal as error:
        raise Refusal(f'cannot tell when "{typed}" is: write the time like 14:30') from error
    if end.timestamp() <= now.timestamp():
        end = parse_moment(typed, now + timedelta(days=1))
    if not 0 < end.timestamp() - now.timestamp() <= LONGEST_HOURS * 3600:
        raise Refusal(f'"{typed}" is not within the next {LONGEST_HOURS} hours: it is now {now:%H:%M}')
    return end


def _refuse_in_evacuation(store: Store, door: Door) -> None:
    if door.id in evacuation_holds(store):
        raise Refusal(f"{door.name} is released for an evacuation: end that first")


def _denial(store: Store, door: Door) -> str:
    ruling = ruling_for_staff(store, door, Reason.HELD_BY_STAFF)
    return "" if ruling.result is Result.GRANTED else ruling.reason


def _record_evacuation(store: Store, actor: str, reason: Reason, doors: Sequence[Door]) -> None:
    names = ", ".join(door.name for door in doors)
    audit.record(store, actor, reason, "site", detail=names)
    events.add_event(store, notice(None, reason, names, reason is Reason.EVACUATION_BEGAN, actor))


def _releases(store: Store, recognizer: RecognizerClient, doors: Sequence[Door]) -> list[Release]:
    """Waits until each lock that can answer has confirmed its hold."""
    deadline = time.monotonic() + CONFIRM_SECONDS
    while True:
        status = recognizer.ask(GetStatus(), Status)
        causes = [_why_not_held(store, status, door) for door in doors]
        if None not in causes or time.monotonic() > deadline:
            return [
                Release(
                    door.id, door.name, cause == "", "its lock did not confirm" if cause is None else cause
                )
                for door, cause in zip(doors, causes, strict=True)
            ]
        time.sleep(POLL_SECONDS)


def _why_not_held(store: Store, status: Status, door: Door) -> str | None:
    """Returns "" for a door that is held, and None while its lock may still confirm."""
    state = door_state(status, door)
    if state and state.lock == "held":
        return ""
    if denial := _denial(store, door):
        return denial
    return Reason.LOCK_OFFLINE if state is None else state.fault or None
