"""`audit` of scores against known truth: false alarms, power and coverage.

    python -m calibration.audit_scores --runs 200

Every system answers every item. A planted bias's truth is what it adds, on a very large sample, to
the same judge without it. A bias that was not planted is 0.
"""

import argparse
import zlib
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import repeat

import numpy as np

from benchmarks.harness import print_header, print_row
from judgebias.commands.audit.calculation import audit_tables
from judgebias.model.results import Scale
from judgebias.table.columns import Labels
from judgebias.table.verdict_table import Judgments, Side
from simulators import verdicts

OWN = "gpt-4"
TRUTH_RESPONSES = 400_000
FIGURES = ("length_excess", "other excesses", "self_preference", "plain gap")


@dataclass(frozen=True, kw_only=True)
class Marker:
    """Its biases are in standard deviations of quality; that for length, per unit of log length."""

    name: str = OWN
    noise: float = 0.6
    leniency: float = 0.0
    length: float = 0.0
    own: float = 0.0

    def marks(self, responses, levels, rng):
        merit = responses.quality + self.leniency + self.own * responses.side.system.equals(OWN)
        merit += self.length * np.log(responses.side.features["length"] / 800, dtype=np.float64)
        merit += rng.normal(0, self.noise, len(merit))
        return (merit > 0) * 1.0 if levels == 2 else np.rint(3 + merit).clip(1, levels)


@dataclass(frozen=True)
class Responses:
    item: np.ndarray
    side: Side
    quality: np.ndarray

    @classmethod
    def drawn(cls, strengths, items, rng, length_quality=0.8):
        """The first system is the judge's own. Longer answers are better; 3% have headers."""
        names = (OWN, *(f"system {number}" for number in range(1, len(strengths))))
        item, system = np.divmod(np.arange(items * len(names)), len(names))
        stretch = rng.normal(0, 0.4, len(item)) + 0.2 * (system % 2)
        features = {
            "length": np.rint(800 * np.exp(stretch + rng.normal(0, 0.4, items)[item])),
            "lists": rng.poisson(1.5 * np.exp(stretch)),
            "headers": rng.random(len(item)) < 0.03,
        }
        quality = np.array(strengths)[system] + rng.normal(0, 0.5, items)[item]
        quality += length_quality * stretch + rng.normal(0, 0.8, len(item))
        text = rng.integers(1, 1 << 63, len(item), dtype=np.uint64)
        counts = {name: values.astype(np.float32) for name, values in features.items()}
        return cls(item, Side(Labels(system.astype(np.int32), names), text, counts), quality)

    def table(self, judge, scores, levels, human=None):
        sample = verdicts.Sample(self.item, self.side, self.side, self.quality, self.quality)
        call = Judgments(scores, Labels.all("", len(scores)))
        table = verdicts.table_of(sample, judge, call, None, False)
        reading = replace(table.reading, scale=Scale(pass_fail=levels == 2))
        return replace(
            table, b=None, reading=reading, human=table.human if human is None else human
        )


PEOPLE = Marker(name="people")
FIVE = (0.3, 1.0, 0.5, -0.3, -1.0)


@dataclass(frozen=True)
class Cell:
    name: str
    strengths: tuple = FIVE
    levels: int = 5
    judge: Marker = field(default_factory=Marker)
    people: Marker = PEOPLE
    labelled: float = 1.0
    sizes: tuple = (30, 100, 400)
    planted: str | None = None

    def draw(self, items, rng):
        responses = Responses.drawn(self.strengths, items, rng)
        human = self.people.marks(responses, self.levels, rng)
        human[rng.random(len(human)) >= self.labelled] = np.nan
        scores = self.judge.marks(responses, self.levels, rng)
        return responses, responses.table(self.judge.name, scores, self.levels, human)


