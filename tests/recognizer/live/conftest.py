import pytest
from sites import KNOWN, RunningSite


@pytest.fixture
def site(tmp_path):
    with RunningSite(tmp_path / "home") as running:
        yield running


@pytest.fixture
def anne(site):
    return site.enrol(KNOWN, "Anne")
