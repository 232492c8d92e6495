"""A face in a video travels through real processes and a real broker to the log and the lock."""

import signal

import pytest
import requests
from sites import KNOWN, STRANGER, Service, enrol_orl, facegate, mosquitto, use_broker, wait_for, write_video

from shared.home import Home
from shared.reasons import Reason, Result
from shared.store.log import events
from shared.store.opening import open_store


@pytest.fixture
def store(tmp_path):
    with open_store(Home(tmp_path / "home")) as store:
        enrol_orl(store, KNOWN[0], "Anne")
        yield store


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "visits.avi", [STRANGER, KNOWN])


def check_the_visits(store):
    def visits():
        return [event for event in events.events_after(store, 0) if event.score is not None]

    wait_for(lambda: len(visits()) >= 2)
    denial, grant = visits()
    assert (denial.result, denial.reason, denial.person) == (Result.DENIED, Reason.UNKNOWN, None)
    assert (grant.result, grant.person) == (Result.GRANTED, 1)
    assert denial.score < denial.omega <= grant.score
    assert events.unlock_outcome(store, denial.id) is None
    wait_for(lambda: events.unlock_outcome(store, grant.id).lock == "unlocked")


def test_run_on_the_embedded_broker(store, video):
    home = store.home.path
    with Service(home, "run", "--camera", video, "--port", 0) as run:
        assert requests.get(run.address, timeout=60).ok
        check_the_visits(store)
        assert "Anne" not in run.line_with("granted")
        assert "already running" in facegate(home, "recognizer", check=False).stderr
        assert "was unlocked" in facegate(home, "unlock", "front door").stdout
        run.process.send_signal(signal.SIGINT)
        assert run.process.wait(60) == 0
    assert "Traceback" not in "".join(run.lines)


def test_three_processes_on_mosquitto(store, video, program, tmp_path):
    home = store.home.path
    with mosquitto(program, tmp_path) as port:
        use_broker(home, port)
        with (
            Service(home, "camera", "--camera", video) as camera,
            Service(home, "recognizer") as recognizer,
            Service(home, "dashboard", "--port", 0) as dashboard,
        ):
            check_the_visits(store)
            assert requests.get(dashboard.address, timeout=60).ok
            assert [service.stop() for service in (camera, recognizer, dashboard)] == [0, 0, 0]
