"""What an API's error means: stop the run, fail this call, or try it again.

An error that does not say whether it is about one prompt or about all fails its call. If it is
about all, the calls that follow show that, and the caller stops.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from judgebias.judge.backend import CallFailed, Failure
from judgebias.model.errors import RunError
from judgebias.model.text import Option, Quote, fill

_TOO_LONG = (
    r"context[ _](?:length|size|window|limit)|maximum (?:context|model length)|request too large"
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
_NO_ACCESS = r"permission|(?:not|no) (?:have |allowed to )?access|unsupported_country"
_BAD_KEY = r"api[ _-]key|authorization header|not authenticated"
_BAD_SETUP = (
    r"(?:unsupported|unknown|unrecognized|unexpected|invalid)[ _]"
    r"(?:parameter|request argument|field|name|model)|model_not_found"
)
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
        return 429 if "rate_limit" in code else 500 if re.search("server|timeout", code) else 400
    return code if isinstance(code, int) and code >= 400 else None


def meaning(
    status: int,
    body: Any,
    headers: Mapping[str, str],
    params: Iterable[str] = (),
    sent: str = "",
    key: str = "Check the key or credentials that the function uses.",
) -> CallFailed | RunError:
    """`params` names the request's parameters, and `sent` is its text, which an error may echo.
    `key` is the remedy for a key that is refused."""
    fields = error_fields(body)
    message = " ".join(str(fields.get("message") or fields.get("detail") or body or "").split())
    codes, echoed = f"{fields.get('code')} {fields.get('type')}", sent.lower()
    detail = f"HTTP {status}: {message[:2000].rstrip('.') or 'no message'}."

    def says(pattern: str) -> bool:
        own = (m for m in re.finditer(pattern, message[:2000], re.I) if m[0].lower() not in echoed)
        return bool(re.search(pattern, codes, re.I) or any(own))

    def stop(remedy: str) -> RunError:
        return RunError(Quote(detail), " ", remedy)

    if says(_NO_CREDIT):
        return stop(_REMEDIES[402])
    if status == 401:
        return stop(key)
    if status in _REMEDIES and status != 403:
        return stop(_REMEDIES[status])
    if status == 413 or says(_TOO_LONG):
        return CallFailed(Failure.TOO_LONG, detail)
    if status == 429:
        return CallFailed(Failure.RATE_LIMITED, detail, _retry_after(headers))
    if status in (408, 409) or status >= 500:
        return CallFailed(Failure.SERVER, detail, _retry_after(headers))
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


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds. The header holds milliseconds, seconds or a date."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None
