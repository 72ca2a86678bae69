import pytest

import judgebias
from tests.warned import warning


def table(*matchups):
    return [
        {"item": f"{n} {a} {b}", "system_a": a, "system_b": b, "verdict": "a"}
        for a, b in matchups
        for n in range(3)
    ]


@pytest.mark.parametrize(
    ("matchups", "system", "warned"),
    [
        ([("new prompt", "old prompt")], "new prompt", False),
        ([("Candidate", "prod")], "Candidate", False),
        ([("gpt-4o", "baseline")], "gpt-4o", True),
        ([("v10", "v9")], "v10", True),
        ([("zephyr", "mistral")], "mistral", True),
        ([("zephyr", "mistral"), ("mistral", "zephyr")], "zephyr", True),
    ],
)
def test_defaults(matchups, system, warned):
    for rows in (table(*matchups), table(*matchups)[::-1]):
        result = judgebias.compare(rows)
        assert result.system == system
        assert bool(warning(result, "The baseline was taken to be")) == warned


def test_unnamed_systems_are_a_and_b():
    result = judgebias.compare([{"verdict": "b"}] * 3 + [{"verdict": "a"}])
    assert (result.system, result.baseline, result.steps[0].estimate) == ("b", "a", 0.75)


def test_one_name_is_enough_where_it_has_one_rival():
    result = judgebias.compare(table(("base", "x"), ("base", "y")), system="X")
    assert (result.system, result.baseline) == ("x", "base")
    assert result.calls.excluded == {"other systems": 3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "3 systems: base, x and y"),
        ({"baseline": "base"}, "2 systems: x and y"),
        ({"system": "z"}, "no system named 'z'"),
        ({"system": "x", "baseline": "x"}, "both 'x'"),
        ({"system": "x", "baseline": "y"}, "never meets"),
    ],
)
def test_unclear_choices_are_refused(options, message):
    with pytest.raises(judgebias.InputError, match=message):
        judgebias.compare(table(("base", "x"), ("base", "y")), **options)


def test_scores_on_different_items_are_refused():
    scores = [{"item": f"{name}{n}", "system": name, "score": n} for name in "xy" for n in range(4)]
    with pytest.raises(judgebias.InputError, match="never meet"):
        judgebias.compare(scores)


def graded_apart(**columns):
    """`new` outscores `old` on nine items of ten, each by a grader of its own."""
    return [
        {
            "item": n,
            "system": name,
            "judge": f"grader-{len(name) + (name == 'new')}",
            "score": 2 * (n % 10 > 0) if name == "new" else 1,
            "len": 100 + (7 * n + 31 * (name == "new")) % 60,
            **{column: value(n, name) for column, value in columns.items()},
        }
        for name in ("new", "old")
        for n in range(100)
    ]


def test_systems_that_each_had_a_judge_of_their_own_get_steps_that_decide_nothing(doubts):
    result = judgebias.compare(graded_apart(), require=0.5, by="item")
    assert result.steps[0].estimate == pytest.approx(0.9)
    assert (result.decision, result.gate.exit) == ("inconclusive", 3)
    assert not any(step.decides for step in result.steps)
    assert list(doubts(result)) == ["separate_judges"]
    assert warning(result, "grader-4 scored new and grader-3 scored old")
    assert (result.calls.read, result.calls.used) == (200, 200)
    assert judgebias.compare(graded_apart(judge=lambda *_: "one")).decision == "better"


def test_people_or_a_named_step_still_decide_between_systems_with_separate_judges():
    named = judgebias.compare(graded_apart(), on="as_judged")
    assert named.decision == "better"
    assert [doubt.name for doubt in named.doubts] == ["judges"]
    labelled = judgebias.compare(graded_apart(human=lambda n, name: int(name == "old")))
    assert labelled.decision == "worse"


def test_two_inspect_logs_that_graded_themselves_compare_as_two_systems(data):
    logs = [data / f"formats/inspect/vitals-r-eval-{number}.json" for number in (1, 2)]
    result = judgebias.compare(logs)
    assert (result.steps[0].n, result.decision) == (26, "inconclusive")
    assert sum("graded its own answers" in text for text in result.warnings) == 2
    assert judgebias.rank(logs).headline.startswith("No judge scored more than one system")


def test_systems_with_several_judges_and_none_in_common_are_refused():
    scores = graded_apart(judge=lambda n, name: f"{name}-{n % 2}")
    message = "new-0 and new-1 .*old-0 and old-1"
    with pytest.raises(judgebias.InputError, match=message):
        judgebias.compare(scores)
