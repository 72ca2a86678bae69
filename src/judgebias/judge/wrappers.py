"""Judges made of other judges."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from judgebias.judge.backend import Backend, Call, Judge
from judgebias.model.questions import Conversation, Question, Reply, ScoreRange

Cleaner = Callable[[str, str], str]
"""A response and what was asked, to the response that the judge is shown."""
PASS_FAIL = ScoreRange(0.0, 1.0, pass_fail=True)


class Wrapper(Judge):
    """Puts some questions to some judges, and merges their replies if none of them failed."""

    def __init__(self, *judges: Judge) -> None:
        self.judges = judges
        self.name = "+".join(judge.name for judge in judges)

    @property
    def backends(self) -> list[Backend]:
        return [backend for judge in self.judges for backend in judge.backends]

    def questions(self, question: Question) -> list[Question]:
        return [question]

    def merge(self, values: Sequence[float], soft: bool) -> float:
        return values[0]

    def calls(self, question: Question) -> list[Call]:
        asked = self.questions(question)
        return [call for judge in self.judges for one in asked for call in judge.calls(one)]

    def answer(self, question: Question, replies: Iterator[Reply]) -> Reply:
        asked = self.questions(question)
        parts = [judge.answer(one, replies) for judge in self.judges for one in asked]
        values = [part.value for part in parts if part.value is not None]
        if len(values) < len(parts):
            return next(part for part in parts if part.value is None)
        if len(parts) == 1:
            return parts[0]
        soft = any(part.soft for part in parts)
        text = "\n\n---\n\n".join(part.text for part in parts if part.text)
        return Reply(
            self.merge(values, soft),
            soft,
            text=text,
            input_tokens=sum(part.input_tokens for part in parts),
            output_tokens=sum(part.output_tokens for part in parts),
            model="+".join(sorted({part.model for part in parts} - {""})),
            fingerprint="+".join(sorted({part.fingerprint for part in parts} - {""})),
            metrics={
                name: self.merge([part.metrics[name] for part in parts], soft)
                for name in parts[0].metrics
            },
        )


class BothOrders(Wrapper):
    """A response wins if it wins in both orders; probabilities are averaged."""

    def questions(self, question: Question) -> list[Question]:
        if question.second is None:
            return [question]
        return [question, question.swapped()]

    def merge(self, values: Sequence[float], soft: bool) -> float:
        if soft:
            return 0.5 + (values[0] - values[1]) / 2
        return values[0] if values[0] == 1 - values[1] else 0.5


class Cleaned(Wrapper):
    def __init__(self, judge: Judge, cleaner: Cleaner) -> None:
        super().__init__(judge)
        self.cleaner = cleaner

    def questions(self, question: Question) -> list[Question]:
        def messages(turns: Conversation) -> Conversation:
            return tuple(
                replace(one, text=self.cleaner(one.text, question.prompt))
                if one.role == "assistant"
                else one
                for one in turns
            )

        def first_cleaned(asked: Question) -> Question:
            own = asked.first_context
            context = replace(own, earlier=messages(own.earlier), steps=messages(own.steps))
            first = self.cleaner(asked.first, asked.prompt)
            return replace(asked, first=first, first_context=context)

        once = first_cleaned(question)
        return [once if once.second is None else first_cleaned(once.swapped()).swapped()]

    def answer(self, question: Question, replies: Iterator[Reply]) -> Reply:
        return self.judges[0].answer(question, replies)  # the replies are in; no need to clean


class Panel(Wrapper):
    """The response with more votes wins, and a pass needs most; other values are averaged."""

    def merge(self, values: Sequence[float], soft: bool) -> float:
        mean = fmean(values)
        scale = scale_of(self)
        if scale and scale.pass_fail and set(values) <= {0, 1}:
            one_fails = any(isinstance(it, PassMark) and it.lower_is_better for it in layers(self))
            return float(mean >= 0.5 if one_fails else mean > 0.5)
        if soft or scale:
            return mean
        return 0.5 if mean == 0.5 else float(mean > 0.5)


class PassMark(Wrapper):
    """Turns a score into 1 or 0. The higher scores give 1, so the metric keeps its direction."""

    def __init__(self, judge: Judge, mark: float, lower_is_better: bool) -> None:
        super().__init__(judge)
        self.mark, self.lower_is_better = mark, lower_is_better

    def answer(self, question: Question, replies: Iterator[Reply]) -> Reply:
        reply = super().answer(question, replies)
        if reply.value is None:
            return reply
        metrics = {name: self._cut(score) for name, score in reply.metrics.items()}
        return replace(reply, value=self._cut(reply.value), metrics=metrics)

    def _cut(self, score: float) -> float:
        return float(score > self.mark if self.lower_is_better else score >= self.mark)


class HigherScore(Wrapper):
    """Lets a judge that scores one response at a time decide a pair."""

    def questions(self, question: Question) -> list[Question]:
        if question.second is None:
            return [question]
        return [question.alone(), question.swapped().alone()]

    def merge(self, values: Sequence[float], soft: bool) -> float:
        return 0.5 if values[0] == values[1] else float(values[0] > values[1])

    def answer(self, question: Question, replies: Iterator[Reply]) -> Reply:
        return replace(super().answer(question, replies), soft=False)


class LowerScore(HigherScore):
    def merge(self, values: Sequence[float], soft: bool) -> float:
        return 1 - super().merge(values, soft)


def layers(judge: Judge) -> Iterator[Judge]:
    """The judge and all that it is made of, outermost first."""
    yield judge
    for inner in judge.judges if isinstance(judge, Wrapper) else ():
        yield from layers(inner)


def scale_of(judge: Judge) -> ScoreRange | None:
    """Of its answers, which a pass mark makes another than that of its calls."""
    if isinstance(judge, PassMark):
        return PASS_FAIL
    return scale_of(judge.judges[0]) if isinstance(judge, Wrapper) else judge.backends[0].task.scale
