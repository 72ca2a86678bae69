"""The verdict table: what every reader produces and every command consumes.

Texts are reduced to keys and features while reading. Keys depend on content alone, so tables
that were reduced on different machines concatenate, and an item that spans files counts once.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from typing import Any, Literal, TypeVar

import numpy as np

from judgebias.model.grading import LabelsChosen
from judgebias.model.notices import Notice
from judgebias.model.questions import Conversation
from judgebias.model.results import Scale
from judgebias.model.vocabulary import FEATURES, FeatureName
from judgebias.table import columns
from judgebias.table.columns import Bools, Floats, Ints, Keys, Labels, Rows, Selection, constant

LengthUnit = Literal["characters", "words", "tokens"]
_Name = TypeVar("_Name", bound=str)

OVERLAPS = ("recall", "precision")
"""The gold answer's words that a response holds, as a share of its letters and of the response."""
CATEGORY = "category_"
"""Followed by a column's name: a hash of the row's value there."""
UNREACHED = "unreached"
"""The chance that no draw of saved votes could have taken the response."""
TUNED = "tuned"
"""1 if the row's item had a part in making a judge, so that no label on it counts."""
STANDS_FOR = "stands_for"
"""Of a saved vote: one over the chance with which its response or pair was drawn."""


class Order(IntEnum):
    SHOWN = 0
    """`call` showed a first."""
    UNKNOWN = 1
    """a may not have been first."""
    POOLED = 2
    """`call` already merges both orders."""


@dataclass(frozen=True)
class Side:
    """One response of each row."""

    system: Labels
    text: Keys
    """A hash of the response; 0 without a text."""
    features: Mapping[FeatureName, Floats]
    """Those that the source gives, as float32; NaN where a row lacks one."""
    extras: Mapping[str, Floats] = field(default_factory=dict)
    """What only a correction by labels needs, as float32, under the names above."""

    def take(self, rows: Rows) -> Side:
        features, extras = _taken(self.features, rows), _taken(self.extras, rows)
        return Side(self.system.take(rows), columns.take(self.text, rows), features, extras)

    @classmethod
    def concatenate(cls, parts: Sequence[Side]) -> Side:
        sizes = [len(part.text) for part in parts]
        features = _joined([part.features for part in parts], sizes, np.float32)
        return cls(
            Labels.concatenate([part.system for part in parts]),
            columns.concatenate([part.text for part in parts]),
            {name: features[name] for name in FEATURES if name in features},
            _joined([part.extras for part in parts], sizes, np.float32),
        )


def _taken(named: Mapping[_Name, Floats], rows: Rows) -> dict[_Name, Floats]:
    return {name: columns.take(values, rows) for name, values in named.items()}


def _joined(
    parts: Sequence[Mapping[_Name, Floats]], sizes: Sequence[int], dtype: type = np.float64
) -> dict[_Name, Floats]:
    """Named columns end to end, with NaN where a part lacks one."""
    return {
        name: columns.concatenate(
            [p.get(name, constant(np.nan, n, dtype)) for p, n in zip(parts, sizes, strict=True)]
        )
        for name in dict.fromkeys(name for part in parts for name in part)
    }


@dataclass(frozen=True)
class Judgments:
    """One judge call of each row. A NaN value without a failure means that none was made."""

    value: Floats
    """float64: a's share of the win (1, 0.5, 0 or a probability), or the score."""
    failure: Labels
    """Why the call has no value; "" for any other."""

    @classmethod
    def absent(cls, size: int) -> Judgments:
        return cls(constant(np.nan, size, np.float64), Labels.all("", size))

    def made(self) -> Bools:
        return ~np.isnan(self.value) | ~self.failure.equals("")

    def failures(self) -> Counter[str]:
        return Counter({reason: n for reason, n in self.failure.counts().items() if reason})

    def take(self, rows: Rows) -> Judgments:
        return Judgments(columns.take(self.value, rows), self.failure.take(rows))

    @classmethod
    def concatenate(cls, parts: Sequence[Judgments]) -> Judgments:
        return cls(
            columns.concatenate([part.value for part in parts]),
            Labels.concatenate([part.failure for part in parts]),
        )


