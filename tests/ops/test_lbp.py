import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from skimage.feature import local_binary_pattern

from tests.ops import reference
from tests.ops.reference import each_image, noise, random_images
from texview.errors import TexviewError
from texview.ops.lbp import lbp_bin_count, lbp_histogram, lbp_labels, lbp_ring

RINGS = [
    (16, 2, "uniform"),
    (8, 1, "plain"),
    (24, 5, "uniform"),
    (32, 3.3, "uniform"),
    (16, 1.5, "plain"),
    (7, 0.5, "rotation-invariant"),
    (2, 1, "uniform"),
]


@each_image(slivers=False)
@pytest.mark.parametrize("ring", RINGS, ids=str)
def test_labels_and_histogram_match_the_definition(image, ring):
    expected = reference.lbp_labels(reference.luma(image), *ring)
    assert_array_equal(lbp_labels(image, *ring), expected)
    counts = np.bincount(expected.ravel(), minlength=lbp_bin_count(ring[0], ring[2]))
    assert_array_equal(lbp_histogram(image, *ring), counts / expected.size)


def test_signed_floats_match_the_definition():
    plane = noise((30, 31), np.float32) * 200 - 120
    assert_array_equal(lbp_labels(plane), reference.lbp_labels(plane, 16, 2, "uniform"))


def test_strips_of_a_large_image_join_up():
    gray = noise((520, 301)) // 16
    expected = reference.lbp_bits(gray, 8, 2.5) @ (1 << np.arange(8))
    assert_array_equal(lbp_labels(gray, 8, 2.5, "plain"), expected)
    assert_array_equal(lbp_histogram(gray, 8, 2.5, "plain"), np.bincount(expected.ravel()) / expected.size)


@pytest.mark.parametrize(
    ("mapping", "method"), [("uniform", "nri_uniform"), ("rotation-invariant", "uniform")]
)
def test_labels_are_numbered_as_in_scikit_image(mapping, method):
    gray = noise((64, 64), np.uint16)
    theirs = local_binary_pattern(gray, 8, 1, method)[1:-1, 1:-1]
    assert np.mean(lbp_labels(gray, 8, 1, mapping) == theirs) > 0.999


def test_bin_counts():
    assert [
        lbp_bin_count(16, "uniform"),
        lbp_bin_count(16, "rotation-invariant"),
        lbp_bin_count(8, "plain"),
    ] == [243, 18, 256]


@given(random_images(color=False, smallest=5), st.integers(1, 200), st.integers(0, 10_000))
def test_gain_and_offset_change_nothing(gray, gain, offset):
    assert_array_equal(lbp_labels(gray.astype(np.uint16) * gain + offset), lbp_labels(gray))


@given(random_images(color=False, smallest=5), st.sampled_from([1 / 255, 1e-12, 7.3]), st.floats(0, 100))
def test_ties_survive_rounding_to_floats(gray, gain, offset):
    coarse = gray // 32
    assert_array_equal(lbp_labels((coarse + offset) * gain), lbp_labels(coarse))


@given(random_images(color=False, smallest=5))
def test_a_quarter_turn_keeps_the_rotation_invariant_histogram(gray):
    turned, upright = (lbp_histogram(g, mapping="rotation-invariant") for g in (np.rot90(gray), gray))
    assert_array_equal(turned, upright)


def test_ring_explains_a_label():
    ramp = np.add.outer(10 * np.arange(9), np.arange(9)).astype(np.uint8)
    ring = lbp_ring(ramp, 5, 3, 8, 1.5, "uniform")
    assert_allclose(ring.offsets[[0, 2]], [[1.5, 0], [0, -1.5]])
    assert_allclose(ring.values, 53 + ring.offsets @ (1, 10))
    assert_array_equal(ring.bits, ring.values >= 53)
    assert ring.label == reference.lbp_label(ring.bits, "uniform") == lbp_labels(ramp, 8, 1.5)[3, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"points": 1}, "points .* from 2 to 32"),
        ({"points": 17, "mapping": "plain"}, "points .* from 2 to 16"),
        ({"radius": 0.4}, "radius .* at least 0.5"),
        ({"radius": float("nan")}, "radius"),
        ({"radius": 4.5}, "radius of 4.5 .* at least 11 pixels"),
        ({"mapping": "riu"}, "mapping must be one of uniform"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(TexviewError, match=message):
        lbp_histogram(noise((10, 30)), **arguments)


def test_ring_refuses_a_border_pixel():
    with pytest.raises(TexviewError, match=r"row .* from 2 to 7"):
        lbp_ring(noise((10, 30)), 1, 5)
