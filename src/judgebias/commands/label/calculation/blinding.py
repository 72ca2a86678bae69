"""What raters see of a pair or a response: what the judge saw, but not which system wrote it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from judgebias.commands.label.calculation.names import Names, Voice
from judgebias.commands.label.calculation.tool_texts import readable_call, readable_result
from judgebias.model.questions import CONTEXT, GIVEN, REFERENCE, Conversation, Message
from judgebias.model.votes import BlindText, BlindUnit, Drawn, Place
from judgebias.table.verdict_table import Record

NO_FINAL_ANSWER = "[ends here, without a final answer]"
_TOOLS = ("tool call", "tool result")
_VOICES: dict[str, Voice] = {"context": "request", "tool": "data", "column": "data"}


def blind(unit: Drawn, records: Mapping[int, Record], show: Sequence[str] = ()) -> BlindUnit:
    """`show` names columns to put beside the responses: NAME, or NAME_a and NAME_b."""
    rows = [(place, records[place.origin]) for place in unit.places]
    talks = [_conversation(place, row) for place, row in rows]
    requests = [[message.text for message in talk if message.role == "user"] for talk in talks]
    whole = _is_judged_whole(talks, rows)
    sides = [list(_passages(talk, 0 if whole else _last_request(talk))) for talk in talks]

    subject = [text for text in requests[0] if all(text in asked for asked in requests)]
    given = [row.roles.get(name) or "" for _, row in rows for name in (CONTEXT, REFERENCE)]
    names = Names(
        [place.system for place in unit.places],
        "\n".join([*subject, *given]),
        ["\n".join(m.text for m in talk if m.role == "assistant") for talk in talks],
    )

    def hidden(passage: BlindText) -> BlindText:
        if passage.title == "user" and len(sides) > 1 and passage.text in subject:
            return passage
        text = names.hidden(passage.text, _VOICES.get(passage.kind, "answer"))
        title = names.heading(passage.title) if passage.kind == "column" else passage.title
        return replace(passage, title=title, text=text)

    sides = [list(map(hidden, side)) for side in sides]
    # Two systems may differ in nothing but their system prompts.
    everywhere = set.intersection(*map(set, sides))
    sides = [[one for one in side if one.title != "system" or one in everywhere] for side in sides]
    shared = _take_opening(sides, one_turn=all(len(asked) < 2 for asked in requests))
    columns = {name: [row.roles.get(name) or "" for _, row in rows] for name in GIVEN}
    for name in show:
        if (cells := [_cell(name, place, row) for place, row in rows]) not in columns.values():
            columns[name] = cells
    for name, cells in columns.items():
        if len(set(cells)) > 1:
            for side, cell in zip(sides, cells, strict=True):
                side.insert(0, hidden(BlindText(name, cell, "column")))
        elif cells[0]:
            shared.append(hidden(BlindText(name, cells[0], "column")))
    keys = tuple(place.key for place in unit.places)
    return BlindUnit(keys, unit.criteria, tuple(shared), tuple(map(tuple, sides)))


def _conversation(place: Place, row: Record) -> Conversation:
    if row.conversations:
        talk = row.conversations[-1 if place.role == "response_b" else 0]
        return tuple(Message(one.role, one.text) for one in talk if one.role != "reasoning")
    answer = Message("assistant", row.roles.get(place.role) or "")
    return (Message("user", asked), answer) if (asked := row.roles.get("prompt")) else (answer,)


def _is_judged_whole(talks: Sequence[Conversation], rows: Sequence[tuple[Place, Record]]) -> bool:
    """Whether the verdict is on all of the turns, and not on the last."""
    # A user who answers two agents says different things to them.
    if len({talk[_last_request(talk)].text for talk in talks}) > 1:
        return True
    joined = []
    for talk, (place, row) in zip(talks, rows, strict=True):
        response = (row.roles.get(place.role) or "").split()
        # A log in which the user has the last word has no last answer to judge.
        if not response and place.role not in row.names and _last_request(talk) == len(talk) - 2:
            return True
        said = " ".join(message.text for message in talk if message.role == "assistant")
        joined.append(response == said.split())
    return all(joined)


def _last_request(talk: Conversation) -> int:
    return max((at for at, message in enumerate(talk) if message.role == "user"), default=0)


def _passages(talk: Conversation, judged_from: int) -> Iterator[BlindText]:
    calls = [message.text for message in talk if message.role == "tool call"]
    has_acted = any(
        m.role == "tool call" or (m.role == "assistant" and m.text) for m in talk[judged_from:]
    )
    for at, (message, title) in enumerate(zip(talk, _titles(talk), strict=True)):
        role, text = message.role, message.text
        following = talk[at + 1].role if at + 1 < len(talk) else None
        if role == "tool call":
            yield BlindText(title, readable_call(text), "tool")
        elif role == "tool result":
            yield BlindText(title, readable_result(text, calls), "tool")
        elif role != "assistant":
            yield BlindText(title, text)
        elif following is None and not text.strip() and has_acted:
            yield BlindText(title, NO_FINAL_ANSWER, "judged")
        elif text.strip() or following in (None, "user"):
            yield BlindText(title, text, "judged" if at >= judged_from else "answer")


def _titles(talk: Conversation) -> Iterator[str]:
    """Calls that were made at once are numbered, as are their results, which are in that order."""
    runs = [(role, len(list(run))) for role, run in groupby(message.role for message in talk)]
    for at, (role, size) in enumerate(runs):
        both = [(tool, size) for tool in _TOOLS]
        numbered = size > 1 and both in (runs[at : at + 2], runs[max(at - 1, 0) : at + 1])
        yield from (f"{role} {n} of {size}" if numbered else role for n in range(1, size + 1))


def _take_opening(sides: list[list[BlindText]], *, one_turn: bool) -> list[BlindText]:
    """Takes off the sides what all of them start with. Several turns are read side by side."""
    opening = []
    while all(len(side) > 1 and side[0] == sides[0][0] for side in sides):
        first = sides[0][0]
        if first.kind != "context" or not (one_turn or first.title == "system"):
            break
        opening.append(first)
        for side in sides:
            del side[0]
    return opening


def _cell(name: str, place: Place, row: Record) -> str:
    cell = row.other.get(name + place.role.removeprefix("response"), row.other.get(name))
    return "" if cell is None else str(cell)
