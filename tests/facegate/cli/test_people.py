import json
import os
import sqlite3
import zipfile
from contextlib import closing

import pytest
from commands import Commands
from enrolled import holders, visit
from sites import orl_jpeg

from shared.home import Home
from shared.store.opening import open_store
from shared.store.people.directory import search_people

NAMES = ["Mary Ann", "O'Neil", "김민수", "A/B+#", "<b>x</b>", "=1+1", "100%_"]


@pytest.fixture
def site(tmp_path):
    return Commands(tmp_path / "home")


@pytest.fixture
def folder(tmp_path):
    for name, face in {"Mary Ann": 2, "김민수": 6}.items():
        (tmp_path / "staff" / name).mkdir(parents=True)
        for photo in (1, 2):
            (tmp_path / "staff" / name / f"{photo}.jpg").write_bytes(orl_jpeg(face, photo))
    return tmp_path / "staff"


def test_enroll_names_each_refused_photo_keeps_the_rest_and_adds_nothing_twice(site, folder):
    (folder / "Nobody").mkdir()
    for name in (".DS_Store", "Mary Ann/Thumbs.db", "Mary Ann/notes.jpg", "loose.jpg"):
        (folder / name).write_text("not a photo")
    first = site.records("enroll", folder, "--consent", "signed form")
    refused = [line["file"] for line in first if "refused" in line]
    assert refused == [str(folder / name) for name in ("loose.jpg", "Mary Ann/notes.jpg", "Nobody")]
    assert "Mary Ann: 0 photos added, 2 there already" in site.text("enroll", folder, "--consent", "again")
    assert [(one["name"], one["photos"]) for one in site.records("person", "list")] == [
        ("Mary Ann", 2),
        ("김민수", 2),
    ]


def test_a_folder_whose_name_is_not_utf8_is_named_and_the_others_are_enrolled(site, folder):
    (folder / "Mary Ann").rename(folder / os.fsdecode(b"Jos\xe9"))
    refused, _, kept = site.records("enroll", folder, "--consent", "form")
    assert "not UTF-8" in refused["refused"]
    assert (kept["name"], kept["added"]) == ("김민수", 2)


def test_a_department_is_not_taken_for_a_person_but_a_persons_albums_are(site, tmp_path):
    faces = {"Ann/2029": (2, 1), "Ann/2030": (2, 2), "Sales/Bob": (6, 1), "Sales/Carl": (9, 1)}
    for place, face in faces.items():
        (tmp_path / "all" / place).mkdir(parents=True)
        (tmp_path / "all" / place / "1.jpg").write_bytes(orl_jpeg(*face))
    assert "Sales: its sub-folders may show" in site.text("enroll", tmp_path / "all", "--consent", "form")
    assert [(one["name"], one["photos"]) for one in site.records("person", "list")] == [("Ann", 2)]


def test_why_with_no_door_answers_for_each(site):
    site.text("person", "add", "Ann", "--badge", "7001")
    site.text("door", "add", "Vault")
    answers = [(one["door"], one["result"]) for one in site.records("why", "ann")]
    assert answers == [("Front door", "granted"), ("Vault", "denied")]


def test_a_mistyped_models_folder_is_named(site, folder, monkeypatch, caplog):
    monkeypatch.setenv("FACEGATE_MODELS", str(folder / "modles"))
    site.text("enroll", folder, "--consent", "form")
    assert "modles, which is not a folder" in caplog.text


def test_a_number_says_whose_photos_they_are(site, folder):
    site.text("person", "add", "Ann", "--consent", "form")
    site.text("person", "add", "Ann", "--consent", "form", "--staff-id", "007")
    site.text("enroll", "--name", "#2", "--consent", "form", folder / "Mary Ann")
    assert [one["photos"] for one in site.records("person", "list")] == [0, 2]


def test_enroll_fails_with_the_fix_when_nobody_can_be_enrolled(site, folder):
    photo = folder / "Mary Ann" / "1.jpg"
    assert "add --name" in site.refusal("enroll", photo, "--consent", "form")
    assert "no sub-folders" in site.refusal("enroll", photo.parent, "--consent", "form")
    assert "consent" in site.refusal("enroll", folder, "--consent", " ")
    assert "no group" in site.refusal("enroll", folder, "--consent", "form", "--group", "Nights")
    assert "nobody" in site.refusal("enroll", "--name", "Ann", "--consent", "form", folder / "missing.jpg")
    assert site.records("person", "list") == []


