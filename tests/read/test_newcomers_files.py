"""Files whose columns have a team's own names: each is read rightly, or asks the right question."""

import json
import re
from datetime import date, timedelta
from pathlib import Path

import pytest

import judgebias
from tests.read.doubts import asked, doubts, loaded
from tests.read.tables import as_csv, grid, save

SIZE = 60


def write(name, rows):
    save(Path(name), as_csv(grid(list(rows))))
    return name


def graded(n, **more):
    return {
        "ticket_id": f"T-{n}",
        "customer_msg": f"What do I owe on order {n}?",
        "bot_reply": f"It is {n} dollars.",
        "grader_result": "PASS" if n % 4 else "FAIL",
        **more,
    }


def pair(n, **more):
    left, right = ("prompt_v7", "prompt_v8")[:: 1 if n % 3 else -1]
    return {
        "case_id": n,
        "left_prompt": left,
        "right_prompt": right,
        "left_reply": f"One {n}.",
        "right_reply": f"Two {n}.",
        "grader_pick": "left" if left == "prompt_v8" else "right",
        **more,
    }


def is_good(n):
    return bool(n % 4 and n % 5)


@pytest.fixture(autouse=True)
def source(isolated):
    return write("run.csv", map(graded, range(SIZE)))


def commands_in(said):
    return re.findall(r"^ +(judgebias .*)$", said, re.MULTILINE)


def labels_of(said):
    [system] = json.loads(said)["systems"]
    return system["labels"]


def test_a_column_with_the_name_of_the_sources_item_is_the_references_item(cli):
    write("qa.csv", ({"ticket_id": f"T-{n}", "qa_ok": is_good(n)} for n in range(40)))
    said = " ".join(cli("estimate run.csv --reference qa.csv").split())
    assert "40 human labels" in said
    assert "'qa_ok' is people's label" in said
    assert "qa_ok as people's label" in said
    assert "--column human=qa_ok" in cli("estimate run.csv --reference qa.csv --require 0.1", 2)


def test_it_comes_before_an_id_that_only_numbers_the_sheets_rows():
    rows = [{"case_id": n, "score": n % 2} for n in range(SIZE)]
    sheet = [{"id": n, "case_id": n + 1, "human": (n + 1) % 2} for n in range(40)]
    found = loaded(rows, "--column item=case_id", reference=sheet)
    assert found.inputs[1].columns["item"] == "case_id"
    rows = [{"example_id": n, "score": n % 2} for n in range(SIZE)]
    sheet = [{"id": n, "example_id": n + 1, "human": (n + 1) % 2} for n in range(40)]
    assert loaded(rows, reference=sheet).inputs[1].columns["item"] == "example_id"


