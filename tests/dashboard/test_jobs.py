from datetime import datetime

import pytest

from dashboard.jobs import run_due_tasks
from shared.messages.recognizer_client import RecognizerDown
from shared.operations.settings import change_site
from shared.store.maintenance.nightly import task_records
from shared.store.site.settings import read_site


class Nights:
    """Lets time pass in quarters of an hour, and notes the wall clock at each run."""

    def __init__(self, store, start, at="02:30"):
        change_site(store, "test", time_zone="Europe/Berlin", nightly_at=at)
        self.store, self.runs = store, []
        self.now = datetime.fromisoformat(start).replace(tzinfo=read_site(store).zone).timestamp()
        self.tasks = {"noting": self.note}

    def note(self, store):
        self.runs.append(f"{read_site(store).local(self.now):%d %H:%M}")

    def spend(self, hours):
        for _ in range(hours * 4):
            run_due_tasks(self.store, self.tasks, self.now)
            self.now += 900
        return self.runs


@pytest.fixture
def nights(store):
    return Nights(store, "2030-06-01 12:00")


@pytest.mark.parametrize(
    ("start", "runs"),
    [
        ("2030-10-25 12:00", ["26 02:30", "27 02:30", "28 02:30"]),  # the 27th has two half past twos
        ("2030-03-29 12:00", ["30 02:30", "31 03:30", "01 02:30"]),  # the 31st has none
    ],
)
def test_it_runs_once_a_night_across_clock_changes(store, start, runs):
    assert Nights(store, start).spend(72) == runs


@pytest.mark.parametrize(
    ("change", "then"),
    [
        ({"nightly_at": "05:00"}, ["03 05:00"]),
        ({"nightly_at": "01:00"}, ["03 01:00"]),
        ({"nightly_at": "23:00"}, ["02 23:00"]),
        ({"time_zone": "America/Sao_Paulo"}, ["03 02:30"]),
    ],
)
def test_a_changed_setting_neither_repeats_nor_skips_a_night(store, nights, change, then):
    nights.spend(15)
    change_site(store, "test", **change)
    assert nights.spend(33) == ["02 02:30", *then]


def test_missed_nights_are_caught_up_once(nights):
    nights.spend(1)
    nights.now += 5 * 86_400
    assert nights.spend(24) == ["06 13:00", "07 02:30"]


def test_a_clock_that_was_years_ahead_does_not_stop_the_job(nights):
    nights.now += 1000 * 86_400
    nights.spend(1)
    nights.now -= 1000 * 86_400
    assert nights.spend(24)[-1] == "02 02:30"


def test_one_failure_stops_nothing_else_and_a_down_recognizer_is_asked_again(store, nights):
    def retrain(store):
        if read_site(store).local(nights.now).hour < 4:
            raise RecognizerDown("it is down")
        nights.runs.append("retrained")

    def back_up(_):
        nights.runs.append("tried")
        raise OSError("the disk is full")

    nights.tasks = {"backup": back_up, "retraining": retrain, **nights.tasks}
    assert nights.spend(15) == ["tried", "02 02:30"]
    assert task_records(store)["retraining"].fault == "it is down"
    assert nights.spend(9) == ["tried", "02 02:30", "retrained"]
    assert {task: one.fault for task, one in task_records(store).items() if one.fault} == {
        "backup": "the disk is full"
    }
