import numpy as np
import pytest

from texview.errors import TexviewError
from texview.ops.pixels import as_image


@pytest.mark.parametrize(
    ("given", "dtype", "value"),
    [
        ([[200]], np.uint8, 200),
        ([[[300]]], np.uint16, 300),
        (np.array([[7]], ">u2"), np.uint16, 7),
        ([[True]], np.uint8, 255),
        ([[0.5]], np.float32, 0.5),
    ],
)
def test_arrays_become_one_of_three_types(given, dtype, value):
    image = as_image(given)
    assert (image.dtype, image.tolist()) == (dtype, [[value]])


@pytest.mark.parametrize(
    "given",
    [
        "a.png",
        [1, 2],
        np.zeros((0, 4)),
        np.zeros((4, 4, 4)),
        [[np.nan]],
        [[1e300]],
        [[-1]],
        [[70000]],
        [["a"]],
    ],
    ids=repr,
)
def test_what_is_no_image_is_refused(given):
    with pytest.raises(TexviewError, match="image"):
        as_image(given)
