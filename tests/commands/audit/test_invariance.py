"""The way a table is written changes no estimate and narrows no interval."""

import random

import pytest

import judgebias

SYSTEMS = ["gpt-4", "claude-2", "llama-2", "mistral"]
OTHER = {"a": "b", "b": "a"}


def wide_table(seed, named, texts):
    rng = random.Random(seed)
    rows = []
    for item in range(rng.randint(20, 50)):
        for turn in range(rng.randint(1, 3)):
            pair = {"item": f"q{item}", "turn": turn}
            systems = rng.sample(SYSTEMS, 2)
            lead = SYSTEMS.index(systems[1]) - SYSTEMS.index(systems[0]) + rng.gauss(0, 1.5)
            for side, system in zip("ab", systems, strict=True):
                size = rng.randint(5, 400)
                if named:
                    pair[f"system_{side}"] = system
                if texts:
                    pair[f"response_{side}"] = "**x** " * rng.randint(0, 2) + side * size
                else:
                    pair[f"len_{side}"] = 2 * size + (side == "a")

            def vote(lead=lead):
                seen = lead + rng.gauss(0, 1)
                return "tie" if abs(seen) < 0.3 else "a" if seen > 0 else "b"

            pair["human"] = vote() if rng.random() < 0.8 else None
            for judge in ("gpt-4", "gemini"):
                first = "error" if rng.random() < 0.05 else vote(lead + 0.5)
                rows.append(pair | {"judge": judge, "verdict": first, "verdict_swapped": vote()})
    return rows


def exchanged(row):
    def rename(column):
        return column[:-1] + OTHER[column[-1]] if column[-2:] in ("_a", "_b") else column

    turned = {rename(column): value for column, value in row.items()}
    turned["verdict"], turned["verdict_swapped"] = (
        OTHER.get(row[column], row[column]) for column in ("verdict_swapped", "verdict")
    )
    turned["human"] = OTHER.get(row["human"], row["human"])
    return turned


def long(rows):
    both = [one for row in rows for one in (row, exchanged(row))]
    return [
        {name: value for name, value in row.items() if name != "verdict_swapped"} for row in both
    ]


REWRITES = {
    "exchange all": lambda rows, rng: [exchanged(row) for row in rows],
    "shuffle": lambda rows, rng: rng.sample(rows, len(rows)),
    "long": lambda rows, rng: rng.sample(long(rows), 2 * len(rows)),
    "repeat": lambda rows, rng: [row | {"repeat": n} for row in rows for n in range(2)],
    "repeat long": lambda rows, rng: [row | {"repeat": n} for row in long(rows) for n in range(3)],
    "copy": lambda rows, rng: rows + rows,
}


def figures(rows):
    result = judgebias.audit(rows, swapped_labels="column")
    return {
        (f.judge, f.name): (f.status, f.n, f.items, pytest.approx([f.estimate, *(f.ci or ())]))
        for f in result.findings
    }


@pytest.mark.parametrize(("seed", "named", "texts"), [(0, 0, 0), (1, 0, 1), (2, 1, 0), (3, 1, 1)])
@pytest.mark.slow
def test_rewriting_a_table_changes_nothing(seed, named, texts):
    rows = wide_table(seed, named, texts)
    before = figures(rows)
    assert before[("gpt-4", "position")][0] != "not_measurable"
    for name, rewrite in REWRITES.items():
        after = figures(rewrite(rows, random.Random(seed)))
        for key, (*labels, numbers) in before.items():
            assert (*after[key][:3], after[key][3].expected) == (*labels, numbers), (name, key)