def test_it_asks_if_an_id_and_a_namesake_both_fit():
    rows = [{"case": n // 2, "system": "xy"[n % 2], "score": n % 3 > 0} for n in range(SIZE)]
    sheet = [{"id": 19 - n, "case": n, "system": "x", "human": n % 2} for n in range(20)]
    with pytest.raises(judgebias.InputError, match="If it is 'case'"):
        judgebias.estimate(rows, reference=sheet)


def test_texts_that_match_under_other_ids_of_that_name_still_join(cli):
    sheet = ({"ticket_id": n, "response": f"It is {n} dollars.", "human": 1} for n in range(40))
    write("qa.csv", sheet)
    assert labels_of(cli("estimate run.csv --reference qa.csv --json")) == 40


@pytest.mark.parametrize("typed", ["", "--column item=ticket_id"])
def test_a_column_with_the_items_values_is_offered_in_a_command_that_works(cli, typed):
    write("qa.csv", ({"Who": "raj", "Ticket": f"T-{n}", "human": is_good(n)} for n in range(40)))
    [command] = commands_in(cli(f"estimate run.csv --reference qa.csv {typed}", 2))
    assert command.endswith("item.reference=Ticket" if typed else "item=Ticket")
    assert labels_of(cli(f"{command} --json")) == 40


def test_an_unused_column_of_both_files_is_offered_as_the_item(cli):
    write("log.csv", ({"trace_id": f"t{n}", "response": n, "score": n % 2} for n in range(SIZE)))
    write("qa.csv", ({"trace_id": f"t{n}", "human": n % 2} for n in range(40)))
    [command] = commands_in(cli("estimate log.csv --reference qa.csv", 2))
    assert labels_of(cli(f"{command} --json")) == 40


@pytest.mark.parametrize("other", [{"qa_ok": ""}, {"qa_ok": True, "polite": False}])
def test_no_column_is_taken_for_the_labels_if_another_may_be_meant(cli, other):
    rows = ({"ticket_id": f"T-{n}", "premium": n % 2 == 0} for n in range(40))
    write(
        "qa.csv", (r | {k: v and n % 3 > 0 for k, v in other.items()} for n, r in enumerate(rows))
    )
    assert "--column human=NAME" in cli("estimate run.csv --reference qa.csv", 2)


def test_a_flag_is_not_taken_for_the_labels(cli):
    write("qa.csv", ({"ticket_id": f"T-{n}", "needs_rewrite": n % 2} for n in range(40)))
    assert "--column human=NAME" in cli("estimate run.csv --reference qa.csv", 2)


@pytest.mark.parametrize(("days", "status"), [(4, 1), (14, 2)])
def test_files_whose_passes_show_that_lower_is_better_never_pass_as_if_higher_were(days, status):
    scores = [1, 2, 3, 4, 5, 5, 5, 5] * 5
    files = [
        write(
            f"run{day}.csv",
            (
                {"id": f"{day}-{n}", "score": score, "status": "pass" if score <= mark else "fail"}
                for n, score in enumerate(scores)
            ),
        )
        for day, mark in enumerate([1, 3] * (days // 2))
    ]
    assert judgebias.estimate(files, require=3, trust_judge=True).gate.exit == status
    assert (
        judgebias.estimate(files, require=3, trust_judge=True, lower_is_better=True).gate.exit == 1
    )


def test_no_winner_is_advised_until_the_direction_is_known():
    rows = [
        {"id": n, "system": system, "toxicity": n % 3 + more, "len": 99 + n % 7}
        for n in range(SIZE)
        for system, more in [("old", 1), ("new", 2)]
    ]
    for command in judgebias.compare, judgebias.rank:
        assert "Next, say whether a higher score is better" in command(rows).headline
        assert "Next, say whether" not in command(rows, lower_is_better=True).headline


def test_a_warning_on_several_files_is_given_once(cli):
    for day in range(5):
        rows = ({"item": f"{day}-{n}", "score": n % 2, "tone_score": n % 5} for n in range(SIZE))
        write(f"day{day}.csv", rows)
    said = " ".join(cli("estimate day0.csv day1.csv day2.csv day3.csv day4.csv").split())
    assert said.count("may hold scores") == 1 and "in 4 more files" in said


SYSTEMS = "--column system_a=left_prompt --column system_b=right_prompt"


def test_two_columns_that_may_name_the_systems_stop_a_gate(cli):
    write("sxs.csv", map(pair, range(SIZE)))
    assert asked("sxs.csv")[1:] == [("unused_column", SYSTEMS, "--ignore left_prompt,right_prompt")]
    assert SYSTEMS in cli("compare sxs.csv")
    assert "may name the systems" in " ".join(cli("sxs.csv").split())
    for gate in ("compare sxs.csv --require 0.1", "audit sxs.csv --fail-on length"):
        assert SYSTEMS in cli(gate, 2)


def test_they_are_found_where_the_sides_change_only_far_down():
    rows = [pair(n) for n in range(1800)]
    rows.sort(key=lambda row: row["left_prompt"])
    assert any("name the systems" in doubt for doubt in doubts(rows))
    assert not any("name the systems" in doubt for doubt in doubts(rows[:1200]))


@pytest.mark.parametrize("values", [(0, 1), (1, 2), ("good", "bad"), ("win", "loss")])
def test_results_that_differ_in_every_row_name_no_systems(values):
    rows = [
        {"item": n, "verdict": "ab"[n % 2], "x": values[n % 2], "y": values[1 - n % 2]}
        for n in range(SIZE)
    ]
    assert not any("name the systems" in doubt for doubt in doubts(rows))


@pytest.mark.parametrize(("words", "status"), [(("bad", "good"), 2), ((False, True), 0)])
def test_an_analysis_says_that_a_spot_check_may_hold_peoples_labels(cli, words, status):
    rows = [
        {"item": n, "score": "pass", "spot_check": "" if n % 3 else words[n % 2]}
        for n in range(SIZE)
    ]
    write("log.csv", rows)
    assert "--column human=spot_check" in cli("estimate log.csv")
    cli("estimate log.csv --require 0.1 --trust-judge", status)
    [question] = judgebias.overview("log.csv").questions
    assert question.choices[0].options == "--column human=spot_check"


def test_one_of_two_columns_of_grades_is_offered_as_peoples(cli):
    rows = (graded(n, qa_verdict="PASS" if is_good(n) else "FAIL") for n in range(SIZE))
    write("golden.csv", rows)
    [command] = [one for one in commands_in(cli("estimate golden.csv", 2)) if "human=" in one]
    assert "human=qa_verdict" in command
    assert labels_of(cli(f"{command} --json")) == SIZE


@pytest.mark.parametrize("typed", ["", "--column system=prompt_version"])
def test_an_overview_leads_two_systems_on_different_items_to_compare(cli, typed):
    write("live.csv", (graded(n, prompt_version=f"v{7 + n % 3 % 2}") for n in range(SIZE)))
    said = cli(f"live.csv {typed}")
    command = "judgebias compare live.csv --column system=prompt_version --unpaired"
    assert commands_in(said)[0] == command
    assert "trend" not in said
    assert "Warnings" not in said
    cli(command)


@pytest.mark.parametrize(("days", "is_offered"), [(1, False), (70, True)])
def test_an_overview_offers_a_trend_if_the_times_span_weeks(cli, days, is_offered):
    def time(n):
        return f"{date(2025, 3, 3) + timedelta(days * n // SIZE)}T10:00:{n:02}Z"

    write("log.csv", (graded(n, logged=time(n)) for n in range(SIZE)))
    command = "judgebias trend log.csv --over logged --every week"
    assert (command in commands_in(cli("log.csv"))) == is_offered


def test_an_overview_says_when_its_items_are_only_different_responses():
    rows = [{"trace_id": n, "response": f"It is {n % 20}.", "score": n % 2} for n in range(SIZE)]
    assert "60 rows, 20 different responses" in judgebias.overview(rows).headline


def test_an_overview_names_saved_readings_once_its_commands_are_long(cli):
    long = "run.csv --column score=grader_result,response=bot_reply,item=ticket_id"
    assert cli(long).count("--save-reading") == 1
    assert "--save-reading" not in cli("run.csv")


def test_the_one_other_column_of_sentences_is_offered_where_a_prompt_is_used(cli):
    def is_offered(judge):
        return any("customer_msg" in one for one in judgebias.run("run.csv", judge, **how).warnings)

    how = {"scale": "pass/fail", "cache": False}
    assert is_offered(lambda prompt, response: True)
    assert not is_offered(lambda response: True)
    assert not is_offered(lambda prompt, customer_msg, response: True)
    assert "prompt=customer_msg" in cli("run.csv")
    assert "prompt=customer_msg" in cli("label run.csv --sample 20 --out page.html")
    assert "prompt=customer_msg" not in cli("estimate run.csv")


def test_clusters_keep_their_name_in_a_comparison(cli):
    write("live.csv", (graded(n, system="ab"[n // 2 % 2], user_id=n // 2) for n in range(SIZE)))
    assert "60 answers from 30 users" in cli("compare live.csv --unpaired --column cluster=user_id")


def test_labels_are_joined_by_their_place_only_if_no_column_could_be_an_id():
    judged = [{"case": f"c{n}", "result": "pass" if n % 3 else "fail"} for n in range(SIZE)]
    labels = [{"case": row["case"], "human": row["result"]} for row in judged]

    def agreement(reference, **column):
        result = judgebias.validate(
            judged, reference=reference, column={"score": "result"} | column
        )
        return result.judges[0].agreement.estimate

    with pytest.raises(judgebias.InputError, match="'case' is the item in both"):
        agreement(labels[::-1])
    assert agreement(labels[::-1], item="case") == 1
    assert agreement([{"human": row["human"]} for row in labels]) == 1
