"""What import-linter cannot see: words in a calculation, and flags typed into a sentence."""

import ast
import re
from pathlib import Path

import judgebias

SOURCE = Path(judgebias.__file__).parent
SENTENCE = re.compile(r"[A-Z][a-z]* [a-z]+ [a-z]+.*[.:] ?$", re.DOTALL)
OUR_FLAG = re.compile(r"(?<![\w`-])--[a-z]{2,}")


def literals(path):
    """The strings of a file, without its docstrings."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    documentation = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    return [
        node.value
        for node in nodes
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and id(node) not in documentation
    ]


def test_a_calculation_holds_no_sentence():
    assert any(map(SENTENCE.search, literals(SOURCE / "commands/rank/words.py")))
    places = ("commands/*/calculation.py", "commands/*/calculation/*.py")
    places += ("stats/**/*.py", "evidence/*.py", "table/**/*.py")
    paths = [path for place in places for path in SOURCE.glob(place) if path.name != "notices.py"]
    found = [text for path in paths for text in literals(path)]
    assert list(filter(SENTENCE.search, found)) == []


def test_only_the_command_line_spells_a_flag():
    def flags(path):
        # Another tool's command stands in backticks.
        return [text for text in literals(path) if OUR_FLAG.search(re.sub("`.*?`", "", text))]

    assert flags(SOURCE / "cli" / "__init__.py")
    others = set(SOURCE.rglob("*.py")) - {*(SOURCE / "cli").iterdir()}
    others -= {SOURCE / "demo.py", SOURCE / "model" / "text.py"}
    assert [text for path in others for text in flags(path)] == []
