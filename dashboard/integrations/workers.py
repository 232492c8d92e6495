"""Runs the integrations' threads: one fills the queues, one sends each queue, and one serves the broker."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from dashboard.integrations.home_assistant import Bridge
from dashboard.integrations.webhooks import IDLE_SECONDS, QueueSender
from shared.home import Home
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import Status
from shared.store.database import Store
from shared.store.integrations import webhooks

log = logging.getLogger(__name__)

SECONDS_AFTER_ERROR = 5.0


@contextmanager
def running_integrations(
    home: Home, recognizer_client: RecognizerClient, status: Callable[[], Status | None]
) -> Iterator[None]:
    """`status` gives the recognizer's latest, or None while it is down, without waiting."""
    with (
        closing(Bridge(recognizer_client, status)) as bridge,
        closing(Worker(home, "Home Assistant", bridge.keep_up)),
        closing(Dispatch()) as dispatch,
        closing(Worker(home, "webhook queue", dispatch.keep_up)),
    ):
        yield


class Worker:
    """Calls `step` until closed, waiting as many seconds as it returns. A full disk only makes it pause."""

    def __init__(self, home: Home, name: str, step: Callable[[Store], float]) -> None:
        self.stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(home, step), name=name, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self.stopping.set()
        self._thread.join(3)

    def _run(self, home: Home, step: Callable[[Store], float]) -> None:
        while not self.stopping.is_set():
            try:
                with Store(home) as store:
                    webhooks.write_without_waiting_for_disk(store)
                    while not self.stopping.wait(step(store)):
                        pass
            except Exception:
                log.exception("The %s worker failed, and will try again", self._thread.name)
                self.stopping.wait(SECONDS_AFTER_ERROR)


class Dispatch:
    """Fills the queues, and keeps a worker on each, so that a dead endpoint holds up no other."""

    def __init__(self) -> None:
        self._workers: dict[str, Worker] = {}

    def keep_up(self, store: Store) -> float:
        wanted = {webhook.id: webhook for webhook in webhooks.all_receivers(store)}
        for removed in self._workers.keys() - wanted.keys():
            self._workers.pop(removed).stopping.set()
        for added in wanted.keys() - self._workers.keys():
            self._workers[added] = Worker(store.home, "webhook", QueueSender(wanted[added]).deliver_next)
        now = time.time()
        webhooks.queue_new_events(store, now)
        webhooks.escalate_overdue_alarms(store, now)
        webhooks.give_up_old_deliveries(store, now)
        return IDLE_SECONDS

    def close(self) -> None:
        """Does not wait for endpoints: a message in flight stays queued, and goes again."""
        for worker in self._workers.values():
            worker.stopping.set()
