"""Runs an ONNX file on one thread: with OpenVINO if the `fast` extra is installed, else with OpenCV."""

import functools
import importlib.util
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from shared.parallel import cores
from shared.vision.model_pool import ModelPool
from shared.vision.read import Picture

Engine = Literal["opencv", "openvino"]
Network = Callable[[Picture], NDArray[np.float32]]
_Copy = Callable[[cv2.typing.MatLike], object]

_OPENING = threading.Lock()


def engine() -> Engine:
    """FACEGATE_ENGINE=opencv chooses OpenCV even where OpenVINO is installed."""
    if os.environ.get("FACEGATE_ENGINE") == "opencv" or importlib.util.find_spec("openvino") is None:
        return "opencv"
    return "openvino"


def open_network(path: Path, input_name: str, side: int, exact: bool = False) -> Network:
    """A function from a picture, `side` pixels square, to the network's output. Any thread may call it.

    Unless `exact`, OpenVINO may compute in 16 bits where the processor is faster that way.
    """
    with _OPENING:
        copies = _copies_of(path, input_name, side, exact, engine())

    def run(picture: Picture) -> NDArray[np.float32]:
        blob = cv2.dnn.blobFromImage(picture)
        with copies.borrowed() as copy:
            return np.array(copy(blob), np.float32).ravel()

    return run


@functools.cache
def _copies_of(path: Path, input_name: str, side: int, exact: bool, engine: Engine) -> ModelPool[_Copy]:
    """For the whole process, since each copy of SFace costs 60 MB on OpenCV and 100 MB on OpenVINO."""

    def make() -> _Copy:
        copy = (
            _on_openvino(path, input_name, side, exact)
            if engine == "openvino"
            else _on_opencv(path, input_name)
        )
        copy(np.zeros((1, 3, side, side), np.float32))  # the first run is slow, and should not be a visitor's
        return copy

    return ModelPool(make, cores())


def _on_opencv(path: Path, input_name: str) -> _Copy:
    network = cv2.dnn.readNet(str(path))

    def run(blob: cv2.typing.MatLike) -> object:
        network.setInput(blob, input_name)
        return network.forward()

    return run


def _on_openvino(path: Path, input_name: str, side: int, exact: bool) -> _Copy:
    """Do not give one copy several streams instead: OpenVINO 2026.5 then returns wrong embeddings."""
    # OpenVINO reports usage while importing its model converter, and carries on if that import fails.
    for reporter in ("openvino.tools.ovc", "openvino_telemetry"):
        sys.modules[reporter] = None  # type: ignore[assignment]
    import openvino

    core = openvino.Core()
    model = core.read_model(path)
    model.reshape({input_name: [1, 3, side, side]})
    settings: dict[str, object] = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
    if exact:
        settings["INFERENCE_PRECISION_HINT"] = "f32"
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda blob: request.infer({input_name: blob})[0]
