"""Compares the three networks with a threshold on each single input, on people outside the training set.

python -m benchmarks.ablation [--rules FILE.png]

Each of 20 seeded draws enrols three of every person's photos in lfw-test, and probes with the others.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.rates import threshold_admitting
from recognizer.match.gallery import Gallery, input_names
from recognizer.match.model import Model, shipped_model
from recognizer.match.scorer import QUALITIES, z_of
from recognizer.match.space import Rows
from recognizer.methods.arrays import Floats
from recognizer.training.pairs import shipped_pairs
from recognizer.training.scoring import fit_scorer, logistic_plane
from recognizer.training.shipped import describe_photos
from shared.methods import METHODS
from shared.vision.model_files import find_models

DRAWS = 20


def scorers(model: Model) -> Iterator[tuple[str, Callable[[Rows], Floats]]]:
    names, pairs = input_names(model.feature_set), shipped_pairs(model.feature_set)
    for name, only in zip(names[:-QUALITIES], np.eye(len(names)), strict=False):
        yield f"{name} alone", partial(np.inner, only)
    slopes, _ = logistic_plane(pairs.inputs.clip(*model.scorer.limits), pairs)
    yield "logistic plane", lambda inputs: inputs.clip(*model.scorer.limits) @ slopes
    for method in METHODS:
        yield method, fit_scorer(method, pairs).log_odds


def ablate(folder: Path, reader: PhotoReader) -> None:
    model, random = shipped_model(reader.feature_set), np.random.default_rng(0)

    def rows(pattern: str) -> Rows:
        return model.space.project(list(describe_photos(reader, sorted(folder.glob(pattern))).values()))

    albums = [rows(f"*/{person.name}/*") for person in sorted((folder / "enroll").iterdir())]
    outsiders = rows("strangers/*")
    own, named, strangers = [], [], []
    for _ in range(DRAWS):
        drawn = [random.permutation(album) for album in albums]
        gallery = Gallery(model.space, np.array([model.space.template(album[:3]) for album in drawn]))
        found = gallery.compare(np.concatenate([album[3:] for album in drawn]))
        owners = [person for person, album in enumerate(drawn) for _ in album[3:]]
        own.append(found.inputs[:, 0])
        named.append(found.candidates[:, 0] == owners)
        strangers.append(gallery.compare(outsiders).inputs[:, 0])
    print(f"{reader.feature_set}: misses at 1% and at 0.1% of strangers, {sum(map(len, own))} probes")
    for name, score in scorers(model):
        scores = np.where(np.concatenate(named), score(np.concatenate(own)), -np.inf)
        theirs = score(np.concatenate(strangers)).tolist()
        misses = (np.mean(scores < threshold_admitting(theirs, share)) for share in (0.01, 0.001))
        print(f"  {name:16}", *(f"{share:7.2%}" for share in misses))


def draw_rules(model: Model, path: Path) -> None:
    """Each rule's bell memberships, and what they add up to."""
    arrays, names = model.scorer.network.to_arrays(), input_names(model.feature_set)
    centres, log_widths, log_slopes = arrays["premises"]
    figure = Figure(figsize=(11, 8.5), layout="constrained")
    above, below = figure.subfigures(2, height_ratios=(2, 1))
    grid = above.subplots(len(centres), len(names), sharex="col", sharey=True)
    values = np.linspace(*model.scorer.limits, 100)
    for rule, row in enumerate(grid):
        offsets = ((values - arrays["mean"]) / arrays["scale"] - centres[rule]) / np.exp(log_widths[rule])
        memberships = 1 / (1 + np.abs(offsets) ** (2 * np.exp(log_slopes[rule])))
        for place, axes in enumerate(row):
            axes.fill_between(values[:, place], memberships[:, place], color="#3a6ea5", linewidth=0)
            axes.set(yticks=[], title=names[place] if rule == 0 else "")
        row[0].set_ylabel(f"rule {rule + 1}", rotation=0, ha="right", va="center")

    axes, inputs = below.subplots(), np.tile(model.scorer.limits.mean(axis=0), (100, 1)).astype(np.float32)
    inputs[:, 0] = values[:, 0]
    for crowd in (0.1, 0.2, 0.35):
        inputs[:, -3] = values[:, 0] - crowd
        z = list(map(z_of, model.scorer.log_odds(inputs)))
        axes.plot(values[:, 0], z, label=f"the next ten people average {crowd}")
    axes.set(xlabel=f"{names[0]} similarity", ylabel="Z", xlim=(0, 1), ylim=(0, 1))
    axes.legend(frameon=False)
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds data/ and models/")
    parser.add_argument("--rules", type=Path, help="draw the shipped ANFIS's rules into this file")
    options = parser.parse_args()
    if options.rules:
        draw_rules(shipped_model("learned"), options.rules)
    for models in (find_models(options.shared / "models"), None):
        ablate(options.shared / "data/lfw-test", PhotoReader(models))


if __name__ == "__main__":
    main()
