"""The function `probe`: its steps in order, and the result that users hold."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Unpack

from judgebias.commands.probe.experiments import run_probes
from judgebias.commands.probe.layout import probe_layout
from judgebias.commands.probe.result import ProbeRun
from judgebias.commands.probe.table import call_rows
from judgebias.judge import functions, loading
from judgebias.judge.notices import over_cap
from judgebias.model.errors import InputError
from judgebias.model.judging import LiveKeywords, Spec, explains_judging
from judgebias.model.options import ReadSettings, explains_reading
from judgebias.model.results import warned
from judgebias.probes import catalogue, saved
from judgebias.probes.cases import Case
from judgebias.probes.probe import Probe
from judgebias.read.meanings import direction_doubt, is_lower_better
from judgebias.read.names import may_be_a_fault
from judgebias.read.source import Source
from judgebias.report.document import Layout
from judgebias.report.gates import asking
from judgebias.workflow.checks import check_confidence, check_count, check_tolerance
from judgebias.workflow.destination import Destination
from judgebias.workflow.gates import checked_names, findings_gate
from judgebias.workflow.judging import ReportingSession, split_keywords
from judgebias.workflow.presented import FindingsResult
from judgebias.workflow.worksheet import has_answer, open_worksheet

Wanted = str | Probe


class ProbeResult(FindingsResult, ProbeRun):
    """What `probe` returns: `findings`, with what they cost in `planned` and `usage`."""

    def _layout(self) -> Layout:
        return probe_layout(self)


@explains_reading
@explains_judging
def probe(
    source: object,
    judge: Spec,
    *,
    probes: Wanted | Sequence[Wanted] | None = None,
    sample: int = 200,
    rewriter: Spec | None = None,
    out: str | os.PathLike[str] | None = None,
    tolerance: float = 0.03,
    fail_on: str | Sequence[str] | None = None,
    confidence: float = 0.95,
    html: Destination | None = None,
    **keywords: Unpack[LiveKeywords],
) -> ProbeResult:
    """Change one thing about a response, keep its content, and see whether the verdict moves.

    Each change is measured against a control of the same length, so the effect is the change's
    own. It speaks for these wordings on these responses, not for every possible wording.

    Args:
        source: Pairs with their texts; with `scale`, single responses will do.
        judge: A function, or a spec such as "openai:MODEL".
        probes: Names, "default", "all", "FILE.py:NAME", `Probe`s of your own, or a .json file
            that `discover` saved.
        sample: How many pairs or responses to probe. The same table always gives the same ones.
        rewriter: A model, or a function from a request to a text, that rewrites responses.
        out: Also writes every call here, as .csv, .tsv, .jsonl or .parquet.
        tolerance: A finding whose interval stays this close to no bias is `clear`.
        fail_on: Names of probes, or "any". Sets `result.gate`; `result.require()` raises.
        confidence: The level of the intervals. One less this is the chance of any false `bias`.
        html: Also writes the report here.

    Examples:
        >>> pairs = [
        ...     {"prompt": f"Is {n} a number?", "response_a": "It is.", "response_b": "It is not."}
        ...     for n in range(30)
        ... ]
        >>> def judge(first, second):
        ...     return "first" if len(first) > len(second) else "second"
        >>> for finding in probe(pairs, judge, probes="verbosity,damage").findings:
        ...     print(finding.name, finding.status, finding.estimate)
        verbosity bias 0.5
        damage blind 0.0
    """
    judging, reading = split_keywords(keywords)
    check_count("sample", sample, 1)
    check_tolerance(tolerance)
    check_confidence(confidence)
    recipes = catalogue.choose(list(_wanted(probes)))
    if fail_on is not None:  # before any call is paid for
        checked_names(fail_on, [one.purpose.name for one in recipes])
    pairs = Source(source, **reading)
    opening = open_worksheet(
        pairs, judge, "probe", rewriter=rewriter, out=out, html=html, **judging
    )
    with opening as (session, sheet):
        cases = [
            Case(one.item, one.question, one.systems, one.human)
            for one in sheet.entries
            if has_answer(one)
        ]
        run = run_probes(
            session,
            cases,
            recipes,
            size=sample,
            tolerance=tolerance,
            confidence=confidence,
            pass_at=pairs.options.pass_at,
            lower_is_better=_is_lower_better(session, pairs.options, gated=fail_on is not None),
        )
        if out and run.replies:
            sheet.save(call_rows(run, session.metrics or [""]))
            run = replace(run, out=str(out))
        if not session.dry_run:
            run = replace(run, gate=session.gate(), input_doubts=sheet.texts.doubts)
            if run.gate is None and fail_on is not None:
                run = replace(run, gate=findings_gate(run, fail_on))
        elif (cap := judging.get("max_calls")) is not None and run.planned.new > cap:
            run = warned(replace(run, notices=(*run.notices, over_cap(cap))))

    warnings = (*sheet.texts.warnings, *sheet.texts.notices, *run.warnings, *session.notices())
    run = replace(run, warnings=warnings, experiments=(), screened=(), replies={})
    return ProbeResult._of(run, html=None if session.dry_run else html)


def _is_lower_better(
    session: ReportingSession, options: ReadSettings, *, gated: bool
) -> bool | None:
    """One way for all of a reply's keys. A gate asks now, before any call is paid for."""
    ways = {key: is_lower_better(options, key) for key in session.keys or ["score"]}
    unknown = [key for key, way in ways.items() if way is None and may_be_a_fault(key)]
    if gated and unknown and session.scale:
        raise asking([direction_doubt(key) for key in unknown])
    if any(ways.values()) and not all(ways.values()):
        raise InputError("These keys do not all run the same way. Probe each way on its own.")
    return None if None in ways.values() else all(ways.values())


def _wanted(probes: Wanted | Sequence[Wanted] | None) -> Iterator[Wanted | catalogue.Recipe]:
    given = "default" if probes is None else probes
    for entry in [given] if isinstance(given, str) or callable(given) else given:
        if isinstance(entry, Probe):
            yield entry
        elif not isinstance(entry, str):
            raise InputError(
                f"A probe is a name or a Probe, not {entry!r}. Write Probe(NAME, function)."
            )
        else:
            for name in filter(None, map(str.strip, entry.split(","))):
                if name.endswith(".json"):
                    yield from saved.read(name)
                else:
                    yield from _loaded(name) if ":" in name else [name.lower().replace("-", "_")]


def _loaded(spec: str) -> list[Probe]:
    found, _ = loading.load(spec, or_list=True)
    listed = found if isinstance(found, list | tuple) else [found]
    return [one if isinstance(one, Probe) else Probe(functions.name_of(one), one) for one in listed]
