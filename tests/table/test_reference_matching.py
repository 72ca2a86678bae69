import pytest

import judgebias
from judgebias import InputError
from judgebias.model.results import Exit
from judgebias.workflow.loading import load


def pair(item, a="old", b="new", **more):
    return {"item": item, "system_a": a, "system_b": b, **more}


JUDGED = [pair(i, prompt=f"Q{i}?", verdict="b", judge="m") for i in range(60)]
TWO_ROWS = JUDGED + [pair(i, "new", "old", verdict="a", judge="m") for i in range(60)]


def outcome(rows, **options):
    return judgebias.compare(rows, system="new", baseline="old", require=0.5, **options)


def test_labels_in_another_letter_case_fail_the_gate():
    labels = [pair(i, "Old", "NEW", human="a") for i in range(60)]
    assert outcome(JUDGED, reference=labels).gate.exit == Exit.FAILED
    people = [pair(i, "Old", "NEW", verdict="a", judge="human") for i in range(60)]
    assert outcome(JUDGED + people).gate.exit == Exit.FAILED


def test_case_is_not_guessed_between_two_systems():
    rows = [pair(1, "gpt", "GPT", verdict="a")]
    assert load(rows, reference=[pair(1, "GPT", "gpt", human="a")]).reference.a.system[0] == "GPT"
    with pytest.raises(InputError, match="not judged: Gpt"):
        load(rows, reference=[pair(1, "Gpt", "gpt", human="a")])


def test_labels_on_unknown_systems_are_reported():
    people = [pair(i, "olde" if i < 5 else "old", verdict="a", judge="human") for i in range(60)]
    for result in (outcome(JUDGED, reference=people), outcome(JUDGED + people)):
        assert any("5 of 60 labels" in text and "'olde'" in text for text in result.warnings)


def test_labels_on_other_systems_alone_are_reported():
    rows = [*JUDGED, pair(1, "old", "third", verdict="a", judge="m")]
    result = outcome(rows, reference=[pair(1, "old", "third", human="a")])
    assert any("is on these systems" in text for text in result.warnings)


@pytest.mark.parametrize(
    ("rows", "label", "why"),
    [
        (JUDGED, {"item": 99}, "no item in common"),
        ([row | {"human": "a"} for row in JUDGED], {"item": 99}, "no item in common"),
        (JUDGED, pair(1, "x", "y"), "not judged: x and y"),
        (JUDGED, {"prompt": "Q1?"}, "column={'item': 'prompt'}"),
        (TWO_ROWS, {"item": 1}, "both orders"),
    ],
)
def test_a_reference_that_matches_nothing_is_refused(rows, label, why):
    with pytest.raises(InputError, match=why):
        load(rows, reference=[label | {"human": "a"}])


def test_labels_match_by_prompt_as_advised():
    labels = [{"prompt": f"Q{i}?", "human": "a"} for i in range(40)]
    assert judgebias.audit(JUDGED, reference=labels, column="item=prompt").reference_labels == 40


def test_labels_may_name_the_winner():
    labels = [{"item": i, "human": "Old" if i else "tie"} for i in range(60)]
    for rows in (JUDGED, TWO_ROWS):
        assert outcome(rows, reference=labels).gate.exit == Exit.FAILED
    with pytest.raises(InputError, match="add the columns system_a and system_b"):
        load(JUDGED, reference=[*labels, {"item": 1, "human": "a"}])


def test_named_labels_on_a_table_without_names():
    rows = [{"item": i, "verdict": "b"} for i in range(60)]
    labels = [pair(i, human="a") for i in range(60)]
    result = judgebias.compare(rows, system="b", baseline="a", reference=labels, require=0.5)
    assert result.gate.exit == Exit.FAILED
    with pytest.raises(InputError, match="change sides"):
        load(rows, reference=[*labels, pair(1, "new", "old", human="b")])


def test_a_mapped_column_need_only_be_in_one_source():
    labels = [{"item": 1, "My pick": "a"}]
    loaded = load(JUDGED, reference=labels, column={"human": "My pick"})
    assert loaded.reference.call.value.tolist() == [1]
    assert not loaded.command("label").options
    with pytest.raises(InputError, match="no column 'Pick'"):
        load(JUDGED, reference=labels, column={"human": "Pick"})
