"""The fitted step: a space in which what varies within a class, or between copies of a tile, counts little."""

from dataclasses import dataclass

import numpy as np

from texview.descriptors.declaration import Embedding
from texview.ops.pixels import Floats, Indices
from texview.ops.pool import checkpoint

_IMAGINED_TILES = 3
"""Added to the degrees of freedom within classes, so that with few tiles the copies count for more."""


@dataclass(frozen=True)
class Discriminant:
    """Regularized linear discriminant analysis that keeps some other directions, then evens out lengths."""

    copy_weights: tuple[float, ...]
    """How much the change from a tile to each of its copies counts, beside the variation within classes."""
    least_variance: float
    """Added for each feature, so that none decides alone by having been constant in training."""
    shrinkage: float = 0.4
    half_gain_ratio: float = 3.0
    """A direction whose classes differ by this many times their own variance keeps half its squared length."""
    other_directions: int = 32
    other_gain: float = 0.3
    evening: float = 0.75
    """The power of its length by which each point is divided: 1 would leave only its direction."""

    def fit(self, features: Floats, labels: Indices, photos: Indices) -> Embedding:
        """`features` is (tiles, 1 + copies, d). The result has at most classes − 1 + `other_directions` axes."""
        own = features[:, 0]
        _, classes = np.unique(labels, return_inverse=True)
        means = np.array(
            [own[classes == number].mean(axis=0, dtype=float) for number in range(classes.max() + 1)]
        )
        center = means.mean(axis=0)
        whitening = self._whitening(features, means, classes)
        checkpoint()
        variances, axes = _principal_axes((means - center) @ whitening, len(means) - 1)
        gains = np.sqrt(variances / (variances + self.half_gain_ratio))
        gains = self.other_gain + (1 - self.other_gain) * gains / gains.max(initial=1e-30)

        # What the class means do not span still tells apart the looks within a class, and strangers.
        enough = len(own) - len(means) >= self.other_directions
        rows = own[:: 1 + len(own) // 2000] if enough else features.reshape(-1, own.shape[1])
        rest = (rows - center) @ whitening
        _, other_axes = _principal_axes(rest - rest @ axes @ axes.T, self.other_directions)
        projection = whitening @ np.hstack([axes * gains, other_axes * self.other_gain])
        if not projection.size:  # All the training tiles are alike.
            projection = np.zeros((len(center), 1))

        def embed(rows: Floats) -> Floats:
            points = (rows - center) @ projection
            lengths = np.linalg.norm(points, axis=1, keepdims=True)
            evened: Floats = points / (lengths + 1e-6) ** self.evening
            return evened.astype(np.float32)

        return embed

    def _whitening(self, features: Floats, means: Floats, classes: Indices) -> Floats:
        """(d, d): turns the covariance of the changes to ignore into the identity."""
        own = features[:, 0]
        scatter = _products(own - means.astype(own.dtype)[classes]) / (
            len(own) - len(means) + _IMAGINED_TILES
        )
        for number, weight in enumerate(self.copy_weights, 1):
            checkpoint()
            scatter += _products(features[:, number] - own) * (weight / len(own))
        # Features that separate the classes by themselves are shrunk less than the many that are noise.
        within, between = scatter.diagonal() + self.least_variance, means.var(axis=0)
        merit = np.sqrt(between / within + 0.1)
        ridge = self.shrinkage * scatter.diagonal() * np.exp(np.log(merit).mean()) / merit
        # The share of the trace outweighs float32 rounding, which could leave the matrix indefinite.
        scatter += np.diag(ridge + self.least_variance + 1e-7 * scatter.trace())
        return np.linalg.inv(np.linalg.cholesky(scatter)).T


def _products(rows: Floats) -> Floats:
    return (rows.T @ rows).astype(float)


def _principal_axes(rows: Floats, count: int) -> tuple[Floats, Floats]:
    """The mean squares of `rows` along their first `count` axes, and those as columns; fewer if rank is lower."""
    wide = len(rows) < rows.shape[1]
    squares, vectors = np.linalg.eigh(rows @ rows.T if wide else rows.T @ rows)
    kept = np.flatnonzero(squares > 1e-6)[::-1][:count]
    axes = rows.T @ vectors[:, kept] / np.sqrt(squares[kept]) if wide else vectors[:, kept]
    return squares[kept] / len(rows), axes
