import functools
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import argon2
import pytest
from hypothesis import settings

from shared import passwords
from shared.parallel import cores

# Tests run side by side, and none may download anything.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Many tests start Facegate as a process. With no bytecode cache, each would compile the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")

DEVELOPMENT_FILES = Path(__file__).resolve().parents[2] / "shared"


def pytest_xdist_auto_num_workers():
    """Many tests wait for a broker, a relay or a time-out, so one more worker keeps the cores busy."""
    return cores() + 1


def require(found, what):
    """Skips when something optional is absent, except in CI, which must have everything."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_users_site(tmp_path_factory):
    os.environ["FACEGATE_MODELS"] = str(tmp_path_factory.mktemp("no-models"))
    os.environ["FACEGATE_HOME"] = str(tmp_path_factory.mktemp("unused-home"))


@pytest.fixture(scope="session", autouse=True)
def _quick_hashes():
    """Secrets are slow to hash on purpose. tests/shared/test_passwords.py checks a password's real cost."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(hashlib, "scrypt", functools.cache(hashlib.scrypt))
        patch.setattr(passwords, "_hasher", argon2.PasswordHasher(time_cost=1, memory_cost=8, parallelism=1))
        yield


@pytest.fixture(autouse=True)
def open_site(tmp_path_factory):
    # Imported here so that NumPy loads after its thread count is set above.
    from tests.support import new_sites

    new_sites.begin_test(tmp_path_factory.getbasetemp() / "original-sites")
    return new_sites.open_site


@pytest.fixture
def store(open_site, tmp_path):
    """A new site."""
    with open_site(tmp_path / "site") as opened:
        yield opened


@pytest.fixture(scope="session")
def data():
    require((DEVELOPMENT_FILES / "data").is_dir(), "the faces and clips in ../shared/data")
    return DEVELOPMENT_FILES / "data"


@pytest.fixture(scope="session")
def models_folder():
    require((DEVELOPMENT_FILES / "models").is_dir(), "the learned models in ../shared/models")
    return DEVELOPMENT_FILES / "models"


@pytest.fixture(scope="session")
def program():
    """Finds an installed program by name, or skips."""
    search_path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    return lambda name: require(shutil.which(name, path=search_path), f"the program {name}")


@pytest.fixture(scope="session")
def mounting(program, tmp_path_factory):
    """Skips unless a test may mount a small disk of its own to fill."""
    folder = tmp_path_factory.mktemp("mount")
    mounted = subprocess.run([program("mount"), "-t", "tmpfs", "probe", folder], capture_output=True)
    require(mounted.returncode == 0, "root, to mount a small disk")
    subprocess.run(["umount", folder], check=True)
