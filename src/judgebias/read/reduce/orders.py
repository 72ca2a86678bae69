"""Whether a row is one call as shown, two calls, or two orders already merged."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from judgebias.model.errors import InputError
from judgebias.model.text import Option, fill
from judgebias.read import limits, spellings
from judgebias.read.layout.rows import Rows
from judgebias.read.reduce.calls import CallReader, ReadCalls, chosen
from judgebias.read.reduce.extract import looked_up
from judgebias.table.columns import Bools, Floats, Ints, Labels
from judgebias.table.verdict_table import Judgments, Order

_ORDERS = {order.name.lower(): order for order in Order}
_MOST_OPPOSED = 0.02
_EMPTY = spellings.EMPTY.failure


def calls(reader: CallReader, rows: Rows) -> tuple[ReadCalls, ReadCalls | None]:
    """Each row's call that showed a first, and the one that showed b first if there are any."""
    call, swapped = reader.read(""), reader.read("_swapped")
    assert call is not None
    flag = next((role for role in ("first", "swapped") if role in reader.extract), None)
    if swapped and flag:
        b_first = _shows_b_first(reader, flag)
        call, swapped = _only(call, ~b_first), _only(swapped, b_first)
    elif swapped:
        swapped = _if_made(swapped, reader, rows)
    if "merged" in reader.extract:
        _check_merged(reader, [call, swapped] if swapped else [call])
    if swapped is None and "inconsistent" in reader.extract:
        # A merged winner is often left empty where the two orders disagreed: that is a tie.
        flipped = (reader.flags("inconsistent") == 1) & call.failure.equals(_EMPTY)
        call = replace(_only(call, ~flipped), value=np.where(flipped, 0.5, call.value))
    return call, swapped


def _only(calls: ReadCalls, rows: Bools) -> ReadCalls:
    """In the other rows no such call was made."""
    none = Labels.all("", len(rows))
    value = np.where(rows, calls.value, np.nan)
    return replace(calls, value=value, failure=chosen(~rows, none, calls.failure))


def _shows_b_first(reader: CallReader, role: str) -> Bools:
    labels = reader.extract.labels(role, limits.SYSTEMS, f"values of {role}")
    by_name = np.array([spellings.shown_first(name, role) for name in labels.names], dtype=float)
    a_first = looked_up(by_name, labels)
    if np.isnan(by_name).any():
        is_a, is_b = reader.names_side(labels, 0), reader.names_side(labels, 1)
        a_first = np.where(is_a | is_b, is_a, a_first)
    why = "which does not say which side was shown first. Write a or b"
    reader.extract.refuse(np.isnan(a_first), reader.roles[role], why)
    return np.asarray(a_first == 0)


def _check_merged(reader: CallReader, made: list[ReadCalls]) -> None:
    """A sample showed that the merged winner follows from the calls. So must it in the rest."""
    merged = reader.verdicts("merged").value - 0.5
    opposed = np.logical_or.reduce([merged * (call.value - 0.5) < 0 for call in made])
    if opposed.mean() > _MOST_OPPOSED:
        why = (
            f"but a call in that row says the opposite, as in {opposed.sum():,} rows in all. "
            "The rows may not all mean the same by a and b; read them apart"
        )
        reader.extract.refuse(opposed, reader.roles["merged"], why)


def _if_made(swapped: ReadCalls, reader: CallReader, rows: Rows) -> ReadCalls | None:
    if swapped.failure.counts().keys() == {_EMPTY} and not (rows.converted or rows.ours):
        rows.scan.warnings.append(
            f"{rows.scan.name}: the swapped call's column is empty in every row, so the pairs "
            "count as judged in one order."
        )
        return None
    if reader.options.order == "pooled":
        template = (
            "{} says that the verdict merges both orders, but {} has two calls. Leave it out."
        )
        raise InputError(fill(template, Option("order", "pooled"), rows.scan.name))
    return swapped


def as_made(swapped: ReadCalls | None, people: Bools, order: Ints) -> Judgments:
    """The swapped call. An empty cell is a failure, except where no second call is expected."""
    if swapped is None:
        return Judgments.absent(len(people))
    if _EMPTY not in swapped.failure.names:
        return swapped.call()
    unasked = swapped.failure.equals(_EMPTY) & (people | (order == Order.POOLED))
    return Judgments(swapped.value, chosen(unasked, Labels.all("", len(people)), swapped.failure))


def order_of_rows(
    reader: CallReader, call: ReadCalls, swapped: ReadCalls | None, people: Bools
) -> tuple[Ints, Floats]:
    """Each row's order, and whether its two orders disagreed if it is pooled."""
    flipped = reader.flags("inconsistent")
    flagged = "inconsistent" in reader.extract and not np.isnan(flipped).all()
    if call.inconsistent.any():
        flipped = np.where(call.inconsistent, 1.0, flipped)
    option = reader.options.order
    is_margin = not reader.options.column.keys().isdisjoint(("margin_a", "margin_b"))
    if option:
        default = _ORDERS[option]
    elif flagged and swapped is None:
        default = Order.POOLED
    else:
        default = Order.UNKNOWN if is_margin else Order.SHOWN
    stated = Labels.all("", len(people)) if option else _stated(reader)
    codes = [_ORDERS.get(name.lower(), default) for name in stated.names]
    order = looked_up(np.array(codes, dtype=np.int8), stated)
    if default == Order.POOLED and people.any() and not people.all():
        voted_once = people & np.isnan(flipped) & stated.equals("")
        order = np.where(voted_once, np.int8(Order.SHOWN), order)
    if flagged:
        flipped = np.where(order == Order.POOLED, flipped, np.nan)
    return order, flipped


def _stated(reader: CallReader) -> Labels:
    stated = reader.extract.labels("order")
    if unknown := [name for name in stated.names if name and name.lower() not in _ORDERS]:
        reader.extract.refuse(
            stated.equals(unknown[0]),
            reader.roles["order"],
            fill(
                "which is not shown, unknown or pooled. If the column says which side was shown "
                "first, write a or b in it. If it means something else, {} or {} overrides it",
                Option("order", "shown"),
                Option("order", "unknown"),
            ),
        )
    return stated
