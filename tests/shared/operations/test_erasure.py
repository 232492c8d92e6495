import random
from datetime import date

import pytest
from enrolled import visit

from recognizer.people.erase import erase_person
from shared.operations.holidays import add_holiday
from shared.operations.people import add_person
from shared.store.maintenance.compaction import compact
from shared.store.people.people import Person


def notes(store):
    sql = "SELECT note FROM alarms UNION ALL SELECT name FROM holidays UNION ALL SELECT consent FROM people"
    return store.column(sql)


def all_bytes(store):
    store.close()
    return b"".join(file.read_bytes() for file in store.home.path.rglob("*") if file.is_file())


@pytest.mark.parametrize(("name", "staff_id"), [("May", None), ("Ann Ash", "2026")])
def test_other_records_are_listed_and_never_edited(store, name, staff_id):
    bea = add_person(store, Person(name="Bea", consent="signed 3 May 2026"), [], "test")
    add_holiday(store, date(2026, 5, 1), "May Day 2026", "test")
    for about in (bea.id, None):
        alarm = visit(store, person=about, alarm=True)
        store.execute("UPDATE alarms SET note = 'fixed in May 2026' WHERE event = ?", [alarm])
    before = notes(store)
    erased = erase_person(
        store, add_person(store, Person(name=name, staff_id=staff_id), [], "test").id, "test"
    )
    assert notes(store) == before
    assert erased.mentions == [
        "the note on alarm 1",
        "the note on alarm 2",
        "the consent note of person #1",
        "the name of the holiday on 2026-05-01",
    ]


def test_no_byte_of_a_face_lies_where_sqlite_moves_rows_about(store):
    """Only a table's own pages begin with the byte 13. An overflow page begins with a page number."""
    with store.write():
        for size in range(40, 9000, 97):
            face = {"description": b"FACE" * (size // 4), "crop": b"FACE" * 10}
            store.insert("captures", {"event": visit(store), "at": 0, **face})
            person = add_person(store, Person(name=str(size)), [], "test").id
            store.insert("samples", {"person": person, "origin": "", "taken_at": 0, "features": "", **face})
    store.close()
    content = store.home.database_file.read_bytes()
    pages = [content[at : at + 4096] for at in range(0, len(content), 4096)]
    assert {page[0] for page in pages if b"FACEFACE" in page} == {0}


def test_names_that_were_moved_between_pages_leave_no_piece_behind(store):
    chance = random.Random(1)
    names = [f"{chance.getrandbits(64):x}-Quill" for _ in range(3000)]
    details = {"consent": "", "consent_at": 0, "declines_face": 0, "suspended": 0}
    with store.write():
        for name in names:
            store.insert("people", {"name": name, "folded_name": name, **details})
        for person in chance.sample(range(1, 3001), 3000)[:2700]:
            store.delete("people", person)
    kept = set(store.column("SELECT name FROM people"))
    compact(store)
    content = all_bytes(store)
    assert {name for name in names if name.encode() in content} == kept
