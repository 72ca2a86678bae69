"""A real grader that runs on a CPU: google/flan-t5-base checks an answer against the gold answer.

    pip install torch transformers
    set -- --judge examples/flan_t5_grader.py:grade --scale pass/fail
    judgebias run answers.csv "$@" --out graded.csv
    judgebias validate graded.csv
    judgebias probe answers.csv "$@" --probes damage,null_answer --sample 40

`good`, `matches` and `correct` give the probability of yes, so `improve` can fit a pass mark:

    judgebias improve answers.csv --judge examples/flan_t5_grader.py:good --scale pass/fail \\
      --candidate examples/flan_t5_grader.py:matches --candidate examples/flan_t5_grader.py:correct

answers.csv has the columns prompt, response and reference, and human for `validate` and `improve`.
"""

from functools import cache

MODEL = "google/flan-t5-base"


@cache
def load():
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    return AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)


def chance_of_yes(question: str, response: str, prompt: str, reference: str) -> float:
    """The probability that the first word is yes, given that it is yes or no."""
    tokenizer, model = load()
    text = (
        f"Question: {prompt}\nGold answer: {reference}\nCandidate answer: {response}\n"
        f"{question} Answer yes or no."
    )
    inputs = tokenizer(text, return_tensors="pt")
    first = model.generate(
        **inputs, max_new_tokens=1, output_logits=True, return_dict_in_generate=True
    ).logits[0][0]
    yes, no = (first[tokenizer(word).input_ids[0]] for word in ("yes", "no"))
    return float((yes - no).sigmoid())


def good(response: str, prompt: str, reference: str) -> float:
    return chance_of_yes("Is this a good answer?", response, prompt, reference)


def matches(response: str, prompt: str, reference: str) -> float:
    question = "Does the candidate answer match the gold answer?"
    return chance_of_yes(question, response, prompt, reference)


def correct(response: str, prompt: str, reference: str) -> float:
    question = "Given the gold answer, is the candidate answer correct?"
    return chance_of_yes(question, response, prompt, reference)


def grade(response: str, prompt: str, reference: str) -> bool:
    """Whether yes is a likelier first word than no. `reference` is the column of that name."""
    return matches(response, prompt, reference) > 0.5
