"""The warnings and refusals of `plan`."""

from __future__ import annotations

from judgebias.commands.compare.result import Cause, Counted
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.numbers import points
from judgebias.model.phrases import count
from judgebias.model.text import Mention, Option, fill

_OBSTACLES: dict[Cause, str] = {
    "one_order": fill(
        "Pairs in one order cannot decide. Judge both orders with {}.", Mention("run")
    ),
    "separate_judges": "Each system was scored by a different judge, which no number of pairs "
    "mends. Have one judge score both.",
    "unshared": "The two systems share only a few of their items, and the plan rests on those.",
    "no_lengths": "Without the answers or their lengths, the judge alone cannot decide.",
    "extrapolated": "The two systems hardly overlap in length or formatting, so only human labels "
    "can say what that style is worth.",
    "flips": "Flips and ties pull every rate toward 50%, and this pilot does not show how far. A "
    "lower bar is then no easier to clear than 50%, so this plan is too small. Judge more pairs, "
    "in both orders.",
    "undiscerning": "The judge never tells the two systems' answers apart.",
}
_CHOSEN = "The judged pairs seem chosen by their outcome. Judge them all in the same way."


def no_verdicts() -> InputError:
    return InputError("No call of the pilot has a verdict. Run its failed calls again.")


def drop_for_one_system(system: str) -> InputError:
    text = (
        "A plan for {} needs a pilot with two systems' scores on the same items, and this one is "
        "for {!r} alone. Add the other system's scores and name it with {}, or leave the pilot out."
    )
    return InputError(fill(text, Option("max_drop"), system, Option("baseline")))


def one_weighted_system(column: str) -> InputError:
    text = (
        "A plan for one system cannot use the weights in {!r}. {} with {} can, and says how many "
        "more labels it takes. If every row is to count alike, add {}."
    )
    estimate, ignore = Mention("estimate"), Option("ignore", column)
    return InputError(fill(text, column, estimate, Option("require"), ignore))


def drop_with_effect() -> InputError:
    text = "A plan for {} is for two systems that are truly equal, so leave out {}."
    return InputError(fill(text, Option("max_drop"), Option("effect")))


def small_pilot(items: int, counted: Counted) -> Notice:
    return Notice("remark", f"The pilot has only {count(items, counted)}, so the plan is rough.")


def obstacle_to_plan(cause: Cause) -> Notice:
    """What more pairs like the pilot's would not mend."""
    return Notice("remark", _OBSTACLES.get(cause, _CHOSEN))


def own_model(system: str, limit: float) -> Notice:
    return Notice(
        "remark",
        f"The judge's own model is {system}, so its lead must also exceed a favour of "
        f"{points(limit)}. Plan for human labels, or use a judge from another maker.",
    )


def pilot_calls_failed(pairs: int) -> Notice:
    """A gate on a drop counts them at their worst, which more items do not make up for."""
    return Notice(
        "remark",
        f"Calls failed on {count(pairs, 'pair')} of the pilot. Mend what made them fail "
        "first: the gate counts a failed call at its worst, and this plan assumes that none fails.",
    )


def judge_unproven() -> Notice:
    """Nothing in the pilot shows that the judge would see a drop."""
    return Notice(
        "remark",
        "The pilot does not show that the judge tells good answers from bad ones, and the gate "
        "takes its word only once a table does. Add items that it marks down, or plan for labels.",
    )
