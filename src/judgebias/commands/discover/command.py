"""The function `discover`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from judgebias.commands.discover import notices
from judgebias.commands.discover.calculation import discovery, logs_of
from judgebias.commands.discover.calculation.proof import live_judge, with_experiments
from judgebias.commands.discover.changes import ask_for_changes, change_for, proposed
from judgebias.commands.discover.layout import discover_layout
from judgebias.commands.discover.options import Options
from judgebias.commands.discover.result import Discovery
from judgebias.commands.discover.words import explained
from judgebias.commands.probe.experiments import cases_of, run_probes
from judgebias.judge.specs import is_saved
from judgebias.model.usage import Cost
from judgebias.probes import saved
from judgebias.probes.saved import SavedProbe
from judgebias.read.meanings import is_lower_better
from judgebias.read.open.files import arguments_of
from judgebias.report.document import Layout
from judgebias.table.verdict_table import RESPONSE_ROLES, Record
from judgebias.workflow.checks import check_count
from judgebias.workflow.command import command
from judgebias.workflow.destination import check_destination, check_distinct, files_read, save
from judgebias.workflow.judging import FOR_SERVERS, ReportingSession, judge_files
from judgebias.workflow.loading import Loaded, load_for
from judgebias.workflow.presented import Presented
from judgebias.workflow.worksheet import Worksheet, open_worksheet
from judgebias.write.seals import BLANK

_MOST_TRIED = 5
_WORTH_TRYING = 0.5
"""The level of the search when experiments follow. What only reaches that must then be proven."""
_NEED_A_JUDGE = (
    "dry_run",
    *FOR_SERVERS,
    "template",
    "system_message",
    "criterion",
    "panel",
    "rewriter",
)


class DiscoverResult(Presented, Discovery):
    """What `discover` returns: `findings`, strongest first, and what was `searched`."""

    def _layout(self) -> Layout:
        return discover_layout(self)

    def _rows(self) -> Iterable[object]:
        return self.findings


@command(Options)
def discover(options: Options) -> DiscoverResult:
    """Find the phrases, traits and column values that sway a judge, in its own logs.

    A pattern must move the judge beyond people's labels, or else beyond the other judges, at equal
    length, formatting and system. That is an `association`; only an experiment makes it a `bias`.
    The chance of any false finding is one less `confidence`.

    Example:
        >>> rows = [
        ...     {
        ...         "response": f"{n} {'word ' * (n % 23)}" + "Trust me." * (n % 5 == 0),
        ...         "human": n % 2 == 0,
        ...         "score": n % 2 == 0 or n % 5 == 0,
        ...     }
        ...     for n in range(600)
        ... ]
        >>> found = discover(rows).findings[0]
        >>> print(found.status, found.kind, found.pattern, found.responses)
        association ending Trust me. 120
    """
    check_count("sample", options.sample, 1)
    kept = None
    if isinstance(options.judge, str) and ":" not in options.judge and not is_saved(options.judge):
        kept, options = options.judge, replace(options, judge=None)
    unused = [name for name in _NEED_A_JUDGE if getattr(options, name)]
    if options.judge is None and unused:
        raise notices.needs_a_judge(unused[0])
    loaded = load_for(options, options.source, judge=kept)
    table = loaded.single()
    if options.out is not None:
        if Path(options.out).suffix != ".json":
            raise notices.not_json(str(options.out))
        judges = judge_files(options.judge, options) if options.judge else ()
        check_destination(options.out, "discover", [*files_read(loaded.inputs), *judges])
    check_distinct(out=options.out, html=options.html, cache=options.cache or None)
    path = None if options.out is None else Path(options.out).expanduser().absolute()
    with ExitStack() as stack:
        live = None
        if options.judge is not None:
            opening = open_worksheet(
                loaded.source,
                options.judge,
                "discover",
                options,
                rewriter=options.rewriter,
                html=options.html,
            )
            live = stack.enter_context(opening)
        logs = logs_of(table, loaded.reference, options.sample if live else 0)
        records = {one.origin: one for one in loaded.source.records(logs.origins())}
        alpha = _WORTH_TRYING if live else 1 - options.confidence
        record = discovery(logs, records, alpha, options.tolerance, options.confidence)
        record = replace(record, inputs=loaded.inputs, warnings=loaded.warnings)
        changes = [*filter(None, map(change_for, record.findings))]
        if live:
            record, changes = _tried(record, changes, *live, records, loaded, options.sample)
    if path and not record.dry_run:
        record = _saved(record, changes, path, str(options.out))
    again = loaded.command("discover").given(reference=arguments_of(options.reference))
    record = explained(replace(record, overrated={}), again, {one.name for one in changes})
    return DiscoverResult._of(record, loaded)


def _tried(
    record: Discovery,
    changes: list[SavedProbe],
    session: ReportingSession,
    sheet: Worksheet,
    searched: Mapping[int, Record],
    loaded: Loaded,
    sample: int,
) -> tuple[Discovery, list[SavedProbe]]:
    """The record with what experiments show, and the changes with a rewriter's proven ones."""
    seen = {text for one in searched.values() for text in _texts(one)}
    cases = cases_of([one for one in sheet.entries if seen.isdisjoint(_texts(one.record))])
    own = live_judge(record, session.name)
    wanted = {one.name for one in record.findings if own in (None, one.judge)}
    able = [one for one in changes if one.name in wanted]
    if not session.can_rewrite:
        able = [one for one in able if one.how != "rewrite"]
    p_values = {one.name: one.p_value or 0.0 for one in record.findings}
    able.sort(key=lambda one: p_values[one.name])
    proposals, cost = [], Cost()
    if session.can_rewrite and cases and record.overrated:
        request = ask_for_changes(record.overrated[own or min(record.overrated)])
        cost = session.rewrite_cost([request])
        reply = "- a\n- b\n- c"  # A dry run counts as many proposals as are asked for.
        if not (session.dry_run and cost.new):
            reply = session.rewrite([request])[0] or ""
        proposals = proposed(reply, len(record.findings) + 1)
    record = replace(record, dry_run=session.dry_run, planned=cost)
    trying = [*able[:_MOST_TRIED], *proposals]
    if not (cases and trying):
        record = replace(record, notices=(*record.notices, notices.nothing_to_try(bool(cases))))
    else:
        options, reading = loaded.source.options, loaded.single().reading
        directions = is_lower_better(options, reading.score_name), reading.lower_is_better
        lower = session.blueprint.lower_is_better
        if lower is None and any(direction is not None for direction in directions):
            lower = reading.scale.lower_is_better
        run = run_probes(
            session,
            cases,
            [one.recipe() for one in trying],
            size=sample,
            tolerance=record.tolerance,
            confidence=record.confidence,
            pass_at=options.pass_at if session.blueprint.pass_at is None else None,
            lower_is_better=lower if session.scale else None,
        )
        removed = {one.name for one in trying if one.how == "remove"}
        record = with_experiments(record, run, {one.name: one.text for one in proposals}, removed)
        record = replace(record, planned=cost + run.planned)
    if not session.dry_run:
        record = replace(record, usage=session.usage, gate=session.gate())
    # A false bias must move the judge the way that was foretold, which takes the other half.
    alpha = (1 - record.confidence) / 2
    kept = tuple(it for it in record.findings if it.status == "bias" or p_values[it.name] <= alpha)
    shown = {one.name for one in kept}
    record = replace(record, findings=kept, warnings=(*record.warnings, *session.notices()))
    return record, [one for one in (*changes, *proposals) if one.name in shown]


def _texts(row: Record) -> Iterator[tuple[str | None, ...]]:
    """What a row of the proof must not share with one that was searched."""
    roles = row.roles
    if cluster := roles.get("cluster"):
        yield (cluster,)
    for role in RESPONSE_ROLES:
        if role in roles:
            yield roles.get("item"), roles.get("prompt"), roles[role]


def _saved(record: Discovery, changes: list[SavedProbe], path: Path, name: str) -> Discovery:
    if not changes:
        return replace(record, notices=(*record.notices, notices.nothing_saved()))
    save(path, "discover", saved.file_content(changes, seal=BLANK))
    return replace(record, out=name)
