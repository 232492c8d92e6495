"""The nightly work. Each minute asks what is due, so clock changes and downtime are no special cases."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta

from apscheduler.schedulers.background import BackgroundScheduler

from recognizer.people.upkeep import nightly_upkeep
from shared.errors import Refusal
from shared.home import Home
from shared.messages.recognizer_client import RecognizerClient, RecognizerDown
from shared.messages.staff import Retrain, TrainingStarted
from shared.store.database import Store
from shared.store.maintenance.expiry import expire
from shared.store.maintenance.nightly import TaskRecord, save_task_record, task_records
from shared.store.site.settings import Site, read_site

log = logging.getLogger(__name__)

NIGHTLY = "nightly job"
DAY = timedelta(days=1)

Task = Callable[[Store], object]


@contextmanager
def nightly_jobs(home: Home, recognizer_client: RecognizerClient) -> Iterator[None]:
    tasks: dict[str, Task] = {
        "expiry and backup": nightly_upkeep,
        "retraining": lambda _: recognizer_client.ask(Retrain(NIGHTLY), TrainingStarted),
    }

    def look() -> None:
        with Store(home) as store:
            run_due_tasks(store, tasks, time.time())

    def expire_now() -> None:
        with Store(home) as store:
            _run("expiry", expire, store)

    scheduler = BackgroundScheduler(timezone=UTC)
    soon = datetime.now(UTC) + timedelta(seconds=10)  # lets the recognizer start first
    scheduler.add_job(look, "interval", minutes=1, next_run_time=soon, misfire_grace_time=None)
    # Hourly too, because it also caps the number of pictures.
    scheduler.add_job(expire_now, "interval", hours=1, misfire_grace_time=None)
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)


def due_at(site: Site, night: date) -> float:
    """A night runs from noon to noon, and goes by the date of its evening."""
    return datetime.combine(night + DAY * (site.nightly_at.hour < 12), site.nightly_at, site.zone).timestamp()


def last_night(site: Site, now: float) -> date:
    """The latest one whose time has come."""
    night = site.local(now).date()
    while due_at(site, night) > now:
        night -= DAY
    return night


def run_due_tasks(store: Store, tasks: Mapping[str, Task], now: float) -> None:
    night, records = last_night(read_site(store), now), task_records(store)
    for name, task in tasks.items():
        record = records.get(name)
        if record is None:  # a new site has missed nothing
            save_task_record(store, TaskRecord(name, night))
        # A later hour or another zone can put the last run ahead by a day or two. More was a wrong clock.
        elif not night <= record.night <= night + 2 * DAY:
            fault, try_again = _run(name, task, store)
            save_task_record(store, TaskRecord(name, record.night if try_again else night, now, fault))


def _run(name: str, task: Task, store: Store) -> tuple[str, bool]:
    try:
        task(store)
    except RecognizerDown as error:
        return str(error), True
    except Exception as error:  # one task's failure must not stop the others
        log.error("The %s failed: %s", name, error, exc_info=not isinstance(error, Refusal))
        return str(error) or type(error).__name__, False
    return "", False
