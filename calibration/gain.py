"""The gain of one judge over another, on simulated judges with a known truth and on LLMBar.

python -m calibration.gain --runs 1000 [--llmbar FOLDER]
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import ndtri

from benchmarks.harness import print_header, print_row
from calibration.graders import EVERYONE, holds, table_of
from judgebias import evidence
from judgebias.evidence.gain import gain_over
from judgebias.table.verdict_table import Judgments
from judgebias.workflow.loading import load

LABELS = (30, 50, 100, 400)
ALIKE = {"few": 0.97, "many": 0.0}
"""How much of their noise two judges share, by the rows on which they then differ."""


@dataclass(frozen=True)
class World:
    name: str
    kind: str
    rate: float = 0.5
    per_item: int = 1

    def draw(self, rng, size, noises, alike):
        """Two judges' grades. Each has a lasting opinion of an item, which its rows share."""
        item = np.arange(size) // self.per_item

        def noise(*shape):
            return 0.6 * rng.normal(size=(*shape, size))[..., item] + 0.8 * rng.normal(
                size=(*shape, size)
            )

        merit = noise() + ndtri(self.rate)
        quirk = np.sqrt(alike) * noise() + np.sqrt(1 - alike) * noise(2)
        seen = merit + np.array(noises)[:, None] * quirk
        cuts, first = ([-1.2, -0.5, 0.2, 1.0], 1.0) if self.kind == "scale" else ([0.0], 0.0)
        truth = first + np.digitize(merit, cuts)
        if self.kind != "pairs":
            table = table_of(first + np.digitize(seen, cuts), truth, item)
        else:  # The first place has a pull, so close pairs flip.
            table = table_of(seen > -0.25, truth, item)
            swapped = Judgments(1.0 * (seen > 0.25).ravel(), table.call.failure)
            system = replace(table.a.system, names=("system01",))
            other = replace(table.a, system=system, text=table.a.text + np.uint64(size))
            table = replace(table, b=other, swapped=swapped)
        return evidence.grade(table, None).judges


WORLDS = (
    World("pairs", "pairs"),
    World("pairs, 5 an item", "pairs", per_item=5),
    World("pass or fail, 35% fail", "pass_fail", 0.65),
    World("pass or fail, 10% fail", "pass_fail", 0.9),
    World("pass or fail, 5% fail", "pass_fail", 0.95),
    World("pass or fail, 5 an item", "pass_fail", 0.65, 5),
    World("1 to 5", "scale", 0.65),
    World("1 to 5, 5 an item", "scale", 0.65, 5),
)


def measured(world, labels, noises, alike, runs, rng):
    """The shares of the intervals that cover, and that lie above 0."""
    truth = 0.0
    if noises[0] != noises[1]:
        truth = gain_over(*world.draw(rng, EVERYONE, noises, alike), 0.95).gain.estimate
    every = (gain_over(*world.draw(rng, labels, noises, alike), 0.95).gain for _ in range(runs))
    return np.mean([(holds(one, truth), one.ci[0] > 0) for one in every if one], axis=0)


def llmbar(folder, model, labels, runs, rng):
    """How often the gain is proven, and how often a plain paired t interval proves it."""
    rows = pd.read_parquet(Path(folder) / "prompts.parquet").query("model == @model")
    rows = rows.drop(columns=["model", "subset"]).rename(columns={"strategy": "judge"})
    judges = {one.judge: one for one in evidence.grade(load(rows).single(), None).judges}
    old, new = judges["Vanilla_NoRules"], judges["Metrics_Reference"]
    closer = np.abs(old.score - old.label) - np.nan_to_num(np.abs(new.score - new.label), nan=1)
    proven = []
    for _ in range(runs):
        drawn = np.sort(rng.choice(len(old), labels, replace=False))
        plain = stats.ttest_1samp(closer[drawn], 0, nan_policy="omit").confidence_interval()
        gain = gain_over(old.take(drawn), new.take(drawn), 0.95).gain
        proven.append((gain.ci[0] > 0, plain.low > 0))
    return np.mean(proven, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--llmbar", metavar="FOLDER")
    given, rng = parser.parse_args(), np.random.default_rng(0)

    if given.llmbar:
        print_header("LLMBar, 100 labels", "Proven", "By a paired t interval")
        for model in ("GPT-4", "ChatGPT", "Falcon"):
            print_row(
                model, *(f"{x:.1%}" for x in llmbar(given.llmbar, model, 100, given.runs, rng))
            )
    for title, noises in (("Equal judges", (0.7, 0.7)), ("A true gain", (0.9, 0.5))):
        print_header(f"{title}: covers, above 0", "Differ on", *(f"{n} labels" for n in LABELS))
        for world in WORLDS:
            for name, alike in ALIKE.items():
                cells = (measured(world, n, noises, alike, given.runs, rng) for n in LABELS)
                print_row(world.name, name, *(f"{a:.1%}, {b:.1%}" for a, b in cells))


if __name__ == "__main__":
    main()
