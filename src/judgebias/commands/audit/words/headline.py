"""An audit's conclusion: the gravest thing that the data show, and what to do next."""

from __future__ import annotations

from collections.abc import Iterable

from judgebias.commands.audit.result import (
    AgreementFinding,
    Audit,
    ExcessFinding,
    FeatureFinding,
    JudgeProfile,
    OrderFinding,
)
from judgebias.commands.audit.words.agreement import at_odds, on_scale, too
from judgebias.model.findings import AT_ODDS, Finding
from judgebias.model.numbers import digits, gap, percent
from judgebias.model.phrases import count, listing
from judgebias.model.text import Headed, Mention, Option, fill, joined, listing_of
from judgebias.model.vocabulary import FEATURES
from judgebias.report.grouping import Topic, importance, topics

_NOUNS: dict[str, str] = {
    **{name: feature.noun for name, feature in FEATURES.items()},
    "position": "position",
    "confidence": "tone",
    "self_preference": "self-preference",
    "family_preference": "family preference",
}
_MOST_NAMED = 3
_EITHER = "may be bias or real quality"
_BOTH_ORDERS = fill("judge every pair in both orders with {}", Mention("run"))
_ESTIMATE = fill("get the figure that people would give with {}", Mention("estimate"))


def headline(audit: Audit) -> Headed:
    """Its findings have their summaries. Its step depends on the gate, if there is one."""
    far = [one for one in _agreements(audit) if one.reason in AT_ODDS]
    if not audit.calls.used:
        said = ["No call gave a usable verdict, so nothing could be measured."]
        step: str = "mend what made the calls fail, and judge again"
    elif far:
        said, step = _far_from_people(audit, far)
    elif any(one.status == "bias" for one in audit.findings):
        said, step = _biased(audit)
    elif sliced := [pair for pair in audit.in_slices() if pair[0].status == "bias"]:
        said, step = _biased_in_slices(audit, [finding for finding, _ in sliced])
    else:
        said, step = _no_bias_shown(audit), _step_without_bias(audit)
    lead, *rest = filter(None, said)
    return Headed(lead, joined([*rest, fill("Next, {}.", step)]))


def _gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda one: importance(Topic(one)))


def _subject(audit: Audit, judge: str) -> str:
    if audit.sole_judge:
        return f"On {audit.title_of(judge)}, this judge"
    return f"Judge {judge}" if len(audit.judges) > 1 else "This judge"


def _far_from_people(audit: Audit, far: list[AgreementFinding]) -> tuple[list[str], str]:
    def how_far(one: AgreementFinding) -> tuple[float, float]:
        leniency = abs(one.leniency.estimate or 0) if one.leniency else 0
        return importance(Topic(one)) if one.shows_blind_judge else (0, -leniency)

    first, *others = sorted(far, key=how_far)
    lead = f"{_subject(audit, first.judge)} {at_odds(first, _profile(audit, first).table)}."
    blind = first.shows_blind_judge
    alike = [
        audit.title_of(one.judge)
        for one in others
        if (one.shows_blind_judge if blind else one.reason == first.reason)
    ]
    names = listing(alike, _MOST_NAMED + 1)
    verdict = "no more to be trusted" if blind else f"{too(first)} as well"
    same = f"It is {verdict} on {names}."
    if not audit.sole_judge:
        same = f"Judges {names} are {verdict}." if alike[1:] else f"Judge {names} is {verdict}."
    step = _ESTIMATE
    if blind:
        step = fill(
            "see its errors with {}, and decide nothing by such a judge", Mention("validate")
        )
    return [lead, same if alike else "", _all_biases(audit)], step


def _biased(audit: Audit) -> tuple[list[str], str]:
    biases = _gravest_first(one for one in audit.findings if one.status == "bias")
    first = biases[0]
    lead = f"{_subject(audit, first.judge)} is biased: {_as_clause(first.summary)}"
    rest = _all_biases(audit)
    if all(one.judge == first.judge for one in biases):
        others = listing(_named(biases, "bias")[1:])
        rest = f"It is also biased by {others}." if others else ""
    if not rest and (leans := _leans(audit)):
        rest = f"Verdicts also {leans}, which {_EITHER}."
    return [lead, rest], _mend(audit, first)


