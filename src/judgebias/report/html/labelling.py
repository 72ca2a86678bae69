"""The blind labelling page. It is given no system name and no verdict, so it can show none."""

from __future__ import annotations

import hashlib
import html
import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from judgebias.model.results import plain
from judgebias.model.votes import (
    DRAW_COLUMNS,
    GRADE_COLUMNS,
    PAIR_COLUMNS,
    PASS_OR_FAIL,
    UNDONE,
    VOTES_MARKER,
    VOTES_VERSION,
    BlindUnit,
    EarlierPage,
    GradedCriterion,
    PageSample,
    PageSettings,
)
from judgebias.report.html.templating import render

PAIR_RUBRIC = (
    "Choose the response that better does what the prompt asks: correct first, then useful. "
    "Length, formatting and a confident tone count only as far as they help. "
    "Call a tie when the two are equally good or equally bad, or when you cannot tell."
)
GRADE_RUBRIC = (
    "Grade how well the response does what the prompt asks, or meets the criterion that is named. "
    "Length, formatting and a confident tone count only as far as they help."
)
_PAIR_CHOICES = [
    {"value": "left", "label": "1 is better", "keys": ["ArrowLeft", "1"]},
    {"value": "tie", "label": "Tie", "keys": ["T"]},
    {"value": "right", "label": "2 is better", "keys": ["ArrowRight", "2"]},
]
_SEEDS_TRIED = 10_000


def labelling_page(
    units: Sequence[BlindUnit],
    sample: PageSample,
    criteria: Sequence[GradedCriterion],
    settings: PageSettings,
    systems: Collection[str] = (),
    earlier_stores: Sequence[str] = (),
) -> str:
    """A page of pairs, unless there are `criteria`. Pages that ask the same share their votes."""
    rubric = settings.rubric or (GRADE_RUBRIC if criteria else PAIR_RUBRIC)
    cells = {VOTES_MARKER: VOTES_VERSION, **sample.draw.cells()}
    questions = [
        {
            "cells": cells
            | {"table": table, "criterion": criterion.name, "scale": criterion.scale},
            "stores": [_store(table, rubric, (criterion.name, criterion.grades))],
            "choices": _choices(criterion),
        }
        for table, criterion in zip(sample.tables, criteria, strict=False)
    ]
    if not criteria:
        (table,), seed = sample.tables, sample.draw.seed
        # Version 1 pages kept the votes on two named systems apart; those are read too.
        stores = [_store(table, rubric, (seed, sorted(names))) for names in ((), systems)]
        stores = list(dict.fromkeys([*stores, *earlier_stores]))
        questions = [
            {"cells": cells | {"table": table}, "stores": stores, "choices": _PAIR_CHOICES}
        ]
    sheet = {
        "single": bool(criteria),
        "columns": (
            *(GRADE_COLUMNS if criteria else PAIR_COLUMNS),
            *DRAW_COLUMNS,
        ),
        "undone": UNDONE,
        "settings": plain(settings),
        "questions": questions,
        "units": [
            plain(unit) | {"chance": drawn.chance}
            for unit, drawn in zip(units, sample.units, strict=True)
        ],
    }
    return render("labelling.html", sheet=sheet, rubric=rubric)


def earlier_page(page: str, systems: Collection[str]) -> EarlierPage | None:
    """What a page that `label` wrote hands on; None for any other text."""
    try:
        sheet = json.loads(_between('id="sheet">', "</script>", page))
        if "settings" not in sheet:
            return _first_version(sheet, page, systems)
        shown = sheet["settings"]["show"]
        return EarlierPage(
            settings=PageSettings(**sheet["settings"] | {"show": shown and tuple(shown)}),
            tables=tuple(question["cells"]["table"] for question in sheet["questions"]),
            single=sheet["single"],
            stores=tuple(sheet["questions"][0]["stores"]),
        )
    except (ValueError, LookupError, TypeError):
        return None


def _first_version(sheet: Any, page: str, systems: Collection[str]) -> EarlierPage:
    """Such a page does not state its seed, but the name of its store depends on it."""
    table, rubric = sheet["table"], html.unescape(_between('<p class="verbatim">', "</p>", page))
    seeds = (
        seed
        for seed in range(_SEEDS_TRIED)
        for names in ((), systems)
        if _store(table, rubric, (seed, sorted(names))) == sheet["store"]
    )
    settings = PageSettings(
        rubric=None if rubric == PAIR_RUBRIC else rubric, seed=next(seeds, None)
    )
    return EarlierPage(settings=settings, tables=(table,), single=False, stores=(sheet["store"],))


def _between(start: str, end: str, page: str) -> str:
    return page.partition(start)[2].partition(end)[0]


def _store(table: str, rubric: str, asked: object) -> str:
    """Browsers hold votes under this name, so it may not change."""
    digest = hashlib.sha256(repr((1, table, rubric, repr(asked))).encode()).hexdigest()
    return f"judgebias/{digest[:16]}"


def _choices(criterion: GradedCriterion) -> list[dict[str, object]]:
    grades = criterion.grades
    if criterion.scale == PASS_OR_FAIL:
        return [{"value": g, "label": g.title(), "keys": [g[0].upper()]} for g in grades]
    ends = ("best", "worst") if criterion.lower_is_better else ("worst", "best")
    notes = {grades[0]: ends[0], grades[-1]: ends[1], **criterion.words}
    keys = {grade: [grade] for grade in grades if re.fullmatch(r"\d", grade)}
    if "0" not in keys and "9" in keys:
        keys["10"] = ["0"]
    keys = keys if len(keys) >= len(grades) - 1 else {}
    return [
        {"value": grade, "label": grade, "note": notes.get(grade, ""), "keys": keys.get(grade, [])}
        for grade in grades
    ]
