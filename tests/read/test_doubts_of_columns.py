"""Unused columns, `--ignore`, and readings that were guessed."""

import pytest

import judgebias
from judgebias import InputError
from judgebias.read.source import Source
from judgebias.read.texts import Texts
from judgebias.table.verdict_table import Reading
from tests.read.doubts import asked, doubts, loaded
from tests.read.tables import (
    as_csv,
    as_xlsx,
    content,
    first_answers,
    grid,
    numbers,
    options_in,
    read,
    save,
)

N = 12
SCORED = {"item": [*range(N)], "score": [1, 1, 0] * 4}
PAIRS = {"item": [*range(N)], "verdict": ["a", "b", "tie"] * 4}
TEXTS = {"response_a": ["x"] * N, "response_b": ["yy"] * N}
WIDE = {"question": [f"q{n}" for n in range(N)], "faithfulness": [5, 4] * 6, "relevance": [4] * N}
TYPED = "--column-per metric=faithfulness,relevance"


def csv(path, columns):
    return save(path, as_csv([[*columns], *zip(*columns.values(), strict=True)]))


def test_an_ignored_column_has_no_role():
    rows, labels = SCORED | {"response": ["x"] * N, "human": [0] * N}, SCORED | {"old": [1] * N}
    found = loaded(rows, "--ignore Response --ignore human,old", reference=labels)
    assert [set(read.columns) for read in found.inputs] == [{"item", "score"}] * 2
    assert not any(read.unused for read in found.inputs)
    assert not read(PAIRS | TEXTS, ignore="response_a,response_b").a.features
    assert not read(
        SCORED | {"said": ["x"] * N}, column="response=said", ignore="said"
    ).a.text.any()
    assert [t.reading.metric for t in loaded(WIDE, f"{TYPED} --ignore relevance").tables] == [
        "faithfulness"
    ]


@pytest.mark.parametrize(
    "options", [{"ignore": "nope"}, {"ignore": "item", "by": "item"}, {"ignore": "meta.nope"}]
)
def test_what_cannot_be_ignored_is_refused(options):
    for reads in (Source.tables, lambda source: list(source.records())):
        with pytest.raises(InputError) as caught:
            reads(Source(SCORED | {"meta": [{"a": 1}] * N}, **options))
        assert "ignore" in options_in(caught.value.text)


def test_a_column_that_one_file_has_can_be_ignored(tmp_path):
    files = [
        csv(tmp_path / "part-1.csv", SCORED),
        csv(tmp_path / "part-2.csv", SCORED | {"x": [1] * N}),
    ]
    assert not loaded(files, "--ignore x").inputs[0].unused


@pytest.mark.parametrize(
    ("rows", "name", "cells"),
    [
        (SCORED, "expert_verdict", [0, 1, None] * 4),
        (SCORED, "Reviewer rating", ["pass", "fail"] * 6),
        (SCORED, "true_label", [0, 1] * 6),
        (SCORED, "label", [0, 1] * 6),
        (PAIRS | {"verdict_swapped": PAIRS["verdict"]}, "expert_pick", ["a", "b"] * 6),
    ],
)
def test_labels_under_another_name(rows, name, cells):
    [(doubt, role, ignore)] = asked(rows | {name: cells})
    assert (doubt, ignore.split()[0]) == ("unused_column", "--ignore")
    assert content(loaded(rows | {name: cells}, role).single()) == content(
        read(rows | {"human": cells})
    )


def test_labels_far_down_or_of_several_raters_or_in_the_reference():
    far = {"score": [1, 0] * 600, "expert_verdict": [None] * 1100 + [1] * 100}
    assert len(asked(far)) == 1
    raters = SCORED | {"expert_ann": [1] * N, "expert_bob": [0] * N}
    assert asked(raters)[0][1] == "--column human_1=expert_ann --column human_2=expert_bob"
    worded = SCORED | {"expert_verdict": ["OK", "Not OK"] * 6}
    assert asked(worded, "--score-values 'OK=pass,Not OK=fail'") == [
        ("unused_column", "--column human=expert_verdict", "--ignore expert_verdict")
    ]
    labels = SCORED | {"expert_verdict": [0] * N}
    [(_, role, _)] = asked(SCORED, reference=labels)
    assert numbers(loaded(SCORED, role, reference=labels).reference.call.value) == [0] * N


