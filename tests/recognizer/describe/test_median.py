import numpy as np
import pytest

from recognizer.describe.median import adaptive_median
from recognizer.evaluation.orl import orl_photo

CLEAN = orl_photo(1, 1).clip(1, 254)


def with_impulses(density):
    draws = np.random.default_rng(0).random(CLEAN.shape)
    return np.select([draws < density / 2, draws < density], [0, 255], CLEAN.astype(int)).astype(np.uint8)


def by_the_book(grey, row, column):
    padded = np.pad(grey, 3, "reflect").astype(int)
    for reach in (1, 2, 3):
        window = padded[row + 3 - reach : row + 4 + reach, column + 3 - reach : column + 4 + reach]
        median = np.median(window)
        if clean := [level for level in window.flat if 0 < level < 255]:
            return min(clean, key=lambda level: (abs(level - median), level))
    return grey[row, column]


@pytest.mark.parametrize("density", [0.05, 0.3])
def test_impulses_change_as_a_plain_loop_says_and_nothing_else_does(density):
    noisy = with_impulses(density)
    expected = noisy.copy()
    for row, column in np.argwhere(noisy != CLEAN):
        expected[row, column] = by_the_book(noisy, row, column)
    np.testing.assert_array_equal(adaptive_median(noisy)[2:-2, 2:-2], expected[2:-2, 2:-2])


def test_the_window_grows_until_it_holds_a_clean_pixel():
    board = (np.indices((9, 9)).sum(axis=0) % 2 * 255).astype(np.uint8)
    board[4, 7] = 90
    assert adaptive_median(board)[4, 4] == 90


def test_a_burnt_out_patch_is_no_noise():
    lit = CLEAN.copy()
    lit[20:40, 30:50] = 255
    np.testing.assert_array_equal(adaptive_median(lit), lit)
