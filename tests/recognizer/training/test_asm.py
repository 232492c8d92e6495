import numpy as np
import pytest

from recognizer.describe.asm import Asm, shipped_asm
from recognizer.evaluation.orl import orl_photo
from recognizer.training.asm import fit_asm, fit_shapes
from recognizer.training.asm_faces import MarkedFace, fit_error, marked_faces
from shared.errors import Refusal
from shared.vision.crop import equalized_face
from shared.vision.detect import open_detector


def test_the_modes_that_made_some_shapes_are_found_again_whatever_their_pose():
    random, known = np.random.default_rng(0), shipped_asm().shapes
    weights = random.normal(0, [0.3, 0.1], (500, 2))
    poses = random.uniform(30, 60, (500, 1)) * np.exp(1j * random.uniform(-1, 1, (500, 1)))
    found = fit_shapes((known.mean + weights @ known.modes[:2]) * poses + 70)
    assert found.deviations == pytest.approx(weights.std(axis=0), rel=0.03)
    assert np.abs((found.modes @ known.modes[:2].conj().T).real) == pytest.approx(np.eye(2), abs=0.05)


def test_a_saved_model_fits_faces_that_it_never_saw(tmp_path):
    greys = [equalized_face(orl_photo(person, 2), (0, 16, 92, 92)) for person in range(1, 41)]
    faces = [MarkedFace(grey, shipped_asm().fit(grey).shape) for grey in greys]
    fit_asm(faces[:30]).save(tmp_path / "asm.npz")
    asm = Asm.load(tmp_path / "asm.npz")
    unfitted = [np.abs(asm.in_box - f.shape)[17:].mean() / abs(f.shape[45] - f.shape[36]) for f in faces[30:]]
    assert np.mean([fit_error(asm, face) for face in faces[30:]]) < 0.5 * np.mean(unfitted)


def test_a_table_with_too_few_points_or_faces_is_refused(tmp_path):
    (tmp_path / "points.csv").write_text("file,x0,y0\na.jpg,1,2\n")
    with pytest.raises(Refusal, match="x67,y67"):
        list(marked_faces(tmp_path / "points.csv", open_detector(None)))
    with pytest.raises(Refusal, match="at least 20"):
        fit_asm([])
