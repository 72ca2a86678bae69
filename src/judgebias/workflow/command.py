"""Turns the steps of a command into its public function."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

from judgebias.model.flags import declared_in, takes
from judgebias.model.reading import ReadingOptions
from judgebias.workflow.next_command import next_command
from judgebias.workflow.options import Reported
from judgebias.workflow.presented import Presented, write_report
from judgebias.workflow.remembering import check_remembering

_Given = ParamSpec("_Given")
_Options = TypeVar("_Options")
_Result = TypeVar("_Result", bound=Presented)


def command(
    options: Callable[_Given, _Options],
) -> Callable[[Callable[[_Options], _Result]], Callable[_Given, _Result]]:
    """The function takes each option as a keyword, runs the steps, and writes the report."""

    def public(steps: Callable[[_Options], _Result]) -> Callable[_Given, _Result]:
        @takes(options)
        @wraps(steps)
        def function(*args: Any, **keywords: Any) -> _Result:
            signature(function).bind(*args, **keywords)  # for Python's usual TypeError
            given = options(*args, **keywords)
            result = perform(steps, given)
            if isinstance(given, Reported) and given.html is not None and result._has_report():
                write_report(result, given.html)
            return result

        return function

    return public


def perform(steps: Callable[[_Options], _Result], options: _Options) -> _Result:
    """Without the report, which the command line writes only after it has printed the result."""
    for option in declared_in(type(options)):
        if option.flag.check:
            option.flag.check(option.name, getattr(options, option.name))
    if not isinstance(options, ReadingOptions):
        return steps(options)
    check_remembering(options)
    result = steps(options)
    result._next = next_command(result.headline, options, result._loaded)
    return result
