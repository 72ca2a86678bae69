"""Each kind of finding in words: what was seen, and what to do about it."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import singledispatch

from judgebias.commands.audit.result import (
    ITEMS_TO_TEST,
    AgreementFinding,
    ExcessFinding,
    FeatureFinding,
    OrderFinding,
    PreferenceFinding,
    TableFacts,
    Wordiest,
)
from judgebias.commands.audit.words import agreement
from judgebias.commands.audit.words.suggestions import Suggestions
from judgebias.model.findings import Finding, FindingReason
from judgebias.model.numbers import digits, gap, percent, points
from judgebias.model.results import Design
from judgebias.model.text import Code, Headed, Mention, Option, fill, joined
from judgebias.model.vocabulary import COUNTED, FEATURES
from judgebias.report.grouping import OPINION_OF
from judgebias.report.wording import more_data, near_miss
from judgebias.table.pairing.notices import second_order_chosen

Words = tuple[str, str | None]
"""A finding's summary and its fix."""

_CHARACTERS_A_WORD = 6  # English prose, with its spaces
_SYSTEMS_TO_FIT = 5
_ANOTHER_MAKER = "A judge from another maker avoids the question."
_AND_PEOPLE: dict[FindingReason | None, str] = {
    "people_lean_as_much": "People lean at least as much.",
    "people_do_not_lean": "People do not lean this way, but the labels fall short of proving a "
    "bias.",
}
_NO_POSITION: dict[Design, str] = {
    "pooled": "The two orders are already merged, so the table does not say which slot won.",
    "fixed": "Each pair was judged in one fixed order, so position cannot be told from quality.",
    "unknown": "The table does not say which response was shown first.",
    "pointwise": "Responses were scored one at a time, so there are no slots.",
    "both_orders": "No call in a known order picked a winner.",
    "randomised": "No call picked a winner.",
}


def worded(finding: Finding, suggest: Suggestions) -> Finding:
    summary, fix = _words(finding, suggest)
    if finding.is_near_miss:
        summary = joined([summary, near_miss(finding)])
    return replace(finding, summary=summary, fix=fix)


@singledispatch
def _words(finding: Finding, suggest: Suggestions) -> Words:
    raise TypeError(f"no words are registered for {finding!r}")


@_words.register
def _order(finding: OrderFinding, suggest: Suggestions) -> Words:
    if finding.estimate is None:
        why = _NO_POSITION[finding.design]
        if finding.name == "flip_rate":
            why = "The table does not show whether a pair's two orders agree."
        elif finding.reason == "second_order_chosen":
            why = second_order_chosen(finding.judge)
        if finding.design == "pointwise":
            return why, (
                "Only a judge that compares two responses has an order; give it pairs to test one."
            )
        both_orders = fill("Judge each pair in both orders: {}", suggest.run)
        return why, suggest.table.blind_spots.get(finding.name, both_orders)
    if finding.name == "flip_rate":
        return f"{percent(finding.estimate)} of verdicts change when the order is swapped.", None

    slot = "first" if finding.estimate >= 0.5 else "second"
    won = percent(max(finding.estimate, 1 - finding.estimate))
    seen = f"The response shown {slot} wins {won} of the time, where 50% is fair."
    if finding.status == "clear":
        noise = " Verdicts that change with the order are only noise." if finding.has_flips else ""
        return seen + noise, None
    if finding.status != "bias":
        return seen, Headed(_still_possible("position bias", finding), more_data(finding))
    advice = fill("Judge both orders, and count only wins in both: {}", suggest.run)
    if finding.design == "both_orders":
        advice = fill(
            "Keep judging both orders, never one, and count a win only when the two agree, as "
            "this does: {}",
            suggest.both_orders,
        )
    return seen, Headed(f"The response shown {slot} wins {won} of the time.", advice)


