"""What `label` wrote, and what to do with it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from judgebias.commands.label.result import Sheet
from judgebias.model.phrases import count, listing
from judgebias.model.results import warned
from judgebias.model.text import Command, Option, fill

Written = TypeVar("Written", bound=Sheet)


def explained(
    sheet: Written,
    command: Callable[[str], Command],
    systems: int,
    system: str | None,
    baseline: str | None,
) -> Written:
    """`command` reads the source again, which has so many `systems`."""
    chosen = {"system": system, "baseline": baseline}
    size, noun = (sheet.pairs, "pair") if sheet.pairs else (sheet.responses, "response")
    headline = f"Wrote {sheet.path} with {size:,} of {count(sheet.population, noun)}"
    if sheet.labels_chosen == "by_verdict":
        headline += ", spread evenly over the judge's grades"
    if asked := [f"{one.name} {one.scale}".strip() for one in sheet.criteria]:
        headline += f". Raters will grade {listing(asked)}"

    def reading(name: str, **options: str | None) -> Command:
        return command(name).given(**options, reference="votes-*.csv")

    steps = [
        f"Open {sheet.path} in a browser, or mail it to your raters. It works offline.",
        "Each rater presses Save votes, finished or not, and gets a file votes-NAME.csv.",
    ]
    compares = system is not None or systems <= 2
    if sheet.responses:
        steps += [
            fill("See what people would give all the responses: {}", reading("estimate", **chosen)),
            fill("See how far the judge can be trusted: {}", reading("validate")),
        ]
    else:
        read = reading("compare" if compares else "audit", **chosen)
        steps.append(fill("Read all the votes: {}", read))
    if size < sheet.population and compares and sheet.pairs:
        plan = command("plan").given(**chosen)
        steps.append(fill("See how many labels a decision needs: {}", plan))
    if sheet.pairs and sheet.inputs[0].pointwise:
        steps.append(
            fill(
                "To have single responses graded instead of pairs, give {} or {}.",
                Option("scale", "pass/fail"),
                Option("scale", "1-5"),
            )
        )
    return warned(replace(sheet, headline=headline + ".", next_steps=tuple(steps)))
