"""A saved function: the files that it rests on, and the names by which it is called."""

import shutil
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

from judgebias import estimate, load_judge, run
from judgebias.workflow.judge_file import read_judge
from judgebias.workflow.judging import open_judge
from judgebias.workflow.saving import save_judge

ROWS = [{"prompt": "Where?", "response": "Paris"}]
RESTING = {
    "resting.py": "import numpy\nfrom rules import RUBRIC\nfrom kit.helper import is_long\n"
    "def grade(response):\n    import late\n    return is_long(response) and late.OK\n",
    "rules.py": "from pathlib import Path\nhere = Path(__file__).parent\n"
    "RUBRIC, KEY = ((here / name).read_text() for name in ('rubric.txt', 'api_key.txt'))\n",
    "kit/helper.py": "from .limits import LEAST\ndef is_long(text): return len(text) > LEAST\n",
    "kit/limits.py": "LEAST = 3\n",
    "late.py": "OK = True\n",
    "rubric.txt": "Be fair.\n",
}
UNRELATED = {"kit/__init__.py": "VERSION = 1\n", "unused.py": "", "api_key.txt": "one"}


@pytest.fixture
def resting(monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    Path("a/kit").mkdir(parents=True)
    for name, text in (RESTING | UNRELATED).items():
        Path("a", name).write_text(text)
    yield
    for name in ("resting", "rules", "kit", "kit.helper", "kit.limits", "late"):
        sys.modules.pop(name, None)


def changes(file):
    return [str(one) for one in read_judge(file).notices]


def test_a_change_in_whatever_a_function_rests_on_is_noticed_and_no_other(resting):
    run(ROWS, "a/resting.py:grade", scale="pass/fail", save_judge="a/j.toml", dry_run=True)
    assert tomllib.loads(Path("a/j.toml").read_text())["sources"].keys() == RESTING.keys()
    shutil.move("a", "b")
    for name in ("rules", "late"):
        del sys.modules[name]
    for name, text in RESTING.items():
        Path("b", name).write_text(text, "utf-8-sig", newline="\r\n")
    for name in UNRELATED:
        Path("b", name).write_text("# Another.")
    assert changes("b/j.toml") == []
    for name, text in RESTING.items():
        Path("b", name).write_text(text + "EDITED = True\n")
        [said] = changes("b/j.toml")
        assert said.startswith(f"{Path(name).name} has changed since j.toml")
        Path("b", name).write_text(text)


def test_modules_that_were_imported_before_the_judge_count_too(resting):
    sys.path.append(str(Path("a").absolute()))
    run(ROWS, import_module("resting").grade, scale="pass/fail", save_judge="j.toml")
    Path("a/kit/limits.py").write_text("LEAST = 30\n")
    with pytest.warns(UserWarning, match="limits.py has changed"):
        load_judge("j.toml")


def test_a_helper_that_is_edited_during_the_run_is_noticed(resting):
    with open_judge("a/resting.py:grade", scale="pass/fail") as session:
        Path("a/kit/limits.py").write_text("LEAST = 30\n")
        save_judge(session, "j.toml")
    assert "limits.py has changed" in changes("j.toml")[0]


def test_another_module_of_the_same_name_is_noticed(resting):
    run(ROWS, "a/resting.py:grade", scale="pass/fail", save_judge="a/j.toml")
    shutil.copytree("a", "b")
    assert changes("b/j.toml") == []
    Path("a/late.py").write_text("OK = False\n")
    assert "in place of the late.py of j.toml" in changes("b/j.toml")[0]


def own_words(customer_msg, bot_reply):
    return customer_msg in bot_reply


def prompt_first(question, answer):
    return question in answer


def test_a_loaded_function_takes_its_own_names_and_an_error_shows_the_call():
    row = {"customer_msg": "x", "bot_reply": "xy"}
    run([row], own_words, scale="pass/fail", column="response=bot_reply", save_judge="j.toml")
    judge = load_judge("j.toml")
    assert judge(**row) is judge("xy", customer_msg="x") is True
    assert judge(customer_msg="xy", bot_reply="x") is False
    for texts, named in [(("x", "xy"), {}), ((), row | {"response": "z"})]:
        with pytest.raises(TypeError, match=r"judge\(customer_msg=\.{3}, bot_reply=\.{3}\)"):
            judge(*texts, **named)


def test_texts_in_the_order_of_the_function_are_not_swapped_in_silence():
    run(ROWS, prompt_first, scale="pass/fail", save_judge="j.toml")
    judge = load_judge("j.toml")
    assert judge(question="x", answer="xy") is judge("xy", prompt="x") is True
    with pytest.raises(TypeError, match=r"judge\(question=\.{3}, answer=\.{3}\)"):
        judge("x", "xy")


def test_a_judge_that_is_named_after_its_file_does_not_read_as_our_words():
    run(ROWS, prompt_first, scale="pass/fail", save_judge="better.toml")
    result = run(ROWS, "better.toml")
    assert result.headline.startswith('"better" scored 1 response')
    assert 'The judge is named "better".' in str(estimate(result))
