"""`help()` explains every keyword of a public function, and its examples run."""

import doctest
import inspect
import re
import shutil

import pytest

import judgebias
from judgebias import core

PUBLIC = [getattr(judgebias, name) for name in judgebias.__all__ if name not in core.__all__]
FUNCTIONS = [one for one in PUBLIC if inspect.isfunction(one)]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda one: one.__name__)
def test_every_keyword_is_explained(function):
    explained = re.findall(r"^ +(\w+): \S", inspect.getdoc(function), re.MULTILINE)
    assert set(inspect.signature(function).parameters) <= set(explained)


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda one: one.__name__)
def test_the_example_runs(function, after_demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(after_demo, tmp_path / "user"))
    names = {"judgebias": judgebias} | {one.__name__: one for one in PUBLIC}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(function), names, "", None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert outcome.attempted and not outcome.failed
