"""Trying candidates on the labels that choose. It is given no others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from judgebias.commands.improve import candidates, rewriting
from judgebias.commands.improve.aims import rules_for
from judgebias.commands.improve.calculation.choice import Standing, clear_losers, preferred
from judgebias.commands.improve.candidates import Edit, Variant
from judgebias.commands.improve.exam import Exam
from judgebias.commands.validate.calculation.pass_mark import as_given, fitted_mark
from judgebias.judge.blueprint import Blueprint
from judgebias.table.columns import Ints

_TO_COUNT_CALLS = 20


@dataclass(frozen=True)
class Tried:
    variant: Variant
    standing: Standing
    dropped: bool = False


class Search:
    def __init__(self, exam: Exam, original: Variant, looks: Sequence[Ints]) -> None:
        self._exam, self._original, self._looks, self._rows = exam, original, looks, looks[-1]
        self.tried: list[Tried] = []
        """The original comes first."""

    @property
    def best(self) -> Tried:
        left = [one for one in self.tried if not one.dropped]
        return left[preferred([one.standing for one in left])]

    def try_free(self) -> bool:
        """The original, and what takes no further call. False if it has no error to mend."""
        self.tried += self._with_free_edits(self._original, self._rows)
        own = self.tried[0].standing.strict
        return self.tried[0].standing.figure < 1 and not np.array_equal(own.score, own.label)

    def try_all(self, offered: Sequence[Variant]) -> None:
        judge, questions = self._original.blueprint, self._exam.questions(self._rows)
        edits = candidates.built_in(
            judge, questions, partial(rules_for, self._exam, judge, self._rows)
        )
        to_beat = self.best.standing.figure
        found = self._race([*map(self._original.edited, edits), *offered])
        helps = [not one.dropped and one.standing.figure > to_beat for one in found]

        # Edits that each helped may help more together, and on a prompt or a judge that helped.
        starts = [(to_beat, self._original)] + [
            (found[at].standing.figure, variant)
            for at, variant in enumerate(offered, len(edits))
            if helps[at]
        ]
        start = max(starts, key=lambda one: one[0])[1]
        together = start.with_fitting(compress(edits, helps))
        if len(together.edits) > 1:
            self._race([together])

    def try_rewritten(self, seed: int) -> None:
        left = [one for one in self.tried if candidates.has_prompt(one.variant.blueprint)]
        left = [one for one in left if not one.dropped] or self.tried[:1]
        start = left[preferred([one.standing for one in left])].variant
        session = self._exam.open(start.blueprint)
        if new := rewriting.rewritten(session, self._exam.course(self._rows), seed):
            self._race([start.edited(candidates.rewritten(new))])

    def _race(self, variants: Sequence[Variant]) -> list[Tried]:
        """Each in its best form. One that falls clearly behind, or fails too often, is dropped."""
        found: dict[int, Tried] = {}
        running = list(range(len(variants)))
        for rows in self._looks:
            for at in running:
                forms = self._with_free_edits(variants[at], rows)
                found[at] = forms[preferred([one.standing for one in forms])]
            if rows is not self._rows:
                leader = self.best.standing
                leader = Standing(leader.graded.take(np.isin(leader.graded.index, rows)), 0)
                _, *lost = clear_losers([leader, *(found[at].standing for at in running)])
                running = [at for at, has in zip(running, lost, strict=True) if not has]
        running = [at for at in running if self._exam.open(variants[at].blueprint).gate() is None]
        raced = [replace(one, dropped=at not in running) for at, one in found.items()]
        self.tried += raced
        return raced

    def _with_free_edits(self, variant: Variant, rows: Ints) -> list[Tried]:
        exam, judge = self._exam, variant.blueprint
        forms = [variant]
        if exam.kind == "pairs" and not judge.recipe.fixes.both_orders:
            forms.append(variant.edited(candidates.BOTH_ORDERS))
        tried = [Tried(one, self._standing(one.blueprint, rows)) for one in forms]
        if exam.kind != "pass_fail":
            return tried
        scores = exam.graded(replace(judge, pass_at=None), rows)
        if not (fitted := fitted_mark(scores.compared())):
            return tried
        # Each row is passed or failed by a mark that was fitted without it.
        passes = np.full(len(scores), np.nan)
        passes[~np.isnan(scores.score)] = fitted.held_out.score
        scale = exam.labelled.scale
        mark = as_given(scale)(fitted.mark)
        if mark == judge.pass_at:
            return tried
        standing = replace(tried[0].standing, graded=replace(scores, score=passes))
        return [*tried, Tried(self._marked(variant, mark), standing)]

    def _marked(self, variant: Variant, mark: float) -> Variant:
        edit: Edit = candidates.pass_mark(mark, self._exam.labelled.scale.lower_is_better)
        others = tuple(one for one in variant.edits if one.name != edit.name)
        return replace(variant, edits=others).edited(edit)

    def _standing(self, judge: Blueprint, rows: Ints) -> Standing:
        graded, slots = self._exam.verdicts(judge, rows)
        return Standing(graded, self._exam.effort(judge, rows[:_TO_COUNT_CALLS]).calls, slots)
