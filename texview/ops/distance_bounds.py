"""Quick float32 lower bounds on the distances between two sets of rows.

Each bound allows for its own rounding, so a row that it rules out cannot be among the nearest.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from texview.ops.compiled import Array, at, fused_kernel

_ROUNDING = 2.0**-24
_PANEL = 256
"""Training rows that stay in the cache while a block of queries passes over them."""


class Bounds(NamedTuple):
    """distance(i, j) ≥ per_query[i] + per_training[j] + gain · scores(rows)[i − rows.start, j]."""

    scores: Callable[[slice], Array]
    gain: float
    per_query: Array
    per_training: Array


def product_bounds(left: Array, right: Array, gain: float, per_query: Array, per_training: Array) -> Bounds:
    """For a distance of the form per_query[i] + per_training[j] + gain · left[i] · right[j]."""
    # Rounding grows with the lengths of the two vectors, so multiply only what differs from the mean.
    left_mean, right_mean = left.mean(axis=0), right.mean(axis=0)
    a, a_scale = _shrunk(left, left_mean)
    b, b_scale = _shrunk(right, right_mean)
    a_squares, b_squares = (np.einsum("ij,ij->i", rows, rows).astype(np.float64) + 1e-30 for rows in (a, b))
    balance = np.sqrt(np.median(b_squares) / np.median(a_squares))
    error = (left.shape[1] + 8) * _ROUNDING * abs(gain) * a_scale * b_scale

    def side(own: Array, cross: Array, squares: Array) -> Array:
        return np.asarray(own + gain * cross - error * squares - 1e-12 * (np.abs(own) + np.abs(gain * cross)))

    return Bounds(
        lambda rows: a[rows] @ b.T,
        gain * a_scale * b_scale,
        side(per_query, left @ right_mean - left_mean @ right_mean, a_squares * balance),
        side(per_training, right @ left_mean, b_squares / balance),
    )


def chi2_bounds(queries: Array, training: Array) -> Bounds:
    """½ Σ (x−y)²/(x+y) = ½ Σx + ½ Σy − 2 Σ 1/(1/x + 1/y), where only the query's nonzero x count."""
    scale = float(max(queries.max(), training.max())) or 1.0
    features = queries.shape[1]
    # Raising tiny values keeps a product of four reciprocals finite, and only lowers the bound.
    floor = 2.0**-30

    def reciprocals(rows: Array) -> Array:
        return np.reciprocal(np.maximum(rows / scale, floor), dtype=np.float32)

    panels = _panels(training, reciprocals)

    def scores(rows: slice) -> Array:
        return _scores(_harmonic_sums, reciprocals(queries[rows]), queries[rows] > 0, panels)

    share = 0.5 - 2 * (features / 4 + 16) * _ROUNDING
    return Bounds(
        scores,
        -2 * scale,
        share * queries.sum(axis=1, dtype=np.float64) - 4 * features * floor * scale,
        0.5 * training.sum(axis=1, dtype=np.float64),
    )


def l1_bounds(queries: Array, training: Array) -> Bounds:
    """Σ |x−y| = Σ |y| + Σ (|x−y| − |y|), where only the query's nonzero x count."""
    scale = float(max(queries.max(), -queries.min(), training.max(), -training.min())) or 1.0
    error = (queries.shape[1] + 8) * _ROUNDING
    panels = _panels(training, lambda rows: rows / scale)

    def scores(rows: slice) -> Array:
        return _scores(_excess_sums, (queries[rows] / scale).astype(np.float32), queries[rows] != 0, panels)

    query_sizes, training_sizes = (np.abs(rows).sum(axis=1, dtype=np.float64) for rows in (queries, training))
    return Bounds(scores, scale, -error * query_sizes - 1e-30 * scale, (1 - 8 * _ROUNDING) * training_sizes)


def _shrunk(rows: Array, mean: Array) -> tuple[Array, float]:
    """`rows` − `mean` in float32, divided by a scale that keeps its products finite; and that scale."""
    centered = rows - mean
    scale = float(max(centered.max(), -centered.min())) or 1.0
    return np.multiply(centered, 1 / scale, out=np.empty(rows.shape, np.float32), casting="same_kind"), scale


def _panels(training: Array, convert: Callable[[Array], Array]) -> Array:
    """The converted training rows as (panel, feature, row within the panel), filled up with ones."""
    count = -(-len(training) // _PANEL)
    width = -(-len(training) // (32 * count)) * 32
    panels = np.ones((count, training.shape[1], width), np.float32)
    for index, panel in enumerate(panels):
        rows = training[index * width : (index + 1) * width]
        panel[:, : len(rows)] = convert(rows).T
    return panels


def _scores(add: Callable[..., None], queries: Array, present: Array, panels: Array) -> Array:
    scores = np.zeros((len(queries), len(panels) * panels.shape[2]), np.float32)
    features = np.flatnonzero(present) % present.shape[1]
    ends = np.concatenate([[0], np.cumsum(np.count_nonzero(present, axis=1))])
    add(queries[present], features, ends, panels, scores)
    return scores


@fused_kernel
def _harmonic_sums(values: Array, features: Array, ends: Array, panels: Array, scores: Array) -> None:
    width = panels.shape[2]
    for panel in range(len(panels)):
        for query in range(len(scores)):
            rest = ends[query + 1] - (ends[query + 1] - ends[query]) % 4
            # Division is the slow step, so four fractions share one.
            for n in range(ends[query], rest, 4):
                x0, x1, x2, x3 = values[n], values[n + 1], values[n + 2], values[n + 3]
                f0, f1, f2, f3 = (
                    at(features[n]),
                    at(features[n + 1]),
                    at(features[n + 2]),
                    at(features[n + 3]),
                )
                for j in range(width):
                    a, b = x0 + panels[panel, f0, j], x1 + panels[panel, f1, j]
                    c, d = x2 + panels[panel, f2, j], x3 + panels[panel, f3, j]
                    ab, cd = a * b, c * d
                    scores[query, at(panel * width + j)] += ((a + b) * cd + (c + d) * ab) / (ab * cd)
            for n in range(rest, ends[query + 1]):
                x0, f0 = values[n], at(features[n])
                for j in range(width):
                    scores[query, at(panel * width + j)] += np.float32(1) / (x0 + panels[panel, f0, j])


@fused_kernel
def _excess_sums(values: Array, features: Array, ends: Array, panels: Array, scores: Array) -> None:
    width = panels.shape[2]
    for panel in range(len(panels)):
        for query in range(len(scores)):
            for n in range(ends[query], ends[query + 1]):
                x, feature = values[n], at(features[n])
                for j in range(width):
                    y = panels[panel, feature, j]
                    scores[query, at(panel * width + j)] += abs(x - y) - abs(y)
