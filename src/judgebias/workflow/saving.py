"""Writing a judge to a file, which `judge_file.py` reads."""

from __future__ import annotations

import json
import os
import textwrap
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

import tomlkit

from judgebias.judge import naming, specs, withheld
from judgebias.judge.backend import Backend, Judge
from judgebias.judge.blueprint import Blueprint, Saved
from judgebias.judge.fields import PROMPT, field_named
from judgebias.judge.fingerprint import own_files
from judgebias.judge.functions import Function
from judgebias.judge.loading import prompts_read
from judgebias.judge.prompts import placeholders
from judgebias.judge.wrappers import layers
from judgebias.model.credentials import in_environment
from judgebias.model.errors import InputError
from judgebias.model.phrases import printable
from judgebias.model.questions import Offered, ScoreRange, identifier, scale_named
from judgebias.model.text import Option, fill
from judgebias.workflow import judge_file
from judgebias.workflow.destination import check_destination, save
from judgebias.workflow.judging import ReportingSession
from judgebias.workflow.options import Destination
from judgebias.write.seals import toml_to_seal

_HEAD = "A judge for judgebias, and for judgebias.load_judge() to deploy. It holds no key."
_REMARKS = {
    "pass_at": "This score, or any better one, is a pass.",
    "rules": "These stand before the prompt.",
    "steps": "What the model writes first, each in a call of its own.",
    "tuned_on": "Hashes of the items whose labels had a part in making this judge.",
    "inputs": "What fills each placeholder or parameter.",
    "header": "These must be given again.",
    "sources": "Digests of your files that the judge rests on, as they were when it was saved.",
}


def check_savable(
    blueprint: Blueprint, path: Destination, keyword: str, inputs: Iterable[Destination] = ()
) -> None:
    """Refuses a judge that no file could hold, or a place for it, before any call is paid for."""
    if Path(path).suffix.lower() != ".toml":
        raise InputError(fill("{}: the name must end in .toml.", Option(keyword, str(path))))
    check_destination(path, "judge", [*inputs, *blueprint.files], keyword)
    try:
        _content(_whole(blueprint, None, _folder(Path(path))), "")
    except InputError as error:
        raise InputError(Option(keyword, str(path)), ": ", error.text) from None


def save_judge(session: ReportingSession, path: Destination, comment: str = "") -> None:
    """The session's judge, under a `comment` for whoever opens the file."""
    with chdir(session.home):
        target = Path(path).expanduser()
        document = _whole(session.blueprint, session.judge, _folder(target))
        save(target, "judge", _content(document, comment))


def _folder(path: Path) -> Path:
    return path.expanduser().resolve().parent


def _whole(blueprint: Blueprint, judge: Judge | None, folder: Path) -> dict[str, Any]:
    """Only the `judge` that was built from it knows which columns it takes."""
    judge_file.check_mark(blueprint)
    setup, task = blueprint.setup, blueprint.setup.task
    saved = [one for one in layers(judge) if isinstance(one, Saved)] if judge else []
    theirs = {backend for one in saved for backend in one.backends}
    own = [one for one in judge.backends if one not in theirs] if judge else []
    named = [one for one in specs.leaves(blueprint.recipe) if not isinstance(one, Blueprint)]
    if not any(map(specs.is_model, named)) and not any(one.remote for one in own):
        setup = specs.Setup(task, params=setup.params, offered=setup.offered)
    servers, params = withheld.without_credentials(setup)
    files, roots = _python(named, own)
    is_named = all(isinstance(one, str) for one in named)
    document = {
        "version": judge_file.VERSION,
        "name": blueprint.name if not blueprint.files else "",
        **_recipe(blueprint.recipe, saved, folder),
        "scale": task.scale and _scale(task.scale),
        "pass_at": None if blueprint.pass_at is None else float(blueprint.pass_at),
        "lower_is_better": blueprint.lower_is_better if task.scale else None,
        "reply_key": [*task.keys],
        "no_ties": not task.ties or None,
        "logprobs": setup.logprobs or None,
        "base_url": servers.base_url,
        "api_key_env": servers.api_key_env,
        "import_from": [_relative(root, folder) for root in roots],
        "conversations": setup.offered.conversations or None,
        "steps": [*setup.guidance.steps],
        "rules": setup.guidance.rules,
        "system_message": setup.wording.system_message,
        "criterion": setup.wording.criterion,
        "template": setup.wording.template,
        "tuned_on": "".join(
            f"{line}\n" for line in textwrap.wrap(" ".join(sorted(blueprint.tuned_on)), 85)
        ),
        "param": _params(params, has_function=not all(map(specs.is_model, named))),
        "inputs": _inputs(setup, own),
        "direction": {
            k: "lower" if is_lower else "higher" for k, is_lower in blueprint.directions.items()
        },
        "header": servers.header,
        "sources": {
            _relative(file, folder): naming.source_digest(file, as_loaded=is_named)
            for file in files
        },
    }
    return {key: value for key, value in document.items() if value not in (None, "", [], {})}


