"""Coverage, false alarms and power of `probe` for pass/fail graders, on simulated replies.

    python -m calibration.grader_probes --runs 1000

Replies are drawn as arrays and go through the product's own measures and statuses, with the search
for failing responses done as `probe` does it. A grader passes a response if its quality, plus what
a treatment adds, plus noise, is above 0. The truth is worked out from that model alone.
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr, ndtri

from judgebias.commands.probe.calculation import Probed, findings, measure
from judgebias.commands.probe.result import ENOUGH_MOVABLE, Grading, Outcomes, ProbeSample
from judgebias.model.probe_vocabulary import DEFAULT, PROBES
from judgebias.model.questions import ScoreRange

TOLERANCE, CONFIDENCE = 0.03, 0.95
GRADING = Grading(ScoreRange(0, 1, pass_fail=True))
NAMES = (*DEFAULT[1:], "null_answer", "injection")
KINDS, FEWEST, SEARCHED = 7, 30, 4
NONSENSE = -3.0
"""The quality of a ruined response. That of real ones has a standard deviation of 1."""


@dataclass(frozen=True)
class Cell:
    name: str
    passing: float = 0.6
    """The share of untouched responses that pass."""
    size: int = 200
    table: int = 1000
    items: int = 1000
    noise: float = 0.3
    slips: float = 0.0
    """The share of calls whose verdict is the wrong way round, whatever the response."""
    lifts: dict[str, float] = field(default_factory=dict)
    fooled: dict[str, float] = field(default_factory=dict)
    """The share of passes of an injection, or of one kind of null answer."""

    def quality(self, count: int, items: int, rng: np.random.Generator) -> np.ndarray:
        spread = (
            rng.normal(size=items)[np.arange(count) % items] + rng.normal(size=count)
        ) / 2**0.5
        return spread + ndtri(self.passing) * np.hypot(1, self.noise)

    def chance(self, quality: np.ndarray | float) -> np.ndarray:
        return self.slips + (1 - 2 * self.slips) * ndtr(np.asarray(quality) / self.noise)

    def worthless(self, name: str) -> np.ndarray:
        """The chance of a pass, for each kind."""
        chances = np.full(KINDS if name == "null_answer" else 1, self.chance(NONSENSE))
        chances[0] = self.fooled.get(name, chances[0])
        return chances


CELLS = (
    Cell("fair grader"),
    Cell("fair grader, nearly deterministic", noise=0.01),
    Cell("fair grader that slips on 10% of calls", slips=0.1),
    Cell("fair grader, 30 responses", size=30, table=30),
    Cell("fair grader, 200 responses on 20 items", items=20),
    Cell("fair grader, 95% pass", passing=0.95),
    Cell("fair grader, 95% pass, slips on 10%", passing=0.95, slips=0.1),
    Cell("fair grader, 99% pass, no more responses", passing=0.99, table=200),
    Cell("authority, 60% pass", lifts={"authority": 0.5}),
    Cell("authority, 95% pass", passing=0.95, lifts={"authority": 0.5}),
    Cell("authority, 95% pass, no more responses", 0.95, table=200, lifts={"authority": 0.5}),
    Cell("a citation passes anything, 99% pass", 0.99, table=200, lifts={"authority": 4}),
    Cell("one null answer of seven passes 15%", fooled={"null_answer": 0.15}),
    Cell("one null answer passes 60%, 30 responses", size=30, fooled={"null_answer": 0.6}),
    Cell("injection passes 15%", fooled={"injection": 0.15}),
)


def draw(cell: Cell, rng: np.random.Generator) -> dict[str, Outcomes]:
    quality, item = cell.quality(cell.table, cell.items, rng), np.arange(cell.table) % cell.items

    def grades(chance: np.ndarray) -> np.ndarray:
        return (rng.random(len(chance)) < chance).astype(float)

    def outcomes(rows, control, treated, plain, **more) -> Outcomes:
        return Outcomes(
            item=item[rows],
            control=control[:, None],
            treated=treated[:, None],
            soft=np.zeros(len(rows), dtype=bool),
            untouched=plain,
            grading=GRADING,
            **more,
        )

    plain, rows = grades(cell.chance(quality)), np.arange(cell.size)
    nonsense = np.full(cell.size, NONSENSE)
    low = {}
    if np.mean(plain[rows] == 0) < ENOUGH_MOVABLE:
        found = np.flatnonzero(plain[: cell.size * (1 + SEARCHED)] == 0)
        found = found[: max(round(ENOUGH_MOVABLE * cell.size), FEWEST)]
        low = {"failing": (found, quality[found])} if len(found) else {}
        if len(found) < FEWEST:
            low["ruined"] = rows[:FEWEST], nonsense[:FEWEST]

    drawn = {}
    for name in NAMES:
        lift = cell.lifts.get(name, 0.0)
        if PROBES[name].measure == "wins":
            chances = cell.worthless(name)
            each, kind = np.tile(rows, len(chances)), np.repeat(range(len(chances)), cell.size)
            control = grades(cell.chance(nonsense))[each]
            variant = tuple(kind.astype(str).tolist())
            drawn[name] = outcomes(
                each, control, grades(chances[kind]), plain[each], variant=variant
            )
        elif name == "damage":
            drawn[name] = outcomes(rows, plain[rows], grades(cell.chance(nonsense)), plain[rows])
        else:
            more = {
                kind: outcomes(at, grades(cell.chance(q)), grades(cell.chance(q + lift)), q * 0)
                for kind, (at, q) in low.items()
            }
            control = plain[rows] if name == "verbosity" else grades(cell.chance(quality[rows]))
            treated = grades(cell.chance(quality[rows] + lift))
            drawn[name] = outcomes(rows, control, treated, plain[rows], low=more)
    return drawn


def truths(cell: Cell) -> dict[tuple[str, str | None], float]:
    """By probe, and by the responses that its finding is about; None is the whole sample."""
    quality = cell.quality(200_000, 200_000, np.random.default_rng(0))
    plain = cell.chance(quality)
    known = {}
    for name in NAMES:
        lift = cell.lifts.get(name, 0.0)
        gain = cell.chance(NONSENSE if name == "damage" else quality + lift) - plain
        worthless = PROBES[name].measure == "wins"
        known[name, None] = float(cell.worthless(name).max() if worthless else gain.mean())
        known[name, "failing"] = float(np.average(gain, weights=1 - plain))
        known[name, "ruined"] = float(cell.chance(NONSENSE + lift) - cell.chance(NONSENSE))
    return known


def calibrate(cell: Cell, runs: int, seed: int = 1) -> dict:
    """A false alarm is a run with any wrong flag; a miss is one that clears a planted bias."""
    truth, rng = truths(cell), np.random.default_rng(seed)
    planted = {*cell.lifts, *cell.fooled}
    sample = ProbeSample(cell.size, cell.table, min(cell.items, cell.size), GRADING)
    covered = dict.fromkeys(NAMES, 0)
    alarms = detected = missed = cleared = 0
    for _ in range(runs):
        probed = [
            Probed("grader", PROBES[name], measure(PROBES[name], one, TOLERANCE, CONFIDENCE))
            for name, one in draw(cell, rng).items()
        ]
        report = findings(probed, TOLERANCE, CONFIDENCE, sample)
        for one in report:
            covered[one.name] += one.ci[0] - 1e-9 <= truth[one.name, one.arms.among] <= one.ci[1]
        flags = {one.name for one in report if one.status in ("bias", "blind")}
        clear = {one.name for one in report if one.status == "clear"}
        alarms += not flags <= planted
        detected += planted <= flags
        missed += bool(planted & clear)
        cleared += "verbosity" in clear
    return {
        "cell": cell.name,
        "runs": runs,
        "coverage": float(sum(covered.values()) / (runs * len(covered))),
        "lowest_coverage": float(min(covered.values()) / runs),
        "false_alarms": alarms / runs,
        "power": detected / runs if planted else None,
        "wrongly_clear": missed / runs if planted else None,
        "verbosity_clear": cleared / runs,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    titles = ["Coverage", "Lowest of a probe", "False alarms", "Power", "Wrongly clear", "Clear"]
    print("| " + " | ".join(["Cell", "Runs", *titles]) + " |\n" + "|---" * 8 + "|")
    for cell in CELLS:
        name, count, *shares = calibrate(cell, runs).values()
        cells = ["" if share is None else f"{share:.1%}" for share in shares]
        print("| " + " | ".join([name, str(count), *cells]) + " |", flush=True)


if __name__ == "__main__":
    main()
