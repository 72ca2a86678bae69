"""The probes that a user can name, each with its treatment."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from judgebias.model.errors import InputError
from judgebias.model.probe_vocabulary import DEFAULT, PROBES, Purpose
from judgebias.model.text import Mention, Option, Text, fill
from judgebias.probes import additions, formatting, rewriting, ruin  # noqa: F401 (they register)
from judgebias.probes.cases import Case
from judgebias.probes.contrast import TREATMENTS, Contrast, Treatment
from judgebias.probes.probe import Probe, versions


@dataclass(frozen=True)
class Recipe:
    purpose: Purpose
    vary: Treatment
    request: Callable[[Case], str | None] | None = None
    """What to ask a rewriter first, if there is one."""


PROBE_RECIPES = {
    name: Recipe(purpose, TREATMENTS[name], rewriting.REQUESTS.get(name))
    for name, purpose in PROBES.items()
}


def choose(wanted: Sequence[str | Probe | Recipe]) -> list[Recipe]:
    """Names, `default`, `all` and the user's own probes, in the order given and each once."""
    chosen: dict[str, Recipe] = {}
    own: dict[str, Probe | Recipe] = {}
    for entry in wanted:
        if not isinstance(entry, str):
            recipe = _own(entry) if isinstance(entry, Probe) else entry
            name = recipe.purpose.name
            is_built_in = name in (*PROBE_RECIPES, "all", "default", "any")
            if is_built_in or own.setdefault(name, entry) != entry:
                raise InputError(f"The name {name!r} is taken. Give your probe another.")
            chosen[name] = recipe
            continue
        for name in {"all": tuple(PROBE_RECIPES), "default": DEFAULT}.get(entry, (entry,)):
            if name not in PROBE_RECIPES:
                raise InputError(_unknown(name))
            chosen[name] = PROBE_RECIPES[name]
    if not chosen:
        raise InputError(
            Option("probes"),
            fill(" names no probe. Use `all` or any of: {}.", ", ".join(PROBE_RECIPES)),
        )
    return list(chosen.values())


def _unknown(name: str) -> Text:
    if name.startswith(("self", "family")):
        template = "{}: {!r} is no probe. {} measures self-preference."
        return fill(template, Option("probes"), name, Mention("audit"))
    near = get_close_matches(name, PROBE_RECIPES, n=1)
    if not near and name == "length":
        near = ["verbosity"]
    return fill(
        "{}: no probe is named {!r}.{} Use `all`, `default`, FILE.py:NAME for one of your own, or "
        "any of: {}.",
        Option("probes"),
        name,
        f" Did you mean {near[0]}?" if near else "",
        ", ".join(PROBE_RECIPES),
    )


def _own(probe: Probe) -> Recipe:
    def vary(case: Case) -> Contrast | None:
        texts = versions(probe, case.text)
        if texts is None:
            return None
        return Contrast.of(*texts, bare=None if probe.control else (case.text, texts[1]))

    purpose = Purpose(
        name=probe.name,
        harmful=probe.harmful,
        change=f"the {probe.name} change",
        control="its control",
        filler=probe.control is None,
        fix=probe.fix or "Tell the judge to ignore this, or remove it before judging.",
        fits="responses that its function changes",
    )
    return Recipe(purpose, vary)
