"""Opening a live judge: what `run`, `probe` and `swap_and_judge` share."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, chdir, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any

from judgebias.judge import prompts, session, specs
from judgebias.judge.backend import Backend, Judge, Task
from judgebias.judge.blueprint import Blueprint, Builder, saved_in
from judgebias.judge.cache import Cache
from judgebias.judge.caller import Caller, Limits
from judgebias.judge.fields import PROMPT
from judgebias.judge.memory import Cached, Memory, UntilFinished
from judgebias.judge.notices import starting
from judgebias.judge.wrappers import scale_of
from judgebias.model.errors import InputError
from judgebias.model.judging import Judging, Named, Spec, Unsaid
from judgebias.model.notices import Notice
from judgebias.model.phrases import as_name, listing, printable
from judgebias.model.questions import Offered, Question, Reply
from judgebias.model.results import Exit, Gate
from judgebias.model.text import Option, fill, written
from judgebias.workflow.blueprints import blueprint_of, members, outline_of
from judgebias.workflow.checks import check_count, must_be

MAX_CONCURRENCY = 1000

_FOR_MODELS = ("template", "system_message", "criterion", "logprobs")
FOR_SERVERS = ("base_url", "api_key_env", "header")


Rivals = Callable[[Blueprint], Sequence[Blueprint]]
"""From a judge to the others that a run is to set beside it."""


@dataclass(frozen=True)
class _Run:
    """What the judges of one run share."""

    builder: Builder
    caller: Caller
    writer: Judge | None
    rivals: Sequence[Blueprint]
    dry_run: bool
    closing: ExitStack
    home: Path


class ReportingSession(session.Session):
    """A session that can put what it found into words."""

    _announced = _is_beside = False
    _forewarned: Sequence[Notice] = ()

    def __init__(self, blueprint: Blueprint, run: _Run) -> None:
        judge = run.builder.build(blueprint)
        super().__init__(judge, run.caller, rewriter=run.writer, dry_run=run.dry_run)
        self.blueprint, self._run, self.home = blueprint, run, run.home
        self.name, self.scale = blueprint.called(self.name), scale_of(judge)

    @property
    def rivals(self) -> list[ReportingSession]:
        return list(map(self.beside, self._run.rivals))

    def beside(self, blueprint: Blueprint) -> ReportingSession:
        """Another judge under the same cache, retries and call cap. It announces nothing.

        Any function in it must be the judge's or a rival's, which were loaded before any call.
        """
        other = ReportingSession(blueprint, self._run)
        other._announced = other._is_beside = True
        self._caller.memory.admit(other.judge.backends)
        for backend in other.judge.backends:
            self._run.closing.callback(backend.close)
        return other

    def forewarnings(self, questions: Sequence[Question]) -> list[Notice]:
        return [*self.blueprint.notices, *super().forewarnings(questions)]

    def forewarn(self, questions: Sequence[Question]) -> None:
        """Say what is amiss while nothing is paid."""
        found = [one for one in self.forewarnings(questions) if one not in self._forewarned]
        self._forewarned = (*self._forewarned, *found)
        if self.dry_run:
            return
        for said in found:
            if self._caller.progress:
                self.tell("Warning: " + said)
            else:
                warnings.warn(str(said), stacklevel=3)

    def announce(self, questions: Sequence[Question], *, at_most: bool = False) -> None:
        """Say what these will cost, and how much comes from the cache. Once is enough."""
        if self._caller.progress and not self.dry_run and not self._announced and questions:
            self._announced = True
            self.tell(starting(as_name(self.name), self.cost(questions), at_most=at_most))

    def tell(self, text: str) -> None:
        if self._caller.progress:
            print(printable(written(text, "shell")), file=sys.stderr, flush=True)

    def ask(self, questions: Sequence[Question]) -> list[Reply]:
        self.forewarn(questions)
        self.announce(questions)
        return super().ask(questions)

    def rewrite(self, prompts: Sequence[str]) -> list[str | None]:
        if self._caller.progress and not self.dry_run and not self._is_beside:
            self.tell(starting("the rewriter", self.rewrite_cost(prompts)))
        return super().rewrite(prompts)

    def notices(self) -> tuple[Notice, ...]:
        return tuple(dict.fromkeys([*self._forewarned, *super().notices()]))

    def gate(self) -> Gate | None:
        """Exit status 2 if too many of the judge's calls failed; else None."""
        notice = self.shortfall()
        if notice is None:
            return None
        return Gate(exit=Exit.BAD_INPUT, reason=notice, doubts=("failures",))


