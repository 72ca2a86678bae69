"""Telling a summary of a run from the judgments that it sums up."""

from __future__ import annotations

from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.sample import SampledColumn

_OF_ONE_RESPONSE = frozenset(("item", "prompt", "response", "reasoning", "human"))
_SUMMED = frozenset(("mean", "avg", "average", "rate"))
_COUNT = frozenset(("n", "num", "count", "total", "size"))
_COUNTED = frozenset(("sample", "item", "example", "question", "prompt", "row", "case"))
_FEWEST_COUNTED = 10
_HIGHEST_GRADE = 10
_MOST_ROWS = 200


def holds_totals(proposal: Proposal) -> bool:
    """No column speaks of one response, and the rows are one to a system or count what they sum."""
    if proposal.options.labels_for or proposal.has_two_sides:
        return False
    if proposal.roles.keys() & _OF_ONE_RESPONSE or not proposal.sample.is_whole:
        return False
    columns = map(proposal.sample.__getitem__, proposal.options.column_per[1:])
    scores = [field for field in (proposal.field("score"), *columns) if field and field.numbers]
    if not scores or len(scores[0].cells) > _MOST_ROWS:
        return False
    numbers = [number for field in scores for number in field.numbers]
    if all(number.is_integer() and number <= _HIGHEST_GRADE for number in numbers):
        return False
    if _has_a_row_for_each_system(proposal):
        return True
    is_summed = any(field.words & _SUMMED for field in scores)
    counts = [field for field in proposal.sample.fields if _counts_responses(field)]
    # A table of responses may repeat the size of its run on each row.
    return any(is_summed or min(field.numbers) > len(field.cells) for field in counts)


def _has_a_row_for_each_system(proposal: Proposal) -> bool:
    system = proposal.field("system")
    if not system or len(system.distinct) < 2:
        return False
    keys = [field.values for field in map(proposal.field, ("system", "metric", "judge")) if field]
    return len(set(zip(*keys, strict=True))) == len(system.cells)


def _counts_responses(field: SampledColumn) -> bool:
    """A bare "total" may be what a score is out of, and a bare "size" a length."""
    words = {word.removesuffix("s") for word in field.own_words}
    is_named = words & _COUNT and words <= _COUNT | _COUNTED and not words <= {"total", "size"}
    return bool(is_named) and min(field.numbers, default=0) >= _FEWEST_COUNTED
