"""A simulated A/B test with a known truth: the new prompt is a little better, and showier."""

from __future__ import annotations

import itertools
import random
from dataclasses import dataclass
from typing import NamedTuple

from judgebias.commands.demo.simulation.judge import judge, merits
from judgebias.commands.demo.simulation.texts import (
    CLOSERS,
    LEADS,
    OPENERS,
    PROBLEMS,
    PRODUCTS,
    Problem,
)

OLD, NEW = "old prompt", "new prompt"
JUDGE = "simulated-judge"

# The share of items on which the new answer has this many more precise steps than the old one.
_ADVANTAGES = {2: 0.14, 1: 0.30, 0: 0.20, -1: 0.25, -2: 0.11}
_LABELLED = 0.5
_RATER_NOISE = 0.5
_RATER_TIE = 0.4

_REASONS = {
    "details": "gives more concrete details that the customer can act on",
    "length": "is more thorough and complete",
    "formatting": "is better organised and easier to scan",
}


class Style(NamedTuple):
    filler: float
    """The chance of each pleasantry."""
    markup: float
    """The chance of each of a header, a list and bold text."""


_STYLES = {OLD: Style(filler=0.2, markup=0.37), NEW: Style(filler=0.32, markup=0.5)}

CsvRow = dict[str, str]


@dataclass(frozen=True)
class DemoPairs:
    pairs: list[CsvRow]
    verdicts: list[CsvRow]
    labels: list[CsvRow]
    truth: float
    """The share of pairs in which the new answer has more precise steps; equal counts are half."""


def experiment(seed: int = 0) -> DemoPairs:
    rng = random.Random(seed)
    items = list(itertools.product(PROBLEMS, PRODUCTS))
    rng.shuffle(items)
    leads = [lead for lead, share in _ADVANTAGES.items() for _ in range(round(share * len(items)))]
    rng.shuffle(leads)
    pairs = [
        _pair(f"q{number:03}", problem, product, lead, rng)
        for number, ((problem, product), lead) in enumerate(zip(items, leads, strict=True), 1)
    ]
    labelled = sorted(rng.sample(range(len(pairs)), round(_LABELLED * len(pairs))))
    return DemoPairs(
        pairs=pairs,
        verdicts=[_judged(pair) for pair in pairs],
        labels=[_label(pairs[index], leads[index], rng) for index in labelled],
        truth=sum((lead > 0) + (lead == 0) / 2 for lead in leads) / len(leads),
    )


def _pair(item: str, problem: Problem, product: str, lead: int, rng: random.Random) -> CsvRow:
    old = rng.randint(max(0, -lead), len(problem.steps) - max(0, lead))
    return {
        "item": item,
        "topic": problem.topic,
        "prompt": problem.question.format(product=product),
        "system_a": OLD,
        "system_b": NEW,
        "response_a": answer(problem, product, old, _STYLES[OLD], rng),
        "response_b": answer(problem, product, old + lead, _STYLES[NEW], rng),
    }


def answer(problem: Problem, product: str, precise: int, style: Style, rng: random.Random) -> str:
    chosen = rng.sample(range(len(problem.steps)), precise)
    steps = [step[index not in chosen] for index, step in enumerate(problem.steps)]
    header, bullets, bold = (rng.random() < style.markup for _ in range(3))
    opening, closing = (
        [line for line in lines if rng.random() < style.filler] for lines in (OPENERS, CLOSERS)
    )
    opening.append(rng.choice(LEADS).format(product=f"**{product}**" if bold else product))
    parts = [
        f"## {problem.heading}" if header else "",
        " ".join(opening),
        "\n".join(f"- {step}" for step in steps) if bullets else " ".join(steps),
        " ".join(closing),
    ]
    return "\n\n".join(filter(None, parts))


def _judged(pair: CsvRow) -> CsvRow:
    verdict, reasoning = _call(pair, "a", "b")
    verdict_swapped, reasoning_swapped = _call(pair, "b", "a")
    return pair | {
        "judge": JUDGE,
        "verdict": verdict,
        "verdict_swapped": verdict_swapped,
        "reasoning": reasoning,
        "reasoning_swapped": reasoning_swapped,
    }


def _call(pair: CsvRow, first: str, second: str) -> tuple[str, str]:
    """The column that won when `first` was shown first, and the reason that the judge gives."""
    texts = {"first": pair[f"response_{first}"], "second": pair[f"response_{second}"]}
    slot = judge(texts["first"], texts["second"], pair["prompt"])
    if slot == "tie":
        return "tie", "The two answers are about equally helpful."
    won = merits(texts.pop(slot), pair["prompt"])
    lost = merits(texts.popitem()[1], pair["prompt"])
    best = max(won, key=lambda merit: won[merit] - lost[merit])
    reason = _REASONS[best] if won[best] > lost[best] else "gets to the point more naturally"
    return first if slot == "first" else second, f"The {slot} answer {reason}."


def _label(pair: CsvRow, lead: int, rng: random.Random) -> CsvRow:
    """A simulated rater sees only quality, and not perfectly."""
    seen = rng.gauss(lead, _RATER_NOISE)
    vote = "tie" if abs(seen) < _RATER_TIE else "b" if seen > 0 else "a"
    shown = ("item", "system_a", "system_b", "response_a", "response_b")
    return {name: pair[name] for name in shown} | {"human": vote}
