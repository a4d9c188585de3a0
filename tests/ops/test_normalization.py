import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tests.ops.reference import each_image, noise, random_images, white
from texview.errors import TexviewError
from texview.ops.normalization import equalize, gray_world, minvariance, percentile_stretch


def stretched(clip):
    def rule(values, sample, top, mean):
        low, high = np.percentile(sample, [clip, 100 - clip])
        return (values - low) * top / (high - low) if high > low else values

    return rule


def equalized(values, sample, top, mean):
    brighter = np.sort(sample[sample > sample.min()])
    return np.searchsorted(brighter, values, "right") * top / brighter.size if brighter.size else values


def balanced(values, sample, top, mean):
    return values * mean / sample.mean() if sample.any() else values


each_method = pytest.mark.parametrize(
    ("method", "rule"),
    [
        (minvariance, stretched(0)),
        (percentile_stretch, stretched(1)),
        (equalize, equalized),
        (gray_world, balanced),
    ],
    ids=["minvariance", "percentile", "equalize", "gray world"],
)


def check(result, image, sample, rule):
    assert (result.shape, result.dtype) == (image.shape, image.dtype)
    planes, samples = (np.moveaxis(np.atleast_3d(a), 2, 0).astype(float) for a in (image, sample))
    exact = np.dstack(
        [rule(p, s, white(image), samples.mean()) for p, s in zip(planes, samples, strict=True)]
    )
    rounding = 1e-6 if image.dtype.kind == "f" else 0.5 + 1e-6
    assert_allclose(np.atleast_3d(result), exact.clip(0, white(image)), atol=rounding, rtol=0)


@each_method
@each_image()
def test_matches_the_definition(image, method, rule):
    check(method(image), image, image, rule)


@each_method
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("shape", [(401, 340), (401, 340, 3)])
def test_statistics_come_from_the_reference(shape, dtype, method, rule):
    image = noise(shape, dtype)
    check(method(image, reference=image[5:8, 10:14]), image, image[5:8, 10:14], rule)
    check(method(image), image, image, rule)


def test_minvariance_leaves_only_a_constant_channel_alone():
    image = np.uint8([[[10, 7, 0], [20, 7, 100], [13, 7, 50]]])
    assert minvariance(image).tolist() == [[[0, 7, 0], [255, 7, 255], [77, 7, 128]]]


@given(random_images(color=True, smallest=4), st.tuples(*[st.integers(1, 200)] * 3), st.integers(0, 10_000))
def test_minvariance_removes_a_gain_and_offset_per_channel(image, gains, offset):
    deep = image.astype(np.uint16)
    assert_array_equal(minvariance(deep * np.uint16(gains) + offset), minvariance(deep))


@given(random_images(color=False, smallest=4))
def test_equalization_removes_any_rising_curve(gray):
    deep = gray.astype(np.uint16)
    assert_array_equal(equalize(deep**2), equalize(deep))


def test_mistakes_are_named():
    with pytest.raises(TexviewError, match=r"clip .* from 0 to"):
        percentile_stretch(noise((4, 4)), 50)
    with pytest.raises(TexviewError, match="reference must be a color uint8"):
        minvariance(noise((4, 4, 3)), noise((4, 4)))