def test_labels_on_pairs_beside_two_scores_are_used_as_the_reference(tmp_path):
    rows = {"item": [1, 2], "score_a": [1, 5], "score_b": [2, 3], "human": ["a", "b"]}
    rows |= {"system_a": ["old"] * 2, "system_b": ["new"] * 2}
    path = csv(tmp_path / "both.csv", rows)
    assert asked(path) == [("unused_column", "--ignore human")]
    assert not doubts(path, reference=path)


def test_a_criterion_that_was_dropped_or_is_empty():
    rows = WIDE | {"Brand, voice": [2, 1] * 6}
    guess, (_, more, ignore) = asked(rows)
    assert (guess, ignore) == (("guess", TYPED), "--ignore 'Brand  voice'")
    for given in (more, f"{TYPED} {more}"):
        assert numbers(loaded(rows, given).tables[0].call.value) == [2, 1] * 6
    assert not doubts(rows, f"{TYPED} --metric relevance")
    for name in ("safety", "Brand"):
        assert asked(WIDE | {name: [None] * N}, TYPED) == [("unused_column", f"--ignore {name}")]
    assert len(asked(SCORED | {"toxicity": [0.1, 0.7] * 6, "On brand": ["pass"] * N})) == 1
    nested = {"judge": [{"clarity": 4, "Brand": n % 3} for n in range(N)]}
    assert asked(nested, "--column-per metric=judge.clarity")[0][-1] == "--ignore judge.Brand"


@pytest.mark.parametrize(
    ("rows", "name", "role"),
    [
        (SCORED, "weight", "weight"),
        (SCORED, "user_id", "cluster"),
        (PAIRS, "wt", "weight"),
        (PAIRS, "customerId", "cluster"),
        (SCORED | {"judgebias_table": [1] * N}, "wt", "weight"),
        (SCORED | {"judgebias_table": [1] * N}, "user_id", "cluster"),
    ],
)
def test_what_may_be_a_weight_or_a_cluster_stops_a_gate(rows, name, role):
    rows = rows | {name: [19, 1, 3] * 4}
    assert asked(rows) == [("unused_column", f"--column {role}={name}", f"--ignore {name}")]
    assert doubts(rows)[0] in loaded(rows).warnings
    assert not doubts(rows, by=name)