@dataclass(frozen=True)
class Reading:
    """How a source was understood."""

    sources: tuple[str, ...] = ()
    """File names as the user gave them; a frame has a description."""
    format: str = "table"
    columns: Mapping[str, str] = field(default_factory=dict)
    """Role to the column that filled it."""
    unused: tuple[str, ...] = ()
    """A plain table's other columns."""
    metric: str = ""
    """Tells apart the tables of a source that holds several metrics."""
    length_unit: LengthUnit = "characters"
    named_systems: bool = False
    """False where the systems default to `a` and `b`, or to one unnamed system."""
    excluded: Mapping[str, int] = field(default_factory=dict)
    """Calls that were read but are in no row, by reason."""
    blind_spots: Mapping[str, str] = field(default_factory=dict)
    """Finding name to why this format cannot show it, and what to run instead."""
    warnings: tuple[str, ...] = ()
    sides: tuple[str, ...] = ()
    """The names that an option or the layout gave to sides that no column names."""
    models: Mapping[str, str] = field(default_factory=dict)
    """System to the model behind it, where the system's name does not say."""
    lower_is_better: bool | None = None
    """As the source records it; None if it does not."""
    passes_score_lower: bool = False
    """Whether the rows that the file itself passes have the lower mean score."""
    worded: frozenset[str] = frozenset()
    """Whichever of "score" and "human" were words that say which is better, such as pass."""
    two_valued: frozenset[str] = frozenset()
    """Whichever of them are known to have no grade above 1, as true and false have none."""
    scale: Scale = field(default_factory=Scale)
    doubts: tuple[Notice, ...] = ()
    """What could overturn a result. One whose sentence is among the warnings is also said above
    the answer; any other speaks only under a gate."""
    questions: tuple[Notice, ...] = ()
    """What an answer would only add to. They are looked for if the source is to be described."""
    cached: bool | None = None
    """Whether any of the judge's replies came from a cache; None if the source does not say."""
    sequential: bool = False
    """Whether the run or the voting that wrote it was to stop once a gate was decided."""
    notes: tuple[str, ...] = ()
    """What was inferred, or taken in an unusual way."""
    labels_chosen: LabelsChosen | None = None
    """Of saved votes: how the responses were drawn."""
    budget: int | None = None
    """Of saved votes whose drawing was to stop once a gate is decided: the most that it was to
    take, if that is one number. `sequential` is then set."""
    skips_identical: bool = False
    """Of saved grades: whether their draw left out answers that two systems gave alike."""
    is_traced: bool = False
    """Whether each row has a time or a trace's id, so that equal rows are no duplicates."""
    same_answers: bool = False
    """Of a reference: whether the user vouches that it was made on the judged responses."""

    @property
    def has_items(self) -> bool:
        """By an id or a prompt. Without one, equal responses or the rows' places stand in."""
        return not self.columns.keys().isdisjoint(("item", "prompt"))

    @property
    def score_name(self) -> str:
        """What `direction` calls these scores."""
        return self.metric or self.columns.get("score", "score")

    @classmethod
    def merge(cls, parts: Sequence[Reading]) -> Reading:
        chosen = {part.labels_chosen for part in parts}
        cached = {part.cached for part in parts}
        is_unknown = None in cached and True not in cached
        return replace(
            parts[0],
            sources=tuple(dict.fromkeys(name for part in parts for name in part.sources)),
            columns={role: name for part in parts for role, name in part.columns.items()},
            unused=tuple(dict.fromkeys(name for part in parts for name in part.unused)),
            named_systems=any(part.named_systems for part in parts),
            excluded=dict(sum((Counter(part.excluded) for part in parts), Counter())),
            blind_spots={name: why for part in parts for name, why in part.blind_spots.items()},
            warnings=tuple(dict.fromkeys(text for part in parts for text in part.warnings)),
            models={system: model for part in parts for system, model in part.models.items()},
            passes_score_lower=any(part.passes_score_lower for part in parts),
            lower_is_better=next(
                (part.lower_is_better for part in parts if part.lower_is_better is not None), None
            ),
            worded=frozenset().union(*(part.worded for part in parts)),
            two_valued=frozenset().union(*(part.two_valued for part in parts)),
            cached=None if is_unknown else True in cached,
            labels_chosen=chosen.pop() if len(chosen) == 1 else None,
            budget=None,
            is_traced=any(part.is_traced for part in parts),
            skips_identical=any(part.skips_identical for part in parts),
            sequential=any(part.sequential for part in parts),
            notes=tuple(dict.fromkeys(text for part in parts for text in part.notes)),
            doubts=tuple(dict.fromkeys(doubt for part in parts for doubt in part.doubts)),
        )


