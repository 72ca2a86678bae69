"""From a judge's raw win rate to the honest one, and from there to a decision."""

from judgebias.commands.compare.calculation.comparison import compare, held_to, of_metrics
from judgebias.commands.compare.calculation.decision import claim_of, maybe_stale
from judgebias.commands.compare.calculation.outcome import Settings

__all__ = ["Settings", "claim_of", "compare", "held_to", "maybe_stale", "of_metrics"]
