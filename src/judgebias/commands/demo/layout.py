"""What `demo` prints: a biased win rate, its correction and the planted truth."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from judgebias.commands.compare.layout import steps_chart
from judgebias.commands.demo.result import Demo
from judgebias.model.numbers import number, with_interval
from judgebias.model.text import Headed, fill
from judgebias.report.document import ChartLine, Mark, Paragraph
from judgebias.report.screen import Flat, Headline, flattened

_STORY = {
    "as_judged": "The judge's raw verdicts, with the new prompt's answer shown first.",
    "both_orders": "Without its liking for the first answer.",
    "style_controlled": "Without its liking for length and formatting too.",
    "human_calibrated": "Corrected by people's votes on a random part of the pairs.",
}
"""The steps that are shown, with what each does."""


def demo_screen(demo: Demo) -> Iterator[Flat]:
    comparison = demo.comparison
    raw, *_, by_people = comparison.steps
    yield Paragraph(
        "This A/B test is simulated: the answers, the judge and the human labels are made up. A "
        f"support bot answered {raw.items:,} questions with an old and a new prompt. We made its "
        "judge favour the first answer, length and formatting."
    )
    chart = steps_chart(comparison)
    lines = [
        replace(line, notes=[gloss], beside=[], status="")
        for step, line in zip(comparison.steps, chart.lines, strict=True)
        if (gloss := _STORY.get(step.name))
    ]
    truth = ChartLine(
        label="Planted truth", marks=[Mark(demo.truth)], value=number(demo.truth), tone="good"
    )
    story = replace(chart, lines=[*lines, truth], aside="", beside=[])
    yield from flattened([story], comparison.confidence)
    yield Headline(
        Headed(
            f"Most of the new prompt's lead was bias: the judge said {number(raw.estimate)}, and "
            f"corrected it is {with_interval(by_people)}.",
            f"The planted truth is {number(demo.truth)}, a lead too small for this test to prove.",
        )
    )
    yield Paragraph(f"The full report, {demo.report}, is the result of:")
    yield Paragraph(f"$ {demo.compare_command}", wrap=False)
    yield Paragraph(
        f"Beside it are example files for every command. See {demo.verdicts.name} for a judge of "
        f"pairs, and {demo.grades.name} for one that grades single answers."
    )
    for path in demo.kept:
        yield Paragraph(f"A file that was in the way is kept as {path}.")
    yield Paragraph(fill("Next, run `judgebias FILE` on your own judge's results."))
