"""Exports of LLM Comparator, Azure AI Evaluation, Phoenix, Langfuse, Label Studio and Argilla."""

import json

import pandas as pd
import pytest

from judgebias import InputError
from judgebias.model.text import Blank, Option
from judgebias.table.verdict_table import Order
from judgebias.workflow.loading import load
from tests.read.formats import samples
from tests.read.formats.samples import JUDGE, Case, options, pick, read, write

TWO = [Case(1), Case(2, new_score=None)]


def test_llm_comparators_repeats_and_flipped_ratings(tmp_path):
    export = samples.llm_comparator([Case()])
    export["examples"][0]["individual_rater_scores"] = [
        {"is_flipped": flipped, "score": score}
        for flipped, score in [(False, 1.5), (False, 0), (True, -0.75)]
    ]
    table = load(write(tmp_path / "results.json", export)).single()
    assert table.call.value.tolist() == [1, 0.5]
    assert (table.swapped.value[0], table.swapped.made().tolist()) == (0.25, [True, False])


def test_llm_comparators_mean_scores_are_pairs_of_merged_orders(data):
    table = load(data / "layouts/signed_pair_score.json").single()
    longer = table.a.features["length"] > table.b.features["length"]
    assert (len(table), set(table.order)) == (6, {Order.POOLED})
    assert ((table.call.value > 0.5) == longer).all()


def test_azures_metrics_and_their_directions(tmp_path):
    outputs = {
        "safety.violence": "Low", "safety.violence_score": 2, "safety.sexual_score": 0,
        "attack.xpia_label": False,
        "jargon.jargon": 1, "jargon.jargon_threshold": 3, "jargon.jargon_result": "pass",
        "tone.tone": 1, "tone.tone_threshold": 3, "tone.tone_result": "fail",
        "pro.groundedness_pro_score": 1, "pro.groundedness_pro_threshold": 5,
        "pro.groundedness_pro_result": "pass",
        "grader.score": 0.5, "grader.passed": True, "grader.grader_result": "pass",
        "tools.tools": None, "tools.tools_result": "not_applicable",
        "summary.summary": "Words.",
    }  # fmt: skip
    row = {"inputs.query": "Why?"} | {f"outputs.{key}": value for key, value in outputs.items()}
    rows, converted = read(write(tmp_path / "results.json", {"rows": [row]}))
    assert pick(rows, "metric", "score", "lower_is_better") == [
        ("safety.violence", 2, True),
        ("safety.sexual", 0, True),
        ("attack", 0, True),
        ("jargon", 1, True),
        ("tone", 1, False),
        ("pro", 1, False),
        ("grader", 0.5, None),
    ]
    assert len(converted.warnings) == 3


def test_azures_two_metrics(data):
    tables = load(data / "layouts/azure_rows.json").tables
    scores = {table.reading.metric: table.call.value.tolist() for table in tables}
    assert scores == {"fluency": [4, 4, 4], "relevance": [3, 4, 5]}


def test_an_export_as_a_spreadsheet_saves_it(tmp_path):
    total = {"inputs.query": "Total", "outputs.relevance.relevance": 0.5}
    frame = pd.DataFrame([*samples.azure(TWO, 0)["rows"], total])
    frame.to_csv(tmp_path / "results.csv", sep=";", decimal=",")
    assert load(tmp_path / "results.csv").single().call.value.tolist() == [0.25, 0.25]


def test_an_export_is_a_plain_table_to_a_user_who_names_its_score():
    frame = pd.DataFrame(samples.azure(TWO, 0)["rows"])
    assert load(frame).single().reading.format == "azure"
    assert load(frame, column={"score": "line_number"}).single().call.value.tolist() == [1, 2]


def test_phoenixs_frame_keeps_its_direction_and_the_users_columns():
    frame = pd.DataFrame(samples.phoenix(TWO, 1, "minimize")).assign(human=[0.5, 0.25])
    table = load(frame).single()
    assert table.reading.scale.lower_is_better
    assert (table.judge.names, table.a.system.names) == ((JUDGE,), ("new",))
    assert (table.call.value[0], table.call.failures()) == (-0.75, {"judge error": 1})
    assert table.human.tolist() == [-0.5, -0.25]


