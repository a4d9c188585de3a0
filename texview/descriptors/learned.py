"""texview's own two descriptors, whose distance is fitted to the training set. See docs/robust.md."""

from collections.abc import Sequence

import numpy as np

from texview.descriptors.declaration import Descriptor, Learning, Values
from texview.descriptors.discriminant import fit_discriminant
from texview.descriptors.patch import Patch
from texview.ops.pixels import Floats, Image


def _robust(patch: Patch, values: Values) -> Floats:
    from texview.ops.invariant_statistics import invariant_statistics, octave_moments

    return invariant_statistics(patch.shared(octave_moments))


def _same_light(patch: Patch, values: Values) -> Floats:
    from texview.ops.invariant_statistics import fixed_rig_statistics, octave_moments

    return np.concatenate(
        [_robust(patch, values), fixed_rig_statistics(patch.image, patch.shared(octave_moments))]
    )


def _altered_copies(image: Image) -> Sequence[Image]:
    from texview.ops.invariant_copies import altered_copies

    return altered_copies(image)


ROBUST = Descriptor(
    "robust",
    "Tolerates changes of light color, exposure and rotation, and moderate changes of scale.",
    _robust,
    smallest_side=lambda values: (32, ""),
    signed=True,
    distance="euclidean",
    k=3,
    learning=Learning(
        lambda features, labels, photos: fit_discriminant(features, labels, (0.3, 0.3, 1, 0.5)),
        _altered_copies,
        searched_copies=2,
    ),
)
SAME_LIGHT = Descriptor(
    "same-light",
    "For a fixed rig, where absolute color and direction can be trusted.",
    _same_light,
    smallest_side=lambda values: (32, ""),
    signed=True,
    distance="euclidean",
    learning=Learning(lambda features, labels, photos: fit_discriminant(features, labels, ())),
)
DESCRIPTORS = (ROBUST, SAME_LIGHT)