def _recipe(recipe: specs.JudgeRecipe, saved: Sequence[Saved], folder: Path) -> dict[str, Any]:
    def written(member: specs.Member) -> Any:
        if isinstance(member, Blueprint):
            built = next((one.judges[0] for one in saved if one.blueprint is member), None)
            return {"version": 0, "name": member.called("")} | _whole(member, built, folder)
        if inner := specs.recipe_of(member):
            return _recipe(inner, saved, folder)
        where, name = _place(member)
        is_file = where.endswith(".py") and not specs.is_model(member)
        return f"{_relative(Path(where), folder) if is_file else where}:{name}"

    fixes, members = recipe.fixes, recipe.members
    if len(members) == 1 and fixes == specs.Fixes() and (inner := specs.recipe_of(members[0])):
        return _recipe(inner, saved, folder)
    first, *others = map(written, members)
    if any(isinstance(one, dict) for one in others):
        others = [one if isinstance(one, dict) else {"judge": one} for one in others]
    table = {
        "judge": first,
        "panel": others,
        "debias": fixes.both_orders,
        "strip_formatting": fixes.strip_formatting,
        "mask_names": fixes.mask_names,
        "mask": [*fixes.mask],
    }
    return {key: value for key, value in table.items() if value}


def _place(member: specs.Member) -> tuple[str, str]:
    where, _, name = (member if isinstance(member, str) else naming.spec_of(member)).rpartition(":")
    return where, name


def _python(
    members: Iterable[specs.Member], backends: Iterable[Backend]
) -> tuple[list[Path], list[Path]]:
    """The user's files that these rest on, and the folders from which they are imported."""
    places = [_place(one)[0] for one in members if not specs.is_model(one)]
    functions = [one.function for one in backends if isinstance(one, Function)]
    files = own_files(places, functions).union(*map(prompts_read, places))
    return sorted(files), [*dict.fromkeys(filter(None, map(naming.import_root, places)))]


def _relative(path: Path, folder: Path) -> str:
    path = path.expanduser().resolve()
    with suppress(ValueError):  # on another drive
        path = Path(os.path.relpath(path, folder))
    return path.as_posix()


def _scale(scale: ScoreRange) -> str | list[float]:
    names = ("pass/fail", "any", f"{scale.low:g}-{scale.high:g}")
    return next((name for name in names if scale_named(name) == scale), [scale.low, scale.high])


def _params(params: dict[str, Any], *, has_function: bool) -> dict[str, Any] | str:
    try:
        plain = json.loads(text := json.dumps(params, allow_nan=False, ensure_ascii=False))
    except (TypeError, ValueError):
        plain = None
    if plain is None or (has_function and plain != params):
        said = "A file can hold only those values of {} that are of JSON's own types."
        raise InputError(fill(said, Option("param")))
    with suppress(TypeError, ValueError):  # TOML has no null
        again = tomllib.loads(tomlkit.dumps({"param": _inline(plain)}))["param"]
        if json.dumps(again) == json.dumps(plain) and judge_file.is_table_of_params(plain):
            return dict(plain)
    return text


