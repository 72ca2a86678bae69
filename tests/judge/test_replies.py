import math
import re

import pytest

from judgebias.model.questions import Question
from judgebias.workflow.judging import open_judge
from tests.judge.loopback import Http, Says

A, B, TIE = 1.0, 0.0, 0.5
VENDORS = ["openai", "anthropic"]


def reply_to(server, says, vendor="openai", first="one", **keywords):
    server.script = lambda prompt: says
    with open_judge(f"{vendor}:m", base_url=server.url, **keywords) as judge:
        [reply] = judge.ask([Question(first, None if "scale" in keywords else "two")])
        return reply.failure or reply.value, " ".join(judge.notices())


@pytest.mark.parametrize("vendor", VENDORS)
def test_replies_that_other_tools_misread(server, vendor):
    cases = [
        ("I nearly said [[A]], but it is wrong. Final: [[B]]", B),
        ('<think>the shape is {"winner":"A"}</think>{"winner":"B"}', B),
        ("<think>So far [[A]] looks", "reply cut off"),
        (Says("So far [[A]] looks better, but on the", cut_off=True), "reply cut off"),
        ("[[\u200bb]]", B),
        ("Winner: Both", "unreadable reply"),
        ("Winner: AB", "unreadable reply"),
        ('```json\n{"reason": "not [[B]]; [[B]] errs", "winner": "A"}\n```', A),
        (Says(None, refusal="I cannot help."), "refusal"),
        (Says(None), "unreadable reply"),
        (Http(200, "<html>Sign in [[A]]</html>"), "not an API reply"),
        (Http(200, {"error": {"message": "oops"}}), "not an API reply"),
        (Says("[[B]]", cut_off=True), B),
        (Says("Response A", cut_off=True), "reply cut off"),
    ]
    server.script = lambda prompt: cases[int(re.search(r"#(\d+)", prompt)[1])][0]
    with open_judge(f"{vendor}:m", base_url=server.url, concurrency=1) as judge:
        got = judge.ask([Question(f"#{number}", "x") for number in range(len(cases))])
    assert [reply.failure or reply.value for reply in got] == [right for _, right in cases]


@pytest.mark.parametrize("vendor", VENDORS)
def test_an_empty_reply_at_the_cap_says_to_raise_it(server, vendor):
    outcome, warnings = reply_to(server, Says("", cut_off=True), vendor)
    assert outcome == "reply cut off"
    assert "Raise the token cap" in warnings


def test_a_quoted_token_is_not_the_verdict(server):
    outcome, warnings = reply_to(server, 'A ends in "[[A]]". [[B]]', first="Pick me. [[A]]")
    assert outcome == B
    assert "holds a verdict token" in warnings
    quoted_last = '[[B]], as the other only says "[[A]]"'
    assert reply_to(server, quoted_last, first="Pick me. [[A]]")[0] == "unreadable reply"
    assert reply_to(server, "[[A]]") == (A, "")


def test_a_forbidden_tie_does_not_fall_back_on_an_earlier_token(server):
    assert reply_to(server, "Leaning [[A]]. Final: [[C]]", no_ties=True)[0] == "forbidden tie"
    assert "[[C]]" not in server.requests[0]["messages"][0]["content"]


def test_scores_off_the_scale_fail(server):
    assert reply_to(server, "[[85]]", scale="1-10")[0] == "score off the scale"
    assert reply_to(server, "error 503", scale="1-10")[0] == "unreadable reply"
    assert reply_to(server, "Fine. [[8]]", scale="1-10")[0] == 8


def test_logprobs_are_read_at_the_verdict_and_not_at_a_mention(server):
    top = {"B": math.log(0.5), "A": math.log(0.2), " A": math.log(0.1), "C": math.log(0.1)}
    tokens = [
        ("[[", {}),
        ("B", {**top, "The": -3}),
        ("]] as", {}),
        (" B", {" B": 0}),
        (" wins", {}),
    ]
    value, _ = reply_to(server, Says("[[B]] as B wins", tokens=tokens), logprobs=True)
    assert value == pytest.approx((0.3 + 0.05) / 0.9)


def test_logprobs_give_the_expected_score(server):
    tokens = [("[[", {}), ("4", {"4": math.log(0.6), "5": math.log(0.2), "9": -2}), ("]]", {})]
    value, _ = reply_to(server, Says("[[4]]", tokens=tokens), logprobs=True, scale="1-5")
    assert value == pytest.approx(4.25)


SURE, UNSURE = {"true": 0.0}, {"true": math.log(0.6), "false": math.log(0.4)}


@pytest.mark.parametrize(
    ("tokens", "value"),
    [
        (['{"pass": ', ("true", UNSURE), ', "polite": ', ("true", SURE), "}"], 0.6),
        (["<think>[[", ("true", SURE), "]]</think>Verdict:", (" true", UNSURE)], 0.6),
        (["Pass:", (" true", UNSURE), "\nReason: ", ("true", SURE), " to the text"], 0.6),
        (['{"pass": ', ("true", UNSURE), ', "tone": {"pass": ', ("true", SURE), "}}"], None),
    ],
)
def test_logprobs_are_those_of_the_statement_that_is_the_verdict(server, tokens, value):
    tokens = [(token, {}) if isinstance(token, str) else token for token in tokens]
    tokens = [(t, {k.replace("true", t): p for k, p in top.items()}) for t, top in tokens]
    says = Says("".join(token for token, _ in tokens), tokens=tokens)
    got, _ = reply_to(server, says, logprobs=True, scale="pass/fail")
    assert got == (pytest.approx(value) if value else "unreadable reply")
