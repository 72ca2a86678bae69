"""The function `label`: its steps in order, and the result that users hold."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from judgebias.commands.label import earlier
from judgebias.commands.label.drawing import has_arms, survey_of, systems_in
from judgebias.commands.label.gating import GateResult, LabelGate
from judgebias.commands.label.layout import label_layout
from judgebias.commands.label.options import Options
from judgebias.commands.label.result import Form, Sheet
from judgebias.commands.label.serving.votes_file import VotesFile
from judgebias.commands.label.sheet import SUFFIXES, save_sheet
from judgebias.commands.label.words import explained
from judgebias.model.errors import InputError
from judgebias.model.grading import MOST_DRAWN
from judgebias.model.results import CallCount
from judgebias.model.text import Option, fill
from judgebias.model.votes import PageDraw, PageSettings
from judgebias.read.open.text_files import open_text
from judgebias.report.document import Layout
from judgebias.report.html.labelling import mailed_page
from judgebias.report.screen import Flat
from judgebias.workflow.checks import check_count
from judgebias.workflow.command import command
from judgebias.workflow.destination import (
    check_destination,
    check_distinct,
    files_read,
    save_page,
)
from judgebias.workflow.loading import load_for
from judgebias.workflow.presented import Presented

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LARGEST_SEED = 10**15 - 1  # A spreadsheet keeps 15 digits.
_LAST_PORT = 65535
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


class LabelResult(Presented, Sheet):
    """What `label` returns. `to_pandas` says whose response stands at each `place` of the page."""

    report: GateResult | None = None
    """After serving for a gate: the result of `compare` or `estimate`, which this one shows."""

    def _reported(self) -> Presented:
        return self if self.report is None else self.report

    def _layout(self) -> Layout:
        return label_layout(self)

    def _screen(self) -> list[Flat]:
        return super()._screen() if self.report is None else self.report._screen()

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() if self.report is None else self.report.to_dict()

    def to_html(self, examples: bool = True) -> str:
        return Presented.to_html(self._reported(), examples)

    def figures(self) -> dict[str, Figure]:
        return Presented.figures(self._reported())

    def _rows(self) -> Iterable[object]:
        for number, unit in enumerate(self.units, 1):
            for place in unit.places:
                yield {"place": number, "key": place.key, "system": place.system}

    def require(self) -> None:
        """Raise AssertionError unless the gate that the page was served for has passed."""
        __tracebackhide__ = True
        if self.gate is None:
            said = "No gate was decided. That takes {}, with {} or {}."
            raise InputError(
                fill(said, Option("serve", True), Option("require"), Option("max_drop"))
            )
        self._insist(self.gate)


@command(Options)
def label(options: Options) -> LabelResult:
    """Have people choose between two responses, or grade single ones, blind.

    With `serve` it opens the page, saves each vote in `votes`, and returns when the gate is decided
    or all are labelled. Otherwise it writes a page to mail, or a sheet to fill in. Either way the
    votes are a `reference` for the other functions. Scores are graded one response at a time, on
    each of their metrics, unless they are of just two systems or `baseline` is given. If `out` is
    already a page for these responses, what is left out defaults to what that page has.

    Example:
        >>> rows = [{"prompt": f"{n} + 1?", "response": n + 1, "score": n > 9} for n in range(100)]
        >>> sheet = label(rows, out="grading.html", sample=20, labels_chosen="by_verdict")
        >>> sheet.responses, sheet.population, sheet.criteria[0].grades
        (20, 100, ('fail', 'pass'))
    """
    form, given = _checked(options), _settings(options)
    named = options.votes if options.serve else options.out
    path = Path(named).expanduser()
    loaded = load_for(options, options.source, expects_labels=options.is_gated, weighs=True)
    inputs, names = files_read(loaded.inputs), systems_in(loaded)
    if options.html is not None:
        check_destination(options.html, "report", inputs)
    compared = (given.system, given.baseline) if given.system and given.baseline else names
    file = VotesFile(path)
    if form == "served":
        before = earlier.from_votes(file.open(), loaded)
    elif form == "sheet":
        check_destination(path, "sheet", inputs)
        before = earlier.from_sheet(path, loaded)
    else:
        check_destination(path, "label", inputs)
        before = earlier.from_page(path, loaded, compared, names)

    survey, notices = survey_of(loaded, options, given, before, form)
    gate = LabelGate.of(loaded, survey, options) if options.is_gated else None
    notices += gate.rehearse() if gate else []

    labelled, report = 0, None
    if form == "served":
        from judgebias.commands.label.serving.session import serve

        labelled, report = serve(survey, file, gate, options, notices)
    elif form == "sheet":
        notices += save_sheet(path, survey)
    else:
        same_question = before is not None and before.settings.rubric == survey.settings.rubric
        stores = before.stores if before and same_question else {}
        save_page(path, "label", mailed_page(survey, compared, stores))

    sample = survey.sample
    result = LabelResult(
        calls=CallCount(),
        confidence=options.confidence,
        inputs=loaded.inputs,
        warnings=loaded.warnings,
        notices=tuple(notices),
        gate=None if report is None else report.gate,
        form=form,
        path=str(named),
        pairs=0 if survey.criteria else len(sample.units),
        responses=len(sample.units) if survey.criteria else 0,
        population=sample.population,
        seed=sample.draw.seed,
        labels_chosen=sample.draw.chosen,
        budget=sample.draw.budget,
        labelled=labelled,
        criteria=survey.criteria,
        table=sample.tables[0],
        units=sample.units,
    )
    arms = has_arms(loaded, survey)
    result = explained(result, survey, loaded.command, gate.command() if gate else None, arms)
    result.report = report
    return result


def _settings(options: Options) -> PageSettings:
    scale, show = options.scale, options.show
    if scale is not None and not isinstance(scale, str):
        scale = "-".join(map(str, scale))
    if isinstance(show, str):
        show = [show]
    return PageSettings(
        rubric=_rubric(options.rubric),
        seed=options.seed,
        scale=scale,
        show=None if show is None else tuple(show),
        labels_chosen=options.labels_chosen,
        system=options.system,
        baseline=options.baseline,
    )


def _checked(options: Options) -> Form:
    sample, seed, chosen = options.sample, options.seed, options.labels_chosen
    if not isinstance(sample, int) or not 1 <= sample <= MOST_DRAWN:
        raise InputError(
            Option("sample", sample), f": give a whole number from 1 to {MOST_DRAWN:,}."
        )
    if seed is not None and not (isinstance(seed, int) and abs(seed) <= _LARGEST_SEED):
        raise InputError(Option("seed", seed), ": give a whole number of at most 15 digits.")
    if options.baseline is not None and options.system in (None, options.baseline):
        raise InputError(Option("baseline"), " needs another system in ", Option("system"), ".")
    if chosen not in (None, *get_args(PageDraw)):
        raise InputError(Option("labels_chosen", chosen), ": a page draws random or by_verdict.")
    serve, out = Option("serve", True), Option("out", str(options.out))
    if options.serve:
        if str(options.out) != Options.out:
            said = "{} writes no page or sheet. Name the file for its votes with {}."
            raise InputError(fill(said, serve, Option("votes")))
        if options.port is not None:
            check_count("port", options.port, 0, _LAST_PORT)
        check_distinct(votes=options.votes, html=options.html)
        return "served"
    if options.port is not None or str(options.votes) != Options.votes:
        needless = Option("votes" if options.port is None else "port")
        raise InputError(fill("{} is for a page that is served. Add {}.", needless, serve))
    check_distinct(out=options.out, html=options.html)
    suffix = Path(options.out).suffix.lower()
    if suffix in _WORKBOOKS:
        raise InputError(out, ": end the name in .csv, which any spreadsheet opens.")
    return "sheet" if suffix in SUFFIXES else "page"


def _rubric(given: str | os.PathLike[str] | None) -> str | None:
    text = os.fspath(given or "")
    if os.path.isfile(text):  # noqa: PTH113 (Path raises on a text too long for a name)
        with open_text(Path(text), newline=None) as file:
            text = file.read()
    elif isinstance(given, os.PathLike) or re.fullmatch(r"\S+\.(md|txt)", text):
        raise InputError(Option("rubric", text), ": no such file. Give a file, or the text itself.")
    return text.strip() or None
