"""The sentences of `overview`. Its answers are the other commands' own."""

from __future__ import annotations

from judgebias.commands.overview.result import Overview
from judgebias.model.errors import InputError
from judgebias.model.phrases import count, listing
from judgebias.model.text import NEXT, Headed, Mention, Text, fill, joined, parts_of
from judgebias.model.unsure import Unsure

_QUESTIONS = {
    "compare": "Which system is better?",
    "rank": "How does the judge rank the systems?",
    "validate": "Can I trust the judge?",
    "audit": "What sways the judge?",
}
_MOST_NAMED = 3


def headline(record: Overview) -> str:
    source = record.sources[0] if len(record.sources) == 1 else "The source"
    if record.pointwise is None:
        return Headed(f"{source} does not say for certain how to read it.", _step(record))
    what = "scores" if record.pointwise else "verdicts on pairs"
    is_repeated = record.is_keyed_by_text and record.items < record.rows
    items = count(record.items, "different response" if is_repeated else "item")
    facts = [count(record.rows, "row"), items]
    for names, noun in (
        (record.systems, "system"),
        (record.judges, "judge"),
        (record.metrics, "metric"),
    ):
        if names:
            is_named = len(names) <= _MOST_NAMED and names != ("judge",)
            facts.append(count(len(names), noun) + (f" ({listing(names)})" if is_named else ""))
    labels = count(record.labels, "human label") if record.labels else "no human labels"
    return Headed(f"{source} holds {what}: {listing([*facts, labels])}.", _step(record))


def _step(record: Overview) -> str:
    if any(not one.is_optional for one in record.questions):
        return "Next, answer the open question below."
    if not record.answers:
        return "Next, mend what the warnings name."
    if record.comparing:
        return fill("Next, see which system is better with {}.", Mention("compare"))
    if record.labelling:
        return fill("Next, check the judge: have people grade a sample with {}.", Mention("label"))
    if record.following:
        return fill("Next, see what changed over time with {}.", Mention("trend"))
    return fill(
        "Next, see the full report on the first question with {}.", Mention(record.answers[0].name)
    )


def without_step(said: str) -> Text:
    """Another command's headline, since an overview names only one next step."""
    parts = parts_of(said)
    for at, part in reversed([*enumerate(parts)]):
        if isinstance(part, str) and NEXT in part:
            kept = [*parts[:at], part.rpartition(NEXT)[0].rstrip()]
            while kept[-1] in ("", " ") and kept[1:]:
                kept.pop()
            return Text(*kept)
    return Text(said)


def question(name: str, metric: str | None, record: Overview) -> str:
    if name == "estimate":
        is_rate = all(read.scale.pass_fail for read in record.inputs)
        return "What is the pass rate?" if is_rate else "What is the mean score?"
    return f"{_QUESTIONS[name][:-1]} on {metric}?" if metric else _QUESTIONS[name]


def refusal(name: str, refused: InputError) -> str:
    said = refused.text
    if isinstance(refused, Unsure):  # Its own text takes several lines.
        ways = (
            fill("{}, add {}.", one.condition(), joined(one.options)) for one in refused.choices
        )
        said = joined([refused.problem, *ways])
    return fill("{} gives no answer here. {}", Mention(name), said)


def why_no_answer(record: Overview) -> str:
    if record.questions and record.questions[0].needed:
        return "There is no answer until the open question is settled."
    return "The source answers none of the questions."
