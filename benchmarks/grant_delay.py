"""How long a backup, an erasure with its compaction, and expiry keep a badge waiting on a large site.

The work runs in a thread of the recognizer's own process, as it does under `facegate run`. Exits 1 if a badge
is refused or is delayed by more than the target.
"""

import argparse
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tabulate import tabulate

from benchmarks import pages
from facegate.lifetime import SWITCH_SECONDS
from recognizer.people.erase import erase_person
from shared.home import Home
from shared.messages.staff import Decided, EnterCode
from shared.operations.backups import make_backup, nightly_backup
from shared.operations.people import add_person
from shared.reasons import Reason
from shared.store.database import Store
from shared.store.maintenance.expiry import expire
from shared.store.opening import open_store
from shared.store.people.credentials import digests_for
from shared.store.people.people import Person
from shared.store.site.settings import write_site
from tests.support import sites

TARGET_SECONDS, SECONDS_BETWEEN_BADGES = 0.5, 0.05
EVENTS_PER_MEGABYTE, PEOPLE_PER_MEGABYTE = 500, 6
BADGES = [str(7_000_001 + number) for number in range(200)]


def fill(folder, megabytes):
    with open_store(Home(folder)) as store:
        with store.write():
            pages.fill(store, megabytes * EVENTS_PER_MEGABYTE, megabytes * PEOPLE_PER_MEGABYTE, pages.faces())
            write_site(store, features="built-in", features_in_use="built-in")
            for badge in BADGES:
                add_person(store, Person(name=f"Holder {badge}"), None, "benchmark", badge=badge)
        while store.used_bytes > megabytes * 1.01e6 and store.value("SELECT 1 FROM captures"):
            with store.write():
                store.execute("DELETE FROM captures WHERE event IN (SELECT event FROM captures LIMIT 50)")
        return store.used_bytes


def badge_to_grant(site, badge):
    """Returns the seconds until the grant is committed and answered, or None if the badge is refused."""
    shown = EnterCode(site.door.id, "badge", digests_for(site.home, "badge", badge))
    started = time.monotonic()
    return time.monotonic() - started if site.ask(shown, Decided).reason is Reason.BADGE else None


def waits_during(site, work):
    def with_own_store():
        with Store(site.home) as store:
            work(store)

    waits, started = [], time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(with_own_store)
        while not working.done():
            waits.append(badge_to_grant(site, BADGES[len(waits) % len(BADGES)]))
            time.sleep(SECONDS_BETWEEN_BADGES)
        working.result()
    return waits, time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=800)
    megabytes = parser.parse_args().megabytes
    sys.setswitchinterval(SWITCH_SECONDS)
    with tempfile.TemporaryDirectory() as scratch:
        size, rows, usual = fill(Path(scratch, "site"), megabytes), [], None
        works = {
            "Nothing": lambda _: time.sleep(5),
            "A backup": lambda store: make_backup(store, Path(scratch, "site.zip"), "benchmark"),
            "The nightly backup": nightly_backup,
            "An erasure, with compaction and one backup": lambda store: erase_person(store, 1, "benchmark"),
            "Expiry of a week's pictures": lambda store: expire(store, time.time() + 7 * 86_400),
        }
        with sites.RunningSite(Path(scratch, "site")) as site:
            badge_to_grant(site, BADGES[-1])
            for name, work in works.items():
                waits, seconds = waits_during(site, work)
                granted = [wait for wait in waits if wait is not None]
                usual = usual or statistics.median(granted)
                rows.append([name, round(seconds), len(waits), waits.count(None), max(granted) - usual])
    print(f"{size / 1e6:.0f} MB. A badge usually takes {1000 * usual:.0f} ms.")
    headers = ["During", "Seconds", "Badges", "Not granted", "Longest delay in seconds"]
    print(tabulate(rows, headers, "github", floatfmt=".2f"))
    return any(refused or delay > TARGET_SECONDS for *_, refused, delay in rows)


if __name__ == "__main__":
    sys.exit(main())
