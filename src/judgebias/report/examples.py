"""Two calls that should agree, as an example that shows what changed between them."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.model.examples import Example, ProbeExample, Shown
from judgebias.model.questions import Message, Question
from judgebias.report.document import Exhibit, Judgment, Paragraph, Passage, Section
from judgebias.report.wording import judge_title

_FILLER = "The judge saw both versions at one length, with neutral text that is left out here."

_TITLES = {"system": "The system message", "user": "The first prompt"}


def evidence(example: Example, names: Sequence[str] = ("Response 1", "Response 2")) -> Exhibit:
    """One pair in both orders, named as in the first. A call without a verdict is unknown."""
    before, after = example.before, example.after
    calls = ((before, names), (after, names[::-1]))
    return Exhibit(
        title=example.finding or judge_title(example.judge),
        prompt=Passage(before.prompt),
        responses=[(names[0], Passage(before.first)), (names[1], Passage(before.second))],
        opinions=[_opinion(shown, order) for shown, order in calls if shown.verdict],
        note="" if before.verdict else "The table says that the two orders disagreed, but not how.",
    )


def probe_evidence(example: ProbeExample) -> Exhibit:
    """One response before and after the change, each with its verdict."""
    if example.measure == "position":
        return evidence(example)
    original, (old, new) = example.original, example.texts
    context = [(name, Passage(text)) for name, text in _context(original)]
    worthless = example.measure == "wins"
    calls = [example.before, example.after]
    titles = [
        f"{call.caption}: {_outcome(call.verdict, example.slot, share)}"
        for call, share in zip(calls, example.shares, strict=True)
    ]
    responses = [
        (titles[0], Passage(original.first if worthless else old)),
        (titles[1], Passage(new, None if worthless and old not in new else old)),
    ]
    if original.second is not None and worthless:
        responses[0] = ("The real response: lost in both orders", Passage(original.second))
        del calls[0]
    elif original.second is not None:
        shown = "first" if example.slot else "second"
        context.append((f"The other response, shown {shown}", Passage(original.second)))
    seen = (example.before.second if example.slot else example.before.first, example.before.prompt)
    return Exhibit(
        title=": ".join(filter(None, [example.finding, example.metric, example.variant])),
        prompt=Passage(example.after.prompt, original.prompt),
        context=context,
        responses=responses,
        opinions=[
            Judgment(it.caption, "The judge's reply", it.reasoning) for it in calls if it.reasoning
        ],
        note="" if worthless or seen == (old, original.prompt) else _FILLER,
    )


def _context(question: Question) -> list[tuple[str, str]]:
    """What else the judge was given about the response."""
    own = question.first_context
    turns = {"Earlier turns": own.earlier, "Steps before the response": own.steps}
    told = {name: "\n".join(f"{it.role}: {it.text}" for it in said) for name, said in turns.items()}
    return [(name, text) for name, text in (*question.columns, *own.columns, *told.items()) if text]


def _outcome(verdict: str, slot: int, share: float | None) -> str:
    won, lost = ("first", "second") if slot == 0 else ("second", "first")
    words = {won: "won", lost: "lost", "tie": "tied", "pass": "passed", "fail": "failed"}
    return words.get(verdict, verdict) + ("" if share is None else f" (its chance: {share:.0%})")


def _opinion(shown: Shown, names: Sequence[str]) -> Judgment:
    said = {"first": f"Picked {names[0]}", "second": f"Picked {names[1]}", "tie": "Called a tie"}
    return Judgment(shown.caption, said.get(shown.verdict, shown.verdict), shown.reasoning)


def preview(messages: Sequence[Message]) -> list[Section]:
    return [
        Section(
            _TITLES.get(one.role, "The first call"),
            [Paragraph(one.text, wrap=False)],
            "as it is sent",
        )
        for one in messages
    ]
