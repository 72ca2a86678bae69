"""Tools' calls and results as people read them: one field a line, and code unescaped.

Every API's log comes out alike, since its shape and its ids would say whose API it is.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from judgebias.model.questions import RESULT_OF

_CALL = re.compile(r"([^\s(){}\[\]]+)\((.*)\)", re.DOTALL)
_WRAPPER = re.compile(r"(?i)(function|tool)_?(call|use|response|result)")
_ARGUMENTS = ("args", "arguments", "input", "action")
_OUTPUTS = ("response", "result", "content")
_BOOKKEEPING = re.compile(r"(?i)((tool_?)?(call|use)_?)?id|type|role|thought_?signature")
_COLOUR = re.compile(r"\x1b\[[\d;?]{0,30}[A-Za-z]")
_INDENT = "  "
_WIDTH = 60


class _Number(str):
    """As it was written: 1.10 is not 1.1 to someone who checks a version."""


def readable_call(text: str) -> str:
    """The tool's name, and then its arguments."""
    if match := _CALL.fullmatch(text):
        name, given = match.groups()
        arguments = _parsed(given)
        return f"{name}\n{given if arguments is None else _written(arguments)}".rstrip()
    if not isinstance(logged := _parsed(text), dict):
        return text
    call = _unwrapped(logged)
    name = call.get("name") or call.get("toolName") or call.get("type") or ""
    rest = _without_bookkeeping(call)
    return f"{name}\n{_written(next((call[k] for k in _ARGUMENTS if k in call), rest))}".strip()


def readable_result(text: str, calls: Sequence[str] = ()) -> str:
    """A result that came out of turn names one of the `calls`."""
    if text.startswith(RESULT_OF.partition("{")[0]):
        for call in calls:
            if text.startswith(lead := RESULT_OF.format(call)):
                return f"Result of {readable_call(call)}\n\n{readable_result(text[len(lead) :])}"
    if not (logged := _parsed(text)):
        return _COLOUR.sub("", text)
    if isinstance(logged, dict):
        result = _unwrapped(logged)
        if result is not logged or _WRAPPER.fullmatch(str(logged.get("type")).replace("-", "_")):
            failed = "Error:\n" if result.get("status") == "error" else ""
            rest = _without_bookkeeping(result)
            return failed + _written(next((result[k] for k in _OUTPUTS if k in result), rest))
    return _COLOUR.sub("", _written(logged))


def _parsed(text: str) -> Any:
    """None unless it is a JSON object or list."""
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value = json.loads(text, parse_float=_Number, parse_int=_Number, strict=False)
        # Half of a surrogate pair cannot be written to a page, and so stays escaped.
        _written(value).encode()
    except (ValueError, RecursionError):
        return None
    return value


def _unwrapped(logged: dict[str, Any]) -> dict[str, Any]:
    """Gemini and Bedrock hold a call or a result one level down."""
    inner = (v for key, v in logged.items() if isinstance(v, dict) and _WRAPPER.fullmatch(key))
    return next(inner, logged)


def _without_bookkeeping(logged: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in logged.items() if not _BOOKKEEPING.fullmatch(key)}


def _written(value: Any) -> str:
    return "\n".join(_lines(value)) if value != {} else ""


def _lines(value: Any) -> Iterator[str]:
    if (line := _line(value)) is not None:
        yield line
    elif isinstance(value, str):
        yield from value.replace("\r\n", "\n").removesuffix("\n").split("\n")
    elif isinstance(value, dict):
        for key, item in value.items():
            if (line := _line(item)) is not None:
                yield f"{key}: {line}"
            else:
                yield f"{key}:"
                yield from (_INDENT + line for line in _lines(item))
    else:
        for item in value:
            for at, line in enumerate(_lines(item)):
                yield (_INDENT if at else "- ") + line


def _line(value: Any) -> str | None:
    """None for what takes lines of its own."""
    if isinstance(value, _Number):
        return value
    if isinstance(value, str):
        if "\n" in value:
            return None
        # A call may be wrong just because it gave "7" for 7.
        misleads = value != value.strip() or re.fullmatch(r"|true|false|null|-?\d+(\.\d+)?", value)
        return f'"{value}"' if misleads else value
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        items = [_line(item) for item in value]
        line = ", ".join(item for item in items if item is not None and "," not in item)
        is_whole = all(item is not None and "," not in item for item in items)
        return f"[{line}]" if is_whole and len(line) <= _WIDTH else None
    return None if value and isinstance(value, dict | list) else json.dumps(value)
