import json

import numpy as np
import pandas as pd
import pytest

from calibration.graders import World
from judgebias import InputError, estimate, label
from judgebias.cli import main
from judgebias.model.results import Exit
from tests import labelled
from tests.graded import counted, frame, holds, simulated
from tests.warned import only_warning, warning


@pytest.mark.parametrize("way", ["random", "by_verdict", "by_label"])
def test_each_way_of_choosing_labels_finds_the_truth(way):
    table, truth = simulated(200, way)
    result = estimate(table, labels_chosen=way, confidence=0.99)
    (system,) = result.systems
    judged, people = system.steps
    assert (judged.name, people.name) == ("as_judged", "human_calibrated")
    assert judged.estimate == pytest.approx(table.score.mean())
    assert holds(people, truth.mean()) and not holds(judged, truth.mean())
    assert (system.labels, system.labels_chosen, result.warnings) == (200, way, ())
    assert system.leniency.ci[0] > 0


@pytest.mark.parametrize("way", ["by_verdict", "by_label"])
@pytest.mark.parametrize("said", [None, "random"])
def test_labels_that_are_plainly_not_random_ask_and_do_not_decide(way, said):
    table, truth = simulated(400, way)
    result = estimate(table, labels_chosen=said, require=0.2)
    (system,) = result.systems
    assert (system.basis, system.decision) == ("doubted", "inconclusive")
    assert result.gate.exit == (3 if said else 2) and system.not_as_chosen.likely == way
    assert holds(system.steps[-1], truth.mean())
    assert f"--labels-chosen {way}" in result.to_dict()["warnings"][0]


def test_the_headline_says_which_figure_to_quote_unless_the_labels_are_in_doubt():
    table, truth = simulated(200)
    assert "too kind" in estimate(table).headline.lead
    both = pd.concat([table.assign(system=name) for name in ("ash", "birch")])
    assert "too high for all of them" in estimate(both).headline
    table["human"] = np.where(table.index < 200, truth, np.nan)
    headline = estimate(table, require=0.2).headline
    assert "quote" not in headline and "ship" not in headline and "Next, settle" in headline


def test_labels_on_the_longest_answers_fit_no_way_of_choosing():
    table, truth = simulated(0, len=np.arange(2000) + 10)
    table["human"] = np.where(table.len > 1900, truth, np.nan)
    for said in (None, "by_verdict"):
        (system,) = estimate(table, labels_chosen=said).systems
        assert (system.not_as_chosen.lean, system.not_as_chosen.likely) == ("long", None)


def test_labels_kept_only_where_they_overrule_the_judge_decide_nothing():
    table, truth = simulated(0, world=World("", leniency=0))
    table["human"] = np.where(table.score != truth, truth, np.nan)
    assert estimate(table, labels_chosen="by_label").systems[0].not_as_chosen.lean == "overruled"


@pytest.mark.parametrize(
    ("way", "said"), [("by_label", "by_verdict"), ("by_verdict", "by_label"), ("by_label", None)]
)
def test_a_balance_of_another_kind_than_was_said_holds_the_gate(way, said):
    table, _ = simulated(100, way, world=World("", rate=0.3, noise=3))
    result = estimate(table, labels_chosen=said, require=0.35)
    assert (result.systems[0].not_as_chosen.likely, result.gate.exit) == (way, 3 if said else 2)
    assert estimate(table, labels_chosen=way).systems[0].not_as_chosen is None


@pytest.mark.parametrize(
    ("cells", "said", "basis"),
    [
        ((45, 15, 5, 35), "by_verdict", "doubted"),
        ((47, 16, 5, 35), "by_verdict", "labels"),
        ((40, 10, 10, 40), "by_verdict", "labels"),
        ((45, 15, 5, 35), None, "doubted"),
        ((45, 15, 5, 35), "random", "labels"),
    ],
)
def test_a_balance_by_chance_ends_with_more_labels_or_by_saying_random(cells, said, basis):
    table = pd.concat([counted(*cells), frame([1] * 600 + [0] * 400, None)])
    (system,) = estimate(table.assign(item=range(len(table))), labels_chosen=said).systems
    assert system.basis == basis


