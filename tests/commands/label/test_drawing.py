"""What `label` draws for each set of options, what it hands on, and what raters may be shown."""

import re
from pathlib import Path

import pytest

import judgebias
from judgebias.model.errors import InputError
from judgebias.model.text import commands_in
from tests.labelled import rows, scores, sheet_of, votes_on, write_csv
from tests.served import SYSTEMS
from tests.warned import warning

PAGE = Path("labelling.html")


def graded(*systems):
    """The judge fails half of the answers, which differ between the systems."""
    return [
        row | {"response": f"{row['response']} {'!' * number}", "score": item % 2}
        for number, system in enumerate(systems)
        for item, row in enumerate(scores(60, system))
    ]


TWO, THREE = graded("zephyr-x", "quokka-y"), graded("zephyr-x", "quokka-y", "other")


def systems(result):
    return {place.system for unit in result.units for place in unit.places}


@pytest.mark.parametrize(
    ("records", "options", "single", "chosen", "analysis"),
    [
        (TWO, {"scale": "pass/fail"}, True, "by_difference", "compare"),
        (TWO, {"scale": "pass/fail", "labels_chosen": "random"}, True, "random", "estimate"),
        (TWO, {"scale": "pass/fail", "require": 0.5}, True, "random", "estimate"),
        (TWO, {"max_drop": 0.1, "system": "zephyr-x"}, True, "by_difference", "compare"),
        (TWO, {"require": 0.5, **SYSTEMS}, False, "random", "compare"),
        (THREE, {"scale": "pass/fail", **SYSTEMS}, True, "by_difference", "compare"),
        (THREE, {"max_drop": 0.1, **SYSTEMS}, True, "by_difference", "compare"),
        (rows(60), {"require": 0.5, "system": "zephyr-x"}, False, "random", "compare"),
    ],
)
def test_the_draw_and_the_command_that_reads_it(records, options, single, chosen, analysis):
    result = judgebias.label(records, sample=40, **options)
    gated = bool({"require", "max_drop"} & options.keys())
    assert (bool(result.responses), result.labels_chosen) == (single, chosen)
    assert (result.budget, systems(result)) == (40 if gated else None, set(SYSTEMS.values()))
    (command,) = commands_in(result.next_steps[2])
    write_csv(Path("votes-ann.csv"), votes_on(sheet_of(PAGE)))
    keywords = {option.keyword: option.value for option in command.options}
    assert command.name == analysis
    assert (getattr(judgebias, analysis)(records, **keywords).gate is not None) == gated


def test_a_larger_page_keeps_its_systems_its_kind_of_draw_and_its_first_budget():
    first = judgebias.label(THREE, sample=10, max_drop=0.1, **SYSTEMS)
    assert "zephyr" not in PAGE.read_text()
    larger = judgebias.label(THREE, sample=30, max_drop=0.1)
    assert (larger.units[:10], larger.budget) == (first.units, 10)
    assert warning(larger, "`system`, `baseline`")
    assert judgebias.label(THREE, sample=30).budget == 10
    assert systems(judgebias.label(THREE, system="other")) == {"other"}


def test_a_sample_past_the_first_budget_says_what_that_costs():
    assert not judgebias.label(scores(), sample=40, require=0.5, show="context").notices
    larger = judgebias.label(scores(), sample=50, require=0.5)
    assert larger.budget == 40 and warning(larger, "begun with `sample=40`")


def test_a_page_never_turns_a_bar_on_the_win_rate_into_one_on_the_pass_rate():
    judgebias.label(TWO, scale="pass/fail")
    result = judgebias.label(TWO, require=0.5, **SYSTEMS)
    assert result.pairs and warning(result, "so raters start at 0")


@pytest.mark.parametrize("options", [{"scale": "pass/fail"}, {"system": "zephyr-x"}])
def test_a_page_of_an_earlier_release_goes_on_at_random_with_its_system(options):
    first = judgebias.label(TWO, sample=20, labels_chosen="random", **options)
    page = PAGE.read_text().replace('"judgebias_votes": 3', '"judgebias_votes": 2')
    page = page.replace('"labels_chosen": "random"', '"labels_chosen": null')
    PAGE.write_text(re.sub(r', "system": "\w+"|<!-- judgebias-seal.*', "", page))
    assert judgebias.label(TWO, sample=40).units[:20] == first.units


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("expert", ["a", "b", "tie"]),
        ("second_opinion", ["model_a", "model_b"]),
        ("qa", ["pass", "fail"]),
        ("is_correct", [True, False]),
        ("gpt4_rating", [4, 5]),
        ("picked", ["zephyr-x", "quokka-y"]),
        ("reviewer_comment", ["The first is better.", "Neither will do."]),
    ],
)
def test_a_column_that_holds_a_verdict_is_not_shown(name, values):
    records = [row | {name: values[n % len(values)]} for n, row in enumerate(rows())]
    with pytest.raises(InputError, match="no longer vote blind"):
        judgebias.label(records, show=name)


