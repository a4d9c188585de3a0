"""Period, direction and grain size, read off the variogram and the granulometric curve."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from texview.ops.pixels import Floats

_ANGLES = np.array([0.0, 45.0, 90.0, 135.0])
_STEP_LENGTHS = np.sqrt([1.0, 2.0, 1.0, 2.0])

_MIN_LAGS = 6
_MIN_STRUCTURE = 0.25
"""The share of the sill by which one of the first lags must lie below it. White noise has none."""
_MIN_ANISOTROPY = 0.35
_STRIPE_ANISOTROPY = 0.8
_MIN_DIPS = {1: 0.4, 2: 0.2, 3: 0.12}
"""As shares of the sill. The fewer times a dip is seen, the deeper it has to be."""
_SURE_DIP = 1.4
"""A sinusoid dips by twice its sill."""
_USUAL_SHAPE = (128, 128)


@dataclass(frozen=True)
class Measures:
    """Lengths are in pixels and angles in degrees counter-clockwise, in [0, 180). None: not supported."""

    period: float | None = None
    period_direction: float | None = None
    """The direction in which `period` is measured: across the stripes, if there are any."""
    direction: float | None = None
    """The direction along which the texture runs."""
    anisotropy: float | None = None
    """1 − width / length of the texture's typical feature: 0 for round blobs, 1 for stripes."""
    grain_size: float | None = None
    """The commonest width of the bright details, or of the dark ones where those are far more alike."""


