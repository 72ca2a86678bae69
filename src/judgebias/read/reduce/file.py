"""One file or frame as compact tables. This is the step that a cluster's workers run."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property

import duckdb
import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.phrases import count, printable
from judgebias.model.reading import ReadSettings
from judgebias.model.text import fill
from judgebias.model.unsure import Choice, Unsure
from judgebias.model.vocabulary import COUNTED, FEATURES
from judgebias.read import limits
from judgebias.read.doubts import ignoring, naming
from judgebias.read.layout.opening import open_rows
from judgebias.read.layout.rows import Rows
from judgebias.read.names import (
    OF_A_TRACE,
    OUTCOMES,
    PAIRED,
    RATERS,
    SPELLINGS,
    USAGE,
    key_of,
    squeezed,
)
from judgebias.read.open import cells
from judgebias.read.open.files import SourceFile
from judgebias.read.open.scan import NoVerdicts, workspace
from judgebias.read.quoting import quoted
from judgebias.read.reduce import orders
from judgebias.read.reduce.calls import NOT_A_NUMBER, CallReader, name_winners, with_default
from judgebias.read.reduce.direction import ScaleSigns
from judgebias.read.reduce.extract import Extract, in_use, rows_where, too_many
from judgebias.read.reduce.periods import with_periods
from judgebias.read.reduce.reduced import ROW_BITS, FileTable, Reduced
from judgebias.read.reduce.selection import select, sides_of
from judgebias.read.spellings import folded
from judgebias.table.columns import Bools, Floats, Ints, Keys, Labels, constant
from judgebias.table.pairing.notices import too_many_slices
from judgebias.table.pairing.subsets import MOST_SLICES
from judgebias.table.verdict_table import (
    CATEGORY,
    OVERLAPS,
    TUNED,
    LengthUnit,
    Reading,
    Side,
    Table,
)

_MANY_ROWS = 10
_FEW_EMPTY = 0.05  # More empty responses suggest lost texts, and would move the control for style.
_NOT_JUDGMENTS = {
    "header": ("the header again", ""),
    "total": ("a total", ""),
    "stray": ("no judgment in it", "Judge such rows, or remove them if they are notes."),
}
_OF_A_ROW = ("item", "prompt", "response", "response_a")
_STEMS = {str(feature): stem for feature, stem in COUNTED.items()}


def reduce_file(
    file: SourceFile,
    number: int,
    options: ReadSettings,
    watch: Callable[[duckdb.DuckDBPyConnection], object] | None = None,
) -> Reduced:
    with workspace(file.name) as space:
        if watch:
            watch(space.database)
        try:
            opened = open_rows(space, file, options)
            parts = [
                part
                for kind, rows in enumerate(opened.rows, 2 * number)
                for part in _Reducer(rows, kind << ROW_BITS).parts(opened.reading)
            ]
        except Unsure as unsure:
            unsure.columns = unsure.columns or space.described
            raise
        except NoVerdicts as error:
            if not file.in_folder:
                raise
            return Reduced([], (passed_over(error, space.seen),), (), frozenset(space.seen))
        rowless = Reading() if parts else opened.reading
        judgments = sum(len(part.table) for part in parts)
        size = min((rows.scan.rows_behind(judgments) for rows in opened.rows), default=0)
        seen = frozenset(space.seen)
        return Reduced(parts, rowless.warnings, rowless.doubts, seen, space.described, size)


def passed_over(error: NoVerdicts, columns: Collection[str]) -> str:
    """A folder's totals and settings lose nothing. A file that is empty or unjudged may."""
    message = "Passed over: " + error.text
    if columns and not any(name in columns for role in _OF_A_ROW for name in SPELLINGS[role]):
        return message
    return Notice("incomplete", message + " If it does not belong, name the other files instead.")


def human_labels(rows: Rows) -> dict[int, float]:
    """People's labels by row, read as usual, but from a table that may hold no judgment."""
    people = {"human", *RATERS}
    if people.isdisjoint(rows.roles):
        return {}
    pointwise = rows.roles.keys().isdisjoint((*PAIRED, "verdict", "p_a"))
    roles = {r: c for r, c in rows.roles.items() if r in people or r.startswith("system")}
    extract = select(replace(rows, scan=replace(rows.scan), roles=roles), pointwise)
    if "header" in extract:
        extract.keep(~extract.array("header"))
    systems = tuple(extract.labels(f"system{side}") for side in sides_of(pointwise))
    labels, _ = CallReader(extract, roles, rows.options, systems, False).labels(pointwise)
    known = ~np.isnan(labels)
    return dict(zip(extract.rows()[known].tolist(), labels[known].tolist(), strict=True))


