"""`validate` and `estimate` on simulated graders with a known truth.

python -m calibration.graders --runs 500
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from benchmarks.harness import print_header, print_row
from judgebias import evidence
from judgebias.commands.estimate import calculation as estimate
from judgebias.commands.estimate.options import Options as EstimateOptions
from judgebias.commands.validate import calculation as validate
from judgebias.commands.validate.calculation import contest, errors, ranges
from judgebias.commands.validate.options import Options as ValidateOptions
from judgebias.model.results import Scale
from judgebias.table.columns import Labels, constant
from judgebias.table.verdict_table import Judgments, Order, Reading, Side, Table

WAYS = ("random", "by_verdict", "by_label")
EVERYONE = 200_000


def table_of(scores, human, item=None, system=None, length=None):
    """`scores` has a row for each judge, or is one judge's."""
    scores = np.atleast_2d(scores).astype(float)
    judges, size = scores.shape
    item = np.arange(size) if item is None else item
    system = np.zeros(size, dtype=int) if system is None else system

    def each(values, dtype):
        return np.tile(values, judges).astype(dtype)

    def names(codes, stem):
        return Labels(
            codes.astype(np.int32), tuple(f"{stem}{n:02}" for n in range(codes.max() + 1))
        )

    rows = scores.size
    features = {} if length is None else {"length": each(length, np.float32)}
    return Table(
        item=each(item, np.uint64),
        turn=constant(0, rows, np.uint64),
        repeat=constant(0, rows, np.uint64),
        judge=names(np.repeat(np.arange(judges), size), "judge"),
        is_reference=constant(False, rows, np.bool_),
        a=Side(names(each(system, int), "system"), each(1 + np.arange(size), np.uint64), features),
        b=None,
        call=Judgments(scores.ravel(), Labels.all("", rows)),
        swapped=Judgments.absent(rows),
        soft=constant(False, rows, np.bool_),
        order=constant(Order.SHOWN, rows, np.int8),
        inconsistent=constant(np.nan, rows, np.float64),
        human=each(human, float),
        slice=Labels.all("", rows),
        origin=np.arange(rows),
        reading=Reading(scale=Scale(pass_fail=bool(np.isin(scores, (0, 1)).all()))),
    )


