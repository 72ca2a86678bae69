"""`judgebias FILE` at a real pseudo-terminal, answered as a person who knows the file would."""

import json
import os
import re
import shlex
import shutil
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pexpect
import pytest
from pexpect.fdpexpect import fdspawn

from judgebias.cli import main
from tests.forked import forked

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="there is no pseudo-terminal"),
]

READ = Path(__file__).parents[1] / "read"
FILES = {
    path.name: path
    for pattern in ("cases/*", "layouts/*", "formats/cases/fastchat-fork.jsonl")
    for path in READ.glob(pattern)
}
CTRL_C, CTRL_D = "\x03", "\x04"

# Words by which each question is known.
EACH = "stand for"
RESULTS = "the judge's results\\?"
LABELS = "people's labels\\?"
RESPONSE = "the response that was judged"
WAY = "better or worse"
ALL_ONES = "may be a pass"
SAVE = "Save the reading"


class Terminal:
    """`screen` is what was shown since the last key, on one line. `status` is None until exit."""

    def __init__(self, line, stack):
        ours, its = (stack.enter_context(os.fdopen(end, "r+b", 0)) for end in os.openpty())
        screen = {"TERM": "xterm-256color", "COLUMNS": "100"}
        with its:
            self._process = stack.enter_context(forked(shlex.split(line), its, its, its, **screen))
        self._child = fdspawn(ours, encoding="utf-8", timeout=120)
        self.status = None
        self._wait()

    def _wait(self):
        child = self._child
        has_ended = child.expect([pexpect.EOF, r"goes back\):", r"another name[^\n]*\]:"]) == 0
        shown = child.before + ("" if has_ended else child.after)
        self.lines = re.sub(r"\x1b\[[\d;?]*[a-zA-Z]", "", shown).splitlines()
        self.screen = " ".join(" ".join(self.lines).split())
        assert "Traceback" not in self.screen
        if has_ended:
            self.status = self._process.wait()
            assert self.status >= 0

    def asks(self, question):
        return self.status is None and re.search(question, self.screen) is not None

    def answer(self, question, keys):
        assert self.asks(question), self.screen
        self._child.send(keys if keys in (CTRL_C, CTRL_D) else f"{keys}\n")
        self._wait()

    def answer_all(self, known):
        """In whatever order they come, and without saving. Returns how many were asked."""
        left = dict(known)
        while self.status is None and not self.asks(SAVE):
            question = next(filter(self.asks, left), None)
            assert question, f"Not expected, or asked twice: {self.screen}"
            self.answer(question, left.pop(question))
        if self.status is None:
            self.answer(SAVE, "n")
        return len(known) - len(left)

    def suggested(self, name):
        """The arguments of the one command of that name on the screen."""
        (line,) = (line for line in self.lines if line.strip().startswith(f"judgebias {name} "))
        return shlex.split(line)[1:]


@pytest.fixture
def start():
    def start(line):
        for name in FILES.keys() & shlex.split(line):
            shutil.copyfile(FILES[name], name)
        return Terminal(line, stack)

    with ExitStack() as stack:
        yield start


@pytest.fixture
def run(capsys):
    """Without a terminal."""

    def run(words):
        status, (out, err) = main([*words, "--json"]), capsys.readouterr()
        assert status == 0, err
        return json.loads(out)

    return run


def answer_in(result):
    """The overview has one next step of its own, in place of each headline's."""
    return result["headline"].partition(" Next, ")[0]


def files_here():
    return [path.name for path in Path().iterdir()]


def figures(name, result):
    """By system, judge or finding, as `estimate`, `compare`, `validate` or `audit` gives them."""
    if name == "estimate":
        return {
            " ".join(filter(None, (one["system"], one["metric"]))): one["steps"][0]["estimate"]
            for one in result["systems"]
        }
    if name == "compare":
        rate = result["steps"][0]["estimate"]
        return {result["system"]: rate, result["baseline"]: 1 - rate}
    if name == "validate":
        return {
            f"{one['judge']} {figure}": one[figure] and one[figure]["estimate"]
            for one in result["judges"]
            for figure in ("agreement", "kappa", "correlation")
        }
    return {finding["name"]: finding["estimate"] for finding in result["findings"]}


def case(name, command, right, *, used, answers=None):
    """`used` counts the judge's calls. The figures are given to the digits that `right` has."""
    return pytest.param(name, answers or {}, command, right, used, id=name)


