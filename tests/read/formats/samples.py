"""Invented judgments, laid out as each harness writes them."""

import json
import random
from dataclasses import dataclass, replace

from judgebias.model.reading import ReadSettings
from judgebias.model.text import Option, parts_of
from judgebias.read.formats import File, convert

JUDGE = "referee"


@dataclass(frozen=True)
class Case:
    item: int = 1
    old: str = "Old answer."
    new: str = "A new answer."
    old_first: str | None = "new"
    """Who won the call that showed old first: old, new, tie, or None for a failed call."""
    new_first: str | None = "new"
    old_score: float | None = 0.25
    new_score: float | None = 0.75

    @property
    def prompt(self):
        return f"Question {self.item}?"

    def scored(self):
        return [("old", self.old, self.old_score), ("new", self.new, self.new_score)]


def cases(count, winners=("old", "new", "new", "tie")):
    rng = random.Random(0)
    drawn = []
    for item in range(count):
        old, new = (f"{name}{' word' * rng.randrange(1, 40)}" for name in ("Old", "New"))
        first = rng.choice(winners)
        second = first if rng.random() < 0.8 else rng.choice(winners)
        scores = [None if rng.random() < 0.05 else rng.randrange(5) / 4 for _ in range(2)]
        drawn.append(Case(item, old, new, None if item == 3 else first, second, *scores))
    return drawn


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = content if path.suffix == ".jsonl" else [content]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path


def converted_from(path, format=None, among=()):
    return convert(replace(File.at(path, among=among), options=ReadSettings(format=format)))


def read(path, **keywords):
    """The rows, and the conversion with its warnings complete."""
    converted = converted_from(path, **keywords)
    return list(converted.rows), converted


def options(*texts):
    return [part for text in texts for part in parts_of(text) if isinstance(part, Option)]


def pick(rows, *keys):
    return [tuple(row.get(key) for key in keys) for row in rows]


def _marked(form, **answers):
    return "\n\n".join(
        f"{form.format('Start', slot)}\n{text}\n{form.format('End', slot)}"
        for slot, text in answers.items()
    )


def fastchat_pair(case):
    row = {"question_id": case.item, "model_1": "old", "model_2": "new", "turn": 1}
    winners = {"old": "model_1", "new": "model_2", "tie": "tie", None: "error"}
    games = [("g1", case.old_first, case.old, case.new), ("g2", case.new_first, case.new, case.old)]
    for game, winner, a, b in games:
        answers = _marked("[The {} of Assistant {}'s Answer]", A=a, B=b)
        row[f"{game}_user_prompt"] = f"[User Question]\n{case.prompt}\n\n{answers}"
        row[f"{game}_winner"] = winners[winner]
        row[f"{game}_judgment"] = "Because." if winner else "$ERROR$"
    return row | {"judge": [JUDGE, "pair-v2"]}


def fastchat_second_turn():
    def talk(title, speaker, first, second):
        turns = f"### User:\nAsk.\n\n### {speaker}:\n{first}\n\n### User:\nAgain."
        whole = f"{turns}\n\n### {speaker}:\n{second}"
        return f"<|The Start of {title}|>\n\n{whole}\n\n<|The End of {title}|>"

    shown = [talk("Reference Answer", "Reference answer", "Gold 1.", "Gold 2.")]
    for slot in "AB":
        name = f"Assistant {slot}"
        title = f"{name}'s Conversation with User"
        shown.append(talk(title, name, f"{slot} first.", f"{slot} second."))
    return fastchat_pair(Case()) | {"turn": 2, "g1_user_prompt": "\n\n\n".join(shown)}


def fastchat_single(case):
    return [
        {
            "question_id": case.item,
            "model": system,
            "judge": [JUDGE, "single-v1"],
            "user_prompt": f"[Instruction]\nRate.\n\n[Question]\n{case.prompt}\n\n"
            f"[The Start of Assistant's Answer]\n{text}\n[The End of Assistant's Answer]",
            "judgment": "Because.",
            "score": -1 if score is None else score,
            "turn": 1,
        }
        for system, text, score in case.scored()
    ]


