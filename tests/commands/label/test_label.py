import json
import shlex

import pandas as pd
import pytest

import judgebias
from judgebias.cli import main
from judgebias.model.errors import InputError
from judgebias.workflow.loading import load
from tests.labelled import rows, sheet_of, votes_on, write_csv


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_csv(tmp_path / "verdicts.csv", rows())


@pytest.fixture(scope="module")
def votes(tmp_path_factory):
    page = tmp_path_factory.mktemp("votes") / "page.html"
    judgebias.label(rows(), out=page)
    return votes_on(sheet_of(page))


def read(table, *files):
    """The raters, and for each vote whether it went to zephyr-x."""
    reference = load(table, reference=list(files)).reference
    won = (reference.call.value == 1) == reference.a.system.equals("zephyr-x")
    return reference.judge.counts(), int(won.sum())


def test_the_page_is_blind(table, tmp_path):
    records = rows()
    records[0]["response_a"] = "I am Zephyr, and GOOD."
    judgebias.label(records)
    page = (tmp_path / "labelling.html").read_text("utf-8").lower()
    assert not [word for word in ("zephyr", "quokka", "umpire", "thinking about") if word in page]
    judgebias.label([row | {"verdict": "tie", "verdict_swapped": "tie"} for row in records])
    assert (tmp_path / "labelling.html").read_text("utf-8").lower() == page


def test_votes_fit_the_table_in_another_format_and_order(table, votes, tmp_path):
    pd.DataFrame(rows()[::-1]).assign(judge="another").to_parquet("again.parquet")
    assert read("again.parquet", write_csv(tmp_path / "v.csv", votes)) == ({"Ann": 40}, 30)


def test_votes_survive_a_spreadsheet(table, votes, tmp_path):
    votes = [vote | {"rater": "'=Zoë"} for vote in votes]
    frame = pd.read_csv(write_csv(tmp_path / "v.csv", votes)).iloc[::-1, ::-1]
    frame.to_excel("v.xlsx", index=False)
    frame.to_csv("semicolons.csv", sep=";", encoding="cp1252", index=False)
    frame.to_csv("unicode.txt", sep="\t", encoding="utf-16", index=False)
    for name in ("v.csv", "v.xlsx", "semicolons.csv", "unicode.txt"):
        assert read(table, name) == ({"=Zoë": 40}, 30)


def test_a_retyped_header_or_accent_makes_no_second_rater(table, votes, tmp_path):
    write_csv(tmp_path / "v.csv", [vote | {"rater": "Zo\u00eb"} for vote in votes])
    again = pd.DataFrame(votes).assign(rater="Zoe\u0308")
    again.rename(columns=lambda name: name.replace("_", " ").title()).to_csv("w.csv", index=False)
    assert read(table, "v.csv", "w.csv") == ({"Zo\u00eb": 40}, 30)


def test_several_files_of_votes_on_the_command_line(table, votes, tmp_path, capsys):
    write_csv(tmp_path / "ann.csv", votes[:25])
    write_csv(tmp_path / "bo.csv", [vote | {"rater": "Bo"} for vote in votes[25:]])
    command = ["audit", str(table), "--json", "--reference", "ann.csv"]
    assert main([*command, "--reference", "bo.csv"]) == 0
    assert json.loads(capsys.readouterr().out)["reference_labels"] == 40
    assert main([*command, "bo.csv"]) == 2  # as a shell expands an unquoted pattern
    error = capsys.readouterr().err
    assert "bo.csv holds people's saved votes" in error
    assert "--reference 'votes-*.csv'" in error


def test_a_rater_counts_once_and_the_last_vote_stands(table, votes, tmp_path):
    wrong = {"left": "right", "right": "left"}
    early = [
        vote | {"better": wrong[vote["better"]], "time": "2025-01-01T10:00:00Z"} for vote in votes
    ]
    files = [
        write_csv(tmp_path / "late.csv", [vote | {"rater": "ANN"} for vote in votes]),
        write_csv(tmp_path / "early.csv", early[:10]),
        write_csv(tmp_path / "copy.csv", early[:10]),
    ]
    assert read(table, *files) == ({"Ann": 40}, 30)
    other = write_csv(tmp_path / "bo.csv", [vote | {"rater": "Bo"} for vote in votes[:7]])
    assert read(table, *files, other)[0] == {"Ann": 40, "Bo": 7}