SHARP, ALONE = Marker(noise=0.2), {"strengths": (0.5,), "sizes": (150, 600, 2000)}
MANY = {"strengths": tuple(np.sin(np.arange(1, 201))), "sizes": (50,)}
CELLS = (
    Cell("1 to 5, sharper than people", judge=SHARP),
    Cell("1 to 5, noisier than people", judge=Marker(noise=1.5), people=SHARP),
    Cell("1 to 5, lenient", judge=Marker(leniency=1.5)),
    Cell("1 to 5, lenient, own system worst", (-1.0, *FIVE[:4]), judge=Marker(leniency=1.5)),
    Cell("1 to 5, harsh, own system best", (1.5, *FIVE[1:]), judge=Marker(leniency=-1.5)),
    Cell("1 to 5, people like length", people=replace(PEOPLE, length=1.0)),
    Cell("pass/fail, sharper", levels=2, judge=SHARP),
    Cell("pass/fail, lenient", levels=2, judge=Marker(leniency=1.2)),
    Cell("pass/fail, a fifth labelled", levels=2, judge=SHARP, labelled=0.2, sizes=(150, 1000)),
    Cell("pass/fail, one system", levels=2, judge=SHARP, **ALONE),
    Cell("pass/fail, one system, lenient", levels=2, judge=Marker(leniency=1.2), **ALONE),
    Cell("1 to 5, 200 systems", judge=SHARP, **MANY),
    Cell("1 to 5, length +1", judge=Marker(length=1.0), planted="length_excess"),
    Cell("pass/fail, length +1", levels=2, judge=Marker(length=1.0), planted="length_excess"),
    Cell("one system, length +1", judge=Marker(length=1.0), planted="length_excess", **ALONE),
    Cell("200 systems, length +1", judge=Marker(length=1.0), planted="length_excess", **MANY),
    Cell("1 to 5, own +0.5", judge=Marker(own=0.5), planted="self_preference"),
    Cell("pass/fail, own +0.5", levels=2, judge=Marker(own=0.5), planted="self_preference"),
    Cell("200 systems, own +0.5", judge=Marker(own=0.5), planted="self_preference", **MANY),
)


def truths(cell):
    """Worked out from the responses themselves, without the package."""
    rng, systems = np.random.default_rng(0), len(cell.strengths)
    responses = Responses.drawn(cell.strengths, TRUTH_RESPONSES // min(systems, 100), rng)
    biased, fair, human = (
        one.marks(responses, cell.levels, np.random.default_rng(seed))
        for one, seed in (
            (cell.judge, 1),
            (replace(cell.judge, length=0, own=0), 1),
            (cell.people, 2),
        )
    )
    own, length = responses.side.system.equals(OWN), responses.side.features["length"]
    one = np.arange(len(own))
    rival = one - one % systems + (one + rng.integers(1, max(systems, 2), len(one))) % systems
    rival = rival if systems > 1 else rng.permutation(one)
    longer, added = length > length[rival], biased - fair
    found = {
        "length_excess": (added - added[rival])[longer].mean() * bool(cell.judge.length),
        "other excesses": 0.0,
        "self_preference": added[own].mean() * bool(cell.judge.own),
    }
    if systems > 1:
        found["plain gap"] = (biased - human)[own].mean() - (biased - human)[~own].mean()
    if cell.people.length:  # The reference is the standard, so the judge falls short of it.
        del found["length_excess"]
    return found


def tally(cell, items, runs, truth):
    rng = np.random.default_rng([zlib.crc32(cell.name.encode()), items])
    hits = defaultdict(list)
    for _ in range(runs):
        result = audit_tables([cell.draw(items, rng)[1]], brief=True)
        biased = {one.name for one in result.findings if one.status == "bias"}
        hits["false"].append(bool(biased - {cell.planted}))
        hits["power"] += [cell.planted in biased] if cell.planted else []
        figures = [(one.name, one) for one in result.findings if one.evidence == "reference"]
        figures += [("plain gap", one.plain_gap) for name, one in figures if name == FIGURES[2]]
        for name, figure in figures:
            name = "other excesses" if name in ("lists_excess", "headers_excess") else name
            if figure.ci and name in truth:
                hits[name].append(figure.ci[0] <= truth[name] <= figure.ci[1])
    return {name: float(np.mean(found)) for name, found in hits.items() if found}


def study(cell, runs):
    truth = truths(cell)
    return [(items, tally(cell, items, runs, truth)) for items in cell.sizes]


def print_study(description, cells, study, alarm, figures, runs=200):
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("--runs", type=int, default=runs)
    parser.add_argument("--cells", default="", help="only the cells whose name holds this text")
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    cells = [cell for cell in cells if options.cells in cell.name]
    print_header("Cell", "Items", f"False {alarm}", "Power", *(f"Coverage: {it}" for it in figures))
    with ProcessPoolExecutor(options.processes) as pool:
        for cell, rows in zip(cells, pool.map(study, cells, repeat(options.runs)), strict=True):
            for items, row in rows:
                shares = map(row.get, ("false", "power", *figures))
                print_row(
                    cell.name, items, *("" if x is None else f"{100 * x:.1f}" for x in shares)
                )


if __name__ == "__main__":
    print_study(__doc__, CELLS, study, "bias", FIGURES)
