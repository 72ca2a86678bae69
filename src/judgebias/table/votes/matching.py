"""Saved votes as reference rows, on whichever of their responses a table holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, doubts_among
from judgebias.model.votes import PASS_OR_FAIL, Draw, Vote, Votes
from judgebias.table.columns import Floats, Ints, Keys, Labels, constant
from judgebias.table.pairing.keys import group, look_up, mix
from judgebias.table.verdict_table import STANDS_FOR, UNREACHED, Judgments, Order, Side, Table
from judgebias.table.votes import notices as say
from judgebias.table.votes.chances import Chances, chances
from judgebias.table.votes.responses import JudgedResponses, lots, pair_keys
from judgebias.table.votes.units import Units


@dataclass(frozen=True)
class Voted:
    table: Table
    """The judged one, marked where the draws could not reach."""
    reference: Table | None
    """A row for each rater and pair or response; None if no vote is on the table."""


def votes_by_table(
    tables: Sequence[Table], whole: Sequence[Table], votes: Votes, notices: list[Notice]
) -> list[Voted]:
    """`whole` has the same tables with every judge's rows, from which a page may have been drawn.

    Grades stay as people gave them. Give the votes of all files at once: a vote that several of
    them hold then counts once. What is left out is added to `notices`.
    """
    shares = votes_by_metric(tables, votes)
    found = [
        votes_on(table, every, share, notices) if share else Voted(table, None)
        for table, every, share in zip(tables, whole, shares, strict=True)
    ]
    if all(one.reference is None for one in found):
        raise InputError(notices[0] if notices else say.no_vote_stands(_files(votes)))
    return found


def votes_by_metric(tables: Sequence[Table], votes: Votes) -> list[list[Vote]]:
    graded = tuple(dict.fromkeys(vote.criterion for vote in votes))
    metrics = tuple(table.reading.metric for table in tables)
    # A name on one side only is no conflict: judging again may lose it, or add one.
    alone = len(graded) == len(metrics) == 1 and "" in (*graded, *metrics)
    shares = [[vote for vote in votes if alone or vote.criterion == name] for name in metrics]
    if not any(shares):
        raise say.other_criterion(graded, metrics)
    return shares


def votes_on(
    table: Table, whole: Table, votes: list[Vote], notices: list[Notice], *, is_a_part: bool = False
) -> Voted:
    """With `is_a_part`, the table is one period, and others may hold the rest of the votes."""
    for vote in votes:
        if vote.scale != votes[0].scale:
            raise say.mixed_votes(votes[0], vote)
    single = len(votes[0].keys) == 1
    responses = JudgedResponses.of(table, single=single)
    units = (
        Units.singles(responses) if single else Units.pairs(responses, _matchups(responses, votes))
    )
    own = responses.fingerprint()
    prints = {own}
    if len(whole) != len(table) and any(vote.table != own for vote in votes):
        prints.add(JudgedResponses.of(whole, single=single).fingerprint())

    counted = _latest(votes)
    standing = {_thing(vote) for vote in counted}
    drawn = [vote for vote in votes if _thing(vote) in standing]
    at = _find(units, drawn)
    for vote, unit in zip(drawn, at, strict=True):
        if unit < 0 and vote.table == own:
            raise say.unknown_key(vote)
    if drawn and (at < 0).all():
        notices.append(say.other_table(drawn[0], table.reading.sources))
        return Voted(table, None)
    elsewhere = len({_thing(vote) for vote, unit in zip(drawn, at, strict=True) if unit < 0})
    if elsewhere and not is_a_part:
        notices.append(say.not_in_table(elsewhere, len(standing), single, table.reading.sources))
    by_verdict = _is_by_verdict(responses, drawn, prints)
    drawn = _with_known_chances(units, drawn, by_verdict, notices)
    at = _find(units, drawn)
    if (at < 0).all():
        return Voted(table, None)

    found = chances(units, drawn, at, prints)
    here = np.unique(at[at >= 0])
    if aside := int(np.count_nonzero((found.stands_for[here] == 0) & ~found.skipped[here])):
        notices.append(say.set_aside(aside, reweighted=found.is_reweighted))
    # When to stop on another table's responses has no bearing on these.
    tables = {vote.table for vote, unit in zip(drawn, at, strict=True) if unit >= 0}
    budgets = {(x.table, x.draw.budget) for x in drawn if x.draw.budget and x.table in tables}
    at = _find(units, counted)
    kept = np.flatnonzero((at >= 0) & (found.stands_for[at] > 0))
    # Votes of the earlier formats record no chance, and need none on the table that they fit.
    is_plain = all(vote.stratum is None and vote.table in prints for vote in drawn)
    stands_for = None if by_verdict or is_plain else found.stands_for[at[kept]]
    reference = _reference(units, [counted[n] for n in kept], at[kept], stands_for)
    missed = _missed(units, found, drawn)
    is_one_table = len({table for table, _ in budgets}) == 1
    reading = replace(
        reference.reading,
        sources=_files(votes),
        labels_chosen="by_verdict" if by_verdict else "random",
        sequential=bool(budgets),
        budget=min(budget for _, budget in budgets) if is_one_table else None,
        skips_identical=single and bool(found.skipped.any()),
        warnings=missed,
        doubts=tuple(doubts_among(missed)),
    )
    unreached = np.maximum(found.unreached, found.thin)
    return Voted(_marked(table, units, unreached), replace(reference, reading=reading))


def _thing(vote: Vote) -> tuple[str, ...]:
    return tuple(sorted(vote.keys))


def _keys(votes: Sequence[Vote]) -> Keys:
    """A row for the left responses and one for the right, or one for those that were graded."""
    keys = [[int(key[1:], 16) for key in vote.keys] for vote in votes]
    return np.array(keys, np.uint64).reshape(len(votes), -1 if votes else 1).T


def _find(units: Units, votes: Sequence[Vote]) -> Ints:
    sides = _keys(votes)
    return units.find(sides[0] if len(sides) == 1 else pair_keys(*sides))


def _matchups(responses: JudgedResponses, votes: Sequence[Vote]) -> set[tuple[str, ...]]:
    """The systems that meet in these votes, where the table holds scores."""
    if not responses.rows.pointwise:
        return set()
    system = responses.side.system
    left, right = (look_up(responses.keys, system.codes, side) for side in _keys(votes))
    codes = zip(left.tolist(), right.tolist(), strict=True)
    return {tuple(sorted(system.names[code] for code in two)) for two in codes if min(two) >= 0}


def _reference(units: Units, votes: list[Vote], at: Ints, stands_for: Floats | None) -> Table:
    responses, size = units.responses, len(votes)
    rows, first, second = responses.rows, units.places[0][at], units.places[-1][at]
    as_stored = responses.keys[first] == _keys(votes)[0]
    first, second = np.where(as_stored, first, second), np.where(as_stored, second, first)
    extras = {} if stands_for is None else {STANDS_FOR: stands_for.astype(np.float32)}
    # Two copies of one text by one system cannot be told apart, so neither can win.
    values = [0.5 if vote.keys[1:] == vote.keys[:1] else vote.value for vote in votes]
    return replace(
        rows.take(first % len(rows)),
        repeat=constant(0, size, np.uint64),
        judge=Labels.of(vote.rater for vote in votes),
        is_reference=constant(True, size, np.bool_),
        a=replace(responses.side.take(first), extras=extras),
        b=responses.side.take(second) if len(units.places) == 2 else None,
        call=Judgments(np.array(values, dtype=np.float64), Labels.all("", size)),
        swapped=Judgments.absent(size),
        soft=constant(False, size, np.bool_),
        order=constant(Order.SHOWN, size, rows.order.dtype),
        inconsistent=constant(np.nan, size, rows.inconsistent.dtype),
        human=constant(np.nan, size, rows.human.dtype),
        ungraded=None,
        raters={},
        usage={},
        reading=replace(
            rows.reading,
            format="votes",
            columns={role: role for role in ("item", "turn") if role in rows.reading.columns},
            unused=(),
            excluded={},
            notes=(),
            worded=frozenset(["human"] if votes[0].scale == PASS_OR_FAIL else []),
        ),
    )


def _missed(units: Units, found: Chances, votes: Sequence[Vote]) -> tuple[Notice, ...]:
    """Of the systems with votes. Two systems' tasks that one lacks are allowed for as such."""
    single, notices = len(votes[0].keys) == 1, [say.reweighted()] * found.is_unchecked
    if not (found.unreached.any() or found.thin.any()):
        return tuple(notices)
    voted = (np.bincount(units.cell, found.stands_for) > 0)[units.cell]
    if all(vote.draw.chosen == "by_difference" for vote in votes):
        task = group(units.task)[0]
        answers = group(mix(units.task[voted], units.cell[voted]))[1]
        shared = voted & (np.bincount(task[voted][answers], minlength=len(task))[task] > 1)
        voted = shared if shared.any() else voted
    weight = units.weights()[0] * voted
    if share := float(np.average(np.where(found.skipped, 0, found.unreached), weights=weight)):
        notices.append(say.out_of_reach(share, found.gaps, single))
    if share := float(np.average(found.thin, weights=weight)):
        notices.append(say.thinly_drawn(share, single, in_all=found.is_thin_in_all))
    return tuple(notices)


