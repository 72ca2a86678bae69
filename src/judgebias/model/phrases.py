"""Counts, lists and users' text as they stand in a sentence, the same in every layer."""

import re
from collections.abc import Iterable

MY_JUDGE = "my_judge.py:judge"
BOTH_ORDERS_FILE = "both-orders.csv"
WITH_TEXTS = "TABLE_WITH_THE_TEXTS"
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff"
"""The letters of scripts that put no space between words."""

# Control characters, marks that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def count(size: int, noun: str) -> str:
    return f"{size:,} {noun}{'' if size == 1 else 's'}"


def listing(names: Iterable[str], most: int = 8) -> str:
    """a, b and c; a long list ends "and 3 more"."""
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def as_name(name: str) -> str:
    """A judge's or system's name in a sentence, where a plain word would read as one of ours."""
    return f'"{name}"' if re.fullmatch("[A-Za-z][a-z]*", name) else name


def printable(text: object) -> str:
    """One line of text in which nothing can steer a terminal: an escape shows as \\x1b."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def cluster_noun(column: str) -> str:
    """What intervals count, by the name of the column that says which rows are one."""
    nouns = ("session", "conversation", "thread", "user", "customer")
    return next((noun for noun in nouns if noun in column.lower()), "cluster")


def noun_of(pointwise: bool) -> str:
    """What a judge is asked about."""
    return "response" if pointwise else "pair"
