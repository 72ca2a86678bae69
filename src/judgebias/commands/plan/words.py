"""A plan in words."""

from __future__ import annotations

from dataclasses import replace

from judgebias.commands.compare.words.figures import ScoreUnits
from judgebias.commands.plan.result import DIFFERING, Plan
from judgebias.model.grading import FEWEST_LABELLED_PAIRS
from judgebias.model.numbers import exact, exact_percent
from judgebias.model.phrases import count
from judgebias.model.results import warned
from judgebias.model.text import Blank, Command, Headed, Mention, Option, fill, joined

_USE_A_PILOT = fill(
    "A pilot table replaces these guesses with your own figures: {}.", Command("plan")
)
_PILOT_FIRST = fill(
    "judge about 100 items as a pilot, and give that table to {} for your own figures",
    Mention("plan"),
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


def _headline(lead: str, *rest: str, step: str) -> Headed:
    return Headed(lead, joined([*rest, fill("Next, {}.", step)]))


def _gather(needed: int, at_hand: int, gather: str, then: str) -> str:
    """The step that follows a plan from a pilot, which may be large enough already."""
    if at_hand >= needed:
        return fill("{}, since the pilot is already large enough", then)
    return fill("{}, and {}", gather, then)


def _sampled_alike(plan: Plan) -> list[str]:
    said = []
    if plan.counted != "item":
        said.append(f"New rows come from new {plan.counted}s, each with as many as in the pilot.")
    if any("weight" in read.columns for read in plan.inputs):
        said.append("New rows are sampled as the pilot's were, and have weights like theirs.")
    return said


def _for_pairs(plan: Plan) -> tuple[str, list[str]]:
    pilot, bar = plan.pilot, plan.threshold or 0
    truly = exact_percent(bar + plan.effect)
    aim = f"to show that a system wins more than {exact_percent(bar)}, if it truly wins {truly}"
    lead = f"It takes about {plan.pairs:,} judged pairs {aim}."
    by_people = f"If people decide instead, they must label about {plan.labels:,}."
    if plan.labels == plan.pairs:
        by_people = "If people decide instead, they must label as many."
    if pilot is None:
        headline = _headline(lead, by_people, step=_PILOT_FIRST)
        return headline, [
            "Every pair is on a question of its own, and none is a tie. A pair whose two orders "
            "disagree is a tie too. Where 4 pairs in 10 are ties, 60% of these numbers will do.",
            "The two systems write at about the same length. Correcting for a gap takes more "
            "pairs.",
            _USE_A_PILOT,
        ]
    decide = fill("decide with {}", Mention("compare").given(require=None if bar == 0.5 else bar))
    more = f"add about {plan.pairs - pilot.pairs:,} judged pairs to your {pilot.pairs:,}"
    step = _gather(plan.pairs, pilot.pairs, more, decide)
    if not pilot.judge_can_decide:
        lead = f"It takes human labels on about {plan.labels:,} pairs {aim}."
        by_people = "This judge cannot decide alone, however many pairs like these it sees."
        step = _gather(plan.labels, pilot.labels, "collect the labels", decide)
    headline = _headline(lead, by_people, step=step)
    on_scores = fill(
        "The higher score wins each item. To plan for a drop in pass rate or mean, use {}.",
        Option("max_drop", Blank("SIZE")),
    )
    return headline, [
        *([on_scores] if pilot.scores else []),
        "New pairs are on new questions, and as noisy as the pilot's.",
        *_sampled_alike(plan),
        "The true win rate is what is left after the corrections for order, length and formatting.",
        "People label the same share of the judged pairs as in the pilot."
        if pilot.labels
        else _NO_LABELS,
    ]


def _for_drop(plan: Plan) -> tuple[str, list[str]]:
    pilot, drop = plan.pilot, ScoreUnits(plan.pass_fail).size(plan.effect)
    grade = f"both systems' answers to about {count(plan.labels, 'item')}"
    if pilot and pilot.labels and plan.labels < pilot.pairs and pilot.labels < pilot.pairs:
        grade = f"about {plan.labels:,} of each system's {pilot.pairs:,} answers"
    aim = f"To show that a new system is at most {drop} worse, if it is truly as good"
    lead = f"{aim}, people must grade {grade}."
    judge = "The judge alone cannot rule it out, however many items like these it sees."
    if pilot is None or pilot.judge_can_decide:
        size = (
            "as many" if plan.items == plan.labels else f"about {count(plan.items, plan.counted)}"
        )
        judge = fill(
            "If you take the judge's word ({}), it must score {}.",
            Option("trust_judge", True),
            size,
        )
    assumes = ["The two systems are truly equal. A new system that is a little worse needs more."]
    if pilot is None:
        assumes += [
            f"Grades are pass or fail, and on {DIFFERING:.0%} of the items one system passes and "
            "the other fails. Twice as many such items need twice these numbers.",
            "The two systems write at about the same length, and no call fails.",
            _USE_A_PILOT,
        ]
        return _headline(lead, judge, step=_PILOT_FIRST), assumes
    assumes += ["New items vary as the pilot's do, and no call fails.", *_sampled_alike(plan)]
    if pilot.labels:
        assumes.append("Labels are chosen as the pilot's were, and the judge errs as it did there.")
    else:
        text = (
            "People tell the two systems' answers apart as often as the judge does. With a lenient "
            "judge that takes more labels. Labels on both systems in the pilot ({}) show how many."
        )
        assumes.append(fill(text, Option("reference")))
    compare = Mention("compare").given(max_drop=plan.max_drop)
    gate = fill("run {} with {}", compare, Option("max_drop", plan.max_drop))
    step = _gather(plan.labels, 0 if pilot.more else pilot.labels, "collect the labels", gate)
    return _headline(lead, judge, step=step), assumes


def _for_responses(plan: Plan) -> tuple[str, list[str]]:
    assert plan.pilot
    size = ScoreUnits(plan.pass_fail).size(plan.effect)
    what = "pass rate" if plan.pass_fail else "mean"
    aim = f"to know the true {what} to within {size}"
    if plan.threshold is not None:
        bar = exact(plan.threshold, "share" if plan.pass_fail else "mean")
        aim = f"to show that the {what} beats {bar}, if it is truly {size} better"
    lead = f"It takes human labels on about {plan.labels:,} random responses {aim}."
    drawn = ""
    if plan.counted != "item":
        drawn = f"Draw them from {count(plan.items, plan.counted)} or more."
    elif plan.pairs > max(plan.pilot.pairs, plan.labels):
        drawn = f"The judge must also grade about {plan.pairs:,} in all."
    at_hand = plan.pilot.labels if plan.pilot.pairs >= plan.pairs else 0
    then = fill("run {}", Mention("estimate").given(require=plan.threshold))
    headline = _headline(
        lead, drawn, step=_gather(plan.labels, at_hand, "collect the labels", then)
    )
    assumes = [
        "Each label is on a question of its own, and new responses vary as the pilot's do.",
        *_sampled_alike(plan),
        f"The judge grades {plan.pairs:,} responses, and errs as it did in the pilot."
        if plan.pilot.labels
        else _NO_LABELS,
    ]
    return headline, assumes
