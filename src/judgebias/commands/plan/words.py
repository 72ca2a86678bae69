"""A plan in words."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.compare.words.figures import ScoreUnits
from judgebias.commands.plan.result import DIFFERING, Plan
from judgebias.model.grading import FEWEST_LABELLED_PAIRS
from judgebias.model.numbers import exact, exact_percent, points
from judgebias.model.phrases import count
from judgebias.model.results import warned
from judgebias.model.text import Blank, Command, Headed, Option, fill

_USE_A_PILOT = fill(
    "A pilot table replaces these guesses with your own figures: {}.", Command("plan")
)
_NO_LABELS = fill(
    "Each label is on a question of its own, and the judge saves none. With {} random labels or "
    "more ({}), the pilot shows how many it saves.",
    FEWEST_LABELLED_PAIRS,
    Option("reference"),
)


def explain_plan(plan: Plan) -> Plan:
    if plan.max_drop is not None:
        headline, assumes = _for_drop(plan)
    else:
        headline, assumes = _for_responses(plan) if plan.unit == "response" else _for_pairs(plan)
    return warned(replace(plan, headline=headline, assumes=tuple(assumes)))


def _sampled_alike(plan: Plan) -> list[str]:
    said = []
    if plan.counted == "session":
        said.append("New rows come in new sessions, which are as long as the pilot's.")
    if any("weight" in read.columns for read in plan.inputs):
        said.append("New rows are sampled as the pilot's were, and have weights like theirs.")
    return said


def _for_pairs(plan: Plan) -> tuple[str, list[str]]:
    aim = f"To show a lead of {points(plan.effect)} over {exact_percent(plan.threshold or 0)}"
    headline = (
        f"{aim}, judge about {plan.pairs:,} pairs, or have people label about {plan.labels:,}."
    )
    if plan.pilot is None:
        return headline, [
            "Every pair is on a question of its own, and none is a tie. A pair whose two orders "
            "disagree is a tie too. Where 4 pairs in 10 are ties, 60% of these numbers will do.",
            "The two systems write at about the same length. Correcting for a gap takes more "
            "pairs.",
            _USE_A_PILOT,
        ]
    if not plan.pilot.judge_can_decide:
        headline = (
            "This judge cannot decide, however many pairs like these it sees. "
            f"{aim}, have people label about {plan.labels:,} pairs."
        )
    if plan.pilot.scores:
        text = (
            "This plan is for a win rate, where the higher score wins each item. For a gate on a "
            "drop in pass rate or mean, use {}."
        )
        headline = Headed(headline, fill(text, Option("max_drop", Blank("SIZE"))))
    return headline, [
        "New pairs are on new questions, and as noisy as the pilot's.",
        *_sampled_alike(plan),
        "The effect is what is left after the corrections for order, length and formatting.",
        "People label the same share of the judged pairs as in the pilot."
        if plan.pilot.labels
        else _NO_LABELS,
    ]


def _for_drop(plan: Plan) -> tuple[str, list[str]]:
    pilot, drop = plan.pilot, ScoreUnits(plan.pass_fail).size(plan.effect)
    grade = f"both systems' answers to about {count(plan.labels, 'item')}"
    if pilot and pilot.labels and plan.labels < pilot.pairs and pilot.labels < pilot.pairs:
        grade = f"about {plan.labels:,} of each system's {pilot.pairs:,} answers"
    lead = f"For two equal systems to pass a gate on a drop of {drop}, have people grade {grade}."
    judge = "The judge alone cannot pass it, however many items like these it sees."
    if pilot is None or pilot.judge_can_decide:
        text = "Or have the judge score both on about {}, and take its word with {}."
        judge = fill(text, count(plan.items, plan.counted), Option("trust_judge", True))
    assumes = ["The two systems are truly equal. A new system that is a little worse needs more."]
    if pilot is None:
        assumes += [
            f"Grades are pass or fail, and on {DIFFERING:.0%} of the items one system passes and "
            "the other fails. Twice as many such items need twice these numbers.",
            "The two systems write at about the same length, and no call fails.",
            _USE_A_PILOT,
        ]
        return Headed(lead, judge), assumes
    assumes += ["New items vary as the pilot's do, and no call fails.", *_sampled_alike(plan)]
    if pilot.labels:
        assumes.append("Labels are chosen as the pilot's were, and the judge errs as it did there.")
    else:
        text = (
            "People tell the two systems' answers apart as often as the judge does. With a lenient "
            "judge that takes more labels. Labels on both systems in the pilot ({}) show how many."
        )
        assumes.append(fill(text, Option("reference")))
    return Headed(lead, judge), assumes


def _for_responses(plan: Plan) -> tuple[str, list[str]]:
    assert plan.pilot
    size = ScoreUnits(plan.pass_fail).size(plan.effect)
    what = "pass rate" if plan.pass_fail else "mean"
    aim = f"To know the true {what} to within {size}"
    if plan.threshold is not None:
        bar = exact(plan.threshold, "share" if plan.pass_fail else "mean")
        aim = f"To show that a true {what} beats {bar} when it does so by {size}"
    headline = f"{aim}, have people label about {plan.labels:,} random responses."
    if plan.counted == "session":
        headline += f" Draw them from {count(plan.items, 'session')} or more."
    assumes = [
        "Each label is on a question of its own, and new responses vary as the pilot's do.",
        *_sampled_alike(plan),
        f"The judge grades {plan.pairs:,} responses, and errs as it did in the pilot."
        if plan.pilot.labels
        else _NO_LABELS,
    ]
    return headline, assumes
