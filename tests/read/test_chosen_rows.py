"""Keeping one judge's rows, giving labels to one metric, and saying what went unused."""

import json
from pathlib import Path

import pytest

import judgebias
from judgebias import InputError
from judgebias.read.source import Source
from tests import labelled
from tests.read.tables import as_csv, grid, names, numbers, read, refusal, save

ANALYSES = ("overview", "audit", "compare", "rank", "validate", "estimate", "plan", "drift")
COMMANDS = (*ANALYSES, "discover", "label")


def two_judges(name):
    """The umpire's rows, and those of a rival who sees more items and disagrees."""
    if name == "estimate":
        return labelled.scores(40), [
            r | {"judge": "rival", "score": 0} for r in labelled.scores(60)
        ]
    rows = [
        row | {"human": "a" if "GOOD" in row["response_a"] else "b"} for row in labelled.rows(60)
    ]
    return rows[:40], [r | {"judge": "rival", "verdict": "b", "verdict_swapped": "b"} for r in rows]


def command_on(name, rows):
    sources = ["t.csv", "again.csv"][: 1 + (name == "drift")]
    for source in sources:
        save(Path(source), as_csv(grid(rows)))
    return " ".join([name, *sources, *(["--out page.html"] if name == "label" else [])])


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.slow
def test_one_judge_gives_what_a_file_of_its_rows_alone_gives(cli, name):
    umpire, rival = two_judges(name)
    alone = json.loads(cli(f"{command_on(name, umpire)} --json"))
    kept = json.loads(cli(f"{command_on(name, rival + umpire)} --judge umpire --json"))
    assert kept["calls"]["used"] == alone["calls"]["used"]
    kept = json.loads(json.dumps(kept).replace(" --judge umpire", ""))
    of_the_whole_file = {"rows", "columns", "headline"} if name == "overview" else set()
    for key in alone.keys() - {"calls", "inputs"} - of_the_whole_file:
        assert kept[key] == alone[key], key


@pytest.mark.parametrize("name", COMMANDS)
def test_an_unknown_judge_is_refused_with_the_names_there_are(name):
    umpire, rival = two_judges(name)
    sources = [umpire + rival] * (1 + (name == "drift"))
    with pytest.raises(InputError, match="umpire") as caught:
        getattr(judgebias, name)(*sources, judge="referee")
    assert "referee" in str(caught.value) and "rival" in str(caught.value)


def test_each_judge_has_its_own_rate():
    umpire, rival = two_judges("estimate")
    for judge, rate in (("umpire", 36 / 40), ("rival", 0)):
        (system,) = judgebias.estimate(umpire + rival, judge=judge).systems
        assert system.steps[0].estimate == pytest.approx(rate)


def test_peoples_rows_stay_when_one_judge_is_kept():
    umpire, rival = two_judges("estimate")
    people = [row | {"judge": "human", "score": int("GOOD" in row["response"])} for row in umpire]
    (judge,) = judgebias.validate(rival + people + umpire, judge="umpire").judges
    assert (judge.agreement.n, judge.agreement.estimate) == (40, pytest.approx(34 / 40))


def test_a_metric_that_the_judge_never_graded_is_left_out():
    umpire, rival = two_judges("estimate")
    rows = [r | {"metric": "tone"} for r in umpire] + [r | {"metric": "facts"} for r in rival]
    (system,) = judgebias.estimate(rows, judge="umpire").systems
    assert system.steps[0].estimate == pytest.approx(36 / 40)


def test_a_page_shows_only_what_the_judge_graded():
    umpire, rival = two_judges("estimate")
    assert judgebias.label(rival + umpire, judge="umpire", out="page.html").responses == 40
    page = Path("page.html").read_text(encoding="utf-8")
    assert "answer 39." in page and "answer 40." not in page


def test_suggested_commands_keep_the_judge(cli):
    umpire, rival = two_judges("overview")
    found = json.loads(cli(f"{command_on('overview', rival + umpire)} --judge umpire --json"))
    assert found["answers"] and all("--judge umpire" in a["command"] for a in found["answers"])


