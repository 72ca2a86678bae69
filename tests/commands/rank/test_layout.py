from dataclasses import replace

from tests.report import records
from tests.report.reading import layout_of, line, shown


def test_a_ranking_keeps_groups_apart_and_shows_the_raw_figure():
    text = shown(records.ranking())
    assert "Group 1 win rate against alpha" in text
    assert "Group 2 win rate against the field" in text
    assert line(records.ranking(), "1  alpha").endswith("#2 33.3%")


def test_those_who_gained_and_those_who_lost_stand_apart_under_the_control_that_was_used():
    ranking = records.ranking()
    field = [
        replace(ranking.systems[0], system=f"s{n}", win_rate=0.5, raw_win_rate=0.39 + n / 100)
        for n in range(23)
    ]
    ranking = replace(ranking, systems=tuple(field), control="length")
    _, gained, lost = layout_of(ranking).charts()
    assert [one.label for one in gained.lines] == [f"1. s{n}" for n in range(22, 17, -1)]
    assert [one.label for one in lost.lines] == [f"1. s{n}" for n in range(5)]
    assert "-11.0" in gained.lines[0].aside
    assert "length" in gained.title
