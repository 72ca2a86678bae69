import json
from dataclasses import replace
from typing import get_args, get_type_hints

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import judgebias
from judgebias import InputError
from judgebias.commands.rank.result import RankObstacle, SystemCaveat
from judgebias.commands.rank.words import explain_rank
from tests.warned import only_warning, warning


def games(a, b, wins=0, losses=0, ties=0):
    verdicts = ["a"] * wins + ["b"] * losses + ["tie"] * ties
    return [
        {"item": item, "system_a": a, "system_b": b, "verdict": v, "verdict_swapped": v}
        for item, v in enumerate(verdicts)
    ]


def ranked(source, **options):
    result = judgebias.rank(source, swapped_labels="column", **options)
    json.dumps(result.to_dict(), allow_nan=False)
    return result, {one.system: one for one in result.systems}


def codes(caveats):
    return [caveat.code for caveat in caveats]


def frame(size=600, systems="wxyz", seed=0):
    rng = np.random.default_rng(seed)
    a, b = np.array([rng.choice(list(systems), 2, replace=False) for _ in range(size)]).T
    len_a, len_b = rng.integers(100, 2000, (2, size))
    odds = 2 * (len_a - len_b) / (len_a + len_b) + (a == "x") - 1.0 * (b == "x")
    first, second = np.where(odds + rng.logistic(size=(2, size)) > 0, "a", "b")
    columns = {"item": np.arange(size) // 6, "turn": np.arange(size) % 6}
    columns |= {"system_a": a, "system_b": b, "len_a": len_a, "len_b": len_b}
    return pd.DataFrame(columns | {"verdict": first, "verdict_swapped": second})


def figures(result):
    return np.array(
        [(s.rating, *s.rating_ci, s.win_rate, *s.ci, *s.raw_ci) for s in result.systems]
    )


def test_groups_that_never_met_are_not_ranked_against_each_other():
    rows = games("X", "Y", 30, 10) + games("Z", "W", 12, 8)
    result, by_name = ranked(rows)
    assert by_name["X"].group == by_name["Y"].group != by_name["Z"].group == by_name["W"].group
    assert (by_name["X"].rank, by_name["Z"].rank) == (1, 1)
    assert (by_name["X"].win_rate, by_name["Z"].win_rate) == pytest.approx((0.75, 0.6))
    assert warning(result, "only within a group. Judge some pairs")
    assert ranked(rows, baseline="Y")[1]["Z"].win_rate is None


def test_an_unbeaten_system_has_a_finite_labelled_rating():
    x, y = ranked(games("X", "Y", 8))[0].systems
    assert 1000 < x.rating_ci[0] < x.rating < x.rating_ci[1] < 2000
    assert "never_lost" in codes(x.caveats) and "never_won" in codes(y.caveats)
    assert x.win_rate == x.raw_win_rate == 1


def test_twenty_wins_of_twenty():
    assert ranked(games("X", "Y", 20))[0].systems[0].ci == pytest.approx((0.84, 1), abs=0.01)


def test_one_win_puts_no_system_safely_on_top():
    result, by_name = ranked(
        games("X", "Y", 120, 80) + games("Y", "Z", 120, 80) + games("new", "X", 1)
    )
    assert by_name["new"].rank_ci == (1, 4)
    assert result.systems[0].rank_ci != (1, 1)


def test_nothing_but_ties_leaves_intervals_of_some_width():
    result, _ = ranked(
        games("X", "Y", ties=20) + games("Y", "Z", ties=20) + games("X", "Z", ties=20)
    )
    assert [one.rank for one in result.systems] == [1, 1, 1]
    assert all(s.rating_ci[1] - s.rating_ci[0] > 10 and s.rank_ci == (1, 3) for s in result.systems)


@pytest.mark.filterwarnings("error")
def test_two_systems_with_the_same_verdicts_share_a_rank():
    rows = games("X", "base", 30, 10) + games("twin", "base", 30, 10)
    _, by_name = ranked(rows, baseline="twin")
    assert by_name["X"].rank_ci == by_name["twin"].rank_ci == (1, 2)
    assert by_name["X"].ci[0] < 0.49


def test_tiers_that_never_traded_a_game_are_labelled():
    _, by_name = ranked(games("A", "B", 9, 9) + games("C", "D", 9, 9) + games("B", "C", 12))
    assert by_name["A"].rating > by_name["D"].rating
    assert "between_tiers" in codes(by_name["B"].caveats)


def test_a_record_against_the_baseline_that_the_other_games_contradict_is_noted():
    rows = games("X", "Y", 80, 20) + games("Y", "Z", 80, 20) + games("Z", "X", 80, 20)
    assert SystemCaveat("odd_record", 0.8) in ranked(rows, baseline="Y")[1]["X"].caveats


def test_row_order_columns_and_copies_change_nothing():
    rows = frame()
    other = {"a": "b", "b": "a"}
    exchanged = rows.assign(
        system_a=rows.system_b,
        system_b=rows.system_a,
        len_a=rows.len_b,
        len_b=rows.len_a,
        verdict=rows.verdict_swapped.map(other),
        verdict_swapped=rows.verdict.map(other),
    )
    expected = figures(ranked(rows)[0])
    for same in (rows.sample(frac=1, random_state=0), exchanged, pd.concat([rows] * 3)):
        assert figures(ranked(same)[0]) == pytest.approx(expected)


def test_copies_without_texts_narrow_nothing():
    rows = games("X", "Y", 8) + games("Y", "Z", 5, 5, 3) + games("Z", "W", ties=4)
    assert figures(ranked(rows * 5)[0]) == pytest.approx(figures(ranked(rows)[0]))


def test_two_systems_agree_with_compare():
    rows = frame(systems="xy")
    x = ranked(rows, baseline="y", control="length")[1]["x"]
    compared = judgebias.compare(rows, system="x", baseline="y", swapped_labels="column")
    steps = {step.name: step for step in compared.steps}
    raw, controlled = steps["both_orders"], steps["length_controlled"]
    assert (x.raw_win_rate, *x.raw_ci) == pytest.approx((raw.estimate, *raw.ci))
    assert (x.win_rate, *x.ci) == pytest.approx((controlled.estimate, *controlled.ci), abs=0.005)


def test_the_control_goes_as_far_as_the_table_allows():
    rows = frame()
    assert ranked(rows)[0].control == "length"
    assert ranked(rows.assign(bold_a=0, bold_b=0))[0].control == "length"
    assert ranked(rows.assign(bold_a=rows.turn, bold_b=2))[0].control == "style"
    bare = ranked(rows.drop(columns=["len_a", "len_b"]))[0]
    assert bare.control == "none" and "length and formatting are not" in only_warning(bare)
    assert warning(ranked(rows[:9])[0], "too few games differ")


def test_a_length_that_belongs_to_the_system_is_not_controlled():
    rows = [row | {"len_a": 2000 + row["item"], "len_b": 500} for row in games("X", "Y", 80, 20)]
    result, by_name = ranked(rows)
    assert (result.control, by_name["X"].win_rate) == ("none", 0.8)
    assert result.obstacle == "style" and warning(result, "cannot be told from the systems")


def test_missing_lengths_are_counted_and_named():
    rows = frame()
    rows = rows.assign(len_a=rows.len_a.where(rows.system_a != "w"))
    result, by_name = ranked(rows)
    assert sum(one.n for one in result.systems) == 2 * len(rows)
    assert "partly_unknown" in codes(by_name["w"].caveats)


def test_a_judge_that_always_picks_the_longer_response_shows_no_difference():
    rows = frame()
    rows["len_a"] += 900 * (rows.system_a == "x")
    rows["len_b"] += 900 * (rows.system_b == "x")
    rows["verdict"] = rows["verdict_swapped"] = np.where(rows.len_a > rows.len_b, "a", "b")
    result, by_name = ranked(rows)
    assert by_name["x"].raw_win_rate > 0.8
    assert all(one.rank_ci == (1, 4) and one.ci[0] < 0.5 < one.ci[1] for one in result.systems)
    assert warning(result, "predicts nearly every verdict")


def test_failed_calls_and_self_play_are_counted_and_not_ranked():
    failed = [row | {"verdict": "error", "verdict_swapped": "error"} for row in games("X", "Z", 3)]
    result, by_name = ranked(games("X", "Y", 2, 6) + failed + games("X", "X", 4))
    assert (list(by_name), by_name["X"].win_rate) == (["Y", "X"], 0.25)
    assert (result.calls.read, result.calls.used) == (30, 16)
    assert result.calls.excluded["a system against itself"] == 8
    assert warning(result, "all of their calls failed: Z.")
    assert ranked(failed)[0].systems == ()


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (games("gpt-4", "Y", 2, 2), {"baseline": "gpt4"}, "Did you mean 'gpt-4'"),
        (games("X", "Y", 2, 2), {"control": "size"}, "style, length or none"),
        (games("X", "Y", 2, 2), {"confidence": 95}, "confidence"),
        (games("X", "X", 2, 2), {}, "only one system"),
        (games("X", "X", 2) + games("Y", "Y", 2), {}, "against itself"),
        ([games(f"a{n}", f"b{n}", 1)[0] for n in range(1600)], {}, "limit is 3,000"),
    ],
)
def test_bad_input_names_the_remedy(rows, options, message):
    with pytest.raises(InputError, match=message):
        ranked(rows, **options)


