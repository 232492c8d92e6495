"""Lee (2013): a fuzzy RBF network on Fisher's projection of ORL, by back-propagation and by L-M."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from recognizer.evaluation.papers.faces import Faces, percent_named, targets_of
from recognizer.evaluation.papers.tables import COLUMNS, Column, Progress, Table, TableRow
from recognizer.methods.arrays import Floats, Labels
from recognizer.methods.fuzzy_rbf import FuzzyRbf, Trainer
from recognizer.methods.projections import FisherProjection

REPEATS, TRAINING_PHOTOS, EIGENFACES = 10, 5, 60
TRAINERS: dict[str, Trainer] = {"BP": "back-propagation", "L-M": "levenberg-marquardt"}
# The paper's table 3, by the number of people, and its tables 1 and 2, by learning rate and steps.
BY_PEOPLE = {
    10: (100, 100),
    15: (97, 99),
    20: (96, 98),
    25: (93, 95),
    30: (88, 91),
    35: (80, 84),
    40: (74, 80),
}
BY_EFFORT = {
    (0.25, 1000): (85, 87),
    (0.5, 1000): (87, 89),
    (0.9, 1000): (89, 90),
    (0.9, 5000): (92, 94),
    (0.99, 10_000): (96, 98),
    (0.99, 50_000): (96, 98),
}
USUAL_PEOPLE, USUAL_EFFORT = 20, (0.99, 10_000)
CONVERGED = 0.1


@dataclass(frozen=True)
class FisherSplit:
    """Fisher scores and targets."""

    training: tuple[Floats, Floats]
    test: tuple[Floats, Floats]

    def train(self, trainer: str, rate: float, steps: int) -> FuzzyRbf:
        return FuzzyRbf(1, False, TRAINERS[trainer], steps, rate).fit(*self.training)

    def percent_right(self, trainer: str, rate: float, steps: int) -> float:
        return percent_named(self.train(trainer, rate, steps).predict(self.test[0]), self.test[1])


def random_halves(people: Labels, count: int) -> Iterator[tuple[Labels, Labels]]:
    """For each repeat, the training and the test photos of `count` random people."""
    for repeat in range(REPEATS):
        random = np.random.default_rng([count, repeat])
        chosen = random.choice(np.unique(people), count, replace=False)
        photos = np.stack([random.permutation(np.flatnonzero(people == person)) for person in chosen])
        yield photos[:, :TRAINING_PHOTOS].ravel(), photos[:, TRAINING_PHOTOS:].ravel()


def splits_of(x: Floats, people: Labels, count: int) -> Iterator[FisherSplit]:
    for training, test in random_halves(people, count):
        fisher = FisherProjection(EIGENFACES).fit(x[training], people[training])
        yield FisherSplit(
            *((fisher.transform(x[photos]), targets_of(people[photos])) for photos in (training, test))
        )


@dataclass(frozen=True)
class LeeResults:
    tables: list[Table]
    # The training error before and after each step, on the first split of the usual number of people.
    errors: dict[Column, dict[str, list[float]]]


def reproduce(faces: Faces, progress: Progress) -> LeeResults:
    x = {column: faces.whole(column) for column in COLUMNS}
    splits: dict[tuple[int, Column], list[FisherSplit]] = {}
    right: dict[tuple[str, int, tuple[float, int]], dict[Column, float]] = defaultdict(dict)
    runs = dict.fromkeys([*product(BY_PEOPLE, [USUAL_EFFORT]), *product([USUAL_PEOPLE], BY_EFFORT)])
    for (count, effort), column in progress(list(product(runs, COLUMNS)), "Lee"):
        if (count, column) not in splits:
            splits[count, column] = list(splits_of(x[column], faces.people, count))
        for trainer in TRAINERS:
            each = [split.percent_right(trainer, *effort) for split in splits[count, column]]
            right[trainer, count, effort][column] = float(np.mean(each))
    by_people = [
        TableRow(f"{trainer}, {count} people", figures[i], **right[trainer, count, USUAL_EFFORT])
        for (i, trainer), (count, figures) in product(enumerate(TRAINERS), BY_PEOPLE.items())
    ]
    by_effort = [
        TableRow(
            f"{trainer}, rate {rate}, {steps:,} steps",
            figures[i],
            **right[trainer, USUAL_PEOPLE, (rate, steps)],
        )
        for (i, trainer), ((rate, steps), figures) in product(enumerate(TRAINERS), BY_EFFORT.items())
    ]
    errors = {column: _errors(splits[USUAL_PEOPLE, column][0]) for column in COLUMNS}
    convergence = [
        TableRow(name, None, *(_steps_to_converge(errors[column][name]) for column in COLUMNS))
        for name in errors["literal"]
    ]
    halves = f"{TRAINING_PHOTOS} random photos of each person to train and the rest to test, {REPEATS} times"
    tables = [
        Table("people", f"ORL, named rightly: {halves}", "%", by_people),
        Table(
            "effort",
            f"The same for {USUAL_PEOPLE} people, by training effort (L-M has no rate)",
            "%",
            by_effort,
        ),
        Table(
            "convergence",
            f"Steps until the training error is below {CONVERGED:.0%} of its start",
            "steps",
            convergence,
        ),
    ]
    return LeeResults(tables, errors)


def _errors(split: FisherSplit) -> dict[str, list[float]]:
    most = max(steps for _, steps in BY_EFFORT)
    errors = {f"BP, rate {rate}": split.train("BP", rate, most).errors_ for rate in dict(BY_EFFORT.keys())}
    return errors | {"L-M": split.train("L-M", 0, most).errors_}


def _steps_to_converge(errors: list[float]) -> int | None:
    return next((step for step, error in enumerate(errors) if error < CONVERGED * errors[0]), None)
