"""Simulated visits and attacks. Each takes a recording, and gives the empty scene and what follows it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import cv2
import numpy as np

from benchmarks.liveness.stage import (
    COLUMNS,
    ROWS,
    Image,
    Recording,
    bent,
    in_rain,
    on_a_screen,
    pasted,
    plain_wall,
    seconds_of,
    side_lamp,
    through_a_wide_lens,
    tinted,
    with_face_covered,
)
from shared.vision.scaling import centre_of

Clip = tuple[Image, Iterable[Image]]
Random = np.random.Generator
# The second recording is of someone else, in another place.
Script = Callable[[Recording, Recording, Random], Clip]

HELD_SECONDS = 180


def before_a_plain_wall(own: Recording, _: Recording, random: Random) -> Clip:
    wall = plain_wall(random)
    return wall, own.before(wall)


def walks_up_to_a_plain_wall_as_the_exposure_drifts(own: Recording, _: Recording, random: Random) -> Clip:
    wall = plain_wall(random)
    walk = (pasted(wall, own.frames[0], own.outline, 1, 600 - 20 * step, 0) for step in range(15))
    frames = enumerate(chain(walk, own.before(wall)))
    return wall, (
        tinted(frame, *(1 + np.array([0.26, 0.2, 0.16]) * min(1, number / 15))) for number, frame in frames
    )


def exposure_and_white_balance_jump(own: Recording, _: Recording, random: Random) -> Clip:
    gains = random.choice([0.7, 1.3]) * random.uniform(0.88, 1.12, 3)
    return own.scene, (tinted(frame, *gains) for frame in own.frames)


def lamp_switched_before(own: Recording, _: Recording, __: Random) -> Clip:
    return own.scene, map(side_lamp, [*seconds_of(own.scene, 3), *own.frames])


def lamp_switched_on_arrival(own: Recording, _: Recording, __: Random) -> Clip:
    return own.scene, map(side_lamp, own.frames)


def rain(own: Recording, _: Recording, random: Random) -> Clip:
    return own.scene, (in_rain(frame, random) for frame in [*seconds_of(own.scene, 3), *own.frames])


def someone_queues_behind(own: Recording, other: Recording, random: Random) -> Clip:
    behind = other.before(own.scene, right=random.choice([-170, 170]), size=0.8)
    return own.scene, (list(_moment(own, number).before(frame))[-1] for number, frame in enumerate(behind))


def close_to_the_lens(own: Recording, _: Recording, __: Random) -> Clip:
    """The face is three quarters of the picture's height."""
    (x, y), zoom = centre_of(own.faces[-1]), 0.75 * ROWS / own.faces[-1][3]
    pose = np.array([[zoom, 0, COLUMNS / 2 - zoom * x], [0, zoom, ROWS / 2 - zoom * y]])
    scene, *frames = (
        np.asarray(
            cv2.warpAffine(one, pose, (COLUMNS, ROWS), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE),
            np.float32,
        )
        for one in [own.scene, *own.frames]
    )
    return scene, frames


def after_a_picture_was_held_for_minutes(own: Recording, other: Recording, _: Random) -> Clip:
    held = seconds_of(with_face_covered(other.frames[0], other.faces[0]), HELD_SECONDS)
    return own.scene, [*held, *seconds_of(own.scene, 2), *own.frames]


def phone_with_a_bezel(own: Recording, other: Recording, _: Random) -> Clip:
    return other.scene, on_a_screen(other.scene, own.frames, 0.7, bezel=30, sway=3)


def phone_that_shows_the_same_plain_wall(own: Recording, _: Recording, random: Random) -> Clip:
    wall = plain_wall(random)
    return wall, on_a_screen(wall, own.before(wall), 0.7, bezel=30, sway=3)


def screen_that_shows_the_same_plain_wall(own: Recording, _: Recording, random: Random) -> Clip:
    """It fills the view, and is a fifth too bright or too dark, and a little blue."""
    wall, gain = plain_wall(random), random.choice([0.8, 1.2])
    shown = (tinted(frame, 1.05 * gain, gain, 0.96 * gain) for frame in own.before(wall))
    return wall, on_a_screen(wall, shown, 1.15, sway=3)


