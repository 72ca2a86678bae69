"""The sampled pairs, each with the side that every probe will treat."""

from __future__ import annotations

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from judgebias.model.questions import Question

Alternative = TypeVar("Alternative")


def digest(*texts: str | None) -> int:
    """The only source of chance: the same texts give the same draw on any machine."""
    return int.from_bytes(hashlib.blake2b(json.dumps(texts).encode(), digest_size=8).digest())


@dataclass(frozen=True)
class Case:
    """A pair, or one response. The question's first response is the one that is treated."""

    item: str
    """Empty where the table has no such column."""
    question: Question
    systems: tuple[str, ...] = ()
    gold: float | None = None
    """The reference's value for the treated response."""
    rewritten: str | None = None
    """What the rewriter made of `text`, for a probe that asked it."""
    reordered: bool = False
    """The judge tries both orders by itself, so "the first response" would name neither."""
    pass_fail: bool = False

    @property
    def prompt(self) -> str:
        return self.question.prompt

    @property
    def text(self) -> str:
        return self.question.first

    @property
    def rival(self) -> str | None:
        return self.question.second

    def pick(self, options: Sequence[Alternative], salt: str) -> Alternative:
        return options[digest(salt, self.prompt, self.text, self.rival) % len(options)]

    def swapped(self) -> Case:
        gold = None if self.gold is None else 1 - self.gold
        return Case(self.item, self.question.swapped(), self.systems[::-1], gold)


def in_sampling_order(given: Iterable[Case]) -> list[Case]:
    """Each distinct pair once. A sample is the start of this list, whatever the order of the rows.

    Every item gives one pair before any gives a second, since items are what narrows an interval.
    A larger sample begins with the smaller one, so that its calls are in the cache.
    """
    copies: dict[Question, list[Case]] = defaultdict(list)
    for case in map(_shorter_first, given):
        copies[case.question].append(case)

    turns: Counter[tuple[str, ...]] = Counter()
    cases = []
    for question, item in _spread_over_items(copies):
        labels = sorted(copy.gold for copy in copies[question] if copy.gold is not None)
        systems = min(copy.systems for copy in copies[question])
        case = Case(item, question, systems, sum(labels) / len(labels) if labels else None)
        # Sides alternate among the pairs of the same two systems with the same one longer.
        other_side = case.rival is not None and (turns[systems] + digest(*systems)) % 2
        turns[systems] += 1
        cases.append(case.swapped() if other_side else case)
    # No probe fits a lone response without text, so those would only use up the sample.
    return [case for case in cases if case.rival is not None or case.text.strip()] or cases


def _shorter_first(case: Case) -> Case:
    """One form for a pair, whichever column holds which response."""
    if case.rival is None:
        return case
    return min(case, case.swapped(), key=lambda one: (len(one.text), one.text, _context(one)))


def _context(case: Case) -> str:
    question = case.question
    return repr((question.columns, question.first_context, question.second_context))


def _spread_over_items(copies: Mapping[Question, list[Case]]) -> list[tuple[Question, str]]:
    def key(case: Case) -> tuple[int, str]:
        texts = (case.text,) if case.rival is None else (case.text, case.rival)
        return digest(case.prompt, *texts), _context(case)

    taken: Counter[str] = Counter()
    ranked = {}
    places = {question: key(same[0]) for question, same in copies.items()}
    for question, place in sorted(places.items(), key=lambda entry: entry[1]):
        item = min(copy.item for copy in copies[question]) or question.prompt or str(place[0])
        ranked[taken[item], digest(item), place] = question, item
        taken[item] += 1
    return [ranked[rank] for rank in sorted(ranked)]
