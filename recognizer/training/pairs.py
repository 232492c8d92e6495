"""The pair values that a network learns from. They are similarities only: no face can be had from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recognizer.match.model import FITTED
from recognizer.match.space import Rows
from shared.vision.model_files import FeatureSet


@dataclass(frozen=True)
class Pairs:
    """Each pair is a probe and its best candidate."""

    inputs: Rows  # (pairs, inputs)
    same: NDArray[np.bool_]  # whether they are one person
    weights: Rows  # easy pairs are thinned out, and each stands for this many
    site_size: NDArray[np.int16]  # for a stranger who counts towards the tail, the people enrolled; else 0

    @classmethod
    def of(cls, inputs: Rows, same: NDArray[np.bool_], weight: float = 1.0, site_size: int = 0) -> "Pairs":
        count = len(inputs)
        return cls(inputs, same, np.full(count, weight, np.float32), np.full(count, site_size, np.int16))

    @classmethod
    def joined(cls, parts: Sequence["Pairs"]) -> "Pairs":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = vars(self) | {"inputs": self.inputs.astype(np.float16)}
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Pairs":
        with np.load(path) as arrays:
            return cls(**dict(arrays) | {"inputs": arrays["inputs"].astype(np.float32)})


def shipped_pairs(feature_set: FeatureSet) -> Pairs:
    return Pairs.load(FITTED / f"{feature_set}-pairs.npz")
