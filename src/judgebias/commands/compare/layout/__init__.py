"""The layout of `compare`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.compare.layout.metrics import metrics_layout
from judgebias.commands.compare.result import (
    Comparison,
    PanelVote,
    Step,
    Subcomparison,
    steps_of,
    style_range,
)
from judgebias.commands.compare.words.figures import ScoreUnits, size
from judgebias.commands.compare.words.steps import labels_saved
from judgebias.model.numbers import bare_number, exact_percent, interval, known, likely, number
from judgebias.model.phrases import count, listing
from judgebias.model.results import Estimate
from judgebias.model.steps import STEPS, StepName
from judgebias.model.text import Text, joined
from judgebias.report import wording
from judgebias.report.chart import axis_for, marked
from judgebias.report.document import (
    Block,
    Chart,
    ChartLine,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
)
from judgebias.report.judge_charts import SWAP_EXPLAINED, length_chart, slice_title, swap_chart
from judgebias.report.wording import DECISION_TONES, decision_title

_MOST_CORRECTED_FIRST: tuple[StepName, ...] = (
    "human_calibrated",
    "self_corrected",
    "style_controlled",
    "length_controlled",
    "both_orders",
    "as_judged",
)


def compare_layout(result: Comparison) -> Layout:
    if len(result.metrics) > 1:
        return metrics_layout(result, [compare_layout(one) for one in result.metrics])
    assumptions = [Item(_title(step.name, result), step.assumes) for step in _shown(result)]
    left_out = [
        Item(", ".join(STEPS[name].title for name in one.steps), _capital(one.why))
        for one in result.left_out
        if one.lack != "any_order"
    ]
    lead: list[Block] = [*_score_charts(result), *_labels_saved(result)]
    needs_win_rate = not lead or result.threshold != 0.5
    if len(_shown(result)) > 1 or (result.steps and needs_win_rate):
        matters = any(doubt.name == "style" for doubt in result.doubts)
        aside = bool(result.ruling and result.ruling.in_scores) and not matters
        lead.append(replace(steps_chart(result), in_depth=aside))
    ways = result.ways or list(filter(None, [result.next_step]))
    swaps = _swaps(result)
    sections = [
        Section("What would settle it", Items.if_any(Item("", way) for way in ways)),
        Section("By judge", _judges(result)),
        Section(
            f"By {result.by}",
            _parts("slices", result.slices, result),
            explanation="Each slice alone. Among many slices, a few will stand out by chance.",
        ),
        Section("Also seen", Items.if_any(_facts(result))),
        Section(
            "What each step assumes",
            Items.if_any(assumptions),
            explanation="No correction is free. A step is the honest rate only if its assumption "
            "holds.",
            in_depth=True,
        ),
        Section(
            "Length",
            _length(result),
            explanation="If a system wins only where it writes more, the judge may be paying for "
            "length. Longer answers can also be better: people's labels show how much.",
            in_depth=True,
        ),
        Section("When the order was swapped", swaps, explanation=SWAP_EXPLAINED, in_depth=True),
        Section("Steps left out", Items.if_any(left_out, tone="quiet")),
    ]
    return Layout(
        command="compare",
        kind="Comparison",
        subject=f"{result.system} against {result.baseline}",
        verdict=(_decision(result, result), DECISION_TONES[result.decision]),
        reason=_beyond_the_headline(result),
        figures=[] if result.means else _figures(result),
        lead=lead,
        sections=sections,
        methods=_methods(result),
        explained=[one.warning for one in result.left_out],
    )


def _capital(text: str) -> Text:
    first, *rest = Text(text).parts
    return Text(first[0].upper() + first[1:] if isinstance(first, str) else first, *rest)


def _beyond_the_headline(result: Comparison) -> str:
    """The headline holds the answer and the first doubt, and the charts hold the figures."""
    shown = f"wins more than {exact_percent(result.threshold)}"
    if result.ruling and result.ruling.in_scores:
        shown = f"scores better{' by human labels' if result.ruling.by_people else ''}"
    if result.max_drop is not None:
        shown = f"is at most {_units(result).size(result.max_drop)} worse"
    bar = f"It asks for clear evidence that {result.system} {shown}."
    looks = "These intervals hold however often you look."
    doubts = [doubt.sentence for doubt in result.doubts[1:]]
    return joined(["" if result.gate is None else bar, *doubts, looks if result.sequential else ""])


def _decision(part: Subcomparison | Comparison, result: Comparison) -> str:
    if result.max_drop is None or part.decision == "inconclusive":
        return decision_title(part.decision, result.threshold)
    return "within the limit" if part.decision == "better" else "past the limit"


def _shown(result: Comparison) -> list[Step]:
    """Scores have no order, so the step for both orders stands for the one as judged."""
    if result.design != "pointwise" or not result.steps:
        return list(result.steps)
    raw, start, *rest = result.steps
    return [replace(raw, decides=raw.decides or start.decides), *rest]


def _title(step: StepName, result: Comparison) -> str:
    """Where both orders were judged, "the judge's rate" is that of both, and not this one."""
    one_of_two = step == "as_judged" and result.design == "both_orders"
    return "One order" if one_of_two else STEPS[step].title


def _hardest(steps: Sequence[Step], result: Comparison) -> Step | None:
    """Of the steps that must all clear the bar, the one that is furthest from doing so."""
    deciding = [step for step in steps if step.decides]
    side = result.ruling.side if result.ruling else result.decision
    if side == "better":
        return min(deciding, key=lambda step: (step.ci or (0, 1))[0], default=None)
    if side == "worse":
        return max(deciding, key=lambda step: (step.ci or (0, 1))[1], default=None)
    return next(iter(deciding), None)


def _least_clear(gaps: Sequence[Estimate], result: Comparison) -> Estimate | None:
    """As `_hardest`, of differences in score. The judge's own comes first."""
    if not gaps or not result.grounds or not result.grounds.scoring:
        return None
    bar = result.grounds.scoring.scale.as_given(-(result.max_drop or 0))
    if (gaps[0].estimate or 0) > bar:
        return min(gaps, key=lambda gap: (gap.ci or (0, 0))[0])
    return max(gaps, key=lambda gap: (gap.ci or (0, 0))[1])


