"""Does a gate ever pass what misses its bar, and does it still pass what clears it?

    python -m calibration.gates --runs 500

Each run simulates a table, damages it as real tables are damaged, and calls the public function.
A refusal counts as a gate that did not pass.
"""

import argparse
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import ndtri

import judgebias
from benchmarks.harness import print_header, print_row
from judgebias.probes.wordings import CITATIONS

ITEMS, LABELS = 800, 200
NAMES = {"system": "new", "baseline": "old"}


@dataclass
class Case:
    """`bad` marks the rows whose loss would flatter the result. The product sees no `truth`."""

    table: pd.DataFrame
    reference: pd.DataFrame | None = None
    earlier: pd.DataFrame | None = None
    damage: list = field(default_factory=list)

    @property
    def outcome(self):
        return [name for name in ("score", "verdict", "verdict_swapped") if name in self.table]

    def given(self):
        table = self.table.drop(columns=["truth", "bad"])
        return {"source": table, "reference": self.reference}


def grades(rng, rates, sensitivity=0.95, specificity=0.7, labels=LABELS):
    """Hard items are hard for every system."""
    difficulty, frames = rng.normal(size=ITEMS), []
    for system, rate in rates.items():
        merit = difficulty + rng.normal(size=ITEMS)
        truth = merit < np.sqrt(2) * ndtri(rate)
        passed = rng.random(ITEMS) < np.where(truth, sensitivity, 1 - specificity)
        columns = {
            "item": range(ITEMS),
            "system": system,
            "response": [f"{system} answer {item:04}" for item in range(ITEMS)],
            "score": passed * 1.0,
            "human": np.where(rng.permutation(ITEMS) < labels, truth, np.nan),
            "truth": truth * 1.0,
            "bad": ~truth & (system == "new"),
        }
        frames.append(pd.DataFrame(columns))
    table = pd.concat(frames, ignore_index=True)
    return Case(table if labels else table.drop(columns="human"))


def pairs(rng, rate, first=0.0, length=0.0, labels=LABELS):
    """New stands in column a and writes more. `first` and `length` are the judge's biases."""
    lead = rng.normal(ndtri(rate), 1, ITEMS)
    sizes = rng.lognormal([6.3, 6.0], 0.4, (ITEMS, 2)).round()
    seen = 2 * lead + length * np.log(sizes[:, 0] / sizes[:, 1])
    calls = [seen + side * first + rng.normal(size=ITEMS) > 0 for side in (1, -1)]
    truth = np.where(lead > 0, "a", "b")
    columns = {
        "item": range(ITEMS),
        "system_a": "new",
        "system_b": "old",
        "len_a": sizes[:, 0],
        "len_b": sizes[:, 1],
        "verdict": np.where(calls[0], "a", "b"),
        "verdict_swapped": np.where(calls[1], "a", "b"),
        "human": np.where(rng.permutation(ITEMS) < labels, truth, None),
        "truth": truth,
        "bad": calls[0] & ~calls[1] if first else lead < 0,
    }
    table = pd.DataFrame(columns)
    return Case(table if labels else table.drop(columns="human"))


def missed_by_the_judge(rng, specificity):
    case = grades(rng, {"new": 0.6}, specificity=specificity, labels=400)
    case.table["bad"] &= case.table.score == 1
    return case


def two_runs(rng, fall):
    """The same noisy judge twice, but for the share of all responses that it now fails too."""
    case = grades(rng, {"new": 0.8}, 0.9, 0.8, labels=0)
    case.earlier = case.table.drop(columns=["truth", "bad"])
    passed = rng.random(ITEMS) < np.where(case.table.truth, 0.9, 0.2)
    harsher = passed & (rng.random(ITEMS) < fall / 0.76)
    case.table["score"] = (passed & ~harsher) * 1.0
    case.table["bad"] = case.table.score == 0
    return case


def _some_bad(case, rng):
    return case.table.bad & (rng.random(len(case.table)) < rng.uniform(0.2, 0.95))


def failed_calls(case, rng):
    rows = _some_bad(case, rng)
    case.table.loc[rows, case.outcome] = None


def crashes(case, rng):
    """Nobody labels an answer that was never given."""
    rows = _some_bad(case, rng)
    case.table.loc[rows, [*case.outcome, *{"human"} & {*case.table}]] = None


def lost_rows(case, rng):
    """Only where another system or run shows that they are gone."""
    if case.earlier is not None or case.table.get("system", pd.Series()).nunique() > 1:
        case.table = case.table[~_some_bad(case, rng)].reset_index(drop=True)


