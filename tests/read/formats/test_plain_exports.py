"""Tools whose exports need no reader of their own, in the columns that their sources write."""

import pandas as pd
import pytest

from judgebias.workflow.loading import load
from tests.read.formats.samples import write

ASKED = [f"Why is the sky {colour}?" for colour in ("blue", "red", "grey", "black")]
SAID = ["Light is scattered.", "It is evening.", "There are clouds.", "The sun has set."]
SCORES = [1, 0.25, None, 0.5]
WHY = ["It matches the context.", "It leaves out the cause.", None, "It is half right."]
SECONDS = [1.52, 0.71, 2.03, 0.94]

EXPORTS = {
    "ragas": {
        "user_input": ASKED,
        "retrieved_contexts": [["The sky has many colours."]] * 4,
        "response": SAID,
        "reference": SAID[::-1],
        "factual_correctness(mode=f1)": SCORES,
    },
    "mlflow 2": {
        "inputs": ASKED,
        "outputs": SAID,
        "latency": SECONDS,
        "token_count": [4, 3, 3, 4],
        "answer_correctness/v1/score": SCORES,
        "answer_correctness/v1/justification": WHY,
    },
    "mlflow 3": {
        "trace_id": [f"tr-{number}" for number in range(4)],
        "correctness/value": SCORES,
        "correctness/rationale": WHY,
        "correctness/error_message": [None, None, "The judge is down.", None],
        "state": ["OK"] * 4,
        "request_time": [1_750_000_000_000 + number for number in range(4)],
        "execution_duration": [152, 71, 203, 94],
        "request": [{"question": asked} for asked in ASKED],
        "response": SAID,
    },
    "langsmith": {
        "inputs.question": ASKED,
        "outputs.answer": SAID,
        "error": [None] * 4,
        "reference.answer": SAID[::-1],
        "feedback.correctness": SCORES,
        "execution_time": SECONDS,
        "example_id": [f"example-{number}" for number in range(4)],
        "id": [f"run-{number}" for number in range(4)],
    },
    "deepeval": {
        "input": ASKED,
        "actual_output": SAID,
        "expected_output": SAID[::-1],
        "Faithfulness_score": SCORES,
        "Faithfulness_threshold": [0.5] * 4,
        "Faithfulness_success": [True, False, False, True],
        "Faithfulness_reason": WHY,
    },
}


def assert_is_read(source):
    table = load(source).single()
    assert table.call.value.tolist() == pytest.approx([1, 0.25, float("nan"), 0.5], nan_ok=True)
    assert table.a.features["length"].tolist() == list(map(len, SAID))
    assert table.reading.columns.keys() >= {"prompt", "response"}


@pytest.mark.parametrize("tool", EXPORTS)
def test_as_a_frame_and_as_csv(tool, tmp_path):
    frame = pd.DataFrame(EXPORTS[tool])
    frame.to_csv(tmp_path / "results.csv")
    assert_is_read(frame)
    assert_is_read(tmp_path / "results.csv")


def test_mlflows_logged_table(tmp_path):
    columns = EXPORTS["mlflow 2"]
    table = {"columns": list(columns), "data": list(zip(*columns.values(), strict=True))}
    assert_is_read(write(tmp_path / "eval_results_table.json", table))


def test_langsmiths_item_is_the_example_and_not_the_run():
    assert load(pd.DataFrame(EXPORTS["langsmith"])).single().reading.columns["item"] == "example_id"


def test_a_table_of_deepevals_scores_keeps_their_direction():
    flipped = EXPORTS["deepeval"] | {"Faithfulness_success": [False, True, False, True]}
    assert load(pd.DataFrame(flipped)).single().reading.scale.lower_is_better


def test_rows_under_a_key_that_the_user_names_beside_their_columns(tmp_path):
    rows = [{"question": asked, "llm_fluency": 3} for asked in ASKED]
    path = write(tmp_path / "results.json", {"totals": {"mean": 3}, "samples": rows})
    table = load(path, rows_in="samples", column={"score": "llm_fluency"}).single()
    assert table.call.value.tolist() == [3] * 4
