"""FastChat's MT-Bench judgments: `<judge>_pair.jsonl` and `<judge>_single.jsonl`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from judgebias.model.questions import REFERENCE
from judgebias.read.formats.bench import Bench, between
from judgebias.read.formats.carrier import RECORD, UNNAMED_JUDGE
from judgebias.read.formats.converted import (
    CALL_FAILED,
    UNREADABLE_REPLY,
    Converted,
    Row,
    distinct,
    scored,
)
from judgebias.read.formats.entry import JsonObject
from judgebias.read.formats.files import File
from judgebias.read.formats.shown import SHOWN, Shown, in_turns

# Both games' winners are already systems, not slots.
_WINNERS = {"model_1": "a", "model_2": "b", "tie": "tie", "error": None}
_NO_SCORE = -1
# The second is the Japanese MT-Bench's.
_SINGLE_MARKERS = [
    ("[Question]\n", "[The Start of Assistant's Answer]\n", "\n[The End of Assistant's Answer]"),
    ("[質問]\n", "[アシスタントの回答の開始]\n", "\n[アシスタントの回答の終了]"),
]
_REFERENCES = [
    ("[The Start of Reference Answer]", "[The End of Reference Answer]"),
    ("[参考回答の開始]", "[参考回答の終了]"),
    ("<|The Start of Reference Answer|>", "<|The End of Reference Answer|>"),
]
_REFERENCE_MARKERS = [f"\n\n{start}" for start, _ in _REFERENCES[:2]]


def rows(file: File, out: Converted) -> Iterator[Row]:
    bench = Bench(file.path)
    for entry in file.entries():
        calls = _pair(entry, out) if entry.has("model_1") else _single(entry)
        row = bench.complete(_common(entry) | calls, out)
        row[SHOWN] = partial(_shown, entry, bench, row["item"], row["turn"])
        if "system_a" in row:
            row["system_a"] = distinct(row["system_a"], row["system_b"])
        yield row
    bench.check_whole(file.name, out)


def _common(entry: JsonObject) -> Row:
    judge = entry.get("judge")
    model, template = [*judge, None, None][:2] if isinstance(judge, list) else (judge, None)
    names = JsonObject({"judge": model, "template": template}, entry.place)
    # Pairs made from two scores do not record their turn.
    turn = entry.number("turn") or (2 if "multi-turn" in names.name("template", "") else 1)
    return {
        "item": entry.name("question_id"),
        "turn": int(turn),
        "judge": names.name("judge", UNNAMED_JUDGE),
        "template": names.text("template"),
        "category": None,
        RECORD: entry.data,
    }


def _pair(entry: JsonObject, out: Converted) -> Row:
    first_game = entry.content("g1_user_prompt") or ""
    verdict, failure = _verdict(entry, "g1")
    calls: Row = {"verdict": verdict, "failure": failure, "reasoning": entry.text("g1_judgment")}
    if entry.has("m1_score"):
        prompt, a = _cut_single(first_game)
        _, b = _cut_single(entry.content("g2_user_prompt") or "")
        calls["order"] = "pooled"
        for game, score in ("g1", "m1_score"), ("g2", "m2_score"):
            # FastChat itself lets a failed call's -1 lose.
            if entry.number(score) in (_NO_SCORE, None):
                calls |= {"verdict": None, "failure": _failure(entry, f"{game}_judgment")}
        out.hide_order("These pairs were made from single scores, so no order was shown.")
    else:
        prompt, a, b = _cut_pair(first_game)
        calls["order"] = "shown"
        calls["verdict_swapped"], calls["failure_swapped"] = _verdict(entry, "g2")
        calls["reasoning_swapped"] = entry.text("g2_judgment")
    systems = {"system_a": entry.name("model_1"), "system_b": entry.name("model_2")}
    return calls | systems | {"prompt": prompt, "response_a": a, "response_b": b}


def _single(entry: JsonObject) -> Row:
    score = entry.number("score")
    prompt, text = _cut_single(entry.content("user_prompt") or "")
    return {"prompt": prompt, "system": entry.name("model"), "response": text} | scored(
        None if score == _NO_SCORE else score, _failure(entry, "judgment"), entry.text("judgment")
    )


def _verdict(entry: JsonObject, game: str) -> tuple[str | None, str | None]:
    winner = entry.text(f"{game}_winner")
    if winner not in _WINNERS:
        raise entry.error(f"{game}_winner", "model_1, model_2, tie or error")
    verdict = _WINNERS[winner]
    return verdict, None if verdict else _failure(entry, f"{game}_judgment")


def _failure(entry: JsonObject, judgment: str) -> str:
    return CALL_FAILED if entry.get(judgment) == "$ERROR$" else UNREADABLE_REPLY


def _cut_pair(shown: str) -> tuple[str | None, str | None, str | None]:
    """The prompt and both responses, as far as the judge's prompt has the usual form."""
    if "[User Question]\n" in shown:
        start = "[The Start of Assistant {}'s Answer]\n"
        end = "\n[The End of Assistant {}'s Answer]"
        a, b = (between(shown, start.format(slot), end.format(slot)) for slot in "AB")
        return _question(shown, "[User Question]\n", start.format("A")), a, b
    (prompt, a), (_, b) = _cut_conversation(shown, "A"), _cut_conversation(shown, "B")
    return prompt, a, b


def _cut_single(shown: str) -> tuple[str | None, str | None]:
    for question, start, end in _SINGLE_MARKERS:
        if end in shown:
            return _question(shown, question, start), between(shown, start, end)
    return _cut_conversation(shown, "A")


def _question(shown: str, start: str, answer_start: str) -> str | None:
    question = shown.partition(start)[2]
    for end in (f"\n\n{answer_start}", *_REFERENCE_MARKERS):
        question = question.partition(end)[0]
    return question or None


def _cut_conversation(shown: str, slot: str) -> tuple[str | None, str | None]:
    """The user's turns, and the last answer."""
    turns = _turns(shown, slot)
    return ("\n\n".join(turns[::2]), turns[-1]) if turns else (None, None)


def _turns(shown: str, slot: str) -> list[str]:
    """The two questions and their answers, in order; none unless they are in the usual form."""
    conversation = between(
        shown,
        f"<|The Start of Assistant {slot}'s Conversation with User|>\n\n### User:\n",
        f"\n\n<|The End of Assistant {slot}'s Conversation with User|>",
    )
    parts = (conversation or "").split(f"\n\n### Assistant {slot}:\n")
    if len(parts) != 3:
        return []
    first_question, first_exchange, answer = parts
    first_answer, _, second_question = first_exchange.rpartition("\n\n### User:\n")
    return [first_question, first_answer, second_question, answer]


def _shown(entry: JsonObject, bench: Bench, item: str, turn: int) -> Shown:
    if not entry.has("model_1"):
        places = [("model", "user_prompt", "A")]
    else:
        second = ("g2_user_prompt", "A") if entry.has("m1_score") else ("g1_user_prompt", "B")
        places = [("model_1", "g1_user_prompt", "A"), ("model_2", *second)]
    talks = [
        _turns(entry.content(prompt) or "", slot) or bench.turns(entry.name(system), item, turn)
        for system, prompt, slot in places
    ]
    given = {REFERENCE: _reference(entry.content(places[0][1]) or "")}
    return Shown(list(map(in_turns, talks)) if turn > 1 and all(talks) else (), given)


def _reference(shown: str) -> str | None:
    """Of the turn that is judged."""
    found = (between(shown, f"{start}\n", f"\n{end}") for start, end in _REFERENCES)
    return next(filter(None, found), "").rpartition("### Reference answer:\n")[2].strip()
