"""Makes Facegate an OSDP reader on another maker's panel. The panel gets a card number, and decides itself.

It takes the place of a door's relay. Like a new reader, it accepts a key from the first panel that offers
one, and from then on speaks only under that key.
"""

import logging
import queue
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import osdp
from osdp import Capability, LibFlag, commands, events

from camera_node.door.readers.card_formats import bits_of
from camera_node.door.readers.serial_port import REFRESH_SECONDS, REOPEN_SECONDS, SerialPort
from camera_node.door.relays.relay import RelayFault
from shared.home import write_private
from shared.wiring import Wiring

log = logging.getLogger(__name__)

TAKE_SECONDS = 1.5  # a number that the panel has not fetched by then is withdrawn
START_SECONDS = 2.5

# Panels expect a reader to have a light and a buzzer, and take a refusal of those commands as a fault.
_CAPABILITIES = [
    (Capability.CardDataFormat, 1, 0),
    (Capability.LEDControl, 1, 1),
    (Capability.AudibleControl, 1, 1),
]


@dataclass
class _CardToSend:
    card: events.CardRead
    until: float
    cancel: threading.Event
    outcome: queue.SimpleQueue[bool] = field(default_factory=queue.SimpleQueue)


class PanelLink:
    def __init__(self, wiring: Wiring, key_file: Path) -> None:
        self._wiring, self._key_file = wiring, key_file
        self._fault = "the panel does not poll Facegate"  # empty while the panel can be sent a card
        self._deliveries: queue.SimpleQueue[_CardToSend] = queue.SimpleQueue()
        self._delivering: _CardToSend | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="panel")
        self._thread.start()

    def refusal(self, card: str) -> str:
        """Says why this card number cannot be sent, if it cannot."""
        if not card:
            return "the panel needs a card number, and this grant has none"
        if bits_of(card, self._wiring.card_bits) is None:
            return f"this person's card number does not fit in {self._wiring.card_bits} bits"
        return ""

    def send(self, cards: Sequence[str], cancel: threading.Event) -> None:
        """Raises RelayFault unless the panel has fetched each number."""
        for card in cards:
            if fault := self._fault or self.refusal(card):
                raise RelayFault(fault)
            bits = bits_of(card, self._wiring.card_bits) or ""
            data = (int(bits, 2) << -len(bits) % 8).to_bytes(-(-len(bits) // 8))
            delivery = _CardToSend(
                events.CardRead(data=data, bits=len(bits)), time.monotonic() + TAKE_SECONDS, cancel
            )
            self._deliveries.put(delivery)
            with suppress(queue.Empty):
                if delivery.outcome.get(timeout=2 * TAKE_SECONDS):
                    continue
            raise RelayFault("the panel did not fetch the card number")

    def switch(self, seconds: float, cancel: threading.Event | None = None) -> None:
        if seconds:
            raise RelayFault("a panel takes only card numbers, so Facegate cannot hold its door")
        self.check(cancel)

    def check(self, cancel: threading.Event | None = None) -> None:
        deadline, cancel = time.monotonic() + START_SECONDS, cancel or threading.Event()
        while fault := self._fault:
            if cancel.wait(REFRESH_SECONDS) or time.monotonic() > deadline:
                raise RelayFault(fault)

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                with closing(SerialPort(self._wiring.address, self._wiring.baud)) as port:
                    self._answer(port)
            except (OSError, ValueError):
                self._fault = "the panel's serial port cannot be opened"
                self._stopping.wait(REOPEN_SECONDS)

    def _answer(self, port: SerialPort) -> None:
        wiring, key = self._wiring, self._key()
        flags = [] if wiring.plain else [LibFlag.EnforceSecure if key else LibFlag.InstallMode]
        own = osdp.PDInfo(int(wiring.channel or 0), port, key, flags=flags, baud_rate=wiring.baud)
        device = osdp.PeripheralDevice(
            own,
            osdp.PDCapabilities([*_CAPABILITIES]),
            command_handler=self._obey,
            event_completion_handler=self._delivered,
        )
        while not self._stopping.wait(REFRESH_SECONDS):
            self._offer_card(device)
            device.ctx.refresh()
            port.raise_error()
            command = device.get_command(-1)  # the library queues each one, though `_obey` has seen it
            if isinstance(command, commands.Keyset):
                return
            if not device.is_online():
                self._fault = "the panel does not poll Facegate"
            elif not wiring.plain and not (key and device.is_sc_active()):
                self._fault = "the panel has not opened the secure channel: let it key this reader"
            else:
                self._fault = ""

    def _key(self) -> bytes | None:
        if self._wiring.plain:
            return None
        if self._wiring.password:
            return bytes.fromhex(self._wiring.password)
        return self._key_file.read_bytes() if self._key_file.exists() else None

    def _offer_card(self, device: osdp.PeripheralDevice) -> None:
        if self._delivering is None and not self._deliveries.empty():
            self._delivering = self._deliveries.get()
            if self._fault or not device.submit_event(self._delivering.card):
                self._delivered(self._delivering.card, osdp.CompletionStatus.Failed)
        delivery = self._delivering
        if delivery and (delivery.cancel.is_set() or time.monotonic() > delivery.until):
            device.flush_events()
            self._delivered(delivery.card, osdp.CompletionStatus.Flushed)

    def _delivered(self, _event: osdp.Event, status: osdp.CompletionStatus) -> None:
        delivery, self._delivering = self._delivering, None
        if delivery:
            delivery.outcome.put(status is osdp.CompletionStatus.Ok)

    def _obey(self, command: osdp.Command) -> osdp.Command | None:
        match command:
            case commands.Keyset() if not self._wiring.password:
                try:
                    self._key_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    write_private(self._key_file, command.data)
                except OSError as error:
                    log.error("The panel's key cannot be kept: %s", error)
                    raise osdp.NakError(osdp.NakCode.Record) from error
            case commands.Status(type=osdp.StatusReportType.Local):
                return commands.Status(type=command.type, report=bytes(2))  # no tamper, and no loss of power
            case commands.Keyset() | commands.Comset():
                raise osdp.NakError(osdp.NakCode.Record)  # these are set in Facegate
        return None
