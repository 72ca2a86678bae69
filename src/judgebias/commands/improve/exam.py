"""Having judges judge labelled rows, and setting their verdicts beside people's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from judgebias.commands.improve.labels import Labelled
from judgebias.commands.improve.lessons import Course, Lesson
from judgebias.commands.improve.result import Effort
from judgebias.evidence import Graded, Grades
from judgebias.evidence.gain import with_failures_as_errors
from judgebias.evidence.graded import LIKELY_PASS
from judgebias.judge.blueprint import Blueprint
from judgebias.model.questions import Question
from judgebias.table.columns import Floats, Ints
from judgebias.workflow.judging import ReportingSession

_WINNERS = {1: "the first response is better", 0: "a tie", -1: "the second response is better"}


class Exam:
    """Rows are places among the labelled ones."""

    def __init__(self, session: ReportingSession, labelled: Labelled, group: Ints) -> None:
        self.open, self.labelled = session.beside, labelled
        self._labels = replace(labelled.graded, cluster=group, clusters=int(group.max()) + 1)
        self.kind = self._labels.grades.kind
        self._orders = 2 if self.kind == "pairs" else 1
        self._is_lower_better = labelled.scale.lower_is_better

    def questions(self, rows: Ints) -> list[Question]:
        """A pair is asked in both orders, since a deployed judge may meet either."""
        asked = (self.labelled.questions[row] for row in rows)
        return [order for one in asked for order in (one, one.swapped())[: self._orders]]

    def graded(self, judge: Blueprint, rows: Ints) -> Graded:
        return self.verdicts(judge, rows)[0]

    def verdicts(self, judge: Blueprint, rows: Ints) -> tuple[Graded, Floats | None]:
        """In rising order of the rows. Of a pair, each order counts as half a judgment.

        Pairs come with each order's winner: 1 for the first slot, -1 for the second, or 0.
        """
        rows = np.sort(rows)
        labels = self._labels.take(rows)
        values = np.array([one.value for one in self.open(judge).ask(self.questions(rows))], float)
        if self.kind != "pairs":
            return self._scored(labels, values), None
        slots = np.sign(values.reshape(-1, 2) - 0.5)
        score, tied = 0.5 + (slots[:, 0] - slots[:, 1]) / 4, 1 - np.abs(slots).mean(axis=1)
        return replace(labels, score=score, tied=tied), slots

    def _scored(self, labels: Graded, values: Floats) -> Graded:
        merit = 0 - values if self._is_lower_better else values
        if self.kind != "pass_fail":
            seen = merit[~np.isnan(merit)]
            ends = float(seen.min(initial=np.inf)) - 1, float(seen.max(initial=-np.inf)) + 1
            grades = replace(labels.grades, judged=ends) if len(seen) else labels.grades
            return replace(labels, score=merit, grades=grades)
        passes = np.heaviside(merit + self._is_lower_better - LIKELY_PASS, 1.0)
        return replace(labels, score=passes, uncut=merit, grades=Grades("pass_fail"))

    def effort(self, judge: Blueprint, rows: Ints) -> Effort:
        """Of one judgment by itself, on rows that the judge has been asked about."""
        session = self.open(judge)
        each = [session.effort([self.labelled.questions[row]]) for row in rows]
        calls, tokens = np.mean(each, axis=0)
        return Effort(calls=round(float(calls), 2), tokens=round(float(tokens)))

    def course(self, rows: Ints) -> Course:
        def taken(judge: Blueprint, places: Sequence[int]) -> list[Lesson]:
            return self.lessons(judge, rows[list(places)])

        return Course(self._labels.cluster[rows].tolist(), self._orders, taken)

    def lessons(self, judge: Blueprint, rows: Ints) -> list[Lesson]:
        distinct = np.unique(rows)
        (graded, slots), questions = self.verdicts(judge, distinct), self.questions(distinct)
        replies, credits = self.open(judge).ask(questions), self._credits(graded)
        lessons = {}
        for at, row in enumerate(distinct.tolist()):
            label, verdict, asked = graded.label[at], graded.score[at], at * self._orders
            if slots is not None:
                values = 0.5 + slots[at] / 2
                turned = int(np.argmax(np.abs(values - [label, 1 - label])))
                label, verdict, asked = abs(turned - label), values[turned], asked + turned
            lessons[row] = Lesson(
                questions[asked],
                self._in_words(label, by_people=True),
                "" if np.isnan(verdict) else self._in_words(verdict, by_people=False),
                replies[asked].text,
                float(credits[at]),
            )
        return [lessons[row] for row in rows.tolist()]

    def _credits(self, graded: Graded) -> Floats:
        strict = with_failures_as_errors(graded)
        score, label = strict.score, strict.label
        if self.kind not in ("pairs", "pass_fail"):
            low, high = self._labels.grades.judged
            score = (score - low) / (high - low)
            low, high = self._labels.grades.labelled
            label = (label - low) / (high - low)
        return np.asarray(1 - np.abs(score - label).clip(0, 1))

    def _in_words(self, grade: float, *, by_people: bool) -> str:
        if self.kind == "pairs":
            return _WINNERS[int(np.sign(grade - 0.5))]
        if self._is_pass_or_fail(by_people):
            return "a split vote" if grade == 0.5 else "pass" if grade > 0.5 else "fail"
        return f"{self.as_given(grade, by_people=by_people):.3g}"

    def as_given(self, grade: float, *, by_people: bool = False) -> float:
        """A score in its scale's own units. A pass stays 1."""
        is_turned = self._is_lower_better and not self._is_pass_or_fail(by_people)
        return 0 - grade if is_turned else grade

    def _is_pass_or_fail(self, by_people: bool) -> bool:
        return self.kind == "pass_fail" or (by_people and self._labels.grades.yes_or_no)
