import io
from dataclasses import replace
from datetime import date

import openpyxl
import pytest
from enrolled import enrol, holders
from sites import orl_jpeg
from staff_lists import LISTS, actions, photo_folder, run

from recognizer.importing import sheet
from shared.access.credentials import Credential, code_digest
from shared.access.validity import end_of, start_of
from shared.errors import Refusal
from shared.store.log import audit
from shared.store.people import people
from shared.store.people.credentials import write_credential
from shared.store.people.directory import listed

LIST = """\
Staff ID,Name,Groups,Starts,Ends,Badge,Consent
0042,José Núñez,"Everyone;Night shift",2030-01-25,2030-02-03,000123,yes
7,"O'Neil, Mary",,,,,2020-01-31
"""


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
    committed = run(store, LIST, photos)
    assert preview.rows == [replace(row, person=None) for row in committed.rows]
    assert preview.new_groups == committed.new_groups
    assert "photos: +1" in preview.rows[0].changes
    assert 'already enrolled as "José Núñez"' in preview.rows[1].problems[0]
    assert preview.new_groups == ["Night shift"]
    assert actions(run(store, LIST, photos)) == ["unchanged", "unchanged"]


def test_a_second_import_updates_people_and_only_lists_leavers(store):
    run(store, LIST)
    report = run(
        store,
        "staff id,name,starts,ends,badge,suspended\n0042,José Ruiz,,none,,TRUE",
        corrected=["0042"],
        give_back=["0042"],
    )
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
        ("9,Smith, Bea,,,form", "more cells"),
        ("9,Bea,,123 45678,", "write 123:45678 or 12345678"),
        (",Bea,,,", "staff id is missing"),
        ("9,Bea,,,\n9,Cy,,,", "same staff id"),
        ("9,Bea,,5555,\n10,Cy,,0x15B3,", "same badge"),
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
    ann, bea = run(
        store, "id,name,photo\n1,Ann,C:\\Staff\\ann.JPG\n2,Bea,../bea.jpg", photos, consent="form"
    ).rows
    assert ("photos: +1" in ann.changes, bea.problems) == (True, ["../bea.jpg: not among the photos"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no row of headings"),
        (b"name,badge\nAnn,1234", "no row of headings"),
        ("id,name\n1,김민수\n".encode("cp949"), "save it as CSV UTF-8"),
        ("id,name\n1,Иван Петров\n".encode("cp1251"), "save it as CSV UTF-8"),
        (b"PK\x03\x04workbook", "workbook cannot be read"),
        ((LISTS / "hr-export.xlsx").read_bytes()[:-200], "cut short"),
        ((LISTS / "windows-1250.csv").read_bytes(), "encoding is not UTF-8"),
        ("id,name\n1,Jiří Kříž\n".encode("cp1250"), "encoding is not UTF-8"),
        (b"staff no,name,staff id\n1,Ann,2", "both mean staff id"),
        (b"id,name\n" + b"1,a\n" * (sheet.MOST_ROWS + 1), "more than 50,000"),
        (b'id,name\n1,Al\n2,"Bea\n3,Cy', "line 3 is not CSV"),
    ],
    ids=lambda _: "",
)
def test_a_file_that_is_no_staff_list_is_refused_whole(content, cause):
    with pytest.raises(Refusal, match=cause):
        sheet.read_sheet(content, {})


GERMAN = {
    "Personalnummer": "staff id", "Nachname": "last name", "Vorname": "first name", "Abteilung": "department",
    "Eintrittsdatum": "starts", "Austrittsdatum": "ends", "Ausweisnummer": "badge", "Einwilligung": "consent",
}  # fmt: skip


@pytest.mark.parametrize("file", ["hr-export.csv", "hr-export.xlsx", "hr-export-german.csv"])
def test_a_raw_hr_export_admits_nobody_who_has_left(store, tmp_path, file):
    photos = photo_folder(tmp_path, {"00001": 2, "00002": 6, "00003": 9, "nobody": 12})
    report = run(store, file, photos, mapping={"column": GERMAN} if "german" in file else {})
    assert actions(report) == ["add", "add", "add", "held"]
    jurgen, ada, ben = (listed(store, people.pick_person(store, f"0000{number}")) for number in (1, 2, 3))
    assert (jurgen.person.name, jurgen.groups) == ("Jürgen Müller-Punkt", ["Everyone", "Office"])
    assert (jurgen.photos, ada.photos, ben.photos, ada.person.declines_face) == (1, 0, 0, True)
    assert (ben.person.suspended, ben.person.ends) == (True, end_of(date(2026, 11, 30)))
    assert ben.groups == ["Everyone", "Sales, Export"]
    assert holders(store, "badge", "0004100000") == [jurgen.person]
    assert report.unused_photos == ["nobody.jpg"]

    [asked] = report.values
    run(store, file, mapping={"status": {asked.value: "inactive"}})
    assert people.pick_person(store, "Cy Dot").suspended
    assert actions(run(store, file)) == ["unchanged"] * 4


