"""Each judge's verdicts beside a second opinion, with what is to be held equal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from judgebias.commands.discover.calculation.terms import ITEMS_A_PATTERN
from judgebias.commands.discover.notices import Unused, no_texts, opinion_unused, too_few_items
from judgebias.evidence import Graded, grade, of_verdicts
from judgebias.evidence.compared import matrix, units_of
from judgebias.model.findings import SecondOpinion, Units
from judgebias.model.notices import Notice
from judgebias.model.results import CallCount
from judgebias.model.vocabulary import FEATURES
from judgebias.stats.correlation import centred
from judgebias.stats.scan import PatternScan
from judgebias.table.columns import Bools, Floats, Keys
from judgebias.table.pairing import pair_up
from judgebias.table.pairing.keys import group, mix, name_keys
from judgebias.table.pairing.records import count_items, on_all
from judgebias.table.pairing.subsets import judges_and_people, keeping
from judgebias.table.verdict_table import Side, Table

_ITEMS_TO_SEARCH = 2 * ITEMS_A_PATTERN
_REPEATED_VOTES = 100
_MOST_SYSTEMS = 100
_ROWS_A_KNOT = 50
_MOST_KNOTS = 8


@dataclass(frozen=True)
class Log:
    """The rows of one judge that are searched."""

    graded: Graded
    against: SecondOpinion | None
    second: Floats | None
    """People's grades or the other judges', as they gave them."""
    units: Units
    scan: PatternScan


@dataclass(frozen=True)
class Logs:
    table: Table
    judges: list[Log]
    calls: CallCount
    notices: tuple[Notice, ...]

    def origins(self) -> list[int]:
        searched = (self.table.origin[log.graded.row].tolist() for log in self.judges)
        return sorted({origin for origins in searched for origin in origins})

    def keys(self, graded: Graded, side: Side) -> Keys:
        """What tells one response from another."""
        asked = self.table.item[graded.row], self.table.turn[graded.row]
        return mix(*asked, name_keys(side.system), side.text)


def sides_of(graded: Graded) -> list[Side]:
    return [graded.side] if graded.other is None else [graded.side, graded.other]


def logs_of(table: Table, reference: Table | None, spare: int = 0) -> Logs:
    """`spare` items, but a fifth at most, are kept from the search for an experiment."""
    has_text = (table.a.text != 0) | (table.b is not None and table.b.text != 0)
    if not has_text.any():
        raise no_texts()
    table = keeping(table, has_text | table.is_reference, "no response text")
    if table.pointwise:
        read = grade(table, reference)
        table, judges, calls, notices = read.table, read.judges, read.calls, [*read.notices]
        slots: list[Floats] = [np.zeros(len(one)) for one in judges]
    else:
        paired = pair_up(table, reference)
        table = judges_and_people(table, None)[0]
        judges, calls, notices = of_verdicts(paired, table), paired.calls, [*paired.notices]
        slots = [
            on_all(one.column, one, paired.pairs)[graded.index]
            for one, graded in zip(paired.judges, judges, strict=True)
        ]
    spared = _spared(table, judges, spare)
    logs = []
    unused: dict[tuple[SecondOpinion, Unused], list[str]] = defaultdict(list)
    for graded, slot in zip(judges, slots, strict=True):
        usable = ~np.isnan(graded.score) & ~spared[graded.cluster]
        if (items := count_items(graded.cluster, usable)) < _ITEMS_TO_SEARCH:
            notices.append(too_few_items(graded.judge, items, _ITEMS_TO_SEARCH))
            continue
        for against, second in _opinions(graded, judges):
            rows = usable & ~np.isnan(second)
            if count_items(graded.cluster, rows) < _ITEMS_TO_SEARCH:
                # Even an empty entry fixes the order of the notices.
                unused[against, "too_few"] += [graded.judge] if rows.any() else []
            elif (log := _log(graded, slot, rows, against, second)).scan.covary():
                break
            else:
                unused[against, "unrelated"].append(graded.judge)
        else:
            log = _log(graded, slot, usable, None, None)
        logs.append(log)
    notices += [opinion_unused(names, *why) for why, names in unused.items() if names]
    return Logs(table, logs, calls, tuple(notices))


def _spared(table: Table, judges: list[Graded], spare: int) -> Bools:
    """By cluster. Those without a label go first, since the search would not have used them."""
    items = max((one.clusters for one in judges), default=0)
    key, labelled = np.zeros(items, np.uint64), np.zeros(items, bool)
    for one in judges:
        np.maximum.at(key, one.cluster, mix(table.item[one.row]))
        labelled[one.cluster[~np.isnan(one.label)]] = True
    return np.isin(np.arange(items), np.lexsort((key, labelled))[: min(spare, items // 5)])


def _opinions(graded: Graded, judges: list[Graded]) -> Iterator[tuple[SecondOpinion, Floats]]:
    yield "reference", graded.label
    total, votes = np.zeros((2, max(int(one.index.max(initial=0)) for one in judges) + 1))
    for other in judges:
        if other is not graded:
            total[other.index] += np.nan_to_num(other.score)
            votes[other.index] += ~np.isnan(other.score)
    yield "other judges", (total / np.where(votes > 0, votes, np.nan))[graded.index]


def _log(
    graded: Graded, slot: Floats, rows: Bools, against: SecondOpinion | None, second: Floats | None
) -> Log:
    graded, paired = graded.take(rows), graded.other is not None
    units = Units() if paired else units_of(graded.grades)
    values = (graded.score - units.bounds[0]) / (units.span or 1) - 0.5
    controls = matrix([slot[rows], *_controls(graded)], len(graded))
    scan = PatternScan(
        values, None, controls, group(graded.cluster)[0], paired, against == "other judges"
    )
    if second is not None:
        second = second[rows]
        middle = 0.5 if paired else second.mean()
        span = np.ptp(second) or 1
        noise = _disagreement(graded) / span**2 if against == "reference" else np.inf
        scan = replace(scan, second=(second - middle) / span, noise=float(noise))
    return Log(graded, against, second, units, scan)


def _disagreement(graded: Graded) -> float:
    """The variance of one rater's vote; infinite unless enough of these rows have several."""
    if graded.reference is None or (ballots := graded.reference.ballots) is None:
        return np.inf
    own = np.isin(ballots.index, graded.index)
    codes, first = group(ballots.index[own])
    if (repeats := len(codes) - len(first)) < _REPEATED_VOTES:
        return np.inf
    return float((centred(ballots.value[own], codes) ** 2).sum() / repeats)


def _controls(graded: Graded) -> Iterator[Floats]:
    """Length in many shapes, formatting and the system. A pair has a's less b's."""
    sides = sides_of(graded)

    def net(each: Floats) -> Floats:
        return np.asarray(each[0] - each[1:].sum(axis=0))

    for name, feature in FEATURES.items():
        if (name == "length" or feature.is_formatting) and name in graded.side.features:
            counts = np.nan_to_num(np.array([side.features[name] for side in sides], np.float64))
            yield from (net(np.log1p(counts.clip(0))), np.sign(net(counts)))
            if name == "length":
                gap = net(counts)
                knots = min(len(gap) // _ROWS_A_KNOT, _MOST_KNOTS)
                for knot in np.quantile(np.abs(gap), np.arange(1, knots + 1) / (knots + 1)):
                    yield np.clip(gap / max(knot, 1), -1, 1)
    codes = np.array([side.system.codes for side in sides])
    for system in np.argsort(-np.bincount(codes.ravel()), kind="stable")[:_MOST_SYSTEMS]:
        yield net((codes == system).astype(np.float64))
    if len(sides) == 1:
        yield np.ones(len(graded))
