import dataclasses
import math
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

import judgebias
from judgebias import core
from judgebias.core import (
    BiasReport,
    BiasResult,
    bootstrap_mean_ci,
    bootstrap_paired_delta_ci,
    diagnose,
    length_bias,
    position_bias,
    self_preference,
)

TABLE = {
    "len_a": [9, 9, 1, 1, 5, 9] * 20,
    "len_b": [1, 1, 9, 9, 5, 1] * 20,
    "choice": ["a", "a", "b", "a", "a", "tie"] * 20,
    "inconsistent": [True, False, False] * 40,
}


def reversed_index(values):
    return pd.Series(values, index=range(len(values), 0, -1))


def test_the_nine_names_have_two_homes():
    assert len(core.__all__) == 9
    assert all(getattr(judgebias, name) is getattr(core, name) for name in core.__all__)


@pytest.mark.parametrize(
    "wrap",
    [
        list,
        tuple,
        iter,
        np.array,
        reversed_index,
        pl.Series,
        lambda v: pd.Series(v).convert_dtypes(),
    ],
)
def test_every_kind_of_column_gives_the_same_plain_numbers(wrap):
    columns = [TABLE["len_a"], TABLE["len_b"], TABLE["choice"]]
    result = length_bias(*map(wrap, columns))
    assert result == length_bias(*columns)
    assert (result.name, result.effect, result.n, result.baseline) == ("length bias", 0.75, 80, 0.5)
    assert [type(value) for value in dataclasses.astuple(result)[1:6]] == [float] * 4 + [int]
    assert result.present is True
    flips = position_bias(wrap(TABLE["inconsistent"]))
    assert (flips.name, flips.effect, flips.n) == ("position bias", pytest.approx(1 / 3), 120)


def test_self_preference_is_paired_by_position_and_takes_fractions():
    judge, people = [1, 1, 0.5, 0] * 25, [0.5, 1, 0.25, 0] * 25
    result = self_preference(reversed_index(judge), pd.Series(people))
    assert (result.name, result.effect, result.n) == ("self-preference", 0.1875, 100)
    assert (result.ci_low, result.ci_high) == bootstrap_paired_delta_ci(judge, people)


def test_seeds():
    values = np.arange(100.0)
    assert (
        bootstrap_mean_ci(values) == bootstrap_mean_ci(values) != bootstrap_mean_ci(values, seed=1)
    )
    assert bootstrap_mean_ci(values, seed=None) != bootstrap_mean_ci(values, seed=None)


def test_alpha_sets_the_level():
    low, high = bootstrap_mean_ci(np.arange(1000.0), alpha=0.3173)
    assert (high - low) / 2 == pytest.approx(np.arange(1000).std() / math.sqrt(1000), rel=0.08)


def test_the_text_keeps_its_shape():
    first = BiasResult("position bias", 0.21, 0.184, 0.237, 0.0, 900, "unit", "Swap.")
    second = BiasResult("length bias", 0.55, 0.5, 0.6, 0.5, 10, "share", "Trim.")
    report = BiasReport(title="Mine")
    assert report.add(first).add(None).add(second) is report
    assert str(first) == first.line()
    assert report.to_text() == str(report)
    assert str(report).split("\n") == [
        "Mine",
        "====",
        "[BIAS] position bias    unit",
        "        effect = +0.210   95% CI [+0.184, +0.237]   (no-bias = +0.00, n = 900)",
        "        fix: Swap.",
        "",
        "[ ok ] length bias      share",
        "        effect = +0.550   95% CI [+0.500, +0.600]   (no-bias = +0.50, n = 10)",
        "        fix: Trim.",
        "",
        "summary: 1/2 biases flagged at 95% CI -> position bias",
    ]


@pytest.mark.parametrize("gap", [None, math.nan, pd.NA])
@pytest.mark.parametrize("wrap", [list, pd.Series, lambda values: np.array(values, object)])
def test_missing_values_are_left_out_and_counted(gap, wrap):
    with pytest.warns(UserWarning, match="1 row with a missing value") as caught:
        result = position_bias(wrap([1, 0] * 50 + [gap]))
    assert (result.effect, result.n, result.present) == (0.5, 100, True)
    assert "1 row" in result.detail
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="2 rows"):
        result = length_bias(wrap([2, gap, 2]), [1, 1, 1], wrap(["a", "a", gap]))
    assert (result.effect, result.n) == (1, 1)
    with pytest.warns(UserWarning, match="1 row"):
        assert self_preference([1, 1], wrap([0, gap])).n == 1


