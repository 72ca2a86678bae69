"""The labelled pairs or responses of a source, with the labels that `validate` would use."""

from __future__ import annotations

from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from judgebias import evidence
from judgebias.commands.improve import notices
from judgebias.commands.run.table import RunTable
from judgebias.evidence import Graded, GradedTable
from judgebias.evidence.design import label_weights
from judgebias.evidence.graded import with_passes
from judgebias.model.errors import InputError
from judgebias.model.grading import LabelsChosen, Lean
from judgebias.model.notices import Notice
from judgebias.model.questions import Question, Reply
from judgebias.model.results import Input, Scale
from judgebias.read.names import OUTCOMES
from judgebias.read.reduce.reduced import ROW_BITS
from judgebias.read.source import Source
from judgebias.read.texts import Entry
from judgebias.report.gates import asking
from judgebias.table.pairing.keys import mix
from judgebias.table.verdict_table import Table
from judgebias.workflow.judging import ReportingSession
from judgebias.workflow.loading import Loaded, load
from judgebias.workflow.worksheet import has_answer

_OF_VERDICTS: tuple[Lean, ...] = (
    "high", "low", "even", "overruled", "tied", "decided", "flips", "no_flips",
)  # fmt: skip


@dataclass(frozen=True)
class Labelled:
    entries: list[Entry]
    questions: list[Question]
    """Of a pair, with the side of which its label speaks first."""
    graded: Graded
    """A row for each entry. Its scores mean nothing, and each judge's take their place."""
    scale: Scale
    inputs: tuple[Input, ...]
    warnings: tuple[str, ...]


def labelled(
    source: Source,
    reference: Source | None,
    entries: list[Entry],
    session: ReportingSession,
    said: LabelsChosen | None,
) -> Labelled:
    """Labels are matched to a table of verdicts, so this reads one of made-up verdicts."""
    logged = None
    with suppress(InputError):  # The source need not hold any verdicts of its own.
        logged = load(copy(source), reference=copy(reference))
    has_votes = logged is not None and any(one.is_reference.any() for one in logged.tables)
    entries, loaded = _as_if_judged(source, reference, entries, session, has_votes)
    if not loaded.has_labels:
        raise notices.no_labels()
    reading = loaded.single().reading
    if unknown := [doubt for doubt in loaded.doubts if doubt.code == "direction"]:
        raise asking(unknown)
    read = evidence.grade(loaded.single(), loaded.reference)
    judges = with_passes(read.judges) if reading.scale.negated else read.judges
    graded = evidence.as_chosen(judges, "random")[0].compared()
    if not len(graded):
        raise InputError(read.notices[-1]) if read.notices else notices.no_labels()
    if session.scale and session.scale.pass_fail and graded.grades.kind != "pass_fail":
        raise notices.needs_peoples_mark()
    earlier = _logged(logged)
    # On a table other than their own, saved votes go by the chances that they record.
    remarks = _checked(
        earlier, evidence.declared(said, logged.reference) if logged and earlier else None
    )
    graded = _weighted(graded, read.table, earlier, evidence.declared(said, loaded.reference))

    own = [entries[origin % 2**ROW_BITS] for origin in read.table.origin[graded.row].tolist()]
    names = own[0].record.names
    as_read = replace(
        loaded.inputs[0],
        sources=tuple(file.name for file in source.files),
        columns={role: names[role] for role in names if role not in OUTCOMES},
        unused=(),
    )
    of_labels = (one for one in loaded.warnings if one not in reading.warnings)
    return Labelled(
        own,
        [
            one.question.swapped() if turned else one.question
            for one, turned in zip(own, _turned(graded, read.table), strict=True)
        ],
        replace(graded, index=np.arange(len(graded)), uncut=None, win_share=None, flip=None),
        reading.scale,
        (as_read, *loaded.inputs[1:]),
        (*of_labels, *read.notices, *remarks),
    )


def _as_if_judged(
    source: Source,
    reference: Source | None,
    entries: list[Entry],
    session: ReportingSession,
    has_votes: bool,
) -> tuple[list[Entry], Loaded]:
    """With a row for each of the entries that it returns. `has_votes` says that the source has
    rows of people's, which are then its own reference."""
    untuned = session.beside(replace(session.blueprint, tuned_on=frozenset()))
    entries = [*filter(has_answer, entries)]
    if reference is None and not has_votes:
        entries = [*filter(_has_label, entries)]
    if not entries:
        raise notices.no_labels()
    table = RunTable(entries, 1, untuned, source.options)
    if reference is None and (has_votes or table.disputed()):
        reference = source
    replies = list(islice(cycle(_made_up(session)), len(table.questions(entries))))
    rows = table.rows(session.name, entries, replies)
    return entries, load(rows, reference=copy(reference), **table.how_to_read())


def _has_label(entry: Entry) -> bool:
    raters = (cell for role, cell in entry.record.roles.items() if "human" in role)
    return bool(entry.labels) or any(raters)


def _turned(graded: Graded, table: Table) -> list[bool]:
    """For each pair, whether pairing has exchanged the sides that its row has."""
    shown, side = table.a.take(graded.row), graded.side
    return [
        shown.text[at] != side.text[at] or shown.system[at] != side.system[at]
        for at in range(len(graded))
    ]


def _made_up(session: ReportingSession) -> list[Reply]:
    """They span the judge's scale, since a reader infers the scale from the scores."""
    if not session.scale:
        return [Reply(0.5)]
    if session.scale.pass_fail:
        return [Reply(0.0), Reply(1.0)]
    low, high, _ = session.scale if np.isfinite(session.scale.high) else (0.0, 100.0, False)
    return [Reply(score) for score in (low, high, (low + high) / 2)]


def _logged(loaded: Loaded | None) -> GradedTable | None:
    """The verdicts that the source already holds, if any of them has a label."""
    if loaded is None or len(loaded.tables) > 1 or not loaded.has_labels:
        return None
    with suppress(InputError):  # They may be of another kind than the labels.
        read = evidence.grade(loaded.single(), loaded.reference)
        return read if any(len(one.compared()) for one in read.judges) else None
    return None


def _checked(logged: GradedTable | None, chosen: LabelsChosen | None) -> list[Notice]:
    """Only those verdicts can show how the labels were picked."""
    lean = evidence.check_sample(logged.judges, chosen).lean if logged else None
    if lean and lean.lean in _OF_VERDICTS:
        raise notices.chosen_by_verdict(lean)
    return [notices.of_these_labels(lean)] if lean else []


def _weighted(
    graded: Graded, table: Table, logged: GradedTable | None, chosen: LabelsChosen | None
) -> Graded:
    """Which of two judges is better depends on the mix, so the labels must stand for all rows."""
    if chosen in (None, "random") or graded.stands_for is not None:
        return graded
    has_others = logged and any(np.isnan(one.label).any() for one in logged.judges)
    if chosen != "by_verdict" or not (logged and has_others):
        raise notices.cannot_weigh(chosen)
    rows = max((one.compared() for one in evidence.as_chosen(logged.judges, chosen)), key=len)
    weights = dict(
        zip(_keys(rows, logged.table), label_weights(replace(rows, weight=None)), strict=True)
    )
    stands_for = [weights.get(key, np.nan) for key in _keys(graded, table)]
    return replace(graded, stands_for=np.array(stands_for))


def _keys(graded: Graded, table: Table) -> list[int]:
    texts = (side.text for side in (graded.side, graded.other) if side)
    return [*mix(table.item[graded.row], *texts).tolist()]
