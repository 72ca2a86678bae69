"""All that makes a judge what it is, as one value that can be varied, saved and built."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from judgebias.judge import specs
from judgebias.judge.backend import Judge
from judgebias.judge.specs import Fixes, JudgeRecipe, Setup
from judgebias.judge.wrappers import HigherScore, PassMark


@dataclass(frozen=True)
class Blueprint:
    recipe: JudgeRecipe
    setup: Setup
    pass_at: float | None = None
    """With one, the judge says pass or fail in place of its score."""
    lower_is_better: bool | None = None
    """Of its scores; None if nobody has said."""
    tuned_on: frozenset[str] = frozenset()
    """Hashes of the items whose labels had a part in making it."""

    def with_setup(self, **changes: Any) -> Blueprint:
        return replace(self, setup=replace(self.setup, **changes))

    def with_guidance(self, **changes: Any) -> Blueprint:
        return self.with_setup(guidance=replace(self.setup.guidance, **changes))

    def with_fixes(self, **changes: Any) -> Blueprint:
        fixes = replace(self.recipe.fixes, **changes)
        return replace(self, recipe=replace(self.recipe, fixes=fixes))


class Builder:
    """Judges that differ only in their fixes or pass mark share their calls."""

    def __init__(self) -> None:
        self._built: list[tuple[JudgeRecipe, Setup, Judge]] = []

    def build(self, blueprint: Blueprint) -> Judge:
        judge = specs.fixed(self._bare(blueprint), blueprint.recipe.fixes)
        if not blueprint.setup.task.scale:
            return judge
        if blueprint.pass_at is not None:
            judge = PassMark(judge, blueprint.pass_at, bool(blueprint.lower_is_better))
        return HigherScore(judge)

    def _bare(self, blueprint: Blueprint) -> Judge:
        wanted = replace(blueprint.recipe, fixes=Fixes()), blueprint.setup
        known = next((judge for *made_of, judge in self._built if (*made_of,) == wanted), None)
        if known is None:
            known = specs.build(*wanted)
            self._built.append((*wanted, known))
        return known
