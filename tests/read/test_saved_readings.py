"""Readings that are saved as TOML, edited by people, and given to every command."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

import judgebias
from judgebias import InputError
from judgebias.model.reading import KEYWORDS
from judgebias.read.options import checked
from judgebias.read.saved import as_toml, opened_reading
from tests import labelled
from tests.read.tables import as_csv, grid, numbers, read, refusal, save

STORED = Path(__file__).parents[1] / "released" / "stored" / "readings"
# The judge passes 30 of the 40 and is unsure of 4. People pass 20, and a second judge 10.
GRADED = [
    {
        "id": n,
        "answer": f"Answer {n}.",
        "y": "pass" if n % 2 else "fail",
        "y_judge": "pass" if n % 4 else "unsure" if n < 16 else "fail",
        "y_other": "pass" if n % 4 == 1 else "fail",
    }
    for n in range(40)
]
TYPED = "--column score=y_judge,human=y --score-values unsure=failed --ignore y_other"
BY_HAND = """\
# Agreed with the team.
version = 1
ignore = ["y_other"]  # an older judge

[score_values]
unsure = "failed"  # it would not say

[column]
human = "y"
score = "y_judge"
"""
EVERY_OPTION = {
    "column": {"score": 'the "grade", café', "human.tone": "C:\\new"},
    "column_per": {"metric": ["tone, overall", "facts"]},
    "part_per": "system",
    "ignore": ["notes", "cost in €"],
    "sides": ["old", "new"],
    "rows_in": ["runs.results", "grades"],
    "replies": "1-10",
    "verdict_values": {"1": "a", "-1": "b", "0.5": "tie", "*[[C]]*": "tie", "": "failed"},
    "score_values": {"so-so": "0.5", "très bien": "3", "*": "failed"},
    "pass_at": 0,
    "direction": {"scores.unsafe": "lower"},
    "lower_is_better": True,
    "higher_is_better": True,
    "same_answers": True,
    "order": "pooled",
    "swapped_labels": "slot",
    "length_unit": "words",
    "format": "table",
    "metric": "tone",
    "sheet": "2024",
}


@pytest.fixture
def cli(cli):
    save(Path("graded.csv"), as_csv(grid(GRADED)))
    return cli


def reading(text, name="how.toml"):
    return save(Path(name), text)


def stored(name="how.toml"):
    return tomllib.loads(Path(name).read_text(encoding="utf-8"))


def passes(**options):
    values = numbers(read(GRADED, **options).call.value)
    return values.count(1), values.count(None)


@pytest.mark.parametrize("keyword", KEYWORDS)
def test_every_option_comes_back_as_it_was_saved(keyword):
    given = {keyword: EVERY_OPTION[keyword]}
    path = reading(as_toml(checked(given)))
    assert stored() == {"version": 1} | given
    assert opened_reading(path).options == checked(given)


def test_all_options_come_back_together():
    given = {key: value for key, value in EVERY_OPTION.items() if key != "higher_is_better"}
    reading(as_toml(checked(given)))
    assert stored() == {"version": 1} | given


def test_what_was_typed_is_saved_and_gives_the_same_figures(cli):
    first = json.loads(cli(f"validate graded.csv {TYPED} --save-reading how.toml --json"))
    assert stored() == tomllib.loads(BY_HAND)
    again = json.loads(cli("validate graded.csv --reading how.toml --json"))
    assert again["judges"] == first["judges"]
    assert (again["calls"]["read"], again["calls"]["used"]) == (40, 36)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "must start with version = 1"),
        ("pass_at = 3", "must start with version = 1"),
        ('version = "1"', "must start with version = 1"),
        ("version = true", "must start with version = 1"),
        ("version = 0", "must start with version = 1"),
        ("version = 2\nnew_option = 1", "version 2, written by a newer judgebias"),
        ("version = 1\nmetric = tone", "is not valid TOML"),
        ("version = 1\n\n[column\n", "line 3"),
        ('version = 1\n[colum]\nscore = "y"', "Did you mean column?"),
        ("version = 1\nzzz = 1", "The keys are column, "),
        ('version = 1\nreading = "how.toml"', "is not a reading option"),
        ('version = 1\nlower_is_better = "false"', "true or false, without quotes"),
        ('version = 1\npass_at = "3"', "a number, without quotes"),
        ('version = 1\npart_per = "model"', "Choose from system, judge"),
        ('version = 1\n[column]\nscore = "y"\npass_at = 3', "pass_at stands below [column]"),
        ('version = 1\n[column]\nscore = ["y", "y_judge"]', "one value, not a list"),
    ],
)
def test_a_faulty_reading_is_refused_by_name_with_its_cause(text, said):
    message = refusal(GRADED, reading=reading(text))
    assert message.startswith("how.toml") and said in message


def test_a_missing_reading_is_bad_input(cli):
    assert "gone.toml" in cli("estimate graded.csv --reading gone.toml", 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_reading_opens_as_windows_saves_it(encoding):
    assert passes(reading=reading(BY_HAND.replace("\n", "\r\n").encode(encoding))) == (30, 4)


def test_keys_may_be_spelled_as_flags_and_hold_dots_without_quotes():
    path = reading("version = 1\n[score-values]\n0.5 = 1\npoor = 2")
    assert numbers(read({"score": ["0.5", "poor", "3"]}, reading=path).call.value) == [1, 2, 3]


def test_typed_options_overrule_the_saved_and_keep_the_rest():
    path = reading(BY_HAND)
    assert passes(reading=path) == (30, 4)
    assert passes(reading=path, score_values="unsure=pass") == (34, 0)
    assert passes(reading=path, column="score=y_other") == (10, 0)
    assert sum(read(GRADED, reading=path, column="score=y_other").human) == 20


def test_a_typed_direction_overrules_its_opposite():
    path, rows = reading("version = 1\npass_at = 2\nlower_is_better = true"), {"score": [1, 3, 4]}
    low = judgebias.estimate(rows, reading=path)
    high = judgebias.estimate(rows, reading=path, higher_is_better=True)
    assert low.systems[0].steps[0].estimate == pytest.approx(1 / 3)
    assert high.systems[0].steps[0].estimate == pytest.approx(2 / 3)


def test_a_later_table_may_lack_an_ignored_column_but_not_one_with_a_role():
    def without(name):
        return [{key: cell for key, cell in row.items() if key != name} for row in GRADED]

    path = reading(BY_HAND)
    assert numbers(read(without("y_other"), reading=path).call.value).count(1) == 30
    assert "y_judge" in refusal(without("y_judge"), reading=path)


def test_an_untouched_reading_is_replaced_and_an_edited_one_never(cli):
    cli(f"estimate graded.csv {TYPED} --save-reading how.toml")
    cli(f"estimate graded.csv {TYPED} --length-unit words --save-reading how.toml")
    assert stored()["length_unit"] == "words"
    for text in (Path("how.toml").read_text() + "# Mine.\n", BY_HAND):
        path = reading(text)
        assert "how.toml" in cli(f"estimate graded.csv {TYPED} --save-reading how.toml", 2)
        assert path.read_text() == text


def test_a_reading_named_as_both_options_is_updated_and_keeps_its_comments(cli):
    path = reading(BY_HAND)
    more = "--length-unit words --score-values maybe=fail"
    cli(f"estimate graded.csv --reading how.toml --save-reading ./how.toml {more}")
    assert stored() == tomllib.loads(BY_HAND) | {
        "length_unit": "words",
        "score_values": {"unsure": "failed", "maybe": "fail"},
    }
    lines = BY_HAND.split("\n")
    assert [*filter(None, lines)] == [x for x in path.read_text().split("\n") if x and x in lines]
    cli(f"estimate graded.csv {TYPED} --save-reading how.toml", 2)


def test_an_update_drops_what_was_overruled(cli):
    reading(BY_HAND)
    cli("estimate graded.csv --reading how.toml --save-reading how.toml --column score=y_other")
    assert "ignore" not in stored()
    assert stored()["column"] == {"human": "y", "score": "y_other"}


def test_a_reading_is_not_saved_over_the_table(cli):
    assert "must end in .toml" in cli(f"estimate graded.csv {TYPED} --save-reading graded.csv", 2)
    assert Path("graded.csv").read_text() == as_csv(grid(GRADED))


def test_no_reading_is_looked_for_unasked(cli):
    before = cli("estimate graded.csv", 2)
    for name in ("graded", "graded.csv", "judgebias", ".judgebias", "reading"):
        reading(BY_HAND, f"{name}.toml")
    assert cli("estimate graded.csv", 2) == before


def suggested(out):
    return [line.strip() for line in out.splitlines() if line.strip().startswith("judgebias ")]


@pytest.mark.parametrize(
    ("given", "carried"),
    [
        (f"{TYPED} --save-reading 'my way.toml'", "--reading 'my way.toml'"),
        ("--reading how.toml", "--reading how.toml"),
        ("--reading how.toml --length-unit words", "--reading how.toml --length-unit words"),
    ],
)
def test_suggested_commands_carry_the_reading_in_place_of_its_options(cli, given, carried):
    reading(BY_HAND)
    commands = suggested(cli(f"graded.csv {given}"))
    assert f"judgebias validate graded.csv {carried}" in commands
    assert all(carried in command and "--column" not in command for command in commands)
    assert json.loads(cli(f"{commands[0]} --json"))["calls"]["used"] == 36


def test_a_suggested_command_reads_as_the_typed_one_that_overruled_the_reading(cli):
    reading(BY_HAND)
    commands = suggested(cli("graded.csv --reading how.toml --column score=y_other"))
    estimate = next(command for command in commands if " estimate " in command)
    assert json.loads(cli(f"{estimate} --json"))["systems"][0]["steps"][0]["estimate"] == 0.25


def test_what_was_inferred_is_saved_so_that_a_gate_passes(cli):
    rows = [
        {"id": n, "left": "new", "right": "old", "best": "new" if n % 10 else "old"}
        for n in range(100)
    ]
    save(Path("won.csv"), as_csv(grid(rows)))
    gate = "compare won.csv --system new --baseline old --require 0.5 --json"
    gate += " --order pooled --on both_orders"
    assert "guess" in json.loads(cli(gate, 2))["gate"]["doubts"]
    cli("won.csv --save-reading how.toml")
    assert stored()["column"] == {"system_a": "left", "system_b": "right", "verdict": "best"}
    assert json.loads(cli(f"{gate} --reading how.toml"))["gate"]["passed"]


ODD_NAMES = {"response_a": "x1", "response_b": "x2", "verdict": "x3", "verdict_swapped": "x4"}
LIVE = {"judge": "openai:m", "dry_run": True}
COMMANDS = {
    "overview": {},
    "audit": {},
    "compare": {},
    "rank": {},
    "validate": {},
    "estimate": {},
    "trend": {"over": "system"},
    "plan": {},
    "drift": {},
    "discover": {},
    "label": {"out": "page.html"},
    "run": LIVE,
    "probe": LIVE,
    "improve": LIVE,
}


def test_every_command_with_a_source_is_tried_here():
    rooms = Path(judgebias.__file__).parent.glob("commands/*/command.py")
    assert {room.parent.name for room in rooms} - {"demo"} == {*COMMANDS}


@pytest.mark.parametrize("way", ["shell", "python"])
@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.slow
def test_every_command_takes_a_reading_and_saves_one(cli, server, name, way):
    if name in ("estimate", "trend"):
        rows, column = labelled.scores(), {"score": "x3"}
    else:
        rows, column = [row | {"human": "a"} for row in labelled.rows()], ODD_NAMES
    renamed = [{column.get(key, key): cell for key, cell in row.items()} for row in rows]
    sources = ["odd.csv", "odd-again.csv"][: 1 + (name == "drift")]
    for source in sources:
        save(Path(source), as_csv(grid(renamed)))
    reading("version = 1\n[column]\n" + "".join(f'{k} = "{v}"\n' for k, v in column.items()))
    options = COMMANDS[name] | {"reading": "how.toml", "save_reading": "again.toml"}
    options |= {"base_url": server.url} if "judge" in options else {}
    if way == "python":
        found = getattr(judgebias, name)(*sources, **options).to_dict()
    else:
        flags = (f"--{k.replace('_', '-')} {v}".removesuffix(" True") for k, v in options.items())
        found = json.loads(cli(" ".join([name, *sources, *flags, "--json"])))
    if name == "run":
        assert found["planned"]["new"] == 80
    elif name in ("probe", "improve"):
        assert found["planned"]["new"] >= 80
    else:
        assert column.items() <= found["inputs"][0]["columns"].items()
    assert stored("again.toml") == {"version": 1, "column": column}


def test_a_function_refuses_a_faulty_reading_as_bad_input():
    with pytest.raises(InputError, match="not valid TOML"):
        judgebias.estimate(GRADED, reading=reading("{}"))


def test_a_stored_reading_of_version_1_still_opens():
    """Never write these files again to make this pass: users have committed ones like them."""
    result = judgebias.estimate(STORED / "grades.csv", reading=STORED / "version-1.toml")
    rates = {one.metric: one.steps[0].estimate for one in result.systems}
    assert rates == pytest.approx({"tone": 6 / 8, "rudeness": 5 / 7})
    assert {one.metric: one.labels for one in result.systems} == {"tone": 4, "rudeness": 0}


def test_a_stored_reading_of_version_1_is_still_known_to_be_untouched(cli):
    shutil.copyfile(STORED / "version-1.toml", "how.toml")
    cli(f"estimate graded.csv {TYPED} --save-reading how.toml")
    assert stored() == tomllib.loads(BY_HAND)
