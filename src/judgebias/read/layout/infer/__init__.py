"""A table's layout, from its values as well as its names.

Each step takes a proposal, which is a set of reading options, and gives every way to go on that
the sample bears out. So whatever is inferred can also be typed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from judgebias.model.reading import ReadSettings
from judgebias.model.text import Blank, Option, fill
from judgebias.model.unsure import Choice, Unsure
from judgebias.read.layout.arrange import holds_repeats
from judgebias.read.layout.infer import codes, context, orders, scores, verdicts
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.infer.totals import holds_totals
from judgebias.read.layout.sample import Sample, SampledColumn
from judgebias.read.layout.unfold import unnested
from judgebias.read.names import squeezed
from judgebias.read.open.scan import NoVerdicts
from judgebias.read.quoting import quoted

Rule = Callable[[Proposal], Sequence[Proposal]]

_OF_JUDGMENTS: tuple[Rule, ...] = (
    context.other_names,
    codes.codes,
    verdicts.systems,
    orders.two_calls,
    verdicts.verdict,
    scores.both_orders,
    scores.scores,
    scores.grades,
    scores.direction,
    codes.replies,
    orders.order_flag,
    context.labels,
    context.what_tells_rows_apart,
    orders.unknown_order,
)
_OF_LABELS: tuple[Rule, ...] = (context.labels, verdicts.systems, verdicts.verdict, scores.scores)
_OF_TEXTS: tuple[Rule, ...] = (context.other_names, context.two_responses, verdicts.systems)
_MOST = 6
_MOST_LISTS = 4


def inferred(sample: Sample, options: ReadSettings, *, judged: bool, seek: bool) -> Proposal:
    """The one reading that fits, or the options as they are if none does. Raises if in doubt.

    Without `seek`, the outcome must be known by its name.
    """
    start = Proposal(sample, options)
    if not judged:
        has_texts = start.roles.keys() & {"response", "response_a"}
        found = _through((verdicts.systems,) if has_texts else _OF_TEXTS, start)
        return found[0] if len(found) == 1 and found[0].sure else start
    if not (seek or start.has_outcome):
        return start
    found = _beside_a_label(start) or _readings(start)
    if found and all(map(holds_totals, found)):
        template = (
            "{} seems to hold only totals or means. judgebias needs a row for each judged "
            "response, so give it the file that these were computed from. If each row is one "
            "response, give the rows an id and name it with {}."
        )
        item = Option("column", {"item": Blank("NAME")})
        raise NoVerdicts(fill(template, sample.scan.name, item))
    if len(found) == 1 and found[0].sure:
        # A table that its names explain is read by them alone.
        letters = found[0].options.swapped_labels
        return found[0] if found[0].meaning else start.given("", swapped_labels=letters)
    if not found or options.labels_for:
        return start
    choices = [Choice(each.described(), each.options.given(beyond=options)) for each in found]
    raise Unsure(f"{sample.scan.name} does not say for certain how it is to be read.", choices)


def _beside_a_label(start: Proposal) -> list[Proposal]:
    """A column called `label` is people's as a rule, if another one holds verdicts too."""
    label = start.field("verdict")
    if not label or squeezed(label.name) != "label" or start.options.labels_for:
        return []
    if "human" in start.roles or "verdict" in start.options.column or not start.has_unused:
        return []
    clause, column = f"{quoted(label.name)} is people's label", {"human": label.name}
    found = _readings(start.given(clause, sure=False, column=column))
    found = [
        each
        for each in found
        if "verdict" in each.roles or (each.options.column_per and verdicts.read_calls(label, each))
    ]
    theirs = start.given(
        f"{quoted(label.name)} is the verdict", sure=False, column={"verdict": label.name}
    )
    return [*found[:2], *_readings(theirs)] if found else []


def _readings(start: Proposal) -> list[Proposal]:
    steps = _OF_LABELS if start.options.labels_for else _OF_JUDGMENTS
    if "score_a" in start.options.column:  # Whoever names the scores means just those.
        steps = tuple(step for step in steps if step is not scores.both_orders)
    found = [each for each in _through(steps, start) if each.has_outcome]
    is_wrapper = start.sample.has_one_row
    is_used = any(each.options.column_per and "score_a" in each.options.column for each in found)
    if (is_used or any(each.sure for each in found)) and not is_wrapper:
        return found
    lists = [field for field in start.sample.fields if _may_hold_judgments(field, start)]
    inside = []
    if len(start.options.rows_in) < 2:  # Lists are opened at most two deep.
        inside = [each for field in lists[:_MOST_LISTS] for each in _in_list(start, field)]
    sure = [each for each in inside if each.sure]
    if is_wrapper and inside:
        return (sure or inside)[:_MOST]
    if sure and all(each.options.column.keys().isdisjoint(["score_a"]) for each in found):
        return sure
    return [each.given("", sure=not (found and inside) and each.sure) for each in (*inside, *found)]


def _through(steps: Sequence[Rule], start: Proposal) -> list[Proposal]:
    found = [start]
    for step in steps:
        found = [after for before in found for after in step(before) or [before]][:_MOST]
    return found


def _may_hold_judgments(field: SampledColumn, proposal: Proposal) -> bool:
    elements = [element for cell in field.lists for element in cell[:1]]
    if elements and isinstance(elements[0], dict):
        return not {"role", "content"} <= elements[0].keys() and not proposal.is_plainly_read
    return bool(elements) and (scores.is_named_a_score(field) or verdicts.is_named_a_verdict(field))


def _in_list(start: Proposal, field: SampledColumn) -> list[Proposal]:
    scan = unnested(start.sample.scan, start.sample.column(field.name))
    inside = replace(start, sample=Sample(scan)).given(
        f"the rows are in {quoted(field.name)}", rows_in=(*start.options.rows_in, field.name)
    )
    found = []
    for each in _readings(inside):
        if not holds_repeats(scan, each.roles):
            found.append(each)
            continue
        # Two verdicts on a pair may as well be its two orders, and a list without an id many items.
        is_two = "verdict" in each.roles and all(len(cell) == 2 for cell in field.lists)
        if is_two:
            inner = each.roles["verdict"].removeprefix(field.name).lstrip(".")
            first, second = (f"{field.name}.{at}.{inner}".rstrip(".") for at in (0, 1))
            clause = f"{quoted(field.name)} holds the two orders"
            both = start.given(
                clause, sure=False, column={"verdict": first, "verdict_swapped": second}
            )
            found += _through(_OF_JUDGMENTS, both)
        found.append(each.given("those of one row are repeats", sure=each.has_item and not is_two))
    return found
