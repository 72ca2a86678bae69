"""What every result shows around its own layout: the gate, the warnings and what was read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from judgebias.model.notices import OF_LABELS
from judgebias.model.phrases import MY_JUDGE, count, listing
from judgebias.model.results import OTHER_JUDGES, OTHER_SYSTEMS, Exit, Input, Result
from judgebias.model.text import Headed, Option, fill, joined
from judgebias.report.document import Item, Layout, Paragraph, Tone
from judgebias.report.gates import question
from judgebias.report.wording import YOUR_JUDGE, reasons_left_out

_MOST_DOUBTS = 3
_LARGE_SHARE = 0.1  # So many calls left out can change the answer, so that is said above it.
_GATES: dict[Exit, tuple[str, Tone]] = {
    Exit.PASSED: ("Gate passed", "good"),
    Exit.FAILED: ("Gate failed", "bad"),
    Exit.INCONCLUSIVE: ("Gate inconclusive", "doubtful"),
    Exit.BAD_INPUT: ("Not completed", "bad"),
}


def reasons(result: Result, layout: Layout) -> list[Paragraph]:
    """For the page, where they may stand far from the headline."""
    return [*gate(result, layout), *step(layout, "For the next step:")]


def step(layout: Layout, opening: str = "") -> list[Paragraph]:
    if layout.step is None:
        return []
    is_stand_in = Option("judge", MY_JUDGE) in layout.step.options
    return [Paragraph(joined([opening, layout.step, YOUR_JUDGE if is_stand_in else ""]))]


def gate(result: Result, layout: Layout) -> list[Paragraph]:
    if result.gate is None:
        return [Paragraph(layout.reason)] if layout.reason else []
    title, tone = _GATES[result.gate.exit]
    if question(result.gate) is not None:
        title, tone = "Gate undecided", "doubtful"
    said = joined([layout.reason, result.gate.obstacle]) if layout.reason else result.gate.reason
    status = "" if result.gate.passed else f" (exit status {result.gate.exit:d})"
    return [Paragraph(Headed(f"{title}{status}.", said), tone)]


def notes(result: Result) -> list[Paragraph]:
    """What was inferred or doubted of the files, which the reader must see before any figure."""
    said = dict.fromkeys(note for read in result.inputs for note in read.notes)
    doubts = (Paragraph(text, "doubtful") for text in (*_doubts(result), *_unused_calls(result)))
    return [*(Paragraph(note, "quiet") for note in said), *doubts]


def _unused_calls(result: Result) -> Iterator[str]:
    """If a large share of those that were asked about is in no figure."""
    lost = {
        reason: size
        for reason, size in result.calls.excluded.items()
        if reason not in (OTHER_JUDGES, OTHER_SYSTEMS)
    }
    size, used = sum(lost.values()), result.calls.used
    if used and size >= _LARGE_SHARE * (size + used):
        share = f"{size:,} of {size + used:,} judge calls ({size / (size + used):.0%})"
        yield fill("These figures leave out {}: {}.", share, reasons_left_out(lost))


def _doubts(result: Result) -> list[str]:
    """Of the files and the labels, unless the headline or the gate says them."""
    every = [doubt for read in result.inputs for doubt in read.doubts]
    every += [one for one in result.notices if one.code in OF_LABELS]
    new = (text for text in every if text in result.warnings and not _is_on_top(text, result))
    return _once_for_all_files(dict.fromkeys(new), result)[:_MOST_DOUBTS]


def _once_for_all_files(texts: Iterable[str], result: Result) -> list[str]:
    """The same thing said of several files is said of the first."""
    files = {name for read in result.inputs for name in read.sources}
    alike: dict[str, list[str]] = {}
    for text in texts:
        file, _, rest = text.partition(": ")
        alike.setdefault(rest if file in files else text, []).append(text)
    return [
        joined([first, f"So it is in {count(len(more), 'more file')}."]) if more else first
        for first, *more in alike.values()
    ]


def _is_on_top(text: str, result: Result) -> bool:
    return text == result.headline or (result.gate is not None and text in result.gate.obstacle)


def warnings(result: Result, layout: Layout) -> list[str]:
    new = (text for text in result.warnings if not _is_on_top(text, result))
    on_top = _doubts(result)
    said = _once_for_all_files((text for text in new if text not in layout.explained), result)
    return [text for text in said if text not in on_top]


def sources(result: Result) -> list[Item]:
    """Files and metrics that were read alike share a line."""
    alike: dict[str, list[Input]] = {}
    for source in result.inputs:
        any_metric = [""] if source.metric else []
        alike.setdefault(_understood(source, any_metric), []).append(source)
    return [
        Item(
            listing(dict.fromkeys(name for one in group for name in one.sources), most=3),
            _understood(group[0], [*dict.fromkeys(one.metric for one in group if one.metric)]),
        )
        for group in alike.values()
    ]


def _understood(source: Input, metrics: list[str]) -> str:
    facts = [] if source.format == "table" else [f"{source.format} format"]
    if metrics:
        facts.append(f"{'metrics' if len(metrics) > 1 else 'metric'} {listing(metrics)}")
    if source.format == "table":  # any other format's columns are of our own making
        columns = source.columns.items()
        if same := [role for role, name in columns if role == name]:
            facts.append("columns " + ", ".join(same))
        called = dict.fromkeys(("score", "verdict"), "people's label") if source.is_peoples else {}
        if mapped := [f"{name} as {called.get(r, r)}" for r, name in columns if r != name]:
            facts.append(", ".join(mapped))
        if source.unused:
            facts.append(f"not used: {listing(source.unused)}")
    facts.append(f"length in {source.length_unit}")
    return "; ".join(facts) + "."
