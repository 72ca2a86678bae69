"""Each doubt in words, with how large it would have to be."""

from __future__ import annotations

from collections.abc import Mapping

from judgebias.commands.compare.result import Cause, Doubt, Grounds, Ruling, Step, style_range
from judgebias.commands.compare.words.figures import bar, quoted, score_difference, worth
from judgebias.model.numbers import percent, rounded
from judgebias.model.phrases import count
from judgebias.model.steps import STEPS, StepName

_FRACTIONS = {
    0.0: "even a little",
    1 / 10: "over a tenth",
    1 / 5: "over a fifth",
    1 / 3: "over a third",
    2 / 5: "over two fifths",
    1 / 2: "over half",
    3 / 5: "over three fifths",
    2 / 3: "over two thirds",
    4 / 5: "over four fifths",
    9 / 10: "over nine tenths",
    1.0: "nearly all",
}
_FIXED: Mapping[Cause, str] = {
    "second_order_chosen": "the pairs that were judged in both orders seem chosen by their first "
    "verdict",
    "pairs_chosen": "the judged pairs seem chosen by the other judges' verdicts",
    "unanswered": "one system has no score on some items, and those are no random part",
    "unshared": "the two systems share too few of their items for that to speak of the rest",
    "refuted": "the table's human labels contradict this judge",
    "no_labels": "that is only the judge's word, and a pass takes human labels on both systems",
    "one_side_labelled": "the labels on one system, set against the judge's word on the other, do "
    "not bear that out",
    "labels_chosen": "the human labels do not look drawn as the correction assumes",
    "no_lengths": "the table has no lengths, so the judge may only be rewarding longer answers",
}
_SLIGHT = 0.01


def clause(doubt: Doubt, steps: Mapping[StepName, Step], grounds: Grounds, ruling: Ruling) -> str:
    """Follows "But". It never starts with a name, so that it can take a capital instead."""
    if doubt.cause and doubt.cause in _FIXED:
        return _FIXED[doubt.cause]
    tipping = doubt.tipping_point
    size = "over " + worth(max(round(tipping or 0, 2), 0.001), grounds)
    rows, of_win_rate = ("answers", "") if grounds.unpaired else ("pairs", " of win rate")
    share = _FRACTIONS[min(_FRACTIONS, key=lambda fraction: abs(fraction - (tipping or 0)))]
    plain = ruling.threshold == 0.5 and ruling.max_drop is None

    start, controlled = style_range(steps)
    step = controlled or start
    lost = ((start.estimate or 0) - (step.estimate or 0)) * (1 if ruling.side == "better" else -1)
    # These are tried on top of style, where style alone leaves the result standing.
    on_top = doubt.cause in ("own", "flips") and all(one.name != "style" for one in ruling.doubts)

    def unless(condition: str, otherwise: str = "") -> str:
        gone = "the lead is gone" if plain else "that no longer holds"
        if on_top and lost > _SLIGHT:
            gone = f"{STEPS[step.name].where} {gone}"
        return otherwise if tipping is None else f", and {gone} if {condition}"

    match doubt.cause:
        case "one_order":
            order = "a fixed" if grounds.design == "fixed" else "an unknown"
            return f"each pair was judged once, in {order} order" + unless(
                f"the judge's liking for one position is worth {size}",
                ", so a liking for one position cannot be told from quality",
            )
        case "few_items":
            return (
                f"so lopsided a result on so few {grounds.counted}s may miss rare questions that "
                "go the other way"
            )
        case "few_pairs":
            return f"there are too few {rows} or {grounds.counted}s to correct for length"
        case "separate_judges":
            scored = "each system was scored by a different judge"
            scored = (
                "the systems were not scored by the same judges" if grounds.unpaired else scored
            )
            return scored + unless(
                f"the gap between the judges is worth {size}{of_win_rate}",
                ", so the gap may be the judges' and not the systems'",
            )
        case "extrapolated":
            return "the two systems hardly overlap in length or formatting" + unless(
                f"{share} of the judge's taste for that style is bias",
                f", so these {rows} cannot show what that style is worth",
            )
        case "style":
            if tipping is None or lost < _SLIGHT:
                what = "style may hide a gap" if tipping is None else "the margin is thin"
                if grounds.unpaired and grounds.scoring:
                    gap = grounds.scoring.difference_at(step, start)
                    shown = score_difference(gap, grounds, people=False)
                    return f"{what}: the difference is {shown} {STEPS[step.name].where}"
                return f"{what}: {grounds.system} wins {quoted(step, grounds)}"
            gains = grounds.system if ruling.side == "better" else grounds.baseline
            whose = "its answers" if plain else f"the answers of {gains}"
            how = "are longer" if gains == grounds.longer else "have a style that the judge likes"
            taste = "length" if step.name == "length_controlled" else "length and formatting"
            return f"{whose} {how}" + unless(f"{share} of the judge's taste for {taste} is bias")
        case "flips":
            causes = "equal scores" if grounds.design == "pointwise" else "flips and ties"
            return f"{causes} pull every rate toward 50%" + unless(
                f"they moved this one by {size}",
                ", and this judge is not shown to tell the answers apart at all",
            )
        case "undiscerning":
            assert grounds.scoring
            if not grounds.scoring.response:
                return "this judge has not been seen to tell good answers from bad"
            missed = f"the judge may miss up to {1 - grounds.scoring.least_response:.0%}"
            return f"{missed} of a real drop" + unless(f"it misses {share}")
        case "own":
            assert grounds.favour
            return f"the judge may favour its own model, {grounds.favour.own}" + unless(
                f"that is worth {size}{of_win_rate}"
            )
        case "uneven_items":
            low, high = map(percent, grounds.by_item or (0, 1))
            return (
                "items with many pairs go another way than those with few: with every item "
                f"counted once, {grounds.system} wins between {low} and {high}"
            )
        case "failures":
            assert grounds.failed
            if grounds.unpaired:
                failed = f"{grounds.failed.failed:,} of {grounds.failed.pairs:,} answers"
                return f"failed calls left {failed} without a score, which may be unlike the rest"
            loser = grounds.baseline if ruling.side == "better" else grounds.system
            return (
                f"failed calls left {grounds.failed.failed:,} of {grounds.failed.pairs:,} pairs "
                "without a verdict"
            ) + unless(f"{share} of those would go to {loser}", ", which may be unlike the rest")
        case "unscored":
            scoring = grounds.scoring if ruling.in_scores else None
            missing = (scoring or grounds).allowance.missing
            noun, lack = ("answer", "score") if scoring else ("pair", "verdict")
            return f"that could be overturned by {count(missing, noun)} with a {lack} missing"
        case "too_close":
            return f"the interval includes {bar(ruling, grounds)}"
    people = f"{grounds.system} {rounded(ruling.figure.estimate)}"
    if ruling.in_scores:
        people = "a difference of " + score_difference(ruling.figure, grounds, ruling.by_people)
    if doubt.cause == "unconfirmed":
        return f"the human labels, which give {people}, are too few to confirm it"
    return f"the human labels contradict the judge: they give {people}"
