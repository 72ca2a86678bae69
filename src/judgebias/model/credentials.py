"""Telling a credential from a setting, and keeping it out of what is printed or stored."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from urllib.parse import quote, quote_plus, unquote

REDACTED = "REDACTED"

_SURELY = re.compile(
    r"api[_-]?key|(?:access|auth|bearer|api|hf)[_-]?token$|authorization"
    r"|(?:secret|access|subscription)[_-]?key$|client[_-]?secret",
    re.I,
)
_PERHAPS = re.compile(
    r"(?:^|[_.-])(?:key|token|secret|password|passwd|pwd|auth|credentials?|sig|signature)$", re.I
)
_ADMITS = re.compile(
    r"(?:^|[_.-])(?:auth|token|secret|password|sig|signature|jwt)$|^(?:key|code)$", re.I
)
_ISSUED = re.compile(r"\b(?:sk[-_]|hf_|gsk_|xai-|pplx-|AIza|ghp_)(?=[\w-]{0,200}\d)[\w-]{16,}")
_ONE_WORD = re.compile(r"(?:Bearer |Basic )?\S*")
_ASSIGNED = re.compile(
    r"""(?<![\w-])(?P<name>[\w-]{3,60})["']?[ \t]*[:=][ \t]*"""
    r"""(?:["'](?P<quoted>[^"'\n]{1,500})["']|(?P<bare>[\w.+/=-]{1,500}+)(?=\r?$))""",
    re.M,
)
_IN_ADDRESS = re.compile(
    r"(?:(?<=://)|^(?=\S*@\S*/))"
    r"(?:[^/:@\s]*:(?!//)(?P<password>\S+)|(?<=://)(?P<user>[^/:@\s]+))@"
    r"|[?&](?P<name>[\w-]+)=(?P<value>[^&#\s]+)"
)
_LONGEST_QUOTE = 2000
_SHORTEST = 6
"""A shorter one is not looked for in other texts, where it would be found by chance."""


def is_credential(name: str, value: object) -> bool:
    """Only where the name and the value agree: `key` and `yes_token` are as often settings."""
    if not _is_suspect(name) or not isinstance(value, str | None):
        return False
    if value is None or (_SURELY.search(name) and _ONE_WORD.fullmatch(value)):
        return True
    return bool(_ISSUED.fullmatch(value)) or value in in_environment()


def only_admits(name: str) -> bool:
    """Whether a header or a query's field says who is calling, and so cannot choose the model.

    A doubt says no: gateways route by such headers as `x-portkey-virtual-key`.
    """
    return bool(_ADMITS.search(name) or _SURELY.search(name))


def is_variable(name: str) -> bool:
    """Whether this names a variable, and is not a key that was typed in its place."""
    reads_as_one = re.fullmatch(r"[A-Z][A-Z\d]{0,14}(?:_[A-Z\d]{1,15})*", name)
    return name in os.environ or (bool(reads_as_one) and name not in os.environ.values())


def in_headers(values: Iterable[object]) -> Iterator[str]:
    """Each value, and the parts and forms in which a server may echo it."""
    for value in map(str, values):
        yield from (value, json.dumps(value)[1:-1], re.sub(r"^\w+ (?=\S+$)", "", value))
        yield from re.findall(r"=([^;]+)", value)  # cookies
        assigned = _ASSIGNED.finditer(value)
        yield from (one["quoted"] or one["bare"] for one in assigned if _is_suspect(one["name"]))


def in_query(values: Iterable[object]) -> Iterator[str]:
    """Each value, and as an address spells it."""
    for value in map(str, values):
        yield from (value, quote(value, safe=""), quote_plus(value), quote(value, safe="+"))


def among(params: object, address: str | None = None, name: str = "") -> list[str]:
    """The credentials in a judge's parameters and address."""
    found = list(_of_address(address or ""))
    if isinstance(params, Mapping) and name == "extra_headers":
        found += in_headers(params.values())
    elif isinstance(params, Mapping):
        found += [secret for key, item in params.items() for secret in among(item, name=str(key))]
    elif isinstance(params, str):
        is_secret = is_credential(name, params) or re.search("passw|secret", name, re.I)
        found += [params, params.rpartition(" ")[2]] if is_secret else _of_address(params)
    return found


def redactor(given: Iterable[str] = ()) -> Callable[[str], str]:
    """Takes out these credentials and the environment's, which servers and exceptions echo."""
    stand_ins = {secret: REDACTED for secret in given if len(secret) >= _SHORTEST}
    stand_ins |= {secret: f"[{name}]" for secret, name in in_environment().items()}
    longest_first = sorted(stand_ins, key=len, reverse=True)  # one may be part of another

    def redacted(text: str) -> str:
        for secret in longest_first:
            text = text.replace(secret, stand_ins[secret])
        return text

    return redacted


def cut_at_a_word(text: str) -> str:
    """At the end of a word, since half of a key would no longer be found and taken out."""
    return (
        text
        if len(text) <= _LONGEST_QUOTE
        else re.sub(r"[\w+/=%.-]{1,500}\Z", "", text[:_LONGEST_QUOTE])
    )


def redacted_argument(argument: str) -> str:
    """One word of a command line. Here a doubt hides the value: the command is only shown."""
    flag, value = re.fullmatch(r"(--[\w-]+=|)(.*)", argument, re.S).groups()  # type: ignore[union-attr]
    name, equals, _ = value.partition("=")
    if equals and _is_suspect(name.strip()) and "/" not in name:
        return f"{flag}{name}={REDACTED}"
    value = _without(_ASSIGNED, value, lambda match: _is_suspect(match["name"]))
    value = _without(_IN_ADDRESS, value, _is_secret_in_address)
    return flag + redactor()(_ISSUED.sub(REDACTED, value))


def settings_in(text: str) -> str:
    """Code or a settings file as it would be with any other key in it."""

    def is_key(match: re.Match[str]) -> bool:
        return is_credential(match["name"], match["quoted"] or match["bare"])

    return _ISSUED.sub(REDACTED, _without(_ASSIGNED, text, is_key))


def _is_suspect(name: str) -> bool:
    return bool(_SURELY.search(name) or _PERHAPS.search(name))


def _without(pattern: re.Pattern[str], text: str, hides: Callable[[re.Match[str]], bool]) -> str:
    """The last group of each match that `hides` is the credential."""

    def hidden(match: re.Match[str]) -> str:
        if not hides(match):
            return match[0]
        start, end = match.span(match.lastgroup or 0)
        return text[match.start() : start] + REDACTED + text[end : match.end()]

    return pattern.sub(hidden, text)


def _of_address(address: str) -> Iterator[str]:
    for match in _IN_ADDRESS.finditer(address if "://" in address else ""):
        if _is_secret_in_address(match):
            yield from in_query([secret := match[match.lastgroup or 0], unquote(secret)])


def _is_secret_in_address(match: re.Match[str]) -> bool:
    """Azure Functions calls its key `code`."""
    return match["name"] in (None, "code") or _is_suspect(match["name"])


def in_environment() -> dict[str, str]:
    """Each credential's variable, by its value."""
    found = {}
    for name in filter(_is_suspect, os.environ):
        value = os.environ.get(name, "").strip()
        drawn = re.search("_(?:TOKEN|SECRET)$", name) and re.fullmatch(r"(?=.*\d)\S{16,}", value)
        if len(value) >= 8 and (_SURELY.search(name) or drawn or _ISSUED.fullmatch(value)):
            found[value] = name
    return found
