"""Yoo, Oh and Pedrycz (Neural Networks 69, 2015): P-RBF networks with and without the ASM."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from recognizer.evaluation.papers.faces import Faces, percent_named, targets_of
from recognizer.evaluation.papers.occlusion import with_cap, with_phone
from recognizer.evaluation.papers.tables import COLUMNS, Column, Progress, Table, TableRow
from recognizer.methods.arrays import Floats, Labels
from recognizer.methods.baselines import NearestNeighbour
from recognizer.methods.evolution import cost, evolve
from recognizer.methods.prbf import POLYNOMIALS, Polynomial, Prbf
from recognizer.methods.projections import Pca

REPEATS, STEPS = 5, 100
SHARES_OF_PHOTOS = (0.5, 0.3, 0.2)  # training, validation, test
SHARES_OF_SCORES = (0.15, 0.25, 0.4, 0.6, 1.0)
RULES = (2, 3, 4, 5)
CASES = {"without ASM": Faces.without_asm, "with ASM": Faces.with_asm}
CHOSEN, PLAIN = "P-RBF chosen on validation", "plain PCA"
OCCLUSIONS = {"cap": with_cap, "phone": with_phone}

# The paper's table 2 by rule count, and the best figures of its tables 2 to 5.
PUBLISHED_YALE = {
    ("without ASM", "linear"): (86.0, 86.0, 88.0, 86.0),
    ("without ASM", "reduced quadratic"): (73.33, 64.67, 66.0, 66.66),
    ("with ASM", "linear"): (82.0, 86.67, 83.33, 79.33),
    ("with ASM", "reduced quadratic"): (73.33, 52.66, 55.33, 50.66),
}
PUBLISHED_PRIVATE = {
    "without ASM": {"clean": 95.67, "cap": 65.55, "phone": 71.61},
    "with ASM": {"clean": 97.56, "cap": 74.72, "phone": 80.44},
}


@dataclass(frozen=True)
class Split:
    training: Labels
    validation: Labels
    test: Labels


def splits_of(faces: Faces) -> Iterator[Split]:
    """Each person's photos shared out at random, with copies of one photo always on the same side."""
    copies: dict[int, dict[bytes, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, (person, photo) in enumerate(zip(faces.people, faces.photos, strict=True)):
        copies[person][photo.tobytes()].append(index)
    for repeat in range(REPEATS):
        random = np.random.default_rng(repeat)
        sides: list[list[int]] = [[], [], []]
        for groups in copies.values():
            room = np.rint(np.multiply(SHARES_OF_PHOTOS, sum(map(len, groups.values()))))
            for group in sorted(groups.values(), key=len, reverse=True):
                chances = room * (room >= len(group))
                side = random.choice(len(sides), p=chances / chances.sum()) if chances.any() else 0
                sides[side] += group
                room[side] -= len(group)
        yield Split(*(np.array(side) for side in sides))


def run_split(
    x: Floats, people: Labels, split: Split, polynomials: tuple[Polynomial, ...], probes: dict[str, Floats]
) -> dict[tuple[str, str], float]:
    """Percent right by classifier and kind of probe. Each of `probes` has a row for each row of x."""
    pca, y = Pca(len(x)).fit(x[split.training]), targets_of(people)
    scores = pca.transform(x)
    tests = {kind: pca.transform(vectors[split.test]) for kind, vectors in probes.items()}
    counts = [max(1, round(share * scores.shape[1])) for share in SHARES_OF_SCORES]

    def rows(photos: Labels, count: int) -> tuple[Floats, Floats]:
        return scores[photos, :count], y[photos]

    def validation_cost(candidate: tuple[Prbf | NearestNeighbour, int]) -> float:
        classifier, count = candidate
        inputs, targets = rows(split.validation, count)
        return float(cost(classifier.predict(inputs)[None], targets)[0])

    networks: dict[str, tuple[Prbf | NearestNeighbour, int]] = {}
    for polynomial in polynomials:
        # One quick network for each number of scores settles that number, before the long searches.
        quick = (
            (Prbf(RULES[0], polynomial, 2.0, steps=STEPS).fit(*rows(split.training, n)), n) for n in counts
        )
        count = min(quick, key=validation_cost)[1]
        for rules in RULES:
            network = Prbf(rules, polynomial, steps=STEPS)
            evolved = evolve(network, rows(split.training, count), rows(split.validation, count))
            networks[_name(polynomial, rules)] = evolved, count
    plain = ((NearestNeighbour().fit(*rows(split.training, n)), n) for n in reversed(counts))
    chosen = {CHOSEN: min(networks.values(), key=validation_cost), PLAIN: min(plain, key=validation_cost)}
    return {
        (name, kind): percent_named(classifier.predict(test[:, :count]), y[split.test])
        for name, (classifier, count) in (chosen | networks).items()
        for kind, test in tests.items()
    }


def _name(polynomial: str, rules: int) -> str:
    return f"{polynomial}, {rules} rules"


def run_splits(
    probes: dict[str, Faces], polynomials: tuple[Polynomial, ...], progress: Progress
) -> dict[tuple[str, str, str], dict[Column, float]]:
    """Mean percent right by case, classifier and kind of probe, after training on the clean photos."""
    faces = probes["clean"]
    means: dict[tuple[str, str, str], dict[Column, float]] = defaultdict(lambda: dict.fromkeys(COLUMNS, 0.0))

    @lru_cache(maxsize=1)
    def vectors_of(case: str, column: Column) -> dict[str, Floats]:
        return {kind: CASES[case](probe, column) for kind, probe in probes.items()}

    for case, column, split in progress(
        list(product(CASES, COLUMNS, splits_of(faces))), "Yoo, Oh and Pedrycz"
    ):
        vectors = vectors_of(case, column)
        for (name, kind), right in run_split(
            vectors["clean"], faces.people, split, polynomials, vectors
        ).items():
            means[case, name, kind][column] += right / REPEATS
    return means


def on_yale(faces: Faces, progress: Progress) -> list[Table]:
    published: dict[tuple[str, str], float] = {}
    for (case, polynomial), figures in PUBLISHED_YALE.items():
        published |= {(case, _name(polynomial, n)): figure for n, figure in zip(RULES, figures, strict=True)}
        published[case, CHOSEN] = max(published.get((case, CHOSEN), 0), *figures)
    means = run_splits({"clean": faces}, POLYNOMIALS, progress)
    rows = [
        TableRow(f"{case}, {name}", published.get((case, name)), **mean)
        for (case, name, _), mean in means.items()
    ]
    return [Table("yale", f"Yale, named rightly: {_extent(faces)}", "%", rows)]


def clean_and_occluded(faces: Faces) -> dict[str, Faces]:
    random = np.random.default_rng(0)
    probes = {"clean": faces}
    for kind, draw in OCCLUSIONS.items():
        photos = [draw(photo, box, random) for photo, box in zip(faces.photos, faces.boxes, strict=True)]
        probes[kind] = Faces(photos, faces.people)
    return probes


def with_occlusions(faces: Faces, progress: Progress) -> list[Table]:
    probes = clean_and_occluded(faces)
    means = run_splits(probes, ("linear", "reduced quadratic"), progress)
    right = [
        TableRow(
            f"{name}, {kind}, {case}",
            PUBLISHED_PRIVATE[case][kind] if name == CHOSEN else None,
            **means[case, name, kind],
        )
        for name, kind, case in product((CHOSEN, PLAIN), probes, CASES)
    ]
    lost = [
        TableRow(
            f"{kind}, {case}",
            PUBLISHED_PRIVATE[case]["clean"] - PUBLISHED_PRIVATE[case][kind],
            *(means[case, CHOSEN, "clean"][column] - means[case, CHOSEN, kind][column] for column in COLUMNS),
        )
        for kind, case in product(OCCLUSIONS, CASES)
    ]
    undetected = " and ".join(f"{probes[kind].undetected} with a {kind}" for kind in OCCLUSIONS)
    title = (
        f"ORL with drawn caps and phones (the paper's photos are private), named rightly: {_extent(faces)}. "
        f"Of {len(faces.photos)} faces AdaBoost overlooks {undetected}"
    )
    return [
        Table("occlusion", title, "%", right),
        Table("occlusion-loss", "What an occlusion costs P-RBF", "points", lost),
    ]


def _extent(faces: Faces) -> str:
    tested = sum(len(split.test) for split in splits_of(faces))
    return f"{len(np.unique(faces.people))} people, {tested} probes over {REPEATS} splits"
