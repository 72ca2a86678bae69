"""The columns that raters may see beside the responses."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import Literal

from judgebias.commands.label.notices import (
    columns_not_shown,
    gives_away,
    not_a_column,
    not_for_raters,
)
from judgebias.model import verdict_words
from judgebias.model.notices import Notice
from judgebias.read import spellings
from judgebias.read.names import FAULT, METRIC, is_known_good, words
from judgebias.table.verdict_table import Record

_BACKGROUND = re.compile(r"context|reference|expected|gold|ground.?truth|target|passage", re.I)
_AN_ANSWER = re.compile(r"(?<![a-z])reference|expected|target|answer$|solution", re.I)
_VERDICT = re.compile(
    r"verdicts?|winner|judge?ments?|judged?|grader?|grades|scores?|ratings?|prefer(?:ence|red)|"
    r"votes?|label(?:s|led)?|humans?|experts?|annotators?|raters?|reviewers?|people|decision|"
    r"pass(?:ed)?|correct|thumbs|result|outcome|eval(?:uation|uator)?"
)
_REASONS = re.compile(
    r"(?:judge|grader|human|eval\w*|reviewer|annotator|rater|score) .*"
    r"(?:reason|explanation|rationale|justification|critique|comment|feedback|reply|notes)"
)
_WORDED = {*spellings.GOOD, *spellings.BAD} - {*spellings.ANSWERS}
_GRADES = {*_WORDED, *verdict_words.TABLE_ONLY_LADDER, *spellings.RESULTS}


def check_shown(
    records: Collection[Record], show: Sequence[str] | None, systems: Collection[str]
) -> list[Notice]:
    """Refuses a column that is not there, or that would tell raters what to say."""
    held = {name for record in records for name, cell in record.other.items() if cell is not None}
    held |= {name[:-2] for name in held if name.endswith("_a") and f"{name[:-2]}_b" in held}
    held -= {f"{name}_{side}" for name in held for side in "ab"}
    unseen = {row.names.get(role): role for row in records for role in ("weight", "cluster")}
    held -= unseen.keys()
    for name in show or ():
        if name in unseen:
            raise not_for_raters(name, unseen[name])
        if told := _tells(name, records, systems):
            raise gives_away(name, told)
        if name not in held and not any(name in record.other for record in records):
            raise not_a_column(name, [one for one in held if not _tells(one, records, systems)])
    if show is not None:
        return []
    likely = [one for one in held if _BACKGROUND.search(one) and not _tells(one, records, systems)]
    return [columns_not_shown(tuple(sorted(likely)))] if likely else []


def _tells(
    name: str, records: Collection[Record], systems: Collection[str]
) -> Literal["verdict", "system"] | None:
    cells = (record.other.get(name + side) for record in records for side in ("", "_a", "_b"))
    values = {spellings.folded(str(cell)) for cell in cells if cell is not None}
    values -= {*spellings.MISSING}
    if not values or _AN_ANSWER.search(name):
        return None
    said, names = words(name), {spellings.folded(system) for system in systems} - {"a", "b"}
    if _REASONS.search(" ".join(said)):
        return "verdict"
    if len(names) > 1 and values & names and values <= {*names, *verdict_words.TIES}:
        return "system"
    if values <= _WORDED or (values & {"tie", "model_a", "model_b"} and all(map(_judges, values))):
        return "verdict"
    is_named = any([*map(_VERDICT.fullmatch, said), METRIC.search(name), FAULT.search(name)])
    is_named = is_named or (is_known_good(said) and not _BACKGROUND.search(name))
    return "verdict" if is_named and all(map(_judges, values)) else None


def _judges(value: str) -> bool:
    """Whether it could be a verdict or a grade."""
    return value in _GRADES or spellings.worth(value) is not None or bool(spellings.standard(value))
