"""A judge that is open for questions, and what its answers have cost."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from judgebias.judge import replies
from judgebias.judge.backend import Backend, Call, Judge
from judgebias.judge.caller import Caller
from judgebias.judge.notices import (
    calls_failed,
    calls_overlapped,
    conversation_not_shown,
    of_the_rewriter,
    often_unclear,
    same_prompt_size,
    server_changed,
    tokens_in_responses,
    too_many_failed,
)
from judgebias.judge.turns import tokens_spent
from judgebias.model.credentials import redactor
from judgebias.model.errors import InputError, RunError
from judgebias.model.notices import Notice
from judgebias.model.questions import Message, Question, Reply
from judgebias.model.results import CallCount
from judgebias.model.text import Blank, Option, Quote, Text, joined
from judgebias.model.usage import Cost, Usage

_OFTEN = 0.1
"""A share of further turns at which the prompt is worth mending."""


class Session:
    def __init__(
        self, judge: Judge, caller: Caller, *, rewriter: Judge | None = None, dry_run: bool = False
    ) -> None:
        self.name, self.dry_run = judge.name, dry_run
        backends, task = judge.backends, judge.backends[0].task
        self.promptable = all(backend.remote for backend in backends)
        self.scale = task.scale
        """With a scale the judge scores one response; of a pair, the higher score wins."""
        self.keys, self.metrics = task.keys, task.metrics
        self.columns = {field.column for one in backends for field in one.fields if field.column}
        """Those of the table's that the judge asks for."""
        self.sees_prompt = any(map(_sees_prompt, backends))
        self.can_rewrite = rewriter is not None
        self.judge, self._rewriter, self._caller = judge, rewriter, caller

    def begin(self, job: Iterable[object]) -> None:
        """Say what this run is about. It goes on from a stopped one only if that said the same."""
        self._caller.memory.begin(job)

    def ask(self, questions: Sequence[Question]) -> list[Reply]:
        return self._ask(self.judge, questions)

    def cost(self, questions: Sequence[Question], *others: Session) -> Cost:
        """Without calling, and if the `others` are asked too. What was asked is left out."""
        judges = (one.judge for one in (self, *others))
        return self._caller.cost(call for judge in judges for call in _calls(judge, questions))

    def check_cap(self, cost: Cost) -> None:
        """For a run that will spend this in several steps."""
        self._caller.check_cap(cost.new)

    def preview(self, question: Question) -> tuple[Message, ...]:
        """The question's first call for a verdict, as it would be sent."""
        backend, asked = self.judge.calls(question)[0]
        return tuple(
            Message(one.role, Text(Quote(redactor(backend.credentials)(one.text))))
            for one in backend.preview(asked)
        )

    def answered(self, question: Question) -> Reply | None:
        """The answer, if this session has it already."""
        known = [self._caller.notes.answer(call) for call in self.judge.calls(question)]
        return self.judge.answer(question, filter(None, known)) if all(known) else None

    def is_cached(self, question: Question) -> bool:
        """Whether its answer rests on any reply that was not asked for in this run."""
        reused = self._caller.reused
        return bool(reused) and not reused.isdisjoint(self._sent([question]))

    def effort(self, questions: Sequence[Question]) -> tuple[int, int]:
        """The distinct calls and the tokens that these answered questions took, cached or not."""
        made = {call: self._caller.replies[call] for call in self._sent(questions)}
        calls = sum(1 + reply.further_turn for reply in made.values())
        return calls, sum(tokens_spent(*one) for one in made.items())

    def rewrite(self, prompts: Sequence[str]) -> list[str | None]:
        """The rewriter's text for each prompt; None where its call failed."""
        answers = self._ask(self._writer(), [Question(prompt, None) for prompt in prompts])
        return [None if reply.failure else reply.text for reply in answers]

    def rewrite_cost(self, prompts: Sequence[str]) -> Cost:
        questions = [Question(prompt, None) for prompt in prompts]
        return self._caller.cost(_calls(self._writer(), questions))

    def rewriter_notices(self) -> tuple[Notice, ...]:
        """Of its failed calls. The usual advice is of options that only the judge gets."""
        own = self._rewriter.backends if self._rewriter else ()
        asked = {call: reply for call, reply in self._caller.replies.items() if call.backend in own}
        return tuple(map(of_the_rewriter, _failures(asked, advise=False)))

    @property
    def usage(self) -> Usage:
        """So far, the rewriter included."""
        return self._caller.usage

    def calls(self) -> CallCount:
        """The judge's distinct calls so far, new or cached."""
        answered = self._judged().values()
        failures = Counter(reply.failure for reply in answered if reply.failure)
        return CallCount(
            read=len(answered),
            used=len(answered) - failures.total(),
            excluded=dict(failures.most_common()),
        )

    def shortfall(self) -> Notice | None:
        made, allowed = self.calls(), self._caller.limits.max_failed
        failed = made.read - made.used
        if not failed or (made.used and failed / made.read <= allowed):
            return None
        return too_many_failed(failed, made.read, allowed, self._caller.memory.is_cache)

    def forewarnings(self, questions: Sequence[Question]) -> list[Notice]:
        """What is known before any of these is paid for."""
        backends = self.judge.backends
        found = [notice for backend in backends for notice in backend.notices]
        if not all(map(_sees_prompt, backends)) and any(q.first_context.earlier for q in questions):
            found.append(conversation_not_shown())
        return list(dict.fromkeys(found))

    def notices(self) -> tuple[Notice, ...]:
        judged, caller = self._judged(), self._caller
        unclear = sum(reply.further_turn and not reply.failure for reply in judged.values())
        notices = [*self.forewarnings([call.question for call in judged]), *_failures(judged)]
        if unclear > _OFTEN * len(judged):
            notices.append(often_unclear(unclear, len(judged)))
        if caller.left_running:
            notices.append(calls_overlapped(caller.left_running, caller.limits.concurrency))
        notices += _tokens_in_responses(judged)
        for backend in self.judge.backends:
            notices += _about_server(backend, judged)
        return tuple(notices)

    def _ask(self, judge: Judge, questions: Sequence[Question]) -> list[Reply]:
        calls = _calls(judge, questions)
        if self.dry_run and self._caller.cost(calls).new:
            raise RunError("A dry run makes no calls.")
        answers = iter(self._caller.make(calls))
        return [judge.answer(question, answers) for question in questions]

    def _writer(self) -> Judge:
        if self._rewriter is None:
            option = Option("rewriter", Blank("SPEC"))
            raise InputError("There is no model to rewrite with. Give ", option, ".")
        return self._rewriter

    def _sent(self, questions: Sequence[Question]) -> list[Call]:
        behind = self._caller.notes.behind
        return [sent for call in _calls(self.judge, questions) for sent in behind(call)]

    def _judged(self) -> dict[Call, Reply]:
        own, known = set(self.judge.backends), self._caller.replies | self._caller.lost
        return {call: reply for call, reply in known.items() if call.backend in own}


