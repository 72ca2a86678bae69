"""The function `probe`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.commands.probe.experiments import cases_of, run_probes
from judgebias.commands.probe.headline import headline
from judgebias.commands.probe.layout import probe_layout
from judgebias.commands.probe.notices import mixed_directions, not_a_probe
from judgebias.commands.probe.options import Options, Wanted
from judgebias.commands.probe.result import ProbeRun
from judgebias.commands.probe.table import call_rows
from judgebias.judge import functions, loading
from judgebias.judge.notices import over_cap
from judgebias.model.reading import ReadSettings
from judgebias.model.results import warned
from judgebias.probes import catalogue, saved
from judgebias.probes.probe import Probe
from judgebias.read.meanings import direction_doubt, is_lower_better
from judgebias.read.names import may_be_a_fault
from judgebias.read.source import Source
from judgebias.report.document import Layout
from judgebias.report.gates import asking
from judgebias.workflow.checks import check_count
from judgebias.workflow.command import command
from judgebias.workflow.directions import further_mark
from judgebias.workflow.findings import FindingsResult, checked_names, findings_gate
from judgebias.workflow.judging import ReportingSession
from judgebias.workflow.loading import cannot_weigh
from judgebias.workflow.remembering import remember
from judgebias.workflow.worksheet import has_answer, open_worksheet


class ProbeResult(FindingsResult, ProbeRun):
    """What `probe` returns: `findings`, with what they cost in `planned` and `usage`."""

    def _layout(self) -> Layout:
        return probe_layout(self)

    def _has_report(self) -> bool:
        return not self.dry_run


@command(Options)
def probe(options: Options) -> ProbeResult:
    """Change one thing about a response, keep its content, and see whether the verdict moves.

    Each change is measured against a control of the same length, so the effect is the change's
    own. It speaks for these wordings on these responses, not for every possible wording.
    The chance of any false `bias` is one less `confidence`.

    Example:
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
    check_count("sample", options.sample, 1)
    recipes = catalogue.choose(list(_wanted(options.probes)))
    gated = options.fail_on is not None
    if options.fail_on is not None:  # before any call is paid for
        checked_names(options.fail_on, [one.purpose.name for one in recipes])
    pairs = Source(options.source, **options.how_to_read())
    opening = open_worksheet(
        pairs,
        options.judge,
        "probe",
        options,
        rewriter=options.rewriter,
        out=options.out,
        html=options.html,
    )
    with opening as (session, sheet):
        remember(options, pairs, pairs.doubts)
        if len({one.weight for one in sheet.entries}) > 1:
            column = next(filter(None, (one.record.names.get("weight") for one in sheet.entries)))
            raise cannot_weigh(pairs.files[0].name, column)
        entries = [*filter(has_answer, sheet.entries)]
        cases = cases_of(entries)
        run = run_probes(
            session,
            cases,
            recipes,
            size=options.sample,
            tolerance=options.tolerance,
            confidence=options.confidence,
            pass_at=further_mark(session.blueprint, pairs),
            lower_is_better=_is_lower_better(session, pairs.options, gated=gated),
        )
        both = zip(entries, cases, strict=True)
        if clustered := next((one for one, case in both if case.item != one.item), None):
            run = replace(run, cluster=clustered.record.names["cluster"])
        if options.out and run.replies:
            sheet.save(call_rows(run, session.metrics or [""]))
            run = replace(run, out=str(options.out))
        if not session.dry_run:
            run = replace(run, gate=session.gate(), input_doubts=sheet.texts.doubts)
            run = replace(run, headline=headline(run))
            if run.gate is None and options.fail_on is not None:
                run = replace(run, gate=findings_gate(run, options.fail_on))
        elif (cap := options.max_calls) is not None and run.planned.new > cap:
            run = warned(replace(run, notices=(*run.notices, over_cap(cap))))

    warnings = (*sheet.texts.warnings, *sheet.texts.notices, *run.warnings, *session.notices())
    run = replace(run, warnings=warnings, experiments=(), screened=(), replies={})
    return ProbeResult._of(run)


def _is_lower_better(
    session: ReportingSession, options: ReadSettings, *, gated: bool
) -> bool | None:
    """One way for all of a reply's keys. A gate asks now, before any call is paid for."""
    ways = {key: is_lower_better(options, key) for key in session.keys or ["score"]}
    unknown = [key for key, way in ways.items() if way is None and may_be_a_fault(key)]
    if gated and unknown and session.scale:
        raise asking([direction_doubt(key) for key in unknown])
    if any(ways.values()) and not all(ways.values()):
        raise mixed_directions()
    return None if None in ways.values() else all(ways.values())


def _wanted(probes: Wanted | Sequence[Wanted] | None) -> Iterator[Wanted | catalogue.Recipe]:
    given = "default" if probes is None else probes
    entries = [given] if isinstance(given, str) or callable(given) else given
    for entry in entries:
        if isinstance(entry, Probe):
            yield entry
        elif not isinstance(entry, str):
            raise not_a_probe(entry)
        else:
            for name in filter(None, map(str.strip, entry.split(","))):
                if name.endswith(".json"):
                    yield from saved.read(name)
                elif ":" in name:
                    yield from _loaded(name)
                else:
                    yield name.lower().replace("-", "_")


def _loaded(spec: str) -> list[Probe]:
    found, _ = loading.load(spec, or_list=True)
    listed = found if isinstance(found, list | tuple) else [found]
    return [one if isinstance(one, Probe) else Probe(functions.name_of(one), one) for one in listed]
