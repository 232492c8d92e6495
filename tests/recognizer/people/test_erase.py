import errno
import io
import json
import shutil
import zipfile

import pytest
from enrolled import enrol, holders, visit
from msgspec.structs import replace
from sites import orl_face

from recognizer.people import erase, review
from recognizer.people.erase import erase_person
from recognizer.people.export import export_person
from recognizer.site import Recognition
from shared.errors import Refusal
from shared.operations.backups import make_backup, nightly_backup
from shared.operations.erasure import finish_erasures
from shared.operations.models import promote_model
from shared.operations.people import add_person
from shared.store.database import Store
from shared.store.log import events
from shared.store.maintenance import backup, compaction
from shared.store.maintenance.backup_folder import backups_folder
from shared.store.maintenance.verification import log_faults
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
    nightly_backup(store)
    zoe = enrol(store, NAME, 2, staff_id="ZQ-7731", badge="7731")
    review.confirm(store, visit(store, orl_face(2, 9), person=zoe.id), zoe.id, "guard")
    visit(store, orl_face(2, 10), candidate=zoe.id)
    visit(store, orl_face(6, 8), person=bea.id)
    for who, note in [
        (zoe.id, "Quillfeather forgot her badge"),
        (None, "forced by QUILLFEATHER, ZOË"),
    ]:
        store.execute(
            "UPDATE alarms SET note = ? WHERE event = ?", [note, visit(store, person=who, alarm=True)]
        )
    promote_model(store, TRAINED, "learned", "anfis", [zoe.id, bea.id], "test")
    nightly_backup(store)
    make_backup(store, store.home.path / "by hand.bak", "test")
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
    assert list(log_faults(store)) == []
    assert store.column("SELECT note FROM alarms") == [
        "[erased] forgot her badge",
        "forced by [erased]",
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
    monkeypatch.setattr(compaction, "_WAIT_FOR_READERS_SECONDS", 0.1)
    with Store(store.home) as reader, reader.db.atomic():
        people.get_person(reader, zoe.id)
        assert "another program is reading" in erase_person(store, zoe.id, "test").warnings[0]
    finish_erasures(store, erase.face_search, "nightly job")
    assert (compaction.needs_compacting(store), traces_in(store.home)) == (False, [])


def test_a_backup_that_cannot_be_rewritten_now_is_kept_and_is_rewritten_at_night(store, zoe, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as failing:
        failing.setattr(backup, "write_backup", fail)
        warnings = erase_person(store, zoe.id, "test").warnings
    assert ["still holds what was erased" in warning for warning in warnings] == [True] * 3
    assert "name" in traces_in(store.home)
    assert finish_erasures(store, erase.face_search, "nightly job") == (3, [])
    assert not {"name", "photo 1 at 0", "model"} & set(traces_in(store.home))


def test_on_a_nearly_full_disk_nothing_is_erased_and_no_backup_is_lost(store, zoe, monkeypatch):
    before = {file: file.read_bytes() for file in backup.backups_in(store.home)}
    usage = shutil.disk_usage(store.home.path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=max(map(len, before.values()))))
    with pytest.raises(Refusal, match="nothing was erased, because there is no room"):
        erase_person(store, zoe.id, "test")
    assert len(samples.samples_of(store, zoe.id)) == 4
    assert {file: file.read_bytes() for file in backup.backups_in(store.home)} == before


def test_a_damaged_nightly_backup_is_deleted_and_named(store, zoe):
    damaged = sorted(backups_folder(store.home).iterdir())[-1]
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