def test_headings_in_another_language_are_asked_about_and_a_preview_keeps_no_answer(store):
    run(store, "hr-export-german.csv", commit=False, mapping={"column": GERMAN})
    with pytest.raises(sheet.UnknownHeadings, match='among "Personalnummer", "Nachname"'):
        run(store, "hr-export-german.csv")


@pytest.mark.parametrize(
    "heading",
    [
        "Austrittsdatum",
        "Last working day",
        "Worker status",
        "Opt-out",
        "Left",
        "Gültig bis",
        "Deleted",
        "Access",
        "Offboarding",
        "To",
        "Fecha de fin",
    ],
)
def test_an_unmapped_column_that_may_tell_of_leaving_holds_the_rows_that_it_concerns(store, heading):
    text = f"id,name,{heading},State\n1,Al,,Ohio\n2,Bea,2026-01-31,Ohio\n"
    assert actions(run(store, text)) == ["add", "held"]
    assert actions(run(store, text, mapping={"column": {heading: "ignored"}})) == ["unchanged", "add"]


def test_a_status_may_end_with_a_full_stop(store):
    assert actions(run(store, "id,name,status\n1,Ann,Active.\n2,Ben,Terminated.\n")) == ["add", "add"]
    assert store.column("SELECT name FROM people WHERE suspended") == ["Ben"]


def test_placeholders_become_no_badges(store):
    rows = run(store, "placeholder-badges.csv").rows
    assert [(row.action, "is no card number" in row.problems[0]) for row in rows] == [("add", True)] * 3
    assert store.value("SELECT count(*) FROM credentials") == 0


def test_the_row_in_which_a_file_stops_is_held(store):
    ada, ben = run(store, "cut-short.csv").rows
    assert (ada.action, ben.action, "cut short" in ben.problems[0]) == ("add", "held", True)
    assert people.person_with_staff_id(store, "S2") is None


def test_valid_utf_8_is_utf_8_and_another_encoding_can_be_named(store):
    assert run(store, "utf-8-no-mark.csv").rows[0].name == "困藩肩离困藩肩离困藩"
    rows = run(store, "windows-1250.csv", encoding="windows-1250").rows
    assert [row.name for row in rows] == ["Łucja Węgieł", "Jiří Kříž"]


def test_a_workbook_gives_codes_as_it_shows_them_and_times_to_the_minute(store):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    staff = book.create_sheet("Staff")
    for row in (
        ["ID", "Name", "Ends", "Badge"],
        [7, "Al", "2030-01-07 14:00"],
        [8, "Bea", date.max],
        [9, "Cy", None, 2e17],
    ):
        staff.append(row)
    staff["A2"].number_format = '"E"000-00'
    book.save(saved := io.BytesIO())
    report = run(store, saved.getvalue())
    assert [(row.staff_id, row.action) for row in report.rows] == [
        ("E000-07", "add"),
        ("8", "add"),
        ("9", "error"),
    ]
    assert [str(people.pick_person(store, name).ends) for name in ("Al", "Bea")] == [
        "2030-01-07 14:00:00",
        "None",
    ]
    assert report.notes == ['only the sheet "Staff" was read']


def test_a_placeholder_that_was_once_taken_for_a_badge_stops_working(store):
    run(store, "placeholder-badges.csv")
    digest = code_digest(store.home.secret("badge"), "badge", "pending")
    write_credential(store, Credential(person=2, kind="badge", digest=digest))
    assert holders(store, "badge", "pending")
    run(store, "placeholder-badges.csv")
    assert not holders(store, "badge", "pending")


@pytest.mark.parametrize("last", ["Total,2,", ",Grand total:,2", "Summe,2,0"])
def test_a_row_of_totals_is_nobody(store, last):
    assert actions(run(store, f"id,name,badge\n1,Al,\n2,Sum,7001\n{last}\n")) == ["add", "add"]
