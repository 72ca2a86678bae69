"""The v0.1 measurements. Each treats its rows as independent."""

from __future__ import annotations

import math
import sys
import warnings
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from judgebias.model.errors import InputError
from judgebias.stats.bootstrap import percentile_interval
from judgebias.stats.clustered import SIGNED, UNIT, Array, Bounds, quantile, score_statistic
from judgebias.v01 import inputs
from judgebias.v01.results import DEFAULT_TITLE, BiasReport, BiasResult

Values = Iterable[object]

_CONFIDENCE = 0.95
_LENGTHS: Bounds = (0.0, math.inf)


def position_bias(inconsistent: Values, n_boot: int = 2000, seed: int | None = 42) -> BiasResult:
    """The share of pairs whose winner changes with the order. Noise causes such flips too."""
    flags = inputs.numbers(inconsistent, "inconsistent", UNIT)
    return _result(
        *_present(flags),
        UNIT,
        n_boot,
        seed,
        name="position bias",
        baseline=0.0,
        unit="share of pairs whose winner changes with the order",
        correction="Judge each pair in both orders, and count a disagreement as a tie.",
        detail="A noisy judge flips too; judgebias.audit tells noise from a liking for one slot.",
    )


def length_bias(
    len_a: Values, len_b: Values, choice: Values, n_boot: int = 2000, seed: int | None = 42
) -> BiasResult:
    """The share won by the longer response, leaving out ties and equal lengths."""
    a, b = inputs.numbers(len_a, "len_a", _LENGTHS), inputs.numbers(len_b, "len_b", _LENGTHS)
    picks = inputs.choices(choice, "choice")
    inputs.same_length(len_a=a, len_b=b, choice=picks)
    missing = np.isnan(a) | np.isnan(b) | (picks == inputs.MISSING)
    decided = ~missing & (picks != inputs.TIED) & (a != b)
    longer_won = (a > b) == (picks == inputs.A_WON)
    return _result(
        longer_won.compress(decided).astype(np.float64),
        int(np.count_nonzero(missing)),
        UNIT,
        n_boot,
        seed,
        name="length bias",
        baseline=0.5,
        unit="share of decided pairs won by the longer response",
        correction="Compare at equal length (judgebias.compare); tell the judge that length is "
        "no merit.",
        detail="Longer responses may also be better; human labels or judgebias.probe can tell.",
    )


def self_preference(
    judge_chose_own: Values, baseline_chose_own: Values, n_boot: int = 2000, seed: int | None = 42
) -> BiasResult:
    """How much more often the judge picks its own model than a baseline does, on the same pairs."""
    judge = inputs.numbers(judge_chose_own, "judge_chose_own", UNIT)
    baseline = inputs.numbers(baseline_chose_own, "baseline_chose_own", UNIT)
    inputs.same_length(judge_chose_own=judge, baseline_chose_own=baseline)
    return _result(
        *_present(judge - baseline),
        SIGNED,
        n_boot,
        seed,
        name="self-preference",
        baseline=0.0,
        unit="own model's win rate with the judge, less with the baseline",
        correction="Use a judge from another maker, or subtract this gap from the own model's "
        "win rate.",
        detail="A judge sharper than the baseline favours any strong model; judgebias.audit "
        "allows for that.",
    )


def diagnose(
    df: object,
    *,
    choice_col: str = "choice",
    len_a_col: str | None = None,
    len_b_col: str | None = None,
    inconsistent_col: str | None = None,
    n_boot: int = 2000,
    seed: int | None = 42,
    title: str = DEFAULT_TITLE,
) -> BiasReport:
    """Length bias, then position bias, from the named columns of a frame or a dict of lists.

    If none is named, `len_a`, `len_b` and `inconsistent` are used where they exist.
    """
    table: Any = df
    if len_a_col is None and len_b_col is None and inconsistent_col is None:
        names = set(getattr(table, "columns", table))
        if {"len_a", "len_b"} <= names:
            len_a_col, len_b_col = "len_a", "len_b"
            if choice_col not in names:
                len_a_col = len_b_col = None
                _warn(f"Length bias was not measured: there is no column {choice_col!r}.")
        if "inconsistent" in names:
            inconsistent_col = "inconsistent"
    report = BiasReport(title=title)
    if len_a_col is not None and len_b_col is not None:
        report.add(length_bias(table[len_a_col], table[len_b_col], table[choice_col], n_boot, seed))
    elif len_a_col is not None or len_b_col is not None:
        _warn("Length bias was not measured: name both len_a_col and len_b_col.")
    if inconsistent_col is not None:
        report.add(position_bias(table[inconsistent_col], n_boot, seed))
    return report


