"""From a listing to a set: decide the tiling, read each image once, and settle the depth."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from texview.datasets import formats
from texview.datasets.cache import tile_cache
from texview.datasets.depth import FLOAT_BITS, UNIT_RANGE, common_depth, significant_bits
from texview.datasets.discover import discover
from texview.datasets.files import PathLike, exists, read_bytes, size_and_time, stamp_of
from texview.datasets.grid import Plan, Size, check_tiling, make_plan
from texview.datasets.listing import counted, in_order
from texview.datasets.model import Depth, Sample, Scan, Skipped, Source, TextureSet, Tiling
from texview.datasets.scanning import deciding_sizes, scan_source
from texview.datasets.tiles import plan_of
from texview.errors import TexviewError
from texview.ops.pool import parallel_map

_AUTOMATIC = Tiling()
_PROBED_HEADERS = 200
# Notes that start so describe the present images, and are written anew when those change.
_DEPTH, _IMAGES, _MISSING = "Depth: ", "Images: ", "Missing: "


def load_set(
    path: PathLike, test: PathLike | None = None, problem: str | None = None, tiling: Tiling = _AUTOMATIC
) -> TextureSet:
    """The set at `path`, in any layout that `discover` knows. Bad files are listed in `skipped`."""
    check_tiling(tiling)
    listing = discover(path, test, problem)
    empty = TextureSet(
        listing.name,
        skipped=listing.skipped,
        notes=listing.notes,
        suite=listing.suite,
        problems=listing.problems,
        problem=listing.problem,
    )
    loaded = build_set(empty, listing.samples, tiling=tiling)
    if not loaded.samples:
        first = loaded.skipped[len(listing.skipped)]
        raise TexviewError(f"No image in {listing.name} can be used. {first.path}: {first.reason}")
    return loaded


def build_set(
    base: TextureSet, samples: Iterable[Sample], *, classes: Iterable[str] = (), tiling: Tiling | None = None
) -> TextureSet:
    """`base` with other samples, and with `classes` even where they have none.

    Only sources that `base` has not scanned are read, unless the tiling changes; `refresh_set` is what
    looks for changed files. Without `tiling`, the request of `base` stands.
    """
    requested = base.requested_tiling if tiling is None else tiling
    check_tiling(requested)
    return _rebuild(base, in_order(samples), classes, requested, base.scans)


def refresh_set(texture_set: TextureSet) -> TextureSet:
    """The set with changed files read again. A sample whose file is gone keeps its scan."""

    def check(source: Source) -> Scan | bool:
        """The scan if it still holds, else whether the file is there."""
        scan = texture_set.scans[source]
        try:
            size, modified_ns = size_and_time(source)
            if size != scan.stamp.size:
                return True
            if modified_ns == scan.stamp.modified_ns:
                return scan
            stamp = stamp_of(read_bytes(source), modified_ns)
        except TexviewError:
            return False
        return replace(scan, stamp=stamp) if stamp.checksum == scan.stamp.checksum else True

    scans, missing = {}, []
    for source, found in zip(
        texture_set.scans, parallel_map(check, texture_set.scans, "Checking images"), strict=True
    ):
        if found is False:
            missing.append(source)
        if found is not True:
            scans[source] = found or texture_set.scans[source]
    notes = _without(texture_set.notes, _MISSING)
    if missing:
        notes += (
            f"{_MISSING}{counted(len(missing), 'image')} cannot be found, such as {missing[0]}. "
            "Saved features are used instead.",
        )
    base = replace(texture_set, notes=notes)
    return _rebuild(base, base.samples, base.classes, base.requested_tiling, scans)


def _rebuild(
    base: TextureSet,
    samples: Sequence[Sample],
    classes: Iterable[str],
    requested: Tiling,
    known: Mapping[Source, Scan],
) -> TextureSet:
    found = {sample.source: known.get(sample.source) for sample in samples}
    scans = {source: scan for source, scan in found.items() if scan}
    new = [source for source, scan in found.items() if not scan]
    failures: dict[Source, str] = {}
    plan = plan_of(base)
    # Headers give a first plan. The decoded images confirm it, or in a rare close case correct it.
    for probed in (_probe(new), []) if new else ([],):
        wanted = make_plan(requested, deciding_sizes([*_sizes(scans), *probed]))
        stale = _stale(scans, plan, wanted)
        if wanted.tiling != plan.tiling and (gone := sum(not exists(source) for source in stale)):
            if requested != base.requested_tiling:
                raise TexviewError(
                    f"The tiling cannot change while {counted(gone, 'image')} of the set cannot be found."
                )
            wanted = replace(wanted, tiling=plan.tiling)
            stale = _stale(scans, plan, wanted)
        plan = wanted
        _scan_into(scans, failures, [*new, *filter(exists, stale)], plan)
        new = []
        if not scans:
            break

    if failures:
        samples = [sample for sample in samples if sample.source not in failures]
    # A file that was skipped before and has been read since is listed by its new outcome alone.
    read = {str(source) for source in found if source not in known} if base.skipped else set()
    depth = common_depth(scans.values())
    return replace(
        base,
        samples=tuple(samples),
        classes=tuple(sorted({*classes, *(sample.label for sample in samples)})),
        scans=scans,
        skipped=(
            *(skipped for skipped in base.skipped if skipped.path not in read),
            *(Skipped(str(source), reason) for source, reason in failures.items()),
        ),
        requested_tiling=requested,
        tiling=plan.tiling,
        depth=depth,
        notes=(
            *_without(base.notes, _DEPTH, _IMAGES),
            *_depth_notes(scans, depth),
            *_image_notes(scans, plan),
        ),
    )


def _sizes(scans: Mapping[Source, Scan]) -> list[tuple[Source, Size]]:
    return [(source, (scan.width, scan.height)) for source, scan in scans.items()]


def _probe(sources: Sequence[Source]) -> list[tuple[Source, Size]]:
    """Sizes from an even sample of the headers, each repeated for the sources that it stands for."""

    def probe(source: Source) -> list[tuple[Source, Size]]:
        try:
            return [(source, formats.stored_size(source))] * step
        except TexviewError:
            return []

    step = len(sources) // _PROBED_HEADERS + 1
    return [size for sizes in parallel_map(probe, sources[::step]) for size in sizes]


def _oversized(scans: Mapping[Source, Scan], plan: Plan) -> list[Source]:
    return [
        source
        for source, scan in scans.items()
        if scan.tiles[0].width != scan.width or scan.tiles[0].height != scan.height or len(scan.tiles) > 1
        if plan.is_oversized(source.region[2:] if source.region else (scan.width, scan.height))
    ]


def _stale(scans: Mapping[Source, Scan], old: Plan, new: Plan) -> list[Source]:
    """The sources that the two plans cut differently."""
    if old.tiling != new.tiling:
        return list(scans)
    if old == new or new.tiling.tile_size:
        return []
    return [
        source
        for source, size in _sizes(scans)
        if any(plan.is_oversized(source.region[2:] if source.region else size) for plan in (old, new))
    ]


def _scan_into(
    scans: dict[Source, Scan], failures: dict[Source, str], sources: Sequence[Source], plan: Plan
) -> None:
    def scan(source: Source) -> Scan | str:
        try:
            result, tiles = scan_source(source, plan)
        except TexviewError as error:
            return str(error)
        tile_cache.put(result.digest, tiles)
        return result

    for source, result in zip(sources, parallel_map(scan, sources, "Reading images"), strict=True):
        if isinstance(result, str):
            failures[source] = result
            scans.pop(source, None)
        else:
            scans[source] = result


def _without(notes: tuple[str, ...], *topics: str) -> tuple[str, ...]:
    return tuple(note for note in notes if not note.startswith(topics))


def _depth_notes(scans: Mapping[Source, Scan], depth: Depth) -> list[str]:
    kinds = {(significant_bits(scan, depth.wide_bits), scan.bits_guessed) for scan in scans.values()}
    notes = [
        f"16-bit files are read as {bits}-bit data where their values say so."
        for bits, guessed in sorted(kinds)
        if guessed and bits < 16
    ]
    if len({max(bits, 8) for bits, _ in kinds}) > 1 and depth.bits != FLOAT_BITS:
        notes.append(f"the images differ, and all are scaled to the lowest, {depth.bits} bits.")
    if depth.float_range != UNIT_RANGE:
        black, white = depth.float_range
        notes.append(f"float values from {black:g} to {white:g} are read as black to white.")
    return [_DEPTH + note for note in notes]


def _image_notes(scans: Mapping[Source, Scan], plan: Plan) -> list[str]:
    counts = Counter(note for scan in scans.values() for note in scan.notes)
    notes = [f"{note.rstrip('.')} ({counted(count, 'image')})." for note, count in counts.items()]
    if oversized := _oversized(scans, plan):
        notes.append(
            f"Far larger than the rest, and cut into tiles of their size ({counted(len(oversized), 'image')}, "
            f"such as {oversized[0].name})."
        )
    return [_IMAGES + note for note in notes]
