"""`overview` without a terminal: what a file holds, what it says, and what is left to ask."""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import pytest

import judgebias
from judgebias.cli import main
from judgebias.read.open import tables

READ = Path(__file__).parents[2] / "read"
MARK = "zq7mark"
FORMS = [[], ["--json"], ["--markdown"]]


@pytest.fixture(autouse=True)
def files(isolated):
    """In the working folder, so that printed commands run as they are."""
    for pattern in ("cases/*", "layouts/*", "formats/cases/fastchat-fork.jsonl"):
        for path in READ.glob(pattern):
            shutil.copyfile(path, path.name)


@pytest.fixture
def cli(capsys):
    def cli(line, *more):
        status = main([*shlex.split(line.removeprefix("judgebias ")), *more])
        return status, *capsys.readouterr()

    return cli


@pytest.fixture
def result(cli):
    def result(line, *more, status=0):
        found, out, err = cli(line, *more, "--json")
        assert found == status, err
        return json.loads(out)

    return result


def write(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def flat(text):
    return " ".join(text.split())


def commands_in(text):
    return [line.strip() for line in text.splitlines() if line.strip().startswith("judgebias ")]


def test_what_a_file_holds(result):
    found = result("passfail_agreement.csv")
    assert (found["rows"], found["items"], found["labels"]) == (60, 20, 60)
    assert (found["systems"], len(found["judges"])) == (["ash", "birch", "cedar"], 1)
    assert found["questions"] == []
    assert [(one["name"], one["role"]) for one in found["columns"]] == [
        ("question", "prompt"),
        ("model", "system"),
        ("response", "response"),
        ("score", "score"),
        ("human", "human"),
    ]
    first_row = ["Riddle 0", "ash", "Guess ash 0", "1", "1"]
    assert [one["example"].split(", ")[0] for one in found["columns"]] == first_row


@pytest.mark.parametrize(
    ("line", "name", "role", "known_by"),
    [
        ("unrecognised_system_columns.csv", "winner", "verdict", "name"),
        ("unrecognised_system_columns.csv", "fw_a", "system_a", "values"),
        ("fastchat-fork.jsonl", "verdict_swapped", "verdict_swapped", "format"),
        ("ragas_export.csv --column response=reference", "reference", "response", "option"),
        ("ragas_export.csv", "retrieved_contexts", None, None),
        ("ragas_export.csv --ignore faithfulness", "faithfulness", None, "option"),
    ],
)
def test_how_a_role_is_known(result, line, name, role, known_by):
    (column,) = (one for one in result(line)["columns"] if one["name"] == name)
    assert column.pop("example")
    assert column == {"name": name, "role": role, "known_by": known_by}


def without_step(answer):
    return answer["headline"].partition(" Next, ")[0]


def test_the_screen_shows_the_columns_and_then_each_answer_with_its_command(cli, result):
    found, (status, out, err) = result("passfail_agreement.csv"), cli("passfail_agreement.csv")
    parts = [found["headline"]]
    parts += [f"{one['name']} {one['role']} {one['example']}" for one in found["columns"]]
    parts += [f"{without_step(one)} {one['command']}" for one in found["answers"]]
    assert flat(out).count("Next, ") == 1
    assert (status, err) == (0, "")
    assert re.search(".*".join(map(re.escape, parts)), flat(out))


@pytest.mark.parametrize("column", ["release", "model"])
def test_releases_are_offered_a_trend(cli, result, column):
    rows = [{column: f"v{n // 20 + 8}", "item": n % 20, "score": n % 2} for n in range(60)]
    write("runs.csv", rows)
    (command,) = (one for one in commands_in(cli("runs.csv")[1]) if " trend " in one)
    assert [one["period"] for one in result(command)["periods"]] == ["v8", "v9", "v10"]


def test_python_returns_the_same_and_raises_nothing_for_a_question(result):
    assert judgebias.overview("word_grades.csv").to_dict() == result("word_grades.csv")
    unsure = judgebias.overview("sheet-per-system.xlsx")
    assert (len(unsure.answers), len(unsure.questions)) == (0, 1)
    assert judgebias.overview("sheet-per-system.xlsx", part_per="system").systems == (
        "baseline",
        "no_search",
    )


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("passfail_agreement.csv", "estimate rank validate audit"),
        ("passfail_agreement.csv --labels-chosen by_verdict", "estimate rank validate audit"),
        ("word_grades.csv --confidence 0.8", "estimate audit"),
        ("one_column_per_judge.csv", "compare validate audit"),
        ("one_column_per_judge.csv --judge referee-tiny", "compare validate audit"),
        ("fastchat-fork.jsonl", "compare audit"),
        ("phoenix_not_parsable.csv", "estimate audit"),
        ("key-per-system.json --part-per system", "estimate compare audit"),
        ("verdict-in-tuple.json --column verdict=output", "compare audit"),
        ("signed-human-margin.csv --column score=owl,human=accuracy", "estimate validate audit"),
    ],
)
@pytest.mark.slow
def test_each_answer_is_the_headline_of_its_command(result, line, commands):
    answers = result(line)["answers"]
    assert [one["command"].split()[1] for one in answers] == commands.split()
    for one in answers:
        assert result(one["command"])["headline"] == one["headline"]


