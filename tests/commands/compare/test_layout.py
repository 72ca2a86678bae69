import re
from dataclasses import replace

import judgebias
from judgebias.commands.compare.result import LeftOut
from judgebias.report.document import Chart
from tests.report import records
from tests.report.reading import layout_of, line, sections, shown


def test_a_comparison_marks_what_decides_and_what_is_extrapolated():
    result = records.comparison()
    assert line(result, "Both orders  ").endswith("decides")
    assert line(result, "At equal style  ").endswith("extrapolated -10.0")
    for fact in ("1,405", "330", "1.4 independent", "Label 200 pairs."):
        assert fact in shown(result)


def test_a_plan_gives_pairs_and_labels():
    assert line(records.plan(), "55.0%").startswith("55.0% 1,783 80 3,566 610 783")


def test_clearing_a_lower_bar_is_never_called_better():
    part = replace(records.comparison().judges[0], decision="better")
    lower = replace(part, decision="worse")
    result = judgebias.CompareResult._of(
        records.comparison(threshold=0.45, decision="better", judges=(part,), slices=(lower,))
    )
    page = result.to_html()
    for text in (shown(result), result.to_markdown(), page):
        assert "above 45%" in text
        assert "below 45%" in text
        assert not re.search(r"[>| ](better|worse)(<| \|| By| Length)", text)
    assert "Dotted" in shown(result)
    assert "Dotted" not in result.to_markdown()
    assert "45% required" in page
    assert re.search("<em [^>]*>even</em>", page)
    assert re.search("│·*:", line(result, "One order"))
    assert ":" not in line(records.comparison(), "One order")


def test_steps_left_out_stand_apart_from_warnings_under_plain_titles():
    missing = LeftOut(("human_calibrated",), "there are no labels.", warning="No human_calibrated.")
    result = judgebias.CompareResult._of(
        records.comparison(left_out=(missing,), warnings=(missing.warning,))
    )
    assert result.to_dict()["warnings"] == [missing.warning]
    assert "Steps left out - By human labels: There are no labels." in shown(result)
    assert "There are no labels." in result.to_html()
    for text in (shown(result), result.to_html()):
        assert not re.search("human_calibrated|Warnings|Take care", text)


def test_every_slice_shows_the_same_step(data):
    result = judgebias.compare(
        data / "vicuna80" / "verdicts.parquet",
        system="gpt4",
        baseline="claude",
        by="category",
        require=0.6,
    )
    (chart,) = (chart for chart in layout_of(result).charts() if chart.name == "slices")
    rates = [{step.name: step.estimate for step in part.steps} for part in result.slices]
    assert len({tuple(own) for own in rates}) > 1
    assert [one.marks[0].at for one in chart.lines] == [own["both_orders"] for own in rates]


def test_scores_are_shown_as_scores_and_without_orders(data):
    result = judgebias.compare(data / "hanna" / "scores.csv", system="GPT-2", baseline="Fusion")
    assert line(result, "GPT-2   ").startswith("GPT-2 2.36")
    assert "+0.42" in shown(result)
    for text in (str(result), result.to_markdown(), result.to_html()):
        assert "Both orders" not in text
    assert "both_orders" in {step["name"] for step in result.to_dict()["steps"]}


def test_what_people_decide_is_not_shown_as_one_judges_decision(data):
    verdicts = data / "vicuna80" / "verdicts.parquet"
    result = judgebias.compare(verdicts, system="gpt4", baseline="claude", require=0.6)
    assert {part.decision for part in result.judges} == {"better"}
    (chart,) = (one for one in sections(result)["By judge"] if isinstance(one, Chart))
    assert [one.status for one in chart.lines] == [""] * 5
