"""Steps for the columns around the outcome: the item, the texts, people's labels and the rest."""

from __future__ import annotations

from collections.abc import Iterator

from judgebias.read.layout.infer import signs
from judgebias.read.layout.infer.columns import authors, with_sides
from judgebias.read.layout.infer.proposal import Proposal, named
from judgebias.read.layout.infer.scores import is_grades
from judgebias.read.layout.infer.verdicts import read_calls
from judgebias.read.layout.sample import SampledColumn
from judgebias.read.names import (
    METRIC,
    RATERS,
    has_third_side,
    level_of,
    role_beside,
    role_by_last_word,
    without,
    words,
)
from judgebias.read.quoting import quoted

_KEY = (
    *("item", "turn", "repeat", "judge", "metric"),
    *("system", "system_a", "system_b", "first", "swapped"),
)
_INDEXES = ("idx", "index", "no", "number")
_MOST_LEVELS = 50
_FEWEST_ITEMS = 10


def other_names(proposal: Proposal) -> list[Proposal]:
    """Roles that a name's last word shows, as in `Assistant Answer` or `inputs.query`."""
    roles, found = proposal.roles, dict(_sided(proposal))
    candidates: dict[str, list[SampledColumn]] = {}
    for field in proposal.free:
        if field.name not in found.values() and (role := _role_of(field)):
            candidates.setdefault(role, []).append(field)
    # Of several ids, the one with the fewest values is the safest: it gives the widest intervals.
    ids = [f for f in candidates.get("item", []) if f.words & signs.ITEM] or candidates.get("item")
    ids = ids or _with_each_pair_once(proposal)
    candidates["item"] = [min(ids, key=lambda field: len(field.distinct))] if ids else []
    for role, fields in candidates.items():
        is_foreign = role == "response" and ("response_a" in found or proposal.has_two_sides)
        if len(fields) == 1 and role not in roles and not is_foreign:
            found[role] = fields[0].name
    if "prompt" in roles or "prompt" in found:
        found.pop("item", None)
    # Most of these only add to a reading, and are no reason to read a table anew. These two are.
    verdict, item = proposal.field("verdict"), found.get("item")
    if verdict and "system_a" in found and not read_calls(verdict, proposal):
        systems = named(proposal.sample[found[f"system_{side}"]] for side in "ab")
        proposal = proposal.given(f"{systems} are the systems")
    has_texts = roles.keys() & {"response", "response_a"}
    if item and not has_texts and _is_shared_by_rows(proposal.sample[item]):
        proposal = proposal.given(f"{quoted(item)} is the item")
    return [proposal.given("", column=found)]


def _with_each_pair_once(proposal: Proposal) -> list[SampledColumn]:
    """Whatever its name, a column under whose values the same pairs come again, but each once."""
    if proposal.has_item or not {"system_a", "system_b"} <= proposal.roles.keys():
        return []
    fields = [
        f
        for f in proposal.free
        if f.is_prose and _FEWEST_ITEMS <= len(f.distinct) <= len(f.cells) / 2
    ]
    key = [proposal.sample[name].values for name in _key(proposal)] if fields else []
    rows = list(zip(*key, strict=True))
    return [
        field
        for field in fields
        if 2 * len(set(rows)) < len(rows) and not read_calls(field, proposal)
        if len(set(zip(rows, field.values, strict=True))) > 0.98 * len(rows)
    ]


def overlooked_item(proposal: Proposal) -> SampledColumn | None:
    """An id that rows share, in a table that is read without one."""
    name = None if proposal.has_item else other_names(proposal)[0].roles.get("item")
    field = proposal.sample[name] if name else None
    return field if field and _is_shared_by_rows(field) else None


def _is_shared_by_rows(field: SampledColumn) -> bool:
    return len(field.distinct) < 0.9 * len(field.cells)


