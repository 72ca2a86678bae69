"""The warnings and refusals of `audit`."""

from __future__ import annotations

from judgebias.commands.audit.result import Failures
from judgebias.commands.audit.words import _failed
from judgebias.model.notices import Remark
from judgebias.model.sentences import sentence


class FailuresMatter(Remark):
    """Failed calls are many, or are no random part of the calls. Gates allow for them at their
    worst."""

    judge: str
    failures: Failures
    length_unit: str


@sentence.register
def _(notice: FailuresMatter) -> str:
    return f"{notice.judge}: {_failed(notice.failures, notice.length_unit)}"
