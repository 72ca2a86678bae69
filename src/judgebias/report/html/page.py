"""A result as one page, which is also safe to show inside a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias import __version__
from judgebias.model.numbers import exact_percent
from judgebias.model.results import Result
from judgebias.model.text import Voice, voiced, withheld
from judgebias.report import frame
from judgebias.report.document import Block, Exhibit, Item, Layout
from judgebias.report.html.direction import with_isolated_stretches
from judgebias.report.html.templating import render
from judgebias.report.wording import calls_sentence, counted_unit, left_off

MOST_BYTES = 1_000_000
_LONGEST_LISTS = (400, 100, 25, 6, 1)


def report_page(
    result: Result, layout: Layout, *, examples: bool = True, command: str | None = None
) -> str:
    """Lists are cut shorter, saying so, until the page is small enough to be mailed.

    `command` is the line that was typed; without one the page speaks to a Python caller.
    """
    voice: Voice = "shell" if command else "python"
    unit = counted_unit(result)
    one = "question" if unit == "item" else unit
    methods = [Item("Read", f"{item.label}: {item.text}") for item in frame.sources(result)]
    if result.calls.read:
        intervals = (
            f"{exact_percent(result.confidence)}, clustered by {unit}: many verdicts on one "
            f"{one} count for less than as many {one}s. A failed call is never a tie or a loss."
        )
        methods += [Item("Calls", calls_sentence(result.calls)), Item("Intervals", intervals)]
    methods += layout.methods
    parts = {
        "headline": result.headline,
        "report": layout if examples else _without_evidence(layout),
        "notes": frame.notes(result),
        "reasons": frame.reasons(result, layout),
        "warnings": frame.warnings(result, layout),
        "methods": methods,
    }
    for most in _LONGEST_LISTS:
        page = render(
            "report.html",
            **voiced(parts if examples else withheld(parts), voice),
            left_off=lambda size: voiced(left_off(size), voice),
            command=command,
            version=__version__,
            most=most,
        )
        if len(page.encode()) < MOST_BYTES:
            break
    return with_isolated_stretches(page)


def _without_evidence(layout: Layout) -> Layout:
    def kept(blocks: Sequence[Block]) -> list[Block]:
        return [block for block in blocks if not isinstance(block, Exhibit)]

    sections = [replace(section, blocks=kept(section.blocks)) for section in layout.sections]
    return replace(layout, lead=kept(layout.lead), sections=sections)
