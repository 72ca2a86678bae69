"""Where a Python judge is found again, and whether its files are still as they were tested."""

from __future__ import annotations

import ast
import hashlib
import re
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from judgebias.judge.functions import name_of
from judgebias.judge.loading import RUN_AS, SOURCE_AS_LOADED, in_library, is_own
from judgebias.model.credentials import settings_in
from judgebias.model.errors import InputError


def spec_of(function: object) -> str:
    """The `file.py:name` or `package.module:name` that gives this very function."""
    makers = (function, getattr(function, "func", None), type(function))
    for module in (sys.modules.get(getattr(one, "__module__", "")) for one in makers):
        held = vars(module).items() if module else ()
        names = [name for name, value in held if value is function]
        if module and names and (where := _place(module, names[0])):
            return f"{where}:{names[0]}"
    raise InputError(
        f"{name_of(function)} cannot be saved, because another program could not find it. Define "
        "it at the top level of a .py file that does nothing else when it is imported, and give "
        "it as 'path/to/file.py:name'."
    )


def import_root(module_name: str) -> Path | None:
    """Where a module is imported from, if it is loaded and is the user's."""
    module = sys.modules.get(module_name)
    if not module or not getattr(module, "__file__", None) or not is_own(module):
        return None
    file = Path(str(module.__file__)).absolute()
    return file.parents[module_name.count(".") + (file.stem == "__init__")]


def imported_for(neighbour: Path) -> Path:
    """The file beside a judge's, or another of the user's that has its name and is found first."""
    with suppress(ValueError):  # a module that was made by hand
        is_module = neighbour.suffix == ".py" and neighbour.stem.strip("_") != "init"
        found = find_spec(neighbour.stem) if is_module and neighbour.stem.isidentifier() else None
        if found and found.origin and found.has_location and not in_library(found.origin):
            return Path(found.origin).resolve()
    return neighbour


def imports(file: Path, module: str) -> bool:
    """Whether by its bare name, which a module in another folder could answer to."""
    statement = rf"(?m)^\s*(?:from|import(?: [\w., ]+,)?) +{re.escape(module)}\b"
    return re.search(statement, file.read_text("utf-8", "replace")) is not None


def source_digest(file: Path, *, as_loaded: bool = False) -> str:
    """The same with other line endings, a byte order mark, or another key in it."""
    text = SOURCE_AS_LOADED.get(file.resolve()) if as_loaded else None
    text = (file.read_text("utf-8", "replace") if text is None else text).removeprefix("\ufeff")
    return hashlib.sha256(settings_in(text).encode()).hexdigest()[:16]


def _place(module: ModuleType, name: str) -> str | None:
    file, called = getattr(module, "__file__", None) or "", module.__name__
    is_file = file.endswith(".py") and Path(file).is_file()
    if called == "__main__":
        return file if is_file and _can_be_imported(Path(file), name) else None
    stands_alone = called.startswith(RUN_AS) or (is_own(module) and not module.__package__)
    return file if is_file and stands_alone else called


def _can_be_imported(script: Path, name: str) -> bool:
    """Whether a script defines the function, and keeps its own work under the usual guard."""
    body = ast.parse(script.read_bytes()).body
    is_guarded = any(isinstance(one, ast.If) and "__main__" in ast.dump(one.test) for one in body)
    return is_guarded and any(getattr(one, "name", None) == name for one in body)
