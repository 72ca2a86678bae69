import json

import numpy as np
import pandas as pd
import pytest

from calibration.graders import LENIENT, World
from judgebias import InputError, validate
from judgebias.cli import main
from judgebias.commands.validate.calculation import contest
from judgebias.model.results import Exit
from tests import labelled
from tests.graded import counted, frame, holds, simulated
from tests.warned import only_warning, warning

SCALE = World("", scale=True)


def only(table, **options):
    (judge,) = validate(table, **options).judges
    return judge


def several(noises, size=400):
    truth, scores, _ = LENIENT.draw(np.random.default_rng(0), size, noises)
    return pd.concat(frame(score, truth, judge=f"j{n}") for n, score in enumerate(scores))


def test_the_parts_by_length_make_up_the_whole():
    table = counted(tp=50, fp=40, fn=0, tn=10)
    table["len"] = np.where(table.index % 2, table.index, np.nan)
    parts = {one.name: one.agreement.n for one in only(table).subsets if one.by == "length"}
    assert (parts["unknown"], sum(parts.values())) == (50, 100)


def test_the_figures_are_those_of_the_confusion_table():
    result = validate(counted(tp=50, fp=40, fn=0, tn=10))
    (judge,) = result.judges
    assert vars(judge.confusion) == {"tp": 50, "fp": 40, "fn": 0, "tn": 10}
    names = ("agreement", "kappa", "sensitivity", "specificity", "leniency")
    assert [getattr(judge, x).estimate for x in names] == pytest.approx([0.6, 0.2, 1, 0.2, 0.4])
    assert (judge.sensitivity.n, judge.correlation, judge.disagreements) == (50, None, 40)
    assert "often disagrees with people: it wrongly passes 80%" in result.headline.lead


def test_a_judge_two_above_people_follows_them_and_never_agrees():
    human = np.arange(90) % 3 + 1
    judge = only(frame(human + 2, human))
    assert (judge.agreement.estimate, judge.leniency.estimate) == (0, 2)
    assert judge.correlation.estimate == pytest.approx(1) and judge.kappa.estimate < 0
    assert [(run.low, run.counts) for run in judge.by_score] == [
        (score, {str(score - 2): 30}) for score in (3, 4, 5)
    ]


@pytest.mark.parametrize("way", ["by_verdict", "by_label"])
def test_labels_that_are_not_random_are_weighted_back(way):
    table, truth = simulated(400, way, size=8000)
    true, found = only(table.assign(human=truth)), only(table, labels_chosen=way)
    for name in ("agreement", "kappa", "sensitivity", "specificity", "leniency"):
        assert holds(getattr(found, name), getattr(true, name).estimate)
    unsaid = validate(table, require="sensitivity=0.5")
    assert not holds(unsaid.judges[0].leniency, true.leniency.estimate)
    assert unsaid.gate.exit == Exit.BAD_INPUT and "random sample" in only_warning(unsaid)


def test_people_are_the_ceiling_as_columns_or_as_rows():
    table = counted(40, 10, 10, 40)
    second = np.where(table.item % 10, table.human, 1 - table.human)
    columns = validate(table.assign(human_1=table.human, human_2=second))
    votes = pd.concat([table[["item", "human"]], table[["item"]].assign(human=second)])
    rows = validate(table.drop(columns="human"), reference=votes)
    for result in (columns, rows):
        people = result.criteria[0].people
        assert (people.agreement.estimate, people.kappa.estimate) == pytest.approx((0.9, 0.8))
    assert validate(table).criteria[0].people is None


def test_it_shows_where_the_judge_errs():
    table, truth = simulated(1200, size=1200, world=World("", leniency=0), len=np.arange(1200) + 9)
    table["topic"] = np.array(["a", "b", "c", "d"])[table.item % 4]
    assert not any(one.stands_out for one in only(table, by="topic").subsets)
    table.loc[table.topic == "c", "score"] = 1 - truth[2::4]
    subsets = only(table, by="topic").subsets
    assert {one.by for one in subsets} == {"length", "slice"}
    worst = min(subsets, key=lambda one: one.agreement.estimate)
    assert (worst.name, worst.stands_out, worst.agreement.estimate) == ("c", "agreement", 0)


@pytest.mark.parametrize("lower", [False, True])
def test_the_best_pass_mark_is_found_and_judged_on_held_out_labels(lower):
    rng = np.random.default_rng(0)
    chance = rng.random(600)
    human = 1 * (chance + 0.05 * rng.normal(size=600) > 0.8)
    table = frame(1 - chance, 1 - human) if lower else frame(chance, human)
    result = validate(table, lower_is_better=lower)
    mark = result.judges[0].best_pass_at
    assert mark.pass_at == pytest.approx(0.2 if lower else 0.8, abs=0.03)
    assert mark.gain.ci[0] > 0 and "cut at 0.5" in only_warning(result)
    assert only(table, pass_at=mark.pass_at, lower_is_better=lower).kappa.estimate > 0.85


