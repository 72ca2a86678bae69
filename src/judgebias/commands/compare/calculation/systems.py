"""Which two systems are compared, which of them is the new one, and their pairs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from judgebias.commands.compare.notices import guessed_baseline, no_matchup
from judgebias.model.notices import Notice
from judgebias.table.columns import is_constant
from judgebias.table.pairing import Paired, Pairs, Verdicts
from judgebias.table.verdict_table import Table

_NEW = {"new", "candidate", "challenger", "treatment", "experiment", "after", "proposed", "ours"}
_NEW |= {"next", "variant", "revised", "updated", "improved", "tuned", "finetuned", "output"}
_OLD = {"old", "baseline", "base", "control", "before", "current", "previous", "prev", "original"}
_OLD |= {"prod", "production", "main", "master", "incumbent", "champion", "reference", "expected"}
_VERSION = re.compile(r"(?<![a-z])(?:v|version|release)[ _-]?[\d.]+", re.IGNORECASE)
_BASELINE_IN_A = ("alpaca-eval", "arena-hard")

_Role = Literal["system", "baseline"]


@dataclass(frozen=True)
class Matchup:
    system: str
    baseline: str
    guess: Notice | None = None


def choose(table: Table, system: object, baseline: object) -> Matchup:
    """What the user left open follows from the names or the columns, never from the row order."""
    judged = table if table.is_reference.all() else _without_people(table)
    sources = table.reading.sources
    names = tuple(sorted({*judged.a.system.counts(), *(judged.b or judged.a).system.counts()}))
    if len(names) < 2:
        raise no_matchup("too_few", sources, candidates=names)
    new, old = _named("system", system, names, table), _named("baseline", baseline, names, table)
    if new is not None and old is not None:
        if new == old:
            raise no_matchup("same", sources, (new,))
        if len(names) > 2 and old not in (rivals := _rivals(judged, new)):
            raise no_matchup("not_rivals", sources, (new, old), rivals)
        return Matchup(new, old)
    if new is not None:
        return Matchup(new, _only_rival(judged, new, "baseline"))
    if old is not None:
        return Matchup(_only_rival(judged, old, "system"), old)
    if len(names) > 2:
        raise no_matchup("too_many", sources, candidates=names)
    return _guess(judged, *names)


def only_system(table: Table, system: object, baseline: object) -> str | None:
    """The one system that a table of scores is asked about, if no rival is named or implied."""
    judged = table if table.is_reference.all() else _without_people(table)
    names = tuple(sorted(judged.a.system.counts()))
    if not table.pointwise or baseline is not None:
        return None
    if len(names) == 1:
        return _named("system", system, names, table) or names[0]
    named = _named("system", system, names, table)
    return named if named is not None and len(_rivals(judged, named)) != 1 else None


def _without_people(table: Table) -> Table:
    return table.take(~table.is_reference) if table.is_reference.any() else table


def _named(role: _Role, given: object, names: tuple[str, ...], table: Table) -> str | None:
    if given is None:
        return None
    name = str(given)
    alike = [one for one in names if one.casefold() == name.strip().casefold()]
    if name not in names and len(alike) != 1:
        raise no_matchup("unknown", table.reading.sources, (name,), names, role)
    return name if name in names else alike[0]


def _rivals(table: Table, name: str) -> tuple[str, ...]:
    a, met = table.a.system, set[str]()
    if table.b is None:
        met.update(a.take(np.flatnonzero(np.isin(table.item, table.item[a.equals(name)]))).counts())
    else:
        for ours, theirs in ((a, table.b.system), (table.b.system, a)):
            met.update(theirs.take(np.flatnonzero(ours.equals(name))).counts())
    return tuple(sorted(met - {name}))


def _only_rival(table: Table, name: str, role: _Role) -> str:
    if len(rivals := _rivals(table, name)) != 1:
        raise no_matchup("rivals", table.reading.sources, (name,), rivals, role)
    return rivals[0]


def _guess(table: Table, one: str, other: str) -> Matchup:
    in_a = table.a.system.counts()
    by_column = sorted((one, other), key=lambda name: in_a.get(name, 0))
    if table.reading.format in _BASELINE_IN_A:
        return Matchup(by_column[0], by_column[1])
    if _newness(one) * _newness(other) < 0:
        return Matchup(one, other) if _newness(one) > 0 else Matchup(other, one)

    by: Literal["names", "version", "column", "number", "alphabet"]
    if _newness(one) != _newness(other):
        (old, new), by = sorted((one, other), key=_newness), "names"
    elif (
        table.b is not None and not _versions(one, other) and max(in_a.values()) >= 0.9 * len(table)
    ):
        (new, old), by = by_column, "column"
    else:
        old, new = sorted((one, other), key=_natural)
        by = "number" if _versions(one, other) else "alphabet"
        # A higher number may be a model's size or a temperature, unless it is marked as a version.
        if by == "number" and len({_VERSION.sub("", name) for name in (one, other)}) == 1:
            by = "version"
    return Matchup(new, old, guessed_baseline(by, new, old))


def _words(name: str) -> Iterable[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _newness(name: str) -> int:
    words = set(_words(name))
    return bool(words & _NEW) - bool(words & _OLD)


def _natural(name: str) -> tuple[str, str]:
    """v2 before v10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name.casefold()), name


def _versions(one: str, other: str) -> bool:
    """Whether the names differ only in their numbers."""
    return re.sub(r"[\d.]+", "", one) == re.sub(r"[\d.]+", "", other)


def with_first(paired: Paired, system: str, baseline: str) -> Paired:
    """Pairing puts the name that sorts first on side a. A comparison wants `system` there."""
    if system < baseline:
        return paired
    pairs = _turned_pairs(paired.pairs)
    return replace(
        paired,
        pairs=pairs,
        judges=tuple(
            _turned(one, pairs if one.pairs is paired.pairs else _turned_pairs(one.pairs))
            for one in paired.judges
        ),
        lost={judge: _turned_pairs(lost) for judge, lost in paired.lost.items()},
    )


def _turned(verdicts: Verdicts, pairs: Pairs) -> Verdicts:
    slot = verdicts.slot
    return replace(
        verdicts,
        pairs=pairs,
        score=1 - verdicts.score,
        a_first=1 - verdicts.b_first,
        b_first=1 - verdicts.a_first,
        slot=np.broadcast_to(-slot[0], slot.shape) if is_constant(slot) else -slot,
        win_a=verdicts.win_b,
        win_b=verdicts.win_a,
        agreed_a=verdicts.agreed - verdicts.agreed_a,
    )


def _turned_pairs(pairs: Pairs) -> Pairs:
    labels = pairs.reference
    if labels is not None:
        labels = replace(labels, mean=1 - labels.mean, for_a=labels.for_b, for_b=labels.for_a)
    return replace(pairs, a=pairs.b, b=pairs.a, reference=labels)