def test_a_way_of_choosing_shows_over_many_systems_with_few_labels_each():
    table, _ = simulated(160, "by_verdict", system=[f"s{n % 10}" for n in range(2000)])
    assert {one.basis for one in estimate(table).systems if one.labels >= 10} == {"doubted"}


def test_labels_chosen_by_grade_cannot_correct_a_judge_that_passes_everything():
    table, _ = simulated(100, "by_label")
    result = estimate(table.assign(score=1), labels_chosen="by_label", require=0.5)
    people = result.systems[0].steps[-1]
    assert (people.estimate, people.ci, result.gate.exit) == (None, (0, 1), Exit.INCONCLUSIVE)


def test_it_says_what_the_judge_saved():
    good, coin = (simulated(world=World("", noise=x, leniency=0))[0] for x in (0.2, 50))
    assert estimate(good).systems[0].labels_saved > 100
    assert estimate(coin).systems[0].labels_saved < 10


def test_one_systems_labels_never_correct_another():
    table, truth = simulated(0, system=["old"] * 1000 + ["new"] * 1000)
    table.loc[:299, "human"] = truth[:300]
    for asked in ({}, {"system": "new"}):
        result = estimate(table, require=0.72, **asked)
        new = result.systems[-1]
        assert [step.name for step in new.steps] == ["as_judged"]
        # As judged it would pass, but the judge is known to be kinder than that elsewhere.
        assert new.steps[0].ci[0] > 0.72 and new.decision == "inconclusive"
        assert warning(result, "errs differently")
    assert (result.calls.used, result.calls.excluded) == (1000, {"other systems": 1000})


def test_the_gate_rests_on_the_corrected_rate():
    table, _ = simulated(300)
    statuses = [estimate(table, require=bar).gate.exit for bar in (0.5, 0.65, 0.75)]
    assert statuses == [Exit.PASSED, Exit.INCONCLUSIVE, Exit.FAILED]
    result = estimate(table)
    result.require(0.5)
    with pytest.raises(AssertionError):
        result.require(0.75)
    unlabelled = estimate(table.drop(columns="human"), require=0.75)
    assert (unlabelled.systems[0].basis, unlabelled.gate.exit) == ("judge", Exit.INCONCLUSIVE)


def test_a_lower_is_better_scale_keeps_its_units_and_turns_the_gate():
    table, truth = simulated(300, world=World("", scale=True))
    result = estimate(table, lower_is_better=True, require=4.2)
    judged, people = result.systems[0].steps
    assert judged.estimate == pytest.approx(table.score.mean()) and holds(people, truth.mean())
    assert result.gate.exit == Exit.PASSED and result.systems[0].leniency.estimate > 0
    assert estimate(table, require=4.2).gate.exit == Exit.FAILED


def test_labels_chosen_by_each_score_correct_a_pass_mark():
    table, truth = simulated(150, "by_verdict", world=World("", scale=True, leniency=0.8))
    table["len"] = 10**table.score
    (system,) = estimate(table, labels_chosen="by_verdict", pass_at=3).systems
    assert system.basis == "labels"
    assert holds(system.steps[-1], np.mean(truth >= 3))


def test_failed_calls_are_not_fails_and_their_labels_count():
    table, truth = simulated(400)
    table.loc[(truth == 0) & (table.item % 2 == 0), "score"] = np.nan
    result = estimate(table)
    judged, people = result.systems[0].steps
    assert judged.estimate == pytest.approx(table.score.mean()) and holds(people, truth.mean())
    assert result.calls.used == judged.n == table.score.count() < people.n


