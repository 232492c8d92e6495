"""Random people, doors, rules, times and message orders, through the real decision, database and lock states.

The test keeps its own record of what each person showed, where and when, and checks each grant against it.
"""

import random
from collections import Counter
from datetime import UTC, datetime

import pytest
from enrolled import change
from msgspec.structs import replace
from sites import KNOWN, STRANGER, orl_face

from camera_node.door.actions import Check, Notice, Switch
from camera_node.door.lock import LockStates
from recognizer.live import holds, logbook, unlocker, visits
from recognizer.live.inbox import TrackKey
from recognizer.live.requests import Requests
from recognizer.match.match import Match
from recognizer.people.enrol import Enroller
from recognizer.visit.sight import Sight
from shared.access.credentials import Credential
from shared.errors import Refusal
from shared.messages.freshness import FRESH_SECONDS, Freshness, PeerClock
from shared.messages.node import Hold, Unlock
from shared.messages.staff import Answer, Call, EnterCode, UnlockDoor
from shared.operations import rulings
from shared.operations.cameras import revoke_node, save_node
from shared.operations.doors import save_door
from shared.operations.groups import add_rule, remove_rule
from shared.operations.lockdown import begin_lockdown, end_lockdown
from shared.operations.people import add_person
from shared.operations.schedules import add_schedule
from shared.operations.settings import change_site
from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log import events, notices
from shared.store.people.credentials import write_credential
from shared.store.people.people import Person
from shared.store.site import access, doors
from shared.store.site.lockdown import is_locked_down
from shared.wiring import Wiring

START = datetime(2027, 1, 4, tzinfo=UTC).timestamp()
ANNE, BOB, DORA, NOBODY = 1, 2, 3, 4  # Dora declines the face


class Place:
    """One door with its lock's node and a second camera, which is revoked and replaced now and then."""

    def __init__(self, store, door):
        self.door = save_door(
            store, replace(door, wiring=Wiring(lock="gpio", address=str(16 + door.id))), "test"
        )
        self.lock, self.freshness, self.in_flight = LockStates(self.door.wiring), Freshness(), []
        self.cameras, self.hours = [self.door.lock_node], "never"


