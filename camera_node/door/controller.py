"""Joins the state machines of the lock and the contact to a door's relay, inputs and indicators."""

import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from camera_node.door.actions import Action, Check, Notice, Switch
from camera_node.door.contact import ContactStates
from camera_node.door.fire_alarm import FireAlarm
from camera_node.door.indicators import Display, Indicators
from camera_node.door.inputs import ContactReading, ExitRequest, FireReading, Inputs, Reading
from camera_node.door.lock import LockStates
from camera_node.door.relays.drivers import open_relay
from camera_node.door.relays.relay import CardTaker, RelayFault
from shared.messages.bus import Bus
from shared.messages.health import DoorState
from shared.messages.node import Hold, NodeSettings, Signal, Unlock
from shared.wiring import Wiring

log = logging.getLogger(__name__)

SERVER_RELEASE_SECONDS = 1.0  # a running server has passed a fire alarm on by then, and logged it

Event = NodeSettings | Unlock | Hold | Signal | Reading | Future[None]


class DoorController:
    """Only the door's thread uses it. That thread never waits for the relay, whose answer is an event."""

    def __init__(
        self,
        wiring: Wiring,
        bus: Bus,
        folder: Path,
        display: Display,
        fire_alarm: FireAlarm,
        post: Callable[[Event], None],
        report: Callable[[Notice], None],
    ) -> None:
        self.wiring = wiring
        self._post, self._report = post, report
        self._lock, self._contact = LockStates(wiring), ContactStates(wiring)
        self._relay = open_relay(wiring, bus, folder)
        self._relay_thread = ThreadPoolExecutor(1, "relay")
        self._call: Future[None] | None = None
        self._cancel = threading.Event()
        self._cards: dict[int, str] = {}  # the card number of each grant that has no answer yet
        self._last_fault = ""
        self._fire_alarm = fire_alarm
        self._evacuation = self._fire_here = self._fire_elsewhere = False
        self._inputs = Inputs(wiring, bus, post)
        self._indicators = Indicators(wiring, display)
        if wiring.fire_contact and self._inputs.fire is None:
            report(Notice("lock fault", detail=f"the fire contact on {wiring.fire_contact} cannot be read"))

    def handle(self, event: Event, arrived: float, now: float) -> None:
        match event:
            case Unlock() if refusal := self._refusal(event):
                self._act([Notice("lock failed", event.grant, refusal)], now)
            case Unlock():
                self._cards[event.grant] = event.card
                self._act(self._lock.unlock(event.grant, arrived, now), now)
            case Hold():
                self._act(self._lock.hold(arrived + event.seconds, now, event.fire), now)
            case NodeSettings():
                self._evacuation = event.evacuation
                self._act(self._lock.set_lockdown(event.lockdown, now), now)
            case Signal():
                self._indicators.signal(event.result)
            case ExitRequest():
                self._act(self._lock.exit_button(now) if event.wired else [], now)
                self._act(self._contact.exit_requested(now), now)
            case FireReading() if event.alarm != self._fire_here:
                self._fire_here = event.alarm
                self._fire_alarm.set(self, event.alarm, now)
                self._release(Notice("fire contact" if event.alarm else "fire contact ended"), now)
            case ContactReading() if not event.found_so or self._contact.open is None:
                self._act(self._contact.changed(event.open, now, event.found_so), now)
                if self._contact.passed_through:
                    self._act(self._lock.passed_through(now), now)
            case Future() if event is self._call:
                self._act(self._lock.switched(self._fault_of(event), now), now)
        self._act(self._contact.tick(self._lock.may_open(now), now), now)

    def tick(self, now: float) -> None:
        self._inputs.poll()
        self._follow_fire_elsewhere(now)
        self._act(self._lock.tick(now), now)
        self._act(self._contact.tick(self._lock.may_open(now), now), now)
        self._indicators.show_unlocked(self._lock.is_open(now))

    def state(self, now: float) -> DoorState:
        return DoorState(self._lock.state(now), self._contact.open, self._lock.fault, bool(self._inputs.fire))

    def close(self) -> None:
        """Leaves the lock switched off."""
        self._fire_alarm.set(self, False, 0.0)
        was_calling = self._lock.switching_on
        for notice in self._lock.give_up("the lock's node was stopped or rewired"):
            self._report(notice)
        self._cancel.set()
        self._relay_thread.shutdown()
        try:
            self._relay.switch(0)
        except RelayFault as fault:
            if self._lock.maybe_on or was_calling or fault.maybe_on:
                self._report(Notice("lock stuck", detail=str(fault)))
        finally:
            self._relay.close()
            self._inputs.close()
            self._indicators.close()

    def _follow_fire_elsewhere(self, now: float) -> None:
        """Another door's fire contact releases this one, if the server does not do so."""
        since = self._fire_alarm.elsewhere_since(self) if self._evacuation else None
        overdue = since is not None and now - since >= SERVER_RELEASE_SECONDS
        if since is None and self._fire_elsewhere:
            self._fire_elsewhere = False
            self._release(Notice("fire release ended"), now)
        elif overdue and not self._fire_elsewhere and not self._lock.is_held_for_fire(now):
            self._fire_elsewhere = True
            self._release(Notice("fire release", detail="At another door of the same machine"), now)

    def _release(self, notice: Notice, now: float) -> None:
        self._act([*self._lock.set_fire_release(self._fire_here or self._fire_elsewhere, now), notice], now)

    def _refusal(self, unlock: Unlock) -> str:
        if self.wiring.real_lock and not unlock.assured:
            return "the grant is not enough for a real lock"
        return self._relay.refusal(unlock.card) if isinstance(self._relay, CardTaker) else ""

    def _act(self, actions: Iterable[Action], now: float) -> None:
        for action in actions:
            if not isinstance(action, Notice):
                self._call_relay(action)
                continue
            self._report(action)
            if action.grant is None or action.kind not in ("unlocked", "lock failed"):
                continue
            self._cards.pop(action.grant, None)
            self._indicators.signal("granted" if action.kind == "unlocked" else "denied")
            if action.kind == "unlocked":
                self._act(self._contact.unlocked(action.grant, now), now)

    def _call_relay(self, action: Switch | Check) -> None:
        call: Callable[[threading.Event], None]
        if isinstance(action, Check):
            call = self._relay.check
        elif action.grants and isinstance(self._relay, CardTaker):
            call = partial(self._relay.send, [self._cards.get(grant, "") for grant in action.grants])
        else:
            call = partial(self._relay.switch, action.seconds)
        self._cancel.set()
        self._cancel = threading.Event()
        self._call = self._relay_thread.submit(call, self._cancel)
        self._call.add_done_callback(self._post)

    def _fault_of(self, call: Future[None]) -> RelayFault | None:
        try:
            call.result()
        except RelayFault as fault:
            if str(fault) != self._last_fault:
                log.warning("Lock: %s", fault)
            self._last_fault = str(fault)
            return fault
        self._last_fault = ""
        return None
