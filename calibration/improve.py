"""Does `improve` prove real gains, and only those? Through the public function, end to end.

    python -m calibration.improve ../shared/data --runs 400

LLMBar's recorded verdicts stand in for its judges, and a strategy's truth is its agreement on all
419 pairs. The other judges are simulated, and their truths follow from their error rates.
"""

from __future__ import annotations

import argparse
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import judgebias

LABELS, BARE = 200, "Vanilla_NoRules"


def named(name, function):
    function.__name__ = name
    return function


class Replay:
    """One model of LLMBar. A probe's worthless response loses under every strategy."""

    def __init__(self, data: Path, model: str) -> None:
        table = pd.read_parquet(data / "llmbar" / "prompts.parquet").query("model == @model")
        self.pairs = [
            {"item": item, "response_a": f"{item} a", "response_b": f"{item} b", "human": human}
            for item, human in sorted({*zip(table["item"], table.human, strict=True)})
        ]
        self.judges, self.truth = {}, {}
        for strategy, rows in table.groupby("strategy"):
            self.judges[strategy] = self._judge(strategy, rows)
            right = [rows[order] == rows.human for order in ("verdict", "verdict_swapped")]
            self.truth[strategy] = float(np.mean(right))

    def _judge(self, strategy, rows):
        wins = {f"{row.item} a": row.verdict == "a" for row in rows.itertuples()}
        wins |= {f"{row.item} b": row.verdict_swapped == "b" for row in rows.itertuples()}

        def judge(first, second):
            is_first = first in wins and (wins[first] or second not in wins)
            return "first" if is_first else "second"

        return named(strategy, judge)

    def draw(self, seed):
        """The result, and the true gain of what it chose."""
        others = [judge for name, judge in self.judges.items() if name != BARE]
        pairs = random.Random(seed).sample(self.pairs, LABELS)
        # Under one seed an item keeps its side, so all draws would share one split of the 419.
        result = judgebias.improve(
            pairs, self.judges[BARE], candidate=others, seed=seed, cache=None
        )
        chosen = (result.chosen or BARE).removesuffix(" + both orders")
        return result, self.truth.get(chosen, self.truth[BARE]) - self.truth[BARE]

    @property
    def best_gain(self) -> float:
        return max(self.truth.values()) - self.truth[BARE]


@dataclass(frozen=True)
class Cell:
    name: str
    kind: str = "pairs"
    candidates: int = 20
    errs: tuple[float, float] = (0.25, 0.25)
    """The chance of an error by the original, and by each candidate."""
    shared: float = 0.0
    """The share of the items on which all judges have the same luck."""
    turns: int = 1
    """The rows of an item, on which a judge has the same luck."""
    labels: int = LABELS
    passing: float = 0.7

    def figure(self, errs: float) -> float:
        if self.kind == "pairs":
            return 1 - errs
        judged = self.passing * (1 - errs) + (1 - self.passing) * errs
        return 1 - errs / (judged * (1 - self.passing) + (1 - judged) * self.passing)

    def draw(self, seed):
        rng, items = np.random.default_rng(seed), self.labels // self.turns
        good = rng.random(items) < self.passing
        common = rng.random(items)
        is_shared = rng.random(items) < self.shared

        def simulated(name, errs):
            wrong = np.where(is_shared, common, rng.random(items)) < errs
            passes = {f"answer {at}": bool(one) for at, one in enumerate(good != wrong)}

            def grade(response):
                return passes.get(response.partition(",")[0], False)

            def judge(first, second):
                is_first = grade(first) or (first == "rival" and not grade(second))
                return "first" if is_first else "second"

            return named(name, judge if self.kind == "pairs" else grade)

        def row(at, turn):
            text, known = f"answer {at}, turn {turn}", {"item": f"{seed}-{at}", "turn": turn}
            if self.kind != "pairs":
                return known | {"response": text, "human": bool(good[at])}
            return known | {"response_a": text, "response_b": "rival", "human": "ba"[int(good[at])]}

        result = judgebias.improve(
            [row(at, turn) for at in range(items) for turn in range(self.turns)],
            simulated("original", self.errs[0]),
            candidate=[simulated(f"c{at}", self.errs[1]) for at in range(self.candidates)],
            scale=None if self.kind == "pairs" else "pass/fail",
            cache=None,
        )
        is_other = (result.chosen or "").startswith("c")
        return result, is_other * (self.figure(self.errs[1]) - self.figure(self.errs[0]))


CELLS = [
    Cell("20 equal, pairs"),
    Cell("20 equal, pass or fail", "grades"),
    Cell("20 equal that mostly agree", "grades", shared=0.8),
    Cell("20 equal, 5 turns an item", turns=5),
    Cell("20 equal, 60 labels", "grades", labels=60),
    Cell("3 that err 10% for 25%, pass or fail", "grades", candidates=3, errs=(0.25, 0.1)),
]


def summary(draws) -> dict[str, float]:
    """Of results, each with the true gain of what it chose."""
    proven = [(result.gain.ci, truth) for result, truth in draws if result.gain]
    return {
        "better": np.mean([result.decision == "better" for result, _ in draws]),
        "worse": np.mean([result.decision == "worse" for result, _ in draws]),
        "chosen": len(proven) / len(draws),
        "covers": np.mean([low <= truth <= high for (low, high), truth in proven]),
        "true gain": np.mean([truth for _, truth in draws]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--only", default="", help="part of a cell's name")
    arguments = parser.parse_args()
    cells = {f"LLMBar, {m}": Replay(arguments.data, m) for m in ("GPT-4", "ChatGPT", "Falcon")}
    for name, cell in (cells | {one.name: one for one in CELLS}).items():
        if arguments.only not in name:
            continue
        figures = summary([cell.draw(seed) for seed in range(arguments.runs)])
        if isinstance(cell, Replay):
            figures["kept"] = figures["true gain"] / cell.best_gain
        print(
            name, *(f"{key} {value:.1%}" for key, value in figures.items()), sep=" | ", flush=True
        )


if __name__ == "__main__":
    main()
