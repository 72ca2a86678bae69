"""The function `overview`: its steps in order, and the result that users hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import judgebias
from judgebias.commands.overview import leads, words
from judgebias.commands.overview.layout import overview_layout, overview_screen
from judgebias.commands.overview.options import Options
from judgebias.commands.overview.result import Answer, OpenQuestion, Overview
from judgebias.commands.overview.survey import Survey, survey
from judgebias.model.errors import InputError
from judgebias.model.notices import doubts_among
from judgebias.model.results import CallCount, Exit, Gate
from judgebias.read.open.files import arguments_of
from judgebias.read.reduce.systems import names_in
from judgebias.report.document import Layout
from judgebias.report.screen import Flat
from judgebias.table.pairing.keys import group
from judgebias.workflow.command import command
from judgebias.workflow.loading import Loaded
from judgebias.workflow.presented import Presented

_MOST_RANKED = 3


class OverviewResult(Presented, Overview):
    """What `overview` returns: `columns`, `answers` and `questions`."""

    def _layout(self) -> Layout:
        return overview_layout(self)

    def _screen(self) -> list[Flat]:
        return overview_screen(self)

    def _rows(self) -> Iterable[object]:
        return self.columns


@command(Options)
def overview(options: Options) -> OverviewResult:
    """Say what a file holds, and answer each question that it can answer.

    The file is read once. Each answer is the headline of the command that gives the detail. What
    could not be told is in `questions`; nothing is raised for it, and nothing waits for input.

    Example:
        >>> result = overview("judgebias-demo/grades.csv")
        >>> [answer.name for answer in result.answers], result.labels, result.questions
        (['estimate', 'validate', 'audit'], 150, ())
    """
    return overview_of(survey(options))


def overview_of(found: Survey) -> OverviewResult:
    options, loaded = found.options, found.loaded
    record = Overview(
        calls=CallCount(),
        confidence=options.confidence,
        sources=tuple(arguments_of(options.source) or ()),
        columns=found.columns,
        questions=_each_once(found.questions),
        is_saved=options.reading is not None or options.save_reading is not None,
    )
    if loaded is not None:
        record = _with_answers(_with_contents(record, loaded, options), loaded, options)
    if not record.answers:
        record = replace(record, gate=Gate(exit=Exit.BAD_INPUT, reason=words.why_no_answer(record)))
    return OverviewResult._of(replace(record, headline=words.headline(record)))


def _each_once(questions: tuple[OpenQuestion, ...]) -> tuple[OpenQuestion, ...]:
    """Less the optional ones whose every answer a doubt offers too."""
    offered = {offer.options for one in questions if not one.is_optional for offer in one.choices}
    return tuple(
        one
        for one in questions
        if not (one.is_optional and offered.issuperset(offer.options for offer in one.choices))
    )


def _with_contents(record: Overview, loaded: Loaded, options: Options) -> Overview:
    tables, reference = loaded.tables, arguments_of(options.reference)
    comparing, following = leads.comparing(loaded), leads.following(loaded)
    roles = tables[0].reading.columns.keys()
    named = (table for table in tables if table.reading.named_systems)
    judged = (t.judge.take(np.flatnonzero(~t.is_reference)).counts() for t in tables)
    return replace(
        record,
        sources=tuple(dict.fromkeys(name for table in tables for name in table.reading.sources)),
        inputs=loaded.inputs,
        warnings=loaded.warnings,
        rows=_rows(loaded) if options.judge else loaded.source.rows,
        items=len(group(np.concatenate([table.item for table in tables]))[1]),
        pointwise=all(table.pointwise for table in tables),
        systems=tuple(sorted({name for table in named for name in names_in(table, judged=True)})),
        judges=tuple(dict.fromkeys(name for names in judged for name in names)),
        metrics=tuple(filter(None, (table.reading.metric for table in tables))),
        labelling=None if loaded.has_labels else loaded.grading(),
        following=following and following.given(reference=reference),
        comparing=comparing
        and comparing.given(reference=reference, labels_chosen=options.labels_chosen),
        is_keyed_by_text="response" in roles and roles.isdisjoint(("item", "prompt")),
    )


def _rows(loaded: Loaded) -> int:
    """Those of the source that are left, when one judge is kept."""
    return len(np.unique(np.concatenate([table.origin for table in loaded.tables])))


def _with_answers(record: Overview, loaded: Loaded, options: Options) -> Overview:
    for name, part in _that_fit(loaded):
        given: dict[str, Any] = {}
        if name != "rank":
            given = {"reference": options.reference, "labels_chosen": options.labels_chosen}
        call = part.command(name).given(
            **given | {"reference": arguments_of(given.get("reference"))},
            confidence=None if options.confidence == Options.confidence else options.confidence,
        )
        try:
            # The package loads each on first use, and most files need only some.
            result = getattr(judgebias, name)(part, confidence=options.confidence, **given)
        except InputError as refused:
            # Without ids, the refusal also says that they may be what is missing.
            if name == "compare" and record.comparing and loaded.tables[0].reading.has_items:
                continue
            record = replace(record, warnings=(*record.warnings, words.refusal(name, refused)))
            continue
        answer = Answer(
            name=name,
            question=words.question(name, part.chosen, record),
            command=call.written("shell"),
            headline=result.headline,
            call=call,
            layout=result._layout(),
        )
        record = replace(
            record,
            answers=(*record.answers, answer),
            calls=record.calls if record.answers else result.calls,
            labels=max(record.labels, _labels(name, result)),
            # Its mere remarks are part of its detail.
            warnings=tuple(dict.fromkeys((*record.warnings, *doubts_among(result.warnings)))),
            notices=tuple(dict.fromkeys((*record.notices, *result.notices))),
        )
    return record


def _that_fit(loaded: Loaded) -> Iterator[tuple[str, Loaded]]:
    """The commands whose question this source can answer, each with the part that it takes."""
    systems = {name for table in loaded.tables for name in names_in(table, judged=True)}
    is_pairwise = not any(table.pointwise for table in loaded.tables)
    if not is_pairwise:
        yield "estimate", loaded
    if len(systems) == 2:
        yield "compare", loaded
    elif len(systems) > 2 and (is_pairwise or len(loaded.tables) == 1):
        yield from (("rank", part) for part in loaded.by_metric()[:_MOST_RANKED])
    if loaded.has_labels:
        yield "validate", loaded
    yield "audit", loaded


def _labels(name: str, result: Any) -> int:
    """`estimate` also counts those on responses whose call failed."""
    if name == "estimate":
        return sum(one.labels for one in result.systems)
    criteria = result.criteria if name == "validate" else ()
    return sum(max(one.labels for one in result.of(each)) for each in criteria)
