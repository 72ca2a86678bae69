"""The layout of `run`: a dry run shows a request."""

from __future__ import annotations

from judgebias.commands.run.result import Run
from judgebias.report.document import Layout
from judgebias.report.examples import preview


def run_layout(result: Run) -> Layout:
    return Layout(command="run", kind="Run", sections=preview(result.preview))
