"""What the invariant statistics leave out on purpose, and a fixed rig can trust: color and direction."""

import numpy as np

from texview.ops.compiled import Array, at, fused_kernel, summing_kernel
from texview.ops.invariant_planes import LUMA_WEIGHTS, blur, halve
from texview.ops.invariant_statistics import (
    Pyramid,
    harmonic_sizes,
    log_correlations,
    relative_directions,
    spreads,
)
from texview.ops.pixels import Floats

_OPPONENTS = np.array([LUMA_WEIGHTS, [1, -1, 0], [0.5, 0.5, -1]], np.float32)
_RANKS = np.array([0, 0.005, 0.02, 0.06, 0.15, 0.3, 0.5, 0.7, 0.85, 0.94, 0.98, 0.995, 1])
_TONES = np.array([0, 0.05, 0.2, 0.5, 0.8, 0.95, 1])
_VALUE_KNOTS = 48


def rig_statistics(pyramid: Pyramid) -> Floats:
    """462 values that change with the light's color, strength and side, and with rotation."""
    h0, h1, h2, h3 = harmonic_sizes(pyramid).T
    ones = np.ones_like(h0)
    slants = np.concatenate([octave.slants for octave in pyramid.moments])
    covariances = np.array([derivative_covariance(planes) for planes in pyramid.planes])
    parts = (
        color_distribution(pyramid.channels),
        3 * np.sqrt(value_shares(pyramid.channels) + 0.001),
        relative_directions(pyramid).ravel().view(float),
        (slants / np.stack([ones, ones, h1 * h0, h1 * h2, h3 * h1, h2 * h1], 1)).ravel().view(float),
        np.log(spreads(covariances)),
        log_correlations(covariances),
    )
    return np.concatenate([part.ravel() for part in parts])


def color_distribution(channels: Floats) -> Floats:
    """60 values of smoothed log-opponent color.

    First the mean of each of 12 slices of each plane's sorted values. Then the mean and the log spread of
    red and yellow within each of 6 slices of luma, from the shadows to the highlights.
    """
    colors = _OPPONENTS @ np.log(halve(blur(channels)).reshape(3, -1) + np.float32(0.02))
    by_tone = colors[1:].take(colors[0].argsort(), axis=1).astype(float)
    tints = _slice_means(by_tone, _TONES)
    variances = _slice_means(by_tone**2, _TONES) - tints**2
    parts = (3 * _slice_means(np.sort(colors), _RANKS), 10 * tints, np.log(variances + 1e-5) / 2)
    return np.concatenate([part.ravel() for part in parts])


def value_shares(channels: Floats) -> Floats:
    """A histogram of max(R, G, B) in which each pixel is shared between the two nearest of 48 even knots."""
    counts = np.zeros(_VALUE_KNOTS + 1)
    _share_values(channels.reshape(3, -1), counts)
    shares: Floats = counts[:-1] / channels[0].size
    return shares


def derivative_covariance(planes: Floats) -> Floats:
    """(12, 12), inside a border of one pixel: each plane's value, x and y differences, and Laplacian."""
    _, height, width = planes.shape
    products = np.zeros((13, 13))
    _add_derivative_products(planes, products)
    lower = products / ((height - 2) * (width - 2))
    mean = lower[12, :12]
    covariance: Floats = (lower + np.tril(lower, -1).T)[:12, :12] - np.outer(mean, mean)
    return covariance


def _slice_means(rows: Floats, shares: Floats) -> Floats:
    edges = (shares * rows.shape[1]).astype(np.intp)
    means: Floats = np.add.reduceat(rows, edges[:-1], axis=1) / np.diff(edges)
    return means


@fused_kernel
def _share_values(channels: Array, counts: Array) -> None:
    for i in range(channels.shape[1]):
        value = max(channels[0, i], channels[1, i], channels[2, i])
        position = (value if value < 1 else np.float32(1)) * np.float32(_VALUE_KNOTS - 1)
        knot = np.int32(position)
        counts[at(knot)] += 1 - (position - knot)
        counts[at(knot + 1)] += position - knot


@summing_kernel
def _add_derivative_products(planes: Array, products: Array) -> None:
    """The lower triangle. The thirteenth map is all ones, and yields the means."""
    _, height, width = planes.shape
    band = max(1, 512 // width)
    maps = np.ones((13, band * (width - 2)), np.float32)
    for top in range(1, height - 1, band):
        rows = min(band, height - 1 - top)
        for p in range(3):
            for row in range(rows):
                above, here, below = planes[p, top + row - 1], planes[p, top + row], planes[p, top + row + 1]
                start = row * (width - 2)
                value, across = maps[4 * p, start:], maps[4 * p + 1, start:]
                down, laplacian = maps[4 * p + 2, start:], maps[4 * p + 3, start:]
                for x in range(width - 2):
                    value[x], across[x] = here[x + 1], here[x + 2] - here[x]
                for x in range(width - 2):
                    down[x] = below[x + 1] - above[x + 1]
                    laplacian[x] = (
                        here[x] + here[x + 2] + above[x + 1] + below[x + 1] - np.float32(4) * here[x + 1]
                    )
        for first in range(13):
            for second in range(first + 1):
                total = np.float32(0)
                for i in range(rows * (width - 2)):
                    total += maps[first, i] * maps[second, i]
                products[first, second] += total
