"""`compare`: is the new system really better than the old one, and by how much?"""

from __future__ import annotations

import math
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from itertools import permutations
from typing import Unpack

from judgebias.analysis import compare as analysis
from judgebias.api.checks import check_between, check_confidence, check_labels_chosen
from judgebias.api.destination import Destination
from judgebias.api.loading import Loaded, load
from judgebias.api.own import OwnOption, parse_own
from judgebias.api.presented import Presented
from judgebias.explain import refusals
from judgebias.explain.compare import explain_compare, gate_of
from judgebias.model.comparison import Comparison
from judgebias.model.comparison_notices import GuessedBaseline
from judgebias.model.errors import InputError
from judgebias.model.grading import LabelsChosen
from judgebias.model.options import Choice, ReadKeywords, Unsure, explains_reading
from judgebias.model.steps import STEPS, StepName
from judgebias.model.text import Option, fill


class CompareResult(Presented, Comparison):
    """What `compare` returns: the `steps`, the judge's `lead`, the `doubts` and the `decision`."""

    def _rows(self) -> Iterable[object]:
        return self.steps

    def require(self, rate: float | None = None, *, max_drop: float | None = None) -> None:
        """Raise AssertionError unless the gate passes: by default, the one that was compared by.

        Args:
            rate: The win rate that the system must be shown to beat.
            max_drop: For scores, the most by which the system may be worse than the baseline.
        """
        __tracebackhide__ = True
        if rate is None and max_drop is None:
            rate, max_drop = (None, self.max_drop) if self.max_drop else (self.threshold, None)
        _check_gate(rate, max_drop)
        _check_baseline(self, max_drop)
        assert self.grounds
        steps = {step.name: step for step in self.steps}
        with refusals():
            self._insist(gate_of(self, analysis.decide(steps, self.grounds, rate or 0.5, max_drop)))


@explains_reading
@refusals()
def compare(
    source: object,
    *,
    system: str | None = None,
    baseline: str | None = None,
    reference: object = None,
    by: str | None = None,
    match_within: float | None = None,
    require: float | None = None,
    max_drop: float | None = None,
    sequential: bool = False,
    labels_chosen: LabelsChosen | None = None,
    on: StepName | None = None,
    own: OwnOption = None,
    own_offset: float | None = None,
    own_limit: float | None = None,
    confidence: float = 0.95,
    executor: Executor | None = None,
    html: Destination | None = None,
    **reading: Unpack[ReadKeywords],
) -> CompareResult:
    """Say whether one system is better than another, once the judge's biases are allowed for.

    Human labels on a random sample decide where there are any. Otherwise the judge's preference
    must hold against every doubt, such as its liking for length or for its own model.

    Args:
        source: Verdicts or scores: a path, several paths, a frame or a list of dicts.
        system: The new system, whose win rate is given. With two systems it can be left out.
        baseline: The system to beat.
        reference: Human labels, as a second table or as votes saved from `label`.
        by: Repeats the comparison within each value of this column.
        match_within: Lengths that differ by less than this count as similar.
        require: A gate: the win rate must be shown to lie above this, such as 0.5.
        max_drop: A gate for scores: `system` must be shown to be at most this much worse, in the
            scale's units. 0.02 is 2 points of pass rate.
        sequential: Gives wider intervals, which stay valid however often you add data and look
            again. Labels then decide from 10 up.
        labels_chosen: For scores, how the labelled responses were picked: "random", so many of
            each of the judge's grades ("by_verdict"), or of each human grade ("by_label").
        on: Lets this one step decide, whatever the doubts.
        own: The systems that are a judge's own model, such as {"grader": "new"}, where their
            names do not show it.
        own_offset: The self-preference that `audit` measured, to take off the win rate.
        own_limit: The largest favour for its own model that the judge may have. By default it is
            0.25, or twice `own_offset` if that is more.
        confidence: The level of the intervals.
        executor: Reads many files in parallel.
        html: Also writes the report here.

    Example:
        >>> result = compare("judgebias-demo/verdicts.csv", system="new prompt")
        >>> result.lead, result.decision, [doubt.name for doubt in result.doubts]
        ('system', 'inconclusive', ['style'])
        >>> result.require(0.45)
    """
    check_confidence(confidence)
    settings = analysis.Settings(
        system=system,
        baseline=baseline,
        by=by,
        match_within=match_within,
        require=require,
        max_drop=max_drop,
        sequential=sequential,
        labels_chosen=labels_chosen,
        on=on,
        own_offset=own_offset,
        own_limit=own_limit,
        confidence=confidence,
    )
    _check(settings)
    loaded = load(source, reference=reference, by=by, executor=executor, **reading)
    record = explain_compare(measure(loaded, settings, own), loaded.command)
    _check_baseline(record, max_drop)
    if record.ruling and (require is not None or max_drop is not None):
        record = replace(record, gate=gate_of(record, record.ruling))
    return CompareResult._of(record, loaded, html)


def measure(loaded: Loaded, settings: analysis.Settings, own: OwnOption) -> Comparison:
    table = loaded.single()
    only_people = table.is_reference.all()
    judges = table.judge.take((only_people | ~table.is_reference).nonzero()[0]).counts()
    systems = {*table.a.system.names, *(table.b or table.a).system.names}
    kin = parse_own(own, {*judges, "human"} if only_people else judges, systems)
    record = analysis.compare(table, loaded.reference, replace(settings, own=kin))
    return replace(record, inputs=loaded.inputs, warnings=loaded.warnings)


def _check_baseline(record: Comparison, max_drop: float | None) -> None:
    """With the two the wrong way round, any drop would pass as a gain."""
    for guess in record.notices if max_drop is not None else ():
        if isinstance(guess, GuessedBaseline) and guess.by == "alphabet":
            raise Unsure(
                "A gate on a drop must know which system is the new one, and the names do not say.",
                [
                    Choice(f"{new!r} is new", (Option("system", new), Option("baseline", old)))
                    for new, old in permutations((guess.system, guess.baseline))
                ],
            )


def _check_gate(require: float | None, max_drop: float | None) -> None:
    check_between("require", require, 0, 1, "0.55 for a win rate of 55%")
    check_between("max_drop", max_drop, 0, math.inf, "0.02 for 2 points of pass rate")
    if require is not None and max_drop is not None:
        raise InputError(fill("Give {} or {}, not both.", Option("require"), Option("max_drop")))


def _check(settings: analysis.Settings) -> None:
    offset, limit, on = settings.own_offset, settings.own_limit, settings.on
    _check_gate(settings.require, settings.max_drop)
    check_labels_chosen(settings.labels_chosen)
    check_between("match_within", settings.match_within, 0, math.inf, "50")
    check_between("own_offset", offset, -1, 1, "0.07 for 7 points")
    check_between("own_limit", limit, max(offset or 0, 0), 1, "0.15 for 15 points", closed=True)
    if on is not None and on not in STEPS:
        names = ", ".join(STEPS)
        raise InputError(Option("on"), f": no step is named {on!r}. Use one of: {names}.")
    if on == "self_corrected" and offset is None:
        needs = Option("on", on), Option("own_offset")
        raise InputError(fill("{} needs {}, such as 0.07 for 7 points.", *needs))
