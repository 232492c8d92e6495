from dataclasses import replace

import pytest
from faces import made_up
from msgspec.structs import replace as changed
from sights import sight_of

from recognizer.evaluation.presentations import LivenessRates, Presentation, clips_by_kind, presentation_of
from recognizer.evaluation.rates import Rate
from recognizer.liveness.judgement import Liveness
from recognizer.match.match import Match
from recognizer.visit.visit import Conclusion
from shared.cues import Look, Movement, Placement


def conclusion(placement=Placement.IN_SCENE, width=100):
    sight = sight_of(made_up(1), Match(1, 1.0, 0.5, True), 0, placement)
    sight = replace(sight, crop=changed(sight.crop, width=width))
    return Conclusion(None, sight, 3, Liveness(placement, Movement.LIVELY, Look.LIVE, 1.0))


def kinds_in(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return {kind: [clip.name for clip in clips] for kind, clips in clips_by_kind(folder).items()}


def test_attacks_lie_beside_the_live_clips_or_in_a_folder_of_their_own(tmp_path):
    names = "Live/ann/a.MP4", "Live/notes.txt", "prints/b.mkv", "attacks/phone/c.mov", "attacks/d.avi"
    kinds = kinds_in(tmp_path, *names, "strangers/e.mp4")
    assert kinds == {"live": ["a.MP4"], "prints": ["b.mkv"], "phone": ["c.mov"], "attacks": ["d.avi"]}


def test_a_person_called_live_is_not_a_folder_of_clips(tmp_path):
    assert kinds_in(tmp_path, "Live/1.jpg", "Ann/a.mp4") == {}


def test_a_live_bystander_does_not_make_an_attack_pass():
    assert not presentation_of([conclusion(Placement.HIDDEN), conclusion(width=50)], is_live=False).passed
    assert presentation_of([conclusion(Placement.HIDDEN), conclusion()], is_live=False).passed


def test_clips_that_test_nothing_do_not_flatter_the_rates():
    no_face, no_scene = (presentation_of(seen, False) for seen in ([], [conclusion(Placement.NO_SCENE)]))
    live = [presentation_of([conclusion()], True), presentation_of([], True), Presentation(accused=True)]
    rates = LivenessRates.of({"live": live, "phone": [no_face, no_scene, Presentation(True), Presentation()]})
    assert rates == LivenessRates(Rate(2, 3), Rate(1, 3), {"phone": Rate(1, 2)})
    assert rates.as_record()["apcer"]["phone"]["interval"] == pytest.approx((0.0126, 0.9874), abs=1e-4)
