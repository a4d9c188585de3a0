from dataclasses import astuple

import imageio.v3 as iio
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from texview.datasets.demo import demo_image
from texview.ops.color import lightness
from texview.ops.granulometry import granulometry, granulometry_sizes
from texview.ops.measures import Measures, measure_texture, size_distribution
from texview.ops.variogram import variogram

ROWS, COLUMNS = np.indices((128, 128))
SIZES = granulometry_sizes(25)


def measure(image, element="line"):
    gray = np.asarray(image, np.float32)
    return measure_texture(variogram(gray), granulometry(gray, element=element), SIZES, gray.shape)


def stripes(period, degrees):
    """A sinusoid from 0 to 1 whose crests run along `degrees`."""
    angle = np.radians(degrees)
    return 0.5 + 0.5 * np.sin(2 * np.pi * (COLUMNS * np.sin(angle) + ROWS * np.cos(angle)) / period + 0.3)


def noise(side, blur=0, seed=0):
    return ndimage.gaussian_filter(np.random.default_rng(seed).random((side, side)), blur, mode="wrap")


def discs(diameter):
    rows, columns = np.indices((200, 200))
    image = np.zeros((200, 200))
    centers = [(-999, -999)]
    for center in np.random.default_rng(0).uniform(0, 200, (300, 2)):
        if np.linalg.norm(centers - center, axis=1).min() > 1.3 * diameter:
            centers.append(center)
            image[np.hypot(rows - center[0], columns - center[1]) <= diameter / 2] = 1
    return image


def degrees_apart(first, second):
    return abs((first - second + 90) % 180 - 90)


@pytest.mark.parametrize("period", [7, 12.5, 20, 33])
@pytest.mark.parametrize("degrees", [0, 10, 22, 45, 70, 90, 120, 135, 160])
@pytest.mark.parametrize("rough", [False, True])
def test_stripes(period, degrees, rough):
    image = stripes(period, degrees)
    found = measure(np.round(image) / 2 + noise(128) / 2 if rough else image)
    assert found.period == pytest.approx(period, rel=0.03)
    assert degrees_apart(found.direction, degrees) < 3
    assert degrees_apart(found.period_direction, degrees + 90) < 3
    assert 0 <= found.direction < 180
    assert 0 <= found.period_direction < 180
    assert (0.6 if rough else 0.9) < found.anisotropy <= 1


@pytest.mark.parametrize("degrees", [0, 45, 110])
def test_the_grain_of_stripes_is_their_width(degrees):
    assert measure(0.2 + 0.6 * np.round(stripes(33, degrees))).grain_size == pytest.approx(16.5, abs=2.5)


@pytest.mark.parametrize("square", [1, 2, 5, 8, 16])
def test_a_checkerboard_has_a_period_and_no_direction(square):
    found = measure((ROWS // square + COLUMNS // square) % 2)
    assert found.period == pytest.approx(2 * square, rel=0.02)
    assert (found.period_direction, found.direction) == (0, None)
    assert found.anisotropy < 0.05


@pytest.mark.parametrize("element", ["line", "disc"])
@pytest.mark.parametrize("diameter", [9, 16, 24, 36])
@pytest.mark.parametrize("contrast", [0.3, -0.3])
def test_scattered_discs(element, diameter, contrast):
    found = measure(0.5 + contrast * discs(diameter), element)
    # The sizes are 4 pixels of diameter apart.
    assert found.grain_size == pytest.approx(diameter, abs=4)
    assert (found.period, found.direction) == (None, None)


@pytest.mark.parametrize(
    "image", [np.zeros((64, 64)), np.ones((64, 64)), noise(1), noise(5), noise(32), noise(52), noise(128)]
)
def test_flat_tiny_and_white_noise_images_support_nothing(image):
    assert measure(image) == Measures()


@pytest.mark.parametrize("blur", [1, 2, 4])
@pytest.mark.parametrize("side", [64, 128])
def test_round_blobs_have_no_period_or_direction(side, blur):
    for seed in range(5):
        found = measure(noise(side, blur, seed))
        assert (found.period, found.period_direction, found.direction) == (None, None, None)


def test_anisotropy_is_the_flattening_of_the_blobs():
    found = measure(noise(256, blur=(6, 2)))
    assert found.anisotropy == pytest.approx(1 - 2 / 6, abs=0.07)
    assert degrees_apart(found.direction, 90) < 5


def test_missing_lags_are_left_out():
    small = stripes(8, 30)[:30, :45].astype(np.float32)
    found = measure_texture(variogram(small), granulometry(small), SIZES)
    assert found.period == pytest.approx(8, rel=0.03)
    assert found == measure(small)


@pytest.mark.parametrize("sample", [1, 2, 3, 4])
def test_demo_materials_show_their_character(sample):
    weave, wood, gravel, granite = (
        measure(lightness(iio.imread(demo_image(label, sample))))
        for label in ("weave", "wood", "gravel", "granite")
    )
    assert 5 < weave.period < 25
    assert degrees_apart(wood.direction, 0) < 6
    assert wood.anisotropy > 0.9
    assert gravel.grain_size > 2 * granite.grain_size
    assert (gravel.period, gravel.direction, granite.period, granite.direction) == (None,) * 4


def test_a_mosaic_repeats_along_its_rows_at_the_size_of_a_tile():
    found = measure(lightness(iio.imread(demo_image("tiles"))))
    assert found.period == pytest.approx(22, abs=1)
    assert found.period_direction in (0, 90)


def test_size_distribution_is_the_slope_along_the_last_axis():
    centers, values = size_distribution([[1.5, 1.1, 0.9, 0.3], [1.0, 1.0, 0.8, 0.81]], [-3, -1, 1, 3])
    assert centers.tolist() == [-2, 0, 2]
    np.testing.assert_allclose(values, [[0.2, 0.1, 0.3], [0, 0.1, 0]])


@given(st.integers(1, 70), st.integers(1, 70), st.integers(1, 60), st.integers(1, 9), st.floats(0, 5))
def test_any_image_and_settings_give_finite_measures(height, width, max_lag, max_size, blur):
    gray = noise(70, blur)[:height, :width].astype(np.float32)
    curves = variogram(gray, max_lag), granulometry(gray, max_size=max_size), granulometry_sizes(max_size)
    found = measure_texture(*curves)
    assert np.isfinite([value for value in astuple(found) if value is not None]).all()
