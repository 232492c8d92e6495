"""Measures accuracy as a user would: through `facegate enroll`, `train`, `identify` and `replay`.

python -m benchmarks.accuracy [orl lfw london door held-up-prints small-faces sizes]
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2

from benchmarks.held_up import CUTS, PLACES, frames_of, held_up, saved
from recognizer.evaluation.rates import threshold_admitting
from shared.vision.detect import open_detector
from shared.vision.model_files import find_models

Line = dict[str, Any]


@dataclass(frozen=True)
class EnrolledSite:
    folder: Path
    models: Path

    def run(self, *words: object) -> list[Line]:
        environment = os.environ | {
            "FACEGATE_HOME": str(self.folder / "home"),
            "FACEGATE_MODELS": str(self.models),
        }
        command = [str(Path(sys.executable).with_name("facegate")), *map(str, words), "--json"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"facegate {words[0]} failed: {done.stderr}")
        return [json.loads(line) for line in done.stdout.splitlines()]


@contextmanager
def site_of(photos: Iterable[Path], models: Path | None, train: bool = True) -> Iterator[EnrolledSite]:
    """Each photo's folder names its person. No models means the built-in features."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "no-models").mkdir()
        for photo in photos:
            (folder / "people" / photo.parent.name).mkdir(parents=True, exist_ok=True)
            (folder / "people" / photo.parent.name / photo.name).symlink_to(photo)
        site = EnrolledSite(folder, models or folder / "no-models")
        site.run("enroll", folder / "people", "--consent", "benchmark")
        if train:
            site.run("train")
        yield site


def owner(line: Line) -> str:
    return Path(line["file"]).parent.name


def features(models: Path | None) -> str:
    return "learned" if models else "built-in"


def report_photos(title: str, probes: Sequence[Line], strangers: Sequence[Line], share: float) -> None:
    threshold = threshold_admitting([line["score"] or 0 for line in strangers], share)
    at_share = sum(line["candidate"] != owner(line) or line["score"] < threshold for line in probes)
    missed = sum(line["match"] != owner(line) for line in probes)
    misnamed = sum(line["match"] not in (None, owner(line)) for line in probes)
    let_in = sum(line["match"] is not None for line in strangers)
    print(
        f"{title}: at ω, {let_in} of {len(strangers)} strangers, {missed} of {len(probes)} missed, "
        f"{misnamed} misnamed; at the threshold for {share:.1%} of strangers, {at_share} missed"
    )


def orl(data: Path, models: Path) -> None:
    def photos(people: Iterable[int], numbers: Sequence[int]) -> list[Path]:
        return [data / f"orl/s{person}/{number}.pgm" for person in people for number in numbers]

    for used, train in ((None, True), (None, False), (models, True)):
        probes, strangers = [], []
        for first in (1, 11, 21, 31):
            outside = range(first, first + 10)
            inside = [person for person in range(1, 41) if person not in outside]
            with site_of(photos(inside, range(1, 6)), used, train) as site:
                probes += site.run("identify", *photos(inside, range(6, 11)))
                strangers += site.run("identify", *photos(outside, range(1, 11)))
        report_photos(f"ORL, {features(used)}{'' if train else ', untrained'}", probes, strangers, 0.01)


def lfw(data: Path, models: Path) -> None:
    for used, train in ((models, True), (models, False), (None, True)):
        with site_of(sorted(data.glob("lfw-test/enroll/*/*")), used, train) as site:
            probes, strangers = (
                site.run("identify", data / "lfw-test" / part) for part in ("probes", "strangers")
            )
        report_photos(f"LFW, {features(used)}{'' if train else ', untrained'}", probes, strangers, 0.001)