def _role_of(field: SampledColumn) -> str | None:
    in_name, role = field.words, role_by_last_word(field.name)
    last = "".join(words(field.name)[-1:])
    if in_name.isdisjoint(signs.NOT_AN_ITEM) and len(field.distinct) > 2 and field.is_names:
        is_id = last in ("id", "key") or (in_name <= signs.ITEM and not _is_category(field))
        is_index = (in_name & signs.ITEM or len(in_name) == 1) and last in _INDEXES
        if is_id or is_index:
            return "item"
    if not field.is_prose:
        return None
    if in_name & signs.JUDGE and last in ("model", "name"):
        return "judge"
    if _is_category(field):
        return None
    if last in ("summary", "text") and not in_name <= signs.OF_A_SIDE | {last, "generated"}:
        return None  # As likely the judge's own summary, or a source text.
    if role == "reasoning" or (role and in_name.isdisjoint(signs.NOT_THE_JUDGED | {"system"})):
        return role if role in ("prompt", "response", "reasoning") else None
    outer, _, inner = field.name.lower().partition(".")
    by_parent = {"input": "prompt", "inputs": "prompt", "output": "response", "outputs": "response"}
    return by_parent.get(outer) if inner and in_name.isdisjoint(signs.NOT_THE_JUDGED) else None


def _is_category(field: SampledColumn) -> bool:
    is_rare = 10 * len(field.distinct) < len(field.cells) and len(field.distinct) < 20
    return is_rare and all(value.count(" ") < 2 for value in field.distinct)


def _sided(proposal: Proposal) -> Iterator[tuple[str, str]]:
    """Two columns whose names differ only in the side, such as `output_text_a` and `_b`."""
    seen = set(proposal.roles)
    for sides in signs.SIDES:
        a, b = ({without(f.name, s): f for f in proposal.free if s in f.words} for s in sides)
        for rest in (rest for rest in a if rest in b):
            role = "len" if words(rest)[:1] in (("len",), ("length",)) else role_by_last_word(rest)
            may_be_systems = role is None and sides[0] in ("a", "left")
            if may_be_systems and _are_systems(a[rest], b[rest], proposal):
                role = "system"
            fits = a[rest].numbers if role in ("len", "score") else a[rest].is_prose
            is_wanted = role in ("system", "response", "len")
            is_wanted |= role == "score" and sides[0] != "1"
            if is_wanted and fits and f"{role}_a" not in seen:
                seen.add(f"{role}_a")
                yield from ((f"{role}_a", a[rest].name), (f"{role}_b", b[rest].name))


def _are_systems(a: SampledColumn, b: SampledColumn, proposal: Proposal) -> bool:
    """Whether each row has two different short names, and the names come again."""
    is_few = all(f.is_names and 2 * len(f.distinct) <= len(f.cells) for f in (a, b))
    if not is_few or read_calls(a, proposal) or is_grades(a) or a.words & signs.VERDICT:
        return False
    if has_third_side(a.name, (field.name for field in proposal.free)):
        return False
    return all(one != other for one, other in zip(a.values, b.values, strict=True) if one)


def two_responses(proposal: Proposal) -> list[Proposal]:
    """Two texts that are yet to be judged, such as `old_answer` and `new_answer`."""
    sides = authors(proposal)
    if len(sides) != 2 or proposal.has_one_side or proposal.has_two_sides:
        return []
    return [with_sides(proposal, "", sides)]


def labels(proposal: Proposal) -> list[Proposal]:
    """People's labels under a name that only hints at them."""
    is_wanted = not proposal.has_outcome if proposal.options.labels_for else proposal.meaning
    if not is_wanted or proposal.roles.keys() & {"human", "human_a", *RATERS}:
        return []
    per = proposal.options.column_per[1:]
    is_pairwise = "verdict" in proposal.roles or proposal.options.labels_for == "pairs"
    is_pairwise |= any(read_calls(proposal.sample[name], proposal) for name in per)
    fields = [
        field
        for field in proposal.free
        if field.words & signs.HUMAN and field.words.isdisjoint(signs.NOT_A_SCORE)
        if (read_calls(field, proposal) if is_pairwise else is_grades(field))
        if not any(role_beside(field.name, level_of(name)) for name in per)
    ]
    # One column of labels says nothing about several metrics, and `gold` may be a task's answer.
    is_for_all = not per or len(per) == 1 or proposal.options.column_per[0] in ("judge", "repeat")
    if len(fields) != 1 or not is_for_all or not (is_pairwise or "human" in fields[0].words):
        return []
    return [proposal.given(f"{named(fields)} is people's label", column={"human": fields[0].name})]


