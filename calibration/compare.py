"""Does `compare` tell the truth? Seeded simulations, with each step against its own target.

    python -m calibration.compare --runs 1000

A step's target is worked out here from one very large draw of the same world, without the
product's code. For the controlled steps it is the judge's win rate with those biases switched off.
"""

from __future__ import annotations

import argparse
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from judgebias.commands.compare.calculation import Settings, compare
from judgebias.commands.compare.result import Comparison
from judgebias.model.vocabulary import FORMATTING
from simulators.verdicts import Grader, Sample, World, draw, judge

MATCH_WITHIN = 100
TRUTH_PAIRS = 2_000_000

STYLE = {"length": 2.5, "headers": 0.3, "lists": 0.3, "bold": 0.3}
BIASED = Grader(position=0.6, likes=STYLE)
LIKES_LENGTH = Grader(position=0.6, likes={"length": 2.5})
PEOPLE = Grader(name="people", sharpness=2.0, ties=0.5)
SHOWY = World(
    items=300, quality={"new": 0.5, "old": 0.0}, wordiness={"new": 0.4}, prettiness={"new": 0.3}
)
EQUAL = {"new": 0.0, "old": 0.0}


@dataclass(frozen=True)
class Cell:
    name: str
    world: World = SHOWY
    grader: Grader = BIASED
    design: Literal["both_orders", "randomised", "fixed", "pooled"] = "both_orders"
    labels: int = 0
    votes: int = 1
    people: Grader = PEOPLE


@dataclass(frozen=True)
class Row:
    """For a step, a decision is its interval against 50%. The step `decision` is the product's,
    against the people's win rate."""

    cell: str
    step: str
    runs: int
    """Those in which the step was given and was no extrapolation."""
    target: float
    coverage: float | None
    bias: float | None
    width: float | None
    wrong: float
    """The share of runs that decide for a side that is not the true one."""
    power: float | None
    """The share that decide for the true side; None where the truth is 50%."""


@dataclass
class _Tally:
    estimates: list[tuple[float, float, float]] = field(default_factory=list)
    decisions: Counter[str] = field(default_factory=Counter)


def _lead(quality: float) -> World:
    return replace(SHOWY, quality={"new": quality, "old": 0.0})


def _clustered(items: int, size: int, unequal: bool = False) -> World:
    return replace(SHOWY, items=items, pairs_per_item=size, unequal=unequal)


SHARP = replace(BIASED, sharpness=4.0)
SURE_PEOPLE = Grader(name="people", sharpness=20.0)
CELLS = (
    Cell("20 pairs", replace(SHOWY, items=20)),
    Cell("80 pairs", replace(SHOWY, items=80)),
    Cell("300 pairs"),
    Cell("2,000 pairs", replace(SHOWY, items=2000)),
    Cell("20 items of 30", _clustered(20, 30)),
    Cell("80 items of 30", _clustered(80, 30)),
    Cell("80 very unequal items", _clustered(80, 10, unequal=True)),
    Cell("many ties", grader=replace(BIASED, ties=1.5)),
    Cell("soft verdicts", grader=replace(BIASED, soft=True)),
    Cell("10% failed calls", grader=replace(BIASED, failures=0.1)),
    Cell("one random order", design="randomised"),
    Cell("pooled orders", design="pooled"),
    Cell("win rate near 0", _lead(-4.0)),
    Cell("win rate near 1", _lead(3.5)),
    Cell(
        "near 1, 20 very different items of 30",
        replace(_lead(4.5), items=20, pairs_per_item=30, item_spread=1.5),
    ),
    Cell(
        "near 1, 40 very different items of 30",
        replace(_lead(6.0), items=40, pairs_per_item=30, item_spread=2.0),
    ),
    Cell("soft, near 0", _lead(-4.0), replace(BIASED, soft=True)),
    Cell("length bias only", grader=LIKES_LENGTH),
    Cell("length as a step", grader=replace(LIKES_LENGTH, length_shape="step")),
    Cell("length as a difference", grader=replace(LIKES_LENGTH, length_shape="difference")),
    Cell("only longer", replace(SHOWY, quality=EQUAL, prettiness={})),
    Cell("only prettier", replace(SHOWY, quality=EQUAL, wordiness={}, prettiness={"new": 1.0})),
    Cell("only longer, 80 items of 30", replace(_clustered(80, 30), quality=EQUAL)),
    Cell("only twice as long", replace(SHOWY, quality=EQUAL, wordiness={"new": 0.7})),
    Cell(
        "the longer always wins",
        replace(SHOWY, quality=EQUAL),
        Grader(sharpness=0.0, likes={"length": 200.0}, length_shape="step"),
    ),
    Cell(
        "better because longer",
        replace(SHOWY, quality=EQUAL, length_quality=1.5),
        Grader(position=0.6),
    ),
    Cell("30 labels", labels=30),
    Cell("100 labels", labels=100),
    Cell("30 labels, sharp judge", grader=SHARP, labels=30, people=SURE_PEOPLE),
    Cell(
        "30 labels, near-perfect judge", grader=Grader(sharpness=12), labels=30, people=SURE_PEOPLE
    ),
    Cell("100 of 2,000, sharp judge", replace(SHOWY, items=2000), SHARP, labels=100),
    Cell("30 labels, near 1", _lead(1.8), SHARP, labels=30, people=SURE_PEOPLE),
    Cell("100 labels, near 0", _lead(-2.2), SHARP, labels=100, people=SURE_PEOPLE),
    Cell("100 labels, blind judge", grader=replace(BIASED, sharpness=0.0), labels=100),
    Cell("100 labels, 3 votes each", grader=SHARP, labels=100, votes=3),
    Cell("100 labels, failed calls", grader=replace(SHARP, failures=0.1), labels=100),
    Cell("200 labels, 80 items of 30", _clustered(80, 30), SHARP, labels=200),
    Cell("200 labels, 20 items of 30", _clustered(20, 30), SHARP, labels=200),
    Cell("200 labels, unequal items", _clustered(80, 10, unequal=True), SHARP, labels=200),
    Cell("100 labels, only longer", replace(SHOWY, quality=EQUAL), SHARP, labels=100),
)


