import pickle

import pytest

import judgebias
from judgebias.commands.demo.simulation.experiment import NEW, OLD, experiment
from tests.report import records


@pytest.fixture(scope="module")
def verdicts():
    return experiment().verdicts


@pytest.fixture(scope="module")
def audit(verdicts):
    return judgebias.audit(verdicts)


@pytest.mark.parametrize(
    ("record", "kind"),
    [
        (records.audit(), judgebias.AuditResult),
        (records.comparison(), judgebias.CompareResult),
        (records.ranking(), judgebias.RankResult),
        (records.plan(), judgebias.PlanResult),
    ],
)
def test_a_result_is_its_record_and_prints_itself(record, kind):
    result = kind._of(record)
    assert type(result) is kind
    assert result.to_dict() == record.to_dict()
    assert repr(result) == str(result)
    assert str(result).startswith(record.headline)
    assert record.headline in result.to_markdown()
    assert record.headline in result._repr_html_()


def test_a_result_can_be_pickled(audit):
    assert pickle.loads(pickle.dumps(audit)).to_dict() == audit.to_dict()


def test_examples_can_be_left_out(audit):
    assert "The first answer" in audit.to_html()
    assert "The first answer" not in audit.to_html(examples=False)


@pytest.mark.parametrize(
    "names", [(), ("position",), ("length,position",), (["length", "position"],)]
)
def test_require_raises_on_a_bias(audit, names):
    with pytest.raises(AssertionError, match="position"):
        audit.require(*names)


def test_require_passes_without_one_and_raises_where_nothing_was_measured(audit):
    fair = [{"item": n, "verdict": "ab"[n % 2], "verdict_swapped": "ab"[n % 2]} for n in range(400)]
    assert judgebias.audit(fair).require("position") is None
    with pytest.raises(AssertionError):
        audit.require("self_preference")
    with pytest.raises(judgebias.InputError, match="postion"):
        audit.require("postion")


def test_require_of_a_comparison_takes_any_rate(verdicts):
    result = judgebias.compare(verdicts, system=NEW, baseline=OLD)
    assert result.require(0.3) is None
    with pytest.raises(AssertionError, match="90%"):
        result.require(0.9)


def test_html_never_overwrites_the_input(tmp_path):
    table = tmp_path / "v.csv"
    table.write_text("verdict\na\nb\n")
    with pytest.raises(judgebias.InputError, match="overwrite"):
        judgebias.audit(table, html=table)
    assert table.read_text() == "verdict\na\nb\n"
