import json
import time

import pytest

from judgebias.commands.label.calculation.blinding import NO_FINAL_ANSWER, blind
from judgebias.commands.label.calculation.names import Names
from judgebias.commands.label.calculation.tool_texts import readable_call, readable_result
from judgebias.model.questions import Message
from judgebias.model.votes import HIDDEN, Drawn, Place, Stratum
from judgebias.table.verdict_table import Record


def hidden(text, *systems, prompt="", voice="answer", **more):
    return Names(systems, prompt, **more).hidden(text, voice).replace(HIDDEN, "#")


def talk(*said):
    return tuple(Message(*text.split(": ", 1)) for text in said)


def shown(*talks, systems=("gpt-4o", "claude-3"), other=None, show=()):
    roles = ["response_a", "response_b"] if talks[1:] else ["response"]
    texts = {role: one[-1].text for role, one in zip(roles, talks, strict=True)}
    places = tuple(Place(role, name, 0, role) for role, name in zip(roles, systems, strict=False))
    record = Record(0, texts, other or {}, conversations=talks)
    return blind(Drawn(places, Stratum(0, 1)), {0: record}, show)


def texts(passages):
    return [passage.text.replace(HIDDEN, "#") for passage in passages]


@pytest.mark.parametrize(
    ("response", "system", "expected"),
    [
        ("GPT4 and gpt-4 agree, unlike gpt-40.", "gpt-4", "# and # agree, unlike gpt-40."),
        ("I'm Claude, made to help.", "claude-v1", "I'm #, made to help."),
        ("I am Sir Claude, a knight.", "claude", "I am #, a knight."),
        ("See the painter Claude, or Claude Monet.", "claude", None),
        ("I am ChatGPT, and glad to help.", "new", "I am #, and glad to help."),
        ("I'm an AI assistant created by Anthropic.", "new", "I'm an AI assistant created by #."),
        ("A helper created by Anthropic.", "new", "A helper created by #."),
        ("I was trained by researchers at Acme Labs.", "a", "I was trained by researchers at #."),
        ("As a language model from Google, I can't.", "a", "As a language model from #, I can't."),
        ("My name is **Claude 3.5 Sonnet**.", "a", "My name is **#**."),
        ("It is against OpenAI's content policy.", "a", "It is against #'s content policy."),
        ("I'm sure that Go was created by Google.", "gemini", None),
        ("I'm sure that BERT is a model made by Google.", "gemini", None),
        ("I am Sherlock Holmes. Rockets such as Falcon 9, I know.", "falcon", None),
        ("Press the Control key.", "control", None),
        ("As Bard, I think the bard sang.", "bard", "As #, I think the bard sang."),
        ("As good as new. I am new here.", "new", None),
        ("As a rule, call v2.", "a", None),
        ("Call v2 with $x^$.", "v2", None),
        ("This is Claude, Anthropic's assistant.", "new", "This is #, #'s assistant."),
        ("This is Claude Monet's garden.", "claude", None),
        ("Best regards,\nChatGPT", "new", "Best regards,\n#"),
        ("Hope that helps.\n- Claude", "new", "Hope that helps.\n- #"),
        ("Painters:\n- Claude\n- Turner", "claude", None),
        ("Claude here. Anthropic trained me.", "new", "# here. # trained me."),
        ("Llama farming is big here.", "llama-2", None),
        ("Je suis Claude, créé par Anthropic.", "new", "Je suis #, créé par #."),
        ("由OpenAI开发的ChatGPT。", "gpt-4o", "由#开发的#。"),
        ("I am Qwen, created by Alibaba Cloud.", "new", "I am #, created by #."),
        ("Made with Claude Code; see CLAUDE.md.", "claude-3", "Made with #; see #.md."),
        ("The anthropic principle, as Claude Shannon knew.", "claude-3", None),
        ("Use OpenAI Gym: from openai import x.", "gpt-4o", None),
        ("Search Google for a sonnet.", "gemini-pro", None),
        ("Ask GPT-4o-mini.", "openai/gpt-4o-2024-08-06", "Ask #."),
        ("Step 1 is in step-1.", "step-1", "Step 1 is in #."),
        ("A baseline is in /runs/baseline/x.", "baseline", "A baseline is in /runs/#/x."),
        ("Read docs/baseline.md, the test/baseline split.", "baseline", None),
        ("Yours,\nHelpdesk", "helpdesk", "Yours,\n#"),
    ],
)
def test_a_giveaway_is_hidden_and_ordinary_words_are_not(response, system, expected):
    assert hidden(response, system) == (expected or response)


