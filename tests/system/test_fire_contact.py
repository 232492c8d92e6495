"""A fire panel's contact on gpiozero's mock pins, through real nodes to the relays of three doors."""

from contextlib import ExitStack

from commands import Commands
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from msgspec.structs import replace
from relay_stand_ins import HttpRelayStandIn
from sites import wait_for

from camera_node.door import controller
from camera_node.kept_file import KeptFile
from facegate.run import camera_service, recognizer_service
from shared.messages.node import NodeSettings
from shared.operations.doors import add_door, save_door
from shared.reasons import Reason
from shared.store.log import events
from shared.store.site.doors import get_door

HALL, MARKED, VAULT = 1, 2, 3


def test_the_contact_releases_the_marked_doors_in_a_lockdown_with_or_without_the_server(store, monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", MockFactory())
    Device.pin_factory.reset()

    def logged():
        wanted = (Reason.FIRE_CONTACT, Reason.FIRE_CONTACT_ENDED, Reason.FIRE_RELEASE, Reason.HOLD_ENDED)
        return sorted((one.door, one.reason) for one in events.events_after(store, 0) if one.reason in wanted)

    def alarm():
        Device.pin_factory.pin(5).drive_low()
        wait_for(lambda: relays[HALL].is_on and relays[MARKED].is_on)
        Device.pin_factory.pin(5).drive_high()
        wait_for(lambda: not relays[HALL].is_on and not relays[MARKED].is_on)

    def settings_are_kept():
        kept = [KeptFile(file, NodeSettings).read() for file in store.home.nodes_folder.glob("*/settings")]
        return [settings.lockdown for settings in kept] == [True] * 3

    with ExitStack() as running:
        relays = {}
        for door in (get_door(store, 1), add_door(store, "Exit", "test"), add_door(store, "Vault", "test")):
            relays[door.id] = running.enter_context(HttpRelayStandIn("shelly-gen1"))
            wiring = replace(relays[door.id].wiring(), fire_contact="GPIO5" if door.id == HALL else "")
            save_door(store, replace(door, wiring=wiring, evacuation=door.id == MARKED), "test")
        Commands(store.home.path).run("lockdown", "on")
        one_alarm = [
            (HALL, Reason.FIRE_CONTACT),
            (HALL, Reason.FIRE_CONTACT_ENDED),
            (MARKED, Reason.FIRE_RELEASE),
            (MARKED, Reason.HOLD_ENDED),
        ]
        with recognizer_service(store.home), monkeypatch.context() as patient:
            patient.setattr(controller, "SERVER_RELEASE_SECONDS", 60)  # however slow this machine is
            with camera_service(store.home):
                wait_for(settings_are_kept)
                alarm()
                wait_for(lambda: logged() == sorted(one_alarm))

        running.enter_context(camera_service(store.home))
        wait_for(lambda: Device.pin_factory.pin(5).pull == "up")
        alarm()
        with recognizer_service(store.home):
            wait_for(lambda: logged() == sorted(one_alarm * 2))
    assert relays[VAULT].changes == []
    assert all(one.alarm for one in events.events_after(store, 0) if one.reason is Reason.FIRE_CONTACT)
