"""The project file: a zip of one JSON document and NumPy arrays, with no pickle."""

import io
import json
import os
import zipfile
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np

from texview.datasets.files import exists, reason
from texview.datasets.loading import refresh_set
from texview.datasets.model import Scan, Skipped, Source, TextureSet
from texview.datasets.thumbnails import thumbnail_bytes
from texview.errors import TexviewError
from texview.learn.classifier import Prediction, training_samples
from texview.learn.features import feature_tables
from texview.learn.store import FeatureStore, Shelf, shelf_key
from texview.ops.pixels import Floats
from texview.ops.pool import checkpoint, parallel_map
from texview.project.files import check_writable, replacing
from texview.project.project import Origin, Project
from texview.project.settings import Settings

SUFFIX = ".texview"
FORMAT_VERSION = 1
_DOCUMENT = "project.json"
_MOST_THUMBNAILS = 5000
_MOST_UNPACKED_BYTES = 16 * 2**30


@dataclass(frozen=True)
class _Query:
    source: Source
    prediction: Prediction | None
    skipped: Skipped | None


@dataclass(frozen=True)
class _Features:
    key: str
    digests: list[str]
    row_counts: list[int]


@dataclass(frozen=True)
class _Document:
    format: int
    settings: dict[str, Any]
    set: TextureSet
    scans: list[tuple[Source, Scan]]
    queries: list[_Query]
    features: list[_Features]


def is_project_file(path: Path) -> bool:
    """By its suffix or, under any other name, by its content."""
    if path.suffix.lower() == SUFFIX:
        return not path.is_dir()
    with suppress(OSError), path.open("rb") as file:
        return file.read(30 + len(_DOCUMENT))[30:] == _DOCUMENT.encode()
    return False


def check_replaceable(path: Path, project: Project) -> None:
    """For saves that ask no question: refuse to destroy another kind of file, or someone's checks."""
    if not path.is_file() or not path.stat().st_size:
        return
    if not is_project_file(path):
        raise TexviewError(f"Saving would overwrite {path}, which is not a project.")
    opened_from_it = project.origin and Path(project.origin.path).resolve() == path.resolve()
    if not opened_from_it and _confirmed(read_project(path)) - _confirmed(project):
        raise TexviewError(
            f"Saving would lose the confirmed labels in {path}. Open it as the set, or pick another name."
        )


def _confirmed(project: Project) -> set[tuple[Source, str]]:
    results = project.queries.values()
    return {
        (each.source, each.confirmed) for each in results if isinstance(each, Prediction) and each.confirmed
    }


def save_project(project: Project, path: Path, complete: bool = True) -> None:
    """With `complete`, first computes what classifying will need once the images are gone."""
    check_writable(path)
    texture_set = _completed(project, path) if complete else project.texture_set
    queries = [
        _Query(
            source,
            result if isinstance(result, Prediction) else None,
            result if isinstance(result, Skipped) else None,
        )
        for source, result in project.queries.items()
    ]
    digests = dict.fromkeys(
        scan.digest
        for scan in (*texture_set.scans.values(), *(q.prediction.scan for q in queries if q.prediction))
    )
    tables = {
        key: rows
        for key, shelf in _shelves_to_save(project).items()
        if (rows := {digest: shelf.rows[digest] for digest in digests if digest in shelf.rows})
    }
    document = _Document(
        FORMAT_VERSION,
        dict(project.settings),
        replace(texture_set, scans={}),
        list(texture_set.scans.items()),
        queries,
        [_Features(key, list(rows), [len(each) for each in rows.values()]) for key, rows in tables.items()],
    )
    store_path = cache(partial(_store_path, path.resolve().parent))

    def plain(record: Any) -> Any:
        """One small record at a time: a single call for everything would keep the window's thread waiting."""
        if isinstance(record, _Document | TextureSet):
            return {field.name: getattr(record, field.name) for field in fields(record)}
        return msgspec.to_builtins(record, enc_hook=store_path)

    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_DOCUMENT, json.dumps(document, default=plain))
        for number, rows in enumerate(tables.values()):
            with archive.open(f"features/{number}.npy", "w", force_zip64=True) as member:
                _write_joined(member, list(rows.values()))
    if complete:
        for key in tables:
            project.store.shelf(key).saved = True


