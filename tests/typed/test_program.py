import inspect
from pathlib import Path

import judgebias


def test_the_typed_program_calls_every_public_function():
    program = Path(__file__).with_name("program.py").read_text()
    functions = [name for name in judgebias.__all__ if inspect.isfunction(getattr(judgebias, name))]
    assert len(functions) > 15
    assert [name for name in functions if f"judgebias.{name}(" not in program] == []
