"""The samples of a set as points in a plane."""

from dataclasses import dataclass

import numpy as np

from texview.datasets.model import Sample, TextureSet
from texview.errors import TexviewError
from texview.learn.classifier import Classifier, training_samples
from texview.learn.features import feature_table
from texview.learn.method import Method
from texview.learn.store import FeatureStore
from texview.ops.pixels import Floats, Indices


@dataclass(frozen=True, eq=False)
class Scatter:
    samples: tuple[Sample, ...]
    labels: Indices
    points: Floats
    explained: tuple[float, float]
    """The share of the variance along each axis."""
    fitted: bool
    """Whether the training labels shaped the space, which makes classes look better separated."""


def scatter(texture_set: TextureSet, method: Method, store: FeatureStore) -> Scatter:
    """The first two principal components, in a space whose distances resemble the method's."""
    from sklearn.decomposition import PCA

    table = feature_table(texture_set, texture_set.samples, method.recipe, store)
    rows = table.values
    fitted = method.descriptor.learning is not None
    if fitted:
        classifier = Classifier.uncalibrated(texture_set, method, store, training_samples(texture_set))
        rows = classifier.index.embed(rows)
    elif method.is_squared:
        if method.metric == "kl":
            rows = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-30)
        rows = np.sqrt(rows)
    photos = np.add.reduceat(rows, table.starts[:-1]) / np.diff(table.starts)[:, None]
    photos = photos[:, np.ptp(photos, axis=0) > 0]
    if min(photos.shape) < 2:
        raise TexviewError(f"{method.descriptor.name} does not vary enough in this set to draw a scatter.")
    pca = PCA(2, random_state=0)
    points = pca.fit_transform(photos)
    first, second = pca.explained_variance_ratio_
    return Scatter(table.samples, table.labels, points, (float(first), float(second)), fitted)