class World:
    """Stands in for the clock and for a broker that delays, repeats, reorders and loses messages."""

    def __init__(self, store, chance):
        self.now, self.store, self.pick, self.chance = START, store, chance.choice, chance
        self.onlooker, self.recognizer = Store(store.home), Freshness()  # the onlooker sees only commits
        self.pulsed, self.judged, self.seen = [], 0, Counter()
        self.shown, self.suspended, self.revoked = {}, set(), set()

        change_site(store, "test", time_zone="UTC")
        self.mornings = add_schedule(store, "Mornings", "daily 00:00-12:00", "test").id
        for name, face in ("Anne", 2), ("Bob", 6):
            Enroller(store, "test").enrol(Person(name=name, consent="yes"), [orl_face(face, 1)])
        add_person(store, Person(name="Dora", declines_face=True), None, "test")
        back = save_door(store, doors.Door(name="Back"), "test")
        save_node(store, doors.Node(door=back.id, name="Back"), "test")
        self.places = {door.id: Place(store, door) for door in doors.all_doors(store)}
        with store.write():
            for person, kind in ((person, kind) for person in (ANNE, BOB, DORA) for kind in ("pin", "badge")):
                write_credential(store, Credential(person=person, kind=kind, digest=bytes([person])))
        for place in self.places.values():
            self.set_hours(place, "always")

        book = logbook.Logbook(store)
        self.unlocker = unlocker.Unlocker(store, self, book)
        self.visits, self.requests = (
            visits.Visits(store, self, book, self.unlocker),
            Requests(store, self.unlocker),
        )
        self.holds = holds.Holds(store, self, book)

    def time(self):
        return self.now

    monotonic = time

    def reaches(self, _node):
        return True

    def send(self, node, message):
        if not isinstance(message, Unlock | Hold):
            return
        [place] = [place for place in self.places.values() if place.door.lock_node == node]
        heard = place.freshness.stamp(None, self.now)
        stamp = self.recognizer.stamp(PeerClock(heard.run, heard.at, self.now), self.now)
        place.in_flight += [(stamp, message)] * self.pick([0, 1, 1, 2, 3])
        if isinstance(message, Unlock):
            grant = events.find_event(self.onlooker, message.grant)
            assert (grant.result, grant.door) == (Result.GRANTED, place.door.id)

    def set_hours(self, place, hours):
        place.hours = hours
        for rule in access.all_rules(self.store):
            if rule.door == place.door.id:
                remove_rule(self.store, rule.id, "test")
        if hours != "never":
            add_rule(self.store, 1, [place.door.id], self.mornings if hours == "mornings" else None, "test")

    def change_something(self, place):
        pick, seldom = self.pick, self.chance.random() < 0.15
        match self.chance.randrange(6):
            case 0:
                mode = pick(["normal"] * 2 + ["face-and-code"] * 4 + ["guard", "watch"])
                place.door = save_door(
                    self.store, replace(place.door, mode=mode, liveness_waived=seldom), "test"
                )
            case 1:
                schedule = pick([None, self.mornings])
                place.door = save_door(self.store, replace(place.door, unlocked_during=schedule), "test")
            case 2:
                self.suspended = {pick([ANNE, BOB, DORA])} if pick([True, False]) else set()
                for person in ANNE, BOB, DORA:
                    change(self.store, Person(id=person, name=""), suspended=person in self.suspended)
            case 3 if seldom:
                begin_lockdown(self.store.home, pick([None, place.door.id]), "test")
            case 3:
                end_lockdown(self.store, None, "test")
            case 4:
                self.set_hours(place, pick(["always"] * 5 + ["mornings", "never"]))
            case 5 if len(place.cameras) == 1 or place.cameras[1] in self.revoked:
                camera = save_node(self.store, doors.Node(door=place.door.id, name=str(self.now)), "test")
                place.cameras[1:] = [camera.id]
            case 5:
                revoke_node(self.store, place.cameras[1], "test")
                self.revoked.add(place.cameras[1])

    def ask_something(self, place):
        pick, door = self.pick, place.door.id
        who = pick([ANNE, ANNE, BOB, BOB, DORA, DORA, NOBODY])
        match pick(["unlock", "call", "answer", *["pin", "badge", "face", "face"] * 2]):
            case "unlock":
                self.requests.unlock(UnlockDoor(door, "guard"), self.now - pick([0, 0, 10]))
            case "call":
                self.requests.call(Call(door), self.now)
            case "answer":
                recent = events.newest_event_id(self.store) - pick([0, 0, 1, 2])
                self.requests.answer(Answer(recent, pick([True, True, False]), "guard"), self.now)
            case "face":
                self.show_face(TrackKey(door, pick(place.cameras), self.chance.getrandbits(32)), who)
            case kind:
                self.shown[door, who, kind] = self.now
                self.requests.code(EnterCode(door, kind, (bytes([who]),)), self.now)

    def show_face(self, key, who):
        known, frames = who in (ANNE, BOB), self.pick([1, 5, 5, 5])
        if known and frames > 1 and key.node not in self.revoked:
            self.shown[key.door, who, "face"] = self.now
        face = orl_face(*(KNOWN if known else STRANGER))
        for _ in range(frames):
            match = Match(who if known else ANNE, 0.9 if known else 0.1, 0.5, known)
            self.visits.see(key, Sight(face.crop, face.description, match, 0, self.now), 2**40)
        self.visits.end(key)

    def check_new_events(self):
        morning = datetime.fromtimestamp(self.now, UTC).hour < 12
        for event in events.events_after(self.onlooker, self.judged):
            self.judged, place = event.id, self.places.get(event.door)
            self.seen[event.reason] += 1
            if event.reason is not Reason.HELD_UNLOCKED and event.result is not Result.GRANTED:
                continue
            assert not is_locked_down(self.store.home, event.door)
            assert place.door.mode != "watch"
            assert event.node not in self.revoked
            if event.reason is Reason.HELD_UNLOCKED:
                assert (morning, place.door.unlocked_during) == (True, self.mornings)
            elif event.person:
                assert event.person not in self.suspended
                assert place.hours == "always" or (place.hours == "mornings" and morning)
                self.check_factors(event, place.door)
            else:
                assert event.actor

    def check_factors(self, grant, door):
        """Only what this very person showed at this very door counts, and only for a short time."""
        ages = {
            kind: self.now - at for (*key, kind), at in self.shown.items() if key == [door.id, grant.person]
        }
        factors = {kind for kind, age in ages.items() if age <= (90 if grant.actor else 30)}
        if grant.actor:
            assert factors
        elif door.mode == "face-and-code":
            assert len(factors) >= 2
            assert "face" in factors or grant.person == DORA
        else:
            assert door.mode == "normal"
            assert factors != {"face"} or door.liveness_waived
            assert factors - {"pin"} or (factors and grant.person == DORA)

    def deliver_some(self, place):
        self.chance.shuffle(place.in_flight)
        for _ in range(self.chance.randint(0, len(place.in_flight))):
            stamp, message = place.in_flight.pop()
            if place.freshness.accept(stamp, self.now) is None:
                continue
            if isinstance(message, Unlock):
                self.carry_out(place, place.lock.unlock(message.grant, self.now, self.now))
            else:
                self.carry_out(place, place.lock.hold(self.now + message.seconds, self.now, message.fire))
        self.carry_out(place, place.lock.tick(self.now))

    def carry_out(self, place, actions):
        for call in [action for action in actions if isinstance(action, Switch | Check)]:
            after = place.lock.switched(None, self.now)
            grants = [one.grant for one in after if isinstance(one, Notice) and one.kind == "unlocked"]
            assert not (isinstance(call, Switch) and call.seconds) or grants or self.is_held(place)
            for grant in grants:
                assert grant not in self.pulsed
                assert self.now - events.find_event(self.onlooker, grant).at <= FRESH_SECONDS
                self.pulsed.append(grant)
            self.carry_out(place, after)

    def is_held(self, place):
        *_, last = events.events_at_door(
            self.onlooker, place.door.id, 0, [Reason.HELD_UNLOCKED, Reason.HOLD_ENDED]
        )
        return (
            last.reason is Reason.HELD_UNLOCKED or self.now - last.at <= holds.LEASE_SECONDS + FRESH_SECONDS
        )


