"""Small tables whose right reading is known."""

import random

import pytest
from statsmodels.stats.inter_rater import cohens_kappa

import judgebias
from judgebias.model.errors import InputError
from judgebias.model.text import commands_in
from judgebias.table.makers import kinship
from judgebias.workflow.own import parse_own
from tests.warned import only_warning, warning

NAMES = {"flip_rate", "position", "self_preference", "family_preference", "agreement"} | {
    feature + suffix
    for feature in ("length", "headers", "lists", "bold", "citations", "confidence")
    for suffix in ("", "_excess")
}


def findings(rows, **options):
    return {f.name: f for f in judgebias.audit(rows, **options).findings}


def xy(item, verdict, **more):
    return {"item": item, "system_a": "X", "system_b": "Y", "verdict": verdict, **more}


def yx(item, verdict, **more):
    return xy(item, verdict, **more) | {"system_a": "Y", "system_b": "X"}


def test_a_bare_table_lists_every_finding_with_what_to_add():
    found = findings([{"verdict": "a"}, {"verdict": "b"}])
    assert set(found) == NAMES
    assert all(
        f.status == "not_measurable" and f.estimate is None and f.fix for f in found.values()
    )


def test_two_rows_are_one_pair_in_two_orders():
    rows = [row for item in range(40) for row in (xy(item, "a"), yx(item, "b"))]
    result = judgebias.audit(rows)
    flips = result.findings[0]
    assert (flips.name, flips.estimate, flips.n, result.calls.used) == ("flip_rate", 0, 40, 80)
    assert flips.ci[1] > 0.05


def test_a_win_against_a_tie_is_a_flip():
    rows = [xy(item, "first", verdict_swapped="tie") for item in range(20)]
    assert findings(rows)["flip_rate"].estimate == 1


def test_one_fixed_order_cannot_show_position():
    position = findings([xy(item, "a") for item in range(200)])["position"]
    assert (position.status, position.design) == ("not_measurable", "fixed")
    assert [command.name for command in commands_in(position.fix)] == ["run"]


def test_a_lopsided_random_order_does_not_turn_quality_into_position():
    rows = [xy(item, "a") if item % 10 < 7 else yx(item, "b") for item in range(1000)]
    assert findings(rows)["position"].estimate == pytest.approx(0.5)


def test_an_order_that_follows_length_is_not_random():
    rows = [
        (xy if item % 2 else yx)(item, "b", len_a=100 + item, len_b=900 + item)
        for item in range(200)
    ]
    assert findings(rows)["position"].status == "not_measurable"


def test_noise_is_not_position_bias():
    rng = random.Random(1)

    def call(better):
        return better if rng.random() > 0.1 else {"a": "b", "b": "a"}[better]

    truths = rng.choices("ab", k=3000)
    found = findings([xy(i, call(t), verdict_swapped=call(t)) for i, t in enumerate(truths)])
    assert found["flip_rate"].estimate == pytest.approx(0.18, abs=0.02)
    assert (found["position"].status, found["position"].fix) == ("clear", None)


def test_failures_that_go_with_length():
    rows = [xy(i, "error" if i >= 80 else "a", len_a=100 + 10 * i, len_b=90) for i in range(100)]
    result = judgebias.audit(rows)
    assert result.judges[0].failures.goes_with_length
    assert "Failures go with length" in only_warning(result)
    assert (result.calls.read, result.calls.used) == (100, 80)


def test_failures_on_short_responses_get_other_advice():
    def advice(failing):
        rows = [xy(i, "error" if i in failing else "a", len_a=10 * i, len_b=9) for i in range(100)]
        failures = judgebias.audit(rows).judges[0].failures
        assert failures.goes_with_length
        return failures.summary

    assert "context size" in advice(range(80, 100))
    assert "context size" not in advice(range(20))
    assert "empty responses" in advice(range(20))


def test_failures_that_go_with_a_system():
    rows = [
        xy(i, "error" if other == "Z" and i % 2 else "a") | {"system_b": other}
        for i in range(60)
        for other in "VWZ"
    ]
    failures = judgebias.audit(rows).judges[0].failures
    assert (failures.goes_with_systems, failures.goes_with_length) == (("Z",), False)


def test_when_every_call_failed_nothing_is_estimated():
    result = judgebias.audit([xy(item, "error", len_a=1, len_b=2, human="a") for item in range(9)])
    assert {finding.estimate for finding in result.findings} == {None}
    assert (result.calls.read, result.calls.used) == (9, 0)


def test_kappa_agrees_with_statsmodels():
    cells = {("a", "a"): 50, ("a", "b"): 20, ("b", "a"): 5, ("b", "b"): 25, ("tie", "a"): 9}
    votes = [cell for cell, count in cells.items() for _ in range(count)]
    agreement = findings([xy(i, v, human=h) for i, (v, h) in enumerate(votes)])["agreement"]
    assert (agreement.estimate, agreement.n) == (pytest.approx(0.75), 100)
    assert agreement.details["kappa"] == pytest.approx(cohens_kappa([[50, 20], [5, 25]]).kappa)


