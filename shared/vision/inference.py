"""Runs an ONNX file with OpenVINO, on one thread for each caller."""

import functools
import hashlib
import io
import queue
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from shared.home import write_private
from shared.parallel import cores
from shared.vision import quantize
from shared.vision.engine import openvino, preprocess
from shared.vision.picture import Picture

# Never 16 bits: they would make a face's scores depend on the processor.
_SETTINGS = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": "f32"}
# With AVX-512, OpenVINO's first choice of kernels applies PReLU slowly, and these take a quarter less time.
# A processor that cannot run them gets OpenVINO's own choice.
_KERNELS = "cpu:brgconv_avx512_amx_1x1,cpu:jit_avx512_1x1,cpu:jit_avx512_dw,cpu:jit_avx512"
_DIGEST_BYTES = 32
_OPENING = threading.Lock()


class CompiledNetwork:
    """Takes a square picture and gives the network's output. Any thread may call it."""

    def __init__(self, compiled: NDArray[np.uint8]) -> None:
        # Given a tensor, OpenVINO reads the weights in place and makes no copy.
        self._compiled = openvino.Tensor(compiled, shared_memory=True)
        self._turns = threading.Semaphore(cores())
        self._idle: queue.LifoQueue[Any] = queue.LifoQueue()
        self._idle.put(self._new_request())

    def __call__(self, picture: Picture) -> NDArray[np.float32]:
        with self._turns:
            try:
                request = self._idle.get_nowait()
            except queue.Empty:
                request = self._new_request()
            request.input_tensors[0].data[0] = picture
            request.infer(share_outputs=True)
            output = np.array(request.output_tensors[0].data, np.float32).ravel()
            self._idle.put(request)
        return output

    def _new_request(self) -> Any:
        """Loads a further copy of the model. OpenVINO 2026.5 gives wrong results when streams share one."""
        return _core().import_model(self._compiled, "CPU", _SETTINGS).create_infer_request()


def open_network(path: Path, input_name: str, side: int, quantized: bool = False) -> CompiledNetwork:
    """Gives every caller in the process the same network."""
    with _OPENING:
        return _network(path, input_name, side, quantized)


@functools.cache
def _network(path: Path, input_name: str, side: int, quantized: bool) -> CompiledNetwork:
    """Compiling takes time and memory, so the result is kept in the user's cache folder."""
    recipe = hashlib.sha256(repr((side, quantized, openvino.__version__, _processor())).encode())
    for ingredient in (path, Path(__file__), Path(quantize.__file__)):
        recipe.update(ingredient.read_bytes())
    kept = platformdirs.user_cache_path("facegate", appauthor=False) / f"{recipe.hexdigest()[:32]}.compiled"
    with suppress(OSError), kept.open("rb") as file:
        digest, compiled = file.read(_DIGEST_BYTES), np.fromfile(file, np.uint8)
        # A damaged model would still run, and give wrong scores.
        if hashlib.sha256(compiled.data).digest() == digest:
            return CompiledNetwork(compiled)
    content = _compile(path, input_name, side, quantized)
    with suppress(OSError):
        kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(kept, hashlib.sha256(content).digest() + content)
    return CompiledNetwork(np.frombuffer(content, np.uint8).copy())


def _compile(path: Path, input_name: str, side: int, quantized: bool) -> bytes:
    model = _core().read_model(path)
    model.reshape({input_name: [1, 3, side, side]})
    if quantized:
        quantize.quantize(model)
    for layer in model.get_ops():
        if layer.get_type_name() in ("Convolution", "GroupConvolution"):
            layer.get_rt_info()["PrimitivesPriority"] = _KERNELS
    # SFace's file lists its weights as inputs too.
    model = openvino.Model(model.get_results(), [model.input(input_name).get_node()])
    steps = preprocess.PrePostProcessor(model)
    steps.input().tensor().set_element_type(openvino.Type.u8).set_layout(openvino.Layout("NHWC"))
    steps.input().model().set_layout(openvino.Layout("NCHW"))
    exported = io.BytesIO()
    _core().compile_model(steps.build(), "CPU", _SETTINGS).export_model(exported)
    return exported.getvalue()


@functools.cache
def _core() -> Any:
    return openvino.Core()


def _processor() -> list[object]:
    return [_core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
