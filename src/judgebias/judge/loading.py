"""Loading the user's Python, and noting which of their files that reads."""

from __future__ import annotations

import hashlib
import inspect
import os
import re
import sys
import sysconfig
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, reduce
from importlib import import_module, invalidate_caches, util
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, NamedTuple

from judgebias.model.credentials import cut_at_a_word, redactor, settings_in
from judgebias.model.errors import InputError
from judgebias.model.text import Option, Quote, fill

_LIBRARIES = (
    *(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[1]) + os.sep,
    "<frozen",
)
_INSTALLED = re.compile(r"[/\\](?:site|dist)-packages(?:[/\\]|$)")
_LARGEST_READ = 2**24
_PROMPTS = (".txt", ".md", ".prompt", ".jinja", ".jinja2", ".j2")
"""Other files may hold a machine's settings or a growing store, and differ for the same judge."""
_HOLDS_KEYS = re.compile(r"(?:key|token|secret|password|credential)s?$", re.I)
RUN_AS = "judgebias_judge_"
"""Starts the name of the module that a judge's file is run as."""

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_TRUNC

Use = Literal["read", "write", "list", "match"]
Listener = Callable[[Path, Use], None]

_USES: dict[str, Use] = {
    "open": "read",
    **dict.fromkeys(["os.listdir", "os.scandir"], "list"),
    **dict.fromkeys(["glob.glob", "pathlib.Path.glob"], "match"),
}
_listeners: list[Listener] = []
_READ_BY: dict[str, dict[Path, str]] = defaultdict(dict)
"""For each judge's module, the files that loading it has read in this process, as they were."""
SOURCE_AS_LOADED: dict[Path, str] = {}
"""The text that was last run, which may have been edited since."""


class LoadedFunction(NamedTuple):
    function: Callable[..., Any]
    sources: tuple[str, ...]
    """Its module's text, and then a digest of each other file of the user's that loading read."""


def load(spec: str, *, or_list: bool = False) -> LoadedFunction:
    """The function that `file.py:name` or `package.module:name` names."""
    where, _, name = spec.rpartition(":")
    if not where or not name:
        raise InputError(
            f"{spec!r} names no judge. Give openai:MODEL, anthropic:MODEL, "
            "path/to/file.py:function, package.module:function or a saved judge's FILE.toml."
        )
    path = Path(where).expanduser().resolve() if where.endswith(".py") else None
    if path and not path.is_file():
        raise InputError(f"There is no file {where}, which {spec!r} names.")
    read = _read_by(where)
    folder = path.parent if path else Path.cwd()
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # it may import its neighbours
    _forget_edited()
    try:
        with _noting(read, folder):
            module = _run_file(path) if path else import_module(where)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        if isinstance(error, ModuleNotFoundError) and f"{where}.".startswith(f"{error.name}."):
            raise InputError(
                f"There is no Python module {error.name!r}, which {spec!r} names. For a model on ",
                fill("a compatible server, give openai:MODEL and {}.", Option("base_url")),
            ) from None
        cause = Quote(redactor()(describe(error)))
        raise InputError(f"{where} could not be loaded: ", cause) from error
    try:
        function: Any = reduce(getattr, name.split("."), module)
    except AttributeError:
        own = [key for key, value in vars(module).items() if inspect.isfunction(value)]
        public = [key for key in own if not key.startswith("_")]
        listed = f" Its functions: {', '.join(public[:10])}." if public else ""
        raise InputError(f"{where} has no {name!r}.{listed}") from None
    if not (callable(function) or (or_list and isinstance(function, list | tuple))):
        raise InputError(f"{spec} is a {type(function).__name__}, not a function.")
    file = Path(getattr(module, "__file__", None) or "").resolve()
    around = {file, *(folder / "__init__.py" for folder in file.parents)}
    source = file.read_text("utf-8", "replace") if file.suffix == ".py" else ""
    SOURCE_AS_LOADED[file] = source
    return LoadedFunction(function, (source, *sorted(read[one] for one in read.keys() - around)))


def prompts_read(where: str) -> list[Path]:
    """The texts that loading this file or module read, but for those named as if they held keys."""
    return list(filter(_may_be_prompt, _read_by(where)))


def _may_be_prompt(path: Path) -> bool:
    return path.suffix.lower() in _PROMPTS and not _HOLDS_KEYS.search(path.stem)


def _read_by(where: str) -> dict[Path, str]:
    is_file = where.endswith(".py")
    return _READ_BY[str(Path(where).expanduser().resolve() if is_file else Path(where).absolute())]


