"""What reading finds that could overturn a result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

from judgebias.model.doubts import DoubtName
from judgebias.model.options import Choice
from judgebias.model.results import Doubt
from judgebias.model.text import Option, Text
from judgebias.table.verdict_table import Reading


class Caveat(Text):
    """A warning that also ends a gate. No list that passes it on can lose its doubt."""

    doubt: Doubt

    @classmethod
    def of(cls, name: DoubtName, sentence: str, *choices: Choice) -> Self:
        caveat = cls(sentence)
        caveat.doubt = Doubt(name=name, sentence=sentence, choices=choices)
        return caveat


def doubts_in(warnings: Iterable[str], known: Iterable[Doubt] = ()) -> tuple[Doubt, ...]:
    """The known doubts and those of the warnings, each once."""
    found: dict[str, Doubt] = {}
    for doubt in (*known, *(one.doubt for one in warnings if isinstance(one, Caveat))):
        found.setdefault(doubt.sentence, doubt)
    return tuple(found.values())


def warned(reading: Reading, warnings: Sequence[str]) -> Reading:
    """With these warnings too, and their doubts."""
    every = tuple(dict.fromkeys((*reading.warnings, *warnings)))
    return replace(reading, warnings=every, doubts=doubts_in(warnings, reading.doubts))


def cut_off(place: str) -> Caveat:
    said = f"{place} is cut off, and was left out. More may be missing: get the whole file."
    return Caveat.of("incomplete", said)


def typable(name: str) -> str:
    """A name for an option's list, in which commas divide. Its punctuation does not matter."""
    return name.replace(",", " ")


def ignoring(meaning: str, *columns: str) -> Choice:
    return Choice(meaning, (Option("ignore", ",".join(map(typable, columns))),))


def naming(meaning: str, **roles: str) -> Choice:
    return Choice(meaning, (Option("column", {r: typable(name) for r, name in roles.items()}),))
