"""A plan in words."""

from __future__ import annotations

from dataclasses import replace

from judgebias.explain.compare.figures import ScoreUnits
from judgebias.explain.notices import sentence, warned
from judgebias.model import planning
from judgebias.model.comparison import FEWEST_LABELS
from judgebias.model.doubts import Cause
from judgebias.model.phrases import count, exact_percent, points
from judgebias.model.planning import Plan
from judgebias.model.text import Command, Mention, Option, fill

_OBSTACLES: dict[Cause, str] = {
    "one_order": fill(
        "Pairs in one order cannot decide. Judge both orders with {}.", Mention("run")
    ),
    "separate_judges": "Each system was scored by a different judge, which no number of pairs "
    "mends. Have one judge score both.",
    "no_lengths": "Without the answers or their lengths, the judge's steps cannot decide.",
    "extrapolated": "The two systems hardly overlap in length or formatting, so only human labels "
    "can say what that style is worth.",
    "flips": "Flips and ties pull every rate toward 50%, and this pilot does not show how far. A "
    "lower bar is then no easier to clear than 50%, so this plan is too small. Judge more pairs, "
    "in both orders.",
    "undiscerning": "The judge never tells the two systems' answers apart.",
}
_CHOSEN = "The judged pairs seem chosen by their outcome. Judge them all in the same way."


def explain_plan(plan: Plan) -> Plan:
    words = _for_responses if plan.unit == "response" else _for_pairs
    headline, assumes = words(plan)
    return warned(replace(plan, headline=headline, assumes=tuple(assumes)))


def _for_pairs(plan: Plan) -> tuple[str, list[str]]:
    aim = f"To show a lead of {points(plan.effect)} over {exact_percent(plan.threshold or 0)}"
    headline = (
        f"{aim}, judge about {plan.pairs:,} pairs, or have people label about {plan.labels:,}."
    )
    if plan.pilot is None:
        return headline, [
            "Every pair is on a question of its own, and none is a tie. Ties lower these numbers.",
            "The two systems write at about the same length. Correcting for a gap takes more "
            "pairs.",
            fill(
                "A pilot table replaces these guesses with your own figures: {}.", Command("plan")
            ),
        ]
    if not plan.pilot.judge_can_decide:
        headline = (
            "This judge cannot decide, however many pairs like these it sees. "
            f"{aim}, have people label about {plan.labels:,} pairs."
        )
    return headline, [
        "New pairs are on new questions, and as noisy as the pilot's.",
        "The effect is what is left after the corrections for order, length and formatting.",
        "People label the same share of the judged pairs as in the pilot."
        if plan.pilot.labels
        else _no_labels(),
    ]


def _for_responses(plan: Plan) -> tuple[str, list[str]]:
    assert plan.pilot
    size, what = (
        ScoreUnits(plan.pass_fail).size(plan.effect),
        "pass rate" if plan.pass_fail else "mean",
    )
    aim = f"To know the true {what} to within {size}"
    if (bar := plan.threshold) is not None:
        beaten = exact_percent(bar) if plan.pass_fail else f"{bar:g}"
        aim = f"To show that a true {what} beats {beaten} when it does so by {size}"
    headline = f"{aim}, have people label about {plan.labels:,} random responses."
    assumes = [
        "Each label is on a question of its own, and new responses vary as the pilot's do.",
        f"The judge grades {plan.pairs:,} responses, and errs as it did in the pilot."
        if plan.pilot.labels
        else _no_labels(),
    ]
    return headline, assumes


def _no_labels() -> str:
    return fill(
        "Each label is on a question of its own, and the judge saves none. With {} random labels "
        "or more ({}), the pilot shows how many it saves.",
        *(FEWEST_LABELS, Option("reference")),
    )


@sentence.register
def _(notice: planning.SmallPilot) -> str:
    if not notice.items:
        return "No call of the pilot has a verdict. Run its failed calls again."
    return f"The pilot has only {count(notice.items, 'item')}, so the plan is rough."


@sentence.register
def _(notice: planning.Obstacle) -> str:
    return _OBSTACLES.get(notice.cause, _CHOSEN)


@sentence.register
def _(notice: planning.OwnModel) -> str:
    return (
        f"{notice.system} is the judge's own model, so its lead must also exceed a favour of "
        f"{points(notice.limit)}. Plan for human labels, or use a judge from another maker."
    )
