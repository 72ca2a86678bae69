"""A source read period by period: which periods there are, and which labels each gets."""

import json
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, date, datetime, timedelta
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import judgebias
from judgebias.commands.trend.options import Options
from judgebias.evidence import grade
from judgebias.model.errors import InputError
from judgebias.model.unsure import Unsure
from judgebias.table.verdict_table import STANDS_FOR
from judgebias.workflow.history import load_history
from tests.labelled import read_csv, write_csv

MONDAY = date(2026, 3, 2)


def history(source, over=None, every=None, time_zone=None, **options):
    return load_history(Options(source, **options), source, over, every, time_zone)


def sizes(found):
    return {rows.period.name: len(rows.table) for rows in found.metrics[0]}


def labels(found):
    """How many each period has, once it is graded. None may have a notice."""
    graded = [grade(rows.table, rows.reference) for rows in found.metrics[0]]
    assert [n for rows in found.metrics[0] for n in rows.notices] == []
    assert [n for one in graded for n in one.notices if "ids alone" not in n] == []
    return [one.judges[0].label_count for one in graded]


def release(name, items=40, column="release", **more):
    """A third of the answers are new in each release."""
    return [
        {
            "item": f"q{n}",
            "prompt": f"Question {n}?",
            "response": f"Answer {n} of {name if n % 3 == 0 else 'old'}.",
            "score": int(n % 4 > 0),
            **({column: name} if column else {}),
            **more,
        }
        for n in range(items)
    ]


def traffic(day, size=50):
    start = datetime(2026, 3, 2, tzinfo=UTC) + timedelta(day)
    return [
        {
            "item": f"t{day}-{n}",
            "timestamp": (start + timedelta(n / size)).isoformat(),
            "response": f"Answer {day}-{n}.",
            "score": int(n % 4 > 0),
        }
        for n in range(size)
    ]


def daily(folder, days):
    folder.mkdir()
    return [write_csv(folder / f"traces-{MONDAY + timedelta(d)}.csv", traffic(d)) for d in days]


def voted(source, path, sample, **options):
    judgebias.label(
        source, out=path, sample=sample, labels_chosen="random", scale="pass/fail", **options
    )
    return write_csv(path, [row | {"grade": "pass"} for row in read_csv(path)])


@pytest.mark.parametrize(
    "names",
    [
        "v1|v2|v10",
        "1.9|1.10|2.0",
        "1.8|1.9|1.11",
        "28-02-2026 run 2|03-03-2026 run 1|03-03-2026 run 10",
        "0.25|0.5|10",
        "-2|-1|3",
        "1.2.9|1.2.10|2.0.0-beta.2|2.0.0-rc1|2.0.0|2.0.1",
        "v1-baseline|v2-shorter|v10-again",
        "28/2/2026|3/3/2026|1/1/2027",
        "12/30/2025|1/2/2026",
        "28 February 2026|3 March 2026",
        "nightly 28 Feb 2026|nightly 3 Mar 2026",
        "Dec 2025|January 2026|Feb 2026",
        "November|December|January",
        "Q4 2025|Q1 2026",
        "2025-W52|2026-W01",
        "before|after",
    ],
)
def test_names_come_in_their_own_order(names):
    names = names.split("|")
    rows = [row for name in names[::-1] for row in release(name, 6, "tried")]
    found = history(rows, "Tried")
    assert list(sizes(found)) == names
    assert found.loaded.doubts == []


def test_names_without_an_order_go_by_a_time_or_are_doubted(tmp_path):
    hashes = ["f3a9c1d", "0b7e442", "9c01aa7"]
    found = history([row for name in hashes for row in release(name)], "release")
    assert list(sizes(found)) == hashes
    assert ["9c01aa7 was taken for the latest" in one for one in found.loaded.doubts] == [True]

    dated = [release(h, created_at=f"2026-03-02 1{n}:00") for n, h in enumerate(hashes)]
    found = history([row for rows in dated[::-1] for row in rows], "release")
    assert (list(sizes(found)), found.loaded.doubts) == (hashes, [])

    files = [write_csv(tmp_path / f"{h}.csv", release(h, column=None)) for h in hashes]
    found = history(files, "file")
    assert (list(sizes(found)), found.loaded.doubts) == (hashes, [])
    assert len(history(sorted(files), "file").loaded.doubts) == 1


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize("files", [3, 14])
def test_each_file_is_a_period_and_no_rival(tmp_path, files, suffix):
    for n in range(1, files + 1):
        frame = pd.DataFrame(release(f"v{n}", 20 + n, None, commit=f"c{n}"))
        frame["tone"], frame["facts"] = frame.pop("score"), frame.index % 2
        write = {"csv": frame.to_csv, "parquet": frame.to_parquet}.get(suffix)
        path = tmp_path / f"eval_v{n}_results.{suffix}"
        write(path, index=False) if write else frame.to_json(path, orient="records", lines=True)
    found = history(tmp_path, "file", column_per="metric=tone,facts", higher_is_better=True)
    assert sizes(found) == {f"v{n}": 20 + n for n in range(1, files + 1)}
    assert list(sizes(found))[-1] == f"v{files}"
    assert (len(found.metrics), found.loaded.doubts) == (2, [])
    assert not found.loaded.tables[0].reading.named_systems


