"""Where rows share an item, the column in which they differ: a system, a metric or the like."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from judgebias.model.unsure import Choice
from judgebias.read import spellings
from judgebias.read.doubts import naming
from judgebias.read.layout.infer import signs
from judgebias.read.layout.infer.context import is_shared_by_rows, named_like
from judgebias.read.layout.infer.dependence import is_weight_or_session
from judgebias.read.layout.infer.proposal import Proposal
from judgebias.read.layout.infer.scores import is_grades
from judgebias.read.layout.infer.verdicts import read_calls
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import METRIC, words
from judgebias.read.quoting import quoted

_KEY = (
    *("item", "turn", "repeat", "judge", "metric"),
    *("system", "system_a", "system_b", "first", "swapped"),
)
_MEANINGS = {
    "system": "names the system that answered",
    "system_a": "names the system on side a",
    "judge": "names the judge",
    "metric": "names what was judged",
    "repeat": "counts repeats of one judgment",
    "turn": "only tells apart the judgments on one item",
}
_FILLERS = frozenset(("id", "name", "key", "index", "idx", "type", "prompt", "num", "number"))
_OF_A_TRANSLATION = frozenset({"lang", "language", "locale"})
_MOST_LEVELS = 50
_MOST_COLUMNS = 12
_FEWEST_ITEMS = 10


def what_tells_rows_apart(proposal: Proposal) -> Proposal:
    if not (proposal.has_item and proposal.has_outcome):
        return proposal
    for field in _of_few_values(proposal):
        role = _role_by_name(field, proposal)
        if role and (len(field.distinct) > 1 or not proposal.sample.is_whole):
            key = _key(proposal)
            before, after = proposal.sample.count_distinct(key, [*key, field.name])
            if after > 1.2 * before:
                clause = f"{quoted(field.name)} is the {role}"
                proposal = proposal.given(clause, column={role: field.name})
    # Of a table that its names explain, this is a doubt, and the answer is still given.
    if proposal.meaning and (one := unexplained(proposal)):
        question = f"Rows on one item differ in {quoted(one.name)}. What does it stand for?"
        choices = [way.as_choice(proposal, one.example) for way in roles_for(one, proposal)]
        raise proposal.asking(question, choices)
    return proposal


def unexplained(proposal: Proposal) -> SampledColumn | None:
    """A column without a role that, perhaps with one more, tells apart the rows on each item."""
    if not proposal.has_item or not (fields := _of_few_values(proposal)[:_MOST_COLUMNS]):
        return None
    rows = _rows(proposal)
    if len({*rows}) > 0.8 * len(rows):
        return None
    most_on_one = max(map(rows.count, {*rows[:50]}))
    fields = [f for f in fields if not is_weight_or_session(f)]
    fields = [
        f for f in fields if 1 < len(f.distinct) <= most_on_one and not _may_grade(f, proposal)
    ]
    for together in (*combinations(fields, 1), *combinations(fields, 2)):
        if len({*zip(rows, *(one.values for one in together), strict=True)}) > 0.95 * len(rows):
            return together[0]
    return None


def roles_for(field: SampledColumn, proposal: Proposal) -> list[Proposal]:
    """Each that is still open, the likeliest first."""
    likeliest = "metric" if any(map(METRIC.search, field.distinct)) else ""
    likeliest = "repeat" if field.numbers else likeliest
    roles = sorted(_MEANINGS, key=lambda role: role != likeliest)
    return [
        proposal.given(f"{quoted(field.name)} {_MEANINGS[role]}", column={role: field.name})
        for role in roles
        if _is_open(role, proposal)
    ]


def overlooked_items(proposal: Proposal) -> list[SampledColumn]:
    """In a table without an item: ids that rows share, or a column that has each pair once."""
    if proposal.has_item:
        return []
    if ids := [*filter(is_shared_by_rows, named_like(proposal)["item"])]:
        return ids
    fields = [
        f
        for f in proposal.free
        if f.is_prose and _FEWEST_ITEMS <= len(f.distinct) <= len(f.cells) / 2
    ]
    rows = _rows(proposal) if fields else []
    return [
        field
        for field in fields
        if 1 < len({*rows}) < len(rows) / 2 and not read_calls(field, proposal)
        if len({*zip(rows, field.values, strict=True)}) > 0.98 * len(rows)
    ]


def overlooked_systems(
    proposal: Proposal, unused: Sequence[str]
) -> list[tuple[SampledColumn, SampledColumn]]:
    """For sides without names: a's column and b's, or both ways if the names do not say which."""
    is_sided = proposal.has_two_sides or proposal.roles.keys() & {"verdict", "p_a", "score_a"}
    if not is_sided or "system_a" in proposal.roles or proposal.options.sides:
        return []
    fields = [f for f in map(proposal.sample.__getitem__, unused) if _may_be_sides(f, proposal)]
    for a, b in combinations(fields, 2):
        if any(one and one == other for one, other in zip(a.values, b.values, strict=True)):
            continue
        ways = [(a, b), (b, a)]
        marked = [w for w in ways for x, y in signs.SIDES if x in w[0].words and y in w[1].words]
        if a.distinct & b.distinct:
            return marked[:1] or ways
        # In a sorted table, the systems may change sides only after the sample's rows.
        if (
            marked
            and not proposal.sample.is_whole
            and proposal.sample.share_a_value(a.name, b.name)
        ):
            return marked[:1]
    return []


def _may_be_sides(field: SampledColumn, proposal: Proposal) -> bool:
    """Verdicts, ranks and flags that say who won also differ in every row."""
    is_few = field.is_names and len(field.distinct) <= min(_MOST_LEVELS, len(field.cells) / 2)
    if not is_few or field.is_mostly_empty or field.is_flag or _may_grade(field, proposal):
        return False
    if field.words & _OF_A_TRANSLATION:
        return False
    if field.numbers:
        return not {*field.numbers} <= {0, 1, 2}
    return not (is_grades(field) or field.distinct & {*spellings.RESULTS})


def may_name_judges(proposal: Proposal) -> SampledColumn | None:
    """A column called `model`, where no other names the judge."""
    name, options = proposal.roles.get("system", ""), proposal.options
    is_told = "system" in options.column or "judge" in (*options.column_per[:1], options.part_per)
    names_judges = "judge" in proposal.roles and proposal.roles["judge"] != proposal.roles.get(
        "score"
    )
    if is_told or names_judges or "model" not in words(name) or _is_pairwise(proposal):
        return None
    return proposal.sample[name] if len(proposal.sample[name].distinct) > 1 else None


def share_answers(proposal: Proposal) -> bool:
    """Whether nearly every response in the sample comes again under another system."""
    response, system = proposal.field("response"), proposal.field("system")
    if not (response and system and len(response.distinct) >= _FEWEST_ITEMS):
        return False
    under = Counter(text for text, _ in {*zip(response.values, system.values, strict=True)})
    return sum(size > 1 for size in under.values()) > 0.95 * len(under)


def system_or_judge(field: SampledColumn) -> list[Choice]:
    return [
        naming(f"{quoted(field.name)} {_MEANINGS[role]}", **{role: field.name})._replace(
            example=field.example
        )
        for role in ("system", "judge")
    ]


def _of_few_values(proposal: Proposal) -> list[SampledColumn]:
    # Beside two sides, a lone `model` is not the system of the row.
    free = proposal.free_or("system") if _is_pairwise(proposal) else proposal.free
    return [field for field in free if field.is_names and len(field.distinct) <= _MOST_LEVELS]


def _may_grade(field: SampledColumn, proposal: Proposal) -> bool:
    is_named = field.words & (signs.SCORE | signs.LABEL | signs.PEOPLE) or METRIC.search(field.name)
    return bool((is_named and (field.numbers or field.is_flag)) or read_calls(field, proposal))


def _rows(proposal: Proposal) -> list[tuple[str | None, ...]]:
    return [*zip(*(proposal.sample[name].values for name in _key(proposal)), strict=True)]


def _key(proposal: Proposal) -> list[str]:
    roles = (*_KEY, *(() if "item" in proposal.roles else ("prompt",)))
    names = (proposal.roles.get(r) for r in roles if r != "system" or not _is_pairwise(proposal))
    part = proposal.sample.scan.part and proposal.options.part_per != "batch"
    return [*(name for name in names if name and "*" not in name), *([""] if part else [])]


def _is_pairwise(proposal: Proposal) -> bool:
    return proposal.has_two_sides or bool(proposal.roles.keys() & {"verdict", "p_a", "score_a"})


def _is_open(role: str, proposal: Proposal) -> bool:
    options = proposal.options
    if role in (*options.column, *options.column_per[:1], options.part_per):
        return False
    if role == "system_a":
        return _is_pairwise(proposal) and role not in proposal.roles and not options.sides
    if role != "system":
        return role not in proposal.roles
    system = proposal.field("system")
    is_one = system is None or proposal.sample.count_distinct([system.name]) == (1,)
    return is_one and not _is_pairwise(proposal)


def _role_by_name(field: SampledColumn, proposal: Proposal) -> str | None:
    in_name = [word for word in words(field.name) if word not in _FILLERS]
    if not in_name:
        return None
    last, every = in_name[-1], {*in_name}
    is_judge = bool(every & signs.JUDGE) and every <= signs.JUDGE | signs.SYSTEM
    is_judge |= every <= {"model", "llm"} and "system_b" in proposal.roles
    is_system = every <= signs.SYSTEM or (last in ("model", "system") and not every & signs.JUDGE)
    for role, fits in (
        ("judge", is_judge and not field.numbers),
        ("metric", every <= signs.CRITERION),
        ("system", is_system),
        ("repeat", every <= signs.REPEAT and proposal.meaning),
    ):
        if fits and _is_open(role, proposal):
            return role
    return None
