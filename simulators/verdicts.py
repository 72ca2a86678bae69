"""Simulated verdict tables with planted biases, built directly as the compact table.

Each response has a latent quality. A grader sees the difference in quality times its
sharpness, plus its biases, as the log-odds that a wins.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from judgebias.model.vocabulary import FORMATTING, FeatureName
from judgebias.table.columns import Floats, Ints, Labels, constant
from judgebias.table.verdict_table import Judgments, Order, Reading, Side, Table


@dataclass(frozen=True, kw_only=True)
class Grader:
    """Biases are in log-odds: per unit of (a - b) / (a + b) for a feature."""

    name: str = "judge"
    sharpness: float = 1.0
    position: float = 0.0
    likes: Mapping[FeatureName, float] = field(default_factory=dict)
    favours: Mapping[str, float] = field(default_factory=dict)
    """Log-odds added for a system."""
    length_shape: Literal["ratio", "step", "difference"] = "ratio"
    quirk: float = 0.0
    """The spread of its own lasting opinion of each response, which both orders share."""
    ties: float = 0.0
    """Calls whose noisy log-odds lie within this of 0 are ties."""
    soft: bool = False
    failures: float = 0.0


@dataclass(frozen=True, kw_only=True)
class World:
    items: int = 400
    pairs_per_item: int = 1
    unequal: bool = False
    """Draws item sizes from a heavy-tailed distribution with the same mean."""
    quality: Mapping[str, float] = field(default_factory=lambda: {"new": 0.0, "old": 0.0})
    wordiness: Mapping[str, float] = field(default_factory=dict)
    """A system's shift in log length."""
    prettiness: Mapping[str, float] = field(default_factory=dict)
    """A system's shift in the log of its formatting counts."""
    length_quality: float = 0.0
    """Real quality per unit of log length."""
    item_spread: float = 0.5
    """How much a system's quality varies from item to item: what makes items clusters."""


@dataclass(frozen=True)
class Sample:
    item: Ints
    a: Side
    b: Side
    quality_a: Floats
    quality_b: Floats

    @property
    def advantage(self) -> Floats:
        return self.quality_a - self.quality_b

    def log_odds(self, grader: Grader, rng: np.random.Generator) -> Floats:
        """That a wins, before any slot effect."""
        odds = grader.sharpness * self.advantage + grader.quirk * rng.normal(size=len(self.item))
        for feature, weight in grader.likes.items():
            a, b = self.a.features[feature], self.b.features[feature]
            contrast = (a - b) / np.maximum(a + b, 1)
            if feature == "length" and grader.length_shape == "step":
                contrast = np.sign(contrast) / 4
            elif feature == "length" and grader.length_shape == "difference":
                contrast = np.tanh((a - b) / 600) / 2
            odds = odds + weight * contrast
        for system, bonus in grader.favours.items():
            side = self.a.system.equals(system).astype(float) - self.b.system.equals(system)
            odds = odds + bonus * side
        return odds


def draw(world: World, rng: np.random.Generator) -> Sample:
    """Side a holds the system whose name sorts first."""
    sizes = np.full(world.items, world.pairs_per_item)
    if world.unequal:
        weights = rng.lognormal(-0.72, 1.2, world.items)
        sizes = 1 + rng.poisson((world.pairs_per_item - 1) * weights)
    item = np.repeat(np.arange(world.items), sizes)
    names = tuple(sorted(world.quality))
    one = rng.integers(len(names), size=len(item))
    other = (one + rng.integers(1, len(names), size=len(item))) % len(names)
    item_length = rng.normal(0, 0.4, world.items)
    knack = rng.normal(0, world.item_spread, (world.items, len(names)))

    def of_system(values: Mapping[str, float], codes: Ints) -> Floats:
        return np.array([values.get(name, 0.0) for name in names])[codes]

    def respond(codes: Ints) -> tuple[Side, Floats]:
        stretch = of_system(world.wordiness, codes) + rng.normal(0, 0.4, len(item))
        length = np.rint(800 * np.exp(item_length[item] + stretch))
        features: dict[FeatureName, Any] = {"length": length}
        for name in FORMATTING:
            features[name] = rng.poisson(1.5 * np.exp(stretch + of_system(world.prettiness, codes)))
        quality = of_system(world.quality, codes) + knack[item, codes]
        quality = quality + world.length_quality * stretch + rng.normal(0, 0.8, len(item))
        counts = {name: values.astype(np.float32) for name, values in features.items()}
        text = rng.integers(1, 1 << 63, len(item), dtype=np.uint64)
        return Side(Labels(codes.astype(np.int32), names), text, counts), quality

    a, quality_a = respond(np.minimum(one, other))
    b, quality_b = respond(np.maximum(one, other))
    return Sample(item, a, b, quality_a, quality_b)


