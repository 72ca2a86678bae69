"""One set of judgments, written in every layout under varied names, gives one set of numbers."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

from judgebias.model.unsure import Unsure
from judgebias.read.options import extended
from judgebias.read.source import Source
from tests.read.tables import options_in

SYSTEMS = [("old", "new"), ("oak", "elm"), ("baseline", "candidate"), ("gpt-4o", "llama-3-70b")]
JUDGES = [("gpt-4.1", "claude-3"), ("judge_1", "judge_2"), ("north", "south")]
METRICS = [("coherence", "relevance"), ("wit", "depth"), ("helpfulness", "tone")]
ITEMS = ["item", "question_id", "id", "ticket_id", "case_key"]
SYSTEM_COLUMNS = [
    ("system_a", "system_b"),
    ("Model 1", "Model 2"),
    ("fw_a", "fw_b"),
    ("left", "right"),
]
TWO_CALLS = [
    ("winner_ab", "winner_ba"),
    ("ab_choice", "ba_choice"),
    ("verdict", "verdict_swapped"),
    ("pickForward", "pickReversed"),
    ("order1_verdict", "order2_verdict"),
]
FLAGS = [
    ("swapped", False, True),
    ("a_first", "yes", "no"),
    ("order", "AB", "BA"),
    ("shown_first", "a", "b"),
    ("presentation_order", "original", "reversed"),
]
NOISE = {"latency_ms": 431, "total_tokens": 87, "temperature": 0.7, "created": "2026-01-05"}


@dataclass
class Names:
    """Draws each name, and the truth: two systems' items, two judges, two metrics."""

    seed: int

    def __post_init__(self):
        self.rng = np.random.default_rng(self.seed)
        self.systems, self.judges, self.metrics = map(self.any, (SYSTEMS, JUDGES, METRICS))
        self.item, self.columns = self.any(ITEMS), self.any(SYSTEM_COLUMNS)
        self.calls, self.flag = self.any(TWO_CALLS), self.any(FLAGS)
        self.letters = self.any(
            [("a", "b", "tie"), ("A", "B", "Tie"), ("model_a", "model_b", "draw")]
        )
        size, bias = self.any([30, 80]), self.any([-0.4, 0.5, 2])
        odds = self.rng.normal(0.3, 1.2, (size, 1, 1)) + self.rng.normal(0, 0.5, (size, 2, 2))
        odds += [bias, -bias]
        self.shares = np.where(np.abs(odds) < 0.15, 0.5, odds > 0)  # item, judge, order
        self.scores = self.rng.integers(1, 6, (size, 2, 2)).tolist()  # item, metric, system

    def any(self, choices):
        return choices[self.rng.integers(len(choices))]

    def letter(self, share):
        return self.letters[[1, 0, 0.5].index(share)]

    def winner(self, share):
        return [*self.systems, "tie"][[1, 0, 0.5].index(share)]

    def row(self, item, pair=True, systems=None):
        sides = dict(zip(self.columns, systems or self.systems, strict=True)) if pair else {}
        return {self.item: f"q{item}", **NOISE, **sides}


def two_columns(n, second, merged=None):
    for item, (x, y) in enumerate(n.shares[:, 0]):
        first = n.winner if second == "name" else n.letter
        said = {"slot": n.letter(1 - y), "column": n.letter(y), "name": n.winner(y)}[second]
        row = n.row(item) | dict(zip(n.calls, (first(x), said), strict=True))
        if merged:
            row["winner"] = first(x) if x == y else {"null": None}.get(merged, merged)
        yield row


def flagged_rows(n, letters, witness=False):
    name, *values = n.flag
    for order, value in enumerate(values):
        for item, share in enumerate(n.shares[:, 0, order]):
            said = {"slot": n.letter(abs(order - share)), "column": n.letter(share)}.get(letters)
            row = n.row(item) | {
                name: value,
                "raw" if witness else "verdict": said or n.winner(share),
            }
            yield row | ({"winner": n.winner(share)} if witness else {})


def exchanged_rows(n, flag):
    for item, shares in enumerate(n.shares[:, 0]):
        for order, share in enumerate(shares):
            row = n.row(item, systems=n.systems[:: 1 - 2 * order]) | {"winner": n.winner(share)}
            yield row | ({"swapped": bool(order)} if flag else {})


def orders_in_a_list(n):
    for item, shares in enumerate(n.shares[:, 0]):
        games = [
            {"order": o, "winner": n.winner(s)} for o, s in zip(["AB", "BA"], shares, strict=True)
        ]
        yield n.row(item) | {"games": games}


