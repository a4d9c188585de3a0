"""Slow, obvious float64 statements of each method, and the awkward images to compare them on."""

import math

import numpy as np
import pytest
from hypothesis import strategies as st

STEPS = ((0, 1), (-1, 1), (-1, 0), (-1, -1))


def noise(shape, dtype=np.uint8, seed=0):
    values = np.random.default_rng(seed).random(shape)
    return (values if dtype == np.float32 else values * (np.iinfo(dtype).max + 1)).astype(dtype)


def awkward_images(color):
    def shape(height, width):
        return (height, width, 3) if color else (height, width)

    read_only = noise(shape(14, 15))
    read_only.setflags(write=False)
    holes = noise(shape(16, 19))
    holes[noise((16, 19), seed=1) < 100] = 0
    return {
        "uint8": noise(shape(23, 37)),
        "uint16": noise(shape(21, 18), np.uint16),
        "float32": noise(shape(17, 35), np.float32),
        "narrow": noise(shape(70, 13)),
        "few levels": noise(shape(20, 21)) // 64 + 100,
        "black holes": holes,
        "flat": np.full(shape(13, 14), (200, 90, 31) if color else 77, np.uint8),
        "flat float32": np.full(shape(13, 14), (0.1, 0.7, 0.3) if color else 0.1, np.float32),
        "black": np.zeros(shape(13, 14), np.uint8),
        "white uint16": np.full(shape(13, 14), 65535, np.uint16),
        "strided": noise(shape(30, 45))[::-2, 1::3],
        "column-major": np.asfortranarray(noise(shape(15, 16))),
        "read-only": read_only,
    }


def each_image(gray=True, color=True, slivers=True):
    """Run a test with each awkward image as `image`. `slivers` adds those of one or two rows or columns."""
    images = {}
    for is_color in [False] * gray + [True] * color:
        found = awkward_images(is_color)
        for shape in [(1, 1), (1, 9), (9, 1), (2, 3)] * slivers:
            found[f"{shape[0]}x{shape[1]}"] = noise(shape + (3,) * is_color)
        images |= {f"{name} {'color' if is_color else 'gray'}": image for name, image in found.items()}
    return pytest.mark.parametrize("image", images.values(), ids=images.keys())


def random_images(color, smallest=1):
    """A hypothesis strategy for 8-bit images."""
    sides = st.integers(smallest, 40)
    return st.builds(
        lambda h, w, seed: noise((h, w) + (3,) * color, seed=seed), sides, sides, st.integers(0, 999)
    )


def white(image):
    return 1 if image.dtype.kind == "f" else np.iinfo(image.dtype).max


def rgb(image):
    return np.broadcast_to(np.atleast_3d(image), (*image.shape[:2], 3)).astype(float)


