from dataclasses import replace

import numpy as np
import pytest

from calibration.rank import CELLS, GRADER, study
from judgebias.commands.rank.calculation import rank_table
from simulators.verdicts import Grader, World, draw, judge
from tests.warned import only_warning

LIKES_LENGTH = Grader(likes={"length": 3.0})
PADDED = World(
    items=1500,
    pairs_per_item=3,
    quality={"good": 0.6, "padded": 0.0, "weak": -0.6},
    wordiness={"padded": 0.8},
)


def table(world=PADDED, graders=(LIKES_LENGTH,), seed=0, **options):
    rng = np.random.default_rng(seed)
    return judge(draw(world, rng), graders, rng, **options)


def named(result):
    return {one.system: one for one in result.systems}


def figures(result):
    return np.array(
        [(s.rating, *s.rating_ci, *s.rank_ci, s.raw_rating) for s in result.systems], dtype=float
    )


@pytest.mark.parametrize(
    "name",
    ["20 items of 30, unequal", "300 single pairs, one random order", "One baseline, 20 items"],
)
@pytest.mark.slow
def test_intervals_cover_the_planted_truth(name):
    row = study(next(cell for cell in CELLS if cell.name == name), runs=120, population=150_000)
    assert 0.91 <= row["rating"] <= 0.985
    assert 0.91 <= row["win_rate"] <= 0.985
    assert row["rank"] >= 0.95


def test_the_control_takes_first_place_from_a_system_that_only_pads():
    result = rank_table(table())
    padded = named(result)["padded"]
    assert (padded.raw_rank, padded.rank) == (1, 2)
    assert padded.ci[0] < 0.5 < padded.ci[1] < padded.raw_ci[0]
    assert (result.systems[0].rank_ci, result.obstacle, result.most_styled) == (
        (1, 1),
        None,
        "padded",
    )
    assert result.effects["length"].ci[0] > 2


def test_a_fair_judge_and_equal_systems_give_no_news():
    world = replace(PADDED, quality=dict.fromkeys(PADDED.quality, 0.0))
    result = rank_table(table(world, [Grader()]))
    assert result.systems[0].rank_ci != (1, 1) and result.most_styled is None


def test_without_a_control_both_rankings_are_one():
    result = rank_table(table(), control="none")
    assert (result.control, result.effects) == ("none", {})
    assert all((s.win_rate, s.rating) == (s.raw_win_rate, s.raw_rating) for s in result.systems)


@pytest.mark.parametrize("star", [False, True])
def test_naming_a_baseline_changes_no_rating(star):
    verdicts = table(replace(PADDED, items=200, pairs_per_item=8))
    verdicts = verdicts.take(verdicts.a.system.equals("good")) if star else verdicts
    for baseline in ("good", "weak"):
        result = rank_table(verdicts, baseline=baseline)
        assert figures(result) == pytest.approx(figures(rank_table(verdicts)))
        assert (named(result)[baseline].win_rate, named(result)[baseline].ci) == (0.5, None)


def test_a_second_judge_with_the_same_verdicts_adds_no_weight():
    once = table(replace(PADDED, items=100))
    twin = replace(once, judge=replace(once.judge, names=("twin",)))
    both = rank_table(type(once).concatenate([once, twin]))
    assert figures(both) == pytest.approx(figures(rank_table(once)))
    assert both.calls.used == 1200
    assert only_warning(both).startswith("2 judges are pooled")


def test_people_are_ranked_only_where_they_are_all_there_is():
    mixed = table(replace(PADDED, items=100), people=Grader(sharpness=-2))
    alone = rank_table(mixed.take(~mixed.is_reference))
    assert figures(rank_table(mixed)) == pytest.approx(figures(alone))
    assert rank_table(mixed.take(mixed.is_reference)).systems[0].system == "weak"


def test_the_slot_term_undoes_a_lopsided_order():
    world = World(items=12_000, quality={"x": 0.0, "y": 0.0})
    verdicts = table(world, [Grader(position=1.0)], design="randomised")
    seldom = np.random.default_rng(1).random(len(verdicts)) < 0.15
    result = rank_table(verdicts.take(verdicts.a.system.equals("x") | seldom), control="none")
    x = named(result)["x"]
    assert x.raw_win_rate > 0.6
    assert x.ci[0] < 0.5 < x.ci[1]
    assert list(result.effects) == ["position"]


def test_one_order_per_matchup_gets_no_slot_term_and_settles_nothing():
    result = rank_table(table(graders=[GRADER], design="fixed"))
    assert "position" not in result.effects
    assert result.obstacle == "slot" and "judged in one order" in only_warning(result)


def test_a_system_that_is_always_longer_is_an_extrapolation():
    world = World(items=2000, quality={"x": 3.0, "y": 0.0}, wordiness={"x": 1.5})
    result = rank_table(table(world), control="length")
    assert "always_more" in [one.code for one in named(result)["x"].caveats]
    assert result.obstacle == "extrapolated"


@pytest.mark.slow
def test_a_thousand_systems():
    quality = {f"s{place:04}": place / 250 for place in range(1000)}
    result = rank_table(table(World(items=40_000, quality=quality), design="randomised"))
    ratings = [one.rating for one in sorted(result.systems, key=lambda one: one.system)]
    assert np.corrcoef(ratings, list(quality.values()))[0, 1] > 0.9