@pytest.mark.parametrize("name", ["score", "human", "reasoning", "system"])
def test_nor_is_a_column_with_such_a_role(name):
    records = [row | {"human": 1, "reasoning": "Hm."} for row in scores()]
    with pytest.raises(InputError, match="never shown"):
        judgebias.label(records, show=name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("correct_answer", ["A", "B"]),
        ("gold", ["yes", "no"]),
        ("year", [1999, 2004]),
        ("topic_label", ["maths", "law"]),
    ],
)
def test_a_gold_answer_or_a_category_is_shown(name, values):
    judgebias.label([r | {name: values[n % 2]} for n, r in enumerate(rows())], show=name)
    shared = sheet_of(PAGE)["units"][0]["shared"]
    assert shared[-1]["text"] in map(str, values)


@pytest.mark.parametrize(
    "options", [{"port": 8000}, {"votes": "mine.csv"}, {"out": "s.xlsx"}, {"html": str(PAGE)}]
)
def test_an_option_that_would_do_nothing_or_harm_is_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        judgebias.label(rows(), **options)


def same_endings(differ):
    """Two systems end 40 of 60 tasks on the same text. On one of those, `differ` differs."""
    records = []
    for number, system in enumerate(SYSTEMS.values()):
        for item, row in enumerate(scores(60, system)):
            own = number * (item == 7)
            mark = {name: own * (name == differ) for name in ("turn", "tool", "found")}
            call = {"function": {"name": "search", "arguments": f'{{"page": {mark["tool"]}}}'}}
            messages = [
                {"role": "user", "content": row["prompt"]},
                {"role": "assistant", "content": f"Is it {mark['turn']}?"},
                {"role": "user", "content": "Look it up."},
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "content": "Found."},
                {"role": "assistant", "content": row["response"] + "!" * number * (item > 39)},
            ]
            told = {name: row[name] for name in ("item", "system", "score")}
            records.append(told | {"messages": messages, "found": f"Page {mark['found']}"})
    return records


@pytest.mark.parametrize("options", [{}, {"scale": "pass/fail"}], ids=["pairs", "difference"])
@pytest.mark.parametrize(
    ("differ", "show", "tasks"),
    [
        (None, "found", 20),
        ("found", None, 20),
        ("found", "found", 60),
        ("turn", None, 60),
        ("tool", None, 60),
    ],
)
@pytest.mark.slow
def test_the_same_text_is_skipped_only_if_raters_would_see_the_same(options, differ, show, tasks):
    result = judgebias.label(same_endings(differ), show=show, **options)
    assert (result.pairs or result.responses / 2) == tasks
    marks = {question["cells"]["chosen_by"] for question in sheet_of(PAGE)["questions"]}
    assert ["differing" in mark for mark in marks] == [tasks == 20]


def test_the_same_holds_for_verdicts_on_pairs():
    records = [
        row
        | {"found_a": "Page 1", "found_b": f"Page {1 + (n == 3)}"}
        | ({"response_b": row["response_a"]} if n < 10 else {})
        for n, row in enumerate(rows(40))
    ]
    assert judgebias.label(records).pairs == 30
    assert judgebias.label(records, show="found").pairs == 40


def test_a_shown_column_that_names_a_system_is_handed_on_without_the_name():
    records = [row | {"zephyr-x_notes": "Seen twice."} for row in rows()]
    judgebias.label(records, show="zephyr-x_notes", sample=5)
    judgebias.label(records, sample=9)
    assert "zephyr" not in PAGE.read_text()
    assert sheet_of(PAGE)["units"][8]["shared"][-1]["text"] == "Seen twice."


def test_conversations_without_a_last_answer_are_refused_with_a_remedy_that_works():
    records = [row | {"messages": row["messages"][:-1]} for row in same_endings(None)]
    with pytest.raises(InputError, match="ends on a user's or a tool's message"):
        judgebias.label(records)
    judgebias.label([row | {"response": f"Run {n}."} for n, row in enumerate(records)])
    assert "tool" in {one["kind"] for one in sheet_of(PAGE)["units"][0]["sides"][0]}
