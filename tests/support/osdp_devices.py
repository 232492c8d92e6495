"""libosdp's own reader and panel, at the far end of a pseudo-terminal."""

import contextlib
import os
import tty

import osdp
from osdp import Capability, LibFlag, commands, events

from camera_node.door.readers.card_formats import bits_of


class Cable(osdp.Channel):
    """`port` is the end that Facegate opens."""

    def __init__(self):
        self._far, self._near = os.openpty()
        tty.setraw(self._near)
        os.set_blocking(self._far, False)
        self.port, self.cut, self.traffic = os.ttyname(self._near), False, bytearray()

    def read(self, max_bytes):
        with contextlib.suppress(OSError):
            data = os.read(self._far, max_bytes)
            return b"" if self.cut else data
        return b""

    def write(self, buf):
        self.traffic += buf
        with contextlib.suppress(OSError):
            os.write(self._far, b"" if self.cut else buf)
        return len(buf)

    def flush(self):
        pass

    def unplug(self):
        ends, self._far, self._near = (self._far, self._near), -1, -1
        for end in ends:
            with contextlib.suppress(OSError):
                os.close(end)


class OsdpReader:
    """With no key it is as from the factory. It keeps a key that it is given, as a real reader does."""

    def __init__(self, key=None, address=0, install_mode=False, cable=None):
        self.cable, self.key, self.address, self.install_mode = cable or Cable(), key, address, install_mode
        self.port, self.commands, self.tampered = self.cable.port, [], False

    def __enter__(self):
        self.power_on()
        return self

    def __exit__(self, *_):
        self.device.teardown()
        self.cable.unplug()

    def power_on(self):
        flags = [LibFlag.InstallMode] if self.install_mode else []
        abilities = osdp.PDCapabilities([(Capability.LEDControl, 1, 1), (Capability.AudibleControl, 1, 1)])
        self.device = osdp.PeripheralDevice(
            osdp.PDInfo(self.address, self.cable, self.key, flags=flags),
            abilities,
            osdp.LogLevel.Emergency,
            self._obey,
        )
        self.device.start()

    def restart(self, **changes):
        self.device.teardown()
        vars(self).update(changes)
        self.power_on()

    def tap(self, number, length=26):
        bits = bits_of(str(number), length).ljust(-(-length // 8) * 8, "0")
        return self.device.submit_event(
            events.CardRead(data=int(bits, 2).to_bytes(len(bits) // 8), bits=length)
        )

    def press(self, keys):
        for key in keys.replace("#", "\r").replace("*", "\x7f"):
            self.device.submit_event(events.KeyPress(data=key.encode()))

    def tamper(self, tampered):
        self.tampered = tampered
        self.device.submit_event(events.Status(type=osdp.StatusReportType.Local, report=bytes([tampered, 0])))

    def beeps(self):
        return [command.rep_count for command in self.commands if isinstance(command, commands.Buzzer)]

    def colors(self):
        lights = [one.permanent or one.temporary for one in self.commands if isinstance(one, commands.LED)]
        return [light.on_color.name for light in lights]

    def _obey(self, command):
        self.commands.append(command)
        if isinstance(command, commands.Keyset):
            self.key, self.install_mode = command.data, False
        if isinstance(command, commands.Status):
            return commands.Status(type=command.type, report=bytes([self.tampered, 0]))
        return None


class OsdpPanel:
    """Another maker's controller. Unless it is strict, it gives its key to a reader in install mode."""

    def __init__(self, key=None, strict=False, cable=None):
        self.cable, self.cards = cable or Cable(), []
        reader = osdp.PDInfo(0, self.cable, key, flags=[LibFlag.EnforceSecure] if strict else [])
        self.panel = osdp.ControlPanel([reader], osdp.LogLevel.Emergency, self._hear)

    def __enter__(self):
        self.panel.start()
        return self

    def __exit__(self, *_):
        self.panel.teardown()

    def _hear(self, _address, event):
        if isinstance(event, events.CardRead):
            self.cards.append("".join(f"{byte:08b}" for byte in event.data)[: event.bits])
        return 0
