"""The variogram: how much pixels differ, by their distance and direction (Hanbury et al.)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texview.ops.checks import whole_number
from texview.ops.compiled import Array, at, flat, summing_kernel
from texview.ops.pixels import as_image
from texview.ops.strips import map_strips

STEPS = ((0, 1), (-1, 1), (-1, 0), (-1, -1))
"""One step in (row, column) at 0°, 45°, 90° and 135°."""


def variogram(image: ArrayLike, max_lag: int = 50) -> NDArray[np.float64]:
    """Half the mean squared difference between pixels 1 to `max_lag` steps apart.

    Returns one row for each of 0°, 45°, 90° and 135°. Only pairs inside the image count,
    and a lag with no pair is NaN. For color, the difference is the Euclidean distance.
    """
    image = as_image(image)
    max_lag = whole_number("max_lag", max_lag, 1, 100_000)
    height, width = image.shape[:2]
    values = flat(image.astype(np.float32, copy=False))

    def add(rows: slice) -> Array:
        sums = np.zeros((4, max_lag))
        _sums(values, height, width, rows.start, rows.stop, np.array(STEPS), sums)
        return sums

    lags = np.arange(1, max_lag + 1)
    pairs = np.array(
        [(height - lags * abs(dy)).clip(0) * (width - lags * abs(dx)).clip(0) for dy, dx in STEPS]
    )
    return np.asarray(sum(map_strips(add, height, width)) / np.where(pairs, 2 * pairs, np.nan))


@summing_kernel
def _sums(values: Array, height: int, width: int, first: int, last: int, steps: Array, sums: Array) -> None:
    channels = values.size // (height * width)
    for y in range(first, last):
        for d in range(4):
            for lag in range(1, sums.shape[1] + 1):
                dy, dx = lag * steps[d, 0], lag * steps[d, 1]
                if y + dy < 0:
                    break
                a = (y * width + max(-dx, 0)) * channels
                b = ((y + dy) * width + max(dx, 0)) * channels
                total = np.float32(0)
                for i in range((width - abs(dx)) * channels):
                    difference = values[at(a + i)] - values[at(b + i)]
                    total += difference * difference
                sums[d, lag - 1] += total
