"""A door on another machine, with libosdp's reader, a relay, no camera, and a link that can be cut."""

import time

import msgspec
from msgspec.structs import replace

from shared.home import Home
from shared.joining import Join, keep_join
from shared.operations import cameras, doors, groups, people, readers
from shared.operations.edits import Edit
from shared.readers import USUAL_OFFLINE_HOURS
from shared.settings import read_settings
from shared.store.people.people import Person
from shared.store.site.readers import find_copy_record, stale_copies
from tests.support.network_links import NetworkLink
from tests.support.osdp_devices import OsdpReader
from tests.support.timed_relay import TimedRelay

FIRST_CARD = 100_000


class CardDoor:
    """Sets the door up in a site that has a broker. Run `facegate camera` in `home` for its node."""

    def __init__(self, store, folder, running, cards, pulse=0.3, on_pulse=lambda: None):
        self.relay = running.enter_context(TimedRelay(on_pulse))
        self.link = running.enter_context(NetworkLink(read_settings(store.home).broker.port))
        self.reader, self.home = OsdpReader(), Home(folder / "card door")
        door = doors.add_door(store, "Side door", "test")
        self.id, self.node = door.id, door.lock_node
        doors.save_door(store, replace(door, wiring=self.relay.wiring(pulse=pulse)), "test")
        cameras.change_camera(store, self.node, Edit({"remote": True}), "test")
        fields = {"kind": "osdp", "port": self.reader.port, "offline_hours": USUAL_OFFLINE_HOURS}
        self.reader.key = readers.add_reader(store, door.id, fields, "test").key
        running.enter_context(self.reader)

        join = msgspec.toml.decode(cameras.make_join_file(store, self.node, "test"), type=Join)
        keep_join(self.home, replace(join, broker=replace(join.broker, port=self.link.port)))
        self.folder = self.home.nodes_folder / self.node

        group = groups.add_group(store, "Card holders", "test").id
        groups.add_rule(store, group, [door.id], None, "test")
        self.holders = {}  # each card's person
        with store.write():
            for card in range(FIRST_CARD, FIRST_CARD + cards):
                holder = Person(name=f"Holder {card}")
                self.holders[card] = people.add_person(store, holder, [group], "test", badge=str(card)).id

    def is_up_to_date(self, store):
        """Tells whether the dashboard would say that the node has heard of every change."""
        record = find_copy_record(store, self.node)
        return bool(record and record.digest) and not stale_copies(store, time.time(), patience=0)

    def undelivered(self):
        return list(self.folder.glob("decisions/[0-9]*"))