def _marked(table: Table, units: Units, unreached: Floats) -> Table:
    if not unreached.any():
        return table
    responses = units.responses
    if table.pointwise:
        # A response of several pairs is marked as the nearest, and a pair goes by its further one.
        places = np.concatenate(units.places)
        response, _ = group(responses.keys)
        least = np.full(int(response.max()) + 1, np.nan)
        np.fmin.at(least, response[places], np.tile(unreached, len(units.places)))
        on_rows = np.nan_to_num(least[response])
    else:
        on_rows = unreached[units.find(responses.row_keys)]
    marks = np.zeros(len(table), np.float32)
    marks[responses.seen] = on_rows

    def marked(side: Side) -> Side:
        return replace(side, extras={**side.extras, UNREACHED: marks})

    return replace(table, a=marked(table.a), b=table.b and marked(table.b))


def evenly(reference: Table) -> Table:
    """As many of the votes as leave each with the same chance, for a command that cannot weigh."""
    extras = dict(reference.a.extras)
    stands_for = extras.get(STANDS_FOR)
    if stands_for is None or np.isnan(stands_for).all():
        return reference
    most, reading = np.nanmax(stands_for), reference.reading
    texts = pair_keys(reference.a.text, (reference.b or reference.a).text)
    lot = mix(reference.item, reference.turn, texts) / 2.0**64
    kept = ~(lot * most > stands_for * (1 + 1e-6))
    notices = [] if kept.all() else [say.thinned(int(kept.sum()), len(kept))]
    notices += [say.identical_not_drawn()] if reading.skips_identical else []
    extras[STANDS_FOR] = np.sign(stands_for)
    reading = replace(
        reading,
        warnings=(*reading.warnings, *notices),
        doubts=(*reading.doubts, *doubts_among(notices)),
    )
    return replace(reference, a=replace(reference.a, extras=extras), reading=reading).take(kept)


