"""Which patterns in the responses, or values of other columns, go with a judge's verdicts."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import sparse

from judgebias.commands.discover.calculation import terms
from judgebias.commands.discover.calculation.logs import Log, Logs, logs_of, sides_of
from judgebias.commands.discover.calculation.terms import ITEMS_A_PATTERN, Response
from judgebias.commands.discover.result import (
    Discovery,
    PassCounts,
    PatternFinding,
    Searched,
    Sighting,
    Value,
)
from judgebias.model.categories import texts_among
from judgebias.model.patterns import END, START, Gram, PatternKind, spans_of
from judgebias.model.results import Estimate
from judgebias.stats.correlation import centred
from judgebias.stats.scan import Selected
from judgebias.table.columns import Bools, Floats, Ints, Labels
from judgebias.table.pairing.keys import group
from judgebias.table.pairing.records import count_items
from judgebias.table.verdict_table import Record

__all__ = ["discovery", "logs_of"]

_MOST_FINDINGS = 8
_MOST_VALUES = 50  # A column with more holds ids or free text.
_LONGEST_VALUE = 40
_RESTATES = 0.9  # A column that explains this much of a grade is that grade in other words.
_WORST_ERRORS = 6
_EXAMPLES = 2
_UNEVEN = 0.05


def discovery(
    logs: Logs, records: Mapping[int, Record], alpha: float, tolerance: float, confidence: float
) -> Discovery:
    """`records` are those of `logs.origins()`. All judges share the chance `alpha` of an error."""
    responses, places, cells = _responses(logs, records)
    vocabulary, has = terms.counted(responses)
    findings, searched, overrated = [], [], {}
    for log, rows, columns in zip(logs.judges, places, cells, strict=True):
        values = dict(_values(log, columns))
        search = _Search(log, responses, rows, vocabulary, has, values)
        candidates, kept = search.candidates()
        found = log.scan.search(candidates, alpha / len(logs.judges), confidence, tolerance)
        for one in islice(found, _MOST_FINDINGS):
            findings.append(search.finding(replace(one, p_value=one.p_value * len(places)), kept))
        searched.append(
            Searched(
                judge=log.graded.judge,
                against=log.against,
                n=len(log.graded),
                items=count_items(log.graded.cluster),
                patterns=len(kept),
                pointwise=len(rows) == 1,
            )
        )
        residual = log.scan.given(log.scan.values, log.scan.second, log.scan.controls).residual
        sides = np.ones(len(residual)) if len(rows) == 1 else np.sign(residual)
        overrated[log.graded.judge] = search.sightings(None, sides, residual * sides, _WORST_ERRORS)
    findings.sort(key=lambda one: -abs(one.estimate or 0))
    return Discovery(
        calls=logs.calls,
        confidence=confidence,
        notices=logs.notices,
        tolerance=tolerance,
        findings=tuple(replace(it, name=f"pattern_{n}") for n, it in enumerate(findings, 1)),
        searched=tuple(searched),
        overrated=overrated,
    )


Cells = dict[str, list[list[str]]]
"""By column, each side's value in each row."""


def _responses(
    logs: Logs, records: Mapping[int, Record]
) -> tuple[list[Response], list[Ints], list[Cells]]:
    """Each response once, in the order of their hashes; and for each judge, those of its rows."""
    found: dict[int, Response] = {}
    keys, cells, unused = [], [], set(logs.table.reading.unused)
    for log in logs.judges:
        graded, sides = log.graded, sides_of(log.graded)
        rows = [records[origin] for origin in logs.table.origin[graded.row].tolist()]
        keys.append(np.array([logs.keys(graded, side) for side in sides]))
        turned = (graded.side.text != logs.table.a.text[graded.row]).tolist()
        columns: Cells = {}
        for slot, side in enumerate(sides):
            own, other = ("_a", "_b") if slot == 0 else ("_b", "_a")
            for at, (key, row) in enumerate(zip(keys[-1][slot].tolist(), rows, strict=True)):
                end = (other if turned[at] else own) if len(sides) > 1 else ""
                if key not in found:
                    texts = (row.roles.get(role) or "" for role in ("prompt", f"response{end}"))
                    found[key] = Response(int(graded.cluster[at]), side.system[at], *texts)
                for stem, value in _further_cells(row, end, unused):
                    if stem not in columns:
                        columns[stem] = [[""] * len(rows) for _ in sides]
                    columns[stem][slot][at] = value
        cells.append(columns)
    order = np.array(sorted(found), dtype=np.uint64)
    return [found[key] for key in order.tolist()], [order.searchsorted(it) for it in keys], cells


