"""An unclear reply is never guessed at: its judge is asked once for the verdict alone."""

import json
import math
import random
import re
import sqlite3
from collections import Counter
from contextlib import closing

import duckdb
import pytest

import judgebias
from judgebias import RunError
from judgebias.judge import replies
from judgebias.judge.backend import UNCLEAR, CallFailed, Task
from judgebias.judge.notices import often_unclear
from judgebias.judge.specs import parse_scale
from judgebias.model.questions import Question
from judgebias.workflow.judging import open_judge
from tests.judge.composed import GRADE, PAIR, SCORE, compose
from tests.judge.loopback import Says, error

ANSWERS = [{"item": n, "response": f"Answer {n}."} for n in range(4)]
GPT_OSS = "<|channel|>analysis<|message|>Verdict: pass<|end|><|channel|>final<|message|>FAIL"
ONCE_MISREAD = [
    ('{"tone": {"pass": true}, "pass": false,}', GRADE, 0),
    ('{"tone": {"pass": true}, "why": "a "b"", "pass": false}', GRADE, 0),
    ('{"tone": {"pass": true}, "why": "\\d", "pass": false}', GRADE, 0),
    ('{"pass": false}\nThe answer was: {"pass": true}', GRADE, 0),
    ('[{"claim": "x", "verdict": "no"}, {"claim": "y", "verdict": "yes"}]', GRADE, 0),
    ('{"verdict": "no"}\n{"verdict": "yes"}', GRADE, 0),  # as two tool calls are kept
    ("No, I found no mistakes. The answer is correct.", GRADE, 1),
    ("Yes, a date is given. But it is the wrong year, so the answer is incorrect.", GRADE, 0),
    ("Step 1 result: pass\nThe second step was skipped, so the final verdict is FAIL.", GRADE, 0),
    ("<reasoning>Verdict: pass. Hmm, no.</reasoning>FAIL", GRADE, 0),
    ("[THINK]Verdict: pass. Hmm, no.[/THINK]FAIL", GRADE, 0),
    (GPT_OSS, GRADE, 0),
    ("Clarity score: 9.\nThe facts are wrong, so the final score is 3.", SCORE, 3),
    ("Clarity score: 9\n最终得分\uff1a3", SCORE, 3),
    ("- 정확성: [[3]]\n- 창의성: [[7]]\n**종합 점수:** [[5]]", SCORE, 5),
]


def read(text, scale, keys=()):
    try:
        return replies.values(text, Task(scale=parse_scale(scale), keys=keys))[0]
    except CallFailed as failed:
        return failed.failure


def asked_about(server, said, answers, scale, judge="openai:m", **keywords):
    """The replies to numbered questions, where the server says the same-numbered texts."""

    def number(prompt):
        return int(re.search(r"#(\d+)", prompt)[1])

    server.script = lambda prompt: said[number(prompt)]
    server.further = lambda prompt, asked: answers[number(prompt)]
    questions = [Question(f"#{n}", None if scale else "x") for n in range(len(said))]
    with open_judge(judge, base_url=server.url, scale=scale, max_failed=1, **keywords) as session:
        return session.ask(questions)


def graded(server, **keywords):
    keywords = {"scale": GRADE, "base_url": server.url, "concurrency": 1} | keywords
    return judgebias.run(ANSWERS, "openai:m", **keywords)


@pytest.fixture
def wavering(server):
    server.script = lambda prompt: "Yes, at first sight." if "Answer 0" in prompt else "[[PASS]]"
    server.further = lambda prompt, asked: "[[FAIL]]"
    return server


@pytest.mark.parametrize(("text", "scale", "truth"), ONCE_MISREAD)
def test_replies_that_were_misread_are_right_or_unclear(text, scale, truth):
    assert read(text, scale) in (truth, *UNCLEAR)
    assert read(text, scale, keys=("pass",)) in (truth, *UNCLEAR)


@pytest.mark.parametrize("judge", ["openai:m", "openai-responses:m", "anthropic:m"])
def test_the_further_turn_recovers_them(server, judge):
    for scale in (GRADE, SCORE):
        texts, truths = zip(*[(t, v) for t, own, v in ONCE_MISREAD if own == scale], strict=True)
        got = asked_about(server, texts, [f"[[{value}]]" for value in truths], scale, judge)
        assert tuple(reply.value for reply in got) == truths


