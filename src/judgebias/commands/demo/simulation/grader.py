"""A simulated grader with a known truth: it passes vague answers, above all the long ones."""

from __future__ import annotations

import itertools
import random
from dataclasses import dataclass

from judgebias.commands.demo.simulation.experiment import CsvRow, Style, answer
from judgebias.commands.demo.simulation.texts import PROBLEMS, PRODUCTS

SYSTEM, GRADER = "support bot", "simulated-grader"

_GOOD = 0.65
_LABELS = 150
_LONG = 380
# The chance of a pass for a good answer, and for a vague one that is short or long.
_PASSES_GOOD, _PASSES_SHORT, _PASSES_LONG = 0.97, 0.12, 0.85


@dataclass(frozen=True)
class DemoGrades:
    rows: list[CsvRow]
    truth: float
    """The share of answers in which all steps but one at most are precise."""


def grading(seed: int = 0) -> DemoGrades:
    rng = random.Random(seed)
    items = list(itertools.product(PROBLEMS, PRODUCTS))
    rng.shuffle(items)
    good = set(rng.sample(range(len(items)), round(_GOOD * len(items))))
    labelled = set(rng.sample(range(len(items)), _LABELS))
    rows = []
    for number, (problem, product) in enumerate(items):
        steps, is_good = len(problem.steps), number in good
        precise = rng.randint(steps - 1, steps) if is_good else rng.randint(0, 1)
        response = answer(problem, product, precise, Style(filler=0.3, markup=0.2), rng)
        if_bad = _PASSES_LONG if len(response) > _LONG else _PASSES_SHORT
        passes = rng.random() < (_PASSES_GOOD if is_good else if_bad)
        rows.append(
            {
                "item": f"q{number + 1:03}",
                "topic": problem.topic,
                "prompt": problem.question.format(product=product),
                "system": SYSTEM,
                "response": response,
                "judge": GRADER,
                "score": word(passes),
                "reasoning": "The answer is friendly and covers each step."
                if passes
                else "The customer could not act on these steps.",
                "human": word(is_good) if number in labelled else "",
            }
        )
    return DemoGrades(rows, len(good) / len(items))


def word(passes: bool) -> str:
    return "pass" if passes else "fail"
