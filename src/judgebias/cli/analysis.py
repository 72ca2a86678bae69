"""The one body of every command but `demo`: from what was typed to its options, result and status.

`--help` needs only a command's options, so all else is imported when the command runs.
"""

import gc
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from judgebias.cli.options import signature_of
from judgebias.cli.output import Output, show, tell
from judgebias.model.errors import InputError, RunError
from judgebias.model.flags import declared_in
from judgebias.model.judging import Judging
from judgebias.model.text import joined, withheld


def __getattr__(name: str) -> Callable[..., int]:
    """The function of a command, made only when cyclopts imports it by that name."""
    if name.startswith("_"):
        raise AttributeError(name)
    options = import_module(f"judgebias.commands.{name}.options").Options
    signature = signature_of(options, folded=name != "overview")

    def function(*args: str, **flags: object) -> int:
        bound = signature.bind(*args, **flags)
        bound.apply_defaults()
        return _run(name, options, bound.arguments)

    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__annotations__ = {one.name: one.annotation for one in signature.parameters.values()}
    return function


def _run(name: str, options: type, typed: dict[str, Any]) -> int:
    with _loading():
        from judgebias.workflow.cluster import cluster
        from judgebias.workflow.command import perform

        steps = inspect.unwrap(getattr(import_module(f"judgebias.commands.{name}.command"), name))
    output = Output(
        json=typed.pop("json"),
        markdown=typed.pop("markdown"),
        html=typed.get("html"),
        no_examples=typed.pop("no_examples", False),
    )
    output.check(_files_named(options, typed))
    if "source" in typed:
        typed["source"] = list(typed["source"]) or None
    if name == "overview" and _may_ask(output, typed["source"]):
        from judgebias.cli.interview import interview

        steps = partial(interview, examples=not output.no_examples)
    with ExitStack() as stack:
        if "scheduler" in typed:
            typed["executor"] = stack.enter_context(cluster(typed.pop("scheduler")))
        if issubclass(options, Judging):
            stack.enter_context(_interruptible())
            result = perform(steps, _live(options, typed))
        else:
            if typed.get("serve"):
                stack.enter_context(_interruptible())
                typed["progress"] = lambda text: tell(
                    withheld(text) if output.no_examples else text
                )
            result = perform(steps, options(**typed))
    return show(result, output)


@contextmanager
def _loading() -> Iterator[None]:
    """Modules last to the end, and searching them for garbage would be a quarter of a small job.

    This is before any user's judge is loaded, whose files must still be closed at the end.
    """
    loaded = len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if len(sys.modules) > loaded:
            gc.freeze()
        gc.enable()


def _may_ask(output: Output, files: list[str]) -> bool:
    """Only a person at a terminal is waited for. A pipe could not be read again after an answer."""
    is_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    is_piped = any(file == "-" or Path(file).is_fifo() for file in files)
    return is_terminal and not (is_piped or output.json or output.markdown)


def _files_named(options: type, typed: dict[str, Any]) -> list[str]:
    files: list[str] = []
    for name in (option.name for option in declared_in(options) if option.flag.is_argument):
        files += [typed[name]] if isinstance(typed[name], str) else typed[name]
    return files + (typed.get("reference") or [])


def _live(options: type[Judging], typed: dict[str, Any]) -> Judging:
    if typed.pop("no_cache"):
        typed["cache"] = None
    given = options(**typed, progress=True)
    given.check_typed()
    if any(re.search("=(?:Bearer|Basic)$", header) for header in typed["header"] or ()):
        raise InputError("Put the whole header in quotes: --header 'Authorization=Bearer KEY'.")
    return given


@contextmanager
def _interruptible() -> Iterator[None]:
    """Ctrl-C ends a run as any other stop does: it says what was kept, and the status is 2."""
    try:
        with redirect_stdout(sys.stderr):  # a judge's own prints would spoil --json
            yield
    except KeyboardInterrupt as stop:
        raise RunError(joined(["Interrupted.", *getattr(stop, "__notes__", ())])) from None
