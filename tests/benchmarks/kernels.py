"""Time each kernel against the fastest peer and the usual choice, on synthetic images.

python -m tests.benchmarks.kernels [--quick] [--only TEXT] [--cpu-time]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from tests.benchmarks import peers
from tests.benchmarks.timing import best_times, duration, markdown_row, on_threads, time_once
from texview.ops.color import luma, rgb_to_lab
from texview.ops.contrast import color_contrast_map, contrast_histogram
from texview.ops.distances import nearest
from texview.ops.granulometry import granulometry
from texview.ops.lbp import lbp_histogram
from texview.ops.variogram import variogram

COLUMNS = (
    "Operation",
    "Size",
    "Threads",
    "texview",
    "Fastest peer",
    "Ratio",
    "Target",
    "Usual choice",
    "Ratio",
)


class Case(NamedTuple):
    operation: str
    size: str
    target: float | None
    """The ratio to the fastest peer that texview aims for."""
    ours: Callable
    peer: Callable
    """Takes `how` and `pmap`."""
    tuned: tuple[str, ...]
    usual: str | None
    agree: Callable
    """Takes our result and a peer's."""


def texture(height, width):
    """Synthetic 8-bit color with detail at several scales."""
    random = np.random.default_rng(0)
    layers = (random.normal(size=(height // n + 1, width // n + 1, 4)).astype(np.float32) for n in (1, 4, 16))
    noise = sum(cv2.resize(layer, (width, height)) for layer in layers)
    return np.clip((140, 120, 90) + 22 * noise[..., 3:] + 5 * noise[..., :3], 0, 255).astype(np.uint8)


def contrast_case(image, size, radius, target):
    def ours():
        contrast = color_contrast_map(image, radius)
        return contrast, contrast_histogram(contrast)

    def agree(mine, theirs):
        # The float32 arccosine is this far off near 0.
        return np.abs(mine[0] - theirs[0]).max() < 1e-3 and same_shares(mine[1], theirs[1])

    peer = partial(peers.contrast, image, radius)
    name = f"Contrast map and histogram, W = {radius}"
    return Case(name, size, target, ours, peer, ("atan32", "acos32"), "acos64", agree)


def same_shares(shares, counts):
    """Within 1% of the pixels: scikit-image misses some ties."""
    return np.abs(shares - counts / counts.sum()).sum() / 2 < 0.01


def same_curves(image, curves, volumes):
    signed = np.concatenate([volumes[..., 1, ::-1, :], volumes[..., 0, :, :]], axis=-2)
    expected = np.moveaxis(signed / image.sum(axis=(0, 1), dtype=float), -1, 0)
    return np.allclose(curves.ravel(), expected.ravel(), rtol=1e-5)


def image_cases(side, large):
    rgb, size = texture(side, side), f"{side}²"
    gray, lab = luma(rgb), rgb_to_lab(rgb)
    yield contrast_case(rgb, size, 5, 4)
    yield contrast_case(rgb, size, 64, None)
    for ring in (16, 2), (8, 1), (24, 5):
        ours, peer = partial(lbp_histogram, gray, *ring), partial(peers.lbp, gray, *ring)
        yield Case(f"LBP {ring}", size, 4, ours, peer, ("cv2",), "skimage", same_shares)
    for name, image, targets in (
        ("8-bit gray", gray, (3, 2)),
        ("8-bit RGB", rgb, (2, 2)),
        ("L\\*a\\*b\\*", lab, (2, 1)),
    ):
        ours, peer = partial(variogram, image), partial(peers.variogram, image)
        agree = partial(np.allclose, rtol=1e-4)
        yield Case(
            f"Variogram, {name}", size, targets[large], ours, peer, ("norm", "fft32", "fft"), None, agree
        )
    for element, peer, tuned in (
        ("line", peers.granulometry_lines, ("identity", "incremental")),
        ("disc", peers.granulometry_discs, ("chords",)),
    ):
        ours, agree = partial(granulometry, gray, element), partial(same_curves, gray)
        yield Case(
            f"Granulometry, {element}s",
            size,
            (4, 2)[large],
            ours,
            partial(peer, gray),
            tuned,
            "morphologyEx",
            agree,
        )


def histograms(count, length, seed, dtype):
    """Rows in 68 loose clusters, with no empty bin (texview skips those)."""
    centers = np.random.default_rng(0).gamma(2, size=(68, length))
    rows = centers[np.arange(count) % 68] * np.random.default_rng(seed).gamma(20, size=(count, length))
    return (rows / rows.sum(axis=1, keepdims=True)).astype(dtype)


def neighbor_cases():
    def agree(mine, theirs):
        return np.mean(mine[0] == theirs) > 0.995  # the peers' float32 swaps near ties

    test, train = histograms(1360, 499, 1, np.float32), histograms(680, 499, 2, np.float32)
    ours, peer = partial(nearest, test, train), partial(peers.knn_chi2, test, train)
    yield Case("χ² neighbors", "1360 × 680 × 499", 5, ours, peer, ("numpy", "compareHist"), "sklearn", agree)
    p, q = histograms(2720, 200, 1, np.float64), histograms(1360, 200, 2, np.float64)
    ours = partial(nearest, p, q, "kl", 3)
    yield Case(
        "KL neighbors",
        "2720 × 1360 × 200",
        1,
        ours,
        lambda how, pmap: peers.knn_kl(p, q),
        ("BLAS",),
        None,
        agree,
    )


def cases(quick):
    yield from image_cases(128, large=False)
    if not quick:
        yield from image_cases(1024, large=True)
        yield contrast_case(texture(3000, 4000), "12 MP", 5, 4)
        yield from neighbor_cases()


def measure(case, threads, seconds, clock):
    """One row of the table."""
    with on_threads(threads) as pmap:
        mine = case.ours()
        # A peer may be quicker on its library's own threads alone than on a pool as well.
        methods = {
            (how, mapper): partial(case.peer, how=how, pmap=mapper)
            for how in filter(None, (*case.tuned, case.usual))
            for mapper in {map, pmap}
        }
        times = {}
        for method, work in methods.items():
            times[method], theirs = time_once(work, clock)
            if not case.agree(mine, theirs):
                raise AssertionError(f"{case.operation} at {case.size} disagrees with {method[0]}")
        # Slow methods that are far behind keep their one time.
        cutoff = max(2 * min(times.values()), 0.1)
        rivals = {method: work for method, work in methods.items() if times[method] < cutoff}
        times |= best_times({"texview": case.ours} | rivals, seconds, clock)
    ours = times.pop("texview")
    fastest = min(times, key=times.get)
    usual = min((taken for (how, _), taken in times.items() if how == case.usual), default=None)
    return markdown_row(
        case.operation,
        case.size,
        threads,
        duration(ours),
        f"{duration(times[fastest])} ({fastest[0]})",
        f"{times[fastest] / ours:.1f}×",
        f"{case.target}×" if case.target else "",
        f"{duration(usual)} ({case.usual})" if usual else "",
        f"{usual / ours:.0f}×" if usual else "",
    )


def run(quick=False, only="", cpu_time=False):
    """Print the table. `quick` keeps to 128² tiles; `cpu_time` to one thread, for a busy machine."""
    clock = time.process_time if cpu_time else time.perf_counter
    print(markdown_row(*COLUMNS), markdown_row(*["---"] * len(COLUMNS)), sep="\n")
    for case in cases(quick):
        if only in f"{case.operation} {case.size}":
            for threads in (1,) if cpu_time else (1, 2):
                print(measure(case, threads, 0.2 if quick else 1.0, clock), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=run.__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--only", default="", help="only the rows whose operation and size hold this text")
    parser.add_argument("--cpu-time", action="store_true")
    run(**vars(parser.parse_args()))
