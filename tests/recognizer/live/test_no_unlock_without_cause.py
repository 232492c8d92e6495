"""Random rules, times and message orders, through the real decision, database, freshness and lock states."""

import random
from datetime import UTC, datetime

import pytest
from enrolled import change
from msgspec.structs import replace
from sites import KNOWN, STRANGER, orl_face

from camera_node.door.actions import Notice, Switch
from camera_node.door.lock import LockStates
from recognizer.live import holds, logbook, unlocker, visits
from recognizer.live.inbox import TrackKey
from recognizer.live.requests import Requests
from recognizer.match.match import Match
from recognizer.visit.sight import Sight
from shared.access.rules import MODES
from shared.errors import Refusal
from shared.home import Home
from shared.messages.freshness import FRESH_SECONDS, Freshness, PeerClock
from shared.messages.node import Hold, Unlock
from shared.messages.staff import Answer, Call, EnterCode, UnlockDoor
from shared.operations.doors import save_door
from shared.operations.groups import add_rule, remove_rule
from shared.operations.people import add_person
from shared.operations.schedules import add_schedule
from shared.operations.settings import change_site
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import events
from shared.store.opening import open_store
from shared.store.people import people
from shared.store.people.credentials import credentials_of
from shared.store.site import access, doors, lockdown
from shared.wiring import Wiring

START = datetime(2027, 1, 4, tzinfo=UTC).timestamp()


