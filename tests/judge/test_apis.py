"""The shapes of the three APIs."""

import math
from contextlib import closing
from typing import get_args

import pytest

from judgebias import InputError, RunError
from judgebias.judge import specs
from judgebias.judge.backend import Task
from judgebias.judge.servers import Servers
from judgebias.model.questions import Message
from tests.judge.loopback import Http, Says, as_response
from tests.judge.test_endpoints import ask, each_api, questions

RESPONSES = "openai-responses:m"


def endpoint(server, spec, **params):
    setup = specs.Setup(Task(), Servers(server.url), params=params)
    return specs.backend(spec, setup)


def with_tool_calls(vendor, *winners):
    texts = [f'{{"winner": "{winner}"}}' for winner in winners]
    if vendor == "anthropic":
        blocks = [{"type": "tool_use", "input": {"winner": winner}} for winner in winners]
        return {"content": [{"type": "text", "text": "[[A]]"}, *blocks], "stop_reason": "tool_use"}
    if vendor == "openai":
        message = {
            "content": "[[A]]",
            "tool_calls": [{"function": {"arguments": t}} for t in texts],
        }
        return {"choices": [{"finish_reason": "tool_calls", "message": message}]}
    body = as_response(Says("[[A]]"))
    body["output"] += [{"type": "function_call", "arguments": text} for text in texts]
    return body


@each_api
def test_a_verdict_in_the_arguments_of_a_tool(server, vendor):
    server.script = lambda prompt: Http(200, with_tool_calls(vendor, "B"))
    assert ask(server, questions(1), f"{vendor}:m", param={"tools": []})[0][0].value == 0


@each_api
def test_the_arguments_of_every_tool_call_are_kept(server, vendor):
    raw = endpoint(server, f"{vendor}:m", tools=[]).extract(with_tool_calls(vendor, "A", "B"))
    assert raw["text"] == '{"winner": "A"}\n{"winner": "B"}'


@pytest.mark.parametrize("stop", ["function_call", "stop"])
def test_a_function_call_is_a_normal_reply(server, stop):
    message = {"content": None, "function_call": {"name": "f", "arguments": '{"winner": "B"}'}}
    body = {"choices": [{"finish_reason": stop, "message": message}]}
    server.script = lambda prompt: Http(200, body)
    [reply], _ = ask(server, questions(1), param={"functions": []})
    assert (reply.value, len(server.requests)) == (0, 1)


@each_api
@pytest.mark.parametrize("system", [[], [("system", "Judge.")]])
def test_several_turns_are_sent_in_order(server, vendor, system):
    turns = [("user", "Which?"), ("assistant", "Hard to say."), ("user", "The verdict alone.")]
    with closing(endpoint(server, f"{vendor}:m")) as model:
        model.connect()
        model._create(model="m", **model.arguments([Message(*one) for one in system + turns]))
    [sent] = server.requests
    listed = [(one["role"], one["content"]) for one in sent.get("input") or sent["messages"]]
    if vendor == "anthropic":
        assert (listed, sent.get("system")) == (turns, "Judge." if system else None)
    else:
        assert listed == system + turns


def test_the_responses_api_is_asked_not_to_store(server):
    server.script = lambda prompt: Says("So: [[B]]", model="m-1")
    options = {"system_message": "Judge {prompt}", "param": ['reasoning={"effort": "low"}']}
    [reply], _ = ask(server, questions(1), RESPONSES, **options)
    assert (reply.value, reply.text, reply.model) == (0, "So: [[B]]", "m-1")
    assert (reply.input_tokens, reply.output_tokens) == (11, 3)
    [sent] = server.requests
    assert sent.pop("input")[0] == {"role": "system", "content": "Judge Why?"}
    assert sent == {"model": "m", "store": False, "reasoning": {"effort": "low"}}
    ask(server, questions(1), RESPONSES, param="store=true")
    assert (server.paths[1], server.requests[1]["store"]) == ("/v1/responses", True)


