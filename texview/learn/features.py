"""Feature tables: a row for each tile of each sample."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from texview import ops
from texview.datasets.files import exists
from texview.datasets.model import Rect, Sample, Skipped, Source, TextureSet
from texview.datasets.tiles import cut_query, tiles_of
from texview.descriptors.patch import Patch
from texview.descriptors.recipe import Recipe
from texview.errors import TexviewError
from texview.learn.neighbors import Matches, Neighbor
from texview.learn.store import FeatureStore, recipe_on, shelf_key
from texview.ops.light import Light
from texview.ops.pixels import Floats, Image, Indices
from texview.ops.pool import parallel_map, report


@dataclass(frozen=True, eq=False)
class FeatureTable:
    texture_set: TextureSet
    samples: tuple[Sample, ...]
    values: Floats
    """(rows, d), or (rows, copies, d) for the copies that a descriptor learns from."""
    owners: Indices
    """The index into `samples` of each row, ascending."""
    skipped: tuple[Skipped, ...]
    seconds_per_image: float | None

    @cached_property
    def labels(self) -> Indices:
        """Each sample's index into the set's classes."""
        numbers = {name: number for number, name in enumerate(self.texture_set.classes)}
        return np.array([numbers[sample.label] for sample in self.samples], np.intp)

    @cached_property
    def starts(self) -> Indices:
        return np.searchsorted(self.owners, np.arange(len(self.samples) + 1))

    def tile(self, row: int) -> tuple[Sample, Rect]:
        owner = self.owners[row]
        sample = self.samples[owner]
        return sample, self.texture_set.scans[sample.source].tiles[row - self.starts[owner]]

    def rows_of(self, sample: int) -> slice:
        return slice(self.starts[sample], self.starts[sample + 1])

    def neighbors(self, matches: Matches, query_tiles: Sequence[Rect]) -> tuple[Neighbor, ...]:
        """The nearest of `matches`, whose tiles are rows of this table, as records."""
        found = [(query, *self.tile(row), distance) for query, row, distance in matches.nearest_pairs()]
        return tuple(
            Neighbor(sample.source, sample.label, tile, distance, query_tiles[query])
            for query, sample, tile, distance in found
        )


def describe_tiles(tiles: Sequence[Image], recipe: Recipe) -> Floats:
    return np.array([recipe.describe(tile) for tile in tiles], np.float32)


def tile_pixels(texture_set: TextureSet, source: Source, tile: Rect) -> Image:
    """One tile of a member of the set, or of a query."""
    if source in texture_set.scans:
        scan, tiles = texture_set.scans[source], tiles_of(texture_set, source)
    else:
        scan, tiles = cut_query(texture_set, source)
    if tile not in scan.tiles:
        raise TexviewError(f"{source.name} is now cut into other tiles.")
    return tiles[scan.tiles.index(tile)]


def feature_tables(
    texture_set: TextureSet,
    samples: Sequence[Sample],
    recipes: Sequence[Recipe],
    store: FeatureStore,
    *,
    copies: bool = False,
    light: Light | None = None,
) -> list[FeatureTable]:
    """A table for each recipe. Only what `store` lacks is computed, and recipes share intermediates.

    A sample that cannot be described is skipped with the reason; if none can, that is an error.
    """
    tables = []
    for found, seconds in _describe_missing(texture_set, samples, recipes, store, copies, light):
        kept = [
            (sample, rows)
            for sample, rows in zip(samples, found, strict=True)
            if not isinstance(rows, Skipped)
        ]
        skipped = tuple(each for each in found if isinstance(each, Skipped))
        if not kept:
            raise TexviewError(skipped[0].reason if skipped else "The set has no images.")
        values = np.concatenate([rows for _, rows in kept])
        owners = np.repeat(np.arange(len(kept)), [len(rows) for _, rows in kept])
        tables.append(
            FeatureTable(texture_set, tuple(sample for sample, _ in kept), values, owners, skipped, seconds)
        )
    return tables


def _describe_missing(
    texture_set: TextureSet,
    samples: Sequence[Sample],
    recipes: Sequence[Recipe],
    store: FeatureStore,
    copies: bool,
    light: Light | None,
) -> list[tuple[list[Floats | Skipped], float | None]]:
    """For each recipe: each sample's rows or why it has none, and the seconds that an image took."""
    shelves = [store.shelf(shelf_key(texture_set, recipe, copies, light)) for recipe in recipes]
    digests = [texture_set.scans[sample.source].digest for sample in samples]
    reasons: dict[tuple[int, str], str] = {}

    def compute(job: tuple[str, Sample], timed: bool = True) -> None:
        digest, sample = job
        tiles: list[Image] = []
        patches: dict[object, list[Patch]] = {}
        for number, (recipe, shelf) in enumerate(zip(recipes, shelves, strict=True)):
            if digest in shelf.rows:
                continue
            try:
                tiles = tiles or _relit(tiles_of(texture_set, sample.source), light, digest)
                started = time.perf_counter()
                for tile in tiles:
                    recipe.check_size(tile)
                if copies:
                    rows = [recipe.describe_copies(tile) for tile in tiles]
                else:
                    if recipe.normalization not in patches:
                        patches[recipe.normalization] = [recipe.patch(tile) for tile in tiles]
                    rows = [recipe.extract(patch) for patch in patches[recipe.normalization]]
                shelf.rows[digest] = np.array(rows, np.float32)
                if timed:
                    shelf.seconds += time.perf_counter() - started
                    shelf.timed_images += 1
            except TexviewError as error:
                gone = not tiles and not exists(sample.source)
                reasons[number, digest] = _never_saved(sample, recipe, store) if gone else str(error)

    missing = [
        (digest, sample)
        for digest, sample in dict(zip(digests, samples, strict=True)).items()
        if any(digest not in shelf.rows for shelf in shelves)
    ]
    if missing:
        report("Preparing kernels", 0, 0)
        compute(missing[0], timed=False)  # It may pay for compiling, which is no cost of the descriptor.
        parallel_map(compute, missing[1:], "Describing images")
        store.trim()
    return [
        (
            [
                shelf.rows[digest]
                if digest in shelf.rows
                else Skipped(str(sample.source), reasons[number, digest])
                for sample, digest in zip(samples, digests, strict=True)
            ],
            shelf.seconds_per_image,
        )
        for number, shelf in enumerate(shelves)
    ]


