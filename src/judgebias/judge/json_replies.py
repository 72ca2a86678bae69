"""The JSON in a reply. A value is taken whole or not at all."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from judgebias.judge.notations import SCORE_NOTATION, Notation

_OPENING = re.compile(r"(?:\[\s*+)?\{\s*+(?:[\"']|\w++\s*+:)")
_OVERALL = re.compile("final|overall|revised|corrected|updated|adjusted|total_?score")
_OF_ANY_SCALE = ("score", "rating", "grade", "label", "result")
_SEVERAL = "several values"


class Piece(NamedTuple):
    start: int
    end: int
    value: object
    """None if it is broken."""


def _record(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = {key.lower(): value for key, value in pairs}
    if any(record[key.lower()] != value for key, value in pairs):
        raise ValueError("a key with two values")
    return record


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_record)


def whole(reply: str) -> object:
    """The object, or list of them, that is all of the reply, with keys in lower case; else None."""
    try:
        return _DECODER.decode(reply) if "{" in reply and reply.lstrip()[0] in "{[" else None
    except (ValueError, RecursionError):
        return None


def pieces(reply: str) -> Iterator[Piece]:
    """Each outermost object, or list of objects."""
    end = 0
    while opening := _OPENING.search(reply, end):
        start = opening.start()
        try:
            value, end = _DECODER.raw_decode(reply, start)
        except (ValueError, RecursionError):
            # Nothing says where broken JSON ends, so it takes all that could be part of it.
            is_closed = reply.count("}", start) >= reply.count("{", start)
            value = None
            end = reply.rindex("}") + 1 if is_closed else len(reply)
        yield Piece(start, end, value)


def value_at(value: object, path: str, notation: Notation) -> str | None:
    """As text: what is at the path or, in an object there, under one of the usual keys."""
    path = path.lower()
    is_one_key = isinstance(value, dict) and path in value
    steps = [path] if is_one_key else path.split(".")
    for step in steps:
        if isinstance(value, list):
            value = {str(place): item for place, item in enumerate(value)}
        if not isinstance(value, dict) or step not in value:
            return None
        value = value[step]
    return usual_value(value, notation) or _text(value)


def usual_value(record: object, notation: Notation) -> str | None:
    """As text: what is under the first of the usual keys, unless another contradicts it."""
    if not isinstance(record, dict):
        return None
    key = next((key for key in notation.keys if key in record), None)
    if key is None:
        return None
    stated = _text(record[key])
    # A pass may stand beside a score on any scale, but not beside another overall verdict.
    others = [name for name in record if _OVERALL.match(name)]
    if key == "overall" or not _OVERALL.match(key):
        others += [name for name in notation.keys if name in record and name not in _OF_ANY_SCALE]
    meant = {notation.meaning(_text(record[name])) for name in others}
    if meant - {None, notation.meaning(stated)}:
        return _SEVERAL
    top = record.get("max_score") or record.get("out_of")
    return f"{stated}/{top}" if top and notation is SCORE_NOTATION else stated


def _text(value: object) -> str:
    return _SEVERAL if isinstance(value, list | dict) else str(value)
