"""The same verdicts give the same numbers through every format that can hold them."""

import pandas as pd
import pytest

import judgebias
from tests.read.formats import samples
from tests.read.formats.samples import JUDGE, write

CASES = samples.cases(40)
COLUMN = {"old": "a", "new": "b", "tie": "tie", None: "error"}


def numbers(source, **reading):
    audit = judgebias.audit(source, **reading).to_dict()
    compare = judgebias.compare(source, system="new", baseline="old", **reading).to_dict()
    rank = judgebias.rank(source, **reading).to_dict()
    found = {"read": audit["calls"]["read"], "used": audit["calls"]["used"]}
    for each in audit["findings"] + compare["steps"]:
        values = [each["estimate"], *(each["ci"] or ()), each["n"], each.get("status")]
        found |= {(each["name"], index): value for index, value in enumerate(values)}
    return found | {each["system"]: each["rating"] for each in rank["systems"]}


def pair(case):
    names = {"item": case.item, "judge": JUDGE, "system_a": "old", "system_b": "new"}
    return names | {
        "response_a": case.old,
        "response_b": case.new,
        "verdict": COLUMN[case.old_first],
    }


def swapped(case):
    names = {"system_a": "new", "system_b": "old", "response_a": case.new, "response_b": case.old}
    return pair(case) | names | {"verdict": {"old": "b", "new": "a"}.get(case.new_first, "tie")}


def both_orders(case):
    return pair(case) | {"verdict_swapped": COLUMN[case.new_first]}


def averaged(case):
    share = {"old": 1, "new": 0, "tie": 0.5}.get
    texts = {role: value for role, value in pair(case).items() if role != "verdict"}
    return texts | {"p_a": share(case.old_first, "error"), "p_a_swapped": share(case.new_first)}


@pytest.fixture(scope="module")
def pointwise():
    return numbers(
        pd.DataFrame(
            {"item": case.item, "judge": JUDGE, "system": system, "response": text, "score": score}
            for case in CASES
            for system, text, score in case.scored()
        )
    )


@pytest.mark.parametrize(
    ("layout", "plain"),
    [
        (samples.fastchat_pair, both_orders),
        (lambda case: samples.arena_hard(case, 1), averaged),
        (lambda case: samples.arena_hard(case, 2), averaged),
    ],
)
def test_both_orders_from_a_whole_folder(tmp_path, layout, plain):
    write(tmp_path / "model_judgment" / "new.jsonl", list(map(layout, CASES)))
    answers = samples.answer_file({case.item: [case.old] for case in CASES})
    write(tmp_path / "model_answer" / "old.jsonl", answers)
    write(tmp_path / "question.jsonl", [{"question_id": 1, "category": "c", "turns": ["?"]}])
    (tmp_path / "LICENSE").write_text("Free, to all.")
    assert numbers(tmp_path) == pytest.approx(numbers(list(map(plain, CASES))))


def test_both_orders_from_llm_comparator(tmp_path):
    path = write(tmp_path / "results.json", samples.llm_comparator(CASES))
    assert numbers(path) == pytest.approx(numbers(list(map(averaged, CASES))))


@pytest.mark.parametrize("layout", [samples.azure, samples.phoenix])
@pytest.mark.parametrize("suffix", ["json", "csv"])
def test_scores_from_exports(tmp_path, layout, suffix, pointwise):
    for side, system in enumerate(["old", "new"]):
        export, path = layout(CASES, side), tmp_path / f"{system}.{suffix}"
        if suffix == "csv":
            pd.DataFrame(export if isinstance(export, list) else export["rows"]).to_csv(path)
        else:
            write(path, export)
    assert numbers(tmp_path) == pytest.approx(pointwise)


def test_one_random_order(tmp_path):
    write(tmp_path / "annotations.json", list(map(samples.alpaca_eval, CASES)))
    write(
        tmp_path / "model_outputs.json", [{"instruction": "?", "output": "!", "generator": "new"}]
    )
    shown = [swapped(case) if samples.shows_new_first(case) else pair(case) for case in CASES]
    assert numbers(tmp_path) == pytest.approx(numbers(shown))


def test_one_unknown_order(tmp_path):
    drawn = samples.cases(40, winners=["old", "new"])
    path = write(tmp_path / "results.json", samples.promptfoo(drawn))
    expected = numbers(list(map(pair, drawn)), order="unknown")
    assert numbers(path, metric="select-best") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("run.json", samples.deepeval),
        ("samples_quiz.jsonl", samples.lm_eval),
        ("export.json", samples.braintrust),
        ("single.jsonl", lambda drawn, side: [samples.fastchat_single(c)[side] for c in drawn]),
    ],
)
def test_scores_in_a_file_for_each_system(tmp_path, name, layout, pointwise):
    for side, system in enumerate(["old", "new"]):
        write(tmp_path / system / name, layout(CASES, side))
    assert numbers(tmp_path) == pytest.approx(pointwise)


def test_scores_from_promptfoo(tmp_path, pointwise):
    path = write(tmp_path / "results.json", samples.promptfoo(CASES))
    assert numbers(path, metric="llm-rubric") == pytest.approx(pointwise)


def test_scores_from_inspect(inspect_logs, tmp_path):
    for system in "old", "new":
        text = (inspect_logs / f"{system}.json").read_text().replace("mockllm/", "")
        (tmp_path / f"{system}.json").write_text(text)
    plain = [
        {"item": case.item, "system": system, "response": text}
        | {"score": None if case.item < 2 else {"old": 0.5, "new": 1}[system]}
        for case in samples.cases(8)
        for system, text, _ in case.scored()
    ]
    assert numbers(tmp_path) == pytest.approx(numbers(plain))


def test_the_frame_of_swap_and_judge():
    def judge(first, second):
        return "first" if len(first) + 20 > len(second) else "second"

    frame = judgebias.swap_and_judge([(case.item, case.old, case.new) for case in CASES], judge)
    findings = {f["name"]: f for f in judgebias.audit(frame).to_dict()["findings"]}
    assert findings["flip_rate"]["estimate"] == pytest.approx(frame["inconsistent"].mean())
    assert findings["position"]["estimate"] == pytest.approx(0.5 + frame["inconsistent"].mean() / 2)