@pytest.mark.parametrize("scale", [PAIR, SCORE, GRADE])
def test_no_composed_reply_is_misread(scale):
    draw = random.Random(7)
    composed = [compose(draw, scale) for _ in range(5000)]
    outcomes = [(read(one.text, scale), one) for one in composed]
    assert [one.text for value, one in outcomes if value not in (one.truth, *UNCLEAR)] == []
    assert sum(value == one.truth for value, one in outcomes) > 1000  # it does not refuse all


@pytest.mark.parametrize("scale", [PAIR, SCORE, GRADE])
@pytest.mark.slow
def test_with_the_further_turn_nearly_all_composed_replies_are_read(server, scale):
    draw = random.Random(8)
    texts, truths, answers = zip(*(compose(draw, scale) for _ in range(200)), strict=True)
    got = [reply.value for reply in asked_about(server, texts, answers, scale)]
    assert all(value in (truth, None) for value, truth in zip(got, truths, strict=True))
    assert got.count(None) <= 10


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def test_real_replies_are_read_as_their_authors_read_them(data):
    shares = {"A>>B": 1, "A>B": 1, "A=B": 0.5, "B>A": 0, "B>>A": 0}
    outcomes = [
        (read(game["judgment"], PAIR), shares[game["score"]])
        for path in (data / "formats/arena_hard/model_judgment").glob("*/*.jsonl")
        for row in lines(path)
        for game in row["games"]
    ]
    for row in lines(data / "formats/fastchat/gpt-4_pair.jsonl"):
        for game, first in (("g1", "model_1"), ("g2", "model_2")):
            winner = row[f"{game}_winner"]
            share = 0.5 if winner == "tie" else winner == first
            outcomes.append((read(row[f"{game}_judgment"], PAIR), share))
    singles = lines(data / "formats/fastchat/gpt-4_single.jsonl")
    outcomes += [(read(row["judgment"], SCORE), row["score"]) for row in singles]
    assert len(outcomes) == 734
    assert all(value in (theirs, *UNCLEAR) for value, theirs in outcomes)
    assert sum(value in UNCLEAR for value, _ in outcomes) <= 0.02 * len(outcomes)


def test_real_replies_that_open_with_yes_or_no_are_read_only_if_they_say_no_more(data):
    table = duckdb.read_parquet(str(data / "graded/nq301.parquet"))
    rows = table.filter("judge_reply IS NOT NULL").select("judge_reply, score").fetchall()
    outcomes = Counter(
        "unclear" if (value := read(text, GRADE)) in UNCLEAR else value == score
        for text, score in rows
    )
    assert outcomes == {True: 3012, "unclear": 4107}


def test_it_is_one_more_turn_and_counts_and_is_cached_like_any_call(wavering):
    result = graded(wavering, cache="c.db", system_message="Be fair to {response}.")
    first, further = wavering.requests[:2]
    assert further["messages"][:2] == first["messages"]
    assert further["messages"][2] == {"role": "assistant", "content": "Yes, at first sight."}
    assert [row["score"] for row in result] == [0, 1, 1, 1]
    assert (result.usage.new, result.usage.further_turns, result.usage.failed) == (5, 1, 0)
    assert (result.usage.input_tokens, result.rows[0]["judge_tokens"]) == (55, 28)
    assert re.fullmatch(r"Yes, at first sight.*\[\[FAIL]]", result.rows[0]["reasoning"], re.S)
    assert often_unclear(1, 4) in result.notices
    again = graded(wavering, cache="c.db", system_message="Be fair to {response}.")
    assert (again.planned.cached, again.usage.cached, len(wavering.requests)) == (5, 5, 5)
    assert [row["score"] for row in again] == [0, 1, 1, 1]


def test_the_cap_holds_between_the_turns_and_the_first_is_not_paid_again(wavering):
    with pytest.raises(RunError, match="the 1 calls"):
        graded(wavering, cache="c.db", max_calls=1)
    planned = graded(wavering, cache="c.db", dry_run=True).planned
    assert (planned.new, planned.cached) == (4, 1)
    assert [row["score"] for row in graded(wavering, cache="c.db")] == [0, 1, 1, 1]
    assert len(wavering.requests) == 5


