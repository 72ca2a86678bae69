"""Sentences whose options, commands and quotations stay apart until they are drawn.

An option is drawn as a flag on the command line and as a keyword in Python. A quotation of the
user's own texts can be withheld. No renderer has to parse a sentence to find either.
"""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from itertools import count
from string import Formatter
from typing import Any, Literal, LiteralString, Self, TypeVar

from judgebias.model.phrases import listing, printable

Voice = Literal["python", "shell"]
Tree = TypeVar("Tree")
WITHHELD = "[left out]"
NEXT = "Next, "


class _Part:
    def __format__(self, spec: str) -> str:
        raise TypeError(f"{self!r} would be lost in an f-string. Give it to Text() as a part.")


@dataclass(frozen=True)
class Code(_Part):
    """Set as code and the same in every voice, such as a column's name."""

    text: str
    is_command: bool = False


@dataclass(frozen=True)
class Quote(_Part):
    """A prompt, a response, a judge's reasoning, or anything else that may hold them."""

    text: str
    stand_in: str = WITHHELD


@dataclass(frozen=True)
class Blank:
    """A value for the reader to fill in, such as NAME."""

    name: str

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Option(_Part):
    """An option by its Python keyword.

    The value is None to name the option alone, True for a switch, and a list or a mapping for a
    flag that is repeated.
    """

    keyword: str
    value: object = None

    def written(self, voice: Voice) -> str:
        if voice == "python":
            return self.keyword + ("" if self.value is None else f"={self.value!r}")
        flag, value = "--" + self.keyword.replace("_", "-"), self.value
        if value is None or value is True:
            return flag
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        values = map(_argument, value if isinstance(value, list | tuple) else [value])
        return " ".join(f"{flag}{'=' if one.startswith('-') else ' '}{one}" for one in values)


class _AllFigures(Option):
    def written(self, voice: Voice) -> str:
        return "to_dict()" if voice == "python" else "--json"


ALL_FIGURES = _AllFigures("json")
"""Where the reader finds what a report leaves out."""


@dataclass(frozen=True)
class Command(_Part):
    """A whole command, or the call of its function."""

    name: str
    sources: tuple[str | Blank, ...] = (Blank("FILE"),)
    options: tuple[Option, ...] = ()

    def given(self, **options: object) -> Command:
        """With these options too, in place of any of the same name. None removes one."""
        kept = [option for option in self.options if option.keyword not in options]
        added = [Option(name, value) for name, value in options.items() if value is not None]
        return Command(self.name, self.sources, (*kept, *added))

    def written(self, voice: Voice) -> str:
        options = [option.written(voice) for option in self.options]
        if voice == "shell":
            return " ".join(["judgebias", self.name, *map(_argument, self.sources), *options])
        together = len(self.sources) > 1 and self.name != "drift"
        sources = [repr(list(self.sources))] if together else map(repr, self.sources)
        return f"judgebias.{self.name}({', '.join([*sources, *options])})"


@dataclass(frozen=True)
class Mention(Option):
    """A command or its function by name, as a sentence speaks of it."""

    options: tuple[Option, ...] = ()
    """What the whole command needs, beside the user's files, to do as the sentence says."""

    def given(self, **options: object) -> Mention:
        return Mention(self.keyword, options=Command(self.keyword).given(**options).options)

    def written(self, voice: Voice) -> str:
        return f"judgebias {self.keyword}" if voice == "shell" else f"judgebias.{self.keyword}()"


def _argument(value: object) -> str:
    return value.name if isinstance(value, Blank) else shlex.quote(str(value))


Part = str | Code | Quote | Option | Command


class Text(str):
    """The parts, run together. As a string it reads as Python callers should see it.

    `+`, `fill` and `joined` keep the parts; an f-string or any other string method loses them.
    """

    parts: tuple[Part, ...]

    def __new__(cls, *parts: Part) -> Self:
        flat = tuple(one for part in parts for one in parts_of(part) if one != "")
        text = super().__new__(cls, _marked(flat, "python"))
        text.parts = flat
        return text

    def __getnewargs__(self) -> tuple[Part, ...]:  # type: ignore[override]
        return self.parts

    def with_parts(self, change: Callable[[Part], Part]) -> Text:
        return Text(*map(change, self.parts))

    def __add__(self, other: Part) -> Text:
        return Text(self, other)

    def __radd__(self, other: Part) -> Text:
        return Text(other, self)


