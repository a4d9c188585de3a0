"""Texture statistics that ignore exposure and rotation, and change little with the light's color."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from texview.ops.invariant_maps import MAP_NAMES, Moments, map_moments
from texview.ops.invariant_planes import blur, channel_planes, halve, opponent_planes
from texview.ops.pixels import Floats, Image

RING_RADII = ((1.0, 2.0), (1.5, 2.5), (1.5, 2.5))
"""The fine and the coarse ring of each octave, in that octave's pixels."""

_LEAST_SPREAD = 5e-4
_LEAST_EIGENVALUE = 0.05

_SIZES = [n for n, name in enumerate(MAP_NAMES) if name.endswith(("size", "edge", "line", "junction"))]
_FIRST_COLOR = MAP_NAMES.index("luma") + 1
_SHAPE_MAPS = list(range(_FIRST_COLOR))
_COLOR_MAPS = [
    *map(MAP_NAMES.index, ("fine spot", "fine edge", "coarse spot", "coarse edge", "luma")),
    *range(_FIRST_COLOR, len(MAP_NAMES)),
]


@dataclass(frozen=True)
class Pyramid:
    channels: Floats
    """The image's R, G and B planes."""
    planes: Sequence[Floats]
    """The opponent planes of each octave."""
    moments: Sequence[Moments]


def measure_pyramid(image: Image) -> Pyramid:
    """Three octaves of an image whose sides are at least `SMALLEST_SIDE`."""
    channels = channel_planes(image)
    planes, moments = [opponent_planes(channels)], []
    for radii in RING_RADII:
        smooth = blur(planes[-1])
        moments.append(map_moments(planes[-1], smooth, radii))
        planes.append(halve(smooth))
    return Pyramid(channels, planes[:-1], moments)


def invariant_statistics(pyramid: Pyramid) -> Floats:
    """650 values: how strong each map is, how the maps go together, and how directional the texture is."""
    means = np.array([octave.mean for octave in pyramid.moments])
    covariances = np.array([octave.covariance for octave in pyramid.moments])
    log_sizes = np.log(means[:, _SIZES] + 0.01)
    log_spreads = np.log(spreads(covariances))
    log_spreads[:, _SIZES] -= log_sizes
    directions = relative_directions(pyramid)
    # A turn shifts the phase of every ring alike, so it cancels between one ring and the next.
    agreement = directions[1:] * directions[:-1].conj()
    parts = (
        2 * log_sizes,
        log_spreads,
        *(log_correlations(covariances[:, maps][:, :, maps]) for maps in (_SHAPE_MAPS, _COLOR_MAPS)),
        abs(directions),
        agreement.real / np.sqrt(abs(agreement) + 0.003),
    )
    return np.concatenate([part.ravel() for part in parts])


def spreads(covariances: Floats) -> Floats:
    """The standard deviations in a stack of covariance matrices, kept above zero."""
    result: Floats = np.sqrt(np.maximum(covariances.diagonal(axis1=1, axis2=2), 0) + _LEAST_SPREAD**2)
    return result


def log_correlations(covariances: Floats) -> Floats:
    """For a stack of covariance matrices, the entries above the diagonal of log(correlations + 0.05 I).

    The matrix logarithm spreads out what strong correlations crowd near ±1, so that a linear step can use it.
    """
    scales, order = spreads(covariances), np.arange(covariances.shape[1])
    correlations = covariances / (scales[:, :, None] * scales[:, None, :])
    correlations[:, order, order] = 1
    values, vectors = np.linalg.eigh(correlations)
    logs: Floats = (
        vectors * np.log(np.maximum(values, 0) + _LEAST_EIGENVALUE)[:, None] @ vectors.swapaxes(1, 2)
    )
    return logs[:, order[:, None] < order]


def harmonic_sizes(pyramid: Pyramid) -> Floats:
    """(rings, 4), from the finest ring to the coarsest: the means of |h0| to |h3|, kept above zero."""
    squares = np.array([octave.covariance.diagonal() + octave.mean**2 for octave in pyramid.moments])
    return squares[:, _SIZES[:8]].reshape(-1, 4) + 1e-4


def relative_directions(pyramid: Pyramid) -> Floats:
    """Complex (rings, 4): `Moments.directions` as shares of their harmonics' sizes, so at most 1 long."""
    directions: Floats = np.concatenate([octave.directions for octave in pyramid.moments])
    return directions / harmonic_sizes(pyramid)[:, [1, 2, 3, 2]]
