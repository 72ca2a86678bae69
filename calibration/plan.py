"""Does a table of the size that `plan` gives have the power that it promises?

    python -m calibration.plan --runs 500

Each run plans from a pilot of its own, draws a table of that size, and asks `compare`.
"""

import argparse
import zlib
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.harness import print_header, print_row
from calibration import compare as comparing, graders
from calibration.compare import PEOPLE, SHARP, SHOWY
from calibration.decisions import LENIENT, grades
from judgebias.commands.compare.calculation import Settings, compare
from judgebias.commands.plan.calculation import drop as plan_drop, win_rate as plan
from judgebias.commands.plan.calculation.one_system import for_responses
from judgebias.stats.corrected import PartlyLabelled, corrected_mean
from simulators.verdicts import Grader, World, draw, judge

NEW_OVER_OLD = Settings(system="new", baseline="old")
PLAIN = World(items=200, quality={"new": 0.4, "old": 0.0})
CLOSE = replace(PLAIN, quality={"new": 0.2, "old": 0.0})
WORDY = replace(SHOWY, items=200)


@dataclass(frozen=True)
class Cell:
    name: str
    pilot: World
    grader: Grader = comparing.BIASED
    labelled: float = 0.0
    planned_from_pilot: bool = True


CELLS = (
    Cell(
        "no pilot, no ties, as it assumes", CLOSE, Grader(sharpness=1e6), planned_from_pilot=False
    ),
    Cell("no pilot, a third of the pairs flip", PLAIN, Grader(), planned_from_pilot=False),
    Cell("pilot of 200 pairs", PLAIN, Grader()),
    Cell("pilot of 50 pairs", replace(PLAIN, items=50), Grader()),
    Cell("pilot of 200 pairs, many ties", PLAIN, Grader(sharpness=3, ties=2.5)),
    Cell("pilot of 200 pairs, half of them flip", PLAIN, Grader(ties=1.5)),
    Cell("pilot of 200 pairs, new is longer", WORDY),
    Cell("pilot of 40 items of 10", replace(WORDY, items=40, pairs_per_item=10)),
    Cell("pilot of 400 pairs, 100 labels", replace(WORDY, items=400), SHARP, labelled=0.25),
)


def study(cell, runs, truth_pairs=comparing.TRUTH_PAIRS):
    """The true effect, the median planned size, and the shares that warn and say `better`."""
    rng = np.random.default_rng(zlib.crc32(cell.name.encode()))
    known = comparing.Cell(cell.name, cell.pilot, cell.grader, labels=bool(cell.labelled))
    truth = comparing.targets(known, truth_pairs, rng)
    effect = truth["human_calibrated" if cell.labelled else "style_controlled"] - 0.5
    goal = plan.Goal(effect=effect, threshold=0.5, power=0.8, confidence=0.95)

    def compared(items):
        sample = draw(replace(cell.pilot, items=items), rng)
        people = PEOPLE if cell.labelled else None
        table = judge(sample, [cell.grader], rng, people=people, labelled=cell.labelled)
        return compare(table, None, NEW_OVER_OLD)

    sizes, warned, better = [], 0, 0
    for _ in range(runs):
        if cell.planned_from_pilot:
            planned = plan.from_pilot(goal, compared(cell.pilot.items))
        else:
            planned = plan.without_pilot(goal)
        items = round(planned.labels / cell.labelled) if cell.labelled else planned.items
        sizes.append(planned.labels if cell.labelled else planned.pairs)
        warned += bool(planned.warnings)
        better += compared(items).decision == "better"
    return effect, float(np.median(sizes)), warned / runs, better / runs


def one_system(rate, require, runs):
    """The median labels planned from a pilot with 100, the share that then clear `require`, and
    the mean half-width. The effect is 5 points, and the judge is lenient."""
    rng, found = np.random.default_rng(round(100 * rate)), []
    goal = {"effect": 0.05, "require": require, "power": 0.8, "confidence": 0.95}
    for _ in range(runs):
        planned = for_responses(grades(rng, rate, labels=100, **LENIENT), None, "new", **goal)
        size, (false_pass, false_fail) = planned.pairs, LENIENT["errs"]
        truth = rng.random(size) < rate
        passed = truth ^ (rng.random(size) < np.where(truth, false_fail, false_pass))
        labels = np.where(np.arange(size) < planned.labels, truth, np.nan)
        mean = corrected_mean(PartlyLabelled(labels, passed * 1.0, np.arange(size), size), "random")
        found.append((planned.labels, mean.low > (require or 0), mean.width / 2))
    labels, cleared, reach = np.array(found).T
    return float(np.median(labels)), float(cleared.mean()), float(reach.mean())


