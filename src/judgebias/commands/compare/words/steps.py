"""What is said beside each step, and of each that is left out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from judgebias.commands.compare.notices import is_extrapolated
from judgebias.commands.compare.result import (
    FEWEST_ITEMS,
    FEWEST_PAIRS,
    Grounds,
    LabelsWorth,
    Lack,
    LeftOut,
    Scoring,
    Step,
)
from judgebias.commands.compare.words.figures import rate_with_interval
from judgebias.model.grading import FEWEST_LABELLED_PAIRS, FEWEST_LABELS
from judgebias.model.numbers import percent, points
from judgebias.model.phrases import count
from judgebias.model.results import Estimate
from judgebias.model.steps import STEPS
from judgebias.model.text import Blank, Code, Option, Text, fill, joined


def noted(steps: Sequence[Step], grounds: Grounds) -> tuple[Step, ...]:
    judged = max((step.n for step in steps if step.name != "human_calibrated"), default=0)
    return tuple(
        replace(step, assumes=STEPS[step.name].assumes, note=_note(step, grounds, judged))
        for step in steps
    )


def _note(step: Step, grounds: Grounds, judged: int) -> str:
    match step.name, grounds.design:
        case "as_judged", "pointwise":
            return "The higher score wins; equal scores are a tie."
        case "as_judged", "unknown":
            return "The table does not say which answer was shown first."
        case "as_judged", _:
            return _who_was_first(step.details.get("other_order"), grounds)
        case "both_orders", "pointwise":
            return "Answers were scored one at a time, so there is no order to correct."
        case "both_orders", "randomised":
            return "One call a pair, in random order; the two orders are weighted equally."
        case "length_matched", _:
            within = _length(step.details["match_within"], grounds)
            return f"{count(step.n, 'pair')} whose lengths differ by less than {within}."
        case "length_controlled" | "style_controlled", _ if step.extrapolation:
            return is_extrapolated(step.extrapolation)
        case "length_controlled" | "style_controlled", _ if step.n < judged:
            return f"Without {count(judged - step.n, 'pair')} whose counts are missing."
        case "self_corrected", _:
            favour = grounds.favour
            assert favour and favour.offset is not None
            moved = "taken off" if favour.offset >= 0 else "added to"
            return (
                f"{points(favour.offset)} {moved} {favour.own}. "
                f"The interval allows for any favour up to {points(favour.limit)}."
            )
        case "human_calibrated", _:
            return _worth(LabelsWorth(**step.details), step.n)
    return ""


def _who_was_first(other_order: Estimate | None, grounds: Grounds) -> str:
    if (first := grounds.shown_first) is None:
        other = other_order.estimate if other_order else None
        beside = "" if other is None else f"; {percent(other)} with {grounds.baseline} first"
        return f"With {grounds.system} shown first{beside}."
    if first in (0, 1):
        return f"The judge always saw {grounds.system if first else grounds.baseline} first."
    return f"The judge saw {grounds.system} first in {percent(first)} of the pairs."


def labels_saved(scoring: Scoring) -> str:
    """On the difference of two systems' scores."""
    labels, worth = sum(one.labels for one in scoring.means.values()), scoring.labels_worth
    said = []
    if scoring.identical:
        said.append(
            f"The two gave the same answer {count(scoring.identical, 'time')}, which is no "
            "difference and needs no label."
        )
    if worth > 1.05 * labels:
        said.append(
            f"About {count(worth - labels, 'label')} were saved: these {labels:,} say as much as "
            f"{worth:,} random ones would alone."
        )
    return " ".join(said)


def _worth(labelled: LabelsWorth, pairs: int) -> str:
    labels = labelled.labels
    if not labelled.random_sample:
        return f"{count(labels, 'labelled pair')}, which do not look like a random sample."
    if labels == pairs:
        return f"People labelled all {pairs:,} pairs, so the judge is not needed."
    if not labelled.labels_saved:
        return f"The {labels:,} labels' own estimate: the judge adds nothing to them."
    return (
        f"The {labels:,} labels alone give {rate_with_interval(labelled.labels_alone)}. "
        f"The judge saved about {count(labelled.labels_saved, 'label')}."
    )


def excused(left_out: LeftOut, grounds: Grounds) -> LeftOut:
    pairs = count(left_out.pairs, "pair")
    extrapolation = is_extrapolated(left_out.extrapolation) if left_out.extrapolation else ""
    within = _length(left_out.within, grounds)
    reasons: dict[Lack, str] = {
        "labels": fill("these pairs have no human labels ({}).", Option("reference")),
        "enough_labels": Text(
            f"it needs human labels on {FEWEST_LABELLED_PAIRS} pairs, or {FEWEST_LABELS} with ",
            fill("{}, and has them on {}.", Option("sequential", True), left_out.pairs),
        ),
        "random_labels": "a win rate needs labels that were drawn at random.",
        "random_order": "each pair was judged once, in an order that was not random.",
        "known_order": "each pair was judged once, in an unknown order.",
        "second_order": "each pair was judged in only one order.",
        "any_order": "scores have no order.",
        "each_order": "the table does not say what the judge said in each order.",
        "agreement": "the two orders never agree on a winner.",
        "lengths": "the table has neither the answers nor their lengths.",
        "formatting": "the table has neither the answers nor counts of their headers, lists and "
        "bold.",
        "counts": f"only {pairs} have the counts for it.",
        "pairs": f"it needs {FEWEST_PAIRS} pairs on {FEWEST_ITEMS} {grounds.counted}s.",
        "similar_lengths": f"the lengths differ by less than {within} in {pairs}. "
        + fill("{} allows more.", Option("match_within", Blank("N"))),
        "overlap": f"{extrapolation} These pairs cannot give it.",
        "convergence": "the regression did not converge.",
        "offset": fill("it needs {}.", Option("own_offset")),
        "kinship": "no judge that votes is closer to one system than to the other.",
    }
    why = reasons[left_out.lack]
    names = joined(map(Code, left_out.steps), " or ")
    return replace(left_out, why=why, warning=fill("No {} step: {}", names, why))


def _length(size: float | None, grounds: Grounds) -> str:
    unit = grounds.length_unit
    return f"{size:,g} {unit.removesuffix('s') if size == 1 else unit}"
