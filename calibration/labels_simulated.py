"""Predicted labels, unequal chances and differences, on simulated graders with a known truth.

python -m calibration.labels_simulated --runs 1000
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from benchmarks.harness import print_header, print_row
from calibration.graders import table_of
from calibration.labels import graded, mean_of_judges, our_difference, ours, rows_of
from judgebias.commands.label.calculation.sampling import draw_responses
from judgebias.table.verdict_table import Table
from simulators.raters import labelled_on, some_of, voted, votes_on

RESPONSES = 1000
OWN, OTHER = "system00", "system01"


@dataclass(frozen=True)
class World:
    name: str
    rate: float = 0.7
    noises: tuple[float, ...] = (0.4, 0.7, 1.0)
    """A judge for each."""
    useless: int = 0
    """So many more judges toss a coin."""
    per_item: int = 1
    misled: bool = False
    """Whether another system has 300 labels, on which every judge is the wrong way round."""

    def table(self, rng, size=RESPONSES):
        item = np.arange(size) // self.per_item
        merit = 0.6 * rng.normal(size=size)[item] + 0.8 * rng.normal(size=size) + ndtri(self.rate)
        noises = np.array(self.noises)[:, None]
        seen = (
            merit - ndtri(self.rate) + noises * rng.normal(size=(len(noises), size))
        ) / np.hypot(1, noises)
        scores = np.vstack([seen > -ndtri(self.rate), rng.random((self.useless, size)) < 0.5])
        return table_of(scores, merit > 0, item, length=rng.lognormal(5, 1, size))

    def labelled(self, rng, labels):
        table = self.table(rng)
        if not self.misled:
            return labelled_on(table, some_of(table, OWN, labels, rng))
        other = self.table(rng, 300)
        system = replace(other.a.system, names=(OTHER,))
        other = replace(other, a=replace(other.a, system=system), human=1 - other.human)
        other = replace(other, item=other.item + np.uint64(RESPONSES))
        return Table.concatenate([labelled_on(table, some_of(table, OWN, labels, rng)), other])


WORLDS = (
    World("three judges"),
    World("useless judges", noises=(), useless=5),
    World("misleading labels on another system", misled=True),
    World("three judges among 300 useless ones", useless=300),
    World("nearly perfect judges", noises=(0.05, 0.1)),
    World("5 answers an item", per_item=5),
    World("95% pass", rate=0.95),
    World("99% pass", rate=0.99),
    World("99% pass, nearly perfect judges", rate=0.99, noises=(0.05, 0.1)),
)


def scored(intervals, truth):
    """The share that hold the truth, the share wholly above it, and the mean width."""
    low, high = np.array(intervals).T
    return np.mean((low <= truth) & (truth <= high)), np.mean(low > truth), np.mean(high - low)


def at_random(world, labels, runs, rng, methods=(ours, mean_of_judges)):
    found = []
    for _ in range(runs):
        rows = rows_of(graded(world.labelled(rng, labels)), OWN)
        found.append([method(rows) for method in methods])
    return [scored(each, world.rate) for each in zip(*found, strict=True)]


def as_drawn(world, labels, chosen, runs, rng):
    """Without `chosen`, `label` draws by uncertainty where the judge seldom fails a response."""
    found = []
    for seed in range(runs):
        table = world.table(rng, 3000)
        sample = draw_responses([table], labels, seed, (), chosen)
        found.append(ours(graded(*voted(table, votes_on(sample, table)))))
    return scored(found, world.rate)


def two_days(world, labels, runs, rng):
    """Monday has 1,800 answers. Tuesday has 200, of which 20% pass. Each gets half the labels."""
    found = []
    for seed in range(runs):
        days = [world.table(rng, 1800), replace(world, rate=0.2).table(rng, 200)]
        days[1] = replace(days[1], item=days[1].item + np.uint64(1800))
        samples = [draw_responses([day], labels // 2, seed, (), "random") for day in days]
        votes = sum(map(votes_on, samples, days), ())
        found.append(ours(graded(*voted(Table.concatenate(days), votes))))
    return scored(found, 0.9 * world.rate + 0.1 * 0.2)


def a_difference(world, labels, runs, rng, same=0.5, drop=0.03):
    """The new system repeats half of the old one's answers, and is worse on the others."""
    found = []
    for seed in range(runs):
        old, new = world.table(rng), replace(world, rate=world.rate - drop / (1 - same)).table(rng)
        repeats = np.tile(rng.random(RESPONSES) < same, len(old) // RESPONSES)
        new = replace(new, a=replace(new.a, text=new.a.text + np.uint64(RESPONSES)))
        new = Table.concatenate([old.take(repeats), new.take(~repeats)])
        new = replace(new, a=replace(new.a, system=replace(new.a.system, names=(OTHER,))))
        table = Table.concatenate([old, new])
        table = replace(table, origin=np.arange(len(table)))
        sample = draw_responses([table], labels, seed, difference=True)
        whole = graded(*voted(table, votes_on(sample, table)))
        found.append(our_difference(rows_of(whole, OTHER), rows_of(whole, OWN)))
    return scored(found, -drop)


def said(cover, above, width):
    return f"{cover:.1%} ({above:.1%}), {50 * width:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--only", choices=("random", "drawn"))
    options, rng = parser.parse_args(), np.random.default_rng(0)
    runs, title = options.runs, "Coverage (too high), half width"

    if options.only != "drawn":
        counts = (30, 100, 300)
        print_header(title, *(f"{n} labels" for n in counts), "300, by the judges' mean")
        for world in WORLDS:
            share = 4 if world.useless > 100 else 1
            found = [at_random(world, n, runs // share, rng) for n in counts]
            print_row(world.name, *(said(*both[0]) for both in found), said(*found[-1][1]))
    if options.only == "random":
        return

    rng = np.random.default_rng(1)
    print_header(f"{title}; 200 labels", "By uncertainty", "At random")
    for name, rate, noise in [
        ("97% pass, a good judge", 0.97, 0.3),
        ("97% pass, a fair judge", 0.97, 0.7),
        ("97% pass, a useless judge", 0.97, 100),
        ("92% pass, a good judge", 0.92, 0.3),
        ("99% pass, a good judge", 0.99, 0.3),
    ]:
        world = World(name, rate, (noise,))
        print_row(name, *(said(*as_drawn(world, 200, way, runs, rng)) for way in (None, "random")))

    print_header(title, "30 labels", "60 labels", "200 labels")
    for study, name in (two_days, "Two days"), (a_difference, "A difference"):
        for world in (WORLDS[n] for n in (0, 1, 4, 7)):
            cells = (said(*study(world, n, runs, rng)) for n in (30, 60, 200))
            print_row(f"{name}, {world.name}", *cells)


if __name__ == "__main__":
    main()
