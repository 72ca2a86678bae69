"""Whether a reply's statements come to a verdict.

They do if the reply ends in one that outranks all that differ from it, or if they all agree and
nothing follows but the reason. Whatever else follows could revise them, in words that no list
holds, so the reply is unclear and its judge has to be asked.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from judgebias.judge.backend import CallFailed, Failure
from judgebias.judge.notations import OTHER_SCRIPT, SCORE_NOTATION, Notation
from judgebias.judge.statements import Standing, Statement

_CLOSING = re.compile(
    r"(?:[\s*_`\"'.!)#\u3002\u2600-\u2bff\ufe0f-]|</\w+>|[点分점]|です|とします|となります|입니다"
    r"|for a tie|(?:I )?hope (?:this|that) helps|confidence[*_]*:[*_ ]*(?:high|medium|low))*+",
    re.I,
)
"""Punctuation, markup, and what only rounds off a sentence."""
_REASON = re.compile(
    r"[\s*_`\"'.,#-]*+(?:"
    r"(?:because|since|as)\b(?P<clause>[^\n]*?(?=[.!] |\n|\Z))"
    r"|<(?P<tag>reason|reasoning|explanation|rationale|justification)>"
    r"(?P<tagged>(?s:.*?))</(?P=tag)>"
    r"|(?:reason(?:s|ing)?|explanation|rationale|justification|feedback)(?: for \w+ \w+)?"
    r"[*_]*+[:\n][*_\s]*+(?P<labelled>.*+(?:\n[ \t]*+(?:[-*]|\d+[.)]) .*+)*+))",
    re.I,
)
_REMARK = re.compile(r" *+[(\u2013\u2014-][^\n]*?(?=[.!] |\n|\Z)")
_TURN = re.compile(
    r"\b(?:but|however|yet|though|still|so|therefore|thus|hence|overall|final\w*|actually)\b|:"
    r"|(?=\b(?:fails|passes|is incorrect)\b)",
    re.I,
)
_RETRACTION = re.compile(
    r"\b(?:wait|hmm+|oops|sorry|reflection|second thoughts?|correct(?:ion|ed)|revis\w+"
    r"|reconsider\w*|scratch|misread|my mind|take (?:it|that) back|I was wrong|or not"
    r"|verdict|winner)\b|\bno[,.!]|\[\[",
    re.I,
)
_ENGLISH = re.compile(
    r"\b(?:the|it|its|is|are|and|that|this|with|there|they|of|to|has|have|does|more|all|very"
    r"|answer|response|were|not)\b",
    re.I,
)


def concluding(reply: str, found: Sequence[Statement], notation: Notation, shown: str) -> Statement:
    """`shown` is what was judged, which the reply may quote. Raises if the reply is unclear."""
    meant = [one for one in found if one.standing > Standing.MENTIONED]
    value = notation.meaning(meant[-1].value) if meant else None
    if value is None:
        raise CallFailed(Failure.UNREADABLE)
    last = meant[-1]
    before, after = reply[: last.start], reply[last.end :]
    could_be_quoted = reply[last.start : last.end] in shown
    rivals = [one.standing for one in found if notation.meaning(one.value) != value]
    if rivals:
        outranks = last.standing >= Standing.PLAIN and last.standing > max(rivals)
        if not outranks or could_be_quoted or last is not found[-1] or not is_closing(after):
            raise CallFailed(notation.several)
        return last
    is_part = last.standing == Standing.PARTIAL
    if is_part and (len(found) > 1 or _may_hold_the_whole(before, value, notation)):
        raise CallFailed(notation.several)
    may_be_a_quotation = could_be_quoted and last.standing < Standing.PLAIN
    if may_be_a_quotation or _could_revise(after, value, notation):
        raise CallFailed(Failure.UNREADABLE)
    return last


def is_closing(after: str) -> bool:
    return bool(_CLOSING.fullmatch(after))


def _could_revise(after: str, value: float, notation: Notation) -> bool:
    if is_closing(after) or notation.meaning(after) == value:
        return False
    aside = _REASON.match(after) or _REMARK.match(after)
    if not aside or not is_closing(after[aside.end() :]):
        return True
    text = aside[aside.lastgroup or 0]
    if _RETRACTION.search(text) or not _is_english(text):
        return True
    if aside.re is _REMARK:
        return bool(_TURN.search(text)) or notation.hints_at_another(text, value)
    # A reason weighs both sides. It comes to another value after a turn, or in its last sentence.
    _, *later = re.split(r"[.!?] +|\n", text.strip(" .\n"))
    turned = _TURN.split(text, maxsplit=1)[1:]
    return any(_may_differ(part, value, notation) for part in turned or later[-1:])


def _may_hold_the_whole(before: str, value: float, notation: Notation) -> bool:
    """Of what precedes "Clarity score: 9". A score needs a number, but a verdict can be given in
    any words, so there nothing may precede its caption."""
    if notation is SCORE_NOTATION:
        return _may_differ(before, value, notation)
    return len(re.findall(r"\w[^.!?\n]*", before)) > 1


def _may_differ(prose: str, value: float, notation: Notation) -> bool:
    is_english = all(map(_is_english, prose.splitlines()))
    return not is_english or notation.hints_at_another(prose, value)


def _is_english(prose: str) -> bool:
    """The lists of words here can tell nothing about another language."""
    is_gloss = len(re.findall(r"[^\W\d_]+", prose)) <= 2 and prose.isascii()
    return is_gloss or (bool(_ENGLISH.search(prose)) and not OTHER_SCRIPT.search(prose))
