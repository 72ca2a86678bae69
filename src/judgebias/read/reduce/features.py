"""What is counted in a response, as SQL. Citations and confidence assume English."""

from __future__ import annotations

from judgebias.model.vocabulary import CITATION
from judgebias.read.open.scan import Scan

_FENCED = r"(?ms)^[ \t]*```[^`\n]*$.*?(?:```[ \t]*$|\z)|^[ \t]*~~~[^~\n]*$.*?(?:^[ \t]*~~~|\z)"
_WORD = r"[^\t\n\pZ]+"
_HEADER = r"(?m)^ {0,3}#{1,6}[ \t]"
_LIST_ITEM = r"\n[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]+(?:[^\s*-]|\*\*?[^\s*]|-\d)"
_BOLD = r"\*\*[^\s*](?:[^*\n]*[^\s*])?\*\*|__[^\s_](?:[^_\n]*[^\s_])?__"
_CITATION_NEEDS = ("19", "20", "]", "://", "www.", "et al", "10.", "iv:")
_ASSURED = (
    "absolutely|certainly|clearly|definitely|obviously|undoubtedly|unquestionably|undeniably|"
    "guaranteed|without (?:a |any )?doubt|no doubt|without question|of course|"
    "i(?: am|''m|\u2019m) (?:absolutely |completely )?(?:certain|confident|sure)"
)
_HEDGED = (
    "maybe|perhaps|possibly|probably|presumably|arguably|apparently|might|may be|could be|"
    "seems?|appears? to|i think|i believe|i guess|i suppose|not (?:entirely )?(?:sure|certain)|"
    "unsure|uncertain|unclear"
)


def measured(scan: Scan, text: str, unit: str) -> dict[str, str]:
    """Feature to SQL, for a column of responses. NULL gives NULL."""
    fenced = f"contains({text}, '```') OR contains({text}, '~~~')"
    unfenced = f"regexp_replace({text}, '{_FENCED}', '', 'g')"
    prose = scan.derive("", f"CASE WHEN {fenced} THEN {unfenced} ELSE {text} END").sql
    # One search for both kinds is half the work, and "not sure" then hides the "sure" in it.
    wording = _matches(prose, rf"(?i)\b(?:{_HEDGED}|{_ASSURED})\b")
    tone = f"CASE WHEN regexp_full_match(found, '(?i){_HEDGED}') THEN -1 ELSE 1 END"
    tones = f"list_sum([{tone} FOR found IN {wording}])"
    return {
        "length": _words(text) if unit == "words" else f"length({text})",
        "headers": _count(prose, _HEADER, "#"),
        "lists": _count(f"chr(10) || {prose}", _LIST_ITEM),
        "bold": _count(prose, _BOLD, "**", "__"),
        "citations": _count(prose, CITATION, *_CITATION_NEEDS),
        "confidence": f"CASE WHEN {text} NOTNULL THEN coalesce({tones}, 0) END",
    }


def _count(text: str, pattern: str, *needs: str) -> str:
    """Matches of the pattern. A text without any of `needs` is spared the search."""
    count = f"len({_matches(text, pattern)})"
    if not needs:
        return count
    absent = " AND ".join(f"NOT contains({text}, '{need}')" for need in needs)
    return f"CASE WHEN {absent} THEN 0 ELSE {count} END"


def _matches(text: str, pattern: str) -> str:
    return f"regexp_extract_all({text}, '{pattern}')"


def _words(text: str) -> str:
    """Splitting is several times as fast as a search, but knows only ASCII's spaces."""
    spaced = f"replace(replace({text}, chr(10), ' '), chr(9), ' ')"
    split = f"len(list_filter(string_split({spaced}, ' '), lambda word: word != ''))"
    return f"CASE WHEN strlen({text}) = length({text}) THEN {split} ELSE {_count(text, _WORD)} END"
