"""Reading a saved judge: the format "saved judges 1", which `saving.py` writes."""

from __future__ import annotations

import json
import math
import os
import re
import sys
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from judgebias.judge import naming, specs
from judgebias.judge.backend import Task
from judgebias.judge.blueprint import Blueprint
from judgebias.judge.fields import field_named
from judgebias.judge.guidance import Guidance, Step
from judgebias.judge.prompts import Wording, placeholders
from judgebias.judge.servers import Servers
from judgebias.judge.specs import is_saved
from judgebias.judge.withheld import NOT_SAVED
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.phrases import listing, printable
from judgebias.model.questions import Offered, identifier, scale_named
from judgebias.read.open.toml_files import read_versioned, without_version
from judgebias.read.quoting import quoted

VERSION = 1
_MOST_MEGABYTES = 100
"""Enough for the hashes of a million items."""
COLUMN, SIDED, AS_WRITTEN = "column", "column of each response", "as written"
_TEXTS = {"prompt": "prompt", "response": "first", "first": "first", "second": "second"}
WAYS = {"lower": True, "higher": False}

_Kind = tuple[tuple[type, ...], str]
_TEXT: _Kind = (str,), "a text in quotes"
_SWITCH: _Kind = (bool,), "true or false, without quotes"
_NAMES: _Kind = (list,), 'a list of texts, such as ["one", "two"]'
_TABLE: _Kind = (dict,), "a table of texts, under its name in square brackets"
_RECIPE: dict[str, _Kind] = {
    "judge": ((str, dict), 'a text such as "openai:MODEL" or "file.py:function"'),
    "panel": ((list,), "a list of judges"),
    **dict.fromkeys(["debias", "strip_formatting", "mask_names"], _SWITCH),
    "mask": _NAMES,
}
_WHOLE: dict[str, _Kind] = {
    **_RECIPE,
    **dict.fromkeys(["name", "template", "system_message", "criterion", "rules"], _TEXT),
    **dict.fromkeys(["base_url", "api_key_env", "tuned_on"], _TEXT),
    **dict.fromkeys(["no_ties", "logprobs", "lower_is_better", "conversations"], _SWITCH),
    **dict.fromkeys(["reply_key", "steps", "import_from"], _NAMES),
    **dict.fromkeys(["inputs", "header", "direction", "sources"], _TABLE),
    "scale": ((str, list), 'a text such as "1-10", "pass/fail" or "any"'),
    "pass_at": ((int, float), "a number, without quotes"),
    "param": ((dict, str), "a table, under the line [param]"),
}


def read_judge(path: str | os.PathLike[str]) -> Blueprint:
    file, name = Path(path).expanduser().absolute(), printable(os.fspath(path))
    if not file.is_file():
        raise InputError(f"There is no file {name}, which is given as a saved judge.")
    document = read_versioned(file, name, "judge", VERSION, _MOST_MEGABYTES)
    try:
        return _whole(document, file)
    except InputError as error:
        raise InputError(f"{name}: ", error.text) from None


def unfilled(wording: Wording, offered: Offered, *, alone: bool) -> list[str]:
    """The names in braces that a model would be sent as they are written."""
    return [
        name
        for name in placeholders(wording)
        if not field_named(name, offered, alone=alone)
        if " " not in name and not (name == "criterion" and wording.criterion)
    ]


def check_mark(blueprint: Blueprint) -> None:
    mark, scale = blueprint.pass_at, blueprint.setup.task.scale
    if mark is None:
        return
    if not scale:
        raise InputError("A pass mark is for a judge with a scale.")
    if not (math.isfinite(mark) and scale.low <= mark <= scale.high):
        raise InputError(f"The pass mark {mark:g} is off the judge's scale.")
    if blueprint.directions:
        raise InputError("One pass mark cannot serve reply keys that run different ways.")


def _whole(document: dict[str, Any], file: Path) -> Blueprint:
    _check_keys(document, _WHOLE)
    get = document.get
    for table in ("param", "header", "sources"):
        for key, value in get(table, {}).items() if isinstance(get(table), dict) else ():
            if key in _WHOLE and (table, value) != ("header", NOT_SAVED):
                raise InputError(
                    f"{key} stands below [{table}], so it is part of that. Move it up."
                )
    scale = scale_named(get("scale", ""))
    if "scale" in document and not scale:
        raise InputError(f"scale must be {_WHOLE['scale'][1]}.")
    for step in get("steps", ()):
        _check_among("A step", step, get_args(Step))
    for way in get("direction", {}).values():
        _check_among("A direction", way, WAYS)
    if not scale and (get("lower_is_better") or get("direction")):
        raise InputError("A direction is for a judge with a scale.")
    hashes = get("tuned_on", "").split()
    if not all(re.fullmatch(r"[0-9a-f]{16}", one) for one in hashes):
        raise InputError("tuned_on is damaged: it holds hashes of 16 digits, with spaces between.")
    wording = Wording(get("template"), get("system_message"), get("criterion"))
    setup = specs.Setup(
        Task(ties=not get("no_ties"), scale=scale, keys=tuple(get("reply_key", ()))),
        Servers(get("base_url"), get("api_key_env"), get("header")),
        wording,
        _params(get("param", {})),
        get("logprobs", False),
        _offered(get("inputs", {}), get("conversations", False), wording, alone=bool(scale)),
        Guidance(get("rules", ""), tuple(get("steps", ()))),
    )
    for folder in (str(_beside(file, one)) for one in get("import_from", ())):
        sys.path += [] if folder in sys.path else [folder]
    sources = {_beside(file, name): digest for name, digest in get("sources", {}).items()}
    recipe = _recipe(document, file)
    blueprint = Blueprint(
        recipe,
        setup,
        pass_at=get("pass_at"),
        lower_is_better=get("lower_is_better"),
        tuned_on=frozenset(hashes),
        directions={key: WAYS[way] for key, way in get("direction", {}).items()},
        name=get("name", ""),
        files=(file, *sources),
        notices=tuple(_changes(sources, recipe, file)),
    )
    check_mark(blueprint)
    return blueprint


