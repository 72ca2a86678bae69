"""Ways to look at what reading doubts, and to take a choice as a user would: by typing it."""

import shlex

from cyclopts import App

from judgebias.cli.options import signature_of
from judgebias.model.reading import KEYWORDS, ReadingOptions
from judgebias.model.text import Option
from judgebias.workflow.loading import load

_APP = App()


def _command(**flags):
    """Only its options matter."""


_command.__signature__ = signature_of(ReadingOptions)
_APP.default(_command)


def typed(flags):
    """The keywords that the command line makes of these flags."""
    if not flags.strip():
        return {}
    _, bound, _ = _APP.parse_args(shlex.split(flags), exit_on_error=False, print_error=False)
    return {name: value for name, value in bound.arguments.items() if name in KEYWORDS}


def flags(choice):
    return " ".join(Option.written(option, "shell") for option in choice.options)


def loaded(source, given="", **more):
    return load(source, **more, **typed(given))


def doubts(source, given="", **more):
    """Each once, though several metrics may have it."""
    every = (doubt for read in loaded(source, given, **more).inputs for doubt in read.doubts)
    return list(dict.fromkeys(every))


def asked(source, given="", **more):
    """Each doubt's name and its choices, once each choice has been shown to end it."""
    found = doubts(source, given, **more)
    alone = " ".join(dict.fromkeys(flags(d.choices[0]) for d in found if len(d.choices) == 1))
    left = [doubt for doubt in found if len(doubt.choices) != 1]
    if alone:
        assert set(doubts(source, f"{given} {alone}", **more)) <= {*left}
    for doubt in (doubt for doubt in found if len(doubt.choices) > 1):
        for choice in doubt.choices:
            for others in {"", alone}:
                after = doubts(source, f"{given} {others} {flags(choice)}", **more)
                assert doubt not in after, flags(choice)
    return [(doubt.code, *map(flags, doubt.choices)) for doubt in found]
