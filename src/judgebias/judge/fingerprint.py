"""A digest of what decides a Python judge's answers, the same in every process.

It covers the judge's code and what that code refers to or imports: helpers, constants, closures,
defaults and attributes. It leaves out credentials, clock readings, and what changes while the
judge runs. Where in doubt it includes: paying again is better than reusing another's verdicts.

Caches hold these digests, so what is added must leave that of a self-contained function as it is.
"""

from __future__ import annotations

import dis
import hashlib
import inspect
import os
import re
import sys
import time
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from enum import Enum
from functools import partial
from importlib.util import resolve_name
from logging import Logger
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from judgebias.judge.loading import file_digest, import_own, in_library, is_own
from judgebias.model.credentials import REDACTED, in_environment, is_credential, settings_in

_PLAIN = (bytes, int, float, complex, type(None), PurePath, Enum, re.Pattern)
_DEPTH = 100
_LARGE = 2**26
"""Bytes. Spelling out a larger array would take several times its memory."""

_Place = tuple[int, str]
"""A variable: the id of what holds it, and its name."""

_RUN_LEFT: dict[_Place, tuple[object, str, str]] = {}
"""Variables that a run changed: their holder, and their digests after it and before it."""


class Fingerprint:
    def __init__(self, value: object) -> None:
        self._value, self._walk = value, _Walk(in_environment())
        self.digest = self._walk.digest(value, _DEPTH)
        self.reads_files = self._walk.readers > 0

    def forget_files(self) -> None:
        """Make the helpers that remember a file read it again, so that the run sees them do it."""
        while self._walk.remembering:
            self._walk.remembering.pop().cache_clear()

    def settle(self) -> None:
        """After a run. What it changed is then no change of setting, unless it changes again."""
        _Walk(self._walk.keys, self._walk.variables).digest(self._value, _DEPTH)


def own_files(places: Iterable[str], functions: Iterable[object]) -> set[Path]:
    """Of the user's Python: these files or modules, what the functions' digests cover, and all
    that those import as they load.

    A constant does not say where it came from, so it takes the imports to find its file.
    """
    walk, found = _Walk(()), set[Path]()
    for function in functions:
        with suppress(Exception):  # What came before an object that cannot be read still counts.
            walk.digest(function, _DEPTH)
    waiting = [
        *(_namespace(sys.modules.get(one)) or {"__file__": one} for one in places),
        *map(_namespace, walk.seen.values()),
    ]
    while waiting:
        known = waiting.pop()
        file = Path(str(known.get("__file__"))).expanduser()
        if file.suffix == ".py" and not in_library(str(file)) and file.resolve() not in found:
            found.add(file.resolve())
            with suppress(OSError, SyntaxError, ValueError):
                code = compile(file.read_bytes(), file, "exec", dont_inherit=True)
                waiting += map(_namespace, _loaded_by(code, known.get("__package__")))
    return set(filter(Path.is_file, found))


def _namespace(value: object) -> Mapping[str, Any]:
    """That of the module which defines it."""
    if isinstance(value, FunctionType):
        return value.__globals__
    module = sys.modules.get(value.__module__) if isinstance(value, type) else value
    return vars(module) if isinstance(module, ModuleType) else {}


def _loaded_by(code: CodeType, package: str | None) -> Iterator[ModuleType | None]:
    """What a module's own statements have imported. Nothing is imported now."""
    for name, listed, level in _imports(code):
        with suppress(ImportError):
            whole = resolve_name("." * level + name, package)
            yield from (sys.modules.get(f"{whole}.{one}", sys.modules.get(whole)) for one in listed)
            yield None if listed else sys.modules.get(whole)


class _Variables(dict[str, Any]):
    """Names and values, with what holds each."""

    def __init__(self, held: Iterable[tuple[object, str, object]]) -> None:
        listed = list(held)
        super().__init__((name, value) for _, name, value in listed)
        self.holders = {name: holder for holder, name, _ in listed}


