"""Sharma and Patterh (Optik 126, 2015): PCA-ANFIS and its rivals, accepting or rejecting ORL photos.

In each of four folds ten people are strangers, and thirty enrol photos 1–5 and are probed with 6–10.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from recognizer.evaluation.papers.denoising import psnr_table
from recognizer.evaluation.papers.faces import Faces, targets_of
from recognizer.evaluation.papers.tables import COLUMNS, Column, Progress, Table, TableRow
from recognizer.evaluation.papers.trials import Trials, claims, searches
from recognizer.methods.anfis import Anfis
from recognizer.methods.arrays import Floats, Labels
from recognizer.methods.baselines import FeedForward
from recognizer.methods.projections import FisherProjection, Ica, Pca, Projection

FOLDS, ENROLLED_PHOTOS = 4, 5
READINGS = {"claim": claims, "search": searches}
TITLES = {
    "claim": "ORL, each probe checked against one name: {} true claims and {} false ones",
    "search": "ORL, each probe searched among all enrolled people: {} probes of them and {} of strangers",
}
# In the order of `Trials.measures`.
PUBLISHED = {
    "PCA-ANFIS": (0.9666, 0.9729, 0.9605, 0.0394, 0.96, 0.9733, 0.04, 0.9334),
    "feed-forward": (0.8666, 0.8481, 0.8873, 0.1126, 0.8933, 0.84, 0.106, 0.7343),
    "ICA-ANFIS": (0.713, 0.728, 0.712),
    "LDA-ANFIS": (0.68, 0.6483, 0.7288),
}
# What each fold chooses among: the number of scores, as a share of the training photos, and ANFIS's ridge.
SHARES, RIDGES = (0.25, 0.4, 0.6, 1.0), (0.03, 1.0)
AT_RANDOM = "five random photos enrolled"
YAWS = (0, 5, 10, 20, 90)


@dataclass(frozen=True)
class Design:
    projection: Callable[[int], Projection]
    share: float
    network: Anfis | FeedForward

    def outputs(self, x: Floats, people: Labels, probes: Floats) -> Floats:
        """Z of each probe for each of the people."""
        projection = self.projection(round(self.share * len(x))).fit(x, people)
        return self.network.fit(projection.transform(x), targets_of(people)).predict(
            projection.transform(probes)
        )


def designs_of(method: str) -> list[Design]:
    if method == "feed-forward":
        return [Design(Pca, share, FeedForward()) for share in SHARES]
    projections: dict[str, Callable[[int], Projection]] = {
        "PCA-ANFIS": Pca,
        "ICA-ANFIS": Ica,
        "LDA-ANFIS": FisherProjection,
    }
    return [
        Design(projections[method], share, Anfis(rules=2, epochs=10, ridge=ridge, fuzzifier=2.0))
        for share, ridge in product(SHARES, RIDGES)
    ]


def folds(people: Labels) -> Iterator[tuple[Labels, Labels]]:
    """Which photos are enrolled and which are probes."""
    for strangers in np.array_split(np.unique(people), FOLDS):
        enrolled = ~np.isin(people, strangers) & (_photo_numbers(people) < ENROLLED_PHOTOS)
        yield np.flatnonzero(enrolled), np.flatnonzero(~enrolled)


def rehearse(design: Design, x: Floats, people: Labels) -> dict[str, Trials]:
    """Runs trials on the enrolment photos alone. Each round holds out one photo each, and some people."""
    rounds = []
    for turn in range(ENROLLED_PHOTOS):
        kept = (_photo_numbers(people) != turn) & (people % ENROLLED_PHOTOS != turn)
        rounds.append(
            (design.outputs(x[kept], people[kept], x[~kept]), people[~kept], np.unique(people[kept]))
        )
    return {name: Trials.joined([read(*one) for one in rounds]) for name, read in READINGS.items()}


@dataclass(frozen=True)
class Fold:
    """One reading of one fold: the rehearsal that ω is taken from, and the trials that count."""

    rehearsal: Trials
    trials: Trials


def run_fold(method: str, x: Floats, people: Labels, enrolled: Labels, probes: Labels) -> dict[str, Fold]:
    """Tests the design that did best in the rehearsal, in both readings of the paper."""
    # All the components together lose nothing of the enrolment photos, and are far fewer than the pixels.
    x = Pca(len(enrolled)).fit(x[enrolled]).transform(x)
    rehearsals = [(design, rehearse(design, x[enrolled], people[enrolled])) for design in designs_of(method)]
    design, rehearsal = max(rehearsals, key=lambda pair: pair[1]["claim"].separation())
    test = (
        design.outputs(x[enrolled], people[enrolled], x[probes]),
        people[probes],
        np.unique(people[enrolled]),
    )
    return {
        "claim": Fold(rehearsal["claim"], claims(*test).balanced()),
        "search": Fold(rehearsal["search"], searches(*test)),
    }


# By reading, method and column.
Results = dict[tuple[str, str, Column], list[Fold]]


def run_method(method: str, x: Floats, people: Labels) -> dict[str, list[Fold]]:
    results = [run_fold(method, x, people, *fold) for fold in folds(people)]
    return {reading: [result[reading] for result in results] for reading in READINGS}


def reproduce(faces: Faces, progress: Progress) -> list[Table]:
    people, results = faces.people, {}
    x = {column: faces.whole(column) for column in COLUMNS}
    shuffled = np.lexsort((np.random.default_rng(0).random(len(people)), people))
    for column, name in progress(list(product(COLUMNS, [*PUBLISHED, AT_RANDOM])), "Sharma and Patterh"):
        method, vectors = ("PCA-ANFIS", x[column][shuffled]) if name == AT_RANDOM else (name, x[column])
        for reading, result in run_method(method, vectors, people).items():
            results[reading, name, column] = result
    measures = [_measures_table(reading, results) for reading in READINGS]
    return [psnr_table(), *measures, _omega_table(results), _pose_table(faces, results)]


def _photo_numbers(people: Labels) -> Labels:
    return np.arange(len(people)) - np.searchsorted(people, people)


def _midway(fold: Fold) -> float:
    return fold.rehearsal.midway_omega()


def pooled(results: list[Fold], omega_of: Callable[[Fold], float] = _midway) -> Trials:
    """The trials of all folds, as Z − ω."""
    return Trials.joined([fold.trials.above(omega_of(fold)) for fold in results])


def _measures_table(reading: str, results: Results) -> Table:
    rows = []
    for method, figures in PUBLISHED.items():
        literal, built_in = (pooled(results[reading, method, column]).measures(0) for column in COLUMNS)
        published = dict(zip(literal, figures, strict=False))
        rows += [
            TableRow(f"{method}, {name}", published.get(name), literal[name], built_in[name])
            for name in literal
        ]
    trials = pooled(results[reading, "PCA-ANFIS", "literal"])
    return Table(reading, TITLES[reading].format(len(trials.genuine), len(trials.impostor)), "fraction", rows)


def _omega_table(results: Results) -> Table:
    accuracy, _, _, fpr, *_ = PUBLISHED["PCA-ANFIS"]
    ways: dict[str, tuple[str, Callable[[Fold], float]]] = {
        "ω midway in validation (as above)": ("PCA-ANFIS", _midway),
        "ω of least error in validation": ("PCA-ANFIS", lambda fold: fold.rehearsal.best_omega()),
        "ω at the paper's FPR in validation": (
            "PCA-ANFIS",
            lambda fold: float(np.quantile(fold.rehearsal.impostor, 1 - fpr)),
        ),
        "best ω in hindsight (no fair test)": ("PCA-ANFIS", lambda fold: fold.trials.best_omega()),
        f"{AT_RANDOM}, ω midway": (AT_RANDOM, _midway),
    }
    rows = []
    for reading, (way, (name, omega_of)) in product(READINGS, ways.items()):
        trials = (pooled(results[reading, name, column], omega_of) for column in COLUMNS)
        rows.append(
            TableRow(f"{reading}, {way}", accuracy, *(each.measures(0)["accuracy"] for each in trials))
        )
    return Table("omega", "The accuracy of PCA-ANFIS, by what the paper leaves open", "fraction", rows)


def _pose_table(faces: Faces, results: Results) -> Table:
    people = faces.people
    genuine = np.concatenate(
        [probes[np.isin(people[probes], people[kept])] for kept, probes in folds(people)]
    )
    yaws = np.abs([faces.descriptions[photo].yaw for photo in genuine])
    rows = []
    for reading, (least, most) in product(READINGS, pairwise(YAWS)):
        turned = (least <= yaws) & (yaws < most)
        if turned.any():
            margins = (pooled(results[reading, "PCA-ANFIS", column]).genuine[turned] for column in COLUMNS)
            missed = (100 * float(np.mean(margin < 0)) for margin in margins)
            rows.append(TableRow(f"{reading}, {least}–{most}° ({turned.sum()} probes)", None, *missed))
    return Table("pose", "Enrolled people that PCA-ANFIS misses, by the ASM's yaw", "%", rows)
