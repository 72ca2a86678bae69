"""Estimates each system's strength from games between two, by the Bradley-Terry model.

    logit E[a's share] = strength of a - strength of b + slopes x terms

It assumes that one strength per system explains the games, that each term has the same slope for
all systems, and that clusters are independent. Strengths can be compared only among systems that a
chain of games connects.
"""

from judgebias.stats.bradley_terry.fit import fit
from judgebias.stats.bradley_terry.games import Games
from judgebias.stats.bradley_terry.strengths import Intervals, Strengths

__all__ = ["Games", "Intervals", "Strengths", "fit"]
