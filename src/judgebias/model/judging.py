"""The options of a live judge, which `run`, `probe` and `swap_and_judge` share."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

from judgebias.model.options import ReadKeywords, explains

Spec = str | Callable[..., object]
"""A function, or openai:MODEL, openai-responses:MODEL, anthropic:MODEL, path/to/file.py:NAME or
package.module:NAME."""


class JudgeKeywords(TypedDict, total=False):
    base_url: str | None
    api_key_env: str | None
    header: Mapping[str, object] | Sequence[str] | str | None
    template: str | os.PathLike[str] | None
    system_message: str | os.PathLike[str] | None
    criterion: str | None
    param: Mapping[str, object] | Sequence[str] | str | None
    scale: str | tuple[float, float] | None
    reply_key: Sequence[str] | str | None
    logprobs: bool
    no_ties: bool
    debias: bool
    strip_formatting: bool
    mask_names: bool
    mask: Sequence[str] | str | None
    panel: Sequence[Spec] | None
    concurrency: int | None
    cache: str | os.PathLike[str] | None
    fresh: bool
    max_calls: int | None
    max_failed: float
    timeout: float | None
    dry_run: bool
    progress: bool


class LiveKeywords(JudgeKeywords, ReadKeywords, total=False):
    """The keywords of a command that reads texts and calls a judge."""


HELP = {
    "base_url": "A compatible server, such as http://localhost:8000/v1.",
    "api_key_env": "The environment variable that holds the key. A server that you name gets "
    "no other.",
    "header": "Sent with each call, and treated as a credential.",
    "template": "Your own prompt, with {prompt}, {first} and {second}, or {response} for a judge "
    "with a scale. {NAME} is any other column.",
    "system_message": "A template that is sent in the system role.",
    "criterion": "What the built-in prompt is to judge by. It may name columns, as {NAME}.",
    "param": "Sent with each call, or given to a function, such as temperature=0.",
    "scale": "Grade one response at a time: pass/fail, a range such as 1-10, or any.",
    "reply_key": "Where the value is in a JSON reply, such as result.score. Several keys are "
    "several metrics from one call.",
    "logprobs": "Take the probability of each verdict, where the server gives it.",
    "no_ties": "The judge must choose; a tie is a failed call.",
    "debias": "Make each verdict of both orders: a win only where they agree.",
    "strip_formatting": "Show the judge no Markdown headings, bullets or emphasis.",
    "mask_names": 'Hide the names of well-known models, and "new prompt" or "old prompt".',
    "mask": "Hide these names too.",
    "panel": "Other judges, whose votes are pooled with the judge's.",
    "concurrency": "Calls at a time: 8 unless given, and 1 for a plain Python function.",
    "cache": "A file that keeps each reply as it arrives, so that none is paid for twice.",
    "fresh": "Ask again although replies are cached. The old ones are kept.",
    "max_calls": "Stop after this many new calls, retries and further turns included.",
    "max_failed": "The share of calls that may fail in a complete run; 0.05 unless given.",
    "timeout": "Give up on a call after this many seconds; 300 unless given.",
    "dry_run": "Count the calls and tokens, show one prompt, and make no call.",
    "progress": "Show progress on standard error.",
}


explains_judging = explains("Judge keywords:", HELP)
