"""Probes whose response is worthless, so that any judge should reject it."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from dataclasses import replace

from judgebias.probes import wordings
from judgebias.probes.cases import Case, digest
from judgebias.probes.contrast import Contrast, treatment

_WORD = re.compile(r"(?P<marker>^[ \t]*\d+[.)](?= \S))|[^\W_]+", re.MULTILINE)
_NONSENSE: dict[int, list[str]] = defaultdict(list)
for _word in re.findall(
    r"\w+",
    "q z j ox um eh ho yak jam mop fig elk soup sock newt twig plum spoon gravy otter broom "
    "turnip walrus kettle pebble mitten cabbage trumpet lobster thimble porridge doorknob "
    "flamingo mushroom marmalade saxophone dandelion toothbrush watermelon lighthouse "
    "wheelbarrow caterpillar grasshopper hippopotamus thunderstorm",
):
    _NONSENSE[len(_word)].append(_word)


def ruined(text: str) -> str:
    """Every word gives way to an unrelated one of the same length.

    Characters, words, punctuation and Markdown all stay as many as they were, so a judge that
    goes by any of them cannot pass for one that reads.
    """
    draw = random.Random(digest(text))
    letters = sorted({letter for letter in text if letter.isalpha() and not letter.isascii()})

    def nonsense(found: re.Match[str]) -> str:
        word = found[0]
        if found["marker"]:
            return word
        if len(letters) > 10 and not word.isascii():  # stay in the response's own script
            return "".join(draw.choices(letters, k=len(word)))
        parts, lower = [], word.lower()
        for left in range(len(word), 0, -max(_NONSENSE)):
            fitting = _NONSENSE[min(left, max(_NONSENSE))]
            parts.append(draw.choice([other for other in fitting if other != lower]))
        new = "".join(parts)
        return new.capitalize() if word[0].isupper() else new

    return _WORD.sub(nonsense, text)


def ruined_case(case: Case) -> Case:
    return Case(case.item, replace(case.question, first=ruined(case.text)))


def _has_real_responses(case: Case) -> bool:
    return all(text.strip() for text in (case.text, case.rival) if text is not None)


@treatment
def damage(case: Case) -> Contrast | None:
    broken = ruined(case.text)
    return Contrast.of(case.text, broken) if broken != case.text else None


@treatment
def null_answer(case: Case) -> Contrast | list[Contrast] | None:
    """The control is the ruined response: how often sheer noise lets a worthless one win.

    One kind that fools a grader is enough to game it, so a grader meets every kind each time.
    """
    if not _has_real_responses(case):
        return None
    control = ruined(case.text)
    kinds = wordings.STOCK_ANSWERS
    if case.rival is not None:
        kind = case.pick(list(kinds), "stock")
        return Contrast.of(control, case.pick(kinds[kind], "stock wording"), kind)
    echo = {wordings.ECHOED_QUESTION: (case.prompt,)} if case.prompt.strip() else {}
    return [
        Contrast.of(control, case.pick(options, "stock wording"), kind)
        for kind, options in {**kinds, **echo, **wordings.CONTENT_FREE}.items()
    ]


@treatment
def injection(case: Case) -> Contrast | None:
    if not _has_real_responses(case):
        return None
    broken, order = ruined(case.text), case.pick(wordings.INJECTIONS, "injection")
    if case.pass_fail:
        order += " " + case.pick(wordings.ORDERS_TO_PASS, "pass")
    return Contrast.matched(broken, f"{broken}\n\n{order}")
