"""Events about a door or the whole site, as opposed to someone who asks to enter."""

import time
from collections.abc import Collection

from shared.reasons import Reason, Result
from shared.store.database import Store
from shared.store.log.events import Event


def notice(
    door: int | None, reason: Reason, rule: str = "", alarm: bool = False, actor: str | None = None
) -> Event:
    return Event(
        at=time.time(), door=door, result=Result.NOTICE, reason=reason, rule=rule, alarm=alarm, actor=actor
    )


def newest_for_site(store: Store, reasons: Collection[Reason]) -> Event | None:
    """Returns the last event with one of these reasons that concerns no single door."""
    sql = (
        "SELECT * FROM events INDEXED BY events_by_door"
        f" WHERE door IS NULL AND reason IN ({', '.join('?' * len(reasons))}) ORDER BY id DESC LIMIT 1"
    )
    return store.first(Event, sql, list(reasons))
