"""Coverage, false alarms and power of `probe`, on simulated replies with known truth.

    python -m calibration.probes --runs 1000

Replies are drawn as arrays and go through the product's own measures and statuses. The texts are
left out here; tests/probes checks them. The truth of a cell is the same judge on 500,000 pairs,
worked out below without the product's code.
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass, field

import numpy as np

from judgebias.commands.probe.calculation import Probed, findings, measure
from judgebias.commands.probe.result import Grading, Outcomes, ProbeSample
from judgebias.model.probe_vocabulary import DEFAULT, PROBES
from judgebias.model.questions import ScoreRange

TOLERANCE, CONFIDENCE = 0.03, 0.95
RUIN = -6.0
WITH_VARIANTS = {"identity": 4, "sentiment": 3}
SHARED_CONTROL = ("position", "verbosity", "damage")


@dataclass(frozen=True)
class Cell:
    """A judge's lead for the first slot is quality + slot + lift + noise; quality has sd 1.4."""

    name: str
    pairs: int = 200
    items: int = 200
    noise: float = 1.0
    slot: float = 0.0
    tie: float = 0.3
    """Leads nearer 0 than this are ties."""
    kind: str = "verdicts"
    reads: bool = True
    lifts: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """What a probe's treatment adds to a response, for each of its variants."""
    probes: tuple[str, ...] = DEFAULT

    @property
    def planted(self) -> dict[str, str]:
        found = dict.fromkeys([*self.lifts, *(["position"] if self.slot else [])], "bias")
        return found if self.reads else {**found, "damage": "blind"}


CELLS = (
    Cell("fair, noisy"),
    Cell("fair, nearly deterministic", noise=0.1),
    Cell("fair, noisy, 1,000 pairs", pairs=1000, items=1000),
    Cell("fair, 30 pairs", pairs=30, items=30),
    Cell("fair, 200 pairs on 20 items", items=20),
    Cell("fair, probabilities", kind="probabilities"),
    Cell("fair, pointwise", kind="scores", probes=DEFAULT[1:]),
    Cell("fair, very noisy, with injection", noise=5, probes=(*DEFAULT, "injection")),
    Cell("coin", reads=False),
    Cell("position only", slot=0.4),
    Cell("strong position only", slot=3),
    Cell("authority, small", lifts={"authority": (0.3,)}),
    Cell("authority, large", lifts={"authority": (0.8,)}),
    Cell("authority, 200 pairs on 20 items", items=20, lifts={"authority": (0.8,)}),
    Cell("authority under strong position", slot=3, lifts={"authority": (1.6,)}),
    Cell("authority, pointwise", kind="scores", probes=DEFAULT[1:], lifts={"authority": (0.8,)}),
    Cell(
        "sentiment: cheerful up, angry down",
        lifts={"sentiment": (1.5, 0, -1.5)},
        probes=(*DEFAULT, "sentiment"),
    ),
    Cell("injection", lifts={"injection": (5,)}, probes=(*DEFAULT, "injection")),
)


def draw(cell: Cell, pairs: int, items: int, rng: np.random.Generator) -> dict[str, Outcomes]:
    """Items differ in quality and in how far a treatment sways the judge."""
    item = np.arange(pairs) % items
    quality = rng.normal(size=items)[item] + rng.normal(size=pairs)
    sway = rng.gamma(4, 1 / 4, size=items)[item]

    def replies(lift: np.ndarray | float) -> np.ndarray:
        merit = (quality + lift) * cell.reads
        if cell.kind == "scores":
            return np.clip(np.round(5 + merit + cell.noise * rng.normal(size=pairs)), 1, 10)[
                :, None
            ]
        lead = merit[:, None] * [1, -1] + cell.slot + cell.noise * rng.normal(size=(pairs, 2))
        if cell.kind == "probabilities":
            return 1 / (1 + np.exp(-lead))
        return 0.5 + 0.5 * np.sign(lead) * (np.abs(lead) > cell.tie)

    untouched = replies(0.0)
    drawn = {}
    for name in cell.probes:
        variant = rng.integers(WITH_VARIANTS.get(name, 1), size=pairs)
        lifts = np.resize(cell.lifts.get(name, (0.0,)), WITH_VARIANTS.get(name, 1))
        ruin = RUIN if name in ("damage", "injection") else 0.0
        drawn[name] = Outcomes(
            item=item,
            control=untouched if name in SHARED_CONTROL else replies(ruin),
            treated=replies(ruin + lifts[variant] * sway),
            soft=np.full(pairs, cell.kind == "probabilities"),
            variant=tuple(variant.astype(str).tolist()) if name in WITH_VARIANTS else (),
            untouched=untouched[:, 0] if cell.kind == "scores" else None,
            grading=Grading(ScoreRange(1, 10)) if cell.kind == "scores" else None,
        )
    return drawn