class _Walk:
    def __init__(self, keys: Container[str], before: Mapping[_Place, str] | None = None) -> None:
        self.keys = keys
        self.seen: dict[int, object] = {}
        self.before = before or {}
        self.variables: dict[_Place, str] = {}
        self.readers = 0
        """How many functions so far have code that reads a file."""
        self.remembering: list[Any] = []

    def digest(self, value: object, depth: int) -> str:
        text = "\0".join(self.parts(value, depth))
        return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()

    def parts(self, value: object, depth: int) -> Iterator[str]:
        if isinstance(value, float | datetime) and _is_clock_reading(value):
            yield "now"
            return
        if isinstance(value, _PLAIN):
            yield repr(value)
            return
        if isinstance(value, str):
            yield repr(REDACTED if value in self.keys else settings_in(value))
            return
        yield "dict" if isinstance(value, _Variables) else type(value).__name__
        if depth <= 0 or id(value) in self.seen or isinstance(value, Logger):
            return
        if isinstance(value, list | tuple):
            yield from [self.digest(item, depth - 1) for item in value]
        elif isinstance(value, set | frozenset):
            yield from sorted(_Walk(self.keys).digest(item, depth - 1) for item in list(value))
        else:
            self.seen[id(value)] = value
            yield from self.contents(value, depth - 1)

    def variable(self, holder: object, name: str, value: object, depth: int) -> str:
        place = id(holder), name
        if place not in self.variables:
            now = self.digest([name, value], depth)
            if self.before.get(place, now) != now:
                _RUN_LEFT[place] = holder, now, self.before[place]
            _, after, before = _RUN_LEFT.get(place, (holder, now, now))
            self.variables[place] = before if now == after else now
        return self.variables[place]

    def contents(self, value: object, depth: int) -> Iterator[str]:
        if isinstance(value, Mapping):
            for name, item in [] if value is os.environ else list(value.items()):
                if isinstance(name, str) and is_credential(name, item):
                    continue
                if isinstance(value, _Variables):
                    yield self.variable(value.holders[name], name, item, depth + 1)
                else:
                    yield self.digest([name, item], depth + 1)
        elif isinstance(value, partial):
            yield self.digest([value.func, value.args, value.keywords], depth)
        elif isinstance(value, MethodType):
            yield self.digest([value.__func__, value.__self__], depth)
        elif isinstance(value, FunctionType):
            yield from self.function(value, depth)
        elif isinstance(value, CodeType):
            yield self.digest([value.co_code, value.co_consts, value.co_names], depth + 1)
        elif isinstance(value, ModuleType):
            yield value.__name__
            if is_own(value) and value.__name__ != "__main__":
                yield file_digest(Path(getattr(value, "__file__", None) or ""))
        elif isinstance(value, type):
            yield value.__qualname__
            for base in filter(_is_own_class, value.__mro__):
                yield self.digest(_attributes(base), depth)
        elif isinstance(value, staticmethod | classmethod):
            yield self.digest(value.__func__, depth)
        elif isinstance(value, property):
            yield self.digest(value.fget, depth)
        else:
            yield from self.instance(value, depth)

    def function(self, function: FunctionType, depth: int) -> Iterator[str]:
        code, known = function.__code__, function.__globals__
        # An installed package's globals lead through all of it; its closures hold the user's.
        names = set() if in_library(code.co_filename) else _names(code)
        held = [(known, name, known[name]) for name in sorted(names & known.keys())]
        cells = []
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not yet assigned
                cells.append((cell, name, cell.cell_contents))
        used = _Variables([*held, *cells])
        yield self.digest([code, function.__defaults__, function.__kwdefaults__, used], depth + 1)
        if not names:
            return
        self.readers += any(name.startswith("read_") for name in names) or (
            "open" in names and not names.isdisjoint({"read", "readlines", "load", "safe_load"})
        )
        imported = list(_imported(code, known))
        words = {word for one in _codes(code) for word in one.co_consts if isinstance(word, str)}
        reached = [
            *imported,
            *_members([*used.values(), *imported], names | words),
            *_members([function], names),
            *_environment(words if names & {"environ", "getenv"} else ()),
        ]
        yield from (self.digest(one, depth) for one in reached)

    def instance(self, value: Any, depth: int) -> Iterator[str]:
        kind, readers = type(value), self.readers
        yield self.digest([kind, getattr(value, "__dict__", {}).get("__wrapped__")], depth)
        if self.readers > readers and hasattr(kind, "cache_clear"):
            self.remembering.append(value)
        if _is_own_class(kind) or kind.__module__.startswith("judgebias."):
            yield self.digest(_attributes(value), depth)
        elif inspect.isbuiltin(value):
            yield value.__qualname__
        elif kind.__module__ == "numpy" and hasattr(value, "tobytes"):
            held = value.tobytes()
            yield self.digest(hashlib.sha256(held).digest() if len(held) > _LARGE else held, depth)
        elif kind.__module__.startswith("pandas") and hasattr(kind, "to_csv"):
            yield value.to_csv()
        elif kind.__module__ in ("collections", "datetime", "decimal", "fractions"):
            yield repr(value)
        else:  # a library's object, such as a client: its public settings, not its machinery
            settings = {k: v for k, v in _attributes(value).items() if k[0] != "_"}
            yield self.digest([v for v in settings.values() if inspect.isfunction(v)], depth)
            yield self.digest(settings, min(depth, 3))


