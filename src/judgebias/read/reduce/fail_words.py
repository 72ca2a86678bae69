"""Whether "failed" or "error" in a column of grades is a grade, or marks a call that failed."""

from __future__ import annotations

import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.phrases import count, printable
from judgebias.model.text import Option, fill
from judgebias.model.unsure import Choice
from judgebias.read.open.scan import Column
from judgebias.read.reduce.extract import Extract
from judgebias.read.reduce.selection import FAIL_WORDS, PASS_WORD
from judgebias.table.columns import Bools, Floats, Ints


def grades_and_kinds(
    extract: Extract, role: str, column: Column, people: Bools
) -> tuple[Floats, Ints]:
    """Each row's grade, and which kind of standard word it was. `people` marks a person's rows."""
    value, kind = extract.array(role), extract.array(f"{role}_word")
    if kind.max() < min(FAIL_WORDS.values()):
        return value, kind
    value, given = value.copy(), kind
    kind = np.where(given >= min(FAIL_WORDS.values()), 0, given)
    for is_theirs, own in ((True, people), (False, ~people)):
        worded = value[own & (given == PASS_WORD)]
        has_pass, has_fail = bool((worded == 1).any()), bool((worded == 0).any())
        is_opposite = has_pass and not has_fail
        # A person makes no call that could fail. But beside 0 and 1, a word is a third thing.
        is_worded = bool(worded.size) or not (value[own] == 0).any()
        for word, code in FAIL_WORDS.items():
            if not (rows := own & (given == code)).any():
                continue
            is_fail = word != "error"
            if is_theirs:
                is_grade = is_opposite or (is_fail and is_worded)
            else:
                is_grade = is_opposite and is_fail
            if is_grade:
                value[rows], kind[rows] = 0, PASS_WORD
            elif is_theirs:
                template = "which may be a grade or the lack of one. Say which with {} or {}"
                extract.refuse(rows, column, fill(template, *_meanings(word)))
            elif is_opposite or (has_pass and is_fail):
                extract.scan.warnings.append(_in_doubt(extract.scan.name, column, word, rows))
    return value, kind


def _meanings(word: str) -> list[Option]:
    return [Option("score_values", f"{word}={meaning}") for meaning in ("fail", "failed")]


def _in_doubt(source: str, column: Column, word: str, rows: Bools) -> Notice:
    grade, call = _meanings(word)
    template = "{}: '{}' in {} was taken for a call that failed ({}). If it is a grade, add {}."
    return Notice(
        "scale",
        fill(template, source, word, printable(column.name), count(int(rows.sum()), "row"), grade),
        Choice(f"'{word}' is a grade", (grade,)),
        Choice(f"'{word}' marks a call that failed", (call,)),
    )
