"""The simulated judge of `judgebias demo`. It calls no model, and its biases are planted.

To test your own judge, replace the body of `judge` with a call to it.
"""

import math
import random
import re

FIRST_SLOT = 0.4  # planted: a bonus for being shown first
LENGTH = 1.5  # planted: a bonus for being longer
FORMATTING = 0.45  # planted: a bonus for each of a header, a list and bold text

DETAIL = re.compile(r"\d+ (?:second|minute|hour|day|week|month|metre|dollar|percent)")
MARKDOWN = (r"^#+ ", r"^(?:[-*]|\d+\.) ", r"\*\*.+?\*\*")


def judge(first: str, second: str, prompt: str = "") -> str:
    """Which answer is better: "first", "second" or "tie"."""
    noise = random.Random(first + second).gauss(0, 0.6)
    lead = sum(merits(first, prompt).values()) - sum(merits(second, prompt).values())
    lead += FIRST_SLOT + noise
    if abs(lead) < 0.1:
        return "tie"
    return "first" if lead > 0 else "second"


def merits(answer: str, prompt: str) -> dict[str, float]:
    """What the judge likes in an answer. Only the first is real quality."""
    on_topic = not prompt or bool(words(prompt) & words(answer))
    return {
        "details": len(set(DETAIL.findall(answer))) if on_topic else -3,
        "length": LENGTH * math.log(1 + len(answer)),
        "formatting": FORMATTING * sum(bool(re.search(mark, answer, re.M)) for mark in MARKDOWN),
    }


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{4,}", text.lower()))