def _never_saved(sample: Sample, recipe: Recipe, store: FeatureStore) -> str:
    """Why an image that is gone cannot be described, and what can still be done."""
    name = recipe.descriptor.name
    saved = [recipe_on(key) for key, shelf in store.shelves().items() if shelf.saved]
    cause = f"no {name} features with these settings were saved for it"
    if any(each["descriptor"] == name and each["version"] != recipe.descriptor.version for each in saved):
        cause = f"its {name} features were saved by another version of texview, which computed them otherwise"
    elif others := sorted({each["descriptor"] for each in saved} - {name}):
        cause += f", only {' and '.join(others)}"
    source = sample.source
    return f"{source.name} cannot be found, and {cause}. Put the images back, as in {source.path}."


def feature_table(
    texture_set: TextureSet, samples: Sequence[Sample], recipe: Recipe, store: FeatureStore
) -> FeatureTable:
    return feature_tables(texture_set, samples, [recipe], store)[0]


class TrainingFeatures:
    """The tiles of the samples `wanted`, each with the copies that it is learned with.

    They stay where they are stored until `take`, as a large set's fill hundreds of megabytes.
    """

    def __init__(self, table: FeatureTable, wanted: Indices, recipe: Recipe, store: FeatureStore) -> None:
        everything = len(wanted) == len(table.samples)
        self._own = table.values if everything else table.values[np.isin(table.owners, wanted)]
        self._copies: list[Floats] = []
        if recipe.descriptor.learning:
            samples = [table.samples[index] for index in wanted]
            [(found, _)] = _describe_missing(table.texture_set, samples, [recipe], store, True, None)
            for rows in found:
                if isinstance(rows, Skipped):
                    raise TexviewError(f"Cannot train on {rows.path}: {rows.reason}")
                self._copies.extend(rows.reshape(len(rows), -1, self._own.shape[1]))
        self.nbytes = self._own.nbytes + sum(each.nbytes for each in self._copies)

    def take(self, rows: Indices | None = None) -> Floats:
        """(rows, 1 + copies, d), by default of all rows."""
        own = (self._own if rows is None else self._own[rows])[:, None]
        if not self._copies:
            return own
        features = np.empty((len(own), 1 + len(self._copies[0]), own.shape[2]), own.dtype)
        features[:, :1] = own
        np.stack(self._copies if rows is None else [self._copies[row] for row in rows], out=features[:, 1:])
        return features


def _relit(tiles: list[Image], light: Light | None, digest: str) -> list[Image]:
    if light is None:
        return tiles
    seed = sum(digest.encode())
    return [ops.relight.relight(tile, light, seed + number) for number, tile in enumerate(tiles)]
