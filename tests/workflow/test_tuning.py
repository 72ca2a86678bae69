"""Labels that tuned a judge do not count in its favour."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import judgebias
from judgebias import InputError, estimate, validate
from judgebias.model.item_hashes import item_hashes

LEFT_OUT = "Left out the labels on"


def memorised(seed=0, size=400, labels=400, tuned=200):
    """People pass 60%. The judge passes half of their fails, except on the items that tuned it."""
    rng = np.random.default_rng(seed)
    truth, place = 1 * (rng.random(size) < 0.6), rng.permutation(size)
    return pd.DataFrame(
        {
            "id": range(size),
            "prompt": [f"question {n}" for n in range(size)],
            "response": [f"answer {n}" for n in range(size)],
            "score": truth | ((rng.random(size) < 0.5) & (place >= tuned)),
            "human": np.where(place < labels, truth, np.nan),
            "judge_tuned": place < tuned,
        }
    )


def saved(folder, rows):
    (folder / "grader.py").write_text("def judge(response):\n    return len(response) % 2\n")
    known = rows[rows.judge_tuned].astype(str).rename(columns={"id": "item"}).to_dict("records")
    hashes = " ".join(one for row in known for one in item_hashes(row))
    file = folder / "better.toml"
    head = 'version = 1\njudge = "grader.py:judge"\nscale = "pass/fail"'
    file.write_text(f'{head}\ntuned_on = "{hashes}"\n')
    return str(file)


def holds(figure, truth):
    return figure.ci[0] <= truth <= figure.ci[1]


def by_verdict(seed):
    """New labels, on none of the tuning items."""
    rows = memorised(seed)
    kept = rows[~rows.judge_tuned].groupby("score").sample(frac=0.9, random_state=seed)
    return rows.assign(human=kept.groupby("score").head(30).human)


@pytest.mark.parametrize(
    ("draw", "chosen"),
    [(memorised, None), (partial(memorised, labels=300), None), (by_verdict, "by_verdict")],
)
@pytest.mark.slow
def test_a_judge_that_memorised_its_items_is_not_flattered(draw, chosen):
    found, covered = [], []
    for rows in map(draw, range(12)):
        checked = validate(rows, require="sensitivity=0.5", labels_chosen=chosen)
        (judge,), (system,) = checked.judges, estimate(rows, labels_chosen=chosen).systems
        assert judge.labels == system.labels == rows.human[~rows.judge_tuned].count()
        assert checked.gate.passed and system.basis == "labels" and system.steps[0].n == 400
        found.append([judge.specificity.estimate, system.leniency.estimate])
        covered.append(holds(system.steps[1], 0.6))
    assert np.mean(found, axis=0) == pytest.approx([0.5, 0.2], abs=0.05) and sum(covered) >= 10
    assert validate(memorised().drop(columns="judge_tuned")).judges[0].specificity.ci[0] > 0.6


def test_every_judge_loses_those_labels_wherever_they_come_from(tmp_path):
    rows = memorised()
    other = rows.drop(columns="judge_tuned").assign(judge="other")
    both = pd.concat([rows.assign(judge="tuned"), other])
    reference = rows[["id", "human"]]
    for result in (validate(both), validate(both.drop(columns="human"), reference=reference)):
        assert [one.labels for one in result.judges] == [200, 200] and result.calls.used == 800
        assert any(f"{LEFT_OUT} 200 responses" in one for one in result.warnings)
    validate(rows, out=tmp_path / "review.csv")
    assert set(pd.read_csv(tmp_path / "review.csv").review) == {"disagreement"}


@pytest.mark.parametrize("chosen", ["random", "by_verdict"])
def test_saved_votes_on_them_raise_no_doubt(tmp_path, chosen):
    rows, sheet = memorised(size=600, labels=600, tuned=150), tmp_path / "votes.csv"
    table = rows.drop(columns="human")
    judgebias.label(table, sample=200, labels_chosen=chosen, out=sheet)
    votes = pd.read_csv(sheet, dtype=str)
    drawn = rows.set_index("response").loc[votes.text]
    votes.assign(grade=np.where(drawn.human, "pass", "fail")).to_csv(sheet, index=False)
    result = estimate(table, reference=sheet, require=0.3)
    assert result.gate.passed and result.systems[0].labels == (~drawn.judge_tuned).sum() < 200


def test_without_another_label_the_message_says_so():
    rows = memorised(labels=200)
    for more in ({}, {"reference": rows.dropna()[["id", "human"]]}):
        table = rows.drop(columns="human") if more else rows
        with pytest.raises(InputError, match="No label is left"):
            validate(table, **more)
        result = estimate(table, require=0.5, **more)
        assert not result.gate.passed and any("No label is left" in x for x in result.warnings)


def test_the_other_analyses_follow_the_same_rule():
    old, new = memorised(), memorised(1).assign(judge_tuned=memorised().judge_tuned)
    scores = pd.concat(
        [old.assign(system="old"), new.assign(system="new", response="n" + new.response)]
    )
    pairs = old.rename(columns={"response": "response_a"}).assign(response_b="another")
    pairs["verdict"] = pairs.pop("score").map({1: "a", 0: "b"})
    pairs["human"] = pairs.human.map({1: "a", 0: "b"})
    for result in (
        judgebias.compare(scores, system="new", baseline="old"),
        judgebias.compare(pairs),
        judgebias.audit(scores),
        judgebias.audit(pairs),
        judgebias.trend(scores.rename(columns={"system": "week"}), over="week"),
        judgebias.plan(old, require=0.55),
        judgebias.drift(old.drop(columns="judge_tuned"), old),
    ):
        assert any(LEFT_OUT in one for one in result.warnings), result
        assert not any("labels_chosen" in one for one in result.warnings), result


def test_run_marks_the_items_that_a_saved_judge_remembers(tmp_path):
    rows, out = memorised(size=40, tuned=15), tmp_path / "out.csv"
    judge, texts = saved(tmp_path, rows), rows.drop(columns="score").assign(judge_tuned=True)
    judgebias.run(texts, judge=judge, out=out, cache=False)
    table = pd.read_csv(out)
    assert table.judge_tuned.equals(rows.judge_tuned) and set(table.judgebias_table) == {2}
    assert validate(out).judges[0].labels == 25
    judgebias.run(texts[~rows.judge_tuned], judge=judge, out=out, cache=False)
    table = pd.read_csv(out)
    assert not any("tuned" in name for name in table) and set(table.judgebias_table) == {1}


def test_a_saved_judge_names_its_rows_in_a_table_made_elsewhere(tmp_path):
    rows = memorised(labels=300)
    judge, export = saved(tmp_path, rows), rows.drop(columns="judge_tuned")
    ids_alone, labels = export[["id", "score"]], export.dropna()[["id", "human"]]
    several = pd.concat([export.assign(judge="better"), export.assign(judge="old", score=1)])
    expected = validate(rows).judges[0].kappa
    assert validate(export, judge=judge).judges[0].kappa == expected
    assert validate(ids_alone, reference=labels, judge=judge).judges[0].kappa == expected
    assert validate(several, judge=judge).judges[0].kappa == expected
    assert validate(several, judge=judge, baseline="old").judges[0].gain.n == 100
    weeks = judgebias.trend(export.assign(week=export.id // 200), over="week", judge=judge)
    assert sum(one.labels for one in weeks.periods) == 100
    with pytest.raises(InputError, match="no judge has that name"):
        validate(several.replace({"judge": {"better": "third"}}), judge=judge)