def _latest(votes: Iterable[Vote]) -> list[Vote]:
    """Each rater's last word on each pair or response, under one spelling of the rater's name."""
    by_key: dict[tuple[str, ...], list[Vote]] = defaultdict(list)
    spelling: dict[str, str] = {}
    for cast in sorted(votes, key=lambda vote: (vote.time.earliest, vote.rater)):
        rater = spelling.setdefault(cast.rater.casefold(), cast.rater)
        vote = cast if rater == cast.rater else replace(cast, rater=rater)
        by_key[vote.rater, *sorted(vote.keys)].append(vote)
    for *others, last in by_key.values():
        for vote in others:
            if vote.time.latest >= last.time.earliest and _meaning(vote) != _meaning(last):
                raise say.contradictory_votes(vote, last)
    return [by_key[key][-1] for key in sorted(by_key) if by_key[key][-1].value is not None]


def _meaning(vote: Vote) -> float | None:
    """The same on whichever sides a pair was shown."""
    if vote.value is not None and vote.keys[0] > vote.keys[-1]:
        return 1 - vote.value
    return vote.value


def _is_by_verdict(responses: JudgedResponses, votes: list[Vote], prints: Collection[str]) -> bool:
    """Whether all are random within the grades of this table's one judge, and some go by them."""
    draws = {vote.draw for vote in votes if vote.draw.chosen != "random"}
    if not any(draw.chosen == "by_verdict" for draw in draws):
        return False
    if len(responses.rows.judge.counts()) > 1 or any(vote.weight for vote in votes):
        return False
    grades = responses.grades_fingerprint()
    is_current = [draw.chosen == "by_verdict" and draw.grades == grades for draw in draws]
    if all(vote.stratum is None for vote in votes):
        return any(is_current)
    return all(is_current) and all(vote.table in prints for vote in votes)


def _with_known_chances(
    units: Units, votes: list[Vote], by_verdict: bool, notices: list[Notice]
) -> list[Vote]:
    """Version 2's draw by verdict cannot be weighted once the judge's grades have changed.

    But its responses up to the first lot that was passed over are still a simple random sample.
    """
    grades = units.responses.grades_fingerprint() if by_verdict else None
    known, stale = [], dict[Draw, list[Vote]]()
    for vote in votes:
        if vote.stratum is None and vote.draw.chosen == "by_verdict" and vote.draw.grades != grades:
            stale.setdefault(vote.draw, []).append(vote)
        else:
            known.append(vote)
    for draw, cast in stale.items():
        at = _find(units, cast)
        among = np.flatnonzero(np.isin(units.cell, units.cell[at[at >= 0]]))
        among = among[np.argsort(lots(units.keys[among], draw.seed))]
        unbroken = np.isin(at, among[np.logical_and.accumulate(np.isin(among, at))])
        known += [vote for vote, is_in in zip(cast, unbroken, strict=True) if is_in]
    kept, labelled = (len({vote.keys for vote in each}) for each in (known, votes))
    if kept < labelled:
        notices.append(say.random_part_kept(kept, labelled))
    return known


def _files(votes: Iterable[Vote]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(vote.file for vote in votes))