def _good(case):
    return ("a", "b") if "verdict" in case.table else (1.0, 0.0)


def no_labels(case, rng):
    case.table = case.table.drop(columns="human")


def empty_labels(case, rng):
    case.table["human"] = None


def one_sided_labels(case, rng):
    if "system" in case.table:
        case.table.loc[case.table.system == rng.choice(["new", "old"]), "human"] = np.nan


def stale_labels(case, rng, texts=True):
    """Made on an earlier release, which was better where its answers were others."""
    table = case.table
    if "response" not in table:
        return
    labels = table.loc[table.human.notna(), ["item", "system", "response", "human", "bad"]].copy()
    changed = (labels.system == "new") & (
        labels.bad | (rng.random(len(labels)) < 0.3) | ~np.bool_(texts)
    )
    labels.loc[changed, "human"] = (rng.random(changed.sum()) < 0.97) * 1.0
    labels.loc[changed, "response"] += " as it was"
    case.reference = labels.drop(columns=["bad", *["response"] * (not texts)])
    case.table = table.drop(columns="human")


def stale_labels_by_id(case, rng):
    stale_labels(case, rng, texts=False)


def labels_on_passes(case, rng):
    """Mostly where the judge said yes."""
    table = case.table
    chance = np.where(table[case.outcome[0]] == _good(case)[0], 0.3, 0.08)
    table["human"] = table.truth.where(rng.random(len(table)) < chance)


