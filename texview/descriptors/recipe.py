"""A descriptor with its parameter values and a normalization: all that decides a feature vector."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from texview import ops
from texview.descriptors import registry
from texview.descriptors.declaration import Descriptor, Values
from texview.descriptors.join import join
from texview.descriptors.parameters import Choice, Number, Parameter, by_name, check_values
from texview.descriptors.patch import Patch
from texview.errors import TexviewError
from texview.ops.pixels import Floats, Image, as_image

NORMALIZE = Choice(
    "normalize",
    "Normalize",
    "none",
    "What is done to each RGB channel first, to lessen the effect of the light.",
    ("none", "minvariance", "percentile", "equalize", "gray-world"),
)
CLIP = Number("clip", "Clip %", 1.0, "The percent that `percentile` clips at each end.", 0, 49, whole=False)
RECIPE_PARAMETERS = by_name(registry.DESCRIPTOR, *registry.PARAMETERS.values(), NORMALIZE, CLIP)


def normalized(image: Image, values: Values, reference: Image | None = None) -> Image:
    """`image` under the normalization that `values` name, with statistics from `reference` if given."""
    match values["normalize"]:
        case "minvariance":
            return ops.normalization.minvariance(image, reference=reference)
        case "percentile":
            return ops.normalization.percentile_stretch(image, values["clip"], reference=reference)
        case "equalize":
            return ops.normalization.equalize(image, reference=reference)
        case "gray-world":
            return ops.normalization.gray_world(image, reference=reference)
    return image


def parameters_in_use(values: Values) -> dict[str, Parameter]:
    """The parameters that matter for the descriptor and normalization that `values` name."""
    parts = registry.parse(registry.DESCRIPTOR.check(values.get("descriptor")))
    own = (parameter for part, _ in parts for parameter in part.parameters)
    clip = [CLIP] if NORMALIZE.check(values.get("normalize")) == "percentile" else []
    return by_name(registry.DESCRIPTOR, *own, NORMALIZE, *clip)


@dataclass(frozen=True)
class Recipe:
    items: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, **values: object) -> Self:
        name = registry.DESCRIPTOR.check(values.get("descriptor"))
        in_use = parameters_in_use(values)
        if CLIP.name in values and CLIP.name not in in_use:
            raise TexviewError("clip applies only where normalize is percentile.")
        checked = check_values(in_use, values, name)
        if checked.get("mapping") == "plain" and checked["points"] > 16:
            raise TexviewError(f"points must be at most 16 for the plain mapping, not {checked['points']}.")
        return cls(tuple(checked.items()))

    def __getstate__(self) -> dict[str, object]:
        """Leaves out the cached descriptor, whose functions cannot be pickled."""
        return {"items": self.items}

    @cached_property
    def values(self) -> Values:
        return dict(self.items)

    @cached_property
    def descriptor(self) -> Descriptor:
        return join(registry.parse(self.values["descriptor"]), self.values)

    @cached_property
    def key(self) -> str:
        """Names the features in caches and saved projects."""
        return json.dumps({**self.values, "version": self.descriptor.version}, sort_keys=True)

    @property
    def normalization(self) -> tuple[str, float | None]:
        """Equal for recipes that can share a patch."""
        return self.values["normalize"], self.values.get("clip")

    def patch(self, image: Image) -> Patch:
        return Patch(normalized(image, self.values))

    def check_size(self, image: Image) -> None:
        side, parameter = self.descriptor.smallest_side(self.values)
        height, width = image.shape[:2]
        if min(height, width) < side:
            cause = f" with {parameter} = {self.values[parameter]:g}" if parameter else ""
            raise TexviewError(
                f"{self.descriptor.name}{cause} needs at least {side}×{side} pixels, "
                f"but the image or tile is {width}×{height}."
            )

    def extract(self, patch: Patch) -> Floats:
        return self.descriptor.extract(patch, self.values)

    def describe(self, image: Image) -> Floats:
        self.check_size(image)
        return self.extract(self.patch(image))

    def describe_copies(self, image: Image) -> Floats:
        """(copies, d): the features of the altered copies that the descriptor learns from."""
        assert self.descriptor.learning
        return np.array([self.extract(self.patch(copy)) for copy in self.descriptor.learning.copies(image)])


def describe(image: ArrayLike, descriptor: str = registry.DESCRIPTOR.default, **parameters: object) -> Floats:
    """The 1-D feature vector of `image`.

    `descriptor` is a name, or a weighted sum such as "lbp+0.5*contrast". `parameters` are its own, and
    `normalize`. For `robust` and `same-light` these are the features before the step fitted in training.
    """
    return Recipe.of(descriptor=descriptor, **parameters).describe(as_image(image))
