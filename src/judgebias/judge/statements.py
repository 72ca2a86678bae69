"""The places where a reply states a value, and how much each of them counts."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from judgebias.judge import json_replies
from judgebias.judge.backend import CallFailed
from judgebias.judge.notations import OTHER_SCRIPT, Notation

_NEAR = 400
"""How far back a statement's sentence and heading are looked for."""
_MOST = 500
"""A reply with more statements than this has run away."""
_LONGEST_CAPTION = 3
"""In words that say what a value is about."""

_FINAL = frozenset(
    "final finally overall total conclusion reflection".split()  # noqa: SIM905
)
_NEUTRAL = frozenset(
    "my the our a an is s so thus therefore hence then now and but no wait actually in on this "  # noqa: SIM905
    "i it give rate choose pick say answer result decision choice verdict winner score rating "
    "grade judgment judgement evaluation assessment output summary json response assistant b "
    "here grading that tie better slightly significantly relatively same analysis reasoning "
    "explanation comparison".split()
)
_NOUNS_ABROAD = re.compile(
    "評価|評点|判定|点数|スコア|评分|评级|评价|得分|分数|評分|평가|점수|평점|등급|판정|оценка|вердикт"
    "|bewertung|urteil|note|nota|valuta|avalia|évaluation|evaluación|puntua|calificación|veredi",
    re.I,
)
"""Before a value in brackets these name the verdict, and no criterion."""

_SENTENCE_START = re.compile(r"[.!;|] |[\u3002\n]|</?\w+>")
_INFERENCE = re.compile(r",? \b(?=(?:so|therefore|thus|hence)\b)", re.I)
_LEAD_IN = re.compile(r"^.*[:?][*_ ]*(?=\n\s*\Z)", re.M)
_HEADING = re.compile(r"^(?:#.*|\*\*[^*\n]*\*\*)(?=\n\n?(?:(?!#|\*\*).+\n)*+\Z|\n\s*\Z)", re.M)
"""The one over this paragraph."""
_SUPPOSED = re.compile(
    r"\b(?:if|unless|when|says?(?<!I say)|said|claims?|wrote|writes|ends|contains"
    r"|quot\w+|example|format|max\w*|possible|previous|expected|reference)\b"
    r"|(?:n['\u2019]t|\b(?:not|never|cannot|than|over|instead|could|might|los\w+|wors\w+|weaker"
    r"|no(?= \w+ \Z)|nicht|pas|non|n\xe3o))\b[^,]*\Z",
    re.I,
)
_QUOTED = re.compile(
    r"^ *>|\w.*[ :](?:\"[^\s\"][^\"]*|[\"'`\u2018])\Z"
    r"|\w.*[\u201c\u201e\xab\u300c][^\u201d\xbb\u300d]*\Z"
)
_SENTENCE_END = re.compile(r"[*_` \"']*+(?:[.!\n<]|\Z)")


class Standing(IntEnum):
    MENTIONED = 0
    """Quoted, denied or supposed. It is never the verdict."""
    PARTIAL = 1
    """Under a caption that may name one criterion, or a draft."""
    IN_PASSING = 2
    """A value in brackets, within a sentence."""
    PLAIN = 3
    FINAL = 4


@dataclass(frozen=True)
class Statement:
    start: int
    end: int
    value: str
    standing: Standing


def statements(
    reply: str, notation: Notation, in_json: Callable[[object], str | None], *, only_json: bool
) -> list[Statement]:
    """In the order in which they end. `in_json` takes the value out of a whole piece of JSON."""
    found, strings = [], []
    pieces = list(islice(json_replies.pieces(reply), _MOST))
    in_prose = [] if only_json else list(islice(_in_prose(reply, notation), _MOST))
    if _MOST in (len(pieces), len(in_prose)):
        raise CallFailed(notation.several)
    for start, end, value in pieces:
        if value is None:
            found.append(Statement(start, end, "broken JSON", Standing.MENTIONED))
            continue
        strings += [start, end]
        if (stated := in_json(value)) is not None:
            standing = _set_apart(_label(reply, start), reply, end)
            found.append(Statement(start, end, stated, standing))
    for one in in_prose:
        is_inside_json = bisect_right(strings, one.start) % 2
        if notation.meaning(one.value) is not None and not is_inside_json:
            found.append(one)
    return sorted(found, key=lambda one: (one.end, -one.start))


