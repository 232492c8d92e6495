"""Times a card from an OSDP reader to the relay, online and cut off, and weighs the node.

    python -m benchmarks.cards --cards 10000

The reader is libosdp's own, on a pseudo-terminal. The node has joined the site through Mosquitto.
"""

import argparse
import contextlib
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.speed.bench import peak_megabytes, program
from camera_node.door.offline.loop import CUT_OFF_SECONDS
from shared.home import Home
from shared.operations.edits import Edit
from shared.operations.people import change_person
from shared.store.opening import open_store
from tests.support import sites
from tests.support.card_doors import CardDoor

PULSE_SECONDS = 0.2


def delays(door, cards, chance):
    """Returns the seconds from each card's read until the relay got its command."""
    found = []
    for card in cards:
        time.sleep(PULSE_SECONDS + chance.uniform(0.1, 0.3))  # at any phase of the reader's polling
        pulses, shown = len(door.relay.pulses), time.time()
        door.reader.tap(card)
        found.append(sites.wait_for(lambda pulses=pulses: door.relay.pulses[pulses:])[0][0] - shown)
    return found


def report(name, seconds):
    middle, high = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1]
    print(f"{name}: median {middle * 1000:.0f} ms, 95th percentile {high * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cards", type=int, default=10_000)
    parser.add_argument("--taps", type=int, default=40)
    options, chance = parser.parse_args(), random.Random(1)
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as running:
        os.environ["FACEGATE_MODELS"] = scratch
        folder, home = Path(scratch), Home(Path(scratch) / "site")
        sites.use_broker(home.path, running.enter_context(sites.mosquitto(program, folder)))
        store = running.enter_context(open_store(home))
        door = CardDoor(store, folder, running, options.cards, PULSE_SECONDS)
        running.enter_context(sites.Service(home.path, "recognizer"))
        node = running.enter_context(sites.Service(door.home.path, "camera"))
        sites.wait_for(lambda: door.is_up_to_date(store) and door.reader.colors())
        time.sleep(1)  # the node drops the cards that a reader hands over as it connects
        leaver, *cards = chance.sample(list(door.holders), options.taps + 1)

        began = time.monotonic()
        change_person(store, door.holders[leaver], Edit({"suspended": True}), "benchmark")
        sites.wait_for(lambda: door.is_up_to_date(store))
        print(f"A revocation reaches the node's copy in {time.monotonic() - began:.1f} s")
        report("Card to relay, online", delays(door, cards, chance))
        with door.link.cut():
            time.sleep(CUT_OFF_SECONDS)
            report("Card to relay, cut off", delays(door, cards, chance))
        print(
            f"The node's peak memory, with {options.cards:,} cards: {peak_megabytes(node.process.pid):.0f} MB"
        )


if __name__ == "__main__":
    main()
