"""Steps that find the scores, and what grades in words are worth."""

from __future__ import annotations

from statistics import median

import numpy as np

from judgebias.model.verdict_words import TABLE_ONLY_LADDER
from judgebias.read import spellings
from judgebias.read.layout.infer import signs
from judgebias.read.layout.infer.columns import as_two_sides, column_per, without_companions
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.roles import beside
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import FAULT, METRIC, OUTCOMES, VAGUE, level_of, squeezed, words
from judgebias.read.quoting import quoted

_STANDARD = spellings.PASSES.keys() | spellings.ANSWERS.keys()
_MOST_COLUMNS = 200
_CLEAR = 3
"""In standard errors."""
_HIGHEST = 100
_HIGHEST_UNNAMED = 10
_MOST_FRACTIONS = 25


def is_named_a_score(field: SampledColumn) -> bool:
    in_name = words(field.name)
    return not field.words.isdisjoint(signs.SCORE) or (len(in_name) > 1 and in_name[-1] == "value")


def is_grades(field: SampledColumn) -> bool:
    if field.numbers:
        return median(map(abs, field.numbers)) <= _HIGHEST
    known = {*_STANDARD, *spellings.GOOD, *spellings.BAD, *TABLE_ONLY_LADDER}
    return field.is_mostly(known)


def scores(proposal: Proposal) -> list[Proposal]:
    score, verdict = proposal.field("score"), proposal.field("verdict")
    if verdict and _is_a_grade(verdict, proposal):
        role = "status" if score else "score"
        clause = f"{quoted((score or verdict).name)} is the score"
        column = {"score": (score or verdict).name, role: verdict.name}
        is_plain = (
            bool(score) or not verdict.numbers or squeezed(verdict.name) in (*VAGUE, "verdict")
        )
        graded = proposal.given(clause, sure=is_plain, column=column)
        others = [f for f in _candidates(graded) if _hint(f)] if not score else []
        return _of(proposal, others) if others else [graded]
    if score and not score.is_nested and not verdict:
        return _of_a_pair(proposal, score) if proposal.has_two_sides else []
    if proposal.has_outcome:
        return []
    if two := _two_in_a_list(proposal):
        return two
    found = _candidates(proposal)
    if hinted := [field for field in found if _hint(field)][:_MOST_COLUMNS]:
        # A judge gives reasons. Beside scores that have them, bare numbers are some rule's.
        names = [field.name for field in proposal.sample.fields]
        explained = [f for f in hinted if "reasoning" in beside(names, level_of(f.name))]
        kept = [f for f in hinted if not explained or f in explained or is_named_a_score(f)]
        whole = [f for f in kept if _is_on_a_scale(f)]
        if whole and any(_is_computed(f) and f not in explained for f in kept):
            ways = (*_of(proposal, whole), *_of(proposal, kept))
            return [each.given("", sure=False) for each in ways]
        return _of(proposal, kept)
    if proposal.has_two_sides:
        return [each for field in found for each in _of_a_pair(proposal, field)]
    found = [f for f in found if max(map(abs, f.numbers), default=0) <= _HIGHEST_UNNAMED]
    found = [field for field in found if len(field.distinct) > 1 and not counts_rows(field)]
    found = [
        f for f in found if f.numbers or not f.is_flag or f.name == proposal.roles.get("status")
    ]
    return [each.given("", sure=False) for each in _of(proposal, found)] if found else []


def _two_in_a_list(proposal: Proposal) -> list[Proposal]:
    """`score: [7, 8]`. Beside one response, these could also be two repeats."""
    field = next(filter(_is_two_scores, proposal.sample.fields), None)
    if not field or ("system" in proposal.roles and not proposal.has_two_sides):
        return []
    column = {"score_a": f"{field.name}.0", "score_b": f"{field.name}.1"}
    sure = proposal.hints_at_two_sides or not proposal.has_one_side
    return [
        proposal.given(f"{quoted(field.name)} holds a's score and b's", sure=sure, column=column)
    ]


