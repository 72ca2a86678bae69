"""The warnings and refusals of `label`."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from judgebias.commands.label.result import Form
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice, remark
from judgebias.model.phrases import count, listing, printable
from judgebias.model.reading import typable
from judgebias.model.text import Blank, Mention, Option, fill, joined
from judgebias.model.votes import HIDDEN
from judgebias.read.quoting import quoted
from judgebias.table.votes.notices import named_sources

_BY_VERDICT = Option("labels_chosen", "by_verdict")


def unnamed_systems() -> Notice:
    """The table names no systems."""
    return remark(
        "The table names no systems. You can name them later with {}, but columns of names must "
        "be added before anyone votes: votes fit only the table that they were drawn from.",
        Option("sides", Blank("A,B")),
    )


def names_hidden(responses: int) -> Notice:
    said = count(responses, "response")
    return Notice("remark", f"Raters see {HIDDEN} in place of a system's name or maker in {said}.")


def textless_responses(responses: int) -> Notice:
    return Notice(
        "remark",
        f"The table has no text for {count(responses, 'response')} on the page. Unless they "
        "are truly empty, add their texts first: votes on them will count.",
    )


def no_prompts(likely: str | None) -> Notice:
    if likely:
        template = "Raters will not see what was asked. If {!r} is the prompt, add {}."
        return remark(template, printable(likely), Option("column", {"prompt": typable(likely)}))
    return remark(
        "The table has no prompts, so raters will not see what was asked. Add a `prompt` column, "
        "or name it with {}.",
        Option("column", {"prompt": "NAME"}),
    )


def carried_over(keywords: tuple[str, ...], form: Form) -> Notice:
    """These options were taken from the page or the sheet that was replaced."""
    return remark(
        "The new {0} keeps {1} from the one that it replaces, so that raters can carry on. Delete "
        "the {0} first to start afresh.",
        form,
        joined(map(Option, keywords), ", "),
    )


def still_single() -> Notice:
    return remark(
        "The page that this replaces had single responses graded, so this one does too. For "
        "pairs, give another {}.",
        Option("out"),
    )


def other_kind(was_single: bool) -> Notice:
    kinds = ("single responses", "pairs")
    before, now = kinds if was_single else kinds[::-1]
    return remark(
        "The page that this replaces had {}, and this has {}, so raters start at 0.", before, now
    )


def votes_start_again(keyword: str) -> Notice:
    """The page that was replaced asked another question."""
    return remark(
        "The page that this replaces had another {}, so raters may start at 0.",
        Option(keyword),
    )


def past_the_budget(budget: int) -> Notice:
    """The gate's intervals allow for it."""
    return remark(
        "This labelling was begun with {}, and its intervals were made for that many. Past it they "
        "are wider at first, so it takes many more labels to gain anything.",
        Option("sample", budget),
    )


def texts_continued(columns: int) -> Notice:
    return remark(
        "Some texts are too long for a spreadsheet's cell, so they go on in {} beside it.",
        count(columns, "more column"),
    )


def cannot_pass(doubt: str) -> Notice:
    return remark("No votes can make the gate pass while this stands. {}", doubt)


def not_a_column(name: str, held: Collection[str]) -> InputError:
    known = f"Choose from {listing(map(repr, sorted(held)), 20)}" if held else "It has none"
    return InputError(
        Option("show", name),
        ": that is not one of the table's further columns. Names of systems, verdicts and "
        f"labels are never shown. {known}.",
    )


def gives_away(name: str, what: Literal["verdict", "system"]) -> InputError:
    held = "a verdict, a label or its reasons" if what == "verdict" else "the systems' names"
    return InputError(
        Option("show", name),
        f": that column holds {held}. Raters who see it no longer vote blind, so leave it out. "
        "If it is a gold answer, rename it to `reference`.",
    )


def not_for_raters(name: str, role: str) -> InputError:
    return InputError(
        Option("show", name),
        f": that column is each row's {role}, which may give away the judge's verdict or what was "
        "said of other rows. Raters who see it no longer vote blind, so leave it out.",
    )


def not_votes(path: Path) -> InputError:
    said = "{}: that file holds something other than saved votes. Choose another name."
    return InputError(fill(said, Option("votes", str(path))))


