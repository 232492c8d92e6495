"""Error rates of liveness on a user's own clips, by the names of ISO/IEC 30107-3.

APCER is the share of one kind of attack that passes as live. BPCER is the share of live people who do not.
"""

import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from recognizer.evaluation.evaluate_folder import ROLES, folders_in
from recognizer.evaluation.rates import Rate
from recognizer.visit.visit import Conclusion
from shared.cues import Placement
from shared.errors import Refusal
from shared.reasons import Reason
from shared.vision.read import files_under

LIVE, ATTACKS = "live", "attacks"  # the folders' names
_MAIN_FACE = 0.7  # of the widest face in a clip. A smaller one is a bystander's
_UNLISTED_VIDEO = ".mkv", ".mts", ".ts"  # some systems know no type for these


@dataclass(frozen=True)
class Presentation:
    """What came of one clip."""

    passed: bool = False
    accused: bool = False
    unusable: str = ""  # the cause, if the clip tests nothing


def is_video(file: Path) -> bool:
    kind = mimetypes.guess_type(file)[0] or ""
    return kind.startswith("video/") or file.suffix.lower() in _UNLISTED_VIDEO


def clips_by_kind(folder: Path) -> dict[str, list[Path]]:
    """Each folder beside live/, or inside attacks/, is a kind of attack. Empty if there are no live clips."""
    folders = {one.name.lower(): one for one in folders_in(folder) if one.name.lower() not in ROLES}
    kinds: dict[str, list[Path]] = {}
    if attacks := folders.pop(ATTACKS, None):
        kinds[ATTACKS] = sorted(filter(is_video, attacks.iterdir()))
    for one in [*folders.values(), *(folders_in(attacks) if attacks else ())]:
        if one.name.lower() == LIVE and one.parent != folder:
            raise Refusal(f"{one} is among the attacks: move it up beside {ATTACKS}/, or rename it")
        kinds.setdefault(one.name.lower(), []).extend(filter(is_video, files_under([one])))
    return {kind: clips for kind, clips in kinds.items() if clips} if kinds.get(LIVE) else {}


def presentation_of(conclusions: Sequence[Conclusion], is_live: bool) -> Presentation:
    """An attack that is stopped only because its face or its scene is missing would flatter the result."""
    if not conclusions:
        return Presentation(unusable="" if is_live else "no face was seen")
    widest = max(one.best.crop.width for one in conclusions)
    main = [one for one in conclusions if one.best.crop.width >= _MAIN_FACE * widest]
    if all(one.best.placement is Placement.NO_SCENE for one in main):
        return Presentation(unusable="it has no scene: begin the clip with two seconds of the empty doorway")
    return Presentation(
        any(one.live for one in main), any(one.refusal is Reason.SUSPECTED_PHOTO for one in main)
    )


@dataclass(frozen=True)
class LivenessRates:
    bpcer: Rate
    live_accused: Rate
    apcer: dict[str, Rate]

    @classmethod
    def of(cls, kinds: Mapping[str, Sequence[Presentation]]) -> "LivenessRates":
        usable = {kind: [one for one in clips if not one.unusable] for kind, clips in kinds.items()}
        live = usable.pop(LIVE)
        return cls(
            Rate(sum(not one.passed for one in live), len(live)),
            Rate(sum(one.accused for one in live), len(live)),
            {kind: Rate(sum(one.passed for one in clips), len(clips)) for kind, clips in usable.items()},
        )

    def titled(self) -> dict[str, Rate]:
        return {
            "Live people not passed (BPCER)": self.bpcer,
            "Live people taken for a picture": self.live_accused,
            **{f"Attacks passed: {kind} (APCER)": rate for kind, rate in self.apcer.items()},
        }

    def as_record(self) -> dict[str, object]:
        return {
            "bpcer": self.bpcer.as_record(),
            "live_taken_for_a_picture": self.live_accused.as_record(),
            "apcer": {kind: rate.as_record() for kind, rate in self.apcer.items()},
        }
