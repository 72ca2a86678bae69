"""Option values that more than one command takes."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import cast, get_args

from judgebias.model.errors import InputError
from judgebias.model.grading import LabelsChosen
from judgebias.model.text import Option

_SUREST = 0.999999  # Past this, the levels of a report's several tests round to 1.


def check_confidence(keyword: str, confidence: float) -> None:
    if not 0.5 <= confidence <= _SUREST:
        raise InputError(
            Option(keyword),
            f" is {confidence}, but must be from 0.5 to {_SUREST}. Write 0.95 for 95%.",
        )


def check_tolerance(keyword: str, tolerance: float) -> None:
    if not 0 <= tolerance < 0.5:
        raise InputError(
            Option(keyword),
            f" is {tolerance:g}, but must be at least 0 and below 0.5. Write 0.03 for 3 points.",
        )


def check_between(
    option: str, value: object, low: float, high: float, example: str, *, closed: bool = False
) -> None:
    """An option that was not given passes. `closed` allows the two ends."""
    if value is None:
        return
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (low <= number <= high if closed else low < number < high):
        allowed = f"above {low:g}" if math.isinf(high) else f"between {low:g} and {high:g}"
        raise InputError(
            Option(option), f" is {value!r}. Give a number {allowed}, such as {example}."
        )


def check_labels_chosen(keyword: str, chosen: LabelsChosen | None) -> None:
    if chosen is not None and chosen not in get_args(LabelsChosen):
        ways = ", ".join(get_args(LabelsChosen))
        raise InputError(Option(keyword), f" is {chosen!r}. Use one of: {ways}.")


def check_count(keyword: str, value: object, least: int, most: float = math.inf) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or not least <= cast(int, value) <= most:
        span = f"{least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise must_be(keyword, value, f"a whole number, {span}")


def check_budget(keyword: str, budget: object) -> None:
    if budget is not None:
        check_count(keyword, budget, 1)


def must_be(keyword: str, value: object, what: str) -> InputError:
    return InputError(Option(keyword), f" is {value!r}, but must be {what}.")


def comma_separated(given: Sequence[str] | str | None) -> tuple[str, ...]:
    """The distinct names in an option that may be repeated, hold commas, or both."""
    parts = ",".join([given] if isinstance(given, str) else given or ()).split(",")
    return tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
