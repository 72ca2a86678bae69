"""The votes of a labelling page or a sheet, as they come back from a rater or a spreadsheet."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import cast, get_args
from unicodedata import normalize

from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.model.reading import ReadSettings
from judgebias.model.stored import VOTES_MARKER
from judgebias.model.votes import (
    AT_THE_END,
    BEFORE_STEPS,
    DRAW_COLUMNS,
    GRADE_COLUMNS,
    PAIR_COLUMNS,
    PASS_OR_FAIL,
    UNDONE,
    VOTES_VERSION,
    WHEN_DECIDED,
    Draw,
    DrawKind,
    Stratum,
    Vote,
    Votes,
)
from judgebias.read.names import squeezed
from judgebias.read.open.files import SourceFile
from judgebias.read.open.scan import workspace
from judgebias.read.open.tables import scan_table
from judgebias.read.quoting import quoted
from judgebias.read.records import text_rows
from judgebias.read.spellings import folded
from judgebias.read.votes.regular import regular_rows
from judgebias.read.votes.times import read_time
from judgebias.read.votes.typed import NUMBER, number_in, pass_in, side_in

_KEY = re.compile(r"k[0-9a-f]{16}")
_ROW = "row"
"""A sheet numbers its rows, so that a message finds one after they were sorted."""
_SCALE = re.compile(r"({0}) to ({0})".format(NUMBER.replace("[.,]", r"\.")))
_STOP = re.compile(rf"{AT_THE_END}|{WHEN_DECIDED}([1-9]\d{{0,8}})")


def read_votes(path: Path, name: str) -> Votes | None:
    """None unless the file is one of votes. A row whose vote is empty counts as not voted."""
    if (rows := vote_rows(path)) is None:
        return None
    if found := votes_in(rows, name):
        return found
    remedy = "Save the votes again from the labelling page."
    if rows and _ROW in (first := _cells(rows[0])):
        remedy = f"Fill in its column {_voted_in(first)!r} from the top, and save it."
    raise InputError(f"{name} holds no votes. {remedy}")


def vote_rows(path: Path) -> list[dict[str, str]] | None:
    """The cells under the file's own column names. None unless the file is one of votes."""
    if (rows := regular_rows(path)) is None:
        if not _has_marker(path):
            return None
        rows = text_rows(path)
    names = [_unmarked(name) for name in rows[0]] if rows else []
    return [dict(zip(names, row.values(), strict=True)) for row in rows]


def _has_marker(path: Path) -> bool:
    file = SourceFile(printable(path), path)
    try:
        with workspace(file.name) as space:
            names = [column.name for column in scan_table(space, file, ReadSettings()).columns]
    except InputError:  # whoever reads it next, with the user's options, says what is wrong
        return False
    return squeezed(VOTES_MARKER) in (squeezed(_unmarked(name)) for name in names)


def _unmarked(name: str) -> str:
    """A spreadsheet that takes a file for Latin-1 makes its byte order mark part of a name."""
    return name.removeprefix(codecs.BOM_UTF8.decode("latin-1")).strip('"')


def votes_in(rows: Iterable[Mapping[str, object]], file: str) -> Votes:
    every = list(map(_cells, rows))
    # Whoever fills in a sheet signs it once, or not at all. The file then stands for the rater.
    names = {row.get("rater", "") for row in every if not row.get("time")} - {""}
    unsigned = names.pop() if len(names) == 1 else file
    numbered = any(folded(row.get("better", "")) == "2" for row in every)
    votes = []
    for number, row in enumerate(every, 1):
        if row.get("rater") == "":
            row["rater"] = unsigned
        own = folded(row.get(_ROW, ""))
        votes.append(_vote(row, file, int(own) if own.isdecimal() else number, numbered))
    return tuple(filter(None, votes))


def _cells(row: Mapping[str, object]) -> dict[str, str]:
    return {squeezed(name): normalize("NFC", str(text)).strip() for name, text in row.items()}


