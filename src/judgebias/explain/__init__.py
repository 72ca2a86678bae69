"""Records in, the same records with their sentences out. Nothing here calculates."""

from judgebias.explain import grading as grading
from judgebias.explain import pairing as pairing
from judgebias.explain import votes as votes
from judgebias.explain.notices import refusals, sentence, warned

__all__ = ["refusals", "sentence", "warned"]
