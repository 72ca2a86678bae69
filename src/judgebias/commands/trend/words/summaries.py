"""One move in words. The lead names its period and no other."""

from __future__ import annotations

from itertools import takewhile

from judgebias.commands.estimate.words import on_grades
from judgebias.commands.trend.result import PeriodEstimate
from judgebias.commands.trend.words.figures import (
    about,
    at,
    figure,
    from_to,
    size,
    title,
    verb,
    when,
    whose,
)
from judgebias.commands.trend.words.moves import Moved, leniency
from judgebias.model.numbers import number
from judgebias.model.text import Headed, joined

_WHICH = "whether the answers changed or the judge did"


def summary(moved: Moved) -> Headed:
    one, move, rate = moved.one, moved.move, moved.rate
    if moved.kind == "judge":
        return _of_the_judge(moved)
    assert move
    if moved.kind == "unseen":
        went = "got worse" if one.lower_is_better else "fallen"
        return Headed(
            f"The {title(one, rate)} may have {went} {when(one)}, {from_to(move, rate)}.",
            f"That is by human labels, and can still be chance. The judge's own figure "
            f"{_judges_way(moved)}, so it cannot be relied on here.",
        )
    how = from_to(move, rate) + on_grades(rate)
    if moved.on_shared:
        how = f"by {about(size(move), rate)} on the items that it shares with earlier ones"
    said = f"{title(one, rate)} {verb(one, move)} {when(one)}, {how}"
    if moved.kind == "judged":
        return Headed(f"As judged, the {said}.", _by_labels(moved))
    return Headed(f"By human labels, the {said}.", "" if one.by_people else _by_the_judge(moved))


def leaning(one: PeriodEstimate) -> str:
    return "more lenient" if (leniency(one) > 0) != one.lower_is_better else "stricter"


def is_missed(moved: Moved) -> bool:
    """Whether the judge's figure is shown to have made less than half of people's move."""
    one, theirs = moved.one, moved.one.as_judged
    if moved.kind != "product" or moved.began or not (theirs and one.leniency_change):
        return False
    most = max(end / moved.change for end in theirs.change.ci or (moved.change,))
    is_small = most < 0.5 or (one.judge_moved and size(theirs) / moved.change < 0.5)
    return is_small and theirs.status != one.status


def _judges_way(moved: Moved) -> str:
    theirs, rate = moved.one.as_judged, moved.one.steps[0]
    if theirs is None:
        return "is that of a new judge" if moved.one.new_judge else "has none to be held against"
    if moved.on_shared:
        return f"went {'up' if size(theirs) > 0 else 'down'} by {about(size(theirs), rate)}"
    if number(theirs.before, rate.unit) == number(rate.estimate, rate.unit):
        return f"is {figure(rate.estimate, rate)}, as before"
    return f"went {from_to(theirs, rate)}"


def _by_the_judge(moved: Moved) -> str:
    """What the judge made of a move that labels show."""
    one, start = moved.one, _really(moved.one).capitalize()
    if moved.began:
        return f"{start}, and the judge had already seen it {at(moved.began)}."
    if one.as_judged is None:
        return f"{start}{', whatever the change of judge did' if one.new_judge else ''}."
    return f"{start}, and the judge {judges_part(moved)}."


def _really(one: PeriodEstimate) -> str:
    return f"the answers really got {'worse' if one.status == 'drop' else 'better'}"


def judges_part(moved: Moved) -> str:
    """In a move that labels show."""
    one, theirs = moved.one, moved.one.as_judged
    if theirs and theirs.status == one.status:
        if not one.judge_moved:
            return "saw it too"
        return "overstates it" if size(theirs) / moved.change > 1 else "shows only part of it"
    if theirs and theirs.is_shown:
        return "moved too, the other way"
    return "missed it" if is_missed(moved) else "does not clearly show it"


def _by_labels(moved: Moved) -> str:
    """What labels make of a move in the judge's figure."""
    one, later = moved.one, moved.settled_in
    if later and later.move and later.status in ("drop", "rise"):
        return f"Human labels {at(later)} show that {_really(later)}."
    if later:
        return f"Human labels {at(later)} show that the judge is {leaning(later)} than before."
    if one.compared_by == "labels":
        return f"The human labels do not yet show {_WHICH}."
    return f"It takes human labels from before and after to tell {_WHICH}."


def _of_the_judge(moved: Moved) -> Headed:
    one, theirs = moved.one, moved.one.as_judged
    by, where = about(moved.change, moved.rate), whose(one, "with")
    lead = f"The judge is {by} {leaning(one)} than before{where} {when(one)}."
    own = ""
    if one.new_judge:
        lead = f"A new judge took over {when(one)}, and is {by} {leaning(one)}{where}."
    elif moved.began:
        own = f"Its own figure had already moved {at(moved.began)}."
    elif theirs:
        own = f"Its own figure {_judges_way(moved)}."
        if theirs.is_shown and size(theirs) / moved.change > 0.5:
            lead = f"The judge turned {leaning(one)}{where} {when(one)}, by {by}."
    people = "show no clear change in the answers themselves"
    if one.move and one.move.suspect:
        people = "suggest that the answers got worse too"
    return Headed(lead, joined([own, f"Human labels {people}."]))


def since_then(moved: Moved) -> str:
    """What has become of a drop, by the figure that showed it."""
    if moved.settled_in:
        return ""
    is_judged = moved.kind == "judged"
    if back := moved.recovery:
        rise = back.as_judged if is_judged else back.move
        assert rise
        level = figure(rise.before + size(rise), moved.rate)
        return f"It came back to {level} {at(back)}."
    alike = [
        one
        for one in takewhile(lambda one: not (is_judged and one.new_judge), moved.later)
        if not one.open
        and (one.as_judged if is_judged else one.compared_by == moved.one.compared_by)
    ]
    if not alike or moved.one.status != "drop":
        return ""
    last = alike[-1].steps[0 if is_judged else -1]
    if moved.on_shared:
        return f"No recovery is shown {at(alike[-1])}."
    return f"It is {figure(last.estimate, last)} {at(alike[-1])}, with no proven recovery."
