"""The warnings and refusals of `validate`."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.numbers import percent
from judgebias.model.phrases import listing
from judgebias.model.text import Blank, Mention, Option, fill, joined
from judgebias.model.unsure import Choice, Unsure


def criteria_unlabelled(metrics: tuple[str, ...], of_all: bool) -> Notice:
    """These criteria have no label on any response with a verdict."""
    if not of_all:
        text = fill(
            "No human label checks the judge on {}. Label some, or keep one metric with {}.",
            listing(metrics),
            Option("metric"),
        )
        return Notice("no_labels", text)
    text = fill(
        "No human label is on anything that the judge graded, so there is nothing to hold it "
        "against. Add a `human` column, or give {}. {} draws a sample for people to grade.",
        Option("reference", Blank("FILE")),
        Mention("label"),
    )
    return Notice("no_labels", text)


def cut_at_half() -> Notice:
    """Probabilities were set against pass and fail without a mark from the user. The figures and
    the gate are for that mark, which the report names."""
    said = "The judge's scores lie between 0 and 1, and were cut at 0.5. Move that with {}."
    return Notice("remark", fill(said, Option("pass_at", Blank("X"))))


def on_two_scales(yes_or_no: bool) -> Notice:
    """A gate on any figure but their correlation is refused."""
    said = "The judge and people grade on different scales, so only their order is compared."
    advice = fill("For sensitivity and specificity, give {}.", Option("pass_at", Blank("X")))
    return Notice("remark", joined([said, advice if yes_or_no else ""]))


def mix_as_labelled() -> Notice:
    """Labels chosen by their grade could not be weighted back to all responses. Only sensitivity
    and specificity can then pass."""
    return Notice(
        "remark",
        "The labels were chosen by their grade. Agreement, kappa, leniency and correlation are "
        "those of that mix of grades, and will differ on the system's usual answers.",
    )


def grades_unlabelled(share: float) -> Notice:
    """Labels were chosen by verdict, and this share of the responses has grades without any. Gates
    allow for them at their worst."""
    return Notice(
        "remark",
        f"Some of the judge's grades have no label, so the figures leave out the "
        f"{percent(share)} of answers that got them. Label some of each grade.",
    )


def judges_unlabelled(judges: tuple[str, ...]) -> Notice:
    """They have no figure, so none of their checks passes."""
    return Notice("remark", f"Nothing that people labelled has a verdict of {listing(judges)}.")


def systems_unlabelled(systems: tuple[str, ...], by_chance: bool) -> Notice:
    """`by_chance`: Whether each has so few responses that a random sample could miss it."""
    said = f"No label is on {listing(systems)}, where the judge may err differently."
    text = said if by_chance else f"{said} Label some of every system's answers."
    return Notice("remark" if by_chance else "no_labels", text)


def failed_by_grade(judge: str, passed: bool, failed: int, labelled: int) -> Notice:
    """Calls failed on this many of the answers that people pass, or fail. Gates count them."""
    figure, do = ("sensitivity", "pass") if passed else ("specificity", "fail")
    return Notice(
        "remark",
        f"{judge}: the calls failed on {failed:,} of the {labelled:,} answers "
        f"that people {do}. Its {figure} leaves those out, and a gate counts them.",
    )


def no_other_judge(files: Sequence[str]) -> InputError:
    said = fill("{} needs another judge to set against it, and ", Option("baseline"))
    if len(files) < 2:
        return InputError(said, "the table has no second one. Give both judges' verdicts.")
    choice = Choice("each file is one judge, named after it", (Option("part_per", "judge"),))
    return Unsure(said + "the files do not name different judges.", [choice])


def its_own_baseline() -> InputError:
    said = "{} and {} name the same judge. The baseline is the one that it is to beat."
    return InputError(fill(said, Option("judge"), Option("baseline")))


def nothing_beside_baseline(baseline: str) -> InputError:
    return InputError(f"No metric with labels has verdicts of both {baseline} and another judge.")
