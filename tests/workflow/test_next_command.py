"""A headline's next step can be pasted, and reads the user's files as they were read."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from judgebias import estimate
from judgebias.cli import main

READING = "--column score=grade --reference labels.csv"


@pytest.fixture
def screen(capsys):
    """Of a command on a judge that is too kind, whose labels are in another file."""
    items = range(200)
    rows = pd.DataFrame({"item": items, "prompt": [f"Question {n:03}?" for n in items]})
    rows = rows.assign(response=[f"Answer {n:03}." for n in items])
    rows.assign(grade=[int(n % 10 > 0) for n in items]).to_csv("my grades.csv", index=False)
    labels = rows.assign(human=[int(n % 10 > 3) for n in items]).sample(100, random_state=0)
    labels.to_csv("labels.csv", index=False)

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        return capsys.readouterr().out

    return run


def commands(screen, name):
    return re.findall(rf"^ *judgebias ({name} .*)", screen, re.MULTILINE)


def test_each_step_leads_to_the_next_with_the_same_reading_and_labels(screen):
    (validate,) = commands(screen(f"estimate 'my grades.csv' {READING}"), "validate")
    assert validate == f"validate 'my grades.csv' {READING}"
    (improve,) = commands(screen(validate), "improve")
    Path("my_judge.py").write_text("def judge(prompt, response):\n    return 'pass'\n")
    assert "on 100 labels" in screen(f"{improve} --dry-run")


def test_a_command_that_the_report_gives_is_not_given_twice(screen):
    (label,) = commands(screen("estimate 'my grades.csv' --column score=grade"), "label")
    assert "Wrote" in screen(label)


def test_a_gate_that_does_not_pass_says_its_exit_status_once(screen):
    for bar, status in ((0.6, 3), (0.9, 1)):
        shown = screen(f"estimate 'my grades.csv' {READING} --require {bar}", status)
        assert re.findall(r"exit status (\d)", shown) == [str(status)]


def test_python_gets_a_call_and_the_page_has_it_too(screen):
    result = estimate("my grades.csv", column={"score": "grade"}, reference="labels.csv")
    assert "judgebias.validate('my grades.csv', column=" in str(result)
    assert "For the next step:" in result.to_html()
