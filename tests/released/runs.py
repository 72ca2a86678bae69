"""The runs whose replies are in the stored cache."""

import runpy
from pathlib import Path

STORED = Path(__file__).with_name("stored")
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


def outcomes(result):
    names = ("verdict", "verdict_swapped", "p_a", "p_a_swapped", "score")
    return [[row[name] for name in names if name in row] for row in result.rows]
