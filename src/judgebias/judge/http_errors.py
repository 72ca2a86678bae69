"""What an API's error means: stop the run, fail this call, or try it again.

An error that does not say whether it is about one prompt or about all fails its call. If it is
about all, the calls that follow show that, and the caller stops.
"""

from __future__ import annotations

import json
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from judgebias.judge.backend import CallFailed, Failure
from judgebias.judge.loading import describe
from judgebias.model.credentials import cut_at_a_word, settings_in
from judgebias.model.errors import RunError
from judgebias.model.text import Option, Quote, fill

_TOO_LONG = (
    r"context[ _]?(?:length|size|window|limit)|maximum (?:context|model length)|request too large"
    r"|(?:prompt|input) is too long|string_above_max_length|input token count"
)
_CUT_OFF = r"could not finish the message|output limit was reached"
_FILTERED = (
    r"content[ _](?:filter|policy|management)|invalid_prompt|flagged|moderation|guardrail"
    r"|bio_policy"
)
_NO_CREDIT = (
    r"insufficient[ _](?:quota|credits?|balance|funds)|billing_(?:error|hard_limit)|credit balance"
    r"|budget[ _](?:has been |is )?exceeded|(?:exceeded|over|crossed) ?budget"
    r"|api usage limits?|(?:spend(?:ing)?|key) limit"
)
_NO_ACCESS = r"permission|(?:not|no) (?:have |allowed to )?access|unsupported_country|accessdenied"
_BAD_KEY = r"api[ _-]key|authorization header|not authenticated"
_BAD_SETUP = (
    r"(?:unsupported|unknown|unrecognized|unexpected|invalid)[ _]"
    r"(?:parameter|request argument|field|name|model)|model_not_found|model identifier is invalid"
)
_RETRY_INFO = r"retry_?delay\W+(?:seconds\W+)?(\d+(?:\.\d+)?)"
"""Google's wait, as JSON, as gRPC prints it, or inside another library's message."""
_STATUS_BY_NAME = {
    401: r"(?:No|Partial|Default)Credentials|(?:Credential|Token)Retrieval|NoAuthToken|ExpiredToken"
    r"|(?:SSO|Login|Refresh)Error|ProfileNotFound|UnrecognizedClient|InvalidClientTokenId"
    r"|(?:Invalid|Incomplete)Signature",
    429: r"Throttl|TooManyRequests|ServiceQuotaExceeded|ModelNotReady",
    503: r"ServiceUnavailable",
}
"""For boto3's and Google's errors that have no status, or one that misleads."""
_NO_CONNECTION = r"Connection(?:Closed)?Error|TransportError|ChunkedEncodingError"
_FUNCTIONS_KEY = "Check the key or credentials that the function uses."
_REMEDIES = {
    402: "Add credit to the account, or raise its limit.",
    403: "Check that the key may use this model.",
    404: fill(
        "Check the model's name and {} (which usually ends in /v1 for openai:).", Option("base_url")
    ),
    405: fill("Check {}.", Option("base_url")),
}
_ALL_REFUSED = "Every call would be refused: change what the message names."


def error_fields(body: Any) -> Mapping[str, Any]:
    """An error's own fields. Servers wrap them in `error`, in a list, or in nothing."""
    if isinstance(body, list) and body:
        return error_fields(body[0])
    if isinstance(body, Mapping):
        return error_fields(body["error"]) if body.get("error") else body
    return {"message": body}


def status_within(body: Any) -> int | None:
    """Gateways, and the Responses API, report the model's error in a response with status 200."""
    code = error_fields(body).get("code")
    if isinstance(body, Mapping) and body.get("status") == "failed" and isinstance(code, str):
        if "rate_limit" in code:
            return 429
        return 500 if re.search("server|timeout", code) else 400
    return code if isinstance(code, int) and code >= 400 else None


