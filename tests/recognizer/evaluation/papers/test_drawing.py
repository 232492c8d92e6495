"""The noise and the occlusions that the experiments add to photos."""

import numpy as np
import pytest

from recognizer.evaluation.papers.denoising import DENSITY, psnr, salted_and_peppered
from recognizer.evaluation.papers.occlusion import with_cap, with_phone


def test_psnr_of_an_error_of_a_tenth_of_white_is_twenty_decibels():
    assert psnr(np.zeros((4, 4), np.uint8), np.full((4, 4), 25.5)) == pytest.approx(20)


def test_salt_and_pepper_come_in_equal_shares():
    noisy = salted_and_peppered(np.full((400, 400), 90, np.uint8), np.random.default_rng(0))
    assert [np.mean(noisy == 0), np.mean(noisy == 255)] == pytest.approx([DENSITY / 2] * 2, rel=0.1)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("draw", "least"), [(with_cap, 0.18), (with_phone, 0.05)])
def test_an_occlusion_hides_part_of_the_face_but_not_the_eyes_or_the_nose(draw, least, seed):
    photo = np.full((200, 200), 250, np.uint8)
    hidden = (draw(photo, (50, 50, 100, 100), np.random.default_rng(seed)) != 250)[50:150, 50:150]
    assert least < hidden.mean() < 0.35
    assert not hidden[36:60, 28:72].any()
    assert (photo == 250).all()
