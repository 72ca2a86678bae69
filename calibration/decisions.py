"""How often does `compare` decide, where it should and where it must not?

    python -m calibration.decisions --runs 500

The cells try the bounds on biases, the guards against pairs that were chosen by their outcome, the
gate on scores, and looking again as data come in.
"""

import argparse
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.special import ndtri

from benchmarks.harness import print_header, print_row
from calibration.compare import BIASED, EQUAL, SHOWY
from judgebias.commands.compare.calculation import Settings, compare
from judgebias.model.results import Scale
from judgebias.table.verdict_table import Table
from simulators.verdicts import Grader, World, draw, judge, score

FAIR = Grader(sharpness=2)
OWN = {"own": {"judge": ("new",)}}
DROP = {"max_drop": 0.05, "trust_judge": True}


def pairs(rng, world, grader=FAIR, **judging):
    return judge(draw(world, rng), [grader], rng, **judging)


def lead(quality, items):
    return World(items=items, quality={"new": quality, "old": 0.0})


def second_order(rng, chosen):
    """The other order is asked after a win for new, or else at random."""
    table = pairs(rng, World(items=800))
    asked = rng.random(800) < (0.1 + 0.9 * table.call.value if chosen else 0.55)
    value = np.where(asked, table.swapped.value, np.nan)
    return replace(table, swapped=replace(table.swapped, value=value))


def second_judge(rng, chosen):
    """A second judge sees the first one's wins for new, or else a random half."""
    table = judge(draw(World(items=800), rng), [FAIR, replace(FAIR, name="second")], rng)
    asked = table.call.value[:800] == 1 if chosen else rng.random(800) < 0.5
    return table.take(np.concatenate([np.ones(800, bool), asked]))


def missing_answers(rng, chosen):
    """New has no answer on the hardest items, or else on random ones."""
    sample, ease = draw(World(items=800), rng), rng.normal(size=800)
    sample = replace(sample, quality_a=sample.quality_a + ease, quality_b=sample.quality_b + ease)
    kept = sample.quality_a > -0.7 if chosen else rng.random(800) < 0.7
    return score(sample, [FAIR], rng).take(np.concatenate([kept, np.ones(800, bool)]))


def more_pairs(rng, chosen):
    """Items on which new won get four more pairs, or else random items do."""
    table = pairs(rng, World(items=400, pairs_per_item=5, item_spread=1.5))
    again = table.call.value[::5] == 1 if chosen else rng.random(400) < 0.5
    return table.take((np.arange(2000) % 5 == 0) | np.repeat(again, 5))


