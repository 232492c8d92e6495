"""Webcam clips through the tracker and the visit: live people, prints, strangers and their tricks."""

from functools import cache

import cv2
import numpy as np
import pytest
from commands import Commands
from faces import by_person, sample

from benchmarks.held_up import CUTS, PLACES, frames_of, held_up, saved
from recognizer.describe.photo import PhotoReader
from recognizer.match.matcher import Matcher
from recognizer.match.model import shipped_model
from recognizer.visit.attempt import Attempt
from recognizer.visit.sight import Sight
from shared.reasons import Reason
from shared.vision.crop import crop_face
from shared.vision.detect import open_detector
from shared.vision.model_files import find_models

PEOPLE = 1, 2, 3, 4, 6, 11
STRANGER, PRINT = "door/strangers/p12/day3-0107-0.mp4", "door/prints/p03/day1-0100.mp4"


@pytest.fixture(scope="module")
def replay(data, models_folder, tmp_path_factory):
    commands = Commands(tmp_path_factory.mktemp("door") / "home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEGATE_MODELS", str(models_folder))
        commands.text("enroll", data / "door/enroll", "--consent", "research use")
        yield lambda *clips: commands.records("replay", *clips)


@pytest.fixture(scope="module")
def detector(models_folder):
    return open_detector(find_models(models_folder))


def test_live_people_get_in_quickly_under_their_own_names(replay, data):
    grants = [line for line in replay(data / "door/live") if line["granted"]]
    assert all(f"/{line['person']}/" in line["file"] for line in grants)
    assert len({line["file"] for line in grants}) >= 29
    assert np.median([line["frames"] for line in grants]) <= 5


def test_printed_photos_are_denied_and_flagged(replay, data):
    prints = sorted(data.glob("door/prints/*/*"))[::5]
    lines = replay(*prints)
    assert not any(line["granted"] for line in lines)
    assert len({line["file"] for line in lines if line["reason"] == "suspected photo"}) == len(prints)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("cut", CUTS)
def test_a_live_stranger_holding_up_a_photo_is_denied(replay, data, detector, tmp_path, cut, place):
    frames = held_up(detector, data / STRANGER, data / PRINT, cut, place)
    lines = replay(saved(frames, tmp_path / "held-up.avi"))
    assert not any(line["granted"] for line in lines)
    assert any(line["candidate"] == "p03" and line["reason"] == "suspected photo" for line in lines)


def test_someone_refused_in_sunglasses_gets_in_on_taking_them_off(replay, data, detector, tmp_path):
    frames = frames_of(data / "door/live/p06/day3-0006-0.mp4")
    for frame in frames[:20]:
        eyes = np.array(detector.detect(frame, 80)[0].points[:2])
        apart = np.linalg.norm(eyes[1] - eyes[0])
        for eye in eyes.round().astype(int).tolist():
            cv2.ellipse(frame, eye, (round(0.55 * apart), round(0.45 * apart)), 0, 0, 360, (15, 12, 10), -1)
    assert not any(line["granted"] for line in replay(saved(frames[:20], tmp_path / "on.avi")))
    assert [line["person"] for line in replay(saved(frames, tmp_path / "off.avi")) if line["granted"]] == [
        "p06"
    ]


@pytest.mark.parametrize("learned", [True, False])
def test_no_long_visit_by_a_stranger_opens_a_tiny_site(data, models_folder, learned):
    models = find_models(models_folder) if learned else None
    reader, detector = PhotoReader(models), open_detector(models)

    @cache
    def photos(person):
        files = sorted(data.glob(f"door/enroll/p{person:02}/*"))
        return [sample(person, reader.for_enrolment(file)[1]) for file in files]

    visitors = {}
    for clip in sorted([*data.glob("door/live/*/*"), *data.glob("door/strangers/*/*")]):
        crops = (
            crop_face(frame, face) for frame in frames_of(clip)[::10] for face in detector.detect(frame, 80)
        )
        visitors.setdefault(int(clip.parent.name[1:]), []).extend(map(reader.describe, crops))

    for site in [*([person] for person in PEOPLE), PEOPLE[:3], PEOPLE[3:], PEOPLE]:
        matcher = Matcher(
            shipped_model(reader.feature_set), by_person(one for p in site for one in photos(p))
        )
        for visitor in set(visitors) - set(site):
            # The worst case: the stranger finds their best look, holds it, and is taken for live.
            best = max(visitors[visitor], key=lambda face: matcher.match(face).score)
            visit, match = Attempt(check_liveness=False), matcher.match(best)
            found = [visit.observe(Sight(None, best, match, 0, number / 10)) for number in range(100)]
            assert {finding.refusal for finding in found if finding} == {Reason.UNKNOWN}
