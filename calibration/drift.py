"""`drift` against known truth: false alarms, power and coverage.

    python -m calibration.drift --runs 400

A judge grades or compares the same responses twice. A change's truth is its value on a very large
sample, and 0 where the judge is the same.
"""

import zlib
from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from calibration.audit import BETTER_LONGER, MANY, PEOPLE
from calibration.audit_scores import FIVE, Marker, Responses, print_study
from judgebias.commands.drift.calculation import drift_between
from judgebias.table.columns import constant
from judgebias.table.verdict_table import Table
from simulators.verdicts import Grader, World, draw, judge

TRUTH_ROWS = 200_000
FIGURES = ("level", "position", "length", "agreement", "changed", "failures")


def repeated(tables):
    keys = (constant(number, len(table), np.uint64) for number, table in enumerate(tables))
    return Table.concatenate([replace(t, repeat=k) for t, k in zip(tables, keys, strict=True)])


@dataclass(frozen=True)
class Graded:
    name: str
    change: dict = field(default_factory=dict)
    planted: str | None = None
    strengths: tuple = (0.0,)
    levels: int = 2
    repeats: int = 1
    sizes: tuple = (50, 200, 800)

    @property
    def rows_an_item(self):
        return len(self.strengths)

    def runs(self, items, rng):
        responses, old = Responses.drawn(self.strengths, items, rng), Marker(noise=1.0)
        human = Marker().marks(responses, self.levels, rng)
        return [
            repeated(
                [
                    responses.table(
                        "judge", one.marks(responses, self.levels, rng), self.levels, human
                    )
                    for _ in range(self.repeats)
                ]
            )
            for one in (old, replace(old, **self.change))
        ]


@dataclass(frozen=True)
class Compared:
    name: str
    change: dict = field(default_factory=dict)
    planted: str | None = None
    world: World = BETTER_LONGER
    design: str = "both_orders"
    repeats: int = 1
    sizes: tuple = (50, 200, 800)

    @property
    def rows_an_item(self):
        return self.world.pairs_per_item

    def runs(self, items, rng):
        sample, old = draw(replace(self.world, items=items), rng), Grader(ties=0.3, failures=0.02)
        before, after = (
            [judge(sample, [one], rng, design=self.design) for _ in range(self.repeats)]
            for one in (old, replace(old, **self.change))
        )
        votes = judge(sample, [], rng, people=PEOPLE)
        return Table.concatenate([repeated(before), votes]), repeated(after)


# At this judge's pass rate of 50%, the leniency below adds 10 points.
CELLS = (
    Graded("pass/fail, the same judge"),
    Graded("pass/fail, the same judge, two repeats", repeats=2, sizes=(50, 800)),
    Graded("1 to 5, five systems, the same judge", strengths=FIVE, levels=5, sizes=(30, 200)),
    Compared("pairs, the same judge"),
    Compared("pairs in one random order, the same judge", design="randomised", sizes=(50, 800)),
    Compared("pairs, the same judge, two repeats", repeats=2, sizes=(200,)),
    Compared(
        "five systems, unequal items, the same judge",
        world=replace(MANY, unequal=True),
        sizes=(20, 80),
    ),
    Graded("pass rate +10 points", {"leniency": 0.36}, "level"),
    Graded("one of five systems +0.5", {"own": 0.5}, "level", FIVE, 5, sizes=(200,)),
    Graded("likes length", {"length": 0.5}, "length", sizes=(800,)),
    Graded("noisier, two repeats", {"noise": 2.0}, "agreement", repeats=2, sizes=(800,)),
    Compared("first slot +0.4", {"position": 0.4}, "position"),
    Compared(
        "first slot +0.4, one random order",
        {"position": 0.4},
        "position",
        design="randomised",
        sizes=(800, 2000),
    ),
)


def figures(before, after):
    found = drift_between([before], [after]).findings
    return {one.name: one for one in found}


def truths(cell):
    """`level` is left out where a system's is picked, since that may be any system's."""
    if not cell.change:
        return dict.fromkeys(FIGURES, 0.0)
    found = figures(*cell.runs(TRUTH_ROWS // cell.rows_an_item, np.random.default_rng(0)))
    values = {name: (one.beyond_noise or one).estimate for name, one in found.items()}
    return {
        name: value for name, value in values.items() if name != "level" or cell.rows_an_item == 1
    }


def tally(cell, items, runs, truth):
    rng = np.random.default_rng([zlib.crc32(cell.name.encode()), items])
    hits = defaultdict(list)
    for _ in range(runs):
        found = figures(*cell.runs(items, rng))
        drifted = {name for name, one in found.items() if one.status == "drift"}
        hits["power" if cell.planted else "false"].append(
            cell.planted in drifted if cell.planted else bool(drifted)
        )
        for name, one in found.items():
            if one.is_tested and name in truth:
                low, high = (one.beyond_noise or one).ci
                hits[name].append(low <= truth[name] <= high)
    return {name: float(np.mean(found)) for name, found in hits.items()}


def study(cell, runs):
    truth = truths(cell)
    return [(items, tally(cell, items, runs, truth)) for items in cell.sizes]


if __name__ == "__main__":
    print_study(__doc__, CELLS, study, "drift", FIGURES, runs=400)
