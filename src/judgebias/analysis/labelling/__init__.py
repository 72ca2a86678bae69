"""Draws pairs or responses for people to label, and matches their votes to the table again."""

from judgebias.analysis.labelling.blinding import blind
from judgebias.analysis.labelling.criteria import criterion_of
from judgebias.analysis.labelling.responses import fingerprints
from judgebias.analysis.labelling.sampling import draw_pairs, draw_responses
from judgebias.analysis.labelling.votes import votes_by_table

__all__ = [
    "blind",
    "criterion_of",
    "draw_pairs",
    "draw_responses",
    "fingerprints",
    "votes_by_table",
]
