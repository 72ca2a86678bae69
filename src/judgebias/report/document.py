"""A result's layout: the one description that the terminal, Markdown and HTML all draw.

Every string is plain text, or a `Text` whose code and commands are set apart. What is marked
`in_depth`, a `Folded` block and an `Evidence` block are for the page alone, which has room.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from judgebias.model.text import Command, commands_in

Tone = Literal["plain", "quiet", "good", "doubtful", "bad"]
Key = Literal["main", "faint", "shaded", "open", "rule"]
"""What the legend of a timeline explains."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"
    wrap: bool = True
    """False keeps the text exactly as it is, line by line."""


@dataclass(frozen=True)
class Item:
    label: str
    text: str
    remark: str = ""
    """Small print after the text."""


@dataclass(frozen=True)
class Items:
    items: Sequence[Item]
    numbered: bool = False
    tone: Tone = "plain"
    on_page: bool = True
    """False for a summary of what the page shows in full."""

    @classmethod
    def if_any(
        cls, items: Iterable[Item], numbered: bool = False, tone: Tone = "plain"
    ) -> list[Block]:
        """One block, or none, so that a section without items is left out."""
        listed = list(items)
        return [cls(listed, numbered, tone)] if listed else []


class Figure(NamedTuple):
    """A cell that holds an estimate and its interval."""

    value: str
    spread: str


@dataclass(frozen=True)
class IntervalBar:
    """An interval on the scale from `low` to `high`, against a line."""

    estimate: float
    ci: tuple[float, float] | None
    line: float | None
    low: float
    high: float
    second_line: float | None = None


@dataclass(frozen=True)
class GridColumn:
    title: str
    kind: Literal["text", "number", "bar", "status"] = "text"
    """Bars are for `screen` to make: a layout that wants them gives a Chart."""
    in_depth: bool = False


@dataclass(frozen=True)
class GridRow:
    cells: Sequence[str | Figure | IntervalBar]
    tone: Tone = "plain"
    """Colours the bar and the status."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Grid:
    columns: Sequence[GridColumn]
    rows: Sequence[GridRow]
    bar_key: str = ""
    """Explains the bars, so a renderer without them leaves it out."""


@dataclass(frozen=True)
class Mark:
    at: float
    ci: tuple[float, float] | None = None
    shape: Literal["dot", "ring", "bar"] = "dot"
    """A ring is what the dot is held against. Shapes, not colours, tell the two apart."""


@dataclass(frozen=True, kw_only=True)
class ChartLine:
    label: str
    marks: Sequence[Mark] = ()
    aside: str = ""
    """Small print beside the label, for which only the page has room."""
    value: str = ""
    spread: str = ""
    beside: Sequence[str] = ()
    """A figure, or "", for each of the chart's `beside`."""
    notes: Sequence[str] = ()
    status: str = ""
    tone: Tone = "plain"
    role: Literal["row", "key", "part", "heading"] = "row"
    """A key line is stressed, a part belongs to the line above, a heading has no marks."""


@dataclass(frozen=True)
class Axis:
    ticks: Sequence[tuple[float, str]]

    @property
    def low(self) -> float:
        return self.ticks[0][0]

    @property
    def high(self) -> float:
        return self.ticks[-1][0]

    def percent(self, value: float) -> float:
        """How far along the axis a value lies."""
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 1)


@dataclass(frozen=True, kw_only=True)
class Chart:
    """Labelled rows of intervals on a shared axis."""

    name: str
    """The chart's key among a result's figures."""
    title: str
    aside: str = ""
    lines: Sequence[ChartLine]
    axis: Axis
    measure: str = ""
    """What the values are, in a word."""
    beside: Sequence[str] = ()
    """The titles of any further figures of each line."""
    rule: tuple[float, str] | None = None
    """Where the reference line stands, and its label."""
    second_rule: tuple[float, str] | None = None
    """A fainter line, dotted."""
    band: float = 0
    """The half width of the shaded band around the rule."""
    legend: Sequence[tuple[str, str]] = ()
    """A shape or "band", and what it means."""
    caption: str = ""
    key: Sequence[tuple[str, Tone, str]] = ()
    """Each status, its tone and what it means."""
    in_depth: bool = False
    small: bool = False
    """Whether it is one of several alike, to be set side by side."""


@dataclass(frozen=True)
class Folded:
    """Detail that stays shut until it is asked for."""

    title: str
    block: Grid | Items


@dataclass(frozen=True)
class Panel:
    """One axis of a timeline. Each line has a mark or None for every period, or is empty."""

    axis: Axis
    main: Sequence[Mark | None] = ()
    faint: Sequence[Mark | None] = ()
    """Drawn without its intervals."""
    rule: float | None = None
    title: str = ""


@dataclass(frozen=True)
class Event:
    at: int
    sign: Literal["▼", "▲", "◆"]
    tone: Tone
    text: str
    """Without one, only the sign is drawn."""


@dataclass(frozen=True, kw_only=True)
class Timeline:
    """Figures over periods, from left to right."""

    name: str
    """The chart's key among a result's figures."""
    title: str
    aside: str = ""
    periods: Sequence[str]
    panels: Sequence[Panel]
    events: Sequence[Event] = ()
    shaded: Sequence[int] = ()
    open: Sequence[int] = ()
    legend: Sequence[tuple[Key, str]]
    table: Grid | Folded
    """Every period, for the page."""
    brief: Grid
    """What the terminal and Markdown show in place of the chart."""


@dataclass(frozen=True)
class Passage:
    """A user's text. The page marks how it differs from `before`, or else the `marked` ranges."""

    text: str
    before: str | None = None
    marked: Sequence[tuple[int, int]] = ()


@dataclass(frozen=True)
class Judgment:
    caption: str
    verdict: str
    reasoning: str = ""


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    """An example that the reader can check. A report without examples drops every one."""

    title: str
    prompt: Passage
    context: Sequence[tuple[str, Passage]] = ()
    """What else the judge saw, such as a reference, at full width."""
    responses: Sequence[tuple[str, Passage]]
    opinions: Sequence[Judgment]
    note: str = ""


Block = Chart | Timeline | Paragraph | Items | Grid | Folded | Exhibit


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    """A section without any is left out."""
    aside: str = ""
    """A few words beside the title."""
    explanation: str = ""
    """How to read the section, for the page."""
    in_depth: bool = False


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What is particular to one kind of result. Its headline, gate and warnings need no place."""

    command: str = ""
    kind: str = "Result"
    subject: str = ""
    verdict: tuple[str, Tone] | None = None
    reason: str = ""
    """Stands under the headline, in place of the gate's own reason."""
    step: Command | None = None
    """The whole command for the headline's next step, where no block gives it."""
    figures: Sequence[tuple[str, str]] = ()
    """For the page: the numbers to remember, before and after, each with its caption."""
    lead: Sequence[Block] = ()
    """The first screen, under the headline."""
    sections: Sequence[Section] = ()
    methods: Sequence[Item] = ()
    """For the foot of the page."""
    explained: Sequence[str] = ()
    """Those of the result's warnings that a section already gives."""

    def commands(self) -> Iterator[Command]:
        """Those that every view of it shows."""
        shown = (block for one in self.sections if not one.in_depth for block in one.blocks)
        for block in (*self.lead, *shown):
            if isinstance(block, Paragraph | Items):
                for one in block.items if isinstance(block, Items) else [block]:
                    yield from commands_in(one.text)

    def charts(self) -> Iterator[Chart | Timeline]:
        blocks = [*self.lead, *(block for section in self.sections for block in section.blocks)]
        return (block for block in blocks if isinstance(block, Chart | Timeline))