def _win_rates(name: str, title: str, lines: Sequence[ChartLine], bar: float) -> Chart:
    axis = axis_for(lines, "share", 0.45, 0.55, bar)
    chart = Chart(name=name, title=title, measure="wins", lines=lines, axis=axis)
    if bar == 0.5:
        return replace(chart, rule=(0.5, "50%: even"))
    return replace(chart, rule=(bar, f"{exact_percent(bar)} required"), second_rule=(0.5, "even"))


def _line(label: str, value: Estimate, unit: str = "share", *, decides: bool = False) -> ChartLine:
    return ChartLine(
        label=label,
        marks=marked(value),
        value=bare_number(value.estimate, unit),
        spread=interval(value.ci, unit),
        status="decides" if decides else "",
        tone="plain" if decides else "quiet",
        role="key" if decides else "row",
    )


def steps_chart(result: Comparison) -> Chart:
    steps = _shown(result)
    start = next((step for step in steps if step.name == "both_orders"), steps[0])
    lines, hardest = [], _hardest(steps, result)
    for step in steps:
        decides = step is hardest and result.max_drop is None
        change = (step.estimate or 0) - (start.estimate or 0)
        line = replace(
            _line(_title(step.name, result), step, decides=decides),
            aside="" if step is start and result.means else STEPS[step.name].gloss,
            beside=["" if step is start else bare_number(change, "points")],
            notes=[step.note] if step.note else [],
        )
        lines.append(replace(line, status="extrapolated") if step.extrapolated else line)
    widest = max(steps, key=lambda step: step.n)
    title = f"How often {result.system} beats {result.baseline}"
    return replace(
        _win_rates("steps", title, lines, result.threshold),
        aside=f"{size(widest, result.grounds)}, {wording.DESIGN[result.design]}",
        beside=["vs both orders" if start.name == "both_orders" else "vs raw"],
        caption=f"Dots are estimates and bars their {exact_percent(result.confidence)} intervals. "
        "Where a bar crosses a line, the true rate could be on either side.",
    )


def _units(result: Comparison) -> ScoreUnits:
    people = result.calibrated_difference is not None
    return ScoreUnits.of(result.grounds, people) if result.grounds else ScoreUnits(pass_fail=False)


