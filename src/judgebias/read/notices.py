"""What there is to say about the texts that a judge is to see."""

from __future__ import annotations

from typing import Literal

from judgebias.model.notices import Notice
from judgebias.model.phrases import count, noun_of
from judgebias.model.sentences import sentence
from judgebias.model.text import Code, Text


class RowsMerged(Notice):
    read: int
    kept: int
    pointwise: bool


class Missing(Notice):
    what: Literal["both responses", "response", "column", "attachment"]
    rows: int
    column: str = ""


@sentence.register
def _(notice: RowsMerged) -> str:
    return (
        f"The input holds some {noun_of(notice.pointwise)}s more than once: {notice.read:,} became "
        f"{notice.kept:,}, each with the other columns of the first."
    )


@sentence.register
def _(notice: Missing) -> str:
    rows = count(notice.rows, "row")
    return {
        "both responses": f"Left out: {rows} with no text on either side.",
        "response": f"The judge is shown no text for {count(notice.rows, 'empty response')}.",
        "column": Text(Code(notice.column), f" is empty in {rows}, so the judge gets no text."),
        "attachment": f"In {rows}, the judge is only told that an image or a file was there.",
    }[notice.what]