def test_labels_in_another_file_reach_each_answer_and_its_command(result, after_demo):
    shutil.copytree(after_demo / "judgebias-demo", "demo")
    answers = result("demo/verdicts.csv --reference demo/labels.csv")["answers"]
    assert [one["command"].split()[1] for one in answers] == ["compare", "validate", "audit"]
    for one in answers:
        assert "--reference demo/labels.csv" in one["command"]
        assert result(one["command"])["headline"] == one["headline"]


@pytest.mark.parametrize("form", FORMS)
def test_a_question_that_leaves_no_answer_exits_2(cli, form):
    status, out, _ = cli("reference-named-output.jsonl", *form)
    assert status == 2
    assert "--column response=ModelAnswer" in out
    assert "3.03" not in out


def test_the_columns_are_shown_beside_such_a_question(result):
    found = result("reference-named-output.jsonl", status=2)
    assert found["answers"] == []
    names = ["Question", "output", "eval_aspect", "ModelAnswer", "score"]
    assert [one["name"] for one in found["columns"]] == names
    (question,) = found["questions"]
    assert question["needed"]
    assert "response" in question["question"]
    assert {one["options"]: one["example"][:12] for one in question["choices"]} == {
        "--column response=ModelAnswer": "meadow candl",
        "--column response=output": "cloud river ",
    }


def test_a_question_that_would_only_add_to_the_answers_exits_0(result):
    found = result("sparse-id-and-raters.csv")
    assert found["answers"]
    assert {one["needed"] for one in found["questions"]} == {False}
    assert "rater1_accuracy_final" in json.dumps(found["questions"])


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("sheet-per-system.xlsx", 2),
        ("parallel-arrays.json", 2),
        ("label-y-and-judge-columns.csv", 2),
        ("reference-named-output.jsonl", 2),
        ("verdict-in-reply.jsonl", 2),
        ("verdict-in-tuple.json", 2),
        ("score_is_a_pair.jsonl", 2),
        ("true-and-predicted.json --column score=predicted_label", 2),
        ("unmatched-reason-names.csv", 0),
        ("parallel-arrays.json --column-per judge=per_judge_scores.owl,per_judge_scores.fox", 0),
    ],
)
@pytest.mark.slow
def test_every_option_that_is_offered_answers_its_question(cli, result, line, status):
    question = result(line, status=status)["questions"][0]
    printed = [one for one in commands_in(cli(line)[1]) if one.startswith("judgebias overview ")]
    assert question["choices"]
    for choice, command in zip(
        question["choices"], printed[: len(question["choices"])], strict=True
    ):
        after = result(f"{line} {choice['options']}")
        assert after["answers"]
        assert question["question"] not in [one["question"] for one in after["questions"]]
        assert result(command) == after


def test_another_command_prints_the_same_question_with_itself_in_the_options(cli, result):
    (question,) = result("sheet-per-system.xlsx", status=2)["questions"]
    status, out, err = cli("estimate sheet-per-system.xlsx")
    assert (status, out) == (2, "")
    assert question["question"] in flat(err)
    assert commands_in(err) == [
        f"judgebias estimate sheet-per-system.xlsx {one['options']}" for one in question["choices"]
    ]


