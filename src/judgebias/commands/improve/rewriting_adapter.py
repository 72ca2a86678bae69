"""What gepa needs to know of a judge. It is imported only where a rewriter is given."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch, GEPAAdapter
from gepa.core.state import GEPAState

from judgebias.commands.improve import rewriting_prompts as prompts
from judgebias.commands.improve.lessons import Course, Lesson
from judgebias.commands.improve.rewriting_prompts import Texts
from judgebias.judge.blueprint import Blueprint
from judgebias.judge.turns import ASKED_AGAIN
from judgebias.workflow.judging import ReportingSession

_Dataset = Mapping[str, Sequence[Mapping[str, Any]]]


class _Stopped(BaseException):
    """Carries an error past gepa, which would log it, call again and go on."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class _Silent:
    def log(self, message: str) -> None:
        pass


class Adapter(GEPAAdapter[int, Lesson, str]):
    """Its data are the course's rows. `before` is how `start` did on them."""

    def __init__(
        self, start: ReportingSession, course: Course, before: Mapping[int, Lesson]
    ) -> None:
        self._start, self._course, self._before = start, course, before
        self.propose_new_texts = self._proposed

    def search(
        self, studied: list[int], selecting: list[int], *, rounds: int, shown: int, seed: int
    ) -> Blueprint | None:
        def is_over(gepa_state: GEPAState[str, int]) -> bool:
            return gepa_state.i + 1 >= rounds or max(gepa_state.program_full_scores_val_set) >= 1

        try:
            found: Any = optimize(
                prompts.texts_of(self._start.blueprint),
                studied,
                selecting,
                adapter=self,
                reflection_minibatch_size=min(shown, len(studied)),
                module_selector="all",
                stop_callbacks=is_over,
                logger=_Silent(),
                seed=seed,
            )
        except _Stopped as stopped:
            raise stopped.error from stopped.error.__cause__
        best = prompts.with_texts(self._start.blueprint, found.best_candidate)
        return best if found.best_idx else None

    def evaluate(
        self, batch: list[int], candidate: Texts, capture_traces: bool = False
    ) -> EvaluationBatch[Lesson, str]:
        lessons = self._course.taken(prompts.with_texts(self._start.blueprint, candidate), batch)
        scores = [self._credit(*one) for one in zip(batch, lessons, strict=True)]
        return EvaluationBatch([one.verdict for one in lessons], scores, lessons)

    def make_reflective_dataset(
        self,
        candidate: Texts,
        eval_batch: EvaluationBatch[Lesson, str],
        components_to_update: list[str],
    ) -> _Dataset:
        return {"rules": [{"lesson": one} for one in eval_batch.trajectories or ()]}

    def _proposed(
        self, candidate: Texts, reflective_dataset: _Dataset, components_to_update: list[str]
    ) -> Texts:
        """Empty where the round has nothing to try."""
        try:
            judge = prompts.with_texts(self._start.blueprint, candidate)
            lessons = [record["lesson"] for record in reflective_dataset["rules"]]
            (reply,) = self._start.rewrite([prompts.request(judge, lessons)])
            new = prompts.proposal(judge, reply or "")
        except Exception as error:
            raise _Stopped(error) from None
        return new if new and new != candidate else {}

    def _credit(self, row: int, lesson: Lesson) -> float:
        """A further turn would hide that a prompt no longer says how to state the verdict."""
        is_less_clear = ASKED_AGAIN in lesson.reasoning
        is_less_clear &= ASKED_AGAIN not in self._before[row].reasoning
        return 0.0 if is_less_clear else lesson.credit
