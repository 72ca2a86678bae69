"""Steps for verdicts in numbers, as win and loss, or within a reply: each tool has its own way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from judgebias.read import spellings
from judgebias.read.layout.infer import signs
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import VAGUE, squeezed
from judgebias.read.quoting import quoted

_A_AND_B = (
    *(("1", "2"), ("1", "-1"), ("-1", "1"), ("0", "1"), ("1", "0")),
    *(("win", "loss"), ("win", "lose"), ("better", "worse")),
    *(("loss", "win"), ("lose", "win"), ("worse", "better")),
)
_TIES = ("3", "1.5", "0.5", "0", "2")
_MOST_FAILED = 0.2
_PATTERNS = ("*[[{}]]*", "{}:*")
_LETTERS = {"A": "first", "B": "second", "C": "tie"}
"""A judge sees only slots, so its own letters name them."""
WORDS = frozenset(code for codes in _A_AND_B for code in codes if code.isalpha())


def codes(proposal: Proposal) -> list[Proposal]:
    field = None if proposal.options.verdict_values else _coded(proposal)
    if field is None:
        return []
    found = [
        proposal.given(
            f"{quoted(field.name)} is the verdict, with "
            + ", ".join(f"{code} for {meaning}" for code, meaning in values.items()),
            sure=False,
            column={} if proposal.roles.get("verdict") == field.name else {"verdict": field.name},
            verdict_values=values,
        )
        for values in _meanings(field)
    ]
    if found and proposal.roles.get("score") == field.name and not proposal.has_two_sides:
        clause = f"{quoted(field.name)} scores one response"
        found.insert(2, proposal.given(clause, sure=False, column={"score": field.name}))
    return found


def _coded(proposal: Proposal) -> SampledColumn | None:
    """The column that seems to pick one of two sides, though not in words that we know."""
    verdict, score = proposal.field("verdict"), proposal.field("score")
    is_pair = proposal.has_two_sides or proposal.hints_at_two_sides
    if verdict:
        is_vague = squeezed(verdict.name) in (*VAGUE, "verdict") and not is_pair
        is_grade = verdict.numbers and (proposal.has_one_side or "2" not in verdict.distinct)
        return None if is_vague and is_grade else verdict
    if score and is_pair and "score" not in proposal.options.column:
        return score if {"1", "2"} <= score.distinct else None
    if proposal.has_outcome:
        return None
    for field in proposal.free:
        in_name = field.own_words
        is_telling = is_pair or any(map(spellings.standard, field.distinct))
        is_named = in_name & signs.VERDICT or (in_name & signs.ANSWER and is_telling)
        is_other = in_name & signs.HUMAN or signs.SECOND_CALL.search(field.phrase)
        if is_named and not is_other and proposal.may_be_outcome(field) and any(_meanings(field)):
            return field
    return None


def _meanings(field: SampledColumn) -> Iterator[dict[str, str]]:
    unknown = {value for value in field.distinct if not spellings.standard(value)}
    for a, b in (sides for sides in _A_AND_B if unknown.issuperset(sides)):
        rest = sorted(unknown - {a, b})
        ties = [code for code in _TIES if code in rest][:1]
        ways = [ties, []] if ties == ["0"] else [ties]  # A 0 may also mark a failed call.
        for tie in ways:
            failed = [code for code in rest if code not in tie]
            is_a_scale = any(code.isdigit() and code != "0" for code in failed)
            share = sum(value in failed for value in field.values) / len(field.values)
            if not is_a_scale and len(failed) <= 2 and share <= _MOST_FAILED:
                yield {a: "a", b: "b"} | dict.fromkeys(tie, "tie") | dict.fromkeys(failed, "failed")


def replies(proposal: Proposal) -> list[Proposal]:
    """As a last resort, the judge's whole reply, if nearly each one marks a letter."""
    given, found = proposal.field("verdict"), []
    if proposal.options.verdict_values or (proposal.has_outcome and not given):
        return []
    fields = [given] if given else proposal.free_or("response", "reasoning")
    for pattern in _PATTERNS:
        values = {pattern.format(letter): side for letter, side in _LETTERS.items()}
        marked = [field for field in fields if _is_marked(field, values)]
        seconds = [field for field in marked if signs.SECOND_CALL.search(field.phrase)]
        for field in (field for field in marked if field not in seconds):
            clause = f"{quoted(field.name)} is the judge's reply, which marks A, B, or C for a tie"
            column = {"verdict": field.name}
            if seconds:
                column["verdict_swapped"] = seconds[0].name
                clause += f", and {quoted(seconds[0].name)} is the reply with b first"
            found.append(proposal.given(clause, sure=False, column=column, verdict_values=values))
    return found


def _is_marked(field: SampledColumn, patterns: Iterable[str]) -> bool:
    marks = [(pattern[0] == "*", spellings.mark_in(pattern) or "") for pattern in patterns]
    texts = [text.lstrip() for text in field.texts]
    fits = sum(
        any(mark in text if anywhere else text.startswith(mark) for anywhere, mark in marks)
        for text in texts
        if not spellings.standard(text)
    )
    return fits > 0 and fits >= (1 - _MOST_FAILED) * len(texts)
