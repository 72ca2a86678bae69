"""The stated limits on input. docs/inputs.md lists them."""

from judgebias.model.errors import InputError
from judgebias.model.periods import MOST_PERIODS
from judgebias.model.text import Blank, Option, fill

MEGABYTE = 2**20

ROW_BYTES = 32 * MEGABYTE
DOCUMENT_BYTES = 256 * MEGABYTE
"""One JSON object that is the whole file, and so cannot be streamed."""
NESTING = 200
EXPANSION = 300
FREE_EXPANSION_BYTES = 256 * MEGABYTE
COLUMNS = 5_000
SYSTEMS = 5_000
SHEET_CELLS = 50_000_000
EVERY = Option("every", Blank("day|week|month"))


def row_too_long(place: str) -> InputError:
    return InputError(
        f"{place} is longer than the limit of {ROW_BYTES // MEGABYTE} MB for a row. "
        "Check for a quote that is never closed, or shorten the text."
    )


def most_unpacked(packed: int) -> int:
    return max(FREE_EXPANSION_BYTES, EXPANSION * packed)


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > most_unpacked(packed):
        raise InputError(
            f"{name} expands to more than {EXPANSION} times its size, which is the limit for a "
            "compressed file. If it really is a table, unpack it or save it as CSV first."
        )


def check_columns(name: str, count: int) -> None:
    if count > COLUMNS:
        raise InputError(
            f"{name} has more than the limit of {COLUMNS:,} columns. "
            "A verdict table has one row for each judgment."
        )


def too_many_periods(column: str) -> InputError:
    template = "{} gives more than the limit of {:,} periods. If these are times or days, add {}."
    return InputError(fill(template, Option("over", column), MOST_PERIODS, EVERY))