def _is_clock_reading(value: float | datetime) -> bool:
    """Such as when a rate limiter last called. It differs in every process, and sets nothing."""
    seconds = value.timestamp() if isinstance(value, datetime) and value.year > 2000 else value
    if not isinstance(seconds, float) or seconds < 1000 or round(seconds, 4) == seconds:
        return False
    return abs(time.time() - seconds) < 86_400 or 0 <= time.monotonic() - seconds < 600


def _members(values: Iterable[object], names: set[str]) -> Iterator[_Variables]:
    """What code with these names can reach in the user's modules, classes and functions."""
    waiting, done = list(values), set()
    while waiting:
        holder = waiting.pop()
        if isinstance(holder, type) and _is_own_class(holder):
            wanted = {"__init__", "__post_init__", "__new__"}
        elif isinstance(holder, FunctionType) or (
            isinstance(holder, ModuleType) and is_own(holder)
        ):
            wanted = {name for name in names if not name.startswith("__")}
        else:
            continue
        if id(holder) not in done and (found := sorted(wanted & vars(holder).keys())):
            done.add(id(holder))
            yield _Variables((holder, name, vars(holder)[name]) for name in found)
            waiting += [vars(holder)[name] for name in found]


def _imported(code: CodeType, known: dict[str, Any]) -> Iterator[object]:
    """The user's modules that the code imports when it runs. They are imported now."""
    for one in _codes(code):
        for name, listed, level in _imports(one):
            yield from import_own(name, known, listed, level)


def _imports(code: CodeType) -> list[tuple[str, tuple[str, ...], int]]:
    """Each module, the names taken from it, and how many dots stand before it."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    wanted = [
        (step.argval, listed.argval or (), level.argval)
        for level, listed, step in zip(steps, steps[1:], steps[2:], strict=False)
        if step.opname == "IMPORT_NAME"
    ]
    if {"import_module", "__import__"} & set(code.co_names):
        wanted += [(word, (), 0) for word in code.co_consts if isinstance(word, str)]
    return wanted


def _environment(words: Iterable[str]) -> list[tuple[str, str]]:
    found = [(word, os.environ[word]) for word in sorted(set(words) & set(os.environ))]
    return [setting for setting in found if not is_credential(*setting)]


def _attributes(value: object) -> _Variables:
    slots = [name for name in getattr(type(value), "__slots__", ()) if hasattr(value, name)]
    held = {**{name: getattr(value, name) for name in slots}, **getattr(value, "__dict__", {})}
    return _Variables(
        (value, name, item)
        for name, item in held.items()
        if not name.startswith("__") or name == "__call__"
    )


def _is_own_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return module is None or is_own(module)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for const in code.co_consts:
        if isinstance(const, CodeType):
            yield from _codes(const)


def _names(code: CodeType) -> set[str]:
    return {name for one in _codes(code) for name in one.co_names}