def test_awkward_names_are_kept_found_and_exported_as_they_are(site, tmp_path):
    for name in NAMES:
        site.text("person", "add", name, "--consent", "form")
    for number, name in enumerate(NAMES):
        assert [one["name"] for one in site.records("person", "list", name.upper())] == [name]
        site.text("person", "export", name, file := tmp_path / f"{number}.zip")
        assert json.loads(zipfile.ZipFile(file).read("person.json"))["person"]["name"] == name
    with open_store(Home(site.home)) as store:
        pages = [search_people(store, page=page, per_page=3) for page in (1, 2, 3)]
    assert [page.more for page in pages] == [True, True, False]
    assert sorted(one.person.name for page in pages for one in page.people) == sorted(NAMES)


def test_two_people_with_one_name_are_told_apart(site):
    site.text("person", "add", "Ann", "--consent", "form")
    assert "give a staff id" in site.refusal("person", "add", "ann", "--consent", "form")
    site.text("person", "add", "Ann", "--consent", "form", "--staff-id", "007")
    assert "'#1' or '#2'" in site.refusal("erase", "Ann", "--yes")
    site.text("erase", "#1", "--yes")
    assert [one["staff_id"] for one in site.records("person", "list", "007")] == ["007"]


def test_details_are_set_and_cleared_and_codes_are_never_shown(site):
    shown = site.text(
        "person", "add", "Ann", "--declines-face", "--pin", "--badge", "00912", typed="804417\n"
    )
    assert "804417" not in shown
    with open_store(Home(site.home)) as store:
        assert len(holders(store, "pin", "804417")) == 1
    assert "guess" in site.refusal("person", "set", "Ann", "--pin", "--suspend", typed="123456\n")
    [ann] = site.records("person", "set", "Ann", "--ends", "31.12.2030", "--badge", "none", "--group", "none")
    assert [ann[key] for key in ("ends", "badge", "pin", "groups", "suspended")] == [
        "2030-12-31",
        False,
        True,
        [],
        False,
    ]


def test_erase_asks_first(site):
    site.text("person", "add", "Ann", "--consent", "form")
    assert "--yes" in site.refusal("erase", "Ann", typed="")
    assert site.run("erase", "Ann", typed="n\n").stderr == ""
    assert site.records("person", "list") != []
    site.text("erase", "Ann", typed="y\n")
    assert site.records("person", "list") == []


def test_import_saves_only_with_commit(site, tmp_path):
    (file := tmp_path / "staff.csv").write_text("Staff no;Name;Consent;Floor\n007;Ann;form;2\n")
    assert "Column ignored: Floor" in site.text("import", file)
    assert site.records("person", "list") == []
    site.text("import", file, "--commit")
    assert site.records("person", "show", "007")[0]["name"] == "Ann"


def test_backup_and_restore_move_a_site(site, folder, tmp_path):
    site.text("enroll", folder, "--consent", "form")
    site.text("backup", tmp_path / "site.zip")
    other = Commands(tmp_path / "other")
    other.text("restore", tmp_path / "site.zip")
    assert other.records("person", "list") == site.records("person", "list")
    assert other.records("verify") == [{"intact": True, "faults": []}]


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        ("UPDATE events SET result = 'granted' WHERE id = 2", "events: row 2 was changed"),
        ("DELETE FROM events WHERE id = 1", "events: row 1 was removed"),
        ("DELETE FROM events WHERE id = 2", "events: row 2 was removed"),
        ("DELETE FROM events WHERE id = 3", "events: row 3 was removed"),
        ("DELETE FROM events", "rows 1 to 3 were removed"),
        ("DELETE FROM events WHERE id = 3; UPDATE chains SET last_id = 2 WHERE name = 'events'", "events:"),
        ("UPDATE audit SET actor = 'someone else' WHERE id = 1", "audit: row 1 was changed"),
    ],
)
def test_verify_finds_an_edited_or_removed_row_also_after_more_are_logged(site, edit, fault):
    with open_store(Home(site.home)) as store:
        for _ in range(3):
            visit(store)
        with closing(sqlite3.connect(store.home.database_file)) as editor:
            editor.executescript(edit)
        assert fault in site.refusal("verify")
        visit(store)
    assert fault in site.refusal("verify")
