"""Collects the banners of every page: what is down, what waits for staff, and which safeguards are off."""

import time
from dataclasses import dataclass

from dashboard.context import current_site, current_store, parts
from shared.access.entries import Entry, Step
from shared.messages.health import CameraState, DoorState
from shared.messages.staff import Status
from shared.operations.holds import evacuation_holds
from shared.operations.site_alarms import clock_doubt
from shared.operations.unlocking import door_state
from shared.store.database import Store
from shared.store.log.alarms import open_alarms
from shared.store.log.audit import Change
from shared.store.log.entries import open_entries
from shared.store.site.doors import Door, all_doors, all_nodes
from shared.store.site.holds import StaffHold
from shared.store.site.lockdown import ALL, lockdown_row, locked_down

SEEING: tuple[CameraState, ...] = ("working", "grey")
BLIND: dict[CameraState, str] = {
    "offline": "is offline",
    "frozen": "is frozen",
    "covered": "is covered",
    "moved": "was moved or blocked",
}


@dataclass(frozen=True)
class Notices:
    status: Status | None
    blind_cameras: list[str]
    all_locked_down: bool
    locked_down: list[str]  # this and the next three name doors
    waived: list[str]
    watching: list[str]
    deciding_offline: list[str]
    lockdown_rows: list[Change]  # who began each lockdown, and when
    evacuation: StaffHold | None  # the first of its holds
    unreleased: list[str]  # doors marked for evacuation whose lock is not held
    fires: list[str]  # doors whose fire contact signals an alarm
    built_in: bool
    alarms: int
    calls: int
    clock_doubt: str | None
    unreviewed_backup: float | None


def open_calls(store: Store) -> list[Entry]:
    """Returns the entries that a guard can answer."""
    return [entry for entry in open_entries(store, time.time()) if entry.takes(Step.APPROVAL)]


def camera_state(status: Status | None, node: str) -> CameraState:
    return status.nodes[node].camera if status and node in status.nodes else "offline"


def _state(status: Status | None, door: Door) -> DoorState:
    """A door that cannot be reached counts as locked."""
    return (door_state(status, door) if status else None) or DoorState()


def current_notices() -> Notices:
    store, status = current_store(), parts().watch.status
    doors, lockdowns = all_doors(store), locked_down(store.home)
    cameras = {node.name: camera_state(status, node.id) for node in all_nodes(store)} if status else {}
    evacuation = min(evacuation_holds(store).values(), key=lambda hold: hold.since, default=None)
    return Notices(
        status=status,
        blind_cameras=[f"{name} {BLIND[state]}" for name, state in cameras.items() if state in BLIND],
        all_locked_down=ALL in lockdowns,
        locked_down=[door.name for door in doors if str(door.id) in lockdowns],
        waived=[door.name for door in doors if door.liveness_waived],
        watching=[door.name for door in doors if door.mode == "watch"],
        deciding_offline=[door.name for door in doors if door.offline_hours],
        lockdown_rows=[row for marker in sorted(lockdowns) if (row := lockdown_row(store, marker))],
        evacuation=evacuation,
        unreleased=[door.name for door in doors if door.evacuation and _state(status, door).lock != "held"],
        fires=[door.name for door in doors if door.wiring.fire_contact and _state(status, door).fire],
        built_in=current_site().features_in_use == "built-in",
        alarms=len(open_alarms(store)),
        calls=len(open_calls(store)),
        clock_doubt=clock_doubt(store),
        unreviewed_backup=current_site().unreviewed_backup,
    )