def test_votes_for_other_responses_are_refused(votes, tmp_path):
    with pytest.raises(InputError, match=r"v\.csv.*another table"):
        read(rows(system="zephyr-z"), write_csv(tmp_path / "v.csv", votes))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"judgebias_votes": 4}, "'4'"),
        ({"better": "maybe"}, "'maybe'"),
        ({"left": "1.2E+15"}, "1.2E"),
        ({"left": "k" + "0" * 16}, "a key"),
        ({"better": "tie"}, "'Ann'"),
    ],
)
def test_a_spoilt_row_is_named(table, votes, tmp_path, change, message):
    with pytest.raises(InputError, match=rf"v\.csv, row 3\b.*{message}"):
        read(table, write_csv(tmp_path / "v.csv", [*votes[:2], votes[0] | change]))


def test_votes_given_as_verdicts_are_refused(table, votes, tmp_path):
    with pytest.raises(InputError, match=r"v\.csv"):
        judgebias.audit([table, write_csv(tmp_path / "v.csv", votes)])


def test_votes_without_any_vote_are_refused(table, votes, tmp_path):
    with pytest.raises(InputError, match=r"v\.csv"):
        read(table, write_csv(tmp_path / "v.csv", [vote | {"better": ""} for vote in votes]))


def test_votes_calibrate_a_table_of_scores(table, tmp_path):
    scores = [
        {"item": row["item"], "system": row[f"system_{s}"], "response": row[f"response_{s}"]}
        | {"score": len(row[f"response_{s}"]) % 5}
        for row in rows()
        for s in "ab"
    ]
    judgebias.label(scores)
    votes = write_csv(tmp_path / "v.csv", votes_on(sheet_of(tmp_path / "labelling.html")))
    result = judgebias.compare(scores, system="zephyr-x", baseline="quokka-y", reference=votes)
    assert (result.steps[-1].name, result.steps[-1].estimate) == (
        "human_calibrated",
        pytest.approx(0.75),
    )


def test_the_printed_command_reads_the_votes(table, tmp_path, capsys):
    (tmp_path / "rubric.md").write_text("Prefer the café’s answer.", "utf-8")  # noqa: RUF001
    systems = ["--system", "zephyr-x", "--baseline", "quokka-y"]
    assert main(["label", "verdicts.csv", "--rubric", "rubric.md", *systems]) == 0
    assert "Prefer the café" in (tmp_path / "labelling.html").read_text("utf-8")
    printed = capsys.readouterr().out.splitlines()
    votes = votes_on(sheet_of(tmp_path / "labelling.html"))
    write_csv(tmp_path / "votes-ann.csv", votes[:20])
    write_csv(tmp_path / "votes-bo.csv", [vote | {"rater": "Bo"} for vote in votes[20:]])
    command = shlex.split(next(line for line in printed if "--reference" in line))
    assert main([*command[command.index("compare") :], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["steps"][-1]["estimate"] == pytest.approx(0.75)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample": 0}, "sample=0"),
        ({"seed": 10**15}, "seed="),
        ({"system": "zephyr-x"}, "baseline"),
        ({"baseline": "zephyr-x"}, "system"),
        ({"out": "verdicts.csv"}, "verdicts.csv"),
        ({"rubric": "rubirc.md"}, "rubirc.md"),
        ({"scale": "1-5"}, "scale"),
        ({"labels_chosen": "by_verdict"}, "by_verdict"),
        ({"labels_chosen": "by_label"}, "by_label"),
        ({"show": "verdict"}, "show='verdict'"),
    ],
)
def test_bad_options_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        judgebias.label(table, **options)


@pytest.mark.parametrize("drawn_with", [None, "old,new"])
def test_naming_the_sides_does_not_void_votes(table, tmp_path, drawn_with):
    records = [{k: v for k, v in row.items() if "system" not in k} for row in rows()]
    judgebias.label(records, sides=drawn_with)
    votes = write_csv(tmp_path / "v.csv", votes_on(sheet_of(tmp_path / "labelling.html")))
    for sides, first in [(None, "a"), ("old,new", "old")]:
        reference = load(records, reference=votes, sides=sides).reference
        assert ((reference.call.value == 1) == reference.a.system.equals(first)).sum() == 30
