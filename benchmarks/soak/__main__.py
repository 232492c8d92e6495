"""Runs the soak, and prints what it found.

    python -m benchmarks.soak --faults 300

It needs Mosquitto, and root to mount the small disk that it fills.
"""

import argparse
import contextlib
import itertools
import json
import logging
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.soak.site import FAULTS, Soak

FAULTS_BETWEEN_RECOVERIES = 5
CARDS_PER_FAULT = 20  # more than are shown, on a slow machine too


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    logging.disable()  # this process sees the faults too, and would report each
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as running:
        os.environ["FACEGATE_MODELS"] = folder  # holds no models, so the built-in features run
        soak = Soak(Path(folder), running, options.seed, CARDS_PER_FAULT * (options.faults + 5))
        rounds = (soak.chance.sample(FAULTS, len(FAULTS)) for _ in itertools.count())
        for number, fault in enumerate(
            itertools.islice(itertools.chain.from_iterable(rounds), options.faults)
        ):
            if number % FAULTS_BETWEEN_RECOVERIES == 0:
                soak.recover()
            soak.idle(0, 1)
            soak.strike(fault)
            print(f"{number + 1} {fault}", file=sys.stderr)
        findings = soak.findings()
    print(json.dumps(findings, indent=2))
    sys.exit(any(findings["violations"].values()))


if __name__ == "__main__":
    main()
