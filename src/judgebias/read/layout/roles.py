"""Which column plays which role, as far as names and options say."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches

from judgebias.model.errors import InputError
from judgebias.model.reading import ReadSettings
from judgebias.model.text import Option, fill
from judgebias.read.names import (
    DEPENDENCE,
    OUTCOMES,
    SPELLINGS,
    VAGUE,
    role_beside,
    squeezed,
)
from judgebias.read.open.scan import Column, Scan
from judgebias.read.quoting import listed, quoted

_MOST_DOTS = 5
_OUTCOME_OF = {
    **{role: role for role in OUTCOMES},
    **{f"{role}_swapped": role for role in OUTCOMES},
    **dict.fromkeys(("score_a", "score_b"), "score"),
    **dict.fromkeys(("p_b", "margin_a", "margin_b"), "p_a"),
}
_NAMES_OF_OUTCOMES = {name for role in OUTCOMES for name in SPELLINGS[role]}


def find(scan: Scan, name: str) -> Column | None:
    """The column that the user means by a name; `outer.inner` reaches into a nested one."""
    column = _named(scan, name)
    if column and (column.name == name or "." not in name or "." in column.name):
        return column
    for outer, *steps in _paths(name):
        if steps and (parent := _named(scan, outer)):
            escaped = (step.replace("~", "~0").replace("/", "~1") for step in steps)
            pointer = scan.space.bind("/" + "/".join(escaped))
            value = f"json_extract_string({as_json(parent)}, {pointer})"
            if scan.space.rows(f"SELECT 1 FROM {scan.relation} WHERE {value} NOTNULL LIMIT 1"):
                return scan.derive(name, value)
    return column


def _named(scan: Scan, name: str) -> Column | None:
    for same in (str, squeezed):
        wanted = same(name)
        if wanted and (found := [c for c in scan.columns if same(c.name) == wanted]):
            _check_only(scan.name, [column.name for column in found])
            return found[0]
    return None


def _paths(name: str) -> Iterator[list[str]]:
    """Each way to read the dots, since a key such as gpt-3.5 may hold one."""
    parts = name.split(".", _MOST_DOTS)
    for end in range(1, len(parts)):
        yield from ([".".join(parts[:end]), *rest] for rest in _paths(".".join(parts[end:])))
        if name.count(".") > _MOST_DOTS:
            break
    yield [name]


def as_json(column: Column) -> str:
    """SQL for a nested column as JSON, whether the source has it nested or as JSON text."""
    if column.type == "VARCHAR":
        return f"TRY_CAST({column.sql} AS JSON)"
    return f"to_json({column.sql})"


def no_such_column(scan: Scan, name: str, option: Option) -> InputError:
    names = [column.name for column in scan.columns if column.name]
    close = get_close_matches(name, names, n=1)
    hint = f"Did you mean {quoted(close[0])}?" if close else f"Its columns are {listed(names)}."
    template = "{} has no column {}, which {} names. {}"
    return InputError(fill(template, scan.name, quoted(name), option, hint))


def assign(scan: Scan, options: ReadSettings, *, exact: bool = False) -> dict[str, str]:
    """Role to the name of its column. `exact` takes no other spelling than the role's own."""
    roles = dict(options.column)
    given = [*roles.values(), *(options.column_per or ())[1:]]
    # A column whose parts have roles has none itself.
    taken = {*given, *(name.partition(".")[0] for name in given)}
    if options.sides:
        for side, name in zip("ab", options.sides, strict=True):
            names = (column.name for column in scan.columns if column.name not in taken)
            for role, found in beside(names, name).items():
                if f"{role}_{side}" in SPELLINGS and not _is_displaced(f"{role}_a", options):
                    taken.add(roles.setdefault(f"{role}_{side}", found))
    free: dict[str, list[str]] = {}
    taken |= options.misnamed
    inner = getattr(scan, "inner", None)
    for column in scan.columns:
        key = column.name if exact else squeezed(column.name)
        # Beside a nested list of judgments, a column of outcomes holds only their total.
        is_total = inner and column.name not in inner and key in _NAMES_OF_OUTCOMES
        if column.name not in taken and not is_total:
            free.setdefault(key, []).append(column.name)
    for role, spelled in SPELLINGS.items():
        known = [name for name in ([role] if exact else spelled) if name in free]
        if known and role not in (*roles, *DEPENDENCE) and not _is_displaced(role, options):
            _check_only(scan.name, free[known[0]])
            roles[role] = free[known[0]][0]
    vague = [free[name][0] for name in VAGUE if name in free]
    if roles.keys() & {"p_a", "score"} and roles.get("verdict") in vague:
        del roles["verdict"]
    if "score" in roles and vague:
        roles.setdefault("status", vague[0])
    return roles


def beside(names: Iterable[str], level: str) -> dict[str, str]:
    """By role, the columns of one side, system, judge or metric: `old_answer` is old's response."""
    found: dict[str, str] = {}
    for name in names:
        if role := role_beside(name, level):
            found.setdefault(role, name)
    return found


def rival_verdicts(scan: Scan, roles: Mapping[str, str], options: ReadSettings) -> list[str]:
    """Columns whose names are all as good a sign of the verdict, if there are several."""
    if "verdict" in options.column or squeezed(roles.get("verdict", "verdict")) == "verdict":
        return []
    spelled = set(SPELLINGS["verdict"]) - set(VAGUE)
    names = [c.name for c in scan.columns if squeezed(c.name) in spelled]
    names = [name for name in names if name not in options.column.values()]
    return names if len(names) > 1 else []


def _is_displaced(role: str, options: ReadSettings) -> bool:
    """Whether the user has named another kind of outcome, which then is the only one."""
    if role not in _OUTCOME_OF:
        return False
    named = {_OUTCOME_OF[r] for r in options.column if r in _OUTCOME_OF and "swapped" not in r}
    if options.column_per or (role == "score" and "score_a" in options.column):
        return True
    return bool(named) and _OUTCOME_OF[role] not in named


def _check_only(source: str, names: Sequence[str]) -> None:
    if len(names) > 1:
        raise InputError(
            f"{source} has {len(names)} columns named {quoted(names[0])}, or nearly so. Rename or "
            "remove all but one."
        )
