"""How long the real commands take, small and large, with all cores."""

import re
import shutil
import time

import cv2
import msgspec
import numpy as np
import requests

from benchmarks.speed.bench import command_cost, peak_megabytes
from benchmarks.speed.rows import alone
from benchmarks.speed.scale import crowded_site
from recognizer.describe.photo import PhotoReader
from shared.home import Home
from shared.operations.accounts import add_account
from shared.reasons import Reason, Result
from shared.store.log import events
from shared.store.maintenance import expiry
from shared.store.opening import open_store
from shared.vision.picture import encode_jpeg
from shared.vision.read import files_under, read_photo
from tests.support import sites

EVENTS, EVENTS_PER_PICTURE = 50_000, 25
PASSWORD = "a benchmark's own password"


def rows(bench):
    yield from _recognition(bench)
    yield from _serving(bench, bench.site(), "6 people")
    yield from _upkeep(bench, bench.site(), "6 people")
    large = shutil.copytree(crowded_site(bench, 10_000), bench.folder() / "home")
    _fill_log(bench, large)
    yield _timed("`identify`, 1 photo, 10,000 people", large, "identify", _portrait(bench))
    yield from _serving(bench, large, f"10,000 people, {EVENTS:,} events")
    yield from _upkeep(bench, large, f"10,000 people, {EVENTS:,} events")


def _timed(measure, home, *arguments, times=1):
    costs = [command_cost(home, *arguments) for _ in range(times)]
    return _row(measure, [cost.seconds for cost in costs], max(cost.megabytes for cost in costs))


def _row(measure, seconds, megabytes=None):
    return alone(measure, seconds, "s") | {"memory": f"{megabytes:.0f} MB" if megabytes else ""}


def _portrait(bench):
    return bench.data / "awkward/ok/plain.jpg"


def _recognition(bench):
    home, consent, lfw = bench.site(), ("--consent", "benchmark"), bench.data / "lfw-test"
    clips = bench.data / "door/live"
    yield _timed("`--help`", home, "--help", times=3)
    yield _timed("`lockdown off`", home, "lockdown", "off", times=3)
    yield _timed("`enroll`, 1 photo", home, "enroll", "--name", "One", _portrait(bench), *consent)
    yield _timed("`identify`, 1 photo", home, "identify", _portrait(bench), times=3)
    yield _timed("`replay`, 1 clip", home, "replay", files_under([clips])[0], times=3)
    for command, folder, things, more in (
        ("enroll", lfw / "enroll", "photos", consent),
        ("identify", lfw / "probes", "photos", ()),
        ("evaluate", bench.data / "orl", "photos", ()),
        ("replay", clips, "clips", ()),
    ):
        yield _timed(f"`{command}`, {len(files_under([folder]))} {things}", home, command, folder, *more)
    yield _timed("`replay`, 3 seconds of 1080p H.264", home, "replay", bench.film((1920, 1080)))


def _serving(bench, home, size):
    with open_store(Home(home)) as store:
        add_account(store, "bench", "administrator", PASSWORD, "benchmark")
    began = time.monotonic()
    with sites.Service(home, "run", "--port", 0) as service, requests.Session() as browser:
        address = service.address.rstrip("/")
        yield _row(
            f"`run` until ready, {size}", [time.monotonic() - began], peak_megabytes(service.process.pid)
        )
        browser.trust_env = False

        def post(path, files=None, **fields):
            token = re.search(r'csrf[_-]token"[^>]*?="([^"]{20,})"', browser.get(f"{address}/sign-in").text)[
                1
            ]
            began = time.monotonic()
            browser.post(address + path, {"csrf_token": token, **fields}, files=files).raise_for_status()
            return [time.monotonic() - began], peak_megabytes(service.process.pid)

        post("/sign-in", name="bench", password=PASSWORD)
        yield _row(f"Log as CSV, {size}", *post("/events/export"))
        photo = {"photo": ("large.jpg", _large_photo(bench))}
        yield _row(f"48-megapixel upload, {size}", *post("/people/photo-check", photo))


def _large_photo(bench):
    """With the grain, and so the bytes, of a phone's photo."""
    picture = cv2.resize(read_photo(_portrait(bench)), (6930, 6930), interpolation=cv2.INTER_CUBIC)
    return encode_jpeg(cv2.add(picture, np.random.default_rng(0).integers(0, 12, picture.shape, np.uint8)))


def _fill_log(bench, home):
    crop, description = PhotoReader(bench.models).for_enrolment(_portrait(bench))
    capture = events.Capture(description.to_bytes(), msgspec.msgpack.encode(crop))
    with open_store(Home(home)) as store, store.write():
        for number in range(EVENTS):
            event = events.Event(at=time.time(), door=1, result=Result.DENIED, reason=Reason.UNKNOWN)
            events.add_event(store, event, None if number % EVENTS_PER_PICTURE else capture)


def _upkeep(bench, home, size):
    folder = bench.folder()
    yield _timed(f"`person export`, {size}", home, "person", "export", "p01", folder / "p01.zip")
    yield _timed(f"`backup`, {size}", home, "backup", folder / "backup.zip")
    yield _timed(f"`erase`, {size}", home, "erase", "p01", "--yes")
    with open_store(Home(home)) as store:
        began = time.monotonic()
        expiry.expire(store, now=time.time() + 100 * 365 * 86_400)
        yield _row(f"Expiry of the whole log, {size}", [time.monotonic() - began])
