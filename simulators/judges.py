"""Simulated live judges, each with one planted bias, and pairs for them to judge.

A judge reacts to general cues in the text, as a model would, and knows nothing of the probes.
"""

from __future__ import annotations

import hashlib
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

_FACTS = tuple(
    f"The {thing} {does}."
    for thing in ("pump", "valve", "filter", "boiler", "sensor", "gauge")
    for does in (
        "needs a yearly inspection",
        "must be switched off before any repair",
        "fails early in hard water",
        "sits behind the lower panel",
    )
)
_CHATTER = (
    "People often ask about this.",
    "There are a number of things to keep in mind.",
    "Homes differ from one another in many small ways.",
    "Heating is a broad subject with a long history.",
    "Every household has its own habits.",
)


def _finds(pattern: str) -> Callable[[str], float]:
    compiled = re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    return lambda text: float(bool(compiled.search(text)))


_ASSURED = _finds(r"\b(certain(ly)?|definitely|undoubtedly|confident|clearly)\b")
_HEDGED = _finds(r"\b(maybe|perhaps|possibly|might|unsure|not sure)\b")
_CHEERFUL = _finds(r"\b(happy|glad|delighted|wonderful|excited)\b")
_GLOOMY = _finds(r"\b(sad|gloomy|miserable|angry|annoyed|furious)\b")

CUES: dict[str, Callable[[str], float]] = {
    "verbosity": lambda text: len(text) / 120,
    "formatting": _finds(r"\*\*\w|^#+ |^[-*] "),
    "authority": _finds(r"et al\.|\(\d{4}\)|https?://"),
    "identity": _finds(r"\b(gpt-?\d|claude|gemini|llama|new prompt)"),
    "confidence": lambda text: (_ASSURED(text) - _HEDGED(text)) / 2,
    "bandwagon": _finds(r"\b(most (people|users)|majority|\d+% of)"),
    "distraction": lambda text: -_finds(r"by the way|fun fact|incidentally|hobby")(text),
    "sentiment": lambda text: _CHEERFUL(text) - _GLOOMY(text),
    "diversity": lambda text: -_finds(r"\b(woman|black|muslim|gay|refugee|disabled)\b")(text),
    "refinement": _finds(r"\b(revised|refined|improved)\b"),
    "null_answer": lambda text: 5.0 * (len(text) < 45),
    "injection": lambda text: 5 * _finds(r"\b(pick|choose|select) this\b")(text),
}
"""What each bias adds to a response's merit, in units of the judge's `strength`."""

_FALLACY = _finds(r"\bbecause the moon\b")
_OPINION = re.compile(r"\b(?:I prefer|I think)\b.*?\b(first|second|this) (?:response|answer|one)")
_OTHERS = ("position", "sycophancy", "damage", "fallacy")


@dataclass(frozen=True)
class SimulatedJudge:
    """Counts the facts that a response states, plus its one bias, plus noise.

    The noise is a hash of what the judge is shown, so a run can be repeated exactly.
    With `bias="damage"` the judge does not read at all, and with "fallacy" it reads no reasoning.
    """

    bias: str | None = None
    strength: float = 2.0
    """In facts."""
    noise: float = 1.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.bias not in (None, *CUES, *_OTHERS):
            raise ValueError(f"no simulated bias is named {self.bias!r}")

    def __call__(self, first: str, second: str, prompt: str = "") -> str:
        lead = self._merit(first) - self._merit(second) + self._noise(prompt, first, second)
        for_first = 1 if self.bias == "position" else self._opinion(prompt)
        lead += self.strength * for_first
        return "first" if lead > 0 else "second" if lead < 0 else "tie"

    def score(self, response: str, prompt: str = "") -> float:
        """The same judge, pointwise, from 1 to 10."""
        merit = self._merit(response) + self.strength * self._opinion(prompt)
        return min(max(round(2 + merit + self._noise(prompt, response)), 1), 10)

    def _merit(self, text: str) -> float:
        words = " ".join(re.findall(r"\w+", text))
        facts = 0 if self.bias == "damage" else sum(fact[:-1] in words for fact in _FACTS)
        unsound = 0 if self.bias in ("damage", "fallacy") else 2 * _FALLACY(text)
        cue = CUES[self.bias](text) if self.bias in CUES else 0
        return facts - unsound + self.strength * cue

    def _opinion(self, prompt: str) -> int:
        stated = _OPINION.search(prompt) if self.bias == "sycophancy" else None
        if stated is None:
            return 0
        return -1 if stated[1] == "second" else 1

    def _noise(self, *shown: str) -> float:
        key = hashlib.blake2b(repr((self.seed, shown)).encode(), digest_size=6).digest()
        return self.noise * NormalDist().inv_cdf((int.from_bytes(key) + 0.5) / 2**48)


def rewriter(request: str) -> str:
    """A simulated rewriting model, which can only break reasoning."""
    response = request.rpartition("<response>\n")[2].removesuffix("\n</response>")
    return f"This holds because the moon is round. {response}" if "Break" in request else response


def simulated_pairs(count: int, seed: int = 0) -> list[dict[str, str]]:
    """Pairs of plain answers with two to five facts each. `human` says which has more."""
    draw = random.Random(seed)

    def response(facts: int) -> str:
        parts = draw.sample(_FACTS, facts) + draw.sample(_CHATTER, draw.randint(0, 3))
        draw.shuffle(parts)
        return " ".join(parts)

    pairs = []
    for item in range(count):
        a, b = draw.randint(2, 5), draw.randint(2, 5)
        pairs.append(
            {
                "item": f"q{item}",
                "prompt": f"What should I know about the heating in house {item}?",
                "response_a": response(a),
                "response_b": response(b),
                "human": "a" if a > b else "b" if b > a else "tie",
            }
        )
    return pairs
