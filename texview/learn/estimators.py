"""scikit-learn estimators whose samples are images: arrays of any sizes, or paths."""

import os
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from texview.datasets.images import display_pixels, load_image
from texview.datasets.tiles import set_depth, to_depth
from texview.descriptors.parameters import check_values
from texview.descriptors.recipe import RECIPE_PARAMETERS
from texview.descriptors.registry import DESCRIPTOR
from texview.errors import TexviewError
from texview.learn.method import DISTANCE, K, Method
from texview.learn.neighbors import Index, Matches
from texview.ops.pixels import Floats, Image, Indices, as_image
from texview.ops.pool import parallel_map

Images = Iterable[ArrayLike | str | os.PathLike[str]]


class _TextureEstimator(BaseEstimator):  # type: ignore[misc]
    """Takes every declared parameter as a keyword, so that a new descriptor needs no change here."""

    _declared = RECIPE_PARAMETERS

    def __init__(self, descriptor: str = DESCRIPTOR.default, **parameters: object) -> None:
        check_values(
            self._declared, dict.fromkeys(parameters.keys() - self._declared.keys()), type(self).__name__
        )
        self.descriptor = descriptor
        for name, parameter in self._declared.items():
            if name != "descriptor":
                setattr(self, name, parameters.get(name, parameter.default))

    @classmethod
    def _get_param_names(cls) -> list[str]:
        return sorted(cls._declared)

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        changed = {
            n: v for n, v in self.get_params().items() if not np.array_equal(v, self._declared[n].default)
        }
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in changed.items())})"

    def _method(self) -> Method:
        return Method.picked_from(self.get_params())

    def _each(self, describe: Callable[[Image], Floats], images: list[Image]) -> Floats:
        depth = getattr(self, "depth_", None) or set_depth(images)
        return np.array(parallel_map(lambda image: describe(to_depth(image, depth)), images))


def _read(images: Images) -> list[Image]:
    def read(image: Any) -> Image:
        return display_pixels(load_image(image)) if isinstance(image, str | os.PathLike) else as_image(image)

    if not (loaded := parallel_map(read, images)):
        raise TexviewError("There are no images.")
    return loaded


class TextureFeatures(TransformerMixin, _TextureEstimator):  # type: ignore[misc]
    """Turns images into an (images, features) matrix. `fit` only notes their bit depth."""

    def fit(self, X: Images, y: object = None) -> Self:
        self._method()
        self.depth_ = set_depth(_read(X))
        return self

    def transform(self, X: Images) -> Floats:
        return self._each(self._method().recipe.describe, _read(X))


class TextureClassifier(ClassifierMixin, _TextureEstimator):  # type: ignore[misc]
    """Labels each image, described whole, by its nearest training images. Also takes `distance` and `k`."""

    _declared = RECIPE_PARAMETERS | {DISTANCE.name: DISTANCE, K.name: K}

    def fit(self, X: Images, y: ArrayLike) -> Self:
        method, images = self._method(), _read(X)
        check_classification_targets(y)
        self.classes_, labels, counts = np.unique(np.asarray(y), return_inverse=True, return_counts=True)
        if labels.shape != (len(images),):
            raise TexviewError(
                f"y must hold one label for each of the {len(images)} images, not {labels.shape}."
            )
        self.depth_ = set_depth(images)
        features = self._each(method.recipe.describe, images)[:, None]
        if method.descriptor.learning:
            copies = self._each(method.recipe.describe_copies, images).reshape(
                len(images), -1, features.shape[2]
            )
            features = np.concatenate([features, copies], axis=1)
        self.k_ = method.voters(int(counts.min()), len(images))
        self.index_ = Index(method, features.astype(np.float32), labels, np.arange(len(images)))
        return self

    def _search(self, X: Images, k: int | None = None) -> Matches:
        check_is_fitted(self)
        features = self._each(self._method().recipe.describe, _read(X)).astype(np.float32)
        return self.index_.search(features, k or self.k_)

    def predict(self, X: Images) -> NDArray[Any]:
        labels: NDArray[Any] = self.classes_[[label for label, _ in self._search(X).tile_votes(self.k_)]]
        return labels

    def kneighbors(self, X: Images, n_neighbors: int | None = None) -> tuple[Floats, Indices]:
        """The distances to each image's nearest training images, and their indices."""
        matches = self._search(X, n_neighbors)
        return matches.distances, matches.tiles
