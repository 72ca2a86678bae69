"""What a model is given beside its prompt: further rules, and notes that it wrote beforehand."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from judgebias.judge.backend import Task
from judgebias.judge.prompts import Prompt, Wording
from judgebias.model.questions import Message, Offered, Question

Step = Literal["checklist", "own_answer", "sources"]


@dataclass(frozen=True)
class Guidance:
    rules: str = ""
    """Stands before the prompt as it is written, so that the prompt's last words stay last."""
    steps: tuple[Step, ...] = ()
    """What the model writes first, each in a call of its own."""


def applies(step: Step, questions: list[Question]) -> bool:
    """Whether the step would have anything to work on."""
    return any(question.prompt.strip() for question in questions)


class GuidedPrompt(Prompt):
    def __init__(self, task: Task, wording: Wording, offered: Offered, guidance: Guidance) -> None:
        super().__init__(task, wording, offered)
        self._guidance = guidance

    def messages(self, question: Question) -> list[Message]:
        turns = super().messages(question)
        at = next(at for at, turn in enumerate(turns) if turn.role == "user")
        text = "\n\n".join(filter(None, [self._guidance.rules, turns[at].text]))
        turns[at] = replace(turns[at], text=text)
        return turns
