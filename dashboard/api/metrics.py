"""The site's figures for Prometheus. Labels name doors and cameras, never people."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeVar

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from dashboard.integrations.records import door_records
from shared.messages.staff import Status
from shared.reasons import Result
from shared.store.database import Store
from shared.store.integrations import webhooks
from shared.store.log import statistics
from shared.store.log.events import newest_event_id
from shared.store.people.directory import count_people
from shared.store.site.doors import all_doors
from shared.store.site.models import training_runs

Labels = TypeVar("Labels", bound=tuple[str, ...])


class EventCounts:
    """Counts events since the first scrape, so that no scrape reads the whole log."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[int | None, str]] = Counter()
        self._through: int | None = None
        self._lock = threading.Lock()

    def updated(self, store: Store) -> Counter[tuple[int | None, str]]:
        with self._lock:
            newest = newest_event_id(store)
            if self._through is not None:
                self._counts.update(statistics.events_by_door_and_result(store, self._through, newest))
            self._through = newest
            return self._counts.copy()


@dataclass(frozen=True)
class Scrape:
    store: Store
    status: Status | None
    events: EventCounts

    def collect(self) -> Iterator[Metric]:
        yield from self._recognizer()
        yield from self._doors()
        yield from self._webhooks()
        yield _gauge("people", "People on record", count_people(self.store))
        alarms = sum(statistics.open_alarms_by_door(self.store).values())
        yield _gauge("open_alarms", "Alarms that nobody has acknowledged", alarms)
        runs = training_runs(self.store)
        trained = max((run.finished or 0 for run in runs if run.state != "failed"), default=0)
        yield _gauge("last_training_timestamp_seconds", "When training last ran to its end", trained)

    def _recognizer(self) -> Iterator[Metric]:
        status = self.status
        yield _gauge(
            "recognizer_up", "1 while it answers and can decide", bool(status and not status.has_fault)
        )
        if status:
            yield _gauge("omega", "The threshold in use", status.omega)
            counts = {(what,): count for what, count in status.counts.items()}
            yield _counter("recognizer_messages", "Described, or dropped by cause", ["outcome"], counts)

    def _doors(self) -> Iterator[Metric]:
        doors = door_records(self.store, all_doors(self.store), self.status)
        for name, meaning, values in (
            ("online", "1 while its lock's node answers", [door.online for door in doors]),
            ("open", "1 while its contact says open", [door.open for door in doors]),
            ("lockdown", "1 while it is locked down", [door.lockdown for door in doors]),
        ):
            known = {(door.name,): on for door, on in zip(doors, values, strict=True) if on is not None}
            yield _gauges(f"door_{name}", meaning, ["door"], known)
        cameras = {
            (door.name, camera.name): camera.state in ("working", "grey")
            for door in doors
            for camera in door.cameras
            if camera.state != "none"
        }
        yield _gauges("camera_working", "1 while it gives a moving picture", ["door", "camera"], cameras)
        counts = self.events.updated(self.store)
        events = {(door.name, str(result)): counts[door.id, result] for door in doors for result in Result}
        yield _counter("events", "Events logged, without merged repeats", ["door", "result"], events)

    def _webhooks(self) -> Iterator[Metric]:
        known = webhooks.all_receivers(self.store)
        waiting = {(one.name,): webhooks.waiting_deliveries(self.store, one.id) for one in known}
        yield _gauges("webhook_waiting", "Messages not yet delivered", ["webhook"], waiting)
        given_up = {(one.name,): one.given_up for one in known}
        yield _counter("webhook_given_up", "Messages never delivered", ["webhook"], given_up)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"facegate_{name}", meaning, value)


def _gauges(name: str, meaning: str, labels: list[str], values: Mapping[Labels, float]) -> Metric:
    return _filled(GaugeMetricFamily(f"facegate_{name}", meaning, labels=labels), values)


def _counter(name: str, meaning: str, labels: list[str], values: Mapping[Labels, float]) -> Metric:
    return _filled(CounterMetricFamily(f"facegate_{name}", meaning, labels=labels), values)


def _filled(family: GaugeMetricFamily | CounterMetricFamily, values: Mapping[Labels, float]) -> Metric:
    for labels, value in values.items():
        family.add_metric(labels, value)
    return family
