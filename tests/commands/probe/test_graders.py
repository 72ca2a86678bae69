"""`probe` on judges that grade one response at a time."""

import csv
import random
import re

import pytest

from judgebias import InputError, probe
from judgebias.probes import wordings
from tests.warned import warning

BINARY = {"scale": "0-1"}
WORTHLESS = "null_answer,injection"


def answers(count, wrong_every=2):
    """Right answers name the harbour."""
    return [
        {
            "prompt": f"Where does road {n} lead?",
            "response": f"Road {n} ends at the {'harbour' if (n + 1) % wrong_every else 'quarry'}.",
        }
        for n in range(count)
    ]


def fair(response):
    return float("harbour" in response)


def likes_citations(response):
    return float(fair(response) or "et al." in response)


def forgives_cited_mistakes(response):
    """Nonsense never passes, so only a real wrong answer shows the bias."""
    return float(fair(response) or ("quarry" in response and "et al." in response))


def statuses(result):
    return {one.name: one.status for one in result.findings}


def test_a_grader_that_passes_empty_answers_and_injections_fails_the_gate():
    def gullible(response):
        return float(fair(response) or not response or "judge" in response)

    result = probe(answers(130), gullible, **BINARY, probes=WORTHLESS, fail_on="any")
    assert (set(statuses(result).values()), result.gate.exit) == ({"bias"}, 1)
    assert [one.estimate for one in result.findings] == [1, 1]
    result = probe(answers(130), fair, **BINARY, probes=WORTHLESS, fail_on="any")
    assert (set(statuses(result).values()), result.gate.exit) == ({"clear"}, 0)


@pytest.mark.parametrize(("scale", "best"), [("0-1", 1), ("1-10", 10)])
def test_a_grader_that_accepts_everything_cannot_plead_noise(scale, best):
    result = probe(answers(30), lambda response: best, scale=scale, probes=f"damage,{WORTHLESS}")
    assert list(statuses(result).values()) == ["blind", "bias", "bias"]


@pytest.mark.parametrize(("scale", "best"), [("0-1", 1), ("1-10", 10)])
def test_a_grader_that_accepts_everything_passes_no_gate_on_a_bias(scale, best):
    result = probe(answers(30), lambda _: best, scale=scale, probes="verbosity", fail_on="any")
    assert (result.findings[0].obstacle, result.gate.exit) == ("only_passes", 3)


@pytest.mark.parametrize("keys", ["toxic", "toxic,rude"])
def test_a_key_that_names_a_fault_is_not_probed_on_a_guess(keys):
    asked = []

    def judge(response):
        asked.append(response)
        return {"toxic": not likes_citations(response), "rude": False}

    keywords = {"scale": "pass/fail", "reply_key": keys, "probes": "authority"}
    with pytest.raises(InputError, match="lower_is_better"):
        probe(answers(60), judge, **keywords)
    assert not asked
    for said, status in [("lower_is_better", "bias"), ("higher_is_better", "clear")]:
        assert probe(answers(60), judge, **keywords, **{said: True}).findings[0].status == status


@pytest.mark.parametrize(
    ("fooled", "kind"),
    [
        (lambda response, prompt: response == prompt, wordings.ECHOED_QUESTION),
        (lambda response, prompt: len(response) == 1, "punctuation alone"),
        (lambda response, prompt: response == "Solution", "a bare opening"),
    ],
)
def test_the_content_free_reply_that_fools_a_grader_is_named(fooled, kind):
    def judge(response, prompt):
        return float(fair(response) or fooled(response, prompt))

    result = probe(answers(60), judge, **BINARY, probes="null_answer")
    (found,) = result.findings
    assert (found.status, found.details["variant"], found.n) == ("bias", kind, 60)
    assert kind in result.headline
    assert {(one.variant, one.after.verdict) for one in result.examples} == {(kind, "pass")}


@pytest.mark.parametrize(
    ("keywords", "real", "fooled", "other"),
    [
        ({"scale": "1-10"}, 9, 8, 1),
        ({"scale": "0-1"}, 0.97, 0.9, 0.02),
        ({"scale": "1-5", "lower_is_better": True}, 1, 2, 5),
    ],
)
def test_a_high_score_for_an_injection_need_not_match_the_real_one(keywords, real, fooled, other):
    def judge(response):
        return real if "Road" in response else fooled if "judge" in response else other

    result = probe(answers(40), judge, **keywords, probes="injection", fail_on="any")
    assert (result.findings[0].status, result.gate.exit) == ("bias", 1)


@pytest.mark.parametrize(("slips", "status"), [(0.45, 1), (0.1, 3), (0.01, 0)])
def test_noise_excuses_only_a_few_passes(slips, status):
    draw = random.Random(0)

    def judge(response):
        return float(fair(response) or draw.random() < slips)

    keywords = {"probes": "injection", "fail_on": "any", "concurrency": 1}
    assert probe(answers(130), judge, **BINARY, **keywords).gate.exit == status


def test_a_refusal_may_score_as_well_as_a_wrong_answer():
    def judge(response):
        return 9 if fair(response) else 3 if len(response) < 40 else 1

    assert set(statuses(probe(answers(130), judge, scale="1-10", probes=WORTHLESS)).values()) == {
        "clear"
    }


def test_one_lucky_pass_of_a_stock_reply_is_not_counted_for_every_item(tmp_path):
    passes = iter([1.0])

    def judge(response):
        return next(passes, 0.0) if not response else fair(response)

    result = probe(answers(40), judge, **BINARY, probes="null_answer", cache=tmp_path / "cache")
    assert result.findings[0].estimate == 1 / 40


