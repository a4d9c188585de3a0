"""One descriptor made of several, with weights."""

from functools import cache

import numpy as np

from texview.descriptors.declaration import Descriptor, Embedding, Learning, Values
from texview.descriptors.parameters import by_name
from texview.descriptors.patch import Patch
from texview.descriptors.registry import spell
from texview.ops.pixels import Floats, Image, Indices


def join(parts: list[tuple[Descriptor, float]], values: Values) -> Descriptor:
    """The parts side by side, scaled so that equal weights give them equal say.

    Each unsigned part is scaled to sum to its weight. Where a part is signed, every part is scaled on
    each training fold to a spread of its weight instead, and the distance is Euclidean.
    """
    members = [part for part, _ in parts]
    if len(parts) == 1:
        return members[0]
    signed = any(part.signed for part in members)

    def blocks(patch: Patch, values: Values) -> list[Floats]:
        return [_block(part, patch, values) * (1 if signed else weight) for part, weight in parts]

    def smallest_side(values: Values) -> tuple[int, str]:
        return max(part.smallest_side(values) for part in members)

    def blank() -> Image:
        side = smallest_side(values)[0]
        return np.zeros((side, side, 3), np.uint8)

    @cache
    def boundaries() -> list[int]:
        return list(np.cumsum([len(block) for block in blocks(Patch(blank()), values)])[:-1])

    # Only leading copies can be searched, so the part that searches most comes first.
    learners = sorted(
        dict.fromkeys(part.learning for part in members if part.learning),
        key=lambda each: -each.searched_copies,
    )

    def copies(image: Image) -> list[Image]:
        side = smallest_side(values)[0]
        return [_padded(copy, side) for learner in learners for copy in learner.copies(image)]

    @cache
    def views_for(learner: Learning | None) -> list[int]:
        """The tile and the learner's own copies: another's might show it the wrong changes to ignore."""
        owners = [learner, *(each for each in learners for _ in each.copies(blank()))]
        return [view for view, owner in enumerate(owners) if owner is learner]

    def fit(features: Floats, labels: Indices, photos: Indices) -> Embedding:
        columns = np.split(features, boundaries(), axis=2)
        embeddings = [
            _fit_block(part, weight, block[:, views_for(part.learning)], labels, photos)
            for (part, weight), block in zip(parts, columns, strict=True)
        ]
        return lambda rows: np.hstack(
            [
                embed(block)
                for embed, block in zip(embeddings, np.split(rows, boundaries(), axis=1), strict=True)
            ]
        )

    distances = {part.distance for part in members}
    return Descriptor(
        spell(parts),
        "; ".join(part.summary for part in members),
        lambda patch, values: np.concatenate(blocks(patch, values)),
        tuple(by_name(*(parameter for part in members for parameter in part.parameters)).values()),
        smallest_side,
        signed,
        "euclidean" if signed else distances.pop() if len(distances) == 1 else "chi2",
        min(part.k for part in members),
        Learning(fit, copies, learners[0].searched_copies if learners else 0) if signed else None,
        sum(part.version for part in members),
        any(part.uses_color_contrast for part in members),
    )


def _block(part: Descriptor, patch: Patch, values: Values) -> Floats:
    vector = part.extract(patch, values)
    if part.signed:
        return vector
    total = vector.sum()
    return vector / total if total else np.full(len(vector), 1 / len(vector))


def _padded(image: Image, side: int) -> Image:
    """A copy may be smaller than its tile, and too small for another part."""
    lacking = [(0, max(0, side - length)) for length in image.shape[:2]]
    return np.pad(image, lacking + [(0, 0)] * (image.ndim - 2), "symmetric")


def _fit_block(part: Descriptor, weight: float, block: Floats, labels: Indices, photos: Indices) -> Embedding:
    embed: Embedding = np.asarray if part.signed else np.sqrt
    if part.learning:
        embed = part.learning.fit(block, labels, photos)
    scale = weight / (np.sqrt(embed(block[:, 0]).var(axis=0).sum()) or 1)
    return lambda rows: embed(rows) * scale
