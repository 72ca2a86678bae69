import json

import pandas as pd
import pytest

from judgebias.read.source import Source

ORDER = {"id": 7}
AGENT = [
    ("system", "Be brief."),
    ("user", "Cancel it."),
    ("tool call", 'cancel({"id": 7})'),
    ("tool result", "ok"),
    ("assistant", "Done."),
]
OPENING = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Cancel it."}]
CALL = {"name": "cancel", "arguments": json.dumps(ORDER)}
LOGS = {
    "chat completions": [
        *OPENING,
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": CALL}]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "assistant", "content": "Done."},
    ],
    "blocks": [
        *OPENING,
        {"role": "assistant", "content": [{"type": "tool_use", "name": "cancel", "input": ORDER}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "ok"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Done."}]},
    ],
    "responses": [
        *OPENING,
        {"type": "function_call", **CALL},
        {"type": "function_call_output", "output": "ok"},
        {"type": "message", "role": "assistant", "content": [{"text": "Done."}]},
    ],
    "langchain": [
        {"type": "system", "content": "Be brief."},
        {"type": "human", "content": "Cancel it."},
        {"type": "ai", "content": "", "tool_calls": [{"name": "cancel", "args": ORDER}]},
        {"type": "tool", "content": "ok"},
        {"type": "ai", "content": "Done.", "tool_calls": []},
    ],
}


def said(source):
    return [
        [[(message.role, message.text) for message in side] for side in record.conversations]
        for record in Source(source).records()
    ]


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def turns(*texts):
    return [(message["role"], message["content"]) for message in chat(*texts)]


@pytest.mark.parametrize("shape", LOGS)
def test_every_shape_of_log_is_the_same_conversation(shape):
    assert said([{"messages": LOGS[shape]}]) == [[AGENT]]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_frame_saved_by_pandas(tmp_path, suffix):
    frame = pd.DataFrame([{"id": 1, "messages": LOGS["chat completions"]}])
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"log.{suffix}", index=False)
    [record] = Source(path).records()
    assert said(path) == [[AGENT]]
    assert (record.roles["prompt"], record.roles["response"]) == ("Cancel it.", "Done.")


def test_mt_bench_stops_at_the_judged_turn():
    sides = {f"conversation_{s}": chat("q1", f"{s}1", "q2", f"{s}2") for s in "ab"}
    assert said([{"turn": turn, **sides} for turn in (1, 2)]) == [
        [turns("q1", "a1"), turns("q1", "b1")],
        [turns("q1", "a1", "q2", "a2"), turns("q1", "b1", "q2", "b2")],
    ]


def test_arena_lists_alternate():
    row = {"prompt": ["q1", "q2"], "response_a": ["a1", "a2"], "response_b": ["b1", "b2"]}
    row |= {"winner_model_a": 1, "winner_model_b": 0, "winner_tie": 0}
    assert said([row]) == [[turns("q1", "a1", "q2", "a2"), turns("q1", "b1", "q2", "b2")]]


def test_responses_in_their_own_columns_end_a_shared_conversation():
    row = {"messages": chat("q1", "x", "q2"), "response_a": "a", "response_b": "b"}
    assert said([row]) == [[turns("q1", "x", "q2", "a"), turns("q1", "x", "q2", "b")]]


def test_what_is_not_text_is_marked_and_what_is_not_known_stays():
    parts = [{"type": "image_url", "image_url": {"url": "data:x"}}, {"type": "poll", "votes": 3}]
    [[[asked, _]]] = said([{"messages": chat(parts, "x")}])
    assert asked == ("user", '[attachment: image]\n{"type": "poll", "votes": 3}')


def test_a_column_of_that_name_that_holds_no_conversation_stays_a_column():
    [record] = Source([{"messages": "3", "response": "x"}]).records()
    assert (record.conversations, record.other) == ((), {"messages": "3"})


def test_an_answer_that_a_response_replaces_does_not_go_in_silence():
    source = Source([{"messages": chat("q", "gold"), "response": "guess"}])
    [record] = source.records()
    assert (record.conversations[0][-1].text, len(source.warnings)) == ("guess", 1)
