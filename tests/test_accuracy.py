"""The accuracies of a plain float64 implementation of docs/methods.md, on research data."""

import functools
import json
import shutil

import imagecodecs
import numpy as np
import pytest

import texview
from texview.__main__ import main

# VisTex, Outex 13
CUSANO = {
    "iccd": (98.4, 83.8),
    "contrast": (79.6, 31.8),
    "lbp": (97.2, 79.6),
    "hsv": (98.1, 95.0),
    "ohta": (99.8, 94.7),
    "value": (92.6, 76.9),
    "lbp-rgb": (97.9, 88.2),
    "lbp-lab": (99.5, 85.7),
    "lbp-lab-multi": (100, 88.7),
}
# Outex 13, Outex 12 problem 000, fabrics; each without and with minvariance
HANBURY = {
    "variogram-l": ((55.4, 56.3), (90.8, 90.4), (27.0, 27.0)),
    "variogram-rgb": ((57.2, 57.4), (90.8, 90.8), (28.4, 29.1)),
    "variogram-lab": ((63.5, 62.9), (90.8, 90.4), (27.7, 29.1)),
    "granulometry-l": ((81.5, 72.9), (92.9, 83.8), (46.8, 44.7)),
    "granulometry-rgb": ((89.6, 74.0), (92.9, 85.4), (58.9, 49.6)),
    "granulometry-lab": ((85.1, 71.9), (92.5, 83.8), (53.2, 48.2)),
}
CASES = [
    *(
        (name, {"descriptor": descriptor}, percent)
        for descriptor, row in CUSANO.items()
        for name, percent in zip(("vistex", "outex13"), row, strict=True)
    ),
    *(
        (name, {"descriptor": descriptor, "normalize": normalize}, percent)
        for descriptor, row in HANBURY.items()
        for name, pair in zip(("outex13", "outex12 000", "fabrics"), row, strict=True)
        for normalize, percent in zip(("none", "minvariance"), pair, strict=True)
    ),
    ("outex12 000", {"descriptor": "iccd"}, 97.9),
    ("outex12 001", {"descriptor": "iccd"}, 54.4),
    ("fabrics", {"descriptor": "iccd"}, 50.4),
    ("outex13", {"descriptor": "variogram-l", "distance": "generalized-kl"}, 60.3),
    ("outex13", {"descriptor": "variogram-l", "normalize": "equalize"}, 62.1),
]
TESTED = {"vistex": 432, "outex13": 680, "outex12 000": 240, "outex12 001": 548, "fabrics": 141}


@pytest.fixture(scope="module")
def research_set(real_data):
    @functools.lru_cache(maxsize=1)
    def load(name):
        folder, _, problem = name.partition(" ")
        return texview.open_set(real_data / folder, problem=problem or None)

    return load


@pytest.mark.parametrize(
    ("name", "parameters", "percent"),
    [
        pytest.param(*case, id="-".join([case[0], *case[1].values()]))
        for case in sorted(CASES, key=lambda case: case[0])
    ],
)
def test_accuracy_is_that_of_the_plain_implementation(research_set, name, parameters, percent):
    result = research_set(name).evaluate(**parameters)
    assert (result.protocol, result.tested) == ("split", TESTED[name])
    assert 100 * result.accuracy == pytest.approx(percent, abs=0.5)


def test_16_bit_copies_of_the_test_images_score_like_the_originals(research_set, tmp_path):
    original = research_set("outex13")
    rows = []
    for sample in original.texture_set.samples:
        path = sample.source.path
        if sample.split == "test":
            # Shifted, not stretched, so that it is no exact copy and the working depth has to do the work.
            wide = texview.read_image(path).astype(np.uint16) << 8
            path = tmp_path / path.name
            path.write_bytes(imagecodecs.png_encode(wide, level=0))
        rows.append(f"{path},{sample.label},{sample.split}")
    (tmp_path / "list.csv").write_text("\n".join(["path,label,split", *rows]))
    copies = texview.open_set(tmp_path / "list.csv").evaluate(descriptor="iccd")
    assert [each.predicted for each in copies.outcomes] == [
        each.predicted for each in original.evaluate(descriptor="iccd").outcomes
    ]


def test_the_excerpt_scores_alike_as_folder_and_zip_despite_its_wrong_counts(real_data, tmp_path, capsys):
    folder = real_data / "outex13-excerpt"
    records = []
    for path in (folder, shutil.make_archive(tmp_path / "excerpt", "zip", folder)):
        assert main(["evaluate", str(path), "--descriptor", "iccd", "--json"]) == 0
        printed = capsys.readouterr()
        assert "says that it has 680 rows, but has 12" in printed.err
        records.append(json.loads(printed.out) | {"seconds_per_image": None})
    assert records[0] == records[1]
    assert (records[0]["tested"], records[0]["protocol"], records[0]["skipped"]) == (12, "split", [])
