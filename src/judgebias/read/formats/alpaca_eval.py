"""AlpacaEval's `annotations.json`, with the order that the judge saw recovered."""

from __future__ import annotations

import random
from collections.abc import Iterator

from judgebias.model.text import Option
from judgebias.model.unsure import Choice
from judgebias.read.formats.carrier import RECORD, UNNAMED_JUDGE
from judgebias.read.formats.converted import (
    CALL_FAILED,
    NOT_CALLED,
    UNREADABLE_REPLY,
    Converted,
    Row,
    distinct,
)
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File

# The tokens by which its annotators choose the first or the second output.
_SLOT_TOKENS = (("m", "M"), ("A", "B"))
# Nearer than this to a draw, a preference does not say which output the judge chose.
_NEAR_DRAW = 0.05
_LEAST_AGREEMENT = 0.99  # The right seed explains nearly every row, and another about half.
_NEVER_SHUFFLED = ("lmsys_gpt4", "aviary_gpt4")


def rows(file: File, out: Converted) -> Iterator[Row]:
    seed_holds = _check_seed(file, out)
    for entry in file.entries():
        switched = _switched_by_seed(entry) if seed_holds else _switched_by_logprobs(entry)
        second_wins = _second_wins(entry)
        baseline = entry.name("generator_1", "output_1")
        failure = UNREADABLE_REPLY if entry.get("raw_completion") else CALL_FAILED
        # The baseline stays in column a, where `compare` looks for it. A call that showed it
        # second is then the row's swapped call, and its only one.
        ending = "_swapped" if switched else ""
        yield {
            "prompt": _instruction(entry),
            "judge": entry.name("annotator", UNNAMED_JUDGE),
            "dataset": entry.text("dataset"),
            "system_a": baseline,
            "system_b": distinct(entry.name("generator_2", "output_2"), baseline),
            "response_a": entry.text("output_1"),
            "response_b": entry.text("output_2"),
            "order": "unknown" if switched is None else "shown",
            "p_a": NOT_CALLED,
            f"p_a{ending}": None if second_wins is None else 1 - second_wins,
            f"failure{ending}": failure if second_wins is None else None,
            f"reasoning{ending}": entry.content("raw_completion") or None,
            RECORD: entry.data,
        }


def _check_seed(file: File, out: Converted) -> bool:
    """Whether the default seed gives the order that the stored logprobs show."""
    checked = agreed = 0
    for entry in file.entries():
        if (switched := _switched_by_logprobs(entry)) is not None:
            checked += 1
            agreed += switched == _switched_by_seed(entry)
    if not checked and file.options.order is None:
        out.doubt(
            "guess",
            "The order shown was worked out from AlpacaEval's default seed, and the file has no "
            "logprobs to check it by. If you changed the seed or turned shuffling off, pass {}: "
            "a wrong order would hide position bias.",
            Option("order", "unknown"),
            choices=[
                Choice("AlpacaEval ran with its default seed", (Option("order", "shown"),)),
                Choice("it did not, or you cannot tell", (Option("order", "unknown"),)),
            ],
        )
    elif agreed < _LEAST_AGREEMENT * checked:
        out.warn(
            "AlpacaEval's default seed gives the order shown in only {:,} of the {:,} rows whose "
            "logprobs tell it. The order was taken from the logprobs, and is unknown elsewhere.",
            agreed,
            checked,
        )
        return False
    return True


def _switched_by_seed(entry: JsonObject) -> bool:
    """Whether output_2 was shown first, by the draw that AlpacaEval makes for an instruction."""
    if entry.get("annotator") in _NEVER_SHUFFLED:
        return False
    seed = f"is_switched_outputs{_instruction(entry)}0".encode(errors="replace")
    return random.Random(seed).choices([False, True])[0]


def _switched_by_logprobs(entry: JsonObject) -> bool | None:
    """The logprobs speak of slots and the preference of outputs, so together they give the order.

    The sampled token would not do: it is drawn at temperature 1.
    """
    tokens = entry.maybe("raw_completion").maybe("logprobs").children("content")
    second_wins = _second_wins(entry)
    if not tokens or second_wins is None or abs(second_wins - 0.5) < _NEAR_DRAW:
        return None
    ranked = sorted(tokens[-1].children("top_logprobs"), key=lambda t: -(t.number("logprob") or 0))
    for token in ranked:
        for first, second in _SLOT_TOKENS:
            if token.get("token") in (first, second):
                return bool(token.get("token") == first) == (second_wins > 0.5)
    return None


def _instruction(entry: JsonObject) -> str:
    instruction = entry.text("instruction")
    if instruction is None:
        raise entry.error("instruction", "text")
    return instruction


def _second_wins(entry: JsonObject) -> float | None:
    """The probability that output_2 is better. Old files write a draw as 0."""
    preference = entry.number("preference")
    if preference is None:
        return None
    if preference != 0 and not 1 <= preference <= 2:
        raise entry.error("preference", "from 1 to 2, or 0 for a draw")
    return preference - 1 if preference else 0.5
