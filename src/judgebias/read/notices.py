"""What there is to say about the texts that a judge is to see."""

from __future__ import annotations

from judgebias.model.notices import Notice, remark
from judgebias.model.phrases import count, noun_of, printable
from judgebias.model.reading import typable
from judgebias.model.text import Code, Option, Text


def rows_merged(read: int, kept: int, pointwise: bool) -> Notice:
    return Notice(
        "remark",
        f"The input holds some {noun_of(pointwise)}s more than once: {read:,} became "
        f"{kept:,}, each with the other columns of the first.",
    )


def no_responses(rows: int) -> Notice:
    return Notice("remark", f"Left out: {count(rows, 'row')} with no text on either side.")


def empty_responses(responses: int) -> Notice:
    return Notice("remark", f"The judge is shown no text for {count(responses, 'empty response')}.")


def empty_cells(column: str, rows: int) -> Notice:
    message = f" is empty in {count(rows, 'row')}, so the judge gets no text."
    return Notice("remark", Text(Code(column), message))


def prompt_not_shown(column: str) -> Notice:
    template = "The judge is not shown what was asked. If {!r} is the prompt, add {}."
    return remark(template, printable(column), Option("column", {"prompt": typable(column)}))


def attachments_not_shown(rows: int) -> Notice:
    message = f"In {count(rows, 'row')}, the judge is only told that an image or a file was there."
    return Notice("remark", message)
