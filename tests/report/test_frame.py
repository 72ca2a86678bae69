from dataclasses import replace

from tests.report import records
from tests.report.reading import shown


def test_a_harness_file_is_not_said_to_have_our_columns():
    audit = records.audit()
    inputs = tuple(replace(read, format="fastchat") for read in audit.inputs)
    text = shown(replace(audit, inputs=inputs))
    assert "fastchat format" in text
    assert "as verdict" not in text
