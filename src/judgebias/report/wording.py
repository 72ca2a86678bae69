"""The words that the terminal, Markdown and HTML views share."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from judgebias.model.numbers import (
    exact_percent,
    gap,
    interval,
    number,
    percent,
    with_interval,
)
from judgebias.model.phrases import MY_JUDGE, cluster_noun, count, listing
from judgebias.model.results import CallCount, Decision, Estimate, Result
from judgebias.model.text import (
    ALL_FIGURES,
    Code,
    Option,
    Text,
    fill,
    joined,
    parts_of,
    voiced,
)
from judgebias.report.document import Figure, Tone

if TYPE_CHECKING:
    from judgebias.model.findings import Finding, Status

SEVERITY: tuple[Status, ...] = (
    "blind",
    "bias",
    "drift",
    "association",
    "inconclusive",
    "not_measurable",
    "clear",
    "info",
)
STATUS = {
    "bias": "bias",
    "drift": "drift",
    "blind": "blind",
    "association": "association",
    "inconclusive": "inconclusive",
    "clear": "clear",
    "not_measurable": "not measurable",
    "info": "",
}

STATUS_MEANING = {
    "bias": "shown by an experiment or by human labels",
    "drift": "a change that chance does not explain",
    "blind": "the judge misses real damage",
    "association": "a lean that real quality could explain",
    "inconclusive": "neither shown nor ruled out",
    "clear": "too small to matter",
    "not_measurable": "the table cannot show it",
}

STATUS_TONES: dict[Status, Tone] = {
    "bias": "bad",
    "drift": "bad",
    "blind": "bad",
    "association": "doubtful",
    "clear": "good",
}

DECISION_TONES: dict[Decision, Tone] = {
    "better": "good",
    "worse": "bad",
    "inconclusive": "doubtful",
}

CONTROLS = {
    "style": "at equal length and formatting",
    "length": "at equal length",
    "none": "without style control",
}

AFTER_DRY_RUN = fill("Next, if that is what you want, run it without {}.", Option("dry_run"))

YOUR_JUDGE = fill(
    "For {}, give your own function, `openai:MODEL` or `anthropic:MODEL`.", Code(MY_JUDGE)
)

DESIGN = {
    "both_orders": "judged in both orders",
    "pooled": "both orders, already merged",
    "randomised": "judged once, in random order",
    "fixed": "judged once, in a fixed order",
    "unknown": "judged once, order unknown",
    "pointwise": "scored one at a time",
}


def decision_title(decision: Decision, threshold: float) -> str:
    """To clear a bar of 45% is not to be better."""
    if threshold == 0.5 or decision == "inconclusive":
        return decision
    return f"{'above' if decision == 'better' else 'below'} {exact_percent(threshold)}"


def is_named(judge: str) -> bool:
    """False for a table without a `judge` column, or a function called `judge`."""
    return judge.lower() not in ("judge", "lambda")


def judge_title(judge: str) -> str:
    return f"Judge {judge}" if is_named(judge) else "The judge"


def judges_listed(judges: Iterable[str], most: int = 8) -> str:
    return listing((judge if is_named(judge) else "the judge" for judge in judges), most)


def cell(estimate: Estimate, unit: str = "share") -> Figure:
    return Figure(number(estimate.estimate, unit), interval(estimate.ci, unit))


def short_number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:z.3g}"


def snippet(text: str, most: int = 150) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1].rstrip()}…"


def side_names(systems: Sequence[str]) -> Sequence[str]:
    """What to call the one or two responses of an example."""
    if len(set(systems)) == len(systems) and systems[0] not in ("a", "system"):
        return systems
    return ("response a", "response b") if systems[1:] else ("response",)


def pair_winner(share: float, systems: Sequence[str]) -> str:
    return "a tie" if share == 0.5 else side_names(systems)[share < 0.5]


def counted_unit(result: Result) -> str:
    """What its intervals count as independent, such as an item or a session."""
    column = result.inputs[0].columns.get("cluster") if result.inputs else None
    return cluster_noun(column) if column else "item"


def size(n: int, items: int, noun: str = "pair", unit: str = "item") -> str:
    counted, within = count(n, noun), "on" if unit == "item" else "in"
    return counted if n == items else f"{counted} {within} {count(items, unit)}"


def left_off(size: int) -> Text:
    return fill("{:,} more are left out here. {} gives them all.", size, ALL_FIGURES)


def flips_sentence(flip_rate: Estimate) -> str:
    return f"{with_interval(flip_rate)} of verdicts change when the order is swapped."


def calls_sentence(calls: CallCount) -> str:
    if not calls.excluded and calls.used == calls.read:
        return f"{count(calls.read, 'judge call')}, all used."
    counts = f"{count(calls.read, 'judge call')}, {calls.used:,} used."
    return fill("{} Left out: {}.", counts, reasons_left_out(calls.excluded))


def reasons_left_out(excluded: Mapping[str, int]) -> str:
    return joined((fill("{} ({:,})", *each) for each in excluded.items()), "; ")


def spans(sentence: str) -> list[str | Code]:
    """The words and the code of a sentence, in the voice that it has been given."""
    return [part for part in parts_of(voiced(sentence, "python")) if isinstance(part, str | Code)]


def near_miss(finding: Finding) -> str:
    is_corrected = finding.tests > 1 and finding.p_value is not None
    among = f" among this report's {finding.tests:,} tests" if is_corrected else ""
    return f"That rests on {count(finding.items, 'item')}, too few to rule out chance{among}."


def more_data(finding: Finding, noun: str = "items") -> str:
    if finding.items_needed is None:
        return f"A few hundred {noun} are needed to tell."
    if math.isinf(finding.items_needed):
        return "More data of this kind is unlikely to settle it."
    more, seen = finding.items_needed - finding.items, finding.estimate or 0.0
    truth = f"the true figure is the {gap(seen, finding.unit)} seen here"
    if finding.unit == "share":
        truth = f"the true share is the {percent(seen)} seen here"
    elif abs(seen) < 0.0005:
        truth = "there is truly none"
    return (
        f"If {truth}, about {more:,.0f} more {noun} should settle it, on top of the "
        f"{finding.items:,} that it rests on."
    )
