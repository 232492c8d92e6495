import pytest

from shared.home import Home
from shared.store.opening import open_store


@pytest.fixture
def store(tmp_path):
    with open_store(Home(tmp_path / "home")) as opened:
        yield opened
