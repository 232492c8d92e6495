"""The main case, through `facegate run`: a webcam clip of a live person switches a real kind of relay."""

import runpy

import pytest
from relay_stand_ins import HttpRelayStandIn
from sites import Service, facegate, wait_for

from shared.home import Home
from shared.reasons import Reason, Result
from shared.store.log import events
from shared.store.opening import open_store
from shared.store.people.people import get_person

VISITS = 4  # on a busy machine, the first may pass before the services are up


@pytest.fixture
def clip(data, program, tmp_path):
    """The empty doorway, and then the person, several times over."""
    program("ffmpeg")
    tool = runpy.run_path(data.parent / "tools/door_clips.py")
    frames = tool["frames_of"](data / "door/live/p06/day3-0006-0.mp4")
    scene = tool["emptied"](frames[-1])
    tool["write"](tmp_path / "door.mp4", scene, [*frames, *[scene] * 30] * VISITS)
    return tmp_path / "door.mp4"


def test_a_live_face_alone_opens_a_real_lock(clip, data, models_folder, tmp_path):
    home = tmp_path / "site"
    facegate(home, "enroll", data / "door/enroll", "--consent", "research use", models=models_folder)
    with HttpRelayStandIn("shelly-gen2") as relay, open_store(Home(home)) as store:
        facegate(
            home,
            "door",
            "wire",
            1,
            "--lock",
            "shelly-gen2",
            "--address",
            relay.wiring().address,
            "--pulse",
            1,
        )
        with Service(home, "run", "--camera", clip, "--port", 0, models=models_folder):
            wait_for(lambda: relay.changes[:2] == [True, False])
            logged = events.events_after(store, 0)
            grant = next(event for event in logged if event.result is Result.GRANTED)
            assert (grant.reason, grant.assured) == (Reason.FACE, True)
            assert get_person(store, grant.person).name == "p06"
            assert Reason.SUSPECTED_PHOTO not in [event.reason for event in logged]
            wait_for(lambda: events.unlock_outcome(store, grant.id).lock == "unlocked")