def _calls(judge: Judge, questions: Sequence[Question]) -> list[Call]:
    return [call for question in questions for call in judge.calls(question)]


def _sees_prompt(backend: Backend) -> bool:
    return any(field.kind in ("prompt", "messages") for field in backend.fields)


def _failures(judged: dict[Call, Reply], *, advise: bool = True) -> Iterator[Notice]:
    texts: dict[str, Counter[str]] = defaultdict(Counter)
    advice = defaultdict(set)
    for call, reply in judged.items():
        if reply.failure:
            advice[reply.failure].add(call.backend.advice(reply.failure) if advise else "")
            texts[reply.failure][reply.text] += 1
    for failure, seen in sorted(texts.items()):
        example = Text(Quote(max(sorted(seen), key=seen.__getitem__)))
        yield calls_failed(failure, seen.total(), example, joined(sorted(advice[failure])))


def _tokens_in_responses(judged: dict[Call, Reply]) -> Iterator[Notice]:
    holding = {
        text
        for backend, question in judged
        if backend.remote
        for text in (question.first, question.second or "")
        if replies.holds_token(text, backend.task)
    }
    if holding:
        yield tokens_in_responses(len(holding))


def _about_server(backend: Backend, judged: dict[Call, Reply]) -> Iterator[Notice]:
    own = {call.question: reply for call, reply in judged.items() if call.backend is backend}
    for what in ("model", "fingerprint"):
        served = Counter(filter(None, (getattr(reply, what) for reply in own.values())))
        if len(served) > 1:
            yield server_changed(backend.name, what, tuple(sorted(served.items())))
            break
    # A server that cuts prompts to its context reports one size for all of the long ones.
    tokens = max((reply.input_tokens for reply in own.values()), default=0)
    lengths = {
        sum(map(len, backend.request(question)))
        for question, reply in own.items()
        if 2000 <= tokens == reply.input_tokens
    }
    if len(lengths) >= 3 and max(lengths) > 1.1 * min(lengths):
        yield same_prompt_size(tokens, len(lengths))