CASES = [
    case(
        "parallel-arrays.json",
        "validate",
        {"owl agreement": "0.783", "owl correlation": "0.92"},
        used=120,
        answers={EACH: "judge", LABELS: "human_scores"},
    ),
    case(
        "sparse-id-and-raters.csv",
        "estimate",
        {"cedar clarity": "4.50", "birch clarity": "3.94", "ash clarity": "3.19"},
        used=96,
        answers={LABELS: "none"},  # The raters graded accuracy, and the judge did not.
    ),
    case(
        "reference-named-output.jsonl",
        "estimate",
        {"system": "3.03"},
        used=60,
        answers={RESPONSE: "ModelAnswer"},
    ),
    case(
        "unmatched-reason-names.csv",
        "estimate",
        {
            "system Groundedness": "1.00",
            "system Answer_Relevance": "0.722",
            "system Context_Relevance": "0.933",
        },
        used=90,
        answers={ALL_ONES: "pass"},
    ),
    case("fastchat-fork.jsonl", "audit", {"length": "0.98"}, used=120),
    case(
        "true-and-predicted.json",
        "validate",
        {"judge agreement": "0.830"},
        used=47,
        answers={RESULTS: "predicted_label", "'UNKNOWN'": "no grade", LABELS: "true_label"},
    ),
    case(
        "label-y-and-judge-columns.csv",
        "validate",
        {"y_gpt-4o agreement": "0.825"},
        used=240,
        answers={EACH: "judge", LABELS: "y", WAY: "higher", RESPONSE: "feedback"},
    ),
    case(
        "signed-human-margin.csv",
        "validate",
        {"judge correlation": "0.85"},
        used=60,
        answers={RESULTS: "owl", LABELS: "accuracy_normalized", WAY: "higher"},
    ),
    case(
        "sheet-per-system.xlsx",
        "estimate",
        {"baseline": "3.93", "no_search": "2.43"},
        used=60,
        answers={EACH: "system"},
    ),
    case(
        "key-per-system.json",
        "estimate",
        {"prod_a task-completion": "0.667", "prod_b task-completion": "0.967"},
        used=240,
        answers={EACH: "system", ALL_ONES: "pass", "lower score the better": "hallucination"},
    ),
    case(
        "verdict-in-reply.jsonl",
        "compare",
        {"a": "0.600"},
        used=60,
        answers={RESULTS: "generated_output"},
    ),
    case(
        "verdict-in-tuple.json", "compare", {"ash": "0.717"}, used=60, answers={RESULTS: "output"}
    ),
    case("chat.jsonl", "estimate", {"system": "0.500"}, used=40),
    case("chat_pairs.jsonl", "audit", {"length": "0.500"}, used=40),
    case(
        "azure_rows.json",
        "estimate",
        {"system relevance": "4.00", "system fluency": "4.00"},
        used=6,
    ),
    case(
        "judge_is_an_object.jsonl",
        "estimate",
        {"old clarity": "4.00", "new clarity": "4.00"},
        used=6,
    ),
    case(
        "merged_winner_null_on_flip.jsonl",
        "audit",
        {"position": "0.625", "flip_rate": "0.250"},
        used=320,
    ),
    case(
        "one_column_per_judge.csv",
        "validate",
        {
            "referee-large agreement": "0.900",
            "referee-small agreement": "0.783",
            "referee-tiny agreement": "0.617",
        },
        used=180,
    ),
    case(
        "one_column_per_metric.csv",
        "estimate",
        {"system gpt_groundedness": "3.50", "system gpt_relevance": "4.00"},
        used=8,
    ),
    case("order_in_a_flag_column.csv", "audit", {"position": "0.200"}, used=80),
    case(
        "passfail_agreement.csv",
        "validate",
        {"judge agreement": "0.667", "judge kappa": "0.40"},
        used=60,
    ),
    case("phoenix_not_parsable.csv", "estimate", {"system": "0.500"}, used=2),
    case(
        "ragas_export.csv",
        "estimate",
        {"system faithfulness": "0.667", "system answer_relevancy": "0.300"},
        used=6,
    ),
    case("repeats_in_a_list.json", "compare", {"a": "0.667"}, used=9),
    case(
        "score_is_a_pair.jsonl",
        "estimate",
        {"a": "7.50", "b": "8.00"},
        used=8,
        answers={"each list": "a's score"},
    ),
    case("signed_pair_score.json", "audit", {"length": "1.000"}, used=6),
    case("two_score_columns.csv", "estimate", {"old": "2.00", "new": "3.17"}, used=12),
    case("unrecognised_system_columns.csv", "compare", {"oak": "0.500", "elm": "0.500"}, used=4),
    case(
        "winner_ab_ba_inconsistent.jsonl",
        "audit",
        {"position": "0.675", "flip_rate": "0.450"},
        used=80,
    ),
    case("word_grades.csv", "estimate", {"system": "0.667"}, used=6),
]


