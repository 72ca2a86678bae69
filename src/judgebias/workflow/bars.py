"""Bars as users give them: one number, or a number for each name."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from numbers import Real

from judgebias.model.errors import InputError
from judgebias.model.phrases import listing
from judgebias.model.text import Option, fill
from judgebias.table.verdict_table import Table
from judgebias.workflow.gates import empty
from judgebias.workflow.options import Bars

ALL = ""
"""The name of a bare number."""

# A comma ends a bar only after a number, so that a name may hold one.
_BETWEEN = re.compile(r"(?<=[\d.])\s*,(?!\d+\s*(?:,|$))|,\s*$")


def parsed(keyword: str, given: Bars | None, example: object) -> dict[str, float]:
    """Empty only if the option was left out."""
    if given is None:
        return {}
    entries: list[tuple[object, object]]
    if isinstance(given, Mapping):
        entries = list(given.items())
    elif isinstance(given, str | list | tuple):
        typed = [given] if isinstance(given, str) else list(map(str, given))
        if not all(map(str.strip, typed)):
            raise empty(keyword, example)
        parts = [part for text in typed for part in _BETWEEN.split(text) if part.strip()]
        entries = [part.rpartition("=")[::2] for part in parts]
    else:
        entries = [(ALL, given)]
    if not entries:
        raise empty(keyword, example)
    bars: dict[str, float] = {}
    for name, value in entries:
        name, number = str(name).strip(), _number(value)
        if math.isnan(number):
            said = "{}: {!r} is not a number. Write it as in {}."
            raise InputError(fill(said, Option(keyword), value, Option(keyword, example)))
        if bars.setdefault(name, number) != number:
            said = "{} gives two bars for {}. Keep one."
            raise InputError(fill(said, Option(keyword), name or "all metrics"))
    return bars


def _number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real | str):
        return math.nan
    try:
        return float(value)
    except ValueError:
        return math.nan


def names_of(tables: Sequence[Table]) -> dict[str, str]:
    """Each metric, with the name that a bar knows it by: without one, that of its column."""
    return {table.reading.metric: table.reading.score_name for table in tables}


def by_metric(
    keyword: str, bars: Mapping[str, float], names: Mapping[str, str]
) -> dict[str, float]:
    """A metric's own bar, or else the bare number. A metric with neither is not gated."""
    found = dict.fromkeys(names, bars[ALL]) if ALL in bars else {}
    for given, bar in bars.items():
        if given == ALL:
            continue
        exact = [metric for metric, name in names.items() if name == given]
        alike = [metric for metric, name in names.items() if name.casefold() == given.casefold()]
        if len(metrics := exact or alike) != 1:
            said = "{}: no metric is named {!r}. The table has {}."
            raise InputError(fill(said, Option(keyword), given, listing(names.values(), 20)))
        found[metrics[0]] = bar
    return found
