"""The command line: parse, call a command, print."""

from __future__ import annotations

import io
import os
import re
import shlex
import sys
import traceback
from collections.abc import Sequence
from functools import reduce

from cyclopts import App, CycloptsError, Group, Parameter

from judgebias import __version__
from judgebias.cli.output import invocation, tell
from judgebias.cli.redaction import redacted_command
from judgebias.model.errors import InputError, RunError
from judgebias.model.results import Exit
from judgebias.model.text import withheld
from judgebias.model.unsure import Unsure

_INTERRUPTED = 130
_PIPE_CLOSED = 141

# Each has its room in commands/, of which nothing is loaded until it is called.
_COMMANDS = {
    "Start here": {
        "overview": 'Say what a file holds and what it shows. "judgebias FILE" is short for it.',
        "demo": "See it work on simulated data. Needs no network.",
    },
    "Is B better than A?": {
        "compare": "Decide an A/B test, from verdicts on pairs or from scores.",
        "rank": "Rank many systems, as judged and at equal length and formatting.",
    },
    "What is my pass rate?": {
        "estimate": "Correct a judge's pass rate or mean score with a few human labels."
    },
    "Can I trust my judge?": {"validate": "Hold one judge, or several, against people's labels."},
    "What sways it?": {
        "audit": "Measure the known biases in logged verdicts.",
        "probe": "Test a live judge by changing one thing at a time.",
        "discover": "Search the logs for quirks that no one has named, and prove them.",
    },
    "Can it be better?": {
        "improve": "Find a judge that agrees more with your human labels, and save it."
    },
    "Did it change?": {
        "trend": "Follow the true pass rate by week or by release, and say what moved.",
        "drift": "Say whether the judge changed between two runs on the same responses.",
    },
    "Get the data": {
        "run": "Call your judge, in both orders, and write a verdict table.",
        "label": "Have people compare or grade responses, blind, until a gate is decided.",
        "plan": "Say how many pairs or labels a decision needs.",
    },
}

_EXAMPLES = {
    "overview": "results.csv --save-reading results.toml",
    "demo": "",
    "compare": "results.csv --system new --baseline old --require 0.5",
    "rank": "results.csv --html ranking.html",
    "estimate": "results.csv --reference labels.csv --require 0.8",
    "validate": "results.csv --reference labels.csv",
    "audit": "results.csv --fail-on position",
    "probe": "answers.csv --judge my.py:grade --scale pass/fail",
    "discover": "results.csv --reference labels.csv",
    "improve": "graded.csv --judge my.py:grade --scale 1-5 --out new.toml",
    "trend": "logs/ --over timestamp --every week --fail-on drop",
    "drift": "last-month.csv today.csv --fail-on any",
    "run": "answers.csv --judge my.py:grade --scale pass/fail --out out.csv",
    "label": "results.csv --serve --require 0.8",
    "plan": "results.csv --effect 0.05",
}
_STATUSES = "Exit status: 0 done or passed, 1 failed, 2 bad input, 3 inconclusive."


def _app() -> App:
    app = App(
        name="judgebias",
        help="Measure the biases of an LLM judge and turn its rates into honest ones.",
        help_epilogue=_STATUSES,
        help_format="plaintext",
        version=f"judgebias {__version__}",
        default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
        result_action="return_value",
        print_error=False,
        exit_on_error=False,
        suppress_keyboard_interrupt=False,
    )
    for place, (question, commands) in enumerate(_COMMANDS.items()):
        group = Group(question, sort_key=place)
        for position, (name, purpose) in enumerate(commands.items()):
            body = "demo" if name == "demo" else "analysis"
            app.command(
                f"judgebias.cli.{body}:{name}",
                help=purpose,
                help_epilogue=f"Example:\njudgebias {name} {_EXAMPLES[name]}\n\n{_STATUSES}",
                group=group,
                sort_key=position,
            )
    app["--help"].group = app["--version"].group = Group("Options", sort_key=len(_COMMANDS))
    return app


def _with_a_command(tokens: list[str]) -> list[str]:
    """A file needs none. A bare word that is no file is more likely a misspelt command."""
    first = tokens[0] if tokens else "--help"
    if first in ("--help", "-h", "--version") or any(first in each for each in _COMMANDS.values()):
        return tokens
    is_a_word = re.fullmatch(r"\w[\w-]*", first) and not os.path.lexists(first)
    return tokens if is_a_word else ["overview", *tokens]


def _with_dashed_values(tokens: list[str], app: App) -> list[str]:
    """Cyclopts takes `-` and `-1=a` for options, unless `=` joins them to their own."""
    joined: list[str] = []
    for token in tokens:
        before = joined[-1] if joined and "--" not in joined else ""
        dashed = before.startswith("--") and "=" not in before and re.match(r"-($|\.?\d)", token)
        if dashed and not _is_switch(before, tokens, app):
            joined[-1] += f"={token}"
        else:
            joined.append(token)
    return joined


def _is_switch(flag: str, tokens: list[str], app: App) -> bool:
    command = app.parse_commands(tokens)[1][-1]
    arguments = command.assemble_argument_collection() if command.default_command else []
    return any(flag in argument.names and argument.is_flag() for argument in arguments)


def _with_standard_input(tokens: list[str]) -> list[str]:
    """Cyclopts takes a lone `-` for an option, except after `--`."""
    if "-" not in tokens[1:] or "--" in tokens:
        return tokens
    at = tokens.index("-", 1)
    return [*tokens[:at], *tokens[at + 1 :], "--", "-"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    tokens = list(sys.argv[1:] if arguments is None else arguments)
    shown = dict(zip(tokens, redacted_command(tokens), strict=True))
    invocation.set(shlex.join(["judgebias", *map(shown.__getitem__, tokens)]))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app = _app()
        status = app(_with_standard_input(_with_dashed_values(_with_a_command(tokens), app)))
        sys.stdout.flush()
    except CycloptsError as error:
        error.verbose = False
        command = " ".join(["judgebias", *error.command_chain]) if error.command_chain else None
        said = reduce(lambda text, token: text.replace(token, shown[token]), tokens, str(error))
        tell(f"Error: {said}\nSee `{command or 'judgebias'} --help`.")
        return Exit.BAD_INPUT.value
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output again on exit, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (InputError, RunError) as error:
        text = (
            error.as_commands(invocation.get() or "") if isinstance(error, Unsure) else error.text
        )
        tell("Error: " + (withheld(text) if "--no-examples" in tokens else text))
        return Exit.BAD_INPUT.value
    except OSError as error:
        tell(f"Error: {error}")
        return Exit.BAD_INPUT.value
    except Exception:
        # Python's own status for a crash is 1, which a CI job would read as a failed gate.
        tell(f"{traceback.format_exc()}This is a fault in judgebias. Please report it.")
        return Exit.BAD_INPUT.value
    return int(status or 0)
