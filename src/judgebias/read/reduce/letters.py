"""Whether a and b, in the calls that showed b first, name columns or slots."""

from __future__ import annotations

import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.text import Option, fill
from judgebias.model.unsure import Choice, Unsure
from judgebias.read.layout.guess import inferred_that
from judgebias.read.quoting import quoted
from judgebias.table.columns import MIXER, Floats, Ints, Keys
from judgebias.table.verdict_table import Table

_SAMPLE = 100_000
_CLUSTER_BITS = 18
_CLEAR, _LIKELY = 3, 2
"""In standard errors. Less confirms the documented reading than overturns or infers one."""
_TOLERANCE = 0.03  # As audit's default: readings that differ by less give the same findings.
_MEANINGS = {
    "slot": "means the response that its call showed first",
    "column": "always means the response in column a",
}


def check_letters(table: Table, *, inferred: bool) -> tuple[list[str], list[Notice]]:
    """Warnings, and doubts that speak only under a gate.

    Two calls on one pair agree more than by chance, unless one column is read backwards.

    The table has been read as naming columns, which is the rule for a column that is named or
    given as `verdict_swapped`. For any other layout there is no rule, and the data must show it.
    """
    columns = (table.call.value, table.swapped.value, table.judge.codes, table.item)
    step = len(table) // _SAMPLE
    a_row_each = bool((table.swapped.made() & ~table.call.made()).any())
    agreement = _agreement(*(column[::step] for column in columns)) if step > 1 else 0.0  # type: ignore[arg-type]
    if agreement <= 2 * _CLEAR:
        first = _first_calls(table) if a_row_each else table.call.value
        agreement = _agreement(first, *columns[1:])
    if abs(agreement) < _CLEAR and _agreement(table.human, columns[0], *columns[2:]) >= _CLEAR:
        agreement = max(agreement, _agreement(table.human, *columns[1:]), key=abs)
    has_rule = not (inferred or a_row_each)
    roles, sources = table.reading.columns, table.reading.sources
    name = quoted(roles.get("verdict_swapped") or roles.get("p_a_swapped"))
    source = sources[0] + " and the other files" if len(sources) > 1 else sources[0]
    slot, column = (
        Choice(f"a in {name} {means}", (Option("swapped_labels", letters),))
        for letters, means in _MEANINGS.items()
    )
    if agreement >= (_LIKELY if has_rule else _CLEAR):
        return [], [] if has_rule else [inferred_that(source, column)]
    if agreement <= -_CLEAR:
        problem = f"the two orders disagree far more than chance, so {name} seems to name slots."
        raise Unsure(f"{source}: {problem}", [slot, column], decided=inferred)
    if has_rule and not _readings_differ(table):
        template = (
            "{}: {} was read as naming columns, but the two orders agree too little to confirm "
            "that. If {}, add {}."
        )
        message = fill(template, source, name, slot.meaning, *slot.options)
        return [Notice("guess", message, column, slot)], []
    # Without a hint from the covariance: judges favour the first slot more often than the second.
    hint = agreement if abs(agreement) >= _LIKELY else np.nansum(0.5 - table.swapped.value)
    problem = f"{name} may name slots or columns. The findings differ, and the data cannot choose."
    raise Unsure(f"{source}: {problem}", [column, slot] if hint > 0 else [slot, column])


def _first_calls(table: Table) -> Floats:
    """For each row, the call on its pair that showed a first, which another row may hold."""
    key = table.item
    for side in (table.a, table.b or table.a):
        key = (key * MIXER + side.text) * MIXER + side.system.codes.astype(np.uint64)
    judge = table.judge.codes.astype(np.uint64)
    key = ((key * MIXER + table.turn) * MIXER + table.repeat) * MIXER + judge
    _, pair = np.unique(key, return_inverse=True)
    known = ~np.isnan(table.call.value)
    with np.errstate(invalid="ignore"):
        total = np.bincount(pair, np.where(known, table.call.value, 0))
        return np.asarray(total / np.bincount(pair, known))[pair]


def _readings_differ(table: Table) -> bool:
    """The readings exchange a judge's lean to a slot and its lean to a column. These differ by
    just how far its second calls are from an even split."""
    for code in np.unique(table.judge.codes):
        rows = (table.judge.codes == code) & ~np.isnan(table.swapped.value)
        lean = table.swapped.value[rows] - 0.5
        is_large = rows.any() and abs(lean.mean()) > _TOLERANCE
        if is_large and abs(_in_standard_errors(lean, table.item[rows])) >= _CLEAR:
            return True
    return False


def _agreement(first: Floats, second: Floats, judge: Ints, item: Keys) -> float:
    """The covariance of two columns within judges, in standard errors clustered by item."""
    both = ~np.isnan(first + second)
    first, second, judge, item = first[both], second[both], judge[both], item[both]
    counts = np.maximum(np.bincount(judge), 1)
    products = (first - (np.bincount(judge, first) / counts)[judge]) * (
        second - (np.bincount(judge, second) / counts)[judge]
    )
    return _in_standard_errors(products, item)


def _in_standard_errors(values: Floats, item: Keys) -> float:
    # Hashing items into many buckets clusters them without a sort.
    bucket = (item * MIXER) >> np.uint64(64 - _CLUSTER_BITS)
    sums = np.bincount(bucket.astype(np.intp), values)
    error = np.sqrt(np.square(sums).sum())
    return float(sums.sum() / error) if error > 1e-9 else 0.0