@_words.register
def _association(finding: FeatureFinding, suggest: Suggestions) -> Words:
    feature = FEATURES[finding.feature]
    probe = suggest.probe(feature.probe)
    if finding.reason == "feature_unknown":
        why = f"The table does not show the responses' {feature.noun}."
        return why, suggest.table.blind_spots.get(finding.name) or _what_to_add(finding)
    if finding.estimate is None:
        why = f"No pair with a winner differs in {feature.noun}."
        if finding.unit == "correlation":
            why = f"No item has two scored responses that differ in {feature.noun}."
        if finding.across_items is not None:
            why = (
                f"Across items, {feature.noun} and a better score correlate at "
                f"{digits(finding.across_items, 'correlation')}, which may only show that some "
                "questions are harder."
            )
        fix = "Add responses to the same items that differ in it, or test it by experiment: {}"
        return why, fill(fix, probe)

    theirs = finding.people.estimate if finding.people else None
    if finding.unit == "correlation":
        seen = f"Within an item, {feature.noun} and a better score correlate at "
        seen += digits(finding.estimate, "correlation")
        seen += "." if theirs is None else f"; with people, at {digits(theirs, 'correlation')}."
    else:
        winner, wins = feature.winners[0], finding.estimate
        if wins < 0.5:
            winner, wins = feature.winners[1], 1 - wins
            theirs = None if theirs is None else 1 - theirs
        seen = f"The {winner} wins {percent(wins)} of the pairs that have a winner"
        seen += "." if theirs is None else f"; by people's votes, {percent(theirs)}."
    if finding.status == "clear":
        return seen, None
    if finding.status == "inconclusive":
        settle = fill("Only labels or a probe can tell a lean from quality: {}", probe)
        return seen, Headed(_still_possible("lean", finding), joined([more_data(finding), settle]))
    if feature.probe in suggest.probes:
        probe = suggest.probe(*suggest.probes)
    advice = fill(
        "The answers that it favours may really be better. An experiment would tell: {}", probe
    )
    if finding.reason == "no_labels":
        advice += fill(" So would labels. {}", suggest.label)
    return seen, Headed(joined([seen, _AND_PEOPLE.get(finding.reason)]), advice)


def _what_to_add(finding: FeatureFinding) -> str:
    scored = finding.unit == "correlation"
    texts = fill("a `response` column" if scored else "`response_a` and `response_b` columns")
    counts = joined([Code(stem if scored else f"{stem}_a/_b") for stem in COUNTED.values()], ", ")
    return fill("Add {}, or else the counts that you have of {}.", texts, counts)


@_words.register
def _excess(finding: ExcessFinding, suggest: Suggestions) -> Words:
    feature = FEATURES[finding.feature]
    noun, probe, size = feature.noun, suggest.probe(feature.probe), finding.estimate or 0
    if finding.status == "bias":
        winner, by = feature.winners[1 if size < 0 else 0], gap(size, finding.unit)
        of = {"wins": "of win rate", "pass_rate": "of pass rate", "score": "in score"}
        by += f" {of[suggest.table.biases.kind]}"
        seen = f"The judge favours the {winner} more than people do, by about {by}."
        cap = _word_cap(finding.wordiest, suggest.table) if finding.wordiest and size > 0 else ""
        return seen, Headed(joined([seen, cap]), feature.remedy)
    if finding.status == "clear":
        return f"The judge weighs {noun} as people do.", None
    rows = "pairs" if suggest.table.biases.kind == "wins" else "responses"
    label_more = fill("A bias of any size is still possible. Label more, or run {}", probe)
    match finding.reason:
        case "no_labels":
            return agreement.NO_LABELS, suggest.label
        case "no_contrast":
            why = f"No labelled {rows} are known to differ in {noun}."
            return why, fill("Label {} that do, or run {}", rows, probe)
        case "labels_too_alike":
            return (
                f"The labelled {rows} are too few or too alike to tell {noun} from slot, system "
                "and length, or the labels never vary."
            ), fill("Label more varied {}, or run {}", rows, probe)
        case "too_few_items":
            needed = f"{finding.items}, of {ITEMS_TO_TEST} needed"
            return f"Labelled items that differ in {noun}: {needed}.", label_more
        case "no_shared_signal":
            return (
                f"Apart from {noun}, the judge and the people do not clearly agree on anything, "
                "so their leanings cannot be compared."
            ), label_more
        case "people_lean_more":
            seen = f"People lean on {noun} more than the judge does; the bias may be theirs."
        case _:
            seen = f"The judge is not shown to lean on {noun} more than people do."
    advice = fill("{} So would a probe: {}", more_data(finding, "labelled items"), probe)
    if finding.items_needed == math.inf:
        advice = fill("More labels may not settle it; a probe will: {}", probe)
    return seen, Headed(_still_possible("bias", finding), advice)


