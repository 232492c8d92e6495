import sqlite3
import threading

import pytest

from shared.home import Home
from shared.store.database import Store
from shared.store.opening import open_store


def test_a_writer_waits_its_turn_and_gives_up_at_its_limit(tmp_path):
    with open_store(Home(tmp_path)) as holder, Store(holder.home, wait=0.05) as hasty:
        holder.execute("BEGIN IMMEDIATE")
        with pytest.raises(sqlite3.OperationalError, match="locked"), hasty.write():
            pass
        assert hasty.value("PRAGMA busy_timeout") == 50

        holder.execute("CREATE TABLE turns (number)")
        committing = threading.Timer(0.1, holder.db.commit)
        with Store(holder.home) as patient:
            committing.start()
            with patient.write():
                assert patient.value("SELECT count(*) FROM turns") == 0
        committing.join()
