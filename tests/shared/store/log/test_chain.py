"""The log's tables can gain a column, and every value in every row stays sealed."""

import zipfile
from pathlib import Path

import pytest

from shared.home import Home
from shared.store.log import chain
from shared.store.opening import open_store

RELEASED = Path(__file__).parents[3] / "fixtures" / "site-0.1.0.zip"
EVENT = {"at": 5.0, "result": "notice", "reason": "forced_open", "rule": "", "alarm": 0, "assured": 0}


@pytest.fixture
def grown(tmp_path):
    """Rows 1 to 5 come from 0.1.0, row 6 from before two new columns, and row 7 from after them."""
    zipfile.ZipFile(RELEASED).extractall(tmp_path)
    with open_store(Home(tmp_path)) as store:
        with store.write():
            chain.append(store, "events", EVENT)
            store.execute("ALTER TABLE events ADD COLUMN colour TEXT")
            store.execute("ALTER TABLE events ADD COLUMN wet BOOLEAN NOT NULL DEFAULT 0")
            assert chain.append(store, "events", EVENT | {"colour": "red", "wet": True}) == 7
        yield store


def test_rows_of_every_version_verify_after_the_table_gains_columns(grown):
    assert list(chain.breaks(grown, "events")) == []


@pytest.mark.parametrize("row", [1, 6, 7])
@pytest.mark.parametrize("edit", ["colour = 'blue'", "wet = NOT wet", "person = 99"])
def test_an_edit_shows_in_old_and_new_columns_of_old_and_new_rows(grown, row, edit):
    grown.execute(f"UPDATE events SET {edit} WHERE id = ?", [row])
    [fault] = chain.breaks(grown, "events")
    assert f"row {row} was changed" in fault


def test_a_seal_cannot_be_given_an_older_version_to_hide_a_value(grown):
    seal = grown.value("SELECT seal FROM events WHERE id = 7")
    for forged in (bytes([seal[0] - 2]) + seal[1:], seal[1:], b"", "text"):
        grown.execute("UPDATE events SET colour = NULL, wet = 0, seal = ? WHERE id = 7", [forged])
        assert "row 7 was changed" in next(chain.breaks(grown, "events"))
