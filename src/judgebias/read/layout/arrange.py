"""A table and its options as rows of one judgment each. Nothing here is guessed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.reading import ReadSettings
from judgebias.model.text import Blank, Code, Option, Quote, fill
from judgebias.read import spellings
from judgebias.read.doubts import ignoring, naming
from judgebias.read.layout.roles import assign, beside, find, no_such_column
from judgebias.read.layout.sample import Sample, SampledColumn
from judgebias.read.layout.unfold import Unfolded, stacked, unnested
from judgebias.read.names import (
    OUTCOMES,
    PAIRED,
    RATERS,
    REFERENCE_ITEM,
    SINGLE,
    TWO_SCORES,
    VAGUE,
    crossed,
    key_of,
    level_of,
    squeezed,
    without,
)
from judgebias.read.open import cells
from judgebias.read.open.ignoring import is_ignored
from judgebias.read.open.scan import Column, NoVerdicts, Scan
from judgebias.read.quoting import listed, quoted
from judgebias.table.verdict_table import RESPONSE_ROLES

Roles = Mapping[str, Column]

_SECOND_CALL = (
    *("verdict_swapped", "p_a_swapped", "failure_swapped"),
    *("order", "inconsistent", "first", "swapped", "merged"),
)
_TELL_ROWS_APART = {"item", "prompt", "turn", "repeat", "judge", "metric", "system", "response"}
_TELL_ROWS_APART |= {"first", "swapped", *PAIRED}
_PEOPLE = ("human", *RATERS)
_PER_COLUMN = ("reasoning", "failure", "status", "human", "verdict_swapped")
_MOST_COMMAS = 8
_NAME = Blank("NAME")


def listed_rows(scan: Scan, options: ReadSettings) -> Scan:
    """The rows that `rows_in` names. Lists that one row has side by side are never crossed."""
    names = [*options.rows_in]
    while names:
        found = {name: column for name in names if (column := find(scan, name))}
        if not found:
            if options.labels_for:
                break
            raise no_such_column(scan, names[0], Option("rows_in"))
        scan = unnested(scan, *dict.fromkeys(found.values()))
        names = [name for name in names if name not in found]
    return scan


def fitting(scan: Scan, options: ReadSettings, *, lenient: bool = False) -> ReadSettings:
    """The options with the columns' own names. `lenient` drops those that name no column."""
    lenient |= bool(options.labels_for)

    def named(name: str, option: Option, optional: bool) -> str:
        if is_ignored(name, scan.space.ignored):
            return ""
        column = find(scan, name)
        if column is None and not optional:
            raise no_such_column(scan, name, option)
        return column.name if column else ""

    column = {role: name for role, name in options.column.items() if role != REFERENCE_ITEM}
    for role, name in [*column.items()]:
        is_pattern = "*" in name and options.column_per
        if not is_pattern:
            is_optional = lenient or role in options.in_reference
            column[role] = named(name, Option("column", {role: name}), is_optional)
    each = (
        named(name, Option("column_per"), lenient or f"column {name}" in options.in_reference)
        for name in _with_their_commas(options.column_per[1:], scan)
    )
    per = (*options.column_per[:1], *dict.fromkeys(filter(None, each)))
    column = {role: name for role, name in column.items() if name}
    is_settled = per[:1] == ("",) and {*column.values()}.issuperset(per[1:])
    return replace(options, column=column, column_per=per if per[1:] and not is_settled else ())


def _with_their_commas(names: Sequence[str], scan: Scan) -> Iterator[str]:
    """A list is cut at every comma, also at those that are part of a column's name."""
    whole = {key_of(column.name): column.name for column in scan.columns if "," in column.name}
    start = 0
    while start < len(names):
        ends = range(min(start + _MOST_COMMAS + 1, len(names)), start + 1, -1) if whole else ()
        end = next((e for e in ends if key_of("".join(names[start:e])) in whole), start + 1)
        yield ",".join(names[start:end])
        start = end


