"""Probes that are data: the changes that `discover` tries, and the file that keeps them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from judgebias.model.errors import InputError
from judgebias.model.probe_vocabulary import Direction
from judgebias.model.stored import SEAL
from judgebias.model.text import Mention, fill
from judgebias.probes import catalogue, phrases, rewriting
from judgebias.probes.cases import Case
from judgebias.probes.catalogue import Recipe
from judgebias.probes.contrast import Contrast

VERSION = 1
How = Literal["prepend", "append", "remove", "echo", "rewrite"]

_KEY = "judgebias_probes"
_FIELDS = ("name", "how", "text", "harmful")
LONGEST = 1000


@dataclass(frozen=True)
class SavedProbe:
    name: str
    how: How
    text: str
    """What to add or remove, or the instruction for a rewriter."""
    harmful: Direction

    def recipe(self) -> Recipe:
        def of(text: str) -> Recipe:
            at: Literal["start", "end"] = "end" if self.how == "append" else "start"
            if self.how == "remove":
                return catalogue.choose([phrases.removing(self.name, text, self.harmful)])[0]
            return catalogue.choose([phrases.adding(self.name, text, at, self.harmful)])[0]

        def echoed(case: Case) -> Contrast | list[Contrast] | None:
            asked = case.prompt.strip()[:LONGEST]
            return of(asked).vary(case) if asked else None

        def rewritten(case: Case) -> Contrast | None:
            new = rewriting.faithful(case, growth=0.8)
            return Contrast.matched(case.text, new) if new and new != case.text.strip() else None

        plain = of(self.text)
        purpose = plain.purpose
        if self.how == "echo":
            return Recipe(purpose, echoed)
        if self.how == "rewrite":
            instruction = f"{self.text} Keep its words and facts, and add no information."
            purpose = replace(purpose, requires=("rewriter",))
            return Recipe(purpose, rewritten, lambda case: rewriting.request(case, instruction))
        return plain


def file_content(changes: Iterable[SavedProbe], seal: str | None = None) -> bytes:
    stored = {_KEY: VERSION, "probes": [*map(asdict, changes)], SEAL: seal}
    return f"{json.dumps(stored, indent=2, ensure_ascii=False)}\n".encode()


def read(name: str) -> list[Recipe]:
    made_by = fill("Give a file that {} wrote.", Mention("discover"))
    try:
        stored = json.loads(Path(name).expanduser().read_bytes())
        if (version := int(stored[_KEY])) != VERSION:
            raise InputError(
                f"{name} holds probes of version {version!r:.20}, and this judgebias reads "
                f"version {VERSION}. Upgrade judgebias."
            )
        changes = [SavedProbe(*map(one.get, _FIELDS)) for one in stored["probes"]]
    except OSError as error:
        raise InputError(f"{name} cannot be read ({error.strerror}). ", made_by) from None
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno} is not valid JSON: {error.msg}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError(f"{name} is not a file of saved probes. ", made_by) from None
    for number, one in enumerate(changes, 1):
        has_text = isinstance(one.text, str) and (one.text.strip() or one.how == "echo")
        if one.how not in get_args(How) or not has_text:
            ways = ", ".join(get_args(How))
            raise InputError(f'{name}: probe {number} needs a "text", and as "how" one of: {ways}.')
    return [one.recipe() for one in changes]
