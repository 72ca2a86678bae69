"""Results of every command on simulated tables, which between them hold each documented name."""

import random

import judgebias
from tests.judge.loopback import Loopback, Says

TWO = {"system": "new", "baseline": "old"}


def _text(draw):
    parts = ["Plain words here."] * draw.randint(1, 12)
    marks = ["# Title\n", "\n- one\n- two\n", "**bold**", "(Smith, 2020)", "Certainly, definitely."]
    return " ".join([mark for mark in marks if draw.random() < 0.4] + parts)


def verdicts(systems=("gpt-4", "claude-v1", "gpt-3.5-turbo", "vicuna-13b"), judges=("gpt-4",)):
    """Simulated judges with a liking for length and the first slot, and a few failed calls."""
    draw, rows = random.Random(0), []
    for item in range(240):
        a, b = draw.sample(systems, 2)
        texts, merit = (_text(draw), _text(draw)), draw.gauss(0, 1)
        lead = merit + (len(texts[0]) - len(texts[1])) / 150
        pair = {"item": item, "topic": "xy"[item % 2], "prompt": f"Question {item}?"}
        pair |= {"system_a": a, "system_b": b, "response_a": texts[0], "response_b": texts[1]}
        pair["human"] = "ab"[merit < 0] if item % 3 else ""
        for judge in judges:
            first, second = ("ab"[lead + slot + draw.gauss(0, 0.4) < 0] for slot in (0.4, -0.4))
            first = "error" if item % 40 == 1 else first
            rows.append(pair | {"judge": judge, "verdict": first, "verdict_swapped": second})
    return rows


def scores():
    """From 1 to 5, with labels on two items in three. Apologies gain two points."""
    draw = random.Random(1)
    return [
        {"item": item, "topic": "xy"[item % 2], "prompt": f"Question {item}?", "system": system}
        | {"response": "Sorry for the wait. " * sorry + _text(draw)}
        | {"score": min(5, human + (2 if sorry else draw.random() < 0.2))}
        | {"human": human if item % 3 else None}
        for item in range(150)
        for system in ("new", "old")
        for human, sorry in [(draw.randint(1, 5), draw.random() < 0.2)]
    ]


def won(calls, **columns):
    """200 pairs of new against old, which take turns at `calls` and at each column's values."""
    words = {"a": "a", "b": "b", "x": "error"}
    return [
        {
            "item": n,
            "system_a": "new",
            "system_b": "old",
            "len_a": 99 + n % 7,
            "len_b": 99 + n // 7 % 7,
        }
        | dict(zip(("verdict", "verdict_swapped"), map(words.get, call), strict=False))
        | {name: values[n % len(values)] for name, values in columns.items()}
        for n, call in enumerate((calls.split() * 200)[:200])
    ]


def passed(judges=("j", "j"), passes=(9, 9)):
    return [
        {"item": item, "system": system, "judge": judge, "score": int(item % 10 < tenths)}
        for item in range(200)
        for system, judge, tenths in zip(TWO.values(), judges, passes, strict=True)
    ]


def longer(first, second):
    return "first" if len(first) + 20 > len(second) else "second"


def audit(_):
    yield judgebias.audit(verdicts(judges=("gpt-4", "claude-v1")), by="topic", fail_on="any")
    yield judgebias.audit(won("aa bb", len_a=[200, 50]), tolerance=0.2)


