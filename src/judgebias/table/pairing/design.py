"""Whether a one-order table can tell the slot from the system."""

from __future__ import annotations

import numpy as np

from judgebias.model.results import Design
from judgebias.stats.clustered import cluster_sums, score_statistic
from judgebias.table.columns import Floats, Ints, is_positions
from judgebias.table.pairing.keys import group
from judgebias.table.pairing.records import Pairs, Verdicts

# 0 if a coin chose every order, 1 if each matchup has one order; 0.25 is a split of 3 to 1.
_MOST_IMBALANCE = 0.25
_FEWEST_REMATCHES = 5


def one_order_design(verdicts: Verdicts) -> Design:
    shown = ~(np.isnan(verdicts.a_first) & np.isnan(verdicts.b_first))
    if 2 * shown.sum() < len(shown):
        return "unknown"
    pairs = verdicts.pairs
    telling = shown & (pairs.a.system.codes != pairs.b.system.codes)
    slot = verdicts.slot * telling
    if abs(slot.sum(dtype=np.float64)) == np.count_nonzero(telling):
        return "fixed"
    matchup = _matchups(verdicts)
    games, lead = np.bincount(matchup, telling), np.bincount(matchup, slot)
    centred_slot = slot - telling * (lead / np.maximum(games, 1)).astype(np.float32)[matchup]
    lead, games = lead[games > 0], games[games > 0]
    rematches = games.sum() - len(games)
    if rematches < _FEWEST_REMATCHES:
        return "fixed"
    if ((lead**2 / games).sum() - len(games)) / rematches > _MOST_IMBALANCE:
        return "fixed"
    return "fixed" if _follows_length(centred_slot, pairs) else "randomised"


def slot_weights(verdicts: Verdicts) -> Floats:
    """The pairs' weights, such that both orders have equal say in each matchup; else 0."""
    matchup = _matchups(verdicts)
    shown = ~(np.isnan(verdicts.a_first) & np.isnan(verdicts.b_first))
    a_share = np.where(shown, (1 + verdicts.slot.astype(np.float64)) / 2, 0)
    b_share = np.where(shown, 1 - a_share, 0)
    if (weight := verdicts.pairs.weight) is not None:
        a_share, b_share = a_share * weight / weight.mean(), b_share * weight / weight.mean()
    a_games, b_games = np.bincount(matchup, a_share), np.bincount(matchup, b_share)
    half = np.where((a_games > 0) & (b_games > 0), (a_games + b_games) / 2, 0)
    a_weight, b_weight = half / np.maximum(a_games, 1e-9), half / np.maximum(b_games, 1e-9)
    weights = a_share * a_weight[matchup] + b_share * b_weight[matchup]
    return np.where(verdicts.pairs.a.system.codes != verdicts.pairs.b.system.codes, weights, 0)


def _matchups(verdicts: Verdicts) -> Ints:
    a, b = verdicts.pairs.a.system, verdicts.pairs.b.system
    codes = a.codes.astype(np.int64) * len(a.names) + b.codes
    return codes if len(a.names) ** 2 <= 1 << 22 else group(codes)[0]


def _follows_length(centred_slot: Floats, pairs: Pairs) -> bool:
    """A harness that shows answers as they finish puts the shorter one first: no coin did that.

    `centred_slot` is each pair's slot less its matchup's mean.
    """
    if not pairs.has("length"):
        return False
    difference = pairs.difference("length")
    longer = (difference > 0).view(np.int8) - (difference < 0)
    together = np.multiply(longer, centred_slot, dtype=np.float64)
    if not is_positions(pairs.cluster):
        together = cluster_sums(together, pairs.cluster)
    return abs(score_statistic(together)) > 4
