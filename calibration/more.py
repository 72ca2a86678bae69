"""When a command says that so many more labels or pairs would settle something, do they?

    python -m calibration.more --runs 300

Each run draws data until the command names a number. It keeps those data, adds that many from a
world whose true value is the one that the command assumed, and asks again. The aim is 75% to 90%.
"""

import argparse
import zlib
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from itertools import islice

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.harness import print_header, print_row
from calibration import drift, graders, probes
from calibration.audit import BETTER_LONGER, FIELD, PEOPLE
from judgebias.commands.audit.calculation import audit_tables
from judgebias.commands.compare.calculation import Settings, compare
from judgebias.commands.estimate import calculation as estimate
from judgebias.commands.estimate.options import Options as EstimateOptions
from judgebias.commands.probe.calculation import Probed, findings, measure
from judgebias.commands.probe.result import MorePairs, ProbeSample
from judgebias.commands.validate import calculation as validate
from judgebias.commands.validate.calculation.validation import labels_for_figure
from judgebias.commands.validate.options import Options as ValidateOptions
from judgebias.evidence import Coverage
from judgebias.evidence.findings_gate import items_to_rule_out
from judgebias.model.probe_vocabulary import PROBES
from judgebias.model.results import Scale
from judgebias.stats.agreement import fourfold
from judgebias.table.verdict_table import Table
from simulators.verdicts import Grader, World, draw, judge, score

FAIR = Grader(sharpness=2)
MOST = 20_000  # Runs that are told to add more than this are left out, for time.
TRUTH_ROWS = 600_000  # With fewer, the error in a true value of 52% moves the result by points.


class Dial:
    """A world with one knob, which can be set so that a figure has a given true value."""

    def __init__(self, figure, low, high):
        self.figure, self.knobs = cache(figure), np.linspace(low, high, 9)

    def __call__(self, truth):
        return float(np.interp(truth, list(map(self.figure, self.knobs)), self.knobs))


def joined(old, new):
    return Table.concatenate([old, replace(new, item=new.item + old.item.max() + np.uint64(1))])


def compared(table, **settings):
    return compare(table, None, Settings(**{"system": "new", "baseline": "old", **settings}))


