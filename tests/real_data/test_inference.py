import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from shared.vision.inference import open_network
from shared.vision.model_files import find_models
from shared.vision.read import files_under, read_photo

EMBED = """
import pathlib, sys
attempts = []
def forbid(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request", "os.fork", "subprocess.Popen"):
        attempts.append(event)
        raise OSError("forbidden in this test")
sys.addaudithook(forbid)
import numpy
from shared.vision.inference import open_network
network = open_network(pathlib.Path(sys.argv[1]), "data", 112, quantized=True)
print(network(numpy.full((112, 112, 3), 90, numpy.uint8)).tolist())
loaded = [name for name, module in sys.modules.items() if module]
assert not [name for name in loaded if "telemetry" in name or ".ovc" in name] + attempts
"""


@pytest.fixture(scope="module")
def models(models_folder):
    return find_models(models_folder)


@pytest.fixture(scope="module")
def faces(data, models):
    """Studio and webcam faces, aligned by OpenCV's own code."""
    aligner = cv2.FaceRecognizerSF.create(str(models.sface), "")
    aligned = []
    for file in files_under([data / "london"])[::17] + files_under([data / "door/enroll"]):
        photo = read_photo(file)
        found = cv2.FaceDetectorYN.create(str(models.yunet), "", photo.shape[1::-1], 0.6).detect(photo)[1]
        aligned.append(aligner.alignCrop(photo, max(found, key=lambda face: face[2])))
    return aligned


def by_opencv(path, input_name, pictures):
    network = cv2.dnn.readNet(str(path))
    for picture in pictures:
        network.setInput(cv2.dnn.blobFromImage(picture), input_name)
        yield network.forward().ravel().copy()


def embedded_with_home(models, home):
    environment = {**os.environ, "HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    return subprocess.check_output([sys.executable, "-c", EMBED, models.sface], env=environment, text=True)


def test_sface_in_8_bits_gives_the_embeddings_of_the_published_model(models, faces):
    pictures = [cv2.cvtColor(face, cv2.COLOR_BGR2RGB) for face in faces]
    ours = np.array(list(map(open_network(models.sface, "data", 112, quantized=True), pictures)))
    theirs = np.array(list(by_opencv(models.sface, "data", pictures)))
    lengths = np.linalg.norm(ours, axis=1), np.linalg.norm(theirs, axis=1)
    cosines = (ours * theirs).sum(axis=1) / lengths[0] / lengths[1]
    assert cosines.min() > 0.99
    assert cosines.mean() > 0.997
    assert lengths[0] == pytest.approx(lengths[1], rel=0.03)


def test_several_threads_get_exactly_the_results_of_one(models, faces):
    network = open_network(models.sface, "data", 112, quantized=True)
    with ThreadPoolExecutor(3) as threads:
        assert np.array_equal(list(threads.map(network, faces)), list(map(network, faces)))


def test_minifasnet_gives_the_outputs_that_opencv_computes(models, faces):
    pictures = [cv2.resize(face, (80, 80)) for face in faces]
    network = open_network(models.minifasnet, "input", 80)
    for picture, expected in zip(pictures, by_opencv(models.minifasnet, "input", pictures), strict=True):
        assert network(picture) == pytest.approx(expected, abs=0.005)


def test_no_usage_is_reported_and_a_damaged_or_unwritable_cache_changes_no_result(models, tmp_path):
    first = embedded_with_home(models, tmp_path)
    [kept] = [file for file in tmp_path.rglob("*") if file.is_file()]
    sound = kept.read_bytes()
    kept.write_bytes(sound[:2_000_000] + bytes(500_000) + sound[2_500_000:])
    assert embedded_with_home(models, tmp_path) == first
    assert embedded_with_home(models, kept) == first  # no folder can be made under a file


def test_a_camera_node_does_not_load_the_engine(models_folder):
    code = """
import pathlib, sys
import camera_node.service
from shared.vision.detect import open_detector
from shared.vision.model_files import find_models
open_detector(find_models(pathlib.Path(sys.argv[1])))
print("openvino" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code, models_folder], text=True) == "False\n"
