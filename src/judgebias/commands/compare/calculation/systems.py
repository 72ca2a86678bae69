"""Which two systems are compared, which of them is the new one, and their pairs."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np

from judgebias.commands.compare import notices
from judgebias.model.notices import Notice
from judgebias.model.periods import natural
from judgebias.table.columns import is_constant
from judgebias.table.pairing import Paired, Pairs, Verdicts
from judgebias.table.verdict_table import Table

_NEW = {"new", "candidate", "challenger", "treatment", "experiment", "after", "proposed", "ours"}
_NEW |= {"next", "variant", "revised", "updated", "improved", "tuned", "finetuned", "output"}
_OLD = {"old", "baseline", "base", "control", "before", "current", "previous", "prev", "original"}
_OLD |= {"prod", "production", "main", "master", "incumbent", "champion", "reference", "expected"}
_VERSION = re.compile(r"(?<![a-z])(?:v|version|release)[ _-]?[\d.]+", re.IGNORECASE)
_BASELINE_IN_A = ("alpaca-eval", "arena-hard")


@dataclass(frozen=True)
class Matchup:
    system: str
    baseline: str
    guess: Notice | None = None


def choose(table: Table, system: object, baseline: object, *, unpaired: bool = False) -> Matchup:
    """What the user left open follows from the names or the columns, never from the row order."""
    judged = _judges_rows(table)
    sources = table.reading.sources
    names = tuple(sorted({*judged.a.system.counts(), *(judged.b or judged.a).system.counts()}))
    if len(names) < 2:
        raise notices.too_few_systems(sources, names)
    new, old = _named("system", system, names, table), _named("baseline", baseline, names, table)

    def rivals(name: str) -> tuple[str, ...]:
        return tuple(one for one in names if one != name) if unpaired else _rivals(judged, name)

    def only_rival(name: str, role: notices.Role) -> str:
        if len(met := rivals(name)) != 1:
            raise notices.no_sole_rival(sources, role, name, met, scores=table.pointwise)
        return met[0]

    if new is not None and old is not None:
        if new == old:
            raise notices.same_system(new)
        if len(names) > 2 and old not in rivals(new):
            raise notices.not_rivals(sources, new, old, rivals(new), scores=table.pointwise)
        return Matchup(new, old)
    if new is not None:
        return Matchup(new, only_rival(new, "baseline"))
    if old is not None:
        return Matchup(only_rival(old, "system"), old)
    if len(names) > 2:
        raise notices.too_many_systems(sources, names)
    return _guess(judged, *names)


def only_system(table: Table, system: object, baseline: object) -> str | None:
    """The one system that a table of scores is asked about, if no rival is named or implied."""
    judged = _judges_rows(table)
    names = tuple(sorted(judged.a.system.counts()))
    if not table.pointwise or baseline is not None:
        return None
    named = _named("system", system, names, table)
    if len(names) == 1:
        return names[0]
    return named if named is not None and len(_rivals(judged, named)) != 1 else None


def _judges_rows(table: Table) -> Table:
    """Without people's, unless those are all that there is."""
    people = table.is_reference
    return table.take(~people) if people.any() and not people.all() else table


def _named(role: notices.Role, given: object, names: tuple[str, ...], table: Table) -> str | None:
    if given is None:
        return None
    name = str(given)
    alike = [one for one in names if one.casefold() == name.strip().casefold()]
    if name not in names and len(alike) != 1:
        raise notices.no_such_name(table.reading.sources, role, name, names)
    return name if name in names else alike[0]


def _rivals(table: Table, name: str) -> tuple[str, ...]:
    a = table.a.system
    if table.b is None:
        on_its_items = np.isin(table.item, table.item[a.equals(name)])
        met = set(a.take(np.flatnonzero(on_its_items)).counts())
    else:
        met = set(table.b.system.take(np.flatnonzero(a.equals(name))).counts())
        met.update(a.take(np.flatnonzero(table.b.system.equals(name))).counts())
    return tuple(sorted(met - {name}))


def _guess(table: Table, one: str, other: str) -> Matchup:
    in_a = table.a.system.counts()
    less_in_a, more_in_a = sorted((one, other), key=lambda name: in_a.get(name, 0))
    if table.reading.format in _BASELINE_IN_A:
        return Matchup(less_in_a, more_in_a)
    old, new = sorted((one, other), key=_newness)
    if _newness(old) < 0 < _newness(new):
        return Matchup(new, old)
    if _newness(old) < _newness(new):
        return _guessed(new, old, "names")
    old, new = sorted((one, other), key=natural)
    if _versions(one, other):
        # A higher number may be a model's size or a temperature, unless it is marked as a version.
        marked = _VERSION.sub("", one) == _VERSION.sub("", other)
        return _guessed(new, old, "version" if marked else "number")
    if table.b is not None and max(in_a.values()) >= 0.9 * len(table):
        return _guessed(less_in_a, more_in_a, "column")
    return _guessed(new, old, "alphabet")


def _guessed(new: str, old: str, clue: notices.Clue) -> Matchup:
    return Matchup(new, old, notices.guessed_baseline(clue, new, old))


def _newness(name: str) -> int:
    """1 for a name such as "candidate", -1 for one such as "prod", and otherwise 0."""
    words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
    return bool(words & _NEW) - bool(words & _OLD)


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
        labels = labels.turned()
    return replace(pairs, a=pairs.b, b=pairs.a, reference=labels)
