"""Everything that the command line prints: results to standard output, the rest to error.

The renderers are imported on use, because `--help` needs none of them.
"""

from __future__ import annotations

import json
import sys
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from judgebias.model.errors import InputError
from judgebias.model.text import Option, fill, withheld, written
from judgebias.workflow.destination import check_destination

if TYPE_CHECKING:
    from judgebias.workflow.presented import Presented

invocation: ContextVar[str | None] = ContextVar("invocation", default=None)
"""The command as it was typed, for the foot of a report."""


@dataclass(frozen=True)
class Output:
    json: bool
    markdown: bool
    html: Path | None
    no_examples: bool

    def check(self, inputs: list[str]) -> None:
        """Refuses what cannot be done, before any work is spent. `inputs` are the files read."""
        if self.json and self.markdown:
            said = "{} and {} both print to standard output. Choose one."
            raise InputError(fill(said, Option("json"), Option("markdown")))
        if self.html is not None:
            check_destination(self.html, "report", inputs)


def show(result: Presented, output: Output) -> int:
    """Print a result in the form asked for, write its report, and return the exit status."""
    from judgebias.report import terminal
    from judgebias.report.gates import question
    from judgebias.workflow.presented import exit_status, write_report

    result = result._reported()
    if output.no_examples:
        result = withheld(result)
    if output.json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    elif output.markdown:
        print(result.to_markdown())
    else:
        terminal.write(result._screen(), sys.stdout)
    if output.html is not None:
        write_report(result, output.html, examples=not output.no_examples, command=invocation.get())
        tell(f"Report written to {output.html}")
    status = exit_status(result)
    if (asked := question(status)) is not None:
        tell(asked.as_commands(invocation.get() or ""))
    elif status.exit and (output.json or output.markdown):
        tell(status.reason)
    return int(status.exit)


def tell(message: str) -> None:
    """Say something on standard error. The text is never markup."""
    from judgebias.report import terminal
    from judgebias.report.document import Paragraph

    terminal.write([Paragraph(written(message, "shell"), wrap=False)], sys.stderr)
