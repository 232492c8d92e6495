from contextlib import ExitStack

from enrolled import change
from msgspec.structs import replace
from sites import ALSO_KNOWN, KNOWN, STRANGER, Service, enrol_orl, facegate, wait_for, write_video
from timed_relay import TimedRelay

from shared.home import Home
from shared.operations.cameras import save_node
from shared.operations.doors import save_door
from shared.reasons import Reason
from shared.store.log import events
from shared.store.opening import open_store
from shared.store.site import doors
from shared.wiring import Camera


def reasons_by_door(store, after):
    names, found = doors.door_names(store), {}
    for event in events.events_after(store, after):
        if event.score is not None:
            found.setdefault(names[event.door], event.reason)
    return found if len(found) == 4 else None


def test_three_doors_and_a_gate_from_one_run_across_a_restart(tmp_path):
    home = tmp_path / "home"
    clips = {
        who: str(write_video(tmp_path / f"{who[0]}.avi", [who])) for who in (KNOWN, ALSO_KNOWN, STRANGER)
    }
    plan = {"Front door": KNOWN, "Store": ALSO_KNOWN, "Lab": STRANGER, "Gate": KNOWN}
    with ExitStack() as running:
        store = running.enter_context(open_store(Home(home)))
        relays = {name: running.enter_context(TimedRelay()) for name in plan}
        enrol_orl(store, KNOWN[0])
        change(store, enrol_orl(store, ALSO_KNOWN[0]), groups=[])

        def equip(name):
            door = next((one for one in doors.all_doors(store) if one.name == name), None)
            door = door or save_door(store, doors.Door(name=name), "test")
            node = next(iter(doors.all_nodes(store, door.id)), doors.Node(door=door.id, name=name))
            wiring = relays[name].wiring(pulse=2.5, travel=20.0 if name == "Gate" else 0.0)
            save_door(store, replace(door, wiring=wiring, liveness_waived=True), "test")
            facegate(home, "rule", "add", "everyone", name)
            save_node(store, replace(node, camera=Camera(clips[plan[name]])), "test")

        def pulses():
            return [len(relay.pulses) for relay in relays.values()]

        for name in ("Front door", "Store", "Lab"):
            equip(name)
        with Service(home, "run", "--port", 0) as run:
            run.line_with("Dashboard")
            equip("Gate")  # while it runs
            expected = {
                "Front door": Reason.FACE_LIVENESS_WAIVED,
                "Store": Reason.NO_RULE,
                "Lab": Reason.UNKNOWN,
                "Gate": Reason.FACE_LIVENESS_WAIVED,
            }
            assert wait_for(lambda: reasons_by_door(store, 0)) == expected
            wait_for(lambda: pulses() == [1, 0, 0, 1])
            facegate(home, "unlock", "Gate")  # still moving, so no second pulse
            facegate(home, "lockdown", "on", "--door", "Front door")
            run.process.kill()
        assert pulses() == [1, 0, 0, 1]

        before = events.newest_event_id(store)
        with Service(home, "run", "--port", 0):
            assert wait_for(lambda: reasons_by_door(store, before)) == expected | {
                "Front door": Reason.LOCKDOWN
            }
            wait_for(lambda: pulses() == [1, 0, 0, 2])
        assert not any(relay.is_on for relay in relays.values())
    facegate(home, "verify")