def test_no_data_is_never_ok():
    for result in position_bias([]), length_bias([1], [2], ["tie"]), self_preference([], []):
        assert not result.present
        assert result.line().startswith("[ -- ]")
        assert f"no data for {result.name}" in str(BiasReport([result]))
    assert "nothing was measured" in str(diagnose({"other": [1]}))
    assert np.isnan(bootstrap_mean_ci([])).all()


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pd.Categorical])
def test_usual_spellings_of_a_choice(wrap):
    result = length_bias([2] * 5, [1] * 5, wrap(["A", "model_a", " a ", "Tie", "[[B]]"]))
    assert (result.effect, result.n) == (0.75, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: length_bias([1, 1], [2, 2], ["a", "maybe"]), "choice[1] is 'maybe'"),
        (lambda: length_bias([1, 1], [2, 2], pd.Series(["a", "maybe"])), "choice[1] is 'maybe'"),
        (lambda: length_bias([1], [2], np.array([1])), "choice[0] is 1"),
        (lambda: length_bias([1], [2], [["a"]]), "choice[0] is ['a']"),
        (lambda: length_bias(["a text"], [2], ["a"]), "len_a[0] is 'a text'"),
        (lambda: length_bias([1], [-2], ["a"]), "len_b[0] is -2"),
        (lambda: length_bias([1], [2, 3], ["a"]), "len_b has 2"),
        (lambda: position_bias([1, 7, -2]), "inconsistent[1] is 7"),
        (lambda: position_bias([-2]), "inconsistent[0] is -2"),
        (lambda: position_bias(np.zeros((2, 2))), "one value per pair"),
        (lambda: position_bias("0101"), "one value per pair"),
        (lambda: self_preference([1, 0], [1]), "same length"),
        (lambda: bootstrap_paired_delta_ci([1, 0], [1]), "same length"),
        (lambda: bootstrap_mean_ci([math.inf]), "finite"),
        (lambda: bootstrap_mean_ci([1, 2], alpha=5), "alpha is 5"),
        (lambda: position_bias([1, 0], n_boot=0), "n_boot is 0"),
    ],
)
def test_bad_input_is_a_value_error_that_names_it(call, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        call()


def test_equal_values_never_give_an_interval_of_zero_width():
    zeros = position_bias([0] * 5)
    assert (zeros.ci_low, zeros.ci_high) == (0, pytest.approx(0.434, abs=0.001))
    assert not zeros.present
    for value in 0, 1, 7, -3:
        low, high = bootstrap_mean_ci([value] * 5)
        assert low <= value <= high and 0.4 < high - low < 7
    low, high = bootstrap_paired_delta_ci([4, 5], [4, 5])
    assert low < 0 < high


@pytest.mark.parametrize("rows", range(1, 7))
def test_a_handful_of_rows_never_flags(rows):
    assert not position_bias([1] * rows).present
    assert not length_bias([2] * rows, [1] * rows, ["a"] * rows).present
    assert not self_preference([1] * rows, [0] * rows).present


def test_ten_of_ten_flags():
    assert position_bias([1] * 10).present
    assert length_bias([2] * 10, [1] * 10, ["b"] * 10).present


def test_a_fair_judge_is_rarely_flagged_at_any_size():
    def false_alarms(rows):
        return sum(
            math.comb(rows, wins) / 2**rows
            for wins in range(rows + 1)
            if length_bias([2] * rows, [1] * rows, ["a"] * wins + ["b"] * (rows - wins)).present
        )

    rates = [false_alarms(rows) for rows in range(1, 41)]
    assert max(rates) < 0.065
    assert 0.02 < np.mean(rates) < 0.05


@pytest.mark.parametrize("wrap", [dict, pd.DataFrame, pl.DataFrame])
def test_diagnose_uses_the_usual_columns_only_if_none_is_named(wrap):
    def names(**keywords):
        return [result.name for result in diagnose(wrap(TABLE), **keywords).results]

    assert names() == ["length bias", "position bias"]
    assert names(inconsistent_col="inconsistent") == ["position bias"]
    assert names(len_a_col="len_b", len_b_col="len_a") == ["length bias"]
    with pytest.warns(UserWarning, match="both len_a_col and len_b_col"):
        assert names(len_a_col="len_a") == []


@pytest.mark.parametrize("wrap", [dict, pd.DataFrame])
def test_diagnose_raises_key_error_for_a_missing_column(wrap):
    with pytest.raises(KeyError, match="nope"):
        diagnose(wrap(TABLE), len_a_col="len_a", len_b_col="len_b", choice_col="nope")
