"""Records that someone looked up where people have been."""

import time

from shared.store.database import Store
from shared.store.log import audit

LOOKED_UP = "history looked up"
SAME_LOOK_UP_SECONDS = 600  # paging on, or reloading, adds no row within this time


def record_look_up(store: Store, person: int | None, what: str, actor: str) -> None:
    """With no person, the look-up showed the movements of several."""
    subject: audit.Subject = "person" if person else "event"
    recent = audit.recent_changes(store, subject, person or "", time.time() - SAME_LOOK_UP_SECONDS)
    if not any((row.actor, row.action) == (actor, LOOKED_UP) for row in recent):
        audit.record(store, actor, LOOKED_UP, subject, person or "", what)
