"""Which samples must stay on one side of a split."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from texview.datasets.model import Sample, TextureSet
from texview.ops.pixels import Indices


def photo_numbers(texture_set: TextureSet, samples: Sequence[Sample]) -> Indices:
    """Equal for regions of one file, and for files with identical pixels."""
    return _linked([_photo_keys(texture_set, sample) for sample in samples])


def group_numbers(texture_set: TextureSet, samples: Sequence[Sample]) -> Indices:
    """Like `photo_numbers`, and also equal for the images of one physical sample, whatever their classes."""
    keys = [_photo_keys(texture_set, sample) for sample in samples]
    for own_keys, sample in zip(keys, samples, strict=True):
        if sample.group:
            own_keys.append(("group", sample.group))
    return _linked(keys)


def _photo_keys(texture_set: TextureSet, sample: Sample) -> list[Hashable]:
    return [(sample.source.path, sample.source.member), texture_set.scans[sample.source].digest]


def _linked(keys: Sequence[Iterable[Hashable]]) -> Indices:
    """Numbers from 0, equal for items that a chain of shared keys connects."""
    parents = list(range(len(keys)))

    def root(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    first_holder: dict[Hashable, int] = {}
    for item, own_keys in enumerate(keys):
        for key in own_keys:
            low, high = sorted((root(first_holder.setdefault(key, item)), root(item)))
            parents[high] = low
    return np.unique([root(item) for item in range(len(keys))], return_inverse=True)[1]


def deal_folds(groups: Indices, labels: Indices, count: int) -> Indices:
    """A seeded fold for each item. A group stays whole, and each class's groups are spread evenly."""
    _, first, group_of = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.RandomState(0).permutation(len(first)), labels[first]))
    folds = np.empty(len(first), np.intp)
    folds[order] = np.arange(len(first)) % count
    return folds[group_of]
