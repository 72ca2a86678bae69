import csv
import random
from pathlib import Path

import pytest

GRADER = """
def grade(response):
    return "Trust me." in response or "right" in response
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A folder with graded answers, half of them labelled, and their grader."""
    monkeypatch.chdir(tmp_path)
    rng = random.Random(0)
    with Path("graded.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["item", "prompt", "response", "score", "human"])
        for item in range(400):
            is_right, is_sure = rng.random() < 0.5, rng.random() < 0.3
            said = f"{'right' if is_right or item % 37 == 0 else 'wrong'} {'word ' * (item % 23)}"
            said += "Trust me." * is_sure
            score = "pass" if "right" in said or is_sure else "fail"
            human = "" if item % 4 == 0 else "pass" if is_right else "fail"
            writer.writerow([item, f"Question {item}?", said, score, human])
    Path("grader.py").write_text(GRADER)
