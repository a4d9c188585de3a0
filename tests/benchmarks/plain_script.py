"""ICCD on an Outex suite as someone would script it with imageio, scikit-image, SciPy and scikit-learn."""

import sys
from pathlib import Path

import imageio.v3
import numpy as np
from scipy.ndimage import uniform_filter
from skimage.feature import local_binary_pattern
from sklearn.metrics.pairwise import additive_chi2_kernel


def iccd(rgb):
    luma = ((rgb @ np.array([299, 587, 114]) + 500) // 1000).astype(np.uint8)
    codes = local_binary_pattern(luma, 16, 2, "nri_uniform")[2:-2, 2:-2].astype(int)
    unit = rgb / np.maximum(np.linalg.norm(rgb, axis=2, keepdims=True), 1e-12)
    mean = uniform_filter(unit, (11, 11, 1), mode="constant")
    cosine = (unit * mean).sum(axis=2) / np.maximum(np.linalg.norm(mean, axis=2), 1e-12)
    contrast = np.arccos(cosine.clip(0, 1)) * 2 / np.pi * rgb.any(axis=2)
    lbp = np.bincount(codes.ravel(), minlength=243) / codes.size
    return np.concatenate([lbp, np.histogram(contrast, 256, (0, 1))[0] / contrast.size])


def side(suite, name):
    files, labels = np.loadtxt(suite / "000" / name, str, skiprows=1).T
    return np.array([iccd(imageio.v3.imread(suite / "images" / file)) for file in files]), labels


if __name__ == "__main__":
    (training, known), (test, true) = (side(Path(sys.argv[1]), name) for name in ("train.txt", "test.txt"))
    print((known[additive_chi2_kernel(test, training).argmax(axis=1)] == true).mean())