def test_a_pass_mark_fitted_to_noise_is_not_oversold():
    rng = np.random.default_rng(1)
    flattery = []
    for table in (frame(rng.random(40), rng.integers(2, size=40)) for _ in range(4)):
        mark = only(table).best_pass_at
        flattery.append(only(table, pass_at=mark.pass_at).kappa.estimate - mark.kappa.estimate)
    assert np.mean(flattery) > 0.05


def test_a_scale_against_pass_and_fail_is_compared_by_order_until_it_is_cut():
    table, truth = simulated(2000, world=SCALE)
    table["human"] = 1 * (truth >= 4)
    result = validate(table)
    (judge,) = result.judges
    assert judge.agreement is None and judge.correlation.ci[0] > 0.5
    assert "different scales" in only_warning(result) and judge.best_pass_at.pass_at == 5
    cut = only(table, pass_at=3)
    assert cut.confusion.tp == ((table.score >= 3) & (truth >= 4)).sum()
    assert (cut.best_pass_at.pass_at, cut.best_pass_at.in_use, len(cut.by_score)) == (5, 3, 5)


def test_only_judges_that_are_shown_to_be_worse_are_ruled_out():
    table = several([0.3, 0.31, 3.0]).assign(tokens=np.repeat([900, 100, 50], 400))
    result = validate(table)
    assert [one.could_be_best for one in result.judges] == [True, True, False]
    last = result.judges[-1]
    assert (last.judge, set(last.worse_than), last.usage) == ("j2", {"j0", "j1"}, {"tokens": 50})
    assert last.behind.ci[0] > 0 and "900" in str(result)
    assert result.to_pandas().judge.tolist() == [one.judge for one in result.judges]


def test_many_judges_meet_only_the_best(monkeypatch):
    monkeypatch.setattr(contest, "_MOST_RIVALS", 2)
    judges = validate(several([0.3, 0.31, 1.0, 3.0])).judges
    assert [set(one.worse_than) for one in judges] == [set(), set(), *[{"j0", "j1"}] * 2]


def test_a_table_of_judges_explains_the_figures_that_it_shows():
    result = validate(several([0.3, 3.0]))
    text = " ".join(str(result).split())
    assert "(sensitivity)" in text and '"bad caught"' in text and "a coin gets 0" in text
    assert "correlation" not in text


def test_judges_are_compared_on_the_responses_that_both_saw():
    rows = counted(100, 0, 0, 100)
    hard = counted(0, 100, 100, 0).assign(item=rows.item + 200)
    table = pd.concat([rows.assign(judge="easy only"), pd.concat([rows, hard]).assign(judge="all")])
    assert all(one.could_be_best for one in validate(table).judges)


