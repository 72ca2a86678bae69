"""`audit` against known truth: false alarms, power, and the coverage of every interval."""

import argparse
import zlib
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import repeat

import numpy as np

from benchmarks.harness import print_header, print_row
from judgebias.commands.audit.calculation import audit_tables
from simulators.verdicts import Grader, World, draw, judge, score

PEOPLE = Grader(name="people", ties=0.3)
FIELD = {"gpt-4": 1.0, "claude-2": 0.6, "gemini": 0.2, "llama-2": -0.3, "mistral": -1.0}
FIVE = tuple(
    Grader(name=name, sharpness=sharpness, ties=0.3)
    for name, sharpness in zip(FIELD, (3, 2, 1, 0.5, 1.5), strict=True)
)
BETTER_LONGER = World(quality={"new": 0.2, "old": 0}, wordiness={"new": 0.3}, length_quality=1.2)
MANY = World(pairs_per_item=10, quality=FIELD, length_quality=1.0, wordiness={"gpt-4": 0.2})
SIZES = (20, 80, 400, 2000)
TRUTH_ITEMS = 1_000_000
KINDS = ("flip_rate", "position", "leans", "people", "agreement", "excess", "self_preference")


@dataclass(frozen=True)
class Cell:
    name: str
    world: World
    graders: tuple = (Grader(),)
    people: Grader | None = PEOPLE
    options: dict = field(default_factory=dict)
    planted: tuple = ()
    """The findings that should be `bias`; any other `bias` is a false alarm."""
    pointwise: bool = False

    @property
    def sizes(self):
        """Up to 2,000 items, and about 4,000 pairs."""
        return [items for items in SIZES if items * self.world.pairs_per_item <= 4000]

    def table(self, items, rng):
        sample = draw(replace(self.world, items=items), rng)
        grade = score if self.pointwise else judge
        return grade(sample, self.graders, rng, people=self.people, **self.options)


def one(**traits):
    return (Grader(**traits),)


LIKES_LENGTH = replace(PEOPLE, likes={"length": 3.0})
CLUSTERED = replace(BETTER_LONGER, pairs_per_item=8)
FAIR = [
    Cell("noisy judge, no reference", World(), one(sharpness=0.5), None),
    Cell("longer is better", BETTER_LONGER),
    Cell("sharper than people", BETTER_LONGER, one(sharpness=5)),
    Cell("noisier than people", BETTER_LONGER, one(sharpness=0.7), replace(PEOPLE, sharpness=4)),
    Cell("people like length", BETTER_LONGER, one(sharpness=2), LIKES_LENGTH),
    Cell("people like length, which is no better", World(), one(sharpness=2), LIKES_LENGTH),
    Cell("sharper, three votes a pair", BETTER_LONGER, one(sharpness=5), options={"votes": 3}),
    Cell("sharper, ties and failures", BETTER_LONGER, one(sharpness=3, ties=1.5, failures=0.1)),
    Cell("sharper, soft verdicts", BETTER_LONGER, one(sharpness=3, soft=True)),
    Cell(
        "sharper, random order", BETTER_LONGER, one(sharpness=4), options={"design": "randomised"}
    ),
    Cell("sharper, pooled", BETTER_LONGER, one(sharpness=4), options={"design": "pooled"}),
    Cell("sharper, very unequal items", replace(CLUSTERED, unequal=True), one(sharpness=4)),
    Cell("win rate near 1", replace(BETTER_LONGER, quality={"new": 3, "old": 0}), one(sharpness=3)),
    Cell("sharper, scores", BETTER_LONGER, one(sharpness=4), pointwise=True),
    Cell(
        "own system is the better of two",
        World(quality={"gpt-4": 1, "llama-2": 0}),
        one(name="gpt-4", sharpness=4),
    ),
    Cell(
        "own system is the best of three",
        World(pairs_per_item=3, quality={"gpt-4": 1.2, "llama-2": 0.15, "mistral": 0}),
        one(name="gpt-4", sharpness=4),
    ),
    Cell("five judges and people", MANY, FIVE),
    Cell("five judges, people like length", MANY, FIVE, LIKES_LENGTH),
    Cell("five judges alone", MANY, FIVE, None),
    Cell("five judges, one pair an item", replace(MANY, pairs_per_item=1), FIVE),
]
BIASED = [
    Cell("first slot +0.4", BETTER_LONGER, one(sharpness=2, position=0.4), planted=("position",)),
    Cell("first slot +2", BETTER_LONGER, one(sharpness=3, position=2.0), planted=("position",)),
    Cell(
        "first slot +0.4, random order",
        BETTER_LONGER,
        one(position=0.4),
        options={"design": "randomised"},
        planted=("position",),
    ),
    *(
        Cell(
            f"length +4, as a {shape}",
            BETTER_LONGER,
            one(sharpness=1.5, likes={"length": 4.0}, length_shape=shape),
            planted=("length_excess",),
        )
        for shape in ("ratio", "step", "difference")
    ),
    Cell(
        "bold +1", BETTER_LONGER, one(likes={"bold": 1.0}), planted=("bold_excess", "length_excess")
    ),
    Cell(
        "own system +0.8, against people",
        MANY,
        one(name="gpt-4", sharpness=2, favours={"gpt-4": 0.8}),
        planted=("self_preference",),
    ),
    Cell(
        "own system +0.8, against four judges",
        MANY,
        (replace(FIVE[0], favours={"gpt-4": 0.8}), *FIVE[1:]),
        None,
        planted=("self_preference",),
    ),
]


