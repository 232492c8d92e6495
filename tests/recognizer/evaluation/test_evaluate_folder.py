import pytest

from recognizer.evaluation.evaluate_folder import plan_for
from shared.errors import Refusal


def folder_with(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


def test_everyone_is_a_stranger_once_and_otherwise_enrols_their_first_photos(tmp_path):
    plan = plan_for(folder_with(tmp_path, *(f"s{p}/{n}.jpg" for p in range(1, 13) for n in range(1, 11))))
    strangers = [sorted({int(file.parent.name[1:]) for file in fold.strangers}) for fold in plan.folds]
    assert strangers == [[1, 2, 3], [4, 5, 6], [7, 8, 9], [10, 11, 12]]
    assert [len(fold.enrolled) for fold in plan.folds] == [9] * 4
    assert [file.stem for file in plan.folds[1].enrolled["s1"]] == ["1", "2", "3", "4", "5"]
    assert [file.stem for file in plan.folds[1].probes["s1"]] == ["6", "7", "8", "9", "10"]


def test_given_roles_are_kept_however_they_are_spelled(tmp_path):
    names = "Enrol/Mary Ann/1.jpg", "PROBES/mary_ann/2.jpg", "strangers/3.jpg", "strangers/.DS_Store"
    (fold,) = plan_for(folder_with(tmp_path, *names)).folds
    assert (fold.probes, fold.strangers) == ({"Mary Ann": [tmp_path / names[1]]}, [tmp_path / names[2]])


def test_copies_and_loose_files_are_left_out_with_their_cause(tmp_path):
    folder_with(tmp_path, "a/1.jpg", "a/2.jpg", "b/1.jpg", "loose.jpg")
    (tmp_path / "a/3.jpg").write_text("a/1.jpg")
    plan = plan_for(tmp_path)
    assert {file.name: cause.split()[3] for file, cause in plan.left_out.items()} == {
        "3.jpg": "copy",
        "loose.jpg": "no",
    }
    assert plan.folds[1].probes == {"a": [tmp_path / "a/2.jpg"]}


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["a/1.jpg", "a/2.jpg"], "two or more people"),
        (["a/1.jpg", "b/1.jpg"], "no photo to probe with"),
        (["enroll/a/1.jpg", "probes/a/2.jpg"], "strangers/ is missing"),
        (["enroll/a/1.jpg", "probes/b/2.jpg", "strangers/3.jpg"], "b is in probes/ but not"),
        (["enroll/a/1.jpg", "probes/a/2.jpg", "strangers/A/3.jpg"], "A is in both"),
    ],
)
def test_a_folder_that_cannot_be_measured_says_why(tmp_path, names, cause):
    with pytest.raises(Refusal, match=cause):
        plan_for(folder_with(tmp_path, *names))