class _Reducer:
    def __init__(self, rows: Rows, first_origin: int) -> None:
        self.rows, self.options, self.first_origin = rows, rows.options, first_origin
        self.scan, self.roles, self.pointwise = rows.scan, rows.roles, rows.pointwise
        self.sides = sides_of(self.pointwise)
        self.extract = select(rows, self.pointwise)

    def parts(self, reading: Reading) -> list[FileTable]:
        extract = self.extract
        self._drop_empty_rows()
        for number, check in enumerate(self.rows.checks):
            extract.refuse(extract.array(f"check{number}"), check.column, check.remedy)
        origin = extract.rows() + self.first_origin if self.first_origin else extract.rows()
        judge, is_reference = self._judges()
        systems = self._systems()
        sides = [self._side(side, system) for side, system in zip(self.sides, systems, strict=True)]
        sides = self._without_lost_texts(sides)
        settled = self.rows.converted or self.rows.ours or self.rows.from_swap_and_judge
        slots = self.options.swapped_labels == "slot" and not settled
        own = self.rows.converted or self.rows.ours
        reader = CallReader(extract, self.roles, self.options, systems, slots, is_reference, own)
        call, swapped = (
            (reader.scores(), None) if self.pointwise else orders.calls(reader, self.rows)
        )
        order, inconsistent = orders.order_of_rows(reader, call, swapped, is_reference)
        calls = [call, swapped] if swapped else [call]
        human, raters = reader.labels(self.pointwise)
        if "judge_tuned" in extract:
            tuned = {TUNED: reader.flags("judge_tuned").astype(np.float32)}
            sides = [replace(side, extras={**side.extras, **tuned}) for side in sides]
        table = Table(
            item=self._items(origin),
            turn=origin.astype(np.uint64) if self.rows.from_swap_and_judge else self._key("turn"),
            repeat=self._key("repeat"),
            judge=judge,
            is_reference=is_reference,
            a=sides[0],
            b=None if self.pointwise else sides[1],
            call=call.call(),
            swapped=orders.as_made(swapped, is_reference, order),
            soft=_either([each.soft for each in calls]),
            order=order,
            inconsistent=inconsistent,
            human=human,
            slice=Labels.all("", extract.size) if self.options.over else _slices(extract),
            origin=origin,
            reading=reading,
            raters=raters,
            usage=self._usage(),
            cluster=extract.array("cluster") if "cluster" in extract else None,
            weight=self._weights(is_reference),
        )
        if self.options.over:
            table = with_periods(table, extract, self.rows)
        metric = extract.labels("metric", limits.SYSTEMS, "metrics")
        reader.check_words(metric)
        flipping = judge.take(np.flatnonzero(call.inconsistent)).counts().keys()
        part = FileTable(
            replace(table, reading=self._asked(self._reading(table.reading, systems), reader)),
            lettered=bool(swapped and swapped.lettered)
            and not (settled or self.options.swapped_labels),
            inferred=self.rows.inferred_orders,
            grades=frozenset() if settled else frozenset().union(*(each.grades for each in calls)),
            pooled_judges=frozenset(flipping | (self.rows.pooled_judges & set(judge.names))),
        )
        scale = ScaleSigns.of(reader, call.value, is_reference) if self.pointwise else None
        return [
            replace(part, table=_of_metric(part.table, metric, name, scale))
            for name in metric.names
        ]

    def _drop_empty_rows(self) -> None:
        extract = self.extract
        if self._may_be_blank() and extract.any("blank"):
            extract.keep(~extract.array("blank"))
        for name, (what, step) in _NOT_JUDGMENTS.items():
            if name in extract and extract.any(name):
                rows = extract.array(name)
                self._warn(rows, what, "Left out.", step)
                extract.keep(~rows)
        if "weight" in extract and not self.options.labels_for:
            weightless = extract.array("weight") == 0
            self._warn(weightless, "a weight of 0", "Left out.")
            extract.keep(~weightless)
        if not extract.size:
            raise NoVerdicts(f"{self.scan.name} has no rows.")
        if "too_long" in extract and extract.any("too_long"):
            raise limits.row_too_long(extract.first(extract.array("too_long")))

    def _may_be_blank(self) -> bool:
        """In a table of verdicts alone, an empty row is a failed call."""
        calls = [column for role, column in self.roles.items() if role.startswith(OUTCOMES)]
        if all(column in calls for column in self.scan.columns if column.name):
            return False
        # One column without a gap spares a columnar source from being read in full.
        return self._lacks_items if "no_item" in self.extract else self.extract.any("gap")

    @cached_property
    def _lacks_items(self) -> bool:
        return "no_item" in self.extract and self.extract.any("no_item")

    def _warn(self, rows: Bools, what: str, then: str, step: str = "", *choices: Choice) -> None:
        """With a `step` that would settle it, the warning ends a gate."""
        if size := self.scan.rows_behind(int(rows.sum())):
            first = self.extract.first(rows).removeprefix(f"{self.scan.name}, ")
            fact = f"{self.scan.name}: {count(size, 'row')} with {what}, first at {first}. {then}"
            self.scan.warnings.append(
                Notice("incomplete", f"{fact} {step}", *choices) if step else fact
            )

    def _names(self, role: str, plural: str, limit: int | None = limits.SYSTEMS) -> Labels:
        labels = self.extract.labels(role, limit, plural)
        if len(labels.names) > 1 and "" in labels.names and not self.rows.converted:
            then = f"It was named {quoted(_DEFAULTS[role])}."
            step = "" if role == "judge" and self.options.labels_for else "Fill it in."
            self._warn(labels.equals(""), f"no {printable(self.roles[role].name)}", then, step)
        return _wide(labels)

    def _systems(self) -> tuple[Labels, ...]:
        judged = self.options.judged_systems
        if judged and not self.pointwise and self.roles.keys().isdisjoint(PAIRED):
            verdicts = self.extract.labels("verdict", 2 * limits.SYSTEMS, "values of verdict")
            if name_winners(verdicts.names, self.options):
                return tuple(Labels.all(name, self.extract.size) for name in judged)
        return tuple(self._names(f"system{side}", "systems") for side in self.sides)

    def _judges(self) -> tuple[Labels, Bools]:
        labels = self._names("judge", "judges", None)
        if self.options.labels_for and labels.names == ("",):
            labels = Labels.all("human", self.extract.size)
        person = self.rows.people
        models = [name for name in labels.names if not person.fullmatch(name)]
        if len(models) > limits.SYSTEMS and not self.options.labels_for:
            raise too_many(self.scan.name, limits.SYSTEMS, "judges", "judge")
        return with_default(labels, _DEFAULTS["judge"]), rows_where(labels, person.fullmatch)

    def _side(self, side: str, system: Labels) -> Side:
        extract, features = self.extract, {}
        for name, values in extract.arrays({name: f"{name}{side}" for name in FEATURES}).items():
            low, high = np.fmin.reduce(values), np.fmax.reduce(values)
            column = self.roles.get(f"{_STEMS.get(name)}{side}")
            if column and (low < 0 or np.isinf(high)):
                extract.refuse(np.isinf(values), column, NOT_A_NUMBER)
                extract.refuse(values < 0, column, "but a count cannot be negative. Mend it")
            if not np.isnan(low):
                features[name] = values
        system = with_default(system, _DEFAULTS[f"system{side}"])
        clues = {name: f"{name}{side}" for name in extract.names((*OVERLAPS, CATEGORY), side)}
        return Side(system, self._key(f"text{side}"), features, extract.arrays(clues))

    def _without_lost_texts(self, sides: list[Side]) -> list[Side]:
        """In a plain table, an empty cell could also be a text that was not logged."""
        if self.rows.format != "table" or "text_a" not in self.extract or not sides[0].features:
            return sides
        empty = [side.features["length"] == 0 for side in sides]
        if self.extract.size >= _MANY_ROWS and any(rows.all() for rows in empty):
            then = "That column was not filled in, so length and formatting are left out."
            sides = [replace(side, features={}) for side in sides]
        else:
            then = "Its length counts as 0."
        # Lengths enter only the control for style, which a few wrong ones do not move.
        rows = empty[0] | empty[1]
        step = "If the texts were lost, fill them in." if rows.mean() > _FEW_EMPTY else ""
        texts = [self.roles[f"response{side}"].name for side in self.sides]
        is_named = all(key_of(name) in self.scan.space.seen for name in texts)
        without_texts = ignoring("the verdicts are to count without their texts", *texts)
        choices = [without_texts] if is_named else []
        self._warn(rows, "one response empty", then, step, *choices)
        return sides

    def _key(self, name: str) -> Keys:
        if name in self.extract:
            return self.extract.array(name)
        return constant(0, self.extract.size, np.uint64)

    def _items(self, origin: Ints) -> Keys:
        extract = self.extract
        if "item" not in extract:
            return np.asarray(origin.view(np.uint64) | cells.HASHED)
        item = extract.array("item")
        if item.max() == cells.NO_KEY:
            item = np.where(item == cells.NO_KEY, origin.view(np.uint64) | cells.HASHED, item)
        if self._lacks_items:
            then = "Rows that share a question must share an item, or intervals are too narrow."
            what = f"no {printable(self.roles['item'].name)}"
            self._warn(extract.array("no_item"), what, then, "Fill it in.")
        if "prompt" in extract and "item" not in self.options.column:
            prompts, items = len(np.unique(extract.array("prompt"))), len(np.unique(item))
            if prompts < 0.9 * items:
                template = (
                    "{}: id was taken for the question, but its {:,} values share {}. If id only "
                    "numbers the rows, intervals are too narrow: use {}."
                )
                mend = naming("id only numbers the rows", item=self.roles["prompt"].name)
                keep = naming("id is the question", item=self.roles["item"].name)
                shared = count(prompts, "prompt")
                message = fill(template, self.scan.name, items, shared, *mend.options)
                self.scan.warnings.append(Notice("guess", message, mend, keep))
        return item

    def _weights(self, is_reference: Bools) -> Floats | None:
        """People's labels count as the rows that they are on, so they need none."""
        if "weight" not in self.extract or self.options.labels_for:
            return None
        weights, column = self.extract.array("weight"), self.roles["weight"]
        wrong = ~(np.isfinite(weights) & (weights > 0))
        why = "but a weight is how many rows this one stands for, a number above 0. Mend it"
        self.extract.refuse(wrong & (~is_reference | is_reference.all()), column, why)
        return np.where(wrong, 1.0, weights)

    def _usage(self) -> dict[str, Floats]:
        """These are only context, so a cell that is no number is passed over."""
        found = self.extract.arrays({role: role for role in USAGE})
        return {role: np.where(np.isinf(each), np.nan, each) for role, each in found.items()}

    def _asked(self, reading: Reading, reader: CallReader) -> Reading:
        """With what the rows say of how the judge was asked."""
        if "judge_cached" in self.extract:
            flags = reader.flags("judge_cached")
            flags = flags if reader.people is None else flags[~reader.people]
            cached = bool((flags == 1).any())
            is_unknown = not cached and np.isnan(flags).any()
            reading = replace(reading, cached=None if is_unknown else cached)
        ways = self.extract.labels("judge_stopping", 100, "values of judge_stopping").names
        return replace(
            reading, sequential=reading.sequential or "until_decided" in map(folded, ways)
        )

    def _reading(self, reading: Reading, systems: tuple[Labels, ...]) -> Reading:
        roles = self.roles
        unit: LengthUnit = "words" if self.options.length_unit == "words" else "characters"
        length = roles.get(f"len{self.sides[0]}")
        if length and "token" in length.name.lower() and f"text{self.sides[0]}" not in self.extract:
            unit = "tokens"
        return replace(
            reading,
            columns={role: printable(column.name) for role, column in roles.items() if column.name},
            unused=tuple(printable(name[:40]) for name in self.rows.unused),
            notes=(*reading.notes, *self.rows.notes),
            questions=self.rows.questions,
            doubts=(*reading.doubts, *self.rows.doubts),
            sides=self.options.sides if "system_a" not in self.options.column else (),
            length_unit=unit,
            is_traced=any(squeezed(column.name) in OF_A_TRACE for column in self.scan.columns),
            named_systems=any(f"system{side}" in roles for side in self.sides)
            or systems[0].names != ("",),
            warnings=(*reading.warnings, *self.scan.warnings),
        )