def measure_texture(
    variogram: ArrayLike, granulometry: ArrayLike, sizes: ArrayLike, shape: tuple[int, ...] | None = None
) -> Measures:
    """The measures that the curves of one gray image support.

    `variogram` is (4, lags), with NaN for lags that the image is too small for. `granulometry` is
    (4, len(sizes)) for lines or (1, len(sizes)) for discs, with closings at the negative `sizes`.
    The image's `shape` tells how much of a curve can be chance. Without it, a side that the NaNs do
    not reveal is taken as 128.
    """
    curves = np.asarray(variogram, np.float64)
    height, width = (shape or _implied_shape(curves))[:2]
    # The last lags of a small image rest on too few pairs.
    curves = curves[:, : min(height, width) * 2 // 3]
    if curves.shape[1] < _MIN_LAGS:
        return Measures()
    sill = float(np.median(curves.mean(axis=1)))
    floor = float(curves[:, :3].min())
    if sill - floor <= _MIN_STRUCTURE * sill:
        return Measures()

    ranges = _ranges(curves, (floor + sill) / 2)
    long_axis, anisotropy = _ellipse(ranges)
    # About the relative error of a variogram: the texture's range over the image's side.
    chance = 1.5 * float(np.median(ranges.clip(max=2 * ranges.min()))) / np.sqrt(height * width)
    direction = long_axis if anisotropy >= min(max(_MIN_ANISOTROPY, 4 * chance), 0.9) else None
    period, period_direction = _period(curves / sill, chance, direction, anisotropy)
    grain_size = _grain_size(np.atleast_2d(granulometry), np.asarray(sizes), direction)
    return Measures(period, period_direction, direction, anisotropy, grain_size)


def size_distribution(curve: ArrayLike, sizes: ArrayLike) -> tuple[Floats, Floats]:
    """The volume gained or lost per unit of size, and the midpoints of `sizes` at which that holds.

    The last axis of `curve` follows the ascending `sizes`, and comes back one shorter. Dark details
    are at negative sizes and bright ones at positive sizes. Values are never negative: digital discs
    do not quite nest, and the slight rises that this gives a curve count as 0.
    """
    steps = np.asarray(sizes, np.float64)
    slope = np.diff(np.asarray(curve, np.float64)) / np.diff(steps)
    return (steps[:-1] + steps[1:]) / 2, np.maximum(-slope, 0.0)


def _implied_shape(curves: Floats) -> tuple[int, int]:
    lags = curves.shape[1]
    height, width = (
        int(present) + 1 if present < lags else max(usual, lags * 3 // 2)
        for present, usual in zip(np.isfinite(curves[[2, 0]]).sum(axis=1), _USUAL_SHAPE, strict=True)
    )
    return height, width


def _ranges(curves: Floats, level: float) -> Floats:
    """The distance at which each direction first reaches `level`; infinite where it never does."""
    lags = np.full(4, np.inf)
    for row, curve in enumerate(np.pad(curves, ((0, 0), (1, 0)))):
        if lag := int(np.argmax(curve >= level)):
            lags[row] = lag - (curve[lag] - level) / (curve[lag] - curve[lag - 1])
    return np.asarray(lags * _STEP_LENGTHS)


def _ellipse(ranges: Floats) -> tuple[float, float]:
    """The long axis and the flattening of the ellipse through the four ranges."""
    # On an ellipse, 1 / range² is a constant plus a sinusoid of twice the angle.
    mean = float(np.mean(ranges**-2))
    swing = 2 * complex(np.mean(ranges**-2 * np.exp(2j * np.radians(_ANGLES))))
    flattening = 1 - np.sqrt(max(mean - abs(swing), 0) / (mean + abs(swing)))
    return _half_turn(float(np.angle(swing, deg=True)) / 2 + 90), float(flattening)


def _half_turn(degrees: float) -> float:
    return round(float(degrees) * 10) % 1800 / 10


def _across(direction: float) -> list[tuple[int, float]]:
    """The rows, most nearly across `direction` first, and how far across one step of each goes."""
    sines = np.abs(np.sin(np.radians(_ANGLES - direction)))
    return [(int(row), float(sines[row] * _STEP_LENGTHS[row])) for row in np.argsort(-sines)]


class _Dip(NamedTuple):
    lag: float
    depth: float


def _period(
    curves: Floats, chance: float, direction: float | None, anisotropy: float
) -> tuple[float, float] | tuple[None, None]:
    repeats = {row: repeat for row, curve in enumerate(curves) if (repeat := _repeat(curve, chance))}
    if direction is not None:
        for row, step in _across(direction)[: 3 if anisotropy >= _STRIPE_ANISOTROPY else 1]:
            if row in repeats:
                return repeats[row].lag * step, _half_turn(direction + 90)
    if not repeats:
        return None, None
    # A grid also repeats along its diagonals, so the axes win unless those are far clearer.
    row = max(repeats, key=lambda row: round(repeats[row].depth / (4 if row % 2 else 1), 2))
    if row % 2:
        # Even a faint dip at the same lag on an axis shows that this is the diagonal of a grid.
        for axis in (0, 2):
            if any(abs(dip.lag / repeats[row].lag - 1) < 0.04 for dip in _dips(curves[axis])):
                return repeats[row].lag, float(_ANGLES[axis])
    return float(repeats[row].lag * _STEP_LENGTHS[row]), float(_ANGLES[row])


def _repeat(curve: Floats, chance: float) -> _Dip | None:
    """The first strong dip that comes back at its next multiples, as far as the curve reaches."""
    dips = _dips(curve)
    for first in dips:
        if first.depth < 0.4 * max(dip.depth for dip in dips):
            continue
        lag, count = first.lag, 1
        for dip in dips:
            # Each further multiple pins the lag down better.
            is_next = abs(dip.lag - (count + 1) * lag) <= max(0.75, 0.16 * lag)
            if is_next and dip.depth >= first.depth / 3:
                count += 1
                lag = dip.lag / count
        in_reach = int((len(curve) - 1) / lag - 0.16)
        needed = max(_MIN_DIPS[min(count, 3)], (12 - 2 * min(count, 3)) * chance)
        if count == 1 and curve[round(lag) - 1] > curve.mean() - _MIN_DIPS[3]:
            continue  # Grains that merely keep their distance overshoot the sill and fall back to it.
        if count >= min(in_reach, 3) and first.depth >= min(needed, _SURE_DIP):
            return _Dip(lag, first.depth)
    return None


def _dips(curve: Floats) -> list[_Dip]:
    """Each local minimum, with its depth below the highest point since the curve was last as low."""
    dips = []
    for index in range(1, len(curve) - 1):
        before, here, after = curve[index - 1 : index + 2]
        if before > here <= after:
            start = np.flatnonzero(curve[:index] <= here).max(initial=0)
            depth = curve[start:index].max() - here
            if depth >= _MIN_DIPS[3] / 2:
                offset = (before - after) / (2 * (before - 2 * here + after))
                dips.append(_Dip(float(index + 1 + offset), float(depth)))
    return dips


class _Peak(NamedTuple):
    sharpness: float
    """Its height as a share of the whole distribution."""
    width: float


def _grain_size(curves: Floats, sizes: Floats, direction: float | None) -> float | None:
    if direction is not None and len(curves) == 4:
        row, step = _across(direction)[0]
        curve = curves[row]
    else:
        curve, step = curves[::2].mean(axis=0), 1.0
    bright = _peak(curve[sizes > 0], sizes[sizes > 0])
    dark = _peak(curve[sizes < 0][::-1], -sizes[sizes < 0][::-1])
    # Between bright grains lie dark gaps, which make a peak of their own.
    peak = dark if dark and (not bright or dark.sharpness > 1.7 * bright.sharpness) else bright
    return peak.width * step if peak else None


def _peak(curve: Floats, sizes: Floats) -> _Peak | None:
    """The peak of one side's size distribution. None if it lies at either end of the sizes."""
    centers, values = size_distribution(-np.abs(np.append(1, curve) - 1), np.append(0, sizes))
    if len(values) < 3:
        return None
    # The first bin holds the pixel noise.
    top = 1 + int(np.argmax(values[1:]))
    low = np.flatnonzero(values < 0.75 * values[top])
    if values[top] <= max(values[top - 1], values[0] / 2, 1e-6) or not (low > top).any():
        return None
    crest = slice(low[low < top].max(initial=0) + 1, low[low > top].min())
    # An element of size ℓ removes what is at most 2ℓ pixels wide.
    width = 2 * float(np.average(centers[crest], weights=values[crest])) + 0.5
    return _Peak(float(values[top] / values.sum()), width)
