"""Sharma and Patterh's table 1: three filters against salt-and-pepper noise."""

from collections.abc import Callable

import numpy as np

from recognizer.describe.median import adaptive_median
from recognizer.evaluation.orl import orl_photo
from recognizer.evaluation.papers.tables import Table, TableRow
from recognizer.methods.arrays import Floats
from recognizer.methods.baselines import average_filter, gaussian_filter
from shared.vision.picture import Picture

# The paper gives no density. This one brings the two plain filters to its figures.
DENSITY = 0.02
PUBLISHED = {
    "adaptive median": (38.64, 33.98, 35.19, 34.54, 33.96),
    "average": (28.37, 26.28, 26.81, 26.19, 26.68),
    "Gaussian": (26.35, 24.41, 26.02, 25.52, 25.08),
}
FILTERS: dict[str, Callable[[Picture], Picture | Floats]] = {
    "adaptive median": adaptive_median,
    "average": lambda photo: average_filter(photo.astype(np.float64)),
    "Gaussian": lambda photo: gaussian_filter(photo.astype(np.float64)),
}


def psnr_table() -> Table:
    random = np.random.default_rng(0)
    photos = [orl_photo(person, 1) for person in range(1, 6)]
    noisy = [salted_and_peppered(photo, random) for photo in photos]
    rows = [
        TableRow(f"{name}, image {i + 1}", PUBLISHED[name][i], psnr(photo, smooth(noisy[i])), None)
        for name, smooth in FILTERS.items()
        for i, photo in enumerate(photos)
    ]
    return Table(
        "psnr", f"PSNR after filtering five ORL photos with {DENSITY:.0%} salt and pepper", "dB", rows
    )


def salted_and_peppered(photo: Picture, random: np.random.Generator) -> Picture:
    impulses = 255 * random.integers(2, size=photo.shape)
    return np.where(random.random(photo.shape) < DENSITY, impulses, photo).astype(np.uint8)


def psnr(clean: Picture, filtered: Picture | Floats) -> float:
    return float(10 * np.log10(255**2 / np.mean((clean.astype(np.float64) - filtered) ** 2)))
