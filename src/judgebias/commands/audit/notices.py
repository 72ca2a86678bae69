"""The warnings and refusals of `audit`."""

from __future__ import annotations

from judgebias.commands.audit.result import Failures, TableFacts
from judgebias.model.notices import Notice
from judgebias.model.numbers import percent

_WHY_LONG_FAIL = "Check the context size and token cap."
_WHY_SHORT_FAIL = (
    "Look for empty responses and refusals, and tell the judge how to grade them: leaving them out "
    "flatters the system that wrote them."
)


def failures_matter(judge: str, failures: Failures, table: TableFacts) -> Notice:
    """Gates allow for them at their worst."""
    return Notice("remark", f"{judge}: {failed_calls(failures, table)}")


def failed_calls(failures: Failures, table: TableFacts) -> str:
    text = (
        f"{failures.calls:,} of {failures.read:,} calls failed ({percent(failures.share)}) and "
        "are left out."
    )
    if failures.goes_with_length:
        failed, others = failures.lengths
        text += (
            f" Failures go with length: their responses average {failed:,.0f} {table.length_unit}, "
            f"the others {others:,.0f}. "
        )
        text += _WHY_LONG_FAIL if failed > others else _WHY_SHORT_FAIL
    if failures.goes_with_systems:
        text += f" Failures go with a system: {', '.join(failures.goes_with_systems)}."
    return text
