"""Options reach any field of a tool's export, and no field is used by accident."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from judgebias import audit, validate
from judgebias.model.reading import ReadSettings
from judgebias.read.source import Source
from judgebias.table.verdict_table import NO_ANSWER, Order
from tests.read.formats import samples
from tests.read.formats.samples import Case, write
from tests.read.tables import content, notes, read, refusal

FORK = Path(__file__).parent / "cases" / "fastchat-fork.jsonl"
CASES = [Case(item) for item in range(4)]
WRITTEN = Path(__file__).parent / "written"


def whole(export):
    return export


def rubrics():
    export = samples.promptfoo(CASES)
    for result in export["results"]["results"]:
        result["testCase"]["assert"] = [samples.RUBRIC]
    return export


def results_of(export):
    return export["results"]["results"]


# By format: what makes an export, and what lists its records.
EXPORTS = {
    "fastchat": (lambda: [samples.fastchat_pair(case) for case in CASES], whole),
    "fastchat single": (lambda: [samples.fastchat_single(case)[0] for case in CASES], whole),
    "alpaca-eval": (lambda: [samples.alpaca_eval(case) for case in CASES], whole),
    "arena-hard": (lambda: [samples.arena_hard(case, 2) for case in CASES], whole),
    "promptfoo": (rubrics, results_of),
    "inspect": (lambda: samples.inspect_log(CASES), lambda log: log["samples"]),
    "deepeval": (lambda: samples.deepeval(CASES, 0), lambda run: run["testCases"]),
    "lm-eval": (lambda: samples.lm_eval(CASES, 0), whole),
    "braintrust": (lambda: samples.braintrust(CASES, 0), lambda spans: spans[2::3]),
    "llm-comparator": (lambda: samples.llm_comparator(CASES), lambda file: file["examples"]),
    "azure": (lambda: samples.azure(CASES, 0), lambda file: file["rows"]),
    "phoenix": (lambda: samples.phoenix(CASES, 0), whole),
    "langfuse": (lambda: [samples.langfuse(f"t{case.item}", 1) for case in CASES], whole),
}


def saved(folder, format, fields):
    """The export, with `fields(n)` added to its nth record."""
    make, records = EXPORTS[format]
    export = make()
    for number, record in enumerate(records(export)):
        record |= fields(number)
    return write(folder / "export.json", export)


def slices(table):
    return [table.slice[row] for row in range(len(table))]


def others(source):
    return [record.other for record in source.records()]


@dataclass(frozen=True)
class Describing(ReadSettings):
    describes: bool = True


def described(path):
    source = Source(path)
    source.options = Describing()
    return source


@pytest.mark.parametrize("format", EXPORTS)
def test_each_row_has_the_field_of_its_own_record(tmp_path, format):
    path = saved(tmp_path, format, lambda n: {"extra": {"tags": [{"v1.5": f"t{n}"}]}})
    table = read(path, by="Extra.tags.0.v1.5")
    assert table.reading.format == format.split()[0]
    assert slices(table) == [f"t{n}" for n in range(len(table))]


@pytest.mark.parametrize("format", EXPORTS)
def test_a_field_as_peoples_labels(tmp_path, format):
    is_pairs = format in ("fastchat", "alpaca-eval", "arena-hard", "llm-comparator")
    words = "ba" if is_pairs else ("fail", "pass")
    path = saved(tmp_path, format, lambda n: {"review": {"said": words[n % 2]}} if n else {})
    labels = read(path, column={"human": "review.said"}).human.tolist()
    assert labels[0] != labels[0]
    assert labels[1:4] == [1, 0, 1]


def test_a_fork_of_fastchat_is_read_at_once_and_says_so():
    result = audit(FORK)
    assert "wins 98.0% of the pairs" in result.headline
    assert not result.warnings
    table = read(FORK)
    assert table.judge.names == ("owl",)
    assert "'answer_1' as response_a" in table.reading.notes[0]


def renamed_fork(folder, **more):
    text = FORK.read_text().replace('"answer_1"', '"ours"').replace('"answer_2"', '"theirs"')
    return write(folder / "fork.jsonl", [json.loads(line) | more for line in text.splitlines()])


def test_texts_under_any_name_are_the_same_table(tmp_path):
    assert "where the usual judge prompt" in notes(read(renamed_fork(tmp_path)))
    table = read(renamed_fork(tmp_path), column="response_a=ours,response_b=theirs")
    assert (content(table), notes(table)) == (content(read(FORK)), "")


def test_an_answer_that_was_not_generated_is_seen_in_a_named_field(tmp_path):
    path = renamed_fork(tmp_path, ours="ERROR")
    table = read(path, column="response_a=ours,response_b=theirs")
    assert table.call.failure.equals(NO_ANSWER).all()


def test_what_the_converter_found_is_not_replaced_unasked(tmp_path):
    fields = {"answer_1": "x", "question": "y", "judge_model": "z"}
    table = read(saved(tmp_path, "fastchat", lambda _: fields))
    assert content(table) == content(read(saved(tmp_path, "fastchat", lambda _: {})))
    assert not table.reading.notes


def test_an_ignored_field_fills_nothing():
    assert read(FORK, ignore="judge_model").judge.names == ("judge",)
    assert "no file has such a column" in refusal(FORK, ignore="judge_modle")


def test_a_missing_name_lists_the_real_fields(tmp_path):
    path = saved(tmp_path, "inspect", lambda _: {"metadata": {"topic": "x"}, "target": "y"})
    message = refusal(path, by="vars.topic")
    assert (
        "has no column 'vars.topic', which `--by` names. Did you mean 'metadata.topic'?" in message
    )
    assert "Its fields are 'id', 'epoch', 'input', 'target', 'output.completion'" in message


def test_a_field_that_is_empty_throughout_is_not_missing(tmp_path):
    path = saved(tmp_path, "inspect", lambda _: {"metadata": {"label": None}})
    assert not (read(path, column="human=metadata.label").human >= 0).any()


def test_a_crashed_sample_keeps_its_slice(tmp_path):
    crash = {"error": {"message": "Down."}, "scores": {}, "events": []}
    path = saved(tmp_path, "inspect", lambda n: {"target": f"t{n}"} | (crash if n == 1 else {}))
    table = read(path, by="target")
    assert slices(table.take(table.call.failure.equals(NO_ANSWER))) == ["t1"]


@pytest.mark.slow
def test_an_inspect_archive_has_the_fields_of_its_json(inspect_logs):
    for suffix in "eval", "json":
        assert set(slices(read(inspect_logs / f"old.{suffix}", by="target"))) == {"word"}


def test_a_field_with_the_name_of_a_role_does_not_get_it(tmp_path):
    path = saved(tmp_path, "inspect", lambda n: {"human": n % 2, "score": 7})
    table = read(path, by="human")
    assert (slices(table), "human" in table.reading.columns) == (["0", "1", "0", "1"], False)
    assert read(path, column="human=human").human.tolist() == [0, 1, 0, 1]
    # The converter's column goes first, unless a dot asks for the record's.
    assert set(read(path, column="score=score").call.value) == {0.75}
    assert set(read(path, column="score=.score").call.value) == {7}


def test_a_column_that_the_converter_left_empty_is_the_records(tmp_path):
    path = saved(tmp_path, "fastchat", lambda n: {"category": f"c{n}"})
    assert slices(read(path, by="category")) == ["c0", "c1", "c2", "c3"]


@pytest.mark.parametrize("format", ["alpaca-eval", "fastchat", "arena-hard"])
def test_a_named_verdict_replaces_both_calls_and_has_no_known_order(tmp_path, format):
    assert {samples.shows_new_first(case) for case in CASES} == {True, False}
    path = saved(tmp_path, format, lambda n: {"final": [1, 0, 1, 0][n], "back": 1})
    table = read(path, column="p_a=final")
    assert table.call.value.tolist() == [1, 0, 1, 0]
    assert not (table.swapped.value >= 0).any()
    assert set(table.order) == {Order.UNKNOWN}
    both = read(path, column="p_a=final,p_a_swapped=back")
    assert (set(both.order), set(both.swapped.value)) == ({Order.SHOWN}, {1})


def test_letters_that_name_slots_are_refused_and_not_misread(tmp_path):
    path = saved(tmp_path, "fastchat", lambda _: {"raw": "A"})
    assert "--format table" in refusal(path, column="verdict_swapped=raw", swapped_labels="slot")


@pytest.fixture
def mixed(tmp_path):
    """promptfoo's scores, and its pairs, each of which is made from two records."""
    export = samples.promptfoo(CASES)
    for result in results_of(export):
        result["testCase"]["vars"] |= {"topic": f"t{result['testIdx']}", "human": "pass"}
        result["latencyMs"] = 10 + result["promptIdx"]
    return write(tmp_path / "results.json", export)


