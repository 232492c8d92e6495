"""Counts the photos that enrolment holds: those of look-alikes under one name, and true ones.

python benchmarks/held_photos.py DATA MODELS
"""

import itertools
import sys
from pathlib import Path

from recognizer.match.likeness import likeness_to
from recognizer.people.photos import read_albums
from recognizer.people.same_person import unmatched
from shared.vision.model_files import find_models

RATE = 0.001
PAIRS = 100


def faces_in(folder, models):
    people = sorted(person for person in folder.iterdir() if person.is_dir())
    albums = read_albums(models, [sorted(person.iterdir()) for person in people])
    return {
        person.name: [photo.description for photo in album.photos]
        for person, album in zip(people, albums, strict=True)
        if album.photos
    }


def lets_both_in(one, other):
    """Whether photos of both are kept, when they come together or when one is enrolled first."""
    held = set(unmatched(one + other, [], RATE))
    together = not held >= set(range(len(one))) and not held >= set(range(len(one), len(one + other)))
    return together or any(
        len(unmatched(new, old, RATE)) < len(new) for new, old in ((one, other), (other, one))
    )


def main(data, models_folder):
    models = find_models(models_folder)
    london, enrolled, probes = (
        faces_in(data / name, models) for name in ("london", "lfw-test/enroll", "lfw-test/probes")
    )
    pairs = sorted(
        itertools.combinations(london, 2), key=lambda two: -likeness_to(london[two[0]][0], london[two[1]])
    )
    missed = [two for two in pairs[:PAIRS] if lets_both_in(london[two[0]], london[two[1]])]
    print(f"London, the {PAIRS} most alike pairs: {PAIRS - len(missed)} held; not held: {missed}")
    for name, people in (("London", london), ("LFW", enrolled)):
        held = [len(unmatched(faces, [], RATE)) for faces in people.values()]
        wholly = sum(count == len(faces) for count, faces in zip(held, people.values(), strict=True))
        photos = sum(map(len, people.values()))
        print(f"{name}, true photos: {sum(held)} of {photos} held; people with all held: {wholly}")
    later = [
        bool(unmatched([face], enrolled[name], RATE)) for name in enrolled for face in probes.get(name, ())
    ]
    print(f"LFW, true photos added one at a time: {sum(later)} of {len(later)} held")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