def _inputs(setup: specs.Setup, backends: Sequence[Backend]) -> dict[str, str]:
    """All of the table that had a say in what the judge is shown, and no more."""
    offered, alone = setup.offered, bool(setup.task.scale)
    functions = [one for one in backends if isinstance(one, Function)]
    written = [*placeholders(setup.wording), *(n for one in functions for n in one.given)]
    texts = {
        identifier(name): offered.texts[identifier(name)]
        for name in written
        if identifier(name) in offered.texts
        if field_named(name, offered, alone=alone) != field_named(name, Offered(), alone=alone)
    }
    fields = [field for one in backends for field in one.fields]
    if "prompt" in offered.texts.values() and any(_needs_prompt(one, setup) for one in backends):
        texts["prompt"] = "prompt"
    unfilled = judge_file.unfilled(setup.wording, offered, alone=alone)
    return {
        **{name: "response" if alone and it == "first" else it for name, it in texts.items()},
        **{
            field.column: judge_file.COLUMN if field.slot is None else judge_file.SIDED
            for field in fields
            if field.column
        },
        **dict.fromkeys(unfilled, judge_file.AS_WRITTEN),
    }


def _needs_prompt(backend: Backend, setup: specs.Setup) -> bool:
    """The built-in prompt has a form without one, and a function may have its own default."""
    if not isinstance(backend, Function):
        return PROMPT in backend.fields and bool(setup.wording.template or setup.guidance.steps)
    taking = [backend.signature.parameters[n] for n, it in backend.given.items() if it == PROMPT]
    return any(one.default is one.empty for one in taking)


def _content(document: Mapping[str, Any], comment: str) -> bytes:
    lines = [line for part in [*comment.splitlines(), _HEAD] for line in textwrap.wrap(part, 98)]
    head = "".join(f"# {printable(line)}\n" for line in lines)
    text = head + tomlkit.dumps(_table(document, tomlkit.document()))
    if variables := [name for key, name in in_environment().items() if key in text]:
        raise InputError(f"The judge's texts hold the key in {variables[0]}, which no file may.")
    try:
        return toml_to_seal(text)
    except UnicodeEncodeError:
        raise InputError("The judge's texts hold a character that is not valid Unicode.") from None


def _table(values: Mapping[str, Any], table: Any) -> Any:
    for key, value in sorted(values.items(), key=lambda entry: _is_table(entry[1])):
        if key == "param" and isinstance(value, dict):
            item = _inline(value)
        elif isinstance(value, dict):
            item = _table(value, tomlkit.table())
        elif _is_table(value):
            item = tomlkit.aot()
            item.extend(_table(one, tomlkit.table()) for one in value)
        else:
            item = _text(value) if isinstance(value, str) else tomlkit.item(value)
        table.add(key, item.comment(_REMARKS[key]) if key in _REMARKS else item)
    return table


def _is_table(value: object) -> bool:
    return isinstance(value[0] if isinstance(value, list) else value, dict)


def _inline(params: Mapping[str, Any]) -> Any:
    """Each on one line, so that they keep their order."""
    table = tomlkit.table()
    for key, value in params.items():
        holder = tomlkit.array()
        holder.append(value)
        table.add(key, holder.item(0))
    return table


def _text(text: str) -> Any:
    """Line by line, where TOML gives that back exactly."""
    lines = f"'''\n{text}'''"
    with suppress(ValueError):
        if "\n" in text and tomllib.loads(f"text = {lines}") == {"text": text}:
            return tomlkit.value(lines)
    return tomlkit.value(json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f"))
