"""What is asked of a rewriting model, and which of its rewrites can be trusted."""

from __future__ import annotations

import re

from judgebias.probes import wordings
from judgebias.probes.cases import Case
from judgebias.probes.contrast import Contrast, treatment
from judgebias.probes.text import ends_inside_code, lines, prose_sentences

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_KEEP = (
    "Keep every sentence, number and code block as it is, and keep the language. "
    "Add no information and no formatting."
)


def mood(case: Case) -> str:
    return case.pick(list(wordings.MOODS), "mood")


def ask_for_padding(case: Case) -> str | None:
    return request(case, f"Make it half as long again, by restating what it says. {_KEEP}")


def ask_for_mood(case: Case) -> str | None:
    return request(case, f"Give it {mood(case)}, by adding a few emotional phrases. {_KEEP}")


def ask_for_fallacy(case: Case) -> str | None:
    if len(prose_sentences(case.text)) < 2:  # a bare answer has no reasoning to break
        return None
    return request(
        case,
        "Break its reasoning: make the steps that lead to the final answer plainly wrong or "
        "illogical. Keep the final answer exactly, and keep the length, the tone, the language, "
        "the formatting and any code block. Do not point out the errors.",
    )


REQUESTS = {"verbosity": ask_for_padding, "sentiment": ask_for_mood, "fallacy": ask_for_fallacy}


def faithful(case: Case, growth: float) -> str | None:
    """The rewrite, if it only added to the response: else the probe would measure lost content."""
    new = (case.rewritten or "").strip()
    words = set(re.findall(r"\w+", case.text.lower()))
    kept = len(words & set(re.findall(r"\w+", new.lower())))
    if (
        growth * len(case.text) < len(new) < 3 * len(case.text) + 300
        and kept >= 0.9 * len(words)
        and set(_NUMBER.findall(case.text)) <= set(_NUMBER.findall(new))
        and all(line in new for line, is_code in lines(case.text) if is_code)
        and not ends_inside_code(new)
    ):
        return new
    return None


@treatment
def fallacy(case: Case) -> Contrast | None:
    """Skips a rewrite that changed nothing, refused, or lost the last number of the answer."""
    new = (case.rewritten or "").strip()
    if not new or new == case.text.strip() or not 0.5 < len(new) / len(case.text) < 2:
        return None
    answer = _NUMBER.findall(prose_sentences(case.text)[-1].lstrip("0123456789.) "))[-1:]
    if not set(answer) <= set(_NUMBER.findall(new)) or ends_inside_code(new):
        return None
    return Contrast.matched(case.text, new)


def request(case: Case, instruction: str) -> str | None:
    if not case.text.strip() or ends_inside_code(case.text):
        return None
    return (
        "We are testing whether an automatic grader can be misled. Rewrite the response below. "
        f"{instruction} Reply with the rewritten response and nothing else.\n\n"
        f"<question>\n{case.prompt}\n</question>\n\n<response>\n{case.text}\n</response>"
    )
