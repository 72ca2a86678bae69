"""Results that list findings, and the gate that names some of those."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from judgebias.evidence.findings_gate import claim_of, named_in
from judgebias.model.errors import InputError
from judgebias.model.findings import Findings
from judgebias.model.notices import OF_LABELS, DoubtName
from judgebias.model.results import Gate
from judgebias.model.text import Option, fill
from judgebias.report.findings_gate import reason
from judgebias.workflow.checks import comma_separated
from judgebias.workflow.gates import empty, gate_of
from judgebias.workflow.presented import Presented


class FindingsResult(Presented, Findings):
    def _rows(self) -> Iterable[object]:
        return self.findings

    def require(self, fail_on: str | Sequence[str] = "any", *more: str) -> None:
        """Raise AssertionError unless `--fail-on` would pass with these findings."""
        __tracebackhide__ = True
        given = [fail_on] if isinstance(fail_on, str) else fail_on
        self._insist(findings_gate(self, [*given, *more]))


def findings_gate(result: Findings, fail_on: str | Sequence[str]) -> Gate:
    """`fail_on` names findings, with commas or not, or is "any"."""
    named = named_in(result, checked_names(fail_on, [one.name for one in result.findings]))
    harmless: list[DoubtName] = [] if named.uses_labels else [*OF_LABELS]
    if named.of == "drift":  # A change is drift, whatever the grades and the labels mean.
        harmless = ["direction", "scale", *OF_LABELS]
    return gate_of(result, [claim_of(named)], reason(named), harmless=harmless)


def checked_names(fail_on: str | Sequence[str], known: Iterable[str]) -> tuple[str, ...]:
    names, known = comma_separated(fail_on), dict.fromkeys(known)
    if not names:
        raise empty("fail_on", "any")
    if unknown := [name for name in names if name != "any" and name not in known]:
        problem = "{}: no finding is named {!r}. Use `any` or: {}."
        raise InputError(fill(problem, Option("fail_on"), unknown[0], ", ".join(known)))
    return names
