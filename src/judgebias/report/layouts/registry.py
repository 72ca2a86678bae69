"""Finds the layout for a kind of result."""

from functools import singledispatch

from judgebias.model.results import Result
from judgebias.report.document import Layout


@singledispatch
def layout_of(result: Result) -> Layout:
    """A result without a layout of its own shows its headline, gate, warnings and calls."""
    return Layout()
