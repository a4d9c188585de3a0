import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import uniform_filter
from scipy.spatial.transform import Rotation

from tests.ops import reference
from tests.ops.reference import each_image, noise, random_images
from texview.errors import TexviewError
from texview.ops.contrast import color_contrast_map, contrast_at, contrast_histogram


@each_image()
@pytest.mark.parametrize("radius", [1, 5, 20, 1000])
def test_map_matches_the_equations(image, radius):
    contrast = color_contrast_map(image, radius)
    assert contrast.dtype == np.float32
    assert_allclose(contrast, reference.contrast(image, radius), atol=2e-6, rtol=0)


@pytest.mark.parametrize(
    ("shape", "radius"), [((700, 400), 5), ((700, 400), 300), ((40_000, 9), 64), ((9, 40_000), 64)]
)
def test_sums_neither_drift_nor_break_between_strips(shape, radius):
    image = noise((*shape, 3)) | 1
    units = image / np.linalg.norm(image.astype(float), axis=2, keepdims=True)
    sums = uniform_filter(units, (2 * radius + 1, 2 * radius + 1, 1), mode="constant")
    angles = np.arctan2(np.linalg.norm(np.cross(units, sums), axis=2), (units * sums).sum(axis=2))
    assert np.abs(color_contrast_map(image, radius) - angles * 2 / np.pi).max() < 1e-5


def test_red_beside_green_is_half_a_right_angle_from_their_mean():
    assert_allclose(color_contrast_map(np.uint8([[[9, 0, 0], [0, 200, 0]]])), [[0.5, 0.5]], atol=1e-6)


def test_gray_stored_as_color_has_no_contrast():
    assert color_contrast_map(np.dstack([noise((30, 30))] * 3)).max() < 1e-6


@given(random_images(color=True), st.integers(1, 8), st.sampled_from([1, 1e-30, 1e30]))
def test_scaling_each_pixel_changes_nothing(image, radius, gain):
    shading = gain * (0.05 + noise((*image.shape[:2], 1), np.float32))
    assert_allclose(color_contrast_map(image * shading, radius), color_contrast_map(image, radius), atol=1e-5)


@given(random_images(color=True), st.tuples(*[st.floats(-3, 3)] * 3))
def test_rotating_the_color_space_changes_nothing(image, axis):
    rotated = image @ Rotation.from_rotvec(axis).as_matrix()
    assert_allclose(color_contrast_map(rotated), color_contrast_map(image), atol=1e-5)


@pytest.mark.parametrize("bins", [1, 7, 256, 65536])
def test_histogram_counts_every_pixel_of_a_view(bins):
    values = noise((701, 803), np.float32)
    values[1, 1], values[1, 3] = 0, 1
    view = values[1:, 1::2]
    counts = np.bincount(np.minimum(view.astype(float) * bins, bins - 1).astype(int).ravel(), minlength=bins)
    assert_array_equal(contrast_histogram(view, bins), counts / view.size)


@each_image()
def test_inspector_agrees_with_the_equations(image):
    row, column = image.shape[0] // 3, image.shape[1] - 1
    pixel = contrast_at(image, row, column, 3)
    assert_array_equal(pixel.color, reference.rgb(image)[row, column])
    assert pixel.degrees / 90 == pytest.approx(reference.contrast(image, 3)[row, column], abs=1e-9)
    assert np.linalg.norm(pixel.mean_direction) == pytest.approx(float(image.any()))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: color_contrast_map(noise((4, 4, 3)), 0), "radius .* at least 1"),
        (lambda: color_contrast_map(noise((4, 4, 3)), 2.5), "radius must be a whole number"),
        (lambda: color_contrast_map(noise((4, 4, 4))), "shape"),
        (lambda: contrast_histogram(np.zeros((4, 4)), 0), "bins .* from 1 to 65536"),
        (lambda: contrast_histogram(np.zeros((0, 4))), "contrast_map .* shape"),
        (lambda: contrast_histogram([[0.5, np.nan]]), "from 0 to 1"),
        (lambda: contrast_histogram([[0.5, -0.1]]), "from 0 to 1"),
        (lambda: contrast_at(noise((4, 4, 3)), 4, 0, 1), "row .* from 0 to 3"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(TexviewError, match=message):
        call()
