"""Rewrites SFace so that its large matrix products run on 8-bit integers, which is up to 2.5 times as fast.

This needs no sample faces. Each product reads the output of a batch normalisation, and that layer's
parameters give the mean and the spread of its output.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shared.vision.engine import operations, passes

Layer = Any  # OpenVINO's types have no usable annotations
Floats = NDArray[np.float32]

# The range that 8 bits cover, in standard deviations to each side. A wider range rounds more coarsely,
# and a narrower one clips the rare large values that tell faces apart.
_DEVIATIONS = {"Convolution": 12, "MatMul": 7}
_EXACT_PRODUCTS = 2  # every later layer would magnify the errors of the first ones


def quantize(model: Any) -> None:
    folding = passes.Manager()
    folding.register_pass(passes.ConstantFolding())  # the published file keeps its weights packed
    folding.run_passes(model)
    products = [layer for layer in model.get_ordered_ops() if layer.get_type_name() in _DEVIATIONS]
    for product in products[_EXACT_PRODUCTS:]:
        _quantize_product(product)
    model.validate_nodes_and_infer_types()


def _quantize_product(product: Layer) -> None:
    """Each input channel gets its own range. The weights and a bias then undo that scaling."""
    reader = product if product.get_type_name() == "Convolution" else _source(product, 0)  # past a reshape
    low, high, mean = _channel_statistics(_source(reader, 0), _DEVIATIONS[product.get_type_name()])
    step = np.maximum(high - low, 1e-6) / 255
    limits = (low.reshape(1, -1, 1, 1), (low + 255 * step).reshape(1, -1, 1, 1))
    levels = operations.fake_quantize(reader.input_value(0), *limits, np.float32(0), np.float32(255), 256)
    reader.input(0).replace_source_output(levels.output(0))

    stored = _source(product, 1).data
    weights = stored.reshape(len(stored), len(step), -1)  # outputs × input channels × places
    scales = np.maximum((np.maximum(weights.max(2), -weights.min(2)) * step).max(1), 1e-20) / 127
    integers = np.empty(weights.shape, np.int8)
    for output, scale in enumerate(scales):
        integers[output] = np.rint(weights[output] * (step / scale)[:, None])
    # The bias also makes the rounding errors cancel for an average input.
    bias = weights.sum(2) @ mean - scales * (integers.sum(2) @ ((mean - low) / step))

    places = (1,) * (stored.ndim - 2)
    unpacked = operations.convert(operations.constant(integers.reshape(stored.shape)), "f32")
    rescaled = operations.multiply(unpacked, scales.reshape(-1, 1, *places))
    product.input(1).replace_source_output(rescaled.output(0))
    users = product.output(0).get_target_inputs()
    corrected = operations.add(product, bias.astype(np.float32).reshape(1, -1, *places))
    for user in users:
        user.replace_source_output(corrected.output(0))


def _channel_statistics(layer: Layer, deviations: float) -> tuple[Floats, Floats, Floats]:
    """Returns each channel's least, greatest and mean output, after a batch normalisation or PReLU."""
    normalisation, slope = layer, 1.0
    if layer.get_type_name() == "PRelu":
        normalisation, slope = _source(layer, 0), _source(layer, 1).data.ravel()
    gain, centre, _, variance = (_source(normalisation, index).data.ravel() for index in (1, 2, 3, 4))
    spread = gain * np.sqrt(variance / (variance + normalisation.get_attributes()["epsilon"]))
    scores = np.linspace(-deviations, deviations, 201, dtype=np.float32)
    inputs = centre + scores[:, None] * spread
    outputs = np.where(inputs > 0, inputs, slope * inputs)
    mean = np.average(outputs, axis=0, weights=np.exp(-(scores**2) / 2))
    return np.minimum(outputs.min(0), 0), np.maximum(outputs.max(0), 0), mean


def _source(layer: Layer, index: int) -> Layer:
    return layer.input_value(index).get_node()
