"""Prompts that a model rewrites from the judge's errors, through gepa."""

from __future__ import annotations

from judgebias.commands.improve.lessons import Course
from judgebias.judge.blueprint import Blueprint
from judgebias.workflow.judging import ReportingSession


def check_installed() -> None:
    """Before any call is paid for."""
    raise NotImplementedError


def most_calls(course: Course) -> tuple[int, int]:
    """How many questions the search puts at most to the judge, and how many to the rewriter."""
    raise NotImplementedError


def rewritten(start: ReportingSession, course: Course, seed: int) -> Blueprint | None:
    """The best prompt that was found; None if none beat that of `start`."""
    raise NotImplementedError