def test_every_invented_file_is_a_case():
    assert {one.id for one in CASES} == FILES.keys()


@pytest.mark.parametrize(("name", "answers", "command", "right", "used"), CASES)
@pytest.mark.slow
def test_the_right_figures_after_at_most_three_questions(
    start, run, name, answers, command, right, used
):
    terminal = start(name)
    assert terminal.answer_all(answers) <= 3
    assert terminal.status == 0
    result = run(terminal.suggested(command))
    assert answer_in(result) in terminal.screen
    found = figures(command, result)
    assert {key: f"{found[key]:.{len(right[key].split('.')[1])}f}" for key in right} == right
    assert result["calls"]["used"] == used
    assert files_here() == [name]


def test_the_response_that_was_picked_is_the_one_that_people_grade(start):
    terminal = start("reference-named-output.jsonl")
    row = json.loads(Path("reference-named-output.jsonl").read_text().splitlines()[0])
    assert all(row[name][:20] in terminal.screen for name in ("output", "ModelAnswer"))
    assert terminal.answer_all({RESPONSE: "ModelAnswer"}) == 1
    assert main([*terminal.suggested("label"), "--out", "page.html"]) == 0
    page = Path("page.html").read_text("utf-8")
    assert row["ModelAnswer"] in page
    assert row["output"] not in page


def test_a_number_on_the_list_picks_what_stands_beside_it(start):
    terminal = start("sheet-per-system.xlsx")
    number = re.search(r"(\d+)\. only 'no_search'", terminal.screen)[1]
    terminal.answer_all({EACH: number})
    assert "a mean of 2.43" in terminal.screen


def test_what_the_list_lacks_can_be_picked_from_all_columns(start, run):
    terminal = start("parallel-arrays.json")
    terminal.answer(EACH, "something else")
    terminal.answer(RESULTS, "per_judge_scores.fox")
    terminal.answer_all({EACH: "score", LABELS: "human_scores", WAY: "higher"})
    scores = json.loads(Path("parallel-arrays.json").read_text())["per_judge_scores"]["fox"]
    found = figures("estimate", run(terminal.suggested("estimate")))
    assert found == {"system": pytest.approx(sum(scores) / len(scores))}


@pytest.mark.parametrize("keys", ["", CTRL_D], ids=["Enter", "Ctrl-D"])
def test_a_needed_question_that_is_left_open_is_printed_with_its_options(start, keys):
    terminal = start("sheet-per-system.xlsx")
    terminal.answer(EACH, keys)
    assert terminal.status == 2
    assert "judgebias overview sheet-per-system.xlsx --part-per system" in terminal.screen


def test_enter_skips_one_question_and_goes_on_to_the_next(start):
    terminal = start("signed-human-margin.csv")
    terminal.answer(RESULTS, "owl")
    terminal.answer(LABELS, "")
    assert not terminal.asks(LABELS)
    terminal.answer_all({WAY: "higher", "not used": ""})
    assert terminal.status == 0
    assert "no human labels" in terminal.screen
    assert "--direction owl=higher" in shlex.join(terminal.suggested("estimate"))
    assert "people's label" in terminal.screen.partition("Open question")[2]


def test_ctrl_d_keeps_what_was_answered_and_asks_no_more(start):
    terminal = start("signed-human-margin.csv")
    terminal.answer(RESULTS, "owl")
    terminal.answer(LABELS, CTRL_D)
    terminal.answer(SAVE, CTRL_D)
    assert terminal.status == 0
    assert "score=owl" in terminal.suggested("estimate")
    assert "Open question" in terminal.screen
    assert files_here() == ["signed-human-margin.csv"]


def test_going_back_takes_an_answer_back(start):
    terminal = start("parallel-arrays.json")
    terminal.answer(EACH, "<")  # There is nothing before the first.
    terminal.answer(EACH, "system")
    terminal.answer(LABELS, "<")
    assert terminal.answer_all({EACH: "judge", LABELS: "human_scores"}) == 2
    assert "2 judges (fox and owl)" in terminal.screen
    assert "system=" not in terminal.screen