def answer_file(answers):
    return [
        {"question_id": item, "model_id": "any", "choices": [{"index": 0, "turns": turns}]}
        for item, turns in answers.items()
    ]


def arena_hard(case, version):
    games = []
    for first, winner in ("old", case.old_first), ("new", case.new_first):
        a, b = (case.old, case.new) if first == "old" else (case.new, case.old)
        answers = _marked("<|The {} of Assistant {}'s Answer|>", A=a, B=b)
        shown = f"<|User Prompt|>\n{case.prompt}\n\n{answers}"
        score = {first: "A>B", "tie": "A=B", None: None}.get(winner, "B>A")
        if version == 1:
            games.append({"user_prompt": shown, "judgment": "Because.", "score": score})
        else:
            prompt = [{"role": "system", "content": "Judge."}, {"role": "user", "content": shown}]
            games.append(
                score and {"prompt": prompt, "judgment": {"answer": "So."}, "score": score}
            )
    row = {"model": "new", "judge": JUDGE, "games": games}
    if version == 1:
        return row | {"question_id": case.item}
    return row | {"uid": str(case.item), "category": "coding", "baseline": "old"}


def shows_new_first(case, seed=0):
    return random.Random(f"is_switched_outputs{case.prompt}{seed}").choices([False, True])[0]


def alpaca_eval(case, seed=0):
    switched = shows_new_first(case, seed)
    winner = case.new_first if switched else case.old_first
    best, other = "mM" if (winner == "new") == switched else "Mm"
    top = [{"token": best, "logprob": -0.1}, {"token": other, "logprob": -2.4}]
    return {
        "instruction": case.prompt,
        "output_1": case.old,
        "generator_1": "old",
        "output_2": case.new,
        "generator_2": "new",
        "annotator": JUDGE,
        "preference": {"old": 1.0, "new": 2.0, "tie": 1.5, None: None}[winner],
        # The sampled token need not be the likeliest.
        "raw_completion": {"logprobs": {"content": [{"token": other, "top_logprobs": top}]}},
    }


RUBRIC = {"type": "llm-rubric", "value": "Is right"}
BEST = {"type": "select-best", "value": "Clearest"}
OUTAGE = {"pass": False, "score": 0, "reason": "API error: 503"}


def promptfoo_result(case, column, assertions, components, label=None):
    return {
        "testIdx": case.item,
        "promptIdx": column,
        "provider": {"id": "echo", "label": ""},
        "prompt": {"raw": "Rendered", "label": label or ["old", "new", "third"][column]},
        "response": {"output": [case.old, case.new, "Third."][column]},
        "gradingResult": {"pass": False, "componentResults": components},
        "testCase": {
            "vars": {"question": case.prompt},
            "assert": assertions,
            "options": {"provider": JUDGE},
        },
    }


def promptfoo_file(results):
    return {"evalId": "eval-1", "results": {"version": 3, "results": results}}


def promptfoo(drawn):
    results = []
    for case in drawn:
        for column, (system, _, score) in enumerate(case.scored()):
            rubric = (
                OUTAGE if score is None else {"assertion": RUBRIC, "pass": True, "score": score}
            )
            best = {"assertion": BEST, "pass": case.old_first == system, "reason": ""}
            results.append(promptfoo_result(case, column, [RUBRIC, BEST], [rubric, best]))
    return promptfoo_file(results)


def _runs(drawn, side):
    return [(case, *case.scored()[side][1:]) for case in drawn]


def deepeval(drawn, side, model=None):
    metric = {"name": "Right", "evaluationModel": JUDGE, "verboseLogs": "Score: 0.7"}
    return {
        "testCases": [
            {
                "name": f"test_case_{case.item}",
                "input": case.prompt,
                "actualOutput": text,
                "metricsData": [
                    metric | ({"error": "down"} if score is None else {"score": score})
                ],
            }
            for case, text, score in _runs(drawn, side)
        ],
        "hyperparameters": {"model": model or ["old", "new"][side]},
    }


