"""Every gate's way from a result to an exit status, and the options that ask for one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from judgebias import evidence
from judgebias.model.errors import InputError
from judgebias.model.notices import DoubtName, Notice, doubts_among
from judgebias.model.results import Claim, Gate, Result
from judgebias.model.text import Option, fill
from judgebias.report.gates import with_reason


def gate_of(
    result: Result,
    claims: Sequence[Claim],
    said: str,
    *,
    ungated: Collection[str] = (),
    harmless: Collection[DoubtName] = (),
    if_passing: Iterable[Notice] = (),
) -> Gate:
    """`said` is how the claims stand, in words. Every doubt of the result counts, except those of
    the `ungated` metrics and those that are `harmless` to these claims. The notices `if_passing`
    can only have helped, so they are no reason to question a gate that does not pass."""
    doubts = [doubt for doubt in doubts_of(result, ungated) if doubt.code not in harmless]
    if evidence.together(claim.decision for claim in claims) == "better":
        doubts += doubts_among(if_passing)
    return with_reason(evidence.gate(claims, doubts), said)


def doubts_of(result: Result, ungated: Collection[str] = ()) -> Iterable[Notice]:
    yield from result.input_doubts
    for read in result.inputs:
        if read.metric not in ungated:
            yield from read.doubts
    yield from doubts_among(result.notices)


def empty(keyword: str, example: object) -> InputError:
    """An unset variable in CI must not switch a gate off."""
    said = "{} is empty, so nothing would be checked. Give it a value, as in {}, or leave it out."
    return InputError(fill(said, Option(keyword), Option(keyword, example)))
