"""Shows cards at a door that decides offline, takes some away, and checks what came of each."""

import contextlib
import sqlite3
import threading
import time
from collections import Counter, deque

from benchmarks.soak.pulses import LATEST_PULSE_SECONDS
from camera_node.door.offline.journal import Journal
from shared.operations.credentials import change_credential
from shared.operations.edits import Edit
from shared.operations.people import change_person
from shared.reasons import Result
from shared.store.database import Store
from shared.store.log import events
from shared.store.people.credentials import credentials_of
from shared.store.site.readers import stale_copies
from tests.support.card_doors import CardDoor

TAP_SECONDS = 1.3


class CardTraffic:
    """Each card is shown once, so a row's person says which tap it is about."""

    def __init__(self, store, folder, running, cards):
        self.home = store.home
        self.door = CardDoor(store, folder, running, cards, on_pulse=self.check_pulse)
        self.waiting = deque(self.door.holders)
        self.tapped, self.revoked, self.unlogged = set(), set(), 0
        # Holders who came after their revocation, by whether the dashboard warned of this door then.
        self.came_warned, self.came_unwarned = set(), set()
        self.stopping = threading.Event()
        self.tapper = threading.Thread(target=self.tap_all, daemon=True)

    def tap_all(self):
        while self.waiting and not self.stopping.wait(TAP_SECONDS):
            card = self.waiting.popleft()
            person = self.door.holders[card]
            if person in self.revoked:
                (self.came_warned if self.dashboard_warns() else self.came_unwarned).add(person)
            self.tapped.add(person)
            self.door.reader.tap(card)

    def dashboard_warns(self):
        with contextlib.suppress(sqlite3.Error), Store(self.home) as store:
            return bool(stale_copies(store, time.time(), patience=0))
        return True  # on the full disk, nobody can tell

    def revoke(self, chance):
        """Takes away some of the next few cards, in one of three ways."""
        with Store(self.home) as store:
            for card in chance.sample(list(self.waiting)[:12], 2):
                person, way = self.door.holders[card], chance.choice(["suspended", "no group", "lost"])
                if way == "lost":
                    change_credential(
                        store, credentials_of(store, person)[0].id, Edit({"state": way}), "soak"
                    )
                else:
                    change = {"suspended": True} if way == "suspended" else {"groups": []}
                    change_person(store, person, Edit(change), "soak")
                self.revoked.add(person)

    def check_pulse(self):
        """At the moment of the pulse, its row must be on the node's disk or in the database."""
        since = time.time() - LATEST_PULSE_SECONDS
        rows = [row for row in Journal(self.door.folder).rows.values() if row.at >= since]
        with contextlib.suppress(sqlite3.Error), Store(self.home) as store:
            rows += events.events_at_door(store, self.door.id, since)
            self.unlogged += not any(row.result is Result.GRANTED for row in rows)

    def counts(self, logged):
        granted = {event.person for event in logged if event.result is Result.GRANTED}
        refused = {event.person for event in logged if event.result is Result.DENIED and event.offline}
        return {
            "cards shown": len(self.tapped),
            "unlocks by card": len(self.door.relay.pulses),
            "granted offline": sum(event.offline and event.result is Result.GRANTED for event in logged),
            "revoked cards shown": len(self.came_warned | self.came_unwarned),
            "of those, refused offline": len(refused & self.revoked),
            "of those, let in while the dashboard warned": len(granted & self.came_warned),
        }

    def violations(self, logged):
        grants = [event for event in logged if event.result is Result.GRANTED]
        decisions = Counter(event.person for event in logged if event.person)
        return {
            "grants for a card that was not shown": sum(one.person not in self.tapped for one in grants),
            "grants for a revoked card, by the server or with no warning": sum(
                one.person in self.came_unwarned or (one.person in self.came_warned and not one.offline)
                for one in grants
            ),
            "cards decided twice": sum(count > 1 for count in decisions.values()),
            "offline rows that never came": len(self.door.undelivered()),
        }
