"""Reports as HTML, and their charts as figures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.examples import Example, Shown, in_turns
from judgebias.model.results import Flip
from judgebias.model.text import withheld
from judgebias.report.document import Exhibit, Section
from judgebias.report.examples import evidence
from judgebias.report.html.page import report_page
from judgebias.table.verdict_table import Record, Table
from judgebias.workflow.privacy import TEXT_ROLES, command_without_texts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from judgebias.workflow.loading import Loaded
    from judgebias.workflow.presented import Presented

_MOST_FLIPS = 5


def page(result: Presented, *, examples: bool = True, command: str | None = None) -> str:
    """The report. It styles nothing outside itself, so a notebook can show it as it is."""
    if not examples:
        result, command = withheld(result), command and command_without_texts(command)
    layout = result._layout_with_step()
    if examples and result.flips and result._loaded is not None:
        flips = Section(
            "See for yourself",
            list(_flipped(_some_of_each_judge(result.flips), result._loaded)),
            explanation="Pairs on which the judge changed its verdict when nothing changed but the "
            "order.",
        )
        layout = replace(layout, sections=[*layout.sections, flips])
    return report_page(result, layout, examples=examples, command=command)


def figures(result: Presented) -> dict[str, Figure]:
    """The report's charts as matplotlib figures, by name, the first screen's first."""
    from judgebias.report.html.figure import figure

    return {chart.name: figure(chart) for chart in result._layout().charts()}


def _some_of_each_judge(flips: Sequence[Flip]) -> list[Flip]:
    by_judge: dict[str, list[Flip]] = {}
    for flip in flips:
        by_judge.setdefault(flip.judge, []).append(flip)
    return in_turns(by_judge.values())[:_MOST_FLIPS]


def _flipped(flips: Sequence[Flip], loaded: Loaded) -> Iterator[Exhibit]:
    tables = [table for table in loaded.tables if table.b is not None and table.b.text.any()]
    if not (flips and tables):
        return
    origins = sorted({origin for flip in flips for origin in flip.origins})
    try:
        records = {record.origin: record for record in loaded.source.records(origins)}
    except InputError:  # the file has gone since it was analysed; the figures still stand
        return
    rows = Table.concatenate([table.take(np.isin(table.origin, origins)) for table in tables])
    for flip in flips:
        calls = [
            call
            for origin in flip.origins
            if records.keys() >= set(flip.origins)
            for row in np.flatnonzero(rows.origin == origin)[:1]
            for call in _calls(rows, int(row), records[origin])
        ]
        if not calls:
            continue
        (before, names), (after, _) = calls[0], calls[-1]
        if len(calls) == 1:  # pooled: the row knows that it flipped, but not how
            before = after = replace(before, verdict="")
        yield evidence(Example(judge=flip.judge, finding="", before=before, after=after), names)


def _calls(rows: Table, row: int, record: Record) -> Iterator[tuple[Shown, tuple[str, str]]]:
    """Each call of a row as the judge saw it, with the systems in that order."""
    text = {role: record.roles.get(role) or "" for role in TEXT_ROLES}
    sides = [side.system[row] for side in (rows.a, rows.b) if side is not None]
    a, b = sides if sides[0] != sides[1] else (f"{sides[0]} (a)", f"{sides[1]} (b)")
    responses = {a: text["response_a"], b: text["response_b"]}
    for first, second, share, reasoning in (
        (a, b, rows.call.value[row], text["reasoning"]),
        (b, a, 1 - rows.swapped.value[row], text["reasoning_swapped"]),
    ):
        if not np.isnan(share):
            shown = Shown(
                caption=f"With {first} shown first",
                prompt=text["prompt"],
                first=responses[first],
                second=responses[second],
                verdict="first" if share > 0.5 else "second" if share < 0.5 else "tie",
                reasoning=reasoning,
            )
            yield shown, (first, second)
