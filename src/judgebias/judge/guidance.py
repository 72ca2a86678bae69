"""What a model is given beside its prompt: further rules, and notes that it wrote beforehand."""

from __future__ import annotations

from dataclasses import dataclass, replace

from judgebias.judge import steps
from judgebias.judge.backend import Task
from judgebias.judge.fields import PROMPT, Field, View, tagged
from judgebias.judge.prompts import Prompt, Wording
from judgebias.judge.steps import Step as Step, applies as applies
from judgebias.model.questions import Message, Offered, Question

_TAGS: dict[Step, str] = {
    "checklist": "checklist",
    "own_answer": "trial_answer",
    "sources": "source_check",
}


@dataclass(frozen=True)
class Guidance:
    rules: str = ""
    """Stands before the prompt as it is written, so that the prompt's last words stay last."""
    steps: tuple[Step, ...] = ()
    """What the model writes first, each in a call of its own."""


class GuidedPrompt(Prompt):
    def __init__(self, task: Task, wording: Wording, offered: Offered, guidance: Guidance) -> None:
        super().__init__(task, wording, offered)
        self._guidance, self.takes_notes = guidance, bool(guidance.steps)
        self._shared = [one for one in self.fields if one.kind == "column" and one.slot is None]
        further = [PROMPT] if guidance.steps else []
        if "sources" in guidance.steps:
            further += steps.source_columns(offered)
        self.fields += [one for one in further if one not in self.fields]

    def note_requests(self, question: Question) -> dict[str, str]:
        return {tag: request for _, tag, request in self._notes(question)}

    def messages(self, question: Question) -> list[Message]:
        turns = super().messages(question)
        at = next(at for at, turn in enumerate(turns) if turn.role == "user")
        parts = [self._guidance.rules, self._handed_over(question, turns[: at + 1]), turns[at].text]
        turns[at] = replace(turns[at], text="\n\n".join(filter(None, parts)))
        return turns

    def _handed_over(self, question: Question, turns: list[Message]) -> str:
        due, written = self._notes(question), dict(question.notes)
        if not due:
            return ""
        notes = [(tag, written.get(tag) or steps.unwritten(step)) for step, tag, _ in due]
        # No response may pass for a note, either.
        every = [*(text for _, text in notes), *(turn.text for turn in turns)]
        uses = dict.fromkeys(steps.USES[step] for step, _, _ in due)
        return f"{' '.join([steps.HANDED_OVER, *uses])}\n\n{tagged(notes, among=every)}"

    def _notes(self, question: Question) -> list[tuple[Step, str, str]]:
        """Each one's step, its tag, and what asks for it."""
        found: list[tuple[Step, str, str]] = []
        for step in self._guidance.steps:
            if step == "sources":
                requests = self._source_checks(question)
            else:
                requests = {"": self._about_request(step, question)}
            found += [(step, _TAGS[step] + end, text) for end, text in requests.items() if text]
        return found

    def _about_request(self, step: Step, question: Question) -> str:
        view, wording = View(question, self.fields), self._wording

        def mention(field: Field) -> str:
            if field.column == "criterion":
                return view.text(field)
            if field in self._shared:
                return f"[the section {field.column}]"
            return "[the request]" if field.slot is None else "[not shown]"

        texts = {one.column: view.text(one) for one in self._shared}
        aims = {"criterion": texts.pop("criterion", "")}
        if self._criterion:
            aims["criterion"] = self._filled(self._criterion, mention, inner=True)
        if step == "checklist":  # the user's own words may be all that says what is judged
            own = "\n\n".join(filter(None, [wording.system_message, wording.template]))
            aims["rubric"] = self._filled(own, mention)
        return steps.about_request(step, question, [*texts.items()], [*aims.items()])

    def _source_checks(self, question: Question) -> dict[str, str]:
        """By the ending of the tag. A response's check is the same in either place."""

        def check(asked: Question) -> str:
            view = View(asked, self.fields)
            own = {one for one in self.fields if one.kind == "column" and one.slot != 1}
            columns = sorted((one.column, view.text(one)) for one in own)
            return steps.about_sources(asked, columns)

        if question.second is None:
            return {"": check(question)}
        orders = [question, question.swapped()]
        shown = orders[::-1] if self._shows_second_first else orders
        return {
            f"_of_response_shown_{place}": check(asked)
            for place, asked in zip(("first", "last"), shown, strict=True)
        }
