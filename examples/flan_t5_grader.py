"""A real grader that runs on a CPU: google/flan-t5-base checks an answer against the gold answer.

    pip install torch transformers
    set -- --judge examples/flan_t5_grader.py:grade --scale pass/fail
    judgebias run answers.csv "$@" --out graded.csv
    judgebias validate graded.csv
    judgebias probe answers.csv "$@" --probes damage,null_answer --sample 40

answers.csv has the columns prompt, response and reference, and human for `validate`.
"""

from functools import cache

MODEL = "google/flan-t5-base"


@cache
def load():
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    return AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)


def grade(response: str, prompt: str, reference: str) -> bool:
    """Whether yes is a likelier first word than no. `reference` is the column of that name."""
    tokenizer, model = load()
    question = (
        f"Question: {prompt}\nGold answer: {reference}\nCandidate answer: {response}\n"
        "Does the candidate answer match the gold answer? Answer yes or no."
    )
    inputs = tokenizer(question, return_tensors="pt")
    first = model.generate(
        **inputs, max_new_tokens=1, output_logits=True, return_dict_in_generate=True
    ).logits[0][0]
    yes, no = (first[tokenizer(word).input_ids[0]] for word in ("yes", "no"))
    return bool(yes > no)
