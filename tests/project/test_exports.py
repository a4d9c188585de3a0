import csv
import os
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

import texview
from tests.sets import class_folders, texture, write
from texview.datasets.model import Source
from texview.errors import TexviewError
from texview.project import tables
from texview.project.sorting import copy_into_classes


def read_csv(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.png")}


@pytest.fixture
def project(tmp_path):
    return texview.open_set(class_folders(tmp_path / "set", 2))


@pytest.fixture
def prediction(project, tmp_path):
    [result] = project.classify(write(tmp_path / "new/photo.png", texture("dots", 9)), descriptor="lbp")
    return replace(result, unfamiliar=False)


def test_cells_stay_text_and_numbers_stay_numbers(tmp_path):
    formulas, texts = ["=1+1", "+49", "-x", "@a", " =1", "\t=1"], ['a,"b"', "two\nlines", "grès 石"]
    tables.write_csv(tables.Table(formulas, [texts, [-1.5, np.float32(0.1), True, None]]), tmp_path / "t.csv")
    assert read_csv(tmp_path / "t.csv") == [[f"'{f}" for f in formulas], texts, ["-1.5", "0.1", "true", ""]]
    assert (tmp_path / "t.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_features_are_the_same_in_csv_and_npz(tmp_path):
    root = class_folders(tmp_path / "set", 1)
    table = texview.open_set(root, tile_size=20).features(descriptor="lbp")
    for name in ("f.csv", "f.npz"):
        tables.write_features(table, tmp_path / name)
    rows = read_csv(tmp_path / "f.csv")[1:]
    with np.load(tmp_path / "f.npz") as arrays:
        np.testing.assert_array_equal(np.array([row[8:] for row in rows], np.float32), arrays["features"])
        assert [row[1] for row in rows] == list(arrays["labels"])
        path, (x, y, width, height), last = (arrays[name][-1] for name in ("paths", "rectangles", "features"))
    tile = texview.read_image(path)[y : y + height, x : x + width]
    np.testing.assert_allclose(last, texview.describe(tile, "lbp"), atol=1e-7)


def test_an_export_inside_a_set_is_not_taken_for_its_list(project, tmp_path):
    root = tmp_path / "set"
    tables.write_csv(tables.outcomes_table(project.evaluate(descriptor="lbp")), root / "outcomes.csv")
    tables.write_features(project.features(descriptor="contrast", bins=4), root / "features.csv")
    tables.write_csv(tables.results_table(project.classify(root, descriptor="lbp")), root / "results.csv")
    assert texview.open_set(root).texture_set.notes == ()


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("mine")
    path.chmod(0o444)
    if os.access(path, os.W_OK):
        pytest.skip("this user may write to any file")
    with pytest.raises(TexviewError, match="it is read-only"):
        tables.write_csv(tables.Table(["a"], []), path)
    assert path.read_text() == "mine"


def test_copying_overwrites_nothing_and_repeats_nothing(prediction, tmp_path):
    namesake = replace(prediction, source=Source(write(tmp_path / "other/photo.png", texture("dots", 8))))
    in_the_way = write(tmp_path / "sorted/dots/photo.png", texture("bars")).read_bytes()
    assert str(copy_into_classes([prediction, namesake], tmp_path / "sorted")) == "2 copied"
    assert str(copy_into_classes([namesake, prediction], tmp_path / "sorted")) == "0 copied, 2 already there"
    assert files_in(tmp_path / "sorted") == {
        "dots/photo.png": in_the_way,
        "dots/photo (2).png": prediction.source.path.read_bytes(),
        "dots/photo (3).png": namesake.source.path.read_bytes(),
    }


def test_each_odd_class_name_gets_one_folder_of_its_own(prediction, tmp_path):
    names = [
        "..",
        ".",
        "../up",
        "a/b",
        "a\\b",
        "A_B",
        "CON",
        "x" * 300,
        "石" * 300,
        "_unfamiliar",
        "a\0",
        "?",
    ]
    target = tmp_path / "deep" / "sorted"
    assert copy_into_classes([replace(prediction, confirmed=name) for name in names], target).failed == ()
    copies = list((tmp_path / "deep").rglob("*.png"))
    assert {path.parent.parent for path in copies} == {target}
    assert len({path.parent.name.casefold() for path in copies} - {"_unfamiliar"}) == len(names)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf_8_is_copied_and_exported(prediction, tmp_path):
    odd = replace(prediction, source=Source(write(tmp_path / os.fsdecode(b"gr\xe8s.png"), texture("dots"))))
    assert copy_into_classes([odd], tmp_path / "sorted").copied == 1
    tables.write_csv(tables.results_table([odd]), tmp_path / "t.csv")
    assert read_csv(tmp_path / "t.csv")[1][1] == "dots"


def test_unfamiliar_photos_go_apart_until_they_are_checked(prediction, tmp_path):
    doubtful = replace(prediction, unfamiliar=True)
    copy_into_classes([doubtful, replace(doubtful, confirmed="bars")], tmp_path / "sorted")
    assert set(files_in(tmp_path / "sorted")) == {"_unfamiliar/dots/photo.png", "bars/photo.png"}


def test_a_zip_member_is_copied_and_a_lost_file_is_reported(project, prediction, tmp_path):
    packed = shutil.make_archive(tmp_path / "new", "zip", tmp_path / "new")
    [member] = project.classify(packed, descriptor="lbp")
    prediction.source.path.unlink()
    copies = copy_into_classes([prediction, member], tmp_path / "sorted")
    assert (copies.copied, [each.reason for each in copies.failed]) == (1, ["The file is missing."])
