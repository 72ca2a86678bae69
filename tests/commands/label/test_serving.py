"""`label --serve` over HTTP, with simulated raters."""

import asyncio
import json
import os
import shutil
import socket
import stat
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest

import judgebias
from judgebias.cli import main
from judgebias.commands.label.serving import votes_file
from judgebias.model.errors import InputError
from judgebias.workflow.loading import load
from tests.labelled import agent, read_csv, rows, scores, weighted, write_csv
from tests.released.runs import STORED_03
from tests.served import SYSTEMS, Rater, Served, process, request, until

VOTES = Path("votes.csv")
NAMED = ["--system", "zephyr-x", "--baseline", "quokka-y"]


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    """The addresses that a browser would have been sent to."""
    addresses = []
    monkeypatch.setenv("BROWSER", "true")
    monkeypatch.setattr(webbrowser, "open", addresses.append)
    return addresses


def finished(source, pause=0.0, **options):
    served = Served(source, **options)
    Rater(served.url).finish(pause)
    return served.result()


def two_systems(size=400):
    """People grade the two alike, and no two of their answers are the same."""
    old = [row | {"response": row["response"] + " So."} for row in scores(size, "quokka-y")]
    return scores(size) + old


@pytest.mark.slow
def test_it_stops_when_the_gate_is_decided_and_reports_as_compare_does(tmp_path, capsys, opened):
    table = write_csv(tmp_path / "verdicts.csv", rows(600))
    served = Served(table, require=0.5, sample=400, **SYSTEMS)
    url = served.url
    Rater(url).finish(0.01)
    result = served.result()
    result.require()
    assert opened == [url]
    assert 30 <= result.labelled == len(read_csv(VOTES)) < 400
    assert {row["stop"] for row in read_csv(VOTES)} == {"when decided or at 400"}
    assert not any("%" in line for line in served.said)
    assert any("(Ann " in line and "not yet decided" in line for line in served.said)
    own = judgebias.compare(table, reference="votes.csv", require=0.5, **SYSTEMS)
    assert (result.to_dict(), str(result)) == (own.to_dict(), str(own))

    # It is decided, so the same command reports at once.
    for form in ([], ["--json"], ["--markdown"]):
        gate = [str(table), "--require", "0.5", *NAMED, *form]
        assert main(["compare", *gate, "--reference", "votes.csv"]) == 0
        expected = capsys.readouterr().out
        assert main(["label", "--serve", *gate, "--html", "report.html"]) == 0
        assert capsys.readouterr().out == expected
    assert "Gate passed" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("source", "options", "status", "analysis"),
    [
        (two_systems(), {"max_drop": 0.2, "system": "zephyr-x"}, 0, judgebias.compare),
        (scores(600), {"require": 0.5}, 0, judgebias.estimate),
        (weighted(scores(2000)), {"require": 0.5}, 0, judgebias.estimate),
        (scores(600), {"require": 0.97}, 1, judgebias.estimate),
        (rows(600), {"require": 0.74, "sample": 35, **SYSTEMS}, 3, judgebias.compare),
    ],
)
@pytest.mark.slow
def test_each_gate_ends_with_its_own_status(source, options, status, analysis):
    result = finished(source, 0.01, **options)
    # The judge alone would fail the third gate at once, which is no reason to stop.
    assert (result.gate.exit, result.labelled >= 30) == (status, True)
    assert result.labelled < 200
    gate = {name: value for name, value in options.items() if name != "sample"}
    assert result.to_dict() == analysis(source, reference="votes.csv", **gate).to_dict()
    assert (result.labels_chosen == "by_difference") == ("max_drop" in options)


def test_it_says_which_system_the_bar_is_for_before_anyone_votes():
    served = Served(rows(40, "old prompt", "new prompt"), require=0.5, sample=1)
    rater = Rater(served.url)
    assert "system='new prompt', baseline='old prompt', require=0.5" in served.said[0]
    rater.finish()
    assert served.result().report.system == "new prompt"


