"""Runs the nightly tasks. It checks each minute what is due, which also covers clock changes and downtime."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta

from apscheduler.schedulers.background import BackgroundScheduler

from recognizer.people.erase import face_search
from recognizer.people.stored_faces import damaged_samples, rebuild_samples
from recognizer.site import site_models
from recognizer.verification import site_faults
from shared.errors import Refusal
from shared.home import Home
from shared.messages.recognizer_client import RecognizerClient, RecognizerDown
from shared.messages.staff import Retrain, TrainingStarted
from shared.operations.backups import nightly_backup
from shared.operations.erasure import finish_erasures
from shared.operations.nightly_copy import copy_nightly_backup
from shared.operations.passes import erase_old_passes
from shared.operations.site_alarms import raise_site_alarm, watch_clock
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.maintenance import clock
from shared.store.maintenance.expiry import expire
from shared.store.maintenance.nightly import NIGHTLY_JOB, TaskRecord, save_task_record, task_records
from shared.store.site.settings import Site, read_site

log = logging.getLogger(__name__)

DAY = timedelta(days=1)
LOG_CHECK, RETRAINING = "check of the log", "retraining"
_CLOCK_CHECK_SECONDS = 10

Task = Callable[[Store], object]


def storage_tasks() -> dict[str, Task]:
    """They run in this order, so that a night's backup holds nothing that was due to go."""
    return {
        LOG_CHECK: _check_log,
        "expiry": expire,
        "old passes": lambda store: erase_old_passes(store, NIGHTLY_JOB),
        "erasure": _finish_erasures,
        "backup": nightly_backup,
        "copy of the backup": copy_nightly_backup,
    }


@contextmanager
def nightly_jobs(home: Home, recognizer_client: RecognizerClient) -> Iterator[None]:
    def retrain(store: Store) -> None:
        if not read_site(store).retraining_paused:
            recognizer_client.ask(Retrain(NIGHTLY_JOB), TrainingStarted)

    def look() -> None:
        with Store(home) as store:
            _run("check of the clock", watch_clock, store)
            run_due_tasks(store, storage_tasks() | {RETRAINING: retrain}, clock.trusted_time(store))

    def expire_now() -> None:
        with Store(home) as store:
            _run("expiry", expire, store)

    scheduler, stopping = BackgroundScheduler(timezone=UTC), threading.Event()
    soon = datetime.now(UTC) + timedelta(seconds=10)  # lets the recognizer start first
    scheduler.add_job(look, "interval", minutes=1, next_run_time=soon, misfire_grace_time=None)
    # Hourly too, because it also caps the number of pictures.
    scheduler.add_job(expire_now, "interval", hours=1, misfire_grace_time=None)
    scheduler.start()
    watchdog = threading.Thread(target=_keep_jobs_due, args=[scheduler, stopping], name="jobs", daemon=True)
    watchdog.start()
    try:
        yield
    finally:
        stopping.set()
        watchdog.join()
        scheduler.shutdown(wait=False)


def due_at(site: Site, night: date) -> float:
    """A night runs from noon to noon, and goes by the date of its evening."""
    day = night + DAY if site.nightly_at.hour < 12 else night
    return datetime.combine(day, site.nightly_at, site.zone).timestamp()


def last_night(site: Site, now: float) -> date:
    """Returns the latest night whose nightly hour has passed."""
    night = site.local(now).date()
    while due_at(site, night) > now:
        night -= DAY
    return night


def next_run(store: Store, task: str, now: float) -> float | None:
    """Returns when the task next runs, or None if it is overdue and is tried each minute."""
    site = read_site(store)
    night, record = last_night(site, now), task_records(store).get(task)
    if record and _is_due(record, night):
        return None
    return due_at(site, (record.night if record else night) + DAY)


def run_due_tasks(store: Store, tasks: Mapping[str, Task], now: float) -> None:
    night, records = last_night(read_site(store), now), task_records(store)
    for name, task in tasks.items():
        record = records.get(name)
        if record is None:  # a new site has missed nothing
            save_task_record(store, TaskRecord(name, night))
        elif _is_due(record, night):
            fault, try_again = _run(name, task, store)
            save_task_record(store, TaskRecord(name, record.night if try_again else night, now, fault))
            if fault and not try_again:
                reason = Reason.LOG_ALTERED if name == LOG_CHECK else Reason.NIGHTLY_JOB_FAILED
                raise_site_alarm(store, reason, f"{name}: {fault}")


def _is_due(record: TaskRecord, night: date) -> bool:
    # A later hour or another zone can put the last run ahead by a day or two. More means a wrong clock.
    return not night <= record.night <= night + 2 * DAY


def _run(name: str, task: Task, store: Store) -> tuple[str, bool]:
    try:
        task(store)
    except RecognizerDown as error:
        return str(error), True
    except Exception as error:  # one task's failure must not stop the others
        log.error("The %s failed: %s", name, error, exc_info=not isinstance(error, Refusal))
        return str(error) or type(error).__name__, False
    return "", False


def _check_log(store: Store) -> None:
    if damaged := damaged_samples(store):
        rebuild_samples(store, site_models(store), damaged)
    if faults := site_faults(store):
        raise Refusal("; ".join(faults[:3]))


def _finish_erasures(store: Store) -> None:
    if warnings := finish_erasures(store, face_search, NIGHTLY_JOB)[1]:
        raise Refusal("; ".join(warnings))


def _keep_jobs_due(scheduler: BackgroundScheduler, stopping: threading.Event) -> None:
    """After the clock is set back, APScheduler would wait out the whole step. This wait ignores the clock."""
    while not stopping.wait(_CLOCK_CHECK_SECONDS):
        now = datetime.now(UTC)
        for job in scheduler.get_jobs():
            if job.next_run_time > now + 2 * job.trigger.interval:
                job.modify(next_run_time=now)