@pytest.mark.parametrize("name", ["scores.csv", "blob.jsonl", "page.json"])
def test_langfuses_annotations_are_the_reference(tmp_path, name):
    word = {"name": "tone", "dataType": "CATEGORICAL", "stringValue": "pass"}
    scores = [
        samples.langfuse("t1", 0.5),
        samples.langfuse("t2", 0),
        samples.langfuse("t2", 0, **word),
    ]
    scores += [
        samples.langfuse("t1", 1, "ANNOTATION"),
        samples.langfuse("t1", 0, name="note", dataType="TEXT"),
    ]
    pd.DataFrame(scores).to_csv(tmp_path / "scores.csv", index=False)
    snake = json.dumps(scores).replace("traceId", "trace_id").replace("dataType", "data_type")
    write(tmp_path / "blob.jsonl", json.loads(snake))
    write(tmp_path / "page.json", {"data": scores, "meta": {}})
    right, tone = load(tmp_path / name).tables
    assert (right.call.value.tolist(), tone.call.value.tolist()) == ([0.5, 0, 1], [1])
    assert right.is_reference.tolist() == [False, False, True]
    assert right.item[0] == right.item[2] != right.item[1]


PAIRS = [
    {"id": item, "response_a": f"Old {item}", "response_b": f"New {item}", "verdict": "a"}
    for item in range(2)
]
SCORES = [{"id": item, "response": f"Answer {item}", "score": 5} for item in range(2)]
COMMENT = {"why": {"text": ["It is clearer."]}}


def labels(judged, reference, **reading):
    table = load(judged, reference=reference, **reading).reference
    return table.call.value.tolist(), list(table.judge.names)


def test_label_studios_pairs_by_two_people(tmp_path):
    left, right = ({"better": {"selected": side}} | COMMENT for side in ("left", "right"))
    tasks = [samples.label_studio(PAIRS[0], right, left), samples.label_studio(PAIRS[1], {}, right)]
    path = write(tmp_path / "export.json", tasks)
    assert labels(PAIRS, path) == ([0, 1, 0], ["human_1", "human_2"])
    with pytest.raises(InputError) as refusal:
        load(path)
    assert options(refusal.value.text) == [Option("reference")]


def test_of_several_questions_the_user_names_one(tmp_path):
    answers = {"stars": {"rating": 2}, "fine": {"choices": ["Pass"]}}
    path = write(tmp_path / "export.json", [samples.label_studio(SCORES[0], answers)])
    with pytest.raises(InputError) as refusal:
        labels(SCORES, path)
    assert options(refusal.value.text) == [Option("column", {"human": Blank("NAME")})]
    assert labels(SCORES, path, column={"human": "stars"})[0] == [2]
    assert labels(SCORES, path, column={"human": "fine"})[0] == [1]


def test_label_studios_flat_exports(tmp_path):
    kept = {"annotator": 3, "annotation_id": 8, "lead_time": 2.5}
    rows = [{"id": 1, "response": "Answer 1", "stars": '[{"rating":2}]'} | kept, {"id": 0}]
    pd.DataFrame(rows, dtype=object).to_csv(tmp_path / "export.csv", index=False)
    assert labels(SCORES, tmp_path / "export.csv") == ([2], ["human_3"])
    # JSON-MIN's id is the task's number, and must not be taken for the item.
    judged = [row | {"prompt": f"Why {row['id']}?"} for row in SCORES]
    task = {"id": 0, "prompt": "Why 1?", "response": "Answer 1", "stars": [{"rating": 2}]} | kept
    loaded = load(
        [{k: v for k, v in row.items() if k != "id"} for row in judged],
        reference=write(tmp_path / "min.json", [task, {"id": 1}]),
    )
    assert loaded.reference.item.tolist() == [loaded.single().item[1]]


def test_argillas_records(tmp_path):
    comment = "This one leaves out the second half of the question."
    records = [samples.argilla(row, stars=2 + row["id"], why=comment) for row in SCORES]
    for reference in write(tmp_path / "records.json", records), records:
        assert labels(SCORES, reference) == ([2, 3], ["human_7f"])


def test_argillas_flat_records_without_drafts():
    answers = {"stars.responses": [2, 4], "stars.responses.users": ["7f", "9c"]}
    answers |= {"stars.responses.status": ["submitted", "draft"], "stars.suggestion": 5}
    assert labels(SCORES, pd.DataFrame([SCORES[0] | answers])) == ([2], ["human_7f"])
