"""Progress on standard error: a bar on a terminal, a line now and then in a log."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from judgebias.model.usage import Usage

_LOG_EVERY = 30.0


class Progress:
    def __init__(self, total: int, usage: Callable[[], Usage], show: bool) -> None:
        self._total, self._usage, self._show = total, usage, show
        self._before = usage()
        self._started = self._logged = time.monotonic()
        self._bar: Any = None
        if not show:
            return
        from rich import progress
        from rich.console import Console

        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        if self._console.is_terminal or self._console.is_jupyter:
            self._bar = progress.Progress(
                progress.BarColumn(bar_width=16),
                progress.TextColumn("{task.description}"),
                progress.TimeRemainingColumn(),
                console=self._console,
                transient=True,
                redirect_stdout=False,
            )
            self._task = self._bar.add_task("", total=total)

    def __enter__(self) -> Progress:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def update(self) -> None:
        now = time.monotonic()
        if not self._show or not (self._bar or now - self._logged > _LOG_EVERY):
            return
        usage, before = self._usage(), self._before
        done = _answered(usage) - _answered(before)
        tokens = usage.input_tokens + usage.output_tokens
        line = (
            f"{done:,}/{self._total:,}  {done / max(now - self._started, 1e-3):.1f} calls/s  "
            f"{usage.failed:,} failed" + (f"  {tokens:,} tokens" if tokens else "")
        )
        if self._bar:
            self._bar.update(self._task, completed=done, description=line)
        else:
            self._logged = now
            self._say(line)

    def stopping(self) -> None:
        if self._show:
            self._say("Stopping after the calls in flight. Ctrl-C gives them up.")

    def _say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)


def _answered(usage: Usage) -> int:
    return usage.new + usage.cached - usage.further_turns