@dataclass(frozen=True)
class DropCell:
    """Two equal systems. Without a `pilot` of so many items, the plan rests on its assumptions."""

    name: str
    world: graders.World
    max_drop: float = 0.05
    pilot: int = 0
    labels: int = 0
    """On each of the pilot's systems."""
    by_people: bool = False


# People pass 85%. That one item is hard for both systems leaves them differing on 20%.
USUAL = graders.World("", rate=0.85, per_item=2)
EXACT = replace(USUAL, noise=0, leniency=0)
DROPS = (
    DropCell("no pilot, they differ on 20%, as it assumes", EXACT),
    DropCell("no pilot, they differ on 8%", replace(EXACT, rate=0.95)),
    DropCell("no pilot, they differ on 38%", replace(EXACT, rate=0.5)),
    DropCell("items, pilot of 300", USUAL, pilot=300),
    DropCell("items, pilot of 300, a drop of 2", USUAL, 0.02, pilot=300),
    DropCell("items, pilot of 60", USUAL, pilot=60),
    DropCell("items, 1 to 5, pilot of 200", replace(USUAL, scale=True), 0.15, pilot=200),
    DropCell("labels, pilot without any", replace(USUAL, leniency=0), pilot=300, by_people=True),
    DropCell("labels, pilot without any, lenient judge", USUAL, pilot=300, by_people=True),
    DropCell("labels, pilot of 300 with 100", USUAL, pilot=300, labels=100, by_people=True),
    DropCell("labels, pilot of 2,000 with 150", USUAL, pilot=2000, labels=150, by_people=True),
)


def drop_study(cell, runs):
    """The median items or labels planned, and the share of such tables that are `better`."""
    rng, found = np.random.default_rng(zlib.crc32(cell.name.encode())), []
    goal = plan_drop.DropGoal(max_drop=cell.max_drop, power=0.8, confidence=0.95)
    settings = Settings(
        system="system00",
        baseline="system01",
        max_drop=cell.max_drop,
        labels_chosen="random",
        trust_judge=True,
    )

    def compared(items, labels):
        truth, scores, item = cell.world.draw(rng, 2 * items)
        turn = np.column_stack([rng.permutation(items), rng.permutation(items)]).ravel()
        human = np.where(turn < labels, truth, np.nan)
        table = graders.table_of(scores, human, item, np.arange(2 * items) % 2)
        return compare(table, None, settings)

    for _ in range(runs):
        planned = plan_drop.without_pilot(goal)
        if cell.pilot:
            planned = plan_drop.from_pilot(goal, compared(cell.pilot, cell.labels))
        size, labels = planned.items, 0
        if cell.by_people:
            size = labels = planned.labels
        items = max(size, cell.pilot) if cell.labels else size
        found.append((size, compared(items, labels).decision == "better"))
    sizes, passed = np.array(found).T
    return float(np.median(sizes)), float(passed.mean())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=500)
    runs = parser.parse_args().runs
    print_header("Cell", "True effect", "Planned pairs or labels", "Warned", "Power (80% asked)")
    for cell in CELLS:
        effect, size, *shares = study(cell, runs)
        print_row(cell.name, f"{100 * effect:.1f}", f"{size:,.0f}", *(f"{x:.1%}" for x in shares))
    print_header("One system", "Planned labels", "Power (80% asked)", "Half-width (5 asked)")
    for rate, require in ((0.75, 0.7), (0.9, 0.85), (0.75, None), (0.9, None)):
        labels, power, reach = one_system(rate, require, runs)
        asked = (f"{power:.1%}", "") if require else ("", f"{100 * reach:.1f}")
        print_row(f"true {rate:.0%}, bar {require or 'none'}", f"{labels:,.0f}", *asked)
    print_header("`--max-drop`, equal systems", "Planned items or labels", "Power (80% asked)")
    for cell in DROPS:
        size, power = drop_study(cell, runs)
        print_row(cell.name, f"{size:,.0f}", f"{power:.1%}")


if __name__ == "__main__":
    main()