def london(data: Path, models: Path) -> None:
    probes, strangers = [], []
    people = sorted((data / "london").iterdir())
    for seed in range(20):
        inside = random.Random(seed).sample(people, len(people) // 2)
        with site_of((person / "neutral.jpg" for person in inside), models) as site:
            probes += site.run("identify", *(person / "smiling.jpg" for person in inside))
            strangers += site.run("identify", *(person for person in people if person not in inside))
    report_photos("London, learned", probes, strangers, 0.002)


def granted(lines: Iterable[Line], rightly: bool) -> set[str]:
    return {line["file"] for line in lines if line["granted"] and (line["person"] == owner(line)) == rightly}


def door(data: Path, models: Path) -> None:
    people = sorted(folder.name for folder in (data / "door/enroll").iterdir())
    first_day = {person: min((data / "door/live" / person).iterdir()).name[:4] for person in people}
    for used in (models, None):
        for size in (6, 3, 1):
            own, others = list[Line](), list[Line]()
            for start in range(0, len(people), size):
                inside = people[start : start + size]
                photos = [photo for person in inside for photo in (data / "door/enroll" / person).iterdir()]
                with site_of(photos, used) as site:
                    for line in site.run("replay", data / "door/live", data / "door/strangers"):
                        (own if owner(line) in inside else others).append(
                            line | {"file": f"{start}{line['file']}"}
                        )
                    if used and size == len(people):
                        report_prints(site.run("replay", data / "door/prints"))
            same_day = [line for line in own if Path(line["file"]).name.startswith(first_day[owner(line)])]
            print(
                f"Door, {features(used)}, {size} enrolled: {len(granted(others, False))} of {clips(others)} "
                f"strangers' clips, {len(granted(own, False))} misnamed; {len(granted(own, True))} of "
                f"{clips(own)} granted, {len(granted(same_day, True))} of {clips(same_day)} from the "
                "enrolment day; median "
                f"{statistics.median(line['frames'] for line in own if line['granted'])} frames to a grant"
            )


def clips(lines: Iterable[Line]) -> int:
    return len({line["file"] for line in lines})


def report_prints(lines: Sequence[Line]) -> None:
    let_in = clips(line for line in lines if line["granted"])
    flagged = clips(line for line in lines if "photo" in line["reason"])
    frames = statistics.median(line["frames"] for line in lines)
    print(f"Prints: {let_in} of {clips(lines)} granted, {flagged} flagged, after a median of {frames} frames")


def held_up_prints(data: Path, models: Path) -> None:
    detector = open_detector(find_models(models))
    strangers, prints = sorted(data.glob("door/strangers/*/*")), sorted(data.glob("door/prints/*/*"))
    with site_of(data.glob("door/enroll/*/*"), models) as site:
        for cut in CUTS:
            (site.folder / cut).mkdir()
            for number, printed in enumerate(prints):
                frames = held_up(
                    detector, strangers[number // 2 % len(strangers)], printed, cut, PLACES[number % 2]
                )
                saved(frames, site.folder / cut / f"{number}.avi")
            lines = site.run("replay", site.folder / cut)
            print(f"Held up, {cut}: {sum(line['granted'] for line in lines)} grants in {clips(lines)} clips")


def small_faces(data: Path, models: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for clip in data.glob("video/small-face-?1.mkv"):
            (Path(scratch) / clip.stem[-2]).mkdir()
            frames = frames_of(clip)
            for quarter in (1, 2, 3):
                cv2.imwrite(f"{scratch}/{clip.stem[-2]}/{quarter}.png", frames[len(frames) * quarter // 4])
        with site_of(sorted(Path(scratch).glob("*/*")), models) as site:
            lines = site.run("replay", *data.glob("video/small-face-?[23].mkv"))
    grants = [line for line in lines if line["granted"]]
    right = [line for line in grants if line["person"] == Path(line["file"]).stem[-2]]
    print(f"Small faces: {clips(right)} of {clips(lines)} granted, {len(grants) - len(right)} misnamed")


def sizes(data: Path, models: Path) -> None:
    people = sorted((data / "lfw-test/enroll").iterdir()) + sorted((data / "lfw-train").iterdir())
    for used in (models, None):
        for size in (1, 3, 1000):
            with site_of(
                (photo for person in people[:size] for photo in sorted(person.iterdir())[:3]), used
            ) as site:
                lines = site.run("identify", data / "lfw-test/strangers")
            let_in = sum(line["match"] is not None for line in lines)
            print(f"{size} folders, {features(used)}: {let_in} of {len(lines)} strangers")


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (orl, lfw, london, door, held_up_prints, small_faces, sizes)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/ and models/")
    parser.add_argument("parts", nargs="*", help="default: all")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in options.parts or PARTS:
        PARTS[name](options.shared.resolve() / "data", options.shared.resolve() / "models")


if __name__ == "__main__":
    main()
