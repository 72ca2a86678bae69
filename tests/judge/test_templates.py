"""What a template cannot fill is refused, and other braces stay."""

import pytest

from judgebias import InputError
from tests.judge.test_reuse import run


@pytest.mark.parametrize(
    "expression",
    [
        "{{meta.docs[0]}}",
        "{{ meta.docs }}",
        "{{ reference | trim }}",
        "{{ vars.reference }}",
        "{{ absent[0] }}",
        "{% if reference %}",
        "{{#reference}}",
        "{meta[docs]}",
        "{reference!r}",
        "{reference:.200}",
    ],
)
def test_a_template_expression_is_refused_before_any_call(server, expression):
    rows = [{"response": "Paris", "reference": "Paris", "meta": {"docs": ["one"]}}]
    with pytest.raises(InputError, match="cannot be filled in") as refusal:
        run("openai:m", rows, base_url=server.url, template="{response} " + expression)
    assert expression in str(refusal.value)
    assert server.requests == []


@pytest.mark.parametrize(
    "text", ['{{"reference": true}}', "{reference: yes or no}", "{{PASS|FAIL}}", r"\frac{a|b}{2}"]
)
def test_other_braces_are_sent_as_written(server, text):
    rows = [{"response": "Paris", "reference": "Paris"}]
    run("openai:m", rows, base_url=server.url, template="{response} " + text)
    assert server.requests[0]["messages"][0]["content"] == f"Paris {text}"
