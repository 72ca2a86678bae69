from dataclasses import replace

import numpy as np
import pytest

from judgebias.commands.compare.calculation import Settings, compare
from simulators.verdicts import Grader, World, draw, judge


@pytest.fixture
def rows():
    """Rows from counts of (verdict, verdict_swapped), with `new` in column a.

    Lengths overlap, and have nothing to do with the verdicts.
    """

    def build(counts, **columns):
        verdicts = [verdict for verdict, count in counts.items() for _ in range(count)]
        return [
            {
                "item": f"q{number}",
                "system_a": "new",
                "system_b": "old",
                "len_a": 500 + (40, -40, 200, -200, 0)[number % 5],
                "len_b": 500,
                **dict(
                    zip(
                        ("verdict", "verdict_swapped"),
                        np.atleast_1d(verdict).tolist(),
                        strict=False,
                    )
                ),
                **{name: v(number) if callable(v) else v for name, v in columns.items()},
            }
            for number, verdict in enumerate(verdicts)
        ]

    return build


@pytest.fixture
def simulated():
    """A table of the simulator's. `lead` is how much better `new` really is, in log-odds."""

    def build(lead=0.0, graders=None, seed=0, world=None, **judging):
        rng = np.random.default_rng(seed)
        world = World(**{"items": 400, "quality": {"new": lead, "old": 0.0}, **(world or {})})
        return judge(draw(world, rng), graders or [Grader(sharpness=2)], rng, **judging)

    return build


@pytest.fixture
def run():
    def compared(table, human=None, **settings):
        table = table if human is None else replace(table, human=human)
        return compare(table, None, Settings(**{"system": "new", "baseline": "old", **settings}))

    return compared


@pytest.fixture
def steps():
    return lambda result: {step.name: step for step in result.steps}


@pytest.fixture
def doubts():
    """The tipping point of each doubt, by its cause."""
    return lambda result: {doubt.cause: doubt.tipping_point for doubt in result.doubts}
