"""An audit's conclusion: what the data show, and then what is still in doubt."""

from __future__ import annotations

from collections.abc import Iterable

from judgebias.commands.audit.result import AgreementFinding, Audit, FeatureFinding, JudgeProfile
from judgebias.commands.audit.words.agreement import at_odds, on_scale
from judgebias.model.findings import AT_ODDS, Finding, FindingReason
from judgebias.model.numbers import gap, percent
from judgebias.model.phrases import count, listing
from judgebias.model.text import Headed, fill, joined, listing_of
from judgebias.model.vocabulary import FEATURES

_NOUNS: dict[str, str] = {
    **{name: feature.noun for name, feature in FEATURES.items()},
    "position": "position",
    "confidence": "tone",
    "self_preference": "self-preference",
    "family_preference": "family preference",
}
_AT_ODDS: dict[FindingReason | None, tuple[str, str]] = {
    "worse_than_chance": ("agree", "with people less often than chance would"),
    "no_better_than_chance": ("agree", "with people little or no more than chance would"),
    "lenient": ("grade", "more leniently than people"),
    "harsh": ("grade", "more harshly than people"),
}
_ENOUGH_PAIRS = 400
_MOST_NAMED = 3


def headline(audit: Audit) -> Headed:
    if not audit.calls.used:
        return Headed("No call gave a usable verdict, so nothing could be measured.")
    far, biased = _far_from_people(audit), _biased(audit)
    sentences = [*far, *biased]
    if leans := _leans(audit):
        also = " also" if biased else ""
        sentences.append(
            f"Verdicts{also} {leans}: that could be bias, or a mark of better answers."
        )
    graders = [one for one in audit.judges if one.design == "pointwise"]
    if not far and not biased and graders:
        sentences.insert(0, _level(audit))
    if not far and not biased and not leans:
        sentences += _nothing_shown(audit, bool(graders))
    if graders and not audit.reference_labels and not biased:
        sentences.append("Only human labels can show leniency, which is the largest bias of all.")
    lead, *rest = filter(None, sentences)
    return Headed(lead, joined(rest))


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
    return ", and ".join(f"{verb} {listing(what)}" for verb, what in verbs.items() if what)


def _far_from_people(audit: Audit) -> list[str]:
    tables = {profile.judge: profile.table for profile in audit.judges}
    far = [one for one in _agreements(audit) if one.reason in AT_ODDS]
    if len(far) == 1:
        return [_of(audit, [far[0].judge], at_odds(far[0], tables[far[0].judge]))]
    sentences = []
    for reason, (verb, how) in _AT_ODDS.items():
        group = sorted((one for one in far if one.reason == reason), key=lambda f: f.estimate or 0)
        if not group:
            continue
        if reason == "worse_than_chance" and not group[0].of_responses:
            how = how.replace("chance", "a coin")
        if len(group) == 1 or audit.sole_judge:
            verb += "s"
        sentences.append(_of(audit, [one.judge for one in group], f"{verb} {how}"))
    return sentences


def _of(audit: Audit, judges: Iterable[str], what: str) -> str:
    """A sentence that says `what` of these judges."""
    names = listing(map(audit.title_of, judges), _MOST_NAMED)
    if audit.sole_judge:
        return f"On {names}, this judge {what}."
    return f"{names if len(audit.judges) > 1 else 'This judge'} {what}."


def _biased(audit: Audit) -> list[str]:
    judges = dict.fromkeys(one.judge for one in audit.findings if one.status == "bias")
    by = listing(_named(audit.findings, "bias"))
    if len(judges) == 1 or (judges and audit.sole_judge):
        return [_of(audit, judges, f"is biased by {by}")]
    if judges:
        return [f"{len(judges)} of {len(audit.judges)} judges are biased, by {by}."]
    where = [
        fill("{} {} ({})", audit.by, part.slice, listing(names))
        for part in audit.slices
        if (names := _named(part.findings, "bias"))
    ]
    return [fill("A bias shows only in {}.", listing_of(where, 4))] if where else []


def _nothing_shown(audit: Audit, of_scores: bool) -> list[str]:
    """Of scores it never says "no bias", since a grader may be lenient whatever sways it."""
    tested = [one for one in audit.findings if one.status in ("clear", "inconclusive")]
    if not tested:
        return [] if of_scores else [_level(audit), "This table cannot show any bias."]
    cleared = _named(tested, "clear")
    if still_open := [name for name in _named(tested, "inconclusive") if name not in cleared]:
        data = "this little data" if max(one.n for one in tested) < _ENOUGH_PAIRS else "the data"
        nothing = "Nothing is shown to sway it" if of_scores else "No bias is shown"
        return [f"{nothing}, but {data} cannot rule out {listing(still_open)}."]
    nothing = "Nothing sways it, of" if of_scores else "No bias in"
    return [f"{nothing} what this table can show: {listing(cleared)}."]


def _level(audit: Audit) -> str:
    """What even a bare table shows."""
    if len(audit.judges) > 1:
        return _levels(audit)
    profile, agreement = audit.judges[0], _agreements(audit)[0]
    if profile.level is None:
        return ""
    value, rows = _value(profile), count(profile.n, "response")
    text = {
        "wins": f"On {count(profile.n, 'pair')}, {profile.level.system} has a win rate of {value}.",
        "pass_rate": f"The judge passes {value} of {rows}.",
        "score": f"The judge gives {rows} a mean of {value}{on_scale(profile.table)}.",
    }[profile.table.verdicts.kind]
    if agreement.leniency and agreement.leniency.ci and not audit.labels_lean:
        most = gap(
            max(map(abs, agreement.leniency.ci)), "points" if agreement.pass_fail else "score"
        )
        text += f" That is within {most} of people's figure."
    return text


def _levels(audit: Audit) -> str:
    judges = [one for one in audit.judges if one.level]
    each = "{} on {}" if audit.sole_judge else "{} ({})"
    levels = [each.format(_value(one), audit.title_of(one.judge)) for one in judges]
    named = listing(levels, _MOST_NAMED + 1)
    kinds = {one.table.verdicts.kind for one in judges}
    if not judges or "wins" in kinds:
        systems = {one.level.system for one in judges if one.level}
        one_system = len(systems) == 1 and kinds == {"wins"}
        return f"The win rate of {systems.pop()} is {named}." if one_system else ""
    if kinds == {"pass_rate"}:
        return f"The {'judge passes' if audit.sole_judge else 'judges pass'} {named}."
    return f"The {'judge gives' if audit.sole_judge else 'judges give'} on average {named}."


def _value(profile: JudgeProfile) -> str:
    value = (profile.level.estimate or 0.0) if profile.level else 0.0
    return f"{value:.2f}" if profile.table.verdicts.kind == "score" else percent(value)


def _agreements(audit: Audit) -> list[AgreementFinding]:
    return [one for one in audit.findings if isinstance(one, AgreementFinding)]


def _named(findings: Iterable[Finding], status: str) -> list[str]:
    return list(dict.fromkeys(_NOUNS[one.subject] for one in findings if one.status == status))