def test_alpaca_eval(data):
    folder = data / "alpaca_eval"
    published = pd.read_csv(folder / "published.csv", index_col="system") / 100
    result = judgebias.rank(
        folder / "lengths.parquet", baseline="gpt4_1106_preview", control="length"
    )
    ours = pd.DataFrame(result.to_dict()["systems"]).set_index("system").loc[published.index]
    assert ours.raw_win_rate.to_numpy() == pytest.approx(published.win_rate.to_numpy(), abs=1e-6)
    assert spearmanr(ours.win_rate, published.length_controlled_winrate).statistic >= 0.98
    versions = ours.win_rate.filter(like="gpt-3.5-turbo-1106")
    assert len(versions) == 3 and versions.std() / versions.mean() <= 0.10
    assert ours.win_rate["gpt4_gamed"] <= 0.13


def test_mt_bench_warns_that_the_judge_ranks_itself(data):
    result = judgebias.rank(data / "mt_bench" / "gpt4_pair.parquet")
    assert (result.systems[0].system, result.systems[-1].system) == ("gpt-4", "llama-13b")
    assert all((one.n, one.items) == (800, 80) for one in result.systems)
    assert warning(result, "is among the systems that it ranks")


def test_scores_are_ranked_through_the_pairs_that_they_imply(data):
    scores = pd.read_csv(data / "hanna" / "scores.csv")
    scores = scores[scores.judge == scores.judge[0]]
    wide = scores.pivot(index="item", columns="system", values="score")
    expected = ((wide.rank(axis=1) - 1) / (wide.shape[1] - 1)).mean()
    result = judgebias.rank(scores)
    assert {s.system: s.raw_win_rate for s in result.systems} == pytest.approx(expected.to_dict())


