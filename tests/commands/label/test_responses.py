"""`label` on tables of scores, and the grades that come back."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import judgebias
from judgebias.commands.label.calculation.sampling import draw_responses
from judgebias.model.errors import InputError
from judgebias.model.text import commands_in
from judgebias.model.votes import Time, Vote
from judgebias.table.verdict_table import STANDS_FOR
from judgebias.table.votes.matching import votes_by_table
from judgebias.workflow.loading import load
from tests.labelled import read_csv, scores, sheet_of, votes_on, write_csv
from tests.warned import warning


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def graded(folder):
    """Writes a page, and the votes of a rater who finishes it."""

    def grade(records, grades=("fail", "pass"), name="votes.csv", **options):
        judgebias.label(records, out=folder / f"{name}.html", **options)
        return write_csv(folder / name, votes_on(sheet_of(folder / f"{name}.html"), grades=grades))

    return grade


def scored(values, responses=40):
    return [row | {"score": values[n % len(values)]} for n, row in enumerate(scores(responses))]


@pytest.mark.parametrize(
    ("values", "options", "grades"),
    [
        (["pass", "fail"], {}, "fail pass"),
        ([0.1, 0.93], {}, "fail pass"),
        ([3, 4], {}, "1 2 3 4 5"),
        ([3, 4], {"pass_at": 4}, "fail pass"),
        ([3, 4], {"scale": (1, 7)}, "1 2 3 4 5 6 7"),
        ([0, 7.5], {}, "0 1 2 3 4 5 6 7 8 9 10"),
        ([20, 85], {}, "0 10 20 30 40 50 60 70 80 90 100"),
        ([-3, 2], {"scale": "pass/fail"}, "fail pass"),
        (["poor", "fine"], {"score_values": "poor=1,fair=2,fine=4"}, "1 2 4"),
    ],
)
def test_people_grade_on_the_judges_scale_unless_told(values, options, grades):
    (criterion,) = judgebias.label(scored(values), **options).criteria
    assert criterion.grades == tuple(grades.split())


def test_scores_on_no_usual_scale_need_one():
    with pytest.raises(InputError, match="scale="):
        judgebias.label(scored([-3.2, 7]))


def test_two_systems_are_compared_unless_single_responses_are_asked_for():
    records = scores(9) + scores(9, system="old")
    sizes = [
        (sheet.pairs, sheet.responses)
        for number, options in enumerate([{}, {"scale": "pass/fail"}, {"system": "old"}])
        for sheet in [judgebias.label(records, out=f"{number}.html", **options)]
    ]
    assert sizes == [(9, 0), (0, 18), (0, 9)]


def test_the_page_holds_no_name_verdict_or_column_that_was_not_asked_for(folder):
    records = [row | {"reasoning": "Thinking it over.", "human": 1} for row in scores()]
    sheet = judgebias.label(records, sample=20, labels_chosen="by_verdict")
    page = (folder / "labelling.html").read_text("utf-8")
    assert not [word for word in ("zephyr", "umpire", "Thinking", "Facts on") if word in page]
    assert warning(sheet, "Raters will not see the table's 'context'.")
    opposite = [row | {"score": 1 - row["score"]} for row in records]
    judgebias.label(opposite, sample=20, labels_chosen="by_verdict")
    assert (folder / "labelling.html").read_text("utf-8") == page


def test_a_page_hands_its_options_to_the_next_for_the_same_responses_only(folder):
    options = {"seed": 4, "rubric": "Be fair.", "show": "context", "labels_chosen": "by_verdict"}
    first = judgebias.label(scores(), sample=6, **options)
    larger = judgebias.label(scores(), sample=12)
    assert larger.units[:6] == first.units
    assert all(keyword in warning(larger, "The new page keeps") for keyword in options)
    assert warning(judgebias.label(scores(), rubric="Be hard."), "had another `rubric`")
    other = judgebias.label(scores(system="another"))
    assert (other.seed, other.labels_chosen) == (0, "by_uncertainty")


@pytest.mark.parametrize(
    ("grades", "page", "reading", "values"),
    [
        (("2", "5"), {}, {}, {2: 10, 5: 30}),
        (("2", "5"), {}, {"pass_at": 4}, {0: 10, 1: 30}),
        (("2", "5"), {}, {"lower_is_better": True}, {-2: 10, -5: 30}),
        (("fail", "pass"), {"pass_at": 2}, {"pass_at": 2, "lower_is_better": True}, {0: 10, 1: 30}),
    ],
)
def test_grades_are_read_as_the_judges_scores_are(graded, grades, page, reading, values):
    records = scored([1, 3, 5])
    reference = load(records, reference=graded(records, grades, **page), **reading).reference
    assert dict(zip(*np.unique(reference.call.value, return_counts=True), strict=True)) == values


def test_grades_survive_a_spreadsheet(graded, folder):
    records = [row | {"metric": "=tone"} for row in scored([0.2, 0.7])]
    frame = pd.read_csv(graded(records, ("0.1", "0.9"), scale="0-1")).iloc[::-1, ::-1]
    frame.to_excel("v.xlsx", index=False)
    frame.to_csv("v.csv", sep=";", decimal=",", index=False)
    for name in ("v.xlsx", "v.csv"):
        assert load(records, reference=name).reference.call.value.mean() == pytest.approx(0.7)


def test_grades_off_the_scale_on_two_scales_or_for_another_criterion_are_refused(graded):
    records = [row | {"metric": "tone"} for row in scored([1, 5])]
    with pytest.raises(InputError, match=r"votes\.csv, row \d+.*'6'"):
        load(records, reference=graded(records, ("1", "6")))
    files = [graded(records, ("1", "5")), graded(records, ("1", "9"), "ten.csv", scale="1-10")]
    with pytest.raises(InputError, match=r"1 to 5.*1 to 10"):
        load(records, reference=files)
    with pytest.raises(InputError, match=r"'tone'.*'truth'"):
        load([row | {"metric": "truth"} for row in records], reference=files[0])
    assert len(load(scored([1, 5]), reference=files[0]).reference) == 40


def test_a_draw_by_verdict_keeps_its_chances_when_the_grades_change(graded):
    records = scores(400)
    votes = graded(records, sample=60, labels_chosen="by_verdict")
    same = load([row | {"judge": "renamed"} for row in records[::-1]], reference=votes).reference
    assert (len(same), same.reading.labels_chosen) == (60, "by_verdict")

    again = [row | {"judge": "new", "score": n % 2} for n, row in enumerate(records)]
    for table in (again, records + again):
        loaded = load(table, reference=votes)
        assert (len(loaded.reference), loaded.warnings) == (60, ())
        stands_for = loaded.reference.a.extras[STANDS_FOR]
        assert sorted(set(stands_for)) == pytest.approx([40 / 30, 360 / 30])


def test_the_random_part_of_a_draw_by_verdict_without_its_chances_is_unbiased():
    drawn_by = load(scores(400)).single()
    judged_again = load([row | {"score": 1} for row in scores(400)]).single()
    naive, kept = [], []
    for seed in range(300):
        sample = draw_responses([drawn_by], 40, seed, (), "by_verdict")
        common = {"table": sample.tables[0], "draw": sample.draw, "rater": "r"}
        votes = tuple(
            Vote(
                time=Time(),
                keys=(place.key,),
                value=place.origin % 4 > 0,
                file="",
                row=0,
                **common,
            )
            for unit in sample.units
            for place in unit.places
        )
        (found,) = votes_by_table([judged_again], [judged_again], votes, [])
        naive.append(np.mean([vote.value for vote in votes]))
        kept.append(found.reference.call.value.mean())
    assert np.mean(kept) == pytest.approx(0.75, abs=0.015)
    assert np.mean(naive) < 0.45


def test_two_sides_that_gave_the_same_answer_are_each_graded(graded):
    same = {"response_a": "GOOD", "response_b": "GOOD", "score_a": 1, "score_b": 0}
    records = [same | {"item": item} for item in range(5)]
    reference = load(records, reference=graded(records, scale="pass/fail"), sides="x,y").reference
    assert reference.a.system.counts() == {"x": 5, "y": 5}


@pytest.mark.parametrize("grade", ["77", "good"])
def test_a_grade_off_the_scale_is_reported_with_its_row(graded, folder, grade):
    records = scored([1, 5])
    votes = pd.read_csv(graded(records, ("1", "5")), dtype=str)
    votes.loc[2, "grade"] = grade
    votes.to_csv("v.csv", index=False)
    with pytest.raises(InputError, match=rf"v\.csv, row 3: '{grade}'"):
        load(records, reference="v.csv")


def test_a_changed_scale_is_named(graded, folder):
    records = scored([1, 5])
    pd.read_csv(graded(records, ("1", "5"))).assign(scale="5-Jan").to_csv("v.csv", index=False)
    with pytest.raises(InputError, match="5-Jan"):
        load(records, reference="v.csv")


@pytest.mark.parametrize("grades", [(0, 1), (2, 5)])
def test_the_page_that_is_suggested_for_grading_two_systems_has_single_responses(grades):
    rows = [
        {"item": n, "system": name, "response": f"{name} {n}", "score": grades[n % len(name) > 0]}
        for n in range(30)
        for name in ("old", "newer")
    ]
    (agreement,) = [one for one in judgebias.audit(rows).findings if one.name == "agreement"]
    for advice in (agreement.fix, judgebias.estimate(rows).next_step):
        (command,) = commands_in(advice)
        sheet = judgebias.label(rows, **{one.keyword: one.value for one in command.options})
        assert (sheet.pairs, sheet.responses) == (0, 60)


def test_rows_that_show_nothing_are_refused_and_an_empty_answer_is_not():
    records = scores(40)
    empty = [row | {"response": ""} if n % 4 == 0 else row for n, row in enumerate(records)]
    blank = [row | {"prompt": None} if n % 8 == 0 else row for n, row in enumerate(empty)]
    for row in (*empty, *blank):
        row.pop("context", None)
    with pytest.raises(InputError, match="no prompt and no response: 5 of the 40"):
        judgebias.label(blank, out="sheet.csv")
    assert not Path("sheet.csv").exists()

    judgebias.label(empty, out="sheet.csv")
    filled = [
        row | {"grade": "pass" if row["text"] else "fail"} for row in read_csv(Path("sheet.csv"))
    ]
    votes = write_csv(Path("votes.csv"), filled)
    (system,) = judgebias.estimate(empty, reference=votes).systems
    assert system.labels_alone.estimate == 0.75
    # These are the votes that an earlier release would have collected on the blank rows.
    with pytest.raises(InputError, match="nothing to go by"):
        judgebias.estimate(blank, reference=votes)
    assert (
        judgebias.estimate([x for x in blank if x["prompt"]], reference=votes).systems[0].labels
        == 35
    )


@pytest.mark.parametrize(("arms", "step"), [(True, 1), (False, 2)])
def test_the_suggested_comparison_of_two_arms_is_unpaired(arms, step):
    rows = [
        {
            "item": n // step,
            "system": ("old", "new")[n % 2],
            "response": f"A{n}",
            "score": n % 3 > 0,
        }
        for n in range(60)
    ]
    two = {"system": "new", "baseline": "old"}
    sheet = judgebias.label(rows, out="a.csv", scale="pass/fail", labels_chosen="random", **two)
    commands = [one for text in sheet.next_steps for one in commands_in(text)]
    (compare,) = (one for one in commands if one.name == "compare")
    assert ("--unpaired" in compare.written("shell")) == arms
