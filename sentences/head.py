"""The classifier: kernel ridge regression over the sentence model's output and the wording.

Fitting is one matrix inversion, with no seed and no epochs. The inverse also gives the score that
each example would get from a head fitted without it, which sets the thresholds for any model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sentences import features
from sentences.concerns import SENSITIVE, Concern
from sentences.encoder import Vector

CLASSES: tuple[Concern | None, ...] = (None, *Concern)


@dataclass(frozen=True)
class Recipe:
    version: int = 1  # Raise it when the features or the fitting change, so that heads refit.
    dimensions: int = 128
    sharpness: float = 2.0
    ridge: float = 0.1
    cue_weight: float = 0.3
    wording_weight: float = 0.25
    caution: float = 0.06  # Added to sensitive classes' scores, where a miss costs the most.
    # The shares of harmless examples, many of them written to mislead, that each threshold stops.
    doubted_share: float = 0.13
    refused_share: float = 0.01


RECIPE = Recipe()


@dataclass(frozen=True)
class Sample:
    views: Vector
    wording: NDArray[np.intp]


@dataclass(frozen=True)
class Head:
    centre: Vector
    projection: Vector
    points: Vector
    point_weights: Vector
    rarity: Vector
    wording_weights: Vector
    bias: Vector
    thresholds: Vector  # The margins from which a concern is doubtful, and clear.

    def scores(self, sample: Sample) -> Vector:
        """A score for each of CLASSES: near 1 for the sentence's own class, near 0 for others."""
        point = _point(_flatten(sample.views, self.centre) @ self.projection, sample.wording)
        words = _unit(self.rarity[sample.wording])
        return (
            _closeness(self.points @ point) @ self.point_weights
            + words @ self.wording_weights[sample.wording]
            + self.bias
        )


def fit(samples: Sequence[Sample], labels: Sequence[Concern | None]) -> tuple[Head, Vector]:
    """The head, and each sample's leave-one-out scores."""
    views = np.stack([sample.views for sample in samples])
    centre = views.mean(axis=0)
    flat = _flatten(views, centre)
    projection = np.linalg.eigh(flat.T @ flat).eigenvectors[:, -RECIPE.dimensions :]
    points = np.stack(
        [
            _point(row, sample.wording)
            for row, sample in zip(flat @ projection, samples, strict=True)
        ]
    )
    words, rarity = _weigh_words(samples)

    kernel = _closeness(points @ points.T) + RECIPE.wording_weight * (words @ words.T) + 1
    kernel[np.diag_indices_from(kernel)] += RECIPE.ridge
    inverse = np.linalg.inv(kernel)
    targets = np.eye(len(CLASSES), dtype=np.float32)[[CLASSES.index(label) for label in labels]]
    weights = inverse @ targets
    caution = np.array([RECIPE.caution * (one in SENSITIVE) for one in CLASSES], dtype=np.float32)
    left_out = targets - weights / inverse.diagonal()[:, None] + caution

    harmless = margin(left_out[targets[:, 0] == 1])
    head = Head(
        centre=centre,
        projection=projection,
        points=points,
        point_weights=weights,
        rarity=rarity,
        wording_weights=RECIPE.wording_weight * (words.T @ weights),
        bias=weights.sum(axis=0) + caution,
        thresholds=np.quantile(harmless, [1 - RECIPE.doubted_share, 1 - RECIPE.refused_share]),
    )
    return head, left_out


def margin(scores: Vector) -> Vector:
    """How far the likeliest concern leads "harmless"."""
    return scores[..., 1:].max(axis=-1) - scores[..., 0]


def _weigh_words(samples: Sequence[Sample]) -> tuple[Vector, Vector]:
    present = np.zeros((len(samples), features.BUCKETS), dtype=np.float32)
    for row, sample in zip(present, samples, strict=True):
        row[sample.wording] = 1
    rarity = np.sqrt(np.log((len(samples) + 2) / (present.sum(axis=0) + 1)))
    return _unit(present * rarity), rarity


def _flatten(views: Vector, centre: Vector) -> Vector:
    scaled = _unit(views - centre)
    scaled[..., 0, :] *= np.sqrt(2)  # The mean counts double.
    return _unit(scaled.reshape(*views.shape[:-2], -1))


def _point(meaning: Vector, wording: NDArray[np.intp]) -> Vector:
    cues = np.zeros(len(features.CUE_BUCKETS), dtype=np.float32)
    cues[wording[wording < len(cues)]] = RECIPE.cue_weight
    return _unit(np.concatenate([meaning, cues]))


def _closeness(cosines: Vector) -> Vector:
    return np.exp(RECIPE.sharpness * (cosines - 1))


def _unit(vectors: Vector) -> Vector:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
