"""Keeps Home Assistant's broker up to date, and takes its unlock buttons' presses."""

import logging
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator

import msgspec
from paho.mqtt.client import MQTTMessage

from dashboard.integrations.discovery import Topics, door_messages, site_messages
from dashboard.integrations.records import announcement, door_records, picture_of_event
from dashboard.rate_limiter import RateLimiter
from shared.errors import Refusal
from shared.messages.bus import Bus
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import Decided, Status, UnlockDoor
from shared.store.database import Store
from shared.store.integrations.home_assistant import (
    HomeAssistant,
    broker_for,
    note_home_assistant_fault,
    read_home_assistant,
)
from shared.store.log.events import events_after, newest_event_id
from shared.store.log.statistics import open_alarms_by_door
from shared.store.site.doors import all_doors, get_door

log = logging.getLogger(__name__)

ACTOR = "Home Assistant"
ROUND_SECONDS = 0.25
PRESS_SECONDS = 2.0  # a press that cannot be passed on within this is dropped
PRESS_CODE_SECONDS = 600.0
ECHO_SECONDS = 2.0
MOST_LEFTOVERS = 10_000


class Bridge:
    """Keeps a connection open while Home Assistant is switched on."""

    def __init__(self, recognizer_client: RecognizerClient, status: Callable[[], Status | None]) -> None:
        self._recognizer_client = recognizer_client
        self._status = status
        self._link: Link | None = None
        self._limiter = RateLimiter()

    def keep_up(self, store: Store) -> float:
        """Returns how many seconds to wait before the next call."""
        settings = read_home_assistant(store)
        if self._link and not self._link.suits(settings):
            self._link.withdraw()
            self.close()
        if not settings.on:
            return 4 * ROUND_SECONDS
        try:
            link = self._link = self._link or Link(store, settings)
        except Refusal as fault:
            note_home_assistant_fault(store, str(fault))
            return 4 * ROUND_SECONDS
        for door in link.pressed_doors():
            if door in settings.unlock_doors:
                self._unlock(store, door)
        link.show_state(store, settings, self._status())
        link.tell_events(store, settings.pictures)
        note_home_assistant_fault(store, link.bus.fault)
        return ROUND_SECONDS

    def close(self) -> None:
        if self._link:
            self._link.close()
            self._link = None

    def _unlock(self, store: Store, door: int) -> None:
        try:
            if not self._limiter.wait_to_unlock(store, get_door(store, door), ACTOR):
                self._recognizer_client.ask(UnlockDoor(door, ACTOR), Decided, wait=PRESS_SECONDS)
        except Refusal as why:
            log.warning("Home Assistant could not unlock door %s: %s", door, why)


class Link:
    """A connection to one broker. The `_on_` methods run on the network thread, and only queue work."""

    def __init__(self, store: Store, settings: HomeAssistant) -> None:
        self._settings = settings
        self._topics = topics = Topics(store.home.site_name, settings.prefix)
        self._told_through = newest_event_id(store)
        self._published: dict[str, str] = {}
        self._found: deque[str] = deque(maxlen=MOST_LEFTOVERS)
        self._must_start_over = False
        # A press must echo its button's code, which works once: so a recorded or queued one does nothing.
        self._press_codes: dict[str, tuple[int, str]] = {}
        self._press_codes_made = 0.0
        self._presses: deque[tuple[int, float]] = deque()
        self.bus = Bus(broker_for(store, settings), self._on_connect, will=(topics.online, "offline"))
        self.bus.subscribe(topics.config("+", "+"), self._on_own_message)
        self.bus.subscribe(topics.of("+", "state"), self._on_own_message)
        self.bus.subscribe(topics.of("+", "unlock"), self._on_press)
        self.bus.subscribe(topics.online, self._on_availability)
        self.bus.start()

    def suits(self, settings: HomeAssistant) -> bool:
        mine = self._settings
        return settings.on and (settings.broker, settings.prefix) == (mine.broker, mine.prefix)

    def pressed_doors(self) -> Iterator[int]:
        while self._presses:
            door, at = self._presses.popleft()
            if time.monotonic() - at < PRESS_SECONDS:
                yield door

    def show_state(self, store: Store, settings: HomeAssistant, status: Status | None) -> None:
        if self._must_start_over:  # the broker may have forgotten everything
            self._must_start_over = False
            self._published = dict.fromkeys(self._published, "")
        if time.monotonic() - self._press_codes_made > PRESS_CODE_SECONDS:
            self._press_codes, self._press_codes_made = {}, time.monotonic()
        topics, deciding = self._topics, status is not None and not status.has_fault
        wanted = dict(site_messages(topics, deciding, sum(open_alarms_by_door(store).values())))
        doors = all_doors(store)
        for door, record in zip(doors, door_records(store, doors, status), strict=True):
            press = self._press_code(door.id) if door.id in settings.unlock_doors else None
            wanted.update(door_messages(topics, record, bool(door.wiring.contact), settings.pictures, press))
        self._retain({**wanted, topics.online: "online"})

    def tell_events(self, store: Store, pictures: bool) -> None:
        """Events are never retained or sent late, because an automation takes each one as new."""
        for event in events_after(store, self._told_through):
            self._told_through = event.id
            if event.door is None:
                continue
            record = announcement(store, event)
            if pictures and (picture := picture_of_event(store, event.id)):
                self.bus.publish(self._topics.of(event.door, "picture"), picture)
            message = {"event_type": "alarm" if event.alarm else record.result, **msgspec.to_builtins(record)}
            self.bus.publish(self._topics.of(event.door, "event"), msgspec.json.encode(message))

    def withdraw(self) -> None:
        """Waits for the echo of its last message: a broker drops unread ones when a connection is cut."""
        self._retain({})
        echoed, last = threading.Event(), self._topics.of("site", "withdrawn")
        self.bus.subscribe(last, lambda _: echoed.set())
        if self.bus.publish(last, ""):
            echoed.wait(ECHO_SECONDS)

    def close(self) -> None:
        if self._topics.online in self._published:
            self.bus.publish(self._topics.online, "offline", retain=True)
        self.bus.stop()

    def _retain(self, wanted: dict[str, str]) -> None:
        """An empty retained message removes an entity, also one that an earlier run left behind."""
        while self._found:
            self._published.setdefault(self._found.popleft(), "")
        for topic in self._published.keys() - wanted.keys():
            if self.bus.publish(topic, "", retain=True):
                del self._published[topic]
        for topic, payload in wanted.items():
            if self._published.get(topic) != payload and self.bus.publish(topic, payload, retain=True):
                self._published[topic] = payload

    def _press_code(self, door: int) -> str:
        topic = self._topics.of(door, "unlock")
        return self._press_codes.setdefault(topic, (door, secrets.token_hex(8)))[1]

    def _on_connect(self) -> None:
        self._press_codes = {}
        self._must_start_over = True

    def _on_own_message(self, message: MQTTMessage) -> None:
        if message.retain:
            self._found.append(message.topic)

    def _on_availability(self, message: MQTTMessage) -> None:
        """After a power cut, the broker can publish the old connection's will once the new one is up."""
        if message.payload == b"offline":
            self._must_start_over = True

    def _on_press(self, message: MQTTMessage) -> None:
        door, code = self._press_codes.get(message.topic, (0, ""))
        if door and not message.retain and message.payload == code.encode():
            self._press_codes.pop(message.topic, None)
            self._presses.append((door, time.monotonic()))
