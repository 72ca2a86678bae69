"""The warnings and refusals of `probe`."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, remark
from judgebias.model.phrases import count
from judgebias.model.text import Option, fill


def not_a_probe(entry: object) -> InputError:
    return InputError(f"A probe is a name or a Probe, not {entry!r}. Write Probe(NAME, function).")


def mixed_directions() -> InputError:
    return InputError("These keys do not all run the same way. Probe each way on its own.")


def unknown_direction(key: str, one_of_several: bool) -> InputError:
    text = (
        "A probe must know which way {!r} runs, and its name suggests a fault. If a lower value is "
        "better, add {}{}. Otherwise add {}."
    )
    alone = ", and probe that key on its own" if one_of_several else ""
    lower, higher = Option("lower_is_better", True), Option("higher_is_better", True)
    return InputError(fill(text, key, lower, alone, higher))


def off_the_scale(pass_at: float) -> InputError:
    return InputError(fill("{} is off the judge's scale.", Option("pass_at", pass_at)))


def needs_a_scale(keyword: str) -> InputError:
    text = fill("{} is for a judge that gives scores. Add {}.", Option(keyword), Option("scale"))
    return InputError(text)


def no_positive_control() -> Notice:
    """Something is clear, but nothing shows that the judge reads. A judge that does not read is not
    swayed either, and no more is claimed."""
    return remark(
        "A judge that reads nothing is also clear of every bias. Add `damage` to {} to check that "
        "this one reads.",
        Option("probes"),
    )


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


def many_failed(by_probe: Sequence[tuple[str, int]]) -> Notice:
    """Gates allow for them at their worst."""
    return Notice(
        "remark",
        f"Failed calls cost some probes much of the sample ({_counts(by_probe)}). If the "
        "probe itself made the calls fail, the rest may not be typical.",
    )


def many_skipped(by_probe: Sequence[tuple[str, int]], sampled: int) -> Notice:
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