def columns_by_role(scan: Scan, options: ReadSettings, *, exact: bool = False) -> dict[str, Column]:
    """Each role's column, whether the table gives it or the options imply it."""
    names = assign(scan, options, exact=exact)
    roles = {role: column for role, name in names.items() if (column := find(scan, name))}
    if options.sides and (not options.labels_for or roles.keys() & {*PAIRED, "score_a"}):
        if "system_a" in roles and not options.labels_for:
            template = "{} names its systems, in {}. Leave out {}."
            sides = Option("sides", ",".join(options.sides))
            raise InputError(fill(template, scan.name, quoted(roles["system_a"].name), sides))
        for side, name in zip("ab", options.sides, strict=True):
            roles.setdefault(f"system_{side}", _constant(scan, name))
    if scan.part and options.part_per and options.part_per != "batch":
        if options.part_per == "system" and roles.keys() & {*PAIRED, "verdict", "p_a"}:
            template = "{} holds pairs, so no part of it is one system. Leave out {}."
            raise InputError(fill(template, scan.name, Option("part_per", "system")))
        roles[options.part_per] = scan.part
    if isinstance(scan, Unfolded) and scan.position:
        if holds_repeats(scan, names):
            roles["repeat"] = Column("", scan.position, "BIGINT")
        # Texts alone give keys that saved votes may hold.
        has_key = roles.keys() & {"item", "prompt"} or (
            "repeat" not in roles and roles.keys() & RESPONSE_ROLES
        )
        if not has_key and scan.has_short_lists():
            roles["item"] = scan.row_key()
    return _with_outcome_of_a(scan, roles)


def holds_repeats(scan: Unfolded, names: Mapping[str, str]) -> bool:
    """Whether nothing but their place tells apart the rows that came from one list."""
    if any(name in scan.inner for role, name in names.items() if role in _TELL_ROWS_APART):
        return False
    return "repeat" not in names and bool(
        names.keys() & {"item", "prompt"} or scan.has_short_lists()
    )


def _with_outcome_of_a(scan: Scan, given: Roles) -> dict[str, Column]:
    """A margin as a verdict, b's probability as a's, and people's two scores as their choice."""
    roles = dict(given)
    if {"human_a", "human_b", "verdict"} <= roles.keys() and "human" not in roles:
        a, b = roles["human_a"], roles["human_b"]
        lead = f"({cells.number(scan, a)}) - ({cells.number(scan, b)})"
        roles["human"] = _by_its_sign(scan, a, lead, "ab")
    if column := roles.pop("p_b", None):
        roles["p_a"] = scan.derive(column.name, f"1 - {cells.number(scan, column)}", "DOUBLE")
    for sides in ("ab", "ba"):
        if column := roles.pop(f"margin_{sides[0]}", None):
            roles["verdict"] = _by_its_sign(scan, column, cells.number(scan, column), sides)
    return roles


def _by_its_sign(scan: Scan, column: Column, number: str, sides: str) -> Column:
    """The first of `sides` where the number is positive. An unreadable cell stays as it is."""
    lead = scan.derive("", number).sql
    verdict = f"""CASE WHEN NOT isfinite({lead}) THEN {cells.text(column)}
        WHEN {lead} = 0 THEN 'tie' WHEN {lead} > 0 THEN '{sides[0]}'
        WHEN {lead} < 0 THEN '{sides[1]}' END"""
    return scan.derive(column.name, verdict)


def one_judgment_a_row(
    sample: Sample, roles: Roles, options: ReadSettings
) -> tuple[Scan, Roles, dict[str, str]]:
    """The table with a row for each of its outcome columns, and each used column's role."""
    scan = sample.scan
    if any("." in role for role in roles):
        if not (options.column_per or options.labels_for):
            template = "{} is for one of several columns of outcomes. Name those with {}."
            role = next(role for role in roles if "." in role)
            own = Option("column", {role: roles[role].name})
            raise InputError(fill(template, own, Option("column_per")))
        roles = {role: column for role, column in roles.items() if "." not in role}
    if options.labels_for and "human" in roles:
        return scan, roles, {}
    named = roles.keys() & options.column.keys()
    if options.column_per[:1] == ("repeat",) and {"score_a", "score_b"} <= named:
        views = list(_repeated_pairs(sample, roles, options))
    elif options.column_per:
        views = list(_per_column(sample, roles, options))
    elif has_two_scores({role: column.name for role, column in roles.items()}, options):
        views = [_of_side(scan, roles, side) for side in "ab"]
    else:
        return scan, roles, {}
    unfolded, found = stacked(scan, views)
    texts = {view.get("response", view.get("response_a")) for view in views}
    if found.keys().isdisjoint({"item", "prompt"}) and (len(texts) > 1 or None in texts):
        found["item"] = unfolded.row_key()
    return unfolded, found, {c.name: role for view in views for role, c in view.items() if c.name}


