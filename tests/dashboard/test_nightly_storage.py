"""The night's work on what is stored, with a clock that is right and one that is not."""

import threading
import time
from datetime import UTC, datetime, timedelta

import pytest
from apscheduler.schedulers.background import BackgroundScheduler
from clocks import DAY, MachineClock
from commands import Commands
from dashboards import admin, app, guard  # noqa: F401
from enrolled import visit
from sites import orl_face, wait_for

from dashboard import jobs
from shared.operations.models import promote_model, roll_back
from shared.operations.settings import change_site
from shared.operations.site_alarms import watch_clock
from shared.reasons import Reason
from shared.store.log import events
from shared.store.maintenance import backup, clock
from shared.store.maintenance.nightly import TaskRecord, save_task_record
from shared.store.site.settings import read_site


@pytest.fixture
def machine(monkeypatch, store):
    machine = MachineClock(monkeypatch, store)
    look(store)
    return machine


def look(store):
    watch_clock(store)
    jobs.run_due_tasks(store, jobs.storage_tasks(), clock.trusted_time(store))


def reasons(store):
    return [event.reason for event in events.events_after(store, 0)]


@pytest.mark.parametrize("wrong_by", [400 * DAY, -400 * DAY])
def test_a_wrong_clock_raises_one_alarm_deletes_nothing_and_backups_go_on(store, machine, wrong_by):
    change_site(store, "test", keep_backups=1)
    visit(store, orl_face(2, 1))
    machine.run(DAY)
    look(store)
    machine.restart(wrong_by)
    for _ in range(3):
        look(store)
        machine.run(DAY)
    assert reasons(store) == [Reason.UNKNOWN, Reason.CLOCK_JUMPED]
    assert events.find_capture(store, 1)
    assert len(backup.backups_in(store.home)) == 3

    machine.jump(-wrong_by)
    look(store)
    assert reasons(store) == [Reason.UNKNOWN, Reason.CLOCK_JUMPED, Reason.CLOCK_TRUSTED]
    assert len(backup.backups_in(store.home)) == 1


def test_after_a_long_power_off_an_administrator_confirms_the_clock(store, machine):
    visit(store)
    site = Commands(store.home.path)
    assert "not in doubt" in site.refusal("confirm", "clock")
    machine.restart(400 * DAY)
    look(store)
    site.text("confirm", "clock")
    look(store)
    assert reasons(store) == [Reason.CLOCK_JUMPED, Reason.CLOCK_TRUSTED]


def test_jobs_go_on_after_the_clock_is_set_back(monkeypatch):
    monkeypatch.setattr(jobs, "_CLOCK_CHECK_SECONDS", 0.01)
    scheduler, stopping, ran = BackgroundScheduler(timezone=UTC), threading.Event(), threading.Event()
    scheduler.add_job(ran.set, "interval", minutes=1, next_run_time=datetime.now(UTC) + timedelta(days=400))
    scheduler.start()
    threading.Thread(target=jobs._keep_jobs_due, args=[scheduler, stopping]).start()
    try:
        assert wait_for(ran.is_set)
    finally:
        stopping.set()
        scheduler.shutdown()


def test_the_audit_page_shows_each_nights_check_of_the_log(store, machine, admin):  # noqa: F811
    assert "has not run yet" in admin.reads("/audit")
    for _ in range(4):  # in steps that keep the session alive
        machine.run(DAY / 3)
        look(store)
        page = admin.reads("/audit")
    assert "The last check passed" in page
    store.execute("UPDATE audit SET actor = 'someone else' WHERE id = 1")
    for _ in range(3):
        machine.run(DAY / 3)
        look(store)
        page = admin.reads("/audit")
    assert "The last check failed" in page
    assert "audit: row 1 was changed" in page
    assert reasons(store) == [Reason.LOG_ALTERED]


def test_next_retraining_names_only_a_night_that_will_run(store, machine, admin):  # noqa: F811
    change_site(store, "test", time_zone="UTC", nightly_at="03:30", features_in_use="built-in")
    ran = datetime(2030, 6, 2, 3, 31, tzinfo=UTC).timestamp()
    save_task_record(store, TaskRecord(jobs.RETRAINING, jobs.last_night(read_site(store), ran), ran))
    change_site(store, "test", nightly_at="05:00")
    assert jobs.next_run(store, jobs.RETRAINING, ran) == datetime(2030, 6, 3, 5, tzinfo=UTC).timestamp()

    save_task_record(
        store, TaskRecord(jobs.RETRAINING, jobs.last_night(read_site(store), time.time() - 2 * DAY))
    )
    assert "Next retraining Overdue" in admin.reads("/models")
    promote_model(store, b"arrays", "built-in", "anfis", [], "test")
    roll_back(store, "test")
    assert "Next retraining Paused" in admin.reads("/models")
