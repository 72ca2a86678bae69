"""Coverage of `rank`'s intervals on simulated verdicts. Run `python -m calibration.rank`.

The truth comes from a million pairs before the same judge without its style bias: win rates are
plain means, and ratings are the Bradley-Terry strengths that reproduce those means.
"""

import argparse
import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from benchmarks.harness import print_header, print_row
from judgebias.commands.rank.calculation import rank_table
from judgebias.table.pairing import pair_up
from judgebias.workflow.loading import load
from simulators.verdicts import Grader, World, draw, judge

HUB = "a"
QUALITY = {"a": 0.3, "b": 0.8, "c": 0.0, "d": -0.2, "e": -0.9}
WORLD = World(quality=QUALITY, wordiness={"c": 0.4, "b": -0.2}, prettiness={"d": 0.7})
GRADER = Grader(position=0.4, likes={"length": 1.5, "bold": 0.4})


@dataclass(frozen=True)
class Cell:
    name: str
    world: World
    grader: Grader = GRADER
    design: str = "both_orders"
    one_baseline: bool = False
    """Keeps only the games of HUB, which is then the baseline."""


def sized(items, pairs, **changes):
    return replace(WORLD, items=items, pairs_per_item=pairs, **changes)


MANY = {"a": 0.5} | {f"s{place:02}": place / 10 - 1 for place in range(19)}
CELLS = (
    Cell("20 items of 10 pairs", sized(20, 10)),
    Cell("20 items of 30, unequal", sized(20, 30, unequal=True)),
    Cell("40 single pairs", sized(40, 1), design="randomised"),
    Cell("80 items of 30", sized(80, 30)),
    Cell("80 items of 30, unequal", sized(80, 30, unequal=True)),
    Cell("300 single pairs", sized(300, 1)),
    Cell("300 single pairs, one random order", sized(300, 1), design="randomised"),
    Cell("2,000 single pairs, one random order", sized(2000, 1), design="randomised"),
    Cell("2,000 items of 3, unequal", sized(2000, 3, unequal=True)),
    Cell("80 items of 10, ties", sized(80, 10), replace(GRADER, ties=1.0)),
    Cell("80 items of 10, soft verdicts", sized(80, 10), replace(GRADER, soft=True)),
    Cell("80 items of 10, 15% failures", sized(80, 10), replace(GRADER, failures=0.15)),
    Cell(
        "80 items of 10, length acts as a step", sized(80, 10), replace(GRADER, length_shape="step")
    ),
    Cell("80 items of 5, rates near 0 and 1", sized(80, 5, quality=QUALITY | {"b": 4, "e": -4})),
    Cell("80 items of 10, equal systems", sized(80, 10, quality=dict.fromkeys(QUALITY, 0.0))),
    Cell("20 items of 30, two systems", sized(20, 30, quality={"a": 0.4, "c": 0.0})),
    Cell("200 single pairs, 20 systems", sized(200, 1, quality=MANY), design="randomised"),
    Cell("One baseline, 20 items", sized(20, 20), one_baseline=True),
    Cell("One baseline, 300 items, 1 game each", sized(300, 2), one_baseline=True),
    Cell(
        "One baseline, 300 items, 4 games each",
        sized(300, 10),
        design="randomised",
        one_baseline=True,
    ),
    Cell(
        "One baseline, 300 items, 20 systems, soft",
        sized(300, 150, quality=MANY, item_spread=1.0),
        replace(GRADER, soft=True),
        one_baseline=True,
    ),
)


def win_matrix(cell, grader, population):
    """Each system's mean share against each other, and 0 against itself."""
    rng = np.random.default_rng(0)
    quality, names = cell.world.quality, sorted(cell.world.quality)
    matchups = list(combinations(range(len(names)), 2))
    matchups = matchups[: len(names) - 1] if cell.one_baseline else matchups
    wins = np.zeros((len(names),) * 2)
    for a, b in matchups:
        two = {names[place]: quality[names[place]] for place in (a, b)}
        items = population // len(matchups)
        world = replace(cell.world, items=items, pairs_per_item=1, unequal=False, quality=two)
        table = judge(draw(world, rng), [replace(grader, likes={})], rng, design=cell.design)
        wins[a, b] = pair_up(table).judges[0].score.mean()
        wins[b, a] = 1 - wins[a, b]
    return wins


