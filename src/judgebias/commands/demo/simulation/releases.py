"""Ten simulated releases on one test set, with one planted regression."""

from __future__ import annotations

import random
from statistics import NormalDist

from judgebias.commands.demo.simulation.experiment import CsvRow
from judgebias.commands.demo.simulation.grader import word

RATES = {"correctness": 0.88, "groundedness": 0.9, "tone": 0.94}
REGRESSION, CRITERION, FALL = 7, "groundedness", 0.18

_RELEASES, _ITEMS, _LABELS = 10, 300, 120
_OF_THE_ITEM, _OF_THE_RUN = 0.96, 0.28  # Most items fare alike from run to run.
_PASSES_GOOD, _PASSES_BAD = 0.99, 0.2


def releases(seed: int = 0) -> dict[str, list[CsvRow]]:
    """The rows of each release."""
    rng = random.Random(seed)
    hardness = {name: [rng.gauss() for _ in range(_ITEMS)] for name in RATES}
    return {f"v{n}": _release(n, hardness, rng) for n in range(1, _RELEASES + 1)}


def _release(number: int, hardness: dict[str, list[float]], rng: random.Random) -> list[CsvRow]:
    labelled = set(rng.sample(range(_ITEMS), _LABELS))
    rows = []
    for name, rate in RATES.items():
        skill = NormalDist().inv_cdf(rate - FALL * (name == CRITERION and number >= REGRESSION))
        for item, hard in enumerate(hardness[name]):
            is_good = _OF_THE_ITEM * hard + _OF_THE_RUN * rng.gauss() < skill
            rows.append(
                {
                    "release": f"v{number}",
                    "item": f"q{item + 1:03}",
                    "metric": name,
                    "score": word(rng.random() < (_PASSES_GOOD if is_good else _PASSES_BAD)),
                    "human": word(is_good) if item in labelled else "",
                }
            )
    return rows
