"""`fail_on`, as `audit`, `probe` and `drift` take it."""

from __future__ import annotations

from collections.abc import Sequence

from judgebias.analysis.gates import gate_on
from judgebias.api.checks import comma_separated
from judgebias.explain.gates import explained
from judgebias.model.errors import InputError
from judgebias.model.findings import Findings, FindingsGate
from judgebias.model.text import Option, fill


def findings_gate(result: Findings, names: str | Sequence[str]) -> FindingsGate:
    """`names` are findings, with commas or not, or "any"."""
    wanted = list(comma_separated(names))
    known = dict.fromkeys(finding.name for finding in result.findings)
    if unknown := [name for name in wanted if name != "any" and name not in known]:
        problem = "{}: no finding is named {!r}. Use `any` or: {}."
        raise InputError(fill(problem, Option("fail_on"), unknown[0], ", ".join(known)))
    return explained(gate_on(result, None if "any" in wanted else wanted))
