"""The deciding thread's connection to the database."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from shared.home import Home
from shared.store.database import Store

WAIT_MILLISECONDS = 1000


class ImpatientStore(Store):
    """After one time-out on the write lock, each write fails at once until one succeeds.

    Otherwise each denial, report and retry would keep every door waiting for another second.
    """

    def __init__(self, home: Home) -> None:
        super().__init__(home, wait=WAIT_MILLISECONDS / 1000)

    @contextmanager
    def write(self) -> Iterator[None]:
        try:
            with super().write():
                self.execute(f"PRAGMA busy_timeout = {WAIT_MILLISECONDS}")
                yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname == "SQLITE_BUSY":
                self.execute("PRAGMA busy_timeout = 0")
            raise
