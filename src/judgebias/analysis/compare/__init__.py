"""From a judge's raw win rate to the honest one, and from there to a decision."""

from judgebias.analysis.compare.comparison import compare
from judgebias.analysis.compare.decision import decide
from judgebias.analysis.compare.outcome import Settings

__all__ = ["Settings", "compare", "decide"]
