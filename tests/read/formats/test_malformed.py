"""Whatever is wrong with a harness's file, the user gets a table or an input error."""

import copy
import gzip
import json
import math
import random

import pytest

from judgebias import InputError
from judgebias.read.formats import FORMATS
from judgebias.read.source import Source
from tests.read.formats import samples
from tests.read.formats.samples import converted_from, read, write

CASES = samples.cases(4)
SAMPLES = {
    "pair.jsonl": [samples.fastchat_pair(case) for case in CASES],
    "single.jsonl": samples.fastchat_single(CASES[0]),
    "arena1.jsonl": [samples.arena_hard(case, 1) for case in CASES],
    "arena2.jsonl": [samples.arena_hard(case, 2) for case in CASES],
    "alpaca.json": [samples.alpaca_eval(case) for case in CASES],
    "promptfoo.json": samples.promptfoo(CASES[:2]),
    "deepeval.json": samples.deepeval(CASES, 0),
    "lm_eval.jsonl": samples.lm_eval(CASES, 0),
    "braintrust.json": samples.braintrust(CASES[:2], 0),
    "battle.json": samples.braintrust(CASES[:2], 0, "Battle"),
    "comparator.json": samples.llm_comparator(CASES[:2]),
    "azure.json": samples.azure(CASES[:2], 0),
    "phoenix.jsonl": samples.phoenix(CASES[:2], 0),
    "langfuse.json": [samples.langfuse("t", 1)],
}
JUNK = [None, "", "x", "\ud800\x1b[2J", -1, 0, 2.5, 10**400, 1e300, math.nan, math.inf, True]
JUNK += [[], [None], [[1]], ["x"], [{}], {}, {"x": []}, {"text": 1}]


def places(value):
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


def mutated(sample, rng):
    sample = copy.deepcopy(sample)
    for holder, key in rng.sample(list(places(sample)), 2):
        if isinstance(holder, dict) and rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(rng.choice(JUNK))
    return sample


def count_refusals(path, sample, times, attempt):
    rng, refused = random.Random(path.name), 0
    for _ in range(times):
        try:
            attempt(write(path, mutated(sample, rng)))
        except InputError as error:
            assert "\x1b" not in str(error)
            refused += 1
    return refused


@pytest.mark.parametrize("name", [*SAMPLES, "inspect.json"])
@pytest.mark.slow
def test_mutated_files(tmp_path, name, request):
    sample = SAMPLES.get(name)
    if sample is None:
        sample = json.loads((request.getfixturevalue("inspect_logs") / "old.json").read_text())
        [one] = sample["samples"] = sample["samples"][2:3]
        keys = ("event", "type", "name", "model")
        one["events"] = [{k: e[k] for k in keys if k in e} for e in one["events"]]
    path = write(tmp_path / name, sample)
    format = converted_from(path, None).format
    assert 0 < count_refusals(path, sample, 80, lambda p: list(converted_from(p, format).rows)) < 80
    count_refusals(path, sample, 3, lambda p: Source(p).tables())


def test_mutated_answer_files(tmp_path):
    row = SAMPLES["pair.jsonl"][0] | {"g1_user_prompt": ""}
    judgments = write(tmp_path / "pair.jsonl", [row])
    answers = samples.answer_file({0: ["One.", {"content": "Two."}], 1: ["Three."]})
    path = tmp_path / "model_answer" / "old.jsonl"
    assert count_refusals(path, answers, 60, lambda _: read(judgments)) > 0


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("content", [b"verdict\na\n", b"[1]", b'{"verdict": "a"}', b"PK\x03\x04"])
def test_a_format_forced_on_another_file(tmp_path, format, content):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match="file"):
        Source(tmp_path / "file", format=format).tables()


@pytest.mark.parametrize(
    "row",
    [
        {"question_id": 1, "model_1": "x", "model_2": "y", "winner": "x"},
        {"question_id": 1, "category": "c", "turns": ["?"], "verdict": "a"},
        {"instruction": "?", "output": "!", "generator": "x", "score": 1},
        {"instruction": "?", "output_1": "!", "output_2": ".", "preference": "a"},
        {"input": "?", "output": "!", "expected": ".", "score": 1},
        {"results": [{"verdict": "a"}]},
    ],
)
def test_a_plain_table_with_a_harnesss_column_names_stays_plain(tmp_path, row):
    assert converted_from(write(tmp_path / "table.json", [row]), None) is None


@pytest.mark.parametrize("encode", [gzip.compress, lambda data: data.decode().encode("utf-16")])
def test_packed_and_reencoded_files(tmp_path, encode):
    path = write(tmp_path / "pair.jsonl", SAMPLES["pair.jsonl"])
    (tmp_path / "other").write_bytes(encode(path.read_bytes()))
    assert read(tmp_path / "other")[0] == read(path)[0]
