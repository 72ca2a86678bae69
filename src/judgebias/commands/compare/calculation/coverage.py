"""Whether the pairs that have a verdict can stand for all of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from judgebias.commands.compare.notices import rival_unanswered
from judgebias.commands.compare.result import Cause, FailedPairs
from judgebias.evidence.sample import length_traits
from judgebias.model.notices import Notice
from judgebias.stats.clustered import Interval, mean_interval
from judgebias.stats.selection import Covariate, leaning, size_matters
from judgebias.table.pairing import Paired, Pairs, Scored, Scores, Verdicts
from judgebias.table.pairing.records import asked, mean_over_judges, on_all

_WORTH_SAYING = 0.05
_SLIGHT = 0.02
_TOO_MANY_FAILED = 0.2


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
    low = rate * len(verdicts) / len(pairs)
    failed = np.isnan(on_all(verdicts.score, verdicts, pairs))
    lean = leaning(failed, pairs.cluster, length_traits(pairs.a, pairs.b))
    for one in scores:
        whose = Covariate(one.side.system.equals(systems[0]) * 1.0, "a_answers", "b_answers")
        lean = lean or leaning(np.isnan(one.score), one.cluster, [whose])
    share = lost / len(pairs)
    doubtful = lean is not None or share > _TOO_MANY_FAILED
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


def unanswered(scored: Scored, voters: Sequence[str]) -> Iterator[tuple[Notice, bool]]:
    """Answers whose rival has no score, and whether they are plainly no random part."""
    for scores in (one for one in scored.judges if one.judge in voters):
        system = scores.side.system
        for name in system.counts():
            own = system.equals(name)
            alone = ~np.isin(scores.task[own], scores.task[~own])
            if alone.mean() < _WORTH_SAYING:
                continue
            trait = Covariate(scores.score[own], "high", "low")
            lean = leaning(alone, scores.cluster[own], [trait])
            yield rival_unanswered(name, scores.judge, int(alone.sum()), lean), lean is not None


def rate_by_item(verdicts: Verdicts, confidence: float) -> Interval | None:
    """The win rate with every item counted once, where that is another rate."""
    score, item = verdicts.score, verdicts.pairs.item
    if not size_matters(score, item):
        return None
    even = mean_interval(score, verdicts.pairs.cluster, confidence, 1 / np.bincount(item)[item])
    differs = abs(even.estimate - score.mean(dtype=np.float64)) >= _SLIGHT
    return even if differs else None