def test_a_column_called_file(tmp_path):
    rows = release("v1", 4, "file") + release("v2", 6, "file")
    paths = [write_csv(tmp_path / f"{name}.csv", rows) for name in ("run_1", "run_2")]
    assert sizes(history(paths[0], "file")) == {"v1": 4, "v2": 6}
    assert sizes(history(paths, "file")) == {"run_1": 10, "run_2": 10}
    assert sizes(history(paths, ".file")) == {"v1": 8, "v2": 12}


def test_the_column_may_be_nested_a_partition_or_named_like_a_role(tmp_path):
    rows = release("v1", 4) + release("v2", 6)
    nested = [{"meta": {"tag": row["release"]}, "item": row["item"], "score": 1} for row in rows]
    assert sizes(history(nested, "meta.tag")) == {"v1": 4, "v2": 6}
    pd.DataFrame(rows).to_parquet(tmp_path, partition_cols=["release"])
    assert sizes(history(tmp_path, "release")) == {"v1": 4, "v2": 6}
    found = history(release(1, 4, "human") + release(2, 6, "human"), "human")
    assert (sizes(found), found.loaded.has_labels) == ({"1": 4, "2": 6}, False)


def test_systems_as_periods_are_one_system_and_keep_their_labels(tmp_path):
    path = write_csv(tmp_path / "a.csv", release("m1", 40, "model") + release("m2", 40, "model"))
    plain = [{"item": f"q{n}", "system": "m1", "human": 1} for n in range(7)]
    votes = voted(path, tmp_path / "votes.csv", 9, system="m2")
    found = history(path, "model", reference=[votes, write_csv(tmp_path / "labels.csv", plain)])
    assert labels(found) == [7, 9]
    assert len({rows.table.a.system.names for rows in found.metrics[0]}) == 1


LATE = datetime(2026, 3, 29, 22, 30, tzinfo=UTC)  # Paris has just begun its summer time.
UNIX = int(LATE.timestamp())


@pytest.mark.parametrize(
    ("written", "has_zone"),
    [
        ("2026-03-29T22:30:00Z", True),
        ("2026-03-30T07:30:00.123456789+09:00", True),
        ("2026-03-29 17:30:00 -0500", True),
        ("Sun, 29 Mar 2026 18:30:00 EDT", True),
        ("Mon Mar 30 00:30:00 2026 +0200", True),
        (pd.Timestamp(LATE).tz_convert("Asia/Tokyo"), True),
        *((form(UNIX * 1000**n), True) for n in range(4) for form in (int, str)),
        ("2026-03-29 22:30", False),
        ("3/29/2026 10:30 PM", False),
        ("29/03/26", False),
        ("29.3.2026 22:30", False),
        ("29 March 2026", False),
        (20260329, False),
        (46110.94, False),
        (LATE.replace(tzinfo=None), False),
        (LATE.date(), False),
    ],
)
@pytest.mark.slow
def test_times_as_they_are_written(written, has_zone):
    frame = pd.DataFrame({"at": [written] * 2, "score": [0, 1]})
    assert list(sizes(history(frame, "at", "day"))) == ["2026-03-29"]
    found = history(frame, "at", "week", "europe/paris")
    assert list(sizes(found)) == ["2026-W14" if has_zone else "2026-W13"]
    assert found.time_zone == ("Europe/Paris" if has_zone else None)
    assert ("Europe/Paris" in " ".join(found.loaded.inputs[0].notes)) == has_zone


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_parquet_keeps_a_zone_in_every_unit(tmp_path, unit):
    frame = pd.DataFrame({"at": pd.Series([LATE], dtype=f"datetime64[{unit}, UTC]"), "score": 1})
    frame.to_parquet(path := tmp_path / "a.parquet")
    assert list(sizes(history(path, "at", "day", "Europe/Paris"))) == ["2026-03-30"]


def test_a_column_of_pandas_periods():
    months = pd.PeriodIndex(["2026-01", "2025-12", "2026-01"], freq="M")
    found = history(pd.DataFrame({"month": months, "score": [1, 0, 1]}), "month")
    assert list(sizes(found).items()) == [("2025-12", 1), ("2026-01", 2)]