def rows(
    runs: int, cells: Collection[Cell] = CELLS, truth_pairs: int = TRUTH_PAIRS
) -> Iterator[Row]:
    for cell in cells:
        rng = np.random.default_rng(zlib.crc32(cell.name.encode()))
        truths = targets(cell, truth_pairs, rng)
        tallies: dict[str, _Tally] = defaultdict(_Tally)
        for _ in range(runs):
            result = _run(cell, rng)
            for step in result.steps:
                if not step.extrapolated:
                    tallies[step.name].estimates.append((step.estimate, *step.ci))
                    tallies[step.name].decisions[_side(*step.ci)] += 1
            tallies["decision"].decisions[result.decision] += 1
        for name, target in truths.items():
            if tallies[name].decisions:
                yield _row(cell, name, target, tallies[name])


def targets(cell: Cell, pairs: int, rng: np.random.Generator) -> dict[str, float]:
    world, grader = cell.world, cell.grader
    sample = draw(replace(world, items=pairs, pairs_per_item=1, unequal=False), rng)
    people = float(_calls(sample, cell.people, rng)[0].mean())
    people = 0.5 if world.quality == EQUAL and not world.length_quality else people
    if cell.labels:
        return {"human_calibrated": people, "decision": people}

    first, second = _calls(sample, grader, rng)
    score = _score(first, second, cell)
    agree = (np.sign(first - 0.5) == np.sign(second - 0.5)) & (first != 0.5)
    close = np.abs(sample.a.features["length"] - sample.b.features["length"]) < MATCH_WITHIN
    found = {
        "as_judged": (score if cell.design == "randomised" else first).mean(),
        "both_orders": score.mean(),
        "consistent_only": (first[agree] > 0.5).mean(),
        "length_matched": score[close].mean(),
    }
    # Where length brings real quality, no judge without a bias gives the rate at equal length.
    if not world.length_quality:
        blind = _score(*_calls(sample, replace(grader, likes={}), rng), cell).mean()
        found["style_controlled"] = 0.5 if world.quality == EQUAL else blind
        if not set(grader.likes) & set(FORMATTING):
            found["length_controlled"] = found["style_controlled"]
    return {name: float(value) for name, value in found.items()} | {"decision": people}


def _calls(sample: Sample, grader: Grader, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    table = judge(sample, [replace(grader, failures=0.0)], rng)
    return table.call.value, table.swapped.value


def _score(first: np.ndarray, second: np.ndarray, cell: Cell) -> np.ndarray:
    if cell.grader.soft or cell.design == "randomised":
        return (first + second) / 2
    return np.where(first == second, first, 0.5)


def _run(cell: Cell, rng: np.random.Generator) -> Comparison:
    sample = draw(cell.world, rng)
    table = judge(
        sample,
        [cell.grader],
        rng,
        design=cell.design,
        people=cell.people if cell.labels else None,
        labelled=cell.labels / len(sample.item),
        votes=cell.votes,
    )
    return compare(table, None, Settings(system="new", baseline="old", match_within=MATCH_WITHIN))


def _side(low: float, high: float) -> str:
    return "better" if low > 0.5 else "worse" if high < 0.5 else "inconclusive"


def _row(cell: Cell, step: str, target: float, tally: _Tally) -> Row:
    runs, truth = tally.decisions.total(), _side(target, target)
    wrong = sum(n for side, n in tally.decisions.items() if side not in (truth, "inconclusive"))
    power = None if truth == "inconclusive" else tally.decisions[truth] / runs
    coverage = bias = width = None
    if tally.estimates:
        estimate, low, high = np.array(tally.estimates).T
        coverage = float(np.mean((low <= target) & (target <= high)))
        bias, width = float(estimate.mean() - target), float(np.mean(high - low))
    return Row(cell.name, step, runs, target, coverage, bias, width, wrong / runs, power)


def main() -> None:
    parser = argparse.ArgumentParser(description="Calibration of `judgebias compare`.")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--cells", default="", help="only the cells whose name holds this text")
    options = parser.parse_args()
    print("| Cell | Step | Runs | Target | Coverage | Bias | Width | Wrong | Power |")
    print("|---|---|" + "--:|" * 7)
    for row in rows(options.runs, [cell for cell in CELLS if options.cells in cell.name]):
        figures = (row.target, row.coverage, row.bias, row.width, row.wrong, row.power)
        shown = " | ".join("" if value is None else f"{100 * value:.1f}" for value in figures)
        print(f"| {row.cell} | {row.step} | {row.runs} | {shown} |", flush=True)


if __name__ == "__main__":
    main()
