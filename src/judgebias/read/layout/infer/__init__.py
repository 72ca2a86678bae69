"""A table's layout, from its values as well as its names.

A column gets a role if its name gives one and no other column could be meant, or if the values
prove it. Anything else is a question. Each step takes a proposal, which is a set of reading
options, and adds to it or raises `Unsure`. So whatever is inferred can also be typed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from judgebias.model.text import Blank, Option, fill
from judgebias.model.unsure import Unsure
from judgebias.read.layout.infer import apart, context, orders, results, scores, verdicts
from judgebias.read.layout.infer.described import described
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.infer.totals import holds_totals
from judgebias.read.open.scan import NoVerdicts

Step = Callable[[Proposal], Proposal]

_OF_JUDGMENTS: tuple[Step, ...] = (
    results.rows,
    context.other_names,
    verdicts.systems,
    orders.two_calls,
    scores.both_orders,
    results.columns,
    verdicts.systems,
    verdicts.columns_as_sides,
    scores.of_a_pair,
    scores.grades,
    scores.direction,
    orders.order_flag,
    context.judges_own_words,
    context.one_response,
    context.labels,
    apart.what_tells_rows_apart,
    orders.unknown_order,
)
_OF_LABELS: tuple[Step, ...] = (results.rows, context.labels, verdicts.systems, results.columns)
_OF_TEXTS: tuple[Step, ...] = (context.other_names, context.two_responses, verdicts.systems)


def inferred(start: Proposal, *, judged: bool, seek: bool) -> Proposal:
    """The one reading that fits, or the options as they are if none does. Raises if in doubt.

    Without `seek`, the outcome must be known by its name.
    """
    options = start.options
    if not judged:
        has_texts = start.roles.keys() & {"response", "response_a"}
        found = _unless_unsure((verdicts.systems,) if has_texts else _OF_TEXTS, start)
        return found if options.labels_for else context.one_response(found)
    if not (seek or start.has_outcome):
        return start
    if options.labels_for:
        found = results.only_labels(_unless_unsure(_OF_LABELS, start))
    else:
        found = _after(_OF_JUDGMENTS, start)
    if not found.has_outcome:
        return start
    if holds_totals(found):
        template = (
            "{} seems to hold only totals or means. judgebias needs a row for each judged "
            "response, so give it the file that these were computed from. If each row is one "
            "response, give the rows an id and name it with {}."
        )
        item = Option("column", {"item": Blank("NAME")})
        raise NoVerdicts(fill(template, start.sample.scan.name, item))
    # A table that its names explain is read by them alone.
    kept = {name: getattr(found.options, name) for name in ("swapped_labels", "misnamed")}
    return found if found.meaning else start.given("", **kept)


def _after(steps: Sequence[Step], start: Proposal) -> Proposal:
    proposal = start
    try:
        for step in steps:
            proposal = step(proposal)
    except Unsure as question:
        if start.options.describes:
            question.columns = described(proposal, {n: r for r, n in proposal.roles.items()})
        raise
    return proposal


def _unless_unsure(steps: Sequence[Step], start: Proposal) -> Proposal:
    """An answer would speak to the judged table too. What is then missing says so itself."""
    with suppress(Unsure):
        return _after(steps, start)
    return start
