"""Simulated production traces: the judge turns lenient, and later the product falls unseen."""

from __future__ import annotations

import random
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from judgebias.commands.demo.simulation.experiment import CsvRow
from judgebias.commands.demo.simulation.grader import word
from judgebias.commands.demo.simulation.texts import PROBLEMS, PRODUCTS


class World(NamedTuple):
    rate: float
    passes_good: float
    passes_bad: float


LENIENT_WEEK, FALLING_WEEK = 4, 8  # Counted from 0.
# The judge passes 76% of the traffic in the first, and 91% in both of the others.
WORLDS = {
    0: World(0.86, 0.86, 0.15),
    LENIENT_WEEK: World(0.86, 0.98, 0.48),
    FALLING_WEEK: World(0.68, 0.98, 0.76),
}

_START, _DAYS = datetime(2025, 9, 1, tzinfo=UTC), 11 * 7 + 2
_SESSIONS, _LABELS = 50, 30
# One in so many sessions is kept: more of those with a complaint, which the bad ones often get.
_WEIGHT, _WITH_COMPLAINT, _COMPLAINS = 20, 5, 0.3


def traces(seed: int = 0) -> dict[str, list[CsvRow]]:
    """The rows of each day. The last week is not over."""
    rng = random.Random(seed)
    return {f"{_START + timedelta(day):%Y-%m-%d}": _day(day, rng) for day in range(_DAYS)}


def _day(day: int, rng: random.Random) -> list[CsvRow]:
    world = WORLDS[max(week for week in WORLDS if week <= day // 7)]
    rows = []
    for number, minute in enumerate(sorted(rng.sample(range(23 * 60), _SESSIONS))):
        turns, weight = _kept_session(world, rng)
        problem, product = rng.choice(PROBLEMS), rng.choice(PRODUCTS)
        for turn, (is_good, (precise, vague)) in enumerate(zip(turns, problem.steps, strict=False)):
            passes = rng.random() < (world.passes_good if is_good else world.passes_bad)
            rows.append(
                {
                    "timestamp": (_START + timedelta(day, minutes=minute + turn)).isoformat(),
                    "item": f"t{day:02}{number:02}{turn}",
                    "session_id": f"s{day:02}{number:02}",
                    "sample_weight": str(weight),
                    "prompt": "And then?" if turn else problem.question.format(product=product),
                    "response": precise if is_good else vague,
                    "score": word(passes),
                    "human": word(is_good),
                }
            )
    for row in rng.sample(rows, len(rows) - _LABELS):
        row["human"] = ""
    return rows


def _kept_session(world: World, rng: random.Random) -> tuple[list[bool], int]:
    """Whether each turn is good, which half of the time is as the first, and its weight."""
    while True:
        first = rng.random() < world.rate
        later = range(rng.randint(0, 2))
        turns = [
            first,
            *(first if rng.random() < 0.5 else rng.random() < world.rate for _ in later),
        ]
        weight = _WITH_COMPLAINT if not all(turns) and rng.random() < _COMPLAINS else _WEIGHT
        if rng.random() < _WITH_COMPLAINT / weight:
            return turns, weight
