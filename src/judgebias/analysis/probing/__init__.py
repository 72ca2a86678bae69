"""From a judge's replies to what each probe showed."""

from judgebias.analysis.probing.findings import Probed, findings
from judgebias.analysis.probing.measures import measure
from judgebias.analysis.probing.result import answered, by_metric, probing, with_room

__all__ = ["Probed", "answered", "by_metric", "findings", "measure", "probing", "with_room"]