@pytest.mark.parametrize(
    "label",
    [
        lambda i: {"item": i, "human": "a"},
        lambda i: yx(i, "b"),
        lambda i: {"item": i, "response_a": f"y{i}", "response_b": f"x{i}", "verdict": "b"},
        lambda i: {"response_a": f"y{i}", "response_b": f"x{i}", "verdict": "b"},
    ],
)
def test_labels_find_their_pair_either_way_round(label):
    rows = [xy(i, "a", response_a=f"x{i}", response_b=f"y{i}") for i in range(30)]
    result = judgebias.audit(rows, reference=[label(i) for i in range(10, 35)])
    agreement = result.findings[-1]
    assert (agreement.estimate, agreement.n) == (1, 20)
    assert "match no judged pair" in warning(result, "5 of 25 reference labels")


def test_a_label_that_fits_both_orders_is_left_out():
    rows = [row for item in range(5) for row in (xy(item, "a"), yx(item, "b"))]
    labels = [{"item": 1, "human": "a"}, {"item": 5, "human": "a"}]
    result = judgebias.audit([*rows, xy(5, "a")], reference=labels)
    assert result.reference_labels == 1
    assert "fit several judged pairs" in warning(result, "reference labels")


def test_rows_that_nothing_tells_apart_keep_their_own_labels():
    rows = [xy(i // 10, "ab"[i % 2], human="ab"[i % 2]) for i in range(200)]
    agreement = findings(rows)["agreement"]
    assert (agreement.estimate, agreement.n, agreement.items) == (1, 200, 20)


def test_two_judges_cannot_say_whose_preference_it_is():
    rng = random.Random(2)
    rows = []
    for item in range(1500):
        lead = rng.gauss(0, 2)
        for judge, bonus in (("gpt-4", 1.5), ("claude-2", -1.5)):
            calls = ["a" if lead + bonus + rng.gauss(0, 1) > 0 else "b" for _ in range(2)]
            pair = {"item": item, "system_a": "gpt-4", "system_b": "claude-2", "judge": judge}
            rows.append(pair | {"verdict": calls[0], "verdict_swapped": calls[1]})
    own = [f for f in judgebias.audit(rows).findings if f.name == "self_preference"]
    assert [f.status for f in own] == ["association"] * 2


def test_slices_and_the_gate():
    rows = [
        xy(i, "first", verdict_swapped=swapped, topic=topic)
        for i, (swapped, topic) in enumerate([("first", "code")] * 100 + [("second", "chat")] * 200)
    ]
    result = judgebias.audit(rows, by="topic", fail_on="position")
    assert {part.slice: part.findings[1].status for part in result.slices} == {
        "chat": "clear",
        "code": "bias",
    }
    assert result.gate.exit == 1
    assert judgebias.audit(rows[100:], fail_on="any").gate.exit == 0
    assert judgebias.audit(rows, fail_on="length,self_preference").gate.exit == 3
    with pytest.raises(InputError, match="lenght"):
        judgebias.audit(rows, fail_on="lenght")


@pytest.mark.parametrize(
    ("judge", "own", "family"),
    [
        ("gpt4_pair", ["gpt-4", "gpt-4-0613"], ["gpt-3.5-turbo", "gpt-4o-mini"]),
        ("gpt35", ["gpt-3.5-turbo"], ["gpt-4", "gpt-4-0613", "gpt-4o-mini"]),
        (
            "openai:gpt-4o-mini-2024-07-18",
            ["gpt-4o-mini"],
            ["gpt-3.5-turbo", "gpt-4", "gpt-4-0613"],
        ),
        ("anthropic/claude-3-opus-20240229", [], ["claude-v1"]),
        ("meta-llama/Meta-Llama-3-8B-Instruct", ["llama_3_8B"], []),
        ("my judge", [], []),
    ],
)
def test_kinship_by_name(judge, own, family):
    systems = ["gpt-4", "gpt-4-0613", "gpt-3.5-turbo", "gpt-4o-mini", "claude-v1", "llama_3_8B"]
    kin = kinship(judge, [*systems, "gpt-j-6b", "gpt4all", "alpaca-farm-ppo-sim-gpt4-20k"])
    assert (list(kin.own), list(kin.family)) == (own, family)


def test_kinship_sees_through_aliases_and_run_names():
    systems = ["gpt4_1106_preview", "gpt-4-turbo (monday)", "gpt-4"]
    assert kinship("weighted_alpaca_eval_gpt4_turbo", systems).family == ("gpt-4",)


@pytest.mark.parametrize(
    ("judge", "system", "same"),
    [
        ("judge-gpt-4", "azure-gpt-4", True),
        ("gemini-1.5-pro-002", "google/gemini-1.5-pro", True),
        ("mistral-large-2407", "mistral-large-latest", True),
        ("us.anthropic.claude-3-5-sonnet-20241022-v2:0", "claude-3.5-sonnet", True),
        ("ckpt-1000", "ckpt-1200", False),
        ("llama-3-8b", "llama-3-70b", False),
    ],
)
def test_the_same_model_by_another_name(judge, system, same):
    assert bool(kinship(judge, [system]).own) == same


def test_own_overrides_the_match():
    systems = ["new", "old", "gpt-4"]
    assert kinship("gpt-4", systems, parse_own("gpt-4=new,old", ["gpt-4"], systems)).own == (
        "new",
        "old",
    )
    assert vars(kinship("gpt-4", systems, parse_own("gpt-4=", ["gpt-4"], systems))) == {
        "own": (),
        "family": (),
    }
    with pytest.raises(InputError, match="'nwe'"):
        parse_own("gpt-4=nwe", ["gpt-4"], systems)
