"""How well unfamiliar images are marked, and whether confidence means what it says.

    python -m tests.benchmarks.unfamiliar PATH_TO_OUTEX_13 [--descriptor NAME ...]

Each round withholds some classes from a set's training split, then classifies its whole test split.
"""

import argparse
from dataclasses import replace

import numpy as np

import texview
from texview.project.editing import remove_classes

CONFIDENCE_EDGES = (0, 0.5, 0.7, 0.9, 0.99, 1.001)


def classify_without(project, withheld, descriptor):
    """A row for each test image: withheld, unfamiliar, right, confidence."""
    tested = [sample for sample in project.texture_set.samples if sample.split == "test"]
    reduced = replace(project, texture_set=remove_classes(project.texture_set, withheld))
    results = reduced.classifier(descriptor=descriptor).classify_all([sample.source for sample in tested])
    return np.array(
        [
            (sample.label in withheld, result.unfamiliar, result.label == sample.label, result.confidence)
            for sample, result in zip(tested, results, strict=True)
        ]
    )


def report(project, descriptor, seeds, withheld_count):
    print(f"{descriptor}\nseed  withheld flagged  known flagged")
    rounds = []
    for seed in range(seeds):
        withheld = np.random.default_rng(seed).choice(project.texture_set.classes, withheld_count, False)
        rounds.append(classify_without(project, set(withheld), descriptor))
        print_rates(seed, rounds[-1])
    rows = np.concatenate(rounds)
    print_rates("all", rows)
    _, _, right, confidence = rows[rows[:, 0] == 0].T
    print("confidence   known images  mean confidence  right")
    bands = np.digitize(confidence, CONFIDENCE_EDGES)
    for band in np.unique(bands):
        low, high, inside = *CONFIDENCE_EDGES[band - 1 : band + 1], bands == band
        means = f"{confidence[inside].mean():15.1%}  {right[inside].mean():.1%}"
        print(f"{low:.2f}-{high:.2f}  {inside.sum():14}  {means}")


def print_rates(name, rows):
    withheld, flagged = rows[:, 0] == 1, rows[:, 1]
    print(f"{name:>4}  {flagged[withheld].mean():16.1%}  {flagged[~withheld].mean():13.1%}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set")
    parser.add_argument("--descriptor", action="append")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--withheld", type=int, default=10)
    options = parser.parse_args()
    project = texview.open_set(options.set)
    for descriptor in options.descriptor or ["robust"]:
        report(project, descriptor, options.seeds, options.withheld)


if __name__ == "__main__":
    main()
