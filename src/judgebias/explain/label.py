"""What `label` wrote, and what to do with it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from judgebias.model import votes
from judgebias.model.phrases import count, listing
from judgebias.model.sentences import sentence, warned
from judgebias.model.text import Blank, Command, Option, fill, joined
from judgebias.model.votes import Sheet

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
                *(Option("scale", "pass/fail"), Option("scale", "1-5")),
            )
        )
    return warned(replace(sheet, headline=headline + ".", next_steps=tuple(steps)))


@sentence.register
def _(notice: votes.Unnamed) -> str:
    return fill(
        "The table names no systems. You can name them later with {}, but columns of names must "
        "be added before anyone votes: votes fit only the table that they were drawn from.",
        Option("sides", Blank("A,B")),
    )


@sentence.register
def _(notice: votes.NamesHidden) -> str:
    said = count(notice.responses, "response")
    return f"Raters see {votes.HIDDEN} in place of a system's name or maker in {said}."


@sentence.register
def _(notice: votes.Textless) -> str:
    return (
        f"The table has no text for {count(notice.responses, 'response')} on the page. Unless they "
        "are truly empty, add their texts first: votes on them will count."
    )


@sentence.register
def _(notice: votes.NoPrompts) -> str:
    return fill(
        "The table has no prompts, so raters will not see what was asked. Add a `prompt` column, "
        "or name it with {}.",
        Option("column", {"prompt": "NAME"}),
    )


@sentence.register
def _(notice: votes.CarriedOver) -> str:
    return fill(
        "The new page keeps {} from the one that it replaces, so that raters can carry on. Delete "
        "the page first to start afresh.",
        joined(map(Option, notice.keywords), ", "),
    )


@sentence.register
def _(notice: votes.VotesStartAgain) -> str:
    return fill(
        "The page that this replaces had another {}, so raters may start at 0.",
        Option(notice.keyword),
    )


@sentence.register
def _(notice: votes.ScaleGuessed) -> str:
    return fill(
        "The scale is a guess from the judge's scores. If the judge had another, give {}.",
        Option("scale", Blank("LOW-HIGH")),
    )


@sentence.register
def _(notice: votes.ColumnsNotShown) -> str:
    return fill(
        "Raters will not see the table's {}. If they need to, add {}.",
        listing(map(repr, notice.names)),
        Option("show", list(notice.names)),
    )
