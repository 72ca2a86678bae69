"""The layout of `run`: a dry run shows a request."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.model.questions import Message
from judgebias.model.running import Run
from judgebias.report.document import Layout, Paragraph, Section
from judgebias.report.layouts.registry import layout_of

_TITLES = {"system": "The system message", "user": "The first prompt"}


@layout_of.register
def run_layout(result: Run) -> Layout:
    return Layout(command="run", kind="Run", sections=preview(result.preview))


def preview(messages: Sequence[Message]) -> list[Section]:
    return [
        Section(
            _TITLES.get(one.role, "The first call"),
            [Paragraph(one.text, wrap=False)],
            "as it is sent",
        )
        for one in messages
    ]
