"""The options of a live judge, which `run` and `probe` share. Importing this loads nothing heavy.

A command takes `judge: judging.Judge` and `calling: Judging = JUDGING`, and passes
`**calling.keywords()` on, inside `with interruptible():`.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, cast

from cyclopts import Group, Parameter

from judgebias.model.errors import InputError, RunError
from judgebias.model.judging import HELP, JudgeKeywords
from judgebias.model.text import joined
from judgebias.workflow.destination import check_distinct

_JUDGE = Group("The judge", sort_key=2)
_FIXES = Group("Debiasing", sort_key=3)
_CALLS = Group("Calls", sort_key=4)

Pairs = Annotated[
    str,
    Parameter(
        name="PAIRS",
        required=True,
        help="Tables with the texts (response_a and response_b, or response).",
    ),
]
Judge = Annotated[
    str,
    Parameter(
        metavar="SPEC",
        help="openai:MODEL, openai-responses:MODEL, anthropic:MODEL, path/to/file.py:function or "
        "package.module:function.",
    ),
]


def _option(name: str, group: Group, metavar: str | None = None) -> Parameter:
    return Parameter(help=HELP[name], group=group, metavar=metavar, show_default=name == "cache")


@Parameter(name="*", show_default=False)
@dataclass(frozen=True, kw_only=True)
class Judging:
    base_url: Annotated[str | None, _option("base_url", _JUDGE, "URL")] = None
    api_key_env: Annotated[str | None, _option("api_key_env", _JUDGE, "NAME")] = None
    header: Annotated[list[str] | None, _option("header", _JUDGE, "NAME=VALUE")] = None
    template: Annotated[str | None, _option("template", _JUDGE, "FILE")] = None
    system_message: Annotated[str | None, _option("system_message", _JUDGE, "FILE")] = None
    criterion: Annotated[str | None, _option("criterion", _JUDGE, "TEXT")] = None
    param: Annotated[list[str] | None, _option("param", _JUDGE, "KEY=VALUE")] = None
    scale: Annotated[str | None, _option("scale", _JUDGE, "LOW-HIGH|pass/fail|any")] = None
    reply_key: Annotated[list[str] | None, _option("reply_key", _JUDGE, "PATH,...")] = None
    logprobs: Annotated[bool, _option("logprobs", _JUDGE)] = False
    no_ties: Annotated[bool, _option("no_ties", _JUDGE)] = False
    debias: Annotated[bool, _option("debias", _FIXES)] = False
    strip_formatting: Annotated[bool, _option("strip_formatting", _FIXES)] = False
    mask_names: Annotated[bool, _option("mask_names", _FIXES)] = False
    mask: Annotated[list[str] | None, _option("mask", _FIXES, "NAME,...")] = None
    panel: Annotated[list[str] | None, _option("panel", _FIXES, "SPEC")] = None
    concurrency: Annotated[int | None, _option("concurrency", _CALLS, "N")] = None
    cache: Annotated[str, _option("cache", _CALLS, "FILE")] = ".judgebias/cache.sqlite"
    no_cache: Annotated[bool, Parameter(group=_CALLS, help="Keep no reply, and reuse none.")] = (
        False
    )
    fresh: Annotated[bool, _option("fresh", _CALLS)] = False
    max_calls: Annotated[int | None, _option("max_calls", _CALLS, "N")] = None
    max_failed: Annotated[float, _option("max_failed", _CALLS, "SHARE")] = 0.05
    timeout: Annotated[float, _option("timeout", _CALLS, "SECONDS")] = 300
    dry_run: Annotated[bool, _option("dry_run", _CALLS)] = False

    def check_report(self, html: Path | None, out: Path | None, judge: str) -> None:
        """The command line writes the report itself, so `api` cannot check it before the calls."""
        check_distinct(html=html, out=out, cache=None if self.no_cache else self.cache)
        check_distinct(html=html, judge=judge.rpartition(":")[0])
        check_distinct(html=html, template=self.template)
        check_distinct(html=html, system_message=self.system_message)

    def keywords(self) -> JudgeKeywords:
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        if any(re.search("=(?:Bearer|Basic)$", header) for header in self.header or ()):
            raise InputError("Put the whole header in quotes: --header 'Authorization=Bearer KEY'.")
        if given.pop("no_cache"):
            given["cache"] = None
        return cast(JudgeKeywords, {**given, "progress": True})


JUDGING = Judging()


@contextmanager
def interruptible() -> Iterator[None]:
    """Ctrl-C ends a run as any other stop does: it says what was kept, and the status is 2."""
    try:
        with redirect_stdout(sys.stderr):  # a judge's own prints would spoil --json
            yield
    except KeyboardInterrupt as stop:
        raise RunError(joined(["Interrupted.", *getattr(stop, "__notes__", ())])) from None
