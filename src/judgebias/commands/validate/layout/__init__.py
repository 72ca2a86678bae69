"""One judge in detail, or several judges or criteria in one table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgebias.commands.validate import words
from judgebias.commands.validate.layout.cells import (
    MOST_ON_SCREEN,
    SHORT,
    line_of,
    signed_unit,
    value_of,
)
from judgebias.commands.validate.layout.gains import changed_errors, gains
from judgebias.commands.validate.layout.one_judge import in_detail, overview, rates
from judgebias.commands.validate.result import Criterion, ValidatedJudge, Validation
from judgebias.model.grading import Agreement, FigureName
from judgebias.model.numbers import exact_percent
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
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
    Tone,
)
from judgebias.report.wording import judges_listed, short_number

_BESIDE: dict[str, tuple[FigureName, ...]] = {
    "pass_fail": ("sensitivity", "specificity"),
    "scale": ("agreement", "leniency"),
    "two_scales": (),
    "pairs": ("kappa",),
}
_KEY: dict[FigureName, str] = {
    "kappa": "Kappa is agreement beyond chance: a coin gets 0, and a perfect judge 1.",
    "sensitivity": '"Good kept" is the share of people\'s passes that the judge passes '
    '(sensitivity), and "bad caught" the share of their fails that it fails (specificity).',
    "correlation": "A correlation of 1 puts the answers in people's order, and 0 is chance.",
    "leniency": "Leniency is how much higher the judge scores than people.",
}


def validate_layout(result: Validation) -> Layout:
    first = result.criteria[0]
    alone = len(result.judges) == 1
    lead = list(overview(result.judges[0], first) if alone else _tables(result))
    sections = list(in_detail(result.judges[0], first, result, "") if alone else _leaders(result))
    if result.baseline is not None:
        lead, sections = [*gains(result), *lead], [*changed_errors(result), *sections]
    if pointers := _pointers(result):
        lead.append(Paragraph(pointers, "quiet"))
    return Layout(
        command="validate",
        kind="Validation",
        subject=judges_listed(dict.fromkeys(one.judge for one in result.judges), 3),
        figures=rates(result.judges[0], first) if alone else [],
        lead=lead,
        sections=sections,
        methods=list(_methods(result)),
        explained=[result.headline],
    )


def _leaders(result: Validation) -> Iterator[Section]:
    """For each criterion, the judges' slices and then its best judge in depth."""
    for criterion in result.criteria:
        judges = result.of(criterion)
        yield from _slices_by_judge(judges, criterion, result)
        name = judges[0].judge + _on(criterion, result)
        figures = Section(f"In detail: {name}", list(overview(judges[0], criterion)))
        for section in (figures, *in_detail(judges[0], criterion, result, f" ({name})")):
            yield replace(section, in_depth=True)


def _on(criterion: Criterion, result: Validation) -> str:
    return f" on {criterion.metric}" if len(result.criteria) > 1 else ""


def _tables(result: Validation) -> Iterator[Block]:
    """One judge's criteria share a table, as do one criterion's judges."""
    for kind in dict.fromkeys(one.kind for one in result.criteria):
        yield _table([one for one in result.criteria if one.kind == kind], result)
    trials = [Item(one.metric, said) for one in result.criteria if (said := _remarks(one, result))]
    if trials:
        yield Items(trials) if len(result.criteria) > 1 else Paragraph(trials[0].text)


def _remarks(criterion: Criterion, result: Validation) -> str:
    judges, said = result.of(criterion), []
    if worse := [one.judge for one in judges if _loses_to_coin(one, criterion)]:
        verb = "are" if worse[1:] else "is"
        said.append(f"Beware: {judges_listed(worse)} {verb} worse than a coin.")
    if criterion.panel:
        said.append(words.panel_sentence(criterion.panel, criterion, len(judges)))
    return joined(said)


def _chance(criterion: Criterion) -> float:
    return 0.5 if signed_unit(criterion.ranked_by, criterion) == "share" else 0.0


def _loses_to_coin(figures: Agreement, criterion: Criterion) -> bool:
    found: Estimate | None = getattr(figures, criterion.ranked_by)
    return bool(found and found.ci and found.ci[1] < _chance(criterion))