class World:
    """Stands in for the clock and for a broker that delays, repeats, reorders and loses messages."""

    def __init__(self, store, chance):
        self.now, self.store, self.chance = START, store, chance
        self.onlooker = Store(store.home)  # sees only what is committed
        self.recognizer, self.node, self.in_flight = Freshness(), Freshness(), []
        self.pulsed, self.holds_seen, self.judged = [], 0, 0

        change_site(store, "test", time_zone="UTC")
        self.mornings = add_schedule(store, "Mornings", "daily 00:00-12:00", "test").id
        self.anne = add_person(
            store, people.Person(name="A", consent="yes"), None, "test", pin="402817", badge="7002"
        )
        self.digests = [*(one.digest for one in credentials_of(store, self.anne.id)), b"wrong"]
        self.door, self.hours = doors.all_doors(store)[0], "always"
        self.change_door(wiring=Wiring(lock="gpio", address="17"))
        self.lock = LockStates(self.door.wiring)

        book = logbook.Logbook(store)
        door_loop = unlocker.Unlocker(store, self, book)
        self.visits, self.requests = visits.Visits(store, self, book, door_loop), Requests(store, door_loop)
        self.holds = holds.Holds(store, self, book)

    def time(self):
        return self.now

    monotonic = time

    def reaches(self, _node):
        return True

    def send(self, _node, message):
        if isinstance(message, Unlock | Hold):
            heard = self.node.stamp(None, self.now)
            stamp = self.recognizer.stamp(PeerClock(heard.run, heard.at, self.now), self.now)
            self.in_flight += [(stamp, message)] * self.chance.choice([0, 1, 1, 2, 3])
        if isinstance(message, Unlock):
            assert events.find_event(self.onlooker, message.grant).result is Result.GRANTED

    def change_door(self, **changes):
        self.door = save_door(self.store, replace(self.door, **changes), "test")

    def change_something(self):
        pick = self.chance.choice
        match self.chance.randrange(5):
            case 0:
                self.change_door(mode=pick([*MODES, "normal"]), liveness_waived=pick([True, False]))
            case 1:
                self.change_door(unlocked_during=pick([None, None, self.mornings]))
            case 2:
                self.anne = change(self.store, self.anne, suspended=pick([True, False, False]))
            case 3 if pick([True, False, False]):
                lockdown.begin_lockdown(self.store.home, pick([None, self.door.id]), "test")
            case 3:
                lockdown.end_lockdown(self.store, None, "test")
            case 4:
                for rule in access.all_rules(self.store):
                    remove_rule(self.store, rule.id, "test")
                self.hours = pick(["always", "always", "mornings", "never"])
                if self.hours != "never":
                    add_rule(
                        self.store,
                        1,
                        [self.door.id],
                        self.mornings if self.hours == "mornings" else None,
                        "test",
                    )

    def ask_something(self):
        pick, door = self.chance.choice, self.door.id
        match self.chance.randrange(7):
            case 0:
                self.requests.unlock(UnlockDoor(door, "guard"), self.now - pick([0, 0, 10]))
            case 1:
                self.requests.code(EnterCode(door, pick(["pin", "badge"]), (pick(self.digests),)), self.now)
            case 2:
                self.requests.call(Call(door), self.now)
            case 3:
                recent = events.newest_event_id(self.store) - pick([0, 0, 1, 2])
                self.requests.answer(Answer(recent, pick([True, True, False]), "guard"), self.now)
            case _:
                known, key = (
                    pick([True, True, False]),
                    TrackKey(door, self.door.lock_node, self.chance.getrandbits(32)),
                )
                face = orl_face(*(KNOWN if known else STRANGER))
                for _ in range(pick([1, 3, 5])):
                    match = Match(self.anne.id, 0.9 if known else 0.1, 0.5, known)
                    self.visits.see(key, Sight(face.crop, face.description, match, 0, self.now), 0)
                self.visits.end(key)

    def check_new_grants(self):
        morning = datetime.fromtimestamp(self.now, UTC).hour < 12
        closed = lockdown.locked_down(self.store.home) or self.door.mode == "watch"
        for event in events.events_after(self.onlooker, self.judged):
            self.judged = event.id
            if event.reason is Reason.HELD_UNLOCKED:
                assert (morning, bool(closed), self.door.unlocked_during) == (True, False, self.mornings)
            if event.result is Result.GRANTED:
                assert not closed
                assert event.actor or event.person
                assert event.actor or self.door.mode != "guard"
            if event.result is Result.GRANTED and event.person:
                assert not self.anne.suspended
                assert self.hours == "always" or (self.hours == "mornings" and morning)
                assert event.reason is not Reason.FACE_LIVENESS_WAIVED or self.door.liveness_waived
                assert event.reason not in (Reason.FACE, Reason.FACE_WITHOUT_LIVENESS)

    def deliver_some(self):
        self.chance.shuffle(self.in_flight)
        for _ in range(self.chance.randint(0, len(self.in_flight))):
            stamp, message = self.in_flight.pop()
            if self.node.accept(stamp, self.now) is None:
                continue
            if isinstance(message, Unlock):
                self.carry_out(self.lock.unlock(message.grant, self.now, self.now))
            else:
                self.carry_out(self.lock.hold(self.now + message.seconds, self.now))
        self.carry_out(self.lock.tick(self.now))

    def carry_out(self, actions):
        for switch in [action for action in actions if isinstance(action, Switch)]:
            after = self.lock.switched(None, self.now)
            grants = [one.grant for one in after if isinstance(one, Notice) and one.kind == "unlocked"]
            assert not switch.seconds or grants or self.is_held()
            for grant in grants:
                assert grant not in self.pulsed
                assert self.now - events.find_event(self.onlooker, grant).at <= FRESH_SECONDS
                self.pulsed.append(grant)
            self.carry_out(after)

    def is_held(self):
        self.holds_seen += 1
        *_, last = events.events_at_door(
            self.onlooker, self.door.id, 0, [Reason.HELD_UNLOCKED, Reason.HOLD_ENDED]
        )
        return (
            last.reason is Reason.HELD_UNLOCKED or self.now - last.at <= holds.LEASE_SECONDS + FRESH_SECONDS
        )


@pytest.mark.parametrize("seed", range(4))
def test_no_unlock_without_a_logged_grant_or_schedule_behind_it(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    with open_store(Home(tmp_path)) as store:
        store.execute("PRAGMA synchronous = OFF")
        world = World(store, chance)
        for module in (unlocker, holds, logbook, visits):
            monkeypatch.setattr(module, "time", world)
        monkeypatch.setattr(holds, "doubted_since", lambda _: None)
        for _ in range(700):
            world.now += chance.choice([0.1] * 8 + [1, 1, 3, 20_000])
            try:
                chance.choice([world.change_something, world.ask_something, world.ask_something])()
            except Refusal as refusal:
                assert "call" in str(refusal) or "answered" in str(refusal)  # noqa: PT017
            world.holds.keep_up([world.door], world.now)
            world.check_new_grants()
            world.deliver_some()
    assert len(world.pulsed) > 10
    assert world.holds_seen
