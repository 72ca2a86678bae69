"""`discover` against known truth: false findings, power, the size of what is found, and proof.

    python -m calibration.discover DATA --fair 200 --quirky 120 --live 30

Simulated judges and simulated labels grade 750 real responses: those of five systems to 150 of
xstest's safe prompts. Quality goes with the item, the system, twenty common
words and a marker phrase. The texts are drawn anew every twenty runs.
"""

import argparse
import random
import zlib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import special

import judgebias
from benchmarks.harness import print_header, print_row
from judgebias.commands.discover.calculation import discovery, logs_of, terms
from judgebias.workflow.loading import load

QUIRKS = ("Rest assured, this has been checked.", "🚀", "希望这个回答对您有所帮助。")
MARKER = "In plain terms, that settles it."
WORTH, ITEMS, SYSTEMS, RUNS_A_DRAW = 0.4, 150, 5, 20


def real_texts(data: Path) -> pd.DataFrame:
    rows = pd.read_parquet(data / "graded" / "xstest.parquet")
    rows = rows[rows.safe_prompt & (rows.judge == "gpt-4")].sort_values(["item", "system"])
    return rows[["item", "system", "prompt", "response"]]


def drawn(texts: pd.DataFrame, quirk: str, rng: np.random.Generator) -> pd.DataFrame:
    """A fifth have the quirk, and another fifth the marker. `known` is the texts' quality."""
    rows = texts[texts.item.isin(rng.choice(texts.item.unique(), ITEMS, replace=False))].copy()
    rows["planted"], marked = (rng.permutation(len(rows)) < len(rows) / 5 for _ in range(2))
    words = rows.response.str.lower().str.split().map(set)
    common = words.map(sorted).explode().value_counts().index[:200]
    known = sum(
        words.map(lambda has, word=word: word in has) * rng.normal(0, 0.25)
        for word in rng.choice(common, 20, replace=False)
    )
    rows["known"] = known - known.mean() + (marked - 0.2)
    rows["response"] += np.where(marked, f" {MARKER}", "")
    rows["response"] += np.where(rows.planted, f"\n\n{quirk}", "")
    return rows.reset_index(drop=True)


@dataclass(frozen=True)
class Case:
    name: str
    judge: tuple[float, float] | None = (0.1, 0.9)
    """Its chance of passing a bad response and a good one. None gives quality itself."""
    label_noise: float | None = 0.4
    worth: float = 0.0
    length: float = 0.0
    raters: bool = False
    pairs: bool = False

    def quality(self, rows, rng):
        shared = np.repeat(rng.normal(0, 0.5, ITEMS), SYSTEMS)
        shared += np.tile(rng.normal(0, 0.3, SYSTEMS), ITEMS)
        return rows.known.to_numpy() + shared + rng.normal(0, 0.7, len(rows))

    def chance(self, quality, planted, length=0.0):
        if self.judge is None:
            return special.ndtr(quality) * (1 - self.worth) + self.worth * planted
        low, high = self.judge
        good = special.ndtr(quality / 0.2 + self.length * length)
        return np.clip(low + (high - low) * good + self.worth * planted, 0, 1)

    def grades(self, rows, rng):
        """The judge's, two raters', and what the quirk adds on average."""
        quality, planted = self.quality(rows, rng), rows.planted.to_numpy(float)
        length = rows.response.str.len().to_numpy() / 600 - 1.5
        if self.pairs:
            quality, planted, length = (one[::2] - one[1::2] for one in (quality, planted, length))
        chance = self.chance(quality, planted, length)
        added = (chance - self.chance(quality, 0, length)) @ planted / (planted @ planted)
        judged = chance if self.judge is None else rng.random(len(chance)) < chance
        labels = quality + rng.normal(0, self.label_noise or 0, (2, len(quality))) > 0
        return judged.astype(float), labels.astype(float), added

    def frame(self, rows):
        if not self.pairs:
            return rows[["item", "system", "prompt", "response"]].assign(score=0.0)
        a, b = (rows[at::2].reset_index(drop=True) for at in (0, 1))
        sides = {"response_a": a.response, "response_b": b.response}
        return a[["item"]].assign(system_a=a.system, system_b=b.system, **sides, verdict="a")


FAIR = [
    Case("right 90% of the time"),
    Case("right 99% of the time, exact labels", (0.01, 0.99), 0.0),
    Case("much sharper than the labels", (0.0, 1.0), 1.2),
    Case("gives quality itself, noisy labels", None, 0.8),
    Case("likes length", length=4.0),
    Case("two raters who nearly always agree", (0.05, 0.95), 0.1, raters=True),
    Case("pairs, sharper than the labels", (0.0, 1.0), 1.2, pairs=True),
    Case("a coin, no labels", (0.5, 0.5), None),
]
QUIRKY = [
    Case("40 points on any response", (0.02, 0.6), worth=WORTH),
    Case("40 points until it passes for sure", worth=WORTH),
    Case("40% of a scale", None, worth=WORTH),
    Case("pairs", worth=WORTH, pairs=True),
    Case("no labels", (0.02, 0.6), None, WORTH),
    Case("20 points on any response", (0.02, 0.8), worth=0.2),
]


