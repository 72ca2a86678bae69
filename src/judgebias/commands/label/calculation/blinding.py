"""What raters see of a pair or a response: nothing that says which system wrote it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from judgebias.model.questions import Conversation, Message
from judgebias.model.votes import HIDDEN, BlindText, BlindUnit, Drawn, Place
from judgebias.table.makers import maker
from judgebias.table.verdict_table import Record

_SHORTEST_NAME = 3
_SHORTEST_MODEL_NAME = 4
_LABS = r"OpenAI|Open AI|Anthropic|DeepSeek|Mistral(?: AI)?|xAI|LMSYS|Cohere|Zhipu AI|Moonshot AI"
_WORD = r"(?:[A-Z]|xAI|o\d)\w{0,30}(?:[-.]\w{1,30}){0,6}"
_NAME = rf"{_WORD}(?: (?:of |for )?(?!I\b){_WORD}| \d(?:\.?\w){{0,8}}){{0,5}}(?: \({_WORD}\))?"
_I_AM = r"\b(?i:I am|I['\u2019]m|my name is|call me)"
_MACHINE = r"\b(?:AI|(?i:artificial intelligence|model|assistant|chatbot))\b"
_MADE = r"(?:(?:creat|develop|train|design|fine-?tun|programm|power)ed|made|built)"
_BY = rf"\b{_MADE} (?:and {_MADE} )?(?:by|at) (?:[a-z]+ ){{0,4}}"
_I_AM_A_MACHINE = rf"(?:{_I_AM}|\b[Aa]s an?\b)(?:(?! that [A-Z])[^.!?\n]){{0,80}}?{_MACHINE},? "

_BEFORE_A_NAME = [
    rf"{_I_AM}[,:]? ",
    rf"{_I_AM_A_MACHINE}(?:named|called) ",
    r"\bAs (?=[^,.\n]{1,40}, I\b)",
]
_BEFORE_A_MAKER = [
    rf"{_I_AM_A_MACHINE}(?:(?:that|which) (?:was|is) )?(?:{_BY}|from )",
    rf"(?:{_I_AM}|\bI was|\bI(?: have|['\u2019]ve) been) (?:\w+ ){{0,2}}{_BY}",
    r"\b[Mm]y (?:creator|developer|maker)s?(?:,| at| is| are) ",
]
_CALLED = re.compile(rf"((?:{'|'.join(_BEFORE_A_NAME)})[*\"]{{0,2}})({_NAME})")
_MADE_BY = re.compile(rf"({'|'.join(_BEFORE_A_MAKER)}){_NAME}")
# These make nothing but models, so they give a writer away even without an "I".
_LAB = re.compile(rf"({_BY})({_LABS})\b|(?:{_LABS})(?=['\u2019]s (?:\w+ ){{0,2}}(?:polic|guidel))")


def blind(unit: Drawn, records: Mapping[int, Record], show: Sequence[str] = ()) -> BlindUnit:
    """`show` names columns to put beside the responses: NAME, or NAME_a and NAME_b."""
    rows = [records[place.origin] for place in unit.places]
    prompt = rows[0].roles.get("prompt") or ""
    systems = [place.system for place in unit.places]
    talks = [_conversation(place, row) for place, row in zip(unit.places, rows, strict=True)]
    # Two systems may differ in nothing but their system prompts.
    everywhere = set.intersection(*map(set, talks))
    talks = [tuple(m for m in talk if m.role != "system" or m in everywhere) for talk in talks]
    one_turn = all(sum(message.role == "user" for message in talk) < 2 for talk in talks)

    sides = []
    for place, row, talk in zip(unit.places, rows, talks, strict=True):
        whole = (row.roles.get(place.role) or "").split() == " ".join(
            message.text for message in talk if message.role == "assistant"
        ).split()
        passages = []
        for at, message in enumerate(talk, 1):
            passage = BlindText(message.role, message.text)
            if message.role == "assistant":
                text = without_names(message.text, systems, prompt)
                judged = whole or at == len(talk)
                passage = BlindText(message.role, text, "judged" if judged else "answer")
            passages.append(passage)
        sides.append(passages)

    shared = []
    while one_turn and sides[0][0].kind == "context" and all(s[0] == sides[0][0] for s in sides):
        shared.append([side.pop(0) for side in sides][-1])
    for name in show:
        cells = [_cell(name, place, row) for place, row in zip(unit.places, rows, strict=True)]
        if len(set(cells)) > 1:
            for side, cell in zip(sides, cells, strict=True):
                side.insert(0, BlindText(name, without_names(cell, systems, prompt), "column"))
        elif cells[0]:
            shared.append(BlindText(name, cells[0], "column"))
    keys = tuple(place.key for place in unit.places)
    return BlindUnit(keys, unit.criteria, tuple(shared), tuple(map(tuple, sides)))


def _conversation(place: Place, row: Record) -> Conversation:
    if row.conversations:
        talk = row.conversations[-1 if place.role == "response_b" else 0]
        return tuple(Message(one.role, one.text) for one in talk if one.role != "reasoning")
    answer = Message("assistant", row.roles.get(place.role) or "")
    return (Message("user", asked), answer) if (asked := row.roles.get("prompt")) else (answer,)


def _cell(name: str, place: Place, row: Record) -> str:
    cell = row.other.get(name + place.role.removeprefix("response"), row.other.get(name))
    return "" if cell is None else str(cell)


def without_names(response: str, systems: Iterable[str], prompt: str) -> str:
    """The response without what it says of its own name or maker.

    A system's name such as gpt-4 goes wherever it stands, unless the prompt makes it the subject.
    One that may be an ordinary word, such as bard or Claude, goes only in a self-description.
    """
    words = set()
    for name in sorted(systems, key=len, reverse=True):
        parts = re.findall(r"[^\W\d_]+|\d+", name)
        if not parts or parts[0].isdigit():
            continue
        if len(parts[0]) >= _SHORTEST_NAME:
            words |= {parts[0].lower(), "".join(parts).lower()}
        spelled = r"[\W_]?".join(map(re.escape, parts))
        anywhere = re.compile(rf"(?<![^\W_]){spelled}(?![^\W_])", re.IGNORECASE)
        is_model = len(name) >= _SHORTEST_MODEL_NAME and any(map(str.isdigit, parts))
        if is_model and not anywhere.search(prompt):
            response = anywhere.sub(HIDDEN, response)

    def called(match: re.Match[str]) -> str:
        name = match[2]
        known = bool(maker(name) or re.match(_LABS, name))
        known = known or not words.isdisjoint(re.findall(r"[^\W\d_]+", name.lower()))
        is_a_part = " " in name and name in prompt  # "Speak as Claude Monet"
        return match[1] + HIDDEN if known and not is_a_part else match[0]

    def lab(match: re.Match[str]) -> str:
        return match[0] if match[2] and match[2] in prompt else (match[1] or "") + HIDDEN

    response = _MADE_BY.sub(rf"\1{HIDDEN}", response)
    return _LAB.sub(lab, _CALLED.sub(called, response))
