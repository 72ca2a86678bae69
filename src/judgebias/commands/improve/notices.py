"""The warnings and refusals of `improve`."""

from __future__ import annotations

from judgebias.evidence.notices import WAYS, how_to_settle, what_was_seen
from judgebias.model.errors import InputError
from judgebias.model.grading import LabelsChosen, NotAsChosen
from judgebias.model.notices import Notice, remark
from judgebias.model.numbers import rounded
from judgebias.model.phrases import count, listing
from judgebias.model.text import Blank, Code, Mention, Option, fill, joined


def no_labels() -> InputError:
    return InputError(
        fill(
            "A judge is improved against people's labels, and there are none. Add a {} column, or "
            "give {}. {} collects them; 200 is a good start.",
            Code("human"),
            Option("reference", Blank("FILE")),
            Mention("label"),
        )
    )


def too_few_labels(labels: int, items: int, fewest: int) -> InputError:
    return InputError(
        f"There are {count(labels, 'label')} on {count(items, 'distinct item')}. It takes at least "
        f"{fewest} items, some to choose a judge and the rest to prove it, and 200 is a good start."
    )


def labels_spent(left: int) -> InputError:
    return InputError(
        "These labels have tuned a saved judge that is in this run, so they cannot prove anything "
        f"about it. That leaves {count(left, 'item')}. Label some new ones."
    )


def labels_alike() -> InputError:
    return InputError(
        "People gave all or nearly all labelled responses the same grade, which leaves too few "
        "others both to choose a judge and to prove it. Label more responses."
    )


def chosen_by_verdict(lean: NotAsChosen) -> InputError:
    why = "Where labels follow a judge's verdicts, any other judge can look better or worse."
    return InputError(joined([what_was_seen(lean), why, how_to_settle(lean)]))


def cannot_weigh(chosen: LabelsChosen) -> InputError:
    needed = "Give the whole table, with the verdicts by which they were chosen, or label"
    return InputError(
        fill(
            "The labels are {}, and which judge is better depends on that mix. {} a sample that {} "
            "draws. For the answer on just this mix, give only the labelled rows, without {}.",
            WAYS[chosen],
            needed if chosen == "by_verdict" else "Label",
            Mention("label"),
            Option("labels_chosen"),
        )
    )


def needs_peoples_mark() -> InputError:
    template = "The judge says pass or fail, and people gave grades. Say which grade passes: {}."
    return InputError(fill(template, Option("pass_at", Blank("GRADE"))))


def of_these_labels(lean: NotAsChosen) -> Notice:
    """A remark, since both judges meet the same labels."""
    return remark("{} The figures hold for responses like the labelled ones.", what_was_seen(lean))


def sees_labels(name: str, column: str) -> InputError:
    template = "{} is shown the column {}, which holds people's labels. Take it out of the judge."
    return InputError(fill(template, name[:1].upper() + name[1:], Code(column)))


def several_metrics(metrics: tuple[str, ...]) -> InputError:
    template = "The judge grades {}, and is improved on one metric at a time. Name one with {}."
    return InputError(fill(template, listing(metrics), Option("reply_key")))


def another_scale(name: str) -> InputError:
    template = "{} has another scale than the judge, so it cannot take its place."
    return InputError(fill(template, Option("candidate", name)))


def has_no_prompt(option: Option, judge: str) -> InputError:
    return InputError(
        fill(
            "{} changes the prompt of an openai: or anthropic: judge, and {} is a Python function. "
            "Write another function, and give it as {}.",
            option,
            judge,
            Option("candidate", Blank("FILE.py:NAME")),
        )
    )


def few_prompts(prompts: int) -> Notice:
    template = "The labels are on only {}, so any gain is shown for further answers to those alone."
    return remark(template, count(prompts, "distinct prompt"))


def no_pass_mark() -> Notice:
    return remark(
        "The judge gives scores and people pass or fail, so judges are ranked by how they order "
        "the responses. Give the mark that you use as {}, and a better one is sought too.",
        Option("pass_at", Blank("SCORE")),
    )


def favours_a_slot(judge: str, share: float) -> Notice:
    return remark(
        "{} gives {} of its wins to the response that it is shown first. {} asks in "
        "both orders; where you call it yourself, wrap it in {}.",
        judge,
        rounded(share),
        Mention("run"),
        Code("debias"),
    )


def labels_opposed() -> Notice:
    return remark(
        "Your judge agrees with these labels less than chance would. Check that they run the same "
        "way as its verdicts before you deploy another."
    )


def unprobed(names: list[str]) -> Notice:
    return remark("The two judges could not be compared on the probe for {}.", listing(names))