def _voted_in(given: Mapping[str, str]) -> str:
    return "grade" if "grade" in given or "response" in given else "better"


def _vote(given: Mapping[str, str], file: str, number: int, numbered: bool) -> Vote | None:
    """`numbered` says that the file calls the two sides 1 and 2."""
    again = "Undo that change, or give the file as the labelling page saved it."
    if _ROW in given:
        again = f"In a sheet, change only {_voted_in(given)!r} and 'rater', and move rows whole."

    def spoilt(fault: str, remedy: str = again) -> InputError:
        return InputError(f"{file}, row {number}: {fault}. {remedy}")

    version = folded(given.get(squeezed(VOTES_MARKER), ""))
    if not (version or given.get("table") or given.get("left") or given.get("response")):
        return None  # a note or a total under a sheet
    if not (version.isdecimal() and 1 <= int(version) <= VOTES_VERSION):
        newer = version.isdecimal() and int(version) > VOTES_VERSION
        raise spoilt(
            f"the votes are in format {quoted(version)}; this judgebias reads formats up to "
            f"{VOTES_VERSION}",
            "Upgrade judgebias." if newer else again,
        )
    single = _voted_in(given) == "grade"
    drawn = DRAW_COLUMNS if int(version) >= 3 else DRAW_COLUMNS[:3] if single else ()
    names = (*(GRADE_COLUMNS if single else PAIR_COLUMNS), *drawn)
    try:
        cell = {name: given[squeezed(name)] for name in names}
    except KeyError:
        missing = next(name for name in names if squeezed(name) not in given)
        raise spoilt(f"the votes lack the column {missing!r}") from None
    sides = ("response",) if single else ("left", "right")
    for side in sides:
        if not _KEY.fullmatch(cell[side]):
            raise spoilt(f"{quoted(cell[side])} in {side!r} is not a key")

    if not (typed := cell[_voted_in(given)]):
        return None
    scale = " ".join(cell.get("scale", "").removeprefix("'").split())
    criterion = cell.get("criterion", "").removeprefix("'")
    if ends := _SCALE.fullmatch(scale):
        value, valid = number_in(typed, float(ends[1]), float(ends[2])), f"a number from {scale}"
    elif not single:
        value, valid = side_in(typed, numbered), "left, right or tie"
    elif scale == PASS_OR_FAIL:
        value, valid = pass_in(typed, criterion), "pass or fail"
    else:
        raise spoilt(f"{quoted(scale)} is not a scale")
    if value is None and typed.lower() != UNDONE:
        raise spoilt(f"{quoted(typed)} is not a vote that is plain to read", f"Write {valid}.")

    keys, draw = tuple(cell[side] for side in sides), Draw()
    if drawn:
        seed = folded(cell["seed"].removeprefix("'"))
        if cell["chosen"] not in get_args(DrawKind) or not re.fullmatch(r"-?\d{1,15}", seed):
            raise spoilt("'chosen' or 'seed' has been changed")
        if not (stop := _STOP.fullmatch(cell.get("stop", AT_THE_END))):
            raise spoilt("'stop' has been changed")
        budget = int(stop[1]) if stop[1] else None
        draw = Draw(cast(DrawKind, cell["chosen"]), cell["chosen_by"], int(seed), budget)
    token, _, steps = cell.get("chance", "").partition(BEFORE_STEPS)
    stratum, weight = Stratum.of(token, keys)
    if "chance" in cell and not stratum:
        raise spoilt("a key or 'chance' has been changed, or moved to another row")
    if draw.is_weighted != (weight is not None):
        raise spoilt("'chosen_by' has been changed")
    return Vote(
        table=cell["table"],
        rater=cell["rater"].removeprefix("'"),
        keys=keys,
        criterion=criterion,
        value=value,
        scale=scale,
        time=read_time(cell["time"]),
        draw=draw,
        stratum=stratum,
        weight=weight,
        steps=steps,
        file=file,
        row=number,
    )
