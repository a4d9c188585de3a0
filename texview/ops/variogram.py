"""The variogram: how much pixels differ, by their distance and direction (Hanbury et al.).

Σ (a − b)² is taken as Σ (a² + b²) − 2 Σ ab, which halves the arithmetic. Where the two terms so nearly
cancel that float32 products would show, the differences are summed one by one instead.
"""

from functools import lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texview.ops.checks import whole_number
from texview.ops.compiled import Array, aligned, at, flat, summing_kernel
from texview.ops.pixels import Image, as_image
from texview.ops.pool import parallel_map
from texview.ops.strips import sum_strips

STEPS = ((0, 1), (-1, 1), (-1, 0), (-1, -1))
"""One step in (row, column) at 0°, 45°, 90° and 135°."""

MAX_LAG = 100_000

_LAGS_PER_PASS = 10
# Narrow bundles waste less on the corners of a diagonal; wide ones read memory in longer runs.
_FEW_LANES, _MANY_LANES = 32, 128
_CHUNK = 4096
"""Products summed in float32 before they go into a float64 total."""
_TRUSTED = 0.004
"""The share of Σ (a² + b²) that must remain after the subtraction."""
_VALUES_PER_JOB = 1 << 19


def variogram(image: ArrayLike, max_lag: int = 50) -> NDArray[np.float64]:
    """Half the mean squared difference between pixels 1 to `max_lag` steps apart.

    Returns one row for each of 0°, 45°, 90° and 135°. Only pairs inside the image count,
    and a lag with no pair is NaN. For color, the difference is the Euclidean distance.
    """
    image = as_image(image)
    max_lag = whole_number("max_lag", max_lag, 1, MAX_LAG)
    height, width = image.shape[:2]
    values = flat(image).reshape(height, width, -1)
    centers = np.empty(values.shape[1:], np.float32)
    _fill_centers(values, image.dtype.kind != "f", centers)
    squares = np.zeros((4, max_lag))
    _sum_squares(values, centers, np.zeros(centers.size), squares)
    sums = squares - 2 * _products(values, centers, max_lag)
    divisors = _twice_the_pairs(height, width, max_lag)
    # Outside this range, float32 products overflow or vanish.
    trusted = (sums >= _TRUSTED * squares) & (squares < 1e36) & ((squares > 1e-24) | (squares == 0))
    if not trusted.all():
        doubtful = np.argwhere(~trusted & (divisors > 0))
        sums[tuple(doubtful.T)] = parallel_map(partial(_sum_directly, values), doubtful.tolist())
    return np.asarray(sums / divisors)


@lru_cache(maxsize=16)
def _twice_the_pairs(height: int, width: int, max_lag: int) -> Array:
    reach = np.abs(STEPS)[:, :, None] * np.arange(1, max_lag + 1)
    pairs = (height - reach[:, 0]).clip(0) * (width - reach[:, 1]).clip(0)
    return np.where(pairs, 2 * pairs, np.nan)