@pytest.mark.parametrize("labels_on_failures", [True, False])
def test_labels_chosen_by_grade_allow_for_calls_that_fail_on_bad_answers(labels_on_failures):
    table, truth = simulated(200, "by_label")
    table.loc[(truth == 0) & (table.item % 4 > 0), "score"] = np.nan
    if not labels_on_failures:
        table.loc[table.score.isna(), "human"] = np.nan
    result = estimate(table, labels_chosen="by_label")
    assert holds(result.systems[0].steps[-1], truth.mean())
    assert "the calls failed on" in only_warning(result)


@pytest.mark.parametrize(("failed", "status"), [(10, Exit.PASSED), (400, Exit.INCONCLUSIVE)])
def test_without_labels_the_gate_lets_failed_calls_be_anything(failed, status):
    table = frame([1] * 900 + [0] * 100 + [None] * failed, None)
    assert estimate(table, require=0.8, trust_judge=True).gate.exit == status


@pytest.mark.parametrize("systems", [1, 12])
@pytest.mark.parametrize(("fails", "status"), [(6, Exit.INCONCLUSIVE), (0, Exit.PASSED)])
def test_labels_too_few_to_correct_still_hold_the_gate(systems, fails, status):
    human = [0] * fails + [1] * (8 - fails) + [None] * 192
    table = pd.concat(frame([1] * 200, human, system=f"s{n}") for n in range(systems))
    said = {"trust_judge": True, "labels_chosen": "random", "pass_at": 1}
    assert estimate(table, require=0.6, **said).gate.exit == status


def test_labels_on_one_slice_speak_only_for_that_slice():
    easy, hard = counted(850, 20, 20, 110, topic="easy"), counted(450, 420, 0, 130, topic="hard")
    table = pd.concat([easy, hard], ignore_index=True).assign(item=range(2000))
    table["human"] = table.human.where((table.topic == "easy") & (table.item % 5 == 0))
    result = estimate(table, by="topic", require=0.75)
    assert (result.systems[0].not_as_chosen.lean, result.gate.exit) == ("slices", Exit.INCONCLUSIVE)
    assert [one.basis for one in result.slices] == ["labels", "judge"]


@pytest.mark.parametrize(("others", "basis"), [(0, "doubted"), (9, "labels")])
def test_a_weak_sign_in_one_of_many_systems_is_no_alarm(others, basis):
    rest = frame([1] * 170 + [0] * 100, None)
    even = pd.concat([counted(15, 8, 0, 7), rest]).assign(item=range(300), system="even")
    usual = pd.concat([counted(15, 4, 1, 10), rest]).assign(item=range(300))
    table = pd.concat([even, *(usual.assign(system=f"s{n}") for n in range(others))])
    assert {one.basis for one in estimate(table).systems} == {basis}


def test_order_and_repeated_rows_change_nothing():
    table, _ = simulated(response=[f"r{n}" for n in range(2000)])
    again = pd.concat([table.assign(repeat=n) for n in range(3)]).sample(frac=1, random_state=0)
    one, other = (estimate(rows).systems[0].steps[-1] for rows in (table, again))
    assert one.ci == pytest.approx(other.ci)


def test_slices_criteria_and_frames():
    table, truth = simulated(400, topic=["a", "b"] * 1000)
    both = pd.concat([table.assign(criterion="tone"), counted(50, 0, 0, 50, criterion="facts")])
    result = estimate(both.fillna({"topic": "a"}), by="topic")
    assert [one.metric for one in result.systems] == ["facts", "tone"]
    tone = {one.slice: one.steps[-1] for one in result.slices if one.metric == "tone"}
    assert holds(tone["a"], truth[::2].mean()) and holds(tone["b"], truth[1::2].mean())
    assert len(result.to_pandas()) == 10
    assert "tone" in result.to_markdown() and "tone" in result.to_html()


def test_looking_again_costs_width():
    table, _ = simulated()
    once, often = (estimate(table, sequential=x).systems[0].steps[-1] for x in (False, True))
    assert often.ci[0] < once.ci[0] and once.ci[1] < often.ci[1]


