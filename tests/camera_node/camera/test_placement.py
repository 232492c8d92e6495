import cv2
import numpy as np
import pytest
from doorways import FACE, filmed, on_a_screen, room, wall, with_figure

from camera_node.camera.placement import placement_of
from camera_node.camera.view import compare, view_of
from shared.cues import Placement


def placed(scene, picture, face=FACE):
    cells = tuple(value * 60 / 320 for value in face)
    return placement_of(view_of(filmed(scene, 1)), view_of(filmed(picture)), cells, np.zeros(3, np.float32))


def test_the_change_of_exposure_is_measured_despite_someone_in_view():
    gains = np.array([0.7, 0.9, 1.2])
    seen = compare(view_of(filmed(room())), view_of(filmed(with_figure(room() * gains), 1)))
    assert np.exp(seen.exposure) == pytest.approx(gains, abs=0.02)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("gains", [1, 0.4, 1.35, (0.65, 1, 1.1)])
def test_a_figure_stands_in_its_room_at_any_exposure(seed, gains):
    assert placed(room(seed), with_figure(room(seed)) * gains) is Placement.IN_SCENE


@pytest.mark.parametrize(
    ("scene", "placement"), [(room(), Placement.IN_SCENE), (wall(), Placement.BEFORE_PLAIN_WALL)]
)
def test_someone_may_queue_on_one_side_but_not_on_both(scene, placement):
    assert placed(scene, with_figure(with_figure(scene, 75))) is placement
    crowd = with_figure(with_figure(with_figure(scene, 62), -62))
    assert placed(scene, crowd) in (Placement.HIDDEN, Placement.FOREIGN)


@pytest.mark.parametrize("seed", range(5))
def test_a_picture_brings_its_own_background(seed):
    picture = with_figure(room(seed + 10))
    assert placed(room(seed), picture) is Placement.FOREIGN
    assert placed(room(seed), on_a_screen(room(seed), picture)) in (Placement.HIDDEN, Placement.FOREIGN)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("size", "shift"), [(1, 6), (1.1, 0)])
def test_a_picture_of_the_same_room_must_line_up_with_it(seed, size, shift):
    pose = cv2.getRotationMatrix2D((160, 120), 0, size) + np.array([[0, 0, shift], [0, 0, shift]])
    picture = cv2.warpAffine(with_figure(room(seed)), pose, (320, 240), borderMode=cv2.BORDER_REFLECT)
    assert placed(room(seed), picture) in (Placement.HIDDEN, Placement.FOREIGN)


@pytest.mark.parametrize("gains", [1, 0.93, 1.07, 1.25, (1.03, 1, 0.97)])
def test_a_plain_wall_may_change_a_little_or_by_exposure_alone(gains):
    assert placed(wall(), with_figure(wall()) * gains) is Placement.BEFORE_PLAIN_WALL


@pytest.mark.parametrize("picture", [wall() * 0.6, wall() * (1.12, 1, 0.92), wall()[:, ::-1] * 1.2])
def test_a_picture_of_a_plain_wall_differs_in_brightness_colour_or_shading(picture):
    assert placed(wall(), with_figure(picture)) is Placement.FOREIGN


def test_a_bezel_gives_away_even_a_perfect_picture_of_the_wall():
    assert placed(wall(), on_a_screen(wall(), with_figure(wall()), 75, bezel=5)) in (
        Placement.HIDDEN,
        Placement.FOREIGN,
    )


def test_a_face_needs_a_body():
    scene = room() + 40 * (np.indices((240, 320, 1))[1] // 6 % 2)
    assert placed(scene, with_figure(scene)) is Placement.IN_SCENE
    assert placed(scene, with_figure(scene, body=False)) is Placement.HIDDEN


def test_what_cannot_be_compared_is_no_evidence():
    assert placed(room() * 0.03, with_figure(room()) * 0.03) is Placement.BADLY_LIT
    assert placed(room(), room(), (150, 100, 10, 12)) is Placement.TOO_FAR
    assert placed(room(), room(), (40, 0, 240, 240)) is Placement.TOO_CLOSE