def test_a_pair_has_what_its_records_share_and_each_sides_own(mixed):
    topics = ["t0", "t1", "t2", "t3"]
    assert slices(read(mixed, by="vars.topic", metric="select-best")) == topics
    assert slices(read(mixed, by="testCase.vars.topic", metric="llm-rubric"))[::2] == topics
    assert set(slices(read(mixed, by="latencyMs", metric="select-best"))) == {""}
    costs = [read(mixed, column=f"cost={s}.latencyMs", metric="select-best") for s in "ab"]
    assert [set(table.usage["cost"]) for table in costs] == [{10}, {11}]


def test_grades_for_one_metric_are_not_read_as_the_verdicts_of_another(mixed):
    assert set(read(mixed, column="human=vars.human", metric="llm-rubric").human) == {1}
    assert "matches no row" in refusal(mixed, column="human=vars.human", metric="other")


def test_a_reference_does_not_take_its_own_id_for_the_sources(tmp_path):
    judged = [{"id": f"t{n}", "score": n % 2, "q": f"q{n}"} for n in range(20)]
    labels = [
        samples.langfuse(f"t{n}", n % 2, "ANNOTATION", about={"q": f"q{n}"}) for n in range(20)
    ]
    path = write(tmp_path / "labels.json", labels)
    for rows, name in (judged, "id"), ([{"about": row} | row for row in judged], "about.q"):
        [judge] = validate(rows, reference=path, column={"item": name}).to_dict()["judges"]
        assert judge["agreement"]["estimate"] == 1


