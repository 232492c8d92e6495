import io
import json
import zipfile

import pytest
from enrolled import enrol, holders, visit
from msgspec.structs import replace
from sites import orl_face

from recognizer.people import erase, review
from recognizer.people.erase import erase_person
from recognizer.people.export import export_person
from recognizer.people.upkeep import nightly_upkeep
from recognizer.site import Recognition
from shared.operations.people import add_person
from shared.store.database import Store
from shared.store.log import events
from shared.store.maintenance import backup, erasure
from shared.store.people import people, samples
from shared.store.site import models
from shared.store.site.settings import read_site

NAME = "Zoë Quillfeather"
TRAINED = b"arrays trained on her " * 20


@pytest.fixture
def zoe(store):
    """Someone who has left every kind of trace, beside Bea, who must lose nothing."""
    bea = enrol(store, "Bea", 6)
    visit(store, orl_face(2, 7), candidate=bea.id)  # before she was enrolled
    review.reject(store, visit(store, orl_face(2, 8), person=bea.id), "guard")
    backup.nightly_backup(store)
    zoe = enrol(store, NAME, 2, staff_id="ZQ-7731", badge="7731")
    review.confirm(store, visit(store, orl_face(2, 9), person=zoe.id), zoe.id, "guard")
    visit(store, orl_face(2, 10), candidate=zoe.id)
    visit(store, orl_face(6, 8), person=bea.id)
    for who, note in [
        (zoe.id, "Quillfeather forgot her badge"),
        (bea.id, "came with QUILLFEATHER, ZOË (zq-7731)"),
    ]:
        store.execute(
            "UPDATE alarms SET note = ? WHERE event = ?", [note, visit(store, person=who, alarm=True)]
        )
    models.promote_model(store, TRAINED, "learned", "anfis", [zoe.id, bea.id], "test")
    backup.nightly_backup(store)
    backup.make_backup(store, store.home.path / "by hand.bak", "test")
    return zoe


def traces_in(home, name=True):
    """Which pieces of her are in any file of the home. Backups are not compressed."""
    pieces = {"model": TRAINED[:60]} | ({"name": b"quillfeather", "staff id": b"zq-7731"} if name else {})
    for photo in (1, 2, 3, 7, 8, 9, 10):
        face = orl_face(2, photo)
        texture = face.description.texture.astype("<f2").tobytes()
        for kind, content in {
            "photo": face.crop.surroundings[700:],
            "grey": face.crop.grey[8000:],
            "texture": texture,
        }.items():
            pieces |= {f"{kind} {photo} at {at}": content[at : at + 48] for at in (0, 500, 1000)}
    held = b"".join(file.read_bytes() for file in home.path.rglob("*") if file.is_file()).lower()
    return [what for what, piece in pieces.items() if piece.lower() in held]


def test_no_photo_template_or_name_is_left_in_any_file_while_others_are_connected(store, zoe):
    with Store(store.home) as other:
        recognition = Recognition.load(other)
        erased = erase_person(store, zoe.id, "test")
        assert not recognition.refreshed(other).matcher.match(orl_face(2, 1).description).accepted
        assert traces_in(store.home) == []
    assert (erased.photos, erased.pictures, erased.models, erased.backups, erased.warnings) == (
        5,
        4,
        1,
        3,
        [],
    )
    assert read_site(store).model == models.SHIPPED


def test_the_search_for_traces_finds_them_before_the_erasure(store, zoe):
    assert {"name", "staff id", "model", "photo 1 at 0", "texture 7 at 0"} <= set(traces_in(store.home))


def test_the_log_stays_whole_and_others_lose_nothing(store, zoe):
    before = events.events_after(store, 0)
    erase_person(store, zoe.id, "test")
    assert events.events_after(store, 0) == before
    assert list(backup.log_faults(store)) == []
    assert store.column("SELECT note FROM alarms") == [
        "[erased] forgot her badge",
        "came with [erased] ([erased])",
    ]
    bea = people.pick_person(store, "Bea")
    assert (len(samples.samples_of(store, bea.id)), store.column("SELECT person FROM captures")) == (
        3,
        [bea.id],
    )


def test_erasing_only_the_face_keeps_the_badge(store, zoe):
    erase_person(store, zoe.id, "test", face_only=True)
    assert holders(store, "badge", "7731") == [replace(zoe, declines_face=True)]
    assert traces_in(store.home, name=False) == []


def test_a_pin_that_would_name_two_people_goes_with_the_face(store):
    add_person(store, people.Person(name="Bea", declines_face=True), None, "test", pin="402817")
    ann = enrol(store, "Ann", 2, pin="402817")
    erase_person(store, ann.id, "test", face_only=True)
    assert ann.id not in [holder.id for holder in holders(store, "pin", "402817")]


def test_what_a_reader_holds_up_is_reported_and_finished_at_night(store, zoe, monkeypatch):
    monkeypatch.setattr(erasure, "_WAIT_FOR_READERS_SECONDS", 0.1)
    with Store(store.home) as reader, reader.db.atomic():
        people.get_person(reader, zoe.id)
        assert "another program is reading" in erase_person(store, zoe.id, "test").warnings[0]
    nightly_upkeep(store)
    assert (erasure.needs_compacting(store), traces_in(store.home)) == (False, [])


def test_a_large_database_is_rewritten_at_night(store, zoe, monkeypatch):
    monkeypatch.setattr(erase, "COMPACTED_AT_ONCE_BYTES", 0)
    assert "too large" in erase_person(store, zoe.id, "test").warnings[0]
    nightly_upkeep(store)
    assert (erasure.needs_compacting(store), traces_in(store.home)) == (False, [])


def test_an_erasure_cut_short_reaches_the_backups_at_night(store, zoe):
    erasure.carry_out(store, erasure.new_erasure(store, zoe.id, False), zoe.id, [], "test")
    assert "name" in traces_in(store.home)
    nightly_upkeep(store)
    assert not {"name", "photo 1 at 0", "model"} & set(traces_in(store.home))


def test_a_damaged_nightly_backup_is_deleted_and_named(store, zoe):
    damaged = sorted(backup.backups_folder(store.home).iterdir())[-1]
    damaged.write_bytes(damaged.read_bytes()[:-500])
    assert damaged.name in erase_person(store, zoe.id, "test").warnings[0]
    assert traces_in(store.home) == []


def test_an_export_holds_all_of_theirs_and_nothing_of_others(store, zoe):
    export_person(store, people.pick_person(store, "Bea").id, beas := io.BytesIO(), "test")
    assert [
        name for name in zipfile.ZipFile(beas).namelist() if name.startswith("visits") and "jpg" in name
    ] == ["visits/5.jpg"]
    export_person(store, zoe.id, hers := io.BytesIO(), "test")
    archive = zipfile.ZipFile(hers)
    held = json.loads(archive.read("person.json"))
    assert (held["person"]["name"], held["person"]["badge"], held["models_trained_on_them"]) == (
        NAME,
        True,
        [1],
    )
    assert [archive.read(photo["picture"]) for photo in held["photos"]] == [
        orl_face(2, one).crop.surroundings for one in (1, 2, 3, 9)
    ]
    assert [one["note"] for one in held["visits"]] == [None, "Quillfeather forgot her badge"]
    assert len(json.loads(archive.read(held["visits"][0]["features"]))["outline"]) == 68
    assert held["changes"][-1]["action"] == "exported"
