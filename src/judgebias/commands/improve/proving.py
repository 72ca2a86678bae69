"""Putting the one chosen candidate to the held-out labels and to the probes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from judgebias.commands.improve import notices
from judgebias.commands.improve.calculation.proof import decision_on, gullibility, labels_to_tell
from judgebias.commands.improve.exam import Exam
from judgebias.commands.improve.result import ORIGINAL, Candidate, Change, Improvement, Levels
from judgebias.commands.improve.search import Search, Tried
from judgebias.commands.improve.setting import Setting
from judgebias.evidence import Graded, as_estimate
from judgebias.evidence.design import label_weights
from judgebias.evidence.gain import Gain, gain_over, ranking_figure
from judgebias.evidence.sample import CLEARLY_RELATED, relation
from judgebias.judge.blueprint import Blueprint
from judgebias.model.examples import ChangedError
from judgebias.model.notices import Notice
from judgebias.model.results import Estimate
from judgebias.model.text import Quote, Text

_EXAMPLES = 3


def with_proof(record: Improvement, search: Search, ready: Setting) -> Improvement:
    record = _proven(record, search, ready)
    is_new = record.decision == "better"
    if (first := (search.best if is_new else search.tried[0]).standing.first_slot) is None:
        return record
    slot = notices.favours_a_slot("The new judge" if is_new else "Your judge", first)
    return replace(record, notices=(*record.notices, slot))


def _proven(record: Improvement, search: Search, ready: Setting) -> Improvement:
    exam, rows = ready.exam, ready.split.held_out
    own, best = search.tried[0], search.best
    old, new = own.variant.blueprint, best.variant.blueprint
    session, confidence = exam.open(old), record.confidence
    listed = tuple(_candidate(one, exam, confidence) for one in search.tried)
    record = replace(record, candidates=listed, calls=session.calls(), gate=session.gate())
    if record.gate is not None:
        return record
    original, tested = exam.graded(old, rows), exam.graded(new, rows)
    found = gain_over(original, tested, confidence)
    record = replace(
        record,
        calls=session.calls(),
        gate=session.gate(),
        before=found.before,
        cost_before=exam.effort(old, rows),
    )
    if record.gate is not None:
        return record
    if best is own:
        return _with_needs(record, _runner_up(search, confidence))
    before, after = _prompt(old), _prompt(new)
    record = replace(
        record,
        chosen=best.variant.name,
        after=found.after,
        gain=found.gain,
        decision=decision_on(found.gain),
        fixed=len(found.fixed),
        broken=len(found.broken),
        changes=tuple(Change(name=edit.name, text=edit.text) for edit in best.variant.edits),
        is_offered=any(best.variant.edits[:1] == one.edits for one in ready.offered),
        pass_at=new.pass_at,
        prompt_before=Text(Quote(before)) if before != after else None,
        prompt_after=Text(Quote(after)) if before != after else None,
        levels=_levels(exam, original, tested),
        cost_after=exam.effort(new, rows),
        examples=tuple(_examples(exam, old, new, found)),
    )
    if record.decision == "inconclusive":
        return _with_needs(record, found.gain)
    if record.decision == "worse":
        return record
    if exam.open(new).gate() is not None:
        return replace(record, decision="inconclusive", unfit="failures")
    if exam.kind != "pairs" and decision_on(found.after) != "better":
        return replace(record, decision="inconclusive", unfit="chance")
    slips = ready.guard.slips(session, exam.open(new))
    record = replace(record, probes=gullibility(slips, confidence))
    if record.weaknesses:
        return replace(record, decision="worse", unfit="gullible")
    remarks: list[Notice] = []
    if unprobed := [one.name for one in slips if not one.items]:
        remarks.append(notices.unprobed(unprobed))
    if relation(original) < -CLEARLY_RELATED:
        remarks.append(notices.labels_opposed())
    return replace(record, notices=(*record.notices, *remarks))


def _candidate(tried: Tried, exam: Exam, confidence: float) -> Candidate:
    rows = tried.standing.strict
    failures = exam.open(tried.variant.blueprint).calls().excluded
    figure = as_estimate(ranking_figure(rows, confidence), rows) or Estimate(n=len(rows))
    return Candidate(
        **vars(figure),
        name=tried.variant.name or ORIGINAL,
        calls=tried.standing.calls,
        dropped=tried.dropped,
        failed=int(np.isnan(tried.standing.graded.score).sum()),
        failure=next(iter(failures), None),
    )


def _runner_up(search: Search, confidence: float) -> Estimate | None:
    """The gain of the best other candidate that is still in the running, on the choosing labels."""
    own, *others = search.tried
    others = [one for one in others if not one.dropped]
    differing = [
        one.standing
        for one in others
        if not np.array_equal(one.standing.graded.score, own.standing.graded.score, equal_nan=True)
    ]
    if not differing:
        return None
    best = max(differing, key=lambda one: one.figure)
    return as_estimate(best.ahead_of(own.standing, confidence), best.strict)


def _with_needs(record: Improvement, gain: Estimate | None) -> Improvement:
    labels = record.choosing_labels + record.held_out_labels
    needs = labels_to_tell(gain, labels, record.confidence)
    return replace(record, needs=needs, labels_needed=needs.more if needs else None)


def _levels(exam: Exam, original: Graded, tested: Graded) -> Levels | None:
    both = ~np.isnan(original.score + tested.score)
    if exam.kind == "pairs" or not both.any():
        return None
    each = np.array([original.score, tested.score, original.label])[:, both]
    before, after, people = np.average(each, 1, label_weights(original)[both]).tolist()
    return Levels(
        exam.as_given(before), exam.as_given(after), exam.as_given(people, by_people=True)
    )


def _prompt(judge: Blueprint) -> str:
    wording = judge.setup.wording
    parts = wording.system_message, judge.setup.guidance.rules, wording.template
    return "\n\n".join(filter(None, parts))


def _examples(exam: Exam, old: Blueprint, new: Blueprint, found: Gain) -> Iterator[ChangedError]:
    rows = np.sort(np.append(found.fixed, found.broken))
    if not len(rows):
        return
    before, after = exam.graded(old, rows), exam.graded(new, rows)
    # Where only one order of a pair moved, there is little to see.
    widest = np.argsort(-np.nan_to_num(np.abs(after.score - before.score)), kind="stable")
    is_fixed = np.isin(rows, found.fixed)[widest]
    shown: list[int] = []
    for alike in (widest[is_fixed], widest[~is_fixed]):
        first_of_item = np.unique(after.item[alike], return_index=True)[1]
        shown += list(alike[np.sort(first_of_item)[:_EXAMPLES]])
    asked = [exam.labelled.questions[rows[at]] for at in shown]
    for at, question, reply in zip(shown, asked, exam.open(new).ask(asked), strict=True):
        texts = (text for text in (question.first, question.second) if text is not None)
        score = float(after.score[at])
        yield ChangedError(
            fixed=rows[at] in found.fixed,
            item=Text(Quote(exam.labelled.entries[rows[at]].item)),
            systems=tuple(side.system[at] for side in (after.side, after.other) if side),
            before=exam.as_given(float(before.score[at])),
            after=None if np.isnan(score) else exam.as_given(score),
            human=exam.as_given(float(after.label[at]), by_people=True),
            prompt=Text(Quote(question.prompt)),
            responses=tuple(Text(Quote(text)) for text in texts),
            reasoning=Text(Quote(reply.text)),
        )
