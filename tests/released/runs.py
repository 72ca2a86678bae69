"""The runs whose replies are in the stored caches."""

import runpy
from pathlib import Path

STORED = Path(__file__).with_name("stored")
STORED_03 = STORED / "0.3"
"""What version 0.3.0 wrote. The files beside this folder are from 0.2."""
STORED_04 = STORED / "0.4"
"""Run tables of version 2."""
STORED_VOTES_3 = STORED / "votes-3"
"""Saved votes of version 3, on the tables of 0.3."""
PORT = 47613
"""A reply's key holds the server's address, so the recording used a fixed one."""

_SERVER = {"base_url": f"http://127.0.0.1:{PORT}/v1"}
ENDPOINTS = {
    "openai": {"judge": "openai:umpire", "param": {"temperature": 0}, "repeats": 2, **_SERVER},
    "anthropic": {"judge": "anthropic:umpire", **_SERVER},
    "no ties": {"judge": "openai:umpire", "no_ties": True, **_SERVER},
    "logprobs": {"judge": "openai:umpire", "logprobs": True, **_SERVER},
    "template": {"judge": "openai:umpire", "template": STORED / "template.txt", **_SERVER},
    "scale": {"judge": "openai:umpire", "scale": "1-5", **_SERVER},
}
FUNCTIONS = {
    "function in a file": {"judge": f"{STORED / 'plain_judge.py'}:judge"},
    "grader in a file": {"judge": f"{STORED / 'plain_judge.py'}:grade", "scale": "1-5"},
    "function object": {"judge": runpy.run_path(str(STORED / "plain_judge.py"))["judge"]},
}
RUNS = ENDPOINTS | FUNCTIONS

_MODEL = {"judge": "openai:umpire", **_SERVER}
_ANSWERS = {"source": STORED_03 / "answers.csv", "scale": "pass/fail"}
_PAIRS = {"source": STORED_03 / "pairs.csv"}
_TEMPLATE = _ANSWERS | _MODEL | {"template": STORED_03 / "template.txt", "reply_key": "supported"}
_GRADERS = STORED_03 / "graders.py"
WITH_COLUMNS = {
    "template": _TEMPLATE,
    "system message and two keys": _TEMPLATE
    | {"system_message": STORED_03 / "system.txt", "reply_key": "supported,polite"},
    "anthropic": _TEMPLATE
    | {"judge": "anthropic:umpire", "system_message": STORED_03 / "system.txt"},
    "criterion": _ANSWERS | _MODEL | {"criterion": "It agrees with {context}"},
    "template for pairs": _PAIRS | _MODEL | {"template": STORED_03 / "pair-template.txt"},
    "function in a file": _ANSWERS | {"judge": f"{_GRADERS}:grade"},
    "function object": _ANSWERS | {"judge": runpy.run_path(str(_GRADERS))["grade"]},
    "function for pairs": _PAIRS | {"judge": f"{_GRADERS}:judge"},
}


def outcomes(result):
    names = ("verdict", "verdict_swapped", "p_a", "p_a_swapped", "score")
    return [[row[name] for name in names if name in row] for row in result.rows]
