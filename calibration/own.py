"""Does the `compare` command that `audit` prints for a self-preference give an honest rate?

    python -m calibration.own --runs 500

Each run audits one labelled table, and takes its offset and limit to a second table of the judge's
own system against a rival. The truth is the same judge's win rate there without its favour.
"""

import argparse
import zlib
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.harness import print_header, print_row
from calibration.audit import MANY, PEOPLE
from calibration.context import OWN
from judgebias.commands.audit.calculation import audit_tables
from judgebias.commands.compare.calculation import Settings, compare
from judgebias.table.pairing import pair_up
from simulators.verdicts import World, draw, judge

FIELD = replace(MANY, items=80)
DUEL = World(items=800, quality={"gpt-4": 0.5, "llama-2": 0.0})


@dataclass(frozen=True)
class Cell:
    name: str
    audited: World
    lead: float
    """The own system's real lead in the second table."""
    pairs: int


CELLS = (
    Cell("equal systems, 300 pairs", FIELD, 0.0, 300),
    Cell("equal systems, 2,000 pairs", FIELD, 0.0, 2000),
    Cell("equal systems, large audit", replace(FIELD, items=400), 0.0, 2000),
    Cell("equal systems, audit of two systems", DUEL, 0.0, 2000),
    Cell("own system a little better", FIELD, 0.5, 2000),
    Cell("own system far better", FIELD, 2.5, 300),
    Cell("own system worse", FIELD, -1.0, 300),
)


def study(cell, runs, truth_pairs=1_000_000):
    """The true rate; and coverage and the share of `better`, without and with the limit."""
    rng = np.random.default_rng(zlib.crc32(cell.name.encode()))
    rivals = World(items=cell.pairs, quality={"gpt-4": cell.lead, "llama-2": 0.0})
    unbiased = judge(draw(replace(rivals, items=truth_pairs), rng), [replace(OWN, favours={})], rng)
    truth = float(pair_up(unbiased).judges[0].score.mean())
    counts = Counter()
    for _ in range(runs):
        audit = audit_tables(
            [judge(draw(cell.audited, rng), [OWN], rng, people=PEOPLE)], brief=True
        )
        (found,) = (finding for finding in audit.findings if finding.name == "self_preference")
        table = judge(draw(rivals, rng), [OWN], rng)
        exact = Settings(system="gpt-4", baseline="llama-2", own_offset=found.estimate)
        limited = replace(exact, own_limit=found.details["own_limit"])
        for name, settings in (("offset alone", exact), ("with the limit", limited)):
            result = compare(table, None, settings)
            (step,) = (step for step in result.steps if step.name == "self_corrected")
            counts[name, "coverage"] += step.ci[0] <= truth <= step.ci[1]
            counts[name, "better"] += result.decision == "better"
    return truth, {key: count / runs for key, count in counts.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=500)
    runs = parser.parse_args().runs
    print_header(
        "Cell", "True rate", "Offset alone: coverage", "better", "With limit: coverage", "better"
    )
    for cell in CELLS:
        truth, shares = study(cell, runs)
        print_row(cell.name, *(f"{100 * share:.1f}" for share in (truth, *shares.values())))


if __name__ == "__main__":
    main()
