"""Open-set error rates on a user's own photos, by the door's own describing and matching."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from recognizer.describe.description import Description
from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.evaluate_folder import Plan, TrialSite
from recognizer.evaluation.rates import Rate, threshold_admitting
from recognizer.match.matcher import Matcher
from recognizer.match.model import Model, shipped_model
from recognizer.match.sample import Sample
from recognizer.training.pairs import shipped_pairs
from recognizer.training.scoring import fit_model
from shared.errors import Refusal
from shared.methods import METHODS
from shared.parallel import in_order
from shared.vision.model_files import FeatureSet, ModelFiles

STRANGER_SHARES = 0.01, 0.001


@dataclass(frozen=True)
class Readings:
    """Each photo's description, or why it has none. A photo is read once, however many trials it is in."""

    faces: dict[Path, Description]
    unusable: dict[Path, str]


@dataclass(frozen=True)
class Trial:
    file: Path
    person: str | None  # None for a stranger
    candidate: str | None = None
    score: float | None = None  # None if the photo has no usable face
    accepted: bool = False
    tie: bool = False

    @property
    def own_score(self) -> float:
        """The highest threshold at which this probe would get in under its own name."""
        named_rightly = self.candidate == self.person and not self.tie
        return self.score if named_rightly and self.score is not None else -math.inf


@dataclass(frozen=True)
class Evaluation:
    feature_set: str
    method: str
    false_grant_rate: float
    omegas: list[float]  # of each fold
    people: list[int]  # enrolled in each fold
    probes: list[Trial]
    strangers: list[Trial]  # only those with a face, since the others would flatter the rate
    probe_repeats: int

    @property
    def omega(self) -> float:
        return sum(self.omegas) / len(self.omegas)

    @property
    def stranger_scores(self) -> list[float]:
        return [trial.score or 0.0 for trial in self.strangers]

    def rates(self) -> dict[str, Rate]:
        rates = {
            "misses": self._among_probes(lambda probe: not probe.accepted or probe.candidate != probe.person),
            "no_face": self._among_probes(lambda probe: probe.score is None),
            "wrong_names": self._among_probes(
                lambda probe: probe.accepted and probe.candidate != probe.person
            ),
            "false_grants": Rate(sum(trial.accepted for trial in self.strangers), len(self.strangers)),
        }
        return rates | {f"misses_at_{share:g}": self._misses_admitting(share) for share in STRANGER_SHARES}

    def as_record(self) -> dict[str, object]:
        return {
            "features": self.feature_set,
            "method": self.method,
            "false_grant_target": self.false_grant_rate,
            "omega": self.omega,
            "people_per_fold": self.people,
            **{name: rate.as_record() for name, rate in self.rates().items()},
        }

    def _misses_admitting(self, share: float) -> Rate:
        threshold = threshold_admitting(self.stranger_scores, share)
        return self._among_probes(lambda probe: probe.own_score < threshold)

    def _among_probes(self, counts: Callable[[Trial], bool]) -> Rate:
        return Rate(sum(map(counts, self.probes)), len(self.probes), self.probe_repeats)


def read_photos(
    plan: Plan, models: ModelFiles | None, progress: Callable[[Sequence[Path]], Iterable[Path]] = iter
) -> tuple[Readings, Readings]:
    """Reads each photo as enrolment does, with its checks, and as the door does."""
    to_enrol = {file for fold in plan.folds for files in fold.enrolled.values() for file in files}
    to_try = {
        file for fold in plan.folds for files in (*fold.probes.values(), fold.strangers) for file in files
    }
    enrolment, door = Readings({}, {}), Readings({}, {})

    def read(reader: PhotoReader, file: Path) -> None:
        if file in to_enrol:
            try:
                enrolment.faces[file] = reader.for_enrolment(file)[1]
            except Refusal as refusal:
                enrolment.unusable[file] = str(refusal)
        if file in to_try:
            try:
                door.faces[file] = enrolment.faces.get(file) or reader.describe(reader.faces(file)[0])
            except Refusal as refusal:
                door.unusable[file] = str(refusal)

    list(in_order(lambda: PhotoReader(models), read, progress(sorted(to_enrol | to_try))))
    return enrolment, door


def shipped_scorers(feature_set: FeatureSet) -> list[Model]:
    """A model for each method, all fitted to the pairs that the shipped one was."""
    shipped, pairs = shipped_model(feature_set), shipped_pairs(feature_set)
    return [
        shipped if method == shipped.method else fit_model(shipped.space, method, pairs) for method in METHODS
    ]


def evaluate(
    plan: Plan, enrolment: Readings, door: Readings, model: Model, false_grant_rate: float
) -> Evaluation:
    omegas, people, probes, strangers = [], [], [], []
    for fold in plan.folds:
        matcher = Matcher(model, _samples_of(fold, enrolment), false_grant_rate)
        if not matcher.people:
            cause = next((f" ({file.name}: {why})" for file, why in enrolment.unusable.items()), "")
            raise Refusal(f"too few of the photos can be enrolled{cause}")
        omegas.append(matcher.omega)
        people.append(matcher.people)
        names = list(fold.enrolled)
        for person, files in fold.probes.items():
            probes += [_trial(file, person, door, matcher, names) for file in files]
        strangers += [
            _trial(file, None, door, matcher, names) for file in fold.strangers if file in door.faces
        ]
    if not strangers:
        raise Refusal("no stranger's photo shows a usable face")
    return Evaluation(
        model.feature_set,
        model.method,
        false_grant_rate,
        omegas,
        people,
        probes,
        strangers,
        plan.probe_repeats,
    )


def _samples_of(fold: TrialSite, enrolment: Readings) -> Iterator[Sample]:
    photos = ((person, file) for person, files in enumerate(fold.enrolled.values()) for file in files)
    for number, (person, file) in enumerate(photos):
        if file in enrolment.faces:
            yield Sample(number, person, enrolment.faces[file], "enrolment", 0.0)


def _trial(file: Path, person: str | None, door: Readings, matcher: Matcher, names: list[str]) -> Trial:
    if file not in door.faces:
        return Trial(file, person)
    match = matcher.match(door.faces[file])
    candidate = None if match.candidate is None else names[match.candidate]
    return Trial(file, person, candidate, match.score, bool(match.accepted), bool(match.tie))