WIDE = {
    "id": [1, 2, 3, 4],
    "tone": [1, 0, 1, 0],
    "facts": [1, 1, 0, 0],
    "x": [1, 0, 1, 1],
    "y": [0, 0, None, 1],
}


def labels(column, rows=WIDE):
    tables = Source(rows, column_per="metric=tone,facts", column=column).tables()
    return {table.reading.metric: numbers(table.human) for table in tables}


def test_labels_fall_on_the_metric_that_they_are_given_to():
    assert labels("human.tone=x,human.facts=y") == {"tone": WIDE["x"], "facts": WIDE["y"]}
    assert labels("human.tone=y,human.facts=x") == {"tone": WIDE["y"], "facts": WIDE["x"]}


def test_labels_on_one_metric_are_not_lent_to_another():
    assert labels({"human.facts": "x"}) == {"tone": [None] * 4, "facts": WIDE["x"]}


def test_labels_fall_on_the_system_that_they_are_given_to():
    rows = {"id": WIDE["id"], "old": WIDE["tone"], "new": WIDE["facts"], "x": WIDE["x"]}
    table = read(rows, column_per="system=old,new", column="human.new=x")
    found = {"old": [], "new": []}
    for system, label in zip(names(table.a.system), numbers(table.human), strict=True):
        found[system].append(label)
    assert found == {"old": [None] * 4, "new": WIDE["x"]}


def test_two_raters_can_be_given_to_one_metric():
    rows = {"id": [1, 2], "tone": [1, 5], "facts": [2, 2], "x": [1, 4], "y": [2, 5]}
    found = labels("human_1.tone=x,human_2.tone=y", rows)
    assert found == {"tone": [1.5, 4.5], "facts": [None, None]}


@pytest.mark.parametrize(("column", "named"), [("human.wit=x", "wit"), ("human.tone=zz", "zz")])
def test_labels_for_a_metric_or_from_a_column_that_is_not_there_are_refused(column, named):
    assert named in refusal(WIDE, column_per="metric=tone,facts", column=column)


def test_the_command_line_holds_each_metric_against_its_own_labels(cli):
    cells = [*zip(*[*WIDE.values()][1:], strict=True)] * 5
    save(Path("wide.csv"), as_csv([WIDE, *((n, *row) for n, row in enumerate(cells))]))
    options = "--column-per metric=tone,facts --column human.tone=x --column human.facts=y"
    judges = json.loads(cli(f"validate wide.csv {options} --json"))["judges"]
    found = {one["metric"]: (one["agreement"]["n"], one["agreement"]["estimate"]) for one in judges}
    assert found == {"tone": (20, 0.75), "facts": (15, 0)}


def round_robin(lacking):
    """Of 120 pairs, the first `lacking` have no row for the other order."""
    pairs = [("ash", "birch"), ("birch", "cedar"), ("ash", "cedar")] * 40
    return [
        {"item": n // 3, "system_a": a, "system_b": b, "verdict": "ab"[(n % 5 == 0) != swapped]}
        for n, pair in enumerate(pairs)
        for swapped, (a, b) in enumerate([pair] if n < lacking else [pair, pair[::-1]])
    ]


@pytest.mark.parametrize("form", ["", "--markdown"])
def test_a_large_share_of_unused_calls_is_said_above_the_ranking(cli, form):
    command = command_on("rank", round_robin(lacking=40))
    out = " ".join(cli(f"{command} {form}").split())
    note = "These figures leave out 40 of 200 judge calls (20%): the other order is missing"
    assert out.index(note) < out.index("ash")


def test_the_page_says_it_too(cli):
    cli(f"{command_on('rank', round_robin(lacking=40))} --html page.html")
    assert "leave out 40 of 200 judge calls" in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("failed", "is_said"), [(9, False), (10, True)])
def test_the_note_starts_at_a_tenth_of_the_calls(cli, failed, is_said):
    rows = [r | {"score": "error"} if n < failed else r for n, r in enumerate(labelled.scores())]
    assert ("These figures leave out" in cli(command_on("estimate", rows))) == is_said


def test_calls_of_a_judge_that_was_not_asked_about_are_not_lost(cli):
    umpire, rival = two_judges("estimate")
    assert "leave out" not in cli(f"{command_on('estimate', rival + umpire)} --judge umpire")
