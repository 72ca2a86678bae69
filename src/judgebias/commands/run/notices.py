"""The warnings and refusals of `run`."""

from __future__ import annotations

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, remark
from judgebias.model.phrases import count, noun_of
from judgebias.model.text import Code, Option, fill


def only_until_decided(keyword: str) -> InputError:
    return InputError(fill("{} is for {}.", Option(keyword), Option("until_decided", True)))


def other_systems(entries: int, pointwise: bool) -> Notice:
    return Notice("remark", f"Left out: {count(entries, noun_of(pointwise))} of other systems.")


def labels_disagree(entries: int, pointwise: bool) -> Notice:
    return remark(
        "`human` is left empty for {} whose rows disagree on it. Give the input as {} to use "
        "every label.",
        count(entries, noun_of(pointwise)),
        Option("reference"),
    )


def label_of_no_metric(metrics: tuple[str, ...]) -> Notice:
    return remark(
        "`human` does not say which metric it grades, so it is kept as `input_human` and not read. "
        "Give each metric a column, such as {}.",
        Code(f"human_{metrics[0]}"),
    )


def earlier_judgments(roles: tuple[str, ...]) -> Notice:
    kept = " and ".join(f"input_{name}" for name in roles)
    return Notice("remark", f"The input's earlier judgments are kept as {kept}, and are not read.")
