"""The option that says which systems are a judge's own."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from judgebias.model.errors import InputError
from judgebias.model.text import Option, fill
from judgebias.read.quoting import listed, quoted
from judgebias.table.makers import Own
from judgebias.workflow.options import OwnOption


def parse_own(option: OwnOption, judges: Collection[str], systems: Collection[str]) -> Own:
    """From a mapping, or `JUDGE=SYSTEM,...`. `JUDGE=` says that a judge is kin to no system."""
    own: dict[str, list[str]] = {}
    if isinstance(option, Mapping):
        own = {k: [v] if isinstance(v, str) else list(v) for k, v in option.items()}
    elif option:
        for entry in [option] if isinstance(option, str) else option:
            judge = next(iter(judges)) if len(judges) == 1 else None
            for part in entry.split(","):
                if "=" in part and part.strip() not in systems:
                    judge, part = (half.strip() for half in part.split("=", 1))
                if judge is None:
                    given, form = Option("own", entry), Option("own", {"JUDGE": "SYSTEM"})
                    raise InputError(fill("{} names no judge. Write {}.", given, form))
                own.setdefault(judge, []).extend([part.strip()] if part.strip() else [])
    for judge, named in own.items():
        _must_be_among(judge, "judge", judges)
        for system in named:
            _must_be_among(system, "system", systems)
    return {judge: tuple(named) for judge, named in own.items()}


def _must_be_among(name: str, kind: str, known: Collection[str]) -> None:
    if name not in known:
        missing = f"the table has no {kind} named {quoted(name)}"
        raise InputError(Option("own"), f": {missing}. Its {kind}s: {listed(sorted(known), 20)}.")