def _products(values: Image, centers: Array, max_lag: int) -> Array:
    height, width, _ = values.shape
    lanes = _FEW_LANES if min(height, width) <= 256 else _MANY_LANES
    lags = -(-max_lag // _LAGS_PER_PASS) * _LAGS_PER_PASS
    jobs = 1 if values.size <= _VALUES_PER_JOB // 4 else 2 * -(-values.size // (2 * _VALUES_PER_JOB))

    def add(job: slice) -> Array:
        products = np.zeros((4, lags))
        bundle = aligned((max(height, width) + _LAGS_PER_PASS) * lanes, np.float32)
        _sum_products(values, centers, job.start, jobs, lanes, bundle, products)
        return products

    return sum_strips(add, jobs, 1, 1)[:, :max_lag]


def _sum_directly(values: Image, place: list[int]) -> float:
    direction, index = place
    dy, dx = (step * (index + 1) for step in STEPS[direction])
    return _sum_differences(values, -dy, -dx)


@summing_kernel
def _fill_centers(values: Array, whole: bool, centers: Array) -> None:
    """Roughly the mean of each channel, repeated along a row. `whole` numbers keep products exact."""
    height, width, channels = values.shape
    for channel in range(channels):
        total = 0.0
        for y in range(16):
            for x in range(16):
                total += values[y * height // 16, x * width // 16, channel]
        for x in range(width):
            centers[x, channel] = total // 256 if whole else total / 256


@summing_kernel
def _total(columns: Array, start: int, stop: int) -> float:
    total = 0.0
    for i in range(start, stop):
        total += columns[at(i)]
    return total


@summing_kernel
def _sum_squares(values: Array, centers: Array, columns: Array, squares: Array) -> None:
    """Σ (a² + b²) over the pairs. Each end fills a rectangle, whose sum comes from running column sums."""
    height, width, channels = values.shape
    pixels, middle, length, lags = values.reshape(-1), centers.reshape(-1), width * channels, squares.shape[1]
    for rows in range(1, height + 1):
        for i in range(length):
            value = np.float64(pixels[at((rows - 1) * length + i)]) - middle[i]
            columns[i] += value * value
        # Rectangles that start below this row lose what has been summed so far; those that end here gain it.
        for lag, sign in ((rows, -1), (height - rows, 1)):
            if 1 <= lag <= lags and lag < height:
                whole, margin = _total(columns, 0, length), min(lag, width) * channels
                left, right = (
                    whole - _total(columns, length - margin, length),
                    whole - _total(columns, 0, margin),
                )
                squares[1, lag - 1] += sign * (right if sign > 0 else left)
                squares[2, lag - 1] += sign * whole
                squares[3, lag - 1] += sign * (left if sign > 0 else right)
    whole = left = right = _total(columns, 0, length)
    for lag in range(1, lags + 1):
        if lag <= width:
            left -= _total(columns, length - lag * channels, length - (lag - 1) * channels)
            right -= _total(columns, (lag - 1) * channels, lag * channels)
        squares[0, lag - 1] += left + right
        squares[1, lag - 1] += left
        squares[2, lag - 1] += whole
        squares[3, lag - 1] += right


@summing_kernel
def _sum_products(
    values: Array, centers: Array, job: int, jobs: int, lanes: int, bundle: Array, products: Array
) -> None:
    """Σ ab over this job's share of the lines in each direction.

    `lanes` parallel lines at a time are copied into the columns of `bundle`, with zeros outside the image.
    A lag is then a whole number of its rows, whatever the direction.
    """
    height, width, channels = values.shape
    pixels, middle, length = values.reshape(-1), centers.reshape(-1), width * channels
    for first in range(job * _FEW_LANES, height * channels, jobs * _FEW_LANES):
        count = min(_FEW_LANES, height * channels - first)
        for i in range(width * _FEW_LANES if count < _FEW_LANES else 0):
            bundle[i] = 0
        for left in range(0, width, 128):  # turned in blocks that stay in the cache
            for lane in range(count):
                y, channel = divmod(first + lane, channels)
                source, target, center = (
                    y * length + left * channels + channel,
                    left * _FEW_LANES + lane,
                    middle[channel],
                )
                for x in range(min(128, width - left)):
                    bundle[at(target + x * _FEW_LANES)] = (
                        np.float32(pixels[at(source + x * channels)]) - center
                    )
        _correlate(bundle, width, int(_FEW_LANES), products[0])
    for direction in range(1, 4):
        slant = (direction - 2) * channels
        drift = slant * (height - 1)
        for first in range(job * lanes - max(drift, 0), length - min(drift, 0), jobs * lanes):
            rows = 0
            for y in range(height):
                x = first + y * slant
                if x <= -lanes or x >= length:
                    continue
                start, stop = max(x, 0), min(x + lanes, length)
                if stop - start < lanes:
                    for i in range(lanes):
                        bundle[at(rows * lanes + i)] = 0
                source, target = y * length + start, rows * lanes + start - x
                for i in range(stop - start):
                    bundle[at(target + i)] = np.float32(pixels[at(source + i)]) - middle[at(start + i)]
                rows += 1
            _correlate(bundle, rows, lanes, products[direction])


@summing_kernel
def _correlate(bundle: Array, rows: int, lanes: int, products: Array) -> None:
    for i in range(_LAGS_PER_PASS * lanes):
        bundle[at(rows * lanes + i)] = 0
    for start in range(0, rows * lanes, _CHUNK):
        for lag in range(0, min(products.size, rows), _LAGS_PER_PASS):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = s8 = s9 = np.float32(0)
            ahead = start + (lag + 1) * lanes
            for i in range(min(_CHUNK, rows * lanes - ahead)):
                a, b = bundle[at(start + i)], ahead + i
                s0 += a * bundle[at(b)]
                s1 += a * bundle[at(b + lanes)]
                s2 += a * bundle[at(b + 2 * lanes)]
                s3 += a * bundle[at(b + 3 * lanes)]
                s4 += a * bundle[at(b + 4 * lanes)]
                s5 += a * bundle[at(b + 5 * lanes)]
                s6 += a * bundle[at(b + 6 * lanes)]
                s7 += a * bundle[at(b + 7 * lanes)]
                s8 += a * bundle[at(b + 8 * lanes)]
                s9 += a * bundle[at(b + 9 * lanes)]
            for k, total in enumerate((s0, s1, s2, s3, s4, s5, s6, s7, s8, s9)):
                products[at(lag + k)] += total


@summing_kernel
def _sum_differences(values: Array, dy: int, dx: int) -> float:
    """Σ (a − b)² over the pairs `dy` ≥ 0 rows and `dx` columns apart."""
    height, width, channels = values.shape
    pixels, total = values.reshape(-1), 0.0
    for y in range(height - dy):
        a, b = (y * width + max(-dx, 0)) * channels, ((y + dy) * width + max(dx, 0)) * channels
        for i in range((width - abs(dx)) * channels):
            difference = np.float64(pixels[at(a + i)]) - np.float64(pixels[at(b + i)])
            total += difference * difference
    return total
