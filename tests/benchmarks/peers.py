"""Each operation as existing libraries compute it: tuned OpenCV, FFT and BLAS code, and the usual choice.

`how` picks the method; which is fastest depends on size and type. `pmap` is `map` or a thread pool's.
"""

import functools

import cv2
import numpy as np
from scipy import fft
from skimage.feature import local_binary_pattern
from sklearn.metrics.pairwise import additive_chi2_kernel

DIRECTIONS = ((0, 1), (1, -1), (1, 0), (1, 1))  # (dy, dx): 0, 45, 90, 135 degrees
SIZES = tuple(range(1, 26, 2))  # a line of size l has 2l+1 pixels; a disc has radius l


def _strips(height, width, pixels=1 << 17):
    rows = max(32, pixels // width)
    return [(y, min(y + rows, height)) for y in range(0, height, rows)]


def _planes(image):
    return [image] if image.ndim == 2 else list(cv2.split(image))


def contrast(rgb, W=5, Q=256, how="atan32", strips=True, pmap=map):
    """Color-contrast map and its histogram; the window is clipped at the border.

    how: atan32 (accurate), acos32 (inaccurate near angle 0), acos64, atan64.
    """
    dtype = np.float32 if how.endswith("32") else np.float64
    height, width = rgb.shape[:2]
    out = np.empty((height, width), dtype)
    tiny, box = dtype(1e-30), (2 * W + 1, 2 * W + 1)

    def strip(rows):
        y0, y1 = rows
        top = max(y0 - W, 0)
        r, g, b = (p.astype(dtype) for p in cv2.split(rgb[top : y1 + W]))
        inverse = 1 / np.sqrt(r * r + g * g + b * b + tiny)
        unit = [p * inverse for p in (r, g, b)]
        keep = slice(y0 - top, y1 - top)
        R, G, B = (
            cv2.boxFilter(p, -1, box, normalize=False, borderType=cv2.BORDER_CONSTANT)[keep] for p in unit
        )
        r, g, b = (p[keep] for p in unit)
        dot = r * R + g * G + b * B
        if how.startswith("atan"):
            cross = np.sqrt((g * B - b * G) ** 2 + (b * R - r * B) ** 2 + (r * G - g * R) ** 2)
            angle = np.arctan2(cross, dot + tiny)
        else:
            angle = np.arccos(np.minimum(dot / np.sqrt(R * R + G * G + B * B + tiny), 1))
            angle *= inverse[keep] <= 1  # black pixels have contrast 0
        alpha = np.multiply(angle, dtype(2 / np.pi), out=out[y0:y1])
        return np.bincount(np.minimum(alpha * Q, Q - 1).astype(np.intp).ravel(), minlength=Q)

    return out, sum(pmap(strip, _strips(height, width) if strips else [(0, height)]))


@functools.cache
def _uniform_table(P):
    """Code -> bin, in scikit-image's 'nri_uniform' order."""
    full = (1 << P) - 1
    table = np.full(1 << P, P * (P - 1) + 2, np.uint16)
    table[0], table[full] = 0, P * (P - 1) + 1
    for ones in range(1, P):
        for start in range(P):
            run = ((1 << ones) - 1) << start
            table[(run | run >> P) & full] = 1 + (ones - 1) * P + (P - start) % P
    return table


@functools.cache
def _lbp_kernels(P, R):
    """Per neighbor: (dy, dx, bilinear kernel or None when it is on the grid)."""
    result = []
    for p in range(P):
        y, x = np.round([-R * np.sin(2 * np.pi * p / P), R * np.cos(2 * np.pi * p / P)], 12)
        fy, fx = y % 1, x % 1
        kernel = np.outer([1 - fy, fy], [1 - fx, fx]).astype(np.float32) if fy or fx else None
        result.append((int(y // 1), int(x // 1), kernel))
    return result


def lbp(gray, P=16, R=2, how="cv2", pmap=map):
    """Histogram (P(P-1)+3 bins) of uniform patterns over pixels at least R from the border.

    how: cv2, skimage.
    """
    bins = P * (P - 1) + 3

    def strip(rows):
        part = gray[rows[0] : rows[1] + 2 * R]
        if how == "skimage":
            labels = local_binary_pattern(part, P, R, "nri_uniform")[R:-R, R:-R]
        else:
            f = part.astype(np.float32)
            h, w = f.shape[0] - 2 * R, f.shape[1] - 2 * R
            center = f[R:-R, R:-R] - np.float32(1e-4)  # ties count as 1
            code = np.zeros((h, w), np.uint16 if P <= 16 else np.uint32)
            for dy, dx, kernel in _lbp_kernels(P, R)[::-1]:
                s = f if kernel is None else cv2.filter2D(f, -1, kernel, anchor=(0, 0))
                code += code
                code += s[R + dy : R + dy + h, R + dx : R + dx + w] >= center
            labels = _uniform_table(P).take(code)
        return np.bincount(labels.astype(np.intp).ravel(), minlength=bins)

    return sum(pmap(strip, _strips(gray.shape[0] - 2 * R, gray.shape[1])))


def variogram(image, lags=50, how="norm", pmap=map):
    """4 x lags variogram; channels are summed (squared Euclidean distance).

    how: norm, fft, fft32 (single precision).
    """
    h, w = image.shape[:2]
    q = np.arange(1, lags + 1)
    pairs = np.array([(h - q * dy) * (w - q * abs(dx)) for dy, dx in DIRECTIONS])
    if how == "norm":

        def direction(d):
            sums = []
            for k in range(1, lags + 1):
                y, left, right = k * d[0], max(-k * d[1], 0), max(k * d[1], 0)
                sums.append(
                    cv2.norm(image[: h - y, left : w - right], image[y:, right : w - left], cv2.NORM_L2SQR)
                )
            return sums

        return np.array(list(pmap(direction, DIRECTIONS))) / (2 * pairs)
    if how == "fft32":
        planes = [p - np.float32(cv2.mean(p)[0]) for p in _planes(image)]
    else:
        planes = [p.astype(np.float64) for p in _planes(image)]
    shape = [fft.next_fast_len(n + lags, real=True) for n in (h, w)]

    def spectrum(plane):
        f = fft.rfft2(plane, shape)
        return f.real**2 + f.imag**2

    auto = fft.irfft(fft.ifft(sum(pmap(spectrum, planes)), axis=0)[: lags + 1], shape[1])
    table = cv2.integral(sum(p * p for p in planes), sdepth=cv2.CV_64F)

    def box(y0, y1, x0, x1):
        return table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0]

    sums = []
    for dy, dx in DIRECTIONS:
        y, left, right = q * dy, np.maximum(-q * dx, 0), np.maximum(q * dx, 0)
        sums.append(box(0, h - y, left, w - right) + box(y, h, right, w - left) - 2 * auto[y, q * dx])
    return np.array(sums) / (2 * pairs)


@functools.cache
def _line(d, size, step=1):
    t = np.arange(-size, size + 1, step)
    kernel = np.zeros((2 * size * d[0] + 1, 2 * size * abs(d[1]) + 1), np.uint8)
    kernel[size * d[0] + t * d[0], size * abs(d[1]) + t * d[1]] = 1
    return kernel


def _volume(image):
    return np.array(cv2.sumElems(image)[: 1 if image.ndim == 2 else image.shape[2]])


def granulometry_lines(image, how="incremental", pmap=map):
    """Volumes [direction, opening/closing, size, channel]; outside pixels are ignored.

    how: incremental (reuses the last erosion), morphologyEx,
    identity (no dilation: Vol(opening) = sum(E) + size * total variation of E).
    """

    def curve(job):
        d, closing = job
        first, second = (cv2.dilate, cv2.erode) if closing else (cv2.erode, cv2.dilate)
        if how == "morphologyEx":
            op = cv2.MORPH_CLOSE if closing else cv2.MORPH_OPEN
            return [_volume(cv2.morphologyEx(image, op, _line(d, s))) for s in SIZES]
        volumes, e = [], image
        for s in SIZES:
            e = first(e, _line(d, 1) if s == 1 else _line(d, 2, 2))
            if how == "incremental":
                volumes.append(_volume(second(e, _line(d, s))))
            else:
                h, w = e.shape[:2]
                left, right = max(-d[1], 0), max(d[1], 0)
                variation = _volume(cv2.absdiff(e[: h - d[0], left : w - right], e[d[0] :, right : w - left]))
                volumes.append(_volume(e) + (-s if closing else s) * variation)
        return volumes

    jobs = [(d, closing) for d in DIRECTIONS for closing in (False, True)]
    return np.array(list(pmap(curve, jobs))).reshape(4, 2, len(SIZES), -1)


@functools.cache
def _disc(r):
    y, x = np.ogrid[-r : r + 1, -r : r + 1]
    return (x * x + y * y <= r * r).astype(np.uint8)


def granulometry_discs(image, how="chords", pmap=map):
    """Volumes [opening/closing, radius, channel]; outside pixels are ignored.

    how: morphologyEx, chords (the disc as a union of rows, cv2 + numpy).
    """

    def by_chords(src, r, morph, combine):
        out, row, half = src.copy(), src, 0
        for dy in range(r, -1, -1):
            wanted = int((r * r - dy * dy) ** 0.5)
            if wanted > half:
                row, half = morph(row, _line((0, 1), wanted - half)), wanted
            n = len(src) - dy
            combine(out[dy:], row[:n], out=out[dy:])
            combine(out[:n], row[dy:], out=out[:n])
        return out

    def curve(closing):
        if how == "morphologyEx":
            op = cv2.MORPH_CLOSE if closing else cv2.MORPH_OPEN
            return [_volume(cv2.morphologyEx(image, op, _disc(r))) for r in SIZES]
        a, b = [(cv2.erode, np.minimum), (cv2.dilate, np.maximum)][:: -1 if closing else 1]
        return [_volume(by_chords(by_chords(image, r, *a), r, *b)) for r in SIZES]

    return np.array(list(pmap(curve, (False, True))))


def _smallest(distances, k):
    rows, found = np.arange(len(distances)), []
    for _ in range(k):  # faster than argpartition for small k
        found.append(distances.argmin(axis=1))
        distances[rows, found[-1]] = np.inf
    return np.stack(found, axis=1)


def knn_chi2(test, train, k=1, how="numpy", pmap=map):
    """Indices of the k nearest training rows.  how: sklearn, numpy, compareHist (float32)."""

    def block(part):
        if how == "sklearn":
            return _smallest(-additive_chi2_kernel(part, train), k)
        if how == "compareHist":
            return _smallest(
                np.array([[cv2.compareHist(x, y, cv2.HISTCMP_CHISQR_ALT) for y in train] for x in part]), k
            )
        # (x-y)^2/(x+y) = x + y - 4/(1/x + 1/y): two passes and a matrix-vector product
        out = np.empty((len(part), len(train)), train.dtype)
        work, ones = np.empty((128, train.shape[1]), train.dtype), np.ones(train.shape[1], train.dtype)
        with np.errstate(divide="ignore"):
            xs, ys = 1 / part, 1 / train
        for j in range(0, len(ys), 128):
            y = ys[j : j + 128]
            t = work[: len(y)]
            for i, x in enumerate(xs):
                out[i, j : j + 128] = np.divide(1, np.add(y, x, out=t), out=t) @ ones
        return _smallest(train.sum(axis=1) - 4 * out, k)

    return np.concatenate(list(pmap(block, np.array_split(test, 2))))


def knn_kl(test, train, k=3):
    """Indices of the k nearest training rows by Kullback-Leibler distance (positive inputs)."""
    return _smallest(test @ -np.log2(train).T, k)  # sum(p log p) does not change the ranking