def test_a_field_of_a_tools_export():
    export = Path(__file__).parents[1] / "read/formats/written/langfuse.csv"
    found = history(export, "timestamp", "month")
    assert (found.loaded.inputs[0].format, len(found.periods)) == ("langfuse", 1)


def test_a_harnesss_runs_keep_their_systems_and_their_votes(tmp_path):
    def run(name):
        results = [
            {
                "testIdx": n,
                "promptIdx": index,
                "provider": {"id": system},
                "prompt": {"raw": row["prompt"], "label": "p"},
                "vars": {"n": n},
                "response": {"output": row["response"]},
                "success": True,
                "gradingResult": {
                    "componentResults": [
                        {"pass": True, "score": row["score"], "assertion": {"type": "llm-rubric"}}
                    ]
                },
            }
            for index, system in enumerate(("small", "large"))
            for n, row in enumerate(release(name, 30))
        ]
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps({"evalId": name, "results": {"version": 3, "results": results}}))
        return path

    files = [run("v1"), run("v2")]
    found = history(files, "file", reference=voted(files, tmp_path / "all.csv", 40))
    assert [len(rows.table.a.system.names) for rows in found.metrics[0]] == [2, 2]
    assert sum(labels(found)) == 40
    found = history(files, "file", reference=voted(files[0], tmp_path / "first.csv", 20))
    assert labels(found) == [20, 0]


def test_day_or_month_first_is_settled_by_all_files(tmp_path):
    def file(name, *days):
        return write_csv(tmp_path / name, [{"date": day, "score": 1} for day in days])

    open_ = file("a.csv", "3/2/2026", "4/2/2026")
    day_first, month_first = file("b.csv", "13/2/2026"), file("c.csv", "4/13/2026")
    assert sizes(history([open_, day_first], "date", "month")) == {"2026-02": 3}
    assert sizes(history([open_, month_first], "date", "month")) == {"2026-03": 1, "2026-04": 2}
    with pytest.raises(InputError, match="either '2026-02-03' or '2026-03-02'"):
        history(open_, "date", "day")
    with pytest.raises(InputError, match="not written alike"):
        history([day_first, month_first], "date", "day")
    with pytest.raises(InputError, match="day or the year first"):
        history(file("d.csv", "26/03/13", "26/03/14"), "date", "day")
    with pytest.raises(InputError, match=r"e\.csv, row 2 .*'soon'"):
        history(file("e.csv", "2026-03-02", "soon"), "date", "day")


def test_a_period_is_open_until_it_has_ended_and_has_its_rows():
    def opens(days, every="week"):
        rows = [{"date": str(MONDAY + timedelta(day)), "score": 1} for day in days]
        return [period.is_open for period in history(rows, "date", every).periods]

    assert opens([0, 6, 7, 11]) == [False, True]
    assert opens([0, 4, 7, 11]) == [False, False]  # No one works at the weekend.
    today = (datetime.now(UTC).date() - MONDAY).days
    assert opens([today - 2, today + 1], "day") == [False, True]


def test_what_cannot_be_followed_says_why():
    rows = traffic(0) + traffic(1)
    with pytest.raises(Unsure) as asked:
        history(rows)
    assert [option.value for option in asked.value.choices[0].options] == ["timestamp", "week"]
    for source in rows, traffic(0, 5000):
        with pytest.raises(InputError, match="every="):
            history(source, "timestamp")
    with pytest.raises(InputError, match=r"over.* names"):
        history(rows, "release")
    with pytest.raises(InputError, match="Europe/Paris"):
        history(rows, "timestamp", "day", "Mars/Olympus")
    with pytest.raises(InputError, match="compare"):
        history([{"release": "v1", "verdict": "a"}], "release")
    found = history([*rows, rows[0] | {"item": "late", "timestamp": ""}], "timestamp", "day")
    assert sum(sizes(found).values()) == len(rows)
    assert [(one.code, "1 row" in one) for one in found.loaded.doubts] == [("incomplete", True)]


def test_labels_on_a_test_set_need_their_period():
    rows = release("v1") + release("v2")
    made = [{"item": f"q{n}", "release": name, "human": 1} for n, name in enumerate(["v1"] * 5)]
    made += [{"item": "q0", "release": "V2", "human": 0}, made[0] | {"release": "v0"}]
    found = history(rows, "release", reference=made)
    assert (labels(found), found.loaded.doubts) == ([5, 1], [])
    assert ["1 label" in one for one in found.loaded.warnings] == [True]

    with pytest.raises(InputError, match="match"):
        history(rows, "release", reference=[made[0] | {"item": "other"}])

    by_text = [{"item": r["item"], "response": r["response"], "human": 1} for r in release("v2", 9)]
    found = history(rows, "release", reference=by_text)
    assert labels(found) == [0, 3]
    [doubt] = found.loaded.doubts
    assert "6 labels" in doubt
    assert "Add the column 'release'" in doubt


