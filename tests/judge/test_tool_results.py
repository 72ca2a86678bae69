"""A judge sees each tool result with its call."""

import json
import re

import pytest

import judgebias

STOCK = {"red": "7", "blue": "0", "green": "3"}


def call(shape, sku):
    arguments = {"sku": sku}
    function = {"name": "stock", "arguments": json.dumps(arguments)}
    return {
        "openai": {"id": sku, "type": "function", "function": function},
        "anthropic": {"type": "tool_use", "id": sku, "name": "stock", "input": arguments},
        "responses": {"type": "function_call", "id": f"item-{sku}", "call_id": sku, **function},
    }[shape]


def calls(shape, *skus):
    made = [call(shape, sku) for sku in skus]
    key = "tool_calls" if shape == "openai" else "content"
    return made if shape == "responses" else [{"role": "assistant", key: made}]


def results(shape, *skus):
    if shape == "openai":
        return [{"role": "tool", "tool_call_id": sku, "content": STOCK[sku]} for sku in skus]
    if shape == "responses":
        return [{"type": "function_call_output", "call_id": s, "output": STOCK[s]} for s in skus]
    parts = [{"type": "tool_result", "tool_use_id": sku, "content": STOCK[sku]} for sku in skus]
    return [{"role": "user", "content": parts}]


def shown(steps):
    """The results that a judge is shown, which a run's own table shows it again."""
    seen = []
    asked, answer = {"role": "user", "content": "Which?"}, {"role": "assistant", "content": "Red."}
    source = [{"item": 1, "messages": [asked, *steps, answer]}]
    for _ in range(2):
        source = judgebias.run(source, lambda text: seen.append(text) or 1, scale="0-1").rows
    assert seen[0] == seen[1]
    return re.findall(r"<tool_result>\n(.*?)\n</tool_result>", seen[0], re.S)


each_shape = pytest.mark.parametrize("shape", ["openai", "anthropic", "responses"])


@each_shape
@pytest.mark.parametrize("order", [("red", "blue"), ("blue", "red")])
def test_results_are_in_the_order_of_their_calls(shape, order):
    steps = calls(shape, "red", "blue") + results(shape, *order)
    assert shown(steps * 2) == ["7", "0"] * 2


@each_shape
def test_a_result_that_overtakes_a_call_names_its_own(shape):
    first = calls(shape, "red", "blue") + results(shape, "blue")
    named = 'Result of stock({"sku": "blue"}):\n0'
    assert shown(first) == [named]
    later = calls(shape, "green") + results(shape, "green", "red")
    assert shown(first + later) == [named, "7", "3"]


@each_shape
def test_results_in_order_are_shown_as_they_are(shape):
    steps = calls(shape, "red", "blue") + results(shape, "red")
    steps += calls(shape, "green") + results(shape, "blue", "green")
    assert shown([{"type": "web_search_call", "id": "search"}, *steps]) == ["7", "0", "3"]


def test_results_without_ids_keep_their_order():
    unnamed = [{"role": "tool", "content": text} for text in "07"]
    steps = calls("openai", "red", "blue") + unnamed
    assert shown(steps + calls("openai", "green") + results("openai", "green")) == ["0", "7", "3"]