def votes_of_another_kind(path: Path, held: str, drawn: str) -> InputError:
    said = "{} holds {}, and this command draws {}. Give the first command's options, or {}."
    return InputError(fill(said, str(path), held, drawn, Option("votes", Blank("OTHER.csv"))))


def two_systems_needed(systems: int) -> InputError:
    said = "{} sets two systems against each other, and the table has {:,}."
    text = fill(said, Option("max_drop"), systems)
    if systems > 2:
        text += fill(" Name them with {} and {}.", Option("system"), Option("baseline"))
    return InputError(text)


def bar_on_two_of_many() -> InputError:
    return InputError(
        fill(
            "On single responses, {} is a bar for one system or for all of the table's. Leave out "
            "{}, or set the two against each other with {}.",
            Option("require"),
            Option("baseline"),
            Option("max_drop"),
        )
    )


def scale_guessed() -> Notice:
    return remark(
        "The scale is a guess from the judge's scores. If the judge had another, give {}.",
        Option("scale", Blank("LOW-HIGH")),
    )


def columns_not_shown(names: tuple[str, ...]) -> Notice:
    return remark(
        "Raters will not see the table's {}. If they need to, add {}.",
        listing(map(repr, names)),
        Option("show", list(names)),
    )


def nothing_to_show(sources: tuple[str, ...]) -> InputError:
    return InputError(
        fill(
            "{} has no response texts for people to read. Add `response_a` and `response_b` "
            "(beside scores, `response`), or name the columns with {}.",
            named_sources(sources),
            Option("column"),
        )
    )


def only_empty_responses(sources: tuple[str, ...]) -> InputError:
    """Votes on them would also count for any later run of the same items."""
    return InputError(
        f"Every response in {named_sources(sources)} is empty, as it is when a conversation ends "
        "on a user's or a tool's message. A vote belongs to the text of an answer, so put what "
        "each system said or did in `response_a` and `response_b` (beside scores, `response`)."
    )


def nothing_to_read(
    sources: tuple[str, ...], blank: int, drawn: int, item: str | None
) -> InputError:
    return InputError(
        f"{named_sources(sources)} has rows with no prompt and no response: {blank:,} of the "
        f"{drawn:,} that were drawn{f', such as item {quoted(item)}' if item else ''}. Raters "
        "could only guess. Add their texts, or take those rows out to measure the rest."
    )


def no_such_system(sources: tuple[str, ...], name: str, systems: tuple[str, ...]) -> InputError:
    known = listing(systems, 20)
    return InputError(f"{named_sources(sources)} has no system {name!r}. Its systems are: {known}.")


def never_meet(
    sources: tuple[str, ...], systems: tuple[str, ...], *, scores: bool = True
) -> InputError:
    arms = fill(
        " For an A/B test, draw with {} and {}, and give the votes to {} with {}.",
        Option("scale", Blank("SCALE")),
        Option("labels_chosen", "random"),
        Mention("compare"),
        Option("unpaired", True),
    )
    return InputError(
        f"{listing(systems)} never meet on one item in {named_sources(sources)}, so there "
        "is no pair to label. Name two systems that do.",
        arms if scores else "",
    )


def no_one_verdict(several: Literal["judges", "criteria", "grades"], count: int) -> InputError:
    """A draw by verdict needs one judge, one criterion and a few grades."""
    remedy = {
        "judges": fill("Keep one with {}", Option("judge", Blank("NAME"))),
        "criteria": fill("Choose one with {}", Option("metric", Blank("NAME"))),
        "grades": fill("Make them pass and fail with {}", Option("pass_at", Blank("SCORE"))),
    }[several]
    return InputError(
        fill(
            "{} draws by a few grades of one judge on one criterion, and the table has {:,} {}. "
            "{}, or leave the option out to draw at random.",
            _BY_VERDICT,
            count,
            several,
            remedy,
        )
    )


def too_few_for_grades(least: int) -> InputError:
    return InputError(
        fill(
            "{} takes at least two responses of each system and grade. Give {} or more, or choose "
            "one system with {}.",
            _BY_VERDICT,
            Option("sample", least),
            Option("system"),
        )
    )
