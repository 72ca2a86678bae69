"""A table's columns as a person is shown them: each with its role, and a few of its values."""

from __future__ import annotations

from collections.abc import Mapping

from judgebias.model.phrases import printable
from judgebias.model.text import quotation
from judgebias.model.unsure import KnownBy, SeenColumn
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.roles import find
from judgebias.read.layout.sample import Sample

_MOST_COLUMNS = 200


def described(
    proposal: Proposal, roles: Mapping[str, str], *, by_format: bool = False
) -> tuple[SeenColumn, ...]:
    """`roles` has each used column's. With `by_format`, a tool's layout gave the untyped ones."""
    typed, options = proposal.typed, proposal.options
    given = {*typed.column.values(), *typed.column_per[1:]}
    inferred = {*options.column.values(), *options.column_per[1:]} - proposal.by_name

    def known_by(name: str) -> KnownBy:
        if name in given:
            return "option"
        return "format" if by_format else "values" if name in inferred else "name"

    columns = (
        SeenColumn(
            name=printable(name),
            role=roles.get(name),
            example=quotation(proposal.sample.filled(name).example),
            known_by=known_by(name) if name in roles else None,
            values=len(proposal.sample[name].distinct),
            days=0 if name in roles else proposal.sample.days_spanned(name),
        )
        for name in _names(proposal.sample, roles)[:_MOST_COLUMNS]
    )
    ignored = (
        SeenColumn(
            name=printable(f.name), role=None, example=quotation(f.example), known_by="option"
        )
        for f in proposal.sample.ignored()[:_MOST_COLUMNS]
    )
    return (*(column for column in columns if column.example or not by_format), *ignored)


def _names(sample: Sample, roles: Mapping[str, str]) -> list[str]:
    """A nested column is shown by its parts, unless it is used whole."""
    every = [field.name for field in sample.fields]
    outer = {name.rpartition(".")[0] for name in (*every, *roles) if name not in sample.names}
    whole = tuple(f"{name}." for name in roles)
    shown = [n for n in every if n in roles or not (n in outer or n.startswith(whole))]
    return [*shown, *(name for name in roles if name not in every and find(sample.scan, name))]
