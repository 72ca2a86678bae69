"""Warnings on columns that may matter, but from which no reading follows."""

from __future__ import annotations

from collections.abc import Iterator

from judgebias.model.text import Option, fill
from judgebias.read.layout.infer import signs
from judgebias.read.layout.infer.context import overlooked_item
from judgebias.read.layout.infer.orders import moves_a_system
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.infer.verdicts import read_calls
from judgebias.read.layout.rows import Rows
from judgebias.read.layout.sample import Sample
from judgebias.read.names import METRIC, squeezed, words
from judgebias.read.quoting import listed, quoted

_FEW_VALUES = 4
_MOST_COLUMNS = 50


def unused_warnings(sample: Sample, rows: Rows) -> Iterator[str]:
    if rows.options.labels_for:
        return
    proposal, source = Proposal(sample, rows.options), sample.scan.name
    if item := overlooked_item(proposal):
        said = "{}: rows share {}. If it is the question, intervals are too narrow without {}."
        yield fill(said, source, quoted(item.name), Option("column", {"item": item.name}))
    if rows.options.column_per and sample.is_whole:
        empty = [n for n in rows.unused if METRIC.search(n) and not any(sample[n].cells)]
        if empty:
            yield f"{source}: every row is empty in {listed(empty)}."
    if rows.pointwise:
        for name in rows.unused:
            if signs.SECOND_CALL.search(" ".join(words(name))) and signs.SCORE & {*words(name)}:
                yield (
                    f"{source}: {quoted(name)} was not used. If it scores the other order, these "
                    "figures are of one order only. Average each response's two scores first."
                )
        return
    judge = None if "judge" in rows.options.column else proposal.field("judge")
    calls = read_calls(judge, proposal) if judge and len(judge.distinct) > 1 else None
    if judge and calls and calls.is_letter.any():
        said = (
            "{}: {} should name the judge, but its values look like verdicts ({}). If they are, "
            "add {}. If they are judges' names, add {}."
        )
        either = (Option("column", {role: judge.name}) for role in ("verdict", "judge"))
        yield fill(said, source, quoted(judge.name), listed(judge.texts, 6), *either)
    if rows.roles.keys() & {"verdict_swapped", "p_a_swapped"}:
        return
    for field in (sample[name] for name in rows.unused[:_MOST_COLUMNS]):
        start = f"{source}: {quoted(field.name)} was not used, but "
        if signs.ORDER.search(squeezed(field.name)) and 0 < len(field.distinct) <= _FEW_VALUES:
            if rows.options.order is None and "order" not in rows.roles:
                yield start + fill(
                    "may say which response was shown first. Every row was read as showing a "
                    "first. If that is right, {} ends this warning. If not, add {}, or {}.",
                    Option("order", "shown"),
                    Option("column", {"first": field.name}),
                    Option("order", "unknown"),
                )
        elif moves_a_system(field) and not (rows.options.order or "system_a" in proposal.roles):
            yield start + "may show that a is not one system. If so, a's win rate is a slot's."
        elif len(field.distinct) > 1 and "id" not in field.words and read_calls(field, proposal):
            human = fill("; if it is people's labels, {}", Option("column", {"human": field.name}))
            yield start + fill(
                "holds verdicts. If it is the call that showed b first, add {}{}.",
                Option("column", {"verdict_swapped": field.name}),
                "" if "human" in rows.roles else human,
            )
