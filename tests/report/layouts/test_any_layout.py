from dataclasses import replace

from judgebias.model.results import CallCount, Exit, Gate, Result
from tests.report import records
from tests.report.reading import shown


def test_a_harness_file_is_not_said_to_have_our_columns():
    audit = records.audit()
    inputs = tuple(replace(read, format="fastchat") for read in audit.inputs)
    text = shown(replace(audit, inputs=inputs))
    assert "fastchat format" in text
    assert "as verdict" not in text


def test_any_other_result_shows_its_headline_gate_warnings_and_calls():
    result = Result(
        headline="Done.",
        calls=CallCount(read=1, used=1),
        warnings=("Mind this.",),
        gate=Gate(exit=Exit.FAILED, reason="Too low."),
    )
    assert (
        shown(result) == "Done. Gate failed. Too low. Warnings - Mind this. 1 judge call, all used."
    )
