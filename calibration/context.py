"""Coverage of the figures that stand beside the main ones, and the error rates of the warnings.

    python -m calibration.context --runs 1000

A descriptive figure's truth is its own value on a very large sample. A planted bias's truth is
what it adds there to the same judge without it.
"""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from itertools import repeat

import numpy as np

from benchmarks.harness import print_header, print_row
from calibration.audit import BETTER_LONGER, MANY, PEOPLE
from calibration.compare import BIASED, SHOWY
from calibration.rank import GRADER, WORLD
from judgebias.commands.audit.calculation import audit_tables
from judgebias.commands.compare.calculation import Settings, compare
from judgebias.commands.rank.calculation import rank_table
from judgebias.model.results import Estimate
from judgebias.table.pairing import pair_up
from simulators.verdicts import Grader, World, draw, judge, score

MOST_PAIRS, TRUTH_PAIRS = 10_000, 1_000_000
OWN = Grader(name="gpt-4", sharpness=2, favours={"gpt-4": 0.8})
LIKES_LENGTH = Grader(sharpness=1.5, likes={"length": 4.0})
PANEL = tuple(replace(BIASED, name=f"judge {n}", sharpness=n, quirk=1.0) for n in (1, 2, 3))
NEW_OVER_OLD = Settings(system="new", baseline="old", match_within=100)


@dataclass(frozen=True)
class Cell:
    name: str
    world: World
    measure: Callable
    """From a sample: figures by (kind, name), and warnings by kind."""
    sizes: tuple[int, ...]
    planted: Callable = lambda sample, rng: {}
    """From a very large sample: the truths that are not the figure's own value there."""


def buckets(by_length):
    found = {("length bucket", one.label): one for one in by_length}
    return found | {("length bucket, people", one.label): one.reference for one in by_length}


def audited(sample, rng):
    table = judge(sample, [replace(OWN, failures=0.05)], rng, people=PEOPLE, votes=2)
    result = audit_tables([table])
    (profile,) = result.judges
    named = {finding.name: finding for finding in result.findings}
    figures = buckets(profile.by_length) | {
        ("plain gap", gap.system): gap.plain for gap in profile.system_gaps
    }
    figures |= {
        ("net gap of another system", gap.system): gap.net
        for gap in profile.system_gaps
        if gap.relation == "other"
    }
    figures["planted self-preference", ""] = named["self_preference"]
    figures["people's agreement", ""] = named["agreement"].details["reference_agreement"]
    failures = profile.failures
    selective = bool(failures and (failures.goes_with_length or failures.goes_with_systems))
    return figures, {"failures called selective": selective}


def planted_favour(sample, rng):
    own = sample.a.system.equals(OWN.name) * 1.0 - sample.b.system.equals(OWN.name)
    others = {("net gap of another system", name): 0.0 for name in MANY.quality if name != OWN.name}
    added = added_by(OWN, replace(OWN, favours={}), own, sample, rng)
    return others | {("planted self-preference", ""): added}


def length_excess(sample, rng):
    result = audit_tables([judge(sample, [LIKES_LENGTH], rng, people=PEOPLE)], brief=True)
    (found,) = (finding for finding in result.findings if finding.name == "length_excess")
    return {("planted length excess", ""): found}, {}


def planted_length(sample, rng):
    longer = np.sign(sample.a.features["length"] - sample.b.features["length"])
    fair = replace(LIKES_LENGTH, likes={})
    return {("planted length excess", ""): added_by(LIKES_LENGTH, fair, longer, sample, rng)}


def added_by(biased, fair, side, sample, rng):
    """The win rate that the bias adds to the side marked 1 or -1."""
    won, due = (pair_up(judge(sample, [one], rng)).judges[0].score for one in (biased, fair))
    return float(((won - due) * side)[side != 0].mean())