def truth(cell, population):
    """Ratings and win rates, in the order of the systems' names."""
    wins = rated = win_matrix(cell, cell.grader, population)
    count = len(wins)
    if cell.one_baseline:
        rates = np.where(np.arange(count) == 0, 0.5, wins[:, 0])
        strengths = np.log(rates / (1 - rates))
    else:
        if cell.design == "randomised":  # The slot term takes position bias out of the ratings.
            rated = win_matrix(cell, replace(cell.grader, position=0), population)
        rates, worth = wins.sum(axis=1) / (count - 1), np.ones(count)
        for _ in range(5000):  # Zermelo's iteration
            worth = rated.sum(axis=1) / ((1 - np.eye(count)) / (worth[:, None] + worth)).sum(axis=1)
        strengths = np.log(worth)
    return 1000 + (strengths - strengths.mean()) * 400 / math.log(10), rates


def study(cell, runs, seed=0, population=1_000_000):
    ratings, rates = truth(cell, population)
    names, quality = zip(*sorted(cell.world.quality.items()), strict=True)
    hits = {"rating": [], "win_rate": [], "rank": []}
    false_leaders = 0
    for run in range(runs):
        rng = np.random.default_rng([seed, run])
        table = judge(draw(cell.world, rng), [cell.grader], rng, design=cell.design)
        if cell.one_baseline:
            table = table.take(table.a.system.equals(HUB) | table.b.system.equals(HUB))
        result = rank_table(table, baseline=HUB if cell.one_baseline else None)
        for one in result.systems:
            place = names.index(one.system)
            best = 1 + sum(other > quality[place] for other in quality)
            worst = sum(other >= quality[place] for other in quality)
            hits["rating"].append(one.rating_ci[0] <= ratings[place] <= one.rating_ci[1])
            hits["rank"].append(one.rank_ci[0] <= best and worst <= one.rank_ci[1])
            false_leaders += one.rank_ci == (1, 1) and worst > 1
            if one.ci:
                hits["win_rate"].append(one.ci[0] <= rates[place] <= one.ci[1])
    coverage = {name: float(np.mean(covered)) for name, covered in hits.items()}
    return {
        "cell": cell.name,
        "runs": runs,
        **coverage,
        "false_leader": false_leaders / runs,
    }


def scores_table(quality, items, rng, levels=5):
    """Simulated grades of every system on every item, with items of unequal difficulty."""
    latent = quality + rng.normal(0, 1, (items, 1)) + rng.gumbel(size=(items, len(quality)))
    grades = np.digitize(latent, np.linspace(-1, 2, levels - 1)) if levels else latent
    systems = [f"s{place:03}" for place in range(len(quality))]
    frame = {"item": np.repeat(np.arange(items), len(quality)), "system": systems * items}
    return pd.DataFrame(frame | {"score": grades.ravel()})


def mean_shares(frame):
    """Each system's share of wins in all of its pairs, from its rank within each item."""
    ranks = frame.groupby("item").score.rank() - 1
    return ranks.groupby(frame.system).mean().to_numpy() / (frame.system.nunique() - 1)


def field_study(systems, items, levels, runs, seed=0):
    """A field so large that each response meets only 20 of the others."""
    quality = np.linspace(-1, 1, systems)
    rates = mean_shares(scores_table(quality, 20_000, np.random.default_rng(0), levels))
    hits, ours, every_pair = [], [], []
    for run in range(runs):
        frame = scores_table(quality, items, np.random.default_rng([seed, run]), levels)
        ranked = sorted(rank_table(load(frame).single()).systems, key=lambda one: one.system)
        hits += [one.ci[0] <= rate <= one.ci[1] for one, rate in zip(ranked, rates, strict=True)]
        ours.append([one.win_rate for one in ranked] - rates)
        every_pair.append(mean_shares(frame) - rates)
    return {"win_rate": float(np.mean(hits)), "error": float(np.std(ours) / np.std(every_pair))}


def rows(runs, cells=CELLS):
    """Per cell: the share of systems' intervals that held the truth, and of runs with a false lead.

    Rank intervals are bounds by design, so they cover more than 95%.
    """
    return [study(cell, runs) for cell in cells]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print_header("Cell", "Runs", "Rating", "Win rate", "Rank", "False clear leader")
    for cell in CELLS:
        name, count, *shares = study(cell, runs).values()
        print_row(name, f"{count:,}", *(f"{share:.1%}" for share in shares))
    print()
    print_header("Scores", "Win rate", "Error, as a multiple of that with every pair")
    for systems, items, levels in [(40, 20, 5), (40, 100, 2), (100, 50, 0), (200, 30, 5)]:
        row = field_study(systems, items, levels, runs // 5)
        name = f"{systems} systems, {items} items, {levels or 'continuous'} grades"
        print_row(name, f"{row['win_rate']:.1%}", f"{row['error']:.2f}")


if __name__ == "__main__":
    main()
