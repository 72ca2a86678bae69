"""`validate --baseline`."""

import numpy as np
import pandas as pd
import pytest

from judgebias import InputError, validate


def judged(seed=0, size=200, **errors):
    """Each judge errs on its share of the rows."""
    rng = np.random.default_rng(seed)
    human = 1 * (rng.random(size) < 0.6)
    rows = pd.DataFrame({"id": range(size), "human": human})
    rows["response"] = [f"<b>answer {n}</b>" for n in range(size)]
    return pd.concat(
        rows.assign(judge=name, score=human ^ (rng.random(size) < share), cost=0.01 * number)
        for number, (name, share) in enumerate(errors.items(), 1)
    )


def test_each_view_has_the_gain_the_errors_and_the_cost():
    rows = judged(old=0.3, new=0.05)
    result = validate(rows, baseline="old")
    new, old = result.to_dict()["judges"]
    was, now = (rows[rows.judge == name].eval("score != human") for name in ("old", "new"))
    assert (new["fixed"], new["broken"]) == ((was & ~now).sum(), (now & ~was).sum())
    difference = new["kappa"]["estimate"] - old["kappa"]["estimate"]
    assert new["gain"]["estimate"] == pytest.approx(difference)
    assert (old["gain"], old["fixed"]) == (None, None)
    assert result.headline.startswith('"new" is closer to people than "old":')
    assert result.headline.endswith('Next, switch to "new".')
    assert all(was[int(one["item"])] == one["fixed"] for one in new["changed_errors"])
    for view in (str(result), result.to_markdown(), result.to_html()):
        assert all(part in view for part in ("Gain over old", "Errors fixed", "0.02", "answer "))
    assert "<b>answer" not in result.to_html()
    assert "b&gt;answer" not in result.to_html(examples=False)
    assert validate(rows, baseline="new").headline.startswith('"old" is further from people')


def test_the_baseline_is_left_out_of_the_gate():
    rows = judged(old=0.3, new=0.05, other=0.3)
    assert validate(rows, baseline="old", judge="new", require="kappa=0.7").gate.passed
    assert validate(rows, baseline="old", require="kappa=0.7").gate.exit == 1


def test_the_luckiest_of_many_is_not_proven():
    rows = judged(12, 100, **dict.fromkeys("abcdefghij", 0.2))
    result = validate(rows, baseline="a")
    (lucky, *_) = (one for one in result.judges if one.gain and one.gain.ci[0] > 0)
    assert "is not shown to be closer" in result.headline.lead and "by luck" in result.headline
    (alone, _) = validate(rows, baseline="a", judge=lucky.judge).judges
    assert (alone.gain, alone.against_baseline) == (lucky.gain, "better")


def test_a_pair_is_shown_as_the_new_judge_saw_it():
    pair = {"id": 1, "response_a": "good", "response_b": "bad", "human": "a"}
    turned = {"id": 1, "response_a": "bad", "response_b": "good", "human": "b"}
    rows = [pair | {"judge": "old", "verdict": "b"}, turned | {"judge": "new", "verdict": "b"}]
    rows[0] |= {"system_a": "x", "system_b": "y"}
    rows[1] |= {"system_a": "y", "system_b": "x"}
    (one,) = validate(rows, baseline="old").judges[0].changed_errors
    assert (one.responses, one.before, one.after, one.human) == (("bad", "good"), 1, 0, 0)


def test_what_cannot_be_compared_is_refused(tmp_path):
    rows = judged(old=0.3, new=0.05)
    files = [tmp_path / "old.csv", tmp_path / "new.csv"]
    for file in files:
        rows[rows.judge == file.stem].assign(judge="one model").to_csv(file, index=False)
    apart = rows.assign(metric=rows.judge.map({"old": "tone", "new": "style"}))
    for source, more, said in (
        (rows, {"baseline": "olde"}, "baseline='olde'.* new and old"),
        (rows, {"judge": "old"}, "name the same judge"),
        (files[0], {}, "no second one"),
        (files, {}, "part_per='judge'"),
        (apart, {}, "No metric"),
    ):
        with pytest.raises(InputError, match=said):
            validate(source, **{"baseline": "old", **more})
    assert validate(files, baseline="old", part_per="judge").judges[0].gain.ci[0] > 0
