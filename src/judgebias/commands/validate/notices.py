"""The warnings and refusals of `validate`."""

from __future__ import annotations

from judgebias.model.doubts import DoubtName
from judgebias.model.notices import Notice, Remark
from judgebias.model.phrases import listing, percent
from judgebias.model.sentences import sentence
from judgebias.model.text import Blank, Mention, Option, fill, joined


class Unlabelled(Notice):
    """These criteria have no label on any response with a verdict."""

    metrics: tuple[str, ...]
    of_all: bool

    def doubt(self) -> DoubtName:
        return "no_labels"


class CutAtHalf(Remark):
    """Probabilities were set against pass and fail without a mark from the user. The figures and
    the gate are for that mark, which the report names."""


class TwoScales(Remark):
    """A gate on any figure but their correlation is refused."""

    yes_or_no: bool


class MixAsLabelled(Remark):
    """Labels chosen by their grade could not be weighted back to all responses. Only sensitivity
    and specificity can then pass."""


class GradesUnlabelled(Remark):
    """Labels were chosen by verdict, and this share of the responses has grades without any. Gates
    allow for them at their worst."""

    share: float


class SystemsUnlabelled(Notice):
    systems: tuple[str, ...]
    by_chance: bool
    """Whether each has so few responses that a random sample could miss it."""

    def doubt(self) -> DoubtName | None:
        return None if self.by_chance else "no_labels"


class FailedByGrade(Remark):
    """Calls failed on this many of the answers that people pass, or fail. Gates count them."""

    judge: str
    passed: bool
    failed: int
    labelled: int


class JudgesUnlabelled(Remark):
    """They have no figure, so none of their checks passes."""

    judges: tuple[str, ...]


@sentence.register
def _(notice: Unlabelled) -> str:
    if not notice.of_all:
        return fill(
            "No human label checks the judge on {}. Label some, or keep one metric with {}.",
            *(listing(notice.metrics), Option("metric")),
        )
    return fill(
        "No human label is on anything that the judge graded, so there is nothing to hold it "
        "against. Add a `human` column, or give {}. {} draws a sample for people to grade.",
        Option("reference", Blank("FILE")),
        Mention("label"),
    )


@sentence.register
def _(notice: CutAtHalf) -> str:
    said = "The judge's scores lie between 0 and 1, and were cut at 0.5. Move that with {}."
    return fill(said, Option("pass_at", Blank("X")))


@sentence.register
def _(notice: TwoScales) -> str:
    said = "The judge and people grade on different scales, so only their order is compared."
    advice = fill("For sensitivity and specificity, give {}.", Option("pass_at", Blank("X")))
    return joined([said, advice if notice.yes_or_no else ""])


@sentence.register
def _(notice: MixAsLabelled) -> str:
    return (
        "The labels were chosen by their grade. Agreement, kappa, leniency and correlation are "
        "those of that mix of grades, and will differ on the system's usual answers."
    )


@sentence.register
def _(notice: GradesUnlabelled) -> str:
    return (
        f"Some of the judge's grades have no label, so the figures leave out the "
        f"{percent(notice.share)} of answers that got them. Label some of each grade."
    )


@sentence.register
def _(notice: JudgesUnlabelled) -> str:
    return f"Nothing that people labelled has a verdict of {listing(notice.judges)}."


@sentence.register
def _(notice: SystemsUnlabelled) -> str:
    said = f"No label is on {listing(notice.systems)}, where the judge may err differently."
    return said if notice.by_chance else f"{said} Label some of every system's answers."


@sentence.register
def _(notice: FailedByGrade) -> str:
    figure, do = ("sensitivity", "pass") if notice.passed else ("specificity", "fail")
    return (
        f"{notice.judge}: the calls failed on {notice.failed:,} of the {notice.labelled:,} answers "
        f"that people {do}. Its {figure} leaves those out, and a gate counts them."
    )
