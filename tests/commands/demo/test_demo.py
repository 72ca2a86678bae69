import contextlib
import html
import io
import re

import pytest

import judgebias
from judgebias.cli import main
from judgebias.commands.demo.simulation import releases, traffic
from judgebias.commands.demo.simulation.grader import grading


def demo(folder):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(["demo", "--out", str(folder)]) == 0
    return out.getvalue()


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "new" / "folder"
    return folder, demo(folder)


def test_it_says_that_it_is_simulated_and_sets_the_correction_beside_the_truth(done):
    folder, text = done
    assert "simulated" in text.splitlines()[0]
    assert str(folder / "report.html") in text
    assert text.splitlines()[-1].startswith("Next, ")
    assert text.count("Next") == 1
    ending = text[text.index("the judge said") :]
    raw, corrected, _, _, truth = map(float, re.findall(r"([\d.]+)%", ending)[:5])
    assert truth == 54
    assert abs(corrected - truth) < 6 < 12 < raw - truth


def test_its_report_shows_the_command_that_makes_it(done):
    folder, text = done
    [command] = re.findall(r"(?m)^\$ (judgebias compare .*)", text)
    page = re.sub("<[^>]*>", "", (folder / "report.html").read_text("utf-8"))
    assert command in html.unescape(page)


def test_the_audit_finds_what_was_planted_and_nothing_else(done):
    folder, _ = done
    audit = judgebias.audit(folder / "verdicts.csv", reference=folder / "labels.csv")
    flagged = {one.name.removesuffix("_excess") for one in audit.findings if one.status == "bias"}
    assert {"position", "length"} <= flagged <= {"position", "length", "headers", "lists", "bold"}


def test_its_judge_and_pairs_give_its_verdicts_again(done):
    folder, _ = done
    again = judgebias.run(folder / "pairs.csv", judge=f"{folder / 'judge.py'}:judge", cache=None)
    rates = [
        judgebias.compare(source, system="new prompt", baseline="old prompt").steps[0].estimate
        for source in (again.rows, folder / "verdicts.csv")
    ]
    assert rates[0] == pytest.approx(rates[1])


def test_a_second_run_keeps_a_changed_file_and_says_so(tmp_path):
    demo(tmp_path)
    before = {path.name for path in tmp_path.iterdir()}
    (tmp_path / "judge.py").write_text("# mine")
    assert "judge.py.kept-1" in demo(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == before | {"judge.py.kept-1"}
    assert (tmp_path / "judge.py.kept-1").read_text() == "# mine"


def test_out_cannot_be_a_file(tmp_path, capsys):
    (tmp_path / "taken").touch()
    assert main(["demo", "--out", str(tmp_path / "taken")]) == 2
    assert "Name another folder" in capsys.readouterr().err


def test_its_report_says_that_it_is_simulated(done):
    assert "simulation" in (done[0] / "report.html").read_text("utf-8")


def test_its_graders_pass_rate_is_corrected_to_the_planted_one(done):
    judged, people = judgebias.estimate(done[0] / "grades.csv").systems[0].steps
    assert people.ci[0] < grading().truth < people.ci[1] < judged.ci[0]


def test_its_releases_hold_one_regression_and_the_latest_passes_by_its_labels(done):
    result = judgebias.trend(done[0] / "releases", over="release", fail_on="drop")
    moved = [(one.period, one.metric, one.status) for one in result.periods if one.summary]
    assert moved == [(f"v{releases.REGRESSION}", releases.CRITERION, "drop")]
    assert result.gate.passed


def test_its_traces_hold_a_lenient_judge_and_a_fall_that_the_judge_misses(done):
    result = judgebias.trend(done[0] / "traces", over="timestamp", every="week")
    moved = {at: one for at, one in enumerate(result.periods) if one.summary}
    assert list(moved) == [traffic.LENIENT_WEEK, traffic.FALLING_WEEK]
    assert moved[traffic.LENIENT_WEEK].summary.startswith("The judge turned more lenient")
    assert "judge missed" in result.headline
    assert [one.labels for one in result.periods if one.open] == [60]
    assert not result.warnings
