"""A vendor changes the model behind a name, and `run --fresh` with `drift` notices."""

import json

import pandas as pd

from judgebias.cli import main
from tests.judge.loopback import Says


def test_a_new_model_behind_the_same_name(server, capsys):
    rows = [{"item": n, "response_a": f"good {n}", "response_b": f"poor {n}"} for n in range(20)]
    pd.DataFrame(rows).to_csv("pairs.csv", index=False)

    def night(out, *options):
        judge = ["--judge", "openai:m", "--base-url", server.url, "--cache", "calls.db"]
        assert main(["run", "pairs.csv", *judge, "--out", out, *options]) == 0
        capsys.readouterr()
        status = main(["drift", "first.csv", out, "--fail-on", "any", "--json"])
        return status, json.loads(capsys.readouterr().out)

    def fair(prompt):
        return Says(
            "[[A]]" if prompt.index("good ") < prompt.index("poor ") else "[[B]]", model="m-1"
        )

    server.script = fair
    night("first.csv")
    server.script = lambda prompt: Says("[[A]]", model="m-2")
    status, cached = night("cached.csv")
    assert (status, ["--fresh" in warning for warning in cached["warnings"]]) == (3, [True])
    status, fresh = night("fresh.csv", "--fresh")
    (position,) = (one for one in fresh["findings"] if one["name"] == "position")
    assert (status, position["status"], position["before"], position["after"]) == (
        1,
        "drift",
        0.5,
        1,
    )
    assert (fresh["served_before"]["models"], fresh["served_after"]["models"]) == (["m-1"], ["m-2"])