def _check_keys(table: Mapping[str, Any], kinds: Mapping[str, _Kind]) -> None:
    for key, value in table.items():
        if key not in kinds:
            close = get_close_matches(key, kinds, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(kinds)}."
            raise InputError(f"{quoted(key)} is not a key of a saved judge. {hint}")
        kind = kinds[key]
        is_right = type(value) in kind[0]
        if is_right and kind in (_NAMES, _TABLE):
            inside = value.values() if kind is _TABLE else value
            is_right = all(isinstance(one, str) for one in inside)
        if not is_right:
            below = f" A key below the line [{key}] is part of it." if type(value) is dict else ""
            raise InputError(f"{key} must be {kind[1]}.{below}")
    if "judge" not in table:
        raise InputError('It names no judge. It needs a line such as judge = "openai:MODEL".')


def _check_among(what: str, value: str, known: Any) -> None:
    if value not in known:
        choices = ", ".join(f'"{one}"' for one in known)
        raise InputError(f"{what} is one of {choices}, not {quoted(value)}.")


def _recipe(table: Mapping[str, Any], file: Path) -> specs.JudgeRecipe:
    members = tuple(_member(one, file) for one in [table["judge"], *table.get("panel", ())])
    switches = (table.get(key, False) for key in ("debias", "strip_formatting", "mask_names"))
    return specs.JudgeRecipe(members, specs.Fixes(*switches, mask=tuple(table.get("mask", ()))))  # type: ignore[misc]


def _member(given: object, file: Path) -> specs.Member:
    if isinstance(given, dict) and "version" in given:
        return _whole(without_version(given, "A member", "judge", VERSION), file)
    if isinstance(given, dict):
        _check_keys(given, _RECIPE)
        recipe = _recipe(given, file)
        return recipe.members[0] if given.keys() == {"judge"} else recipe
    if not isinstance(given, str) or is_saved(given):
        raise InputError(f"Each judge must be {_RECIPE['judge'][1]}.")
    where, _, name = given.rpartition(":")
    is_file = where.endswith(".py") and not specs.is_model(given)
    return f"{_beside(file, where)}:{name}" if is_file else given


def _beside(file: Path, name: str) -> Path:
    return (file.resolve().parent / Path(name).expanduser()).resolve()


def _params(given: dict[str, Any] | str) -> dict[str, Any]:
    """TOML has no null, so parameters with one are a text of JSON."""
    try:
        params = json.loads(given if isinstance(given, str) else json.dumps(given))
    except (TypeError, ValueError):
        params = None
    if not isinstance(params, dict):
        raise InputError("param must be a table of JSON's own types, or a JSON object as a text.")
    return params


def is_table_of_params(params: Mapping[str, Any]) -> bool:
    """Whether none of them would be taken for a key of the file that has slipped down."""
    return params.keys().isdisjoint(_WHOLE)


def _offered(
    inputs: Mapping[str, str], conversations: bool, wording: Wording, *, alone: bool
) -> Offered:
    for name, meaning in inputs.items():
        known = [COLUMN, *([] if alone else [SIDED]), *_TEXTS, AS_WRITTEN]
        _check_among(f"{quoted(name)}, which stands below [inputs],", meaning, known)
    named = {identifier(name): meaning for name, meaning in inputs.items()}
    offered = Offered(
        {name: _TEXTS[meaning] for name, meaning in named.items() if meaning in _TEXTS},
        shared=frozenset(name for name in named if named[name] == COLUMN),
        sided=frozenset(name for name in named if named[name] == SIDED),
        conversations=conversations,
    )
    unknown = [n for n in unfilled(wording, offered, alone=alone) if identifier(n) not in named]
    if unknown:
        raise InputError(
            f"Nothing says what fills {listing([f'{{{name}}}' for name in unknown])}. Below "
            f'[inputs], add {identifier(unknown[0])} = "{COLUMN}", or "{AS_WRITTEN}" to send it so.'
        )
    return offered


def _changes(
    sources: Mapping[Path, str], recipe: specs.JudgeRecipe, file: Path
) -> Iterator[Notice]:
    """A file that is not there may have been installed as a package since."""
    named = {Path(one.rpartition(":")[0]) for one in specs.leaves(recipe) if isinstance(one, str)}
    for source, digest in sources.items():
        beside = [one for one in sources if one.parent == source.parent and one.is_file()]
        is_neighbour = source not in named and not named.isdisjoint(beside)
        is_neighbour = is_neighbour and any(naming.imports(one, source.stem) for one in beside)
        used = naming.imported_for(source) if is_neighbour else source
        if used.is_file() and naming.source_digest(used) != digest:
            what = f"{source.name} has changed since {file.name} was saved"
            step = "Test it and save it again."
            if used != source:
                what = f"Python imports {used} in place of the {source.name} of {file.name}"
                step = "Give the two modules different names."
            said = f"{what}, so this may not be the judge that was tested. {step}"
            yield Notice("other", printable(said))
