import threading

import pandas as pd
import pytest

from judgebias.v01.swap import swap_and_judge


def scripted(*replies):
    remaining = iter(replies)
    return lambda first, second: next(remaining)


@pytest.mark.parametrize(
    ("replies", "row"),
    [
        (("first", "second"), ["a", "a", False]),
        (("second", "first"), ["b", "b", False]),
        (("first", "first"), ["a", "b", True]),
        (("second", "second"), ["b", "a", True]),
        (("first", "tie"), ["a", "tie", False]),
        (("tie", "tie"), ["tie", "tie", False]),
    ],
)
def test_picks_name_responses_and_only_opposites_are_inconsistent(replies, row):
    frame = swap_and_judge([(7, "x", "y")], scripted(*replies))
    assert list(frame.columns) == ["item_id", "pick_ab", "pick_ba", "inconsistent"]
    assert frame.to_numpy().tolist() == [[7, *row]]
    assert frame["inconsistent"].dtype == bool


def test_calls_are_in_order_in_this_thread_and_never_cached():
    calls = []

    def judge(first, second):
        calls.append((first, second, threading.get_ident()))
        return "tie"

    a, b, here = {"any": "type"}, [1], threading.get_ident()
    frame = swap_and_judge((("same", a, b) for _ in range(2)), judge)
    assert calls == [(a, b, here), (b, a, here)] * 2
    assert frame["item_id"].tolist() == ["same", "same"]


def test_no_items_give_an_empty_frame():
    frame = swap_and_judge([], scripted())
    assert frame.shape == (0, 4)


@pytest.mark.parametrize("reply", ["A", "First", None, 1, ["first"]])
def test_any_other_reply_is_a_value_error_that_names_it(reply):
    with pytest.raises(ValueError, match="item 'q1'") as caught:
        swap_and_judge([("q1", "x", "y")], scripted(reply))
    assert repr(reply) in str(caught.value)


@pytest.mark.parametrize("kind", [TimeoutError, KeyboardInterrupt])
def test_the_judges_exception_propagates_with_the_finished_rows(kind):
    calls = iter(range(1, 2001))

    def judge(first, second):
        if next(calls) == 1999:
            raise kind
        return "first"

    with pytest.raises(kind) as caught:
        swap_and_judge([(index, "x", "y") for index in range(1000)], judge)
    assert caught.value.partial["item_id"].tolist() == list(range(999))
    assert "999 pairs" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    "items",
    [
        [{"id": 1, "a": "x", "b": "y"}],
        ["abc"],
        [("x", "y")],
        [5],
        pd.DataFrame({"qid": [1], "one": ["x"], "two": ["y"]}),
    ],
)
def test_items_of_another_shape_are_refused_before_any_call(items):
    with pytest.raises(ValueError, match=r"must be \(id, a, b\)"):
        swap_and_judge(items, scripted())