def _score_charts(result: Comparison) -> list[Chart]:
    """Where people and the judge use two scales, the charts are in people's."""
    if not result.means or not result.score_difference or not result.grounds:
        return []
    people = result.calibrated_difference
    judge_passes = ScoreUnits.of(result.grounds).pass_fail
    one_scale = judge_passes == _units(result).pass_fail
    unit, gap = ("share", "points") if _units(result).pass_fail else ("mean", "score")
    means = []
    for name, mean in result.means.items():
        line = _line(name, mean, "share" if judge_passes else "mean")
        means.append(line if one_scale else replace(line, marks=[]))
        if by_people := mean.human_calibrated:
            label = f"by {count(mean.labels, 'human label')}"
            means.append(replace(_line(label, by_people, unit), role="part"))
    unlabelled = any(doubt.name == "no_labels" for doubt in result.doubts)
    decides = bool(result.ruling and result.ruling.in_scores) and not unlabelled
    judged, controlled, on = (
        result.score_difference,
        result.controlled_difference,
        result.grounds.on,
    )
    deciding = [judged] if on in (None, "as_judged", "both_orders") else []
    deciding += [controlled] if controlled and on not in ("as_judged", "self_corrected") else []
    hardest = _least_clear(deciding, result) if decides and not people else None
    is_styled = "style_controlled" in steps_of(result)
    steps = STEPS["as_judged"], STEPS["style_controlled" if is_styled else "length_controlled"]
    gaps = [
        _line(step.title, value, "points" if judge_passes else "score", decides=value is hardest)
        for step, value in zip(steps, (judged, controlled), strict=True)
        if value
    ]
    gaps = gaps if one_scale else [replace(line, marks=[]) for line in gaps]
    if people:
        decides = decides and result.grounds.on in (None, "human_calibrated")
        gaps.append(_line(STEPS["human_calibrated"].title, people, gap, decides=decides))
    return [
        Chart(
            name="means",
            title="Pass rate" if unit == "share" else "Mean score",
            aside=STEPS["as_judged"].where if people and len(means) == 2 else "",
            measure="passes" if unit == "share" else "mean",
            lines=means,
            axis=axis_for(means, unit),
        ),
        _differences("difference", gaps, result, size(result.score_difference, result.grounds)),
    ]


def _labels_saved(result: Comparison) -> list[Paragraph]:
    scoring = result.grounds.scoring if result.grounds else None
    said = labels_saved(scoring) if scoring else ""
    return [Paragraph(said, "quiet")] if said else []


def _differences(name: str, lines: Sequence[ChartLine], result: Comparison, aside: str) -> Chart:
    unit = "points" if _units(result).pass_fail else "score"
    even, limit = (0.0, "no difference"), None
    if result.max_drop is not None and result.grounds and result.grounds.scoring:
        limit = result.grounds.scoring.scale.as_given(-result.max_drop), "allowed drop"
    return Chart(
        name=name,
        title=f"The difference, {result.system} less {result.baseline}",
        aside=aside,
        measure=unit,
        lines=lines,
        axis=axis_for(lines, unit, 0, (limit or even)[0]),
        rule=limit or even,
        second_rule=even if limit else None,
    )


def _figures(result: Comparison) -> list[tuple[str, str]]:
    """The judge's rate, and the corrected one that decides."""
    hardest = _hardest(result.steps, result)
    if hardest is None or hardest is (start := style_range(steps_of(result))[0]):
        return []
    return [
        (number(start.estimate), "by the judge"),
        (number(hardest.estimate), STEPS[hardest.name].where + likely(hardest.ci, "share")),
    ]


def _facts(result: Comparison) -> list[Item]:
    unit = result.inputs[0].length_unit if result.inputs else "characters"
    means = [f"{name} {mean:,.0f}" for name, mean in result.mean_length.items() if known(mean)]
    facts = [f"Mean length in {unit}: {', '.join(means)}."] if means else []
    if result.flip_rate and known(result.flip_rate.estimate):
        facts.append(wording.flips_sentence(result.flip_rate))
    return [Item("", fact) for fact in facts]


def _length(result: Comparison) -> list[Block]:
    title = f"Win rate of {result.system}, where its response is…"
    buckets = [
        replace(bucket, label=bucket.label.removeprefix(f"{result.system} "))
        for bucket in result.by_length
    ]
    return [length_chart("length", title, buckets)] if buckets else []


def _swaps(result: Comparison) -> list[Block]:
    swap = result.swap
    return [swap_chart("swap", f"Outcomes of {count(swap.pairs, 'pair')}", swap)] if swap else []


