"""A judge's figures as they stand in a table."""

from __future__ import annotations

from judgebias.commands.validate import words
from judgebias.commands.validate.result import Criterion
from judgebias.model.grading import Agreement, FigureName
from judgebias.model.numbers import bare_number, interval, number
from judgebias.model.results import Estimate
from judgebias.report.chart import marked
from judgebias.report.document import ChartLine

SHORT: dict[FigureName, str] = {
    "sensitivity": "good kept",
    "specificity": "bad caught",
    "agreement": "agrees",
}
MOST_ON_SCREEN = 6


def signed_unit(name: FigureName, criterion: Criterion) -> str:
    if name == "leniency":
        return "points" if criterion.yes_or_no else "score"
    return words.unit_of(name, criterion)


def value_of(figures: Agreement, name: FigureName, criterion: Criterion) -> str:
    found: Estimate | None = getattr(figures, name)
    return bare_number(found.estimate if found else None, signed_unit(name, criterion))


def line_of(label: str, found: Estimate | None, unit: str) -> ChartLine:
    found = found or Estimate()
    value, spread = number(found.estimate, unit), interval(found.ci, unit)
    return ChartLine(label=label, marks=marked(found), value=value, spread=spread)
