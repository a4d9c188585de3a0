"""Local binary patterns: which of P points on a circle are at least as bright as its center."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texview.errors import TexviewError
from texview.ops.checks import one_of, real_number, whole_number
from texview.ops.color import luma
from texview.ops.compiled import Array, at, flat, fused_kernel, kernel
from texview.ops.pixels import Image
from texview.ops.strips import map_strips, sum_strips
from texview.ops.tables import count_labels

MAPPINGS = ("uniform", "rotation-invariant", "plain")
MAX_POINTS = 32
MAX_PLAIN_POINTS = 16

# For each pixel type: the type to interpolate in, and how far below the center a sample still ties with
# it, outright and as a share of the center. Floats arrive already rounded, in proportion to their size.
_TIES = {"B": (np.float32, 2e-6, 0.0), "H": (np.float64, 1e-9, 0.0), "f": (np.float32, 0.0, 2.0**-23)}
_CHUNK = 1024


class Ring(NamedTuple):
    offsets: NDArray[np.float64]
    """(P, 2) as dx, dy from the center, with y pointing down."""
    values: NDArray[np.float64]
    bits: NDArray[np.bool_]
    label: int


def lbp_bin_count(points: int = 16, mapping: str = "uniform") -> int:
    """P(P−1) + 3 for `uniform`, P + 2 for `rotation-invariant` and 2^P for `plain`."""
    if one_of("mapping", mapping, MAPPINGS) == "plain":
        return 1 << whole_number("points of a plain mapping", points, 2, MAX_PLAIN_POINTS)
    points = whole_number("points", points, 2, MAX_POINTS)
    return points * (points - 1) + 3 if mapping == "uniform" else points + 2


def lbp_labels(
    gray: ArrayLike, points: int = 16, radius: float = 2, mapping: str = "uniform"
) -> NDArray[np.uint16]:
    """The histogram bin of each pixel at least ⌈radius⌉ from the border. Color is read as its luma.

    Neighbor p lies at angle 2πp/P, counterclockwise from the right, and is sampled bilinearly. Uniform
    labels are in the order of scikit-image's `nri_uniform`, with all other patterns in the last bin.
    """
    plane, margin = _checked(gray, points, radius, mapping)
    labels = np.empty((plane.shape[0] - 2 * margin, plane.shape[1] - 2 * margin), np.uint16)

    def fill(rows: slice) -> None:
        codes = _codes(plane[rows.start : rows.stop + 2 * margin], points, radius)
        _label(codes, int(points), MAPPINGS.index(mapping), labels[rows])

    map_strips(fill, *labels.shape)
    return labels


def lbp_histogram(
    gray: ArrayLike, points: int = 16, radius: float = 2, mapping: str = "uniform"
) -> NDArray[np.float64]:
    """The share of each label of `lbp_labels`; it does not change with a positive gain or an offset."""
    labels = lbp_labels(gray, points, radius, mapping)
    bins = lbp_bin_count(points, mapping)
    return sum_strips(lambda rows: count_labels(labels[rows], bins), *labels.shape) / labels.size


def lbp_ring(
    gray: ArrayLike, row: int, column: int, points: int = 16, radius: float = 2, mapping: str = "uniform"
) -> Ring:
    """How one pixel gets its label. `row` and `column` count from the corner of the whole image."""
    plane, margin = _checked(gray, points, radius, mapping)
    row = whole_number("row", row, margin, plane.shape[0] - margin - 1)
    column = whole_number("column", column, margin, plane.shape[1] - margin - 1)
    window = plane[row - margin : row + margin + 1, column - margin : column + margin + 1]
    corners, weights = _taps(points, radius, len(window), np.float64)
    code = int(_codes(window, points, radius)[0, 0])
    return Ring(
        offsets=_offsets(points, radius),
        values=(window.ravel()[corners] * weights).sum(axis=1),
        bits=np.array([code >> p & 1 for p in range(points)], bool),
        label=int(lbp_labels(window, points, radius, mapping)[0, 0]),
    )


def _checked(gray: ArrayLike, points: int, radius: float, mapping: str) -> tuple[Image, int]:
    """The gray image, and the width of the border that gets no label."""
    lbp_bin_count(points, mapping)
    margin = math.ceil(real_number("radius", radius, 0.5))
    plane = luma(gray)
    if min(plane.shape) <= 2 * margin:
        raise TexviewError(
            f"An LBP radius of {radius:g} needs an image of at least {2 * margin + 1} pixels a side, "
            f"not {plane.shape[1]}×{plane.shape[0]}."
        )
    return plane, margin


def _offsets(points: int, radius: float) -> NDArray[np.float64]:
    angles = 2 * np.pi * np.arange(points) / points
    exact = float(radius) * np.stack([np.cos(angles), -np.sin(angles)], axis=1)
    return np.where(np.abs(exact - np.rint(exact)) < 1e-9, np.rint(exact) + 0.0, exact)


@lru_cache(maxsize=64)
def _taps(points: int, radius: float, width: int, dtype: type[np.floating]) -> tuple[Array, Array]:
    """Per neighbor, the four pixels around it (flat, from the window's top left) and their weights."""
    x, y = (_offsets(points, radius) + math.ceil(radius)).T
    corners = [
        row * width + column for row in (np.floor(y), np.ceil(y)) for column in (np.floor(x), np.ceil(x))
    ]
    weights = [down * across for down in (1 - y % 1, y % 1) for across in (1 - x % 1, x % 1)]
    return np.stack(corners, axis=1).astype(np.intp), np.stack(weights, axis=1).astype(dtype)


def _codes(band: Image, points: int, radius: float) -> NDArray[np.uint32]:
    """The raw patterns of a band's inner rows. Each row keeps the band's width, and ends in filler."""
    dtype, outright, share = _TIES[band.dtype.char]
    margin = math.ceil(radius)
    height, width = band.shape
    codes = np.zeros((height - 2 * margin, width), np.uint32)
    corners, weights = _taps(points, radius, width, dtype)
    values = flat(band.astype(dtype, copy=False))
    inner = codes.reshape(-1)[: codes.size - 2 * margin]
    _compare(
        values,
        margin * (width + 1),
        corners,
        weights,
        dtype(outright),
        dtype(share),
        np.empty(_CHUNK, dtype),
        inner,
    )
    return codes


@fused_kernel
def _compare(
    values: Array,
    center: int,
    corners: Array,
    weights: Array,
    outright: np.floating,
    share: np.floating,
    slack: Array,
    codes: Array,
) -> None:
    """Set the bits of `codes`, one neighbor at a time over a chunk that stays in the cache."""
    for start in range(0, codes.size, slack.size):
        count = min(slack.size, codes.size - start)
        middle = start + center
        for i in range(count):
            slack[i] = outright + share * abs(values[at(middle + i)])
        for p in range(len(corners)):
            bit = np.uint32(1 << p)
            a, b, c, d = (
                start + corners[p, 0],
                start + corners[p, 1],
                start + corners[p, 2],
                start + corners[p, 3],
            )
            wa, wb, wc, wd = weights[p, 0], weights[p, 1], weights[p, 2], weights[p, 3]
            if a == d:
                for i in range(count):
                    codes[at(start + i)] |= (
                        bit if values[at(a + i)] >= values[at(middle + i)] else np.uint32(0)
                    )
                continue
            for i in range(count):
                level = values[at(middle + i)]
                rise = slack[i] + wa * (values[at(a + i)] - level) + wb * (values[at(b + i)] - level)
                rise = rise + wc * (values[at(c + i)] - level) + wd * (values[at(d + i)] - level)
                codes[at(start + i)] |= bit if rise >= np.float32(0) else np.uint32(0)


@kernel
def _ones(word: np.uint32) -> np.uint32:
    """The number of set bits, in the form that compilers turn into one instruction."""
    u = np.uint32
    pairs = u(word - u(u(word >> u(1)) & u(0x55555555)))
    nibbles = u(u(pairs & u(0x33333333)) + u(u(pairs >> u(2)) & u(0x33333333)))
    octets = u(u(nibbles + u(nibbles >> u(4))) & u(0x0F0F0F0F))
    return u(u(octets * u(0x01010101)) >> u(24))


@kernel
def _label(codes: Array, points: int, mapping: int, labels: Array) -> None:
    """Map codes to labels; `mapping` is an index into `MAPPINGS`."""
    u = np.uint32
    full, last, count = u((1 << points) - 1), u((points - 1) & 31), u(points)
    all_ones = u(points * (points - 1) + 1 if mapping == 0 else points)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            code = codes[y, x]
            # The bits at which a run of ones begins. A uniform pattern has at most one.
            starts = u(code & ~u(u(code << u(1)) | u(code >> last)))
            below = u(starts - u(1))
            label = _ones(code)
            if mapping == 0:
                turn = u(count - _ones(below)) if below else u(0)
                label = u(u(u(label - u(1)) * count) + turn + u(1))
            label = u(0) if code == u(0) else (all_ones if code == full else label)
            label = u(all_ones + u(1)) if u(starts & below) else label
            labels[y, x] = code if mapping == 2 else label
