"""The most that a search could cost, counted before any call."""

from __future__ import annotations

from judgebias.commands.improve import candidates, rewriting
from judgebias.commands.improve.aims import every_rule
from judgebias.commands.improve.candidates import Variant
from judgebias.commands.improve.setting import Setting
from judgebias.model.questions import Question
from judgebias.model.usage import Cost

_TO_COMPARE = 20
"""Questions enough to show which judge takes the most calls."""


def most_cost(ready: Setting) -> tuple[Cost, list[Variant]]:
    """With the candidates that are known beforehand. What depends on replies counts as new."""
    exam, split, original, offered = ready.exam, ready.split, ready.original, ready.offered
    judge, session = original.blueprint, exam.open(original.blueprint)
    choosing = exam.questions(split.choosing)
    later = [*exam.questions(split.held_out), *ready.guard.questions]
    edits = candidates.built_in(judge, choosing, every_rule)
    known = [*map(original.edited, edits), *offered]
    cost = session.cost(choosing, *(exam.open(one.blueprint) for one in known))
    cost += session.cost(later)

    of_prompt = [edit for edit in edits if edit.is_of_prompt]
    dearest = max(
        (exam.open(one.with_fitting(of_prompt).blueprint) for one in (original, *offered)),
        key=lambda one: one.cost(choosing[:_TO_COMPARE]).calls,
    )

    def at_most(questions: list[Question]) -> Cost:
        each = dearest.cost(questions)
        return Cost(new=each.calls, input_tokens=each.input_tokens)

    if known or session.can_rewrite:
        cost += at_most(later)
    if len(edits) + bool(offered) > 1:
        cost += at_most(choosing)
    if session.can_rewrite:
        asked, rewrites = rewriting.most_calls(exam.course(split.choosing))
        each, rounds = at_most(choosing), 1 + asked / len(choosing)
        calls = round(each.new * rounds) + rewrites
        cost += Cost(new=calls, input_tokens=round(each.input_tokens * calls / each.new))
    return cost, known
