"""The papers' headlines: the literal method comes close, and the built-in features halve the errors."""

import numpy as np
import pytest

from recognizer.evaluation.papers import lee, sharma, yoo
from recognizer.evaluation.papers.denoising import psnr_table
from recognizer.evaluation.papers.faces import Faces, orl_faces
from recognizer.evaluation.papers.yale import read_yale


def quietly(steps, _what):
    return steps


def test_the_adaptive_median_is_at_least_as_good_as_published_and_the_plain_filters_are_alike():
    for row in psnr_table().rows:
        assert (
            row.literal >= row.published
            if row.label.startswith("adaptive")
            else abs(row.literal - row.published) < 4
        )


@pytest.mark.parametrize(
    ("column", "least"), [("literal", {"claim": 0.92}), ("built_in", {"claim": 0.983, "search": 0.983})]
)
def test_pca_anfis_accepts_and_rejects(column, least):
    faces = orl_faces()
    results = sharma.run_method("PCA-ANFIS", faces.whole(column), faces.people)
    for reading, accuracy in least.items():
        assert sharma.pooled(results[reading]).measures(0)["accuracy"] >= accuracy


@pytest.mark.parametrize(
    ("column", "count", "least"),
    [("literal", 20, 95), ("literal", 40, 77), ("built_in", 20, 99), ("built_in", 40, 99)],
)
def test_the_fuzzy_rbf_network_names_people(column, count, least):
    faces = orl_faces()
    splits = lee.splits_of(faces.whole(column), faces.people, count)
    assert np.mean([split.percent_right("L-M", *lee.USUAL_EFFORT) for split in splits]) >= least


def test_the_linear_prbf_network_names_yales_people(data):
    means = yoo.run_splits({"clean": Faces.by_person(read_yale(data / "yale"))}, ("linear",), quietly)
    assert means["without ASM", yoo.CHOSEN, "clean"]["literal"] >= 85
    assert means["with ASM", yoo.CHOSEN, "clean"]["built_in"] >= 97


def test_a_cap_costs_less_with_the_asm(monkeypatch):
    monkeypatch.setattr(yoo, "RULES", (2,))
    means = yoo.run_splits(yoo.clean_and_occluded(orl_faces()), ("linear",), quietly)
    for column in ("literal", "built_in"):
        without, fitted = (
            means[case, yoo.CHOSEN, "clean"][column] - means[case, yoo.CHOSEN, "cap"][column]
            for case in yoo.CASES
        )
        assert fitted < without