@dataclass(frozen=True)
class Table:
    """A row is one judge's look at one pair, or at one response, as the source gave it.

    Values always speak of the columns: 1 means that a won, whichever response was shown first.
    Two rows that are the two orders of one pair stay two rows; `pairing` joins them.
    """

    item: Keys
    """From the item column, else the prompt, else the unordered texts, else the row itself."""
    turn: Keys
    """0 without the column."""
    repeat: Keys
    """0 without the column."""
    judge: Labels
    is_reference: Bools
    """Whether the judge is a person; `judge` then names the rater."""
    a: Side
    b: Side | None
    """None in a pointwise table."""
    call: Judgments
    """The call that showed a first, as far as `order` says so."""
    swapped: Judgments
    """The call that showed b first."""
    soft: Bools
    """Whether the values are probabilities or graded verdicts, which two orders average."""
    order: Ints
    inconsistent: Floats
    """For pooled rows: 1 if the two orders disagreed, 0 if not, NaN if that is not known."""
    human: Floats
    """The reference's value for the row's pair or response; NaN without one."""
    slice: Labels
    """The `--by` column; "" without one."""
    origin: Ints
    """int64, opaque: the reader finds the row's texts again by it."""
    reading: Reading
    ungraded: Floats | None = None
    """`call` as the source gave it, where `reading.scale` has turned it into other values."""
    raters: Mapping[str, Floats] = field(default_factory=dict)
    """Single raters' values beside `human`, by role: human_1, human_2 and so on."""
    usage: Mapping[str, Floats] = field(default_factory=dict)
    """What the row's calls took, as far as the source says: "tokens" and "cost"."""
    cluster: Keys | None = None
    """Rows that share it are not independent, such as a session's; 0 for a row in none."""
    weight: Floats | None = None
    """float64, above 0: how many rows this one stands for."""
    times: Mapping[str, Floats] = field(default_factory=dict)
    """Until the rows are cut into periods: each one's time, in each way that it can be read."""

    def __len__(self) -> int:
        return len(self.item)

    @property
    def pointwise(self) -> bool:
        return self.b is None

    def take(self, rows: Selection | Rows) -> Table:
        chosen = rows if isinstance(rows, slice) else columns.indices(rows)
        taken: dict[str, Any] = {}
        for name in _COLUMNS:
            column = getattr(self, name)
            if isinstance(column, np.ndarray):
                taken[name] = columns.take(column, chosen)
            elif isinstance(column, Mapping):
                taken[name] = _taken(column, chosen)
            elif column is not None:
                taken[name] = column.take(chosen)
        return replace(self, **taken)

    @classmethod
    def concatenate(cls, parts: Sequence[Table]) -> Table:
        """Join tables that are all pairwise or all pointwise."""
        if len(parts) == 1:
            return parts[0]
        joined: dict[str, Any] = {}
        for name in _COLUMNS:
            each = [getattr(part, name) for part in parts]
            if any(column is None for column in each):
                joined[name] = None
            elif isinstance(each[0], np.ndarray):
                joined[name] = columns.concatenate(each)
            elif isinstance(each[0], Mapping):
                joined[name] = _joined(each, [len(part) for part in parts])
            else:
                joined[name] = type(each[0]).concatenate(each)
        return replace(parts[0], **joined, reading=Reading.merge([part.reading for part in parts]))


_COLUMNS = tuple(column.name for column in fields(Table) if column.name != "reading")


NO_ANSWER = "the system gave no answer"
"""The failure of a row whose system crashed, so that no judge and no person could grade it."""

RESPONSE_ROLES = ("response", "response_a", "response_b")


@dataclass(frozen=True)
class Record:
    """One source row with its texts, for what people or judges must read."""

    origin: int
    roles: Mapping[str, str | None]
    """Text by role: item, turn, prompt, system_a, response_a, reasoning and so on."""
    other: Mapping[str, Any]
    """The columns that have no role, under their own names."""
    names: Mapping[str, str] = field(default_factory=dict)
    """Role to the column that filled it."""
    conversations: tuple[Conversation, ...] = ()
    """Where the row has them: one a side, each ending in the answer that is judged."""
    human: float | None = None
    """The `human` label as a command reads it: a's share of the win, or the grade."""
