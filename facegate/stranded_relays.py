"""Switches off the relays that a killed node may have left on, since they have no timer of their own."""

from contextlib import closing

from camera_node.door.actions import RelayFault
from camera_node.door.relays import open_relay
from camera_node.kept_file import KeptFile
from facegate.lifetime import only_one
from shared.errors import Refusal
from shared.home import Home
from shared.messages.bus import Bus
from shared.messages.node import NodeSettings
from shared.settings import Broker


def switch_off_stranded(home: Home) -> int:
    """Says how many. It goes by the nodes' own files, so it needs neither database nor broker."""
    with only_one(home, "camera"):
        kept = (KeptFile(file, NodeSettings).read() for file in home.nodes_folder.glob("*/settings"))
        wirings = [one.wiring for one in kept if one and one.wiring and one.wiring.lock in ("gpio", "http")]
        faults = []
        for wiring in sorted(wirings, key=lambda wiring: wiring.lock != "gpio"):  # a pin never hangs
            try:
                with closing(open_relay(wiring, Bus(Broker()))) as relay:
                    relay.switch(0)
            except RelayFault as fault:
                faults.append(f"{wiring.address} may still be on: {fault}")
    if faults:
        raise Refusal("; ".join(faults))
    return len(wirings)