def test_saved_votes_say_how_they_were_drawn(tmp_path):
    table = labelled.write_csv(tmp_path / "scores.csv", labelled.scores(400))
    page = tmp_path / "page.html"
    label(table, out=page, sample=60, labels_chosen="by_verdict")
    votes = labelled.write_csv(tmp_path / "votes.csv", labelled.votes_on(labelled.sheet_of(page)))
    (system,) = estimate(table, reference=votes).systems
    assert system.labels_chosen == "by_verdict" and holds(system.steps[-1], 0.75)
    with pytest.raises(InputError, match="labels_chosen"):
        estimate(table, reference=votes, labels_chosen="random")


@pytest.mark.parametrize(
    ("table", "options", "named"),
    [
        (counted(20, 5, 5, 20), {"require": 80}, "require"),
        (frame([3, 4, 5] * 9, [3, 4, 4] * 9), {"require": 0.8}, "pass_at"),
        (frame([0.1, 0.9] * 9, None), {"require": 5, "lower_is_better": True}, "require"),
        (counted(20, 5, 5, 20), {"system": "nobody"}, "nobody"),
        (counted(20, 5, 5, 20), {"judge": "nobody"}, "nobody"),
        (counted(20, 5, 5, 20), {"labels_chosen": "somehow"}, "by_verdict"),
        (frame(np.arange(99) / 7, [1, 5, None] * 33), {"labels_chosen": "by_verdict"}, "pass_at"),
        (labelled.rows(), {}, "compare"),
    ],
)
def test_refusals_name_the_remedy(table, options, named):
    with pytest.raises(InputError, match=named):
        estimate(table, **options)


def test_the_command_prints_the_contracts_keys(tmp_path, capsys):
    simulated(300)[0].to_csv(path := tmp_path / "scores.csv", index=False)
    assert main(["estimate", str(path), "--require", "0.75", "--json"]) == 1
    (system,) = json.loads(capsys.readouterr().out)["systems"]
    assert system["decision"] == "worse" and system["reason"]
    assert {"name", "estimate", "ci", "n", "items"} == set(system["steps"][1])


def test_a_real_judge_has_two_systems_the_wrong_way_round(data):
    result = estimate(data / "graded" / "nq301.parquet", judge="text-davinci-003")
    names = ["text-davinci-003_zeroshot", "text-davinci-003_fewshot-n64"]
    rates = {one.system: [round(step.estimate, 3) for step in one.steps] for one in result.systems}
    assert [rates[name] for name in names] == [[0.771, 0.711], [0.680, 0.757]]
    assert [[one.judge_prefers, one.people_prefer] for one in result.reversals] == [names]
    assert "wrong order" in result.headline
    assert "prefers {} to {} (77.1% against 68.0%)".format(*names) in result.to_markdown()


def test_the_check_of_the_labels_holds_in_a_large_table_that_is_sorted_by_score():
    for way, basis in (("random", "labels"), ("by_verdict", "doubted")):
        table = simulated(100, way, size=60_000)[0].sort_values("score")
        assert estimate(table.assign(item=range(len(table)))).systems[0].basis == basis


def test_a_reversal_is_found_among_systems_that_each_have_items_of_their_own():
    others = [
        counted(9, 1, 1, 9, system=f"s{n}").assign(item=1000 * n + np.arange(20))
        for n in range(1, 90)
    ]
    flattered, slighted = counted(90, 90, 0, 20, system="a"), counted(100, 0, 70, 30, system="b")
    (reversal,) = estimate(pd.concat([*others, flattered, slighted])).reversals[:1]
    assert (reversal.judge_prefers, reversal.people_prefer) == ("a", "b")


def test_a_budget_of_looks_widens_the_judges_gap_on_both_sides():
    table = counted(80, 0, 0, 20)
    once, again = (estimate(table, budget=budget).systems[0].leniency.ci for budget in (None, 200))
    assert again[0] < 1.2 * once[0] < 0 < 1.2 * once[1] < again[1]
