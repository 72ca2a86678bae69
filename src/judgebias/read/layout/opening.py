"""The layout stage as a whole: from a file's scans to rows with roles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.reading import ReadSettings
from judgebias.model.stored import VOTES_MARKER
from judgebias.model.text import Blank, Option, fill
from judgebias.read.formats.scans import Described, scan_file
from judgebias.read.layout import arrange, conversations, replies
from judgebias.read.layout.guess import guess
from judgebias.read.layout.infer import apart, inferred
from judgebias.read.layout.infer.dependence import (
    may_be_either,
    weights_and_clusters,
    with_weight_and_cluster,
)
from judgebias.read.layout.infer.described import described
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.infer.unused import unused_caveats
from judgebias.read.layout.infer.wanted import open_questions, unused_prompt, unused_responses
from judgebias.read.layout.periods import with_periods
from judgebias.read.layout.roles import find, no_such_column, rival_verdicts
from judgebias.read.layout.rows import TABLE_VERSION, Rows
from judgebias.read.layout.sample import Sample
from judgebias.read.names import TWO_SCORES, key_of, squeezed
from judgebias.read.open.files import SourceFile
from judgebias.read.open.ignoring import drop_ignored
from judgebias.read.open.parts import file_names
from judgebias.read.open.scan import Column, NoVerdicts, Scan, Workspace
from judgebias.read.quoting import listed, quoted
from judgebias.table.verdict_table import Reading


@dataclass(frozen=True)
class Opened:
    rows: list[Rows]
    reading: Reading


def open_rows(
    space: Workspace,
    file: SourceFile,
    options: ReadSettings,
    *,
    judged: bool = True,
    for_people: bool = False,
) -> Opened:
    """Without `judged`, only the texts are wanted: a row stays whole and needs no outcome.

    `for_people` keeps what a harness showed its judge, in the column `SHOWN`.
    """
    space.ignored = frozenset(map(key_of, options.ignore))
    if file.path and f"file {file.path.resolve()}" in options.in_reference:
        options = replace(options, is_own_reference=True)
    found = scan_file(space, file, options, for_people=for_people)
    for scan in map(drop_ignored, found.scans):
        if options.part_per and not scan.part and (file.part or not options.labels_for):
            scan.part = Column("", space.bind(file.part or file_names([file.name])[0]))
        named = (*options.ignore, *options.column_per[1:])
        space.seen |= {key_of(name) for name in named if "." in name and find(scan, name)}
    if found.has_roles:
        each = [
            _of_harness(scan, options, found.reading.format, len(found.scans) > 1, judged)
            for scan in found.scans
        ]
    else:
        seek = options.search_folders or not file.in_folder
        each = [_of_table(found.scans[0], options, found.reading.format, judged, seek)]
    return Opened(each, replace(found.reading, format=each[0].format) if each else found.reading)


def _of_harness(
    scan: Scan, options: ReadSettings, format: str, lenient: bool, judged: bool
) -> Rows:
    options = arrange.fitting(scan, options, lenient=lenient)
    roles = arrange.columns_by_role(scan, options, exact=True)
    rows = Rows(scan, roles, options, format, converted=True, people=conversations.PERSON_NAME)
    sample = Sample(scan)
    rows = with_weight_and_cluster(sample, rows, _without_role(sample, rows))
    scan.warnings += _dependence(sample, rows)
    if not judged:
        return rows
    used = {column.name: role for role, column in rows.roles.items() if column.name}
    unused = [column.name for column in scan.columns if isinstance(column, Described)]
    return _with_description(_settled(rows), Proposal(sample, options, options), used, unused)


def _dependence(sample: Sample, rows: Rows) -> list[Notice]:
    """For rows of which only the texts are wanted, or whose outcomes a tool has named."""
    unused = [name for name in _without_role(sample, rows) if name != rows.options.by]
    return list(weights_and_clusters(sample, rows, unused))


def _without_role(sample: Sample, rows: Rows) -> list[str]:
    used = {column.name for column in rows.roles.values()}
    used |= {column.name for column in rows.scan.columns if isinstance(column, Described)}
    return [name for name in sample.names if name not in used]


def _with_dependence(rows: Rows, proposal: Proposal) -> Rows:
    """A session that was inferred to be the item is a cluster all the same."""
    sample, item = proposal.sample, proposal.options.column.get("item")
    names = _without_role(sample, rows)
    if names and rows.format == "table" and not rows.ours:
        names += _nested(sample, {column.name for column in rows.roles.values()})
        if any(map(may_be_either, names)) and (level := apart.unexplained(proposal)):
            names = [name for name in names if name != level.name]
    if item and "item" not in proposal.typed.column:
        names.append(item)
    return with_weight_and_cluster(sample, rows, names)


def _of_table(scan: Scan, options: ReadSettings, format: str, judged: bool, seek: bool) -> Rows:
    if find(scan, VOTES_MARKER):
        template = (
            "{} holds people's saved votes, not a judge's verdicts. Give each such file its own "
            "{}, or put a pattern in quotes: {}."
        )
        pattern = Option("reference", "votes-*.csv")
        raise NoVerdicts(fill(template, scan.name, Option("reference"), pattern))
    ours = _is_ours(scan)
    sample = Sample(arrange.listed_rows(scan, options))
    options = with_periods(sample.scan, arrange.fitting(sample.scan, options))
    start = found = Proposal(sample, options, options)
    doubts: tuple[Notice, ...] = ()
    if not (ours or conversations.recognises(scan, options)):
        found = inferred(start, judged=judged, seek=seek)
        doubts = guess(found, start.roles, judged=judged)
    rows = _with_roles(found, format, ours)
    is_new = bool(
        (rows.roles.keys() - start.roles.keys()) & {"verdict_swapped", "first", "swapped"}
    )
    rows = conversations.applied(replace(rows, inferred_orders=is_new, doubts=doubts))
    rows = _with_dependence(rows, found)
    if judged:
        return _as_judgments(rows, found)
    rows.scan.warnings += _dependence(found.sample, rows)
    scores = {f"{role}_{side}" for role in TWO_SCORES for side in "ab"} | {"status"}
    return replace(rows, roles={r: c for r, c in rows.roles.items() if r not in scores})


def _with_roles(proposal: Proposal, format: str, ours: bool) -> Rows:
    scan, options = proposal.sample.scan, proposal.options
    if rivals := rival_verdicts(scan, proposal.roles, options):
        template = "{} has several columns that could be the verdict: {}. Choose one with {}."
        choice = Option("column", {"verdict": Blank("NAME")})
        raise InputError(fill(template, scan.name, listed(rivals), choice))
    roles = arrange.columns_by_role(scan, options)
    is_frame = "verdict_swapped" in roles and squeezed(roles["verdict_swapped"].name) == "pickba"
    notes = (
        [f"Inferred from the values: {'; '.join(proposal.meaning)}."] if proposal.meaning else []
    )
    return Rows(
        scan, roles, options, format, ours=ours, from_swap_and_judge=is_frame, notes=tuple(notes)
    )


def _as_judgments(whole: Rows, proposal: Proposal) -> Rows:
    """With a row for each judgment, and with what is to be said of the columns that are left."""
    sample = proposal.sample
    scan, stacked, used = arrange.one_judgment_a_row(sample, whole.roles, whole.options)
    rows = _settled(replace(whole, scan=scan, roles=stacked))
    used = {column.name: role for role, column in reversed([*rows.roles.items()])} | used
    if "human" in rows.roles and not rows.pointwise:  # It may have been made of these two.
        used |= {c.name: r for r, c in whole.roles.items() if r in ("human_a", "human_b")}
    used.pop("", None)
    names = {*used, *([rows.by.name] if rows.by else [])}
    outer = {name.partition(".")[0] for name in names}
    unused = tuple(name for name in sample.names if name not in names and name not in outer)
    if rows.format == "table" and not rows.ours:
        rows = replace(rows, unused=unused)
        unused += _nested(sample, names) if unused or outer != names else ()
    scan.warnings += unused_caveats(sample, whole, rows, unused)
    if not rows.options.labels_for:
        rows = replace(rows, notes=(*rows.notes, *unused_responses(proposal, rows)))
    return _with_description(rows, proposal, used, unused)


def _with_description(
    rows: Rows, proposal: Proposal, roles: Mapping[str, str], unused: Sequence[str]
) -> Rows:
    if not rows.options.describes:
        return rows
    by_format = rows.converted or rows.format != "table"
    rows.scan.space.described = described(proposal, roles, by_format=by_format)
    notes = (*rows.notes, *unused_prompt(proposal, rows, unused))
    return replace(rows, notes=notes, questions=tuple(open_questions(proposal, rows, unused)))


def _nested(sample: Sample, used: set[str]) -> tuple[str, ...]:
    """The unused values within columns, unless the column is used whole."""
    within = (field.name for field in sample.fields if field.name not in sample.names)
    whole = tuple(f"{name}." for name in used)
    return tuple(name for name in within if name not in used and not name.startswith(whole))


def _settled(rows: Rows) -> Rows:
    rows = replies.parsed(rows)
    by: Column | None = None
    if (name := rows.options.by) is not None:
        by = find(rows.scan, name) or rows.roles.get(name)
        if by is None and rows.options.needs_by:
            raise no_such_column(rows.scan, name, rows.options.by_option)
    roles = arrange.of_one_kind(rows.scan, rows.roles, rows.options)
    if roles.keys() & {"first", "swapped"}:
        # The one call is read both ways, and each row's flag then says which holds.
        called = roles.keys() & {"verdict", "p_a", "failure", "reasoning"}
        roles |= {f"{role}_swapped": roles[role] for role in called}
    return replace(rows, roles=roles, by=by)


def _is_ours(scan: Scan) -> bool:
    column = find(scan, "judgebias_table")
    if column is None:
        return False
    [(version,)] = scan.space.rows(
        f"SELECT max(TRY_CAST({column.sql}::VARCHAR AS DOUBLE)) FROM {scan.relation}"
    )
    if version is not None and version > TABLE_VERSION:
        raise InputError(
            f"{scan.name} is a verdict table of version {quoted(f'{version:g}')}, written by a "
            f"newer judgebias; this one reads version {TABLE_VERSION}. Upgrade judgebias."
        )
    return version is not None
