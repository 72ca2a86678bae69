"""Why the findings that a gate names let it pass, or do not."""

from __future__ import annotations

from judgebias.model.findings import LARGE, FindingReason, GatedFindings
from judgebias.model.numbers import gap, points
from judgebias.model.phrases import listing
from judgebias.model.text import Mention, fill, joined, listing_of

_CANNOT_FAIL: dict[FindingReason | None, str] = {
    "no_labels": "there are no human labels",
    "no_contrast": "no two labelled responses differ in that",
    "labels_too_alike": "the labelled responses are too few or too alike",
    "either_judge": "either of two judges could be the biased one",
    "slot_or_system": "the systems always had the same slot",
}


def reason(named: GatedFindings) -> str:
    if named.failing:
        where: dict[str, list[str]] = {}
        for one, at in named.failing:
            where.setdefault(one.name, []).append(joined([one.judge, at], " in "))
        shown = [fill("{} ({})", name, listing_of(at)) for name, at in where.items()]
        return fill("{} was shown: {}.", named.of.title(), joined(shown, ", "))
    if named.blind:
        return (
            "The judge hardly tells a good answer from a bad one, so it cannot be cleared of a "
            "bias. Change its model or its prompt."
        )
    if named.unmeasured:
        names = listing(dict.fromkeys(one.subject for one in named.unmeasured))
        first = next((one for one in named.unmeasured if one.fix), named.unmeasured[0])
        return joined([f"These data cannot measure {names}.", first.fix or first.summary])
    if named.too_wide:
        return _too_wide(named)
    sentences = [f"No {named.of} was shown in what this gate checks."]
    if named.still_open:
        sentences.append(f"Not ruled out: {', '.join(named.still_open)}.")
    causes: dict[str, list[str]] = {}
    for name, why in named.untestable:
        causes.setdefault(_CANNOT_FAIL.get(why, "too few items bear on that"), []).append(name)
    sentences += [f"This gate cannot fail on {listing(on)}: {why}." for why, on in causes.items()]
    if named.at_odds:
        sentences.append(
            fill("It does not test agreement with people; {} does.", Mention("validate"))
        )
    return joined(sentences)


def _too_wide(named: GatedFindings) -> str:
    first = named.too_wide[0]
    failed = first.failed_share
    names = listing(dict.fromkeys(one.subject for one in named.too_wide))
    what = "bias" if named.of == "bias" else "change"
    text = f"A large {what} in {names} is not ruled out."
    if failed:
        text += f" Failed calls could hide {points(failed)} of it."
    if failed > LARGE / 2:
        return f"{text} Mend what made them fail, and judge again."
    if named.items_needed is None:
        return joined([text, first.fix])
    items = "labelled items" if first.evidence == "reference" else "items"
    return (
        f"{text} It could be {gap(first.largest, first.unit)}. If there is truly none, about "
        f"{named.items_needed:,} more {items} should show that."
    )
