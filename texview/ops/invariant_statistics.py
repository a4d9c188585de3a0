"""Texture statistics that ignore the gain of each color channel and the image's rotation."""

from collections.abc import Sequence

import numpy as np

from texview.ops.invariant_maps import MAP_NAMES, Moments, blur, halve, map_moments
from texview.ops.pixels import Floats, Image, as_rgb, full_scale

SMALLEST_SIDE = 32

RING_RADII = ((1.0, 2.0), (1.5, 2.5), (1.5, 2.5))
"""The fine and the coarse ring of each octave, in that octave's pixels."""

_SHADOW_FLOOR = 0.15
"""Added before the logarithm, as a share of the channel's mean, so that noise in shadows stays small."""
_OPPONENTS = np.array([[0.3, 0.55, 0.15], [1, -1, 0], [0.5, 0.5, -1]], np.float32)


def _maps(*endings: str) -> list[int]:
    return [number for number, name in enumerate(MAP_NAMES) if name.endswith(endings)]


_SIZES = _maps("size", "edge", "line", "junction")
_RING_SIZES = _maps("edge", "line", "junction")
_GROUPS = (list(range(13)), [0, 6, 2, 8, *range(12, 22)])
_PAIRS = [np.triu_indices(len(group), 1) for group in _GROUPS]


def channel_planes(image: Image) -> Floats:
    """(3, H, W) float32 in 0 to 1."""
    planes = np.ascontiguousarray(as_rgb(image).transpose(2, 0, 1), np.float32)
    return np.maximum(planes, 0) * np.float32(1 / full_scale(image))


def opponent_planes(channels: Floats) -> Floats:
    """Luma, red minus green and yellow minus blue, of the logarithm of each channel over its mean."""
    logs = channels / (channels.mean(axis=(1, 2), keepdims=True) + np.float32(1e-6))
    logs += np.float32(_SHADOW_FLOOR)
    np.log(logs, out=logs)
    return (_OPPONENTS @ logs.reshape(3, -1)).reshape(logs.shape)


def octave_moments(image: Image) -> list[Moments]:
    planes, octaves = opponent_planes(channel_planes(image)), []
    for radii in RING_RADII:
        smooth = blur(planes)
        octaves.append(map_moments(planes, smooth, radii))
        planes = halve(smooth)
    return octaves


def invariant_statistics(octaves: Sequence[Moments]) -> Floats:
    means = np.array([octave.mean for octave in octaves])
    covariances = np.array([octave.covariance for octave in octaves])
    variances = np.maximum(np.diagonal(covariances, axis1=1, axis2=2), 0)
    spreads = np.sqrt(variances + 5e-4**2)
    correlations = covariances / spreads[:, :, None] / spreads[:, None, :]
    correlations[:, range(len(MAP_NAMES)), range(len(MAP_NAMES))] = 1
    log_sizes = np.log(means[:, _SIZES] + 0.01)
    strengths = np.log(spreads)
    strengths[:, _SIZES] -= log_sizes
    parts = [2 * log_sizes, strengths]
    for group, (rows, columns) in zip(_GROUPS, _PAIRS, strict=True):
        values, vectors = np.linalg.eigh(correlations[:, group][:, :, group])
        logs = vectors * np.log(np.maximum(values, 0) + 0.05)[:, None] @ vectors.swapaxes(1, 2)
        parts.append(logs[:, rows, columns])
    sizes = (variances + means**2)[:, _RING_SIZES].reshape(-1, 3)[:, [0, 1, 2, 1]]
    directions = np.concatenate([octave.directions for octave in octaves]) / (sizes + 1e-4)
    agreement = directions[1:] * directions[:-1].conj()
    parts += [abs(directions), agreement.real / np.sqrt(abs(agreement) + 0.003)]
    return np.concatenate([part.ravel() for part in parts])


def fixed_rig_statistics(image: Image, octaves: Sequence[Moments]) -> Floats:
    channels = channel_planes(image)[:, ::2, ::2].reshape(3, -1)
    ranked = np.sort(_OPPONENTS @ channels)
    edges = (np.array([0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 1]) * ranked.shape[1]).astype(int)
    slices = np.add.reduceat(ranked, edges[:-1], axis=1) / np.diff(edges)
    return 10 * np.concatenate([slices.ravel(), _OPPONENTS @ np.log(channels.mean(axis=1) + 0.01)])
