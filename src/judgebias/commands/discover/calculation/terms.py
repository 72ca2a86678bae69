"""Which responses have which patterns, and a run of words as the responses wrote it."""

from __future__ import annotations

import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from judgebias.model import patterns
from judgebias.model.patterns import ECHO, END, START, TRAITS, Gram, words_of

ITEMS_A_PATTERN = 15
"""A pattern on fewer could never be told from chance."""

_SAMPLED_CHARACTERS = 3_000_000  # Listing every run of words takes time and memory.
_MOST_TERMS = 50_000
_LOOKED_AT = 90
_NEARLY_ALL = 0.9  # A stock phrase may vary in a few responses.
_LONGEST = 40
_STOPS = frozenset(".,;:!?)\u3002\uff0c\uff01\uff1f")

_SAY_NOTHING = frozenset([(START,), (END,), (START, END), *zip(",.\u3002\uff0c")])
"""A bare comma or full stop would take the name of any sentence that holds one."""


class Response(NamedTuple):
    item: int
    system: str
    prompt: str
    text: str


def counted(responses: Sequence[Response]) -> tuple[list[Gram | str], sparse.csr_array]:
    """Runs of words and then traits, with a row for each response. These come in random order."""
    terms: list[Gram | str] = [*_common(responses), *TRAITS, ECHO]
    column, known = {term: at for at, term in enumerate(terms)}, set(terms)

    def row(one: Response) -> Iterator[int]:
        words = words_of(one.text)
        grams = patterns.grams_of(words)
        traits = patterns.traits_of(one.text, one.prompt, words, grams)
        found: list[Gram | str] = [*known & grams, *traits]
        return map(column.__getitem__, found)

    has = indicators(map(row, responses), len(terms))
    # Of the runs that are in the very same responses, one will do.
    fingerprints = has.T @ np.random.default_rng(0).integers(2**40, size=len(responses))
    kept = np.sort(np.unique(fingerprints, return_index=True)[1])
    return [terms[at] for at in kept], has[:, kept]


def indicators(rows: Iterable[Iterable[int]], width: int) -> sparse.csr_array:
    places, ends = array("i"), array("i", [0])
    for row in rows:
        places.extend(row)
        ends.append(len(places))
    parts = np.ones(len(places), np.int8), np.asarray(places), np.asarray(ends)
    return sparse.csr_array(parts, shape=(len(ends) - 1, width))


def _common(responses: Sequence[Response]) -> list[Gram]:
    """Shorter runs come first, which settles a tie between a phrase and its words."""
    by_item: dict[int, list[str]] = defaultdict(list)
    read = 0
    for one in responses:
        read += len(one.text)
        if read > _SAMPLED_CHARACTERS and by_item:
            break
        by_item[one.item].append(one.text)
    items: Counter[Gram] = Counter()
    for texts in by_item.values():
        items.update(set().union(*(patterns.grams_of(words_of(it)) for it in texts)))
    fewest = ITEMS_A_PATTERN if read <= _SAMPLED_CHARACTERS else ITEMS_A_PATTERN // 3
    kept = [gram for gram, count in items.items() if count >= fewest and _is_whole(gram)]
    kept.sort(key=lambda gram: (-items[gram], gram))
    return sorted(kept[:_MOST_TERMS], key=len)


def _is_whole(gram: Gram) -> bool:
    """Not one that only repeats a shorter run with the punctuation beside it."""
    if len(gram) == 1 or gram[-1] == END:
        return gram not in _SAY_NOTHING
    return not (_is_punctuation(gram[0]) or _is_punctuation(gram[-1]))


def _is_punctuation(word: str) -> bool:
    return unicodedata.category(word[0]).startswith("P")


def widened(gram: Gram, texts: Sequence[str], others: Sequence[str]) -> tuple[Gram, str]:
    """The run with the words that nearly always stand around it, and its usual spelling.

    `texts` have the run. What most of the `others` say too is no part of it.
    """
    split = [patterns.placed(text) for text in texts[:_LOOKED_AT]]
    others = others[: _LOOKED_AT // 3]
    usual: Counter[Gram] = Counter(it for text in others for it in {*pairwise(words_of(text))})
    # Each place where the run starts: the text's number, and the word's.
    seen = [(n, at) for n, (words, _) in enumerate(split) for at in patterns.places_of(gram, words)]
    for leftwards, edge in ((False, -1), (True, 0)):
        while len(gram) < _LONGEST and gram[edge] not in (START, END):
            beside = defaultdict(list)
            for n, at in seen:
                word = split[n][0][at - 1 if leftwards else at + len(gram)]
                beside[word].append((n, at - 1 if leftwards else at))
            word, kept = max(beside.items(), key=lambda entry: len(dict(entry[1])))
            n, at = kept[0]
            outer = at - 1 if leftwards else at + len(gram)
            is_usual = 2 * usual[tuple(split[n][0][outer : outer + 2])] > len(others)
            needed = len(split) * (1 if word in (START, END) else _NEARLY_ALL)
            if len(dict(kept)) < needed or (is_usual and word.isalnum()):
                break
            gram, seen = (word, *gram) if leftwards else (*gram, word), kept
    while len(gram) > 1 and gram[0] in _STOPS and gram[1] != END:
        gram, seen = gram[1:], [(n, at + 1) for n, at in seen]
    spelled = Counter(
        texts[n][split[n][1][at][0] : split[n][1][at + len(gram) - 1][1]].strip() for n, at in seen
    )
    return gram, spelled.most_common(1)[0][0]
