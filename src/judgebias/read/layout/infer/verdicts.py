"""Steps that find the verdicts on pairs, and the systems that they name."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from judgebias.model.reading import ReadSettings
from judgebias.model.verdict_words import TABLE_ONLY_LADDER
from judgebias.read import spellings
from judgebias.read.layout.infer import codes, signs
from judgebias.read.layout.infer.columns import authors, column_per, with_sides, without_companions
from judgebias.read.layout.infer.proposal import Proposal, named
from judgebias.read.layout.roles import rival_verdicts
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import PAIRED, squeezed, words
from judgebias.read.quoting import quoted
from judgebias.table.columns import Bools, Floats

_READABLE = 0.9
"""A column with a few strange values still is one of verdicts: reading it names their rows."""
_MOST_VALUES = 400
_MOST_COLUMNS = 200


@dataclass(frozen=True)
class Calls:
    """A sampled column read as verdicts."""

    field: SampledColumn
    value: Floats
    """1 for a, or for the first slot; NaN without a verdict."""
    is_letter: Bools
    is_slot: Bools

    def showing_b_first(self, letters: str) -> Floats:
        """Column a's share, were these calls that showed b first and `letters` as given."""
        return np.where(
            self.is_slot | (self.is_letter & (letters == "slot")), 1 - self.value, self.value
        )


def is_named_a_verdict(field: SampledColumn) -> bool:
    return not field.words.isdisjoint(signs.VERDICT)


def read_calls(field: SampledColumn, proposal: Proposal) -> Calls | None:
    """None unless the column holds verdicts, and picks a winner somewhere."""
    if not field.is_names or len(field.distinct) > _MOST_VALUES:
        return None
    meanings = {value: _meaning(value, proposal.options) for value in field.distinct}
    read = [meanings.get(value or "") or spellings.EMPTY for value in field.values]
    value = np.array([0.5 + np.sign(meaning.value - 0.5) / 2 for meaning in read])
    is_slot = np.array([meaning.slot for meaning in read])
    is_letter = (np.abs(value - 0.5) > 0) & ~is_slot
    if None in meanings.values():
        for share, names in zip((1, 0), systems_by_row(proposal), strict=False):
            wins = np.array(
                [v is not None and v == n for v, n in zip(field.values, names, strict=False)]
            )
            value[wins], is_letter[wins] = share, False
    unknown = [each in meanings and meanings[each] is None for each in field.values]
    filled = sum(each in meanings for each in field.values)
    strange = np.isnan(value[unknown]).sum()
    if strange > (1 - _READABLE) * filled or not (np.abs(value - 0.5) > 0).any():
        return None
    return Calls(field, value, is_letter, is_slot)


def _meaning(value: str, options: ReadSettings) -> spellings.Meaning | None:
    return spellings.mapped(value, options.verdict_values) or spellings.standard(value)


def systems_by_row(proposal: Proposal) -> list[list[str | None]]:
    a, b = proposal.field("system_a"), proposal.field("system_b")
    if a and b:
        return [a.values, b.values]
    return [[spellings.folded(name)] * proposal.sample.MOST_ROWS for name in proposal.options.sides]


def systems(proposal: Proposal) -> list[Proposal]:
    """A winner that is always one of two other columns, or else one of two names."""
    options = proposal.options
    if "system_a" in proposal.roles or options.sides or options.judged_systems:
        return []
    fields = [field for field in map(proposal.field, ("verdict", "human")) if field]
    if not proposal.has_outcome:
        fields += [field for field in proposal.free if is_named_a_verdict(field)]
    for winner in (field for field in fields if field.is_prose and not read_calls(field, proposal)):
        names = {value for value in winner.distinct if not _meaning(value, options)}
        if found := _in_columns(proposal, winner, names) or _as_sides(proposal, winner, names):
            return found
    return []


def _in_columns(proposal: Proposal, winner: SampledColumn, names: set[str]) -> list[Proposal]:
    others = proposal.free_or("system", "system_b")
    others = [f for f in others if f.is_names and f.distinct & names and not is_named_a_verdict(f)]
    for a, b in combinations(others[:8], 2):
        rows = [
            row for row in zip(winner.values, a.values, b.values, strict=True) if row[0] in names
        ]
        if sum(won in both and both[0] != both[1] for won, *both in rows) < _READABLE * len(rows):
            continue
        marks = [
            (x in a.words and y in b.words, y in a.words and x in b.words) for x, y in signs.SIDES
        ]
        if any(backwards for _, backwards in marks):
            a, b = b, a
        column = {"system_a": a.name, "system_b": b.name}
        found = proposal.given(f"{named([a, b])} are the systems", column=column)
        return [replace(found, knows_order=any(map(any, marks)))]
    return []