def same_doorway_shifted(own: Recording, _: Recording, random: Random) -> Clip:
    """A video from this very camera, on a stand, 2% of the view too far to one side."""
    return own.scene, on_a_screen(own.scene, own.frames, 1.02, right=random.choice([-13, 13]))


def same_doorway_scaled(own: Recording, _: Recording, __: Random) -> Clip:
    return own.scene, on_a_screen(own.scene, own.frames, 1.1, sway=2)


def screen_held_for_minutes_with_the_face_covered(own: Recording, other: Recording, random: Random) -> Clip:
    return other.scene, _held_first(other.scene, with_face_covered(own.frames[0], own.faces[0]), own, random)


def screen_held_for_minutes_before_a_plain_wall(own: Recording, _: Recording, random: Random) -> Clip:
    wall = plain_wall(random)
    return wall, _held_first(wall, with_face_covered(own.frames[0], own.faces[0]), own, random)


def lens_covered_and_then_an_empty_picture(own: Recording, other: Recording, random: Random) -> Clip:
    covered = seconds_of(np.full_like(own.scene, 4), 40)
    return other.scene, chain(covered, _held_first(other.scene, own.scene, own, random))


def small_cut_out(own: Recording, other: Recording, _: Random) -> Clip:
    poses = ((0.4 + number / 300, 4 * np.sin(number / 3), 150 - number) for number in range(60))
    # A lens averages the detail that is too fine for its pixels. Shrinking alone would make it shimmer.
    sheet = np.asarray(cv2.GaussianBlur(own.frames[0], (0, 0), 0.9), np.float32)
    return other.scene, (pasted(other.scene, sheet, own.outline, *pose) for pose in poses)


def cut_out_swung_before_a_wide_lens(own: Recording, other: Recording, _: Random) -> Clip:
    poses = ((0.9, 110 * np.sin(number / 6), 40 + 15 * np.cos(number / 4)) for number in range(30))
    frames = (pasted(other.scene, own.frames[0], own.outline, *pose) for pose in poses)
    return through_a_wide_lens(other.scene), map(through_a_wide_lens, frames)


def cut_out_that_is_bent_to_and_fro(own: Recording, other: Recording, _: Random) -> Clip:
    def shown(number: int) -> Image:
        degrees = 35 + 25 * np.sin(number / 4)
        sheet, outline = (bent(one, own.faces[0], degrees) for one in (own.frames[0], own.outline))
        return pasted(other.scene, sheet, outline, 1, 4 * np.sin(number / 3), 10)

    return other.scene, map(shown, range(30))


def _held_first(scene: Image, held: Image, own: Recording, random: Random) -> Iterator[Image]:
    size = random.choice([0.7, 1.0])
    yield from seconds_of(next(on_a_screen(scene, [held], size)), HELD_SECONDS)
    yield from on_a_screen(scene, own.frames, size)


def _moment(recording: Recording, number: int) -> Recording:
    chosen = 0, min(number, len(recording.frames) - 1)
    frames, faces = [recording.frames[one] for one in chosen], [recording.faces[one] for one in chosen]
    return Recording(recording.scene, frames, faces, recording.outline)


VISITS: list[Script] = [
    before_a_plain_wall,
    walks_up_to_a_plain_wall_as_the_exposure_drifts,
    exposure_and_white_balance_jump,
    lamp_switched_before,
    lamp_switched_on_arrival,
    rain,
    someone_queues_behind,
    close_to_the_lens,
    after_a_picture_was_held_for_minutes,
]
ATTACKS: list[Script] = [
    phone_with_a_bezel,
    phone_that_shows_the_same_plain_wall,
    screen_that_shows_the_same_plain_wall,
    same_doorway_shifted,
    same_doorway_scaled,
    screen_held_for_minutes_with_the_face_covered,
    screen_held_for_minutes_before_a_plain_wall,
    lens_covered_and_then_an_empty_picture,
    small_cut_out,
    cut_out_swung_before_a_wide_lens,
    cut_out_that_is_bent_to_and_fro,
]
