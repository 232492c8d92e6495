"""Makes the site of `facegate demo`. People from the ORL photos are enrolled, and walk past three cameras."""

import io
import itertools
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta

import cv2
import numpy as np
from msgspec.structs import replace

from facegate.local_cameras import Frames
from recognizer.describe.photo import PhotoReader
from recognizer.evaluation.orl import orl_photo
from recognizer.people.enrol import Enroller
from recognizer.people.photos import read_for_enrolment
from recognizer.site import site_models
from shared.access.validity import end_of
from shared.errors import Refusal
from shared.home import Home
from shared.messages.recognizer_client import RecognizerClient
from shared.messages.staff import Retrain, TrainingStarted
from shared.operations.cameras import save_node
from shared.operations.doors import save_door
from shared.operations.groups import add_group, add_rule
from shared.operations.holidays import add_holiday
from shared.operations.schedules import add_schedule
from shared.operations.settings import change_site
from shared.store.database import Store
from shared.store.people import people
from shared.store.site import access, doors
from shared.vision.picture import Picture, encode_jpeg

DEMO = "demo"
ENROLLED, STRANGERS = range(1, 31), range(31, 41)
ENROLMENT_PHOTOS, WALKING_PHOTOS = range(1, 6), range(6, 11)
SUSPENDED, LEFT = 29, 30
CONSENT = "Sample face from the ORL Database of Faces, AT&T Laboratories Cambridge"

WIDTH, HEIGHT, FRAME_RATE = 640, 480, 10


def fill_site(store: Store) -> Mapping[str, Frames]:
    """Fills a new site, and returns what each of its cameras will see."""
    change_site(store, DEMO, features="built-in", keep_backups=0)
    everyone = access.all_groups(store)[0].id
    engineers = add_group(store, "Engineers", DEMO).id
    office_hours = add_schedule(store, "Office hours", "mon-fri 07:00-19:00", DEMO).id
    add_holiday(store, date(date.today().year + 1, 1, 1), "New Year's Day", DEMO)  # noqa: DTZ011

    workshop = _add_door(store, doors.Door(name="Workshop", evacuation=True))
    add_rule(store, engineers, [workshop.door], None, DEMO)
    add_rule(store, everyone, [workshop.door], office_hours, DEMO)
    server_room = _add_door(store, doors.Door(name="Server room", mode="guard"))
    add_rule(store, engineers, [server_room.door], None, DEMO)

    _enrol(store, everyone, engineers)
    prowler = [(STRANGERS[0], WALKING_PHOTOS[0])] * 6  # keeps trying, which raises an alarm
    engineers_in_turn = ((person, WALKING_PHOTOS[0]) for person in itertools.cycle([3, 9, 15]))
    return {
        doors.all_nodes(store)[0].id: walk_past(_visitors(first=2), lead_in=0.3, gap=1.8),
        workshop.id: walk_past(itertools.chain(prowler, _visitors(first=12)), lead_in=0.3, gap=5),
        server_room.id: walk_past(engineers_in_turn, lead_in=8, gap=80, in_view=25),
    }


def start_training(home: Home) -> None:
    """Gives the dashboard a training run and its scores to show. The demo works without them."""
    with suppress(Refusal), RecognizerClient(home) as recognizer_client:
        recognizer_client.ask(Retrain(DEMO), TrainingStarted)


def walk_past(
    visitors: Iterable[tuple[int, int]], lead_in: float, gap: float, in_view: float = 2.0
) -> Frames:
    """Returns timed frames in which each (person, photo) of ORL steps up to a camera in a hallway."""
    scenes = _scenes(visitors, lead_in, gap, in_view)
    return ((number / FRAME_RATE, frame) for number, frame in enumerate(scenes))


def _add_door(store: Store, door: doors.Door) -> doors.Node:
    door = save_door(store, door, DEMO)
    return save_node(store, doors.Node(door=door.id, name=f"{door.name} camera"), DEMO)


def _enrol(store: Store, everyone: int, engineers: int) -> None:
    reader, enroller = PhotoReader(site_models(store)), Enroller(store, DEMO)
    for number in ENROLLED:
        photos = [
            read_for_enrolment(reader, str(photo), io.BytesIO(encode_jpeg(orl_photo(number, photo), 98)))
            for photo in ENROLMENT_PHOTOS
        ]
        person = people.Person(name=f"Sample person {number:02}", staff_id=f"S{number:03}", consent=CONSENT)
        if number == LEFT:
            person = replace(person, ends=end_of(date.today() - timedelta(days=3)))  # noqa: DTZ011
        groups = [everyone] if number % 3 else [everyone, engineers]
        enroller.enrol(replace(person, suspended=number == SUSPENDED), photos, groups)


def _visitors(first: int) -> Iterator[tuple[int, int]]:
    """Every third visitor is a stranger. Nobody shows a photo that was enrolled."""
    enrolled = itertools.islice(itertools.cycle(ENROLLED), first - 1, None)
    crowds = itertools.cycle([enrolled, itertools.cycle(STRANGERS[1:]), enrolled])
    return zip(map(next, crowds), itertools.cycle(WALKING_PHOTOS))


def _scenes(
    visitors: Iterable[tuple[int, int]], lead_in: float, gap: float, in_view: float
) -> Iterator[Picture]:
    halls = itertools.cycle(_hallways())
    yield from itertools.islice(halls, round(lead_in * FRAME_RATE))
    for person, photo in visitors:
        portrait = cv2.cvtColor(orl_photo(person, photo), cv2.COLOR_GRAY2BGR)
        for nearness in np.linspace(0, 1, round(in_view * FRAME_RATE)):
            size, across = 1.8 + 0.4 * nearness, 190 + 30 * nearness
            placing = np.array([[size, 0, across], [0, size, 120]])
            frame = next(halls).copy()
            cv2.warpAffine(portrait, placing, (WIDTH, HEIGHT), frame, cv2.INTER_CUBIC, cv2.BORDER_TRANSPARENT)
            yield frame
        yield from itertools.islice(halls, round(gap * FRAME_RATE))


def _hallways() -> list[Picture]:
    """Returns a few pictures that differ by noise. With only one, the camera would look frozen."""
    hall = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    hall[:] = np.linspace((120, 104, 88), (76, 62, 50), HEIGHT)[:, None]
    hall[400:], hall[90:400, 40:150], hall[110:220, 500:600] = (52, 70, 92), (44, 58, 84), (190, 176, 150)
    noise = np.random.default_rng(0)
    return [hall + noise.integers(0, 4, (HEIGHT, WIDTH, 1), np.uint8) for _ in range(3)]
