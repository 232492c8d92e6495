"""Makes new sites for tests by copying, because a copy takes a tenth of the time of the migrations.

Import it as `tests.support.new_sites`, because that is the only name that the benchmarks can find.
"""

import itertools
import shutil

from shared.home import Home
from shared.store.opening import open_store

_originals = None
_numbers = itertools.count()


def begin_test(originals):
    """`originals` is the folder that keeps the sites to copy."""
    global _originals, _numbers
    _originals, _numbers = originals, itertools.count()


def open_site(path):
    """Opens the site in this folder, or a new one. No two new sites of one test have the same key."""
    home = Home(path)
    if _originals and not home.key_file.exists():
        original = Home(_originals / str(next(_numbers)))
        if not original.database_file.exists():
            open_store(original).close()
        shutil.copytree(original.path, home.path, dirs_exist_ok=True)
    return open_store(home)
