"""Switches off the relays that a killed node may have left on, since they have no timer of their own."""

from contextlib import closing

from camera_node.door.relays.drivers import open_relay
from camera_node.door.relays.relay import RelayFault
from camera_node.kept_file import KeptFile
from facegate.lifetime import only_one
from shared.errors import Refusal
from shared.home import Home
from shared.messages.bus import Bus
from shared.messages.node import NodeSettings
from shared.settings import Broker


def switch_off_stranded(home: Home) -> int:
    """Returns how many were switched off. It goes by the nodes' own files, with no database or broker."""
    with only_one(home, "camera"):
        wirings = [
            (kept.wiring, file.parent)
            for file in home.nodes_folder.glob("*/settings")
            if (kept := KeptFile(file, NodeSettings).read()) and kept.wiring
            if kept.wiring.lock in ("gpio", "http")
        ]
        faults = []
        for wiring, folder in sorted(wirings, key=lambda one: one[0].lock != "gpio"):  # a pin never hangs
            try:
                with closing(open_relay(wiring, Bus(Broker()), folder)) as relay:
                    relay.switch(0)
            except RelayFault as fault:
                faults.append(f"{wiring.address} may still be on: {fault}")
    if faults:
        raise Refusal("; ".join(faults))
    return len(wirings)
