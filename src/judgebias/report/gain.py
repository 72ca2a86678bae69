"""One judge against the one that it may replace: the gain, the errors that changed, the cost."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from judgebias.model.examples import ChangedError
from judgebias.model.grading import FigureName, GradeKind
from judgebias.model.numbers import bare_number, interval, number, number_in_words
from judgebias.model.phrases import count, listing
from judgebias.model.results import Estimate
from judgebias.model.text import fill, joined
from judgebias.report.chart import axis_for, bars_caption, marked
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Exhibit,
    Item,
    Items,
    Judgment,
    Passage,
    Section,
    Tone,
)
from judgebias.report.wording import pair_winner, short_number, side_names, snippet

_EXAMPLES_ON_SCREEN = 2


class GainLine(NamedTuple):
    label: str
    before: Estimate | None
    after: Estimate | None
    gain: Estimate | None
    fixed: int
    broken: int
    tone: Tone = "plain"


FROM_COIN = "where a coin gets 0 and a perfect judge 1"


def units_of(figure: FigureName) -> tuple[str, str]:
    """Of the figure, and of a gain in it."""
    return ("share", "points") if figure == "agreement" else ("mean", "score")


def in_words(figure: FigureName) -> str:
    """Only the share of grades that match people's is called agreement."""
    return "score for agreeing" if figure == "kappa" else figure


def closeness(
    figure: FigureName, before: Estimate, after: Estimate, people: str = "them", whose: str = ""
) -> str:
    """A clause that sets a new judge against the old, for a reader who knows no kappa."""
    level, _ = units_of(figure)
    old, new = (number_in_words(one.estimate, level) for one in (before, after))
    old += whose and f" for {whose}"
    if level == "share":
        return f"its agreement with {people} is {new}, against {old}"
    return f"its {in_words(figure)} with {people} is {new}, against {old}, {FROM_COIN}"


def cost_sentence(before: Mapping[str, float], after: Mapping[str, float]) -> str:
    """Each holds what one judgment takes, such as its calls, tokens and cost."""
    changes = [
        f"{name} from {short_number(old)} to {short_number(after[name])}"
        for name, old in before.items()
        if name in after and after[name] != old
    ]
    if changes:
        return f"For one judgment, it changes the {listing(changes)}."
    return "One judgment costs the same." if before.keys() & after.keys() else ""


def gain_chart(
    lines: Sequence[GainLine], figure: FigureName, confidence: float, title: str, name: str = "gain"
) -> Chart:
    level, change = units_of(figure)

    def drawn(line: GainLine) -> ChartLine:
        gain = line.gain or Estimate()
        ends = [
            bare_number((one or Estimate()).estimate, level) for one in (line.before, line.after)
        ]
        return ChartLine(
            label=line.label,
            marks=marked(gain),
            aside=count(gain.n, "label") if gain.n else "",
            value=number(gain.estimate, change),
            spread=interval(gain.ci, change),
            beside=[*ends, f"{line.fixed:,}", f"{line.broken:,}"],
            tone=line.tone,
        )

    rows = list(map(drawn, lines))
    return Chart(
        name=name,
        title=title,
        aside=f"change in {figure}",
        lines=rows,
        axis=axis_for(rows, change, 0),
        rule=(0, "no gain"),
        beside=["before", "after", "fixed", "broken"],
        caption=bars_caption(confidence),
    )


def error_sections(
    examples: Sequence[ChangedError],
    fixed: int,
    broken: int,
    kind: GradeKind,
    yes_or_no: bool,
    by: str = "",
) -> Iterator[Section]:
    """`yes_or_no` is whether people pass and fail. `by` ends the titles."""
    for title, total, is_fixed in (("Errors fixed", fixed, True), ("New errors", broken, False)):
        own = [one for one in examples if one.fixed == is_fixed]
        yield Section(title + by, list(_examples(own, kind, yes_or_no)), aside=f"{total:,}")


def _examples(
    examples: Sequence[ChangedError], kind: GradeKind, yes_or_no: bool
) -> Iterator[Block]:
    """In short on the screen, and whole on the page."""
    with_texts = [one for one in examples if one.responses or one.reasoning]
    items = [
        Item(snippet(one.item, 24), _in_short(one, *_grades(one, kind, yes_or_no)))
        for one in examples[:_EXAMPLES_ON_SCREEN]
        if one.item or one in with_texts
    ]
    if items:
        yield Items(items, on_page=not with_texts)
    for one in with_texts:
        before, after, people = _grades(one, kind, yes_or_no)
        yield Exhibit(
            title=snippet(one.item, 60) or ("A fixed error" if one.fixed else "A new error"),
            prompt=Passage(one.prompt),
            context=gold(one.reference),
            responses=list(zip(side_names(one.systems), map(Passage, one.responses), strict=False)),
            opinions=[
                Judgment("Before", before),
                Judgment("After", after, one.reasoning),
                Judgment("People", people),
            ],
        )


def _grades(example: ChangedError, kind: GradeKind, yes_or_no: bool) -> tuple[str, str, str]:
    def said(grade: float | None, passes: bool) -> str:
        if grade is None:
            return "nothing"
        if kind == "pairs":
            return pair_winner(grade, example.systems)
        if passes:
            return "pass" if grade > 0.5 else "fail" if grade < 0.5 else "both pass and fail"
        return short_number(grade)

    passes = kind == "pass_fail"
    return said(example.before, passes), said(example.after, passes), said(example.human, yes_or_no)


def _in_short(example: ChangedError, before: str, after: str, people: str) -> str:
    said = f"The judge said {before} and now says {after}, and people say {people}."
    return with_quotes(said, example.responses, example.reference, example.reasoning)


def with_quotes(said: str, responses: Sequence[str], reference: str, reasoning: str) -> str:
    """An example on the screen, which has no room for two responses."""
    texts = {
        "Answer": responses[0] if len(responses) == 1 else "",
        "Gold answer": reference,
        "The judge's reason": reasoning,
    }
    return joined([said, *(fill('{}: "{}"', name, snippet(x)) for name, x in texts.items() if x)])


def gold(reference: str) -> list[tuple[str, Passage]]:
    return [("Gold answer", Passage(reference))] if reference else []
