"""Erosion by lines and discs, on a plane laid out flat between walls that no minimum picks."""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from texview.ops.compiled import Array, at, flat, kernel

_CHUNK_BYTES = 8192


def highest(dtype: np.dtype) -> float:
    return math.inf if dtype.kind == "f" else np.iinfo(dtype).max


def inverted(values: Array) -> Array:
    """`values` in reverse order of brightness, which swaps erosion with dilation. Its own inverse."""
    return np.negative(values) if values.dtype.kind == "f" else np.invert(values)


def walled(plane: Array, reach: int) -> Array:
    """`plane` with `reach` columns of wall to its right, and `reach` + 1 rows above and below."""
    height, width = plane.shape
    result = np.full((height + 2 * reach + 2, width + reach), highest(plane.dtype), plane.dtype)
    result[reach + 1 : -reach - 1, :width] = plane
    return result


def opening(plane: Array, size: int, step: tuple[int, int] | None) -> Array:
    """The opening by a line of 2·size + 1 pixels along `step`, or without a step by a disc of that radius."""
    eroded = _erode(plane, size, step)
    return inverted(_erode(inverted(eroded), size, step))


def _erode(plane: Array, size: int, step: tuple[int, int] | None) -> Array:
    height, width = plane.shape
    source = walled(plane, size)
    stride = source.shape[1]
    result = np.empty((height, stride), plane.dtype)
    column = np.empty(_CHUNK_BYTES // plane.itemsize + 2 * size, plane.dtype)
    _fold(flat(source), (size + 1) * stride, _plan(size, step, stride), size, column, result.reshape(-1))
    return result[:, :width]


@lru_cache(maxsize=256)
def _plan(size: int, step: tuple[int, int] | None, stride: int) -> Array:
    """The element as rows of (lengthen the column, or else spread it; by which offset to either side)."""
    moves: Iterable[tuple[int, int]]
    if step:
        moves = [(1, k * (step[0] * stride + step[1])) for k in range(1, size + 1)] + [(0, 0)]
    else:
        moves, half = [], 0
        for across in range(size, -1, -1):
            wanted = math.isqrt(size * size - across * across)
            moves += [(1, k * stride) for k in range(half + 1, wanted + 1)] + [(0, across)]
            half = wanted
    return np.array(moves, np.intp)


@kernel
def _fold(source: Array, origin: int, plan: Array, reach: int, column: Array, result: Array) -> None:
    chunk = column.size - 2 * reach
    for start in range(0, result.size, chunk):
        count = min(chunk, result.size - start)
        base = origin + start - reach
        for i in range(count + 2 * reach):
            column[i] = source[at(base + i)]
        for i in range(count):
            result[at(start + i)] = column[at(reach + i)]
        for move in range(len(plan)):
            offset = plan[move, 1]
            if plan[move, 0]:
                for i in range(count + 2 * reach):
                    column[i] = min(column[i], source[at(base + i - offset)], source[at(base + i + offset)])
            else:
                for i in range(count):
                    pair = min(column[at(reach + i - offset)], column[at(reach + i + offset)])
                    result[at(start + i)] = min(result[at(start + i)], pair)