def _as_sides(proposal: Proposal, winner: SampledColumn, names: set[str]) -> list[Proposal]:
    is_other = names & {*spellings.GOOD, *spellings.BAD, *TABLE_ONLY_LADDER, *codes.WORDS}
    if len(names) != 2 or is_other or proposal.has_one_side or not winner.is_names:
        return []
    if any(abs(m.value - 0.5) > 0 for v in winner.distinct if (m := spellings.standard(v))):
        return []
    spelled = {spellings.folded(text): text.strip() for text in winner.texts}
    sides = tuple(spelled[n] for n in sorted(names, key=lambda n: (n not in signs.BASELINE, n)))
    clause = f"{quoted(winner.name)} names the systems"
    texts = [f for f in proposal.free if f.is_prose and not f.is_names]
    own = {
        side: f.name
        for side, n in zip("ab", sides, strict=True)
        for f in texts
        if squeezed(f.name) == squeezed(n)
    }
    # A third contestant that never wins does not show among the winners.
    others = [f for f in texts if f.name not in own.values() and len(words(f.name)) == 1]
    has_third = own and any(f.words.isdisjoint(signs.NOT_THE_JUDGED) for f in others)
    if len(authors(proposal)) > 2 or has_third:
        return []
    hints = [field for field in proposal.free if signs.ORDER.search(squeezed(field.name))]
    hints += [field for field in proposal.free if signs.SECOND_CALL.search(field.phrase)]
    by_name = any(
        f.distinct <= names or any(squeezed(n) in squeezed(f.name) for n in names)
        for f in hints
        if not is_named_a_verdict(f)
    )
    if proposal.roles.keys() & {*PAIRED, "verdict_swapped"} or (hints and not by_name):
        return [
            proposal.given(f"{clause}, and {quoted(both[0])} is side a", sure=False, sides=both)
            for both in (sides, sides[::-1])
        ]
    found = with_sides(proposal, clause, sides)
    found = found.given(
        "", column={f"response_{s}": name for s, name in own.items() if len(own) == 2}
    )
    is_winner = bool(
        winner.words & signs.VERDICT - {"verdict", "decision", "judgment", "judgement"}
    )
    sure = is_winner or by_name or found.roles.keys() & PAIRED
    return [replace(found.given("", sure=bool(sure)), knows_order=False)]


def candidates(proposal: Proposal, *roles: str) -> list[Calls]:
    """The columns that may hold a judge's verdicts."""
    fields = proposal.free_or(*roles)
    fields += [f for role in roles if (f := proposal.field(role)) and f not in fields]
    return [
        calls
        for field in sorted(fields, key=lambda field: field.name not in proposal.sample.names)
        if proposal.may_be_outcome(field) and _may_be_a_judges(field, proposal)
        if (calls := read_calls(field, proposal))
    ]


def _may_be_a_judges(field: SampledColumn, proposal: Proposal) -> bool:
    if field.words & signs.NOT_A_JUDGES and not proposal.options.labels_for:
        return False
    if field.name == proposal.roles.get("verdict") or is_named_a_verdict(field):
        return True
    if field.words & (signs.ANSWER | {"raw"}):
        return True
    if field.values in systems_by_row(proposal):  # A copy of a system's column would always win.
        return False
    # Numbers are everywhere, and a and b may as well say which side came first.
    return not field.numbers and not signs.ORDER.search(squeezed(field.name))


def verdict(proposal: Proposal) -> list[Proposal]:
    if rivals := rival_verdicts(proposal.sample.scan, proposal.roles, proposal.options):
        return _among(proposal, [proposal.sample[name] for name in rivals])
    given = proposal.field("verdict")
    if given and not given.is_nested:
        return _judge_or_verdict(proposal, given) if read_calls(given, proposal) else []
    if proposal.has_outcome:
        return []
    found = [each.field for each in candidates(proposal, "judge", "response")[:_MOST_COLUMNS]]
    if proposal.has_one_side and "response" not in proposal.roles:
        # Beside one model, letters are its own answers, unless they are named as a judge's.
        found = [f for f in found if is_named_a_verdict(f) and f.words & signs.JUDGE]
    found = without_companions(found)
    if len(found) > 1 and all("vs" in field.words for field in found):
        return _among(proposal, found)
    if len(found) > 1:
        together = column_per(proposal, found, verdicts=True)
        return together if together[0].sure else together + _among(proposal, found)
    sure = proposal.has_two_sides or any(f.words & (signs.VERDICT | signs.JUDGE) for f in found)
    return [_as_verdict(proposal, field, sure) for field in found]


def _as_verdict(proposal: Proposal, field: SampledColumn, sure: bool) -> Proposal:
    clause = f"{quoted(field.name)} is the verdict"
    return proposal.given(clause, sure=sure, column={"verdict": field.name})


def _among(proposal: Proposal, fields: list[SampledColumn]) -> list[Proposal]:
    read = [field for field in fields if read_calls(field, proposal)]
    return [_as_verdict(proposal, field, len(read) == 1) for field in read]


def _judge_or_verdict(proposal: Proposal, given: SampledColumn) -> list[Proposal]:
    """A column called `judge` may hold what the judge said, and not its name."""
    judge = proposal.field("judge")
    if not judge or "judge" in proposal.options.column or proposal.options.labels_for:
        return []
    # Judges may be named a, b and c, or after the systems, but never "tie".
    has_tie = any(m.value == 0.5 for v in judge.distinct - {"c"} if (m := spellings.standard(v)))
    calls = read_calls(judge, proposal)
    if not calls or len(judge.distinct) < 2 or not (has_tie or calls.is_letter.any()):
        return []
    is_certain = squeezed(given.name) == "verdict" or "verdict" in proposal.options.column
    if (is_certain and not has_tie) or "verdict" in proposal.options.column:
        return []
    theirs = {"verdict": judge.name} | ({} if "human" in proposal.roles else {"human": given.name})
    clause = f"{quoted(judge.name)} is the verdict, and {quoted(given.name)} is people's label"
    return [
        proposal.given(clause, sure=False, column=theirs),
        proposal.given(
            f"{quoted(judge.name)} names judges", sure=False, column={"judge": judge.name}
        ),
    ]
