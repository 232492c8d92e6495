from datetime import date

import pytest
from enrolled import enrol, holders
from sites import orl_jpeg

from recognizer.people import sheet
from recognizer.people.importing import import_people
from shared.access.validity import end_of, start_of
from shared.errors import Refusal
from shared.store.log import audit
from shared.store.people import people
from shared.store.people.directory import listed

LIST = """\
Staff ID,Name,Groups,Starts,Ends,Badge
0042,José Núñez,"Everyone;Night shift",2030-01-25,2030-02-03,000123
7,"O'Neil, Mary",,,,
"""


def run(store, text, photos=None, commit=True):
    content = text if isinstance(text, bytes) else text.encode()
    return import_people(store, content, photos, "test", "signed form", commit)


def actions(report):
    return [row.action for row in report.rows]


@pytest.mark.parametrize(
    "saved",
    [
        LIST,
        LIST.encode("utf-8-sig"),
        LIST.replace("\n", "\r\n").encode("cp1252"),
        LIST.replace(",", "\t").replace("Neil\t", "Neil,").encode("utf-16"),
        "sep=;\n" + LIST.replace(",", ";").replace("Neil;", "Neil,"),
        "Staff list,,\n\n" + LIST.replace("\n7", "\n,,,,,\n7") + ",,,,,\n",
        LIST.replace(
            "Staff ID,Name,Groups,Starts,Ends", "employee_no., FULL NAME ,Group,Start date,Valid until"
        ),
        LIST.replace("2030-01-25,2030-02-03", "25/01/2030,03/02/2030"),
        LIST.replace("2030-01-25,2030-02-03", "1/25/2030,2/3/2030"),
        LIST.replace("2030-01-25,2030-02-03", "25 Jan 2030,03.02.2030"),
        LIST.replace("0042", '"=""0042"""').replace("000123", "'000123"),
    ],
    ids=lambda _: "",
)
def test_a_list_reads_the_same_however_it_was_saved(store, saved):
    assert actions(run(store, saved)) == ["add", "add"]
    jose = people.pick_person(store, "0042")
    assert (jose.name, jose.starts, jose.ends) == (
        "José Núñez",
        start_of(date(2030, 1, 25)),
        end_of(date(2030, 2, 3)),
    )
    assert holders(store, "badge", "000123") == [jose]
    assert listed(store, jose).groups == ["Everyone", "Night shift"]
    assert listed(store, people.pick_person(store, "O'Neil, Mary")).groups == ["Everyone"]


def test_the_preview_changes_nothing_and_tells_what_the_commit_does(store, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    (photos / "0042.JPG").write_bytes(orl_jpeg(2, 1))
    (photos / "7.jpg").write_bytes(orl_jpeg(2, 1))
    run(store, "staff id,name\n1,Leaver")
    before = audit.revision(store)
    preview = run(store, LIST, photos, commit=False)
    assert audit.revision(store) == before
    assert preview == run(store, LIST, photos)
    assert "photos: +1" in preview.rows[0].changes
    assert 'already enrolled as "José Núñez"' in preview.rows[1].problems[0]
    assert preview.new_groups == ["Night shift"]
    assert actions(run(store, LIST, photos)) == ["unchanged", "unchanged"]


def test_a_second_import_updates_people_and_only_lists_leavers(store):
    run(store, LIST)
    report = run(store, "staff id,name,starts,ends,badge,suspended\n0042,José Ruiz,,none,,TRUE")
    assert report.rows[0].changes == ["name: José Ruiz", "suspended: yes", "ends: none"]
    jose = people.pick_person(store, "0042")
    assert (jose.starts, jose.ends, bool(holders(store, "badge", "123"))) == (
        start_of(date(2030, 1, 25)),
        None,
        True,
    )
    assert report.leavers == [people.pick_person(store, "7")]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("9,Bea,01/02/2030,,", "could be 2030-01-02 or 2030-02-01"),
        ("9,Bea,25/02/30,,", "four-digit year"),
        ("9,Bea,47515,,", "47515"),
        ("9,Bea,,1.23457E+11,", "into a number"),
        ("9,Bea,,000123,", "has that badge"),
        ("9,Bea,,,no", "consent was not given"),
        ("9,Smith, Bea,,,form", "more cells"),
        ("42,José Núñez,,,", "keep its zeros"),
        (",Bea,,,", "staff id is missing"),
        ("9,Bea,,,\n9,Cy,,,", "same staff id"),
        ("9,Bea,,5555,\n10,Cy,,5555,", "same badge"),
    ],
)
def test_a_bad_row_is_named_and_the_others_are_kept(store, row, cause):
    run(store, LIST)
    good, bad, *_ = run(store, f"staff id,name,ends,badge,consent\n8,Al,,,\n{row}").rows
    assert (good.action, bad.action, bad.line) == ("add", "error", 3)
    assert cause in bad.problems[0]
    assert people.person_with_staff_id(store, "9") is None


def test_someone_enrolled_from_a_folder_gets_their_staff_id(store):
    ann = enrol(store, "Ann Lee", 2)
    assert run(store, "id,first name,surname\nA1,Ann,Lee").rows[0].changes == ["staff id: A1"]
    assert people.pick_person(store, "a1").id == ann.id


def test_the_photos_column_finds_files_in_the_given_folder_only(store, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    (photos / "Ann.jpg").write_bytes(orl_jpeg(2, 1))
    (tmp_path / "bea.jpg").write_bytes(orl_jpeg(6, 1))
    ann, bea = run(store, "id,name,photo\n1,Ann,C:\\Staff\\ann.JPG\n2,Bea,../bea.jpg", photos).rows
    assert ("photos: +1" in ann.changes, bea.problems) == (True, ["../bea.jpg: not among the photos"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no row of headings"),
        (b"name,badge\nAnn,1234", "no row of headings"),
        ("id,name\n1,김민수\n".encode("cp949"), "save it as CSV UTF-8"),
        ("id,name\n1,Иван Петров\n".encode("cp1251"), "save it as CSV UTF-8"),
        (b"PK\x03\x04workbook", "workbook"),
        (b"id,name,staff id\n1,Ann,2", "both mean staff id"),
        (b"id,name\n" + b"1,a\n" * (sheet.MOST_ROWS + 1), "more than 50,000"),
        (b'id,name\n1,Al\n2,"Bea\n3,Cy', "line 3 is not CSV"),
    ],
    ids=lambda _: "",
)
def test_a_file_that_is_no_staff_list_is_refused_whole(content, cause):
    with pytest.raises(Refusal, match=cause):
        sheet.read_sheet(content)