_DEFAULTS = {"judge": "judge", "system": "system", "system_a": "a", "system_b": "b"}


def _either(flags: list[Bools]) -> Bools:
    soft = np.logical_or.reduce(flags)
    return soft if soft.any() != soft.all() else constant(soft[0], len(soft), np.bool_)


def _slices(extract: Extract) -> Labels:
    """The rows that an analysis keeps are held to the limit later. This refuses ids and times."""
    if "slice" in extract and extract.has_more("slice", limits.SYSTEMS):
        raise too_many_slices(MOST_SLICES)
    return extract.labels("slice")


def _wide(labels: Labels) -> Labels:
    """Codes that are safe to calculate with."""
    if len(labels.names) == 1:
        return Labels.all(labels.names[0], len(labels.codes))
    return Labels(labels.codes.astype(np.int32, copy=False), labels.names)


def _of_metric(table: Table, metric: Labels, name: str, scale: ScaleSigns | None) -> Table:
    rows = metric.equals(name) if len(metric.names) > 1 else slice(None)
    reading = replace(table.reading, metric=name)
    if not isinstance(rows, slice):
        table = subset(table, rows)
    if scale:
        reading = scale.noted(reading, rows)
    return replace(table, slice=_wide(table.slice), reading=reading)


def subset(table: Table, rows: Bools) -> Table:
    """Some rows, without the names that only the others had."""
    table = table.take(rows)
    return replace(
        table,
        judge=in_use(table.judge),
        slice=in_use(table.slice),
        a=replace(table.a, system=in_use(table.a.system)),
        b=table.b and replace(table.b, system=in_use(table.b.system)),
    )
