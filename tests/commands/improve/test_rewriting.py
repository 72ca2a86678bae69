"""The search for a rewritten prompt, with a stand-in model that a rule can mend."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from judgebias import InputError, RunError
from judgebias.commands.improve import rewriting
from judgebias.commands.improve.lessons import Course, Lesson
from judgebias.model.questions import Offered, Question
from judgebias.workflow.judging import open_judge

RULE = "Odd numbers fail."
TEMPLATE = "Is {response} right, given {hint}? End with [[PASS]] or [[FAIL]]."
ROWS = [
    Question(f"Number {n}.", None, "Pick one.", columns=(("hint", "HINT"), ("human", "SECRET")))
    for n in range(40)
]


def model(prompt):
    is_odd = int(re.search(r"Number (\d+)", prompt)[1]) % 2
    if "[[PASS]]" not in prompt:
        return "That is hard to say."
    return "So I see it. [[FAIL]]" if RULE in prompt and is_odd else "So I see it. [[PASS]]"


@pytest.fixture
def searching(server):
    server.script = model

    @contextmanager
    def opened(rewriter, **options):
        offered = Offered(shared=frozenset({"hint", "human"}))
        options |= {"scale": "pass/fail", "offered": offered, "base_url": server.url}
        with open_judge("openai:m", rewriter=rewriter, progress=False, **options) as start:

            def taken(judge, rows):
                asked.extend(rows)
                replies = start.beside(judge).ask([ROWS[row] for row in rows])
                words = {0: "fail", 1: "pass", None: ""}
                return [
                    Lesson(
                        ROWS[n], words[1 - n % 2], words[it.value], it.text, it.value == 1 - n % 2
                    )
                    for n, it in zip(rows, replies, strict=True)
                ]

            yield start, Course([n // 4 for n in range(len(ROWS))], 1, taken)

    asked = opened.asked = []
    return opened


def found(searching, rewriter, seed=0, **options):
    with searching(rewriter, **options) as (start, course):
        new = rewriting.rewritten(start, course, seed)
    return new and (new.setup.guidance.rules, new.setup.wording.template)


@pytest.mark.parametrize(
    ("template", "reply", "expected"),
    [
        (None, f"Here:\n<new_prompt>\n{RULE}\n</new_prompt>", (RULE, None)),
        (None, f"```text\n{RULE} See {{human}}.\n```", (f"{RULE} See [human].", None)),
        (TEMPLATE, f"{RULE} {TEMPLATE}", ("", f"{RULE} {TEMPLATE}")),
        (TEMPLATE, f"{RULE} Read {{response}}.", (f"{RULE} Read [response].", TEMPLATE)),
        (TEMPLATE, f"{RULE} {{{{ human }}}} {TEMPLATE}", ("", f"{RULE} [human] {TEMPLATE}")),
        (TEMPLATE, f"{RULE} {{{{ human | upper }}}} {TEMPLATE}", None),
        (TEMPLATE, f"{RULE} {'Be long. ' * 500} {TEMPLATE}", None),
        (TEMPLATE, "Be careful.", None),
    ],
    ids=range(8),
)
def test_a_proposal_becomes_rules_or_a_template(searching, server, template, reply, expected):
    assert found(searching, lambda text: reply, template=template) == expected
    assert "SECRET" not in str(server.requests)


def test_a_proposal_that_loses_the_verdict_is_not_saved_by_further_turns(searching, server):
    server.further = lambda prompt, asked: model(f"{prompt} [[PASS]]")
    assert found(searching, lambda text: f"{RULE} {{response}} {{hint}}", template=TEMPLATE) is None


def test_the_rewriter_sees_one_half_as_material_and_no_parameter(searching, server, capfd):
    def script(prompt):
        return "Be careful." if "<people_said>" in prompt else f"{'Well. ' * 900}{model(prompt)}"

    server.script = script
    found(searching, "openai:writer", template=TEMPLATE, param={"max_tokens": 900})
    requests = [one for one in server.requests if one["model"] == "writer"]
    assert requests and all(one.keys() == {"model", "messages"} for one in requests)
    text = "".join(one["messages"][0]["content"] for one in requests)
    assert all(part in text for part in [TEMPLATE, "HINT", "characters left out", "[[PASS]]\n</j"])
    assert "SECRET" not in text and "<people_said>\nfail" in text
    clusters = {int(n) // 4 for n in re.findall(r"Number (\d+)", text)}
    assert len(clusters) == 5
    assert capfd.readouterr() == ("", "") and not [*Path().iterdir()]


def test_the_search_keeps_its_budget_and_pays_once(searching, server):
    def script(prompt):
        """Each proposal mends what it was shown, so each is tried on all that select."""
        if "<people_said>" in prompt:
            return "Fail " + " ".join(
                f"#{n}#" for n in re.findall(r"Number (\d*[13579])\.", prompt)
            )
        number = re.search(r"Number (\d+)", prompt)[1]
        return "[[FAIL]]" if f"#{number}#" in prompt else "[[PASS]]"

    server.script = script
    with searching("openai:writer", cache="c.db") as (start, course):
        assert rewriting.rewritten(start, course, 3) is None  # learning by heart wins nothing
    questions, rewrites = rewriting.most_calls(course)
    assert 0.9 * questions < len(searching.asked) <= questions
    assert sum(one["model"] == "writer" for one in server.requests) == rewrites
    paid = len(server.requests)
    found(searching, "openai:writer", 3, cache="c.db")
    assert len(server.requests) == paid


def test_a_failed_rewrite_loses_only_its_round(searching):
    replies = iter([None, RULE])
    with searching(lambda text: next(replies)) as (start, course):
        assert rewriting.rewritten(start, course, 0).setup.guidance.rules == RULE
        assert "The rewriter" in start.rewriter_notices()[0] and not start.notices()


@pytest.mark.parametrize("cap", [40, 41])
def test_the_cap_stops_the_search(searching, cap):
    with pytest.raises(RunError, match="calls"):
        found(searching, lambda text: RULE, max_calls=cap)


def test_an_interruption_stops_the_search(searching):
    def interrupted(text):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        found(searching, interrupted)


def test_without_gepa_the_message_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gepa", None)
    with pytest.raises(InputError, match="pip install gepa"):
        rewriting.check_installed()
