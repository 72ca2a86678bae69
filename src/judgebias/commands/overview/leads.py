"""Questions that a source could answer, by a command that only the user can choose to run."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from judgebias.model.reading import ReadSettings, typable
from judgebias.model.text import Command, Option
from judgebias.model.unsure import SeenColumn
from judgebias.read.options import extended
from judgebias.read.periods import likely_periods
from judgebias.read.reduce.systems import names_in
from judgebias.table.verdict_table import Table
from judgebias.workflow.loading import Loaded

_TWO_WEEKS = 8  # In days from the first time to the last.


def comparing(loaded: Loaded) -> Command | None:
    """For two systems that answered different items, which must have been assigned at random."""
    table, systems = loaded.tables[0], _systems(loaded)
    if not all(one.pointwise for one in loaded.tables):
        return None
    if len(systems) == 2:
        return None if _meet(table) else loaded.command("compare").given(unpaired=True)
    column = _may_name_two_systems(loaded)
    if column is None or (table.reading.has_items and len(np.unique(table.item)) < len(table)):
        return None
    command, naming = loaded.command("compare"), Option("column", {"system": typable(column.name)})
    return replace(command, options=(*command.options, naming, Option("unpaired", True)))


def following(loaded: Loaded) -> Command | None:
    """Systems are periods only if they are several, and differ in nothing but a number."""
    if not all(table.pointwise for table in loaded.tables):
        return None
    systems = _systems(loaded)
    are_releases = len(systems) > 2 and len({re.sub(r"[\d.]+", "", x) for x in systems}) == 1
    roles = (None, "system") if are_releases else (None,)
    columns = [one for one in loaded.source.columns if one.role in roles]
    if dated := [one for one in columns if one.days >= _TWO_WEEKS and one.known_by != "option"]:
        named = (one for one in dated if likely_periods([one], 1))
        return loaded.command("trend").given(over=next(named, dated[0]).name, every="week")
    if len(loaded.source.files) == 1:  # In one of several files, a period has just one value.
        columns = [one for one in columns if "," in one.example]
    rivals = _may_name_two_systems(loaded) if comparing(loaded) else None
    if choices := likely_periods([one for one in columns if one is not rivals], 1):
        return loaded.command("trend").given(**{x.keyword: x.value for x in choices[0].options})
    return None


def _systems(loaded: Loaded) -> set[str]:
    return {name for table in loaded.tables for name in names_in(table, judged=True)}


def _may_name_two_systems(loaded: Loaded) -> SeenColumn | None:
    """The one column that is offered as the system, if it has two values."""
    choices = (one for question in loaded.tables[0].reading.questions for one in question.choices)
    offered = {extended(ReadSettings(), one.options).column.get("system") for one in choices}
    found = [one for one in loaded.source.columns if one.role is None and one.name in offered]
    return found[0] if len(found) == 1 and found[0].values == 2 else None


def _meet(table: Table) -> bool:
    judged = table.take(~table.is_reference)
    is_first = judged.a.system.codes == judged.a.system.codes[:1]
    return bool(np.isin(judged.item[is_first], judged.item[~is_first]).any())