def _further_cells(row: Record, end: str, unused: Container[str]) -> Iterator[tuple[str, str]]:
    """One side's values in the columns that have no role, by their names without `end`."""
    for name, cell in row.other.items():
        # Only NaN differs from itself.
        if name in unused and name.endswith(end) and cell is not None and cell == cell:
            value = str(cell).lower() if isinstance(cell, bool) else str(cell)
            yield name.removesuffix(end), value.strip().removesuffix(".0")


def _values(log: Log, cells: Cells) -> Iterator[tuple[Value, Bools]]:
    """Each value of a column of categories, with the rows that have it on each side."""
    for name, sides in sorted(cells.items()):
        labels = Labels.of(cell for side in sides for cell in side)
        codes = labels.codes.reshape(len(sides), -1)
        grades = (one for one in (log.scan.values, log.scan.second) if one is not None)
        if len(labels.names) > _MOST_VALUES or any(_restates(codes[0], one) for one in grades):
            continue
        texts = texts_among(labels.names, name)
        for code, value in enumerate(labels.names):
            if 0 < len(value) <= _LONGEST_VALUE:
                yield Value(name, value, value in texts), codes == code


def _restates(codes: Ints, grades: Floats) -> bool:
    return bool(centred(grades, group(codes)[0]).var() < (1 - _RESTATES) * grades.var())


