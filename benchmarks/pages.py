"""Times every page and filter on a small site and on a large one.

    python -m benchmarks.pages

Both sites have the same recent past, so that each page shows as much on both. They differ in how many
people there are and in how long the log is. Exits 1 if a page takes over twice as long on the large one.
"""

import io
import itertools
import random
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import msgspec
from tabulate import tabulate

from dashboard.app import create_app
from dashboard.context import Parts
from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.orl import orl_photo
from shared.home import Home
from shared.messages.health import DoorState, NodeHealth
from shared.messages.staff import Status
from shared.operations.accounts import add_account
from shared.operations.cameras import save_node
from shared.operations.doors import save_door
from shared.operations.groups import add_group
from shared.operations.settings import change_site
from shared.operations.signing_in import start_session
from shared.store.maintenance.expiry import MOST_PICTURES
from shared.store.opening import open_store
from shared.store.site import doors
from shared.vision.picture import encode_jpeg

SMALL, LARGE = (1_000, 100), (1_000_000, 10_000)  # events, people
DOORS, RECENT_EVENTS, RECENT_PEOPLE = 4, 1_000, 100
SECONDS_APART, DAY = 30, 86_400
REGULAR = 1  # makes a fifth of the recent visits, and a hundredth of the older ones
ROUNDS, LIMIT = 15, 2.0
NOW = time.time()

PLAIN_PATHS = """
    / /live/pulse /live/banners /review /review/grants /review/done /people /people?page=2 /people?q=number
    /people?q=ana+number00010 /people?q=S42 /people?q=nobody /people?group=1 /people/suggestions?q=an
    /people/1 /people/1/edit /people/1/photos /people/new /people/import /photos/1 /try /doors /doors/1
    /visitors /visitors/hosts?q=an /people/1/card-reading
    /access /models /accounts /account /settings /audit /audit?subject=person /audit?subject=backup
    /integrations/ /access/schedules/week?hours=mon-fri+8-18 /reports /reports?door=1 /reports?door=2
    /reports?person=1 /reports?report=people /reports?report=entries /reports?report=entries&door=2
    /reports?report=entries&person=1 /reports?report=entries&person=1&door=2
    /roll-call /roll-call?missing=1 /roll-call?q=ana /accounts/sign-in /account/code /confirm
    /audit?since=2020-01-01T00:00 /audit?until=2020-01-01T00:00 /audit?subject=person&since=2020-01-01T00:00
"""
GIVEN_NAMES = ["Ana", "Ben", "Chen", "Dara", "Emil", "Fay", "Gus", "Hana", "Ivo", "Jun"]


def faces():
    reader = PhotoReader(None)
    read = (reader.for_enrolment(io.BytesIO(encode_jpeg(orl_photo(one, 1)))) for one in range(1, 21))
    return [(description.to_bytes(), msgspec.msgpack.encode(crop)) for crop, description in read]


def event_rows(events, people):
    chance = random.Random(0)
    for age in range(events):
        recent = age < RECENT_EVENTS
        person = chance.randint(1, RECENT_PEOPLE if recent else people)
        person = REGULAR if chance.random() < (0.2 if recent else 0.01) else person
        result, reason, known, score = chance.choices(
            [
                ("granted", "face recognized", person, 0.95),
                ("denied", "unknown face", None, 0.6),
                ("notice", "forced open", None, None),
            ],
            [70, 26, 4],
        )[0]
        at, door = NOW - 300 - age * SECONDS_APART, chance.randint(1, DOORS)
        at -= 0 if recent else DAY  # so that the same people came in today on both sites
        yield events - age, at, door, result, reason, result == "notice", known, score and person, score


