"""Replays live people and attacks at a door with a real lock and default settings.

python -m benchmarks.liveness --clips FOLDER [GROUP...]

The clips are made once, in FOLDER, which takes FFmpeg and about half an hour.
"""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks.accuracy import Line, owner, site_of
from benchmarks.liveness.clips import GROUPS, make_group


def report(title: str, lines: Sequence[Line]) -> None:
    """Only lines about the clip's own person count, since bystanders make visits too."""
    clips = {line["file"] for line in lines}
    own = [line for line in lines if line["candidate"] == owner(line)]
    seconds = {line["file"]: line["seconds"] for line in reversed(own) if line["granted"]}
    alarms = {line["file"] for line in lines if line["alarm"]}
    misnamed = sum(line["granted"] for line in lines if line["person"] != owner(line))
    wait = f", after a median of {statistics.median(seconds.values()):.1f} s" if seconds else ""
    print(
        f"{title}: {len(seconds)} of {len(clips)} granted{wait}; {len(alarms)} alarms; {misnamed} misnamed",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--shared", type=Path, default=Path("../shared"), help="holds data/, models/ and tools/"
    )
    parser.add_argument("--clips", type=Path, required=True, help="where the clips are kept")
    parser.add_argument("groups", nargs="*", help=f"default: {' '.join(GROUPS)}")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")
    shared = options.shared.resolve()
    with site_of(shared.glob("data/door/enroll/*/*"), shared / "models", train=False) as site:
        site.run("door", "wire", "Front door", "--lock", "gpio", "--address", "17")
        for group in options.groups or GROUPS:
            folder = make_group(group, shared, options.clips)
            if group == "small":  # these people are not enrolled, so only their liveness is judged
                [refused] = site.run("evaluate", folder)
                print(f"small: {refused['bpcer']['count']} of {refused['bpcer']['total']} not passed as live")
                continue
            kinds = defaultdict[str, list[Line]](list)
            for line in site.run("replay", folder):
                kinds[Path(line["file"]).parent.parent.name].append(line)
            for kind, lines in kinds.items():
                report(f"{group}, {kind}", lines)


if __name__ == "__main__":
    main()
