"""Logs the times in which no door could be opened because the recognizer was down.

The dashboard notices an outage while it lasts, and the recognizer when it is back. The first one logs it.
"""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from shared.counting import counted
from shared.home import Home
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log import events
from shared.store.log.events import Event
from shared.store.log.notices import newest_for_site, notice
from shared.store.site.settings import read_site

ALARM_SECONDS = 10.0  # a quick restart leaves a notice, but no alarm


def mark_working(home: Home) -> None:
    """Only the file's time is set, which works on a full disk too."""
    with suppress(OSError):
        _mark(home).touch(mode=0o600)


def last_working(home: Home) -> float | None:
    """Returns None for a site whose recognizer has never run."""
    return _mark(home).stat().st_mtime if _mark(home).exists() else None


def log_down(store: Store, since: float) -> None:
    with store.write():
        if _open_outage(store) is None:
            alarm = notice(None, Reason.RECOGNIZER_DOWN, "No door gets an answer from the server", alarm=True)
            events.add_event(store, replace(alarm, at=min(since, alarm.at)))


def log_back(store: Store, since: float | None = None) -> None:
    """Ends the open outage. With `since`, it also logs one that nobody noticed."""
    back = notice(None, Reason.RECOGNIZER_BACK)
    with store.write():
        if since is not None and back.at - since >= ALARM_SECONDS:
            log_down(store, since)
        down = _open_outage(store)
        if (began := down.at if down else since) is None:
            return
        length = _in_words(round(max(back.at - began, 0)))
        gap = f"It was down for {length}, from {read_site(store).local(began):%Y-%m-%d %H:%M:%S}"
        events.add_event(store, replace(back, rule=gap, follows=down.id if down else None))


def _open_outage(store: Store) -> Event | None:
    last = newest_for_site(store, (Reason.RECOGNIZER_DOWN, Reason.RECOGNIZER_BACK))
    return last if last and last.reason is Reason.RECOGNIZER_DOWN else None


def _mark(home: Home) -> Path:
    return home.path / ".recognizer.working"


def _in_words(seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    parts = ((hours, "hour"), (minutes, "minute"), (seconds % 60, "second"))
    return " ".join(counted(*part) for part in parts if part[0]) or "less than a second"
