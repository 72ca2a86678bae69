"""Simulated histories for the report's tests, as rows."""

import random
from datetime import date, timedelta

GOOD = (0.85, 0.95, 0.3)
"""The true rate, and how often the judge passes a good answer and a bad one."""
SEEN_FALL, UNSEEN_FALL = (0.6, 0.95, 0.3), (0.62, 0.95, 0.69)
LENIENT, BOTH = (0.85, 1.0, 0.97), (0.62, 1.0, 0.97)


def history(worlds, labels=250, size=600, seed=0, name="v{}".format, **columns):
    """A release for each world, on new items. Any argument may be a list, with one for each."""
    rng, rows = random.Random(seed), []
    for at, (rate, if_good, if_bad) in enumerate(worlds):
        given = {"labels": labels, "size": size} | columns
        own = {key: one[at] if isinstance(one, list) else one for key, one in given.items()}
        items = range(own.pop("size"))
        labelled = set(rng.sample(items, own.pop("labels")))
        for item in items:
            is_good = rng.random() < rate
            score = int(rng.random() < (if_good if is_good else if_bad))
            human = int(is_good) if item in labelled else None
            row = {"release": name(at + 1), "item": f"{at}-{item}", "score": score, "human": human}
            rows.append(row | own)
    return rows


def day(number):
    return str(date(2025, 1, 5) + timedelta(number))
