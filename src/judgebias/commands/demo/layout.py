"""What `demo` prints: an audit, then the comparison beside the planted truth."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from judgebias.commands.audit.layout import audit_layout
from judgebias.commands.compare.layout import steps_chart
from judgebias.commands.demo.result import Demo
from judgebias.model.numbers import number, with_interval
from judgebias.model.text import Code, Command, Text, fill, listing_of
from judgebias.report.document import ChartLine, Item, Items, Mark, Paragraph
from judgebias.report.screen import Flat, Heading, Headline, flattened, screen


def demo_screen(demo: Demo) -> Iterator[Flat]:
    comparison = demo.comparison
    raw, *_ = comparison.steps
    yield Headline("A simulated A/B test: the answers, the judge and the human labels are made up.")
    yield Paragraph(
        f"A support bot answered {raw.items:,} questions with an old and a new prompt, and a judge "
        f"says that the new prompt wins {number(raw.estimate)}. But we planted three biases in "
        "that judge: for the first answer, for length and for formatting. Can judgebias find "
        "them, and the true win rate? (Tone is a decoy: the sure answers really are better.)"
    )
    yield Paragraph(f"$ {demo.audit_command}", wrap=False)
    yield from screen(demo.audit, audit_layout(demo.audit))

    yield Paragraph(f"$ {demo.compare_command}", wrap=False)
    yield Headline(comparison.headline)
    steps = steps_chart(comparison)
    truth = ChartLine(
        label="Planted truth", marks=[Mark(demo.truth)], value=number(demo.truth), tone="good"
    )
    yield from flattened([replace(steps, lines=[*steps.lines, truth])], comparison.confidence)

    yield Heading("Files")
    yield Items(
        [
            Item(str(demo.verdicts), "a verdict table to copy for your own judge"),
            Item(str(demo.labels), "the simulated human labels"),
            Item(f"{demo.pairs}, {demo.judge.name}", _to_try("run", "probe", "improve")),
            Item(str(demo.grades), _to_try("validate", "estimate")),
            Item(str(demo.releases), _to_follow(demo.releases, over="release")),
            Item(str(demo.traces), _to_follow(demo.traces, over="timestamp", every="week")),
            Item(str(demo.report), "the report; open it in a browser"),
            *(Item(str(path), "your changed file, kept") for path in demo.kept),
        ]
    )
    deciding = [step for step in comparison.steps if step.decides] or comparison.steps
    yield Headline(
        f"The judge said {number(raw.estimate)}. Corrected: {with_interval(deciding[-1])}. "
        f"Planted truth: {number(demo.truth)}."
    )


def _to_try(*commands: str) -> Text:
    return fill("to try {}", listing_of([Text(Code(name)) for name in commands]))


def _to_follow(folder: Path, **options: str) -> Text:
    return fill("to try {}", Command("trend", (str(folder),)).given(**options))
