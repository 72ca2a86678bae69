"""People's difference between two graded systems, through `label` and `compare`."""

import numpy as np
import pytest
from statsmodels.stats.weightstats import DescrStatsW

import judgebias
from calibration.labels_simulated import WORLDS, a_difference
from judgebias.model.text import written
from tests.labelled import read_csv, write_csv

SYSTEMS = {"system": "new", "baseline": "old"}


def releases(size=2000, same=0.6, seed=0):
    """Where the two differ, people pass 80% of the old answers and 70% of the new ones."""
    rng, rows = np.random.default_rng(seed), []
    for item in range(size):
        answers = {
            name: f"{'GOOD' if rng.random() < rate else 'POOR'} {item} {rng.integers(10**6):06}"
            for name, rate in (("old", 0.8), ("new", 0.7))
        }
        scores = {name: int(rng.random() < 0.5) for name in answers}
        repeats = rng.random() < same
        for name in answers:
            own = "old" if repeats else name
            rows.append({"item": item, "prompt": f"Q{item}", "system": name})
            rows[-1] |= {"response": answers[own], "score": scores[own]}
    return rows


def voted(rows, folder, sample=600, **options):
    sheet = folder / "sheet.csv"
    judgebias.label(rows, out=sheet, sample=sample, scale="pass/fail", **SYSTEMS, **options)
    votes = [
        row | {"grade": "pass" if "GOOD" in row["text"] else "fail"} for row in read_csv(sheet)
    ]
    return write_csv(sheet, votes), votes


def test_it_is_the_paired_t_interval_on_the_answers_that_differ_times_their_share(tmp_path):
    rows = releases()
    sheet, votes = voted(rows, tmp_path)
    grades = {vote["text"]: vote["grade"] == "pass" for vote in votes}
    answers = [
        (old["response"], new["response"]) for old, new in zip(rows[::2], rows[1::2], strict=True)
    ]
    gaps = [grades[new] - grades[old] for old, new in answers if old in grades]
    share = np.mean([old != new for old, new in answers])
    assert len(gaps) == 300

    result = judgebias.compare(rows, reference=sheet, max_drop=0.15, **SYSTEMS)
    found, plain = result.calibrated_difference, DescrStatsW(gaps)
    assert found.estimate == pytest.approx(share * plain.mean, abs=0.003)
    assert found.ci == pytest.approx(share * np.array(plain.tconfint_mean()), abs=0.003)
    assert result.gate.passed
    assert f'labels put "new" {-100 * found.estimate:.1f} points behind' in result.headline
    assert "labels were saved" in " ".join(str(result).split())


def test_such_votes_give_neither_system_a_rate_of_its_own(tmp_path):
    rows = releases(600)
    sheet, _ = voted(rows, tmp_path, 200)
    means = judgebias.compare(rows, reference=sheet, **SYSTEMS).means
    assert [one.human_calibrated for one in means.values()] == [None, None]
    result = judgebias.estimate(rows, reference=sheet, require=0.5)
    assert "give neither its own figure" in result.headline
    assert result.gate.exit == 3


def test_a_few_failed_calls_cost_no_more_than_their_share(tmp_path):
    rows = releases(1000)
    sheet, _ = voted(rows, tmp_path, 300)
    low = judgebias.compare(rows, reference=sheet, **SYSTEMS).calibrated_difference.ci[0]
    failed = [row | {"score": None} if n % 400 == 1 else row for n, row in enumerate(rows)]

    def passes(margin):
        return judgebias.compare(
            failed, reference=sheet, max_drop=margin - low, **SYSTEMS
        ).gate.passed

    assert (passes(0.001), passes(0.012)) == (False, True)


def test_items_that_one_system_lacks_are_no_gap_in_the_draw(tmp_path):
    rows = [row for n, row in enumerate(releases(600)) if n % 40]
    sheet, _ = voted(rows, tmp_path, 200)
    assert judgebias.compare(rows, reference=sheet, max_drop=0.3, **SYSTEMS).gate.passed


def test_labels_that_tell_equal_answers_apart_are_believed():
    rows = releases(600, same=1)
    rng = np.random.default_rng(1)
    for row in rows:
        passes = rng.random() < (0.9 if row["system"] == "old" else 0.5)
        row["human"] = int(passes) if row["item"] % 4 == 1 else None
    found = judgebias.compare(rows, **SYSTEMS).calibrated_difference
    assert found.ci[0] < -0.4 < found.ci[1] < -0.2


def test_a_gate_without_labels_names_the_one_command_that_decides_it():
    result = judgebias.compare(releases(300), max_drop=0.2, **SYSTEMS)
    assert "--system new --baseline old --serve --max-drop 0.2" in written(
        result.next_step, "shell"
    )


@pytest.mark.parametrize(("world", "labels"), [(0, 60), (1, 30)])
@pytest.mark.slow
def test_it_covers(world, labels):
    cover, _, _ = a_difference(WORLDS[world], labels, 60, np.random.default_rng(0))
    assert cover >= 0.9


@pytest.mark.parametrize("alike", [True, False])
def test_equal_answers_count_by_their_weight(tmp_path, alike):
    """The heavy items are those on which the two differ, so the share of items is far off."""
    rows, rng = releases(), np.random.default_rng(1)
    for old, new in zip(rows[::2], rows[1::2], strict=True):
        weight = rng.integers(1, 4) * (1 if old["response"] == new["response"] else 6)
        old["sample_weight"], new["sample_weight"] = weight, weight * (alike or rng.integers(1, 3))
        if old["response"] != new["response"] and rng.random() < 0.4:
            new["response"] = new["response"].replace("GOOD", "POOR")
    old, new = (
        np.average(
            ["GOOD" in x["response"] for x in own], weights=[x["sample_weight"] for x in own]
        )
        for own in (rows[::2], rows[1::2])
    )
    sheet, _ = voted(rows, tmp_path, sample=1000)
    found = judgebias.compare(rows, reference=sheet, **SYSTEMS).calibrated_difference
    assert found.estimate == pytest.approx(new - old, abs=0.04) and new - old < -0.25
    assert found.ci[0] < new - old < found.ci[1] and np.ptp(found.ci) < (0.12 if alike else 0.25)