def _table(criteria: Sequence[Criterion], result: Validation) -> Chart:
    usage = sorted({name for one in result.judges for name in one.usage})
    beside = _BESIDE[criteria[0].kind]
    ranked, one_judge = criteria[0].ranked_by, len(result.judges) == len(result.criteria)
    unit = signed_unit(ranked, criteria[0])
    chance = _chance(criteria[0])

    def line(label: str, figures: Agreement, criterion: Criterion) -> ChartLine:
        found: Estimate = getattr(figures, ranked) or Estimate()
        return replace(
            line_of(label, found, unit),
            beside=[value_of(figures, x, criterion) if getattr(figures, x) else "" for x in beside],
            tone="bad" if _loses_to_coin(figures, criterion) else "plain",
        )

    lines: list[ChartLine] = []
    for criterion in criteria:
        judges = result.of(criterion)
        if len(result.criteria) > 1 and not one_judge:
            lines.append(ChartLine(label=criterion.metric, role="heading"))
        for judge in judges:
            own = line(criterion.metric if one_judge else judge.judge, judge, criterion)
            spent = [short_number(judge.usage.get(name)) for name in usage]
            own = replace(own, aside=count(judge.labels, "label"), beside=[*own.beside, *spent])
            if judge.could_be_best and judge.labels and len(judges) > 1:
                tone: Tone = "bad" if own.tone == "bad" else "good"
                own = replace(own, status="best?" if _rivals(judges) > 1 else "best", tone=tone)
            lines.append(own)
        if criterion.people:
            people = line("between people", criterion.people, criterion)
            lines.append(replace(people, role="part" if one_judge else "row", tone="quiet"))
    by = "" if ranked == "agreement" else f"by {ranked}"
    return Chart(
        name=f"judges_{criteria[0].kind}",
        title="Agreement with people",
        aside=joined([by, "" if one_judge else "best first"], ", "),
        lines=lines,
        axis=axis_for(lines, unit, chance),
        rule=(chance, "coin"),
        beside=[*(SHORT.get(name, name) for name in beside), *usage],
        caption=bars_caption(result.confidence),
    )


def _rivals(judges: Sequence[ValidatedJudge]) -> int:
    return sum(one.could_be_best for one in judges if one.labels)


def _pointers(result: Validation) -> str:
    shown = {name for one in result.criteria for name in (one.ranked_by, *_BESIDE[one.kind])}
    said = [key for name, key in _KEY.items() if name in shown and len(result.judges) > 1]
    several = len(result.judges) > len(result.criteria)
    if any(_rivals(result.of(one)) > 1 for one in result.criteria):
        said.append(
            'Any judge marked "best?" could be the best. The one on top has probably had some '
            "luck, and may do a little worse on new answers."
        )
    if any(one.people for one in result.criteria) and len(result.judges) > 1:
        said.append('A judge that matches "between people" is as good as one person.')
    if any(one.usage for one in result.judges) and len(result.judges) > 1:
        said.append("Tokens and cost are for one answer.")
    options = [Option("judge", Blank("NAME"))] if several and result.baseline is None else []
    if len(result.criteria) > 1:
        options.append(Option("metric", Blank("NAME")))
    if options:
        said.append(fill("For one in detail, add {}.", joined(options, " and ")))
    if result.out:
        said.append(f"What to review is in {result.out}.")
    return joined(said)


def _slices_by_judge(
    judges: Sequence[ValidatedJudge], criterion: Criterion, result: Validation
) -> Iterator[Section]:
    name: FigureName = "agreement" if criterion.kind in ("pass_fail", "pairs") else "correlation"
    shown = judges[:MOST_ON_SCREEN]
    found = [{s.name: s for s in judge.subsets if s.by == "slice"} for judge in shown]
    cells = [{key: value_of(one, name, criterion) for key, one in own.items()} for own in found]
    names = sorted({key for own in cells for key in own})
    rows = [GridRow([key, *(own.get(key, "") for own in cells)]) for key in names]
    title = f"{name.title()} by {result.by}{_on(criterion, result)}"
    columns = [GridColumn(""), *(GridColumn(judge.judge, "number") for judge in shown)]
    aside = f"the best {len(shown)} of {len(judges):,} judges" if len(shown) < len(judges) else ""
    yield Section(title, [Grid(columns, rows)] if rows else [], aside)


def _methods(result: Validation) -> Iterator[Item]:
    yield Item(
        "Agreement",
        "Each labelled response counts once, and its raters share it. On a scale, two grades are "
        "the same if they round to the same step. Kappa is Cohen's, the correlation Spearman's.",
    )
    if len(result.judges) > len(result.criteria):
        yield Item(
            "Could be best",
            "Judges are compared in pairs on the same responses. The truly best one is ruled out "
            f"with a chance of {exact_percent(1 - result.confidence)} at most.",
        )
    if any(one.ranges for one in result.judges):
        yield Item(
            "Ranges",
            "Conformal, with bad and good responses calibrated apart, so that the level holds "
            "among each.",
        )