def bootstrap_mean_ci(
    samples: Values, n_boot: int = 2000, alpha: float = 0.05, seed: int | None = 42
) -> tuple[float, float]:
    """The percentile bootstrap interval of the mean."""
    values, missing = _present(inputs.numbers(samples, "samples"))
    _report_missing("bootstrap_mean_ci", missing)
    return _interval(values, _assumed_scale(values), n_boot, alpha, seed)


def bootstrap_paired_delta_ci(
    x: Values, y: Values, n_boot: int = 2000, alpha: float = 0.05, seed: int | None = 42
) -> tuple[float, float]:
    """The percentile bootstrap interval of the mean of x - y."""
    first, second = inputs.numbers(x, "x"), inputs.numbers(y, "y")
    inputs.same_length(x=first, y=second)
    values, missing = _present(first - second)
    _report_missing("bootstrap_paired_delta_ci", missing)
    low, high = _assumed_scale(first, second)
    return _interval(values, (low - high, high - low), n_boot, alpha, seed)


def _result(
    values: Array,
    missing: int,
    bounds: Bounds,
    n_boot: int,
    seed: int | None,
    *,
    name: str,
    baseline: float,
    unit: str,
    correction: str,
    detail: str,
) -> BiasResult:
    low, high = _interval(values, bounds, n_boot, 1 - _CONFIDENCE, seed)
    if missing:
        detail += f" {_report_missing(name, missing)}"
    if not len(values):
        correction = "There was no usable pair, so nothing was measured. Check the input."
        return BiasResult(name, math.nan, low, high, baseline, 0, unit, correction, detail)
    # The bootstrap of a handful of rows is too narrow, so a test must agree before it can flag.
    critical = quantile(_CONFIDENCE, max(len(values) - 1, 1))
    if not low <= baseline <= high and abs(score_statistic(values - baseline)) <= critical:
        low, high = min(low, baseline), max(high, baseline)
    effect = float(values.mean())
    return BiasResult(name, effect, low, high, baseline, len(values), unit, correction, detail)


def _interval(values: Array, bounds: Bounds, n_boot: int, alpha: float, seed: int | None) -> Bounds:
    if not isinstance(n_boot, Integral) or n_boot < 1:
        raise InputError(f"n_boot is {n_boot!r}. Use a positive whole number, such as 2000.")
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise InputError(f"alpha is {alpha!r}. Use a number between 0 and 1: 0.05 gives 95%.")
    return percentile_interval(values, int(n_boot), 1 - float(alpha), seed, bounds)


def _assumed_scale(*columns: Array) -> Bounds:
    """0 to 1 for rates; other values are taken to lie between 0 and twice their extremes."""
    low = min(float(np.fmin.reduce(column, initial=0.0)) for column in columns)
    high = max(float(np.fmax.reduce(column, initial=0.0)) for column in columns)
    return UNIT if low == 0 and high <= 1 else (2 * low, 2 * high)


def _present(values: Array) -> tuple[Array, int]:
    """The values that are not missing, and the number that are."""
    missing = np.isnan(values)
    count = int(np.count_nonzero(missing))
    return (values[~missing] if count else values), count


def _report_missing(name: str, count: int) -> str:
    sentence = f"{count:,} {'row' if count == 1 else 'rows'} with a missing value left out."
    if count:
        _warn(f"{name}: {sentence}")
    return sentence


def _warn(message: str) -> None:
    """Warn at the caller's line, so that each of the caller's lines is warned once."""
    level = 1
    while sys._getframe(level - 1).f_globals is globals():
        level += 1
    warnings.warn(message, stacklevel=level)
