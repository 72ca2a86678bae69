"""`human_calibrated` on real votes: MT-Bench, each system against the other five as one baseline.

    python -m calibration.compare_mt_bench FOLDER --draws 200

FOLDER holds the two Parquet files of lmsys/mt_bench_human_judgments. A draw keeps the people's
votes on 200 random pairs. The target is their mean over all of the pairs that they labelled.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from judgebias.commands.compare.calculation import Settings, compare
from judgebias.table.columns import Labels
from judgebias.table.pairing import between
from judgebias.table.pairing.keys import group, mix, name_keys
from judgebias.table.verdict_table import Side, Table
from judgebias.workflow.loading import load

LABELS = 200
REST = "the rest"


@dataclass(frozen=True)
class Row:
    system: str
    people: float
    coverage: float
    width: float
    width_alone: float
    refused: float
    """The share of draws that did not pass as a random sample."""


def rows(folder: Path, draws: int) -> Iterator[Row]:
    [judged_file], [votes_file] = (folder.rglob(f"{name}*.parquet") for name in ("gpt4", "human"))
    loaded = load(judged_file, reference=votes_file)
    rng = np.random.default_rng(0)
    for system in loaded.reference.a.system.names:
        judged, votes = (_against_rest(x, system) for x in (loaded.single(), loaded.reference))
        votes = votes.take(np.isin(mix(votes.item, votes.turn), mix(judged.item, judged.turn)))
        pair, each = group(mix(votes.item, votes.turn))
        won = np.where(votes.a.system.equals(system), votes.call.value, 1 - votes.call.value)
        people = float(np.mean(np.bincount(pair, won) / np.bincount(pair)))
        found = []
        for _ in range(draws):
            kept = votes.take(np.isin(pair, rng.permutation(len(each))[:LABELS]))
            step = compare(judged, kept, Settings(system=system, baseline=REST)).steps[-1]
            (low, high), alone = step.ci, step.details["labels_alone"].ci
            refused = not step.details["random_sample"]
            found.append((low <= people <= high, high - low, alone[1] - alone[0], refused))
        yield Row(system, people, *map(float, np.mean(found, axis=0)))


def _against_rest(table: Table, system: str) -> Table:
    def renamed(side: Side) -> Side:
        names = np.where(side.system.equals(system), system, REST)
        return replace(side, system=Labels.of(names.tolist()))

    # The rival's name moves into the turn, so that item and turn still name one pair.
    turn = mix(table.turn, name_keys(table.a.system) + name_keys(table.b.system))
    return between(
        replace(table, turn=turn, a=renamed(table.a), b=renamed(table.b)), (system, REST)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="`human_calibrated` on MT-Bench.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--draws", type=int, default=200)
    options = parser.parse_args()
    print("| System | People | Coverage | Width | Labels alone | Not taken as random |")
    print("|---|" + "--:|" * 5)
    for row in rows(options.folder, options.draws):
        name, *figures = vars(row).values()
        print(f"| {name} | {' | '.join(f'{100 * value:.1f}' for value in figures)} |", flush=True)


if __name__ == "__main__":
    main()
