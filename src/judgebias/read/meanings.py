"""Whether a table's scores are known to mean what they were taken to mean."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from judgebias.model.notices import Notice
from judgebias.model.reading import ReadSettings, typable
from judgebias.model.text import Option, fill
from judgebias.model.unsure import Choice, Unsure
from judgebias.read.names import is_known_good, key_of, words
from judgebias.read.quoting import quoted
from judgebias.table.columns import Floats, is_constant
from judgebias.table.verdict_table import Reading, Table

_LOW_CODES = (-1, -9, -99, -999, -9999)
_HIGH_CODES = {99: 10, 999: 100, 9999: 100}
"""Each with the top of the longest scale on which it cannot be a score."""
_ENOUGH = 10
_UP_TO_ONE = ("promptfoo", "deepeval", "braintrust", "lm-eval")
"""Tools none of whose scales starts at 1."""
_INSPECTS_OWN = re.compile(r"(?:model_graded_(?:qa|fact)|match|includes|pattern|choice)(?![a-z_/])")


@dataclass(frozen=True)
class ScoresSeen:
    """The scores of the judges, or of people; `low` and `high` are NaN if there are none."""

    low: float
    high: float
    is_binary: bool

    @classmethod
    def of(cls, columns: Sequence[Floats]) -> ScoresSeen:
        columns = [column[:1] if is_constant(column) else column for column in columns]
        low = float(np.fmin.reduce([np.fmin.reduce(c, initial=np.nan) for c in columns]))
        high = float(np.fmax.reduce([np.fmax.reduce(c, initial=np.nan) for c in columns]))
        within = low >= 0 and high <= 1
        return cls(low, high, within and not any(((c > 0) & (c < 1)).any() for c in columns))

    @property
    def is_all_ones(self) -> bool:
        return self.low == self.high == 1


def direction_of(options: ReadSettings, name: str) -> str | None:
    """What `direction` says of a metric, or of the column of scores."""
    for same in (str, key_of):
        for given, way in options.direction.items():
            if same(given) == same(name):
                return way
    return None


def is_lower_better(options: ReadSettings, name: str) -> bool | None:
    """For one metric, by any of the three options; None if the user has not said."""
    way = direction_of(options, name)
    return options.said_lower_is_better if way is None else way == "lower"


def _passes_at_one(reading: Reading) -> bool:
    """By the tool's own rule, whatever the user has called the metric."""
    is_inspects = reading.format == "inspect" and _INSPECTS_OWN.match(reading.metric)
    return reading.format == "promptfoo" or bool(is_inspects)


def direction_doubts(table: Table, options: ReadSettings) -> Iterator[Notice]:
    """No list of faults can be complete, so a name has to be known to be good."""
    reading, name = table.reading, table.reading.score_name
    is_told = is_lower_better(options, name) is not None or reading.lower_is_better is not None
    if is_told or "score" in reading.worded or _passes_at_one(reading):
        return
    # Several columns of one metric are named after their systems or judges.
    owners = [*table.judge.names, *table.a.system.names] if "/" in name else []
    of_owners = {word for owner in owners for word in words(owner)} if not reading.metric else ()
    is_good = is_known_good(word for word in words(name) if word not in of_owners)
    if reading.passes_score_lower or not is_good:
        yield direction_doubt(name, "score" if owners and not reading.metric else "")


def direction_doubt(name: str, called: str = "") -> Notice:
    called = called or quoted(name)
    choices = (
        Choice(f"a {way} {called} is better", (Option("direction", {typable(name): way}),))
        for way in ("higher", "lower")
    )
    message = f"Nothing says whether a higher {called} is better or worse."
    return Notice("direction", message, *choices)


def code_caveats(
    reading: Reading,
    whose: str,
    columns: Sequence[Floats],
    own: ScoresSeen,
    judges: ScoresSeen | None,
) -> Iterator[Notice]:
    """A number that stands for no score. `judges` is given where these are people's labels."""
    codes = [own.low] if own.low in _LOW_CODES else []
    if own.high in _HIGH_CODES:
        codes.append(own.high)
    for code in (code for code in codes if code not in reading.scale.confirmed):
        others = [column[column != code] for column in columns]
        rest = ScoresSeen.of([column[~np.isin(column, codes)] for column in others])
        if code > 0:
            known = sum(int((~np.isnan(column)).sum()) for column in others)
            is_plain = is_odd = rest.high <= _HIGH_CODES[int(code)] and known >= _ENOUGH
        elif code < -1:
            is_plain = is_odd = not (rest.low < -5 or (code == -9 and rest.low < 0))
        else:
            has_more = rest.high >= 0 and not rest.is_binary
            # Alone, -1, 0 and 1 may well be a scale. Beside a judge that has no -1, they are not.
            is_plain = not rest.low < 0 and (has_more or bool(judges and judges.low >= 0))
            is_odd = is_plain or 0 <= rest.low < 1
        if not is_odd:
            continue
        none, itself = (Option("score_values", f"{code:g}={to}") for to in ("failed", f"{code:g}"))
        choices = [
            Choice(f"{code:g} stands for no {'label' if judges else 'score'}", (none,)),
            Choice(f"{code:g} is a grade like the others", (itself,)),
        ]
        if code == -1 and rest.is_all_ones:  # Thumbs up and down.
            choices.insert(0, Choice("-1 is a fail", (Option("score_values", "-1=0"),)))
        of = f" for {quoted(reading.metric)}" if reading.metric else ""
        fact = f"{whose}{of} are {code:g}"
        if not np.isnan(rest.low):
            fact = f"Some of {fact}, and the rest run from {rest.low:g} to {rest.high:g}"
        fact = f"{fact[0].upper()}{fact[1:]}."
        if is_plain:
            raise Unsure(fact, choices)
        message = fill("{} If it stands for a call that failed, add {}.", fact, none)
        yield Notice("scale", message, *choices)


def ones_doubts(
    reading: Reading, judges: ScoresSeen, humans: ScoresSeen, known: frozenset[str]
) -> Iterator[Notice]:
    """Nothing but 1s: all passes, or all the worst of 1 to 5? `known` have just two grades."""
    scale = reading.scale
    if scale.lower_is_better or 1 in scale.confirmed:
        return
    of = f" for {quoted(reading.metric)}" if reading.metric else ""
    as_read, top = Option("score_values", "1=1"), f"{np.fmax(judges.high, humans.high):g}"
    scaled = Option("score_values", f"1=1,{top}={top}" if top != "1" else "1=1,5=5")
    is_known = "score" in known or reading.format in _UP_TO_ONE or _passes_at_one(reading)
    is_known |= humans.high <= 1 and (humans.low < 1 or "human" in known)
    if humans.is_all_ones and judges.high > 1 and "human" not in known:
        fact = f"People's labels{of} are all 1, beside scores of up to {top}."
    elif judges.is_all_ones and not is_known and (scale.pass_at is None or humans.high > 1):
        fact = f"Every score{of} is 1."
        # A pass mark is plainer, but would cut other metrics and people's scale too.
        if not (reading.metric or humans.high > 1):
            as_read, scaled = Option("pass_at", 1), Option("pass_at", 2)
    else:
        return
    yield Notice(
        "scale",
        f"{fact} That may be a pass, or the lowest grade of a scale.",
        Choice("1 is a pass", (as_read,)),
        Choice("1 is the lowest grade", (scaled,)),
    )