def meaning(
    status: int,
    body: Any,
    headers: Mapping[str, str],
    params: Iterable[str] = (),
    sent: str = "",
    key: str = _FUNCTIONS_KEY,
) -> CallFailed | RunError:
    """`params` names the request's parameters, and `sent` is its text, which an error may echo.
    `key` is the remedy for a key that is refused."""
    fields = error_fields(body)
    whole = str(fields.get("message") or fields.get("detail") or body or "")
    message = cut_at_a_word(" ".join(whole.split()))
    codes, echoed = f"{fields.get('code')} {fields.get('type')}", sent.lower()
    detail = f"HTTP {status}: {message.rstrip('.') or 'no message'}."

    def says(pattern: str) -> bool:
        own = (m for m in re.finditer(pattern, message, re.I) if m[0].lower() not in echoed)
        return bool(re.search(pattern, codes, re.I) or any(own))

    def stop(remedy: str) -> RunError:
        return RunError(Quote(detail), " ", remedy)

    if says(_NO_CREDIT):
        return stop(_REMEDIES[402])
    hint = headers.get("x-should-retry")
    wait = _retry_after(headers, str(body))
    # Other daily limits refill through the day, and say when to come back.
    is_spent = says("per day") and wait is None and not says("again in")
    if status == 429 and (is_spent or "PerDay" in str(body)):
        return stop("The day's quota is spent. Go on when it is renewed, or raise it.")
    passing = Failure.RATE_LIMITED if status == 429 else Failure.SERVER
    if hint == "true":
        return CallFailed(passing, detail, wait)
    if status == 401:
        return stop(key)
    if status in _REMEDIES and status != 403:
        return stop(_REMEDIES[status])
    if status == 413 or says(_TOO_LONG):
        return CallFailed(Failure.TOO_LONG, detail)
    if status in (408, 409, 429) or status >= 500:
        return CallFailed(passing, detail, wait, retry=hint != "false")
    if says(_FILTERED):
        return CallFailed(Failure.FILTERED, detail)
    if says(_CUT_OFF):
        return CallFailed(Failure.CUT_OFF, detail)
    if status == 403 and says(_NO_ACCESS):
        return stop(_REMEDIES[403])
    if says(_BAD_KEY):
        return stop(key)
    blamed = str(fields.get("param") or "None").partition("[")[0].partition(".")[0]
    named = (rf"(?:^|[`'\"]){re.escape(name)}\b" for name in params)
    if blamed not in ("None", "messages", "prompt") or says(_BAD_SETUP) or any(map(says, named)):
        return stop(_ALL_REFUSED)
    return CallFailed(Failure.REJECTED, detail)


def raised(error: BaseException, sent: str) -> CallFailed | RunError:
    """What a function's exception means, where it is an API client's. No client is imported."""
    status, body, headers = _response_of(error)
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__ if kind.__module__ != "builtins")
    names = f"{kinds} {error_fields(body).get('code')}"
    named = next((s for s, pattern in _STATUS_BY_NAME.items() if re.search(pattern, names)), None)
    detail = settings_in(describe(error))  # it may show an address with its key
    if named == 401:
        return RunError(Quote(f"{detail}."), " ", _FUNCTIONS_KEY)
    if status in (404, 405) and not re.search("model|deployment", str(body), re.I):
        return CallFailed(Failure.REJECTED, detail)  # it may be a page or a file that one row names
    if status := named or status:
        return meaning(status, body, headers, sent=sent)
    if "Timeout" in kinds:
        return CallFailed(Failure.TIMEOUT, detail)
    return CallFailed(
        Failure.SERVER if re.search(_NO_CONNECTION, kinds) else Failure.RAISED, detail
    )


def _response_of(error: BaseException) -> tuple[int | None, Any, dict[str, str]]:
    """The status, body and headers, wherever each client keeps them."""
    response: Any = getattr(error, "response", None)
    if isinstance(response, Mapping):  # boto3
        fault, about = response.get("Error") or {}, response.get("ResponseMetadata") or {}
        fields = {"code": fault.get("Code"), "message": str(error)}
        return _status(about.get("HTTPStatusCode")), fields, dict(about.get("HTTPHeaders") or {})
    status = _status(
        getattr(error, "status_code", None),
        getattr(response, "status_code", None),
        getattr(error, "code", None) if hasattr(error, "response") else None,  # Google
    )
    body, headers = getattr(error, "body", None), {}
    with suppress(Exception):  # there may be no response, or one that was never read
        given = getattr(error, "litellm_response_headers", None) or response.headers
        headers = {name.lower(): str(value) for name, value in given.items()}
        body = body or json.loads(response.text)
    return status, body or settings_in(str(error)), headers


def _status(*candidates: object) -> int | None:
    return next((int(c) for c in candidates if isinstance(c, int) and 400 <= c < 600), None)


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    """Seconds. The header holds milliseconds, seconds or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        found = re.search(_RETRY_INFO, body, re.I)
        # Google rounds its wait down, so 0 is no reason to ask again at once.
        return (float(found[1]) or None) if found else None
