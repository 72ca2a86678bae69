"""The doubts that end a gate, in words, with the one step that would settle them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from judgebias.model.notices import OF_LABELS, Notice, doubts_among
from judgebias.model.phrases import listing
from judgebias.model.results import Exit, Gate, Result
from judgebias.model.text import Option, fill, joined, parts_of
from judgebias.model.unsure import Choice, Unsure

_MOST_SAID = 3


def with_reason(gate: Gate, claims: str) -> Gate:
    """`claims` says how the gate's own claims stand."""
    if (asked := question(gate)) is not None:
        return replace(gate, reason=_inline(asked), obstacle=_inline(asked))
    said = list(dict.fromkeys(gate.stopped_by))
    more = len(said) - _MOST_SAID
    obstacle = joined([*said[:_MOST_SAID], f"The warnings hold {more} more." if more > 0 else ""])
    if obstacle and set(gate.doubts) == {doubt.code for doubt in gate.stopped_by}:
        obstacle = joined(["That is not enough to pass.", obstacle])
    return replace(gate, reason=joined([claims, obstacle]), obstacle=obstacle)


def doubt_step(result: Result) -> str:
    """A headline's next step, if a doubt comes before anything that the figures suggest."""
    doubts = doubts_among(result.warnings) if result.gate is None else result.gate.stopped_by
    if any(doubt in read.doubts for doubt in doubts for read in result.inputs):
        return "Next, settle the doubt about how the file is read, which could change that."
    if any(doubt.code in OF_LABELS for doubt in doubts):
        return "Next, settle the doubt about the labels, which could change that."
    return "Next, settle what this report warns of, which could change that." if doubts else ""


def direction_step(result: Result) -> str:
    """Comes before choosing a winner, which the other direction would turn round."""
    if any(doubt.code == "direction" for read in result.inputs for doubt in read.doubts):
        return fill("say whether a higher score is better, with {}", Option("direction"))
    return ""


def question(gate: Gate) -> Unsure | None:
    """What the gate must be told, if an option can settle it."""
    return asking(gate.stopped_by) if gate.exit == Exit.BAD_INPUT and gate.stopped_by else None


def asking(doubts: Sequence[Notice]) -> Unsure:
    """One open question at a time. Doubts that have only one answer ride along with it."""
    doubts = list({doubt: doubt for doubt in doubts}.values())
    certain = [doubt for doubt in doubts if len(doubt.choices) == 1]
    open_ones = [doubt for doubt in doubts if len(doubt.choices) > 1]
    # Which way a column runs is asked last, when it is known which columns there are.
    first = next((doubt for doubt in open_ones if doubt.code != "direction"), None)
    asked = [first] if first else open_ones
    spelled = [option for doubt in certain for option in doubt.choices[0].options]
    problem = joined([*certain, *asked][: 2 * _MOST_SAID])
    if not asked:
        meaning = listing(dict.fromkeys(doubt.choices[0].meaning for doubt in certain))
        return Unsure(problem, [Choice(meaning, _merged(spelled))])
    meanings = [choice.meaning for choice in asked[0].choices]
    if len(asked) > 1:
        meanings = [f"a {way} score is better on all of them" for way in ("higher", "lower")]
        problem = joined([problem, fill("If they differ, say each with {}.", Option("direction"))])
    answers = [
        Choice(meaning, _merged([*spelled, *(o for one in asked for o in one.choices[at].options)]))
        for at, meaning in enumerate(meanings)
    ]
    return Unsure(problem, answers)


def _inline(asked: Unsure) -> str:
    """With each answer that the question does not give itself."""
    said = parts_of(asked.problem)
    answers = (
        fill("If {}, add {}.", choice.meaning, joined(choice.options, " and "))
        for choice in asked.choices
        if not all(option in said for option in choice.options)
    )
    return joined([asked.problem, *answers])


def _merged(options: Iterable[Option]) -> tuple[Option, ...]:
    """Each keyword once, as Python needs it."""
    values: dict[str, object] = {}
    for option in options:
        before, value = values.get(option.keyword), option.value
        if isinstance(before, Mapping) and isinstance(value, Mapping):
            value = {**before, **value}
        elif before is not None and option.keyword == "column_per":
            role, _, names = str(before).partition("=")
            every = f"{names},{str(value).removeprefix(f'{role}=')}".split(",")
            value = f"{role}={','.join(dict.fromkeys(every))}"
        elif before is not None and before != value:
            value = f"{before},{value}"
        values[option.keyword] = value
    return tuple(Option(*each) for each in values.items())
