"""From rows to pairs: the one place that turns slots into systems and two orders into a verdict."""

from judgebias.table.pairing.implied import implied_pairs
from judgebias.table.pairing.pair_up import pair_up
from judgebias.table.pairing.pairs import distinct_pairs
from judgebias.table.pairing.records import Paired, Pairs, Reference, Verdicts
from judgebias.table.pairing.scores import Scored, Scores, score_up
from judgebias.table.pairing.subsets import between, slices

__all__ = [
    "Paired",
    "Pairs",
    "Reference",
    "Scored",
    "Scores",
    "Verdicts",
    "between",
    "distinct_pairs",
    "implied_pairs",
    "pair_up",
    "score_up",
    "slices",
]
