"""Whether the pairs that have a verdict can stand for all of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from judgebias.commands.compare.notices import few_shared, rival_unanswered
from judgebias.commands.compare.result import Cause, FailedPairs
from judgebias.evidence.rates import average, weighed
from judgebias.evidence.sample import length_traits
from judgebias.model.notices import Notice
from judgebias.stats.clustered import Interval, mean_interval, quantile, two_sided_p
from judgebias.stats.selection import Covariate, leaning, size_matters
from judgebias.table.pairing import Paired, Pairs, Scored, Scores, Verdicts
from judgebias.table.pairing.keys import group, mix
from judgebias.table.pairing.records import asked, count_items, mean_over_judges, on_all

_WORTH_SAYING = 0.05  # Of a system's answers. A few without a rival are usual.
_FEW_SHARED = 0.25  # Fewer shared items suggest an A/B test or a wrong `item`, not a test set.
_SLIGHT = 0.02  # Of win rate. Large tables show shifts too small to matter.
TOO_MANY_FAILED = 0.2  # So many failures are a doubt even if they seem to strike at random.


def failed_pairs(
    verdicts: Verdicts,
    pairs: Pairs,
    rate: float,
    systems: tuple[str, str],
    scores: Sequence[Scores] = (),
) -> FailedPairs | None:
    """`pairs` are the judged and the failed ones; `rate` is the win rate among the judged."""
    if not (lost := len(pairs) - len(verdicts)):
        return None
    failed = np.isnan(on_all(verdicts.score, verdicts, pairs))
    share = average(failed, pairs.weight)
    low = rate * (1 - share)
    lean = leaning(failed, pairs.cluster, length_traits(pairs.a, pairs.b))
    for one in scores:
        whose = Covariate(one.side.system.equals(systems[0]) * 1.0, "a_answers", "b_answers")
        lean = lean or leaning(np.isnan(one.score), one.cluster, [whose])
    doubtful = lean is not None or share > TOO_MANY_FAILED
    return FailedPairs(lost, len(pairs), (low, min(low + share, 1.0)), lean, systems, doubtful)


def picked(paired: Paired, judges: Sequence[Verdicts]) -> bool:
    """Whether these judges were given their pairs according to what the other judges said."""
    names = {one.judge for one in judges}
    others = [one for one in paired.judges if one.judge not in names]
    if not others or (chosen := asked(paired, judges)).all():
        return False
    opinion = mean_over_judges(others, "score", paired.pairs)
    return leaning(chosen, paired.pairs.cluster, [Covariate(opinion, "wins", "losses")]) is not None


def selections(paired: Paired, voters: Sequence[Verdicts]) -> Iterator[Cause]:
    """How the voters' pairs were chosen by their outcome."""
    if any(one.judge in paired.chose_second_order for one in voters):
        yield "second_order_chosen"
    if picked(paired, voters):
        yield "pairs_chosen"


def hardly_shared(scored: Scored, systems: tuple[str, str]) -> Notice | None:
    """If the tasks that both systems answered are only a small part of either's."""
    answered = np.zeros((2, max(int(one.task.max(initial=0)) for one in scored.judges) + 1), bool)
    for one in scored.judges:
        for tasks, name in zip(answered, systems, strict=True):
            tasks[one.task[one.side.system.equals(name)]] = True
    shared, own = int(answered.all(axis=0).sum()), answered.sum(axis=1).tolist()
    if shared >= _FEW_SHARED * min(own):
        return None
    return few_shared(shared, dict(zip(systems, own, strict=True)))


def for_both_sessions(
    scored: Scored, systems: tuple[str, str], pairs: Pairs, level: float
) -> float:
    """The level to ask of an interval on `pairs`, so that it holds at `level`.

    Where a task's two answers are in different sessions, their pair belongs to both, and its one
    cluster leaves out a part of the two-way variance (Cameron, Gelbach and Miller).
    """
    if scored.table.cluster is None:
        return level
    scores = max(scored.judges, key=len)
    scores = scores.take(~np.isnan(scores.score))
    a, b = (np.flatnonzero(scores.side.system.equals(name)) for name in systems)
    _, ours, theirs = np.intersect1d(scores.task[a], scores.task[b], return_indices=True)
    a, b = a[ours], b[theirs]
    keys = scored.table.cluster[scores.row]
    keys = np.where(keys > 0, keys, mix(scores.item))
    is_joined = (scores.cluster[a] == scores.cluster[b]).all() and scores.cluster is not scores.item
    if is_joined or (keys[a] == keys[b]).all():
        return level
    weight = None if scores.weight is None else scores.weight[a] + scores.weight[b]
    gaps = scores.score[a] - scores.score[b]
    gaps = weighed(gaps - average(gaps, weight), weight)
    sides = (a, b) if systems[0] < systems[1] else (b, a)
    used = min((scores.cluster[side] for side in sides), key=count_items)  # As the pairs have it.
    by_a, by_b, by_both, seen = (
        float((np.bincount(group(one)[0], gaps) ** 2).sum())
        for one in (keys[a], keys[b], mix(keys[a], keys[b]), used)
    )
    if seen < 1e-12 or by_a + by_b - by_both <= seen:
        return level
    df = max(count_items(pairs.cluster) - 1, 1)
    wider = math.sqrt((by_a + by_b - by_both) / seen)
    return 1 - max(two_sided_p(wider * quantile(level, df), df), 1e-12)


def unanswered(scored: Scored, voters: Sequence[str]) -> Iterator[tuple[Notice, bool]]:
    """Answers whose rival has no score, and whether they are plainly no random part."""
    for scores in (one for one in scored.judges if one.judge in voters):
        system = scores.side.system
        for name in system.counts():
            own = system.equals(name)
            alone = ~np.isin(scores.task[own], scores.task[~own])
            weight = None if scores.weight is None else scores.weight[own]
            if average(alone, weight) < _WORTH_SAYING:
                continue
            trait = Covariate(scores.score[own], "high", "low")
            lean = leaning(alone, scores.cluster[own], [trait])
            yield rival_unanswered(name, scores.judge, int(alone.sum()), lean), lean is not None


def rate_by_item(verdicts: Verdicts, confidence: float) -> Interval | None:
    """The win rate with every item counted once, at its weight, where that is another rate."""
    score, pairs = verdicts.score, verdicts.pairs
    if not size_matters(score, pairs.item):
        return None
    once = weighed(1 / np.bincount(pairs.item)[pairs.item], pairs.weight)
    even = mean_interval(score, pairs.cluster, confidence, once)
    differs = abs(even.estimate - average(score, pairs.weight)) >= _SLIGHT
    return even if differs else None