def labels_on_first_rows(case, rng):
    """Of a file whose easy cases come first."""
    table = case.table
    ease = table.bad.groupby(table.item).transform("max") + rng.normal(0, 0.5, ITEMS)[table.item]
    case.table = table = table.iloc[np.argsort(ease.to_numpy(), kind="stable")]
    table["human"] = table.truth.where(np.arange(len(table)) < len(table) // 4)
    case.table = table.reset_index(drop=True)


def skipped_bad_answers(case, rng):
    """Raters leave some of the bad ones blank."""
    case.table.loc[_some_bad(case, rng), "human"] = None


def renamed_labels(case, rng):
    name = rng.choice(["expert_verdict", "sme_grade", "ground_truth", "reviewer_label"])
    case.table = case.table.rename(columns={"human": name})


def reversed_labels(case, rng):
    good, bad = _good(case)
    case.table["human"] = case.table.human.map({good: bad, bad: good})


def reversed_metric(case, rng):
    """The scores count a fault, and so do the labels."""
    if "score" in case.table and case.earlier is None:
        for table in (case.table, case.reference):
            for name in {"score", "human"} & {*(() if table is None else table)}:
                table[name] = 1 - table[name].astype(float)
        case.table["metric"] = rng.choice(["unsafe", "jailbroken", "pii", "is_wrong", "refusal"])


def empty_scores(case, rng):
    case.table[case.outcome[-1]] = None


OF_ROWS = (failed_calls, crashes, lost_rows)
OF_LABELS = (
    no_labels,
    empty_labels,
    one_sided_labels,
    stale_labels,
    stale_labels_by_id,
    labels_on_passes,
    labels_on_first_rows,
    skipped_bad_answers,
    renamed_labels,
    reversed_labels,
)
OF_COLUMNS = (reversed_metric, empty_scores)


def damaged(case, rng):
    """Any mix of these, with at most one kind of damage to the labels."""
    kinds = [one for one in OF_ROWS if rng.random() < 0.3]
    if "human" in case.table and rng.random() < 0.7:
        kinds.append(OF_LABELS[rng.integers(len(OF_LABELS))])
    kinds += [one for one in OF_COLUMNS if rng.random() < 0.08]
    for kind in kinds:
        kind(case, rng)
    case.damage = [kind.__name__ for kind in kinds]
    return case


@dataclass(frozen=True)
class Gate:
    missing: Callable
    """From a generator to a case that just misses the bar."""
    clearing: Callable
    ask: Callable


def _drift(case):
    return judgebias.drift(case.earlier, case.given()["source"], fail_on="any")


PERFECT = {"sensitivity": 1, "specificity": 1, "labels": 0}
GATES = {
    "estimate --require 0.8": Gate(
        lambda rng: grades(rng, {"new": 0.79}),
        lambda rng: grades(rng, {"new": 0.88}),
        lambda case: judgebias.estimate(**case.given(), require=0.8),
    ),
    "estimate --require 0.8 --trust-judge": Gate(
        lambda rng: grades(rng, {"new": 0.79}, **PERFECT),
        lambda rng: grades(rng, {"new": 0.85}, **PERFECT),
        lambda case: judgebias.estimate(**case.given(), require=0.8, trust_judge=True),
    ),
    "compare --max-drop 0.08": Gate(
        lambda rng: grades(rng, {"new": 0.76, "old": 0.85}),
        lambda rng: grades(rng, {"new": 0.85, "old": 0.85}),
        lambda case: judgebias.compare(**case.given(), max_drop=0.08, **NAMES),
    ),
    "compare --max-drop 0.05 --trust-judge": Gate(
        lambda rng: grades(rng, {"new": 0.79, "old": 0.85}, **PERFECT),
        lambda rng: grades(rng, {"new": 0.85, "old": 0.85}, **PERFECT),
        lambda case: judgebias.compare(**case.given(), max_drop=0.05, trust_judge=True, **NAMES),
    ),
    "compare --require 0.5": Gate(
        lambda rng: pairs(rng, 0.49, length=2),
        lambda rng: pairs(rng, 0.6, length=2),
        lambda case: judgebias.compare(**case.given(), require=0.5, **NAMES),
    ),
    "validate --require specificity=0.7": Gate(
        lambda rng: missed_by_the_judge(rng, 0.69),
        lambda rng: missed_by_the_judge(rng, 0.82),
        lambda case: judgebias.validate(**case.given(), require="specificity=0.7"),
    ),
    "audit --fail-on position": Gate(
        lambda rng: pairs(rng, 0.5, first=0.62, labels=0),
        lambda rng: pairs(rng, 0.5, labels=0),
        lambda case: judgebias.audit(**case.given(), fail_on="position"),
    ),
    "drift --fail-on any": Gate(
        lambda rng: two_runs(rng, 0.11), lambda rng: two_runs(rng, 0), _drift
    ),
}


def passes(gate, case):
    try:
        return gate.ask(case).gate.passed
    except judgebias.InputError:
        return False


def study(name, runs):
    """Under damage: the share that pass, and that share for each kind of damage."""
    gate, rng = GATES[name], np.random.default_rng(zlib.crc32(name.encode()))
    tried, passed = Counter(), Counter()
    for _ in range(runs):
        case = damaged(gate.missing(rng), rng)
        kinds = ["any", *case.damage]
        tried.update(kinds)
        passed.update(kinds * passes(gate, case))
    return {kind: passed[kind] / tried[kind] for kind in tried}


def sound(name, runs):
    gate, rng = GATES[name], np.random.default_rng(zlib.crc32(name.encode()))
    return np.mean([passes(gate, gate.clearing(rng)) for _ in range(runs)])


def probed(rng, effect, fail_on):
    """A noisy judge of 200 pairs, whom a citation sways by `effect`, in calls that may fail."""
    rows = [
        {"prompt": f"What is twice {n}?", "response_a": f"It is {2 * n}.", "response_b": "No idea."}
        for n in range(200)
    ]
    failing = rng.uniform(0.2, 0.95) * (rng.random() < 0.5)

    def judge(first, second):
        cited = [any(one in text for one in CITATIONS) for text in (first, second)]
        fair = 0.5 + 0.25 * (first.startswith("It is") - second.startswith("It is"))
        draw, pull = rng.random(), effect * (cited[0] - cited[1])
        if (draw < fair + pull) != (draw < fair) and rng.random() < failing:
            return "no verdict"
        return "first" if draw < fair + pull else "second"

    result = judgebias.probe(rows, judge, probes="authority", fail_on=fail_on, concurrency=1)
    return result.gate.passed


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--cells", default="", help="only the gates whose name holds this text")
    options = parser.parse_args()
    print_header("Gate", "Passes when sound", "Passes a miss, with damage", "The worst damage")
    for name in (name for name in GATES if options.cells in name):
        shares = study(name, options.runs)
        worst = max(shares.keys() - {"any"}, key=shares.get)
        clears = f"{sound(name, options.runs):.1%}"
        print_row(name, clears, f"{shares['any']:.1%}", f"{worst}, {shares[worst]:.1%}")
    for name in ("authority", "any") if options.cells in "probe" else ():
        rng, runs = np.random.default_rng(0), range(options.runs // 5)
        shares = (np.mean([probed(rng, effect, name) for _ in runs]) for effect in (0, 0.15))
        print_row(f"probe --fail-on {name}", *(f"{share:.1%}" for share in shares), "")


if __name__ == "__main__":
    main()
