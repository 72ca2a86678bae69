"""What a harness's judge saw reaches people, and changes nothing that a judge is sent."""

import pytest

from judgebias.read.source import Source
from judgebias.workflow.loading import load
from tests.read.formats.samples import cases, fastchat_second_turn, inspect_log, write


def records(path, **options):
    loaded = load(path, **options)
    return list(loaded.source.records(loaded.tables[0].origin))


def said(record):
    return [[message.text for message in side] for side in record.conversations]


def test_a_judge_is_sent_what_it_was_sent_before(tmp_path):
    path = write(tmp_path / "pair.jsonl", [fastchat_second_turn()])
    (for_people,), (for_judges,) = records(path), Source(path).records()
    assert said(for_people)[0] == ["Ask.", "A first.", "Again.", "A second."]
    assert for_judges.conversations == () and for_judges.other == for_people.other
    assert for_people.roles == {**for_judges.roles, "reference answer": "Gold 2."}


def test_first_answers_come_from_the_answer_files_if_the_judges_prompt_is_unusual(tmp_path):
    question = {"question_id": 1, "category": "c", "turns": ["Ask.", "Again."]}
    write(tmp_path / "question.jsonl", [question])
    for name in ("old", "new"):
        answer = {"question_id": 1, "model_id": name, "choices": [{"turns": [name, "More."]}]}
        write(tmp_path / "model_answer" / f"{name}.jsonl", [answer])
    row = fastchat_second_turn() | {"g1_user_prompt": "Which?"}
    (record,) = records(write(tmp_path / "model_judgment" / "pair.jsonl", [row]))
    assert said(record) == [["Ask.", name, "Again.", "More."] for name in ("old", "new")]


@pytest.mark.parametrize(("graded", "whole"), [("Ask. Draft. Final.", True), ("Final.", False)])
def test_a_solvers_drafts_are_shown_only_if_the_grader_read_them(tmp_path, graded, whole):
    log, turns = inspect_log(cases(1)), ["Ask.", "Draft.", "Improve it.", "Final."]
    (sample,) = log["samples"]
    roles = ["user", "assistant"] * 2
    sample["messages"] = [{"role": r, "content": t} for r, t in zip(roles, turns, strict=True)]
    sample["output"]["completion"] = "Final."
    sample["scores"]["right"]["metadata"] = {"grading": [{"role": "user", "content": graded}]}
    (record,) = records(write(tmp_path / "log.json", log))
    assert said(record) == ([turns] if whole else [])


def test_an_archive_has_its_calls(inspect_logs, tmp_path):
    from inspect_ai.log import read_eval_log, write_eval_log
    from inspect_ai.model import ChatMessageAssistant, ChatMessageTool
    from inspect_ai.tool import ToolCall

    log = read_eval_log(inspect_logs / "new.eval")
    for sample in log.samples:
        sample.messages[1:1] = [
            ChatMessageAssistant(content="", tool_calls=[ToolCall("1", "add", {"x": 2})]),
            ChatMessageTool(content="4", tool_call_id="1", function="add"),
        ]
    write_eval_log(log, tmp_path / "tools.eval")
    record = records(tmp_path / "tools.eval")[0]
    assert said(record) == [
        [record.roles["prompt"], 'add({"x": 2})', "4", record.roles["response"]]
    ]
    assert record.roles["reference answer"] == "word"


def test_deepevals_turns_tools_and_context(tmp_path):
    tools = [{"name": "find", "inputParameters": {"q": "x"}, "output": {"n": 1}}]
    turns = [
        {"role": "user", "content": "Ask."},
        {
            "role": "assistant",
            "content": "One.",
            "toolsCalled": tools,
            "retrievalContext": ["Fact."],
        },
        {"role": "user", "content": "Again."},
        {"role": "assistant", "content": "Two."},
    ]
    case = {"name": "c", "turns": turns, "metricsData": [{"name": "Right", "score": 1}]}
    (record,) = records(write(tmp_path / "run.json", {"conversationalTestCases": [case]}))
    assert said(record) == [["Ask.", 'find({"q": "x"})', '{"n": 1}', "One.", "Again.", "Two."]]
    assert record.roles["context"] == "Fact."


def test_real_files_have_their_rubrics_and_targets(data):
    rubrics = records(data / "formats/promptfoo_0126/two_prompts.json", metric="llm-rubric")
    assert rubrics[0].roles["criteria"] == "llm-rubric: is good\nllm-rubric 2: mentions fact 0"
    sums = records(data / "formats/lm_eval/samples_math_perturbed_full.jsonl")
    assert sums[0].roles["reference answer"] == "3"
