"""The sentences of `overview`. Its answers are the other commands' own."""

from __future__ import annotations

from judgebias.commands.overview.result import Overview
from judgebias.model.errors import InputError
from judgebias.model.phrases import count, listing
from judgebias.model.text import Mention, fill, joined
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
        return f"{source} does not say for certain how it is to be read."
    what = "scores" if record.pointwise else "verdicts on pairs"
    facts = [count(record.rows, "row"), count(record.items, "item")]
    for names, noun in (
        (record.systems, "system"),
        (record.judges, "judge"),
        (record.metrics, "metric"),
    ):
        if names:
            is_named = len(names) <= _MOST_NAMED and names != ("judge",)
            facts.append(count(len(names), noun) + (f" ({listing(names)})" if is_named else ""))
    labels = count(record.labels, "human label") if record.labels else "no human labels"
    return f"{source} holds {what}: {listing([*facts, labels])}."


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