def test_a_label_goes_with_its_trace_whenever_it_was_made():
    rows = [row | {"judge": "j"} for day in (0, 1) for row in traffic(day)]
    later = {"timestamp": "2026-03-05T09:00:00Z", "judge": "human"}
    people = [row | later for row in rows[47:54]]
    found = history(rows + people, "timestamp", "day")
    assert (labels(found), found.loaded.warnings) == ([3, 4], ())
    found = history(rows, "timestamp", "day", reference=[*people, people[0] | {"item": "gone"}])
    assert labels(found) == [3, 4]
    assert ["1 label" in one for one in found.loaded.warnings] == [True]


def test_the_scale_is_that_of_the_whole_source():
    low = [row | {"score": 1, "human": 1} for row in release("v1")]
    high = [row | {"score": 5, "human": 4} for row in release("v2")]
    first, second = history(low + high, "release", pass_at=4).metrics[0]
    assert (first.table.call.value.max(), first.table.human.max()) == (0, 0)
    assert (second.table.call.value.min(), second.table.human.min()) == (1, 1)


def test_daily_votes_among_the_files_keep_their_chances(tmp_path):
    files = daily(folder := tmp_path / "days", range(5, 9))
    for n, file in enumerate(files):
        voted(file, folder / f"votes-{n}.csv", 10 if n else 25)
    judgebias.label(files[0], out=folder / "today.csv", sample=5, seed=3)
    for how in ({"over": "timestamp", "reference": folder}, {"over": "file"}):
        found = history(folder, every="week", **how)
        assert (labels(found), found.loaded.doubts) == ([35, 20], [])
        stands_for = [rows.reference.a.extras[STANDS_FOR] for rows in found.metrics[0]]
        assert [set(each.round(3)) for each in stands_for] == [{2, 5}, {5}]


def test_popular_questions_do_not_take_a_days_votes_elsewhere(tmp_path):
    popular = [{"item": f"p{n}", "response": "Hello."} for n in range(20)]
    files = []
    for day in range(3):
        rows = traffic(day)
        rows[:20] = [row | same for row, same in zip(rows, popular, strict=False)]
        files.append(write_csv(tmp_path / f"{day}.csv", rows))
    votes = [voted(files[day], tmp_path / f"votes{day}.csv", 25) for day in (0, 2)]
    assert labels(history(files, "timestamp", "day", reference=votes)) == [25, 0, 25]


def test_one_draw_over_the_folder_is_shared_out(tmp_path):
    daily(folder := tmp_path / "days", range(3))
    found = history(folder, "timestamp", "day", reference=voted(folder, tmp_path / "v.csv", 60))
    assert (sum(labels(found)), found.loaded.warnings) == (60, ())
    for rows in found.metrics[0]:
        assert np.allclose(rows.reference.a.extras[STANDS_FOR], 150 / 60)


def test_votes_stay_with_the_release_that_they_were_drawn_on(tmp_path):
    files = [write_csv(tmp_path / f"v{n}.csv", release(f"v{n}", 60, None)) for n in range(1, 5)]
    votes = [voted(files[n], tmp_path / f"votes{n}.csv", 12 + n) for n in (0, 2)]
    assert labels(history(files, "file", reference=votes)) == [12, 0, 14, 0]
    found = history(files[1:], "file", reference=votes)
    assert labels(found) == [0, 14, 0]
    assert ["12 votes" in one for one in found.loaded.warnings] == [True]
    # Given several files, `label` takes them for systems.
    together = voted(files[:3], tmp_path / "together.csv", 45)
    found = labels(history(files, "file", reference=together))
    assert (sum(found), min(found[:3]) > 0, found[3]) == (45, True, 0)


def test_releases_with_the_same_answers_are_told_apart_by_the_votes_name(tmp_path):
    files = [write_csv(tmp_path / f"v{n}.csv", release("same", 40, None)) for n in (1, 2)]
    named, plain = (voted(files[1], tmp_path / f"{name}.csv", 9) for name in ("on-v2", "votes"))
    assert labels(history(files, "file", reference=named)) == [0, 9]
    found = history(files, "file", reference=plain)
    assert (labels(found), len(found.loaded.warnings)) == ([9, 0], 1)


def test_workers_give_the_same_periods(tmp_path, monkeypatch):
    daily(folder := tmp_path / "days", range(5, 9))
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        found = history(folder, "timestamp", "week", executor=pool)
    assert sizes(found) == {"2026-W10": 100, "2026-W11": 100}