def describe(error: BaseException) -> str:
    frames = list(traceback.walk_tb(error.__traceback__))[1:]
    place = ""
    if frames and not isinstance(error, SyntaxError):  # That one names its own place.
        frame, line = frames[-1]
        place = f" ({Path(frame.f_code.co_filename).name}, line {line})"
    return cut_at_a_word(f"{type(error).__name__}: {error}") + place


def in_library(file: str) -> bool:
    return file.startswith(_LIBRARIES) or bool(_INSTALLED.search(file))


def is_own(module: ModuleType) -> bool:
    """Whether it is the user's, and not installed or built in."""
    known = vars(module)
    places = [known["__file__"]] if known.get("__file__") else list(known.get("__path__") or ())
    return module.__name__ == "__main__" or any(not in_library(str(place)) for place in places)


def import_own(name: str, known: dict[str, Any], listed: Sequence[str], level: int) -> list[object]:
    """What an import statement binds and names, and the digests of the files that it reads.

    A library is not imported: that can be slow.
    """
    read = _READ_BY[f"{known.get('__file__')} {level} {name}"]
    try:
        found = None if level else util.find_spec(name.partition(".")[0])
        places = found and (found.submodule_search_locations or [found.origin or ""])
        if not level and (not places or all(in_library(p) or os.sep not in p for p in places)):
            return []
        with _noting(read, Path.cwd()):
            bound = __import__(name, known, None, listed, level)
    except Exception:  # the judge meets it too, if it gets there
        return []
    return [bound, *([] if level else [sys.modules[name]]), *sorted(read.values())]


def file_digest(path: Path) -> str:
    """Of its settings, so that a new key in it changes nothing."""
    try:
        status = path.stat()
        if status.st_size > _LARGEST_READ:
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
        text = settings_in(path.read_bytes().decode("latin-1"))
    except OSError:
        return ""
    return hashlib.sha256(text.encode()).hexdigest()


def _forget_edited() -> None:
    """In a notebook, the modules of a judge that was edited since the last run are stale."""
    for read in _READ_BY.values():
        if any(file_digest(path) != digest for path, digest in read.items()):
            for name, path in _own_modules(list(sys.modules)).items():
                if path in read:
                    del sys.modules[name]
                    with suppress(OSError):  # bytecode misses an edit of equal size in one second
                        Path(util.cache_from_source(str(path))).unlink()
            for path in read:
                SOURCE_AS_LOADED.pop(path, None)
            read.clear()
    invalidate_caches()


@contextmanager
def _noting(read: dict[Path, str], folder: Path) -> Iterator[None]:
    """Add to `read` the user's modules that are imported meanwhile, and the files they open."""
    before, opened = set(sys.modules), set[Path]()
    folders = [folder, Path.cwd()]
    try:
        with listening(lambda path, use: opened.add(path) if use == "read" else None):
            yield
    finally:
        modules = _own_modules(list(sys.modules.keys() - before)).values()
        folders += [path.parent for path in modules]
        # Libraries read files too, about the machine and in their own caches.
        data = [
            path
            for path in map(Path.resolve, opened)
            if path.is_file() and path.suffix not in (".py", ".pyc") and not in_library(str(path))
            if any(one != one.parent and path.is_relative_to(one) for one in folders)
        ]
        read.update({path: file_digest(path) for path in [*modules, *data]})
        for path in [*modules, *filter(_may_be_prompt, data)]:
            with suppress(OSError):
                if path.stat().st_size <= _LARGEST_READ:
                    SOURCE_AS_LOADED[path] = path.read_text("utf-8", "replace")


def _own_modules(names: Sequence[str]) -> dict[str, Path]:
    modules = {name: sys.modules.get(name) for name in names}
    return {
        name: Path(file).resolve()
        for name, module in modules.items()
        if type(module) is ModuleType and (file := vars(module).get("__file__")) and is_own(module)
    }


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Tell it of each file, folder and pattern that Python opens meanwhile, in any thread."""
    _listen()
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@cache
def _listen() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if not _listeners or event not in _USES or isinstance(arguments[0], int | None):
            return
        path, use = Path(os.fsdecode(arguments[0])).absolute(), _USES[event]
        if event == "open" and arguments[2] & _WRITING:
            use = "write"
        elif event == "pathlib.Path.glob":
            path /= arguments[1]
        for listener in _listeners.copy():
            listener(path, use)

    sys.addaudithook(note)


def _run_file(path: Path) -> ModuleType:
    name = RUN_AS + path.stem
    spec = util.spec_from_file_location(name, path)
    if spec is None:
        raise ImportError(path)
    module = sys.modules[name] = util.module_from_spec(spec)
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
