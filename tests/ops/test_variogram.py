import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.ops import reference
from tests.ops.reference import each_image, noise, random_images
from texview.errors import TexviewError
from texview.ops.variogram import variogram


@each_image()
@pytest.mark.parametrize("max_lag", [1, 13, 50])
def test_matches_the_definition(image, max_lag):
    assert_allclose(variogram(image, max_lag), reference.variogram(image, max_lag), rtol=1e-5)


@pytest.mark.parametrize("shape", [(300, 301, 3), (515, 270), (3000, 50), (50, 3000), (3, 257)])
def test_large_images_match_the_definition(shape):
    image = noise(shape)
    assert_allclose(variogram(image, 12), reference.variogram(image, 12), rtol=1e-6)


@pytest.mark.parametrize("scale", [1, 1e-25, 1e25])
def test_smooth_images_keep_their_precision(scale):
    y, x = np.mgrid[:200, :210]
    image = (scale * (50 + 40 * np.sin(x / 90) + y / 7 + noise(x.shape, np.float32) / 100)).astype(np.float32)
    assert_allclose(variogram(image), reference.variogram(image, 50), rtol=1e-4)


def test_stripes_give_exact_zeros_along_them_and_at_their_period():
    curves = variogram(np.tile(np.float32([0.1, 0.9, 0.37]), (40, 20)), 9)
    assert_array_equal(curves[2], 0)
    assert_array_equal(curves[0] == 0, np.arange(1, 10) % 3 == 0)


def test_45_degrees_runs_up_and_to_the_right():
    assert_array_equal(variogram(np.uint8([[0, 4], [4, 2]]), 1)[:, 0], [5, 0, 5, 2])


@given(random_images(color=True), st.integers(1, 200), st.integers(0, 10_000))
def test_offset_drops_out_and_gain_is_squared(image, gain, offset):
    assert_allclose(variogram(image.astype(np.uint16) * gain + offset), gain**2 * variogram(image), rtol=1e-4)


@given(random_images(color=False))
def test_a_quarter_turn_swaps_directions(gray):
    assert_allclose(variogram(np.rot90(gray)), variogram(gray)[[2, 3, 0, 1]], rtol=1e-5)


def test_mistakes_are_named():
    with pytest.raises(TexviewError, match=r"max_lag .* from 1"):
        variogram(noise((5, 5)), 0)


def test_lags_may_exceed_a_wide_image():
    image = noise((70, 263))
    assert_allclose(variogram(image, 300), reference.variogram(image, 300), rtol=1e-5)
