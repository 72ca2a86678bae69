"""`estimate` on real graders' errors, beside judgy and ppi_py.

    python -m calibration.graders_real FOLDER --runs 1000

FOLDER holds nq301.parquet and xstest.parquet, with `system`, `judge`, `score` and `human`. A run
resamples one system's responses to 2,000 and keeps people's labels on a few. The target is that
system's pass rate by all of its labels.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import measure, peer_python, print_header, print_row
from calibration.graders import WAYS, kept
from judgebias.stats.corrected import PartlyLabelled, corrected_mean

RESPONSES = 2000
LABELS = (30, 100, 300)
PEER_RUNS = 408
JUDGY = """
import json, sys
import numpy as np
from judgy import estimate_success_rate
np.random.seed(0)
def interval(run):
    try:
        return estimate_success_rate(*run, bootstrap_iterations=500)[1:]
    except (ValueError, RuntimeError):
        return 0, 1
print(json.dumps([interval(json.loads(line)) for line in open(sys.argv[1])]))
"""


def systems(folder, name, judge=None):
    """Each system's scores and labels, by one judge or by each."""
    rows = pd.read_parquet(Path(folder, f"{name}.parquet")).dropna(subset=["score", "human"])
    groups = rows[rows.judge == judge] if judge else rows
    return [
        (x.score.to_numpy(), x.human.to_numpy()) for _, x in groups.groupby(["judge", "system"])
    ]


def draw(rng, system, labels, way):
    rows = rng.integers(len(system[0]), size=RESPONSES)
    scores, truth = (column[rows] for column in system)
    return PartlyLabelled(
        kept(rng, truth, scores, labels, way), scores, np.arange(RESPONSES), RESPONSES
    )


def ours(sample, way):
    found = corrected_mean(sample, way)
    return found.low, found.high


def alone(sample):
    found = sample.mean(sample.labels, sample.labelled)
    return found.low, found.high


def split(sample):
    known = ~np.isnan(sample.labels)
    return sample.labels[known], sample.predictions[known], sample.predictions[~known]


def score(intervals, truths):
    """The share that hold the truth, and the mean half width."""
    low, high = np.array(intervals, dtype=float).T
    return np.mean((low <= truths) & (truths <= high)), np.mean(high - low) / 2


def coverage(system, labels, way, runs, rng):
    intervals = [ours(draw(rng, system, labels, way), way) for _ in range(runs)]
    return score(intervals, system[1].mean())[0]


def narrowing(every, runs, rng):
    """With 100 random labels, how much narrower the interval is than the labels' own."""
    samples = [draw(rng, every[run % len(every)], 100, "random") for run in range(runs)]
    widths = [(np.ptp(ours(one, "random")), np.ptp(alone(one))) for one in samples]
    return 1 - np.divide(*np.mean(widths, axis=0))


def beside_peers(every, labels, way, rng, python):
    from ppi_py import ppi_mean_ci

    chosen = [every[run % len(every)] for run in range(PEER_RUNS)]
    samples = [draw(rng, system, labels, way) for system in chosen]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.jsonl")
        runs = ([part.astype(int).tolist() for part in split(one)] for one in samples)
        path.write_text("\n".join(map(json.dumps, runs)))
        judgy = json.loads(measure([python, "-I", "-c", JUDGY, path]).output)
    methods = (
        [ours(one, way) for one in samples],
        [alone(one) for one in samples],
        judgy,
        [np.ravel(ppi_mean_ci(*split(one), alpha=0.05)) for one in samples],
    )
    return [
        score(intervals, np.array([truth.mean() for _, truth in chosen])) for intervals in methods
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--runs", type=int, default=1000)
    options, rng = parser.parse_args(), np.random.default_rng(0)
    data = {name: systems(options.folder, name, "gpt-4") for name in ("nq301", "xstest")}

    print_header("Coverage with gpt-4: mean (lowest system)", *(f"{n} labels" for n in LABELS))
    for name, every in data.items():
        for way in WAYS:
            cells = [[coverage(one, n, way, options.runs, rng) for one in every] for n in LABELS]
            print_row(f"{name}, {way}", *(f"{np.mean(x):.1%} ({min(x):.1%})" for x in cells))
    saved = narrowing(data["nq301"], options.runs, rng)
    print(f"\nOn nq301, 100 random labels give an interval {saved:.0%} narrower than their own.")

    python = peer_python("judgy", "judgy==0.1.0")
    print_header("Coverage, half width", "`estimate`", "Labels alone", "judgy", "ppi_py")
    for way in WAYS:
        for labels in LABELS[:2]:
            found = beside_peers(data["nq301"] + data["xstest"], labels, way, rng, python)
            print_row(f"{labels} labels, {way}", *(f"{x:.0%}, {100 * w:.1f}" for x, w in found))


if __name__ == "__main__":
    main()
