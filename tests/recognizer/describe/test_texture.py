import numpy as np
from scipy.spatial import Delaunay

from recognizer.describe.asm import shipped_asm
from recognizer.describe.texture import MESH, TextureReader, corner_places


def test_the_stored_mesh_covers_the_mean_shape_once():
    corners = corner_places(shipped_asm().shapes.mean)

    def area(triangles):
        return np.abs(np.linalg.det(corners[triangles[:, 1:]] - corners[triangles[:, :1]])).sum()

    stored, computed = np.loadtxt(MESH, int), Delaunay(corners).simplices
    assert len(stored) == len(computed)
    assert np.isclose(area(stored), area(computed))


def test_a_face_of_the_mean_shape_is_warped_without_distortion():
    asm = shipped_asm()
    ramp = np.tile(np.arange(144, dtype=np.uint8), (144, 1))
    steps = np.diff(TextureReader(asm.shapes.mean).warp(ramp, asm.in_box)[20:60, 15:55], axis=1)
    assert steps.min() > 0
    assert np.ptp(steps) < 0.1