@dataclass(frozen=True)
class _Search:
    log: Log
    responses: list[Response]
    rows: Ints
    """For each side, each row's response."""
    vocabulary: list[Gram | str]
    has: sparse.csr_array
    values: dict[Value, Bools]

    def candidates(self) -> tuple[sparse.csc_array, Ints]:
        """Those in which enough items differ, and their places among the terms and values."""
        sides = []
        for slot, rows in enumerate(self.rows):
            values = [sparse.csr_array(present[slot, :, None]) for present in self.values.values()]
            sides.append(sparse.hstack([self.has[rows], *values], format="csr", dtype=np.int8))
        net = sparse.csc_array(sides[0] if len(sides) == 1 else sides[0] - sides[1])
        item = self.log.scan.clusters
        by_item = sparse.csc_array((np.ones(len(item), bool), (item, np.arange(len(item)))))
        kept = np.flatnonzero(np.diff((by_item @ net.astype(bool)).indptr) >= ITEMS_A_PATTERN)
        return net[:, kept].astype(np.float32), kept

    def _pattern(self, column: int) -> tuple[PatternKind, str, Gram | str | None, Bools]:
        """Its kind and wording, what to mark for it, and the rows that have it on each side."""
        if column >= len(self.vocabulary):
            value, present = list(self.values.items())[column - len(self.vocabulary)]
            return "column", f"{value.column} = {value.cell}", None, present
        term, has = self.vocabulary[column], self.has[:, [column]].toarray()[:, 0] > 0
        if isinstance(term, str):
            return "trait", term, term, has[self.rows]
        texts = ([self.responses[at].text for at in np.flatnonzero(it)] for it in (has, ~has))
        gram, spelled = terms.widened(term, *texts)
        if gram[0] == START:
            return "opening", spelled, gram, has[self.rows]
        return "ending" if gram[-1] == END else "phrase", spelled, gram, has[self.rows]

    def finding(self, found: Selected, kept: Ints) -> PatternFinding:
        log = self.log
        kind, pattern, marks, present = self._pattern(kept[found.column])
        if isinstance(marks, tuple):  # A few have the words that were tested, but not all of these.
            present = self._with_whole(present, kind, pattern, marks)
        side = present[0].astype(np.float64) - present[1:].sum(axis=0)
        low, size, high = np.clip([found.ci[0], found.estimate, found.ci[1]], -1, 1).tolist()
        items = count_items(log.graded.cluster, side != 0)
        logged = Estimate(estimate=size, ci=(low, high), n=int((side != 0).sum()), items=items)
        logged = log.units.of(logged)

        distinct, first = np.unique(self.rows, return_index=True)
        has = present.ravel()[first]
        systems = Labels.of(self.responses[at].system for at in distinct)
        written, marked = np.bincount(systems.codes), np.bincount(systems.codes, has)
        # How much more often each system has the pattern than the others together.
        ahead = marked / written - (has.sum() - marked) / np.maximum(len(has) - written, 1)
        can_gain = (written >= ITEMS_A_PATTERN) & (len(written) > 1)
        ahead = np.where(can_gain, np.sign(size) * ahead, 0.0)
        uneven = ahead.max() >= _UNEVEN
        similar = dict.fromkeys(self._pattern(kept[at])[1] for at in found.twins[1:5])
        place = kept[found.column] - len(self.vocabulary)
        return PatternFinding(
            **vars(logged),
            judge=log.graded.judge,
            name="",
            baseline=0.0,
            evidence="reference" if log.against == "reference" else "observed",
            status="association",
            unit=log.units.unit,
            p_value=found.p_value,
            reason=None if found.own_lean or not log.against else "people_lean_more",
            pattern=pattern,
            kind=kind,
            value=list(self.values)[place] if kind == "column" else None,
            similar=tuple(it for it in similar if it.lower() not in pattern.lower())[:3],
            against=log.against,
            logged=logged,
            responses=int(has.sum()),
            share=float(has.mean()),
            systems=dict(zip(systems.names, (marked / written).tolist(), strict=True)),
            favours=systems.names[ahead.argmax()] if uneven else None,
            gain=float(ahead.max() * abs(size) * log.units.span) if uneven else None,
            examples=self._examples(marks, side, found.residual, np.sign(size)),
            units=log.units,
            passes=self._passes(present[0], found.residual * np.sign(size)),
        )

    def _with_whole(self, present: Bools, kind: PatternKind, pattern: str, gram: Gram) -> Bools:
        """Those of `present` that have all of a widened run of words."""
        texts = ((at, self.responses[at].text) for at in np.unique(self.rows[present]))
        has_it = {"opening": str.startswith, "ending": str.endswith}.get(kind, str.__contains__)
        whole = [at for at, text in texts if has_it(text, pattern) or spans_of(gram, text)]
        return np.isin(self.rows, whole)

    def _examples(
        self, marks: Gram | str | None, side: Floats, residual: Floats, sign: float
    ) -> tuple[Sighting, ...]:
        """The judge's errors that make the pattern. They may lie among the responses without it,
        as when it spots only those refusals that have some phrase."""
        graded, second = self.log.graded, self.log.second
        if second is None or (
            self.log.against == "reference" and graded.grades.kind == "two_scales"
        ):
            return self.sightings(marks, side, residual * side * sign, _EXAMPLES)
        error, lacks = sign * (graded.verdict - second), side == 0
        if graded.other is None and lacks.any() and -error[lacks].mean() > error[~lacks].mean():
            found = self.sightings(None, 1.0 * (lacks & (error < 0)), -residual * sign, _EXAMPLES)
            return tuple(replace(one, has_pattern=False) for one in found)
        wrong = side * (error * side > 0)
        return self.sightings(
            marks, wrong if wrong.any() else side, residual * side * sign, _EXAMPLES
        )

    def sightings(
        self, marks: Gram | str | None, side: Floats, error: Floats, most: int
    ) -> tuple[Sighting, ...]:
        """The largest errors, an item each; among near equals the shortest, which read best."""
        graded, second = self.log.graded, self.log.second
        size = np.nan_to_num(graded.side.features["length"])
        shown: dict[int, Sighting] = {}
        for at in np.lexsort((self.rows[0], size, -(4 * error).round(), side == 0)):
            sides = self.rows[::-1, at] if side[at] < 0 else self.rows[:, at]
            own, *rival = (self.responses[row] for row in sides)
            spans = spans_of(marks, own.text, own.prompt) if marks else []
            if own.item not in shown and side[at] and (spans or not marks):
                given = [graded.score[at], np.nan if second is None else second[at]]
                judged, expected = (float(it if side[at] > 0 else 1 - it) for it in given)
                shown[own.item] = Sighting(
                    system=own.system,
                    prompt=own.prompt,
                    response=own.text,
                    marked=tuple(spans[:20]),
                    rival=rival[0].text if rival else None,
                    judged=judged,
                    expected=None if second is None else expected,
                )
            if len(shown) == most:
                break
        return tuple(shown.values())

    def _passes(self, present: Bools, error: Floats) -> PassCounts | None:
        """Under the label where most of the difference lies."""
        log, passed = self.log, self.log.graded.score > 0.5
        if log.against != "reference" or log.units.kind != "pass_rate":
            return None
        label = max((0, 1), key=lambda it: error[present & (log.second == it)].sum())
        some, others = (passed[(log.second == label) & rows] for rows in (present, ~present))
        if not (len(some) and len(others)):
            return None
        with_pattern, without = ((int(one.sum()), len(one)) for one in (some, others))
        return PassCounts(people_passed=bool(label), with_pattern=with_pattern, without=without)
