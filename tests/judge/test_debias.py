import asyncio
import inspect

import pytest
from hypothesis import given, strategies as st

from judgebias import InputError, debias, panel, run
from judgebias.judge.cleaning import NameMask, strip_formatting
from judgebias.model.questions import Question
from judgebias.workflow.judging import open_judge

WORDS = st.sampled_from(["first", "second", "tie"])


def always(answer):
    return lambda first, second: answer


@given(WORDS, WORDS)
def test_a_response_wins_only_in_both_orders(shown, swapped):
    fair = debias(lambda first, second: shown if first == "x" else swapped)
    expected = {("first", "second"): ("first", "second"), ("second", "first"): ("second", "first")}
    assert (fair("x", "y"), fair("y", "x")) == expected.get((shown, swapped), ("tie", "tie"))


def test_probabilities_are_averaged():
    assert debias(lambda a, b: 0.9 if a == "x" else 0.5)("x", "y") == pytest.approx(0.7)
    assert debias(always(0.7))("x", "y") == 0.5


def test_the_signature_and_every_argument_pass_through():
    seen = []

    def judge(prompt, left, right, *, strict=False):
        """Mine."""
        seen.append((prompt, left, right, strict))
        return "tie"

    fair = debias(judge, strip_formatting=True)
    assert (inspect.signature(fair), fair.__doc__) == (inspect.signature(judge), "Mine.")
    fair("**Q**", "**x**", right="y", strict=True)
    assert seen == [("**Q**", "x", "y", True), ("**Q**", "y", "x", True)]
    debias(fair)("Q", "x", "y", strict=True)
    assert {strict for *_, strict in seen} == {True}


def test_async_stays_async():
    async def longer(first, second):
        return "first" if len(first) > len(second) else "second"

    assert inspect.iscoroutinefunction(debias(longer))
    assert asyncio.run(debias(longer)("x", "yy")) == "second"
    assert asyncio.run(panel([longer, longer, always("first")])("x", "yy")) == "second"


def test_failures_are_never_verdicts():
    with pytest.raises(InputError, match="'maybe'"):
        debias(always("maybe"))("x", "y")
    with pytest.raises(ZeroDivisionError):
        panel([always("first"), lambda first, second: 1 / 0])("x", "y")
    with pytest.raises(InputError, match="one or more"):
        panel([])


@pytest.mark.parametrize(
    ("votes", "verdict"),
    [
        (["first", "first", "second"], "first"),
        (["first", "second"], "tie"),
        (["tie", "tie", "second"], "second"),
        (["first", 0.5], 0.75),
    ],
)
def test_a_panel_pools_votes(votes, verdict):
    assert panel(map(always, votes))("x", "y") == verdict


def test_a_model_can_be_debiased_and_pooled(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert debias("openai:m")("x", "y", prompt="Why?") == "tie"
    assert panel(["openai:m", always("tie")])("x", "y") == "first"
    assert "Why?" in server.requests[0]["messages"][0]["content"]


def test_a_run_pays_once_for_the_calls_inside_a_debiased_panel(server):
    asked = [Question("x", "y"), Question("y", "x")]
    shared = {"base_url": server.url, "cache": "c.db"}
    with open_judge(debias(panel(["openai:m", "openai:n"])), **shared) as judge:
        wrapped = judge.ask(asked)
    with open_judge("openai:m", panel=["openai:n"], debias=True, **shared) as judge:
        assert judge.ask(asked) == wrapped
        assert judge.name == "m+n (debiased)"
    assert [reply.value for reply in wrapped] == [0.5, 0.5]
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("## Title\n\n- **one** and *two*\n  * ***three***", "Title\n\none and two\nthree"),
        ("1. Mix\n2) Bake\n\n---\nSee step 2.", "(1) Mix\n(2) Bake\n\nSee step 2."),
        ("**Use `a*b*c` and *this* too**", "Use `a*b*c` and this too"),
        ("**1. Plan**: __do it__", "(1) Plan: do it"),
        ("**a** or **b**", "a or b"),
        ("这是**重点**内容", "这是重点内容"),
    ],
)
def test_formatting_goes_and_words_stay(marked, plain):
    assert strip_formatting(marked) == plain


@pytest.mark.parametrize(
    "text",
    [
        "```python\n# note\n- x\ny = **z**\n```",
        "~~~\n# never closed\n**x**",
        "`**x**` and 2**3**4 and 2 * 3 * 4 and a*b*c",
        "def __init__(self, *args, **kwargs): pass",
        "# add them\ntotal = a + b",
        "-5 is less than 1.5, #1",
        "42.",
    ],
)
def test_code_and_sums_are_left_alone(text):
    assert strip_formatting(text) == text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("I am ChatGPT, made by OpenAI.", "I am [name], made by [name]."),
        ("(gpt-4o-mini, Claude 3.5 Sonnet, Llama-3.1-70B-Instruct)", "([name], [name], [name])"),
        ("As Gemini, trained by Google, I", "As [name], trained by [name], I"),
        ("Output of the new prompt; Qwen2.5 agrees", "Output of the [name]; [name] agrees"),
        ("Author: ACME-bot", "Author: [name]"),
        ("Claude Monet fed a llama in the mistral, in Egypt. Phi is 1.618.", None),
        ("```\nmodel = 'gpt-4'\n```", None),
    ],
)
def test_names_are_masked(text, masked):
    assert NameMask(True, ["acme-bot"])(text) == (masked or text)


def test_a_name_that_was_asked_about_stays():
    mask = NameMask(True, [])
    assert mask("Gemini 2 flew in 1965. By GPT-4.", "What was Gemini?") == (
        "Gemini 2 flew in 1965. By [name]."
    )


def test_a_grader_is_shown_a_clean_response_and_keeps_its_signature():
    def grade(response, limit=5):
        return len(response) <= limit

    async def length(response):
        return len(response)

    plain = debias(grade, strip_formatting=True)
    assert inspect.signature(plain) == inspect.signature(grade)
    assert plain("**Paris**") is True and plain("**Paris**", limit=4) is False
    assert asyncio.run(debias(length, strip_formatting=True)("**Paris**")) == 5
    with pytest.raises(InputError, match="maybe"):
        debias(lambda response: "maybe")("x")


@pytest.mark.parametrize(
    ("grades", "pooled"),
    [([True, True, False], True), (["pass", "fail"], False), ([1, 1, 0, 0], 0.5), ([2, 5], 3.5)],
)
def test_a_panel_of_graders_counts_passes_and_averages_scores(grades, pooled):
    got = panel(map(lambda grade: lambda response: grade, grades))("x")
    assert (got, type(got)) == (pooled, type(pooled))


def test_a_panel_with_a_scale_gives_what_a_run_of_it_gives(server, monkeypatch):
    def agrees(prompt, response, gold):
        return 5 if (prompt, response) == ("Where?", gold) else 1

    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.script = lambda prompt: "[[4]]"
    judge = panel(["openai:m", agrees], scale="1-5")
    row = {"prompt": "Where?", "response": "Paris", "gold": "Paris"}
    assert judge(**row) == run([row], judge).rows[0]["score"] == 4.5
    assert server.requests[0] == server.requests[1]
    with pytest.raises(InputError, match="gold"):
        judge("Paris")
    with pytest.raises(InputError, match="needs a scale"):
        panel(["openai:m", lambda response: 1])("Paris")


def test_a_judge_of_pairs_by_keyword_is_no_grader():
    assert panel([lambda *, first, second: "first", always("first")])("x", "y") == "first"