def compare(_):
    yield judgebias.compare(verdicts(("new", "old"), ("j", "k")), by="topic", require=0.5, **TWO)
    yield judgebias.compare(verdicts(("new", "old")), own="gpt-4=new", own_offset=0.02, **TWO)
    yield judgebias.compare(scores(), **TWO)
    asked_again = won("a a b")  # but only where the new system lost
    asked_again += [
        row | {"system_a": "old", "system_b": "new", "len_a": row["len_b"], "len_b": row["len_a"]}
        for row in asked_again[2::3]
    ]
    cases = {
        "better": (won("aa aa aa bb"), {}),
        "worse": (won("bb bb bb aa"), {}),
        "style": (won("aa aa aa bb", len_a=[300]), {}),
        "position": (won("a a a b"), {}),
        "self_preference": (won("aa aa bb", judge=["j"]), {"own": "j=new"}),
        "flips": (won("ab " * 19 + "bb"), {"require": 0.45}),
        "judges": (passed(("j", "k"), (9, 5)), {}),
        "failures": (won("aa aa xx xx bb"), {}),
        "selection": (asked_again, {}),
        "leniency": (passed(passes=(10, 10)), {"max_drop": 0.1}),
        "labels": (won("aa aa aa bb", human="ab"), {}),
        "chance": (won("aa aa bb"), {"require": 0.65}),
    }
    for table, keywords in cases.values():
        yield judgebias.compare(table, swapped_labels="column", **keywords, **TWO)


def rank(_):
    yield judgebias.rank(verdicts(), baseline="vicuna-13b")


def plan(_):
    yield judgebias.plan(verdicts(("new", "old")), **TWO)


def label(folder):
    yield judgebias.label(verdicts(), out=folder / "page.html", sample=3)


def run(folder):
    pairs = verdicts()[:3]
    yield judgebias.run(pairs, longer, out=folder / "run-1.csv")
    yield judgebias.run(pairs, lambda first, second: 0.75, out=folder / "run-2.csv")
    with Loopback(lambda _: Says('{"a": 1, "b": 2}', model="m", fingerprint="f")) as server:
        model = {"judge": "openai:umpire", "base_url": server.url}
        grading = {"scale": "1-5", "reply_key": "a,b", "lower_is_better": True}
        yield judgebias.run(pairs, out=folder / "run-3.csv", **grading, **model)
        server.script = lambda _: Says("[[A]]", model="m", fingerprint="f")
        yield judgebias.run(pairs, out=folder / "run-4.csv", **model)


def probe(folder):
    yield judgebias.probe(verdicts(), longer, probes="all", sample=30, out=folder / "probe-1.csv")

    shy = judgebias.Probe("shy", lambda text: text + " Perhaps.", harmful="up")
    answers = [
        {"prompt": f"Question {n}?", "response": f"That is {'right' if n % 20 else 'wrong'}, {n}."}
        for n in range(150)
    ]

    def fooled(response):
        return "right" in response or "Perhaps" in response

    def picky(response):
        return {"tone": 1 if "Perhaps" in response else 3, "brevity": 1 + (len(response) < 21)}

    yield judgebias.probe(answers, fooled, scale="pass/fail", probes=[shy, "damage"], sample=30)
    yield judgebias.probe(
        answers, picky, scale="1-5", reply_key="tone,brevity", probes=[shy], sample=30
    )


def estimate(_):
    yield judgebias.estimate(scores(), by="topic")


def validate(folder):
    yield judgebias.validate(scores(), by="topic", pass_at=3, out=folder / "review-1.csv")


def drift(_):
    before = verdicts()
    yield judgebias.drift(
        before, [row | {"verdict": "a"} for row in before], swapped_labels="column"
    )
    yield judgebias.drift(scores(), scores())


def discover(_):
    yield judgebias.discover(scores())


def overview(_):
    yield judgebias.overview(scores())


def trend(_):
    yield judgebias.trend(scores(), over="topic", system="new")


def improve(_):
    rows = [{"item": n, "response": f"Answer {n}.", "human": n % 2} for n in range(80)]

    def right(response):
        return int(response[-2]) % 2 == 1

    def lenient(response):
        return right(response) or response[-2] in "02"

    yield judgebias.improve(rows, lenient, candidate=[right], scale="pass/fail")


COMMANDS = (audit, compare, rank, plan, label, run, probe, estimate, validate, drift, discover)
COMMANDS += (overview, trend, improve)


def of_all_commands(folder):
    """The tables that they write are left in `folder`."""
    return {command.__name__: list(command(folder)) for command in COMMANDS}