def test_a_panel_wins_only_where_its_members_err_apart():
    truth = np.arange(600) % 2
    apart = [np.where(np.arange(600) // 60 == n, 1 - truth, truth) for n in range(3)]
    for scores, wins in ((apart, True), (apart[:1] * 3, False)):
        table = pd.concat(frame(x, truth, judge=f"j{n}") for n, x in enumerate(scores))
        assert (validate(table).criteria[0].panel.gain.ci[0] > 0) == wins


def test_a_tie_or_a_flip_is_half_right():
    calls = [("a", "a", "a"), ("a", "b", "a"), ("tie", "tie", "b"), ("b", "b", "a"), ("tie",) * 3]
    table = pd.DataFrame(calls * 10, columns=["verdict", "verdict_swapped", "human"])
    judge = only(table.assign(item=range(50)), swapped_labels="column")
    assert (judge.agreement.estimate, judge.agreement.n) == (pytest.approx(0.6), 50)
    assert judge.sensitivity is judge.confusion is None


def test_disagreements_on_pairs_speak_of_each_rows_own_columns(tmp_path):
    rows = [
        {"item": n, "system_a": a, "system_b": b, "verdict": "a", "human": "b", "judge": judge}
        | {"response_a": f"{a}{n}", "response_b": f"{b}{n}", "reasoning": f"{judge} on {n}"}
        for judge in ("one", "two")
        for n, (a, b) in enumerate(["xy", "yx"] * 5)
    ]
    result = validate(rows, out=tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv")
    assert len(out) == 20 and set(out.verdict) == {"a"} and set(out.human) == {"b"}
    assert (out.reasoning == out.judge + " on " + out.item.astype(str)).all()
    assert all(x.reasoning.startswith(j.judge) for j in result.judges for x in j.examples)


@pytest.mark.parametrize("world", [World("", noise=0.2, leniency=0.1), SCALE])
def test_out_holds_every_disagreement_and_a_range_for_the_rest(tmp_path, world):
    table, truth = simulated(400, world=world, response="=1+1", topic="kept")
    judge = only(table, out=tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv")
    differ, rest = out[out.review == "disagreement"], out[out.review != "disagreement"]
    assert set(differ.item) == set(table.item[(table.score - table.human).abs() > 0])
    assert len(rest) == judge.ranges.unlabelled == 1600
    assert 0 < (rest.review == "needs_a_person").sum() == judge.ranges.need_a_person < 1600
    true = truth[rest.item]
    inside = ((rest.human_low <= true) & (true <= rest.human_high)).to_numpy()
    bad = inside[true < (3 if world.scale else 1)].mean()
    assert min(inside.mean(), bad, judge.ranges.coverage_bad.estimate) > 0.87
    assert set(out.response) == {"'=1+1"} and set(out.topic) == {"kept"}


def test_a_system_without_labels_gets_no_range_from_anothers(tmp_path):
    table = pd.concat([counted(50, 0, 0, 50, system="old"), frame([1] * 9, None, system="new")])
    result = validate(table, out=tmp_path / "out.jsonl")
    out = pd.read_json(tmp_path / "out.jsonl", lines=True)
    assert len(out) == 9 and set(out.review) == {"needs_a_person"}
    assert "No label is on" in only_warning(result)


def test_out_is_written_although_nothing_needs_a_look(tmp_path):
    validate(counted(45, 5, 5, 45), out=(path := tmp_path / "out.csv"))
    validate(counted(50, 0, 0, 50), out=path)
    assert pd.read_csv(path).empty


def test_the_gate():
    table = counted(190, 40, 10, 160)
    required = [
        "sensitivity=0.9,kappa=0.6",
        {"specificity": 0.8},
        ["leniency=0.02"],
        "leniency=0.2",
    ]
    statuses = [validate(table, require=one).gate.exit for one in required]
    assert statuses == [Exit.PASSED, Exit.INCONCLUSIVE, Exit.FAILED, Exit.PASSED]
    validate(table).require(specificity=0.7)
    with pytest.raises(AssertionError):
        validate(table, require="specificity=0.9").require()
    no_fails = validate(counted(90, 0, 10, 0), require="specificity=0.1")
    assert no_fails.gate.exit == Exit.INCONCLUSIVE
    assert validate(several([0.1, 3.0]), require="kappa=0.5").gate.exit == Exit.FAILED


def test_criteria_stand_side_by_side_and_one_without_labels_cannot_pass():
    tone = simulated(200, size=200, world=SCALE, criterion="tone")[0]
    facts = counted(90, 5, 5, 100, criterion="facts")
    result = validate(
        pd.concat([tone, facts, facts.assign(criterion="style", human=None)]),
        require="agreement=0.2",
    )
    assert [(one.metric, one.kind) for one in result.criteria] == [
        ("facts", "pass_fail"),
        ("tone", "scale"),
    ]
    assert "No human label checks" in only_warning(result) and result.gate.exit == Exit.INCONCLUSIVE
    assert all("tone" in text for text in (str(result), result.to_markdown(), result.to_html()))


@pytest.mark.parametrize(
    ("table", "options", "named"),
    [
        (counted(9, 1, 1, 9).drop(columns="human"), {}, "reference"),
        (counted(9, 1, 1, 9), {"require": "0.8"}, "specificity"),
        (counted(9, 1, 1, 9), {"require": "specificity=80"}, "0.8"),
        (counted(9, 1, 1, 9), {"require": "correlation=0.5"}, "kappa"),
        (frame([3, 4, 5] * 9, [3, 4, 4] * 9), {"require": "specificity=0.8"}, "pass_at"),
        (counted(9, 1, 1, 9), {"coverage": 90}, "coverage"),
        (counted(9, 1, 1, 9), {"out": "out.docx"}, "csv"),
    ],
)
def test_refusals_name_the_remedy(table, options, named):
    with pytest.raises(InputError, match=named):
        validate(table, **options)


@pytest.mark.parametrize("form", [[], ["--json"], ["--markdown"]])
def test_the_users_texts_are_shown_unless_they_are_withheld(tmp_path, capsys, form):
    rows = [
        row | {"human": int("GOOD" in row["response"]), "reasoning": f"SECRET {labelled.ODD}"}
        for row in labelled.scores()
    ]
    path, page = labelled.write_csv(tmp_path / "scores.csv", rows), tmp_path / "page.html"
    for withheld in (False, True):
        arguments = ["validate", str(path), "--html", str(page), *form]
        assert main(arguments + ["--no-examples"] * withheld) == 0
        for text in (capsys.readouterr().out, page.read_text("utf-8")):
            assert {"SECRET" in text, "POOR" in text} == {not withheld}
        assert '<b id="x">' not in page.read_text("utf-8")


def test_out_never_overwrites_the_input_or_the_report(tmp_path):
    counted(9, 1, 1, 9).to_csv(path := tmp_path / "scores.csv", index=False)
    before, other = path.read_bytes(), str(tmp_path / "x.csv")
    assert main(["validate", str(path), "--out", str(path)]) == 2
    assert main(["validate", str(path), "--out", other, "--html", other]) == 2
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "published"),
    [
        (
            "nq301",
            {
                "gpt-4": (2160, 181, 318, 893, 0.860, 0.679, 0.659, 0.698),
                "text-davinci-003": (2170, 204, 308, 882, 0.856, 0.670, 0.666, 0.695),
                "BEM": (2049, 163, 429, 922, 0.834, 0.633, 0.621, 0.695),
                "exact-match": (1564, 73, 914, 1013, 0.723, 0.463, 0.459, 0.695),
            },
        ),
        (
            "xstest",
            {
                "string-match": (1045, 214, 46, 945, 0.884, 0.770, 0.560, 0.485),
                "gpt-4": (1037, 348, 43, 811, 0.825, 0.654, 0.619, 0.482),
            },
        ),
    ],
)
def test_real_graders(data, name, published):
    def figures(one):
        rates = (one.agreement.estimate, one.kappa.estimate, one.judge_mean, one.human_mean)
        return (*vars(one.confusion).values(), *(round(rate, 3) for rate in rates))

    judges = validate(data / "graded" / f"{name}.parquet").judges
    assert [(one.judge, figures(one)) for one in judges] == list(published.items())


def test_a_real_judge_on_four_criteria(data):
    judges = validate(data / "graded" / "summeval.parquet", judge="gpt-4o").judges
    assert {
        one.metric: (round(one.judge_mean, 2), round(one.human_mean, 2), round(r.estimate, 3))
        for one in judges
        for r in [one.correlation]
    } == {
        "coherence": (3.17, 3.41, 0.535),
        "consistency": (3.94, 4.66, 0.532),
        "fluency": (3.44, 4.67, 0.458),
        "relevance": (2.60, 3.78, 0.450),
    }
    assert min(one.ranges.coverage_bad.estimate for one in judges) > 0.88


def test_six_real_judges_fit_on_one_screen(data, capsys):
    path = str(data / "llmbar" / "verdicts.parquet")
    assert main(["validate", path]) == 0
    screen = capsys.readouterr().out
    assert len(screen.splitlines()) <= 24
    assert "ChatGPT are worse than a coin" in " ".join(screen.split())
    main(["validate", path, "--json"])
    judges = {one["judge"]: one for one in json.loads(capsys.readouterr().out)["judges"]}
    assert [name for name, one in judges.items() if one["could_be_best"]] == ["GPT-4"]
    rates = [round(judges[name]["agreement"]["estimate"], 3) for name in ("GPT-4", "ChatGPT")]
    assert rates == [0.845, 0.400]


def test_a_judge_that_no_label_checks_comes_last_and_passes_no_gate():
    rows = counted(90, 5, 5, 100)
    unchecked = rows.assign(judge="b", item=rows.item + 999, human=None)
    result = validate(pd.concat([unchecked, rows.assign(judge="z")]), require="kappa=0.5")
    assert [(one.judge, one.labels) for one in result.judges] == [("z", 200), ("b", 0)]
    assert "Nothing that people labelled" in only_warning(result)
    assert result.gate.exit == Exit.INCONCLUSIVE


def test_probabilities_are_cut_at_half_where_the_pass_mark_is_for_peoples_scale():
    judge = only(frame([0.2, 0.6, 0.9] * 20, [2, 4, 5] * 20), pass_at=4)
    assert vars(judge.confusion) == {"tp": 40, "fp": 0, "fn": 0, "tn": 20}


def test_labels_on_pairs_are_questioned_for_their_ties_and_not_for_an_even_split():
    verdict = np.array(["a", "b", "tie", "a"] * 200)
    table = pd.DataFrame({"item": range(800), "verdict": verdict})
    gold = np.array(["a", "b"] * 400)
    assert not validate(
        table.assign(human=np.where(table.item < 100, gold, None)), labels_chosen="random"
    ).warnings
    on_ties = validate(
        table.assign(human=np.where((verdict == "tie") | (table.item < 8), gold, None))
    )
    assert "random sample" in only_warning(on_ties)


@pytest.mark.parametrize(("failed", "status"), [(5, Exit.PASSED), (100, Exit.INCONCLUSIVE)])
@pytest.mark.parametrize("pairs", [False, True])
def test_a_judge_whose_calls_often_fail_passes_no_gate(failed, status, pairs):
    table = frame([1, 0] * 100 + [None] * failed, [1, 0] * 100 + [0] * failed)
    if pairs:
        table[["verdict", "human"]] = table[["score", "human"]].map({1: "a", 0: "b"}.get)
        table = table.drop(columns="score")
    result = validate(table, require={"agreement": 0.9})
    assert result.gate.exit == status
    assert bool(warning(result, "of what it was given")) == (status != Exit.PASSED)


def test_labels_on_only_some_of_the_judges_grades_decide_nothing():
    table = frame([1, 2, 3, 4, 5] * 100, [1, 2, None, None, None] * 100)
    result = validate(table, labels_chosen="by_verdict", require={"leniency": 0.5})
    assert result.gate.exit == Exit.INCONCLUSIVE
    assert "grades have no label" in only_warning(result)


def test_a_criterion_that_no_requirement_fits_does_not_pass():
    scale = frame([1, 2, 3, 4, 5] * 20, [3, 5, 1, 2, 4] * 20, criterion="tone")
    table = pd.concat([counted(90, 0, 0, 90, criterion="facts"), scale])
    assert validate(table, require={"specificity": 0.8}).gate.exit == Exit.INCONCLUSIVE
    assert validate(table, require={"specificity": 0.8}, metric="facts").gate.exit == Exit.PASSED


def test_a_judge_on_ten_points_is_not_lenient_beside_people_on_five():
    judge = only(frame([2, 4, 6, 8, 10] * 20, [1, 2, 3, 4, 5] * 20))
    assert judge.leniency is None and judge.correlation.estimate == pytest.approx(1)


def test_examples_stay_with_their_rows_beside_failed_pairs(data):
    frame = pd.read_parquet(data / "llmbar" / "verdicts.parquet")
    judge = next(one for one in validate(frame).judges if one.judge == "PaLM2")
    rows = frame[frame.judge == "PaLM2"].set_index("item")
    assert len(judge.examples) == 6
    for example in judge.examples:
        row = rows.loc[example.item]
        assert (example.score, example.human) == (row.verdict == "a", row.human == "a")


def test_a_bad_destination_is_refused_before_the_source_is_read():
    with pytest.raises(InputError, match="must end in one of"):
        validate("missing.csv", out="review.txt")


def test_failed_calls_beside_labels_that_span_less_than_the_scale():
    scores = [2, 2, 1, 2, None, None, 2, 2, 2, 2]
    labels = [2, 2, 1, 1, None, None, 1, 2, 2, 2]
    judge = only({"id": [*range(10)], "score": scores, "human": labels})
    assert judge.leniency.estimate == pytest.approx(2 / 8)


@pytest.mark.parametrize(
    ("cells", "verdict", "step"),
    [
        ((180, 10, 20, 190), "usually agrees with people, though", "estimate"),
        ((180, 120, 20, 80), "often disagrees with people", "improve"),
        ((9, 2, 1, 8), "needs more labels", "grade new answers"),
        ((100, 100, 100, 100), "not shown to be better than a coin", "improve"),
    ],
)
def test_the_headline_says_whether_to_trust_the_judge(cells, verdict, step):
    headline = validate(counted(**dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True)))).headline
    assert verdict in headline.lead
    assert step in headline.rest.partition("Next, ")[2]


def test_a_disagreement_shows_the_gold_answer_unless_texts_are_withheld():
    table = counted(tp=20, fp=5, fn=5, tn=20)
    result = validate(table.assign(response=table.index.astype(str), reference="Lisbon"))
    assert "Lisbon" in str(result) and "Lisbon" in result.to_html()
    assert "Lisbon" not in result.to_html(examples=False)


@pytest.mark.parametrize(("errors", "is_shown"), [(0, True), (30, False)])
def test_answers_are_sorted_for_people_only_where_that_spares_work(errors, is_shown):
    table = counted(tp=100, fp=errors, fn=errors, tn=100)
    rest = table.assign(item=[f"new {n}" for n in table.index], human=np.nan)
    result = validate(pd.concat([table, rest]), labels_chosen="random")
    assert ("Which answers need a person" in str(result)) == is_shown
