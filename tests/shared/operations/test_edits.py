from datetime import date

import pytest

from shared.operations.edits import Edit, EditConflict, plain
from shared.store.log.audit import Private, differences

SHOWN = {"mode": "normal", "ends": date(2030, 1, 7), "groups": (1, 2)}


def test_a_field_that_was_not_edited_keeps_a_colleagues_change():
    edit = Edit(SHOWN | {"mode": "guard"}, plain(SHOWN))
    assert edit.changes(SHOWN | {"ends": date(2029, 1, 1), "groups": (1,)}) == {"mode": "guard"}


def test_a_field_that_two_people_edited_is_refused_by_its_label_unless_they_agree():
    edit = Edit(SHOWN | {"ends": None}, plain(SHOWN))
    with pytest.raises(EditConflict, match='changed "last day"'):
        edit.changes(SHOWN | {"ends": date(2029, 1, 1)}, {"ends": "last day"})
    assert edit.changes(SHOWN | {"ends": None}) == {"ends": None}


def test_a_change_reads_from_what_to_what_and_keeps_secrets_out():
    before = {"mode": "normal", "pulse": 3.0, "groups": ["A", "B"], "password": Private("old"), "same": 1}
    after = {"mode": "guard", "pulse": 0.5, "groups": [], "password": Private("new"), "same": 1}
    assert differences(before, after) == (
        "mode: from normal to guard; pulse: from 3 to 0.5; groups: from A, B to none; password changed"
    )
    assert differences(None, after) == "mode: guard; pulse: 0.5; password set; same: 1"
