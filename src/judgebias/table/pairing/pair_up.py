"""The whole way from a table to each judge's verdicts."""

from __future__ import annotations

from dataclasses import replace

from judgebias.table.pairing.implied import implied_pairs
from judgebias.table.pairing.notices import duplicate_rows, scores_for_pairs, second_order_selective
from judgebias.table.pairing.pairs import identify, with_items
from judgebias.table.pairing.records import Paired
from judgebias.table.pairing.reference import attach
from judgebias.table.pairing.scores import score_up
from judgebias.table.pairing.subsets import by_judge, judges_and_people
from judgebias.table.pairing.tally import total_calls, with_excluded
from judgebias.table.pairing.verdicts import judge_pairs
from judgebias.table.verdict_table import Table


def pair_up(table: Table, reference: Table | None = None) -> Paired:
    """A pointwise table gives the pairs that its scores imply, between different systems."""
    if table.pointwise:
        return _pair_scores(table, reference)
    if reference is not None and reference.pointwise:
        raise scores_for_pairs()
    table, given, notices = judges_and_people(table, reference)
    table = with_items(table)
    rows = identify(table)
    matched = attach(table, rows.pair, rows.flipped, len(rows.pairs), given, rows.copies)
    pairs = replace(rows.pairs, reference=matched.reference)
    judged = {}
    for judge, own in by_judge(table):
        if own is None:
            judged[judge] = judge_pairs(judge, table, rows.pair, rows.flipped, pairs)
        else:
            its_rows = table.take(own)
            judged[judge] = judge_pairs(judge, its_rows, rows.pair[own], rows.flipped[own], pairs)
    notices += [*rows.notices, *matched.notices]
    if duplicates := sum(one.duplicates for one in judged.values()):
        notices.append(duplicate_rows(duplicates))
    selective = tuple(judge for judge, one in judged.items() if one.selective)
    notices += map(second_order_selective, selective)
    calls = {judge: one.calls for judge, one in judged.items()}
    return Paired(
        pairs=pairs,
        judges=tuple(one.verdicts for one in judged.values()),
        lost={judge: one.lost for judge, one in judged.items()},
        chose_second_order=selective,
        calls=total_calls(calls.values(), table.reading.excluded),
        calls_by_judge=calls,
        failures={judge: one.failures for judge, one in judged.items()},
        flips=tuple(flip for one in judged.values() for flip in one.flips),
        reference_labels=matched.labels,
        anonymous=rows.anonymous,
        notices=tuple(notices),
    )


def _pair_scores(table: Table, reference: Table | None) -> Paired:
    votes = reference if reference is not None and not reference.pointwise else None
    scored = score_up(table, None if votes is not None else reference)
    implied = implied_pairs(scored, votes=votes)
    paired = pair_up(implied.table, votes)
    calls = {
        judge: with_excluded(count, "no other system's score on the item", implied.alone[judge])
        for judge, count in scored.calls_by_judge.items()
    }
    return replace(
        paired,
        judges=tuple(replace(one, design="pointwise") for one in paired.judges),
        calls=total_calls(calls.values(), table.reading.excluded),
        calls_by_judge=calls,
        failures=scored.failures,
        notices=(*scored.notices, *paired.notices),
    )
