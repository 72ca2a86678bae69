"""The one thing to do after a comparison, as the last sentence of its headline."""

from __future__ import annotations

from judgebias.commands.compare.result import Cause, Comparison, Grounds, Ruling
from judgebias.commands.compare.words.advice import JUDGE_ALL, more_pairs, votes_to_add
from judgebias.model.notices import doubts_among
from judgebias.model.phrases import as_name
from judgebias.model.results import Exit
from judgebias.model.text import Mention, Option, fill
from judgebias.report.gates import direction_step

_AGAIN = "run the failed calls again"
_LABEL = Mention("label")
_MENDS: dict[Cause | None, str] = {
    "one_order": fill("judge every pair in both orders with {}", Mention("run")),
    "separate_judges": "have one judge score both systems' answers",
    "second_order_chosen": JUDGE_ALL,
    "pairs_chosen": JUDGE_ALL,
    "unanswered": "score both systems on every item",
    "unshared": fill(
        "add {} if they answered different items on purpose", Option("unpaired", True)
    ),
    "uneven_items": "give every item the same number of pairs",
    "labels_chosen": fill("label a fresh random sample with {}", _LABEL),
    "no_lengths": "add the answers, or their lengths, to the table",
    "few_pairs": "judge the answers to more questions",
    "few_items": "judge the answers to more questions",
    "failures": _AGAIN,
    "unscored": "judge whatever failed or is missing",
}


def next_step(record: Comparison) -> str:
    """Follows "Next, "."""
    if _is_held_up(record):
        return "clear up the doubt that this report names"
    if record.gate is None and record.decision != "inconclusive" and direction_step(record):
        return direction_step(record)
    if len(record.metrics) < 2:
        assert record.grounds and record.ruling
        return _step(record.grounds, record.ruling)
    parts = [one for one in record.metrics if one.gate is not None] or record.metrics
    alike = [one for one in parts if one.decision == record.decision]
    # Where all are better, the step is that of the one with the least behind it.
    first = min(alike, key=lambda one: bool(one.ruling and one.ruling.by_people))
    if record.decision == "worse":
        return (
            f"find out what went wrong on {first.metric} before you ship {as_name(record.system)}"
        )
    return ("" if record.decision == "better" else f"for {first.metric}, ") + next_step(first)


def _is_held_up(record: Comparison) -> bool:
    """Whether something other than its figures stands between the result and acting on it."""
    decided = record.decision != "inconclusive"
    if (gate := record.gate) is not None:
        asks = gate.exit == Exit.BAD_INPUT and bool(gate.stopped_by)
        return asks or (decided and gate.exit == Exit.INCONCLUSIVE)
    # Without a bar, the winner is the same whichever system was taken as the baseline.
    return decided and any(
        all(option.keyword != "baseline" for choice in one.choices for option in choice.options)
        for one in doubts_among([*record.warnings, *record.notices])
    )


def _step(grounds: Grounds, ruling: Ruling) -> str:
    if ruling.basis == "nothing":
        return _AGAIN
    if ruling.basis == "absent_step":
        return fill("leave out {}", Option("on"))
    if mend := next((_MENDS[one.cause] for one in ruling.doubts if one.cause in _MENDS), None):
        return mend
    if ruling.decision == "inconclusive":
        is_tie = ruling.side == "inconclusive" and (ruling.by_people or not ruling.doubts)
        first = "if you need a winner, " if is_tie and not grounds.gated else ""
        if grounds.gated and (grounds.scoring or grounds).allowance.missing:
            first = f"{_MENDS['unscored']}, and then "  # The sizes assume that none is missing.
        return first + _more_data(grounds, ruling)
    new, old = as_name(grounds.system), as_name(grounds.baseline)
    act = f"ship {new}" if ruling.decision == "better" else f"go with {old}"
    if ruling.by_people:
        return act
    return fill("{} on the judge's word, or first check with people ({})", act, _label(grounds))


def _label(grounds: Grounds) -> Mention:
    return _LABEL.given(system=grounds.system, baseline=grounds.baseline)


def _more_data(grounds: Grounds, ruling: Ruling) -> str:
    labels, pairs = ruling.labels, ruling.pairs
    unlabelled = any(one.cause == "no_labels" for one in ruling.doubts)
    if pairs and not labels and not unlabelled:
        return f"judge about {more_pairs(pairs, grounds, ruling)}"
    if labels and labels.total > grounds.pairs:
        new = labels.total - grounds.pairs
        return f"add about {new:,} new {'items' if grounds.scoring else 'pairs'} and label them all"
    what = "random " + ("answers of both systems" if grounds.scoring else "pairs")
    if labels:
        size = labels.more if ruling.in_scores else votes_to_add(labels, grounds)
        more = "more " if labels.more < labels.total else ""
        rows = "answers of each system" if ruling.in_scores else "pairs"
        what = f"about {size:,} {more}random {rows}"
    start = " as a start," if labels and labels.more == labels.total else ""
    step = fill("have people label {}{} with {}", what, start, _label(grounds))
    if unlabelled and ruling.side == "better" and len(ruling.doubts) == 1:
        step += fill(", or take the judge's word with {}", Option("trust_judge", True))
    return step
