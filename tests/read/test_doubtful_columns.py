import pytest

import judgebias
from judgebias.read.source import Source
from tests.read.tables import as_csv, choices, grid, names, notes, numbers, read, save

ABT = ["a", "b", "tie"]


def test_a_judge_column_of_verdicts_is_refused():
    rows = {"judge": ABT, "winner": ["b", "b", "a"]}
    assert choices(rows) == [
        "--column verdict=judge",
        "--column human=winner --column verdict=judge",
        "--column verdict=winner",
        "--column-per judge,winner",
    ]
    table = read(rows, column="verdict=judge,human=winner")
    assert (numbers(table.call.value), numbers(table.human)) == ([1, 0, 0.5], [0, 0, 1])
    assert "--column verdict=winner" in choices({"judge": ["a", "b"], "winner": ["a", "a"]})


def test_judges_may_be_named_by_letters_or_after_systems():
    rows = {"judge": ["a", "b", "c"], "verdict": ABT}
    assert "look like verdicts" in notes(read(rows))
    assert not notes(read(rows, column="judge=judge"))
    rows = {"system_a": ["x"] * 2, "system_b": ["y"] * 2, "judge": ["x", "y"], "winner": ["a"] * 2}
    assert not notes(read(rows))


def test_unused_columns_are_listed():
    rows = {"verdict": ABT, "Old answer": list("xyz"), "topic": ["t"] * 3}
    assert "not used: Old answer;" in judgebias.audit(rows, by="topic").to_markdown()


@pytest.mark.parametrize(
    ("name", "values", "advice"),
    [
        ("verdict2", ABT, "--column verdict_swapped=verdict2"),
        ("position", ["early", "late"], "--order unknown"),
        ("topic", ["a", "b", "maths"], None),
        ("first_token_ms", [1, 2, 3, 4, 5, 6], None),
    ],
)
def test_an_unused_column_that_matters_gives_a_warning(name, values, advice):
    rows = [{"system_a": "old", "system_b": "new", "verdict": "a", name: v} for v in values]
    found = notes(read(rows))
    assert advice in found if advice else not found
    assert "was not used" not in notes(read([row | {"verdict_swapped": "a"} for row in rows]))


@pytest.mark.parametrize("name", ["verdict_reversed", "verdict_flipped"])
def test_other_names_for_the_two_calls(name):
    table = read({"judge_verdict": ABT, name: ABT})
    assert numbers(table.call.value) == numbers(table.swapped.value) == [1, 0, 0.5]


def test_two_scores_in_a_row_are_two_rows():
    rows = [
        {"system_a": "old", "system_b": "new", "response_a": "x", "response_b": "yy"}
        | {"score_a": a, "score_b": b}
        for a, b in ((1, 5), (2, 4))
    ]
    source = Source(rows)
    [table] = source.tables()
    assert names(table.a.system) == ["old", "new", "old", "new"]
    assert numbers(table.call.value) == [1, 5, 2, 4]
    assert numbers(table.a.features["length"]) == [1, 2, 1, 2]
    assert table.item[0] == table.item[1] != table.item[2] == table.item[3]
    assert not table.reading.unused
    assert [r.roles["response"] for r in source.records(table.origin)] == ["x", "yy", "x", "yy"]
    assert [record.roles["response_b"] for record in source.records()] == ["yy", "yy"]
    assert names(read({"score_a": [1], "score_b": [2]}).a.system) == ["a", "b"]


@pytest.mark.parametrize(
    ("files", "change", "systems"),
    [
        (("v1", "v2"), {}, ("v1", "v2")),
        (("v1", "v2"), {"first": 10}, ("system",)),
        (("v1", "v2"), {"text": "one"}, ("system",)),
        (("v1", "v2"), {"trial": 2}, ("system",)),
        (("part-0", "part-1"), {}, ("system",)),
    ],
)
def test_files_of_scores_on_the_same_items_are_systems(files, change, systems, tmp_path):
    def scores(name, first=0, text="two", trial=1):
        rows = [{"id": first + i, "trial": trial, "output": text, "score": i} for i in range(10)]
        return save(tmp_path / f"{name}.csv", as_csv(grid(rows)))

    table = read([scores(files[0], text="one"), scores(files[1], **change)])
    assert table.a.system.names == systems
    assert ("each was taken for one" in notes(table)) == (len(systems) == 2)
