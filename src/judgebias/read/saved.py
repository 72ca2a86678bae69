"""A reading as a TOML file, which holds the reading options under their Python names."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from judgebias.model.errors import InputError
from judgebias.model.flags import declared_in
from judgebias.model.phrases import printable
from judgebias.model.reading import KEYWORDS, HowToRead, ReadSettings
from judgebias.model.text import Option, Text, written
from judgebias.read.names import key_of
from judgebias.read.open.text_files import open_text
from judgebias.read.open.toml_files import read_versioned
from judgebias.read.options import checked, extended
from judgebias.read.quoting import quoted

VERSION = 1
_NOTHING = ReadSettings()
_HEAD = (
    "How judgebias is to read a table. Every command takes this file with `--reading`.",
    "Each key is an option that `judgebias overview --help` lists, with _ in place of -.",
)


@dataclass(frozen=True)
class SavedReading:
    path: str
    options: ReadSettings

    def beneath(self, typed: ReadSettings) -> ReadSettings:
        """The typed options on top of these. A column is not ignored if `by` names it."""
        by = typed.by and key_of(typed.by)
        ignore = tuple(name for name in self.options.ignore if key_of(name) != by)
        # Next week's file may well lack a column that nobody wanted.
        saved = replace(self.options, by=typed.by, ignore=ignore, may_lack=frozenset(ignore))
        return extended(replace(saved, over=typed.over), typed.given())

    def shortened(self, options: ReadSettings) -> tuple[Option, ...]:
        """The options as this file and what they add, unless they have taken something away."""
        more = options.given(beyond=self.options)
        if extended(self.options, more).given() != options.given():
            return options.given()
        return Option("reading", self.path), *more


def opened_reading(path: str | os.PathLike[str]) -> SavedReading:
    name = printable(os.fspath(path))
    document = read_versioned(Path(path).expanduser(), name, "reading", VERSION, megabytes=1)
    try:
        keywords = dict(_keyword(key, value) for key, value in document.items())
        return SavedReading(os.fspath(path), checked(keywords))
    except InputError as error:
        raise InputError(f"{name}: ", error.text) from None


def _keyword(key: str, value: Any) -> tuple[str, Any]:
    keyword = key.replace("-", "_")
    if keyword not in KEYWORDS:
        close = get_close_matches(keyword, KEYWORDS, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(KEYWORDS)}."
        raise InputError(f"{quoted(key)} is not a reading option. {hint}")
    unset = getattr(_NOTHING, keyword)
    kinds: tuple[type, ...] = (str, int)
    if isinstance(unset, bool):
        kinds, wanted = (bool,), "true or false, without quotes"
    elif isinstance(unset, Mapping) or keyword == "column_per":
        kinds, wanted = (dict, list, str), f"a table, under the line [{keyword}]"
    elif isinstance(unset, tuple):
        kinds, wanted = (list, str), "a list of names"
    elif keyword == "pass_at":
        kinds, wanted = (int, float), "a number, without quotes"
    else:
        wanted = "a text in quotes"
    if type(value) not in kinds:
        raise InputError(f"{keyword} must be {wanted}.")
    return keyword, dict(_entries(keyword, value)) if isinstance(value, dict) else value


def _entries(keyword: str, table: Mapping[str, Any], outer: str = "") -> Iterator[tuple[str, Any]]:
    """TOML takes a key such as 0.5 or scores.tone for a table within a table."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _entries(keyword, value, f"{outer}{key}.")
        elif keyword == "column" and key.replace("-", "_") in {*KEYWORDS} - {"order", "metric"}:
            raise InputError(f"{key} stands below [{keyword}], so it is part of that. Move it up.")
        elif isinstance(value, list) and keyword != "column_per":
            raise InputError(f"{quoted(key)} in [{keyword}] must have one value, not a list.")
        else:
            yield outer + key, value if isinstance(value, list) else str(value)


def as_toml(options: ReadSettings, earlier: Path | None = None) -> str:
    """Within the `earlier` file, if there is one, so that its comments and its order stay."""
    import tomlkit

    document = tomlkit.document()
    before = _NOTHING
    if earlier is None:
        for line in _HEAD:
            document.add(tomlkit.comment(line))
        document["version"] = VERSION
    else:
        with open_text(earlier, printable(earlier)) as file:
            document = tomlkit.parse(file.read())
        before = opened_reading(earlier).options
    helps = {one.name: written(Text(one.flag.help), "shell") for one in declared_in(HowToRead)}
    for keyword in (one for one in KEYWORDS if getattr(options, one) != getattr(before, one)):
        key = next((key for key in document if key.replace("-", "_") == keyword), keyword)
        value, old = _as_stored(options, keyword), document.get(key)
        if value == _as_stored(_NOTHING, keyword):
            del document[key]
        elif isinstance(value, dict) and isinstance(old, dict):
            for gone in old.keys() - value.keys():
                del old[gone]
            old.update({name: each for name, each in value.items() if old.get(name) != each})
        else:
            document[key] = tomlkit.item(value).comment(helps[keyword].partition(". ")[0])
    return tomlkit.dumps(document)


def _as_stored(options: ReadSettings, keyword: str) -> Any:
    value = getattr(options, keyword)
    if keyword == "column_per" and value[:1] not in ((), ("",)):
        return {value[0]: [*value[1:]]}
    if isinstance(value, tuple):
        return [*filter(None, value)]
    return dict(value) if isinstance(value, Mapping) else value
