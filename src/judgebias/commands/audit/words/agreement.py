"""How close a judge is to people, in words."""

from __future__ import annotations

from judgebias.commands.audit.result import AgreementFinding, TableFacts
from judgebias.commands.audit.words.suggestions import Suggestions
from judgebias.model.findings import AT_ODDS
from judgebias.model.numbers import digits, gap, percent, points
from judgebias.model.phrases import count
from judgebias.model.results import Estimate
from judgebias.model.text import Blank, Headed, Mention, Option, fill, joined
from judgebias.report.wording import short_number

NO_LABELS = "There are no human labels to compare with."


def on_scale(table: TableFacts) -> str:
    """What a difference in score must be read against; empty for rates."""
    if table.verdicts.kind != "score":
        return ""
    low, high = sorted(map(table.scale.as_given, table.verdicts.bounds))
    return f" on a scale of {short_number(low)} to {short_number(high)}"


def summary(finding: AgreementFinding, table: TableFacts) -> str:
    if finding.reason == "only_ties":
        return "On every labelled pair, the judge or the reference called a tie."
    if finding.reason == "no_labels":
        return NO_LABELS
    sentences = [_how_often(finding)]
    if not finding.of_responses:
        sentences.append("Ties, and verdicts that change with the order, are left out.")
    if finding.correlation:
        sentences.append(f"Its ranks correlate with theirs at {_correlation(finding.correlation)}.")
    if finding.leniency:
        sentences.append(f"It {_leniency(finding, table)}.")
    return joined(sentences)


def _how_often(finding: AgreementFinding) -> str:
    if finding.estimate is None:
        return "The judge and people grade on different scales."
    rows = count(finding.n, "response" if finding.of_responses else "pair")
    agrees = "agrees exactly" if finding.correlation else "agrees"
    seen = f"It {agrees} with people on {percent(finding.estimate)} of {rows}"
    if finding.kappa is not None:
        seen += f" (kappa {digits(finding.kappa, 'mean')}, where 0 is chance and 1 is perfect)"
    if finding.among_people and finding.among_people.estimate is not None:
        seen += f"; people agree with each other on {percent(finding.among_people.estimate)}"
    return f"{seen}."


def _leniency(finding: AgreementFinding, table: TableFacts) -> str:
    """As in "This judge ..."."""
    size = (finding.leniency or Estimate()).estimate or 0.0
    if finding.pass_fail:
        more = "more" if size >= 0 else "less"
        return f"passes the labelled responses {points(size)} {more} often than people"
    higher = "higher" if table.scale.as_given(size) >= 0 else "lower"
    return f"gives scores {gap(size, 'score')} {higher} than people's{on_scale(table)}"


def at_odds(finding: AgreementFinding, table: TableFacts) -> str:
    """As in "This judge ...", for a finding whose reason is one of AT_ODDS."""
    if not finding.shows_blind_judge:
        return f"is {too(finding)}: it {_leniency(finding, table)}"
    worse = finding.reason == "worse_than_chance"
    if finding.correlation:
        how = "the opposite way to people" if worse else "hardly at all as people do"
        figure = _correlation(finding.correlation)
        return f"cannot be trusted: it ranks responses {how} ({figure}, where +1 is just alike)"
    how = "less often than" if worse else "little or no more often than"
    luck = "a coin" if worse and not finding.of_responses else "chance"
    agrees = percent(finding.estimate or 0)
    return f"cannot be trusted: it agrees with people {how} {luck} would ({agrees})"


def too(finding: AgreementFinding) -> str:
    return "too kind" if finding.reason == "lenient" else "too harsh"


def _correlation(figure: Estimate) -> str:
    return digits(figure.estimate or 0, "correlation")


def fix(finding: AgreementFinding, suggest: Suggestions) -> str | None:
    if finding.reason == "two_scales":
        pass_at = Option("pass_at", Blank("X"))
        return fill("Put them on one, or say where a score passes with {}.", pass_at)
    if finding.reason not in AT_ODDS:
        return suggest.label if finding.estimate is None else None
    validate = suggest.on_table("validate")
    advice = fill(
        "Do not quote the judge's own figures; {} corrects them. To mend its rubric, see where it "
        "errs: {}",
        Mention("estimate"),
        validate,
    )
    if finding.shows_blind_judge:
        advice = fill(
            "Decide nothing by a judge that is no better than chance: nothing corrects it. Check "
            "that its verdicts and the labels are read the right way round, then change the model "
            "or the prompt. This shows where it errs: {}",
            validate,
        )
    return Headed(f"The judge {at_odds(finding, suggest.table)}.", advice)