def _is_two_scores(field: SampledColumn) -> bool:
    kinds = {tuple(isinstance(each, int | float) for each in cell) for cell in field.lists}
    return (True, True) in kinds and set(map(len, kinds)) <= {0, 2} and is_named_a_score(field)


def both_orders(proposal: Proposal) -> list[Proposal]:
    """Two sides' scores, and two more from the call that showed b first, which are repeats."""
    if proposal.options.column_per or proposal.roles.keys() & {*OUTCOMES, "repeat"}:
        return []
    fields = [field for field in _candidates(proposal) if field.numbers and _hint(field)]
    for field in filter(_is_two_scores, proposal.sample.fields):
        fields += [proposal.sample[f"{field.name}.{at}"] for at in (0, 1)]
    seconds = {_orderless(f): f for f in fields if signs.SECOND_CALL.search(f.phrase)}
    firsts = [f for f in fields if _orderless(f) in seconds and f not in seconds.values()]
    if not len(firsts) == len(seconds) == 2 or not (sided := as_two_sides(proposal, firsts)):
        return []
    a, b = (sided.sample[sided.roles[f"score_{side}"]] for side in "ab")
    if {a.name, b.name} != {field.name for field in firsts}:
        return []
    x, y = seconds[_orderless(a)], seconds[_orderless(b)]
    agreement = _agreement(a, b, x, y)
    is_clear = abs(agreement) >= _CLEAR
    likelier, other = ((y, x), (x, y)) if agreement <= 0 else ((x, y), (y, x))
    ways = [likelier] if is_clear else [likelier, other]
    return [
        sided.given(
            f"in the other order {quoted(of_a.name)} scores a and {quoted(of_b.name)} b",
            sure=is_clear,
            column_per=("repeat", of_a.name, of_b.name),
        )
        for of_a, of_b in ways
    ]


def _orderless(field: SampledColumn) -> tuple[str, ...]:
    return words(signs.FIRST_CALL.sub("", signs.SECOND_CALL.sub("", field.phrase)))


def _agreement(*fields: SampledColumn) -> float:
    """The covariance of the first two's difference and the last two's, in standard errors."""
    rows = np.array([[f.number_of.get(value or "", np.nan) for value in f.values] for f in fields])
    leads = (rows[::2] - rows[1::2])[:, ~np.isnan(rows).any(axis=0)]
    products = (leads - leads.sum(axis=1, keepdims=True) / max(leads.shape[1], 1)).prod(axis=0)
    return float(products.sum() / max(np.sqrt(np.square(products).sum()), 1e-9))


def _is_a_grade(verdict: SampledColumn, proposal: Proposal) -> bool:
    """Whether the column that is named like a verdict on a pair grades one response."""
    is_given = "verdict" in proposal.options.column or proposal.options.verdict_values
    return not (is_given or proposal.has_two_sides) and is_grades(verdict)


def _candidates(proposal: Proposal) -> list[SampledColumn]:
    not_ours = signs.NOT_A_SCORE if proposal.options.labels_for else signs.NOT_A_SCORE | signs.HUMAN
    return [
        field
        for field in proposal.free_or("judge", "status", "score_a", "score_b")
        if proposal.may_be_outcome(field)
        if is_grades(field) and "@" not in field.name
        if not field.name.lower().startswith(("input", "reference", "config"))
        if not_ours.isdisjoint(field.own_words - ({"total"} if is_named_a_score(field) else set()))
    ]


def _hint(field: SampledColumn) -> bool:
    return is_named_a_score(field) or bool(METRIC.search(field.name))


def _is_on_a_scale(field: SampledColumn) -> bool:
    return all(map(float.is_integer, field.numbers)) and max(field.numbers, default=0) > 1


def _is_computed(field: SampledColumn) -> bool:
    """Fractions that are finer than a judge writes, as a similarity's are."""
    return len(field.numbers) > _MOST_FRACTIONS and max(map(abs, field.numbers)) <= 1


