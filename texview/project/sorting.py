"""Copying classified photos into a folder for each class."""

import itertools
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pathvalidate import sanitize_filename

from texview.datasets.files import read_bytes
from texview.datasets.listing import composed
from texview.datasets.model import Skipped, Source
from texview.errors import TexviewError
from texview.learn.classifier import Prediction
from texview.ops.pool import report

UNFAMILIAR_FOLDER = "_unfamiliar"


@dataclass(frozen=True)
class Sorted:
    copied: int
    already_there: int
    failed: tuple[Skipped, ...]
    unfamiliar: int

    def __str__(self) -> str:
        parts = [f"{self.copied} copied"]
        if self.already_there:
            parts.append(f"{self.already_there} already there")
        if self.unfamiliar:
            parts.append(f"{self.unfamiliar} of them under {UNFAMILIAR_FOLDER}")
        if self.failed:
            parts.append(f"{len(self.failed)} failed (first: {self.failed[0].path}: {self.failed[0].reason})")
        return ", ".join(parts)


def copy_into_classes(predictions: Sequence[Prediction], folder: Path) -> Sorted:
    """Never overwrites: a name in use gets a number. Unchecked unfamiliar photos are sorted apart."""
    names = _folder_names(sorted({prediction.final_label for prediction in predictions}))
    copied, apart, failed = 0, 0, []
    for done, prediction in enumerate(predictions):
        report("Copying", done, len(predictions))
        doubtful = prediction.unfamiliar and not prediction.confirmed
        parent = folder / UNFAMILIAR_FOLDER if doubtful else folder
        try:
            copied += _copy(prediction.source, parent / names[prediction.final_label])
            apart += doubtful
        except (OSError, TexviewError) as error:
            failed.append(Skipped(str(prediction.source), getattr(error, "strerror", None) or str(error)))
    return Sorted(copied, len(predictions) - copied - len(failed), tuple(failed), apart)


def _safe_name(name: str) -> str:
    writable = composed(name).encode(sys.getfilesystemencoding(), "backslashreplace")
    return (
        str(sanitize_filename(os.fsdecode(writable), "_", platform="universal", max_len=200)).lstrip(".")
        or "_"
    )


def _folder_names(labels: Sequence[str]) -> dict[str, str]:
    """A different folder for each label, also where letter case does not tell folders apart."""
    names, taken = {}, {UNFAMILIAR_FOLDER}
    for label in labels:
        names[label] = next(name for name in _numbered(_safe_name(label)) if name.casefold() not in taken)
        taken.add(names[label].casefold())
    return names


def _numbered(stem: str, suffix: str = "") -> Iterator[str]:
    yield stem + suffix
    yield from (f"{stem} ({number}){suffix}" for number in itertools.count(2))


def _copy(source: Source, folder: Path) -> bool:
    """False where an identical copy is there already."""
    content = read_bytes(source)
    folder.mkdir(parents=True, exist_ok=True)
    name = Path(source.name)
    targets = (folder / each for each in _numbered(_safe_name(name.stem), name.suffix))
    target = next(t for t in targets if not os.path.lexists(t) or (t.is_file() and t.read_bytes() == content))
    if target.exists():
        return False
    file = target.open("xb")
    try:
        with file:
            file.write(content)
    except OSError:
        target.unlink()
        raise
    if not source.member:
        times = source.path.stat()
        os.utime(target, ns=(times.st_atime_ns, times.st_mtime_ns))
    return True