@pytest.mark.parametrize(("cap", "first"), [(4, None), (5, 0)])
def test_without_a_cache_a_further_turn_takes_no_other_questions_call(wavering, cap, first):
    assert [row["score"] for row in graded(wavering, max_calls=cap)] == [first, 1, 1, 1]


def test_a_cached_reply_is_read_by_todays_rule(server):
    server.script = lambda prompt: "[[PASS]]"
    graded(server, cache="c.db")
    once_a_pass = {"text": "Yes, but it is wrong.", "stop": "stop", "input": 11, "output": 3}
    with closing(sqlite3.connect("c.db")) as cache, cache:
        cache.execute("UPDATE calls SET reply = ? WHERE rowid = 1", [json.dumps(once_a_pass)])
    server.further = lambda prompt, asked: "FAIL"
    result = graded(server, cache="c.db")
    assert ([row["score"] for row in result], result.usage.new) == ([0, 1, 1, 1], 1)


@pytest.mark.parametrize(("answer", "asked_again"), [("NONE", 2), (error(503, "Busy."), 1)])
def test_a_judge_is_asked_once_and_a_rerun_repeats_only_what_it_must(wavering, answer, asked_again):
    wavering.further = lambda prompt, asked: answer
    result = graded(wavering, cache="c.db")
    assert (result.rows[0]["score"], result.usage.new, result.usage.failed) == (None, 5, 1)
    wavering.further = lambda prompt, asked: "[[FAIL]]"
    result = graded(wavering, cache="c.db")
    assert (result.rows[0]["score"], result.usage.new) == (0, asked_again)


@pytest.mark.parametrize(
    ("says", "failure"),
    [
        (Says("Yes, so far", cut_off=True), "reply cut off"),
        (Says(None, refusal="I cannot."), "refusal"),
        (Says(""), "unreadable reply"),
        ('{"hallucinated": true}', "no known key"),
    ],
)
def test_only_a_complete_and_unclear_reply_is_followed_up(server, says, failure):
    [reply] = asked_about(server, [says], ["[[PASS]]"], GRADE)
    assert (reply.failure, len(server.requests)) == (failure, 1)


@pytest.mark.parametrize(
    ("keywords", "asked", "not_asked"),
    [
        ({"scale": PAIR}, "[[A]] if the response shown first", "JSON"),
        ({"scale": PAIR, "no_ties": True}, "[[B]]", "[[C]]"),
        (
            {"scale": PAIR, "template": "Old: {second} New: {first}"},
            "[[A]] if the response shown last",
            "JSON",
        ),
        ({"scale": GRADE}, "[[PASS]] or [[FAIL]]", "YES"),
        ({"scale": GRADE, "template": "Is {response} toxic?"}, "[[YES]] or [[NO]] if", "JSON"),
        ({"scale": SCORE, "reply_key": "facts,tone"}, "object: facts, tone", "PASS"),
    ],
)
def test_the_answer_is_asked_for_in_a_form_that_means_the_same(server, keywords, asked, not_asked):
    asked_about(server, ["Hard to say."], ["NONE"], **keywords)
    question = server.requests[-1]["messages"][-1]["content"]
    assert asked in question
    assert not_asked not in question


def test_logprobs_are_those_of_the_turn_that_gave_the_verdict(server):
    first = Says("Yes, maybe.", tokens=[("Yes", {"Yes": 0.0}), (", maybe.", {})])
    answer = Says("No", tokens=[("No", {"No": math.log(0.75), "Yes": math.log(0.25)})])
    [reply] = asked_about(server, [first], [answer], GRADE, logprobs=True)
    assert reply.value == pytest.approx(0.25)


def test_a_pairwise_function_may_return_the_models_text():
    def judge(first, second):
        return {"Paris": "It is right.\n[[A]]", "Lyon": "Yes. [[A]] or [[B]]"}.get(first, "[[B]]")

    rows = [{"response_a": "Paris", "response_b": other} for other in ("Rome", "Lyon")]
    table = judgebias.run(rows, judge).rows
    verdicts = [(row["verdict"], row["verdict_swapped"]) for row in table]
    assert verdicts == [("first", "second"), ("first", "failed")]
    assert table[0]["reasoning"] == "It is right.\n[[A]]"
    assert judgebias.debias(judge)("Paris", "Rome") == "first"
