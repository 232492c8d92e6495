"""Alarms about the site's own machine, and an administrator's word that its clock is right."""

import time

from shared.errors import Refusal
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.log import audit, events
from shared.store.log.notices import notice
from shared.store.maintenance import clock
from shared.store.site.settings import read_site, write_site


def raise_site_alarm(store: Store, reason: Reason, cause: str) -> None:
    events.add_event(store, notice(None, reason, cause, alarm=True))


def clock_doubt(store: Store) -> str | None:
    """Says in words why the clock is in doubt, if it is."""
    if (earliest := clock.doubted_since(store)) is None:
        return None
    shown, expected = (f"{read_site(store).local(at):%Y-%m-%d %H:%M}" for at in (time.time(), earliest))
    return f"the clock says {shown}, where about {expected} was expected"


def watch_clock(store: Store) -> None:
    """Raises one alarm for each doubt, and logs its end."""
    doubt = clock_doubt(store)
    if bool(doubt) == read_site(store).clock_alarm:
        return
    with store.write():
        write_site(store, clock_alarm=bool(doubt))
        if doubt:
            raise_site_alarm(store, Reason.CLOCK_JUMPED, doubt)
        else:
            events.add_event(store, notice(None, Reason.CLOCK_TRUSTED))


def confirm_clock(store: Store, actor: str) -> None:
    if (doubt := clock_doubt(store)) is None:
        raise Refusal("the clock is not in doubt")
    with store.write():
        audit.record(store, actor, "confirmed the clock of", "site", detail=doubt)
        clock.trust_clock(store.home)