def _word_cap(wordiest: Wordiest, table: TableFacts) -> str:
    words = wordiest.others / (_CHARACTERS_A_WORD if table.length_unit == "characters" else 1)
    return (
        f"Labelled answers from {wordiest.system} average {wordiest.length:,.0f} "
        f"{table.length_unit} against {wordiest.others:,.0f}: cap them at about "
        f"{max(round(words, -1), 10):,.0f} words and judge again. "
        "If its lead goes, it was due to length."
    )


@_words.register
def _preference(finding: PreferenceFinding, suggest: Suggestions) -> Words:
    whose = "own answers" if finding.name == "self_preference" else "maker's other models"
    listed, size = ", ".join(finding.systems), finding.estimate or 0
    kin = f"its {whose} ({listed})"
    others = OPINION_OF[finding.against]
    by, kind = gap(size, finding.unit), suggest.table.biases.kind
    more, better = ("more", "better") if size >= 0 else ("less", "worse")
    seen = {
        "wins": f"The judge gives {kin} {by} {more} win rate",
        "pass_rate": f"The judge passes {kin} {by} {more} often",
        "score": f"The judge scores {kin} {by} {better}",
    }[kind] + f" than {others} would for answers of that quality."
    possible = _still_possible("preference", finding)
    match finding.status, finding.reason:
        case "clear", _:
            return seen, None
        case "bias", _:
            offset = round(size, 3) if kind == "wins" else None
            compare = suggest.compare(finding.systems[0])
            return seen, Headed(
                f"The judge adds {by} to {listed}. Against a close rival, that can be worth up "
                f"to {points(finding.own_limit)} of win rate.",
                fill(
                    "Use a judge from another maker, or a panel, and hide system names from it. "
                    "Until then, where you have no labels, allow for the favour: {}",
                    compare.given(own_offset=offset, own_limit=round(finding.own_limit, 3)),
                ),
            )
        case "association", "slot_or_system":
            why = f"This may be position bias, since {listed} may always have had the same slot."
            return seen, fill("{} Judge both orders: {}", why, suggest.run)
        case "association", _:
            return seen, Headed(
                f"The judges differ by {by} on {listed}, and either could be the biased one.",
                fill("Add a third judge from another maker, or labels. {}", suggest.label),
            )
        case _, "no_kin":
            own = Option("own", {"JUDGE": "SYSTEM"})
            name_them = fill("If a system is the judge's own model, say so with {}.", own)
            why = f"No system was recognised as the judge's {whose}."
            return why, suggest.table.blind_spots.get(finding.name) or name_them
        case _, "no_second_opinion":
            why = f"The judge grades {kin}, with no second opinion of them against another system."
            fix = "Add the verdicts of two judges from other makers, or labels. {}"
            return why, fill(fix, suggest.label)
        case _, "too_few_items":
            why = f"Too few shared items, or too little agreement with {others}, to measure it."
            return why, fill("A preference of any size is still possible. {}", suggest.label)
        case _, "harsher":
            return f"{seen} That is no favour.", Headed(
                f"The judge is harsher on {listed} than {others} are, by up to "
                f"{gap(finding.largest, finding.unit)}.",
                fill("Given labels, {} corrects for that.", Mention("compare")),
            )
        case _, "other_cause":
            seen += " A taste in length, or ties at an end of the scale, could explain it."
            return seen, Headed(possible, _ANOTHER_MAKER)
    if size == 0:
        narrow = "Two more systems, of unequal quality, would narrow it."
        advice = narrow if suggest.table.systems < _SYSTEMS_TO_FIT else _ANOTHER_MAKER
        return f"The judge is not shown to favour {kin}.", Headed(possible, advice)
    return seen, Headed(possible, more_data(finding))


@_words.register
def _agreement(finding: AgreementFinding, suggest: Suggestions) -> Words:
    return agreement.summary(finding, suggest.table), agreement.fix(finding, suggest)


def _still_possible(what: str, finding: Finding) -> str:
    return f"A {what} of up to {gap(finding.largest, finding.unit)} is still possible."