def fill(store, events, people, pictures):
    """By plain SQL: the rows are not chained, which no page checks."""
    many = store.db.conn.executemany
    for number in range(2, DOORS + 1):
        door = save_door(store, doors.Door(name=f"Door {number}"), "benchmark")
        save_node(store, doors.Node(door=door.id, name=f"Camera {number}"), "benchmark")
    empty_group = add_group(store, "Nobody", "benchmark").id
    names = [f"{GIVEN_NAMES[number % 10]} Number{number:05}" for number in range(1, people + 1)]
    many(
        "INSERT INTO people (name, folded_name, staff_id, consent, consent_at, declines_face, suspended)"
        " VALUES (?, lower(?1), ?, 'form', 0, 0, 0)",
        [(name, f"S{number}") for number, name in enumerate(names, 1)],
    )
    store.execute("INSERT INTO memberships SELECT id, 1 FROM people")
    store.execute(
        "INSERT INTO samples (person, origin, taken_at, features, description, crop)"
        " SELECT id, 'enrolment', 0, 'built-in', ?, ? FROM people",
        pictures[0],
    )
    store.execute(
        "INSERT INTO credentials (person, kind, digest) SELECT id, 'badge', randomblob(64) FROM people"
    )
    # The last fifth are visitors too, and at least a page of them.
    store.execute("INSERT INTO passes SELECT id, 1 FROM people WHERE id > ?", [people - max(people // 5, 25)])
    store.execute("INSERT INTO pass_doors SELECT person, 1 FROM passes")
    store.execute("INSERT INTO card_readings (person, door, asked_at) VALUES (1, 1, 0)")
    many(
        "INSERT INTO events (id, at, door, result, reason, alarm, person, candidate, score, omega,"
        " rule, assured, seal) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0.7, '', 1, x'')",
        reversed(list(event_rows(events, people))),
    )
    store.execute("INSERT INTO unlocks SELECT id, 'unlocked', 1 FROM events WHERE result = 'granted'")
    store.execute(
        "INSERT INTO alarms SELECT id, iif(id < ?, at, NULL), 'ann', 'seen', NULL FROM events WHERE alarm",
        [events - 60],
    )
    with_faces = store.column("SELECT id FROM events WHERE score AND id > ?", [events - MOST_PICTURES])
    many(
        "INSERT INTO captures (event, at, person, candidate, description, crop)"
        " SELECT id, at, person, candidate, ?, ? FROM events WHERE id = ?",
        ((*pictures[(events - event) % len(pictures)], event) for event in with_faces),
    )
    store.execute(
        "INSERT INTO reviews SELECT id, 'dismissed', NULL, 'ann', at FROM events"
        " WHERE result = 'denied' AND id < ?",
        [events - RECENT_EVENTS // 2],
    )
    store.execute(
        "INSERT INTO audit (at, actor, action, subject, subject_id, detail, seal)"
        " SELECT 0, 'ann', 'added', 'person', people.id, '', x'' FROM people, json_each('[1, 2, 3, 4, 5]')"
    )
    return empty_group


def site(folder, size, pictures):
    """A signed-in client, and the paths to ask it for by name."""
    store = open_store(Home(folder))
    with store.write():
        empty_group = fill(store, *size, pictures)
    change_site(store, "benchmark", features_in_use="built-in", time_zone="UTC")
    account = add_account(store, "ann", "administrator", "benchmark only", "benchmark")
    nodes = {node.id: NodeHealth("working", DoorState()) for node in doors.all_nodes(store)}
    watch = SimpleNamespace(status=Status(nodes, "built-in", "anfis", 0, 0.7, size[1], {}, ""))
    client = create_app(Parts(store.home, None, watch, None, "")).test_client()
    with client.session_transaction() as cookie:
        cookie["token"] = start_session(store, account, "127.0.0.1")
    grant = store.value("SELECT max(event) FROM captures WHERE person")
    # The store stays open, as the server's does.
    return SimpleNamespace(
        store=store, client=client, paths=paths(size[0], grant, next(iter(nodes)), empty_group)
    )


def paths(events, grant, camera, empty_group):
    named = {
        "an event": f"/events/{grant}",
        "its picture": f"/events/{grant}/picture",
        "a camera": f"/cameras/{camera}",
        "an empty group": f"/people?group={empty_group}",
        "the middle of the log": f"/events?before={events // 2}",
        "the end of the log": "/events?before=40",
    }
    hour = [datetime.fromtimestamp(NOW - hours * 3600, UTC).strftime("%Y-%m-%dT%H:%M") for hours in (7, 1)]
    for person, door, result, period in itertools.product(
        [None, REGULAR], [None, 2], [None, "granted", "denied", "waiting", "alarm"], [False, True]
    ):
        chosen = {
            name: value for name, value in {"person": person, "door": door, "result": result}.items() if value
        }
        query = urlencode(chosen | ({"since": hour[0], "until": hour[1]} if period else {}))
        named[f"/events?{urlencode(chosen)}{' in a period' * period}"] = f"/events?{query}"
    return {path: path for path in PLAIN_PATHS.split()} | named


def milliseconds(one, name):
    start = time.thread_time()
    response = one.client.get(one.paths[name])
    assert response.status_code == 200, (name, response.status_code)
    return (time.thread_time() - start) * 1000


def main():
    pictures, rows = faces(), []
    with tempfile.TemporaryDirectory() as folder:
        sites = [site(Path(folder) / str(size[0]), size, pictures) for size in (SMALL, LARGE)]
        for name in sites[0].paths:
            rounds = [[milliseconds(one, name) for one in sites] for _ in range(ROUNDS)]
            small, large = (statistics.median(times) for times in zip(*rounds, strict=True))
            rows.append((name, small, large, large / small))
    rows.sort(key=lambda row: -row[3])
    print(tabulate(rows, ["page", "small, ms of CPU", "large, ms of CPU", "ratio"], floatfmt=".2f"))
    print(f"\n{len(rows)} pages and filters. The worst ratio is {rows[0][3]:.2f}; the limit is {LIMIT:g}.")
    return int(rows[0][3] > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