class Headed(Text):
    """A lead and what follows it: a headline's answer and doubt, or what was seen and its fix."""

    lead: str
    rest: str

    def __new__(cls, lead: str, rest: str = "") -> Self:
        text = super().__new__(cls, joined([lead, rest]))
        text.lead, text.rest = lead, rest
        return text

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.lead, self.rest


def fill(template: LiteralString, /, *values: object, **named: object) -> Text:
    """As `str.format`, but values keep their parts, and backticks in the template mark `Code`.

    The template is our own literal, never an f-string: users' text goes in as a value.
    """
    formatter, position = Formatter(), count()
    parts: list[Part] = []
    for literal, name, spec, conversion in formatter.parse(template):
        parts += (Code(text) if at % 2 else text for at, text in enumerate(literal.split("`")))
        if name is not None:
            value = formatter.get_field(name or str(next(position)), values, named)[0]
            value = formatter.convert_field(value, conversion)
            parts.append(value if isinstance(value, Part) else format(value, spec or ""))
    return Text(*parts)


def joined(texts: Iterable[Part | None], between: str = " ") -> Text:
    """As `str.join`, without the empty ones."""
    return Text(*[part for text in texts if text for part in (between, text)][1:])


def listing_of(texts: Sequence[str], most: int = 8) -> Text:
    """As `listing`, but the texts keep their parts."""
    return fill(listing(["{}"] * len(texts), most), *texts)


def quotation(text: str | None) -> str:
    """A user's text as a field of a result, from which it can be withheld."""
    return Text(Quote(text)) if text else ""


def parts_of(text: Part) -> tuple[Part, ...]:
    return text.parts if isinstance(text, Text) else (text,)


def commands_in(text: str) -> list[Command]:
    return [part for part in parts_of(text) if isinstance(part, Command)]


def step_in(headline: str) -> Mention | None:
    """The command that its last sentence names, if that is a next step."""
    step = None
    for part in reversed(parts_of(headline)):
        if isinstance(part, Mention):
            step = part
        elif isinstance(part, str) and NEXT in part:
            return step
    return None


def written(text: str, voice: Voice) -> str:
    """The text as one string, with its code in backticks."""
    return _marked(parts_of(text), voice)


def voiced(tree: Tree, voice: Voice) -> Tree:
    """A copy of a text, or of records that hold texts, with no parts left but words and `Code`."""
    return _with_each_part(tree, lambda part: _drawn(part, voice))


def withheld(tree: Tree) -> Tree:
    """A copy without quotations: the one place that keeps the user's texts out of a report."""
    return _with_each_part(tree, lambda part: part.stand_in if isinstance(part, Quote) else part)


def _with_each_part(tree: Tree, change: Callable[[Part], Part]) -> Tree:
    def keys(node: dict[Any, Any]) -> Iterator[Any]:
        """Those that are withheld get a number, since they must still differ."""
        for number, key in enumerate(node, 1):
            new = visit(key) if isinstance(key, Text) else key
            yield f"{new} {number}" if new == WITHHELD else new

    def visit(node: Any) -> Any:
        if isinstance(node, Headed):
            return Headed(visit(node.lead), visit(node.rest))
        if isinstance(node, Text):
            return node.with_parts(change)
        if type(node) in (list, tuple):
            return type(node)(map(visit, node))
        if type(node) is dict:
            return dict(zip(keys(node), map(visit, node.values()), strict=True))
        if is_dataclass(node):
            shown = (field.name for field in fields(node) if field.repr)
            twin = object.__new__(type(node))
            vars(twin).update(vars(node) | {name: visit(getattr(node, name)) for name in shown})
            return twin
        return node

    changed: Tree = visit(tree)
    return changed


def _drawn(part: Part, voice: Voice) -> str | Code:
    if isinstance(part, Quote):
        return part.text
    if isinstance(part, Option | Command):
        return Code(printable(part.written(voice)), is_command=isinstance(part, Command))
    return part


def _marked(parts: Iterable[Part], voice: Voice) -> str:
    drawn = (_drawn(part, voice) for part in parts)
    return "".join(f"`{part.text}`" if isinstance(part, Code) else part for part in drawn)