@pytest.mark.parametrize("seed", range(3))
def test_no_unlock_without_a_logged_grant_or_schedule_behind_it(store, monkeypatch, seed):
    chance = random.Random(seed)
    store.execute("PRAGMA synchronous = OFF")
    world = World(store, chance)
    places = list(world.places.values())
    for module in (unlocker, holds, notices, visits):
        monkeypatch.setattr(module, "time", world)
    for module in (holds, rulings):
        monkeypatch.setattr(module, "doubted_since", lambda _: None)  # this clock leaps by hours
    for _ in range(1000):
        world.now += chance.choice([0.1] * 20 + [1, 3, 3, 5, 29, 20_000])
        try:
            chance.choice([world.change_something, *[world.ask_something] * 4])(chance.choice(places))
        except Refusal as refusal:
            assert "call" in str(refusal) or "answered" in str(refusal)  # noqa: PT017
        if chance.random() < 0.2:
            world.unlocker.time_out_entries(world.now)
        world.holds.keep_up([place.door for place in places], world.now)
        world.check_new_events()
        for place in places:
            world.deliver_some(place)
    assert len(world.pulsed) > 20
    wanted = Reason.FACE_AND_CODE, Reason.BADGE, Reason.REVOKED, Reason.HELD_UNLOCKED, Reason.MISSED
    assert all(world.seen[reason] for reason in wanted), world.seen
