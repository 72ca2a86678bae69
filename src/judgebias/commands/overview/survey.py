"""Reading a source as far as it can be read, and what is left to ask."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from judgebias.commands.overview.options import Options
from judgebias.commands.overview.result import Offer, OpenQuestion
from judgebias.model.flags import keywords_of
from judgebias.model.notices import Notice
from judgebias.model.reading import HowToRead, ReadSettings
from judgebias.model.text import Command, Option, quotation
from judgebias.model.unsure import NONE, Choice, Picking, SeenColumn, Unsure
from judgebias.read.doubts import inferred_options
from judgebias.read.layout.infer import mending
from judgebias.read.open.files import arguments_of
from judgebias.read.options import checked, extended
from judgebias.workflow.asking import is_about_labels, open_questions
from judgebias.workflow.loading import Loaded, as_typed, load_for


@dataclass(frozen=True)
class Survey:
    options: Options
    loaded: Loaded | None
    """None if a question ended the reading."""
    columns: tuple[SeenColumn, ...]
    questions: tuple[OpenQuestion, ...] = ()

    def answered(self, choice: Choice) -> Options:
        """The options that the user would have given, had they known the question."""
        unset = keywords_of(HowToRead(), HowToRead)
        given: dict[str, Any] = {one.keyword: one.value for one in self._with(choice).given()}
        return replace(self.options, **(unset | given))

    def command(self, choice: Choice) -> Command:
        options = self.options
        sources = as_typed(arguments_of(options.source) or [])
        return Command("overview", sources, self._with(choice).given()).given(
            reading=options.reading and str(options.reading),
            reference=arguments_of(options.reference),
            labels_chosen=options.labels_chosen,
            judge=options.judge,
        )

    def mending(self) -> Picking:
        return mending.picking(self.columns, self._with(NONE))

    def _typed(self) -> ReadSettings:
        return checked(keywords_of(self.options, HowToRead))

    def _with(self, choice: Choice) -> ReadSettings:
        inferred = inferred_options(self.loaded.doubts) if self.loaded else ()
        return extended(self._typed(), (*inferred, *choice.options))

    def _question(
        self, text: str, choices: Iterable[Choice], picking: Picking | None, needed: bool = False
    ) -> OpenQuestion:
        offers = (
            Offer(
                meaning=choice.meaning,
                example=quotation(choice.example),
                options=" ".join(
                    one.written("shell") for one in self._with(choice).given(beyond=self._typed())
                ),
                condition=choice.condition(),
                call=self.command(choice),
                choice=choice,
            )
            for choice in choices
        )
        return OpenQuestion(
            question=text,
            needed=needed,
            choices=tuple(offers),
            is_optional=isinstance(text, Notice) and text.code == "remark",
            is_about_labels=isinstance(text, Notice) and is_about_labels(text),
            picking=picking,
        )


def survey(options: Options) -> Survey:
    try:
        loaded = load_for(options, options.source, describes=True, corrects=True, weighs=True)
    except Unsure as unsure:
        found = Survey(options, None, unsure.columns)
        only = found._question(unsure.problem, unsure.choices, unsure.picking, needed=True)
        return replace(found, questions=(only,))
    found, notices = Survey(options, loaded, loaded.source.columns), open_questions(loaded)
    if options.reading is not None:  # Whoever saved it has seen what it leaves unused.
        notices = [one for one in notices if one.code != "remark"]
    directions = _of_directions([one for one in notices if one.code == "direction"])
    questions = (
        found._question(one, one.choices, directions if one.code == "direction" else one.picking)
        for one in notices
    )
    return replace(found, questions=tuple(questions))


def _of_directions(doubts: Sequence[Notice]) -> Picking | None:
    """One question for several metrics."""
    options = (doubt.choices[0].options[0].value for doubt in doubts if doubt.choices)
    names = [name for value in options if isinstance(value, Mapping) for name in value]
    if len(names) < 2:
        return None
    question = "On which of these is a lower score the better one?"
    answer = partial(_lower_on, names)
    return Picking(question, dict.fromkeys(names, ""), answer, none=answer([]))


def _lower_on(names: Sequence[str], picked: Sequence[str]) -> Choice:
    ways = {name: "lower" if name in picked else "higher" for name in names}
    return Choice("none: higher is better on each", (Option("direction", ways),))
