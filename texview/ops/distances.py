"""Nearest neighbors. A quick bound rules out most rows, and the rest are measured in float64."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texview.errors import TexviewError
from texview.ops.checks import one_of, whole_number
from texview.ops.compiled import Array, at, flat, kernel, summing_kernel
from texview.ops.distance_bounds import Bounds, chi2_bounds, l1_bounds, product_bounds
from texview.ops.pixels import Indices
from texview.ops.pool import checkpoint, parallel_map, thread_count
from texview.ops.strips import map_strips

DISTANCES = ("chi2", "kl", "generalized-kl", "l1", "euclidean")
_CHI2, _KL, _GENERALIZED_KL, _L1, _EUCLIDEAN = range(5)

_KL_FLOOR = 1e-12
_BLOCK_TERMS = 1 << 27  # a few tens of milliseconds, between two chances to cancel
_BLOCK_ROWS = 256


def nearest(
    queries: ArrayLike,
    training: ArrayLike,
    distance: str = "chi2",
    k: int = 1,
    *,
    query_folds: ArrayLike | None = None,
    training_folds: ArrayLike | None = None,
) -> tuple[Indices, NDArray[np.float64]]:
    """The indices and distances of each query's `k` nearest training rows, each (len(queries), k).

    Equal distances go to the earlier row. A training row in the query's own fold is left out, and where
    fewer than `k` remain, the index is −1 and the distance infinite.

    `chi2` is ½ Σ (x−y)²/(x+y). `kl` is Σ p log₂(p/q), p the query, after scaling each row to sum 1 (a row
    of zeros is uniform) and adding 1e-12. `generalized-kl` is Σ p ln(p/q) − p + q, with only the 1e-12.
    """
    kind = DISTANCES.index(one_of("distance", distance, DISTANCES))
    k = whole_number("k", k, 1)
    left, right = _table("queries", queries), _table("training", training)
    if left.shape[1] != right.shape[1]:
        raise TexviewError(f"queries have {left.shape[1]} features but training has {right.shape[1]}.")
    own_fold, folds = _folds(query_folds, training_folds, len(left), len(right))
    indices, distances = np.full((len(left), k), -1, np.intp), np.full((len(left), k), np.inf)
    if not len(left) or not len(right):
        return indices, distances

    used = _used_columns("training", right, distance)
    if left is right:
        y, log_y = x, log_x = _prepared(right, used, kind)
    else:
        used |= _used_columns("queries", left, distance)
        (x, log_x), (y, log_y) = _prepared(left, used, kind), _prepared(right, used, kind)
    bounds = _bounds(kind, x, y, log_x, log_y)

    def search(rows: slice) -> None:
        _select(
            kind,
            (flat(x[rows]), flat(log_x[rows]), own_fold[rows], bounds.per_query[rows]),
            (flat(y), flat(log_y), folds, bounds.per_training),
            bounds.scores(rows),
            bounds.gain,
            indices[rows],
            distances[rows],
        )

    size = max(1, min(_BLOCK_ROWS, _BLOCK_TERMS // y.size, -(-len(x) // thread_count())))
    parallel_map(search, [slice(row, row + size) for row in range(0, len(x), size)], "Finding neighbors")
    return indices, distances


def _table(name: str, rows: ArrayLike) -> Array:
    table = np.asarray(rows)
    if table.ndim != 2 or table.shape[1] == 0 or table.dtype.kind not in "buif":
        raise TexviewError(
            f"{name} must be numbers of shape (samples, features), not {table.dtype} {table.shape}."
        )
    return table


def _folds(
    query_folds: ArrayLike | None, training_folds: ArrayLike | None, queries: int, training: int
) -> tuple[Indices, Indices]:
    if query_folds is None and training_folds is None:
        return np.zeros(queries, np.intp), np.ones(training, np.intp)

    def checked(name: str, values: ArrayLike | None, count: int) -> Indices:
        folds = np.asarray(values)
        if folds.shape != (count,) or (count and folds.dtype.kind not in "iu"):
            raise TexviewError(f"{name} must be {count} integers, one for each row.")
        return folds.astype(np.intp)

    return checked("query_folds", query_folds, queries), checked("training_folds", training_folds, training)


def _used_columns(name: str, table: Array, distance: str) -> NDArray[np.bool_]:
    """The columns that can add to a distance. Refuses values that `distance` cannot take."""
    parts = map_strips(lambda rows: (table[rows].min(axis=0), table[rows].max(axis=0)), *table.shape, 1 << 22)
    low, high = np.min(parts, axis=(0, 1)), np.max(parts, axis=(0, 1))
    if not (np.isfinite(low).all() and np.isfinite(high).all()):
        raise TexviewError(f"{name} must hold finite numbers, not NaN or infinite ones.")
    if low.min() < 0 and distance not in ("l1", "euclidean"):
        raise TexviewError(
            f"The distance {distance} cannot take the negative features in {name}; use l1 or euclidean."
        )
    used = np.asarray((low != 0) | (high != 0))
    # Under KL a row of zeros is uniform, and so fills every column.
    if not used.any() or (distance == "kl" and not used.all() and not table.any(axis=1).all()):
        used[:] = True
    return used


def _prepared(table: Array, used: NDArray[np.bool_], kind: int) -> tuple[Array, Array]:
    """The values that enter the distance, in float64, and their logarithms if it needs them."""
    columns = np.flatnonzero(used)
    values = np.empty((len(table), len(columns)))
    logarithms = np.empty(values.shape if kind in (_KL, _GENERALIZED_KL) else (len(table), 0))

    def fill(rows: slice) -> None:
        part = values[rows]
        part[:] = table[rows] if used.all() else table[rows].take(columns, axis=1)
        if kind == _KL:
            totals = part.sum(axis=1)
            part[totals == 0] = 1
            part /= np.where(totals == 0, len(columns), totals)[:, None]
        if logarithms.size:
            part += _KL_FLOOR
            (np.log2 if kind == _KL else np.log)(part, out=logarithms[rows])

    map_strips(fill, *values.shape)
    return values, logarithms


def _bounds(kind: int, x: Array, y: Array, log_x: Array, log_y: Array) -> Bounds:
    checkpoint()
    if kind in (_CHI2, _L1):
        return chi2_bounds(x, y) if kind == _CHI2 else l1_bounds(x, y)
    if kind == _EUCLIDEAN:
        return product_bounds(x, y, -2, np.einsum("ij,ij->i", x, x), np.einsum("ij,ij->i", y, y))
    own = np.einsum("ij,ij->i", x, log_x)
    if kind == _KL:
        return product_bounds(x, log_y, -1, own, np.zeros(len(y)))
    return product_bounds(x, log_y, -1, own - x.sum(axis=1), y.sum(axis=1))


@summing_kernel
def _measure(kind: int, x: Array, log_x: Array, i: int, y: Array, log_y: Array, j: int, count: int) -> float:
    """The distance between the `count` values from x[i] and from y[j]; squared, if Euclidean."""
    total = 0.0
    if kind == _CHI2:
        for n in range(count):
            p, q = x[at(i + n)], y[at(j + n)]
            total += 0.5 * (p - q) * (p - q) / (p + q if p + q > 0 else 1.0)
    elif kind in (_KL, _GENERALIZED_KL):
        mass = 0.0 if kind == _KL else 1.0
        for n in range(count):
            p, q = x[at(i + n)], y[at(j + n)]
            if p != q:
                total += p * (log_x[at(i + n)] - log_y[at(j + n)]) + mass * (q - p)
    else:
        for n in range(count):
            gap = abs(x[at(i + n)] - y[at(j + n)])
            total += gap if kind == _L1 else gap * gap
    return total if total > 0 else 0.0


@kernel
def _select(
    kind: int,
    queries: tuple[Array, Array, Array, Array],
    training: tuple[Array, Array, Array, Array],
    scores: Array,
    gain: float,
    indices: Array,
    distances: Array,
) -> None:
    """Insert, in order, each training row that is nearer than the last of a query's list."""
    x, log_x, own_fold, per_query = queries
    y, log_y, folds, per_training = training
    count, last = y.size // folds.size, indices.shape[1] - 1
    for i in range(own_fold.size):
        limit = np.inf
        for j in range(folds.size):
            if per_training[j] + gain * scores[i, j] > limit or folds[j] == own_fold[i]:
                continue
            distance = _measure(kind, x, log_x, i * count, y, log_y, j * count, count)
            if distance < distances[i, last]:
                place = last
                while place > 0 and distance < distances[i, place - 1]:
                    distances[i, place], indices[i, place] = distances[i, place - 1], indices[i, place - 1]
                    place -= 1
                distances[i, place], indices[i, place] = distance, j
                limit = distances[i, last] - per_query[i]
        if kind == _EUCLIDEAN:
            for place in range(last + 1):
                distances[i, place] = np.sqrt(distances[i, place])