def compared(sample, rng):
    pairs = len(sample.item)
    share = 1 if pairs > MOST_PAIRS else min(100 / pairs, 1)  # The truth needs every label.
    result = compare(
        judge(sample, [BIASED], rng, people=PEOPLE, labelled=share), None, NEW_OVER_OLD
    )
    steps = {step.name: step.details for step in result.steps}
    figures = buckets(result.by_length) | {
        ("flip rate", ""): result.flip_rate,
        ("other order", ""): steps["as_judged"]["other_order"],
        ("labels alone", ""): steps["human_calibrated"]["labels_alone"],
    }
    return figures, {"labels called not random": not steps["human_calibrated"]["random_sample"]}


def every_step(result):
    return {(step.name, ""): step for step in result.steps if not step.extrapolated}


def scored(sample, rng):
    result = compare(score(sample, [BIASED], rng), None, NEW_OVER_OLD)
    return every_step(result) | {("score difference", ""): result.score_difference}, {}


def by_panel(sample, rng):
    return every_step(compare(judge(sample, PANEL, rng), None, NEW_OVER_OLD)), {}


def ranked(sample, rng):
    result = rank_table(judge(sample, [GRADER], rng, design="randomised"))
    figures = {("slope", name): effect for name, effect in result.effects.items()}
    for one in result.systems:
        figures["raw win rate", one.system] = Estimate(estimate=one.raw_win_rate, ci=one.raw_ci)
    return figures, {}


def in_tens(world, **changes):
    return replace(world, pairs_per_item=10, **changes)


CELLS = (
    Cell("`audit`, items of 10", MANY, audited, (20, 80, 400), planted_favour),
    Cell("`audit`, unequal items", replace(MANY, unequal=True), audited, (80,), planted_favour),
    Cell("`audit`, length +4", BETTER_LONGER, length_excess, (80, 400, 2000), planted_length),
    Cell("`compare`, 100 labels", SHOWY, compared, (100, 400, 2000)),
    Cell("`compare`, unequal items", in_tens(SHOWY, unequal=True), compared, (80,)),
    Cell("`compare`, scores", SHOWY, scored, (20, 80, 400, 2000)),
    Cell("`compare`, three judges", SHOWY, by_panel, (20, 80, 400, 2000)),
    Cell("`rank`, items of 10", in_tens(WORLD), ranked, (20, 80, 400)),
)


def truths(cell, pairs=TRUTH_PAIRS):
    rng = np.random.default_rng(0)
    sample = draw(replace(cell.world, items=pairs, pairs_per_item=1, unequal=False), rng)
    figures, _ = cell.measure(sample, rng)
    own = {key: figure.estimate for key, figure in figures.items() if figure}
    return own | cell.planted(sample, rng)


def tally(cell, items, runs, truth):
    """The share of intervals that cover, and of runs that warn, by kind."""
    rng = np.random.default_rng([zlib.crc32(cell.name.encode()), items])
    hits = defaultdict(list)
    for _ in range(runs):
        figures, warnings = cell.measure(draw(replace(cell.world, items=items), rng), rng)
        for key, figure in figures.items():
            if figure and figure.ci:
                hits[key[0], "coverage"].append(figure.ci[0] <= truth[key] <= figure.ci[1])
        for kind, given in warnings.items():
            hits[kind, "false alarms"].append(given)
    return {key: float(np.mean(found)) for key, found in hits.items()}


def study(number, runs):
    cell = CELLS[number]
    truth = truths(cell)
    return {items: tally(cell, items, runs, truth) for items in cell.sizes}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--cells", default="", help="only the cells whose name holds this text")
    options = parser.parse_args()
    chosen = [number for number, cell in enumerate(CELLS) if options.cells in cell.name]
    print_header("Cell", "Figure", "Measure", "Percent (items)")
    with ProcessPoolExecutor(2) as pool:
        for number, rows in zip(chosen, pool.map(study, chosen, repeat(options.runs)), strict=True):
            for key in dict.fromkeys(key for row in rows.values() for key in row):
                shares = (f"{100 * row[key]:.1f} ({n:,})" for n, row in rows.items() if key in row)
                print_row(CELLS[number].name, *key, ", ".join(shares))


if __name__ == "__main__":
    main()
