"""What `label` wrote or collected, what to do next, and what it says while it serves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from judgebias.commands.label.result import Sheet
from judgebias.model.phrases import count, listing, printable
from judgebias.model.results import warned
from judgebias.model.survey import Survey
from judgebias.model.text import Command, Headed, Mention, Option, Text, commands_in, fill
from judgebias.model.votes import PASS_OR_FAIL, DrawKind

Written = TypeVar("Written", bound=Sheet)

_HOW: dict[DrawKind, str] = {
    "random": "drawn at random",
    "by_verdict": "spread evenly over the judge's grades",
    "by_uncertainty": "drawn more often where the judge may be wrong",
    "by_difference": "drawn from the items that the two systems answered differently",
}


def explained(
    sheet: Written,
    survey: Survey,
    command: Callable[[str], Command],
    gate: Command | None,
    arms: bool,
) -> Written:
    """`command` reads the source again, and `gate` is the one that the labels are for. `arms` is
    whether two systems answered different items."""
    votes = "votes-*.csv" if sheet.form == "page" else sheet.path
    if gate is None:
        reading = _reading(sheet, survey, command, votes, arms)
    else:
        said = "Run the gate as often as you like, and stop once it is decided: {}"
        reading = [fill(said, gate.given(reference=votes))]
    headline = _headline(sheet, survey, Mention(commands_in(reading[0])[0].name))
    steps = (*_collecting(sheet, survey), *reading)
    return warned(replace(sheet, headline=headline, next_steps=steps))


def _headline(sheet: Sheet, survey: Survey, reader: Mention) -> Headed:
    size, among = sheet.pairs or sheet.responses, count(sheet.population, _noun(survey))
    how = _HOW[sheet.labels_chosen]
    if survey.sample.draw.is_weighted:
        how += ", and more often from rows with a large weight"
    if sheet.form == "served":
        lead = f"{sheet.path} holds votes on {sheet.labelled:,} of {among}, {how}."
        return Headed(lead, fill("Next, read them with {}.", reader))
    asked = [
        f"{one.name or 'each'} "
        + ("as pass or fail" if one.scale == PASS_OR_FAIL else f"from {one.scale}")
        for one in sheet.criteria
    ]
    task = f"grade {listing(asked)}" if asked else "pick the better response of each pair"
    where = "in that sheet" if sheet.form == "sheet" else "on that page"
    lead = f"Wrote {sheet.path} with {size:,} of {among}, {how}."
    return Headed(lead, f"Next, have people {task} {where}.")


def _collecting(sheet: Sheet, survey: Survey) -> list[str]:
    if sheet.form == "page":
        return [
            f"Open {sheet.path} in a browser, or mail it to your raters. It works offline.",
            "Each rater presses Save votes, finished or not, and gets a file votes-NAME.csv.",
        ]
    if sheet.form == "sheet":
        return [
            f"Open {sheet.path} in a spreadsheet. {how_to_fill(survey)}",
            "Save it as CSV or xlsx, finished or not. A second rater needs a copy of their own.",
        ]
    return []


def _reading(
    sheet: Sheet, survey: Survey, command: Callable[[str], Command], votes: str, arms: bool
) -> list[str]:
    system, baseline = survey.settings.system, survey.settings.baseline
    both = {"system": system, "baseline": baseline}

    def reading(name: str, **options: str | None) -> Command:
        return command(name).given(**options, reference=votes)

    if sheet.labels_chosen == "by_difference":
        return [
            fill("See how far apart people put the two systems: {}", reading("compare", **both)),
            fill(
                "These votes are for the difference. For each system's own rate, draw with {}.",
                Option("labels_chosen", "random"),
            ),
        ]
    if sheet.responses:
        rates = reading("estimate", system=None if baseline else system)
        steps: list[str] = [fill("See what people would give all the responses: {}", rates)]
        if arms:
            said = "If the two are arms of an A/B test, set them against each other: {}"
            steps.append(fill(said, reading("compare", **both).given(unpaired=True)))
        elif baseline:
            steps.append(fill("Set the two against each other: {}", reading("compare", **both)))
        return [*steps, fill("See how far the judge can be trusted: {}", reading("validate"))]
    compares = system is not None or survey.sample.systems <= 2
    steps = [fill("Read all the votes: {}", reading("compare" if compares else "audit", **both))]
    if compares and sheet.pairs < sheet.population:
        steps.append(
            fill("See how many labels a decision needs: {}", command("plan").given(**both))
        )
    if sheet.inputs[0].pointwise and sheet.form != "served":
        steps.append(
            fill(
                "To have single responses graded instead of pairs, give {} or {}.",
                Option("scale", "pass/fail"),
                Option("scale", "1-5"),
            )
        )
    return steps


def how_to_fill(survey: Survey) -> str:
    scales = {one.scale for one in survey.criteria}
    what = "a grade on the row's scale"
    if not scales:
        what = "left, right or tie"
    elif len(scales) == 1:
        what = "pass or fail" if PASS_OR_FAIL in scales else f"a number from {min(scales)}"
    column = "grade" if scales else "better"
    return f"Write {what} in the column '{column}', from the top down and without skipping a row."


def serving(survey: Survey, address: str, votes: str, gate: Command | None) -> Text:
    size = count(len(survey.units), _noun(survey))
    ends = (
        f"after {size}."
        if gate is None
        else fill("after {}, or once this gate is decided: {}", size, gate)
    )
    return Text(
        f"Raters vote at {address}\n",
        f"Each vote is saved in {votes}. After Ctrl-C, the same command goes on.\n",
        "Labelling ends ",
        ends,
    )


def progress(survey: Survey, done: int, raters: Counter[str], gated: bool) -> str:
    """With no figure of the result, since whoever reads it may be rating."""
    most = f"{'at most ' if gated else ''}{count(len(survey.units), _noun(survey))}"
    each = listing(f"{printable(name)} {size:,}" for name, size in raters.most_common())
    said = f"{done:,} of {most} labelled" + (f" ({each})." if raters else ".")
    return f"{said} The gate is not yet decided." if gated else said


def stopped(survey: Survey, done: int, votes: str, decided: bool) -> str:
    held = f"{votes} holds votes on {count(done, _noun(survey))}"
    return f"{held}, which decide the gate." if decided else f"{held}, all that were drawn."


def interrupted(survey: Survey, done: int, votes: str) -> str:
    if not done:
        return "No one had voted yet. Run the same command to start again."
    units = count(done, _noun(survey))
    return f"The votes on {units} are kept in {votes}. Run the same command to go on."


def not_saved(votes: str, error: Exception) -> str:
    why = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return f"A vote could not be saved in {votes}, and its rater was told so. {why.rstrip('.')}."


def rewritten(votes: str, kept: str) -> str:
    return (
        f"{votes} was saved in another form, so its rows were written anew. It is kept as {kept}."
    )


def _noun(survey: Survey) -> str:
    return "response" if survey.criteria else "pair"
