import colorsys
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage.color import rgb2lab

from tests.ops import reference
from tests.ops.reference import each_image, noise
from texview.errors import TexviewError
from texview.ops.color import SRGB_TO_XYZ, lightness, linear_to_srgb, luma, rgb_to_lab, srgb_to_linear
from texview.ops.color_histograms import hsv_histogram, ohta_histogram, value_histogram

CAMERA = np.array([[0.7, 0.3, 0.1], [0.3, 0.8, -0.1], [0.0, -0.05, 0.4]])


@each_image()
def test_luma_matches_the_definition(image):
    assert_array_equal(luma(image), reference.luma(image), strict=True)


@each_image()
def test_lab_matches_the_definition(image):
    matrix = np.reshape(SRGB_TO_XYZ, (3, 3))
    light = reference.linear(reference.rgb(image) / reference.white(image))
    expected = reference.lab(light, matrix, matrix.sum(axis=1))
    assert_allclose(reference.rgb(srgb_to_linear(image)), light, rtol=2e-6)
    assert_allclose(rgb_to_lab(image), expected, atol=3e-4)
    assert_array_equal(lightness(image), rgb_to_lab(image)[..., 0], strict=True)


def test_lab_of_a_large_image_agrees_with_scikit_image():
    image = noise((401, 403, 3))
    assert_allclose(rgb_to_lab(image), rgb2lab(image), atol=0.01)  # its white point is rounded differently


@pytest.mark.parametrize("white", [None, (1.0985, 1, 0.3558)])
@pytest.mark.parametrize("image", [noise((9, 9, 3), np.uint16), noise((9, 9, 3), np.float32) * 3 - 0.5])
def test_a_camera_matrix_reads_the_data_as_linear(image, white):
    expected = reference.lab(image / reference.white(image), CAMERA, white or CAMERA.sum(axis=1))
    assert_allclose(rgb_to_lab(image, CAMERA.ravel(), white), expected, atol=1e-3)
    assert_allclose(lightness(image, CAMERA, white), expected[..., 0], atol=1e-3)


@pytest.mark.parametrize("matrix", [None, CAMERA])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_grays_have_exactly_no_color(dtype, matrix):
    assert_array_equal(rgb_to_lab(np.dstack([noise((50, 51), dtype)] * 3), matrix)[..., 1:], 0)


def test_black_has_exactly_no_lightness():
    assert_array_equal(lightness(np.zeros((3, 3), np.uint8)), 0)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_every_level_survives_linear_light(dtype):
    levels = np.arange(np.iinfo(dtype).max + 1, dtype=dtype).reshape(16, -1)
    assert_array_equal(linear_to_srgb(srgb_to_linear(levels), dtype), levels, strict=True)


def test_encoding_clips():
    assert linear_to_srgb([[-1, 0, 0.2, 1, 7]], np.uint8).tolist() == [[0, 0, 124, 255, 255]]
    assert_allclose(linear_to_srgb([[-1, 0.2, 7]], np.float32), [[0, 0.484529, 1]], atol=1e-6)


@each_image()
def test_color_histograms_match_their_definitions(image):
    def place(share, bins):
        return min(int(share * bins + 1e-11), bins - 1)  # colorsys rounds a hue on an edge either way

    hsv, ohta = np.zeros((3, 256)), np.zeros((32, 32, 32))
    colors = reference.rgb(image).reshape(-1, 3)
    for color in colors:
        r, g, b = (Fraction(value) / reference.white(image) for value in color)
        hsv[range(3), [place(share, 256) for share in colorsys.rgb_to_hsv(r, g, b)]] += 1
        ohta[
            tuple(
                place(share, 32) for share in ((r + g + b) / 3, (r - b) / 2 + 0.5, (2 * g - r - b) / 4 + 0.5)
            )
        ] += 1
    assert_array_equal(hsv_histogram(image), hsv.ravel() / len(colors))
    assert_array_equal(value_histogram(image), hsv[2] / len(colors))
    assert_array_equal(ohta_histogram(image), ohta.ravel() / len(colors))


def test_histograms_clip_floats():
    assert value_histogram([[-3.0, 9.0]])[[0, 255]].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda image: rgb_to_lab(image, [1, 2, 3]), "xyz_matrix must be 9"),
        (lambda image: rgb_to_lab(image, "camera"), "xyz_matrix must be 9"),
        (lambda image: rgb_to_lab(image, np.zeros(9)), "xyz_matrix .* above 0"),
        (lambda image: lightness(image, white=[1, 0, 1]), "white .* above 0"),
        (lambda image: linear_to_srgb(image, np.int32), "dtype must be one of uint8"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(TexviewError, match=message):
        call(noise((4, 4, 3)))
