"""Times Facegate and its peers in turn, on the same clips, with one thread each. See docs/speed.md."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.speed import commands, frames, latency, memory, processes, scale, stages
from benchmarks.speed.bench import Bench
from benchmarks.speed.rows import table_of

SECTIONS = {
    "frames": frames.whole_frames,
    "stages": stages.rows,
    "visits": frames.whole_visits,
    "empty": frames.empty_scene,
    "processes": processes.rows,
    "idle": processes.idle_camera,
    "latency": latency.rows,
    "memory": memory.rows,
    "scale": scale.rows,
    "commands": commands.rows,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/ and models/")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(sorted(unknown))}")
    if not (options.shared / "data/door").is_dir() or not (options.shared / "models").is_dir():
        parser.error(f"{options.shared} does not hold data/door and models/: name another with --shared")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.shared.resolve(), Path(scratch))
        for name in options.sections or SECTIONS:
            print(f"{name}\n\n{table_of(SECTIONS[name](bench))}\n", flush=True)


if __name__ == "__main__":
    main()