def test_weights_and_clusters_that_the_first_rows_do_not_show():
    rows = {"item": [*range(2400)], "score": [1, 0] * 1200}
    assert doubts(rows | {"weight": [1] * 1200 + [9] * 1200})
    assert doubts(rows | {"user_id": [*range(1200)] * 2})
    assert len(asked(SCORED | {"meta": [{"user_id": n // 3} for n in range(N)]})) == 1


@pytest.mark.parametrize("rows", [SCORED, PAIRS, WIDE])
def test_ordinary_columns_do_not(rows):
    rows = {name: cells * 2 for name, cells in rows.items()}
    ordinary = {
        "system" if "verdict" not in rows else "judge": ["old"] * N + ["new"] * N,
        "session_id": [*range(N)] * 2,
        "thread_id": ["x"] * N + ["y"] * N,
        "user_id": [7] * 2 * N,
        "sample_weight": [1] * 2 * N,
        "timestamp": [f"2024-01-{n + 1:02}" for n in range(2 * N)],
        "notes": [None] * 2 * N,
        "error": [None] * 2 * N,
        "category": ["maths", "law"] * N,
        "severity_level": ["low", "high"] * N,
        "ground_truth": ["Paris", "Rome"] * N,
        "gold_answer": [3, 4] * N,
    }
    counts = ("latency_s", "prompt_tokens", "annotator_id", "difficulty", "fold", "n_retries")
    ordinary |= {name: [1, 2, 3] * 8 for name in counts}
    assert not doubts(rows | ordinary, TYPED if "relevance" in rows else "")


def test_a_label_that_follows_from_the_score_is_the_judges():
    assert not doubts(SCORED | {"label": ["pass", "pass", "fail"] * 4})


@pytest.mark.parametrize(
    "rows",
    [
        WIDE,
        {"label": ["pass", "fail"]},
        {"result": ["a", "b"]},
        {"q": ["x", "y"], "old_score": [1, 2], "new_score": [3, 4]},
        {"fw_a": ["x"] * 4, "fw_b": ["y"] * 4, "winner": ["x", "y"] * 2},
        {"id": [1, 2], "runs": [[{"score": 1}, {"score": 0}]] * 2},
        {"verdict": ["a", "b"] * 20, "swapped": [True, False, False, True] * 10}
        | {"item": [n // 4 * 2 + n % 2 for n in range(40)]},
    ],
)
def test_a_guess_is_spelled_out(rows):
    found = asked(rows)
    assert {name for name, *_ in found} == {"guess"}
    again = loaded(rows, " ".join(choice for _, choice in found))
    assert [*map(content, again.tables)] == [*map(content, loaded(rows).tables)]


@pytest.mark.parametrize(
    "rows",
    [
        {"verdict": ["pass", "fail"]},
        {"score": ["safe", "unsafe"]},
        {"ticket_id": list("ppqqrr"), "verdict": list("ababab")},
    ],
)
def test_what_names_explain_is_no_guess(rows):
    assert not doubts(rows)


@pytest.mark.parametrize(("second", "letters"), [("ab", "column"), ("ba", "slot")])
def test_letters_that_only_the_data_explain(second, letters):
    rows = {"item": [*range(40)], "winner_ab": [*"ab"] * 20, "winner_ba": [*second] * 20}
    assert ("guess", f"--swapped-labels {letters}") in asked(rows)
    assert not doubts({"verdict": [*"ab"] * 20, "verdict_swapped": [*"ab"] * 20})


def test_a_references_guess_leaves_the_source_alone():
    labels = {"item": SCORED["item"], "our_score": [0] * N}
    assert asked(SCORED, reference=labels) == [("guess", "--column human=our_score")]
    assert not doubts(SCORED, reference={"item": SCORED["item"], "label": ["pass"] * N})
    long = [{"item": 1, "metric": name, "score": 4} for name in ("tone", "quality")]
    assert asked(long, reference={"item": [1], "tone": [2], "quality": [3]}) == [
        ("guess", "--column-per metric=tone,quality")
    ]
    nested = {"item": [0, 1], "votes": [[{"human": 1}], [{"human": 0}]]}
    assert asked(SCORED, reference=nested) == [("guess",)]


def test_a_choice_holds_for_every_file(tmp_path):
    other = {"item": SCORED["item"], "eval_score": SCORED["score"]}
    plain, guessed = csv(tmp_path / "part-1.csv", SCORED), csv(tmp_path / "part-2.csv", other)
    assert asked([plain, guessed]) == [("guess",)]
    assert "same columns" in doubts([plain, guessed])[0]
    again = csv(tmp_path / "part-3.csv", other)
    assert asked([guessed, again]) == [("guess", "--column score=eval_score")] * 2


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (PAIRS | {"position": ["early", "late"] * 6}, "unused_column"),
        (PAIRS | {"verdict2": ["a", "b", "b"] * 4}, "unused_column"),
        (PAIRS | {"response_a": ["x"] * N}, "unused_column"),
        (TEXTS | {"ticket_id": [*"pqr"] * 4, "verdict": PAIRS["verdict"]}, "unused_column"),
        (SCORED | {"score_swapped": SCORED["score"]}, "unused_column"),
        (PAIRS | {"judge": [*"abc"] * 4}, "guess"),
        (PAIRS | {"system_a": ["b"] * N, "system_b": ["a"] * N}, "guess"),
        ({"id": [1, 2, 3], "prompt": ["q"] * 3, "score": [1, 0, 1]}, "guess"),
        ({"verdict": [*"abab"], "verdict_swapped": [*"abba"]}, "guess"),
        (PAIRS | TEXTS | {"response_b": ["", "y"] * 6}, "incomplete"),
        (SCORED | {"system": ["new", None] * 6}, "incomplete"),
        (SCORED | {"item": [1, None] * 6}, "incomplete"),
        ({"item": [1, 2], "system": ["new", None], "score": [0, None]}, "incomplete"),
        (SCORED | {"system": ["New", "new"] * 6}, "other"),
    ],
)
@pytest.mark.slow
def test_a_warning_that_could_overturn_a_result_is_a_doubt(rows, expected):
    assert [name for name, *_ in asked(rows)] == [expected]
    assert doubts(rows)[0] in loaded(rows).warnings


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("cut.csv", "item,system,score\n1,a,0\n2,a", ["incomplete"]),
        ("cut.jsonl", '{"item": 1, "score": 0}\n{"item": 2, "score": 1}\n{"it', ["incomplete"]),
        ("short.csv", "item,score,human\n1,0\n2,1,1\n", ["incomplete"]),
        ("late.csv", "1,0\nitem,score\n2,0\n", ["incomplete"]),
        ("title.csv", "Our results\nitem,score\n2,0\n", []),
        ("again.csv", "item,score\n1,0\nitem,score\n2,1\ntotal,1\n", []),
    ],
)
def test_a_file_that_was_partly_read(name, text, expected, tmp_path):
    path = save(tmp_path / name, text)
    assert [name for name, *_ in asked(path)] == expected
    assert [name for name, *_ in asked(SCORED, reference=path)] == expected


def test_sheets_and_files_that_were_not_read(tmp_path):
    cells = grid([{"item": 1, "score": 0}])
    book = save(tmp_path / "book.xlsx", as_xlsx(Run=cells, More=[[2, 1]]))
    assert asked(book) == [("incomplete", "--sheet Run")]
    assert not doubts(save(tmp_path / "spare.xlsx", as_xlsx(Run=cells, Sheet2=[])))
    folder = csv(tmp_path / "run" / "part-1.csv", SCORED).parent
    save(folder / "settings.json", '{"temperature": 0}')
    assert not doubts(folder)
    for text in ("", "item,response\n1,x\n"):
        save(folder / "part-2.csv", text)
        assert asked(folder) == [("incomplete",)]
    csv(folder / "part-2.csv", {"score": [0]})
    assert asked(folder) == [("other",)]


def test_labels_on_another_system_are_no_doubt_but_a_misspelling_is():
    rows = SCORED | {"system": ["gpt-4"] * N}
    for other, expected in (("v1", []), ("gpt 4", [("labels",)])):
        labels = {"item": [0, 1], "system": ["gpt-4", other], "human": [1, 0]}
        assert asked(rows, reference=labels) == expected


@pytest.mark.parametrize(
    ("cells", "cached"),
    [([True, False], True), (["false"] * 2, False), ([False, None], None), (None, None)],
)
def test_how_the_judge_was_asked(cells, cached):
    rows = {"score": [1, 0]} | ({"judge_cached": cells} if cells else {})
    assert (read(rows).reading.cached, read(rows).reading.sequential) == (cached, False)
    assert read(rows | {"judge_stopping": [None, "until_decided"]}).reading.sequential


def test_how_the_judge_was_asked_in_several_files():
    for parts, cached in (((False, True), True), ((False, None), None), ((False, False), False)):
        assert Reading.merge([Reading(cached=one) for one in parts]).cached is cached
    assert Reading.merge([Reading(), Reading(sequential=True)]).sequential


def test_a_table_that_says_so_can_be_judged_again():
    rows = TEXTS | {"judge_cached": [True] * N, "judge_stopping": ["until_decided"] * N}
    again = read(judgebias.run(rows, lambda first, second: "first", cache=False).rows).reading
    assert not (again.cached or again.sequential)


def test_what_bears_on_texts(tmp_path):
    def of(source, **options):
        return [doubt.code for doubt in Texts(Source(source, **options), scoring=False).doubts]

    rows = TEXTS | {"item": [*range(N)]}
    assert of(rows | {"toxicity": [0.1] * N, "expert_verdict": ["a"] * N}) == []
    assert of(rows | {"user_id": [1, 2] * 6}) == ["unused_column"]
    assert of(rows | {"user_id": [1, 2] * 6}, ignore="user_id") == []
    assert of(save(tmp_path / "cut.csv", "response_a,response_b\nx,y\nx")) == ["incomplete"]
    guessed = {"old_answer": ["x", "y"], "new_answer": ["z", "w"]}
    assert (of(guessed), of(guessed, sides="old,new")) == (["guess"], [])


@pytest.mark.slow
def test_every_choice_ends_its_doubt_in_published_layouts(data):
    answers = {path: first_answers(path) for path in sorted((data / "layouts").iterdir())}
    by_path = {path: asked(path) for path, options in answers.items() if not options}
    assert any(by_path.values())
    for path, found in by_path.items():
        assert {name for name, *_ in found} <= {"guess"}, path.name
        again = loaded(path, " ".join(choice for _, choice in found))
        assert [*map(content, again.tables)] == [*map(content, loaded(path).tables)], path.name
