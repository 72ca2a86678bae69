"""Responses on which the judge and people differ: in short on the screen, whole on the page."""

from __future__ import annotations

from collections.abc import Iterator

from judgebias.commands.validate.result import Criterion, Disagreement, ValidatedJudge, Validation
from judgebias.model.text import Blank, Mention, Option, fill
from judgebias.report.document import Block, Exhibit, Item, Items, Judgment, Paragraph, Passage
from judgebias.report.gain import gold, with_quotes
from judgebias.report.wording import judge_title, pair_winner, short_number, side_names, snippet

_EXAMPLES_ON_SCREEN = 2


def disagreements(
    judge: ValidatedJudge, criterion: Criterion, result: Validation
) -> Iterator[Block]:
    with_texts = [one for one in judge.examples if one.responses or one.reasoning]
    items = [
        Item(snippet(one.item, 24), _in_short(one, criterion))
        for one in judge.examples[:_EXAMPLES_ON_SCREEN]
        if one.item or one in with_texts
    ]
    if items:
        yield Items(items, on_page=not with_texts)
    yield from (_evidence(one, judge, criterion) for one in with_texts)
    if judge.disagreements and not result.out:
        below = ""
        if criterion.kind != "pairs":
            below = " first, and then any unlabelled answers; its review column tells them apart"
        said = "{} writes them all{}. {} looks for a judge that makes fewer errors."
        yield Paragraph(
            fill(said, Option("out", Blank("FILE")), below, Mention("improve")), "quiet"
        )


def _grades(example: Disagreement, criterion: Criterion) -> tuple[str, str]:
    """What the judge said, and what people did."""
    if criterion.kind == "pairs":
        return pair_winner(example.score, example.systems), pair_winner(
            example.human, example.systems
        )
    judge, people = short_number(example.score), short_number(example.human)
    if criterion.yes_or_no:
        people = "pass" if example.human > 0.5 else "fail"
        if not criterion.has_scores:
            judge = "fail" if example.human > 0.5 else "pass"
    return judge, people


def _in_short(example: Disagreement, criterion: Criterion) -> str:
    judge, people = _grades(example, criterion)
    said = f"The judge says {judge}, and people say {people}."
    return with_quotes(said, example.responses, example.reference, example.reasoning)


def _evidence(example: Disagreement, judge: ValidatedJudge, criterion: Criterion) -> Exhibit:
    said, given = _grades(example, criterion)
    return Exhibit(
        title=snippet(example.item, 60) or "A disagreement",
        prompt=Passage(example.prompt),
        context=gold(example.reference),
        responses=list(
            zip(side_names(example.systems), map(Passage, example.responses), strict=False)
        ),
        opinions=[
            Judgment(judge_title(judge.judge), said, example.reasoning),
            Judgment("People", given),
        ],
    )
