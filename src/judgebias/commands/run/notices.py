"""The warnings and refusals of `run`."""

from __future__ import annotations

from judgebias.model.notices import Notice
from judgebias.model.phrases import count, noun_of
from judgebias.model.sentences import sentence
from judgebias.model.text import Code, Option, fill


class OtherSystems(Notice):
    entries: int
    pointwise: bool


class LabelsDisagree(Notice):
    entries: int
    pointwise: bool


class LabelOfNoMetric(Notice):
    metrics: tuple[str, ...]


class EarlierJudgments(Notice):
    roles: tuple[str, ...]


@sentence.register
def _(notice: OtherSystems) -> str:
    return f"Left out: {count(notice.entries, noun_of(notice.pointwise))} of other systems."


@sentence.register
def _(notice: LabelsDisagree) -> str:
    return fill(
        "`human` is left empty for {} whose rows disagree on it. Give the input as {} to use "
        "every label.",
        count(notice.entries, noun_of(notice.pointwise)),
        Option("reference"),
    )


@sentence.register
def _(notice: LabelOfNoMetric) -> str:
    return fill(
        "`human` does not say which metric it grades, so it is kept as `input_human` and not read. "
        "Give each metric a column, such as {}.",
        Code(f"human_{notice.metrics[0]}"),
    )


@sentence.register
def _(notice: EarlierJudgments) -> str:
    kept = " and ".join(f"input_{name}" for name in notice.roles)
    return f"The input's earlier judgments are kept as {kept}, and are not read."