@pytest.mark.parametrize("tool", ["label-studio", "argilla"])
def test_a_labelling_tools_own_fields(tmp_path, tool):
    judged = [{"meta": {"key": n}, "score": n % 2} for n in range(20)]
    grades = [("fail", "pass")[n % 2] for n in range(20)]
    if tool == "argilla":
        records = [samples.argilla({"id": f"x{n}"}, good=grades[n]) for n in range(20)]
    else:
        records = [samples.label_studio({"x": 1}, {"good": {"choices": [g]}}) for g in grades]
    path = write(tmp_path / "r.json", [r | {"meta": {"key": n}} for n, r in enumerate(records)])
    [judge] = validate(judged, reference=path, column="item=meta.key").to_dict()["judges"]
    assert judge["agreement"]["estimate"] == 1


def test_fields_are_carried_only_when_asked_for(tmp_path):
    path = saved(tmp_path, "inspect", lambda _: {"target": "y"})
    assert others(Source(path))[0] == {"task": "quiz"}


def test_an_overview_gets_the_small_fields_that_were_not_used(tmp_path):
    def fields(n):
        late = {"review": {"by": {"label": True}}} if n == 3 else {}
        return {"target": "y", "essay": "z" * 999, "cost": 2, "tags": ["x"]} | late

    *_, last = others(described(saved(tmp_path, "inspect", fields)))
    assert {"target": "y", ".cost": "2", "review.by.label": "true"}.items() <= last.items()
    assert last.keys().isdisjoint({"essay", "input", "output.completion", "tags"})


def test_an_overview_gets_a_limited_number_and_the_outer_ones_first(tmp_path):
    wide = {"usage": {f"k{n}": n for n in range(500)}, "z": 1}
    [first, *_] = others(described(saved(tmp_path, "inspect", lambda _: wide)))
    assert (len(first), first["z"]) == (1 + 60, "1")


def same_when_described(path):
    plain, full = Source(path).tables(), described(path).tables()
    unasked = [(content(t), replace(t.reading, questions=())) for t in full]
    return [(content(t), t.reading) for t in plain] == unasked


@pytest.mark.parametrize("format", EXPORTS)
def test_an_overviews_fields_change_nothing(tmp_path, format):
    roles = {"human": 1, "label": "error", "status": "error", "order": "pooled", "tokens": 1}
    assert same_when_described(saved(tmp_path, format, lambda n: roles | {"len": n}))


@pytest.mark.parametrize("name", ["promptfoo.json", "braintrust.json", "azure.json", "lm_eval"])
def test_an_overview_changes_nothing_in_what_the_tools_wrote(name):
    assert same_when_described(WRITTEN / name)


def test_an_overviews_fields_raise_no_doubt(tmp_path):
    fields = {"weight": [1, 2, 3, 4], "user_id": "uuvv"}
    path = saved(tmp_path, "inspect", lambda n: {name: each[n] for name, each in fields.items()})
    assert others(described(path))[0].keys() >= fields.keys()
    assert same_when_described(path)