def test_without_a_gate_it_ends_at_the_sample_also_inside_an_event_loop():
    async def cell(steps):
        return steps()

    served = Served(rows(), lambda steps: asyncio.run(cell(steps)), sample=4)
    Rater(served.url).finish()
    result = served.result()
    assert (result.gate, result.labelled, result.budget) == (None, 4, None)
    assert "reference='votes.csv'" in result.next_steps[0]
    with pytest.raises(InputError, match="No gate"):
        result.require()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (rows(), {"require": 5, **SYSTEMS}, "between 0 and 1"),
        (rows(), {"require": 0.5}, "baseline was taken to be"),
        (rows(), {"max_drop": 0.1}, "verdicts on pairs"),
        (scores(), {"max_drop": 0.1}, "two systems"),
        (scores(), {"require": 0.8, "scale": "1-5"}, "is a rate"),
        (scores(), {"require": "tone=0.8"}, "no metric is named"),
        (scores(), {"require": ""}, "is empty"),
        ([r | {"weight": 1 + n % 3} for n, r in enumerate(scores())], {"require": 0.8}, "weight"),
        (two_systems(20) + scores(20, "c"), {"require": 0.8, "scale": "0-1", **SYSTEMS}, "bar"),
        (scores(), {"votes": "votes.xlsx"}, r"\.csv"),
        (scores(), {"votes": "nowhere/votes.csv"}, "no folder"),
        (scores(), {"out": "page.html"}, "writes no page"),
        (scores(), {"port": 70000}, "port"),
    ],
)
def test_what_the_gate_would_refuse_is_refused_before_anyone_votes(source, options, message):
    with pytest.raises(InputError, match=message):
        Served(source, **options).result()
    assert not VOTES.exists()


def test_the_bar_is_held_against_the_scale_that_people_use():
    graded = [row | {"score": 2 + 3 * row["score"]} for row in scores(300)]
    assert finished(graded, 0.01, scale="pass/fail", require=0.4).gate.passed


def test_only_its_own_address_is_answered_and_only_real_votes_are_kept():
    served = Served(rows(), sample=1)
    url, rater = served.url, Rater(served.url)
    root, port = url.rsplit("/", 2)[0], urlsplit(url).port
    vote = rater.me | rater.step | {"vote": "left"}
    for path in ("/", "/vote", "/" + "0" * 32 + "/vote", urlsplit(url).path[:-2] + "/vote"):
        assert request(root + path, vote)[0] == 403
    for headers in ({"Host": f"other.test:{port}"}, {"Origin": "http://other.test"}):
        assert request(url + "vote", vote, **headers)[0] == request(url, **headers)[0] == 403
    refused = {
        400: ["[", "[]", vote | {"rater": " "}, vote | {"rater": "a\x1b"}, vote | {"keys": 1}],
        409: [vote | change for change in ({"vote": "pass"}, {"number": 1}, {"keys": ["k"]})],
        413: [vote | {"rater": "a" * 5000}],
    }
    for status, bodies in refused.items():
        assert [request(url + "vote", body)[0] for body in bodies] == [status] * len(bodies)
    assert not VOTES.exists()

    status, headers, page = request(url, Host=f"localhost:{port}")
    assert (status, headers["Cache-Control"]) == (200, "no-store")
    assert headers["Referrer-Policy"] == "no-referrer"
    seen = page + json.dumps(rater.view)
    assert not [word for word in ("zephyr", "quokka", "umpire", "Thinking") if word in seen]
    (note,) = Path(os.environ["XDG_CACHE_HOME"]).glob("judgebias/addresses/*")
    assert stat.S_IMODE(note.stat().st_mode) == 0o600
    rater.finish()
    served.result()
    assert not note.exists()


def test_raters_share_the_work_and_one_who_leaves_holds_no_one_up():
    served = Served(scores(), sample=20)
    ann, bo = Rater(served.url), Rater(served.url, "=Bo")
    assert (ann.place, bo.place) == (0, 1)
    places = []
    for _ in range(8):
        places.append(ann.place)
        ann.vote()
    assert places == [0, 2, 3, 4, 5, 6, 1, 7]
    bo.vote()  # late, and kept
    assert bo.place == 9
    ann.finish()
    served.result()
    reference = load(scores(), reference=VOTES).reference
    assert reference.judge.counts() == {"Ann": 20, "=Bo": 1}


def test_undo_goes_back_through_a_raters_own_votes_on_each_criterion():
    records = [row | {"metric": metric} for metric in ("tone", "facts") for row in scores(9)]
    served = Served(records, sample=3)
    ann = Rater(served.url)
    for _ in range(3):
        ann.vote("pass")
    last = ann.view["last"]
    ann.undo()
    ann.send(keys=last["keys"], number=last["number"], vote="undone")  # sent twice
    ann.undo()
    assert (ann.place, ann.view["number"], ann.view["undone"]) == (0, 1, "pass")
    assert Rater(served.url, "Bo").view["last"] is None
    for _ in range(5):
        ann.vote("fail")
    assert served.result().labelled == 3
    grades = [one.call.value.tolist() for one in load(records, reference=VOTES).references]
    assert sorted(map(sorted, grades)) == [[0, 0, 0], [0, 0, 1]]


