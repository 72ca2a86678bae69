"""The texts behind `validate`: its examples, and the table that `out` names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from judgebias.commands.validate.calculation import Review
from judgebias.commands.validate.result import Disagreement, Validation
from judgebias.model.examples import ChangedError
from judgebias.model.questions import REFERENCE
from judgebias.model.text import quotation
from judgebias.table.verdict_table import RESPONSE_ROLES, Record
from judgebias.workflow.destination import (
    check_destination,
    check_distinct,
    save_table,
)
from judgebias.workflow.loading import Loaded
from judgebias.workflow.options import Destination
from judgebias.workflow.privacy import TEXT_ROLES

_PLACES = ("item", "turn")
_ORDER = ("disagreement", "needs_a_person", "settled")
_MOST_ROWS_FOR_IDS = 200_000
_LONGEST_EXAMPLE = 4000
_GOLD = re.compile(r"(reference|gold|expected|ground.?truth)(.?(answer|output))?", re.I)
_Example = TypeVar("_Example", Disagreement, ChangedError)


def with_texts(record: Validation, loaded: Loaded) -> Validation:
    """Finding rows again takes another pass over the source, so a table of numbers is spared it."""
    has_texts = any(
        table.a.text.any() or "reasoning" in table.reading.columns for table in loaded.tables
    )
    if not has_texts and record.calls.read > _MOST_ROWS_FOR_IDS:
        return record
    origins = sorted(
        {one.origin for judge in record.judges for one in judge.examples}
        | {one.origin for judge in record.judges for one in judge.changed_errors}
    )
    found = {one.origin: one for one in loaded.source.records(origins)} if origins else {}

    def filled(example: _Example) -> _Example:
        roles = _texts(found[example.origin]) if example.origin in found else {}

        def quoted(role: str) -> str:
            return quotation((roles.get(role) or "")[:_LONGEST_EXAMPLE])

        return replace(
            example,
            item=quoted("item"),
            prompt=quoted("prompt"),
            responses=tuple(quoted(role) for role in RESPONSE_ROLES if roles.get(role) is not None),
            reference=quoted(REFERENCE),
            # The row of a pair that a judge failed on may be another judge's.
            reasoning="" if getattr(example, "after", 0) is None else quoted("reasoning"),
        )

    judges = (
        replace(
            one,
            examples=tuple(map(filled, one.examples)),
            changed_errors=tuple(map(filled, one.changed_errors)),
        )
        for one in record.judges
    )
    return replace(record, judges=tuple(judges))


def _texts(record: Record) -> dict[str, str | None]:
    """A harness's gold answer has a role, and a table's is known by its column's name."""
    golds = (str(cell) for name, cell in record.other.items() if cell and _GOLD.fullmatch(name))
    return {**record.roles, REFERENCE: record.roles.get(REFERENCE) or next(golds, None)}


def check_out(out: Destination | None, html: Destination | None, inputs: Iterable[str]) -> None:
    if out is not None:
        check_destination(out, "validate", inputs)
        check_distinct(out=out, html=html)


def write_review(reviews: Iterable[Review], loaded: Loaded, path: Path) -> None:
    listed = list(reviews)
    wanted = {int(origin) for review in listed for origin in review.origin}
    records = {one.origin: one for one in loaded.source.records() if one.origin in wanted}
    rows = [row for review in listed for row in _rows(review, records)]
    rows.sort(key=lambda row: _ORDER.index(row["review"]))
    names = list(dict.fromkeys(name for row in rows for name in row)) or ["review"]
    save_table(path, "validate", [{name: row.get(name) for name in names} for row in rows], names)


def _rows(review: Review, records: Mapping[int, Record]) -> Iterator[dict[str, Any]]:
    ranges = review.predicted
    sides = ["system"] if len(review.systems) == 1 else ["system_a", "system_b"]
    for at, origin in enumerate(review.origin):
        record = records[int(origin)]
        row: dict[str, Any] = {"review": _ORDER[0]}
        row |= {role: record.roles[role] for role in _PLACES if role in record.roles}
        row |= {role: names[at] for role, names in zip(sides, review.systems, strict=True)}
        row |= {"metric": review.metric} if review.metric else {}
        row["judge"] = review.judge
        score, human = float(review.score[at]), float(review.human[at])
        if len(sides) == 2:
            row |= {"verdict": _winner(score), "human": _winner(human)}
        elif ranges is None:
            row |= {"score": score, "human": human, "human_low": None, "human_high": None}
        else:
            low, high = (round(float(end[at]), 6) for end in (ranges.low, ranges.high))
            row |= {"score": score, "human": None, "human_low": low, "human_high": high}
            row["review"] = _ORDER[1 if ranges.needs_a_person[at] else 2]
        row |= {role: record.roles[role] for role in TEXT_ROLES if role in record.roles}
        yield row | {name: cell for name, cell in record.other.items() if name not in row}


def _winner(share: float) -> str:
    return "a" if share > 0.5 else "b" if share < 0.5 else "tie"