def _judges(result: Comparison) -> list[Block]:
    blocks = _parts("judges", result.judges, result)
    if result.panel and result.panel.recused:
        names = listing(result.panel.recused)
        blocks.append(
            Paragraph(f"Left off the panel for sharing a maker with one of the systems: {names}.")
        )
    if result.panel and (worth := _votes_worth(result.panel)):
        judges = count(len(result.panel.judges), "judge")
        blocks.append(Paragraph(f"The panel of {judges} is {worth}."))
    return blocks


def _parts(name: str, parts: Sequence[Subcomparison], result: Comparison) -> list[Block]:
    """One figure for all of the parts, so that like stands beside like."""
    judged = [part for part in parts if steps_of(part)]
    if not judged:
        return []

    def line(part: Subcomparison, value: Estimate | None, unit: str, by_people: bool) -> ChartLine:
        own_labels = part.ruling and part.ruling.basis == "people" and not by_people
        title = slice_title(part.name, result.by if name == "slices" else None)
        drawn = _line(title, value or Estimate(), unit)
        drawn = replace(
            drawn, aside=count(value.n if value else 0, "answer" if result.unpaired else "pair")
        )
        if own_labels and name == "judges":  # People's decision says nothing of one judge.
            return drawn
        status = _decision(part, result) + (", by labels" if own_labels else "")
        return replace(drawn, status=status, tone=DECISION_TONES[part.decision])

    if result.means and result.threshold == 0.5:
        people = name == "slices" and all(part.calibrated_difference for part in judged)
        pass_fail = result.grounds and ScoreUnits.of(result.grounds, people).pass_fail
        lines = []
        for part in parts:
            gap = part.calibrated_difference if people else part.score_difference
            lines.append(line(part, gap, "points" if pass_fail else "score", people))
        where = STEPS["human_calibrated" if people else "as_judged"].where
        return [_differences(name, lines, result, where)]

    shown = _shared_step(judged, with_people=name == "slices")
    lines = []
    for part in parts:
        raw = part.steps[0] if part.steps else Estimate()
        step = next((step for step in part.steps if step.name == shown), None)
        one = line(part, step, "share", shown == "human_calibrated")
        marks = [*one.marks, *marked(raw, "ring")]
        lines.append(replace(one, marks=marks, beside=[number(raw.estimate)]))
    chart = _win_rates(name, f"Win rate of {result.system}", lines, result.threshold)
    where = STEPS["as_judged" if shown == "both_orders" and result.means else shown].where
    chart = replace(chart, legend=[("dot", "corrected"), ("ring", "raw")])
    return [replace(chart, aside=where, beside=["raw"])]


def _shared_step(parts: Sequence[Subcomparison], *, with_people: bool) -> StepName:
    """The most corrected step that is sound in every part. People would make all judges alike."""

    def is_sound(step: Step) -> bool:
        if step.name == "human_calibrated":
            return with_people and step.decides
        return not step.extrapolated

    sound = [{step.name for step in part.steps if is_sound(step)} for part in parts]
    shared = (name for name in _MOST_CORRECTED_FIRST if all(name in own for own in sound))
    return next(shared, "both_orders")


def _methods(result: Comparison) -> list[Item]:
    name = result.judge if wording.is_named(result.judge) else "Not named"
    methods = [
        Item("Judge", f"{name}; {wording.DESIGN[result.design]}."),
        Item(
            "Win rate",
            "A tie is half a win. Judged in both orders, a response wins when the two agree on it, "
            "and the pair is otherwise a tie. Equal length and style are read from a logistic "
            "regression; human labels are joined with the judge's verdicts by PPI++.",
        ),
    ]
    if result.unpaired:
        methods[1] = Item(
            "Difference",
            "Each system's mean is on its own items, and by its own human labels where it has "
            "enough. Equal length and style are read from a linear regression.",
        )
    if result.failure_bounds:
        low, high = map(number, result.failure_bounds)
        bounds = f"Had all been losses, the win rate would be {low}; all wins, {high}."
        methods.append(Item("Failed calls", bounds))
    return methods


def _votes_worth(panel: PanelVote) -> str:
    """Empty if unknown. Without people's labels, the figure is only a lower bound."""
    if not known(panel.independent_votes) or len(panel.judges) < 2:
        return ""
    how = "about" if panel.correlation_of == "errors" else "at least"
    return f"worth {how} {panel.independent_votes:.1f} independent votes"
