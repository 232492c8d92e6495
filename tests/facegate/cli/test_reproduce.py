import json

import pytest
from click.testing import CliRunner
from PIL import Image

from facegate.cli.reproduce import reproduce
from recognizer.evaluation.orl import orl_photo
from recognizer.evaluation.papers import faces, lee, sharma, yoo
from recognizer.evaluation.papers.yale import CONDITIONS
from recognizer.methods import evolution
from shared.errors import Refusal

ALBUMS = [[orl_photo(person, photo) for photo in range(1, 11)] for person in range(1, 9)]
EIGHT_PEOPLE = faces.Faces.by_person(ALBUMS)


@pytest.fixture(autouse=True)
def _in_miniature(monkeypatch, tmp_path):
    """The same experiments on fewer people, with fewer repeats and settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("facegate.cli.reproduce.orl_faces", lambda: EIGHT_PEOPLE)
    smaller = {
        sharma: {"SHARES": (0.6,), "RIDGES": (1.0,)},
        lee: {
            "REPEATS": 2,
            "BY_PEOPLE": {4: (100, 100), 8: (97, 99)},
            "BY_EFFORT": {(0.9, 300): (89, 90)},
            "USUAL_PEOPLE": 8,
            "USUAL_EFFORT": (0.9, 300),
        },
        yoo: {"REPEATS": 1},
        evolution: {"GENERATIONS": 2, "POPULATION": 5},
    }
    for module, values in smaller.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value)


def run(*arguments):
    return CliRunner().invoke(reproduce, arguments, catch_exceptions=False)


def test_every_table_comes_as_json_lines_and_the_plot_as_a_picture(tmp_path):
    for number, album in enumerate(ALBUMS[:3], 1):
        for condition, photo in zip(CONDITIONS, album, strict=True):
            Image.fromarray(photo).save(tmp_path / f"subject{number:02}.{condition}", "GIF")
    rows = [json.loads(line) for line in run("--json", "--yale", ".").stdout.splitlines()]
    assert {(row["paper"], row["table"]) for row in rows} == {
        *(("sharma", table) for table in ("psnr", "claim", "search", "omega", "pose")),
        *(("lee", table) for table in ("people", "effort", "convergence")),
        *(("yoo", table) for table in ("yale", "occlusion", "occlusion-loss")),
    }
    by_label = {(row["table"], row["label"]): row for row in rows}
    assert len(by_label) == len(rows)
    yale = by_label["yale", "without ASM, linear, 4 rules"]
    assert (yale["published"], yale["unit"]) == (88.0, "%")
    assert min(yale["literal"], yale["built_in"]) > 60
    assert Image.open("facegate-lee.png").format == "PNG"


def test_one_paper_prints_its_three_columns_the_same_each_time(tmp_path):
    first, second = (run("--paper", "Lee", "--plot", "curves.svg").stdout for _ in range(2))
    assert first == second
    assert first.startswith("Lee (2013)")
    assert "Yoo" not in first
    lines = [line.split() for line in first.splitlines()]
    assert ["%", "paper", "literal", "built-in"] in lines
    assert any(line[:4] == ["L-M,", "8", "people", "99.0"] and len(line) == 6 for line in lines)
    assert [file.name for file in tmp_path.iterdir()] == ["curves.svg"]


def test_without_the_yale_folder_it_says_how_to_get_that_table():
    result = run("--paper", "yoo")
    assert "--yale" in result.stderr
    assert "drawn caps and phones" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--yale", "nowhere"], "nowhere is not a folder"),
        (["--yale", "."], "too few Yale subjects"),
        (["--plot", "nowhere/lee.png"], "cannot be written"),
        (["--plot", "notes.txt"], "end its name in .png"),
    ],
)
def test_a_wrong_path_is_refused_before_any_work(monkeypatch, arguments, message):
    monkeypatch.setattr("facegate.cli.reproduce.orl_faces", lambda: pytest.fail("the experiments began"))
    with pytest.raises(Refusal, match=message):
        run(*arguments)
