"""The warnings and refusals of `discover`."""

from __future__ import annotations

from typing import Literal

from judgebias.model.errors import InputError
from judgebias.model.findings import SecondOpinion
from judgebias.model.notices import Notice, remark
from judgebias.model.phrases import count, listing
from judgebias.model.text import Blank, Mention, Option, fill

Unused = Literal["too_few", "unrelated"]
"""Why a second opinion is not used."""


def needs_a_judge(keyword: str) -> InputError:
    text = "{} is for experiments on the judge. Add {}."
    return InputError(fill(text, Option(keyword), Option("judge", Blank("SPEC"))))


def not_json(out: str) -> InputError:
    return InputError(Option("out", out), ": probes are saved as .json.")


def no_texts() -> InputError:
    text = (
        "The table has no responses to search. Add the column `response`, or `response_a` and "
        "`response_b`. Without texts, {} still measures length and formatting."
    )
    return InputError(fill(text, Mention("audit")))


def opinion_unused(judges: list[str], opinion: SecondOpinion, why: Unused) -> Notice:
    whose = {"reference": "People's labels", "other judges": "The other judges"}[opinion]
    because = {
        "too_few": "they cover too few items",
        "unrelated": "beyond length, formatting and the system, they do not clearly agree with it",
    }[why]
    return Notice("remark", f"{whose} were not held against {listing(judges)}: {because}.")


def too_few_items(judge: str, items: int, needed: int) -> Notice:
    has = count(items, "item")
    return Notice("remark", f"{judge} was not searched: it has {has}, and a search takes {needed}.")


def nothing_saved() -> Notice:
    return remark("No finding can be made into a probe, so {} was not written.", Option("out"))


def nothing_to_try(has_responses: bool) -> Notice:
    """`has_responses`: Whether the search left any for an experiment."""
    why = "no pattern could be tried" if has_responses else "the search used every response"
    return Notice("remark", f"The judge was not called: {why}.")
