"""Granulometry: how much of an image survives openings and closings of growing size (Hanbury et al.)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from texview.ops.checks import one_of, whole_number
from texview.ops.erosion import inverted, opening
from texview.ops.pixels import Image, as_image
from texview.ops.pool import parallel_map
from texview.ops.variogram import STEPS

ELEMENTS = ("line", "disc")
MAX_SIZE = 255


def granulometry_sizes(max_size: int = 25) -> NDArray[np.intp]:
    """The odd sizes along a curve, ascending: negative for closings, positive for openings."""
    sizes = np.arange(1, whole_number("max_size", max_size, 1, MAX_SIZE) + 1, 2)
    return np.concatenate([-sizes[::-1], sizes])


def granulometry(image: ArrayLike, element: str = "line", max_size: int = 25) -> NDArray[np.float64]:
    """The volume of `sieve` at each of `granulometry_sizes`, over the volume of the image."""
    image = as_image(image)
    directions = range(4 if one_of("element", element, ELEMENTS) == "line" else 1)
    sizes = granulometry_sizes(max_size)
    volumes = np.array(
        [
            parallel_map(
                lambda size: sieve(image, size, element, d).sum(axis=0, dtype=float).sum(axis=0), sizes
            )
            for d in directions
        ]
    )
    total = image.sum(axis=0, dtype=float).sum(axis=0)
    curves = np.divide(volumes, total, out=np.ones_like(volumes), where=total != 0)
    return curves if image.ndim == 2 else np.moveaxis(curves, 2, 0).copy()


def sieve(image: ArrayLike, size: int, element: str = "line", direction: int = 0) -> Image:
    """The opening (size > 0) or closing (size < 0) of each channel, in the shape and type of `image`."""
    image = as_image(image)
    size = whole_number("size", size, -MAX_SIZE, MAX_SIZE)
    direction = whole_number("direction", direction, 0, len(STEPS) - 1)
    step = STEPS[direction] if one_of("element", element, ELEMENTS) == "line" else None
    planes = np.moveaxis(np.atleast_3d(image), 2, 0)
    results = parallel_map(
        lambda p: opening(p, size, step) if size >= 0 else inverted(opening(inverted(p), -size, step)), planes
    )
    return np.stack(results, axis=2).reshape(image.shape)
