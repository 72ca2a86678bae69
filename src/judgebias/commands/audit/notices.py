"""The warnings and refusals of `audit`."""

from __future__ import annotations

from judgebias.commands.audit.result import Failures
from judgebias.model.notices import Remark
from judgebias.model.phrases import percent
from judgebias.model.sentences import sentence

_WHY_LONG_FAIL = "Check the context size and token cap."
_WHY_SHORT_FAIL = (
    "Look for empty responses and refusals, and tell the judge how to grade them: leaving them out "
    "flatters the system that wrote them."
)


class FailuresMatter(Remark):
    """Failed calls are many, or are no random part of the calls. Gates allow for them at their
    worst."""

    judge: str
    failures: Failures
    length_unit: str


@sentence.register
def _(notice: FailuresMatter) -> str:
    return f"{notice.judge}: {failed_calls(notice.failures, notice.length_unit)}"


def failed_calls(failures: Failures, length_unit: str) -> str:
    said = (
        f"{failures.calls:,} of {failures.read:,} calls failed ({percent(failures.share)}) and "
        "are left out."
    )
    if failures.goes_with_length:
        failed, others = failures.lengths
        said += (
            f" Failures go with length: their responses average {failed:,.0f} {length_unit}, the "
            f"others {others:,.0f}. "
        )
        said += _WHY_LONG_FAIL if failed > others else _WHY_SHORT_FAIL
    if failures.goes_with_systems:
        said += f" Failures go with a system: {', '.join(failures.goes_with_systems)}."
    return said