def test_a_vote_that_cannot_be_written_is_not_taken(monkeypatch):
    def full(*arguments, **keywords):
        raise OSError(28, "No space left on device")

    served = Served(rows(), sample=2)
    ann = Rater(served.url)
    with monkeypatch.context() as disk:
        disk.setattr(votes_file, "write_lasting", full)
        assert request(ann.url + "vote", ann.me | ann.step | {"vote": "tie"})[0] == 503
    ann.send()
    assert (ann.place, ann.view["done"]) == (0, 0)
    assert "No space left" in served.said[-1]
    ann.vote()
    VOTES.unlink()  # It is written again, whole.
    ann.finish()
    assert served.result().labelled == len(read_csv(VOTES)) == 2


def test_a_larger_sample_goes_on_with_the_seed_scale_and_budget_of_the_file():
    first = finished(scores(), sample=5, seed=10**14 + 1, scale="pass/fail", require=0.7)
    larger = finished(scores(), sample=8, require=0.7)
    assert (larger.units[:5], larger.budget) == (first.units, 5)
    assert len(read_csv(VOTES)) == 8
    with pytest.raises(InputError, match="pass/fail"):
        Served(scores(), scale="1-5").result()
    with pytest.raises(InputError, match="grades of single responses"):
        Served(two_systems(100), require=0.5, **SYSTEMS).result()


@pytest.mark.slow
def test_a_vote_does_not_count_once_the_tool_calls_have_changed(tmp_path):
    def gate(records):
        return judgebias.estimate(records, reference=VOTES, require=0.7).gate

    before, after = agent(lambda item: "read"), agent(lambda n: "erase" if n % 2 else "read")
    finished(before, scale="pass/fail")
    pd.DataFrame(before).to_parquet("again.parquet")
    assert gate(before).passed and gate("again.parquet").passed
    assert len(load(after, reference=VOTES).reference) == 30
    assert not gate(after).passed
    with pytest.raises(InputError, match="another table"):
        gate(agent(lambda item: "erase"))

    finished(after)
    assert len(read_csv(VOTES)) == 90
    assert gate(after).passed


def test_what_has_a_vote_under_another_table_or_seed_is_not_asked_again():
    finished(rows(12))
    before = VOTES.read_bytes()
    served = Served(rows(15), seed=1)
    bo, asked = Rater(served.url, "Bo"), set()
    while not bo.view.get("finished"):
        asked.add(bo.view["unit"]["shared"][0]["text"])
        bo.vote()
    assert served.result().labelled == 15
    assert asked == {"Question 12?", "Question 13?", "Question 14?"}
    assert VOTES.read_bytes().startswith(before) and len(read_csv(VOTES)) == 12 + 15
    reference = load(rows(15), reference=VOTES).reference
    won = (reference.call.value == 1) == reference.a.system.equals("zephyr-x")
    assert (len(reference), won.sum()) == (15, 11)


def test_a_file_that_is_not_one_of_votes_is_left_alone():
    before = write_csv(VOTES, rows()).read_bytes()
    for source in (rows(), VOTES):
        with pytest.raises(InputError, match="other than saved votes"):
            Served(source).result()
    assert VOTES.read_bytes() == before


def test_votes_of_an_older_release_or_from_a_spreadsheet_keep_every_row():
    shutil.copy(STORED_03 / "votes-random.csv", VOTES)
    frame = pd.read_csv(VOTES).assign(note="=seen")
    frame.to_csv(VOTES, sep=";", index=False)
    before = VOTES.read_bytes()
    served = Served(STORED_03 / "grades.csv", sample=len(frame) + 2)
    Rater(served.url, "Bo").finish()
    assert served.result().labels_chosen == "random"
    assert Path("votes.csv.kept-1").read_bytes() == before
    assert [row["note"] for row in read_csv(VOTES)[: len(frame)]] == ["'=seen"] * len(frame)
    raters = load(STORED_03 / "grades.csv", reference=VOTES).reference.judge.counts()
    assert sum(raters.values()) == len(frame) + 2


def test_two_servers_on_one_file_lose_no_vote():
    first = Served(scores(), sample=24)
    ann = Rater(first.url)
    second = Served(scores(), sample=24)
    bo = Rater(second.url, "Bo")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda rater: [rater.vote() for _ in range(10)], (ann, bo)))
    assert sorted(row["rater"] for row in read_csv(VOTES)) == ["Ann"] * 10 + ["Bo"] * 10
    ann.finish()
    assert first.result().labelled == second.result().labelled == 24


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port={port}"):
            Served(rows(), port=port).result()


def test_ctrl_c_says_what_was_kept(tmp_path):
    with process(tmp_path, write_csv(tmp_path / "t.csv", rows()), "--json") as server:
        ann = Rater(server.url)
        ann.vote()
        ann.vote()
        until(lambda: "Ann" in server.err.read_text())
        server.press_ctrl_c()
        assert server.wait() == 2
    assert "2 pairs are kept in votes.csv. Run the same command" in server.err.read_text()
    assert (server.out.read_text(), len(read_csv(VOTES))) == ("", 2)