@pytest.mark.parametrize(("edge", "said"), [(20, False), (120, True)])
def test_a_gain_from_style_is_news_only_if_it_matters(edge, said):
    rng = np.random.default_rng(0)
    len_a, len_b = rng.integers(500, 1500, (2, 20_000)) + np.array([[edge], [0]])
    wins = rng.random(20_000) < 1 / (1 + np.exp(-8 * (len_a - len_b) / (len_a + len_b)))
    table = {"len_a": len_a, "len_b": len_b, "verdict": np.where(wins, "a", "b")}
    result, systems = ranked(pd.DataFrame(table), order="pooled", baseline="b")
    assert systems["a"].raw_win_rate - systems["a"].win_rate > 0.01
    assert (result.most_styled == "a") == said


def test_every_code_has_words_of_its_own():
    def every(notice):
        return [notice(code) for code in get_args(get_type_hints(notice)["code"])]

    result, _ = ranked(games("X", "Y", 80, 20))
    headlines = {
        explain_rank(replace(result, obstacle=one)).headline for one in get_args(RankObstacle)
    }
    assert len(headlines | {result.headline}) == len(get_args(RankObstacle)) + 1
    noted = tuple(replace(result.systems[0], caveats=(one,)) for one in every(SystemCaveat))
    notes = {one.note for one in explain_rank(replace(result, systems=noted)).systems}
    assert len(notes) == len(noted)


def test_a_fit_that_does_not_converge_gives_no_ranking(monkeypatch):
    monkeypatch.setattr("judgebias.stats.fitting._MOST_EVALUATIONS", 1)
    with pytest.raises(InputError) as refusal:
        ranked(games("X", "Y", 80, 20))
    assert "The ratings did not settle" in str(refusal.value)