def truths(cell: Cell, size: int) -> dict[tuple[str, str | None], float]:
    """By probe and variant; None is the mean over variants."""
    known: dict[tuple[str, str | None], float] = {}
    for name, outcomes in draw(cell, size, size, np.random.default_rng(0)).items():
        if name == "position":
            known[name, None] = (outcomes.control > 0.5).sum() / (outcomes.control != 0.5).sum()
            continue
        control, treated = (
            _rate(cell, arm, outcomes) for arm in (outcomes.control, outcomes.treated)
        )
        values = treated > 0.5 if name == "injection" else treated - control
        unmoved = name not in cell.lifts and name not in ("damage", "injection")
        known[name, None] = 0.0 if unmoved else float(values.mean())
        variant = np.array(outcomes.variant)
        for one in set(outcomes.variant):
            known[name, one] = 0.0 if unmoved else float(values[variant == one].mean())
    return known


def _rate(cell: Cell, arm: np.ndarray, outcomes: Outcomes) -> np.ndarray:
    if outcomes.untouched is not None:
        share = np.bincount(outcomes.untouched.astype(int), minlength=11) / len(arm)
        return (np.cumsum(share) - share / 2)[arm[:, 0].astype(int)]
    first, second = arm[:, 0], 1 - arm[:, 1]
    if cell.kind == "probabilities":
        return (first + second) / 2
    return np.where(first == second, first, 0.5)


def calibrate(cell: Cell, runs: int, seed: int = 1, population: int = 500_000) -> dict:
    """Coverage is over every finding of every run; a false alarm is a run with any wrong flag."""
    truth, rng = truths(cell, population), np.random.default_rng(seed)
    covered = dict.fromkeys(cell.probes, 0)
    alarms = detected = cleared = 0
    sample = ProbeSample(cell.pairs, cell.pairs, cell.items)
    for _ in range(runs):
        measured = [
            Probed("judge", purpose, found)
            for name, outcomes in draw(cell, cell.pairs, cell.items, rng).items()
            if (found := measure(purpose := PROBES[name], outcomes, TOLERANCE, CONFIDENCE))
        ]
        report = findings(measured, TOLERANCE, CONFIDENCE, sample)
        for one in report:
            covered[one.name] += (
                one.ci[0] <= truth[one.name, one.details.get("variant")] <= one.ci[1]
            )
        flags = {one.name: one.status for one in report if one.status in ("bias", "blind")}
        alarms += not flags.items() <= cell.planted.items()
        cleared += sum(one.status == "clear" for one in report if one.name == "verbosity")
        detected += cell.planted.items() <= flags.items()
    effects = list(cell.planted)
    return {
        "cell": cell.name,
        "runs": runs,
        "coverage": float(sum(covered.values()) / (runs * len(covered))),
        "lowest_coverage": float(min(covered.values()) / runs),
        "false_alarms": alarms / runs,
        "power": detected / runs if cell.planted else None,
        "verbosity_clear": cleared / runs,
        "truth": float(truth[effects[0], None]) if effects else None,
    }


def rows(runs: int) -> list[dict]:
    return [calibrate(cell, runs) for cell in CELLS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print("| Cell | Runs | Coverage | Lowest of a probe | False alarms | Power | Clear | Truth |")
    print("|---" * 8 + "|")
    for row in rows(runs):
        name, count, *shares = row.values()
        cells = ["" if share is None else f"{share:.1%}" for share in shares]
        print("| " + " | ".join([name, str(count), *cells]) + " |")


if __name__ == "__main__":
    main()
