"""The draw as a sheet, for people who label in a spreadsheet."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from judgebias.commands.label.notices import texts_continued
from judgebias.commands.label.words import how_to_fill
from judgebias.model import stored
from judgebias.model.notices import Notice
from judgebias.model.survey import Survey
from judgebias.model.votes import GRADE_COLUMNS, PAIR_COLUMNS, BlindText, BlindUnit
from judgebias.read.names import squeezed
from judgebias.report.html.labelling import rubric_of
from judgebias.workflow.destination import save
from judgebias.write.tables import encoded

SUFFIXES = (".csv", ".tsv")

_CELL = 32_000
"""Excel cuts a cell at 32,767 UTF-16 units."""
_OURS = ("row", "prompt", "text", "left_text", "right_text", "instructions")
_SPEAKERS = {"system": "System prompt", "user": "User", "assistant": "Assistant"}
_REWRITTEN = re.compile(r"0\d+|\d{12,}|\d+[eE][-+]?\d+|\d+(?:[-/:]\d+)+|\d+\.\d+\.\d+|\d+\.\d*0")
"""A spreadsheet would show 1/2 as a date and 007 as 7, and the rater would grade that."""


def save_sheet(path: Path, survey: Survey) -> list[Notice]:
    passages = (one for unit in survey.units for part in (unit.shared, *unit.sides) for one in part)
    shown = list(dict.fromkeys(one.title for one in passages if one.kind == "column"))
    texts = [_texts(unit, survey, shown) for unit in survey.units]
    widths = {name: max(len(_pieces(row[name])) for row in texts) for name in texts[0]}
    first = ["criterion"] if any(one.name for one in survey.criteria) else []
    first += ["grade", "scale", "rater"] if survey.criteria else ["better", "rater"]
    rows: list[dict[str, str]] = []
    for place, read in enumerate(texts):
        for step in survey.steps(place):
            cells = survey.row(step)
            row = {"row": str(len(rows) + 1), **dict(_spread(read, widths))}
            row |= {name: cells[name] for name in first}
            row["instructions"] = "" if rows else _pieces(_instructions(survey))[0]
            rows.append(row | cells)
    # Without the mark, Excel takes the file for the system's own encoding.
    save(path, "sheet", codecs.BOM_UTF8 + encoded(rows, (), path.suffix.lower()))
    more = sum(widths.values()) - len(widths)
    return [texts_continued(more)] if more else []


def _instructions(survey: Survey) -> str:
    notes = []
    for one in survey.criteria:
        if "pass" not in one.grades:
            best = one.grades[0 if one.lower_is_better else -1]
            meant = "".join(f" {grade} means {word}." for grade, word in one.words.items())
            notes.append(
                f"The best grade{f' for {one.name}' if one.name else ''} is {best}.{meant}"
            )
    return " ".join([how_to_fill(survey), *notes]) + f"\n\n{rubric_of(survey)}"


def _texts(unit: BlindUnit, survey: Survey, shown: Sequence[str]) -> dict[str, str]:
    """What the page would show, by column."""
    texts = {"prompt": _readable([one for one in unit.shared if one.kind != "column"], "user")}
    taken = {*_OURS, *survey.columns, *GRADE_COLUMNS, *PAIR_COLUMNS, stored.SEAL, stored.ESCAPED}
    sides = ("text",) if survey.criteria else ("left_text", "right_text")
    for name in shown:
        cells = [
            next((one.text for one in part if (one.kind, one.title) == ("column", name)), "")
            for part in (unit.shared, *unit.sides)
        ]
        apart = f"Left:\n{cells[1]}\n\nRight:\n{cells[-1]}" if len(sides) == 2 else cells[1]
        is_taken = squeezed(name) in map(squeezed, taken)
        texts[f"shown_{name}" if is_taken else name] = apart if any(cells[1:]) else cells[0]
    for name, side in zip(sides, unit.sides, strict=True):
        texts[name] = _readable([one for one in side if one.kind != "column"], "assistant")
    return texts


def _readable(passages: Sequence[BlindText], usual: str) -> str:
    if [one.title for one in passages] == [usual]:
        return passages[0].text
    partly = any(one.kind == "answer" for one in passages)
    return "\n\n".join(
        f"[{_SPEAKERS.get(one.title, one.title)}"
        f"{', judge this' if partly and one.kind == 'judged' else ''}]\n{one.text}"
        for one in passages
    )


def _spread(texts: dict[str, str], widths: dict[str, int]) -> Iterator[tuple[str, str]]:
    for name, text in texts.items():
        pieces = _pieces(f"'{text}" if _REWRITTEN.fullmatch(text.strip()) else text)
        for at in range(widths[name]):
            yield f"{name} (part {at + 1})" if at else name, "".join(pieces[at : at + 1])


def _pieces(text: str) -> list[str]:
    size = _CELL if max(text, default="") <= "\uffff" else _CELL // 2
    return [text[at : at + size] for at in range(0, len(text), size)] or [""]
