"""What a rater reads on the labelling page: all that the judge saw, and no system's name."""

import json
import re

import pytest

import judgebias
from judgebias.commands.label.calculation.blinding import NO_FINAL_ANSWER
from tests.labelled import ODD
from tests.read.formats.samples import cases, fastchat_second_turn, inspect_log, write

pytestmark = pytest.mark.slow
CODE = 'def add(a, b):\n    """Add."""\n    return a + b\n'
NAMES = re.compile("claude|sonnet|anthropic|gpt|openai|toolu_", re.IGNORECASE)


def said(role, text):
    return {"role": role, "content": text}


def step(name, result, **arguments):
    call = {"id": "toolu_1", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "toolu_1", "content": result},
    ]


def agents():
    long = [
        said("system", "You are Claude, a coding agent."),
        said("user", "Fix the bug."),
        *step("claude_edit", "ok", path="/runs/claude-sonnet-4/add.py", content=CODE),
        *step("bash", ODD + "\nline" * 99, cmd="Co-Authored-By: Claude <noreply@anthropic.com>"),
        said("assistant", "Fixed.\n\nBest regards,\nClaude"),
        said("user", "Add a test."),
        said("assistant", "Added."),
    ]
    short = [
        said("system", "You are ChatGPT, a coding agent."),
        said("user", "Fix the bug."),
        said("assistant", "You're chatting with ChatGPT, which cannot."),
        said("user", "Add a test."),
        *step("send", "rootdir: /runs/gpt-4o", text="I'm a model trained by OpenAI. " * 9),
    ]
    row = {"item": 1, "system_a": "claude-sonnet-4", "system_b": "gpt-4o", "verdict": "a"}
    logs = {"log_a": "claude-sonnet-4.log", "log_b": "gpt-4o.log", "run": "gpt-4o, second try"}
    return [row | logs | {"messages_a": long, "messages_b": short}]


@pytest.fixture
def start(tab, tmp_path):
    def opened(source, **options):
        judgebias.label(source, out=tmp_path / "page.html", **options)
        tab.goto((tmp_path / "page.html").as_uri())
        tab.keyboard.type("Ann\n")
        tab.wait_for_selector("#left .passage")

    return opened


def tops(tab, text):
    found = tab.locator(".responses .passage", has_text=text).all()
    return [one.bounding_box()["y"] for one in found]


def test_no_name_is_on_the_page_or_in_its_source(tab, start):
    start(agents(), show=["log", "run"])
    assert NAMES.findall(tab.content()) == []
    assert "You are [name hidden], a coding agent." in tab.inner_text("#shared")
    assert "path: /runs/[name hidden]/add.py" in tab.inner_text(".responses")


def test_a_call_shows_its_code_and_a_long_result_stays_text_in_a_box(tab, start):
    start(agents())
    code = tab.locator(".tool pre", has_text="def add").inner_text()
    assert code.splitlines()[-3:] == [f"  {line}" for line in CODE.splitlines()]
    result = tab.locator(".result pre", has_text="line\nline")
    assert result.text_content().startswith(ODD.replace("\r\n", "\n"))
    assert result.bounding_box()["height"] < 400


def test_turns_stay_in_line_when_one_agent_takes_more_steps(tab, start):
    start(agents(), show="log")
    for text in ("Fix the bug.", re.compile(r"Fixed\.|which cannot"), "Add a test."):
        left, right = tops(tab, text)
        assert left == right
    left, right = tops(tab, "judge this answer")
    assert left == right


def test_an_agent_that_ends_on_a_call_is_not_called_empty(tab, start):
    start(agents())
    assert sorted(tab.locator(".marked p").all_inner_texts()) == ["Added.", NO_FINAL_ANSWER]
    added = "all => all.map(it => getComputedStyle(it, '::before').content)"
    assert set(tab.locator(".judged p").evaluate_all(added)) == {"none"}


def test_an_agents_steps_fit_a_phone(tab, start):
    tab.set_viewport_size({"width": 320, "height": 640})
    start(agents())
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320
    assert tab.locator(".tool pre").evaluate_all(
        "all => all.length && all.every(it => it.scrollWidth <= it.clientWidth)"
    )


def test_fastchats_second_turn_has_the_first_answers_and_the_reference(tab, start, tmp_path):
    start(write(tmp_path / "pair.jsonl", [fastchat_second_turn()]))
    assert tab.inner_text("#shared p") == "Gold 2."
    assert sorted(tab.locator(f"{side} p").all_inner_texts() for side in ("#left", "#right")) == [
        ["Ask.", f"{slot} first.", "Again.", f"{slot} second."] for slot in "AB"
    ]
    assert sorted(tab.locator(".marked p").all_inner_texts()) == ["A second.", "B second."]


def test_an_inspect_log_has_its_calls_and_its_target(tab, start, tmp_path):
    log = inspect_log(cases(1))
    (sample,) = log["samples"]
    call = {"id": "1", "function": "python", "arguments": {"code": CODE}}
    answer = sample["output"]["completion"]
    sample["target"] = "Five."
    sample["messages"] = [
        said("user", sample["input"]),
        said("assistant", "") | {"tool_calls": [call]},
        said("tool", "5") | {"tool_call_id": "1", "function": "python"},
        said("assistant", answer),
    ]
    start(write(tmp_path / "log.json", log), scale="pass/fail")
    assert tab.locator("#shared p").all_inner_texts() == [sample["input"], "Five."]
    asked, result, last = tab.locator("#left :is(pre, p)").all_inner_texts()
    assert asked.startswith("python\ncode:\n  def add(a, b):\n") and (result, last) == ("5", answer)
