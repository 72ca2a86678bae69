"""The warnings and refusals of `probe`."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.model.notices import Remark
from judgebias.model.phrases import count
from judgebias.model.sentences import sentence
from judgebias.model.text import Option, fill


class NoPositiveControl(Remark):
    """Something is clear, but nothing shows that the judge reads. A judge that does not read is not
    swayed either, and no more is claimed."""


class MaySeekFailing(Remark):
    """What a dry run cannot know: the calls that go to failing responses if the sample has few. A
    dry run has no gate."""

    calls: int


class NumbJudge(Remark):
    """No finding of such a judge is cleared."""

    metric: str
    kept: float
    """The share of its win rate that a ruined response keeps."""


class ManyFailed(Remark):
    """Gates allow for them at their worst."""

    by_probe: tuple[tuple[str, int], ...]


class ManySkipped(Remark):
    """A probe speaks for the responses that it can change."""

    by_probe: tuple[tuple[str, int], ...]
    sampled: int


@sentence.register
def _(notice: NoPositiveControl) -> str:
    return fill(
        "A judge that reads nothing is also clear of every bias. Add `damage` to {} to check that "
        "this one reads.",
        Option("probes"),
    )


@sentence.register
def _(notice: NumbJudge) -> str:
    on = f" on {notice.metric}" if notice.metric else ""
    return (
        f"Even a ruined response does {notice.kept:.0%} as well as a real one{on}. This judge's "
        "verdicts depend little on what it reads. That shrinks every effect here, so no other "
        "probe can clear it."
    )


@sentence.register
def _(notice: ManyFailed) -> str:
    return (
        f"Failed calls cost some probes much of the sample ({_counts(notice.by_probe)}). If the "
        "probe itself made the calls fail, the rest may not be typical."
    )


@sentence.register
def _(notice: ManySkipped) -> str:
    return (
        f"Some probes do not fit much of the sample of {notice.sampled:,}, and skipped it "
        f"({_counts(notice.by_probe)}). Their figures speak for the rest."
    )


@sentence.register
def _(notice: MaySeekFailing) -> str:
    return (
        "If the judge gives most of the sample its best grade, up to about "
        f"{count(notice.calls, 'more call')} will go to finding and probing failing responses."
    )


def _counts(by_probe: Sequence[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {number:,}" for name, number in by_probe)