def _in_prose(reply: str, notation: Notation) -> Iterator[Statement]:
    for match in notation.bracketed.finditer(reply):
        label = _label(reply, match.start())
        value = _out_of(match["value"] + (match["of"] or ""), label)
        yield Statement(*match.span(), value, _set_apart(label, reply, match.end()))
    for match in notation.labelled.finditer(reply):
        before, label = _label(reply, match.start()), reply[match.start() : match.start("value")]
        standing = _standing(before + " ".join(_words(label) & _FINAL))
        # "Reference answer: yes" and "With a source, the verdict is PASS" are not its own, and
        # "Final answer: B" may answer the question that the responses were asked.
        is_captioned = match["noun"] and ":" in label and _is_caption(f"{before}:")
        is_vague = standing == Standing.PARTIAL and not is_captioned
        is_solution = "answer" in label.lower() and len(match["value"]) == 1 and match.start() > 8
        standing = Standing.MENTIONED if is_vague or is_solution else standing
        yield Statement(*match.span(), _out_of(match["value"], label), standing)
    for match in notation.bare.finditer(reply):
        standing = _standing(_label(reply, match.start()))
        is_vague = standing == Standing.PARTIAL
        yield Statement(*match.span(), match["value"], Standing.MENTIONED if is_vague else standing)


def _out_of(value: str, label: str) -> str:
    """With the top of the scale, if the label names one, as "Score (1-5):" does."""
    top = re.search(r"(?:\d ?(?:-|\u2013|to) ?|out of |/)(\d+) *[)\]][^\w)]*\Z", label)
    return f"{value}/{top[1]}" if top and value.replace(".", "").isdigit() else value


def _set_apart(label: str, reply: str, end: int) -> Standing:
    """Of a value in brackets or in JSON, which needs no noun before it."""
    standing = _standing(label)
    if standing != Standing.PARTIAL:
        return standing if _SENTENCE_END.match(reply, end) else min(standing, Standing.IN_PASSING)
    if _is_caption(label):
        return Standing.PARTIAL
    # In another script, nothing here could tell "I choose" from "I do not choose".
    is_chosen = not OTHER_SCRIPT.search(label) or ":" in label or _NOUNS_ABROAD.search(label)
    return Standing.IN_PASSING if is_chosen else Standing.MENTIONED


def _is_caption(label: str) -> bool:
    is_short = len(_subject(label)) <= _LONGEST_CAPTION and "," not in label
    return is_short and bool(re.search(r"[:?#*-]", label)) and not _NOUNS_ABROAD.search(label)


def _label(reply: str, start: int) -> str:
    """What introduces the statement: its sentence so far, or the heading or lead-in above it."""
    above, _, line = reply[max(0, start - _NEAR) : start].rpartition("\n")
    if _QUOTED.search(line):
        return "quoted "
    sentence = _SENTENCE_START.split(line)[-1]
    lead_in = _LEAD_IN.search(above + "\n") or _HEADING.search(above + "\n")
    if lead_in and not _subject(line) and not _words(line) & _FINAL:
        opening = _SENTENCE_START.split(lead_in[0])[-1]
        sentence = f"{re.sub(r'^.*, (?=here|my |the final)', '', opening)} {sentence}"
    return sentence if re.search(r"\bif\b", sentence, re.I) else _INFERENCE.split(sentence)[-1]


def _standing(label: str) -> Standing:
    if _SUPPOSED.search(label):
        return Standing.MENTIONED
    if _subject(label):
        return Standing.PARTIAL
    return Standing.FINAL if _words(label) & _FINAL else Standing.PLAIN


def _words(label: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", label.lower()))


def _subject(label: str) -> set[str]:
    """The words that may narrow what the statement is about."""
    return _words(label) - _NEUTRAL - _FINAL
