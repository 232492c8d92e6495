import numpy as np
import pytest
from doorways import FACE, filmed, on_a_screen, room, wall, with_figure
from msgspec.structs import replace

from camera_node.camera.conditions import RecentFaces
from camera_node.camera.scene import LASTING_SECONDS, KnownScene
from camera_node.camera.scene_file import SceneFile
from camera_node.camera.view import view_of
from camera_node.camera.watcher import Watcher
from shared.cues import Placement, Position
from shared.vision.detect import Detection
from shared.wiring import Camera

IN_PLACE = Placement.IN_SCENE, Placement.BEFORE_PLAIN_WALL
SIDE_LAMP = np.linspace(1.2, 0.5, 320, dtype=np.float32)[:, None] * (0.75, 0.9, 1)
BLACK = np.full((240, 320, 3), 3.0)


class Finds:
    def __init__(self, *boxes):
        self.faces = [Detection(box) for box in boxes]

    def detect(self, frame, smallest, quick, besides=()):
        return self.faces

    def detect_near(self, frame, box):
        return self.faces[0]


class Doorway:
    def __init__(self, empty=None, scene=None):
        self.scene, self.now = scene or KnownScene(Finds()), 0.0
        if empty is not None:
            self.show(empty, 2)

    def show(self, picture, seconds, faces=()):
        frames, step = [filmed(picture, seed) for seed in range(2)], max(0.2, seconds / 40)
        for number in range(round(seconds / step)):
            self.now += step
            self.scene.watch(frames[number % 2], self.now, faces)
        return self

    def admits(self, picture):
        self.show(picture, 0.6, [FACE])
        return self.scene.placement(filmed(picture), self.now + 0.01, FACE) in IN_PLACE


def test_the_scene_is_learned_from_a_second_of_stillness_with_no_visitor():
    doorway = Doorway().show(with_figure(room()), 10, [FACE])
    for seed in range(10):
        doorway.show(room(seed), 0.6)
    assert doorway.scene.placement(filmed(room()), 99, FACE) is Placement.NO_SCENE
    assert doorway.show(room(), 2).admits(with_figure(room()))


@pytest.mark.parametrize("empty", [room(), wall()])
@pytest.mark.parametrize("cover_first", [False, True])
@pytest.mark.parametrize("margin", [0, 55])
@pytest.mark.parametrize("other", [room(1), wall() * (0.9, 0.75, 0.7)])
def test_a_picture_held_for_an_hour_teaches_nothing(empty, cover_first, margin, other):
    doorway = Doorway(empty).show(BLACK, 60 * cover_first)
    picture = on_a_screen(empty, with_figure(other), margin) if margin else with_figure(other)
    assert not doorway.show(picture, 3600).admits(picture)
    assert doorway.show(empty, 3).admits(with_figure(empty))


@pytest.mark.parametrize("empty", [room(), wall()])
def test_a_blank_screen_after_covering_the_lens_teaches_nothing(empty):
    blank = wall() * (0.9, 0.75, 0.7)
    assert not Doorway(empty).show(BLACK, 5).show(blank, 600).admits(with_figure(blank))


def test_a_camera_that_starts_covered_does_not_trust_what_is_uncovered():
    assert not Doorway().show(BLACK, 10).show(room(), 600).admits(with_figure(room()))
    assert Doorway().show(BLACK, 1).show(room(), 2).admits(with_figure(room()))


def test_a_moved_camera_is_reported_after_half_a_minute_and_until_it_is_put_back():
    doorway, moved = Doorway(room()), np.roll(room(), (9, 14), (0, 1))
    assert doorway.show(moved, 25).scene.state == "known"
    assert doorway.show(moved, 10).scene.state == "changed"
    assert doorway.scene.placement(filmed(with_figure(moved)), 99, FACE) is Placement.SCENE_CHANGED
    assert doorway.show(moved, 86_400).scene.state == "changed"
    assert doorway.show(room(), 2).scene.state == "known"


def test_darkness_a_grey_night_a_visitor_and_a_passing_crowd_are_no_moved_camera():
    doorway = Doorway(room()).show(BLACK, 600).show(room(1).mean(axis=2, keepdims=True).repeat(3, 2), 600)
    doorway.show(with_figure(room(2)), 600, [FACE])
    for seed in range(3, 40):
        doorway.show(room(seed), 1)
    assert doorway.scene.state == "known"


def test_another_lamp_is_learned_and_remembered():
    doorway = Doorway(room()).show(room() * SIDE_LAMP, 60)
    assert (doorway.scene.state, len(doorway.scene.views)) == ("known", 3)
    assert doorway.admits(with_figure(room()) * SIDE_LAMP)
    assert doorway.admits(with_figure(room()))


def test_a_plain_wall_follows_a_lamp_daylight_and_the_exposure():
    warm = wall() * (0.6, 0.75, 0.85)
    assert Doorway(wall()).show(warm, 3).admits(with_figure(warm))

    doorway = Doorway(wall())
    for share in np.linspace(0, 1, 30):
        doorway.show(wall() * (1 + share * (SIDE_LAMP - 1)), 8)
    assert doorway.admits(with_figure(wall() * SIDE_LAMP))

    doorway, brighter = Doorway(wall()), np.array([0.3, 0.2, 0.15])
    assert not doorway.admits(with_figure(wall()) * (1 + brighter))
    for share in np.linspace(0, 1, 6):
        doorway.show(with_figure(wall()) * (1 + share * brighter), 0.2, [FACE])
    assert doorway.admits(with_figure(wall()) * (1 + brighter))


