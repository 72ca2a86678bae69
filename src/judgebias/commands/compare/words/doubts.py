"""Each doubt in words, with how large it would have to be."""

from __future__ import annotations

from collections.abc import Mapping

from judgebias.commands.compare.result import Cause, Doubt, Grounds, Ruling, Step, style_range
from judgebias.commands.compare.words.figures import bar, quoted, score_difference, worth
from judgebias.model.numbers import percent, rounded
from judgebias.model.phrases import count
from judgebias.model.steps import STEPS, StepName

_FRACTIONS = {
    0.0: "even a few",
    1 / 10: "over a tenth",
    1 / 5: "over a fifth",
    1 / 3: "over a third",
    2 / 5: "over two fifths",
    1 / 2: "over half",
    3 / 5: "over three fifths",
    2 / 3: "over two thirds",
    4 / 5: "over four fifths",
    9 / 10: "over nine tenths",
    0.95: "nearly all",
}
_FIXED: Mapping[Cause, str] = {
    "second_order_chosen": "the pairs that were judged in both orders seem chosen by their first "
    "verdict",
    "pairs_chosen": "the judged pairs seem chosen by the other judges' verdicts",
    "unanswered": "one system has no score on some items, and those are unlike the rest",
    "unshared": "the two systems share too few of their items for that to speak of the rest",
    "refuted": "the table's human labels contradict this judge",
    "no_labels": "that is only the judge's word, and a pass takes human labels",
    "one_side_labelled": "only one system has enough human labels, and they do not bear that out",
    "labels_chosen": "the labelled rows do not look like a fair sample",
    "no_lengths": "the table has no lengths, so the judge may only be rewarding longer answers",
}
_SLIGHT = 0.01


def clause(doubt: Doubt, steps: Mapping[StepName, Step], grounds: Grounds, ruling: Ruling) -> str:
    """It never starts with a name, so that it can take a capital."""
    if doubt.cause and doubt.cause in _FIXED:
        return _FIXED[doubt.cause]
    tipping = doubt.tipping_point
    size = "over " + worth(max(round(tipping or 0, 2), 0.001), grounds)
    rows, of_win_rate = ("answers", "") if grounds.unpaired else ("pairs", " of win rate")
    share = _FRACTIONS[max(part for part in _FRACTIONS if part <= max(tipping or 0, 0))]

    start, controlled = style_range(steps)
    step = controlled or start
    lost = ((start.estimate or 0) - (step.estimate or 0)) * (1 if ruling.side == "better" else -1)
    # These are tried on top of style, where style alone leaves the result standing.
    on_top = doubt.cause in ("own", "flips") and all(one.name != "style" for one in ruling.doubts)

    def undone_by(cause: str, otherwise: str = "") -> str:
        if tipping is not None and on_top and lost > _SLIGHT:
            end = (step.ci or (0, 1))[ruling.side != "better"]
            at = f"{STEPS[step.name].where.capitalize()}, that rate could be {rounded(end)}"
            if grounds.scoring:
                at = f"The lead shrinks {STEPS[step.name].where}"
            return f". {at}, so {cause} would undo the result"
        return otherwise if tipping is None else f", and {cause} would undo the result"

    match doubt.cause:
        case "one_order":
            order = "a fixed" if grounds.design == "fixed" else "an unknown"
            return f"each pair was judged once, in {order} order" + undone_by(
                f"a bias of {size} for the first or second answer",
                ", so a bias for the first or second answer cannot be told from quality",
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
            return scored + undone_by(
                f"a gap of {size}{of_win_rate} between the judges",
                ", so the gap may be the judges' and not the systems'",
            )
        case "extrapolated":
            return (
                "the two systems nearly always differ in length or formatting, so the judge may "
                "only be rewarding that"
            )
        case "style":
            at_equal_style = f"{grounds.system} wins {quoted(step, grounds)}"
            if ruling.in_scores and grounds.scoring:
                gap = grounds.scoring.difference_at(step, start)
                shown = score_difference(gap, grounds, people=False)
                at_equal_style = f"the difference is {shown} {STEPS[step.name].where}"
            if tipping is None or lost < _SLIGHT:
                what = "style may hide a gap" if tipping is None else "the margin is thin"
                return f"{what}: {at_equal_style}"
            gains = grounds.system if ruling.side == "better" else grounds.baseline
            how = "longer answers" if gains == grounds.longer else "style"
            if not ruling.in_scores and step.ci and step.ci[0] <= 0.5 <= step.ci[1]:
                tie = f"it could be a tie ({percent(step.estimate or 0)})"
                at_equal_style = f"{STEPS[step.name].where}, {tie}"
            return f"the judge may only be rewarding {how}: {at_equal_style}"
        case "flips":
            causes = (
                "equal scores"
                if grounds.design == "pointwise"
                else "ties, and verdicts that change with the order,"
            )
            return f"{causes} pull every rate toward 50%" + undone_by(
                f"a pull of {size}",
                ", and this judge is not shown to tell the answers apart at all",
            )
        case "undiscerning":
            assert grounds.scoring
            if not grounds.scoring.response:
                return "this judge has not been seen to tell good answers from bad"
            missed = f"the judge may miss up to {1 - grounds.scoring.least_response:.0%}"
            return f"{missed} of a real drop, which is enough to hide one that is too large"
        case "own":
            assert grounds.favour
            return f"the judge may favour its own model, {grounds.favour.own}" + undone_by(
                f"a bias of {size}"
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
            ) + undone_by(f"{share} of those going to {loser}", ", which may be unlike the rest")
        case "unscored":
            scoring = grounds.scoring if ruling.in_scores else None
            missing = (scoring or grounds).allowance.missing
            noun, lack = ("answer", "score") if scoring else ("pair", "verdict")
            return f"that could be overturned by {count(missing, noun)} with a {lack} missing"
        case "too_close":
            return f"chance could put the true figure on either side of {bar(ruling, grounds)}"
    people = f"{grounds.system} {rounded(ruling.figure.estimate)}"
    if ruling.in_scores:
        people = "a difference of " + score_difference(ruling.figure, grounds, ruling.by_people)
    if doubt.cause == "unconfirmed":
        return f"the human labels, which give {people}, are too few to confirm it"
    return f"the human labels contradict the judge: they give {people}"