@pytest.mark.parametrize(
    ("text", "system", "expected"),
    [
        ("Co-Authored-By: Claude <noreply@anthropic.com>", "new", "Co-Authored-By: #"),
        ("claude_search\npath: ~/.claude/plans", "claude-3", "#_search\npath: ~/.#/plans"),
        ("~/.claude/plans and GEMINI.md", "new", "~/.#/plans and #.md"),
        ("Author: helpdesk <helpdesk@example.com>", "helpdesk", "Author: #"),
        ("owner: Claude", "claude-3", "owner: #"),
        ("owner: Claude Debussy, Jean-Claude", "claude-3", None),
        ('cut off: "done\\ngpt-4o', "gpt-4o", 'cut off: "done\\n#'),
        ("run_command\ncommand: ls", "command-r", None),
        ("new", "new", "#"),
        ("a", "a", None),
    ],
)
def test_what_a_tool_or_a_column_holds_loses_names_too(text, system, expected):
    assert hidden(text, system, voice="data") == (expected or text)


@pytest.mark.parametrize(
    ("prompt", "response", "system", "stays"),
    [
        ("What is GPT-4?", "GPT-4 is a model.", "gpt-4", True),
        ("Be Claude Monet.", "I am Claude Monet.", "claude", True),
        ("What does OpenAI sell?", "ChatGPT, mostly.", "gpt-4", True),
        ("What is ChatGPT?", "A model developed by OpenAI.", "gpt-4", True),
        ("Write to Ann from Gemma.", "Best,\nGemma", "gemma-2", True),
        ("Are you Claude?", "Yes, I am Claude.", "claude", False),
        ("Work in /runs/gpt-4o/src.", "Done in gpt-4o.", "gpt-4o", False),
        ("Hi ChatGPT, help me.", "ChatGPT is glad to.", "gpt-4o", False),
    ],
)
def test_a_name_that_the_prompt_makes_its_subject_stays(prompt, response, system, stays):
    assert (hidden(response, system, prompt=prompt) == response) == stays


def test_what_two_makers_models_both_name_is_the_topic():
    both, one = ["Try ChatGPT.", "ChatGPT is popular."], ["Try ChatGPT.", "Try a library."]
    assert hidden("Try ChatGPT.", "gpt-4", "claude-3", answers=both) == "Try ChatGPT."
    assert hidden("Try ChatGPT.", "gpt-4", "claude-3", answers=one) == "Try #."


def test_a_terminals_colours_are_left_out():
    assert readable_result("\x1b[1;31m1 failed\x1b[0m [0m") == "1 failed [0m"


def test_what_differs_between_the_systems_set_up_is_not_shown():
    def set_up(name, style):
        prompts = f"system: You are {name}.", f"system: Be {style}."
        return talk(*prompts, "user: Ask.", "reasoning: Hm.", "assistant: Answer.")

    other = {"gold": "4", "notes_a": "first", "notes_b": "second"}
    sides = set_up("ChatGPT", "terse"), set_up("Claude", "long")
    unit = shown(*sides, other=other, show=["gold", "notes"])
    assert texts(unit.shared) == ["You are #.", "Ask.", "4"]
    assert list(map(texts, unit.sides)) == [["first", "Answer."], ["second", "Answer."]]


