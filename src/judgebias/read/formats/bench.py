"""What FastChat and Arena-Hard share: a benchmark folder, and texts set in the judge's prompt."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from judgebias.model.phrases import count
from judgebias.read.formats.converted import Converted, Row
from judgebias.read.formats.entry import JsonObject, content_of
from judgebias.read.formats.files import File
from judgebias.table.verdict_table import NO_ANSWER

# model_answer/ stands beside model_judgment/, which may hold a folder per judge.
_LEVELS = 3
# What both write, and then have judged, in place of an answer that could not be generated.
_NOT_GENERATED = ("ERROR", "$ERROR$")
_OUTCOMES = ("score", "verdict", "verdict_swapped", "p_a", "p_a_swapped")


def question_id(entry: JsonObject) -> str:
    return entry.name("uid" if entry.has("uid") else "question_id")


def between(text: str, start: str, end: str) -> str | None:
    """From the first `start` to the last `end`, so that a response may quote either."""
    _, opened, rest = text.partition(start)
    inside, closed, _ = rest.rpartition(end)
    return inside if opened and closed else None


def read_answers(file: File) -> dict[str, list[str | None]]:
    """Each question's answer, by turn."""
    answers = {}
    for entry in file.entries():
        choices = entry.children("choices")
        turns = choices[0].get("turns") if choices else entry.get("messages")
        if not isinstance(turns, list):
            raise entry.error("choices" if entry.has("choices") else "messages", "a list of turns")
        kept = turns if choices else turns[-1:]
        answers[question_id(entry)] = list(map(content_of, kept))
    return answers


class Bench:
    """The questions and answer files around a file of judgments, read when first needed."""

    def __init__(self, judgments: Path) -> None:
        folders = judgments.resolve().parents[:_LEVELS]
        self._root = next((each for each in folders if (each / "model_answer").is_dir()), None)
        self._answers: dict[str, dict[str, list[str | None]]] = {}
        self._judged: dict[str, set[str]] = defaultdict(set)

    @cached_property
    def answer_files(self) -> dict[str, Path]:
        """By system. Both harnesses name a system after its file."""
        files = sorted(self._root.glob("model_answer/*.jsonl")) if self._root else []
        return {file.stem: file for file in files}

    @cached_property
    def _questions(self) -> dict[str, JsonObject]:
        if self._root is None or not (file := self._root / "question.jsonl").is_file():
            return {}
        return {question_id(entry): entry for entry in File.at(file).entries()}

    def _answer(self, system: str, question: str, turn: int) -> str | None:
        if system not in self._answers:
            file = self.answer_files.get(system)
            self._answers[system] = read_answers(File.at(file)) if file else {}
        turns = self._answers[system].get(question, [])
        return turns[turn - 1] if 0 < turn <= len(turns) else None

    def turns(self, system: str, item: str, last: int) -> list[str | None]:
        """The questions and the system's answers up to that turn, in order; none if one lacks."""
        asked = self._questions[item].get("turns") if item in self._questions else None
        if not isinstance(asked, list) or len(asked) < last:
            return []
        turns = []
        for turn, question in enumerate(asked[:last], 1):
            turns += [content_of(question), self._answer(system, item, turn)]
        return [] if None in turns else turns

    def complete(self, row: Row, out: Converted) -> Row:
        """The row, with what its judge's prompt did not hold taken from the files around it."""
        item, turn = row["item"], row.get("turn", 1)
        if question := self._questions.get(item):
            turns = question.get("turns")
            asked = turns[:turn] if isinstance(turns, list) else question.get("prompt")
            row["prompt"] = row["prompt"] or content_of(asked)
            row["category"] = row["category"] or question.text("category")
        sides = [side for side in ("", "_a", "_b") if f"system{side}" in row]
        for side in sides:
            if row[f"response{side}"] is None:
                row[f"response{side}"] = self._answer(row[f"system{side}"], item, turn)
        out.carrier.fill(row)
        if any(row[f"response{side}"] is None for side in sides):
            out.tally(
                "row",
                "The responses of {} are not where the usual judge prompt has them, so their "
                "length and style are unknown. Put the harness's model_answer folder beside the "
                "judgments.",
            )
        for side in sides:
            self._judged[row[f"system{side}"]].add(item)
        failed = [f"response{side}" for side in sides if row[f"response{side}"] in _NOT_GENERATED]
        return unanswered(row) | dict.fromkeys(failed) if failed else row

    def never_answered(
        self, category: object, baseline: str, model: str
    ) -> Iterator[tuple[str, str | None]]:
        """Each question and prompt that was not judged since an answer file lacks it."""
        known = [system for system in (baseline, model) if system in self.answer_files]
        for item, question in self._questions.items():
            is_open = item not in self._judged[model] and question.text("category") == category
            if is_open and any(self._answer(system, item, 1) is None for system in known):
                self._judged[model].add(item)
                yield item, question.content("prompt") or question.content("turns")

    def check_whole(self, name: str, out: Converted, but: Collection[str] = ()) -> None:
        """Whether each system was judged on every question."""
        for system, judged in self._judged.items():
            if system not in but and (missing := len(self._questions.keys() - judged)):
                template = (
                    "{} has no judgment of {} on {} of question.jsonl. Judge them, or take out "
                    "of that file the questions that you never meant to ask."
                )
                out.doubt("incomplete", template, name, system, count(missing, "question"))
                return


def unanswered(row: Row) -> Row:
    """The row without its grade, which says nothing of an answer that is not there."""
    for key in row.keys() & _OUTCOMES:
        ending = "_swapped" if key.endswith("_swapped") else ""
        row = row | {key: None, f"failure{ending}": NO_ANSWER}
    return row
