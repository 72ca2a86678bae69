"""From a judge's raw win rate to the honest one, and from there to a decision."""

from judgebias.analysis.compare.comparison import compare, held_to, of_metrics
from judgebias.analysis.compare.decision import claim_of, decide, maybe_stale
from judgebias.analysis.compare.outcome import Settings

__all__ = ["Settings", "claim_of", "compare", "decide", "held_to", "maybe_stale", "of_metrics"]