def test_it_does_not_wait_on_a_pipe_that_stays_open():
    command = [sys.executable, "-m", "judgebias", "sheet-per-system.xlsx"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.wait(120) == 2
        finally:
            process.kill()
        assert b"--part-per system" in process.stdout.read()


@pytest.mark.parametrize(
    ("keyboard", "screen", "form"),
    [(False, True, []), (True, False, []), (True, True, ["--json"])],
    ids=["input is piped", "output is piped", "json"],
)
def test_nothing_is_read_unless_a_person_can_answer(cli, monkeypatch, keyboard, screen, form):
    typed = io.StringIO("1\nn\n")
    typed.isatty = lambda: keyboard
    monkeypatch.setattr(sys, "stdin", typed)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: screen)
    assert (cli("sheet-per-system.xlsx", *form)[0], typed.tell()) == (2, 0)


@pytest.mark.parametrize(
    "line",
    [
        "word_grades.csv",
        "--json word_grades.csv",
        "word_grades.csv --markdown",
        "sheet-per-system.xlsx",
        "grades",
        "./audit",
        "missing.csv",
    ],
)
def test_a_file_alone_is_short_for_overview(cli, line):
    for name in ("grades", "audit"):
        shutil.copyfile("word_grades.csv", name)
    assert cli(line) == cli(f"overview {line}")


def test_a_command_wins_over_a_file_of_its_name(result):
    shutil.copyfile("word_grades.csv", "audit")
    assert "findings" in result("audit word_grades.csv")


