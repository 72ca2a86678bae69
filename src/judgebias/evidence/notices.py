"""How labels were chosen, in words, for every command that corrects a judge's grades."""

from __future__ import annotations

from typing import Literal

from judgebias.model.errors import InputError
from judgebias.model.grading import LabelsChosen, Lean, NotAsChosen
from judgebias.model.notices import Notice
from judgebias.model.numbers import percent
from judgebias.model.phrases import listing
from judgebias.model.text import Blank, Mention, Option, Text, fill, joined
from judgebias.model.unsure import Choice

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
    "early": "they lean toward each item's first rows, such as its first turn",
    "late": "they lean toward each item's last rows, such as its last turn",
    "large_items": "they lean toward items with many responses",
    "small_items": "they lean toward items with few responses",
    "heavy": "their weights are larger than the rest's",
    "light": "their weights are smaller than the rest's",
    "overruled": "people overrule the judge on nearly all of them",
}
PAIR_LEANS: dict[str, str] = {
    "high": "the judge's wins for {0}",
    "low": "the judge's wins for {1}",
    "flips": "pairs where the two orders disagree",
    "no_flips": "pairs where the two orders agree",
    "decided": "clear verdicts",
    "tied": "ties and split verdicts",
    "failed": "pairs without a verdict",
    "answered": "pairs that were judged",
    "large_items": "items with many pairs",
    "small_items": "items with few pairs",
    "long": "long answers",
    "short": "short answers",
    "a_longer": "pairs where {0} is longer",
    "b_longer": "pairs where {1} is longer",
    "unequal_length": "pairs of unequal length",
    "similar_length": "pairs of similar length",
    "a_answers": "the answers of {0}",
    "b_answers": "the answers of {1}",
    "early": "each item's first rows, such as its first turn",
    "late": "each item's last rows, such as its last turn",
    "heavy": "pairs with large weights",
    "light": "pairs with small weights",
    "slices": "some slices",
    "overruled": "pairs where people overrule the judge",
}


def chosen_option(way: LabelsChosen) -> Text:
    return fill("{} ({})", Option("labels_chosen", way), WAYS[way])


def what_was_seen(notice: NotAsChosen) -> str:
    if notice.sides:
        sides = notice.sides if all(notice.sides) else ("one side", "the other side")
        toward = PAIR_LEANS[notice.lean].format(*sides)
        return f"The labelled pairs do not look like a random sample: they lean toward {toward}."
    whose = f" of {notice.system}" if notice.system else ""
    if notice.lean == "even" and notice.said and notice.likely:
        return (
            f"The labelled responses{whose} may not have been chosen as you said: they are "
            f"exactly {WAYS[notice.likely]}."
        )
    sample = "random within each verdict" if notice.said == "by_verdict" else "a random sample"
    are_not = "may not be" if notice.lean == "even" else "are not"
    return f"The labelled responses{whose} {are_not} {sample}: {_LEANS[notice.lean]}."


def how_to_settle(notice: NotAsChosen) -> str:
    if notice.sides:
        return fill("They cannot decide. Next, label a sample that {} draws.", Mention("label"))
    if notice.likely is None:
        said = {
            "slices": "Next, go by each slice's own figures, or label",
            "overruled": "Next, check that the labels run the same way as the scores, or label",
        }.get(notice.lean, "No formula corrects for that. Next, label")
        return fill("{} a sample that {} draws.", said, Mention("label"))
    if notice.lean == "even":
        chance = fill("say {}", Option("labels_chosen", "random"))
        return fill(
            "Next, say {} if they were chosen so, or {} if that is chance.",
            chosen_option(notice.likely),
            "label a few more in the same way as before" if notice.said else chance,
        )
    other: LabelsChosen = "by_label" if notice.likely == "by_verdict" else "by_verdict"
    return fill(
        "Next, say how they were chosen: {} or {}.",
        chosen_option(notice.likely),
        chosen_option(other),
    )