def counts_rows(field: SampledColumn) -> bool:
    rows = len(field.cells)
    return rows > 3 and sorted(field.numbers) in ([*range(rows)], [*range(1, rows + 1)])


def _of(proposal: Proposal, fields: list[SampledColumn]) -> list[Proposal]:
    fields = without_companions(fields)
    if len(fields) == 1 and proposal.has_two_sides:
        return _of_a_pair(proposal, fields[0])
    if len(fields) > 1 or (level_of(fields[0].name) and _names_its_metric(fields[0], proposal)):
        return column_per(proposal, fields, verdicts=False)
    return [
        proposal.given(f"{quoted(fields[0].name)} is the score", column={"score": fields[0].name})
    ]


def _names_its_metric(field: SampledColumn, proposal: Proposal) -> bool:
    is_named = METRIC.search(field.name) or "." in field.name or "/" in field.name
    return bool(is_named) and "metric" not in proposal.roles


def _of_a_pair(proposal: Proposal, field: SampledColumn) -> list[Proposal]:
    """One number for two responses. Tools differ on which side it speaks for."""
    if not field.numbers or "score" in proposal.options.column or "p_a" in proposal.roles:
        return []
    low, high = min(field.numbers), max(field.numbers)
    if low >= 0 and high > 1:
        return []
    role, what = (
        ("margin", "how far {} is ahead") if low < 0 else ("p", "the chance that {} is better")
    )
    return [
        proposal.given(
            f"{quoted(field.name)} is {what.format(side)}",
            sure=False,
            column={f"{role}_{side}": field.name},
        )
        for side in "ab"
    ]


def grades(proposal: Proposal) -> list[Proposal]:
    """Two opposites are a pass and a fail. What more words are worth is for the user to confirm."""
    typed = proposal.options.score_values
    if any(spellings.worth(value) is None for value in typed.keys() - {*spellings.FAILED}):
        return []
    if "verdict" in proposal.roles or typed.keys() & _STANDARD:
        return []
    names = [*proposal.options.column_per[1:]]
    fields = [
        *map(proposal.field, ("score", "score_a", "score_b")),
        *map(proposal.sample.__getitem__, names),
    ]
    worded = [f for f in fields if f and not f.numbers and f.distinct - _STANDARD and is_grades(f)]
    found = {value for field in worded for value in field.distinct}
    if not found:
        return []
    if found <= {*spellings.GOOD, *spellings.BAD}:
        values = {word: "pass" if word in spellings.GOOD else "fail" for word in sorted(found)}
    elif found <= set(TABLE_ONLY_LADDER):
        ranked = enumerate(sorted(found, key=TABLE_ONLY_LADDER.index), 1)
        values = {word: str(rank) for rank, word in ranked}
    else:
        return []
    clause = ", ".join(f"{quoted(word)} is {worth}" for word, worth in values.items())
    is_ranked = "1" in values.values()
    return [proposal.given(clause, sure=not is_ranked, score_values={**values, **typed})]


def direction(proposal: Proposal) -> list[Proposal]:
    """If a rare fault is flagged wherever any other column is 1, those may be faults as well."""
    options = proposal.options
    fields = [proposal.sample[name] for name in options.column_per[1:]]
    if (
        options.said_lower_is_better is not None
        or options.direction
        or not all(f.is_flag for f in fields)
    ):
        return []
    ones = {
        f: {at for at, v in enumerate(f.values) if spellings.flag(v or "") == 1} for f in fields
    }
    faults = [field for field in fields if FAULT.search(field.name)]
    others = {at for field in fields if field not in faults for at in ones[field]}
    if not (others and any(others <= ones[f] and 2 * len(ones[f]) < len(f.cells) for f in faults)):
        return []
    return [
        proposal.given("1 is a failure in each", sure=False, lower_is_better=True),
        proposal.given("1 is a pass in each", sure=False, higher_is_better=True),
    ]
