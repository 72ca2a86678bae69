"""The codes of what can stand between a result and a gate that passes."""

from typing import Literal

DoubtName = Literal[
    # Of reading.
    "direction",
    "guess",
    "unused_column",
    "scale",
    "incomplete",
    # Of the labels.
    "no_labels",
    "labels",
    "stale_labels",
    # Of the judge and of what it was given.
    "position",
    "style",
    "flips",
    "self_preference",
    "failures",
    "selection",
    "judges",
    "leniency",
    "blind",
    # Of what the data can show.
    "chance",
    "unmeasured",
    "unshared",
    "cached",
    "other",
]

OF_LABELS: tuple[DoubtName, ...] = ("no_labels", "labels", "stale_labels")
"""These do not touch a gate that uses no label."""

Cause = Literal[
    "one_order",
    "separate_judges",
    "second_order_chosen",
    "pairs_chosen",
    "unanswered",
    "refuted",
    "labels_chosen",
    "no_lengths",
    "few_pairs",
    "extrapolated",
    "style",
    "flips",
    "undiscerning",
    "own",
    "uneven_items",
    "failures",
    "unscored",
    "few_items",
    "no_labels",
    "one_side_labelled",
    "too_close",
    "unconfirmed",
    "contradicted",
]
"""What gives rise to a doubt of `compare`."""
