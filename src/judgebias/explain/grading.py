"""How labels were chosen, in words, for every command that corrects a judge's grades."""

from __future__ import annotations

from judgebias.explain.notices import sentence
from judgebias.model import grading
from judgebias.model.grading import LabelsChosen, Lean, Unit
from judgebias.model.phrases import exact_percent, listing, percent, points
from judgebias.model.results import Estimate
from judgebias.model.text import Blank, Mention, Option, Text, fill, joined

WAYS: dict[LabelsChosen, str] = {
    "random": "at random",
    "by_verdict": "so many of each of the judge's grades",
    "by_label": "so many of each human grade",
}

_LEANS: dict[Lean, str] = {
    "high": "the judge grades them higher than the rest",
    "low": "the judge grades them lower than the rest",
    "even": "each grade has exactly as many",
    "slices": "some slices have more than their share of them",
    "long": "they are longer than the rest",
    "short": "they are shorter than the rest",
    "failed": "the judge's calls failed more often on them",
    "answered": "the judge's calls failed less often on them",
    "tied": "the judge names a winner less often on them",
    "decided": "the judge names a winner more often on them",
    "overruled": "people overrule the judge on nearly all of them",
}


def amount(value: float | None, unit: Unit) -> str:
    if value is None:
        return "an unknown figure"
    return percent(value) if unit == "share" else f"{value:z.2f}"


def span(ends: tuple[float, float], unit: Unit) -> str:
    return " to ".join(amount(end, unit).removesuffix("%") for end in ends)


def with_ci(figure: Estimate, unit: Unit) -> str:
    return amount(figure.estimate, unit) + (f" ({span(figure.ci, unit)})" if figure.ci else "")


def gap(difference: float, unit: Unit) -> str:
    return points(difference) if unit == "share" else f"{abs(difference):.2f}"


def bar_of(threshold: float, unit: Unit) -> str:
    return exact_percent(threshold) if unit == "share" else f"{threshold:g}"


def chosen_option(way: LabelsChosen) -> Text:
    return fill("{} ({})", Option("labels_chosen", way), WAYS[way])


def what_was_seen(notice: grading.NotAsChosen) -> str:
    whose = f" of {notice.system}" if notice.system else ""
    if notice.lean == "even" and notice.said and notice.likely:
        return (
            f"The labelled responses{whose} may not have been chosen as you said: they are "
            f"exactly {WAYS[notice.likely]}."
        )
    sample = "random within each verdict" if notice.said == "by_verdict" else "a random sample"
    are_not = "may not be" if notice.lean == "even" else "are not"
    return f"The labelled responses{whose} {are_not} {sample}: {_LEANS[notice.lean]}."


def question(notice: grading.NotAsChosen) -> str:
    if notice.likely is None:
        said = {
            "slices": "Go by each slice's own figures, or label",
            "overruled": "Check that the labels run the same way as the scores, or label",
        }.get(notice.lean, "No formula corrects for that. Label")
        return fill("{} a sample that {} draws.", said, Mention("label"))
    if notice.lean == "even":
        chance = fill("say {}", Option("labels_chosen", "random"))
        return fill(
            "If they were chosen so, say {}. If that is chance, {}.",
            chosen_option(notice.likely),
            "label a few more in the same way as before" if notice.said else chance,
        )
    other: LabelsChosen = "by_label" if notice.likely == "by_verdict" else "by_verdict"
    return fill(
        "How were they chosen? Say {} or {}.", chosen_option(notice.likely), chosen_option(other)
    )


@sentence.register
def _(notice: grading.NotAsChosen) -> str:
    return joined([what_was_seen(notice), question(notice)])


@sentence.register
def _(notice: grading.Unscored) -> str:
    return (
        f"{notice.judge}: the calls failed on {percent(notice.share)} of what it was given. Its "
        "own figures leave those out, and they may be the bad answers."
    )


@sentence.register
def _(notice: grading.StrayScores) -> str:
    return fill(
        "Nearly all scores lie from {:g} to {:g}, but they reach {:g}. If that is a misread reply, "
        "give {}.",
        *notice.usual,
        notice.furthest,
        Option("score_values", {f"{notice.furthest:g}": "failed"}),
    )


@sentence.register
def _(notice: grading.TooManyGrades) -> str:
    return fill(
        "{} means {}, but there are {:,} different ones. Say where the line between pass and fail "
        "was drawn, with {}.",
        Option("labels_chosen", notice.chosen),
        WAYS[notice.chosen],
        notice.grades,
        Option("pass_at", Blank("X")),
    )


@sentence.register
def _(notice: grading.ChosenTwoWays) -> str:
    return fill(
        "You gave {}, but the saved votes say that they were drawn {}. Leave the option out.",
        Option("labels_chosen", notice.said),
        "at random" if notice.recorded == "random" else "by the judge's grades",
    )


@sentence.register
def _(notice: grading.UnknownName) -> str:
    said = "{}: no {} has that name. The table has {}."
    return fill(said, Option(notice.of, notice.name), notice.of, listing(notice.known, 20))


@sentence.register
def _(notice: grading.PairsForScores) -> str:
    return (
        "The reference holds verdicts on pairs, but the judge scored single responses. Give "
        "people's grades of the same responses."
    )
