"""Everything that is measured of one face crop. It is stored, so a photo is described only once."""

from dataclasses import dataclass, field

import msgspec
import numpy as np
from numpy.typing import NDArray

from shared.vision.model_files import FeatureSet

# Texture is by far the longest array, and half precision loses nothing that matters of it.
_STORED_AS = {"shape": "<f4", "texture": "<f2", "embedding": "<f4", "outline": "<f4"}


@dataclass(frozen=True, eq=False)
class Description:
    feature_set: FeatureSet
    shape: NDArray[np.float32] = field(repr=False)  # the ASM's parameters, in standard deviations
    texture: NDArray[np.float32] = field(repr=False)
    embedding: NDArray[np.float32] | None = field(repr=False)  # SFace's, at the length that it came with
    outline: NDArray[np.float32] = field(repr=False)  # 68 × 2, in the pixels of the surroundings
    yaw: float  # degrees towards the picture's right
    fit: float  # of the ASM, from 0 to 1
    sharpness: float  # from 0 to 1
    width: int  # of the face in the frame that it came from
    liveness: float | None  # how live it looks, from 0 to 1; None where that cannot be judged
    poor_light: bool = False

    def to_bytes(self) -> bytes:
        values = dict(vars(self))
        for name, kind in _STORED_AS.items():
            if values[name] is not None:
                values[name] = values[name].astype(kind).tobytes()
        return msgspec.msgpack.encode(values, enc_hook=lambda number: number.item())

    @classmethod
    def from_bytes(cls, content: bytes) -> "Description":
        values = msgspec.msgpack.decode(content)
        for name, kind in _STORED_AS.items():
            if values[name] is not None:
                values[name] = np.frombuffer(values[name], kind).astype(np.float32)
        values["outline"] = values["outline"].reshape(-1, 2)
        return cls(**values)