def luma(image):
    if image.ndim == 2:
        return image
    weighted = image.astype(float) @ (299, 587, 114)
    return (weighted / 1000 if image.dtype.kind == "f" else (weighted + 500) // 1000).astype(image.dtype)


def linear(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def lab(light, matrix, white_point):
    t = light @ np.transpose(matrix) / white_point
    x, y, z = np.moveaxis(np.where(t > (6 / 29) ** 3, np.cbrt(t), t / (3 * (6 / 29) ** 2) + 4 / 29), 2, 0)
    return np.dstack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def contrast(image, radius):
    colors = rgb(image)
    lengths = np.linalg.norm(colors, axis=2, keepdims=True)
    units = colors / np.where(lengths > 0, lengths, 1)
    sums = np.zeros_like(units)
    for y, x in np.ndindex(image.shape[:2]):
        sums[y, x] = units[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1].sum(
            (0, 1)
        )
    return 2 / np.pi * np.arctan2(np.linalg.norm(np.cross(units, sums), axis=2), (units * sums).sum(axis=2))


def lbp_bits(gray, points, radius):
    """(H − 2⌈R⌉, W − 2⌈R⌉, P)."""
    margin, values = math.ceil(radius), gray.astype(float)
    y, x = np.mgrid[margin : gray.shape[0] - margin, margin : gray.shape[1] - margin]
    bits = []
    for p in range(points):
        angle = 2 * np.pi * p / points
        dy, dx = (
            round(d) if abs(d - round(d)) < 1e-9 else d
            for d in (-radius * np.sin(angle), radius * np.cos(angle))
        )
        rise = sum(
            (1 - abs(dy - row)) * (1 - abs(dx - column)) * (values[y + row, x + column] - values[y, x])
            for row in {math.floor(dy), math.ceil(dy)}
            for column in {math.floor(dx), math.ceil(dx)}
        )
        bits.append(rise >= -1e-9)
    return np.dstack(bits)


def lbp_label(bits, mapping):
    bits = [int(bit) for bit in bits]
    points, ones = len(bits), sum(bits)
    if mapping == "plain":
        return sum(bit << p for p, bit in enumerate(bits))
    uniform = sum(bits[p] != bits[p - 1] for p in range(points)) <= 2
    if mapping == "rotation-invariant":
        return ones if uniform else points + 1
    if not uniform or ones == points:
        return points * (points - 1) + (1 if uniform else 2)
    if ones == 0:
        return 0
    start = next(p for p in range(points) if bits[p] and not bits[p - 1])
    return 1 + (ones - 1) * points + (points - start) % points


def lbp_labels(gray, points, radius, mapping):
    return np.apply_along_axis(lbp_label, 2, lbp_bits(gray, points, radius), mapping)


def overlap(shape, dy, dx):
    """The pixels that have a partner (dy, dx) away, and those partners, as indices."""
    here = tuple(slice(max(-d, 0), max(n - max(d, 0), 0)) for n, d in zip(shape, (dy, dx), strict=False))
    there = tuple(slice(max(d, 0), max(n - max(-d, 0), 0)) for n, d in zip(shape, (dy, dx), strict=False))
    return here, there


def variogram(image, max_lag):
    values, result = np.atleast_3d(image).astype(float), np.full((4, max_lag), np.nan)
    for direction, (dy, dx) in enumerate(STEPS):
        for lag in range(1, max_lag + 1):
            here, there = overlap(image.shape, lag * dy, lag * dx)
            if values[here].size:
                result[direction, lag - 1] = ((values[here] - values[there]) ** 2).sum(axis=2).mean() / 2
    return result


def sieve(image, size, element, direction):
    span = range(-abs(size), abs(size) + 1)
    line = [(k * STEPS[direction][0], k * STEPS[direction][1]) for k in span]
    offsets = (
        line if element == "line" else [(y, x) for y in span for x in span if x * x + y * y <= size * size]
    )
    for extreme in (np.minimum, np.maximum) if size > 0 else (np.maximum, np.minimum):
        result = image.copy()
        for dy, dx in offsets:
            here, there = overlap(image.shape, dy, dx)
            result[here] = extreme(result[here], image[there])
        image = result
    return image


def granulometry(image, element, max_size):
    if image.ndim == 3:
        return np.array([granulometry(image[..., channel], element, max_size) for channel in range(3)])
    sizes = [size for size in range(-max_size, max_size + 1) if size % 2]
    directions = range(4 if element == "line" else 1)
    volumes = np.array(
        [[sieve(image, size, element, d).sum(dtype=float) for size in sizes] for d in directions]
    )
    return volumes / image.sum(dtype=float) if image.any() else np.ones_like(volumes)


def distance(name, p, q):
    p, q = p.astype(float), q.astype(float)
    if name == "chi2":
        return ((p - q)[p + q > 0] ** 2 / (p + q)[p + q > 0]).sum() / 2
    if name == "kl":
        p, q = ((v / v.sum() if v.any() else np.full(len(v), 1 / len(v))) + 1e-12 for v in (p, q))
        return (p * np.log2(p / q)).sum()
    if name == "generalized-kl":
        p, q = p + 1e-12, q + 1e-12
        return (p * np.log(p / q) - p + q).sum()
    return np.linalg.norm(p - q, 1 if name == "l1" else 2)
