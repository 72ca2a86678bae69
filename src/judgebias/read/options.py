"""The reading keywords, checked."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

from judgebias.model.errors import InputError
from judgebias.model.periods import Over
from judgebias.model.reading import (
    KEYWORDS,
    Assignments,
    CountedIn,
    Letters,
    OrderName,
    PartRole,
    ReadSettings,
)
from judgebias.model.text import Option, fill
from judgebias.read import spellings
from judgebias.read.formats import FORMATS
from judgebias.read.names import OUTCOMES, ROLES, key_of
from judgebias.read.quoting import listed, quoted

_CHOICES = {
    "order": get_args(OrderName),
    "swapped_labels": get_args(Letters),
    "part_per": get_args(PartRole),
    "length_unit": get_args(CountedIn),
    "format": ("table", "mt-bench", "arena", *FORMATS),
}
_LEVELS = ("metric", "judge", "system", "repeat")
_OUTCOME_ROLES = (*OUTCOMES, "p_b", "margin_a", "margin_b")
_ASSIGNMENTS = {
    "column": "verdict=winner",
    "verdict_values": "1=a,2=b,0=tie",
    "score_values": "poor=1,fair=2,good=3",
    "direction": "unsafe=lower,tone=higher",
}


def checked(
    reading: Mapping[str, object], by: str | None = None, over: Over | None = None
) -> ReadSettings:
    if unknown := reading.keys() - set(KEYWORDS):
        raise TypeError(f"unexpected keyword argument {listed(sorted(unknown))}")
    given: dict[str, Any] = {k: v for k, v in {**reading, "by": by}.items() if v is not None}
    for name, value in given.items():
        if value not in _CHOICES.get(name, [value]):
            choices = ", ".join(_CHOICES[name])
            raise InputError(fill("{} is not known. Choose from {}.", Option(name, value), choices))
        if name in _ASSIGNMENTS:
            given[name] = _assignments(value, name)
        elif name in ("sides", "rows_in"):
            given[name] = _names(value)
        elif name == "ignore":
            given[name] = tuple(dict.fromkeys(n for one in _each(value) for n in _names(one)))
        elif name == "column_per":
            given[name] = _column_per(value)
        elif name in ("sheet", "by", "metric", "replies"):
            given[name] = str(value)
    options = ReadSettings(**given, over=over)
    for name, way in options.direction.items():
        if way not in ("lower", "higher"):
            raise _bad_meaning("direction", name, way, "lower or higher")
    if by is not None and key_of(by) in map(key_of, options.ignore):
        said = "{} and {} both name {}. Keep one."
        raise InputError(fill(said, options.by_option, Option("ignore"), quoted(by)))
    if unknown := {key.partition(".")[0] for key in options.column} - set(ROLES):
        said = "{} takes ROLE=NAME, and {} is not a role. The roles are {}."
        raise InputError(fill(said, Option("column"), listed(sorted(unknown)), ", ".join(ROLES)))
    if "sides" in given and not len(options.sides) == len(set(options.sides)) == 2:
        raise InputError(
            fill("{} takes two names, as in {}.", Option("sides"), Option("sides", "old,new"))
        )
    for value, meaning in options.verdict_values.items():
        if spellings.standard(meaning) is None:
            what = "a verdict. Map it to a, b, tie, first, second or failed"
            raise _bad_meaning("verdict_values", value, meaning, what)
    for value, meaning in options.score_values.items():
        if spellings.worth(meaning) is None:
            raise _bad_meaning("score_values", value, meaning, "a number. Map it to one, or failed")
    if not (isinstance(at := options.pass_at or 0, int | float) and math.isfinite(at)):
        raise InputError(fill("{} is not a number.", Option("pass_at", at)))
    if options.lower_is_better and options.higher_is_better:
        both = Option("lower_is_better", True), Option("higher_is_better", True)
        raise InputError(fill("Give {} or {}, not both.", *both))
    return options


def extended(options: ReadSettings, more: Iterable[Option]) -> ReadSettings:
    """With these options too. Each adds to an earlier one of its name, and overrules a rival."""
    for option in more:
        name = option.keyword
        new = getattr(checked({name: option.value}), name)
        options = _without_rivals(options, name, new)
        old = getattr(options, name)
        if name in _ASSIGNMENTS:
            new = old | new
        elif name == "ignore":
            new = tuple(dict.fromkeys((*old, *new)))
        elif name == "column_per" and old[:1] == new[:1] != ("",):
            new = (new[0], *dict.fromkeys((*old[1:], *new[1:])))
        options = replace(options, **{name: new})
    return options


def _without_rivals(options: ReadSettings, name: str, new: Any) -> ReadSettings:
    """A table has one kind of outcome, a column one role, and the metrics one usual direction."""
    if name in ("lower_is_better", "higher_is_better"):
        return replace(options, lower_is_better=False, higher_is_better=False)
    if name not in ("column", "column_per"):
        return options
    named = {*map(key_of, new.values() if name == "column" else new[1:])}
    is_outcome = name == "column_per" or not new.keys().isdisjoint(_OUTCOME_ROLES)
    column = {
        role: one
        for role, one in options.column.items()
        if (key_of(one) not in named or "." in role) and not (is_outcome and role in _OUTCOME_ROLES)
    }
    per = options.column_per
    if name == "column":
        left = [one for one in per[1:] if key_of(one) not in named]
        per = (per[0], *left) if left and not is_outcome else ()
    return replace(
        options,
        column=column,
        column_per=per,
        ignore=tuple(one for one in options.ignore if key_of(one) not in named),
    )


def _each(given: Sequence[str] | str) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


def _names(given: Sequence[str] | str) -> tuple[str, ...]:
    names = given.split(",") if isinstance(given, str) else given
    return tuple(filter(None, (str(name).strip() for name in names)))


def _column_per(given: Mapping[str, Sequence[str]] | Sequence[str] | str) -> tuple[str, ...]:
    """Given again for the same role, it adds columns."""
    each: Iterable[tuple[str, Sequence[str]]] = (
        given.items()
        if isinstance(given, Mapping)
        else [t.partition("=")[::2] if "=" in t else ("", t) for t in _each(given)]
    )
    roles = {role.strip() for role, _ in each} - {""}
    names = dict.fromkeys(name for _, names in each for name in _names(names))
    if len(roles) > 1 or not roles <= {*_LEVELS} or not names:
        said = "{} takes one of {}, and its columns, as in {}."
        example = Option("column_per", "metric=tone,facts")
        raise InputError(fill(said, Option("column_per"), ", ".join(_LEVELS), example))
    return "".join(roles), *names


def _bad_meaning(name: str, value: str, meaning: str, what: str) -> InputError:
    said = "{} maps {} to {}, which is not {}."
    return InputError(fill(said, Option(name), quoted(value), quoted(meaning), what))


def _assignments(given: Assignments, name: str) -> dict[str, str]:
    if isinstance(given, Mapping):
        return {str(key).strip(): str(value) for key, value in given.items()}
    found: dict[str, str] = {}
    for text in _each(given):
        # A comma ends an assignment only if another follows, so that a name may hold one.
        for part in re.split(r",(?=[^,]*=)", text.strip(" ,")):
            split = part.partition if name == "column" else part.rpartition
            key, equals, value = map(str.strip, split("="))
            if not (equals and value):
                example = Option(name, _ASSIGNMENTS[name])
                raise InputError(fill("{} is not of the form {}.", Option(name, part), example))
            if found.setdefault(key, value) != value:
                raise InputError(fill("{} names {} twice. Keep one.", Option(name), quoted(key)))
    return found
