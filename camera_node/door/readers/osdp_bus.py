"""Polls the OSDP readers on one serial port, through libosdp.

A reader with a key is heard only in the secure channel. The factory key is tried only while staff have asked
for keying, and no card counts until the reader has come back under its own key.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing

import osdp
from osdp import LEDColor, LibFlag, commands, events

from camera_node.door.indicators import BEEPS, RED_LIGHT, Display
from camera_node.door.readers.listener import ReaderListener
from camera_node.door.readers.serial_port import REFRESH_SECONDS, REOPEN_SECONDS, SerialPort
from shared.readers import ReaderState

log = logging.getLogger(__name__)

SILENT_SECONDS = 10.0
RETRY_SECONDS = 3.0  # libosdp alone would wait minutes before it tries a lost reader again
OWN_KEY_SECONDS = 1.5
GAP_SECONDS = 2.0  # a card that a reader held through a longer gap in polling is too old to open the door
SETTLE_SECONDS = 0.7  # for the reader to hand over what it held

_KEYS = {0x0D: "#", 0x7F: "*", **{ord(key): key for key in "0123456789*#"}}


class OsdpBus:
    """`utc` gives the server's time, if it is known."""

    def __init__(
        self, listeners: Sequence[ReaderListener], display: Display, utc: Callable[[], float | None]
    ) -> None:
        self._readers = [_PolledReader(listener, display, utc) for listener in listeners]

    def run(self, stopping: threading.Event) -> None:
        first = self._readers[0].listener
        while not stopping.is_set():
            try:
                with closing(SerialPort(first.reader.port, first.reader.baud)) as port:
                    self._poll(port, stopping)
            except (OSError, ValueError) as error:
                if first.state != "no port":
                    log.error("%s: %s", first.reader.name, error)
                for reader in self._readers:
                    reader.listener.set_state("no port")
                stopping.wait(REOPEN_SECONDS)

    def _poll(self, port: SerialPort, stopping: threading.Event) -> None:
        """Returns when keying begins or ends, since libosdp takes a reader's flags only at the start."""
        panel = osdp.ControlPanel([reader.begin(port) for reader in self._readers])
        while not stopping.wait(REFRESH_SECONDS):
            panel.ctx.refresh()
            port.raise_error()
            for reader in self._readers:
                reader.serve(panel, time.monotonic())
            if any(reader.keying != reader.needs_keying for reader in self._readers):
                return


class _PolledReader:
    def __init__(self, listener: ReaderListener, display: Display, utc: Callable[[], float | None]) -> None:
        self.listener, self._reader, self._display, self._utc = listener, listener.reader, display, utc
        self.keying = self._keyed = self._tampered = self._linked = self._on_factory_key = False
        self._heard_at = self._settled_at = self._tried_at = -math.inf
        self._linked_at = self._started_at = time.monotonic()
        self._shown = display.showing

    @property
    def needs_keying(self) -> bool:
        """The reader's own key is tried first, so that a node's restart does not begin the keying again."""
        now, tried_own_key = self._utc(), time.monotonic() - self._started_at > OWN_KEY_SECONDS
        return tried_own_key and not self._keyed and now is not None and now < self._reader.keying_until

    def begin(self, port: SerialPort) -> osdp.PDInfo:
        reader, self.keying, self._linked = self._reader, self.needs_keying, False
        self._tried_at = time.monotonic()
        flags = [LibFlag.EnableNotification]
        if reader.key and not self.keying:
            flags.append(LibFlag.EnforceSecure)
        return osdp.PDInfo(reader.address, port, reader.key or None, flags=flags, baud_rate=reader.baud)

    def serve(self, panel: osdp.ControlPanel, now: float) -> None:
        address = self._reader.address
        metrics = panel.get_metrics(address)  # since the last call
        if metrics and metrics.packets_received:
            if now - self._heard_at > GAP_SECONDS:
                self._settled_at = now + SETTLE_SECONDS
            self._heard_at = now
        self._follow_link(panel, now)
        while event := panel.get_event(address, -1):
            self._take(event, usable=self._linked and not self.keying and now >= self._settled_at)
        if self.keying and panel.is_sc_active(address) and not self._on_factory_key:
            self._keyed = True
            self.listener.keyed()
        self._keyed |= self._linked and not self.keying
        if self._linked:
            self._show(panel)
        self.listener.set_state(self._state(now))

    def _follow_link(self, panel: osdp.ControlPanel, now: float) -> None:
        address = self._reader.address
        linked = panel.is_online(address) and (not self._reader.key or panel.is_sc_active(address))
        if linked and not self._linked:
            self._settled_at, self._shown = now + SETTLE_SECONDS, self._display.showing
            panel.submit_command(address, commands.Status(type=osdp.StatusReportType.Local))
            panel.submit_command(address, _light(self._shown.unlocked))
        self._linked = linked
        if linked:
            self._linked_at = self._tried_at = now
        elif not panel.is_pd_enabled(address):
            panel.enable_pd(address)
        elif now - self._tried_at > RETRY_SECONDS:
            self._tried_at = now
            panel.disable_pd(address)

    def _take(self, event: osdp.Event, usable: bool) -> None:
        match event:
            case events.Notification(type=osdp.NotificationType.SecureChannelStatus):
                self._on_factory_key = event.scbk_d
            case events.Status(type=osdp.StatusReportType.Local):
                self._tampered = any(event.report[:1])
            case events.CardRead() if usable:
                self.listener.card("".join(f"{byte:08b}" for byte in event.data)[: event.bits])
            case events.KeyPress() if usable:
                for byte in event.data:
                    self.listener.key(_KEYS.get(byte, "*"))

    def _state(self, now: float) -> ReaderState:
        if self.keying:
            return "keying"
        if self._linked and now >= self._settled_at:
            return "tampered" if self._tampered else "working"
        if self._linked or now - self._linked_at < SILENT_SECONDS:
            return "starting"
        return "wrong key" if self._reader.key and now - self._heard_at < SILENT_SECONDS else "silent"

    def _show(self, panel: osdp.ControlPanel) -> None:
        before, shown = self._shown, self._display.showing
        self._shown, address = shown, self._reader.address
        if shown.unlocked != before.unlocked:
            panel.submit_command(address, _light(shown.unlocked))
        if shown.signals == before.signals:
            return
        on, off, times = BEEPS[shown.result]
        panel.submit_command(
            address, commands.Buzzer(on_count=_tenths(on), off_count=_tenths(off), rep_count=times)
        )
        if shown.result in RED_LIGHT:
            on, off, times = RED_LIGHT[shown.result]
            blinking = commands.TemporaryLEDParams(
                on_color=LEDColor.Red if shown.result == "denied" else LEDColor.Amber,
                on_count=_tenths(on),
                off_count=_tenths(off),
                timer_count=_tenths((on + off) * times),
            )
            panel.submit_command(address, commands.LED(temporary=blinking))


def _light(unlocked: bool) -> commands.LED:
    color = LEDColor.Green if unlocked else LEDColor.Black
    return commands.LED(
        temporary=commands.TemporaryLEDParams(control_code=osdp.TemporaryLEDControlCode.Cancel),
        permanent=commands.PermanentLEDParams(on_color=color, off_color=color, on_count=1),
    )


def _tenths(seconds: float) -> int:
    return round(seconds * 10)
