"""The warnings and refusals of `compare`."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import permutations
from typing import Literal

from judgebias.commands.compare.result import Extrapolation, FailedPairs
from judgebias.evidence.notices import PAIR_LEANS
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.numbers import percent
from judgebias.model.phrases import count, listing
from judgebias.model.steps import STEPS
from judgebias.model.text import Blank, Mention, Option, fill, joined
from judgebias.model.unsure import Choice
from judgebias.model.vocabulary import FEATURES

_MOST_LISTED = 20
_ONE_NAME = fill("If this is one judge under several names, give it one name in `judge`.")


def no_matchup(
    why: Literal[
        "too_few", "too_many", "unknown", "same", "not_rivals", "rivals", "no_item", "anonymous"
    ],
    sources: tuple[str, ...],
    named: tuple[str, ...] = (),
    candidates: tuple[str, ...] = (),
    role: Literal["system", "baseline"] = "system",
) -> InputError:
    """The table and the options do not give two systems that meet."""
    source = ", ".join(sources) or "The table"
    one, other, *_ = (*map(repr, named), "", "")
    size, listed = len(candidates), listing(candidates, _MOST_LISTED)
    option = Option(role)
    match why:
        case "too_few":
            return InputError(
                fill(
                    "{} holds {}, and a comparison needs two. Name the systems in `system_a` and "
                    "`system_b` (beside scores, `system`). Files of scores count as one system "
                    "each only if they score different responses to the same items. {} needs no "
                    "second system.",
                    source,
                    f"only one system, {listed!r}" if size else "no system",
                    Mention("audit"),
                )
            )
        case "too_many":
            return InputError(
                fill(
                    "{} holds {:,} systems: {}. Name two with {} and {}, or rank them all with {}.",
                    *(source, size, listed),
                    *(Option("system", Blank("NEW")), Option("baseline", Blank("OLD"))),
                    Mention("rank"),
                )
            )
        case "unknown":
            return InputError(
                fill("{}: {} has no system named {}. Its systems: {}.", option, source, one, listed)
            )
        case "same":
            both = joined([Option("system"), Option("baseline")], " and ")
            return InputError(fill("{} are both {}. Name two systems.", both, one))
        case "not_rivals":
            return InputError(
                fill(
                    "{}: {} never meets {}. It meets {}. {} compares systems through the rivals "
                    "that they share.",
                    *(source, one, other, listed, Mention("rank")),
                )
            )
        case "rivals" if size:
            met = f"{source}: {one} meets {size:,} systems: {listed}."
            return InputError(fill("{} Name one with {}.", met, option))
        case "rivals":
            return InputError(f"{source}: {one} meets no other system on any item.")
        case "no_item":
            return InputError(
                fill(
                    "{}: {} and {} never meet on one item, so there is nothing to compare. Answers "
                    "to the same question need the same `item`.",
                    *(source, one, other),
                )
            )
        case "anonymous":
            return InputError(
                fill(
                    "{}: the same two answers stand in column a in one row and in column b in "
                    "another, and nothing says who wrote which. Add `system_a` and `system_b`.",
                    source,
                )
            )


def guessed_baseline(
    by: Literal["names", "version", "column", "number", "alphabet"], system: str, baseline: str
) -> Notice:
    why = {
        "names": "the names suggest it",
        "column": "it is in column a",
        "version": "its version is lower",
        "number": "its number is lower",
        "alphabet": "its name sorts first",
    }
    text = fill(
        "{} was taken as the baseline, because {}. For the other way round, add {} and {}.",
        *(baseline, why[by]),
        *(Option("system", baseline), Option("baseline", system)),
    )
    # With the two the wrong way round, any drop would pass as a gain.
    choices = [
        Choice(f"{new!r} is new", (Option("system", new), Option("baseline", old)))
        for new, old in permutations((system, baseline))
    ]
    return Notice("remark" if by in ("names", "version") else "guess", text, *choices)


def no_shared_judge(by_system: Mapping[str, tuple[str, ...]], sources: tuple[str, ...]) -> Notice:
    """The two systems' scores share no judge. With several judges to a system, it is a refusal.
    Otherwise the judge cannot decide."""
    who = listing(f"{listing(them)} scored {system}" for system, them in by_system.items())
    if sum(map(len, by_system.values())) > 2:
        said = (
            f"{', '.join(sources) or 'The table'}: no one judge scored both systems: {who}. "
            "A gap in scores may be a gap between the judges. Have one judge score both systems' "
            "answers, and compare those scores."
        )
    else:
        said = (
            f"No one judge scored both systems: {who}. The gap may be the judges' and not the "
            "systems', because one may simply be stricter."
        )
    return Notice("remark", joined([said, _ONE_NAME]))


def left_off_panel(
    why: Literal["one_order", "chosen_pairs", "failed"], judges: tuple[str, ...]
) -> Notice:
    """A judge that never answered might have turned the panel. The others could not vote."""
    because = {
        "one_order": "for having judged in one fixed or unknown order",
        "chosen_pairs": "for having judged only some pairs, which seem chosen by the other "
        "judges' verdicts",
        "failed": "because every call failed",
    }
    said = f"Left off the panel {because[why]}: {listing(judges)}."
    text = said + " Run those again, or remove their rows." * (why == "failed")
    return Notice("failures" if why == "failed" else "remark", text)


def caution(
    code: Literal[
        "all_related",
        "nothing_compared",
        "judge_refuted",
        "slices_refuted",
        "failures_matter",
        "unrelated_scores",
        "means_disagree",
    ],
) -> Notice:
    """Each is about the judge, who either does not decide or is held to the doubts of a
    decision."""
    text = {
        "all_related": "Every judge is of the same family as one of the two systems, so all of "
        "them vote. Add a judge from another maker.",
        "nothing_compared": "Failed calls left every pair without a verdict, so nothing was "
        "compared.",
        "judge_refuted": "The judge's steps disagree with the human labels. Do not rely on this "
        "judge alone.",
        "slices_refuted": "A slice is therefore inconclusive unless it has enough human labels of "
        "its own.",
        "failures_matter": "The decision holds only if the failed pairs are like the rest. Run "
        "them again.",
        "means_disagree": "The system that wins more often does not have the better mean score: "
        "it wins narrowly and loses by more.",
        "unrelated_scores": fill(
            "The two systems' scores on the same item have nothing in common, as if the judge "
            "graded at random. Check it against human labels with {}.",
            Mention("validate"),
        ),
    }[code]
    return Notice("remark", text)


def one_system_labelled(labelled: str, other: str) -> Notice:
    """These labels can stop a pass, and never give one."""
    return Notice(
        "remark",
        f"Only {labelled} has enough human labels. A judge errs differently on each system, "
        f"so they do not correct {other}, and the difference is the judge's.",
    )


def no_such_drop(
    why: Literal["pairs", "whole_scale", "two_scales"], width: float = 1.0
) -> InputError:
    because = {
        "pairs": fill(
            "is for scores, and this judge compared pairs. Set a win rate instead, such as {}.",
            Option("require", 0.45),
        ),
        "whole_scale": f"of {width:g} or more spans the whole scale, and would let anything "
        "through. Give it in the scores' units, such as "
        + ("0.02 for 2 points of a rate." if width == 1 else f"{width / 40:.1g}."),
        "two_scales": fill(
            "is in the scale's units, but the judge and people use two scales. Bring them to one, "
            "such as pass and fail with {}.",
            Option("pass_at", Blank("X")),
        ),
    }
    return InputError(joined([Option("max_drop"), because[why]]))


def lopsided_result(items: int) -> Notice:
    """A gate must also pass with each item counted as a single pair."""
    return Notice(
        "remark",
        f"The result is lopsided and rests on only {count(items, 'item')}. Rare questions "
        "that go the other way may be missing, so the intervals can be a little too narrow. More "
        "questions help; more pairs on these do not.",
    )


def rival_unanswered(system: str, judge: str, answers: int, scores_there: str | None) -> Notice:
    """Answers whose rival has no score. Gates allow for the missing ones at their worst.
    `scores_there`: High or low, where they are no random part."""
    unlike = f" They are no random part: its scores there are {scores_there}."
    return Notice(
        "remark",
        f"Left out: {count(answers, 'answer')} of {system}, because {judge} "
        f"scored none of its rival's there.{unlike if scores_there else ''} If the rival "
        "failed there, give it the lowest score.",
    )


def items_uneven(system: str, rate: float) -> Notice:
    """The win rate with every item counted once, where that is another rate. The judge's decision
    must hold for both."""
    return Notice(
        "remark",
        "Items with many pairs go another way than items with few. Every pair counts once here; "
        f"were every item to count once, {system} would win {percent(rate)}.",
    )


def pairs_failed(facts: FailedPairs) -> Notice:
    """Gates allow for them at their worst."""
    low, high = map(percent, facts.bounds)
    lean = facts.lean and PAIR_LEANS[facts.lean].format(*facts.systems)
    text = (
        f"Failed calls left {facts.failed:,} of {facts.pairs:,} pairs without a verdict. "
        f"Whatever those verdicts were, the judge's win rate lies between {low} and {high}."
    ) + (f" The failures do not look random: they lean toward {lean}." if lean else "")
    return Notice("remark", text)


def pairs_not_random() -> Notice:
    """The labelled pairs were said to be chosen in a way that gives no win rate."""
    said = "The labelled pairs were not drawn at random, so they give no win rate. {} draws some."
    return Notice("labels", fill(said, Mention("label")))


def is_extrapolated(facts: Extrapolation) -> Notice:
    """The judge then cannot decide."""
    lacking = f"The two systems hardly overlap in style ({listing(facts.features)})"
    if facts.ahead is not None:
        more = FEATURES[facts.features[0]].more
        lacking = f"{facts.ahead} {more} in {facts.pairs_ahead:,} of {facts.pairs:,} pairs"
    return Notice(
        "remark", f"{lacking}, so the rate {STEPS[facts.step].where} is an extrapolation."
    )


def related_judge(system: str, tie: Literal["family", "assumed"]) -> Notice:
    """A win rate without labels is the judge's opinion, less only the favour for its own model or
    the one that was given."""
    if tie == "assumed":
        text = fill(
            "No system's name matches the judge's, so the favour was taken off {}. {} says which "
            "system is the judge's own.",
            *(system, Option("own", {"JUDGE": "SYSTEM"})),
        )
        return Notice("remark", text)
    text = fill(
        "{} is from the judge's maker, and judges tend to favour their own. {} with human labels "
        "measures by how much; give that as {} and {}.",
        system,
        *(Mention("audit"), Option("own_offset"), Option("own_limit")),
    )
    return Notice("remark", text)