def inspect_log(drawn):
    """Of the new system. Where it has no score, the sample ends in an error."""
    events = [
        {"event": "span_begin", "type": "scorer", "name": "right"},
        {"event": "model", "model": JUDGE},
    ]
    logged = [
        {"id": case.item, "epoch": 1, "input": case.prompt, "output": {"completion": text}}
        | {"events": list(events), "scores": {} if score is None else {"right": {"value": score}}}
        | {"error": {"message": "Failed."} if score is None else None}
        for case, text, score in _runs(drawn, 1)
    ]
    spec = {"task": "quiz", "model": "new"}
    return {"version": 2, "status": "success", "eval": spec, "samples": logged}


def lm_eval(drawn, side):
    return [
        {
            "doc_id": case.item,
            "doc": {"level": "easy"},
            "arguments": {"gen_args_0": {"arg_0": case.prompt}},
            "resps": [[text]],
            "filtered_resps": [text],
            "filter": "none",
            "metrics": [JUDGE],
            JUDGE: score,
        }
        for case, text, score in _runs(drawn, side)
    ]


def llm_comparator(drawn):
    signs = {"old": 1.5, "new": -1.5, "tie": 0, None: None}
    examples = [
        {"input_text": case.prompt, "output_text_a": case.old, "output_text_b": case.new}
        | {
            "score": 0,
            "individual_rater_scores": [
                {"is_flipped": flipped, "score": signs[winner]}
                for flipped, winner in [(False, case.old_first), (True, case.new_first)]
            ],
        }
        for case in drawn
    ]
    return {"metadata": {}, "models": [{"name": "old"}, {"name": "new"}], "examples": examples}


def azure(drawn, side, metric="relevance"):
    about = f"outputs.{metric}.{metric}"
    rows = [
        {"inputs.query": case.prompt, "inputs.response": text, "line_number": case.item}
        | {about: score, f"outputs.{metric}.gpt_{metric}": score, f"{about}_total_tokens": 90}
        | {f"{about}_model": None if score is None else JUDGE, f"{about}_reason": "So."}
        for case, text, score in _runs(drawn, side)
    ]
    return {"rows": rows, "metrics": {}, "studio_url": None}


def phoenix(drawn, side, direction="maximize"):
    about = {"name": "right", "metadata": {"model": JUDGE}, "kind": "llm", "direction": direction}
    return [
        {"input": case.prompt, "output": text, "model": ["old", "new"][side]}
        | {"right_execution_details": {"status": "FAILED" if score is None else "COMPLETED"}}
        | {"right_score": None if score is None else about | {"score": score, "label": "it's"}}
        for case, text, score in _runs(drawn, side)
    ]


def langfuse(trace, value, source="EVAL", **other):
    score = {"id": f"{trace}{source}", "traceId": trace, "name": "right", "dataType": "NUMERIC"}
    return score | {"source": source, "value": value, "stringValue": None} | other


def label_studio(uploaded, *votes):
    """A task with each person's answers, by the control's name."""
    annotations = [
        {"completed_by": person, "was_cancelled": not answers}
        | {"result": [{"from_name": name, "value": value} for name, value in answers.items()]}
        for person, answers in enumerate(votes, 1)
    ]
    return {"id": 900, "data": uploaded, "annotations": annotations}


def argilla(uploaded, **answers):
    responses = {name: [{"value": value, "user_id": "7f"}] for name, value in answers.items()}
    fields = {key: value for key, value in uploaded.items() if key != "id"}
    return {"id": uploaded["id"], "fields": fields, "responses": responses, "suggestions": {}}


def braintrust(drawn, side, scorer="Right"):
    spans = []
    for case, text, score in _runs(drawn, side):
        root = f"root{case.item}"
        result = {"error": "down"} if score is None else {"scores": {scorer: score}}
        spans += [
            {"span_id": f"llm{case.item}", "span_parents": [f"score{case.item}"]}
            | {"span_attributes": {"type": "llm"}, "metadata": {"model": JUDGE}},
            {"span_id": f"score{case.item}", "span_parents": [root], **result}
            | {"span_attributes": {"type": "score", "name": scorer}},
            {"span_id": root, "input": case.prompt, "output": text, "expected": case.old}
            | {"is_root": True, "metadata": {"model": ["old", "new"][side]}},
        ]
        for span in spans[-3:]:
            span["root_span_id"] = root
    return spans