def _write_joined(member: IO[bytes], parts: list[Floats]) -> None:
    """What `np.save` writes for the concatenation, without a copy of it all."""
    shape = (sum(map(len, parts)), *parts[0].shape[1:])
    np.lib.format.write_array_header_1_0(member, {"descr": "<f4", "fortran_order": False, "shape": shape})
    for part in parts:
        checkpoint()
        member.write(part.astype("<f4", copy=False).tobytes())


def _completed(project: Project, path: Path) -> TextureSet:
    texture_set = project.texture_set
    with suppress(TexviewError):  # Settings that cannot run, or an empty set, are still worth saving.
        recipe = project.settings.method.recipe
        feature_tables(texture_set, texture_set.samples, [recipe], project.store)
        if recipe.descriptor.learning:
            feature_tables(texture_set, training_samples(texture_set), [recipe], project.store, copies=True)

    @cache
    def saved_before() -> dict[str, bytes | None]:
        with suppress(TexviewError):
            return {scan.digest: scan.thumbnail for scan in read_project(path).texture_set.scans.values()}
        return {}

    def with_thumbnail(source: Source) -> tuple[Source, Scan]:
        scan = texture_set.scans[source]
        try:
            return source, replace(scan, thumbnail=thumbnail_bytes(texture_set, source))
        except TexviewError:
            return source, replace(scan, thumbnail=saved_before().get(scan.digest))

    pictured = parallel_map(with_thumbnail, list(texture_set.scans)[:_MOST_THUMBNAILS], "Saving")
    return replace(texture_set, scans={**texture_set.scans, **dict(pictured)})


def _shelves_to_save(project: Project) -> dict[str, Shelf]:
    in_use = []
    with suppress(TexviewError):
        recipe = project.settings.method.recipe
        in_use = [shelf_key(project.texture_set, recipe, copies) for copies in (False, True)]
    at_risk = not in_use or not all(map(exists, project.texture_set.scans))
    return {
        key: shelf
        for key, shelf in project.store.shelves().items()
        if key in in_use or (at_risk and shelf.saved)
    }


def open_project(path: Path) -> Project:
    """Decodes only the images that changed since it was saved."""
    project = read_project(path)
    return replace(project, texture_set=refresh_set(project.texture_set))


def read_project(path: Path) -> Project:
    """The project as it was saved, without a look at its images."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise TexviewError(f"Cannot open {path}: {reason(error)}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
                raise TexviewError(f"it unpacks to more than the limit of {_MOST_UNPACKED_BYTES >> 30} GB")
            # The hook lets other threads run during a long parse.
            plain = json.loads(archive.read(_DOCUMENT), object_hook=lambda record: record)
            if plain["format"] > FORMAT_VERSION:
                raise TexviewError(
                    f"a newer version of texview saved it (format {plain['format']}; this version reads up "
                    f"to {FORMAT_VERSION}). Upgrade texview"
                )
            find = cache(partial(_find_path, path.resolve().parent))
            document = msgspec.convert(plain, _Document, dec_hook=lambda _, stored: find(*stored))
            shelves = {}
            for number, features in enumerate(document.features):
                # Read whole, so that its checksum is tested before its header is believed.
                rows = np.load(io.BytesIO(archive.read(f"features/{number}.npy")), allow_pickle=False)
                parts = np.split(rows, np.cumsum(features.row_counts)[:-1])
                shelves[features.key] = Shelf(dict(zip(features.digests, parts, strict=True)), saved=True)
        settings = Settings(**document.settings)
    except TexviewError as error:
        raise TexviewError(f"Cannot open {path}: {str(error).rstrip('.')}.") from error
    except Exception as error:  # A damaged zip raises the errors of whichever compression it seems to use.
        raise TexviewError(
            f"Cannot open {path}: it is truncated, damaged or no project ({reason(error)})."
        ) from error
    return Project(
        replace(document.set, scans=dict(document.scans)),
        settings,
        FeatureStore(shelves),
        {query.source: query.prediction or query.skipped for query in document.queries},
        Origin(str(path.absolute())),
    )


def _store_path(folder: Path, path: Path) -> tuple[str | None, str]:
    try:
        relative = Path(os.path.relpath(path.parent.resolve() / path.name, folder)).as_posix()
    except ValueError:  # On Windows, another drive.
        relative = None
    return relative, path.as_posix()


def _find_path(folder: Path, relative: str | None, absolute: str) -> Path:
    """Where the file is if it moved along with the project, else where it was."""
    moved = Path(os.path.normpath(folder / relative)) if relative else None
    return moved if moved and (moved.exists() or not Path(absolute).exists()) else Path(absolute)
