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
from judgebias.evidence import Graded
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
    entries = [*filter(has_answer, entries)]
    logged = None
    with suppress(InputError):  # The source need not hold any verdicts of its own.
        logged = load(copy(source), reference=copy(reference))
    untuned = session.beside(replace(session.blueprint, tuned_on=frozenset()))
    table = RunTable(entries, 1, untuned, source.options)
    has_votes = logged is not None and any(one.is_reference.any() for one in logged.tables)
    if reference is None and (has_votes or table.disputed()):
        reference = source
    replies = list(islice(cycle(_made_up(session)), len(table.questions(entries))))
    rows = table.rows(session.name, entries, replies)
    loaded = load(rows, reference=copy(reference), **table.how_to_read())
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
    chosen = evidence.declared(said, loaded.reference)
    graded, remarks = _as_chosen(graded, logged, chosen)

    own = [entries[origin % 2**ROW_BITS] for origin in read.table.origin[graded.row].tolist()]
    shown = read.table.a.take(graded.row)
    systems = zip(shown.system.codes, graded.side.system.codes, strict=True)
    is_turned = (shown.text != graded.side.text) | np.array(
        [shown.system.names[one] != graded.side.system.names[other] for one, other in systems]
    )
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
            for one, turned in zip(own, is_turned, strict=True)
        ],
        replace(graded, index=np.arange(len(graded)), uncut=None, win_share=None, flip=None),
        reading.scale,
        (as_read, *loaded.inputs[1:]),
        (*of_labels, *read.notices, *remarks),
    )


def _made_up(session: ReportingSession) -> list[Reply]:
    """They span the judge's scale, since a reader infers the scale from the scores."""
    if not session.scale:
        return [Reply(0.5)]
    if session.scale.pass_fail or session.blueprint.pass_at is not None:
        return [Reply(0.0), Reply(1.0)]
    low, high, _ = session.scale if np.isfinite(session.scale.high) else (0.0, 100.0, False)
    return [Reply(score) for score in (low, high, (low + high) / 2)]


def _as_chosen(
    graded: Graded, logged: Loaded | None, chosen: LabelsChosen | None
) -> tuple[Graded, list[Notice]]:
    """Only the verdicts that the source already holds can show how its labels were picked."""
    as_they_are = [notices.of_these_labels(None)] if chosen in ("by_label", "by_verdict") else []
    if logged is None or len(logged.tables) > 1 or not logged.has_labels:
        return graded, [] if graded.stands_for is not None else as_they_are
    try:
        judges = evidence.grade(logged.single(), logged.reference).judges
    except InputError:  # Those verdicts are of another kind than the labels.
        return graded, as_they_are
    if not any(len(one.compared()) for one in judges):
        return graded, as_they_are
    if lean := evidence.check_sample(judges, chosen).lean:
        if lean.lean in _OF_VERDICTS:
            raise notices.chosen_by_verdict(lean)
        return graded, [notices.of_these_labels(lean)]
    if chosen != "by_verdict":
        return graded, as_they_are
    weighted = max(evidence.as_chosen(judges, chosen), key=len)
    assert weighted.stands_for is not None
    known = ~np.isnan(weighted.label)
    weights = dict(zip(weighted.side.text[known].tolist(), weighted.stands_for[known], strict=True))
    stands_for = [weights.get(text, np.nan) for text in graded.side.text.tolist()]
    return replace(graded, stands_for=np.array(stands_for)), []