def test_only_the_rows_of_the_chosen_judge_are_counted(result):
    write(
        "two.csv", [{"item": n // 2, "judge": "xy"[n % 2], "score": n % 3 % 2} for n in range(40)]
    )
    assert (result("two.csv")["rows"], result("two.csv --judge x")["rows"]) == (40, 20)


def test_several_files(result):
    for name, passes in (("ash", 15), ("birch", 5)):
        write(f"{name}.csv", [{"item": at, "score": int(at < passes)} for at in range(20)])
    found = result("ash.csv birch.csv --part-per system")
    assert (found["rows"], found["items"], found["systems"]) == (40, 20, ["ash", "birch"])
    first = found["answers"][0]
    assert '"ash" is the highest of 2 systems, with a pass rate of 75.0%' in first["headline"]
    assert result(first["command"])["headline"] == first["headline"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("estimat word_grades.csv", 'Did you mean "estimate"'),
        ("overveiw word_grades.csv", 'Did you mean "overview"'),
        ("banana", "judgebias --help"),
        ("word_grade.csv", "word_grade.csv: no such file"),
        ("word_grades.csv --jsn", "Did you mean --json"),
    ],
)
def test_a_slip_of_the_hand_is_named(cli, line, said):
    status, out, err = cli(line)
    assert (status, out) == (2, "")
    assert said in flat(err)


def test_the_file_is_read_once_for_all_answers(result, monkeypatch):
    scans, scan = [], tables._scan

    def counted(space, source, options):
        scans.append(source.name)
        return scan(space, source, options)

    monkeypatch.setattr(tables, "_scan", counted)
    assert len(result("passfail_agreement.csv --html page.html")["answers"]) == 4
    assert scans == ["passfail_agreement.csv"]


def test_standard_input_gives_every_answer(result, monkeypatch):
    named = result("passfail_agreement.csv")["answers"]
    with Path("passfail_agreement.csv").open(encoding="utf-8") as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        piped = result("-")["answers"]
    assert [one["headline"] for one in piped] == [one["headline"] for one in named]


class Page(HTMLParser):
    def __init__(self, name):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.source = Path(name).read_text("utf-8")
        self.feed(self.source)
        self.text = flat(self.text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def test_the_page_holds_every_answer_and_needs_nothing_else(result):
    before = set(Path().iterdir())
    found = result("passfail_agreement.csv --html page.html")
    assert set(Path().iterdir()) - before == {Path("page.html")}
    page = Page("page.html")
    said = [text for one in found["answers"] for text in (without_step(one), one["command"])]
    said += [one["example"] for one in found["columns"]]
    assert [text for text in said if text not in page.text] == []
    assert (page.tags.count("html"), page.tags.count("h1")) == (1, 1)
    assert not {"script", "link", "img", "iframe"} & set(page.tags)
    assert not re.search(r"\bsrc=|href=\"[^#]|url\(|@import", page.source)


@pytest.mark.parametrize(("outcome", "status"), [("score", 0), ("<q>mark</q>", 2)])
def test_the_users_text_stays_text_on_the_page(cli, outcome, status):
    system, response, column = "<u>old</u>", "</td><script>x()</script>", '"><img onload=x()>'
    rows = [
        {"item": at // 2, "system": [system, "new"][at % 2], "response": response}
        | {outcome: at % 3 % 2, column: "&amp; <!--"}
        for at in range(40)
    ]
    write("marked.csv", rows)
    assert cli("marked.csv --html page.html")[0] == status
    page = Page("page.html")
    assert not {"u", "q", "script", "img", "onload"} & {*page.tags, *page.attributes}
    assert all(text in page.text for text in (system, response, column, outcome, "&amp; <!--"))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("responses", "status"), [(["response"], 0), (["output", "ModelAnswer"], 2)]
)
def test_no_cell_is_shown_without_examples(cli, form, responses, status):
    texts = ["prompt", *responses, "reasoning", "remark"]
    rows = [
        {name: f"{MARK} is the {name} of row {at}, in a few more words." for name in texts}
        | {"item": f"{MARK}{at}", "score": at % 2, "expert": 7001 + at % 3}
        for at in range(30)
    ]
    write("private.csv", rows)

    def shown(*more):
        found, out, err = cli("private.csv --html page.html", *form, *more)
        assert found == status
        return [out + err, Page("page.html").source]

    assert all(MARK in text and "7001" in text for text in shown())
    for text in shown("--no-examples"):
        assert "remark" in text
        assert not re.search(f"{MARK}|7001", text)


def test_validate_without_labels_asks_which_column_holds_them(cli, result):
    status, out, err = cli("validate signed-human-margin.csv --column score=owl")
    assert (status, out) == (2, "")
    assert "Which column holds people's labels?" in flat(err)
    assert "--reference" in err
    assert "human=owl" not in err
    (command,) = (one for one in commands_in(err) if "human=accuracy_normalized" in one)
    correlation = result(command)["judges"][0]["correlation"]
    assert (round(correlation["estimate"], 2), correlation["n"]) == (0.85, 60)


def test_validate_says_how_to_get_labels_where_no_column_could_hold_them(cli):
    status, _, err = cli("validate word_grades.csv")
    assert status == 2
    assert "Which column" not in err
    assert "judgebias label" in flat(err)


def test_a_conversation_is_the_response_in_the_commands_that_are_suggested(cli):
    for name, text in (("chat.jsonl", "answer 7"), ("chat_pairs.jsonl", "other 7")):
        (command,) = (one for one in commands_in(cli(name)[1]) if " label " in one)
        assert cli(command, "--out", f"{name}.html")[0] == 0
        assert text in Path(f"{name}.html").read_text("utf-8")


def explained(help_text):
    """The options that have a line of their own, in order."""
    return re.findall(r"^[│|] (?:\* +| {3})?(--[\w-]+)(?:,? ?\S*)? (?! ?--)", help_text, re.M)


@pytest.mark.parametrize(
    ("command", "own"),
    [
        ("estimate", "--require"),
        ("compare", "--baseline"),
        ("rank", "--control"),
        ("validate", "--reference"),
        ("audit", "--fail-on"),
        ("discover", "--reference"),
        ("drift", "--fail-on"),
        ("label", "--sample"),
        ("plan", "--effect"),
    ],
)
def test_help_has_the_commands_own_options_first_and_folds_the_reading(cli, command, own):
    status, out, _ = cli(f"{command} --help")
    options = explained(out)
    assert status == 0
    assert options.index(own) < options.index("--json") < options.index("--reading")
    assert "judgebias overview --help" in out
    for folded in ("--column-per", "--part-per", "--verdict-values", "--rows-in"):
        assert folded in out
        assert folded not in options


def test_the_help_of_overview_explains_every_option_that_is_folded(cli):
    listed = cli("estimate --help")[1].partition("overview --help")[2].partition("Example:")[0]
    folded = re.findall(r"--[\w-]+", listed)
    assert len(folded) > 10
    assert set(folded) <= set(explained(cli("overview --help")[1]))
