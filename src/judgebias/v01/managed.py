"""`swap_and_judge` with the options of `run`."""

from __future__ import annotations

import json
import reprlib
import warnings
from collections.abc import Sequence
from typing import Any

from judgebias.judge.functions import Boxed
from judgebias.model.errors import InputError, RunError
from judgebias.model.judging import Named
from judgebias.model.questions import Question, Reply
from judgebias.model.text import joined
from judgebias.workflow.checks import check_count
from judgebias.workflow.judging import open_judge


def judge_into(
    finished: list[tuple[Any, str, str, int]],
    items: Sequence[tuple[Any, Any, Any]],
    judge: Named,
    repeats: int,
    keywords: dict[str, Any],
) -> None:
    """Add each item's id, two picks and repeat to `finished`, also if the run stops early."""
    check_count("repeats", repeats, 1)
    if callable(judge):
        keywords = {"timeout": None, **keywords}  # so it stays in the caller's thread
    with open_judge(judge, strict="max_failed" not in keywords, **keywords) as session:
        cleans = any(keywords.get(name) for name in ("strip_formatting", "mask_names", "mask"))
        needs_text, cached = session.promptable or cleans, bool(keywords.get("cache"))
        rows = []
        for item_id, *responses in items:
            a, b = (_text(response, item_id, needs_text, cached) for response in responses)
            for repeat in range(repeats):
                rows.append((item_id, Question(a, b, repeat=repeat), Question(b, a, repeat=repeat)))
        questions = [question for _, *orders in rows for question in orders]
        if session.dry_run:
            cost = session.cost(questions)
            print(
                f"Dry run: {cost.new:,} calls to make, with about {cost.input_tokens:,} input "
                f"tokens; {cost.cached:,} are in the cache."
            )
            return
        try:
            session.ask(questions)
        finally:
            for item_id, shown, swapped in rows:
                ab, ba = session.answered(shown), session.answered(swapped)
                if ab and ba and ("max_failed" in keywords or not (ab.failure or ba.failure)):
                    finished.append((item_id, _pick(ab, "ab"), _pick(ba, "ba"), shown.repeat))
        if (gate := session.gate()) is not None:
            raise RunError(joined([gate.reason, *session.notices()]))
        for warning in session.notices():
            warnings.warn(str(warning), stacklevel=3)


def _pick(reply: Reply, order: str) -> str:
    if reply.value is None:
        return "error"
    return "tie" if reply.value == 0.5 else order[reply.value < 0.5]


def _text(response: object, item_id: object, needs_text: bool, cached: bool) -> str:
    if isinstance(response, str):
        return response
    problem = f"A response of item {reprlib.repr(item_id)} is a {type(response).__name__}"
    if needs_text:
        raise InputError(f"{problem}, but these options need text.")
    try:
        boxed = Boxed(
            f"\0{type(response).__name__}{json.dumps(response) if cached else id(response)}"
        )
    except (TypeError, ValueError):
        raise InputError(f"{problem}. A cache needs text or JSON's own types.") from None
    boxed.value = response
    return boxed