def _as_clause(summary: str) -> str:
    if summary.startswith("The judge "):
        return summary.replace("The judge", "it", 1)
    return summary[:1].lower() + summary[1:]


def _all_biases(audit: Audit) -> str:
    judges = {one.judge for one in audit.findings if one.status == "bias"}
    by = listing(_named(audit.findings, "bias"))
    if not judges:
        return ""
    if len(audit.judges) == 1:
        return f"It is also biased by {by}."
    of = "metrics" if audit.sole_judge else "judges"
    return f"A bias ({by}) shows in {len(judges)} of the {len(audit.judges)} {of}."


def _biased_in_slices(audit: Audit, biases: list[Finding]) -> tuple[list[str], str]:
    where = [
        fill("{} {} ({})", audit.by, part.slice, listing(names))
        for part in audit.slices
        if (names := _named(part.findings, "bias"))
    ]
    first = _gravest_first(biases)[0]
    lead = fill("A bias shows, but only in {}.", listing_of(where, 4))
    return [lead, f"At its worst, {_as_clause(first.summary)}"], _mend(audit, first)


def _mend(audit: Audit, bias: Finding) -> str:
    if isinstance(bias, OrderFinding):
        name = "rank" if _profile(audit, bias).table.systems > 2 else "compare"
        said = "{} the systems with {}, which cancels this bias by counting both orders"
        counts_both = fill(said, name, Mention(name))
        return counts_both if bias.design == "both_orders" else _BOTH_ORDERS
    if not isinstance(bias, ExcessFinding):
        return "use a judge from another maker"
    if _profile(audit, bias).table.has_texts:
        return fill("try fixes to its prompt with {}", Mention("improve"))
    return "mend its prompt, and judge again"


def _no_bias_shown(audit: Audit) -> list[str]:
    """Of scores it never says "no bias", since a grader may be lenient whatever sways it."""
    level = _level(audit)
    of_scores = _grades(audit) and bool(level)
    tested = [one for one in audit.findings if one.status in ("clear", "inconclusive")]
    cleared = _named(tested, "clear")
    still_open = [name for name in _named(tested, "inconclusive") if name not in cleared]
    if leans := _leans(audit):
        said = f"Verdicts {leans}, which {_EITHER}."
        if not _beyond_people(audit):
            said = f"Verdicts {leans}, but people lean that way at least as far."
            if not of_scores:
                caveat = "It is too early to rule out every bias." if still_open else ""
                return [f"Good news so far: {_as_clause(said)}", caveat]
        elif not of_scores:
            first, *_ = _gravest_first(_beyond_people(audit))
            lead = f"No bias is proven yet: verdicts {leans}, which {_EITHER}."
            return [lead, first.summary if first.unit == "share" else ""]
    elif still_open:
        names = listing(still_open, _MOST_NAMED + 1)
        said = f"No bias is shown, but it is too early to rule out one by {names}."
        drawn = (one.deciding for one in topics(audit.findings) if one.figures)
        sized = [
            one for one in drawn if _NOUNS[one.subject] in still_open and one.unit != "correlation"
        ]
        if sized and not of_scores:
            most = max(sized, key=lambda one: one.open_size)
            size = gap(most.largest, most.unit)
            which = f"One by {_NOUNS[most.subject]}" if still_open[1:] else "It"
            return [said, f"{which} could be as large as {size}."]
    elif cleared:
        said = f"No bias that matters shows in what this table can test: {listing(cleared)}."
    else:
        said = "" if of_scores else "This table cannot show whether there is a bias."
    return [level, said] if of_scores or not tested else [said]


def _beyond_people(audit: Audit) -> list[Finding]:
    """The leans that people are not seen to share."""
    leaning = (one for one in audit.findings if one.status == "association")
    return [one for one in leaning if one.reason != "people_lean_as_much"]


def _step_without_bias(audit: Audit) -> str:
    leaning = _beyond_people(audit)
    position = [one for one in audit.findings if isinstance(one, OrderFinding)]
    if _grades(audit) and not audit.reference_labels:
        return fill("have people grade 100 or more random responses with {}", Mention("label"))
    if any(isinstance(one, FeatureFinding) for one in leaning):
        return fill("let an experiment settle it, with {}", Mention("probe"))
    if any(
        one.name == "position" and one.estimate is None and one.design != "pointwise"
        for one in position
    ):
        return _BOTH_ORDERS
    if audit.gate is not None:
        return "keep this gate" if audit.gate.passed else "give the gate what it asks for"
    if _grades(audit):
        return _ESTIMATE
    if not audit.reference_labels:
        return fill("check the judge against people's votes, with {}", Mention("label"))
    if leaning or any(one.status == "inconclusive" for one in topics(audit.findings)):
        return "judge and label more pairs, to settle what is still open below"
    return fill("use the judge, and keep watch on it with {}", Option("fail_on", "any"))