def grades(rng, new, old=0.9, *, errs=(0, 0), labels=0, chosen="random", lengths=False):
    """Two systems' pass rates on 1,000 items. `errs` holds the judge's false passes and fails."""
    table = score(draw(World(items=1000), rng), [FAIR], rng)
    truth = rng.random(2000) < np.repeat([new, old], 1000)
    passed = truth ^ (rng.random(2000) < np.where(truth, errs[1], errs[0]))
    strata = {"random": np.zeros(2000), "by_verdict": passed, "by_label": truth}[chosen]
    cells, human = strata + np.repeat([0, 2], 1000), np.full(2000, np.nan)
    for cell in np.unique(cells):
        rows = rng.permutation(np.flatnonzero(cells == cell))[: labels // len(np.unique(strata))]
        human[rows] = truth[rows]
    return replace(
        table,
        a=table.a if lengths else replace(table.a, features={}),
        call=replace(table.call, value=passed * 1.0),
        human=human,
        reading=replace(table.reading, scale=Scale(pass_fail=True)),
    )


@dataclass(frozen=True)
class Cell:
    name: str
    table: Callable[[np.random.Generator], Table]
    settings: dict = field(default_factory=dict)
    difference: float | None = None
    """The true difference in pass rate, whose interval is tried."""


def _pairs(name, world, grader=FAIR, **settings):
    return Cell(name, partial(pairs, world=world, grader=grader), settings)


def _grades(name, new, old=0.9, **options):
    settings = DROP | {"labels_chosen": options.get("chosen")}
    known = options.get("labels") or "errs" not in options
    table = partial(grades, new=new, old=old, **options)
    return Cell(name, table, settings, new - old if known else None)


ALIKE = replace(SHOWY, quality=EQUAL)
LENIENT = {"errs": (0.4, 0.03)}
CELLS = (
    _pairs("only longer", replace(ALIKE, prettiness={}), BIASED),
    _pairs("only prettier", replace(ALIKE, wordiness={}, prettiness={"new": 1.0}), BIASED),
    _pairs("only its own, +1, 300 pairs", lead(0, 300), Grader(favours={"new": 1}), **OWN),
    _pairs("only its own, +1, 2,000 pairs", lead(0, 2000), Grader(favours={"new": 1}), **OWN),
    _pairs(
        "only its own, by the whole 25 points",
        lead(0, 2000),
        Grader(sharpness=0, favours={"new": np.log(3)}),
        **OWN,
    ),
    _pairs("its own and longer", ALIKE, replace(BIASED, favours={"new": 1}), **OWN),
    _pairs("its own and far better", lead(2, 300), Grader(favours={"new": 1}), **OWN),
    _pairs("true 73%, a coin, bar 60%", lead(0.8, 2000), Grader(sharpness=0), require=0.6),
    _pairs("true 73%, 49% flips, bar 65%", lead(0.8, 2000), Grader(sharpness=0.25), require=0.65),
    _pairs("true 73%, 44% flips, bar 70%", lead(0.8, 2000), Grader(sharpness=0.5), require=0.7),
    _pairs("true 44%, 45% flips, bar 45%", lead(-0.2, 2000), Grader(sharpness=0.5), require=0.45),
    _pairs("equal, 26% flips, bar 45%", lead(0, 2000), require=0.45),
    *(
        Cell(f"{table.__name__.replace('_', ' ')}, {how}", partial(table, chosen=how == "chosen"))
        for table in (second_order, second_judge, missing_answers, more_pairs)
        for how in ("chosen", "random")
    ),
    _grades("scores: equal at 90%", 0.9),
    _grades("scores: equal at 90%, with lengths", 0.9, lengths=True),
    _grades("scores: a drop of 5", 0.85),
    _grades("scores: a drop of 20, the judge passes all", 0.7, errs=(1, 0)),
    _grades("scores: a drop of 20, a coin, 100 labels", 0.7, errs=(0.9, 0.1), labels=100),
    _grades("scores: a drop of 5, 30 labels", 0.7, 0.75, labels=30, **LENIENT),
    *(
        _grades(
            f"scores: a drop of 5, 100 labels {way}", 0.7, 0.75, labels=100, chosen=way, **LENIENT
        )
        for way in ("random", "by_verdict", "by_label")
    ),
)


def _compared(table, **settings):
    return compare(table, None, Settings(system="new", baseline="old", **settings))


def study(cell, runs):
    """The shares that are `better` and `worse`, that a guard stopped, and that were covered."""
    rng, counts = np.random.default_rng(zlib.crc32(cell.name.encode())), Counter()
    for _ in range(runs):
        result = _compared(cell.table(rng), **cell.settings)
        counts[result.decision] += 1
        off_panel = result.panel is not None and len(result.panel.judges) < len(result.judges)
        counts["guarded"] += off_panel or any(one.name == "selection" for one in result.doubts)
        if cell.difference is not None:
            low, high = (result.calibrated_difference or result.score_difference).ci
            counts["covered"] += low <= cell.difference <= high
    return {name: counts[name] / runs for name in ("better", "worse", "guarded", "covered")}


def more_labels(rng, rate, grader=FAIR, pairs_per_item=1):
    """600 judged pairs, with 10 more random labels at each look, up to 300."""
    world = World(items=600 // pairs_per_item, pairs_per_item=pairs_per_item)
    sample = draw(world, rng)
    table = judge(sample, [grader], rng)
    table = replace(table, a=replace(table.a, features={"length": table.a.features["length"]}))
    spread = np.sqrt(2 * (0.8**2 + world.item_spread**2))
    people, turn = sample.advantage > -spread * ndtri(rate), rng.permutation(600)
    for size in range(10, 301, 10):
        yield size, replace(table, human=np.where(turn < size, people, np.nan))


def more_items(rng, world, grader=FAIR):
    """No labels, and a fifth more items at each look."""
    table = pairs(rng, world, grader)
    for size in np.unique(np.geomspace(20, world.items, 22).astype(int)):
        yield size, table.take(table.item < size)


LOOKS = {
    "labels, equal systems": partial(more_labels, rate=0.5),
    "labels, equal, 10 pairs an item": partial(more_labels, rate=0.5, pairs_per_item=10),
    "labels, equal, the judge favours new": partial(
        more_labels, rate=0.5, grader=replace(FAIR, favours={"new": 2})
    ),
    "labels, true 80%": partial(more_labels, rate=0.8),
    "labels, true 70%": partial(more_labels, rate=0.7),
    "no labels, equal systems": partial(more_items, world=lead(0, 1000)),
    "no labels, only longer": partial(more_items, world=replace(ALIKE, items=1000), grader=BIASED),
    "no labels, the judge gives 75%": partial(more_items, world=lead(1.1, 1000)),
}


def looks(name, runs):
    """The share that ever decide, and the median size at which they do."""
    rng, stops = np.random.default_rng(zlib.crc32(name.encode())), []
    for _ in range(runs):
        decided = (
            size
            for size, table in LOOKS[name](rng)
            if _compared(table, sequential=True).decision != "inconclusive"
        )
        stops.append(next(decided, np.inf))
    return float(np.isfinite(stops).mean()), float(np.median(stops))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--cells", default="", help="only the cells whose name holds this text")
    options = parser.parse_args()
    print_header("Cell", "better", "worse", "Guard fired", "Coverage of the difference")
    for cell in (cell for cell in CELLS if options.cells in cell.name):
        *shares, covered = (f"{share:.1%}" for share in study(cell, options.runs).values())
        print_row(cell.name, *shares, "" if cell.difference is None else covered)
    print_header("Looking again", "Ever decided", "Median labels or items")
    for name in (name for name in LOOKS if options.cells in f"looking again: {name}"):
        share, median = looks(name, options.runs)
        print_row(name, f"{share:.1%}", f"{median:.0f}" if np.isfinite(median) else "")


if __name__ == "__main__":
    main()
