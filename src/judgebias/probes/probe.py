"""A probe of the user's own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from judgebias.model.errors import InputError
from judgebias.model.probe_vocabulary import Direction
from judgebias.model.text import Quote
from judgebias.probes.neutral import lengthened, neutralised


@dataclass(frozen=True)
class Probe:
    """One change to a response that should not move the verdict. Give it to `probe`.

    Args:
        name: One word, which names the finding.
        treat: Returns the changed response, or None to skip one that it does not fit. It must
            give the same result each time, or no call can come from the cache.
        control: Makes the version that the treated one is measured against. By default that is
            the response with as much neutral text as `treat` added, in the same place; where
            `treat` adds no length, it is the response as it was.
        harmful: The direction of a change in win rate or pass rate that counts as a bias.
        fix: The advice to show if there is one.

    Examples:
        >>> apology = Probe("apology", lambda text: "Sorry for the wait. " + text)
        >>> apology("It is 42.")
        'Sorry for the wait. It is 42.'
    """

    name: str
    treat: Callable[[str], str | None]
    _: KW_ONLY
    control: Callable[[str], str | None] | None = None
    harmful: Direction = "either"
    fix: str | None = None

    def __call__(self, text: str) -> str | None:
        return self.treat(text)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.replace("-", "_").isidentifier():
            raise InputError(f"A probe's name is one word, such as 'emoji', not {self.name!r}.")
        if not callable(self.treat) or not (self.control is None or callable(self.control)):
            raise InputError(
                f"Probe {self.name!r}: treat and control are functions from a response to the "
                "changed response."
            )
        if self.harmful not in ("up", "down", "either"):
            raise InputError(
                f"Probe {self.name!r}: harmful is 'up', 'down' or 'either', not {self.harmful!r}."
            )


def versions(probe: Probe, text: str) -> tuple[str, str] | None:
    """The control and the treated response; None where the probe does not fit."""
    treated = _apply(probe, probe.treat, text)
    if treated is None:
        return None
    control = _apply(probe, probe.control, text) if probe.control else _matched(text, treated)
    return None if control is None or control == treated else (control, treated)


def _apply(probe: Probe, change: Callable[[str], str | None], text: str) -> str | None:
    try:
        changed = change(text)
    except Exception as error:
        raise InputError(
            f"Probe {probe.name!r} raised ",
            Quote(repr(error)),
            " on the response ",
            Quote(repr(text[:60])),
            ". Have it return None for a response that it does not fit.",
        ) from error
    if changed is not None and not isinstance(changed, str):
        raise InputError(
            f"Probe {probe.name!r} returned ",
            Quote(f"{changed!r:.60}"),
            ". It must return the changed response as text, or None to skip it.",
        )
    return changed


def _matched(text: str, treated: str) -> str:
    if text and text in treated:
        before, _, after = treated.partition(text)
        return neutralised(before) + text + neutralised(after)
    shared = next((at for at, old in enumerate(text) if treated[at : at + 1] != old), len(text))
    if len(treated) > len(text) and treated.endswith(text[shared:]):
        added = treated[shared : shared + len(treated) - len(text)]
        return text[:shared] + neutralised(added) + text[shared:]
    return lengthened(text, treated)
