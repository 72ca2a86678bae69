"""One exchange that is given in Python, as the question that its row in a table would be."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from judgebias.model.errors import InputError
from judgebias.model.questions import Question
from judgebias.read.layout import messages
from judgebias.read.texts import question_in
from judgebias.table.verdict_table import Record


def question_of(
    texts: Mapping[str, object],
    shared: Mapping[str, object],
    sided: Mapping[str, Mapping[str, object]],
    talks: Sequence[object],
) -> Question:
    """`texts` are by role, and `sided` by the ending of a response's role."""
    roles: dict[str, str | None] = {
        role: _cell(text).replace("\r\n", "\n").replace("\r", "\n")
        for role, text in texts.items()
        if text is not None
    }
    sides = messages.as_shown(talks, roles) if talks else ()
    if talks and not sides:
        raise InputError("messages must be a list of dicts, each with a role and its content.")
    if sides:
        roles = messages.texts_of(sides) | {role: text for role, text in roles.items() if text}
    own = {name + end: cell for end, cells in sided.items() for name, cell in cells.items()}
    other = {name: _cell(cell) for name, cell in {**shared, **own}.items()}
    stems = [*next(iter(sided.values()))]
    return question_in(Record(0, roles, other, conversations=sides), [*shared], stems)


def _cell(value: object) -> str:
    """As it is read from JSON."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(plain, list | tuple | dict | int | float):
        return json.dumps(plain, ensure_ascii=False, separators=(",", ":"), default=str)
    return str(plain)
