"""Files that the tools' own SDKs wrote. written/README.md says what they hold."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from judgebias import InputError, estimate, validate
from judgebias.table.verdict_table import NO_ANSWER
from judgebias.workflow.loading import load
from tests.read.formats.samples import write

WRITTEN = Path(__file__).with_name("written")
JUDGED = WRITTEN / "judged.csv"
PAGES = [WRITTEN / f"langfuse_page{number}.json" for number in (1, 2)]


def content(name):
    return json.loads((WRITTEN / name).read_text())


def doubts(source, **reading):
    return {doubt.code for one in load(source, **reading).inputs for doubt in one.doubts}


def agreement(source, **reading):
    result = validate(source, **reading).to_dict()
    [judge] = result["judges"]
    return judge["agreement"]["estimate"], judge["agreement"]["n"]


@pytest.mark.parametrize(
    ("name", "scores", "failures", "open"),
    [
        ("azure.json", [5, 5, 5, 2], {"judge error": 1}, set()),
        ("azure_conversations.json", [3.5, 3.5, 5], {"judge error": 1}, set()),
        ("braintrust.json", [1, 1, 1, 0], {"judge error": 1, NO_ANSWER: 1}, {"unused_column"}),
        ("langsmith.csv", [1, 1, 1, 0], {"no score": 1}, {"guess", "incomplete"}),
        ("lm_eval", [1, 1, 1, 0, 0, 0], {}, set()),
        ("mlflow.csv", [1, 1, 1, 0], {"no score": 1}, {"guess", "incomplete"}),
        ("phoenix.json", [1, 1, 1, 0], {"judge error": 1}, set()),
        ("promptfoo.json", [1, 1, 1, 0.25, 0.25, 0.25], {}, set()),
        ("promptfoo_filtered.json", [1, 1, 1, 1], {}, set()),
        ("promptfoo_interrupted.json", [1, 1, 1, 0.25, 0.25], {}, {"incomplete"}),
        ("ragas.csv", [1, 1, 1, 0], {"no score": 1}, {"guess"}),
    ],
)
def test_scores_failures_and_doubts(name, scores, failures, open):
    table = load(WRITTEN / name).single()
    assert pd.Series(table.call.value).dropna().tolist() == scores
    assert table.call.failures() == failures
    assert len(table.a.system.counts()) == 1
    assert doubts(WRITTEN / name) == open


def test_promptfoos_weighted_metric_and_its_passes_are_its_own():
    own = content("promptfoo.json")["results"]["prompts"][0]["metrics"]
    scores = load(WRITTEN / "promptfoo.json").single().call.value
    assert scores.mean() == own["namedScores"]["quality"] / own["namedScoreWeights"]["quality"]
    passes = load(WRITTEN / "promptfoo.json", column={"score": "own_result"}).single().call.value
    assert passes.sum() == own["testPassCount"]


def test_azures_passes_are_offered():
    assert "Azure itself passes 3 of 4" in load(WRITTEN / "azure.json").warnings[0]
    table = load(WRITTEN / "azure.json", column={"score": "own_result"}).single()
    assert table.call.value[:4].tolist() == [1, 1, 1, 0]


def test_a_braintrust_crash_counts_against_the_named_system():
    gate = estimate(WRITTEN / "braintrust.json", ignore="tone", trust_judge=True, require=0.2).gate
    assert (gate.passed, gate.doubts) == (False, ("failures",))


def test_lm_evals_samples_are_held_against_its_count(tmp_path):
    shutil.copytree(WRITTEN / "lm_eval", tmp_path, dirs_exist_ok=True)
    [path] = tmp_path.glob("samples_*")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:3]))
    assert doubts(path) == {"incomplete"}


@pytest.mark.parametrize(
    "name",
    [
        "argilla.json",
        "argilla_flat.json",
        "argilla_hub.csv",
        "label_studio.csv",
        "label_studio_min.json",
    ],
)
def test_only_what_people_submitted_is_a_label(name):
    assert agreement(JUDGED, reference=WRITTEN / name) == (0.75, 4)


@pytest.mark.parametrize("source", [PAGES, WRITTEN / "langfuse.csv"])
def test_langfuses_labels_on_traces_meet_scores_on_observations(source):
    assert agreement(source) == (0.75, 4)
    assert doubts(source) == set()


def test_langfuses_first_page_is_not_the_whole(tmp_path):
    assert doubts(PAGES[0]) == {"incomplete"}
    other = content("langfuse_page2.json")
    other["data"] = [score | {"name": "tone"} for score in other["data"]]
    assert "incomplete" in doubts([PAGES[0], write(tmp_path / "other.json", other)])


def test_langfuses_table_in_other_letter_case(tmp_path):
    frame = pd.read_csv(WRITTEN / "langfuse.csv")
    frame = frame.assign(source=frame.source.str.title(), data_type=frame.data_type.str.lower())
    assert agreement(frame.rename(columns=str.upper)) == (0.75, 4)


def test_langfuses_scores_without_their_subject():
    with pytest.raises(InputError, match="fields=subject"):
        load(WRITTEN / "langfuse_core.json")