def kept(rng, truth, scores, labels, way):
    """The truth on so many responses, chosen in that way, and NaN on the others."""
    by = {"random": np.zeros(len(truth)), "by_verdict": scores, "by_label": truth}[way]
    human, grades = np.full(len(truth), np.nan), np.unique(by)
    for grade in grades:
        rows = rng.permutation(np.flatnonzero(by == grade))[: labels // len(grades)]
        human[rows] = truth[rows]
    return human


@dataclass(frozen=True)
class World:
    name: str
    rate: float = 0.65
    noise: float = 0.6
    leniency: float = 0.5
    per_item: int = 1
    scale: bool = False

    def draw(self, rng, size, noises=None):
        """People's grades, each judge's, and the items."""
        item = np.arange(size) // self.per_item
        merit = 0.6 * rng.normal(size=size)[item] + 0.8 * rng.normal(size=size) + ndtri(self.rate)
        noises = np.array(noises or [self.noise])[:, None]
        quirk = 0.6 * rng.normal(size=size)[item] + 0.8 * rng.normal(size=(len(noises), size))
        seen = merit + self.leniency + noises * quirk
        cuts, first = ([-1.2, -0.5, 0.2, 1.0], 1.0) if self.scale else ([0.0], 0.0)
        return first + np.digitize(merit, cuts), first + np.digitize(seen, cuts), item


LENIENT = World("pass or fail, lenient")
WORLDS = (
    LENIENT,
    World("pass or fail, 95% pass", rate=0.95, leniency=0.2),
    World("pass or fail, nearly perfect", noise=0.1, leniency=0.0),
    World("pass or fail, 5 answers an item", per_item=5),
    World("1 to 5", scale=True),
)


def graded(table, way="random"):
    return evidence.as_chosen(evidence.grade(table, None).judges, way)


def holds(found, truth):
    return found.ci[0] - 1e-9 <= truth <= found.ci[1] + 1e-9


def figures_cover(world, way, labels, runs, rng):
    """For each of `validate`'s figures and `estimate`'s, the share of intervals that hold it."""
    truth, (scores,), _ = world.draw(rng, EVERYONE)
    true = vars(evidence.agreement(*graded(table_of(scores, truth)), 0.95))
    mean, held = truth.mean(), {}
    for _ in range(runs):
        truth, (scores,), item = world.draw(rng, 1000)
        (one,) = graded(table_of(scores, kept(rng, truth, scores, labels, way), item), way)
        found = evidence.correct(one, way, evidence.Coverage(), among=1).calibrated
        held.setdefault("estimate", []).append(found.low <= mean <= found.high)
        if not (world.scale and way == "by_label"):
            for name in evidence.FIGURES[one.grades.kind]:
                if figure := evidence.as_estimate(evidence.agreement_figure(one, name, 0.95), one):
                    held.setdefault(name, []).append(holds(figure, true[name].estimate))
    return {name: np.mean(values) for name, values in held.items()}


def best_is_kept(noises, runs, rng, labels=100):
    """How often the least noisy judge could be best, how often it leads, and how many could."""
    found = []
    for _ in range(runs):
        truth, scores, _ = LENIENT.draw(rng, labels, noises)
        standings = contest.standings(graded(table_of(scores, truth)), 0.95)
        could = [one.graded.judge for one in standings if not one.worse_than]
        found.append(["judge00" in could, standings[0].graded.judge == "judge00", len(could)])
    return np.mean(found, axis=0)


def questioned(world, way, labels, runs, rng):
    """Without `labels_chosen`: how often `estimate` asks, or is wrong in silence."""
    found = []
    for _ in range(runs):
        truth, (scores,), item = world.draw(rng, 2000)
        human, length = kept(rng, truth, scores, labels, way), rng.lognormal(6, size=2000)
        (one,) = graded(table_of(scores, human, item, length=length))
        sample = evidence.check_sample([one], None)
        means = evidence.correct(one, None, evidence.Coverage(), lean=sample.lean)
        asks = bool(sample.notices)
        missed = not means.calibrated.low <= world.rate <= means.calibrated.high
        found.append([asks, missed and not asks])
    return np.mean(found, axis=0)


def looking_again(world, bar, runs, rng):
    """A look after every 10 labels up to 300: the share that decide, and their median labels."""
    stops = []
    for _ in range(runs):
        truth, (scores,), _ = world.draw(rng, 1000)
        (one,) = graded(table_of(scores, truth))
        order = rng.permutation(1000)
        for labels in range(10, 301, 10):
            so_far = replace(one, label=np.where(order < labels, one.label, np.nan))
            found = evidence.correct(
                so_far, "random", evidence.Coverage(sequential=True), among=1
            ).calibrated
            if not found.low <= bar <= found.high:
                stops.append(labels)
                break
    return len(stops) / runs, np.median(stops) if stops else np.nan


def ranges_hold(world, way, runs, rng):
    """Of the unlabelled responses, and of the bad ones among them, the share within their range."""
    found = []
    for _ in range(runs):
        truth, (scores,), _ = world.draw(rng, 1000)
        (one,) = graded(table_of(scores, kept(rng, truth, scores, 150, way)), way)
        new = ranges.unlabelled(one)
        predicted, true = (
            ranges.predicted(new.finest, new.weight, one.compared(), 0.9),
            truth[new.row],
        )
        inside = (predicted.low <= true) & (true <= predicted.high)
        bad = true < (3 if world.scale else 1)
        found.append([inside.mean(), inside[bad].mean(), predicted.needs_a_person.mean()])
    return np.mean(found, axis=0)


def false_alarms(runs, rng):
    """Six systems on which the judge errs alike: a subset that stands out, or a reversal."""
    found = []
    system, item = np.arange(1800) % 6, np.arange(1800) // 6
    for _ in range(runs):
        truth, (scores,), _ = World("", per_item=6).draw(rng, 1800)
        human = kept(rng, truth, scores, 600, "random")
        table = table_of(scores, human, item, system, rng.lognormal(6, size=1800))
        read = evidence.grade(table, None)
        subsets = errors.subsets(read.judges[0].compared(), read, False, 0.95)
        estimated = estimate.estimate([table], [None], EstimateOptions(None))
        found.append([any(one.stands_out for one in subsets), bool(estimated.reversals)])
    return np.mean(found, axis=0)


def mark_is_oversold(runs, rng):
    """The mark in use is the best one: how often another is said to beat it."""
    wrong = 0
    for _ in range(runs):
        chance = rng.random(150)
        table = table_of(chance, rng.random(150) < chance)
        (judge,) = validate.validate([table], [None], ValidateOptions(None))[0].judges
        wrong += judge.best_pass_at.gain.ci[0] > 0
    return wrong / runs


def shares(values):
    return [f"{value:.1%}" for value in values]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=500)
    runs, rng = parser.parse_args().runs, np.random.default_rng(0)

    names = (
        "estimate",
        "agreement",
        "kappa",
        "sensitivity",
        "specificity",
        "leniency",
        "correlation",
    )
    print_header("Coverage with 60 labels", "Chosen", *names)
    for world in WORLDS:
        for way in WAYS:
            found = figures_cover(world, way, 60, runs, rng)
            print_row(world.name, way, *(f"{found[x]:.1%}" if x in found else "" for x in names))

    print_header("10 judges, 100 labels", "The best could be best", "It leads", "Could be best")
    for name, step in (("nearly equal", 0.001), ("close", 0.03), ("far apart", 0.2)):
        kept_in, leads, could = best_is_kept([0.5 + step * n for n in range(10)], runs, rng)
        print_row(name, *shares([kept_in, leads]), f"{could:.1f}")

    print_header("Way of choosing not given", "Labels", "Asks", "Misses in silence")
    for world, way in [(World("50% pass", rate=0.5), "random"), *((LENIENT, x) for x in WAYS)]:
        for labels in (30, 100):
            print_row(
                f"{world.name}: {way}", labels, *shares(questioned(world, way, labels, runs, rng))
            )

    print_header("`--sequential`, a look every 10 labels", "Bar", "Decides", "Median labels")
    for rate, bar in ((0.5, 0.5), (0.95, 0.95), (0.8, 0.5)):
        decides, labels = looking_again(World("", rate=rate), bar, runs // 2, rng)
        print_row(f"true rate {rate:.0%}", f"{bar:.0%}", f"{decides:.1%}", f"{labels:.0f}")

    print_header("90% ranges, 150 labels", "Chosen", "Hold", "Hold among bad", "Need a person")
    for world in (WORLDS[0], WORLDS[2], WORLDS[4]):
        for way in WAYS[: 3 - world.scale]:
            print_row(world.name, way, *shares(ranges_hold(world, way, runs // 2, rng)))

    print_header("A subset stands out", "Systems the wrong way round", "A better pass mark")
    print_row(*shares([*false_alarms(runs // 2, rng), mark_is_oversold(runs // 2, rng)]))


if __name__ == "__main__":
    main()
