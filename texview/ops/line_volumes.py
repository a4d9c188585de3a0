"""The volumes of openings by lines, from erosions alone.

With E the erosion by a line of 2ℓ + 1 pixels, Vol(opening) = ΣE + ℓ · (total variation of E along the line).
"""

import numpy as np

from texview.ops.compiled import Array, aligned, at, flat, summing_kernel
from texview.ops.variogram import STEPS

_DOWNWARD_STEPS = np.array([max(step, (-step[0], -step[1])) for step in STEPS])
_CHUNK = 8192
"""Values summed in 32 bits before they go into a float64 total."""


def line_volumes(band: Array, rows: slice, count: int) -> Array:
    """(4, count + 1): per direction, the share of `rows` in the volume of a plane and of its openings.

    The sizes are 1, 3, 5 and so on. `band` must reach 2·count rows beyond `rows`, or to the plane's edge.
    """
    height, width = band.shape
    size = (height + 6) * (width + 2)
    volumes = np.zeros((4, count + 1))
    zero = np.zeros(1, np.float32 if band.dtype.kind == "f" else np.int32)
    scratch = aligned(2 * size, band.dtype)
    _volumes(flat(band), width, band.max(), rows.start, rows.stop, _DOWNWARD_STEPS, zero, scratch, volumes)
    return volumes


@summing_kernel
def _volumes(
    band: Array,
    width: int,
    wall: float,
    first: int,
    last: int,
    steps: Array,
    zero: Array,
    scratch: Array,
    volumes: Array,
) -> None:
    """The halves of `scratch` take turns to hold E, flat, with two columns and three rows of wall around it.

    The type of `zero` is the one that sums are taken in.
    """
    height, stride, half = band.size // width, width + 2, scratch.size // 2
    origin = 3 * stride
    for i in range(scratch.size):
        scratch[i] = wall
    for direction in range(4):
        dy, dx = steps[direction, 0], steps[direction, 1]
        step = dy * stride + dx
        old, new = origin, half + origin
        for y in range(height):
            for x in range(width):
                scratch[at(old + y * stride + x)] = band[at(y * width + x)]
        for index in range(volumes.shape[1]):
            if index:
                # Only rows that the larger sizes will still read.
                halo = dy * (2 * (volumes.shape[1] - 1 - index) + 1)
                top, bottom = max(first - halo, 0), min(last + halo, height)
                jump = step if index == 1 else 2 * step
                _lowest_of_three(
                    scratch[old + top * stride - jump :],
                    jump,
                    scratch[new + top * stride : new + bottom * stride],
                )
                for y in range(top, bottom):
                    scratch[at(new + y * stride + width)] = scratch[at(new + y * stride + width + 1)] = wall
                old, new = new, old
            elif direction:
                volumes[direction, 0] = volumes[0, 0]
                continue
            total, variation = _sum_and_variation(
                scratch[old + first * stride :], (last - first) * stride, step, zero
            )
            # Take the walls out again: their own values, and the steps onto and off them.
            total -= 2.0 * (last - first) * wall
            if last == height and dy:
                below = old + (height - 1) * stride
                variation -= _sum_and_variation(scratch[below:], stride, step, zero)[1]
            if dx:
                edge, back = (width - 1, width + 1) if dx > 0 else (0, width)
                ends = 0.0
                for y in range(first, min(last, height - dy)):
                    row = old + y * stride
                    ends += 2.0 * wall - scratch[at(row + edge)] - scratch[at(row + back + step)]
                variation -= ends
            volumes[direction, index] = total + max(2 * index - 1, 0) * variation


@summing_kernel
def _lowest_of_three(source: Array, jump: int, target: Array) -> None:
    for i in range(target.size):
        a, b, c = source[i], source[at(i + jump)], source[at(i + 2 * jump)]
        low = a if a < b else b
        target[i] = low if low < c else c


@summing_kernel
def _sum_and_variation(values: Array, count: int, step: int, zero: Array) -> tuple[float, float]:
    narrow = zero.dtype.type
    total = variation = 0.0
    for start in range(0, count, _CHUNK):
        part = change = zero[0]
        for i in range(min(_CHUNK, count - start)):
            value = narrow(values[at(start + i)])
            part = narrow(part + value)
            change = narrow(change + abs(narrow(value - narrow(values[at(start + i + step)]))))
        total += part
        variation += change
    return total, variation
