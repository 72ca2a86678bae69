"""Small verdict tables with texts, and votes on them as the labelling page saves them."""

import csv
import json
import re

ODD = '</script><b id="x">&amp; {{ 7*7 }} {% x %} $x^$ <!--'


def rows(pairs=40, system="zephyr-x", baseline="quokka-y"):
    """People prefer the answer marked GOOD, which is the system's on three items in four."""
    return [
        {
            "item": f"q{item}",
            "prompt": f"Question {item}?",
            "system_a": system,
            "system_b": baseline,
            "response_a": f"{'GOOD' if item % 4 else 'POOR'} answer {item}." + " Yes." * (item % 7),
            "response_b": f"{'POOR' if item % 4 else 'GOOD'} reply {item}." + " No." * (item % 5),
            "judge": "umpire",
            "verdict": "a" if item % 4 or item % 3 == 0 else "b",
            "verdict_swapped": "a" if item % 4 and item % 5 else "b",
            "reasoning": f"Thinking about {item}.",
        }
        for item in range(pairs)
    ]


def scores(responses=100, system="zephyr-x"):
    """People pass the three in four marked GOOD. The judge passes those, and 3 in 5 of the rest."""
    return [
        {
            "item": f"q{item}",
            "prompt": f"Question {item}?",
            "context": f"Facts on {item}.",
            "system": system,
            "response": f"{'GOOD' if item % 4 else 'POOR'} answer {item}.",
            "judge": "umpire",
            "score": int(item % 4 > 0 or item % 5 < 3),
        }
        for item in range(responses)
    ]


def weighted(records):
    """In sessions of 5, and sampled so that a row that the judge passes stands for 20."""
    return [
        row | {"session_id": f"chat{n // 5}", "sample_weight": 1 + 19 * row.get("score", n % 2)}
        for n, row in enumerate(records)
    ]


def agent(tool, runs=60):
    """It ends on the same words whichever tool it called."""

    def talk(item):
        call = {"type": "function", "function": {"name": tool(item), "arguments": "{}"}}
        return [
            {"role": "user", "content": f"Task {item}."},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "content": "ok"},
            {"role": "assistant", "content": "GOOD, done."},
        ]

    return [{"item": n, "system": "zephyr-x", "messages": talk(n), "score": 1} for n in range(runs)]


def conversations():
    """MT-Bench's layout, judged at the second turn."""

    def talk(end):
        texts = ["Ask this.", f"First answer{end}", "Again please.", f"Second answer{end}"]
        return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]

    row = {"question_id": 1, "turn": 2, "model_a": "zephyr-x", "model_b": "quokka-y", "judge": "j"}
    return [
        row | {"winner": "model_a", "conversation_a": talk("."), "conversation_b": talk(" so" * 99)}
    ]


def write_csv(path, records, **dialect):
    with path.open("w", newline="", encoding=dialect.pop("encoding", "utf-8")) as file:
        writer = csv.DictWriter(file, list(records[0]), **dialect)
        writer.writeheader()
        writer.writerows(records)
    return path


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def sheet_of(path):
    return json.loads(re.search(r'id="sheet">(.*?)</script>', path.read_text("utf-8"))[1])


def votes_on(sheet, rater="Ann", time="2026-01-01T10:00:00.000Z", grades=("fail", "pass")):
    """`grades` are those of a single response that is not GOOD, and of one that is."""
    votes = []
    for unit in sheet["units"]:
        good, keys = "GOOD" in unit["sides"][0][-1]["text"], unit["keys"]
        said = {"rater": rater, "time": time, "better": "left" if good else "right"}
        said["chance"] = unit.get("chance")
        said |= {"left": keys[0], "right": keys[-1], "response": keys[0], "grade": grades[good]}
        for number in unit["criteria"]:
            cells = sheet["questions"][number]["cells"] | said
            votes.append({name: cells[name] for name in sheet["columns"]})
    return votes
