"""Which of the things that a reply states is its conclusion.

A judge may waver, go through criteria and quote the responses. A statement marked as final or
overall outranks those about one criterion; otherwise the last counts, if it is clearly meant. An
earlier statement never stands in for a later one that is not valid.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from judgebias.judge.backend import CallFailed, Failure

_FINAL = frozenset(
    "final overall total revised corrected updated conclusion finally reflection".split()  # noqa: SIM905
)
_NEUTRAL = frozenset(
    "my the our a an is so thus therefore hence then now and but no wait actually in on this "  # noqa: SIM905
    "i it answer result decision choice judgment judgement evaluation assessment output summary "
    "reasoning reason explanation analysis rationale feedback response".split()
)
_NEAR = 80
"""How far a statement's label, or what follows it, is looked for."""
_MOST_BROKEN_OBJECTS = 50

_LABEL = re.compile(
    r"(?:^|[.!?;,|] )[^\w\n]*+(?:\d+[.)] )?((?:[^\W\d][\w'/&-]*+[*_ ]*+){0,6})\Z", re.M
)
_CAPTION = re.compile(
    r"^[^\w\n]{0,8}(?:\d++[.)] )?[*_]*+((?:[^\W\d][\w/&-]*+ ?){1,3})[*_]*+:", re.M
)
_HEADING = re.compile(r"^(?:#{1,6} |\*\*|\d+[.)] )[*\d. ]{0,8}([^\n:*]{1,40})[*: ]{0,4}$", re.M)
_DISMISSED = re.compile(r"\b(?:than|not|over) \Z", re.I)
_CONDITIONAL = re.compile(r"[\"'*]{0,3} (?:if|when) ")
_INTRODUCED = re.compile(
    r"(?:\A|[\n:]|[.!?] |\b(?:reflection|so|therefore|choose|pick|say|go with"
    r"|(?:verdict|winner|answer|choice|score|rating|grade) is),? )[*_` \"']*\Z",
    re.I,
)
_CLOSED = re.compile(r"[*_` \"']*(?:[.!\n]|\Z)")
_TRAILING = " \n*_`.\"'"


@dataclass(frozen=True)
class StatedValue:
    start: int
    end: int
    said: str
    label: str = ""
    """The words that qualify it: "overall", "brevity"."""
    clear: bool = True
    """False for a token in the middle of a sentence, which may only be mentioned."""
    token: bool = False
    prose: bool = False
    """A label and then a sentence."""


@dataclass(frozen=True)
class Language:
    """How one kind of value is stated."""

    meaning: Callable[[str], float | None]
    keys: Sequence[str]
    """Of a JSON object, the surest first."""
    nouns: str
    """What comes before the colon."""
    valid_nouns: str
    """The same, for nouns that also introduce other things."""
    value: str
    """What comes after it."""
    token: str
    several: Failure
    unlabelled: str = "(?!)"
    """A statement with neither noun nor brackets."""

    @cached_property
    def forms(self) -> tuple[re.Pattern[str], ...]:
        labelled = (
            rf"\b(?:(?P<noun>{self.nouns})|(?P<other>{self.valid_nouns}))[*_]{{0,3}}"
            r"(?: ?[(\[](?P<range>[^()\n]{1,30})[)\]][*_]{0,3})? ?:[*_ \t]*+"
            rf"(?:\n[*_\s]{{0,6}}+(?=[^\n]{{1,24}}$))?(?:(?P<value>{self.value})|(?=(?P<prose>\S)))"
        )
        patterns = (
            labelled,
            rf"\[\[[\s*_]*+(?P<value>{self.token})[\s*_]*+\]\](?P<of>\s?(?:/|out of)\s?[\d.]*\d)?",
            rf"<(?:{self.nouns})>\s*+(?P<value>[^<\n]{{1,24}}?)\s*+</",
            self.unlabelled,
        )
        return tuple(re.compile(pattern, re.I | re.M) for pattern in patterns)


def conclusion(said: str, language: Language, *, quotable: bool = False) -> str | None:
    """What the reply concludes, in its own words; None if it states nothing.

    `quotable` says that a response holds a token of its own, which the judge may be quoting.
    """
    found = _statements(said, language)
    if not found:
        return None
    value = {one.said: language.meaning(one.said) for one in found}
    last = found[-1]
    if last.prose and any(one.token for one in found) and not _is_final(last):
        found.pop()  # it only enlarges on the token
    found = [one for one in found if value[one.said] is not None or one is found[-1]]
    last = found[-1]
    ends_reply = last.end >= len(said.rstrip(_TRAILING))
    criteria = {_criterion(one, language) for one in found} - {""}
    if len({value[one.said] for one in found}) == 1:
        is_list = len(criteria) > 1 and all(_criterion(one, language) for one in found)
        if is_list and language.several == Failure.SEVERAL_SCORES:
            raise CallFailed(language.several)
        return last.said
    if quotable and (not ends_reply or said[last.start - 1 : last.start] in ("'", '"')):
        raise CallFailed(language.several)
    finals = [at for at, one in enumerate(found) if _is_final(one)]
    later = found[finals[-1] + 1 :] if finals else found
    if not _criterion(last, language) and last.clear:
        if not finals or not later or (last.token and ends_reply) or value[last.said] is None:
            return last.said
    elif len(criteria) == 1 and last.clear and all(_criterion(one, language) for one in found):
        return last.said
    if finals:
        final = found[finals[-1]].said
        if all(_criterion(one, language) or value[one.said] == value[final] for one in later):
            return final
    raise CallFailed(language.several)


