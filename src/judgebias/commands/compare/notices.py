"""The warnings and refusals of `compare`."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import permutations
from typing import Literal

from judgebias.commands.compare.result import Extrapolation, FailedPairs
from judgebias.evidence.notices import PAIR_LEANS
from judgebias.model.doubts import DoubtName
from judgebias.model.notices import Notice, Remark
from judgebias.model.options import Choice
from judgebias.model.phrases import count, listing, percent
from judgebias.model.sentences import choices, sentence
from judgebias.model.steps import STEPS
from judgebias.model.text import Blank, Mention, Option, fill, joined
from judgebias.model.vocabulary import FEATURES

_MOST_LISTED = 20
_ONE_NAME = fill("If this is one judge under several names, give it one name in `judge`.")


class NoMatchup(Notice):
    """The table and the options do not give two systems that meet."""

    why: Literal[
        "too_few", "too_many", "unknown", "same", "not_rivals", "rivals", "no_item", "anonymous"
    ]
    sources: tuple[str, ...]
    named: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()
    role: Literal["system", "baseline"] = "system"


class GuessedBaseline(Notice):
    by: Literal["names", "version", "column", "number", "alphabet"]
    system: str
    baseline: str

    def doubt(self) -> DoubtName | None:
        return None if self.by in ("names", "version") else "guess"


class SeparateJudges(Remark):
    """The two systems' scores share no judge. With several judges to a system, it is a refusal.
    Otherwise the judge cannot decide."""

    by_system: Mapping[str, tuple[str, ...]]
    sources: tuple[str, ...]


class OffPanel(Notice):
    why: Literal["one_order", "chosen_pairs", "failed"]
    judges: tuple[str, ...]

    def doubt(self) -> DoubtName | None:
        """A judge that never answered might have turned the panel. The others could not vote."""
        return "failures" if self.why == "failed" else None


class Caution(Remark):
    """Each is about the judge, who either does not decide or is held to the doubts of a
    decision."""

    code: Literal[
        "all_related",
        "nothing_compared",
        "judge_refuted",
        "slices_refuted",
        "failures_matter",
        "unrelated_scores",
        "means_disagree",
    ]


class OneSystemLabelled(Remark):
    """These labels can stop a pass, and never give one."""

    labelled: str
    other: str


class NoSuchDrop(Notice):
    why: Literal["pairs", "whole_scale", "two_scales"]
    width: float = 1.0


class Lopsided(Remark):
    """A gate must also pass with each item counted as a single pair."""

    items: int


class Unanswered(Remark):
    """Answers whose rival has no score. Gates allow for the missing ones at their worst."""

    system: str
    judge: str
    answers: int
    scores_there: str | None
    """High or low, where they are no random part."""


class UnevenItems(Remark):
    """The win rate with every item counted once, where that is another rate. The judge's decision
    must hold for both."""

    system: str
    rate: float
    ci: tuple[float, float]


class PairsNotRandom(Notice):
    """The labelled pairs were said to be chosen in a way that gives no win rate."""

    def doubt(self) -> DoubtName:
        return "labels"


class RelatedJudge(Remark):
    """A win rate without labels is the judge's opinion, less only the favour for its own model or
    the one that was given."""

    system: str
    tie: Literal["family", "assumed"]


@sentence.register
def _(notice: NoMatchup) -> str:
    source = ", ".join(notice.sources) or "The table"
    one, other, *_ = (*map(repr, notice.named), "", "")
    size, listed = len(notice.candidates), listing(notice.candidates, _MOST_LISTED)
    role = Option(notice.role)
    match notice.why:
        case "too_few":
            return fill(
                "{} holds {}, and a comparison needs two. Name the systems in `system_a` and "
                "`system_b` (beside scores, `system`). Files of scores count as one system each "
                "only if they score different responses to the same items. {} needs no second "
                "system.",
                source,
                f"only one system, {listed!r}" if size else "no system",
                Mention("audit"),
            )
        case "too_many":
            return fill(
                "{} holds {:,} systems: {}. Name two with {} and {}, or rank them all with {}.",
                *(source, size, listed),
                *(Option("system", Blank("NEW")), Option("baseline", Blank("OLD"))),
                Mention("rank"),
            )
        case "unknown":
            return fill(
                "{}: {} has no system named {}. Its systems: {}.", role, source, one, listed
            )
        case "same":
            both = joined([Option("system"), Option("baseline")], " and ")
            return fill("{} are both {}. Name two systems.", both, one)
        case "not_rivals":
            return fill(
                "{}: {} never meets {}. It meets {}. {} compares systems through the rivals that "
                "they share.",
                *(source, one, other, listed, Mention("rank")),
            )
        case "rivals" if size:
            met = f"{source}: {one} meets {size:,} systems: {listed}."
            return fill("{} Name one with {}.", met, role)
        case "rivals":
            return f"{source}: {one} meets no other system on any item."
        case "no_item":
            return fill(
                "{}: {} and {} never meet on one item, so there is nothing to compare. Answers to "
                "the same question need the same `item`.",
                *(source, one, other),
            )
        case "anonymous":
            return fill(
                "{}: the same two answers stand in column a in one row and in column b in "
                "another, and nothing says who wrote which. Add `system_a` and `system_b`.",
                source,
            )


@sentence.register
def _(notice: GuessedBaseline) -> str:
    why = {
        "names": "the names suggest it",
        "column": "it is in column a",
        "version": "its version is lower",
        "number": "its number is lower",
        "alphabet": "its name sorts first",
    }
    return fill(
        "{} was taken as the baseline, because {}. For the other way round, add {} and {}.",
        *(notice.baseline, why[notice.by]),
        *(Option("system", notice.baseline), Option("baseline", notice.system)),
    )


@choices.register
def _(notice: GuessedBaseline) -> list[Choice]:
    """With the two the wrong way round, any drop would pass as a gain."""
    return [
        Choice(f"{new!r} is new", (Option("system", new), Option("baseline", old)))
        for new, old in permutations((notice.system, notice.baseline))
    ]


@sentence.register
def _(notice: SeparateJudges) -> str:
    who = listing(f"{listing(them)} scored {system}" for system, them in notice.by_system.items())
    if sum(map(len, notice.by_system.values())) > 2:
        said = (
            f"{', '.join(notice.sources) or 'The table'}: no one judge scored both systems: {who}. "
            "A gap in scores may be a gap between the judges. Have one judge score both systems' "
            "answers, and compare those scores."
        )
    else:
        said = (
            f"No one judge scored both systems: {who}. The gap may be the judges' and not the "
            "systems', because one may simply be stricter."
        )
    return joined([said, _ONE_NAME])


@sentence.register
def _(notice: OffPanel) -> str:
    why = {
        "one_order": "for having judged in one fixed or unknown order",
        "chosen_pairs": "for having judged only some pairs, which seem chosen by the other "
        "judges' verdicts",
        "failed": "because every call failed",
    }
    said = f"Left off the panel {why[notice.why]}: {listing(notice.judges)}."
    return said + " Run those again, or remove their rows." * (notice.why == "failed")


@sentence.register
def _(notice: Caution) -> str:
    return {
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
    }[notice.code]


@sentence.register
def _(notice: OneSystemLabelled) -> str:
    return (
        f"Only {notice.labelled} has enough human labels. A judge errs differently on each system, "
        f"so they do not correct {notice.other}, and the difference is the judge's."
    )


@sentence.register
def _(notice: NoSuchDrop) -> str:
    why = {
        "pairs": fill(
            "is for scores, and this judge compared pairs. Set a win rate instead, such as {}.",
            Option("require", 0.45),
        ),
        "whole_scale": f"of {notice.width:g} or more spans the whole scale, and would let anything "
        "through. Give it in the scores' units, such as "
        + ("0.02 for 2 points of a rate." if notice.width == 1 else f"{notice.width / 40:.1g}."),
        "two_scales": fill(
            "is in the scale's units, but the judge and people use two scales. Bring them to one, "
            "such as pass and fail with {}.",
            Option("pass_at", Blank("X")),
        ),
    }
    return joined([Option("max_drop"), why[notice.why]])


@sentence.register
def _(notice: Lopsided) -> str:
    return (
        f"The result is lopsided and rests on only {count(notice.items, 'item')}. Rare questions "
        "that go the other way may be missing, so the intervals can be a little too narrow. More "
        "questions help; more pairs on these do not."
    )


@sentence.register
def _(notice: Unanswered) -> str:
    unlike = f" They are no random part: its scores there are {notice.scores_there}."
    return (
        f"Left out: {count(notice.answers, 'answer')} of {notice.system}, because {notice.judge} "
        f"scored none of its rival's there.{unlike if notice.scores_there else ''} If the rival "
        "failed there, give it the lowest score."
    )


@sentence.register
def _(notice: UnevenItems) -> str:
    return (
        "Items with many pairs go another way than items with few. Every pair counts once here; "
        f"were every item to count once, {notice.system} would win {percent(notice.rate)}."
    )


@sentence.register
def _(notice: FailedPairs) -> str:
    low, high = map(percent, notice.bounds)
    lean = notice.lean and PAIR_LEANS[notice.lean].format(*notice.systems)
    return (
        f"Failed calls left {notice.failed:,} of {notice.pairs:,} pairs without a verdict. "
        f"Whatever those verdicts were, the judge's win rate lies between {low} and {high}."
    ) + (f" The failures do not look random: they lean toward {lean}." if lean else "")


@sentence.register
def _(notice: PairsNotRandom) -> str:
    said = "The labelled pairs were not drawn at random, so they give no win rate. {} draws some."
    return fill(said, Mention("label"))


@sentence.register
def _(notice: Extrapolation) -> str:
    lacking = f"The two systems hardly overlap in style ({listing(notice.features)})"
    if notice.ahead is not None:
        more = FEATURES[notice.features[0]].more
        lacking = f"{notice.ahead} {more} in {notice.pairs_ahead:,} of {notice.pairs:,} pairs"
    return f"{lacking}, so the rate {STEPS[notice.step].where} is an extrapolation."


@sentence.register
def _(notice: RelatedJudge) -> str:
    if notice.tie == "assumed":
        return fill(
            "No system's name matches the judge's, so the favour was taken off {}. {} says which "
            "system is the judge's own.",
            *(notice.system, Option("own", {"JUDGE": "SYSTEM"})),
        )
    return fill(
        "{} is from the judge's maker, and judges tend to favour their own. {} with human labels "
        "measures by how much; give that as {} and {}.",
        notice.system,
        *(Mention("audit"), Option("own_offset"), Option("own_limit")),
    )