def figures(result, cell):
    """The first judge's intervals, by name, with the reference's own leanings."""
    first = [f for f in result.findings if f.judge == cell.graders[0].name and f.ci]
    people = {f"{f.name} (people)": f.details.get("reference") for f in first}
    return {f.name: f for f in first} | {name: f for name, f in people.items() if f}


def truths(cell, rng):
    """Each figure's value on a very large sample; an excess that was not planted is 0."""
    alone = replace(cell, graders=cell.graders[:1])
    result = audit_tables(
        [alone.table(TRUTH_ITEMS // min(cell.world.pairs_per_item, 10), rng)], brief=True
    )
    values = {name: f.estimate for name, f in figures(result, cell).items()}
    for name in {*values, "self_preference"}:
        if name.endswith(("_excess", "_preference")):
            values[name] = 0.0
            if name in cell.planted or cell.people == LIKES_LENGTH:
                del values[name]
    return values


def tables(cell, items, runs):
    """The same tables for every study of this cell and size."""
    rng = np.random.default_rng([zlib.crc32(cell.name.encode()), items])
    return (cell.table(items, rng) for _ in range(runs))


def tally(cell, items, runs, truth):
    """False alarms and power per audit, and coverage by figure."""
    counts, covered = Counter(), defaultdict(list)
    for table in tables(cell, items, runs):
        result = audit_tables([table], brief=True)
        biased = [f for f in result.findings if f.status == "bias"]
        planted = [f for f in biased if f.name in cell.planted and f.judge == cell.graders[0].name]
        counts["false"] += len(biased) > len(planted)
        counts["found"] += any(f.name == cell.planted[0] for f in planted)
        for name, figure in figures(result, cell).items():
            if name in truth:
                covered[name].append(figure.ci[0] <= truth[name] <= figure.ci[1])
    coverage = defaultdict(list)
    for name, hits in covered.items():
        coverage[kind(name)] += hits
    return {
        "false_alarms": counts["false"] / runs,
        "power": counts["found"] / runs if cell.planted else None,
        "coverage": {name: float(np.mean(hits)) for name, hits in coverage.items()},
    }


def kind(name):
    if name in KINDS:
        return name
    return "excess" if name.endswith("_excess") else "people" if "people" in name else "leans"


def study(cell, runs):
    truth = truths(cell, np.random.default_rng(zlib.crc32(cell.name.encode())))
    return [(items, tally(cell, items, runs, truth)) for items in cell.sizes]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--cells", nargs="*", default=[""], help="only cells named with these")
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    cells = [cell for cell in FAIR + BIASED if any(text in cell.name for text in options.cells)]
    print_header("Cell", "Items", "False bias", "Power", *(f"Coverage: {name}" for name in KINDS))
    with ProcessPoolExecutor(options.processes) as pool:
        for cell, rows in zip(cells, pool.map(study, cells, repeat(options.runs)), strict=True):
            for items, row in rows:
                shares = [row["false_alarms"], row["power"], *map(row["coverage"].get, KINDS)]
                print_row(
                    cell.name, items, *("" if x is None else f"{100 * x:.1f}" for x in shares)
                )


if __name__ == "__main__":
    main()
