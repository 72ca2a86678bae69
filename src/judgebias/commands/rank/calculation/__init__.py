"""Ranking many systems: Bradley-Terry ratings as judged, and with slot and style held equal."""

from judgebias.commands.rank.calculation.ranking import rank_table

__all__ = ["rank_table"]