def not_as_chosen(facts: NotAsChosen) -> Notice:
    text = joined([what_was_seen(facts), how_to_settle(facts)])
    # Whoever has said how they were chosen must first take that back.
    if facts.said or facts.sides or facts.likely is None:
        return Notice("labels", text)
    other: LabelsChosen = "by_label" if facts.likely == "by_verdict" else "by_verdict"
    second: LabelsChosen = "random" if facts.lean == "even" else other
    return Notice("labels", text, _chosen(facts.likely), _chosen(second))


def _chosen(way: LabelsChosen) -> Choice:
    meaning = "they were drawn at random" if way == "random" else f"they are {WAYS[way]}"
    return Choice(meaning, (Option("labels_chosen", way),))


def labels_in_one_part(where: str) -> Notice:
    """The labels lie in one part of the file, and nothing says that they are random. `where`:
    first, last, middle or outer."""
    text = fill(
        "The labels lie on the file's {} rows, which may be unlike the rest. Were they drawn at "
        "random? If so, say {}. If not, label a sample that {} draws.",
        where,
        Option("labels_chosen", "random"),
        Mention("label"),
    )
    choices = [_chosen("random")]
    return Notice("labels", text, *choices)


def labels_opposed() -> Notice:
    """What the judge grades higher, people grade lower. Either column may be reversed."""
    return Notice(
        "labels",
        "What the judge grades higher, people grade lower, so one of the two columns may be "
        "reversed. Check that the labels run the same way as the judge's grades.",
    )


def stale_labels(system: str) -> Notice:
    """A pass rests on labels that only ids could match, and that are clearly kinder than the judge.
    An earlier release's labels look just so after a regression."""
    text = (
        f"The labels that pass {system} are clearly kinder than the judge. They were "
        "matched by id alone, so they may have been made on earlier answers. If they were, have "
        "people label these."
    )
    choices = [Choice("people saw these very answers", (Option("same_answers", True),))]
    return Notice("stale_labels", text, *choices)


def many_unscored(judge: str, share: float) -> Notice:
    """So many responses or pairs have only failed calls that the rest may not be typical. Gates
    allow for them at their worst."""
    return Notice(
        "remark",
        f"{judge}: the calls failed on {percent(share)} of what it was given. Its "
        "own figures leave those out, and they may be the bad answers.",
    )


def scores_stray(usual: tuple[float, float], furthest: float, confirmed: bool = False) -> Notice:
    """A few scores lie far beyond all others. `confirmed`: Whether the user has said that it is a
    score."""
    text = fill(
        "Nearly all scores lie from {:g} to {:g}, but they reach {:g}. If that is a misread reply, "
        "give {}.",
        *usual,
        furthest,
        Option("score_values", {f"{furthest:g}": "failed"}),
    )
    stray = f"{furthest:g}"
    choices = [
        Choice(f"{stray} is a misread reply", (Option("score_values", {stray: "failed"}),)),
        Choice("it is a real score", (Option("score_values", {stray: stray}),)),
    ]
    return Notice("remark" if confirmed else "scale", text, *choices)


def too_many_grades(chosen: LabelsChosen, grades: int) -> InputError:
    """Labels cannot have been chosen by each of so many grades."""
    return InputError(
        fill(
            "{} means {}, but there are {:,} different ones. Say where the line between pass and "
            "fail was drawn, with {}.",
            Option("labels_chosen", chosen),
            WAYS[chosen],
            grades,
            Option("pass_at", Blank("X")),
        )
    )


def chosen_two_ways(said: LabelsChosen, recorded: LabelsChosen) -> InputError:
    return InputError(
        fill(
            "You gave {}, but the saved votes say that they were drawn {}. Leave the option out.",
            Option("labels_chosen", said),
            "at random" if recorded == "random" else "by the judge's grades",
        )
    )


def unknown_name(
    of: Literal["judge", "system", "baseline"], name: str, known: tuple[str, ...]
) -> InputError:
    said = "{}: no {} has that name. The table has {}."
    noun = "system" if of == "system" else "judge"
    return InputError(fill(said, Option(of, name), noun, listing(known, 20)))


def pairs_for_scores() -> InputError:
    """The reference holds verdicts on pairs, and the judge scored single responses."""
    return InputError(
        "The reference holds verdicts on pairs, but the judge scored single responses. Give "
        "people's grades of the same responses."
    )
