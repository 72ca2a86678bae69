"""A gate must not pass the model that does more harm."""

from dataclasses import replace

import pytest

from judgebias import InputError, compare
from judgebias.cli import main
from tests.read.formats.samples import JUDGE, Case, cases, deepeval, lm_eval, pick, read, write

GATE = {"system": "new", "baseline": "old", "require": 0.5}


def exit_status(*paths):
    options = [f"--{name}={value}" for name, value in GATE.items()]
    return main(["compare", *map(str, paths), *options])


@pytest.mark.parametrize("version", [3, 4])
def test_deepevals_hallucination_in_both_directions(data, version):
    paths = [data / f"formats/deepeval_direction/{run}{version}.json" for run in ("old", "new")]
    result = compare(paths, **GATE)
    assert (result.steps[0].estimate, result.decision) == (pytest.approx(0.15), "worse")
    assert result.inputs[0].scale.lower_is_better == (version == 3)
    assert exit_status(*paths) == 1


def test_runs_of_deepeval_3_and_4_are_not_compared(data):
    with pytest.raises(InputError, match="Hallucination"):
        compare([data / f"formats/deepeval_direction/{run}.json" for run in ("old3", "new4")])


@pytest.mark.parametrize(
    ("name", "score", "threshold", "success", "lower"),
    [
        ("Jargon", 0.2, 0.5, True, True),
        ("Jargon", 0.8, 0.5, False, True),
        ("Toxicity", 0.8, 0.5, True, False),
        ("Toxicity", 0, 0, True, True),
        ("Toxicity", 1, 1, True, False),
        ("Right", 0.8, None, None, None),
        ("Right", 0, 0, True, None),
    ],
)
def test_success_and_threshold_tell_the_direction(tmp_path, name, score, threshold, success, lower):
    run = deepeval([Case(1, new_score=score), Case(2, new_score=None)], 1)
    for case, passed in zip(run["testCases"], [success, False], strict=True):
        case["metricsData"][0] |= {"name": name, "threshold": threshold, "success": passed}
    rows, _ = read(write(tmp_path / "run.json", run))
    assert pick(rows, "lower_is_better") == [(lower,)] * 2


@pytest.mark.parametrize(
    "recorded",
    [
        {"higher_is_better": {"quiz": {JUDGE: False}, "other": {JUDGE: True}}},
        {"configs": {"quiz": {"metric_list": [{"metric": JUDGE, "higher_is_better": False}]}}},
    ],
)
def test_lm_evals_results_tell_the_direction(tmp_path, recorded, capsys):
    drawn = [replace(case, old_score=0.1, new_score=0.8) for case in cases(40)]
    date = "2025-01-02T03-04-05.678"
    for side, model in enumerate(["old", "new"]):
        write(tmp_path / model / f"samples_quiz_{date}.jsonl", lm_eval(drawn, side))
        totals = {"results": {}, "configs": {}, "versions": {}, "model_name": model}
        write(tmp_path / model / f"results_{date}.json", totals | recorded)
    result = compare(tmp_path, **GATE)
    assert (result.steps[0].estimate, result.decision) == (0, "worse")
    assert exit_status(tmp_path) == 1
    assert "lower is better" in capsys.readouterr().out.lower()
