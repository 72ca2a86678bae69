"""All that makes a judge what it is, as one value that can be varied, saved and built."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from judgebias.judge import specs
from judgebias.judge.backend import Judge
from judgebias.judge.guidance import Guidance
from judgebias.judge.prompts import Wording
from judgebias.judge.specs import Fixes, JudgeRecipe, Setup
from judgebias.judge.wrappers import PASS_FAIL, HigherScore, LowerScore, PassMark, Wrapper
from judgebias.model.errors import InputError
from judgebias.model.notices import Notice
from judgebias.model.questions import Offered, ScoreRange


@dataclass(frozen=True)
class Blueprint(specs.Whole):
    recipe: JudgeRecipe
    setup: Setup
    pass_at: float | None = None
    """With one, the judge says pass or fail in place of its score."""
    lower_is_better: bool | None = None
    """Of its scores; None if nobody has said."""
    tuned_on: frozenset[str] = frozenset()
    """Hashes of the items whose labels had a part in making it."""
    directions: Mapping[str, bool] = field(default_factory=dict)
    """In place of `lower_is_better`, for each reply key, where they differ."""
    name: str = ""
    """What the user calls it."""
    files: tuple[Path, ...] = field(default=(), compare=False)
    """Of a saved judge: its own, and then those of its Python."""
    notices: tuple[Notice, ...] = field(default=(), compare=False)
    table: Offered | None = field(default=None, compare=False)
    """What the table at hand offers a saved judge, which takes only what it was tested with."""

    @property
    def scale(self) -> ScoreRange | None:
        """Of its answers."""
        return self.setup.task.scale if self.pass_at is None else PASS_FAIL

    @property
    def saved_members(self) -> list[Blueprint]:
        return [one for one in specs.leaves(self.recipe) if isinstance(one, Blueprint)]

    @property
    def needs_prompt(self) -> bool:
        """Of a saved judge: whether it would have a gap where the prompt was."""
        return "prompt" in self.setup.offered.texts

    def check_prompted(self, judge: Judge) -> None:
        """Refuses a file that gives a prompt to a function, which would never see it."""
        setup = self.setup
        has_prompt = (setup.wording, setup.guidance) != (Wording(), Guidance()) or setup.logprobs
        if self.files and has_prompt and not any(one.remote for one in judge.backends):
            raise InputError(
                f"{self.files[0].name} names a Python function, which takes no template, system "
                "message, criterion, rules, steps or logprobs."
            )

    def built(self) -> Judge:
        return Saved(self)

    def called(self, plain: str) -> str:
        """In a table, where it must not be taken for the `plain` judge that it was made from."""
        if self.name or not self.files:
            return self.name or plain
        return self.files[0].name if self.files[0].stem == plain else self.files[0].stem

    def joined_by(self, members: Sequence[Blueprint]) -> Blueprint:
        """With what holds for these saved judges, which are part of it."""
        if not members:
            return self
        if any(one.scale != self.setup.task.scale for one in members):
            raise InputError(
                "A saved judge must give what the other judges give: verdicts on pairs, or scores "
                "on the same scale. With a pass mark, its scale is pass/fail."
            )
        ways = {(bool(one.lower_is_better), *one.directions.items()) for one in members}
        if len(ways) > 1 or any(
            one.setup.task.metrics != self.setup.task.metrics for one in members
        ):
            raise InputError("Judges that are pooled must agree in reply keys and in direction.")
        # A mark was tested on one side, whether or not anyone said which.
        is_known = any(
            one.pass_at is not None or one.lower_is_better is not None for one in members
        )
        return replace(
            self,
            lower_is_better=bool(members[0].lower_is_better) if is_known else None,
            directions=members[0].directions,
            tuned_on=self.tuned_on.union(*(one.tuned_on for one in members)),
            notices=tuple(dict.fromkeys(n for one in (self, *members) for n in one.notices)),
        )

    def with_setup(self, **changes: Any) -> Blueprint:
        old, new = self.setup, replace(self.setup, **changes)
        further_steps = {*new.guidance.steps} - {*old.guidance.steps}
        asks_more = new.wording != old.wording or "sources" in further_steps
        if self.table and asks_more and "offered" not in changes:
            texts = {**new.offered.texts, **self.table.texts}
            new = replace(new, offered=replace(self.table, texts=texts))
        return replace(self, setup=new)

    def with_guidance(self, **changes: Any) -> Blueprint:
        return self.with_setup(guidance=replace(self.setup.guidance, **changes))

    def with_fixes(self, **changes: Any) -> Blueprint:
        fixes = replace(self.recipe.fixes, **changes)
        return replace(self, recipe=replace(self.recipe, fixes=fixes))


class Saved(Wrapper):
    """A saved judge as a part of another."""

    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__(_marked(specs.build(blueprint.recipe, blueprint.setup), blueprint))
        self.blueprint, self.name = blueprint, blueprint.called(self.name)
        blueprint.check_prompted(self)


def saved_in(judge: Judge) -> list[Blueprint]:
    """The outermost, also where only loading the user's Python has shown them."""
    if isinstance(judge, Saved):
        return [judge.blueprint]
    inner = judge.judges if isinstance(judge, Wrapper) else ()
    return [saved for one in inner for saved in saved_in(one)]


def _marked(judge: Judge, blueprint: Blueprint) -> Judge:
    mark = blueprint.pass_at
    return judge if mark is None else PassMark(judge, mark, bool(blueprint.lower_is_better))


class Builder:
    """Judges that differ only in their fixes or pass mark share their calls."""

    def __init__(self) -> None:
        self._built: list[tuple[JudgeRecipe, Setup, Judge]] = []

    def build(self, blueprint: Blueprint) -> Judge:
        judge = specs.fixed(self._bare(blueprint), blueprint.recipe.fixes)
        if not blueprint.setup.task.scale:
            return judge
        return (LowerScore if blueprint.lower_is_better else HigherScore)(_marked(judge, blueprint))

    def _bare(self, blueprint: Blueprint) -> Judge:
        wanted = replace(blueprint.recipe, fixes=Fixes()), blueprint.setup
        known = next((judge for *made_of, judge in self._built if (*made_of,) == wanted), None)
        if known is None:
            known = specs.build(*wanted)
            self._built.append((*wanted, known))
        return known