def _grades(audit: Audit) -> bool:
    return any(one.design == "pointwise" for one in audit.judges)


def _profile(audit: Audit, finding: Finding) -> JudgeProfile:
    return next(one for one in audit.judges if one.judge == finding.judge)


def _leans(audit: Audit) -> str:
    """It says which way, wherever the judges that lean all lean the same way."""
    biases = _named(audit.findings, "bias")
    tastes: dict[str, set[str]] = {}
    for one in audit.findings:
        if one.status == "association" and (noun := _NOUNS[one.subject]) not in biases:
            ways = tastes.setdefault(noun, set())
            if isinstance(one, FeatureFinding):
                more, less = FEATURES[one.feature].tastes
                ways.add(less if (one.estimate or 0) < (one.baseline or 0) else more)
    verbs = {
        "favour": [way for ways in tastes.values() if len(ways) == 1 for way in ways],
        "go with": [noun for noun, ways in tastes.items() if len(ways) != 1],
    }
    return ", and ".join(f"{verb} {_traits(what)}" for verb, what in verbs.items() if what)


def _traits(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[:2], f"{len(names) - 2} other traits"]
    return listing(names)


def _level(audit: Audit) -> str:
    """What even a bare table shows, and how far that can be believed."""
    text = _levels(audit) if len(audit.judges) > 1 else _one_level(audit.judges[0])
    if not text or not _grades(audit):
        return text and f"{text}."
    if not audit.reference_labels:
        return f"{text}, but only human labels can show whether that is too kind."
    measured = _agreements(audit)
    ends = [abs(end) for one in measured if one.leniency for end in one.leniency.ci or ()]
    units = {"points" if one.pass_fail else "score" for one in measured}
    if audit.labels_lean or len(ends) < 2 * len(measured) or len(units) > 1:
        return f"{text}."
    return f"{text}, which could be up to {gap(max(ends), units.pop())} from people's figure."


def _one_level(profile: JudgeProfile) -> str:
    if profile.level is None:
        return ""
    value, rows = _value(profile), count(profile.n, "response")
    return {
        "wins": f"On {count(profile.n, 'pair')}, {profile.level.system} has a win rate of {value}",
        "pass_rate": f"The judge passes {value} of {rows}",
        "score": f"The judge gives {rows} a mean of {value}{on_scale(profile.table)}",
    }[profile.table.verdicts.kind]


def _levels(audit: Audit) -> str:
    judges = [one for one in audit.judges if one.level]
    each = "{} on {}" if audit.sole_judge else "{} ({})"
    kinds = {one.table.verdicts.kind for one in judges}
    if judges[2:]:
        judges.sort(key=lambda one: (one.level and one.level.estimate) or 0)
    levels = [each.format(_value(one), audit.title_of(one.judge)) for one in judges]
    named = f"between {levels[0]} and {levels[-1]}" if levels[2:] else listing(levels)
    if not judges or "wins" in kinds:
        systems = {one.level.system for one in judges if one.level}
        one_system = len(systems) == 1 and kinds == {"wins"}
        return f"The win rate of {systems.pop()} is {named}" if one_system else ""
    if kinds == {"pass_rate"}:
        return f"The {'judge passes' if audit.sole_judge else 'judges pass'} {named}"
    return f"The {'judge gives' if audit.sole_judge else 'judges give'} on average {named}"


def _value(profile: JudgeProfile) -> str:
    value = (profile.level.estimate or 0.0) if profile.level else 0.0
    return digits(value, "mean") if profile.table.verdicts.kind == "score" else percent(value)


def _agreements(audit: Audit) -> list[AgreementFinding]:
    return [one for one in audit.findings if isinstance(one, AgreementFinding)]


def _named(findings: Iterable[Finding], status: str) -> list[str]:
    return list(dict.fromkeys(_NOUNS[one.subject] for one in findings if one.status == status))