def test_a_result_that_a_name_gave_is_shown_before_any_question_and_can_be_changed(start, run):
    rows = [f"{at},{at % 5 + 1},{at % 5 + 1},{at % 2 + 2}" for at in range(20)]
    Path("essays.csv").write_text("\n".join(["id,score,real,nota", *rows]))
    terminal = start("essays.csv")
    assert re.search("read like this.* score score 1, 2.* nota not used", terminal.screen)
    terminal.answer(LABELS, "!")
    terminal.answer("another role", "")  # Thinking better of it leaves the question as it was.
    terminal.answer(LABELS, "!")
    terminal.answer("another role", "nota")
    terminal.answer("What does it hold", "results")
    terminal.answer_all({LABELS: "real", WAY: "higher", "not used": "1"})
    assert figures("estimate", run(terminal.suggested("estimate"))) == {"system": 2.5}


def test_nonsense_is_asked_again(start):
    terminal = start("sheet-per-system.xlsx")
    # No such word, numbers off the list, two for one, a word of several choices, and markup.
    for keys in ("banana", "99", "0", "-1", "1,2", "sheet", "[/red]"):
        terminal.answer("Your choice", keys)
        assert terminal.asks("from the list")
    terminal.answer_all({"Your choice": "system"})
    assert re.search("baseline[^.]* 3.93", terminal.screen)


@pytest.mark.parametrize("at_saving", [False, True])
def test_ctrl_c_ends_it_quietly_and_writes_nothing(start, at_saving):
    terminal = start("sheet-per-system.xlsx --html page.html")
    if at_saving:
        terminal.answer(EACH, "system")
    terminal.answer(SAVE if at_saving else EACH, CTRL_C)
    assert terminal.status == 130
    assert terminal.screen in ("", "^C")
    assert files_here() == ["sheet-per-system.xlsx"]


def test_a_saved_reading_gives_the_same_figure_and_is_not_asked_for_again(start, run):
    name, reading = "true-and-predicted.json", "true-and-predicted.toml"
    terminal = start(name)
    terminal.answer(RESULTS, "predicted_label")
    terminal.answer("'UNKNOWN'", "no grade")
    terminal.answer(LABELS, "true_label")
    terminal.answer(f"{SAVE} as {reading}", "")
    assert tomllib.loads(Path(reading).read_text())["column"]["human"] == "true_label"

    assert terminal.suggested("validate") == ["validate", name, "--reading", reading]
    result = run(terminal.suggested("validate"))
    assert answer_in(result) in terminal.screen
    agreement = result["judges"][0]["agreement"]
    assert (agreement["estimate"], agreement["n"]) == (pytest.approx(39 / 47), 47)

    again = start(f"{name} --reading {reading}")
    assert (again.status, again.screen) == (0, terminal.screen)


def test_another_name_for_the_reading_and_one_that_would_destroy_the_data(start, run):
    name = "sheet-per-system.xlsx"
    terminal = start(name)
    terminal.answer(EACH, "system")
    terminal.answer(SAVE, name)
    assert Path(name).read_bytes() == FILES[name].read_bytes()
    terminal.answer(SAVE, "my reading.toml")
    assert terminal.suggested("estimate") == ["estimate", name, "--reading", "my reading.toml"]
    found = figures("estimate", run(terminal.suggested("estimate")))
    assert found == pytest.approx({"baseline": 118 / 30, "no_search": 73 / 30})


def test_the_files_that_were_asked_for_are_written_after_the_questions(start):
    terminal = start("sheet-per-system.xlsx --save-reading how.toml --html page.html")
    terminal.answer(EACH, "system")
    assert terminal.status == 0
    assert tomllib.loads(Path("how.toml").read_text())["part_per"] == "system"
    assert "3.93" in Path("page.html").read_text("utf-8")


def test_a_question_without_examples_shows_no_cell(start):
    terminal = start("verdict-in-reply.jsonl --no-examples")
    row = json.loads(Path("verdict-in-reply.jsonl").read_text().splitlines()[0])
    shown = terminal.screen
    assert terminal.answer_all({RESULTS: "generated_output"}) == 1
    assert "generated_output" in shown
    assert [cell for cell in row.values() if cell[:12] in shown + terminal.screen] == []


@pytest.mark.parametrize(
    "line",
    [
        "sheet-per-system.xlsx --json",
        "sheet-per-system.xlsx --markdown",
        "estimate sheet-per-system.xlsx",
    ],
)
def test_other_forms_and_commands_do_not_wait_even_at_a_terminal(start, line):
    terminal = start(line)
    assert terminal.status == 2
    assert "--part-per system" in terminal.screen