def column_per_judge(n, shape):
    for item, shares in enumerate(n.shares[:, :, 0]):
        said = dict(zip(n.judges, map(n.letter, shares), strict=True))
        yield (
            n.row(item)
            | {
                "columns": said,
                "suffixed": {f"{judge}_winner": verdict for judge, verdict in said.items()},
                "object": {"verdicts": said},
                "list": {"votes": [{"judge": j, "winner": v} for j, v in said.items()]},
            }[shape]
        )


def scored(n, shape):
    for item, scores in enumerate(n.scores):
        row = n.row(item, pair=False)
        for side, system in enumerate(n.systems):
            each = {metric: scores[at][side] for at, metric in enumerate(n.metrics)}
            own = row | {"model": system, "answer": "word " * (item + side + 1)}
            if shape == "long":
                yield from (own | {"dimension": m, "rating": v} for m, v in each.items())
            elif shape == "columns":
                yield own | {f"{metric}_score": value for metric, value in each.items()}
            elif shape == "object":
                yield own | {"judge": each | {"notes": "Fine."}}
            elif shape == "list":
                yield own | {"results": [{"metric": m, "score": v} for m, v in each.items()]}
        if shape == "wide":
            yield row | {
                f"{system}_{name}": value
                for side, system in enumerate(n.systems)
                for name, value in [
                    ("answer", "word " * (item + side + 1)),
                    *((f"{metric}_score", scores[at][side]) for at, metric in enumerate(n.metrics)),
                ]
            }


def both_orders(n):
    sides = [n.systems, n.systems[::-1]]
    return Counter(
        ("", "judge", *sides[order], abs(order - share))
        for shares in n.shares[:, 0]
        for order, share in enumerate(shares)
    )


def two_judges(n):
    calls = (zip(n.judges, shares, strict=True) for shares in n.shares[:, :, 0])
    return Counter(("", judge, *n.systems, share) for each in calls for judge, share in each)


def two_metrics(n):
    return Counter(
        (metric, "judge", system, 5 * (item + side + 1), scores[at][side])
        for item, scores in enumerate(n.scores)
        for at, metric in enumerate(n.metrics)
        for side, system in enumerate(n.systems)
    )


LAYOUTS = [
    *((two_columns, (second,), both_orders) for second in ("slot", "column", "name")),
    (two_columns, ("slot", "inconsistent"), both_orders),
    (two_columns, ("column", "tie"), both_orders),
    (two_columns, ("name", "null"), both_orders),
    *((flagged_rows, (letters,), both_orders) for letters in ("slot", "column", "name")),
    *((flagged_rows, (letters, True), both_orders) for letters in ("slot", "column")),
    *((exchanged_rows, (flag,), both_orders) for flag in (False, True)),
    (orders_in_a_list, (), both_orders),
    *((column_per_judge, (s,), two_judges) for s in ("columns", "suffixed", "object", "list")),
    *((scored, (s,), two_metrics) for s in ("long", "columns", "object", "list", "wide")),
]


def calls_in(tables):
    """Every call as it was shown, and the number of items."""
    found = Counter()
    for table in tables:
        for row in range(len(table)):
            who, a, value = (
                (table.reading.metric, table.judge[row]),
                table.a.system[row],
                table.call.value[row],
            )
            if table.pointwise:
                length = table.a.features["length"][row] if table.a.features else None
                found[*who, a, length, value] += 1
                continue
            b = table.b.system[row]
            if table.order[row] == 0:
                for call in [(a, b, value), (b, a, 1 - table.swapped.value[row])]:
                    found[*who, *call] += not np.isnan(call[-1])
    return +found, len({key for table in tables for key in table.item.tolist()})


def readings(source, questions=3):
    """What is read at once, or else after each answer to so many questions."""
    options = source.options
    try:
        yield source.tables()
    except Unsure as doubt:
        for choice in doubt.choices if questions else ():
            source.options = extended(options, choice.options)
            yield from readings(source, questions - 1)


def unnamed(calls):
    """Where letters are the verdicts, no value shows that `fw_a` holds systems."""
    return Counter((*call[:2], call[-1]) for call in calls.elements())


@pytest.mark.parametrize("draw", range(2))
@pytest.mark.parametrize("number", range(len(LAYOUTS)))
@pytest.mark.slow
def test_the_same_numbers_or_a_question(number, draw):
    write, arguments, truth = LAYOUTS[number]
    names = Names(seed=100 * number + draw)
    found = readings(Source(list(write(names, *arguments))))
    expected, right = truth(names), []
    for tables in found:
        calls, items = calls_in(tables)
        is_named = tables[0].reading.named_systems
        same = calls == expected if is_named else unnamed(calls) == unnamed(expected)
        # The one layout with a rule for its letters follows it in doubt, and warns.
        warned = {name for text in tables[0].reading.warnings for name in options_in(text)}
        same |= "swapped_labels" in warned and "verdict_swapped" in names.calls
        right.append(same and items == len(names.shares))
    assert any(right), (write.__name__, arguments)
