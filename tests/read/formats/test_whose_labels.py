"""A judge is never checked against itself, a model's prediction or a draft."""

import pandas as pd
import pytest

from judgebias import InputError
from judgebias.model.text import Option
from judgebias.model.unsure import Unsure
from judgebias.workflow.loading import load
from tests.read.formats import samples
from tests.read.formats.samples import write

JUDGE_SAYS = ["pass"] * 9 + ["fail"] * 3
PEOPLE_SAY = ["pass"] * 6 + ["fail"] * 6
TEXTS = [{"item": f"q{n}", "response": f"Answer {n}"} for n in range(12)]
JUDGED = pd.DataFrame(TEXTS).assign(score=JUDGE_SAYS)
AS_READ = [1] * 6 + [0] * 6


def flat(**columns):
    own = {"annotation_id": range(1, 13), "annotator": 1, "lead_time": 2.5}
    return pd.DataFrame(TEXTS).assign(**own | columns)


def read(reference, judged=JUDGED, **reading):
    table = load(judged, reference=reference, **reading).reference
    return table.call.value.tolist(), [doubt.code for doubt in table.reading.doubts]


@pytest.mark.parametrize(
    ("columns", "doubts"),
    [
        ({"fine": PEOPLE_SAY}, []),
        ({"score": PEOPLE_SAY}, []),
        ({"fine": PEOPLE_SAY, "score": JUDGE_SAYS}, ["guess"]),
        ({"score": PEOPLE_SAY, "earlier": JUDGE_SAYS}, ["guess"]),
        ({"fine": PEOPLE_SAY, "topic": "maths"}, ["guess"]),
        ({"fine": PEOPLE_SAY, "lead_time": None}, ["labels"]),
    ],
)
def test_a_flat_exports_labels_are_told_by_their_values(columns, doubts):
    assert read(flat(**columns)) == (AS_READ, doubts)


def test_a_column_that_is_filled_where_nobody_answered_was_uploaded():
    waiting = pd.DataFrame([{"id": 13, "item": "q12", "response": "Answer 12", "score": "pass"}])
    assert read(pd.concat([flat(fine=PEOPLE_SAY, score=JUDGE_SAYS), waiting])) == (AS_READ, [])


def test_the_judges_column_is_not_taken_for_want_of_a_readable_one():
    with pytest.raises(InputError, match="'fine', 'score'"):
        read(flat(fine=["Great", "Poor"] * 6, score=JUDGE_SAYS))


def test_of_two_columns_that_are_not_the_judges_the_user_names_one():
    with pytest.raises(Unsure) as asked:
        read(flat(fine=PEOPLE_SAY, kind=["yes", "no"] * 6, score=JUDGE_SAYS))
    named = [(Option("column", {"human": name}),) for name in ("fine", "kind")]
    assert [choice.options for choice in asked.value.choices] == named
    export = flat(fine=PEOPLE_SAY, kind=["yes", "no"] * 6, score=JUDGE_SAYS)
    assert read(export, ignore="kind")[0] == AS_READ


def test_an_uploaded_verdict_on_pairs():
    pairs = pd.DataFrame(TEXTS).rename(columns={"response": "response_a"}).assign(response_b="No.")
    judged = pairs.assign(verdict=["a"] * 9 + ["b"] * 3)
    export = judged.assign(better=["A"] * 6 + ["B"] * 6, annotation_id=1, annotator=1, lead_time=1)
    assert read(export, judged) == (AS_READ, ["guess"])


def test_a_plain_sheet_that_still_holds_the_judges_column():
    assert "labels" in read(JUDGED.assign(fine=PEOPLE_SAY))[1]
    assert "labels" in read(JUDGED.assign(fine=PEOPLE_SAY).rename(columns=str.upper))[1]
    assert read(JUDGED.assign(human=PEOPLE_SAY)) == (AS_READ, [])


def test_annotations_that_were_made_from_predictions(tmp_path):
    tasks = [samples.label_studio(row, {"fine": {"choices": ["pass"]}}) for row in TEXTS[:3]]
    tasks[0]["annotations"][0] |= {"parent_prediction": 4, "lead_time": None}
    tasks[1]["annotations"][0] |= {"parent_prediction": 5, "lead_time": 8.5}
    assert read(write(tmp_path / "export.json", tasks)) == ([1, 1], [])


def test_a_completed_record_with_one_answer_more_than_the_others():
    records = [samples.argilla({"id": "q0"} | row, fine="pass") for row in TEXTS[:2]]
    records[0]["responses"]["fine"].append({"value": "fail", "user_id": "9c"})
    assert read(records)[1] == ["labels"]
    assert read(records, ignore="status", judged=JUDGED.assign(status="ok"))[1] == []
