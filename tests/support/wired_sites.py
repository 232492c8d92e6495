"""A site in this process with the real recognizer, real nodes, and a stand-in relay at each door."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

from commands import Commands
from msgspec.structs import replace
from relay_stand_ins import HttpRelayStandIn
from sites import PATIENCE, wait_for

from facegate.run import camera_service, recognizer_service
from shared.home import Home
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import GetStatus, Status
from shared.operations.doors import add_door, save_door
from shared.store.log import events
from shared.store.opening import open_store
from shared.store.site.doors import all_doors


@contextmanager
def wired_site(path, *more_doors):
    """`relays` has each door's relay by the door's number, which starts at 1."""
    home = Home(path)
    with ExitStack() as running:
        store, relays = running.enter_context(open_store(home)), {}
        for name in more_doors:
            add_door(store, name, "test")
        for door in all_doors(store):
            relays[door.id] = relay = running.enter_context(HttpRelayStandIn("shelly-gen2", "hunter2"))
            save_door(store, replace(door, wiring=replace(relay.wiring(), pulse=0.3)), "test")
        running.enter_context(recognizer_service(home))
        running.enter_context(camera_service(home)).keep_up()
        client = running.enter_context(RecognizerClient(home))

        def locks():
            return [
                node.door for node in client.ask(GetStatus(), Status, PATIENCE).nodes.values() if node.door
            ]

        def logged(*reasons):
            return [event for event in events.events_after(store, 0) if event.reason in reasons]

        wait_for(lambda: len(locks()) == len(relays))
        yield SimpleNamespace(
            home=home, store=store, relays=relays, client=client, commands=Commands(path), logged=logged
        )
