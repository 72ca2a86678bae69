"""The roles `cluster` and `weight`: which columns get them, and which are asked about."""

import json

import numpy as np
import pytest

import judgebias
from tests.read.doubts import asked, doubts, loaded
from tests.read.formats.samples import langfuse
from tests.read.tables import as_csv, save

N = 60
SESSIONS = [f"s{n // 4}" for n in range(N)]
WEIGHTS = [1.0, 5.0, 20.0] * 20
SCORED = {"item": [*range(N)], "score": [1, 1, 0, 1, 0] * 12}
TRACES = {
    "trace_id": [f"t{n}" for n in range(N)],
    "timestamp": [f"2026-03-01 10:{n:02}" for n in range(N)],
    "session_id": SESSIONS,
    "user_id": [f"u{n // 4}" for n in range(N)],
    "sample_weight": WEIGHTS,
    "input": [f"Question {n}?" for n in range(N)],
    "output": [f"The answer is {n}." for n in range(N)],
    "score": SCORED["score"],
}


def without(rows, *names):
    return {name: cells for name, cells in rows.items() if name not in names}


def roles(source, given="", **more):
    columns = loaded(source, given, **more).inputs[0].columns
    return columns.get("cluster"), columns.get("weight")


@pytest.mark.parametrize(
    ("more", "given"),
    [
        ({"sessionId": SESSIONS, "Sampling Weight": WEIGHTS}, ""),
        ({"cluster": SESSIONS, "sample_weight": WEIGHTS}, ""),
        ({"attributes.session.id": SESSIONS, "sample_weight": WEIGHTS}, ""),
        ({"meta": [{"thread_id": s} for s in SESSIONS], "x.sample_weight": WEIGHTS}, ""),
        ({"user_id": SESSIONS, "w": WEIGHTS}, "--column cluster=user_id --column weight=w"),
        (
            {"session_id": SESSIONS, "sample_weight": WEIGHTS, "tone": [0, 1] * 30},
            "--column-per metric=score,tone",
        ),
    ],
)
def test_both_roles_are_read(more, given):
    found = loaded(SCORED | more, given)
    assert not found.doubts
    for table in found.tables:
        assert (len(np.unique(table.cluster)), table.weight.tolist()) == (15, WEIGHTS)


def test_a_saved_reading_keeps_them(tmp_path):
    rows, path = SCORED | {"user_id": SESSIONS, "w": WEIGHTS}, tmp_path / "reading.toml"
    judgebias.overview(rows, column={"cluster": "user_id", "weight": "w"}, save_reading=path)
    assert roles(rows, reading=path) == ("user_id", "w")


def test_a_name_alone_makes_no_cluster():
    both = {"item": [*range(30)] * 2, "score": SCORED["score"]}
    runs, systems = ["x"] * 30 + ["y"] * 30, ["old"] * 30 + ["new"] * 30
    for rows in (
        SCORED | {"session_id": ["one"] * N},
        both | {"system": systems, "session_id": runs},
        both | {"system": systems, "session_id": [*range(N)]},
        SCORED | {"meta": [{"cluster": n % 3} for n in range(N)]},
    ):
        assert roles(rows) == (None, None) and not doubts(rows)
    assert roles(SCORED | {"cluster": SESSIONS}, by="cluster") == (None, None)
    assert "--column system=session_id" in asked(both | {"session_id": runs})[0]


@pytest.mark.parametrize("texts", [{}, {"response": TRACES["output"]}, without(TRACES, "score")])
def test_no_item_changes_its_key(texts):
    """Under another name a session is no cluster, and is the item wherever a session is."""
    rows = {"turn": [1, 2, 3, 4] * 15, "tone_score": SCORED["score"]} | without(texts, "session_id")
    one, other = (
        loaded(rows | {name: SESSIONS}).tables[0] for name in ("conversation_id", "ticket_id")
    )
    assert one.cluster is not None and other.cluster is None
    assert (one.item == other.item).all()


def test_a_production_trace_needs_no_question():
    result = judgebias.overview(TRACES)
    assert not result.questions
    [note] = result.inputs[0].notes
    assert "'sample_weight'" in note and "sessions by 'session_id'" in note
    assert [answer.name for answer in result.answers] == ["estimate"]
    [left_out] = result.warnings
    assert "audit" in left_out and "cannot use weights" in left_out and "\n" not in left_out


def test_only_what_spans_clusters_or_adds_to_the_weights_is_asked_about():
    assert not doubts(TRACES | {"chat_id": [n // 2 for n in range(N)]})
    assert not doubts(TRACES | {"sampling_rate": [1 / weight for weight in WEIGHTS]})
    users = TRACES | {"user_id": [n // 8 for n in range(N)]}
    assert asked(users) == [("unused_column", "--column cluster=user_id", "--ignore user_id")]
    assert len(judgebias.overview(users).questions[0].choices) == 2
    assert judgebias.estimate(users, require=0.1, trust_judge=True).gate.exit == 2


def test_a_chance_is_no_weight():
    rows = SCORED | {"sampling_rate": [0.05, 1] * 30}
    assert asked(rows) == [("unused_column", "--ignore sampling_rate")]
    assert "1 divided by it" in doubts(rows)[0]


@pytest.mark.parametrize("rows", [TRACES, without(TRACES, "input", "output")])
def test_labels_are_joined_by_the_trace(rows):
    labels = {"trace_id": rows["trace_id"][::-2], "human": rows["score"][::-2]}
    [judge] = judgebias.validate(rows, reference=labels).judges
    assert (judge.labels, judge.agreement.estimate, judge.agreement.items) == (30, 1, 15)


def test_a_reference_cannot_bring_weights_of_its_own():
    labels = {"item": [*range(N)], "human": [0, 1] * 30, "sample_weight": WEIGHTS}
    assert asked(SCORED, reference=labels) == [("unused_column", "--ignore sample_weight")]
    assert not doubts(SCORED | {"sample_weight": WEIGHTS}, reference=labels)


@pytest.mark.parametrize("key", ["sessionId", "session_id", "trace", "metadata"])
def test_langfuse_has_sessions(tmp_path, key):
    def held(session):
        return session if key.startswith("session") else {"sessionId": session}

    scores = [langfuse(f"t{n}", n % 2) | {key: held(one)} for n, one in enumerate(SESSIONS)]
    (path := tmp_path / "scores.json").write_text(json.dumps(scores))
    [table] = loaded(path).tables
    assert (table.reading.format, len(np.unique(table.cluster))) == ("langfuse", 15)


def test_a_row_of_totals_is_not_the_heaviest_row(tmp_path):
    rows = [[*TRACES], *zip(*TRACES.values(), strict=True), ["Total", "", "", "", 520, "", "", 36]]
    [table] = loaded(save(tmp_path / "traces.csv", as_csv(rows))).tables
    assert table.weight.tolist() == WEIGHTS
