"""The other judges against the baseline."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from judgebias.commands.validate.result import Criterion, ValidatedJudge, Validation
from judgebias.commands.validate.words import challengers
from judgebias.model.phrases import listing
from judgebias.model.text import joined
from judgebias.report.document import Block, Item, Items, Paragraph, Section
from judgebias.report.gain import GainLine, cost_sentence, error_sections, gain_chart
from judgebias.report.wording import DECISION_TONES


def gains(result: Validation) -> Iterator[Block]:
    """Criteria that are ranked by one figure share a chart."""
    every = challengers(result)
    for figure in dict.fromkeys(criterion.ranked_by for _, _, criterion in every):
        lines = [_line(name, judge) for name, judge, of in every if of.ranked_by == figure]
        title = f"Gain over {result.baseline}"
        yield gain_chart(lines, figure, result.confidence, title, f"gain_{figure}")
    costs = [(name, _cost(judge, criterion, result)) for name, judge, criterion in every]
    yield from Items.if_any(Item(name, cost) for name, cost in costs if cost)
    if said := joined(_notes(result)):
        yield Paragraph(said, "quiet")


def _notes(result: Validation) -> Iterator[str]:
    if any(one.kind == "pairs" for one in result.criteria):
        yield "A tie where people saw a winner counts as an error, but as half right in agreement."
    if any(judge.unscored for judge in result.judges):
        yield "A failed call counts as an error, but rows that the baseline failed on are left out."
    compared = [criterion for _, _, criterion in challengers(result)]
    if compared[1:]:
        yield "With several rivals, one can lead by luck, so the headline asks for a wider margin."
    if alone := [one.metric for one in result.criteria if one not in compared]:
        yield f"On {listing(alone)}, the table does not have both the baseline and another judge."


def _line(name: str, judge: ValidatedJudge) -> GainLine:
    tone = DECISION_TONES[judge.against_baseline or "inconclusive"]
    errors = judge.fixed or 0, judge.broken or 0
    return GainLine(name, judge.before, judge.after, judge.gain, *errors, tone)


def _cost(judge: ValidatedJudge, criterion: Criterion, result: Validation) -> str:
    (baseline,) = (one for one in result.of(criterion) if one.judge == result.baseline)
    return cost_sentence(baseline.usage, judge.usage)


def changed_errors(result: Validation) -> Iterator[Section]:
    """The screen has those of the judge that the headline speaks of."""
    for place, (name, judge, criterion) in enumerate(challengers(result)):
        errors = judge.changed_errors, judge.fixed or 0, judge.broken or 0
        for section in error_sections(*errors, criterion.kind, criterion.yes_or_no, f" ({name})"):
            yield replace(section, in_depth=place > 0)
