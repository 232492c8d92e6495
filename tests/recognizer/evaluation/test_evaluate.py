from pathlib import Path

import cv2
import numpy as np
import pytest
from sites import facegate, facegate_json, orl_jpeg

from recognizer.evaluation.evaluate import Evaluation, Trial
from recognizer.evaluation.evaluate_folder import plan_for
from recognizer.evaluation.orl import orl_photo
from recognizer.evaluation.report import notes_on
from shared.methods import METHODS

FILE = Path("photo.jpg")
MARKUP = "<b>1"


def evaluation_of(probes, strangers):
    return Evaluation("learned", "anfis", 0.001, [0.5], [2], probes, strangers, 1)


def test_a_miss_is_anything_but_getting_in_under_the_right_name():
    probes = [
        Trial(FILE, "Ann", "Ann", 0.9, accepted=True),
        Trial(FILE, "Ann", "Ann", 0.4),
        Trial(FILE, "Ann", "Bob", 0.9, accepted=True),
        Trial(FILE, "Ann", "Ann", 0.9, tie=True),
        Trial(FILE, "Ann"),
    ]
    strangers = [Trial(FILE, None, "Ann", 0.6, accepted=True)] + [Trial(FILE, None, "Ann", 0.1)] * 99
    assert {
        name: (rate.count, rate.total) for name, rate in evaluation_of(probes, strangers).rates().items()
    } == {
        "misses": (4, 5),
        "no_face": (1, 5),
        "wrong_names": (1, 5),
        "false_grants": (1, 100),
        "misses_at_0.01": (3, 5),
        "misses_at_0.001": (4, 5),
    }


@pytest.mark.parametrize(("let_in", "warned"), [(1, False), (5, True)])
def test_the_report_warns_when_the_target_is_surely_missed(let_in, warned):
    strangers = [Trial(FILE, None, "Ann", 0.5, accepted=number < let_in) for number in range(500)]
    assert ("more strangers than" in " ".join(notes_on([evaluation_of([], strangers)]))) == warned


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Eight people with six photos each; the first also has a probe that shows nobody."""
    folder = tmp_path_factory.mktemp("photos")
    for person in range(1, 9):
        (own := folder / (MARKUP if person == 1 else f"s{person}")).mkdir()
        for photo in range(1, 7):
            blank = (person, photo) == (1, 6)
            cv2.imwrite(str(own / f"{photo}.png"), orl_photo(person, photo) * np.uint8(not blank))
    return folder


def test_the_command_prints_a_table_and_writes_a_private_page_that_stands_alone(photos, tmp_path):
    table = facegate(tmp_path / "home", "evaluate", photos, "--html", tmp_path / "report.html").stdout
    assert "3 of 72" in next(line for line in table.splitlines() if "no usable face" in line)
    assert "6.png: no face was found" in table
    page = (tmp_path / "report.html").read_text()
    assert "3 of 72" in page
    assert MARKUP not in page
    assert "&lt;b&gt;1" in page
    assert page.count("<img") == page.count('src="data:image/') == 2 + 2 * 16
    assert (tmp_path / "report.html").stat().st_mode & 0o077 == 0


def test_the_three_scorers_are_compared_on_the_same_trials(photos, tmp_path):
    results = facegate_json(tmp_path, "evaluate", photos, "--compare")
    assert [result["method"] for result in results] == list(METHODS)
    for result in results:
        assert (result["false_grants"]["count"], result["false_grants"]["total"]) == (0, 47)
        assert 3 <= result["misses_at_0.01"]["count"] < 24
        assert [Path(entry["file"]).name for entry in result["unusable"]] == ["6.png"]


def test_a_phones_videos_and_sidecars_are_no_probes(tmp_path):
    for person in (1, 2):
        (own := tmp_path / str(person)).mkdir()
        (own / "1.jpg").write_bytes(orl_jpeg(person, 1))
        (own / "2.happy").write_bytes(orl_jpeg(person, 2))
        for name in ("2.AAE", "2.MOV"):
            (own / name).write_text(f"{name} of {person}")
    plan = plan_for(tmp_path)
    assert plan.folds[0].probes == {"2": [tmp_path / "2" / "2.happy"]}
    assert sum("not a photo" in cause for cause in plan.left_out.values()) == 4