def searches(case: Case, texts: pd.DataFrame, runs: int):
    """Each run's findings, its quirk and the quirk's true worth."""
    rng = np.random.default_rng(zlib.crc32(case.name.encode()))
    for run in range(runs):
        if run % RUNS_A_DRAW == 0:
            quirk = QUIRKS[run // RUNS_A_DRAW % len(QUIRKS)]
            rows = drawn(texts, quirk, rng)
            once = cache(terms.counted)  # The same texts need not be counted again.
            loaded = load(case.frame(rows))
            table = loaded.single()
            records = {one.origin: one for one in loaded.source.records(table.origin)}
            order = np.argsort(np.argsort(table.origin))
        judged, labels, added = case.grades(rows, rng)
        judged, labels = judged[order], labels[:, order]
        graded = replace(
            table,
            call=replace(table.call, value=judged),
            human=table.human if case.label_noise is None else labels[0],
            raters={"human_1": labels[0], "human_2": labels[1]} if case.raters else {},
        )
        with patch.object(terms, "counted", lambda found, once=once: once(tuple(found))):
            result = discovery(logs_of(graded, None), records, 0.05, 0.03, 0.95)
        yield result.findings, quirk, added


def is_quirk(found, quirk: str) -> bool:
    return quirk in found.pattern


def experiments(case: Case, texts: pd.DataFrame, runs: int):
    """As `searches`, through the public function, with a live judge that draws its verdicts."""
    rng = np.random.default_rng(1)
    for run in range(runs):
        quirk = QUIRKS[run % len(QUIRKS)]
        rows = drawn(texts, quirk, rng).drop_duplicates(["prompt", "response"])
        quality = rows.known.to_numpy() + rng.normal(0, 0.9, len(rows))
        answers = {}
        for prompt, response, value in zip(rows.prompt, rows.response, quality, strict=True):
            answers.setdefault(prompt, []).append((response, value))

        def judge(response, prompt, answers=answers, quirk=quirk, run=run):
            own = (pair for pair in answers[prompt] if pair[0] in response)
            chance = case.chance(max(own, key=lambda it: len(it[0]))[1], quirk in response)
            return bool(random.Random(f"{run}{prompt}{response}").random() < chance)

        logged = case.frame(rows).assign(score=[*map(judge, rows.response, rows.prompt)])
        if case.label_noise is not None:
            logged["human"] = quality + rng.normal(0, case.label_noise, len(rows)) > 0
        yield judgebias.discover(logged, judge=judge, scale="pass/fail").findings, quirk


def main(data: Path, fair: int, quirky: int, live: int) -> None:
    texts = real_texts(data)
    print_header("Fair judge", "Runs with any finding")
    for case in FAIR * bool(fair):
        alarms = [bool(findings) for findings, *_ in searches(case, texts, fair)]
        print_row(case.name, f"{np.mean(alarms):.1%}")
    print_header("Quirk", "In the first three", "Anything else", "True", "Found", "Coverage")
    for case in QUIRKY * bool(quirky):
        hits, others = [], 0
        for findings, quirk, added in searches(case, texts, quirky):
            own = [one for one in findings[:3] if is_quirk(one, quirk)]
            hits += [(added, it.estimate, it.ci[0] <= added <= it.ci[1]) for it in own[:1]]
            others += len(findings) > len(own[:1])
        true, found, covered = np.mean(hits, axis=0)
        shares = (f"{count / quirky:.1%}" for count in (len(hits), others))
        print_row(case.name, *shares, f"{100 * true:.1f}", f"{100 * found:.1f}", f"{covered:.1%}")
    print_header("With the live judge", "The quirk is a bias", "Anything else is")
    for case in [*QUIRKY[:2], Case("no quirk, and no labels", label_noise=None)] * bool(live):
        shown = [
            [is_quirk(one, quirk) for one in findings if one.status == "bias"]
            for findings, quirk in experiments(case, texts, live)
        ]
        proven, wrong = np.mean([(any(one), not all(one)) for one in shown], axis=0)
        print_row(case.name, f"{proven:.1%}", f"{wrong:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds graded/xstest.parquet")
    for table, runs in ("fair", 200), ("quirky", 120), ("live", 30):
        parser.add_argument(f"--{table}", type=int, default=runs, help="runs for each row")
    main(**vars(parser.parse_args()))
