"""The votes that a labelling page saves, as they come back from a rater or a spreadsheet."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import cast, get_args
from unicodedata import normalize

from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.model.reading import ReadSettings
from judgebias.model.votes import (
    AT_THE_END,
    DRAW_COLUMNS,
    GRADE_COLUMNS,
    LEFT_SHARE,
    PAIR_COLUMNS,
    PASS_FAIL,
    PASS_OR_FAIL,
    UNDONE,
    VOTES_MARKER,
    VOTES_VERSION,
    WHEN_DECIDED,
    Draw,
    DrawKind,
    Stratum,
    Vote,
    Votes,
)
from judgebias.read.layout.roles import find
from judgebias.read.names import squeezed
from judgebias.read.open.files import SourceFile
from judgebias.read.open.scan import workspace
from judgebias.read.open.tables import scan_table
from judgebias.read.quoting import quoted
from judgebias.read.records import text_rows
from judgebias.read.votes.times import read_time

_KEY = re.compile(r"k[0-9a-f]{16}")
_NUMBER = r"-?\d+(?:[.,]\d+)?(?:e[-+]\d+)?"
_SCALE = re.compile(r"({0}) to ({0})".format(_NUMBER.replace("[.,]", r"\.")))
_STOP = re.compile(rf"{AT_THE_END}|{WHEN_DECIDED}([1-9]\d{{0,8}})")
_SAVE_AGAIN = "Save the votes again from the labelling page."


def read_votes(path: Path) -> Votes | None:
    """None unless the file is one of votes. A row whose vote was cleared counts as not voted."""
    if not _is_marked(path):
        return None
    rows = enumerate(text_rows(path), 1)
    votes = (_vote(row, printable(path), number) for number, row in rows)
    if found := tuple(filter(None, votes)):
        return found
    raise InputError(f"{printable(path)} holds no votes. {_SAVE_AGAIN}")


def _is_marked(path: Path) -> bool:
    file = SourceFile(printable(path), path)
    try:
        with workspace(file.name) as space:
            return find(scan_table(space, file, ReadSettings()), VOTES_MARKER) is not None
    except InputError:  # whoever reads it next, with the user's options, says what is wrong
        return False


def _vote(row: Mapping[str, str], file: str, number: int) -> Vote | None:
    def spoilt(fault: str, remedy: str = _SAVE_AGAIN) -> InputError:
        return InputError(f"{file}, row {number}: {fault}. {remedy}")

    given = {squeezed(name): normalize("NFC", text).strip() for name, text in row.items()}
    version = given.get(squeezed(VOTES_MARKER), "").removesuffix(".0")
    if not (version.isdecimal() and 1 <= int(version) <= VOTES_VERSION):
        newer = version.isdecimal() and int(version) > VOTES_VERSION
        raise spoilt(
            f"the votes are in format {quoted(version)}; this judgebias reads formats up to "
            f"{VOTES_VERSION}",
            "Upgrade judgebias." if newer else _SAVE_AGAIN,
        )
    single = "grade" in given or "response" in given
    drawn = DRAW_COLUMNS if int(version) >= 3 else DRAW_COLUMNS[:3] if single else ()
    names = (*(GRADE_COLUMNS if single else PAIR_COLUMNS), *drawn)
    if missing := [name for name in names if squeezed(name) not in given]:
        raise spoilt(f"the votes lack the column {missing[0]!r}")
    cell = {name: given[squeezed(name)] for name in names}
    sides = ("response",) if single else ("left", "right")
    for side in sides:
        if not _KEY.fullmatch(cell[side]):
            raise spoilt(f"{quoted(cell[side])} in {side!r} is not a key")

    typed = cell["grade" if single else "better"]
    if not (vote := typed.lower()):
        return None
    scale = " ".join(cell.get("scale", "").removeprefix("'").split())
    value: float | None
    if ends := _SCALE.fullmatch(scale):
        grade = float(vote.replace(",", ".")) if re.fullmatch(_NUMBER, vote) else math.nan
        value = grade if float(ends[1]) <= grade <= float(ends[2]) else None
        valid = f"a number from {scale}"
    elif single and scale != PASS_OR_FAIL:
        raise spoilt(f"{quoted(scale)} is not a scale")
    else:
        words = PASS_FAIL if single else LEFT_SHARE
        value, valid = words.get(vote), " or ".join(words)
    if value is None and vote != UNDONE:
        raise spoilt(f"{quoted(typed)} is not a vote", f"Write {valid}.")

    keys, draw, stratum = tuple(cell[side] for side in sides), Draw(), None
    if drawn:
        seed = cell["seed"].removesuffix(".0")
        if cell["chosen"] not in get_args(DrawKind) or not re.fullmatch(r"-?\d{1,15}", seed):
            raise spoilt("'chosen' or 'seed' has been changed")
        if not (stop := _STOP.fullmatch(cell.get("stop", AT_THE_END))):
            raise spoilt("'stop' has been changed")
        budget = int(stop[1]) if stop[1] else None
        draw = Draw(cast(DrawKind, cell["chosen"]), cell["chosen_by"], int(seed), budget)
    if "chance" in cell and not (stratum := Stratum.of(cell["chance"], keys)):
        raise spoilt("a key or 'chance' has been changed, or moved to another row")
    return Vote(
        table=cell["table"],
        rater=cell["rater"].removeprefix("'"),
        keys=keys,
        criterion=cell.get("criterion", "").removeprefix("'"),
        value=value,
        scale=scale,
        time=read_time(cell["time"]),
        draw=draw,
        stratum=stratum,
        file=file,
        row=number,
    )