def has_two_scores(names: Mapping[str, str], options: ReadSettings) -> bool:
    if not {"score_a", "score_b"} <= names.keys() or names.keys() & {*OUTCOMES, "system"}:
        return False
    # Without two sides, score_1 and score_2 may be two scores of one response.
    is_numbered = squeezed(names["score_a"]) in ("score1", "rating1", "grade1")
    is_sure = names.keys() & PAIRED or options.sides or "score_a" in options.column
    return bool(is_sure) or not (is_numbered or "response" in names)


def _of_side(scan: Scan, roles: Roles, side: str) -> dict[str, Column]:
    both = [r for r in (*SINGLE, *TWO_SCORES) if {f"{r}_a", f"{r}_b"} <= roles.keys()]
    shared = {
        r: c for r, c in roles.items() if r not in ("human", *SINGLE) and r[-2:] not in ("_a", "_b")
    }
    own = {role: roles[f"{role}_{side}"] for role in both}
    return shared | {"system": _constant(scan, side)} | own


def _repeated_pairs(
    sample: Sample, roles: Roles, options: ReadSettings
) -> Iterator[dict[str, Column]]:
    """Beside a's score and b's, further columns are a's and b's in turn."""
    scores = [roles["score_a"], roles["score_b"], *map(sample.column, options.column_per[1:])]
    if len(scores) % 2 or len({column.name for column in scores}) < len(scores):
        template = (
            "Beside score_a and score_b, {} takes further columns in twos: a's, and then b's."
        )
        raise InputError(fill(template, Option("column_per")))
    for at, score in enumerate(scores):
        repeat = _constant(sample.scan, str(at // 2))
        yield _of_side(sample.scan, roles, "ab"[at % 2]) | {"score": score, "repeat": repeat}


def _per_column(sample: Sample, roles: Roles, options: ReadSettings) -> Iterator[dict[str, Column]]:
    scan, role, names = sample.scan, options.column_per[0] or "metric", [*options.column_per[1:]]
    if role in ("metric", "system") and len(names) > 1:
        # One column of labels cannot be on each of them, unless the user says so.
        roles = {r: c for r, c in roles.items() if r in options.column or r not in _PEOPLE}
    unmatched = {key for key in options.column if "." in key}
    others = [field.name for field in sample.fields if field.name not in names]
    is_lettered = "response" not in roles and any(_is_lettered(sample[n]) for n in names)
    is_lettered |= bool(options.verdict_values)
    is_lettered = options.replies == "pair" if options.replies else is_lettered
    has_sides = (options.sides or roles.keys() & PAIRED) and not is_lettered
    marks = (options.sides, ("a", "b"), ("1", "2")) if has_sides else ()
    sides = next(filter(None, (sides_in(names, each) for each in marks if each)), {})
    levels = levels_of([without(name, sides[name][1]) if sides else name for name in names], role)
    is_verdict = not sides and (is_lettered or has_sides)
    grid = {} if sides or "metric" in (role, *roles) else crossed(names)
    for name, whole in zip(names, levels, strict=True):
        view = _of_side(scan, roles, sides[name][0]) if sides else dict(roles)
        own = beside(others, f"{sides[name][1]}_{whole}" if sides else whole)
        level, metric = grid.get(name, (whole, ""))
        if metric:
            view["metric"] = _constant(scan, metric)
            shared = beside(others, level).items()
            own = {r: n for r, n in shared if r in (*SINGLE, "reasoning")} | own
        own = {
            r: n for r, n in own.items() if r in _PER_COLUMN or (r in SINGLE and role == "system")
        }
        own |= {r: n.replace("*", level) for r, n in options.column.items() if "*" in n}
        called = {*map(key_of, (name, whole, level, metric))}
        for key, column_name in options.column.items():
            each, dot, of = key.partition(".")
            if dot and key_of(of) in called:
                own[each] = column_name
                unmatched.discard(key)
        for each, column_name in (own | {"verdict" if is_verdict else "score": name}).items():
            if not (column := find(scan, column_name)):
                raise no_such_column(scan, column_name, Option("column"))
            view[each] = column
        yield view | {role: _constant(scan, level)}
    for key in unmatched:
        template = "{} names none of the {}s, which are {}."
        raise InputError(
            fill(template, Option("column", {key: options.column[key]}), role, listed(levels))
        )


def _is_lettered(field: SampledColumn) -> bool:
    """A word for a tie, such as "neither", may as well be a grade."""
    meanings = map(spellings.standard, field.distinct)
    return any(meaning and meaning.value != 0.5 for meaning in meanings)


def sides_in(names: list[str], sides: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    """Each name's side and that side's word, if the names come in pairs that differ only in it."""
    rests = [{without(n, side): n for n in names if without(n, side) != n} for side in sides]
    if rests[0].keys() != rests[1].keys() or 2 * len(rests[0]) != len(names):
        return {}
    each = zip("ab", sides, rests, strict=True)
    return {name: (side, word) for side, word, found in each for name in found.values()}


def levels_of(names: list[str], role: str) -> list[str]:
    """What the judges, metrics or systems of these columns are called."""
    levels = {name: level_of(name) for name in names}
    if len(set(levels.values())) < len(levels) or not all(levels.values()):
        return names
    each = [levels[name] for name in names]
    return [f"judge_{level}" if role == "judge" and len(level) < 2 else level for level in each]


def _constant(scan: Scan, value: str) -> Column:
    return Column("", scan.space.bind(value))


def of_one_kind(scan: Scan, given: Roles, options: ReadSettings) -> dict[str, Column]:
    """The roles that go with the table's kind, pairwise or pointwise."""
    roles = _labels_as_outcome(given, options) if options.labels_for else dict(given)
    if roles.keys().isdisjoint(OUTCOMES):
        raise _no_outcome(scan, options)
    pointwise = roles.keys().isdisjoint(("verdict", "p_a"))
    if pointwise and roles.keys() & PAIRED and roles.keys().isdisjoint(SINGLE):
        template = (
            "{} has two sides in a row, but its outcome is a score ({}), which belongs to one. "
            "Name the verdict with {}, the probability that a is better with {}, or each side's "
            "score with {}."
        )
        choices = ({"verdict": _NAME}, {"p_a": _NAME}, {"score_a": _NAME, "score_b": _NAME})
        name = quoted(roles["score"].name)
        raise InputError(fill(template, scan.name, name, *(Option("column", c) for c in choices)))
    foreign = (*PAIRED, *_SECOND_CALL) if pointwise else (*SINGLE, "score", "status")
    foreign += tuple(f"{role}_{side}" for role in TWO_SCORES for side in "ab")
    roles = {role: column for role, column in roles.items() if role not in foreign}
    for stem in SINGLE[:-1]:
        for side, other in ("ab", "ba"):
            if f"{stem}_{side}" in roles and (lacking := f"{stem}_{other}") not in roles:
                template = "{}: {} was not used, because no column is {}. Name one with {}."
                name, option = roles.pop(f"{stem}_{side}").name, Option("column", {lacking: _NAME})
                message = fill(template, scan.name, quoted(name), lacking, option)
                alone = ignoring(f"{quoted(name)} is not to be used", name)
                scan.warnings.append(Notice("unused_column", message, alone))
    name = roles["verdict"].name if "verdict" in roles else ""
    if squeezed(name) in VAGUE and "verdict" not in options.column and not options.labels_for:
        template = (
            "{}: {} was taken for the judge's verdict. If another column is, name it with {}."
        )
        message = fill(template, scan.name, quoted(name), Option("column", {"verdict": _NAME}))
        choice = naming(f"{quoted(name)} is the judge's verdict", verdict=name)
        scan.warnings.append(Notice("guess", message, choice))
    return roles


def _no_outcome(scan: Scan, options: ReadSettings) -> NoVerdicts:
    remedy = fill("Name the column of labels with {}.", Option("column", {"human": _NAME}))
    if not options.labels_for:
        remedy = fill(
            "Name it with {} or {}, or several with {}. If the rows have not been judged yet, {} "
            "judges them.",
            Option("column", {"verdict": _NAME}),
            Option("column", {"score": _NAME}),
            Option("column_per", "metric=NAME,NAME"),
            Code("judgebias run"),
        )
    names = listed(column.name for column in scan.columns if column.name)
    # In a file without a header, these names are somebody's first row.
    template = "{} has no verdict, p_a or score column among {}. {}"
    return NoVerdicts(fill(template, scan.name, Quote(names), remedy))


def _labels_as_outcome(given: Roles, options: ReadSettings) -> dict[str, Column]:
    """In a reference, `human` is the label, whatever a judge said beside it."""
    roles = dict(given)
    outcome = "verdict" if options.labels_for == "pairs" or roles.keys() & PAIRED else "score"
    if "human" in roles:
        judged = (*OUTCOMES, *_SECOND_CALL, *RATERS, "failure", "status")
        judged += () if roles.keys().isdisjoint((*OUTCOMES, "score_a")) else ("judge",)
        roles = {role: column for role, column in roles.items() if role not in judged}
        roles[outcome] = roles.pop("human")
    elif outcome == "score" and "score" not in roles and "verdict" in roles:
        roles["score"] = roles.pop("verdict")
    return roles
