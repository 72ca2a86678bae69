"""The warnings and refusals of `discover`."""

from __future__ import annotations

from typing import Literal

from judgebias.model.errors import InputError
from judgebias.model.findings import SecondOpinion
from judgebias.model.notices import Notice
from judgebias.model.phrases import count, listing
from judgebias.model.text import Mention, Option, fill


def no_texts() -> InputError:
    return InputError(
        fill(
            "The table has no responses to search. Add the column `response`, or `response_a` and "
            "`response_b`. Without texts, {} still measures length and formatting.",
            Mention("audit"),
        )
    )


def opinion_unused(
    judges: tuple[str, ...], opinion: SecondOpinion, why: Literal["too_few", "unrelated"]
) -> Notice:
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
    text = fill("No finding can be made into a probe, so {} was not written.", Option("out"))
    return Notice("remark", text)


def nothing_to_try(has_responses: bool) -> Notice:
    """`has_responses`: Whether the search left any for an experiment."""
    why = "no pattern could be tried" if has_responses else "the search used every response"
    return Notice("remark", f"The judge was not called: {why}.")
