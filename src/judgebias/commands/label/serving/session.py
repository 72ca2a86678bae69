"""One sitting: serve the page, look at the gate as votes come in, and stop."""

from __future__ import annotations

import os
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from judgebias.commands.label import words
from judgebias.commands.label.gating import GateResult, LabelGate, is_decided
from judgebias.commands.label.options import Options
from judgebias.commands.label.serving.address import listen
from judgebias.commands.label.serving.app import running
from judgebias.commands.label.serving.desk import Desk
from judgebias.commands.label.serving.votes_file import VotesFile
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.survey import Survey

_TOLD_EVERY = 5
_PAUSE, _IDLE = 0.2, 1.0
_SCREENS = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")


def serve(
    survey: Survey,
    file: VotesFile,
    gate: LabelGate | None,
    options: Options,
    notices: Sequence[Notice],
) -> tuple[int, GateResult | None]:
    """How many units have their votes in the end, and the gate's result on them."""
    file.check_kind(survey)
    desk = Desk(survey, file, options.progress or _to_standard_error)
    watch = _Watch(desk, gate)
    try:
        if not watch.look():
            for notice in notices:  # It is too late to say these once people have voted.
                desk.tell(notice)
            _until_finished(watch, options.port)
    except KeyboardInterrupt as stop:
        stop.add_note(words.interrupted(survey, desk.tally.done(), file.name))
        raise
    if watch.result is not None:
        desk.tell(words.stopped(survey, desk.tally.done(), file.name, is_decided(watch.result)))
    return desk.tally.done(), watch.result


def _until_finished(watch: _Watch, port: int | None) -> None:
    desk, stopping = watch.desk, threading.Event()
    address = listen(desk.file.path, port)

    def watching() -> None:
        while not stopping.is_set():
            if not desk.changed.wait(_IDLE):
                desk.catch_up()
            elif stopping.is_set() or watch.look():
                return
            else:
                watch.report()

    # Ctrl-C then meets a thread that only waits, and no query that would take it for its own.
    with address.listener, running(desk, address), ThreadPoolExecutor(1) as pool:
        try:
            gate = watch.gate.command().given(reference=desk.file.name) if watch.gate else None
            desk.tell(words.serving(desk.survey, address.url, desk.file.name, gate))
            watch.report()
            _open_browser(address.url)
            watched = pool.submit(watching)
            while not watched.done():
                wait([watched], _PAUSE)
            watched.result()
        finally:
            stopping.set()
            desk.changed.set()
    address.forget()


class _Watch:
    def __init__(self, desk: Desk, gate: LabelGate | None) -> None:
        self.desk, self.gate = desk, gate
        self.result: GateResult | None = None
        self._told = 0, 0

    def look(self) -> bool:
        """Whether the work is finished. One look covers all the votes since the last."""
        desk, gate, size = self.desk, self.gate, len(self.desk.survey.units)
        desk.changed.clear()
        with desk.alone():
            run, content = desk.tally.run(), desk.file.content
        if run < size and not (gate and gate.may_be_decided(run) and _decides(gate, content)):
            return False
        # Votes were taken meanwhile. The report is of the file as it stays, so none is taken now.
        with desk.alone():
            result = gate.look(desk.file.path) if gate else None
            if desk.tally.run() == size or (result is not None and is_decided(result)):
                desk.finished, self.result = True, result
        return desk.finished

    def report(self) -> None:
        with self.desk.alone():
            done, raters = self.desk.tally.done(), self.desk.tally.by_rater()
        if (now := (done // _TOLD_EVERY, len(raters))) != self._told:
            self._told = now
            self.desk.tell(words.progress(self.desk.survey, done, raters, bool(self.gate)))


def _decides(gate: LabelGate, content: bytes) -> bool:
    with tempfile.TemporaryDirectory(prefix="judgebias-") as folder:
        (votes := Path(folder, "votes.csv")).write_bytes(content)
        try:
            return is_decided(gate.look(votes))
        except InputError:  # It is raised again by the look at the file itself, under its name.
            return True


def _open_browser(url: str) -> None:
    # Without a screen, Linux would start a text browser in the owner's terminal.
    if sys.platform != "linux" or any(map(os.environ.get, _SCREENS)):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _to_standard_error(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