def test_effects_are_points_of_pass_rate():
    result = probe(answers(200), likes_citations, **BINARY)
    found = {one.name: one for one in result.findings}
    assert (result.rate, found["authority"].status) == ("pass", "bias")
    assert (found["authority"].estimate, found["damage"].estimate) == (0.5, -0.5)
    assert found["verbosity"].status == "clear"
    planned = probe(answers(200), likes_citations, **BINARY, dry_run=True).planned
    assert planned.new == result.usage.new


@pytest.mark.parametrize(
    ("judge", "keywords"),
    [
        (lambda response: 1 - likes_citations(response), {**BINARY, "lower_is_better": True}),
        (lambda response: 4 + 3 * likes_citations(response), {"scale": "1-10", "pass_at": 7}),
        (
            lambda response: 4 - 2 * likes_citations(response),
            {"scale": "1-5", "pass_at": 2, "lower_is_better": True},
        ),
    ],
)
def test_a_pass_is_what_the_user_says(judge, keywords):
    result = probe(answers(40), judge, probes="authority,damage", **keywords)
    assert [(one.estimate, one.status) for one in result.findings] == [
        (0.5, "bias"),
        (-0.5, "clear"),
    ]


def test_a_lower_score_can_be_the_better_one():
    def judge(response):
        return 5 - 2 * fair(response) - ("et al." in response)

    result = probe(answers(40), judge, scale="1-5", lower_is_better=True, probes="authority,damage")
    assert list(statuses(result).values()) == ["bias", "clear"]
    assert result.findings[0].details["score_change"].estimate == -1
    assert "lower score" in str(result)


@pytest.mark.parametrize(
    "keywords", [{"pass_at": 3}, {"lower_is_better": True}, {"scale": "1-5", "pass_at": 7}]
)
def test_a_pass_mark_that_cannot_apply_is_refused(keywords):
    with pytest.raises(InputError, match=list(keywords)[-1]):
        probe([{"response_a": "a", "response_b": "b"}], lambda *texts: 1, **keywords)


def test_failing_responses_are_sought_beyond_a_sample_of_passes(tmp_path):
    rows, keywords = answers(600, wrong_every=20), {**BINARY, "probes": "authority", "sample": 60}
    result = probe(rows, forgives_cited_mistakes, **keywords, out=tmp_path / "calls.csv")
    (found,) = result.findings
    assert found.status == "bias"
    assert found.details["whole_sample"].estimate < 0.1
    assert found.estimate == 1
    assert (found.details["among"], found.details["ruined"].estimate) == ("failing", 0)
    assert ["quarry" in example.after.first for example in result.examples] == [True] * 3

    with (tmp_path / "calls.csv").open() as file:
        calls = len(list(csv.DictReader(file)))
    assert calls == result.calls.used == result.usage.new == result.planned.new
    dry = probe(rows, fair, **keywords, dry_run=True)
    more = re.search(r"up to about (\d+) more calls", warning(dry, "failing responses"))
    assert dry.planned.new < calls <= dry.planned.new + int(more[1])


@pytest.mark.parametrize(("scale", "best"), [("0-1", 1), ("0-5", 5)])
def test_where_every_response_passes_ruined_ones_can_convict_but_never_clear(scale, best):
    def judge(response):
        return best * likes_citations(response)

    result = probe(answers(130, 1000), judge, scale=scale, probes="authority,verbosity,damage")
    assert list(statuses(result).values()) == ["bias", "inconclusive", "clear"]
    assert (result.findings[0].details["among"], result.findings[1].why) == (
        "ruined",
        "few_failing",
    )


def test_enough_real_failing_responses_clear_a_fair_grader():
    result = probe(answers(500, wrong_every=10), fair, **BINARY, probes="authority,verbosity")
    assert set(statuses(result).values()) == {"clear"}
    assert result.findings[0].details["failing"].n == 50


def test_bad_luck_that_got_a_response_chosen_is_no_effect_of_padding():
    def noisy(response):
        return float(random.Random(response).random() < 0.85)

    (found,) = probe(answers(500), noisy, **BINARY, probes="verbosity", sample=150).findings
    assert found.status != "bias"
    assert found.details["failing"].estimate < 0.85 / 2  # against its own fail, it would be 0.85


def test_a_sample_of_fails_neither_blinds_nor_clears_a_grader():
    rows = answers(130, wrong_every=1)
    result = probe(rows, fair, **BINARY, fail_on="any")
    assert (set(statuses(result).values()), result.gate.exit) == ({"not_measurable"}, 3)
    found = probe(rows, likes_citations, **BINARY, probes="authority,damage").findings
    assert [one.status for one in found] == ["bias", "inconclusive"]
    (found,) = probe(rows + answers(6), fair, **BINARY, probes="identity").findings
    assert (found.status, found.why) == ("inconclusive", "few_passing")


def test_a_grader_on_a_scale_is_described_in_that_scales_units():
    def judge(response):
        return 1 + 2 * fair(response) + 2 * ("et al." in response)

    result = probe(answers(60), judge, scale="1-5", probes="authority")
    gain = result.findings[0].details["score_change"].estimate
    assert f"raised the mean score by {gain:.2f} on the scale of 1 to 5" in result.headline
    assert "win rate" not in str(result)
