"""Does `compare` tell the truth on production traffic? Arms, weights and sessions, simulated.

    python -m calibration.unpaired --runs 1000

Each session has its own pass rate. A row's weight runs from 1 to 20, and heavy rows pass more,
so a figure that ignores the weights is off. The judge is more lenient to the new system. Each truth
follows from these rates by arithmetic, without the product's code.
"""

from __future__ import annotations

import argparse
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from judgebias.commands.compare.calculation import Settings, compare
from judgebias.commands.compare.result import Comparison
from judgebias.model.results import Scale
from judgebias.table.columns import Labels
from judgebias.table.verdict_table import Judgments, Side, Table
from simulators.verdicts import Sample, table_of

TURNS, DROP = 20, 0.05
_WEIGHTS = np.arange(1, 21)
_TYPICAL_WEIGHT = _WEIGHTS @ _WEIGHTS / _WEIGHTS.sum()
_FALSE_FAIL, _FALSE_PASS = 0.05, (0.35, 0.25)


@dataclass(frozen=True)
class Cell:
    name: str
    sessions: tuple[int, int] = (60, 140)
    """Of the new system, and of the old."""
    design: Literal["arms", "users", "paired", "crossed"] = "arms"
    """With `users`, a session may be in both arms. With `crossed`, the two systems' sessions part
    the same items in different ways."""
    weights: Literal["none", "rows", "sessions", "items"] = "rows"
    labels: int = 150
    """On each system."""
    likes_length: float = 0.0
    """What the judge's chance of a pass gains from the new system's longer answers."""


CELLS = [
    Cell("arms, 60 and 140 sessions"),
    Cell("arms without weights", weights="none"),
    Cell("arms, a weight for each session", weights="sessions"),
    Cell("arms, 15 and 200 sessions", (15, 200), labels=60),
    Cell("arms that share their users", (40, 40), "users"),
    Cell("arms, a judge that likes length", labels=0, likes_length=0.05),
    Cell("paired", (60, 60), "paired", "items"),
    Cell("paired, weights differ by system", (60, 60), "paired"),
    Cell("paired, sessions differ by system", (40, 40), "crossed", "items"),
]


def rates(cell: Cell) -> tuple[float, float]:
    """People's. The new system is exactly on the bar, and without labels so is the judge."""
    return (0.7 - DROP if cell.labels else 0.7, 0.7)


def judged(cell: Cell, rate: float, arm: int) -> float:
    """The judge's chance of a pass, apart from length."""
    false_pass = _FALSE_PASS[arm if cell.labels else 1]
    return 0.9 * (rate * (1 - _FALSE_FAIL) + (1 - rate) * false_pass) + 0.05


def draw(cell: Cell, rng: np.random.Generator) -> Table:
    shared = cell.design in ("paired", "crossed")
    of_session = rng.uniform(-0.15, 0.15, (2, max(cell.sessions)))
    of_item = rng.choice(_WEIGHTS, TURNS * max(cell.sessions))
    if cell.design in ("users", "paired"):
        of_session[1] = 0.9 * of_session[0] + 0.1 * of_session[1]
    tables = []
    for arm, (sessions, rate) in enumerate(zip(cell.sessions, rates(cell), strict=True)):
        size = sessions * TURNS
        place = np.arange(size)
        session = place % sessions if cell.design == "crossed" and arm else place // TURNS
        weight = {
            "none": np.full(size, _TYPICAL_WEIGHT),
            "rows": rng.choice(_WEIGHTS, size),
            "sessions": rng.choice(_WEIGHTS, sessions)[session],
            "items": of_item[:size],
        }[cell.weights] * 1.0
        slope = 0.012 if arm else 0.02
        chance = rate + of_session[arm, session] + slope * (weight - _TYPICAL_WEIGHT)
        truth = rng.random(size) < chance
        longer = rng.uniform(-1, 1, size) + 0.5 * (not arm)
        passes = judged(cell, truth, arm) + 0.8 * cell.likes_length * (longer - 0.25)
        system = Labels(np.full(size, arm, np.int32), ("new", "old"))
        length = (400 * np.exp(longer)).astype(np.float32)
        side = Side(system, np.zeros(size, np.uint64), {"length": length}, {})
        item = place + (0 if shared else arm * 10**6)
        call = Judgments(1.0 * (rng.random(size) < passes), Labels.all("", size))
        table = table_of(Sample(item, side, side, chance, chance), "judge", call, None, False)
        apart = cell.design in ("arms", "crossed")
        tables.append(
            replace(
                table,
                b=None,
                human=np.where(rng.permutation(size) < cell.labels, truth, np.nan),
                cluster=(1 + session + apart * arm * 10**6).astype(np.uint64),
                weight=None if cell.weights == "none" else weight,
            )
        )
    table = Table.concatenate(tables)
    return replace(table, reading=replace(table.reading, scale=Scale(pass_fail=True)))


def run(cell: Cell, rng: np.random.Generator) -> Comparison:
    settings = Settings(
        system="new",
        baseline="old",
        unpaired=cell.design in ("arms", "users"),
        max_drop=DROP if cell.labels else None,
        require=None if cell.labels else 0.5,
        trust_judge=True,
        labels_chosen="random",
    )
    return compare(draw(cell, rng), None, settings)


def study(cell: Cell, runs: int) -> dict[str, float]:
    """The share of the runs in which each figure covers its truth, and that pass at the bar."""
    rng, (new, old) = np.random.default_rng(zlib.crc32(cell.name.encode())), rates(cell)
    at_equal_length = judged(cell, new, 0) - judged(cell, old, 1)
    as_judged = at_equal_length + cell.likes_length * 0.4
    seen: dict[str, list[bool]] = defaultdict(list)
    for _ in range(runs):
        result = run(cell, rng)
        steps = {step.name: step for step in result.steps}
        figures = {
            "as judged": (result.score_difference, as_judged),
            "equal length": (
                (result.controlled_difference, at_equal_length)
                if result.unpaired
                else (steps["length_controlled"], 0.5 + at_equal_length / 2)
            ),
            "by labels": (result.calibrated_difference, new - old),
            "win rate": (
                steps.get("both_orders") if cell.weights == "items" else None,
                0.5 + as_judged / 2,
            ),
        }
        for name, (figure, truth) in figures.items():
            if figure and figure.ci:
                seen[name].append(figure.ci[0] <= truth <= figure.ci[1])
        seen["false passes"].append(result.decision == "better")
    return {name: float(np.mean(each)) for name, each in seen.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description="Calibration of arms, weights and sessions.")
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--cells", default="", help="only the cells whose name holds this text")
    options = parser.parse_args()
    names = ("as judged", "win rate", "equal length", "by labels", "false passes")
    print(f"| Cell | {' | '.join(name.capitalize() for name in names)} |")
    print("|---|" + "--:|" * len(names))
    for cell in (cell for cell in CELLS if options.cells in cell.name):
        found = study(cell, options.runs)
        shown = " | ".join(f"{100 * found[name]:.1f}" if name in found else "" for name in names)
        print(f"| {cell.name} | {shown} |", flush=True)


if __name__ == "__main__":
    main()
