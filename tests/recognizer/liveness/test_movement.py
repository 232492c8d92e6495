import numpy as np
import pytest
from sights import BOX, moved_face

from benchmarks.liveness.stage import through_a_wide_lens
from recognizer.describe.describer import surroundings_of
from recognizer.liveness.movement import MovementWatch, patch_of
from shared.cues import Movement
from shared.vision.crop import crop_face
from shared.vision.detect import Detection
from shared.vision.scaling import scaled


def watched(pictures, boxes=None):
    watch, found = MovementWatch(), []
    for number, picture in enumerate(pictures):
        box = boxes[number] if boxes else BOX
        watch.add(patch_of(picture, box, box), number / 10)
        found.append(watch.movement(number / 10))
    return found


def jittered(count):
    """Boxes as a detector draws them, a little different in each frame."""
    return [tuple(BOX + change) for change in np.random.default_rng(1).uniform(-4, 4, (count, 4))]


@pytest.mark.parametrize("noise", [1, 8])
def test_a_nose_that_moves_half_a_pixel_more_than_the_cheeks_is_lively(noise):
    pictures = [moved_face(step, 0.5 * step, noise=noise, seed=step) for step in range(3)]
    assert watched(pictures, jittered(3))[-1] is Movement.LIVELY


@pytest.mark.parametrize("noise", [1, 8, 25])
def test_a_sheet_is_never_lively_however_it_is_moved_tilted_and_lit(noise):
    poses = np.random.default_rng(noise).uniform((-5, -0.1, 0.7), (5, 0.1, 1), (40, 3))
    pictures = [
        (moved_face(shift, 0, turn, noise, seed) * gain).astype(np.uint8)
        for seed, (shift, turn, gain) in enumerate(poses.tolist())
    ]
    found = watched(pictures, jittered(40))
    assert Movement.LIVELY not in found
    assert Movement.FLAT in found


@pytest.mark.parametrize("step", [8, 60])
def test_a_sheet_that_is_swung_before_a_wide_lens_is_not_lively(step):
    watch, (left, top, width, height) = MovementWatch(), BOX
    for number, right in enumerate(range(-120, 121, step)):
        sheet = np.zeros((480, 640, 3), np.float32)
        sheet[152:328, 232 + right : 408 + right] = moved_face(seed=number)
        frame = through_a_wide_lens(sheet).clip(0, 255).astype(np.uint8)
        box = (232 + left + right / (1 + 0.2 * (right / 320) ** 2), 152 + top, width, height)
        watch.add(patch_of(frame, box, box), number / 10)
        assert watch.movement(number / 10) is not Movement.LIVELY


def test_a_picture_on_a_stand_is_still_though_its_screen_flickers():
    bands = [1 + 0.1 * np.sin(np.arange(176) / 3 + step)[:, None, None] for step in range(20)]
    pictures = [(moved_face(seed=seed) * 0.8 * band).astype(np.uint8) for seed, band in enumerate(bands)]
    assert watched(pictures, jittered(20))[-1] is Movement.STILL


def test_a_large_picture_on_a_stand_is_still_however_its_crops_are_rounded():
    frame, watch = scaled(moved_face(), 2), MovementWatch()
    for number, box in enumerate(np.array(jittered(20)) * 2):
        crop = crop_face(frame, Detection(tuple(box)))
        watch.add(patch_of(surroundings_of(crop), crop.box, tuple(box)), number / 10)
    assert watch.movement(2.0) is Movement.STILL


def test_two_frames_are_too_few_to_call_a_face_flat():
    assert watched([moved_face(), moved_face(3)]) == [Movement.TOO_LITTLE] * 2


def test_a_cut_to_another_picture_or_a_blank_one_is_no_movement():
    other, blank = moved_face()[::-1].copy(), np.zeros_like(moved_face())
    assert Movement.LIVELY not in watched([moved_face(), other, moved_face(2), blank, blank, other])


def test_a_face_that_the_frame_cuts_off_is_not_measured():
    assert patch_of(moved_face(), (40, 100, 96, 96), BOX) is None