def ends_in_statement(said: str, language: Language) -> bool:
    found = _statements(said, language)
    return not found or found[-1].end >= len(said.rstrip(_TRAILING))


def objects(said: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each outermost JSON object, with where it starts and ends."""
    decoder = json.JSONDecoder(strict=False)
    end = broken = 0
    for opening in re.finditer(r'\{\s*+"', said):
        if opening.start() < end:
            continue
        try:
            record, end = decoder.raw_decode(said, opening.start())
        except (ValueError, RecursionError):
            if (broken := broken + 1) > _MOST_BROKEN_OBJECTS:  # each costs a pass over the text
                return
        else:
            yield opening.start(), end, record


def key_in(record: dict[str, Any], keys: Sequence[str]) -> str | None:
    own = {key.lower(): key for key in record}
    return next((own[key] for key in keys if key in own), None)


def _statements(said: str, language: Language) -> list[StatedValue]:
    labelled, token, *others = language.forms
    found = [
        *_in_json(said, language),
        *_labelled(said, labelled),
        *_tokens(said, token),
        *(
            StatedValue(*match.span(), match["value"])
            for form in others
            for match in form.finditer(said)
        ),
    ]
    kept: list[StatedValue] = []
    for one in sorted(found, key=lambda one: (one.start, one.prose, -one.end)):
        before = kept[-1] if kept else None
        if before and before.prose and one.token and one.start <= before.end + 1:
            kept[-1] = replace(one, label=before.label, clear=True)
        elif not before or one.start >= before.end:
            kept.append(one)
    # "The reason for this score: ..." is no statement at all.
    return [one for one in kept if not (one.prose and _criterion(one, language))]


def _in_json(said: str, language: Language) -> Iterator[StatedValue]:
    for start, end, record in objects(said):
        if key := key_in(record, language.keys):
            name = record.get(key_in(record, ("criterion", "name", "aspect", "metric")) or "", "")
            yield StatedValue(start, end, str(record[key]), f"{name} {key.replace('_', ' ')}")


def _labelled(said: str, form: re.Pattern[str]) -> Iterator[StatedValue]:
    previous = 0
    for match in form.finditer(said):
        start = match.start()
        if match["other"] and not match["value"]:
            continue
        words = _LABEL.search(said, max(previous, start - _NEAR), start)
        label = f"{words[1] if words else ''} {match['noun'] or match['other']}"
        if match["value"] or said.startswith("[[", match.end()):
            if not (words and words[1]) and not _FINAL & _words(label):
                label += f" {_section(said, previous, start)}"
            previous = match.end()
        top = re.search(r"(?:\d ?(?:-|\u2013|to) ?|out of |/)(\d+)\s*$", match["range"] or "")
        value = (match["value"] or "") + (f"/{top[1]}" if top and "/" not in match[0][-5:] else "")
        yield StatedValue(*match.span(), value, label, prose=not match["value"])


def _section(said: str, start: int, end: int) -> str:
    """The last heading or caption between two statements."""
    titles = [match for form in (_HEADING, _CAPTION) for match in form.finditer(said, start, end)]
    named = [match for match in titles if _words(match[1]) - _NEUTRAL]
    return max(named, key=re.Match.start)[1] if named else ""


def _tokens(said: str, form: re.Pattern[str]) -> Iterator[StatedValue]:
    for match in form.finditer(said):
        start, end = match.span()
        before = said[max(0, start - _NEAR) : start]
        # "Better than [[A]]" and "[[A]] if it is better" mention a token without choosing it.
        if _DISMISSED.search(before) or _CONDITIONAL.match(said, end):
            continue
        line = before.rpartition("\n")[2]
        caption = _CAPTION.fullmatch(line.rstrip(" *_"))
        label = caption[1] if caption else " ".join(_FINAL & _words(line.rpartition(". ")[2]))
        clear = bool(_INTRODUCED.search(before) and (caption or _CLOSED.match(said, end)))
        value = match["value"] + (match["of"] or "")
        yield StatedValue(start, end, value, label if clear else "", clear, token=True)


def _words(label: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", label.lower()))


def _is_final(statement: StatedValue) -> bool:
    return bool(_FINAL & _words(statement.label))


def _criterion(statement: StatedValue, language: Language) -> str:
    """What the statement is about, unless that is the whole."""
    words = set() if _is_final(statement) else _words(statement.label) - _NEUTRAL
    nouns = f"{language.nouns}|{language.valid_nouns}|{'|'.join(language.keys)}"
    return " ".join(sorted(word for word in words if not re.fullmatch(nouns, word)))
