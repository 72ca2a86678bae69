"""What a release stored keeps working. `record.py` says where the files come from."""

import csv
import json
import shutil
import sys

import pytest

import judgebias
from judgebias.workflow.loading import load
from tests.released.record import figures
from tests.released.runs import (
    FUNCTIONS,
    RUNS,
    STORED,
    STORED_03,
    STORED_04,
    STORED_VOTES_3,
    WITH_COLUMNS,
    outcomes,
)

CACHED = json.loads((STORED / "cache.json").read_text())
TABLES = json.loads((STORED / "run.json").read_text())
CACHED_03 = json.loads((STORED_03 / "cache.json").read_text())
MEANT = {
    folder / name: votes
    for folder in (STORED_03, STORED_VOTES_3)
    for name, votes in json.loads((folder / "votes.json").read_text()).items()
}


@pytest.mark.parametrize("name", RUNS)
def test_every_cached_reply_is_still_a_hit(name, tmp_path):
    if name in FUNCTIONS and list(sys.version_info[:2]) != CACHED["python"]:
        pytest.skip("the release keyed a function by its bytecode, which this Python lays out anew")
    cache = shutil.copy(STORED / "cache.sqlite", tmp_path)
    # No server is there, so nothing may be asked until a dry run has shown that nothing is new.
    planned = judgebias.run(STORED / "pairs.csv", cache=cache, dry_run=True, **RUNS[name]).planned
    assert (planned.new, planned.cached) == (0, 6 * RUNS[name].get("repeats", 1))
    result = judgebias.run(STORED / "pairs.csv", cache=cache, **RUNS[name])
    assert (result.usage.new, result.usage.failed) == (0, 0)
    assert outcomes(result) == [pytest.approx(row) for row in CACHED["replies"][name]]


@pytest.mark.parametrize("name", TABLES)
def test_a_run_table_opens_whole(name):
    assert TABLES[name].items() <= figures(name).items()


@pytest.mark.parametrize(
    ("table", "votes", "cast"),
    [
        ("run.csv", "votes.csv", 36),
        ("run.parquet", "votes.csv", 36),
        ("run-scores.csv", "votes-on-scores.csv", 32),
    ],
)
def test_saved_votes_open_whole_and_fall_on_the_right_side(table, votes, cast):
    result = judgebias.compare(
        STORED / table, system="zephyr-x", baseline="quokka-y", reference=STORED / votes
    )
    step = next(step for step in result.steps if step.name == "human_calibrated")
    assert step.details["labels"] == cast
    assert step.estimate == pytest.approx(0.725, abs=0.06)  # 3 in 4 are won, and 1 in 10 tied


