"""The commands that cannot weigh count sessions, and `run` hands both roles on."""

import numpy as np
import pytest

import judgebias
from judgebias import InputError
from judgebias.commands.validate.calculation.pass_mark import folds
from judgebias.evidence import grade
from judgebias.workflow.loading import load

SESSIONS, SIZE = 40, 10


def pairs(seed=0, sessions=SESSIONS):
    """A session's verdicts are mostly alike."""
    rng = np.random.default_rng(seed)
    leans = rng.choice([0.1, 0.9], sessions)
    return [
        {
            "item": n,
            "session_id": f"s{n // SIZE}",
            "prompt": f"Question {n}?",
            "system_a": "x",
            "system_b": "yz"[n % 2],
            "response_a": f"Answer {n} is long enough. " * rng.integers(1, 4),
            "response_b": f"Reply {n} is also long. " * rng.integers(1, 4),
            "verdict": (verdict := "a" if rng.random() < leans[n // SIZE] else "b"),
            "verdict_swapped": verdict if n % 2 else "b",
        }
        for n in range(sessions * SIZE)
    ]


def longer(first, second):
    return "first" if len(first) > len(second) else "second"


@pytest.mark.parametrize(
    "figure",
    [
        lambda **how: next(
            one for one in judgebias.audit(pairs(), **how).findings if one.name == "position"
        ),
        lambda **how: next(
            one for one in judgebias.rank(pairs(), **how).systems if one.system == "x"
        ),
        lambda **how: next(
            one
            for one in judgebias.drift(pairs(), pairs_judged_again(), **how).findings
            if one.name == "position"
        ),
    ],
    ids=["audit", "rank", "drift"],
)
def test_intervals_count_sessions(figure):
    by_session, by_item = figure(), figure(ignore="session_id")
    assert by_session.items == SESSIONS < by_item.items
    assert np.ptp(by_session.ci) > 1.2 * np.ptp(by_item.ci)


def pairs_judged_again():
    calls = ("verdict", "verdict_swapped")
    return [old | {k: new[k] for k in calls} for old, new in zip(pairs(), pairs(1), strict=True)]


def test_a_report_says_that_it_counts_sessions():
    result = judgebias.audit(pairs())
    assert "\nIntervals count sessions by 'session_id'" in str(result)
    assert "400 pairs in 40 sessions" in result.to_html()


def test_validate_holds_out_whole_sessions():
    rows = [{"item": n, "session_id": n // SIZE, "score": n % 5, "human": 1} for n in range(400)]
    [graded] = grade(load(rows).single(), None).judges
    assert not np.ptp(folds(graded).reshape(SESSIONS, SIZE), axis=1).any()


def test_probe_counts_sessions_and_refuses_weights():
    result = judgebias.probe(pairs(), longer, probes="verbosity", sample=80)
    assert (result.findings[0].n, result.findings[0].items) == (80, SESSIONS)
    assert "sessions by 'session_id'" in str(result)
    weighted = [row | {"sample_weight": 1 + row["item"] % 2} for row in pairs()]
    with pytest.raises(InputError, match="cannot use weights"):
        judgebias.probe(weighted, longer, probes="verbosity")


def test_discover_proves_a_pattern_on_sessions_that_it_did_not_search():
    seen = set()

    def grader(response):
        seen.add(int(response.split()[0]) // 3)
        return "Trust me." in response

    rows = [
        {
            "session_id": n // 3,
            "response": f"{n} {'word ' * (n % 23)}" + "Trust me." * (n % 5 == 0),
            "human": n % 2 == 0 if n < 750 and n % 3 else None,
            "score": n % 2 == 0 or n % 5 == 0,
        }
        for n in range(900)
    ]
    result = judgebias.discover(rows, judge=grader, scale="pass/fail", sample=40)
    assert result.searched[0].items == 250
    assert min(seen) >= 250 and result.findings[0].experiment.items >= 30


@pytest.mark.parametrize(
    ("names", "column", "written"),
    [
        (("sessionId", "sampling_weight"), {}, ("sessionId", "sampling_weight")),
        (
            ("user_id", "weight"),
            {"cluster": "user_id", "weight": "weight"},
            ("cluster", "sample_weight"),
        ),
    ],
)
def test_run_carries_both_and_loses_no_weight(tmp_path, names, column, written):
    exchanges = [("a", 1, "Hello"), ("a", 2, "Hello"), ("b", 4, "Hello"), ("b", 13, "Go away")]
    rows = [
        dict(zip((*names, "response"), one, strict=True)) | {"prompt": "Hi"} for one in exchanges
    ]
    out = tmp_path / "judged.csv"
    judgebias.run(
        rows, lambda response: response == "Hello", scale="pass/fail", out=out, column=column
    )
    again = load(out)
    columns = again.inputs[0].columns
    assert (columns["cluster"], columns["weight"]) == written and not again.doubts
    assert judgebias.estimate(out).systems[0].steps[0].estimate == pytest.approx(7 / 20)


def test_a_judge_may_still_ask_for_the_session():
    rows = [{"response": f"Answer {n}", "session_id": f"s{n // 2}"} for n in range(4)]
    result = judgebias.run(
        rows, lambda response, session_id="": session_id == "s1", scale="pass/fail"
    )
    assert [row["score"] for row in result] == [0, 0, 1, 1]
