from dataclasses import replace

import pytest

import texview
from tests.sets import CLASSES, texture, watch_decoding, write
from texview.datasets.model import Rect, Source, Tiling
from texview.errors import TexviewError
from texview.learn.groups import group_numbers
from texview.project import editing
from texview.project.opening import open_paths
from texview.project.settings import Settings


@pytest.fixture
def stones(tmp_path):
    """Three classes, each with two samples of two images."""
    for kind in CLASSES:
        for seed in range(4):
            write(tmp_path / "set" / kind / f"slab{seed // 2}" / f"{kind}{seed}.png", texture(kind, seed))
    return texview.open_set(tmp_path / "set").texture_set


def labels(texture_set):
    return {sample.source.name: sample.label for sample in texture_set.samples}


def group_count(texture_set):
    return len(set(group_numbers(texture_set, texture_set.samples)))


def test_merging_keeps_the_samples_apart_and_decodes_nothing(stones, monkeypatch):
    decoded, before = watch_decoding(monkeypatch), labels(stones)
    merged = editing.rename_classes(replace(stones, suite="vistex"), ["bars", "dots"], " grain ")
    assert (merged.classes, set(labels(merged).values())) == (("grain",), {"grain"})
    assert (group_count(merged), merged.suite) == (6, None)
    assert labels(stones) == before
    assert not decoded


def test_a_relabeled_image_stays_with_its_sample(stones):
    edited = editing.add_images(stones, {stones.samples[0].source: "dots"})
    assert labels(edited) == labels(stones) | {"bars0.png": "dots"}
    assert group_count(edited) == 6


def test_images_and_regions_join_a_new_class(stones, tmp_path):
    path = write(tmp_path / "new.png", texture("checks"))
    region, missing = Source(path, region=Rect(4, 4, 32, 32)), Source(tmp_path / "missing.png")
    edited = editing.add_images(stones, {Source(path): "checks ", region: "checks", missing: "dots"})
    assert edited.classes == ("bars", "checks", "dots", "grain")
    assert (len(edited.samples), edited.scans[region].tiles) == (14, (region.region,))
    assert [each.path for each in edited.skipped] == [str(missing)]


def test_new_images_of_a_split_set_train(stones, tmp_path):
    split = replace(stones, samples=tuple(replace(each, split="test") for each in stones.samples))
    source = Source(write(tmp_path / "new.png", texture("checks")))
    edited = editing.add_images(split, {source: "checks"})
    assert [each.source for each in edited.samples if each.split == "train"] == [source]


def test_removing_touches_no_file_and_an_empty_class_does_no_harm(stones):
    edited = editing.remove_images(stones, [each.source for each in stones.samples[:4]])
    edited = editing.add_class(edited, "empty")
    assert edited.classes == ("bars", "dots", "empty", "grain")
    project = texview.Project(edited)
    assert project.evaluate(descriptor="lbp").recall == {"dots": 1, "grain": 1}
    assert project.classify(stones.samples[0].source.path)[0].runner_up in ("dots", "grain")
    assert editing.remove_classes(edited, ["bars", "dots"]).classes == ("empty", "grain")


def test_a_class_needs_a_name(stones, tmp_path):
    with pytest.raises(TexviewError, match="needs a name"):
        editing.add_images(stones, {Source(tmp_path / "new.png"): " "})


def test_retiling_cuts_every_image_again(stones):
    assert {len(scan.tiles) for scan in editing.retile(stones, Tiling(tile_size=20)).scans.values()} == {4}


def test_paths_open_as_a_set_or_as_plain_images(stones, tmp_path):
    assert open_paths([tmp_path / "set"]).project.texture_set.samples == stones.samples
    loose = Source(write(tmp_path / "loose" / "IMG_0001.png", texture("bars")))
    assert open_paths([loose.path]).images == open_paths([loose.path.parent]).images == (loose,)


def test_a_new_descriptor_brings_its_own_distance_and_k():
    settings = Settings(descriptor="iccd", distance="chi2", k=5, radius=3)
    assert settings.changed(descriptor="robust").non_default() == {"radius": 3}
    assert settings.changed(bins=8).method.k == 5
