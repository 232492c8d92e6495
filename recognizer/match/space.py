"""Turns descriptions into rows whose dot products, block by block, are their similarities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from recognizer.describe.description import Description
from shared.errors import Refusal
from shared.vision.model_files import FeatureSet

Rows = NDArray[np.float32]

# The first feature is the main one: it picks the candidates and gives the lead.
FEATURES: dict[FeatureSet, tuple[str, ...]] = {
    "built-in": ("texture", "shape"),
    "learned": ("learned", "texture", "shape"),
}


def unit(rows: Rows) -> Rows:
    return np.asarray(rows / np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-12)[..., None], np.float32)


def feature_values(feature: str, faces: Sequence[Description]) -> Rows:
    attribute = "embedding" if feature == "learned" else feature
    values = np.array([getattr(face, attribute) for face in faces], np.float32)
    values[~np.isfinite(values).all(axis=1)] = 0  # so that one damaged face cannot upset the others' scores
    return unit(values) if feature == "learned" else values


def quality_of(face: Description) -> float:
    """Returns the length of SFace's embedding, which is greater for a clearer face.

    Without SFace, it measures how well the ASM fits and how frontal the face is.
    """
    if face.embedding is not None:
        return float(np.linalg.norm(face.embedding)) / 16
    return face.fit * float(np.cos(np.radians(2 * face.yaw)))


@dataclass(frozen=True)
class Whitening:
    """PCA, scaled so that one person's photos vary equally in every direction. The best axes come first."""

    mean: Rows
    axes: Rows

    def transform(self, values: Rows) -> Rows:
        return (values - self.mean) @ self.axes


@dataclass(frozen=True)
class Space:
    """A row is a block of length 1 for each feature, the plain SFace embedding if any, then the quality."""

    feature_set: FeatureSet
    whitenings: Mapping[str, Whitening]

    @property
    def features(self) -> tuple[str, ...]:
        return FEATURES[self.feature_set]

    @cached_property
    def blocks(self) -> list[slice]:
        widths = [self.whitenings[feature].axes.shape[1] for feature in self.features]
        if self.feature_set == "learned":
            widths.append(len(self.whitenings["learned"].mean))
        edges = np.cumsum([0, *widths]).tolist()
        return list(map(slice, edges[:-1], edges[1:]))

    @property
    def plain_block(self) -> int:
        """The block that has fixed thresholds: SFace's unchanged embedding, or else the texture."""
        return len(self.blocks) - 1 if self.feature_set == "learned" else 0

    @property
    def width(self) -> int:
        return int(self.blocks[-1].stop) + 1

    def project(self, faces: Sequence[Description]) -> Rows:
        if not faces:
            return np.zeros((0, self.width), np.float32)
        if any(face.feature_set != self.feature_set for face in faces):
            raise Refusal(f"a face was read with other features than the model's ({self.feature_set})")
        values = {feature: feature_values(feature, faces) for feature in self.features}
        blocks = [unit(self.whitenings[feature].transform(values[feature])) for feature in self.features]
        if self.feature_set == "learned":
            blocks.append(values["learned"])
        quality = np.array([[quality_of(face)] for face in faces], np.float32)
        quality[~np.isfinite(quality)] = 0
        return np.concatenate([*blocks, quality], axis=1)

    def project_plain(self, faces: Sequence[Description]) -> Rows:
        """Gives the plain block alone, for a fraction of the work."""
        if self.feature_set == "learned":
            return feature_values("learned", faces)
        return unit(self.whitenings["texture"].transform(feature_values("texture", faces)))

    def normalised(self, rows: Rows) -> Rows:
        """Brings sums of rows back to blocks of length 1."""
        return np.concatenate([*(unit(rows[..., block]) for block in self.blocks), rows[..., -1:]], axis=-1)

    def template(self, rows: Rows) -> Rows:
        return self.normalised(rows.mean(axis=0))

    def similarities(self, first: Rows, second: Rows) -> Rows:
        """Returns a cosine for each block, along the last axis."""
        starts = [block.start for block in self.blocks]
        return np.add.reduceat((first * second)[..., :-1], starts, axis=-1)

    def plain(self, rows: Rows) -> Rows:
        return rows[..., self.blocks[self.plain_block]]
