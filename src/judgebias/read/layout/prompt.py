"""The unused column that could be the prompt. It is only offered, since it may be a gold answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from judgebias.read.layout.infer import signs
from judgebias.read.names import role_by_last_word, words
from judgebias.table.verdict_table import Record

ROWS_LOOKED_AT = 50
_FEWEST_WORDS = 4


def likely_prompt(unused: Mapping[str, Sequence[object]]) -> str | None:
    """The only one that holds sentences, unless its name says that they are something else."""
    found = [name for name, cells in unused.items() if _may_ask(name, cells[:ROWS_LOOKED_AT])]
    return found[0] if len(found) == 1 else None


def likely_prompt_in(records: Sequence[Record]) -> str | None:
    first = records[:ROWS_LOOKED_AT]
    if not first or "prompt" in first[0].roles or first[0].conversations:
        return None
    return likely_prompt({name: [one.other.get(name) for one in first] for name in first[0].other})


def _may_ask(name: str, cells: Sequence[object]) -> bool:
    is_other = {*words(name)} & (signs.NOT_THE_JUDGED | signs.JUDGE)
    if is_other or role_by_last_word(name) not in (None, "prompt"):
        return False
    texts = [cell for cell in cells if isinstance(cell, str) and not cell.startswith(("{", "["))]
    long = [text for text in texts if len(text.split()) >= _FEWEST_WORDS]
    return 2 * len(long) > len(cells) and len({*long}) > 1
