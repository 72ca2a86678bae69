"""The warnings and refusals of `drift`."""

from __future__ import annotations

from collections.abc import Iterable

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import listing
from judgebias.model.text import Mention, Option, fill


def different_kinds() -> InputError:
    text = "One run judged pairs and the other scored single responses. Give two of a kind."
    return InputError(text)


def different_directions() -> InputError:
    return InputError("Lower scores are better in one run, and higher ones in the other.")


def no_shared_metric(before: Iterable[str], after: Iterable[str]) -> InputError:
    return InputError(f"The runs share no metric: {_each_has(before, after)}.")


def no_shared_judge(before: Iterable[str], after: Iterable[str]) -> InputError:
    advice = "Give each run one judge, or the same names."
    return InputError(f"The runs share no judge: {_each_has(before, after)}. {advice}")


def _each_has(before: Iterable[str], after: Iterable[str]) -> str:
    return f"one has {listing(before)} and the other {listing(after)}"


def no_shared_item() -> InputError:
    text = fill("The runs share no item. Give both the same `item` column, with the same ids.")
    return InputError(text)


def no_shared_response() -> InputError:
    text = (
        "The runs share items, but no response of the same system. To see whether the judge "
        "changed, have it judge the same responses twice. To see whether the responses got better, "
        "use {}."
    )
    return InputError(fill(text, Mention("compare")))


def partly_shared(
    judge: str, shared: int, only_before: int, only_after: int, selective: bool
) -> Notice:
    """`selective`: Whether the earlier verdicts on what the later run lacks are unlike the rest."""
    text = (
        f"{judge}: {shared:,} pairs or responses are in both runs. Left out are "
        f"{only_before:,} that only the earlier has, and {only_after:,} that only "
        "the later has."
    )
    mostly_apart = shared < min(only_before, only_after)
    if selective or mostly_apart:
        advice = "What is left is no fair part. Judge the same ones in both runs."
        return Notice("unshared", f"{text} {advice}")
    return Notice("remark", text)


def in_one_run(names: Iterable[str]) -> Notice:
    """Judges, metrics or systems that are left out."""
    return Notice(
        "unshared",
        f"Only one of the runs has {listing(names)}, whose calls are left out. Give both "
        "runs the same metrics, judges and systems, under the same names.",
    )


def designs_differ(judge: str) -> Notice:
    """One run has both orders, and the other has one."""
    return Notice(
        "unshared",
        f"{judge}: one run has both orders and the other has one, which alone can move "
        "every figure. Judge both runs in the same way.",
    )


def not_afresh(recorded: bool) -> Notice:
    """The later run says that it has cached replies, or not one verdict differs and it does not say
    that it was asked afresh."""
    again = fill("Judge it again with {} and {}.", Mention("run"), Option("fresh", True))
    if recorded:
        text = fill("The later run has cached replies, which cannot show a change. {}", again)
        return Notice("cached", text)
    text = fill(
        "Every verdict is the same in both runs, as when a cache answers. {} If another tool did "
        "ask the judge afresh, add a column `judge_cached` that says false.",
        again,
    )
    return Notice("cached", text)


def runs_unrelated(judge: str) -> Notice:
    """Many verdicts differ, and the two runs agree no more than two coins would."""
    text = (
        "{}: the two runs agree no more than two coins would, so the judge has changed or is "
        "mostly noise. Judge one run with {} to see which."
    )
    return Notice("unmeasured", fill(text, judge, Option("repeats", 2)))