def test_the_two_apis_of_one_model_share_no_reply(server):
    for judge in ("openai:m", RESPONSES) * 2:
        ask(server, questions(1), judge, cache="c.db")
    assert server.paths == ["/v1/chat/completions", "/v1/responses"]


def test_only_a_completed_response_is_whole(server):
    from openai.types.responses import ResponseStatus
    from openai.types.responses.response import IncompleteDetails

    reasons = get_args(get_args(IncompleteDetails.model_fields["reason"].annotation)[0])
    says = Says("At first sight [[A]] looks better. However,")
    bodies = {status: as_response(says) | {"status": status} for status in get_args(ResponseStatus)}
    bodies |= {reason: as_response(Says(says.text, stop=reason)) for reason in reasons}
    del bodies["completed"]
    bodies["item"] = as_response(says)
    bodies["item"]["output"][-1]["status"] = "incomplete"
    model = endpoint(server, RESPONSES)
    failures = {
        name: model.read(questions(1)[0], model.extract(body)).failure
        for name, body in bodies.items()
    }
    assert failures.pop("max_output_tokens") == "reply cut off"
    assert failures.pop("content_filter") == "content filter"
    assert set(failures.values()) == {"reply not finished"}


def test_reasoning_that_spends_the_cap_gets_this_apis_advice(server):
    body = as_response(Says(None, cut_off=True))
    del body["output"][-1]
    server.script = lambda prompt: Http(200, body)
    [reply], session = ask(server, questions(1), RESPONSES)
    assert reply.failure == "reply cut off"
    assert "max_output_tokens" in session.notices()[0]


def test_a_refused_response(server):
    server.script = lambda prompt: Says(None, refusal="I cannot say [[A]]")
    [reply], _ = ask(server, questions(1), RESPONSES)
    assert (reply.failure, reply.text) == ("refusal", "I cannot say [[A]]")


def test_commentary_is_not_the_answer(server):
    body = as_response(Says("[[B]]"))
    body["output"].append(as_response(Says("[[A]]"))["output"][-1] | {"phase": "commentary"})
    assert endpoint(server, RESPONSES).extract(body)["text"] == "[[B]]"


def failed(code):
    error = {"code": code, "message": "It went wrong"}
    return Http(200, as_response(Says("[[A]]")) | {"status": "failed", "error": error})


@pytest.mark.parametrize(
    ("code", "failure", "attempts"),
    [
        ("server_error", "server error", 5),
        ("rate_limit_exceeded", "rate limit", 8),
        ("invalid_prompt", "content filter", 1),
        ("context_length_exceeded", "prompt too long", 1),
    ],
)
def test_a_failed_response_is_its_error(server, code, failure, attempts):
    server.script = lambda prompt: failed(code)
    [reply], _ = ask(server, questions(1), RESPONSES)
    assert (reply.failure, len(server.requests)) == (failure, attempts)


def test_a_response_that_failed_for_lack_of_credit_stops_the_run(server):
    server.script = lambda prompt: failed("insufficient_quota")
    with pytest.raises(RunError, match="Add credit"):
        ask(server, questions(1), RESPONSES)


def test_logprobs_of_a_response(server):
    top = {"A": math.log(0.75), "B": math.log(0.25)}
    server.script = lambda prompt: Says("[[A]]", tokens=[("[[", {}), ("A", top), ("]]", {})])
    param = {"include": ["reasoning.encrypted_content"]}
    [reply], _ = ask(server, questions(1), RESPONSES, logprobs=True, param=param)
    assert reply.value == pytest.approx(0.75)
    assert server.requests[0]["include"] == ["message.output_text.logprobs", *param["include"]]
    assert server.requests[0]["top_logprobs"] == 10


@pytest.mark.parametrize("param", ["input=x", "background=true", "conversation=c"])
def test_what_a_response_cannot_be_given(server, param):
    with pytest.raises(InputError, match="cannot set"):
        ask(server, questions(1), RESPONSES, param=param)
