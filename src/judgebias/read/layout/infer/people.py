"""The question of which columns hold people's labels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from judgebias.model.phrases import listing
from judgebias.model.reading import ReadSettings, typable
from judgebias.model.unsure import NONE, Choice, Picking
from judgebias.read.doubts import naming
from judgebias.read.layout.arrange import levels_of, sides_in
from judgebias.read.layout.infer import signs
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.infer.scores import counts_rows, is_grades
from judgebias.read.layout.infer.verdicts import read_calls
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import METRIC, RATERS, crossed, words
from judgebias.read.quoting import quoted

QUESTION = "Which column holds people's labels?"
_MOST_PRINTED = 6
_MOST_COLUMNS = 400


def possible(proposal: Proposal, unused: Sequence[str]) -> list[SampledColumn]:
    """By their values, whatever their names, unless those say that they are something else."""
    judged, unused = proposal.options.column_per[1:], unused[:_MOST_COLUMNS]
    # `tone` beside `judge_tone` is on the list, even if people gave every row one grade.
    twins = {n for n in unused if any(set() < {*words(n)} < {*words(one)} for one in judged)}
    names = [name for name in unused if name in twins or not signs.grades_nothing(name)]
    names = [name for name in names if signs.is_peoples(name) or not _is_a_models(name)]
    # People may have labelled only some rows, far down.
    fields = [proposal.sample.filled(name) for name in names]
    of_raters = [f for f in fields if f.holds_several_numbers and not proposal.has_two_sides]
    # An object with a key for each of the judge's metrics holds no raters.
    metrics = [name.rpartition(".")[2] for name in judged]
    of_raters = [f for f in of_raters if not any(f"{f.name}.{m}" in unused for m in metrics)]
    whole = tuple(f"{field.name}." for field in of_raters)
    single = [f for f in fields if len(f.distinct) > 1 or f.name in twins]
    single = [f for f in single if _may_label(f, proposal) and not f.name.startswith(whole)]
    return [*of_raters, *single]


def likely(
    proposal: Proposal, unused: Sequence[str], results: Sequence[SampledColumn]
) -> list[SampledColumn]:
    """Those that few rows have, as with a spot check, or that have just the judge's grades."""
    grades = results[0].distinct if len(results) == 1 else None
    names = [
        field.name
        for field in map(proposal.sample.__getitem__, unused[:_MOST_COLUMNS])
        if not (field.is_nested or signs.grades_nothing(field.name))
        if field.is_mostly_empty or (field.distinct == grades and not METRIC.search(field.name))
    ]
    return possible(proposal, names)


def _is_a_models(name: str) -> bool:
    """A grader or a rater may be a person."""
    return bool({*words(name)} & {"judge", "llm", "gpt"} or signs.MODEL.search(name))


def _may_label(field: SampledColumn, proposal: Proposal) -> bool:
    is_named = field.is_names and field.own_words & (signs.LABEL | signs.VERDICT)
    return bool(
        is_named or read_calls(field, proposal) or (is_grades(field) and not counts_rows(field))
    )


def choices(fields: Sequence[SampledColumn], options: ReadSettings, together: bool) -> list[Choice]:
    """With `together`, the first takes all of the columns, if they can be."""
    levels, names = _levels(options), [field.name for field in fields]
    found: list[Choice] = []
    if together and 1 < len(names) <= len(RATERS) * max(len(levels), 1):
        found += [one for one in [_answer(levels, names)] if isinstance(one, Choice)]
    for field in fields:
        answer = _answer(levels, [field.name])
        each = [answer] if isinstance(answer, Choice) else [answer.answer([one]) for one in levels]
        found += [one._replace(example=field.example) for one in each if isinstance(one, Choice)]
    return found[:_MOST_PRINTED]


def leave_open_what(fields: Sequence[SampledColumn], options: ReadSettings) -> bool:
    """Whether the first one's name does not say which of several metrics or systems it is on."""
    return isinstance(_answer(_levels(options), [fields[0].name]), Picking)


def picking(fields: Sequence[SampledColumn], options: ReadSettings, none: Choice = NONE) -> Picking:
    examples = {field.name: field.example for field in fields}
    return Picking(QUESTION, examples, partial(_answer, _levels(options)), none=none)


def _levels(options: ReadSettings) -> list[str]:
    """The metrics or systems that each need labels of their own; none if one column serves all."""
    names = [*options.column_per[1:]]
    if len(names) < 2:
        return []
    role, grid = options.column_per[0], crossed(names)
    if role in ("judge", "repeat"):
        return [*dict.fromkeys(metric for _, metric in grid.values())]
    return names if grid else levels_of(names, role)


def _answer(levels: Sequence[str], picked: Sequence[str]) -> Choice | Picking:
    """A column goes with the one metric or system whose own words its name has."""
    if len(picked) == 2 and (sides := sides_in([*picked], ("a", "b"))) and not levels:
        roles = {f"human_{side}": name for name, (side, _) in sides.items()}
        return naming(f"{listing(map(quoted, picked))} are people's scores of a and b", **roles)
    if not levels:
        return _labelling({"": picked})
    shared = set.intersection(*({*words(level)} for level in levels))
    found: dict[str, list[str]] = {}
    for name in picked:
        fitting = [level for level in levels if {*words(level)} - shared <= {*words(name)}]
        # Of `tone` and `tone_formal`, the longer is meant if both fit.
        fitting = [one for one in fitting if not any({*words(one)} < {*words(o)} for o in fitting)]
        if len(fitting) == 1:
            found.setdefault(fitting[0], []).append(name)
    if sum(map(len, found.values())) == len(picked):
        return _labelling(found)
    question = f"What did people judge in {listing(map(quoted, picked))}?"
    return Picking(question, dict.fromkeys(levels, ""), partial(_on_levels, picked))


def _on_levels(names: Sequence[str], levels: Sequence[str]) -> Choice:
    """As many columns as levels go together in turn. Otherwise each column is on each level."""
    if len(names) == len(levels):
        return _labelling({level: [name] for level, name in zip(levels, names, strict=True)})
    return _labelling(dict.fromkeys(levels, names))


def _labelling(by_level: Mapping[str, Sequence[str]]) -> Choice:
    roles: dict[str, str] = {}
    clauses = []
    for level, names in by_level.items():
        each = zip(RATERS if names[1:] else ["human"], names, strict=False)
        roles |= {typable(f"{role}.{level}".rstrip(".")): name for role, name in each}
        what = "are single raters' labels" if names[1:] else "is people's label"
        clauses.append(f"{listing(map(quoted, names))} {what}{f' on {level}' if level else ''}")
    return naming(", and ".join(clauses[:3]) + (", and so on" if clauses[3:] else ""), **roles)