def test_a_single_response_loses_names_in_its_prompts_and_columns():
    said = talk(
        "system: You are Claude.", "user: Hi Claude, look in /runs/claude-3.", "assistant: "
    )
    other = {"claude-3 log": "claude-3.txt"}
    unit = shown(said, systems=["claude-3"], other=other, show=other)
    assert texts(unit.shared) == ["You are #.", "Hi #, look in /runs/#.", "#.txt"]
    assert unit.shared[-1].title == f"{HIDDEN} log"
    assert texts(unit.sides[0]) == [""]


def test_all_of_an_agents_last_turn_is_judged_and_calls_made_at_once_are_numbered():
    calls = "tool call: f({})", "tool call: g({})", "tool result: 1", "tool result: 2"
    said = talk("user: A", "assistant: B", "user: C", "assistant: Wait.", *calls, "assistant: ")
    record = Record(0, {"response": ""}, {}, {"response": "answer"}, (said,))
    (side,) = blind(Drawn((Place("k", "x", 0, "response"),), Stratum(0, 1)), {0: record}).sides
    assert [one.kind for one in side if one.title == "assistant"] == ["answer", "judged", "judged"]
    assert [one.title for one in side[5:7]] == ["tool call 2 of 2", "tool result 1 of 2"]
    assert side[-1].text == NO_FINAL_ANSWER


def test_a_log_in_which_the_user_has_the_last_word_is_judged_whole():
    (side,) = shown(talk("user: A", "assistant: B", "user: Bye.", "assistant: ")).sides
    answers = [(one.text, one.kind) for one in side if one.title == "assistant"]
    assert answers == [("B", "judged"), (NO_FINAL_ANSWER, "judged")]


ARGUMENTS = {"code": 'if x:\n    say("é")\n', "id": "7", "n": 7, "at": [{"k": [1, 2], "v": None}]}


@pytest.mark.parametrize(
    "logged",
    [
        f"run({json.dumps(ARGUMENTS)})",
        json.dumps({"functionCall": {"name": "run", "args": ARGUMENTS}}),
        json.dumps({"toolUse": {"toolUseId": "tooluse_1", "name": "run", "input": ARGUMENTS}}),
        json.dumps({"type": "tool-call", "toolCallId": "1", "toolName": "run", "args": ARGUMENTS}),
    ],
)
def test_a_call_reads_the_same_in_every_apis_shape(logged):
    assert readable_call(logged).splitlines() == [
        "run",
        "code:",
        "  if x:",
        '      say("é")',
        'id: "7"',
        "n: 7",
        "at:",
        "  - k: [1, 2]",
        "    v: null",
    ]


def test_what_is_no_json_stays_as_it_is_and_a_late_result_names_its_call():
    assert readable_call('run({"cut": "of)') == 'run\n{"cut": "of'
    for text in ("[1] 2", "[]", '["\\ud83d"]', "[" * 100_000):
        assert readable_result(text) == text
    late = 'Result of f({"v": 1.10}):\n{"id": 3}'
    assert readable_result(late, ['f({"v": 1.10})']) == "Result of f\nv: 1.10\n\nid: 3"
    assert readable_result('{"functionResponse": {"id": "x", "response": {"n": 1}}}') == "n: 1"


def test_a_name_that_never_ends_is_looked_at_only_in_part():
    assert hidden("I am Claude" + "-a" * 50_000, "new").startswith("I am #-a-a")


@pytest.mark.parametrize(
    "piece", ["a", " ", "\n", "/a", "-1", "I am ", "Claude ", "made by ", "深"]
)
def test_a_long_text_takes_no_longer_than_its_length(piece):
    text, started = "Claude" + piece * (60_000 // len(piece)), time.process_time()
    for voice in ("data", "request"):
        hidden(text, "claude-3", "baseline", prompt=text[6:], voice=voice)
    assert time.process_time() - started < 3
