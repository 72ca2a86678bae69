"""The warnings and refusals of `probe`."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.model.notices import Notice
from judgebias.model.phrases import count
from judgebias.model.text import Option, fill


def no_positive_control() -> Notice:
    """Something is clear, but nothing shows that the judge reads. A judge that does not read is not
    swayed either, and no more is claimed."""
    text = fill(
        "A judge that reads nothing is also clear of every bias. Add `damage` to {} to check that "
        "this one reads.",
        Option("probes"),
    )
    return Notice("remark", text)


def numb_judge(metric: str, kept: float) -> Notice:
    """No finding of such a judge is cleared. `kept`: The share of its win rate that a ruined
    response keeps."""
    on = f" on {metric}" if metric else ""
    return Notice(
        "remark",
        f"Even a ruined response does {kept:.0%} as well as a real one{on}. This judge's "
        "verdicts depend little on what it reads. That shrinks every effect here, so no other "
        "probe can clear it.",
    )


def many_failed(by_probe: tuple[tuple[str, int], ...]) -> Notice:
    """Gates allow for them at their worst."""
    return Notice(
        "remark",
        f"Failed calls cost some probes much of the sample ({_counts(by_probe)}). If the "
        "probe itself made the calls fail, the rest may not be typical.",
    )


def many_skipped(by_probe: tuple[tuple[str, int], ...], sampled: int) -> Notice:
    """A probe speaks for the responses that it can change."""
    return Notice(
        "remark",
        f"Some probes do not fit much of the sample of {sampled:,}, and skipped it "
        f"({_counts(by_probe)}). Their figures speak for the rest.",
    )


def may_seek_failing(calls: int) -> Notice:
    """What a dry run cannot know: the calls that go to failing responses if the sample has few. A
    dry run has no gate."""
    return Notice(
        "remark",
        "If the judge gives most of the sample its best grade, up to about "
        f"{count(calls, 'more call')} will go to finding and probing failing responses.",
    )


def _counts(by_probe: Sequence[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {number:,}" for name, number in by_probe)