def records(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", WITH_COLUMNS)
def test_every_cached_reply_of_a_judge_with_columns_is_still_a_hit(name, tmp_path):
    if name.startswith("function") and list(sys.version_info[:2]) != CACHED_03["python"]:
        pytest.skip("the release keyed a function by its bytecode, which this Python lays out anew")
    keywords = WITH_COLUMNS[name] | {"cache": shutil.copy(STORED_03 / "cache.sqlite", tmp_path)}
    calls = 4 if "scale" in keywords else 6
    planned = judgebias.run(dry_run=True, **keywords).planned
    assert (planned.new, planned.cached) == (0, calls)
    result = judgebias.run(**keywords)
    assert (result.usage.new, result.usage.failed) == (0, 0)
    assert outcomes(result) == CACHED_03["replies"][name]

    # The columns are part of the key, so a reply about another context is no hit.
    changed = [
        row | {column: "Other." for column in ("context", "source_a") if column in row}
        for row in records(keywords["source"])
    ]
    assert judgebias.run(dry_run=True, **keywords | {"source": changed}).planned.new == calls


@pytest.mark.parametrize("votes", [STORED_03 / "votes-pairs.csv", STORED_VOTES_3 / "pairs.csv"])
def test_each_vote_falls_on_its_pair_and_side(votes):
    meant = MEANT[votes]
    table = records(STORED_03 / "verdicts.csv")
    # Votes outlast judging again. This judge says what the rater meant, so all must agree with it.
    echoed = [
        row | dict.fromkeys(("verdict", "verdict_swapped"), meant.get(row["item"], "error"))
        for row in table
    ]
    (judge,) = judgebias.validate(echoed, reference=votes).judges
    assert (judge.agreement.n, judge.agreement.estimate) == (32, 1)

    result = judgebias.compare(table, system="zephyr-x", baseline="quokka-y", reference=votes)
    (step,) = (step for step in result.steps if step.name == "human_calibrated")
    won = sum({"a": 1, "tie": 0.5, "b": 0}[vote] for vote in meant.values())
    alone = step.details["labels_alone"]
    assert (alone.n, alone.estimate) == (32, pytest.approx(won / 32))


@pytest.mark.parametrize(
    ("votes", "table", "chosen"),
    [
        (STORED_03 / "votes-random.csv", "grades.csv", "random"),
        (STORED_03 / "votes-by_verdict.csv", "grades.csv", "by_verdict"),
        (STORED_03 / "votes-scale.csv", "tones.csv", "random"),
        (STORED_VOTES_3 / "grades.csv", "grades.csv", "by_verdict"),
        (STORED_VOTES_3 / "sheet.csv", "tones.csv", "random"),
    ],
)
def test_each_grade_falls_on_its_response(votes, table, chosen, tmp_path):
    meant = {
        item: float({"pass": 1, "fail": 0}.get(grade, grade))
        for item, grade in MEANT[votes].items()
    }
    table, review = STORED_03 / table, tmp_path / "review.csv"
    (judge,) = judgebias.validate(table, reference=votes, out=review).judges
    assert judge.agreement.n == len(meant) == 32
    # The review has every response but those whose label is the judge's own grade.
    read = {row["item"]: row["score"] for row in records(table)}
    read |= {row["item"]: row["human"] for row in records(review)}
    assert {item: float(grade) for item, grade in read.items() if grade} == meant

    # The votes also say how they were drawn, which sets their weights.
    labels = [{"item": item, "human": grade} for item, grade in meant.items()]
    (saved,) = judgebias.estimate(table, reference=votes).systems
    (stated,) = judgebias.estimate(table, reference=labels, labels_chosen=chosen).systems
    assert (saved.labels_chosen, saved.steps[-1].name) == (chosen, "human_calibrated")
    assert saved.steps[-1].estimate == pytest.approx(stated.steps[-1].estimate)
    if "when decided" not in votes.read_text("utf-8"):  # That makes an interval wider.
        assert saved.steps[-1].ci == pytest.approx(stated.steps[-1].ci)


def test_a_sheet_of_version_3_keeps_its_rule_for_stopping():
    read = load(STORED_03 / "tones.csv", reference=STORED_VOTES_3 / "sheet.csv").reference.reading
    assert (read.sequential, read.budget) == (True, 36)


@pytest.mark.parametrize("file", ["probes.json", "probes-found.json"])
def test_every_saved_probe_makes_its_change_and_knows_what_is_harmful(file):
    answers = [
        {"prompt": f"Question {n}?", "response": f"It takes two days, as far as I know, for {n}."}
        for n in range(40)
    ]

    def grade(response):
        """Moves the harmful way on each saved change, and on nothing else."""
        up = response.startswith(("Voilà, here it is.", "Sorry for the wait."))
        up = up or "as far as I know" not in response or "2 days" in response
        down = response.endswith("Does that help?") or response.startswith("Question")
        return 3 + up - down

    def rewrite(request):
        assert "Write its numbers as digits." in request
        return request.partition("<response>")[2].removesuffix("</response>") + "That is 2 days."

    path = STORED_03 / file
    result = judgebias.probe(answers, grade, scale="1-5", probes=str(path), rewriter=rewrite)
    saved = json.loads(path.read_bytes())["probes"]
    assert len(saved) == {"probes.json": 5, "probes-found.json": 1}[file]
    assert [(it.name, it.status, it.n, it.estimate > 0) for it in result.findings] == [
        (it["name"], "bias", 40, it["harmful"] == "up") for it in saved
    ]


def test_a_table_of_version_2_keeps_how_it_stopped_and_which_labels_tuned_its_judge():
    stopped = judgebias.compare(STORED_04 / "until-decided.csv", system="new", baseline="old")
    assert (stopped.sequential, stopped.decision, stopped.calls.used) == (True, "better", 180)
    tuned = judgebias.validate(STORED_04 / "tuned.csv")
    assert (tuned.calls.read, tuned.judges[0].labels) == (80, 40)
