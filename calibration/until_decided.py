"""What share of the calls does `run` make when it stops at a decision?

    python -m calibration.until_decided --runs 40

Each run is the real command on 2,000 simulated pairs of like length, sorted by their winner, with
item names of its own and so another order. On a share of pairs the judge just picks the first slot.
"""

import argparse
import random

import numpy as np

import judgebias
from benchmarks.harness import print_header, print_row

PAIRS = 2000
CELLS = ((0.75, 0.0), (0.75, 0.3), (0.6, 0.0))
"""The win rate in both orders, and the share of pairs that flip."""


def judge(first, second):
    return "second" if "good" in second else "first"


def pairs(rate, flips, seed):
    draw = random.Random(seed)
    wins = rate - flips / 2
    for number in range(PAIRS):
        place = number / PAIRS
        marks = ["good" if place < wins else "poor", "good" if place >= wins + flips else "poor"]
        a, b = (f"{number} {mark}" + " so" * draw.randint(5, 30) for mark in marks)
        names = {"item": f"{seed}-{number}", "system_a": "new", "system_b": "old"}
        yield {**names, "response_a": a, "response_b": b}


def study(rate, flips, runs):
    """Each run's share of the calls, and its decision."""
    results = [
        judgebias.run(list(pairs(rate, flips, seed)), judge, until_decided=True, system="new")
        for seed in range(runs)
    ]
    return [one.n / PAIRS for one in results], [one.decision for one in results]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40)
    runs = parser.parse_args().runs
    print_header("Win rate", "Flips", "Calls: median", "90th percentile", "Most", "`better`")
    for rate, flips in CELLS:
        shares, decisions = study(rate, flips, runs)
        figures = [*np.quantile(shares, [0.5, 0.9, 1]), decisions.count("better") / runs]
        print_row(f"{rate:.0%}", f"{flips:.0%}", *(f"{figure:.1%}" for figure in figures))


if __name__ == "__main__":
    main()
