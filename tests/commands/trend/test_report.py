"""What a trend says and draws. Each history is simulated, with a planted move or none."""

import io
import random
import re

import pytest

import judgebias
from tests.commands.trend.histories import (
    BOTH,
    GOOD,
    LENIENT,
    SEEN_FALL,
    UNSEEN_FALL,
    day,
    history,
)
from tests.labelled import ODD
from tests.report.reading import layout_of, line, shown


def trend(rows, **options):
    return judgebias.trend(rows, over="release", **options)


def on_a_scale(rows, *columns, good=1):
    rng = random.Random(0)
    for row in rows:
        for column in (name for name in columns if row[name] is not None):
            row[column] = rng.choice([4, 5] if row[column] == good else [1, 2, 3])
    return rows


def test_the_first_sentence_names_the_gravest_move_and_nothing_else():
    result = trend(
        history([GOOD] * 3 + [LENIENT] * 2, 400, metric="facts")
        + history([GOOD] * 2 + [SEEN_FALL] * 3, seed=1, metric="safety")
        + history([GOOD, SEEN_FALL, GOOD, GOOD, GOOD], seed=2, metric="tone")
    )
    assert re.findall(r"v\d|facts|safety|tone", result.headline.lead) == ["safety", "v3"]
    assert "with no proven recovery" in result.headline
    assert next(iter(result.figures())) == "trend_on_safety"
    assert "The judge turned more lenient on facts in v4" in shown(result)


@pytest.mark.parametrize(
    ("world", "labels", "said", "step"),
    [
        (
            SEEN_FALL,
            250,
            "really got worse, and the judge saw it too",
            "Next, find what changed in v5",
        ),
        (UNSEEN_FALL, 250, "really got worse, and the judge missed it", "go by human labels"),
        (BOTH, 250, "the judge moved too, the other way", "go by human labels"),
        (LENIENT, 400, "The judge turned more lenient in v5", "Next, check whether the judge's"),
        (SEEN_FALL, 0, "As judged, the pass rate fell in v5", "human labels a release"),
        (SEEN_FALL, 12, "The human labels do not yet show whether", "human labels a release"),
    ],
)
def test_it_tells_the_product_from_the_judge(world, labels, said, step):
    result = trend(history([GOOD] * 4 + [world], labels))
    assert said in result.headline
    assert step in result.headline + result.next_step


def test_a_drop_is_dated_by_the_judge_where_later_labels_bear_it_out():
    result = trend(history([GOOD] * 3 + [SEEN_FALL] * 2, [250, 250, 250, 0, 250]))
    assert "fell in v4" in result.headline.lead
    assert "Human labels in v5 show that the answers really got worse" in result.headline
    assert "missed" not in shown(result)


def test_a_drop_that_recovered_asks_only_for_a_gate():
    result = trend(history([GOOD] * 3 + [SEEN_FALL, GOOD]))
    assert re.search(r"fell in v4.*came back to 8\d% in v5", result.headline)
    assert result.next_step == "Next, catch the next drop in CI with `fail_on='drop'`."


def test_a_pass_after_a_lasting_drop_says_that_the_drop_stands():
    gate = trend(history([GOOD] * 2 + [SEEN_FALL] * 3, 600), fail_on="drop").gate
    assert gate.passed
    assert "since the drop in v3" in gate.reason


def test_nothing_is_ruled_out_where_the_latest_period_is_inconclusive():
    result = trend(history([GOOD] * 15, 30, 100, name=day), every="week", require=0.85)
    assert "(2025-W04, still open), and a drop of 10 points is still possible" in result.headline
    assert re.search(r"\d+ human labels a week \(\d+ a day\)", result.next_step)
    assert "sequential" not in result.gate.reason
    assert "too early to rule one out" in result.headline.lead


def test_a_failed_gate_gives_only_what_failed():
    gate = trend(history([GOOD] * 3), fail_on="drop", require=0.95).gate
    assert gate.reason.startswith("In v3, by human labels, this system is between")
    assert gate.reason.endswith("so it is below 95%.")


def test_a_test_set_that_grew_is_no_drop_and_says_why_its_figure_fell():
    rng = random.Random(0)
    ease = [rng.gauss() - 1.5 * (item >= 300) for item in range(400)]
    result = trend(
        [
            {"release": f"v{n}", "item": item, "score": int(ease[item] + rng.gauss(0, 0.3) > -1)}
            for n in range(1, 6)
            for item in range(400 if n > 3 else 300)
        ]
    )
    assert "no drop or rise is shown" in result.headline
    assert "The items changed in v4" in result.headline
    assert "Releases are compared on the same items" in shown(result)


def test_the_table_keeps_the_judges_figures_apart_from_peoples():
    result = trend(history([GOOD] * 3, [250, 250, 0]))
    assert re.fullmatch(r"v1 \S+% \S+ to \S+ baseline \S+% 250", line(result, "v1"))
    assert re.fullmatch(r"v3 only judged \*\S+ \S+ to \S+ inconclusive \S+% 0", line(result, "v3"))
    (chart,) = layout_of(result).charts()
    assert (chart.shaded, chart.panels[0].main[2]) == ([2], None)


def test_a_long_history_shows_its_latest_periods_and_its_moves_in_80_columns():
    name = "support-bot-candidate-{}-hotfix".format
    result = trend(history([GOOD] * 3 + [SEEN_FALL] * 27, 100, 200, name=name))
    table = [row for row in str(result).splitlines() if re.match(r"  \d+ .*%", row)]
    assert [int(row.split()[0]) for row in table] == [4, *range(17, 31)]
    assert max(map(len, table)) <= 80
    assert all(f"{name(n)}\n" in result.to_html().replace("<", "\n") for n in range(1, 31))


def test_where_lower_is_better_a_higher_mean_is_the_drop():
    rows = on_a_scale(history([GOOD] * 3 + [SEEN_FALL]), "score", "human", good=0)
    result = trend(rows, lower_is_better=True)
    assert result.headline.startswith("By human labels, the mean score got worse in v4")
    (chart,) = layout_of(result).charts()
    assert [(one.sign, one.tone, one.text[:5]) for one in chart.events] == [("▲", "bad", "Worse")]


@pytest.mark.filterwarnings("error")
def test_a_figure_has_an_axis_for_each_scale_and_keeps_names_as_text():
    rows = history([GOOD] * 2 + [SEEN_FALL], name="$x^$ {}".format, metric=ODD)
    result = trend(on_a_scale(rows, "score"))
    (figure,) = result.figures().values()
    figure.savefig(io.BytesIO())
    for axes, step in zip(figure.axes, (-1, 0), strict=True):
        figures = [one.steps[step].estimate for one in result.periods]
        assert list(axes.lines[0].get_ydata()) == figures
