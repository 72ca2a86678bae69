"""How often `compare` names the winner that people see, without their labels.

    python -m calibration.compare_real FOLDER

FOLDER holds vicuna80/verdicts.parquet and mt_bench/{gpt4_pair,human}.parquet. A comparison is one
judge and two systems. People see a winner where their win rate, with each pair counted once, is
over two standard errors from 50%.
"""

import argparse
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np

from benchmarks.harness import print_header, print_row
from judgebias.commands.compare.calculation import Settings, compare
from judgebias.stats.clustered import mean_interval
from judgebias.table.pairing import between, pair_up
from judgebias.workflow.loading import load

COLUMNS = ("Comparisons", "Lead right", "Lead wrong", "Decided right", "Decided wrong")


def sources(folder):
    """Each judge's verdicts alone, with the people's votes."""
    table = load(folder / "vicuna80" / "verdicts.parquet").single()
    for judge in table.judge.take(np.flatnonzero(~table.is_reference)).counts():
        yield (
            f"vicuna80, {judge}",
            table.take(table.judge.equals(judge)),
            table.take(table.is_reference),
        )
    bench = folder / "mt_bench"
    loaded = load(bench / "gpt4_pair.parquet", reference=bench / "human.parquet")
    yield "MT-Bench, gpt-4", loaded.single(), loaded.reference


def tallies(folder):
    for name, judged, votes in sources(folder):
        tally = Counter()
        for systems in combinations(
            sorted({*judged.a.system.counts(), *judged.b.system.counts()}), 2
        ):
            pairs = pair_up(between(judged, systems), between(votes, systems)).pairs
            if pairs.reference is None:
                continue
            labelled = pairs.reference.votes > 0
            people = mean_interval(pairs.reference.mean[labelled], pairs.cluster[labelled])
            if abs(people.estimate - 0.5) <= 2 * people.se:
                continue
            winner, loser = systems if people.estimate > 0.5 else systems[::-1]
            result = compare(judged, None, Settings(system=winner, baseline=loser))
            outcomes = (
                True,
                result.lead == "system",
                result.lead == "baseline",
                result.decision == "better",
                result.decision == "worse",
            )
            tally.update(dict(zip(COLUMNS, map(int, outcomes), strict=True)))
        yield name, tally


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    found = dict(tallies(parser.parse_args().folder))
    print_header("Judge", *COLUMNS)
    for name, tally in {**found, "All": sum(found.values(), Counter())}.items():
        print_row(name, *(str(tally[column]) for column in COLUMNS))


if __name__ == "__main__":
    main()
