"""Computed features, kept by the pixels that they came from."""

import json
import threading
from dataclasses import asdict, dataclass, field
from typing import Any

from texview.datasets.model import TextureSet
from texview.descriptors.recipe import Recipe
from texview.ops.light import Light
from texview.ops.pixels import Floats

_BUDGET_BYTES = 400 * 2**20


@dataclass(eq=False)
class Shelf:
    """One kind of features, by the digest of each image. Edits to a set therefore spoil none."""

    rows: dict[str, Floats] = field(default_factory=dict)
    seconds: float = 0.0
    timed_images: int = 0
    saved: bool = False
    """It is in a project file. Its images may be gone, so it is never dropped."""

    @property
    def seconds_per_image(self) -> float | None:
        return self.seconds / self.timed_images if self.timed_images else None


def shelf_key(
    texture_set: TextureSet, recipe: Recipe, copies: bool = False, light: Light | None = None
) -> str:
    return json.dumps(
        {
            "recipe": json.loads(recipe.key),
            "depth": asdict(texture_set.depth),
            "tiling": asdict(texture_set.tiling),
            "copies": copies,
            "light": light and asdict(light),
        },
        sort_keys=True,
    )


def recipe_on(key: str) -> dict[str, Any]:
    """The parameter values, and the descriptor's `version`, of the features under a `shelf_key`."""
    values: dict[str, Any] = json.loads(key)["recipe"]
    return values


class FeatureStore:
    """Any thread may call. Past its budget, the shelves that were used longest ago are dropped."""

    def __init__(self, shelves: dict[str, Shelf] | None = None) -> None:
        self._shelves = shelves or {}
        self._lock = threading.Lock()

    def shelf(self, key: str) -> Shelf:
        with self._lock:
            shelf = self._shelves.pop(key, None) or Shelf()
            self._shelves[key] = shelf
            return shelf

    def shelves(self) -> dict[str, Shelf]:
        with self._lock:
            return dict(self._shelves)

    def trim(self) -> None:
        with self._lock:
            total = 0
            for age, (key, shelf) in enumerate(reversed(list(self._shelves.items()))):
                total += sum(rows.nbytes for rows in list(shelf.rows.values()))
                # The two newest are the features in use and their copies.
                if total > _BUDGET_BYTES and age >= 2 and not shelf.saved:
                    del self._shelves[key]
