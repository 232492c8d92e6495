"""One damaged face record stops nothing."""

import io
from dataclasses import replace

import numpy as np
import pytest
from commands import Commands
from enrolled import enrol, visit
from sites import orl_face

from recognizer.people.erase import erase_person
from recognizer.people.export import export_person
from recognizer.site import Recognition
from shared.reasons import Reason
from shared.store.log import events


def spoiled(**fields):
    return replace(orl_face(2, 1).description, **fields).to_bytes()


DAMAGE = {
    "cut short": lambda: spoiled()[:-40],
    "empty": lambda: b"",
    "text": lambda: "junk",
    "wrong length": lambda: spoiled(texture=np.ones(7)),
    "not a number": lambda: spoiled(texture=orl_face(2, 1).description.texture * np.nan),
}


@pytest.fixture(params=DAMAGE)
def ann(store, request):
    ann = enrol(store, "Ann", 2, [1])
    enrol(store, "Bea", 6)
    store.execute("UPDATE samples SET description = ? WHERE person = ?", [DAMAGE[request.param](), ann.id])
    return ann


def test_it_is_reported_then_rebuilt_from_its_photo_with_one_alarm(store, ann):
    site = Commands(store.home.path)
    assert "photo 1 of person #1 is damaged" in site.refusal("verify")
    for _ in range(2):
        match = Recognition.load(store).matcher.match(orl_face(2, 1).description)
        assert (match.candidate, match.accepted) == (ann.id, True)
    assert [(one.reason, one.alarm) for one in events.events_after(store, 0)] == [(Reason.DAMAGED_FACE, True)]
    site.text("verify")


def test_with_its_photo_damaged_too_it_is_left_out(store, ann):
    store.execute("UPDATE samples SET crop = x'00' WHERE person = ?", [ann.id])
    assert Recognition.load(store).matcher.people == 1
    assert "left out: 1" in events.events_after(store, 0)[0].rule


def test_its_person_can_be_exported_and_erased(store, ann):
    export_person(store, ann.id, io.BytesIO(), "test")
    assert erase_person(store, ann.id, "test").photos == 1


def test_a_damaged_picture_of_a_visit_does_not_stop_an_erasure(store):
    ann = enrol(store, "Ann", 2)
    visit(store, orl_face(2, 7))
    store.execute("UPDATE captures SET description = x'00'")
    assert erase_person(store, ann.id, "test").pictures == 1
