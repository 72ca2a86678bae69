"""What `overview` shows: one screen, and one page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from judgebias.commands.overview.result import OpenQuestion, Overview
from judgebias.commands.overview.words import without_step
from judgebias.model.notices import Notice
from judgebias.model.phrases import count, listing
from judgebias.model.reading import KEYWORDS
from judgebias.model.text import ALL_FIGURES, Blank, Option, Text, fill
from judgebias.model.unsure import SeenColumn
from judgebias.report import frame
from judgebias.report.document import (
    Block,
    Chart,
    Grid,
    GridColumn,
    GridRow,
    Item,
    Items,
    Layout,
    Paragraph,
    Section,
)
from judgebias.report.screen import Flat, Heading, Headline

_ON_SCREEN = 12
_MOST_WARNINGS = 2
_MOST_QUESTIONS = 3
_MOST_OFFERS = 3
_LONG_OPTIONS = 60  # In characters: three options or so.
_NO_ROLE = {None: "not used", "option": "ignored"}
_MOVED = "Has it changed over time?"
_BETTER = "Which system is better?"
_TRUST = "Can I trust the judge?"


def overview_screen(result: Overview) -> list[Flat]:
    shown: list[Flat] = [Headline(result.headline), *with_roles(result.columns)]
    if result.answers and any(one.known_by not in ("format", None) for one in result.columns):
        mend = Option("column", {"ROLE": "NAME"})
        shown.append(Paragraph(fill("If a role is wrong, {} sets it.", mend), "quiet"))
    asked = {question.question for question in result.questions[:_MOST_QUESTIONS]}
    shown += [note for note in frame.notes(result) if note.text not in asked]
    if result.comparing:
        shown += [Heading(_BETTER), Paragraph(_on_other_items(result))]
    for answer in result.answers:
        said = Text(without_step(answer.headline), " ", answer.call)
        shown += [Heading(answer.question), Paragraph(said)]
    if result.labelling:
        shown += [Heading(_TRUST), _without_labels(result)]
    if result.following:
        shown += [Heading(_MOVED), Paragraph(_over_time(result))]
    if warnings := _warnings(result):
        shown += [Heading("Warnings"), Items(warnings)]
    if result.questions:
        shown += [Heading(_questions_title(result)), *_questions(result.questions)]
    if _has_long_commands(result):
        save, use = (Option(name, Blank("FILE.toml")) for name in ("save_reading", "reading"))
        said = fill("Add {} once, and {} can then stand for the reading options.", save, use)
        shown.append(Paragraph(said, "quiet"))
    return shown


def overview_layout(result: Overview) -> Layout:
    first = result.answers[0].layout if result.answers else Layout()
    summary = [Item(one.question, without_step(one.headline)) for one in result.answers]
    if result.comparing:
        summary.insert(0, Item(_BETTER, _on_other_items(result)))
    if result.labelling:
        summary.append(Item(_TRUST, _without_labels(result).text))
    if result.following:
        summary.append(Item(_MOVED, _over_time(result)))
    sections = [
        Section(
            answer.question,
            [
                *_in_figures(answer.layout),
                Paragraph(fill("For the detail: {}", answer.call), "quiet"),
            ],
        )
        for answer in result.answers
    ]
    return Layout(
        command="overview",
        kind="Overview",
        subject=listing(result.sources, 3) or "the data",
        figures=first.figures,
        lead=Items.if_any(summary),
        sections=[
            Section(_questions_title(result), [*_questions(result.questions)]),
            *sections,
            Section("What the file holds", [*with_roles(result.columns, len(result.columns))]),
        ],
    )


def _in_figures(layout: Layout) -> list[Block]:
    """Another command's first screen, without its prose."""
    return [block for block in layout.lead if isinstance(block, Chart | Grid)]


def with_roles(columns: Sequence[SeenColumn], most: int = _ON_SCREEN) -> Iterator[Grid | Paragraph]:
    """In the file's order. Those without a role are the first to give up their line."""
    kept = sorted(columns, key=lambda one: one.role is None)[:most]
    rows = [
        GridRow([one.name, one.role or _NO_ROLE[one.known_by], one.example])
        for one in columns
        if one in kept
    ]
    if rows:
        yield Grid([GridColumn("column"), GridColumn("role"), GridColumn("example")], rows)
    if rest := [one.name for one in columns if one not in kept]:
        said = fill("{} lists {} more: {}.", ALL_FIGURES, len(rest), listing(rest, 6))
        yield Paragraph(said, "quiet")


def _without_labels(result: Overview) -> Paragraph:
    said = "Only human labels can show that. This draws a sample for people to label: {}"
    return Paragraph(fill(said, result.labelling))


def _on_other_items(result: Overview) -> str:
    said = (
        "No item has an answer from both systems."
        if len(result.systems) == 2
        else "The file seems to hold two systems, and no item that both answered."
    )
    condition = "If each item went to one of them at random, as in a live A/B test"
    return fill("{} {}, this compares them: {}", said, condition, result.comparing)


def _has_long_commands(result: Overview) -> bool:
    offered = (offer.call for question in result.questions for offer in question.choices)
    calls = (*(answer.call for answer in result.answers), *offered)
    sizes = (
        sum(len(one.written("shell")) for one in call.options if one.keyword in KEYWORDS)
        for call in calls
    )
    return not result.is_saved and any(size > _LONG_OPTIONS for size in sizes)


def _over_time(result: Overview) -> str:
    return fill("This shows the periods in order, and says what moved when: {}", result.following)


def _warnings(result: Overview) -> list[Item]:
    """Those that could overturn an answer come first."""
    asked = {question.question for question in result.questions}
    every = [text for text in frame.warnings(result, Layout()) if text not in asked]
    every.sort(key=lambda text: not (isinstance(text, Notice) and text.code != "remark"))
    most = _MOST_WARNINGS if result.answers else len(every)
    items = [Item("", text) for text in every[:most]]
    if rest := len(every[most:]):
        items.append(Item("", f"The commands above give {count(rest, 'more warning')}."))
    return items


def _questions_title(result: Overview) -> str:
    return "Open questions" if result.questions[1:] else "Open question"


def _questions(questions: Sequence[OpenQuestion]) -> Iterator[Paragraph | Items]:
    for one in questions[:_MOST_QUESTIONS]:
        offers = one.choices if one.needed else one.choices[:_MOST_OFFERS]
        yield Paragraph(one.question, "doubtful")
        if offers:
            yield Items([Item("", Text(o.condition, ": ", o.call)) for o in offers])
    if rest := len(questions[_MOST_QUESTIONS:]):
        yield Paragraph(fill("{} lists {}.", ALL_FIGURES, count(rest, "more question")), "quiet")
