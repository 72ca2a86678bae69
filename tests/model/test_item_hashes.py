"""Which rows a saved judge knows again."""

import pytest

from judgebias.model.item_hashes import is_among, item_hashes

ANSWER = "It is Paris, on the river Seine."
TUNED = {"item": "7", "prompt": "Où is the Louvre?", "response": ANSWER}


@pytest.mark.parametrize(
    ("row", "is_known"),
    [
        (TUNED | {"response": "Lyon."}, True),
        (TUNED | {"item": "q-99"}, True),
        (TUNED | {"prompt": f"Answer briefly. {TUNED['prompt']}"}, True),
        ({"prompt": "Ou\u0300  is the Louvre?\r\n"}, True),
        ({"item": "7"}, True),
        ({"item": "8"}, False),
        ({"item": "7", "prompt": "What is 2 + 2?", "response": "4"}, False),
        ({}, False),
    ],
)
def test_an_item_is_known_again_but_not_another_under_its_id(row, is_known):
    assert is_among(row, item_hashes(TUNED)) == is_known


def test_a_constant_prompt_marks_no_other_item():
    one, held_out = ({"item": n, "prompt": "Summarise.", "response": "No."} for n in "12")
    remembered = item_hashes(one) - item_hashes(held_out)
    assert is_among(one | {"response": "A new summary."}, remembered)
    assert not is_among(held_out, remembered)


def test_a_pair_in_the_other_order_and_an_item_that_had_no_prompt():
    pair = item_hashes({"response_a": "one", "response_b": "two"})
    assert is_among({"response_a": "two", "response_b": "one"}, pair)
    assert is_among(TUNED, item_hashes({"item": "7", "response": "Lyon."}))
