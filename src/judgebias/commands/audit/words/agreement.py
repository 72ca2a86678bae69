"""How close a judge is to people, in words."""

from __future__ import annotations

from judgebias.commands.audit.result import AgreementFinding, TableFacts
from judgebias.commands.audit.words.suggestions import Suggestions
from judgebias.model.findings import AT_ODDS
from judgebias.model.numbers import percent, points
from judgebias.model.phrases import count
from judgebias.model.text import Blank, Headed, Mention, Option, fill, joined

NO_LABELS = "There are no reference labels to compare with."


def on_scale(table: TableFacts) -> str:
    """What a difference in score must be read against; empty for rates."""
    if table.verdicts.kind != "score":
        return ""
    low, high = sorted(map(table.scale.as_given, table.verdicts.bounds))
    return f" on a scale of {low:.3g} to {high:.3g}"


def summary(finding: AgreementFinding, table: TableFacts) -> str:
    graded, said = finding.graded, []
    if finding.estimate is not None:
        rows = count(finding.n, "response" if graded else "decided pair")
        exactly = " exactly" * bool(graded and graded.correlation)
        seen = f"It agrees{exactly} with people on {percent(finding.estimate)} of {rows}"
        if finding.kappa is not None:
            seen += f" (kappa {finding.kappa:z.2f})"
        if finding.among_people and finding.among_people.estimate is not None:
            seen += f"; people agree with each other on {percent(finding.among_people.estimate)}"
        said += [f"{seen}.", "" if graded else "Pairs with a tie or a flip are left out."]
    elif graded:
        said.append("The judge and people grade on different scales.")
    else:
        ties = "On every labelled pair, the judge or the reference called a tie."
        return ties if finding.reason == "only_ties" else NO_LABELS
    if graded and graded.correlation:
        said.append(f"Its ranks correlate with theirs at {graded.correlation.estimate:+z.2f}.")
    return joined([*said, f"It {leniency(finding, table)}." if graded and graded.leniency else ""])


def leniency(finding: AgreementFinding, table: TableFacts) -> str:
    """As in "This judge ..."."""
    size = (finding.graded and finding.graded.leniency and finding.graded.leniency.estimate) or 0.0
    if finding.graded and finding.graded.confusion:
        return (
            f"passes responses {points(size)} {'more' if size >= 0 else 'less'} often than people"
        )
    return (
        f"scores {abs(size):.2f} {'better' if size >= 0 else 'worse'} than people{on_scale(table)}"
    )


def at_odds(finding: AgreementFinding, table: TableFacts) -> str:
    """As in "This judge ...", for a finding whose reason is one of AT_ODDS."""
    if finding.reason in ("lenient", "harsh"):
        return f"is {finding.reason}: it {leniency(finding, table)}"
    worse = finding.reason == "worse_than_chance"
    if finding.graded and finding.graded.correlation:
        how = "the opposite way to people" if worse else "hardly at all as people do"
        return f"ranks responses {how} (correlation {finding.graded.correlation.estimate:+z.2f})"
    how = "less often than" if worse else "little or no more often than"
    luck = "a coin" if worse and not finding.graded else "chance"
    return f"agrees with people {how} {luck} would ({percent(finding.estimate or 0)})"


def fix(finding: AgreementFinding, suggest: Suggestions) -> str | None:
    validate = suggest.on_table("validate")
    if finding.reason not in AT_ODDS:
        if finding.reason == "two_scales":
            said = "Put them on one, or say where a score passes with {}."
            return fill(said, Option("pass_at", Blank("X")))
        return suggest.label if finding.estimate is None else None
    advice = fill(
        "A lenient or harsh judge gives rates that are not people's; {} corrects them. See where "
        "it errs, and mend the rubric there: {}",
        Mention("estimate"),
        validate,
    )
    if finding.reason in ("worse_than_chance", "no_better_than_chance"):
        advice = fill(
            "Decide nothing by a judge that is no better than chance: nothing corrects it. Check "
            "that its verdicts and the labels are read the right way round, then change the model "
            "or the prompt. This shows where it errs: {}",
            validate,
        )
    return Headed(f"The judge {at_odds(finding, suggest.table)}.", advice)
