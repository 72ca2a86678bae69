"""One judge on one criterion, in detail."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.commands.validate import words
from judgebias.commands.validate.layout.cells import (
    MOST_ON_SCREEN,
    line_of,
    signed_unit,
    value_of,
)
from judgebias.commands.validate.layout.disagreements import disagreements
from judgebias.commands.validate.result import (
    AtScore,
    Criterion,
    Subset,
    ValidatedJudge,
    Validation,
)
from judgebias.model.grading import Confusion, FigureName
from judgebias.model.numbers import number
from judgebias.model.phrases import count
from judgebias.model.results import Estimate
from judgebias.model.text import Blank, Option, fill, joined
from judgebias.report.chart import axis_for, bars_caption
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Grid,
    GridColumn,
    GridRow,
    Paragraph,
    Section,
)
from judgebias.report.wording import cell, short_number

_MOST_LEFT = 0.5
"""Sorting the answers is worth telling of only if it leaves people less than this share."""
_MEANINGS: dict[FigureName, str] = {
    "agreement": "the same grade as people's",
    "kappa": "0 is chance, 1 is perfect",
    "sensitivity": "good answers that it keeps",
    "specificity": "bad answers that it catches",
    "leniency": "the judge less people",
    "correlation": "1 is people's order, 0 is chance",
}
_BESIDE_SUBSETS: dict[str, tuple[FigureName, ...]] = {
    "pass_fail": ("sensitivity", "specificity", "leniency"),
    "scale": ("leniency",),
}
_NARROW: dict[FigureName, str] = {"sensitivity": "kept", "specificity": "caught"}
"""Longer titles would leave the bars no room."""
_LENGTHS = {
    "short": "shortest third",
    "middling": "middle third",
    "long": "longest third",
    "unknown": "length unknown",
    "longer": "people chose the longer",
    "shorter": "people chose the shorter",
}


def rates(judge: ValidatedJudge, criterion: Criterion) -> list[tuple[str, str]]:
    if judge.leniency is None:
        return []
    unit, what = ("share", "pass rate") if criterion.yes_or_no else ("mean", "mean")
    return [
        (number(judge.judge_mean, unit), f"the judge's {what}"),
        (number(judge.human_mean, unit), "people's"),
    ]


def overview(judge: ValidatedJudge, criterion: Criterion) -> Iterator[Block]:
    if judge.confusion:
        yield _confusion(judge.confusion)
    meanings: dict[FigureName, str] = {**_MEANINGS, "leniency": _means(judge, criterion)}
    if criterion.kind == "pairs":
        meanings["agreement"] = "a tie counts as half right"
    rows = [
        GridRow([name.title(), cell(found, signed_unit(name, criterion)), meaning])
        for name, meaning in meanings.items()
        if (found := getattr(judge, name))
    ]
    size = count(judge.labels, "labelled pair" if criterion.kind == "pairs" else "label")
    yield Grid([GridColumn(size), GridColumn("", "number"), GridColumn("")], rows)
    if said := joined([words.ceiling_sentence(criterion), _weighted(criterion)]):
        yield Paragraph(said)


def _means(judge: ValidatedJudge, criterion: Criterion) -> str:
    unit = "share" if criterion.yes_or_no else "mean"
    return f"judge {number(judge.judge_mean, unit)}, people {number(judge.human_mean, unit)}"


def _weighted(criterion: Criterion) -> str:
    reweighted = criterion.labels_chosen == "by_verdict" or (
        criterion.labels_chosen == "by_label" and criterion.kind == "pass_fail"
    )
    said = "The figures are weighted to stand for all answers, and the counts are not."
    return said if reweighted or criterion.is_weighted else ""


def _confusion(cells: Confusion) -> Grid:
    tp, fp, fn, tn = (f"{x:,.1f}".removesuffix(".0") for x in vars(cells).values())
    return Grid(
        [GridColumn(""), GridColumn("people pass", "number"), GridColumn("people fail", "number")],
        [GridRow(["Judge passes", tp, fp]), GridRow(["Judge fails", fn, tn])],
    )


def in_detail(
    judge: ValidatedJudge, criterion: Criterion, result: Validation, of: str
) -> Iterator[Section]:
    marks = [Paragraph(words.mark_sentence(judge.best_pass_at))] if judge.best_pass_at else []
    yield Section(
        f"At each of the judge's scores{of}",
        [*([_by_score(judge.by_score, criterion, result)] if judge.by_score else []), *marks],
    )
    yield Section(
        f"Where it errs{of}",
        list(_subsets(judge, criterion, result)),
    )
    if (ranges := judge.ranges) and ranges.need_a_person < _MOST_LEFT * ranges.unlabelled:
        pointer = "" if result.out else fill("{} lists them.", Option("out", Blank("FILE")))
        said = joined([words.ranges_sentence(ranges), pointer])
        yield Section(f"Which answers need a person{of}", [Paragraph(said)])
    yield Section(
        f"Disagreements{of}",
        list(disagreements(judge, criterion, result)),
        aside=f"{judge.disagreements:,} of {judge.labels:,}",
        explanation="Read them before you change the judge: some will be mistakes in the labels.",
    )


def _by_score(runs: Sequence[AtScore], criterion: Criterion, result: Validation) -> Chart:
    grades = sorted({grade for run in runs for grade in run.counts}, key=float)
    names = {"0": "fail", "1": "pass"} if criterion.yes_or_no else {}
    unit = "share" if criterion.yes_or_no else "mean"
    lines = [
        replace(
            line_of(
                " to ".join(dict.fromkeys(map(short_number, (run.low, run.high)))), run.people, unit
            ),
            beside=[f"{run.counts.get(grade, 0):,}" for grade in grades],
        )
        for run in runs
    ]
    return Chart(
        name=f"by_score {criterion.metric}".strip(),
        title="People's " + ("pass rate" if criterion.yes_or_no else "mean grade"),
        aside="and how often they gave each grade",
        lines=lines,
        axis=axis_for(lines, unit),
        beside=[names.get(grade, f"{grade}:") for grade in grades],
        caption=bars_caption(result.confidence),
    )


def _subsets(judge: ValidatedJudge, criterion: Criterion, result: Validation) -> Iterator[Block]:
    """Of many systems, the screen has those that stand out and those with the least agreement."""
    main: FigureName = "correlation" if criterion.kind == "two_scales" else "agreement"
    unit, overall = signed_unit(main, criterion), (getattr(judge, main) or Estimate()).estimate
    others = _BESIDE_SUBSETS.get(criterion.kind, ())

    def line(subset: Subset) -> ChartLine:
        name = _LENGTHS[subset.name] if subset.by == "length" else subset.name
        value, *beside = (
            ("*" if one == subset.stands_out else "") + value_of(subset, one, criterion)
            for one in (main, *others)
        )
        return replace(line_of(name, getattr(subset, main), unit), value=value, beside=beside)

    def chart(name: str, lines: Sequence[ChartLine]) -> Chart:
        return Chart(
            name=f"{name} {criterion.metric}".strip(),
            title=f"{main.title()} with people",
            lines=lines,
            axis=axis_for(map(line, judge.subsets), unit),
            rule=None if overall is None else (overall, "all"),
            beside=[_NARROW.get(one, one) for one in others],
        )

    lines: list[ChartLine] = []
    rest: list[Subset] = []
    for by, title in (
        ("slice", f"By {result.by}"),
        ("length", "By length"),
        ("system", "By system"),
    ):
        alike = [one for one in judge.subsets if one.by == by]
        if by != "length":
            alike.sort(key=lambda one: (getattr(one, main) or Estimate()).estimate or 0)
        if by == "system" and len(alike) > MOST_ON_SCREEN:
            alike.sort(key=lambda one: not one.stands_out)
            title += f": {MOST_ON_SCREEN} of {len(alike):,}"
            alike, rest = alike[:MOST_ON_SCREEN], alike[MOST_ON_SCREEN:]
        lines += [ChartLine(label=title, role="heading"), *map(line, alike)] if alike else []
    if not any(one.marks for one in lines):
        return
    yield chart("subsets", lines)
    if rest:
        others_too = chart("other_systems", list(map(line, rest)))
        yield replace(others_too, title="The other systems", in_depth=True)
    which = "A figure with a star" if any(one.stands_out for one in judge.subsets) else "No figure"
    key = '"Kept" is of the good answers, and "caught" of the bad. ' * ("sensitivity" in others)
    yield Paragraph(f"{key}{which} differs from that of all answers by more than chance.", "quiet")
