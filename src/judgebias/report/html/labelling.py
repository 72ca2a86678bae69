"""The blind labelling page. It is given no system name and no verdict, so it can show none."""

from __future__ import annotations

import hashlib
import html
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from judgebias.model.results import plain
from judgebias.model.stored import VOTES_MARKER
from judgebias.model.survey import Survey
from judgebias.model.votes import (
    PASS_OR_FAIL,
    UNDONE,
    WHEN_DECIDED,
    BlindUnit,
    Draw,
    EarlierPage,
    GradedCriterion,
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
_PAIR_CHOICES: list[dict[str, object]] = [
    {"value": "left", "label": "1 is better", "keys": ["ArrowLeft", "1"]},
    {"value": "tie", "label": "Tie", "keys": ["T"]},
    {"value": "right", "label": "2 is better", "keys": ["ArrowRight", "2"]},
]
_SEEDS_TRIED = 10_000
_NAMED = ("system", "baseline")


def rubric_of(survey: Survey) -> str:
    return survey.settings.rubric or (GRADE_RUBRIC if survey.criteria else PAIR_RUBRIC)


def mailed_page(
    survey: Survey, systems: Collection[str], earlier: Mapping[tuple[str, str], Sequence[str]]
) -> str:
    """It holds all its texts and keeps its votes in the browser, also those in `earlier` stores."""
    rubric, questions = rubric_of(survey), _questions(survey)
    for number, (table, question) in enumerate(zip(survey.sample.tables, questions, strict=True)):
        asked: list[object]
        if survey.criteria:
            asked = [(survey.criteria[number].name, survey.criteria[number].grades)]
        else:  # Version 1 pages kept the votes on two named systems apart; those are read too.
            asked = [(survey.sample.draw.seed, sorted(names)) for names in ((), systems)]
        stores = [_store(table, rubric, one) for one in asked]
        question["stores"] = [*dict.fromkeys([*stores, *earlier.get(survey.asks(number), ())])]
        question["pool"] = _store("any table", rubric, asked[0])
    settings = plain(survey.settings)
    settings |= {name: _hidden(settings[name]) for name in _NAMED if settings[name] is not None}
    settings["show"] = settings["show"] and list(map(_veiled, settings["show"]))
    sheet = {
        "single": bool(survey.criteria),
        "columns": survey.columns,
        "undone": UNDONE,
        "settings": settings,
        "questions": questions,
        "units": [
            plain(unit) | {"chance": drawn.chance, "asked": _asked(unit), "steps": drawn.steps}
            for unit, drawn in zip(survey.units, survey.sample.units, strict=True)
        ],
    }
    return render(
        "labelling.html", sheet=sheet, rubric=rubric, size=len(survey.units), served=False
    )


def served_page(survey: Survey) -> str:
    """It asks the server for one pair or response at a time."""
    sheet = {
        "single": bool(survey.criteria),
        "undone": UNDONE,
        "edition": edition_of(survey),
        "questions": _questions(survey),
    }
    rubric, size = rubric_of(survey), len(survey.units)
    return render("labelling.html", sheet=sheet, rubric=rubric, size=size, served=True)


def edition_of(survey: Survey) -> str:
    """Tells a page that was left open from one that a later command would ask otherwise."""
    return _hidden(repr((rubric_of(survey), survey.criteria, survey.settings.show)))


def _questions(survey: Survey) -> list[dict[str, object]]:
    choices = [_choices(criterion) for criterion in survey.criteria] or [_PAIR_CHOICES]
    return [{"cells": survey.cells(number), "choices": one} for number, one in enumerate(choices)]


def _asked(unit: BlindUnit) -> str:
    """Two unrelated tables may share a key, as where item 1 is answered with "Yes" in both."""
    passages = (*unit.shared, *(one for side in unit.sides for one in side))
    return _hidden(repr([one.text for one in passages if one.title == "user"]))


def _hidden(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _veiled(column: str) -> list[int]:
    """A column's name may hold a system's, which a search of the page should not find."""
    return list(map(ord, column))


def _unveiled(column: str | list[int]) -> str:
    return column if isinstance(column, str) else "".join(map(chr, column))


def earlier_page(page: str, systems: Collection[str], names: Collection[str]) -> EarlierPage | None:
    """What a page that `label` wrote hands on; None for any other text.

    `systems` are those to be compared, and `names` all that the table has.
    """
    try:
        sheet = json.loads(_between('id="sheet">', "</script>", page))
        if "settings" not in sheet:
            return _first_version(sheet, page, systems)
        said, known = sheet["settings"], {_hidden(name): name for name in names}
        show = said["show"] and tuple(map(_unveiled, said["show"]))
        settings = PageSettings(**said | {"show": show})
        system, baseline = (known.get(said.get(name)) for name in _NAMED)
        if system is None or (baseline is None and settings.baseline is not None):
            system = baseline = None
        every = [question["cells"] for question in sheet["questions"]]
        cells, stop = every[0], every[0].get("stop", "").removeprefix(WHEN_DECIDED)
        budget = int(stop) if stop.isdecimal() else None
        return EarlierPage(
            settings=replace(settings, system=system, baseline=baseline),
            tables=tuple(one["table"] for one in every),
            single=sheet["single"],
            keys=frozenset(key for unit in sheet["units"] for key in unit["keys"]),
            draw=Draw(cells["chosen"], cells["chosen_by"], settings.seed or 0, budget),
            version=cells[VOTES_MARKER],
            stores={
                (one.get("criterion", ""), one.get("scale", "")): question["stores"]
                for one, question in zip(every, sheet["questions"], strict=True)
            },
        )
    except (ValueError, LookupError, TypeError, AttributeError):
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
    return EarlierPage(
        settings=settings,
        tables=(table,),
        single=False,
        keys=frozenset(re.findall(r'"(k[0-9a-f]{16})"', page)),
        draw=Draw(seed=settings.seed or 0),
        version=1,
        stores={("", ""): [sheet["store"]]},
    )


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
