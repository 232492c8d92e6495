"""Everything that training fits, kept as plain arrays."""

import io
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast
from zipfile import BadZipFile

import numpy as np

from recognizer.match.omega import StrangerTail
from recognizer.match.scorer import Scorer
from recognizer.match.space import FEATURES, Space, Whitening
from recognizer.methods.networks import NETWORKS
from shared.errors import Refusal
from shared.methods import Method
from shared.vision.model_files import FeatureSet

FITTED = Path(__file__).parents[1] / "fitted"


@dataclass(frozen=True, eq=False)
class Model:
    space: Space
    method: Method
    scorer: Scorer
    tail: StrangerTail
    vouched: frozenset[int] = frozenset()
    """The confirmed captures that have passed the gate. No others join a template."""
    studied: frozenset[int] = frozenset()
    """The samples that it was trained on, which cannot serve to test it."""

    @property
    def feature_set(self) -> FeatureSet:
        return self.space.feature_set

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {
            "feature_set": self.feature_set,
            "method": self.method,
            "limits": self.scorer.limits,
            "vouched": np.array(sorted(self.vouched), np.int64),
            "studied": np.array(sorted(self.studied), np.int64),
            **{f"tail.{name}": value for name, value in vars(self.tail).items()},
            **{f"network.{name}": value for name, value in self.scorer.network.to_arrays().items()},
        }
        for feature, whitening in self.space.whitenings.items():
            arrays |= {
                f"{feature}.mean": whitening.mean,
                f"{feature}.axes": whitening.axes.astype(np.float16),
            }
        content = io.BytesIO()
        np.savez_compressed(content, allow_pickle=False, **arrays)
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        try:
            return cls._from_arrays(dict(np.load(io.BytesIO(content), allow_pickle=False)))
        except (BadZipFile, EOFError, KeyError, ValueError, zlib.error) as error:
            raise Refusal(
                "the stored model is damaged: `facegate rollback` returns to the last one"
            ) from error

    @classmethod
    def _from_arrays(cls, arrays: dict[str, Any]) -> "Model":
        def part(prefix: str) -> dict[str, Any]:
            return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}

        feature_set, method = (
            cast(FeatureSet, str(arrays["feature_set"])),
            cast(Method, str(arrays["method"])),
        )
        whitenings = {
            feature: Whitening(arrays[f"{feature}.mean"], arrays[f"{feature}.axes"].astype(np.float32))
            for feature in FEATURES[feature_set]
        }
        return cls(
            Space(feature_set, whitenings),
            method,
            Scorer(NETWORKS[method].from_arrays(part("network.")), arrays["limits"]),
            StrangerTail(**part("tail.")),
            frozenset(arrays["vouched"].tolist()),
            frozenset(arrays["studied"].tolist()),
        )


@cache
def shipped_model(feature_set: FeatureSet) -> Model:
    return Model.from_bytes((FITTED / f"{feature_set}-model.npz").read_bytes())
