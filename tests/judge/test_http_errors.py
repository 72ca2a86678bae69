"""Errors as the vendors document them, and as their clients raise them."""

import json
import time

import httpx2
import pytest

from judgebias import RunError
from judgebias.judge.http_errors import meaning, raised
from tests.judge.loopback import Http, error
from tests.judge.test_endpoints import ask, each_api, questions


def gemini(period, delay):
    quota = {"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"}]}
    wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}
    return error(429, "You exceeded your current quota", code=429, details=[quota, wait]).body


def test_a_wait_in_the_body_is_waited_out(server):
    times = []

    def script(prompt):
        times.append(time.monotonic())
        return "[[B]]" if len(times) > 1 else Http(429, [gemini("Minute", "0.3s")])

    server.script = script
    assert ask(server, questions(1))[0][0].value == 0
    assert times[1] - times[0] >= 0.3
    assert meaning(429, gemini("Minute", "0s"), {}).retry_after is None


def test_a_daily_quota_stops_the_run(server):
    server.script = lambda prompt: Http(429, [gemini("Day", "1s")])
    with pytest.raises(RunError, match="day's quota"):
        ask(server, questions(5), concurrency=1)
    assert len(server.requests) == 1


def test_a_daily_limit_that_refills_is_waited_for():
    said = "Rate limit reached on requests per day (RPD). Please try again in 8.64s."
    assert meaning(429, {"message": said}, {}).failure == "rate limit"


@each_api
@pytest.mark.parametrize(
    ("status", "hint", "attempts"), [(500, "false", 1), (429, "false", 1), (400, "true", 5)]
)
def test_the_servers_word_on_retrying(server, vendor, status, hint, attempts):
    server.script = lambda prompt: error(status, "No", {"x-should-retry": hint})
    [reply], _ = ask(server, questions(1), f"{vendor}:m")
    assert (reply.value, len(server.requests)) == (None, attempts)


def like(name, message="No", **attributes):
    """An exception with the name and attributes that a client gives it."""
    return type(name, (Exception,), attributes)(message)


def boto(code, status=None, message="No"):
    about = {"ResponseMetadata": {"HTTPStatusCode": status, "HTTPHeaders": {}}} if status else {}
    return like("ClientError", message, response={"Error": {"Code": code}, **about})


def http(status, **content):
    return like("HTTPError", response=httpx2.Response(status, **content))


def outcome(exception):
    meant = raised(exception, "The prompt.")
    return "stop" if isinstance(meant, RunError) else meant.failure


@pytest.mark.parametrize(
    ("exception", "expected"),
    [
        (boto("ExpiredTokenException", 403), "stop"),
        (boto("ExpiredToken"), "stop"),
        (boto("UnrecognizedClientException", 403), "stop"),
        (boto("AccessDeniedException", 403), "stop"),
        (boto("ResourceNotFoundException", 404, "Model not found"), "stop"),
        (boto("ThrottlingException", 429, "Too many tokens per day"), "stop"),
        (boto("ThrottlingException", 400), "rate limit"),
        (boto("ServiceUnavailableException"), "server error"),
        (boto("ModelTimeoutException", 408), "server error"),
        (boto("ValidationException", 400, "Input is too long for the model"), "prompt too long"),
        (boto("NoSuchKey", 404), "request rejected"),
        (like("NoCredentialsError"), "stop"),
        (like("TokenRetrievalError"), "stop"),
        (like("DefaultCredentialsError"), "stop"),
        (like("RefreshError"), "stop"),
        (like("ClientError", str(gemini("Day", "1s")), code=429, response=None), "stop"),
        (like("ServerError", code=503, response=None), "server error"),
        (like("AuthenticationError", status_code=401), "stop"),
        (like("BadRequestError", "ContextWindowExceededError", status_code=400), "prompt too long"),
        (http(401, text="No"), "stop"),
        (http(502, text="<html>"), "server error"),
        (http(429, json={"error": {"code": "insufficient_quota"}}), "stop"),
        (http(404, text="No such page"), "request rejected"),
        (like("EndpointConnectionError"), "server error"),
        (httpx2.ConnectError("InputError"), "server error"),
        (httpx2.ReadTimeout("Late"), "timeout"),
        (like("OwnError", code=429), "judge raised an exception"),
        (ValueError("ExpiredToken: 401"), "judge raised an exception"),
    ],
)
def test_what_a_functions_exception_means(exception, expected):
    assert outcome(exception) == expected


@pytest.mark.parametrize(
    "exception",
    [
        http(429, headers={"Retry-After": "34"}),
        http(429, json=gemini("Minute", "34s")),
        like("ResourceExhausted", "[retry_delay {\n  seconds: 34\n}]", code=429, response=None),
        like("RateLimitError", json.dumps(gemini("Minute", "34s")), status_code=429),
        like("RateLimitError", status_code=429, litellm_response_headers={"Retry-After": "34"}),
    ],
)
def test_a_functions_exception_keeps_its_wait(exception):
    assert raised(exception, "").retry_after == 34


def test_a_key_in_an_exceptions_address_is_taken_out():
    key = "AIza0made0up0for0this0test"
    assert key not in str(raised(ConnectionError(f"No answer from /v1?key={key}"), ""))