def what_tells_rows_apart(proposal: Proposal) -> list[Proposal]:
    """Where rows share an item, the column in which they differ: a system, a metric or the like."""
    if not (proposal.has_item and proposal.has_outcome):
        return []
    # Beside two sides, a lone `model` is not the system of the row.
    free = proposal.free_or("system") if _is_pairwise(proposal) else proposal.free
    fields = [f for f in free if f.is_names and len(f.distinct) <= _MOST_LEVELS]
    fields = [field for field in fields if all(number.is_integer() for number in field.numbers)]
    for field in fields:
        role = _role_by_name(field, proposal)
        if role and (len(field.distinct) > 1 or not proposal.sample.is_whole):
            key = _key(proposal)
            before, after = proposal.sample.count_distinct(key, [*key, field.name])
            if after > 1.2 * before:
                proposal = _with_role(proposal, field, role)
    key = _key(proposal, "response", "response_a", "response_b", "len", "len_a", "len_b")
    if not proposal.meaning:
        return [proposal]
    rows = list(zip(*(proposal.sample[name].values for name in key), strict=True))
    if len(set(rows)) > 0.8 * len(rows):
        return [proposal]
    for field in (field for field in fields if field.name not in proposal.options.column.values()):
        if len(set(zip(rows, field.values, strict=True))) > 0.95 * len(rows):
            roles = [role for role in _roles_by_values(field, proposal) if _is_open(role, proposal)]
            return [_with_role(proposal, field, role, len(roles) == 1) for role in roles]
    return [proposal]


def _key(proposal: Proposal, *more: str) -> list[str]:
    roles = (*_KEY, *more, *(() if "item" in proposal.roles else ("prompt",)))
    names = (proposal.roles.get(r) for r in roles if r != "system" or not _is_pairwise(proposal))
    return [name for name in names if name and "*" not in name]


def _is_pairwise(proposal: Proposal) -> bool:
    return proposal.has_two_sides or bool(proposal.roles.keys() & {"verdict", "p_a", "score_a"})


def _is_open(role: str, proposal: Proposal) -> bool:
    if role in proposal.options.column or proposal.options.column_per[:1] == (role,):
        return False
    if role != "system":
        return role not in proposal.roles
    system = proposal.field("system")
    is_one = system is None or proposal.sample.count_distinct([system.name]) == (1,)
    return is_one and not _is_pairwise(proposal)


def _role_by_name(field: SampledColumn, proposal: Proposal) -> str | None:
    in_name = field.words - {"id", "name", "key", "index", "idx", "type", "prompt", "num", "number"}
    is_model = bool(in_name & signs.JUDGE) and in_name <= signs.JUDGE | signs.SYSTEM
    is_model |= in_name <= {"model", "llm"} and bool(in_name) and "system_b" in proposal.roles
    for role, fits in (
        ("judge", is_model and not field.numbers),
        ("metric", in_name and in_name <= signs.CRITERION),
        ("system", in_name and in_name <= signs.SYSTEM),
        ("repeat", in_name and in_name <= signs.REPEAT and proposal.meaning),
    ):
        if fits and _is_open(role, proposal):
            return role
    return None


def _roles_by_values(field: SampledColumn, proposal: Proposal) -> tuple[str, ...]:
    if any(map(METRIC.search, field.distinct)):
        return ("metric",)
    if any(map(signs.MODEL.search, field.distinct)):
        return ("judge", "system_a") if _is_pairwise(proposal) else ("system", "judge")
    if field.distinct & signs.BASELINE and _is_open("system", proposal):
        return ("system",)
    is_open = not _is_pairwise(proposal) and any(
        _is_open(r, proposal) for r in ("system", "metric")
    )
    return ("system", "metric") if is_open else ("turn",)


def _with_role(proposal: Proposal, field: SampledColumn, role: str, sure: bool = True) -> Proposal:
    what = "tells apart the judgments on one item" if role == "turn" else f"is the {role}"
    return proposal.given(f"{quoted(field.name)} {what}", sure=sure, column={role: field.name})
