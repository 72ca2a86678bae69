"""The options of a live judge, which `run`, `probe`, `discover` and `swap_and_judge` share."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any, Literal

from judgebias.model.flags import REPEATED, Flag, Names, keywords_of

Spec = str | Callable[..., object]
"""A function, or openai:MODEL, openai-responses:MODEL, anthropic:MODEL, path/to/file.py:NAME or
package.module:NAME."""

Named = Spec | os.PathLike[str]
"""Or the FILE.toml of a saved judge."""

_File = str | os.PathLike[str]
_Settings = Mapping[str, object] | Names

TIMEOUT = 300.0


def ends_as_saved(spec: object) -> bool:
    """Whether it has the ending of a saved judge's file."""
    return isinstance(spec, str | os.PathLike) and str(spec).lower().endswith(".toml")


class Unsaid(Enum):
    """The default of an option to which None means something else."""

    UNSAID = "unsaid"

    def __bool__(self) -> Literal[False]:
        return False

    def __repr__(self) -> str:
        return "..."


@dataclass(frozen=True, kw_only=True)
class TheJudge:
    heading = "The judge"

    base_url: Annotated[
        str | None, Flag("A compatible server, such as http://localhost:8000/v1.", "URL")
    ] = None
    api_key_env: Annotated[
        str | None,
        Flag(
            "The environment variable that holds the key. A server that you name gets no other.",
            "NAME",
        ),
    ] = None
    header: Annotated[
        _Settings | None,
        Flag("Sent with each call, and treated as a credential.", "NAME=VALUE", typed=REPEATED),
    ] = None
    template: Annotated[
        _File | None,
        Flag(
            "Your own prompt, with {prompt}, {first} and {second}, or {response} for a judge with "
            "a scale. {NAME} is any other column.",
            "FILE",
            typed=str,
        ),
    ] = None
    system_message: Annotated[
        _File | None, Flag("A template that is sent in the system role.", "FILE", typed=str)
    ] = None
    criterion: Annotated[
        str | None,
        Flag("What the built-in prompt is to judge by. It may name columns, as {NAME}.", "TEXT"),
    ] = None
    param: Annotated[
        _Settings | None,
        Flag(
            "Sent with each call, or given to a function, such as temperature=0.",
            "KEY=VALUE",
            typed=REPEATED,
        ),
    ] = None
    scale: Annotated[
        str | tuple[float, float] | None,
        Flag(
            "Grade one response at a time: pass/fail, a range such as 1-10, or any.",
            "LOW-HIGH|pass/fail|any",
            typed=str,
        ),
    ] = None
    reply_key: Annotated[
        Names | None,
        Flag(
            "Where the value is in a JSON reply, such as result.score. Several keys are several "
            "metrics from one call.",
            "PATH,...",
            typed=REPEATED,
        ),
    ] = None
    logprobs: Annotated[
        bool, Flag("Take the probability of each verdict, where the server gives it.")
    ] = False
    no_ties: Annotated[bool, Flag("The judge must choose; a tie is a failed call.")] = False


@dataclass(frozen=True, kw_only=True)
class Debiasing:
    heading = "Debiasing"

    debias: Annotated[
        bool, Flag("Make each verdict of both orders: a win only where they agree.")
    ] = False
    strip_formatting: Annotated[
        bool, Flag("Show the judge no Markdown headings, bullets or emphasis.")
    ] = False
    mask_names: Annotated[
        bool, Flag('Hide the names of well-known models, and "new prompt" or "old prompt".')
    ] = False
    mask: Annotated[Names | None, Flag("Hide these names too.", "NAME,...", typed=REPEATED)] = None
    panel: Annotated[
        Sequence[Named] | None,
        Flag("Other judges, whose votes are pooled with the judge's.", "SPEC", typed=REPEATED),
    ] = None


@dataclass(frozen=True, kw_only=True)
class Calling:
    heading = "Calls"

    concurrency: Annotated[
        int | None, Flag("Calls at a time: 8 unless given, and 1 for a plain Python function.", "N")
    ] = None
    max_calls: Annotated[
        int | None, Flag("Stop after this many new calls, retries and further turns included.", "N")
    ] = None
    max_failed: Annotated[
        float, Flag("The share of calls that may fail in a complete run.", "SHARE")
    ] = 0.05
    timeout: Annotated[
        float | None, Flag("Give up on a call after this many seconds.", "SECONDS")
    ] = TIMEOUT
    dry_run: Annotated[
        bool, Flag("Count the calls and tokens, show one prompt, and make no call.")
    ] = False
    fresh: Annotated[
        bool, Flag("Ask again although replies are cached. The old ones are kept.")
    ] = False
    cache: Annotated[
        _File | Unsaid | None,
        Flag(
            "A file that keeps each reply as it arrives, so that none is paid for twice.",
            "FILE",
            typed=str,
            typed_default=".judgebias/cache.sqlite",
            in_python="Without one, a command keeps replies until its run ends. None keeps none.",
        ),
    ] = Unsaid.UNSAID
    progress: Annotated[bool, Flag("Show progress on standard error.", only_in_python=True)] = False


@dataclass(frozen=True, kw_only=True)
class Judging(TheJudge, Debiasing, Calling):
    def judging(self) -> dict[str, Any]:
        """As keywords for `open_judge`."""
        return keywords_of(self, Judging)

    def check_typed(self) -> None:
        """Refuses what is of use in Python and of none on the command line."""
