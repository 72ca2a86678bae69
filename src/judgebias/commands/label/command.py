"""The function `label`: its steps in order, and the result that users hold."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

from judgebias.commands.label.calculation.blinding import blind
from judgebias.commands.label.calculation.sampling import draw_pairs, draw_responses
from judgebias.commands.label.layout import label_layout
from judgebias.commands.label.notices import (
    carried_over,
    columns_not_shown,
    names_hidden,
    no_prompts,
    scale_guessed,
    textless_responses,
    unnamed_systems,
    votes_start_again,
)
from judgebias.commands.label.options import Options
from judgebias.commands.label.result import Sheet
from judgebias.commands.label.words import explained
from judgebias.judge.specs import parse_scale
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import listing
from judgebias.model.results import CallCount
from judgebias.model.text import Option, fill
from judgebias.model.votes import HIDDEN, BlindUnit, EarlierPage, PageDraw, PageSettings
from judgebias.read.open.text_files import open_text
from judgebias.read.reduce.systems import names_in
from judgebias.read.spellings import worth
from judgebias.report.document import Layout
from judgebias.report.html.labelling import earlier_page, labelling_page
from judgebias.table.verdict_table import Record
from judgebias.table.votes.criteria import criterion_of
from judgebias.table.votes.responses import fingerprints
from judgebias.workflow.command import command
from judgebias.workflow.destination import check_destination, files_read, save_page
from judgebias.workflow.loading import Loaded, load_for
from judgebias.workflow.presented import Presented

_MOST = 5000
_LARGEST_SEED = 10**15 - 1  # A spreadsheet keeps 15 digits.
_BACKGROUND = re.compile(r"context|reference|expected|gold|ground.?truth|target|passage", re.I)


class LabelResult(Presented, Sheet):
    """What `label` returns. `to_pandas` says whose response stands at each `place` of the page."""

    def _layout(self) -> Layout:
        return label_layout(self)

    def _rows(self) -> Iterator[object]:
        for number, unit in enumerate(self.units, 1):
            for place in unit.places:
                yield {"place": number, "key": place.key, "system": place.system}


@command(Options)
def label(options: Options) -> LabelResult:
    """Write a page on which people choose between two responses, or grade single ones.

    The page holds no system's name and no verdict. The votes that it saves are a `reference` for
    the other functions. Scores are graded one response at a time, on each of their metrics, unless
    they are of just two systems or `baseline` is given. If `out` is already a page for this table,
    `rubric`, `seed`, `scale`, `show` and `labels_chosen` default to what that page has.

    Example:
        >>> rows = [{"prompt": f"{n} + 1?", "response": n + 1, "score": n > 9} for n in range(100)]
        >>> sheet = label(rows, out="grading.html", sample=20, labels_chosen="by_verdict")
        >>> sheet.responses, sheet.population, sheet.criteria[0].grades
        (20, 100, ('fail', 'pass'))
    """
    _check(options)
    given, system, baseline = _settings(options), options.system, options.baseline
    loaded, path = load_for(options, options.source), Path(options.out).expanduser()
    check_destination(path, "label", files_read(loaded.inputs))
    two = (system, baseline) if system is not None and baseline is not None else None
    compared = two or names_in(loaded.tables[0], judged=True)
    earlier = _earlier(path, loaded, compared)
    single = _is_single(loaded, given, options, earlier)
    earlier = earlier if earlier and earlier.single == single else None
    settings, notices = _continued(given, earlier)

    seed, criteria = settings.seed or 0, []
    if single:
        tables = [table for table in loaded.tables if table.pointwise]
        wanted = [] if system is None else [system]
        drawn = draw_responses(tables, options.sample, seed, wanted, settings.labels_chosen)
        worths = {word: worth(text) for word, text in loaded.source.options.score_values.items()}
        words = {word: x for word, x in worths.items() if x is not None and math.isfinite(x)}
        criteria = [criterion_of(table, parse_scale(settings.scale), words) for table in tables]
        if not settings.scale and not words and any("pass" not in one.grades for one in criteria):
            notices.append(scale_guessed())
    else:
        drawn = draw_pairs(loaded.single(), options.sample, seed, two)
    origins = sorted({place.origin for unit in drawn.units for place in unit.places})
    records = {record.origin: record for record in loaded.source.records(origins)}
    notices += _columns(records.values(), settings.show)
    units = [blind(unit, records, settings.show or ()) for unit in drawn.units]
    notices += _gaps(units, loaded)

    same_question = earlier is not None and earlier.settings.rubric == settings.rubric
    stores = earlier.stores if earlier and same_question else ()
    page = labelling_page(units, drawn, criteria, settings, compared, stores)
    save_page(path, "label", page)
    sheet = LabelResult(
        calls=CallCount(),
        inputs=loaded.inputs,
        warnings=loaded.warnings,
        notices=tuple(notices),
        path=str(options.out),
        pairs=0 if single else len(units),
        responses=len(units) if single else 0,
        population=drawn.population,
        seed=seed,
        labels_chosen=drawn.draw.chosen,
        criteria=tuple(criteria),
        table=drawn.tables[0],
        units=drawn.units,
    )
    return explained(sheet, loaded.command, drawn.systems, system, baseline)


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
    )


def _check(options: Options) -> None:
    sample, seed, chosen = options.sample, options.seed, options.labels_chosen
    if not isinstance(sample, int) or not 1 <= sample <= _MOST:
        raise InputError(Option("sample", sample), f": give a whole number from 1 to {_MOST:,}.")
    if seed is not None and not (isinstance(seed, int) and abs(seed) <= _LARGEST_SEED):
        raise InputError(Option("seed", seed), ": give a whole number of at most 15 digits.")
    if options.baseline is not None and options.system in (None, options.baseline):
        raise InputError(Option("baseline"), " needs another system in ", Option("system"), ".")
    if chosen not in (None, *get_args(PageDraw)):
        raise InputError(Option("labels_chosen", chosen), ": a page draws random or by_verdict.")


def _rubric(given: str | os.PathLike[str] | None) -> str | None:
    text = os.fspath(given or "")
    if os.path.isfile(text):  # noqa: PTH113 (Path raises on a text too long for a name)
        with open_text(Path(text), newline=None) as file:
            text = file.read()
    elif isinstance(given, os.PathLike) or re.fullmatch(r"\S+\.(md|txt)", text):
        raise InputError(Option("rubric", text), ": no such file. Give a file, or the text itself.")
    return text.strip() or None


def _earlier(path: Path, loaded: Loaded, systems: Collection[str]) -> EarlierPage | None:
    """The page that is about to be replaced, if it is for the same table."""
    page = path.is_file() and earlier_page(path.read_bytes().decode(errors="replace"), systems)
    return page if page and any(fingerprints(t) & set(page.tables) for t in loaded.tables) else None


def _is_single(
    loaded: Loaded, given: PageSettings, options: Options, earlier: EarlierPage | None
) -> bool:
    baseline = options.baseline
    asked = [] if given.scale is None else [Option("scale")]
    if given.labels_chosen == "by_verdict":
        asked.append(Option("labels_chosen", "by_verdict"))
    if options.system is not None and baseline is None:
        asked.append(Option("system"))
    scored = [table for table in loaded.tables if table.pointwise]
    if baseline is not None or not scored:
        if asked == [Option("system")]:
            raise InputError("For pairs, ", Option("system"), " needs ", Option("baseline"), ".")
        if asked:
            why = fill("{} asks for", Option("baseline")) if scored else "the table has verdicts on"
            raise InputError(fill("{} is for single responses, but {} pairs.", asked[0], why))
        return False
    systems = names_in(scored[0], judged=True)
    return bool(asked or (earlier and earlier.single) or len(scored) > 1 or len(systems) != 2)


def _continued(
    given: PageSettings, earlier: EarlierPage | None
) -> tuple[PageSettings, list[Notice]]:
    if earlier is None:
        return given, []
    before, now = asdict(earlier.settings), asdict(given)
    kept = {name: value for name, value in before.items() if value and now[name] is None}
    notices: list[Notice] = [carried_over(tuple(kept))] if kept else []
    for name in ("rubric", "seed", "scale"):
        if name not in kept and (now[name] or None) != (before[name] or None):
            notices.append(votes_start_again(name))
    return replace(given, **kept), notices


def _columns(records: Collection[Record], show: Sequence[str] | None) -> list[Notice]:
    held = {name for record in records for name, cell in record.other.items() if cell is not None}
    held |= {name[:-2] for name in held if name.endswith("_a") and f"{name[:-2]}_b" in held}
    held -= {f"{name}_{side}" for name in held for side in "ab"}
    for name in set(show or ()) - held:
        if not any(name in record.other for record in records):
            known = f"Choose from {listing(map(repr, sorted(held)), 20)}" if held else "It has none"
            raise InputError(
                Option("show", name),
                ": that is not one of the table's further columns. Names of systems, verdicts and "
                f"labels are never shown. {known}.",
            )
    likely = tuple(sorted(filter(_BACKGROUND.search, held)))
    return [columns_not_shown(likely)] if likely and show is None else []


def _gaps(units: Sequence[BlindUnit], loaded: Loaded) -> Iterator[Notice]:
    sides = [(*unit.shared, *side) for unit in units for side in unit.sides]
    if not loaded.tables[0].reading.named_systems and len(units[0].keys) == 2:
        yield unnamed_systems()
    if hidden := sum(any(HIDDEN in one.text for one in side) for side in sides):
        yield names_hidden(hidden)
    if blank := sum(not side[-1].text for side in sides):
        yield textless_responses(blank)
    if not any(one.kind == "context" for side in sides for one in side):
        yield no_prompts()