def test_new_furniture_becomes_part_of_the_scene_only_after_hours():
    furnished = room()
    furnished[30:150, 85:235] = room(5)[30:150, 85:235]
    doorway = Doorway(room()).show(furnished, LASTING_SECONDS * 0.9)
    assert not doorway.admits(with_figure(furnished))
    assert doorway.show(furnished, LASTING_SECONDS * 1.2).admits(with_figure(furnished))


def test_a_face_outside_the_region_is_not_stored():
    [*_, view] = Doorway(with_figure(room()), KnownScene(Finds(FACE))).scene.views
    assert not view.edges[:, 55:105, 100:140].any()
    assert np.ptp(view.colours[:, 14:26, 25:35]) == 0


def test_what_a_distant_person_hid_is_learned_once_they_leave():
    doorway = Doorway().show(with_figure(room()), 2, [(135.0, 70.0, 50.0, 56.0)])
    assert doorway.scene.state == "known"
    assert not doorway.admits(with_figure(room()))
    assert doorway.show(room(), 3).admits(with_figure(room()))


def test_a_picture_is_not_learned_in_place_of_what_a_distant_person_hid():
    doorway = Doorway().show(room(), 2, [(145.0, 90.0, 30.0, 36.0)])
    held = room()
    held[40:, 95:225] = room(1)[40:, 95:225]
    assert doorway.show(held, 60).scene.views[-1].gaps.any()
    assert not doorway.show(room(), 3).scene.views[-1].gaps.any()


def test_a_face_that_was_there_from_the_start_has_no_scene_however_small():
    watcher = Watcher(Finds((20.0, 20.0, 50.0, 50.0)), Camera())
    faces = [face for second in range(10) for face in watcher.look(filmed(room()), second * 0.6)]
    assert (watcher.scene.state, {face.position.placement for face in faces}) == (
        "known",
        {Placement.NO_SCENE},
    )


def restarted(folder, camera=None, source="0"):
    file = SceneFile(folder)
    return file, Doorway(scene=file.open(Finds(), camera or Camera(), source, 0.0))


def learned(folder, empty, camera=None):
    file, doorway = restarted(folder, camera)
    file.save_if_due(doorway.show(empty, 2).scene, 2.0)


def test_a_restart_is_no_chance_to_teach_a_picture(tmp_path):
    learned(tmp_path, room())
    doorway = restarted(tmp_path, Camera(smallest_face=60))[1]
    assert not doorway.show(room(1), 10).admits(with_figure(room(1)))
    assert doorway.admits(with_figure(room()))


def test_what_a_distant_person_hid_is_learned_after_a_restart_too(tmp_path):
    file, doorway = restarted(tmp_path)
    file.save(doorway.show(with_figure(room()), 2, [(135.0, 70.0, 50.0, 56.0)]).scene)
    assert restarted(tmp_path)[1].show(room(), 3).admits(with_figure(room()))


def test_accepting_a_view_replaces_the_scene_once_and_a_restored_setting_does_not(tmp_path):
    accepted = Camera(view_accepted=100.0)
    learned(tmp_path, room())
    learned(tmp_path, room(1), accepted)
    for camera in (accepted, Camera(), accepted):
        learned(tmp_path, room(2), camera)
        doorway = restarted(tmp_path, camera)[1]
        assert [doorway.admits(with_figure(room(seed))) for seed in range(3)] == [False, True, False]


def test_each_lamp_on_a_plain_wall_is_accepted_only_once(tmp_path):
    accepted = Camera(view_accepted=1.0)
    learned(tmp_path, wall())
    assert restarted(tmp_path)[1].show(wall() * SIDE_LAMP, 40).scene.state == "changed"
    learned(tmp_path, wall() * SIDE_LAMP, accepted)
    doorway = restarted(tmp_path, accepted)[1]
    for lit in (wall(), wall() * SIDE_LAMP, wall()):
        assert doorway.show(lit, 40).admits(with_figure(lit))


def test_another_source_or_rotation_or_a_damaged_file_starts_anew(tmp_path):
    learned(tmp_path, room())
    assert restarted(tmp_path, source="1")[1].scene.state == "unknown"
    assert restarted(tmp_path, replace(Camera(), rotation=180))[1].scene.state == "unknown"
    (tmp_path / "scene").write_bytes((tmp_path / "scene").read_bytes().replace(b"rows\x2d", b"rows\x2e"))
    assert restarted(tmp_path)[1].scene.state == "unknown"


def test_a_picture_of_another_shape_is_a_changed_view():
    doorway = Doorway(room()).show(room()[:180], 40)
    assert (doorway.scene.state, doorway.admits(room()[:180])) == ("changed", False)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 2)])
def test_an_odd_frame_is_no_fault(shape):
    picture = np.full((*shape, 3), 100.0)
    assert view_of(filmed(picture)).energy.size
    doorway = Doorway(picture).show(picture, 5)
    assert doorway.scene.placement(filmed(picture), 99, FACE) in set(Placement)


@pytest.mark.parametrize(
    ("picture", "box", "size", "light"),
    [
        (with_figure(room()), FACE, "good", "good"),
        (with_figure(room()) * 0.3, (150, 90, 30, 36), "small", "dim"),
        (with_figure(room()), (90, 10, 140, 190), "close", "good"),
        (with_figure(wall()) * 3 - 280, FACE, "good", "backlit"),
    ],
)
def test_the_installer_is_told_of_the_size_and_the_light_of_faces(picture, box, size, light):
    recent = RecentFaces()
    recent.add(1, filmed(picture), Position(box, Placement.IN_SCENE))
    assert (recent.size, recent.light) == (size, light)
