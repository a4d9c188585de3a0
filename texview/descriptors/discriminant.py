"""The fitted step: a linear map under which what varies within a class, or between copies, counts little."""

from collections.abc import Sequence

import numpy as np

from texview.descriptors.declaration import Embedding
from texview.ops.pixels import Floats, Indices


def fit_discriminant(features: Floats, labels: Indices, copy_weights: Sequence[float]) -> Embedding:
    own = features[:, 0]
    _, classes = np.unique(labels, return_inverse=True)
    means = np.array([own[classes == number].mean(axis=0) for number in range(classes.max() + 1)])
    changes = [(own - means[classes]) / (len(own) - len(means) + 3) ** 0.5]
    changes += [
        (features[:, 1 + n] - own) * (weight / len(own)) ** 0.5 for n, weight in enumerate(copy_weights)
    ]
    scatter = sum((change.T @ change).astype(float) for change in changes)
    scatter += np.diag(0.2 * (np.diag(scatter) + 0.02 * own.var(axis=0)) + 1e-5)
    whitening = np.linalg.inv(np.linalg.cholesky(scatter)).T
    center = means.mean(axis=0)
    _, spreads, axes = np.linalg.svd((means - center) @ whitening / len(means) ** 0.5, full_matrices=False)
    gains = spreads / np.hypot(spreads, 1)
    projection = (0.25 * whitening + 0.75 * (whitening @ axes.T * gains) @ axes).astype(np.float32)
    return lambda rows: (rows - center) @ projection
