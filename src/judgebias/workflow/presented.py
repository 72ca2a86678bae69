"""Results as users hold them: the records, able to print, show and check themselves."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from judgebias.model.results import Exit, Gate, Result
from judgebias.model.text import Command
from judgebias.report import terminal
from judgebias.report.document import Layout
from judgebias.report.screen import Flat, screen
from judgebias.workflow.destination import check_destination, files_read, save_page
from judgebias.workflow.options import Destination

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from judgebias.workflow.loading import Loaded


class Presented(Result):
    """Put before a record among a class's bases: `class RankResult(Presented, Ranking)`."""

    _loaded: Loaded | None = None
    """Where the report finds the texts of its examples."""
    _next: Command | None = None
    """The whole command for the step that its headline names."""

    @classmethod
    def _of(cls, record: Result, loaded: Loaded | None = None) -> Self:
        """The record as this class."""
        result = cls(**{field.name: getattr(record, field.name) for field in fields(record)})
        result._loaded = loaded
        return result

    def _has_report(self) -> bool:
        return True

    def _reported(self) -> Presented:
        """The result that is printed for this one: `label` may end with a gate's."""
        return self

    def _layout(self) -> Layout:
        """What it shows beside its headline, its gate, its warnings and what was read."""
        return Layout()

    def _layout_with_step(self) -> Layout:
        layout, step = self._layout(), self._next
        if step is None or any(one.name == step.name for one in layout.commands()):
            return layout
        return replace(layout, step=step)

    def _screen(self) -> list[Flat]:
        return screen(self, self._layout_with_step())

    def _insist(self, gate: Gate) -> None:
        __tracebackhide__ = True  # pytest then points at the user's line
        if not gate.passed:
            raise AssertionError(gate.reason)

    def __str__(self) -> str:
        return terminal.as_text(self._screen())

    __repr__ = __str__

    def __getstate__(self) -> dict[str, Any]:
        """The source holds temporary files and connections, which cannot travel."""
        return {name: value for name, value in vars(self).items() if name != "_loaded"}

    def to_markdown(self) -> str:
        """What `--markdown` prints."""
        from judgebias.report.markdown import as_markdown

        return as_markdown(self._screen())

    def to_html(self, examples: bool = True) -> str:
        """The report as one page. `examples=False` leaves out all prompts and responses."""
        from judgebias.workflow.pages import page

        return page(self, examples=examples)

    def to_pandas(self) -> DataFrame:
        """The result's main table, such as its findings or steps. `ci` is `ci_low`, `ci_high`."""
        from judgebias.workflow.frames import frame_of

        return frame_of(self._rows())

    def _rows(self) -> Iterable[object]:
        """The records or mappings of `to_pandas`."""
        return [self.to_dict()]

    def figures(self) -> dict[str, Figure]:
        """The report's charts as matplotlib figures, by name."""
        from judgebias.workflow.pages import figures

        return figures(self)

    def _repr_html_(self) -> str:
        return self.to_html()


def write_report(
    result: Presented, path: Destination, *, examples: bool = True, command: str | None = None
) -> None:
    from judgebias.workflow.pages import page

    result = result._reported()
    check_destination(path, "report", files_read(result.inputs))
    report = page(result, examples=examples, command=command)
    save_page(Path(path).expanduser(), "report", report)


def exit_status(result: Result) -> Gate:
    """The gate's status, unless nothing could be used: that never looks like success."""
    if result.gate is not None and not result.gate.passed:
        return result.gate
    if result.calls.read and not result.calls.used:
        return Gate(exit=Exit.BAD_INPUT, reason="None of the judge's calls could be used.")
    return Gate(exit=Exit.PASSED)
