"""How every figure is written: in a sentence, a table or a chart."""

from __future__ import annotations

import math
from typing import TypeGuard

from judgebias.model.results import Estimate

ABSENT = "n/a"


def known(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def digits(value: float, unit: str) -> str:
    """61.5 for a share, +7.5 for points, 3.41 for a mean, +0.31 for any other unit."""
    match unit:
        case "share":
            return f"{100 * value:.1f}"
        case "points":
            return f"{100 * value:+z.1f}"
        case "mean":
            return f"{value:z.2f}"
        case _:
            return f"{value:+z.2f}"


def number(value: float | None, unit: str = "share") -> str:
    """The digits with their unit: 61.5% or +7.5 pts."""
    if not known(value):
        return ABSENT
    return digits(value, unit) + {"share": "%", "points": " pts"}.get(unit, "")


def bare_number(value: float | None, unit: str = "share") -> str:
    """`number` without "pts", where something else says so."""
    return number(value, unit).removesuffix(" pts")


def number_in_words(value: float | None, unit: str) -> str:
    """`number` for a sentence, in which "n/a" would not read."""
    return "an unknown figure" if value is None else number(value, unit)


def interval(ci: tuple[float, float] | None, unit: str = "share") -> str:
    """58.1 to 64.9: it stands beside its estimate, which carries the unit."""
    if ci is None or not all(map(known, ci)):
        return ""
    return " to ".join(_end(end, unit, ci[0] * ci[1] > 0) for end in ci)


def _end(value: float, unit: str, excludes_zero: bool) -> str:
    """An end that just clears 0 must not read as 0, which would say the opposite."""
    said = digits(value, unit)
    if float(said) or unit in ("share", "mean") or not excludes_zero or abs(value) < 1e-6:
        return said
    value *= 100 if unit == "points" else 1
    return f"{value:+.{-math.floor(math.log10(abs(value)))}f}"


def with_interval(estimate: Estimate, unit: str = "share") -> str:
    """61.5% (likely 58.1% to 64.9%)"""
    return number(estimate.estimate, unit) + likely(estimate.ci, unit)


def likely(ci: tuple[float, float] | None, unit: str) -> str:
    """An interval in a sentence, where no column's title names it. It follows its estimate."""
    ends, sign = interval(ci, unit), "%" if unit == "share" else ""
    return ends and f" (likely {ends.replace(' to ', f'{sign} to ')}{sign})"


def percent(share: float) -> str:
    return digits(share, "share") + "%"


def rounded(rate: float | None) -> str:
    """54%. Only a rate of 0 or 1 is written as one."""
    share = rate or 0
    return percent(share) if 0 < min(share, 1 - share) < 0.005 else f"{share:.0%}"


def exact_percent(share: float) -> str:
    """A level or a bar that the user typed, with no digits added."""
    return f"{100 * share:g}%"


def exact(bar: float, unit: str) -> str:
    """As `exact_percent`, for a bar that may be on a scale."""
    return exact_percent(bar) if unit == "share" else f"{bar:g}"


def points(difference: float) -> str:
    """The size of a difference in a rate, without its sign."""
    size = digits(abs(difference), "share").removesuffix(".0")
    return f"{size} point{'' if size == '1' else 's'}"


def gap(difference: float, unit: str) -> str:
    """As `points`, for a difference that may be on a scale."""
    return points(difference) if unit in ("share", "points") else digits(abs(difference), "mean")
