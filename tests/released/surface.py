"""Lists the names that a program can depend on: flags, functions, keywords, attributes and keys."""

import contextlib
import dataclasses
import inspect
import io
import random
import re
import typing
from collections.abc import Mapping
from importlib import import_module
from unittest import mock

import judgebias
from judgebias.cli import main

COMMANDS = ("demo", "audit", "compare", "rank", "plan", "label", "run", "probe")
MODULES = ("judgebias", "judgebias.core")


def flags():
    for command in COMMANDS:
        printed = io.StringIO()
        with contextlib.redirect_stdout(printed), mock.patch.dict("os.environ", COLUMNS="400"):
            main([command, "--help"])
        for flag in re.findall(r"(?m)^\W{1,6}?(--[a-z][a-z-]*)", printed.getvalue()):
            yield f"judgebias {command} {flag}"


def python_names():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            yield path
            if isinstance(value, type) and issubclass(value, Exception):
                yield from (f"{path} is {base.__name__}" for base in value.__mro__[1:-2])
            elif callable(value):
                yield from _arguments(path, value)
                if isinstance(value, type):
                    yield from _members(path, value)


def _arguments(path, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        if parameter.kind is parameter.VAR_KEYWORD:
            names = _unpacked(function, parameter)
        else:
            names = [] if parameter.kind is parameter.VAR_POSITIONAL else [parameter.name]
        yield from (f"{path}({name}=)" for name in names)
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{path}({parameter.name} at {place})"


def _unpacked(function, parameter):
    """The keys of the TypedDict in `**keywords: Unpack[...]`."""
    hint = parameter.annotation
    if isinstance(hint, str):  # swap_and_judge imports its keywords only for type checkers
        known = vars(import_module("judgebias.api.judging")) | inspect.unwrap(function).__globals__
        hint = eval(hint, known)
    return [name for keys in typing.get_args(hint) for name in keys.__annotations__]


def _members(path, kind):
    for name in dir(kind):
        if not name.startswith("_"):
            yield f"{path}.{name}"
            if inspect.isfunction(member := getattr(kind, name)):
                yield from _arguments(f"{path}.{name}", member)


def _children(value):
    """A list's members go by their names, as findings and steps differ in their keys."""
    for member in value:
        name = member.get("name") if isinstance(member, dict) else getattr(member, "name", None)
        yield f"[{name or ''}]", member


def json_keys(path, value):
    yield path
    if isinstance(value, dict):
        for key, member in value.items():
            # Parts repeat the whole's findings and steps, so their names would add nothing.
            if key in ("slices", "judges") and member:
                inner = json_keys(f"{path}.{key}", member)
                yield from (path + re.sub(r"\[.*?]", "[]", it[len(path) :]) for it in inner)
            else:
                yield from json_keys(f"{path}.{key}", member)
    elif isinstance(value, list):
        for label, member in _children(value):
            if isinstance(member, dict):
                yield from json_keys(path + label, member)


def attributes(path, value):
    yield path
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            if not field.metadata.get("internal"):
                yield from attributes(f"{path}.{field.name}", getattr(value, field.name))
    elif isinstance(value, Mapping) and path.endswith(".details"):
        yield from (f"{path}[{key!r}]" for key in value)
    elif isinstance(value, list | tuple):
        for member in filter(dataclasses.is_dataclass, value):
            yield from attributes(f"{path}[]", member)


def result_names(command, folder):
    for result in RESULTS[command](folder):
        yield from json_keys(f"{command} --json ", result.to_dict())
        yield from attributes(f"{command}()", result)
        methods = [name for name in dir(result) if inspect.ismethod(getattr(result, name, None))]
        for name in methods:
            if not name.startswith("_"):
                yield f"{command}().{name}()"
                yield from _arguments(f"{command}().{name}", getattr(result, name))
        if command == "run":
            yield from (f"run().rows[][{key!r}]" for row in result.rows for key in row)


def _text(draw):
    parts = ["Plain words here."] * draw.randint(1, 12)
    marks = ["# Title\n", "\n- one\n- two\n", "**bold**", "(Smith, 2020)", "Certainly, definitely."]
    return " ".join([mark for mark in marks if draw.random() < 0.4] + parts)


def verdicts(systems=("gpt-4", "claude-v1", "gpt-3.5-turbo", "vicuna-13b"), judges=("gpt-4",)):
    """Simulated judges with a liking for length and the first slot, and a few failed calls."""
    draw, rows = random.Random(0), []
    for item in range(240):
        a, b = draw.sample(systems, 2)
        texts, merit = (_text(draw), _text(draw)), draw.gauss(0, 1)
        lead = merit + (len(texts[0]) - len(texts[1])) / 150
        pair = {"item": item, "topic": "xy"[item % 2], "prompt": f"Question {item}?"}
        pair |= {"system_a": a, "system_b": b, "response_a": texts[0], "response_b": texts[1]}
        pair["human"] = "ab"[merit < 0] if item % 3 else ""
        for judge in judges:
            first, second = ("ab"[lead + slot + draw.gauss(0, 0.4) < 0] for slot in (0.4, -0.4))
            first = "error" if item % 40 == 1 else first
            rows.append(pair | {"judge": judge, "verdict": first, "verdict_swapped": second})
    return rows


def scores():
    draw = random.Random(1)
    return [
        {"item": item, "prompt": f"Question {item}?", "system": system, "response": _text(draw)}
        | {"score": min(5, human + draw.randint(0, 1)), "human": human}
        for item in range(80)
        for system in ("new", "old")
        for human in [draw.randint(1, 5)]
    ]


def longer(first, second):
    return "first" if len(first) + 20 > len(second) else "second"


def _audits(_):
    panel = verdicts(judges=("gpt-4", "claude-v1"))
    yield judgebias.audit(panel, by="topic", fail_on="any")
    yield judgebias.audit(scores())


def _comparisons(_):
    two = {"system": "new", "baseline": "old"}
    yield judgebias.compare(verdicts(("new", "old"), ("j", "k")), by="topic", require=0.5, **two)
    yield judgebias.compare(verdicts(("new", "old")), own="gpt-4=new", own_offset=0.02, **two)
    yield judgebias.compare(scores(), **two)


def _runs(folder):
    pairs = verdicts()[:3]
    yield judgebias.run(pairs, longer, out=folder / "judged.csv")
    yield judgebias.run(pairs, lambda first, second: 0.75)
    yield judgebias.run(pairs, lambda response: 3, scale="1-5")
    yield judgebias.run(pairs, lambda first, second: "first" if first < second else "unsure")


def _probes(_):
    yield judgebias.probe(verdicts(), longer, probes="all", sample=30, fail_on="any")
    yield judgebias.probe(
        scores(), lambda response: min(5, len(response) / 60), scale="0-5", sample=30
    )


RESULTS = {
    "audit": _audits,
    "compare": _comparisons,
    "rank": lambda _: [judgebias.rank(verdicts(), baseline="vicuna-13b")],
    "plan": lambda _: [judgebias.plan(verdicts(("new", "old")), system="new", baseline="old")],
    "label": lambda folder: [judgebias.label(verdicts(), out=folder / "page.html", sample=3)],
    "run": _runs,
    "probe": _probes,
}


def names(part, folder):
    if part in RESULTS:
        return set(result_names(part, folder))
    return set({"flags": flags, "python": python_names}[part]())


PARTS = ("flags", "python", *RESULTS)
