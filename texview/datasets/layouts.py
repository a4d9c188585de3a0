"""Classes read from the names of folders and files."""

import re
from collections import Counter
from collections.abc import Collection

from texview.datasets.folders import Folder
from texview.datasets.listing import Listing, NotASet, composed, split_named
from texview.datasets.model import Sample, Skipped

_NUMBERED = re.compile(r"(.*?[^\s._(-])[\s._(-]*(?<!\d)\d+\)?")
_FIRST_WORD = re.compile(r"([^\s._-]+)[\s._-].*")
# Cameras, phones and scanners number their files too.
_DEVICE_NAME = re.compile(
    r"_?(img|dsc[fn]?|pxl|dji|gopr|mg|p|pict?|photo|picture|image|scan|screenshot|whatsapp|untitled)(?![a-z])"
    r"|(19|20)\d\d-?\d\d-?\d\d",
    re.IGNORECASE,
)


def outside(folder: Folder, reason: str, *, deep: bool = False) -> list[Skipped]:
    """The images of `folder`, and if `deep` of its subfolders, as skipped."""
    folders = folder.walk() if deep else [folder]
    return [Skipped(str(source), reason) for inner in folders for source in inner.images]


def read_class_folders(root: Folder) -> Listing:
    """A folder for each class. A folder inside that is a sample, or else `train` or `test`."""
    samples, notes = [], []
    skipped = outside(root, "It lies outside the class folders.")
    for folder in root.folders.values():
        label = folder.name
        skipped += [entry for inner in folder.walk() for entry in inner.unusable()]
        samples += [Sample(source, label) for source in folder.images]
        for part in folder.folders.values():
            split = split_named(part.name)
            if split:
                samples += [Sample(source, label, split=split) for source in part.images]
            # Every class may have its own sample_a, so the class is part of a group's name.
            for piece in part.folders.values() if split else [part]:
                group = f"{label}/{piece.name}"
                samples += [
                    Sample(source, label, group, split=split)
                    for inner in piece.walk()
                    for source in inner.images
                ]
        if not folder.holds_images:
            notes.append(f"The folder {label} holds no images.")
    return Listing(root.name, tuple(samples), tuple(skipped), tuple(notes))


def _class_in_name(name: str) -> str | None:
    stem = composed(name).rpartition(".")[0]
    match = None if _DEVICE_NAME.match(stem) else _NUMBERED.fullmatch(stem) or _FIRST_WORD.fullmatch(stem)
    return match[1] if match else None


def read_flat_names(root: Folder, known: Collection[str]) -> Listing:
    """Names such as `c001_001.png` and `Bark.0000.ppm`. With `known` classes, they must name some."""
    labels = {source: _class_in_name(source.name) for source in root.images}
    sizes = Counter(filter(None, labels.values()))
    if known:
        convincing = any(label in known for label in sizes)
    else:
        convincing = len(sizes) > 1 and 2 * sum(size for size in sizes.values() if size > 1) > len(labels)
    if not convincing:
        raise NotASet(
            f"{root.name} holds images but no classes. Use a folder for each class, "
            "names such as granite_01.jpg, or a CSV list of path and label."
        )
    samples = tuple(Sample(source, label) for source, label in labels.items() if label)
    skipped = [
        Skipped(str(source), "Its name gives no class.") for source, label in labels.items() if not label
    ]
    for folder in root.folders.values():
        skipped += outside(
            folder, "It lies in a subfolder of a set that is labelled by file name.", deep=True
        )
    note = f"Classes come from the file names: {samples[0].source.name} is {samples[0].label}."
    return Listing(root.name, samples, (*skipped, *root.unusable()), (note,))