@contextmanager
def open_judge(
    judge: Named,
    *,
    offered: Offered | None = None,
    rewriter: Spec | None = None,
    rivals: Rivals | None = None,
    strict: bool = False,
    resumable: bool = False,
    directed: Callable[[Blueprint], Blueprint] = lambda blueprint: blueprint,
    **keywords: Any,
) -> Iterator[ReportingSession]:
    """The judge, ready for questions. Its rewriter shares its cache, retries and call cap.

    A `resumable` run can go on after a stop without a cache, unless `cache` is given as None.
    `directed` adds what else is known of which way its scores run.
    """
    options = Judging(**keywords)
    offered = offered or Offered()
    blueprint, builder = blueprint_of(judge, options, offered), Builder()
    setup = blueprint.setup
    path = Path(options.cache).expanduser() if options.cache else None
    with ExitStack() as stack:
        # The user's code may change folder, as it loads or as it runs. Their paths must not move.
        stack.enter_context(chdir(home := Path.cwd()))
        built = [builder.build(blueprint)]
        if not blueprint.files:
            blueprint = blueprint.joined_by(saved_in(built[0]))
        blueprint.check_prompted(built[0])
        blueprint = directed(blueprint)
        with chdir(home):
            others = rivals(blueprint) if rivals else ()
        for other in others:
            with chdir(home):
                built.append(builder.build(other))
        for described, one in zip((blueprint, *others), built, strict=True):
            _refuse_missing(described, one, offered)
        judges = [*dict.fromkeys(backend for one in built for backend in one.backends)]
        writer = None
        if rewriter is not None:
            with chdir(home):
                writer = specs.backend(rewriter, specs.Setup(Task(writes=True), setup.servers))
        _refuse_unused(options, judges, writer)
        limits = replace(limits_of(options, judges), strict=strict)
        backends = [*judges, *(writer.backends if writer else ())]
        for backend in backends:
            stack.callback(backend.close)
            if not backend.remote:
                backend.connect()
        memory = Memory()
        with chdir(home):
            if path and (path.exists() or not options.dry_run):
                cache = stack.enter_context(closing(Cache(path)))
                memory = Cached(backends, cache, fresh=options.fresh)
            elif resumable and options.cache is Unsaid.UNSAID:
                with suppress(Exception):  # a judge that cannot be identified can still be run
                    memory = stack.enter_context(closing(UntilFinished(backends)))
        caller = Caller(limits, memory, options.progress)
        opened = ReportingSession(
            blueprint, _Run(builder, caller, writer, others, options.dry_run, stack, home)
        )
        stack.callback(memory.save)
        yield opened
        if not options.dry_run:
            memory.finish(is_complete=not opened.shortfall())


def judge_files(judge: Named, options: Judging) -> list[Path]:
    """Those that make up the judge, which no output may replace."""
    named = [spec.rpartition(":")[0] for spec in members(judge, options) if isinstance(spec, str)]
    texts = [options.template, options.system_message]
    files = [*named, *(one for one in texts if one and not prompts.is_literal(one))]
    saved = outline_of(judge, options, Offered())
    of_saved = [file for one in (saved, *saved.saved_members) for file in one.files]
    return [*(Path(file).expanduser() for file in files if file), *of_saved]


def _refuse_missing(blueprint: Blueprint, judge: Judge, offered: Offered) -> None:
    """A saved judge asks for what it was tested with, which this table may lack."""
    wanted = {
        field.column if field.slot is None else f"{field.column}_a and {field.column}_b": field
        for backend in judge.backends
        for field in backend.fields
        if field.column not in ("", *(offered.shared if field.slot is None else offered.sided))
    }
    has_prompt = offered.conversations or "prompt" in offered.texts.values()
    if not has_prompt and any(
        one.needs_prompt for one in (blueprint, *saved_in(judge)) if one.files
    ):
        wanted["prompt"] = PROMPT
    if wanted:
        raise InputError(
            f"{blueprint.called(judge.name)} was made with {listing([*wanted])}, which this table "
            "lacks. Give the table a column of each such name."
        )


def _refuse_unused(options: Judging, judges: Sequence[Backend], writer: Judge | None) -> None:
    if any(backend.remote for backend in judges):
        return
    has_server = writer and writer.backends[0].remote
    names = _FOR_MODELS if has_server else _FOR_MODELS + FOR_SERVERS
    if unused := [name for name in names if getattr(options, name)]:
        said = "{} is for openai: and anthropic: judges, and {} is a Python function."
        raise InputError(fill(said, Option(unused[0]), judges[0].name))


def limits_of(options: Judging, judges: Sequence[Backend]) -> Limits:
    concurrency, max_calls = options.concurrency, options.max_calls
    if concurrency is None:
        concurrency = min(backend.concurrency for backend in judges)
    check_count("concurrency", concurrency, 1, MAX_CONCURRENCY)
    if max_calls is not None:
        check_count("max_calls", max_calls, 0)
    max_failed: Any = options.max_failed
    if not isinstance(max_failed, Real) or not 0 <= float(max_failed) <= 1:
        raise must_be("max_failed", max_failed, "a share: 0.05 is 5%")
    timeout: Any = options.timeout
    if timeout is not None and (not isinstance(timeout, Real) or not float(timeout) > 0):
        raise must_be("timeout", timeout, "seconds above 0, or inf")
    seconds = None if timeout is None or float(timeout) > 1e6 else float(timeout)
    return Limits(concurrency, seconds, max_calls, float(max_failed))
