"""The warnings and refusals of `compare`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Literal, LiteralString

from judgebias.commands.compare.result import Extrapolation, FailedPairs
from judgebias.evidence.notices import PAIR_LEANS
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, remark
from judgebias.model.numbers import percent
from judgebias.model.phrases import count, listing
from judgebias.model.steps import STEPS
from judgebias.model.text import Blank, Mention, Option, fill, joined
from judgebias.model.unsure import Choice
from judgebias.model.vocabulary import FEATURES

Role = Literal["system", "baseline"]
Clue = Literal["names", "version", "column", "number", "alphabet"]
"""What a guess at the baseline went by."""

_MOST_LISTED = 20
_ONE_NAME = fill("If this is one judge under several names, give it one name in `judge`.")
_UNPAIRED = Option("unpaired", True)
_IF_ARMS = fill(
    "If they answered different items on purpose, as in a live A/B test, use {} with {}.",
    Mention("compare"),
    _UNPAIRED,
)


def _refusal(template: LiteralString, *values: object) -> InputError:
    return InputError(fill(template, *values))


def _table(sources: Sequence[str]) -> str:
    return ", ".join(sources) or "The table"


# Options that cannot be met.


def rate_and_drop(metric: str = "") -> InputError:
    where = f" for {metric}" if metric else ""
    return _refusal("Give {} or {}{}, not both.", Option("require"), Option("max_drop"), where)


def unknown_step(name: str) -> InputError:
    text = "{}: no step is named {!r}. Use one of: {}."
    return _refusal(text, Option("on"), name, ", ".join(STEPS))


def step_needs_offset() -> InputError:
    text = "{} needs {}, such as 0.07 for 7 points."
    return _refusal(text, Option("on", "self_corrected"), Option("own_offset"))


def drop_on_pairs() -> InputError:
    text = "{} is for scores, and this judge compared pairs. Set a win rate instead, such as {}."
    return _refusal(text, Option("max_drop"), Option("require", 0.45))


def unpaired_on_pairs(*, by_judge: bool) -> InputError:
    if not by_judge:
        text = "{} needs people's grades of single answers, and the reference has votes on pairs."
        return _refusal(text, _UNPAIRED)
    text = (
        "{} is for scores of single answers. This judge compared two answers to one item, so its "
        "verdicts are paired already. Leave the option out."
    )
    return _refusal(text, _UNPAIRED)


def no_win_rate(rate: float) -> InputError:
    return _refusal(
        "{} is a win rate, and with {} no two answers meet. Use {} to show that the system is "
        "better, or {} to show that it is not much worse.",
        Option("require", rate),
        _UNPAIRED,
        Option("require", 0.5),
        Option("max_drop", Blank("SIZE")),
    )


def nothing_to_match() -> InputError:
    return _refusal(
        "{} picks pairs, and with {} there are none.", Option("match_within"), _UNPAIRED
    )


def drop_spans_scale(width: float) -> InputError:
    example = "0.02 for 2 points of a rate" if width == 1 else f"{width / 40:.1g}"
    return InputError(
        Option("max_drop"),
        f" of {width:g} or more spans the whole scale, and would let anything through. Give it in "
        f"the scores' units, such as {example}.",
    )


def drop_on_two_scales() -> InputError:
    return _refusal(
        "{} is in the scale's units, but the judge and people use two scales. Bring them to one, "
        "such as pass and fail with {}.",
        Option("max_drop"),
        Option("pass_at", Blank("X")),
    )


def on_one_metric(metric: str, refusal: InputError) -> InputError:
    text = "On {}: {} To leave it out, keep one metric with {}."
    return _refusal(text, metric, refusal.text, Option("metric"))


# The table and the options do not give two systems that meet.


def metrics_differ_in_systems() -> InputError:
    text = "The metrics hold different systems. Name two with {} and {}."
    return _refusal(text, Option("system"), Option("baseline"))


def too_few_systems(sources: Sequence[str], names: Sequence[str]) -> InputError:
    return _refusal(
        "{} holds {}, and a comparison needs two. Name the systems in `system_a` and `system_b` "
        "(beside scores, `system`). Files of scores count as one system each only if they score "
        "different responses to the same items, or with {}. {} needs no second system.",
        _table(sources),
        f"only one system, {names[0]!r}" if names else "no system",
        Option("part_per", "system"),
        Mention("audit"),
    )


def too_many_systems(sources: Sequence[str], names: Sequence[str]) -> InputError:
    new, old = Option("system", Blank("NEW")), Option("baseline", Blank("OLD"))
    listed = listing(names, _MOST_LISTED)
    text = "{} holds {:,} systems: {}. Name two with {} and {}, or rank them all with {}."
    return _refusal(text, _table(sources), len(names), listed, new, old, Mention("rank"))


def no_such_name(sources: Sequence[str], role: Role, name: str, names: Sequence[str]) -> InputError:
    text = "{}: {} has no system named {!r}. Its systems: {}."
    return _refusal(text, Option(role), _table(sources), name, listing(names, _MOST_LISTED))


def same_system(name: str) -> InputError:
    text = "{} and {} are both {!r}. Name two systems."
    return _refusal(text, Option("system"), Option("baseline"), name)


def _apart(problem: str, scores: bool) -> InputError:
    return InputError(joined([problem, _IF_ARMS if scores else ""]))


def not_rivals(
    sources: Sequence[str], new: str, old: str, rivals: Sequence[str], *, scores: bool
) -> InputError:
    if not rivals:
        return no_shared_item(sources, new, old, scores=scores)
    text = (
        "{}: {!r} never meets {!r}. It meets {}. {} compares systems through the rivals that they "
        "share."
    )
    listed = listing(rivals, _MOST_LISTED)
    return _apart(fill(text, _table(sources), new, old, listed, Mention("rank")), scores)


def no_sole_rival(
    sources: Sequence[str], role: Role, name: str, rivals: Sequence[str], *, scores: bool
) -> InputError:
    if not rivals:
        return _apart(f"{_table(sources)}: {name!r} meets no other system on any item.", scores)
    text = "{}: {!r} can be compared with {:,} systems: {}. Name one with {}."
    listed = listing(rivals, _MOST_LISTED)
    return _refusal(text, _table(sources), name, len(rivals), listed, Option(role))


def no_shared_item(
    sources: Sequence[str], system: str, baseline: str, *, scores: bool
) -> InputError:
    text = (
        "{}: {!r} and {!r} never meet on one item, so there is nothing to compare. Answers to the "
        "same question need the same `item`."
    )
    return _apart(fill(text, _table(sources), system, baseline), scores)


def few_shared(shared: int, answered: Mapping[str, int]) -> Notice:
    each = listing(f"{name}'s {size:,}" for name, size in answered.items())
    text = "The two systems share only {}, of {}, and the figures rest on those alone. {}"
    choice = Choice("they answered different items on purpose", (_UNPAIRED,))
    return Notice("unshared", fill(text, count(shared, "item"), each, _IF_ARMS), choice)


def anonymous_answers(sources: Sequence[str]) -> InputError:
    return _refusal(
        "{}: the same two answers stand in column a in one row and in column b in another, and "
        "nothing says who wrote which. Add `system_a` and `system_b`.",
        _table(sources),
    )


def guessed_baseline(clue: Clue, system: str, baseline: str) -> Notice:
    why = {
        "names": "the names suggest it",
        "column": "it is in column a",
        "version": "its version is lower",
        "number": "its number is lower",
        "alphabet": "its name sorts first",
    }
    text = (
        f"The baseline was taken to be {baseline}, because {why[clue]}. For the other way round, "
    )
    text += fill("add {} and {}.", Option("system", baseline), Option("baseline", system))
    # With the two the wrong way round, any drop would pass as a gain.
    choices = [
        Choice(f"{new!r} is new", (Option("system", new), Option("baseline", old)))
        for new, old in permutations((system, baseline))
    ]
    return Notice("remark" if clue in ("names", "version") else "guess", text, *choices)


# Who judged.


def no_shared_judge(sources: Sequence[str], judges: Mapping[str, Sequence[str]]) -> InputError:
    """With several judges to a system, there is no telling whose scores to set against whose."""
    text = (
        "{}: no one judge scored both systems: {}. A gap in scores may be a gap between the "
        "judges. Have one judge score both systems' answers, and compare those scores. {}"
    )
    return _refusal(text, _table(sources), _who_scored(judges), _ONE_NAME)


def one_judge_each(judges: Mapping[str, Sequence[str]]) -> Notice:
    """The judges then cannot decide."""
    text = (
        "No one judge scored both systems: {}. The gap may be the judges' and not the systems', "
        "because one may simply be stricter. {}"
    )
    return remark(text, _who_scored(judges), _ONE_NAME)


def _who_scored(judges: Mapping[str, Sequence[str]]) -> str:
    return listing(f"{listing(names)} scored {system}" for system, names in judges.items())


def off_panel_for_order(judges: Sequence[str]) -> Notice:
    text = "Left off the panel for having judged in one fixed or unknown order: {}."
    return remark(text, listing(judges))


def off_panel_for_chosen_pairs(judges: Sequence[str]) -> Notice:
    return remark(
        "Left off the panel for having judged only some pairs, which seem chosen by the other "
        "judges' verdicts: {}.",
        listing(judges),
    )


def off_panel_for_failures(judges: Sequence[str]) -> Notice:
    """A judge that never answered might have turned the panel."""
    text = f"Left off the panel because each pair lacks a verdict from: {listing(judges)}."
    step = "Run their missing calls, in both orders if the others have two, or remove their rows."
    return Notice("failures", f"{text} {step}")


def own_system_assumed(system: str) -> Notice:
    text = (
        "No system's name matches the judge's, so the favour was taken off {}. {} says which "
        "system is the judge's own."
    )
    return remark(text, system, Option("own", {"JUDGE": "SYSTEM"}))


def from_judges_maker(system: str) -> Notice:
    """A win rate without labels is the judge's opinion, less only the favour for its own model or
    the one that was given."""
    text = (
        "The judge shares its maker with {}, and judges tend to favour their own. {} with human "
        "labels measures by how much; give that as {} and {}."
    )
    return remark(text, system, Mention("audit"), Option("own_offset"), Option("own_limit"))


# These are remarks, because the judge either does not decide or is held to a decision's doubts.

ALL_JUDGES_RELATED = remark(
    "Every judge is of the same family as one of the two systems, so all of them vote. Add a judge "
    "from another maker."
)
ASSIGNED_AT_RANDOM = remark(
    "This holds only if items or sessions were assigned to the two systems at random. Otherwise "
    "the difference may be one between their questions."
)
JUDGES_UNEVEN = remark(
    "The judges did not score like shares of the two systems' answers, and one may simply be "
    "stricter. {} keeps one judge.",
    Option("judge", Blank("NAME")),
)
NOTHING_COMPARED = remark(
    "Failed calls left every pair without a verdict, so nothing was compared."
)
JUDGE_REFUTED = remark(
    "The judge's figures disagree with the human labels. Do not rely on this judge alone."
)
SLICES_REFUTED = remark(
    "A slice is therefore inconclusive unless it has enough human labels of its own."
)
MEANS_DISAGREE = remark(
    "The system that wins more often does not have the better mean score: it wins narrowly and "
    "loses by more."
)
UNRELATED_SCORES = remark(
    "The two systems' scores on the same item have nothing in common, as if the judge graded at "
    "random. Check it against human labels with {}.",
    Mention("validate"),
)


# What the pairs and the labels can show.


def one_system_labelled(labelled: str, other: str) -> Notice:
    """These labels can stop a pass, and never give one."""
    return Notice(
        "remark",
        f"Only {labelled} has enough human labels. A judge errs differently on each system, "
        f"so they do not correct {other}, and the difference is the judge's.",
    )


def failures_matter(unpaired: bool) -> Notice:
    text = "The decision holds only if the failed {} are like the rest. Run them again."
    return remark(text, "calls" if unpaired else "pairs")


def too_few_labels(fewest: int) -> Notice:
    """They can still stop a pass."""
    return remark("The human labels are too few to decide: it takes {} on each system.", fewest)


def lopsided_result(items: int, counted: str) -> Notice:
    """A gate must also pass with each item counted as a single pair."""
    return Notice(
        "remark",
        f"The result is lopsided and rests on only {count(items, counted)}. Rare questions "
        "that go the other way may be missing, so the intervals can be a little too narrow. More "
        "questions help; more pairs on these do not.",
    )


def rival_unanswered(system: str, judge: str, answers: int, scores_there: str | None) -> Notice:
    """Answers whose rival has no score. Gates allow for the missing ones at their worst.
    `scores_there`: High or low, where they are no random part."""
    lean = (
        f" They are unlike the rest: its scores there are {scores_there}." if scores_there else ""
    )
    return Notice(
        "remark",
        f"Left out: {count(answers, 'answer')} of {system}, because {judge} scored none of its "
        f"rival's there.{lean} If the rival failed there, give it the lowest score.",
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
    text = (
        f"Failed calls left {facts.failed:,} of {facts.pairs:,} pairs without a verdict. "
        f"Whatever those verdicts were, the judge's win rate lies between {low} and {high}."
    )
    if facts.lean:
        lean = PAIR_LEANS[facts.lean].format(*facts.systems)
        text += f" The failures do not look random: they lean toward {lean}."
    return Notice("remark", text)


def answers_failed(facts: FailedPairs) -> Notice:
    """Gates allow for them at their worst."""
    text = f"Failed calls left {facts.failed:,} of {facts.pairs:,} answers without a score."
    if facts.lean:
        whose = dict(zip(("a_answers", "b_answers"), facts.systems, strict=True)).get(facts.lean)
        lean = f"the answers of {whose}" if whose else f"{facts.lean} answers"
        text += f" The failures do not look random: they lean toward {lean}."
    return Notice("remark", text)


def pairs_not_random() -> Notice:
    """The labelled pairs were said to be chosen in a way that gives no win rate."""
    text = "The labelled pairs were not drawn at random, so they give no win rate. {} draws some."
    return Notice("labels", fill(text, Mention("label")))


def is_extrapolated(facts: Extrapolation) -> Notice:
    """The judge then cannot decide."""
    lacking = f"The two systems hardly overlap in style ({listing(facts.features)})"
    if facts.ahead is not None:
        more = FEATURES[facts.features[0]].more
        lacking = f"In {facts.pairs_ahead:,} of {facts.pairs:,} pairs {facts.ahead} {more}"
    return remark("{}, so the rate {} is an extrapolation.", lacking, STEPS[facts.step].where)
