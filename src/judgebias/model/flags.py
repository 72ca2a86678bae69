"""How an option is declared: once, as a field of a dataclass, with its type, default and help.

    sample: Annotated[int, Flag("How many to draw.", "N")] = 200

The command line, the Python signature and `help()` all follow from that field.
"""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import MISSING, Field, dataclass, fields
from typing import Any, ParamSpec, TypeVar, get_args

from judgebias.model.text import joined

_Given = ParamSpec("_Given")
_Returned = TypeVar("_Returned")

Names = Sequence[str] | str
"""Several names, or the command line's spelling of them: "tone,facts"."""
REPEATED = list[str]
"""The type on the command line of an option that may be given again."""


@dataclass(frozen=True)
class Flag:
    help: str
    """A sentence that names an option or a command is made with `fill`."""
    metavar: str | None = None
    typed: Any = None
    """Its type on the command line, where Python allows more."""
    in_python: str = ""
    """What `help()` says besides."""
    check: Callable[[str, Any], None] | None = None
    """Is given the keyword and its value, and refuses a bad one before any work is done."""
    typed_default: object = None
    """Its default on the command line, where that is not the field's."""
    is_argument: bool = False
    """Whether it is typed without a flag."""
    only_in_python: bool = False


@dataclass(frozen=True)
class Declared:
    name: str
    type: Any
    flag: Flag
    default: object
    """`inspect.Parameter.empty` if it must be given."""
    is_positional: bool
    heading: str | None
    """That of the class that declares it. A command's own options have none."""


def declared_in(options: Any) -> list[Declared]:
    """The fields of a class of options: its own, and then those of each base in turn."""
    by_name = {field.name: field for field in fields(options)}
    return [
        _declared(by_name.pop(name), vars(owner).get("heading"))
        for owner in options.__mro__
        for name in inspect.get_annotations(owner)
        if name in by_name
    ]


def _declared(field: Field[Any], heading: str | None) -> Declared:
    type_, flag = get_args(field.type)
    default = inspect.Parameter.empty if field.default is MISSING else field.default
    return Declared(field.name, type_, flag, default, not field.kw_only, heading)


def keywords_of(options: object, group: Any) -> dict[str, Any]:
    """The values of those options that `group`, one of their bases, declares."""
    return {field.name: getattr(options, field.name) for field in fields(group)}


def takes(
    options: Callable[_Given, object],
) -> Callable[[Callable[..., _Returned]], Callable[_Given, _Returned]]:
    """Gives a function the signature of a class of options, and their help in its docstring."""

    def described(function: Any) -> Any:
        every = declared_in(options)
        returned = inspect.signature(function).return_annotation
        parameters = list(map(_parameter, every))
        function.__signature__ = inspect.Signature(parameters, return_annotation=returned)
        function.__annotations__ = {one.name: one.type for one in every} | {"return": returned}
        summary, mark, example = (inspect.getdoc(function) or "").partition("\n\nExample")
        function.__doc__ = f"{summary}{_explained(every)}{mark}{example}"
        return function

    return described


def _parameter(option: Declared) -> inspect.Parameter:
    kinds = inspect.Parameter
    kind = kinds.POSITIONAL_OR_KEYWORD if option.is_positional else kinds.KEYWORD_ONLY
    # With the types of all shared options, the first line of `help()` would fill a screen.
    shown = kinds.empty if option.heading else option.type
    return inspect.Parameter(option.name, kind, default=option.default, annotation=shown)


def _explained(options: list[Declared]) -> str:
    sections: dict[str, list[str]] = {}
    for option in options:
        text = f"{option.name}: {joined([option.flag.help, option.flag.in_python])}"
        entry = textwrap.fill(text, 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
        sections.setdefault(option.heading or "Args", []).append(entry)
    return "".join(f"\n\n{title}:\n" + "\n".join(entries) for title, entries in sections.items())