def judge(
    sample: Sample,
    graders: Sequence[Grader],
    rng: np.random.Generator,
    *,
    design: Literal["both_orders", "randomised", "fixed", "pooled"] = "both_orders",
    people: Grader | None = None,
    labelled: float = 1.0,
    votes: int = 1,
) -> Table:
    """The graders' verdicts, with `votes` votes of `people` on a random share of the pairs."""
    parts = [_judge_once(sample, grader, design, rng) for grader in graders]
    if people is not None:
        chosen = rng.permutation(len(sample.item))[: round(labelled * len(sample.item))]
        odds = sample.log_odds(people, rng)
        for vote in range(votes):
            rows = table_of(sample, f"rater_{vote}", _call(odds, people, rng), None, people.soft)
            parts.append(replace(rows, is_reference=~rows.is_reference).take(chosen))
    return Table.concatenate(parts)


def score(
    sample: Sample,
    graders: Sequence[Grader],
    rng: np.random.Generator,
    *,
    people: Grader | None = None,
) -> Table:
    """Both responses of each pair, scored alone from 1 to 10; people's scores are in `human`."""
    side = Side.concatenate([sample.a, sample.b])
    quality = np.concatenate([sample.quality_a, sample.quality_b])
    both = Sample(np.tile(sample.item, 2), side, side, quality, quality)

    def grade(grader: Grader) -> Floats:
        merit = grader.sharpness * quality + rng.logistic(size=len(quality)) / np.sqrt(2)
        for feature, weight in grader.likes.items():
            logs = np.log1p(side.features[feature])
            merit += weight * (logs - logs.mean()) / 2
        for system, bonus in grader.favours.items():
            merit += bonus * side.system.equals(system)
        return np.asarray(np.rint(5.5 + 2 * merit / np.hypot(grader.sharpness, 1)).clip(1, 10))

    tables = [
        replace(table_of(both, one.name, _failing(grade(one), one, rng), None, False), b=None)
        for one in graders
    ]
    if people is not None:
        human = grade(people)
        tables = [replace(table, human=human) for table in tables]
    return Table.concatenate(tables)


def _judge_once(sample: Sample, grader: Grader, design: str, rng: np.random.Generator) -> Table:
    size, odds = len(sample.item), sample.log_odds(grader, rng)
    call = _call(odds + grader.position, grader, rng)
    swapped = _call(odds - grader.position, grader, rng)
    table = table_of(sample, grader.name, call, swapped, grader.soft)
    if design == "both_orders":
        return table
    table = replace(table, swapped=Judgments.absent(size))
    if design == "pooled":
        differ = call.value != swapped.value
        merged = np.where(differ & ~np.isnan(call.value), 0.5, call.value)
        pooled = constant(Order.POOLED, size, np.int8)
        return replace(
            table, call=Judgments(merged, call.failure), order=pooled, inconsistent=differ * 1.0
        )
    if design == "fixed":
        return table
    b_first = rng.random(size) < 0.5
    exchanged = replace(
        table, a=sample.b, b=sample.a, call=Judgments(1 - swapped.value, swapped.failure)
    )
    return Table.concatenate([table.take(~b_first), exchanged.take(b_first)])


def _call(odds: Floats, grader: Grader, rng: np.random.Generator) -> Judgments:
    if grader.soft:
        value = 1 / (1 + np.exp(-odds - rng.normal(0, 0.5, len(odds))))
    else:
        noisy = odds + rng.logistic(size=len(odds))
        value = np.where(np.abs(noisy) < grader.ties, 0.5, noisy > 0)
    return _failing(value, grader, rng)


def _failing(value: Floats, grader: Grader, rng: np.random.Generator) -> Judgments:
    failed = rng.random(len(value)) < grader.failures
    return Judgments(
        np.where(failed, np.nan, value), Labels(failed.astype(np.int32), ("", "failed"))
    )


def table_of(
    sample: Sample, name: str, call: Judgments, swapped: Judgments | None, soft: bool
) -> Table:
    size = len(sample.item)
    return Table(
        item=sample.item.astype(np.uint64),
        turn=constant(0, size, np.uint64),
        repeat=constant(0, size, np.uint64),
        judge=Labels.all(name, size),
        is_reference=constant(False, size, np.bool_),
        a=sample.a,
        b=sample.b,
        call=call,
        swapped=swapped or Judgments.absent(size),
        soft=constant(soft, size, np.bool_),
        order=constant(Order.SHOWN, size, np.int8),
        inconsistent=constant(np.nan, size, np.float64),
        human=constant(np.nan, size, np.float64),
        slice=Labels.all("", size),
        origin=np.arange(size),
        reading=Reading(sources=("simulated",), columns={"item": "item"}, named_systems=True),
    )
