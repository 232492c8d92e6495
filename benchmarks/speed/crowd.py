"""Enrols synthetic people: python -m benchmarks.speed.crowd HOME PHOTOS COUNT.

Their descriptions are random mixtures of those of real photos, so they vary as real faces do. They go through
all of enrolment (vetting, the search for duplicates, storing) except the reading of photos.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from recognizer.people.enrol import Enroller
from recognizer.people.photos import Photo, read_albums
from shared.home import Home
from shared.store.opening import open_store
from shared.store.people.people import Person
from shared.vision.read import files_under

PHOTOS_EACH = 3
OWN_SHARE = 0.3  # of the variance, by which one person's photos differ
FEATURES = ("embedding", "texture", "shape")


def albums(real, count):
    chance = np.random.default_rng(count)
    values = {name: np.array([getattr(photo.description, name) for photo in real]) for name in FEATURES}
    means = {name: rows.mean(axis=0) for name, rows in values.items()}
    spreads = {name: (rows - means[name]) / len(real) ** 0.5 for name, rows in values.items()}
    for _ in range(count):
        person, *own = chance.standard_normal((1 + PHOTOS_EACH, len(real)), np.float32)
        album = []
        for weights in (1 - OWN_SHARE) ** 0.5 * person + OWN_SHARE**0.5 * np.array(own):
            like = real[chance.integers(len(real))]
            mixed = {name: means[name] + weights @ spreads[name] for name in FEATURES}
            album.append(Photo("synthetic", like.crop, replace(like.description, **mixed), chance.bytes(32)))
        yield album


def main(home, photos, count):
    with open_store(Home(Path(home))) as store:
        enroller = Enroller(store, "benchmark")
        files = [[file] for file in files_under([Path(photos)])[:300]]
        real = [photo for album in read_albums(enroller.models, files) for photo in album.photos]
        print("ready", flush=True)
        for number, album in enumerate(albums(real, int(count))):
            enroller.enrol_by_name(Person(name=f"Synthetic {number} of {count}", consent="benchmark"), album)


if __name__ == "__main__":
    main(*sys.argv[1:])