@dataclass
class MoreJudged:
    """`compare` asks for pairs, or under `max_drop` for items."""

    lead: float
    world: World
    grader: Grader = FAIR
    scores: str = ""
    sequential: bool = False
    max_drop: float | None = None

    def __post_init__(self):
        self.dial = Dial(self.truth, -1.2, 1.2)

    def table(self, lead, items, rng):
        sample = draw(replace(self.world, items=items, quality={"new": lead, "old": 0}), rng)
        table = (score if self.scores else judge)(sample, [self.grader], rng)
        if self.scores != "pass or fail":
            return table
        passed = replace(table.call, value=1.0 * (table.call.value > 3))
        reading = replace(table.reading, scale=Scale(pass_fail=True))
        return replace(table, call=passed, reading=reading)

    def truth(self, lead):
        items = TRUTH_ROWS // self.world.pairs_per_item
        result = compared(self.table(lead, items, np.random.default_rng(0)))
        return (result.score_difference if self.scores else result.steps[-1]).estimate

    def __call__(self, rng):
        ask = partial(
            compared, sequential=self.sequential, max_drop=self.max_drop, trust_judge=True
        )
        table = self.table(self.lead, self.world.items, rng)
        said = ask(table).ruling.pairs
        if not said or said.more > MOST:
            return None
        new = self.table(self.dial(said.target), -(-said.more // self.world.pairs_per_item), rng)
        return said.more, ask(joined(table, new)).decision != "inconclusive"


def votes(odds, ties, rng):
    noisy = odds + rng.logistic(size=len(odds))
    return np.where(np.abs(noisy) < ties, 0.5, noisy > 0)


def more_votes(rng, world, labels, grader=FAIR, ties=0.0, looks=0):
    """`compare` asks for labels on pairs. With `looks`, they come in so many batches."""
    sample = draw(world, rng)
    table, turn = judge(sample, [grader], rng), rng.permutation(len(sample.item))
    odds = 2 * sample.advantage
    human = np.where(turn < labels, votes(odds, ties, rng), np.nan)
    said = compared(replace(table, human=human), sequential=bool(looks)).ruling.labels
    if not said or said.total > len(turn):
        return None

    def rate(shift):
        return (expit(odds + shift - ties) + expit(odds + shift + ties)).mean() / 2

    shift = brentq(lambda shift: rate(shift) - said.target, -20, 20)
    human = np.where(turn < labels, human, votes(odds + shift, ties, rng))
    results = (
        compared(replace(table, human=np.where(turn < size, human, np.nan)), sequential=bool(looks))
        for size in np.linspace(labels, said.total, max(looks, 1) + 1)[1:]
    )
    by_people = (one.decision for one in results if one.ruling.basis == "people")
    return said.more, any(decision != "inconclusive" for decision in by_people)


def regraded(rng, truth, strata, figure, target, lean=None):
    """Fresh grades from people, at which `figure` of their expected values is `target`.

    Each stratum's mix of grades is tilted toward the rows' `lean`, by default the higher grade.
    """
    grades, grade = np.unique(truth, return_inverse=True)
    stratum = np.unique(strata, return_inverse=True)[1]
    mix = np.full((stratum.max() + 1, len(grades)), 0.01)
    np.add.at(mix, (stratum, grade), 1)
    toward = np.multiply.outer(np.ones(len(truth)) if lean is None else lean, grades)

    def chances(tilt):
        weights = mix[stratum] * np.exp(tilt * toward)
        return weights / weights.sum(axis=1, keepdims=True)

    tilt = brentq(lambda tilt: figure(chances(tilt) @ grades) - target, -40, 40)
    return grades[(chances(tilt).cumsum(axis=1)[:, :-1] < rng.random((len(truth), 1))).sum(axis=1)]


def with_more(rng, human, fresh, scores, more, way):
    """None if some verdict has too few responses left to label."""
    by, human = scores if way == "by_verdict" else np.zeros(len(human)), human.copy()
    for value in (values := np.unique(by)):
        rows = rng.permutation(np.flatnonzero(np.isnan(human) & (by == value)))
        if len(rows) < (share := -(-more // len(values))):
            return None
        human[rows[:share]] = fresh[rows[:share]]
    return human


def more_grades(rng, world, items, labels, max_drop, way="random", new_items=False):
    """`compare` asks for labels on each of two systems, which may take `new_items`."""

    def ask(scores, human):
        item, system = np.divmod(np.arange(scores.size), 2)
        table = graders.table_of(scores.ravel(), human.ravel(), item, system)
        names = {"system": "system00", "baseline": "system01"}
        return compared(table, **names, max_drop=max_drop, labels_chosen=way)

    def drawn(items):
        truth, scores, _ = replace(world, per_item=2).draw(rng, 2 * items)
        return truth.reshape(-1, 2), scores.reshape(-1, 2)

    truth, scores = drawn(items)
    human = np.column_stack(
        [graders.kept(rng, *one, labels, way) for one in zip(truth.T, scores.T, strict=True)]
    )
    result = ask(scores, human)
    said = result.ruling.labels
    if not said or not result.ruling.in_scores or (said.total > items) != new_items:
        return None
    if new_items:
        if said.total > MOST:
            return None
        added = *drawn(said.total - items), np.full((said.total - items, 2), np.nan)
        truth, scores, human = map(np.vstack, zip((truth, scores, human), added, strict=True))
    level = np.mean([one.human_calibrated.estimate for one in result.means.values()])
    for side, rate in enumerate([level + said.target / 2, level - said.target / 2]):
        if not truth.min() < rate < truth.max():
            return None
        # An item that is hard for one system is hard for the other.
        fresh = regraded(rng, truth[:, side], scores @ [1, 10], np.mean, rate)
        if (more := with_more(rng, human[:, side], fresh, scores[:, side], said.more, way)) is None:
            return None
        human[:, side] = more
    return said.more, ask(scores, human).decision != "inconclusive"


def more_for_estimate(rng, world, size, labels, bar, way="random", sequential=False):
    truth, (scores,), item = world.draw(rng, size)
    settings = EstimateOptions(None, labels_chosen=way, sequential=sequential)

    def ask(human):
        record = estimate.estimate([graders.table_of(scores, human, item)], [None], settings)
        return record.systems[0]

    def is_open(system):
        return system.span is None or system.span[0] <= bar <= system.span[1]

    system = ask(human := graders.kept(rng, truth, scores, labels, way))
    said = (
        estimate.labels_for_system(system, bar, Coverage(0.95, sequential))
        if is_open(system)
        else None
    )
    if not said or said.total > size:
        return None
    strata = scores + 10 * item * (world.per_item > 1)
    fresh = regraded(rng, truth, strata, np.mean, min(said.target, truth.max() - 1e-6))
    human = with_more(rng, human, fresh, scores, said.more, way)
    return None if human is None else (said.more, not is_open(ask(human)))


def more_for_validate(rng, name, bar, labels=100, way="random"):
    truth, (scores,), _ = graders.LENIENT.draw(rng, 4000)

    def ask(human):
        settings = ValidateOptions(None, labels_chosen=way)
        record = validate.validate([graders.table_of(scores, human)], [None], settings)[0]
        (judged,) = record.judges
        low, high = (figure := getattr(judged, name)).ci
        bars = (-bar, bar) if name == "leniency" else (bar,)
        return figure, judged.labels, any(low <= one <= high for one in bars)

    def true_figure(passes):
        cells = (np.mean(x * y) for x in (scores, 1 - scores) for y in (passes, 1 - passes))
        return fourfold(name, *cells)

    figure, have, is_open = ask(human := graders.kept(rng, truth, scores, labels, way))
    said = labels_for_figure(name, figure, bar, have, 0.95) if is_open else None
    if not said or said.total > len(truth):
        return None
    lean = None if name == "leniency" else 2 * scores - 1
    fresh = regraded(rng, truth, scores, true_figure, min(said.target, 1 - 1e-6), lean)
    human = with_more(rng, human, fresh, scores, said.more, way)
    return None if human is None else (said.more, not ask(human)[2])


class MoreForFinding:
    """`runs(knob, items, rng)` draws the tables that `report(*tables)` makes findings of.

    With `rule_out`, the number is the one that a gate asks for to rule out so large a bias.
    """

    def __init__(self, runs, report, name, knobs, knob, items, rule_out=None):
        self.runs, self.report, self.name = runs, report, name
        self.knob, self.items, self.rule_out = knob, items, rule_out
        self.dial = Dial(self.truth, *knobs)

    def finding(self, tables):
        return next(one for one in self.report(*tables) if one.name == self.name)

    def truth(self, knob):
        return self.finding(self.runs(knob, TRUTH_ROWS, np.random.default_rng(0))).estimate

    def is_open(self, found):
        return found.largest > self.rule_out if self.rule_out else found.status == "inconclusive"

    def __call__(self, rng):
        found = self.finding(tables := self.runs(self.knob, self.items, rng))
        if not self.is_open(found):
            return None
        more, truth = (found.items_needed or np.inf) - found.items, found.estimate
        if self.rule_out:
            said = items_to_rule_out(found, self.rule_out, 0.95)
            more, truth = said.more, said.target
        if more > MOST:
            return None
        added = self.runs(self.dial(truth), round(more * self.items / found.items), rng)
        return more, not self.is_open(self.finding(list(map(joined, tables, added))))


def audited(table):
    return audit_tables([table], brief=True).findings


def drifted(before, after):
    return drift.figures(before, after).values()


def likes_a_slot(knob, items, rng, design="both_orders"):
    grader = Grader(sharpness=2, position=knob)
    return [judge(draw(World(items=items), rng), [grader], rng, design=design)]


def likes_length(knob, items, rng, world=None, people=None):
    sample = draw(replace(world or World(), items=items), rng)
    return [judge(sample, [Grader(sharpness=1.5, likes={"length": knob})], rng, people=people)]


def likes_itself(knob, items, rng):
    grader = Grader(name="gpt-4", sharpness=2, favours={"gpt-4": knob})
    return [judge(draw(World(items=items, quality=FIELD), rng), [grader], rng, people=PEOPLE)]


def grows_lenient(knob, items, rng, levels=2):
    return drift.Graded("", {"leniency": knob}, levels=levels).runs(items, rng)


def turns_to_a_slot(knob, items, rng):
    return drift.Compared("", {"position": knob}).runs(items, rng)


class MoreProbed:
    """`probe` names one sample for all of its open findings, so all must be settled."""

    def __init__(self, cell):
        self.cell = cell
        self.slot = Dial(partial(self.truth, "position"), -1, 1)
        self.lift = {name: Dial(partial(self.truth, name), -1.5, 1.5) for name in cell.probes}

    def truth(self, name, knob):
        planted = {"slot": knob} if name == "position" else {"lifts": {name: (knob,)}}
        return probes.truths(replace(self.cell, probes=(name,), **planted), TRUTH_ROWS)[name, None]

    def report(self, outcomes, size):
        levels = probes.TOLERANCE, probes.CONFIDENCE
        measured = [
            Probed("judge", PROBES[name], measure(PROBES[name], one, *levels))
            for name, one in outcomes.items()
        ]
        return findings(measured, *levels, ProbeSample(size, size, size))

    def __call__(self, rng):
        size = self.cell.pairs
        old = probes.draw(self.cell, size, size, rng)
        still_open = [one for one in self.report(old, size) if isinstance(one.needs, MorePairs)]
        if not still_open or (more := still_open[0].needs.wanted - size) > MOST:
            return None
        seen = {one.name: one.estimate for one in still_open}
        slot = self.slot(seen["position"]) if "position" in seen else self.cell.slot
        lifts = {name: (self.lift[name](seen[name]),) for name in seen.keys() - {"position"}}
        new = probes.draw(replace(self.cell, slot=slot, lifts=lifts), more, more, rng)
        both = {name: self.joined(old[name], new[name]) for name in old}
        after = self.report(both, size + more)
        return more, all(one.status != "inconclusive" for one in after if one.name in seen)

    @staticmethod
    def joined(old, new):
        arrays = {
            name: np.concatenate([getattr(old, name), getattr(new, name)])
            for name in (field.name for field in fields(old))
            if isinstance(getattr(old, name), np.ndarray)
        }
        arrays["item"] = np.arange(len(arrays["item"]))
        return replace(old, **arrays, variant=old.variant + new.variant)


def ahead(lead, items=2000, **traits):
    return World(items=items, quality={"new": lead, "old": 0.0}, **traits)


LONGER = {"wordiness": {"new": 0.4}}
LIKES_LENGTH = Grader(sharpness=2, likes={"length": 2.5})
LENIENT, RARE, _, CLUSTERED, SCALE = graders.WORLDS
GOOD = graders.World("85% pass", rate=0.85)
EXCESS = partial(likes_length, world=BETTER_LONGER, people=PEOPLE)
ONE_ORDER = partial(likes_a_slot, design="randomised")
ON_A_SCALE = partial(grows_lenient, levels=5)

CELLS = {
    "compare: pairs": MoreJudged(0.2, World(items=150)),
    "compare: pairs, from 40": MoreJudged(0.3, World(items=40)),
    "compare: pairs, 5 an item": MoreJudged(0.2, World(items=50, pairs_per_item=5)),
    "compare: pairs, new is longer": MoreJudged(0.2, World(items=200, **LONGER), LIKES_LENGTH),
    "compare: pairs, sequential": MoreJudged(0.3, World(items=150), sequential=True),
    "compare: first labels": partial(
        more_votes, world=ahead(0.1, **LONGER), labels=0, grader=replace(LIKES_LENGTH, quirk=6)
    ),
    "compare: first labels, people tie and the judge helps": partial(
        more_votes, world=ahead(0, **LONGER), labels=0, grader=LIKES_LENGTH, ties=0.6
    ),
    "compare: first labels, sequential": partial(
        more_votes, world=ahead(0, **LONGER), labels=0, grader=LIKES_LENGTH, looks=5
    ),
    "compare: labels": partial(more_votes, world=ahead(0.25), labels=80, ties=0.5),
    "compare: labels, 400 pairs": partial(more_votes, world=ahead(0.25, 400), labels=80),
    "compare: labels, 10 pairs an item": partial(
        more_votes, world=ahead(0.3, 100, pairs_per_item=10), labels=80
    ),
    "compare: labels, sequential, one look": partial(
        more_votes, world=ahead(0.4), labels=50, ties=0.5, looks=1
    ),
    "compare: labels, sequential, five looks": partial(
        more_votes, world=ahead(0.4), labels=50, ties=0.5, looks=5
    ),
    "compare: drop, items": MoreJudged(0, World(items=200), scores="pass or fail", max_drop=0.04),
    "compare: drop, items, 1 to 10": MoreJudged(0, World(items=150), scores="scale", max_drop=0.3),
    "compare: drop, items, sequential": MoreJudged(
        0, World(items=200), scores="pass or fail", max_drop=0.07, sequential=True
    ),
    "compare: drop, labels": partial(
        more_grades, world=GOOD, items=1500, labels=100, max_drop=0.06
    ),
    "compare: drop, labels by verdict": partial(
        more_grades, world=LENIENT, items=1500, labels=100, max_drop=0.08, way="by_verdict"
    ),
    "compare: drop, labels, 1 to 5": partial(
        more_grades, world=SCALE, items=1000, labels=60, max_drop=0.2
    ),
    "compare: drop, labels and new items": partial(
        more_grades, world=GOOD, items=200, labels=100, max_drop=0.04, new_items=True
    ),
    "compare: drop, all labelled": partial(
        more_grades, world=GOOD, items=200, labels=200, max_drop=0.04, new_items=True
    ),
    "estimate: random": partial(more_for_estimate, world=LENIENT, size=2000, labels=100, bar=0.6),
    "estimate: random, from 30": partial(
        more_for_estimate, world=LENIENT, size=2000, labels=30, bar=0.55
    ),
    "estimate: random, 400 responses": partial(
        more_for_estimate, world=LENIENT, size=400, labels=100, bar=0.59
    ),
    "estimate: random, 95% pass": partial(
        more_for_estimate, world=RARE, size=2000, labels=100, bar=0.92
    ),
    "estimate: random, 5 answers an item": partial(
        more_for_estimate, world=CLUSTERED, size=1000, labels=100, bar=0.59
    ),
    "estimate: by verdict": partial(
        more_for_estimate, world=LENIENT, size=2000, labels=100, bar=0.6, way="by_verdict"
    ),
    "estimate: 1 to 5": partial(more_for_estimate, world=SCALE, size=1000, labels=60, bar=3.5),
    "estimate: sequential": partial(
        more_for_estimate, world=LENIENT, size=3000, labels=100, bar=0.57, sequential=True
    ),
    "validate: agreement": partial(more_for_validate, name="agreement", bar=0.75),
    "validate: kappa": partial(more_for_validate, name="kappa", bar=0.45),
    "validate: sensitivity": partial(more_for_validate, name="sensitivity", bar=0.93),
    "validate: specificity": partial(more_for_validate, name="specificity", bar=0.45),
    "validate: leniency": partial(more_for_validate, name="leniency", bar=0.17),
    "validate: specificity, by verdict": partial(
        more_for_validate, name="specificity", bar=0.47, way="by_verdict"
    ),
    "audit: position, fair": MoreForFinding(likes_a_slot, audited, "position", (-1, 1), 0, 100),
    "audit: position, one order": MoreForFinding(ONE_ORDER, audited, "position", (-2, 2), 0.4, 200),
    "audit: lean to length": MoreForFinding(likes_length, audited, "length", (-5, 5), 0.7, 200),
    "audit: length excess": MoreForFinding(EXCESS, audited, "length_excess", (0, 12), 4, 200),
    "audit: self-preference": MoreForFinding(
        likes_itself, audited, "self_preference", (0, 4), 0.8, 600
    ),
    "audit: rule out 10 points": MoreForFinding(
        ONE_ORDER, audited, "position", (-2, 2), 0, 60, rule_out=0.1
    ),
    "drift: pass rate": MoreForFinding(grows_lenient, drifted, "level", (-0.8, 0.8), 0.1, 200),
    "drift: 1 to 5": MoreForFinding(ON_A_SCALE, drifted, "level", (-0.8, 0.8), 0.1, 100),
    "drift: position": MoreForFinding(turns_to_a_slot, drifted, "position", (-1.2, 1.2), 0.1, 200),
    "drift: rule out 10 points": MoreForFinding(
        grows_lenient, drifted, "level", (-0.8, 0.8), 0, 60, rule_out=0.1
    ),
    "probe: noisy judge": MoreProbed(probes.Cell("")),
    "probe: steady judge": MoreProbed(probes.Cell("", noise=0.3)),
    "probe: grader": MoreProbed(probes.Cell("", kind="scores", probes=probes.DEFAULT[1:])),
}


def study(name, runs):
    """The median number that was asked for, and the share of runs that it settled."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    said = filter(None, (CELLS[name](rng) for _ in range(30 * runs)))
    more, settled = np.array(list(islice(said, runs))).T
    return float(np.median(more)), float(settled.mean())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--cells", default="", help="only the cells whose name holds this text")
    options = parser.parse_args()
    print_header("Cell", "Median asked for", "Settled")
    for name in (name for name in CELLS if options.cells in name):
        more, settled = study(name, options.runs)
        print_row(name, f"{more:,.0f}", f"{settled:.1%}")


if __name__ == "__main__":
    main()
