"""Which way a judge's scores run, and where they pass: as it was saved, and as the user says."""

from __future__ import annotations

from dataclasses import replace

from judgebias.judge.blueprint import Blueprint
from judgebias.model.errors import InputError
from judgebias.model.reading import typable
from judgebias.model.text import Option, fill
from judgebias.read.meanings import is_lower_better
from judgebias.read.options import extended
from judgebias.read.source import Source


def directed(blueprint: Blueprint, source: Source) -> Blueprint:
    """The judge learns what the reading options say, and they learn what a saved judge says."""
    if not blueprint.scale:
        return blueprint
    ways, keys = {}, blueprint.setup.task.keys or ("score",)
    for key in keys:
        saved = blueprint.directions.get(key, blueprint.lower_is_better)
        is_meant = len(keys) == 1 or source.options.metric in (None, key)
        said = is_lower_better(source.options, key) if is_meant else None
        # A mark was tested on one side, whether or not anyone said which.
        tested = bool(saved) if blueprint.pass_at is not None else saved
        if None not in (said, tested) and said != tested:
            way = "lower" if tested else "higher"
            raise InputError(
                f"{blueprint.called('The judge')} was saved with its {way} scores as the better "
                "ones. Leave out the option that says otherwise, or edit a copy of the file."
            )
        if said is None and saved is not None:
            told = Option("direction", {typable(key): "lower" if saved else "higher"})
            if not blueprint.directions:
                told = Option("lower_is_better" if saved else "higher_is_better", True)
            source.options = extended(source.options, [told])
        ways[key] = saved if said is None else said
    if len({*ways.values()}) == 1:
        return replace(blueprint, lower_is_better=ways[keys[0]], directions={})
    return replace(blueprint, directions={key: way for key, way in ways.items() if way is not None})


def further_mark(blueprint: Blueprint, source: Source) -> float | None:
    """The user's pass mark, unless a saved judge has cut its scores: they are not cut again."""
    mark, own = source.options.pass_at, blueprint.pass_at
    if own is None:
        return mark
    is_in_reading = source.saved and source.saved.options.pass_at == mark
    if mark not in (None, own) and not is_in_reading:
        said = "{} would change the saved judge {}, whose mark is {:g}. Leave it out."
        raise InputError(fill(said, Option("pass_at", mark), blueprint.called(""), own))
    source.options = replace(source.options, pass_at=None)
    return None
