import json

import pytest

from tests.read.tables import read, refusal

ONE_METRIC = {"model": ["old", "new"], "accuracy": [1.2, 1.4]}
MEANS = ONE_METRIC | {"fluency": [2.067, 2.6]}
COUNTED = {"model": ["bot", "bot"], "sample_n": [150, 50], "mean_precision": [0.257, 0.628]}


@pytest.mark.parametrize(
    "rows",
    [
        MEANS,
        COUNTED,
        {"system": ["old", "new"], "score": [71, 87]},
        {"system": ["old", "new"] * 2, "metric": [*"aabb"], "score": [0.7, 0.8, 0.6, 0.9]},
        {"topic": ["law", "tax"], "n": [120, 80], "score": [0.7, 0.8]},
        {"num_examples": [500], "avg_score": [3.9]},
    ],
)
def test_totals_are_refused(rows):
    assert "a row for each judged response" in refusal(rows)


@pytest.mark.parametrize(
    "rows",
    [
        ONE_METRIC | {"item": [1, 1]},
        ONE_METRIC | {"response": ["Yes.", "No."]},
        {"system": ["old", "new"], "score": [3, 4]},
        {"system": ["old", "new"] * 2, "score": [0.7, 0.8, 0.6, 0.9]},
        {"avg_score": [3.5, 4.5], "n": [2, 2], "num_tokens": [300, 400]},
        {"score": [0.5, 0.25] * 10, "n": [20] * 20},
        {"score": [85, 70], "total": [100, 100]},
        {"score": [0.5]},
    ],
)
def test_a_few_judged_responses_are_read(rows):
    assert len(read(rows)) == len(next(iter(rows.values())))


def test_a_summary_in_a_folder_adds_no_scores(tmp_path):
    (tmp_path / "rows.csv").write_text("item,system,score\n1,old,3\n1,new,4\n2,old,2\n2,new,5\n")
    summary = [{"system": "old", "score": 2.5}, {"system": "new", "score": 4.5}]
    (tmp_path / "summary.json").write_text(json.dumps(summary))
    assert len(read(tmp_path)) == 4
