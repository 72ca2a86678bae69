"""The columns that could hold the judge's results, and what each would be if it did."""

from __future__ import annotations

from dataclasses import replace

from judgebias.read import spellings
from judgebias.read.layout import replies
from judgebias.read.layout.infer import scores, signs, verdicts
from judgebias.read.layout.infer.columns import without_companions
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import METRIC, VAGUE, squeezed
from judgebias.read.options import extended
from judgebias.read.quoting import quoted

_BY_NAME_ALONE = ("verdict", "score", "status", "score_a", "score_b", "judge")
"""A column that has one of these roles by its name may still hold a judge's results."""
_CODES = {"-1", "0", "1", "2", "3"}
_FEW_WORDS = 8
_MOST_TEXTS = 12
_MOST_COLUMNS = 200


def of_values(proposal: Proposal) -> list[SampledColumn]:
    """Those that hold verdicts, or else grades. People's and bookkeeping are left out."""
    if calls := _of_verdicts(proposal):
        return without_companions(calls[:_MOST_COLUMNS])
    fields = [
        field
        for field in proposal.free_or(*_BY_NAME_ALONE)
        if proposal.may_be_outcome(field) and _holds_grades(field, proposal)
    ]
    status = proposal.roles.get("status")
    if any(is_named_a_result(field) for field in fields if field.name != status):
        fields = [field for field in fields if field.name != status]
    return without_companions(fields[:_MOST_COLUMNS])


def _of_verdicts(proposal: Proposal) -> list[SampledColumn]:
    found = [one.field for one in verdicts.candidates(proposal, "verdict", "judge", "response")]
    # Judges may be named a, b and c, or after the systems.
    found = [f for f in found if f.name != proposal.roles.get("judge") or holds_letters(f)]
    if proposal.has_one_side and "response" not in proposal.roles:
        # Beside one model, letters are its own answers, unless they are named as a judge's.
        given = proposal.roles.get("verdict")
        return [
            f for f in found if f.name == given or (f.words & signs.VERDICT and names_a_judge(f))
        ]
    return found


def holds_letters(field: SampledColumn) -> bool:
    meanings = map(spellings.standard, field.distinct - {"c"})
    return len(field.distinct) > 1 and any(meaning and not meaning.failure for meaning in meanings)


def _holds_grades(field: SampledColumn, proposal: Proposal) -> bool:
    if field.name in (proposal.roles.get("verdict"), proposal.roles.get("score")):
        return field.is_names
    is_peoples = signs.is_peoples(field.name) and not proposal.options.labels_for
    if is_peoples or signs.is_ordinary(field.name):
        return False
    if not scores.is_grades(field):
        is_few = field.is_names and 1 < len(field.distinct) <= min(_FEW_WORDS, len(field.cells) / 2)
        return is_few and bool(field.own_words & (signs.VERDICT | signs.LABEL))
    return is_named_a_result(field) or (len(field.distinct) > 1 and not scores.counts_rows(field))


def of_replies(proposal: Proposal) -> list[SampledColumn]:
    """Those in whose texts a verdict or a grade can be found."""
    texts = [f for f in proposal.free_or("verdict", "response", "reasoning") if f.is_prose]
    texts = [f for f in texts if proposal.may_be_outcome(f) and not signs.is_peoples(f.name)]
    return [
        field
        for field in texts[:_MOST_TEXTS]
        if verdicts.columns_named_in(field, proposal) or _as_replies(field, proposal)
    ]


def is_named_a_result(field: SampledColumn) -> bool:
    is_named = scores.is_named_a_score(field) or verdicts.is_named_a_verdict(field)
    return is_named or names_a_judge(field) or bool(METRIC.search(field.name))


def names_a_judge(field: SampledColumn) -> bool:
    return signs.is_judges(field.name)


def is_vague(field: SampledColumn) -> bool:
    return squeezed(field.name) in VAGUE


def picks_a_side(field: SampledColumn, proposal: Proposal) -> bool:
    """Whether its name, or some of its values, can only be those of a verdict on a pair."""
    meanings = map(spellings.standard, field.distinct)
    is_worded = any(meanings) or field.distinct & {*spellings.RESULTS}
    is_lettered = is_worded and "response" not in proposal.roles  # Else they are letter grades.
    if proposal.options.part_per == "system" and field.distinct & {*spellings.RESULTS}:
        return False  # Each system's wins and losses, against a rival that is not named.
    return bool(is_lettered or (field.words & signs.WINNER and not proposal.has_one_side))


def may_be_codes(field: SampledColumn, proposal: Proposal) -> bool:
    """1 and 2 may pick a side, where nothing shows that a row has only one."""
    is_open = not (proposal.has_one_side or METRIC.search(field.name))
    return is_open and {"1", "2"} <= field.distinct <= _CODES


def is_the(outcome: str, field: SampledColumn, proposal: Proposal) -> str:
    what = "people's label" if proposal.options.labels_for else f"the {outcome}"
    return f"{quoted(field.name)} is {what}"


def as_the_result(field: SampledColumn, proposal: Proposal) -> list[Proposal]:
    """Each way for one column to be it. What its values stand for may be a further question."""
    verdict, score = (
        proposal.given(is_the(role, field, proposal), column={role: field.name})
        for role in ("verdict", "score")
    )
    if verdicts.read_calls(field, proposal) or verdicts.columns_named_in(field, proposal):
        return [verdict]
    if field.is_prose and not scores.is_grades(field) and (ways := _as_replies(field, proposal)):
        return ways
    if picks_a_side(field, proposal) or verdicts.names_systems(field, proposal):
        return [verdict]
    if proposal.has_two_sides:
        return [score if field.numbers else verdict]
    if not may_be_codes(field, proposal):
        return [score]
    return [verdict, score] if field.words & (signs.VERDICT | signs.ANSWER) else [score, verdict]


def _as_replies(field: SampledColumn, proposal: Proposal) -> list[Proposal]:
    is_few = field.is_names and len(field.distinct) <= _FEW_WORDS
    if is_few and not any(" " in value for value in field.distinct):
        return []
    texts = proposal.sample.whole_texts(field.name, replies.TRIED)
    best = next(replies.ways_to_read(texts, pairs=True, grades=not proposal.has_two_sides), None)
    if best is None:
        return []
    how = extended(proposal.options, [] if proposal.options.replies else best.options)
    role = "verdict" if how.replies in replies.OF_PAIRS or how.verdict_values else "score"
    clause = f"{quoted(field.name)} holds the judge's words, and {best.meaning}"
    return [replace(proposal, options=how).given(clause, column={role: field.name})]
