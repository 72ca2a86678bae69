"""Two runs as one table with two judges, so that pairing lines up their verdicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from judgebias.commands.drift import notices
from judgebias.model.notices import Notice
from judgebias.table.columns import Bools, Labels, constant
from judgebias.table.pairing.keys import group, mix, occurrence
from judgebias.table.pairing.subsets import for_every_judge
from judgebias.table.verdict_table import TUNED, Side, Table

RUNS = ("before", "after")

# More repeats than this add little to what is known of the judge's noise.
_MOST_REPEATS = 4


@dataclass(frozen=True)
class Runs:
    """One judge's, on one metric."""

    judge: str
    table: Table
    """Its judges are RUNS."""
    reference: Table | None

    def with_repeats(self) -> Table:
        """Where there are repeats, each is a judge of its own too, such as "after 0"."""
        rows = self.table.take(~self.table.is_reference)
        is_after = rows.judge.equals(RUNS[1])
        task = mix(rows.item, rows.turn, is_after.view(np.uint8))
        codes, first = group(mix(task, rows.repeat))
        order = np.argsort(rows.repeat[first], kind="stable")
        number = np.empty(len(first), np.int32)
        number[order] = occurrence(task[first[order]])
        if not number.any():
            return self.table
        names = tuple(f"{name} {repeat}" for name in RUNS[::-1] for repeat in range(_MOST_REPEATS))
        judge = Labels(number[codes] + _MOST_REPEATS * ~is_after, names)
        apart = replace(rows, judge=judge).take(number[codes] < _MOST_REPEATS)
        return Table.concatenate([self.table, apart])


@dataclass
class Matching:
    runs: list[Runs] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """Calls that are in none of `runs`, by reason."""
    notices: list[Notice] = field(default_factory=list)


def matched(
    before: Sequence[Table], after: Sequence[Table], references: Sequence[Table | None]
) -> Matching:
    """Metrics and judges go by name, but a sole judge is set against the other sole judge."""
    old, new = ({_metric(table): table for table in tables} for tables in (before, after))
    if len(old) == len(new) == 1 and not (before[0].reading.metric and after[0].reading.metric):
        new = {_metric(before[0]): after[0]}
    if not old.keys() & new.keys():
        raise notices.no_shared_metric(old, new)
    found, alone = Matching(), sorted(old.keys() ^ new.keys())
    for (metric, table), reference in zip(old.items(), references, strict=True):
        if metric not in new:
            continue
        judges = [_judges(one) for one in (table, new[metric])]
        couples = _couples(*judges)
        alone += sorted({*judges[0], *judges[1]} - {name for both in couples for name in both})
        for first, second in couples:
            name = first if first == second else f"{first} to {second}"
            name = f"{name} ({metric})" if len(old) > 1 else name
            joined = for_every_judge(_joined(table, new[metric], first, second))
            found.runs.append(Runs(name, joined, reference))
    for table in (*before, *after):
        found.left_out.update(table.reading.excluded)
    unmatched = sum(map(_calls, [*before, *after])) - sum(_calls(one.table) for one in found.runs)
    found.left_out["not in both runs"] += unmatched
    if alone:
        found.notices.append(notices.in_one_run(dict.fromkeys(alone)))
    return found


def _metric(table: Table) -> str:
    return table.reading.metric or ("scores" if table.pointwise else "pairs")


def _judges(table: Table) -> list[str]:
    return list(table.judge.take(np.flatnonzero(~_people(table))).counts())


def _people(table: Table) -> Bools:
    return table.is_reference & ~table.is_reference.all()


def _calls(table: Table) -> int:
    return sum(int((call.made() & ~_people(table)).sum()) for call in (table.call, table.swapped))


def _couples(old: Collection[str], new: Collection[str]) -> list[tuple[str, str]]:
    if len(old) == len(new) == 1:
        return list(zip(old, new, strict=True))
    if not (shared := [(name, name) for name in old if name in new]):
        raise notices.no_shared_judge(old, new)
    return shared


def _joined(before: Table, after: Table, *judges: str) -> Table:
    if before.pointwise != after.pointwise:
        raise notices.different_kinds()
    if before.reading.scale.lower_is_better != after.reading.scale.lower_is_better:
        raise notices.different_directions()
    parts = []
    for name, judge, table in zip(RUNS, judges, (before, after), strict=True):
        rows = table.take(table.judge.equals(judge) & ~_people(table))
        no_one = constant(False, len(rows), np.bool_)
        parts.append(replace(rows, judge=Labels.all(name, len(rows)), is_reference=no_one))
    if before.pointwise and all(len(part.a.system.counts()) == 1 for part in parts):
        # A harness names a run's one system after the run.
        system = Labels.all(parts[0].a.system[0], len(parts[1]))
        parts[1] = replace(parts[1], a=replace(parts[1].a, system=system))
    # Both runs may hold the same labels, which count once.
    if labelled := [table for table in (before, after) if _people(table).any()]:
        parts.append(labelled[0].take(_people(labelled[0])))
    sides = [side for run in (before, after) for side in (run.a, run.b) if side is not None]
    features = set.intersection(*(set(side.features) for side in sides))
    texts = bool(before.a.text.any() and after.a.text.any())

    def common(side: Side) -> Side:
        """Responses are told apart by what both runs know of them."""
        text = side.text if texts else constant(0, len(side.text), np.uint64)
        tuned = {name: marks for name, marks in side.extras.items() if name == TUNED}
        return Side(side.system, text, {name: side.features[name] for name in features}, tuned)

    table = Table.concatenate([replace(t, a=common(t.a), b=t.b and common(t.b)) for t in parts])
    passes = before.reading.scale.pass_fail and after.reading.scale.pass_fail
    scale = replace(table.reading.scale, pass_fail=passes)
    return replace(table, reading=replace(table.reading, excluded={}, scale=scale))
