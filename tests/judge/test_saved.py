"""A saved judge is the judge that was tested: in a run, on another table, and deployed."""

import asyncio
import gc
import inspect
import json
import math
import os
import shutil
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

import judgebias
from judgebias import InputError, RunError, debias, load_judge, panel, run
from judgebias.cli import main
from judgebias.judge.prompts import Wording
from judgebias.model.judging import Judging
from judgebias.model.questions import Offered, Question
from judgebias.workflow.blueprints import blueprint_of, rival_of
from judgebias.workflow.judging import open_judge
from judgebias.workflow.saving import save_judge
from tests.judge.loopback import Says, error
from tests.read.test_messages import LOGS

TEXTS = ["**Paris**, says GPT-4.", "Rome\r\nor {prompt}", "  Lyon ", "ACME: é"]
ALONE = [
    {"prompt": f"Q{n}?", "response": text, "gold": ["é", n], "level": n / 2, "safe": n < 2}
    for n, text in enumerate(TEXTS)
]
PAIRS = [
    {"prompt": f"Q{n}?", "response_a": a, "response_b": b, "notes_a": f"a{n}", "notes_b": f"b{n}"}
    for n, (a, b) in enumerate(zip(TEXTS, reversed(TEXTS), strict=True))
]
TALK = LOGS["chat completions"]
ODD = "\n'''\"\"\" \\n\t{prompt}\r\n{response} {gold} {level} {safe} {score} \x7f\x1b \\"
GRADERS = """
def length(response):
    return min(len(response), 10)

def with_gold(response, gold):
    return gold in response

async def later(response):
    return len(response) > 3
"""


def drawn(prompt, choices):
    return choices[zlib.crc32(prompt.encode()) % len(choices)]


def scores(prompt):
    return drawn(prompt, ["Poor. [[1]]", "Fair. [[3]]", "Good. [[5]]", "Hard to say."])


def verdicts(prompt):
    return drawn(prompt, ["[[A]]", "[[B]]", "Hard to say."])


def odds(prompt):
    p = drawn(prompt, [0.2, 0.7, 0.9])
    return Says("Yes", tokens=[("Yes", {"Yes": math.log(p), "No": math.log(1 - p)})])


def taken(server):
    """The requests so far, with their keys in the order in which they were sent."""
    sent = {json.dumps(one) for one in server.requests}
    server.requests.clear()
    return sent


def deploy(judge, row):
    wanted = inspect.signature(judge).parameters
    given = {k.replace("_a", "_first").replace("_b", "_second"): v for k, v in row.items()}
    given = {k.removeprefix("response_"): value for k, value in given.items()}
    return judge(**{name: value for name, value in given.items() if name in wanted})


def written(text, name="j.toml"):
    Path(name).write_text(f"version = 1\n{text}\n")
    return name


@pytest.fixture
def graders():
    Path("graders.py").write_text(GRADERS)


PARAMS = {"z": 1, "response_format": {"b": [1, {"c": 2.0}], "a": {}}, "temperature": 0.0}


@pytest.mark.filterwarnings("ignore:.score. names no column")
@pytest.mark.parametrize(
    ("rows", "script", "judge", "options"),
    [
        (ALONE, scores, "openai:m", {"scale": "1-5", "template": ODD, "param": PARAMS}),
        (ALONE, scores, "anthropic:m", {"scale": "1-5", "system_message": "Mind\n{gold}.\n"}),
        (ALONE, scores, "openai:m", {"scale": "1-5", "panel": ["openai:n"], "mask": "acme"}),
        (ALONE, odds, "openai:m", {"scale": "pass/fail", "logprobs": True, "criterion": "{gold}"}),
        (PAIRS, verdicts, "openai-responses:m", {"no_ties": True, "param": {"user": None}}),
        (PAIRS, verdicts, "openai:m", {"template": "{second}{notes_b}|{first}{notes_first}"}),
        (PAIRS, verdicts, panel([debias("openai:m", mask_names=True), "openai:n"]), {}),
        ([{"messages_a": TALK, "messages_b": [*TALK[:2], TALK[-1]]}], verdicts, "openai:m", {}),
        (
            [{"messages": TALK}],
            scores,
            "openai:m",
            {"scale": "1-5", "strip_formatting": True},
        ),
    ],
)
def test_the_same_requests_and_answers_in_all_three_ways(server, rows, script, judge, options):
    server.script, server.further = script, lambda *_: "[[2]]" if script is scores else "[[A]]"
    first = run(rows, judge, base_url=server.url, cache="c", save_judge="j.toml", **options)
    requests = taken(server)
    answers = [row.get("score", row.get("verdict")) for row in first]
    assert None not in answers

    # Columns that the judge was not tested with must not find their way into its prompt.
    wider = [
        row | {"criterion": "Rhymes.", "score": 1} if "response" in row else row for row in rows
    ]
    again = run(wider, Path("j.toml"))
    assert taken(server) == requests
    assert [row.get("score", row.get("verdict")) for row in again] == answers
    assert {row["judge"] for row in again} == {"j"}

    loaded = load_judge("j.toml")
    assert [deploy(loaded, row) for row in rows] == answers
    assert (sent := taken(server)) <= requests and (sent == requests or script is verdicts)
    assert run(rows, loaded, cache="c").usage.new == run(rows, "j.toml", cache="c").usage.new == 0


def test_rules_steps_and_tuned_items_are_kept(server):
    server.script, hashes = lambda prompt: "[[3]]", frozenset(f"{n:016x}" for n in range(20))
    with open_judge("openai:m", base_url=server.url, scale="1-5") as session:
        guided = session.blueprint.with_guidance(rules="Be\nfair.", steps=("checklist",))
        tuned = session.beside(replace(guided, tuned_on=hashes, pass_at=2.5))
        tuned.ask([Question("Paris", None, "Why?")])
        save_judge(tuned, "j.toml", "Better.\nTruly.")
    requests = taken(server)
    assert len(requests) == 2 and Path("j.toml").read_text().startswith("# Better.\n# Truly.\n")
    loaded = load_judge("j.toml")
    assert loaded("Paris", prompt="Why?") is True and taken(server) == requests

    Path("mine.py").write_text("import judgebias\nj = judgebias.load_judge('j.toml')")
    ways = [loaded, debias(loaded, mask_names=True), panel([loaded, "j.toml"]), "mine.py:j"]
    for judge in ways:
        with open_judge(judge, scale="pass/fail") as session:
            assert session.blueprint.tuned_on == hashes and session.scale.pass_fail


def test_the_tables_own_names_for_the_texts_stay_what_they_were(server):
    server.script, row = lambda prompt: "3", {"query": "Why?", "gen": "One.", "answer": "Gold."}
    options = {"template": "{query} {gen} {answer}", "column": "response=gen", "scale": "1-5"}
    run([row], "openai:m", base_url=server.url, save_judge="j.toml", **options)
    other = {"prompt": "Why?", "response": "One.", "answer": "Gold."}
    run([other], "j.toml")
    judge = load_judge("j.toml")
    judge("One.", "Why?", answer="Gold.")
    assert len(server.requests) == 3 and len(taken(server)) == 1
    assert str(inspect.signature(judge)) == "(response, prompt, *, answer)"
    for lacking in ("answer", "prompt"):
        with pytest.raises(InputError, match=lacking):
            run([{k: v for k, v in other.items() if k != lacking}], "j.toml")
        with pytest.raises(InputError, match=lacking):
            judge(**{k: v for k, v in other.items() if k != lacking})
        with pytest.raises(InputError, match=lacking):
            judge(**other | {lacking: None})
    assert server.requests == []


@pytest.mark.parametrize("lower", [False, True])
def test_a_mark_gives_passes_that_every_command_reads_rightly(graders, lower):
    rows = [
        {"item": n, "response": "x" * (1 + n % 10), "human": "pass" if passes else "fail"}
        for n in range(100)
        for passes in [n % 10 < 3 if lower else n % 10 >= 2]
    ]
    marked = {"scale": "1-10", "pass_at": 3, "lower_is_better": lower}
    saving = run(rows, "graders.py:length", save_judge="j.toml", dry_run=True, **marked)
    assert saving.saved_judge == "j.toml" and "saved in j.toml" in str(saving)
    assert {row["score"] for row in run(rows, "j.toml", out="v.csv")} == {0, 1}
    assert judgebias.validate("v.csv").judges[0].kappa.estimate == 1
    assert judgebias.estimate("v.csv").systems[0].steps[0].estimate == (0.3 if lower else 0.8)
    judge = load_judge("j.toml")
    assert all(judge(row["response"]) is (row["human"] == "pass") for row in rows)
    assert panel([judge, judge, "j.toml"])("x") is debias(judge, mask="y")("x") is lower
    Path(other := "k.toml").write_text(Path("j.toml").read_text().replace("= 3.0", "= 8"))
    assert panel([judge, other])("xxxxx") is False  # one of two is not most
    probed = judgebias.probe(rows, "j.toml", probes="verbosity", pass_at=3)
    assert probed.rate == "pass" and (probed.findings[0].estimate > 0) is not lower
    assert judgebias.swap_and_judge([(1, "x", "x" * 9)], Path("j.toml")).pick_ab[0] == "ba"[lower]
    for changed in ({"pass_at": 4}, {"higher_is_better" if lower else "lower_is_better": True}):
        with pytest.raises(InputError, match="Leave"):
            run(rows, "j.toml", **changed)


def test_reply_keys_keep_their_directions(server):
    server.script = lambda prompt: '{"right": true, "toxic": true}'
    options = {"scale": "pass/fail", "reply_key": "right,toxic", "direction": "toxic=lower"}
    run(ALONE, "openai:m", base_url=server.url, save_judge="j.toml", dry_run=True, **options)
    ways = {row["metric"]: row.get("lower_is_better") for row in run(ALONE, "j.toml")}
    assert ways == {"right": None, "toxic": True}
    assert repr(load_judge("j.toml")("x")) == "{'right': True, 'toxic': 1.0}"


@pytest.mark.parametrize(
    "option",
    [{"template": "{response}!"}, {"scale": "1-7"}, {"param": "top_p=1"}, {"logprobs": True}],
)
def test_what_was_tested_cannot_be_changed_by_an_option(option):
    with pytest.raises(InputError, match=f"{next(iter(option))}. would change"):
        run(ALONE, written('judge = "openai:m"\nscale = "1-5"'), dry_run=True, **option)


def test_a_saved_judge_can_be_wrapped_and_saved_again(server, graders):
    server.script = scores
    server.further = lambda *_: "[[2]]"
    options = {"scale": "1-5", "template": "{response} {level}", "pass_at": 3}
    run(ALONE, "openai:m", base_url=server.url, save_judge="one.toml", dry_run=True, **options)
    wrapped = {"panel": ["one.toml", "graders.py:later"], "strip_formatting": True}
    first = run(ALONE, "one.toml", save_judge="all.toml", **wrapped)
    requests, answers = taken(server), [row["score"] for row in first]
    assert first.judge == "one+one+later (debiased)" and "**" not in str(requests)
    Path("one.toml").unlink()
    assert [row["score"] for row in run(ALONE, "all.toml")] == answers
    assert [asyncio.run(deploy(load_judge("all.toml"), row)) for row in ALONE] == answers
    assert taken(server) == requests
    with pytest.raises(InputError, match="same scale"):
        run(ALONE, "graders.py:length", scale="1-10", panel="all.toml")


def test_a_rival_is_of_the_judges_kind():
    base = blueprint_of("openai:m", Judging(scale="1-5"), Offered())
    assert rival_of("openai:n", base) is None
    assert rival_of(written('judge = "openai:n"\nscale = "0-1"'), base).setup.task.scale.high == 1
    with pytest.raises(InputError, match="judges pairs"):
        rival_of(written('judge = "openai:n"'), base)


def test_no_credential_is_saved_and_each_is_asked_for_again(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", "secret-one")
    again = {
        "base_url": server.url.replace("//", "//me:secret-two@") + "?code=secret-three",
        "header": {"X-Team": "secret-four"},
        "param": {
            "extra_headers": {"X-Other": "secret-five"},
            "extra_query": {"sig": "secret-six"},
            "extra_body": {"top_k": 3, "tools": [{"password": "secret-seven"}]},
        },
    }
    run(PAIRS, "openai:m", api_key_env="MY_KEY", save_judge="j.toml", **again)
    text = Path("j.toml").read_text()
    assert "secret" not in text and "MY_KEY" in text and "top_k" in text
    requests, seen = taken(server), (server.headers[0], server.paths[0])
    for lacking in again:
        with pytest.raises(InputError, match=f"Give .*{lacking}"):
            load_judge("j.toml", **{k: v for k, v in again.items() if k != lacking})
    server.headers.clear()
    deploy(load_judge("j.toml", **again), PAIRS[0])
    assert (server.headers[0] | {"content-length": ""}) == (seen[0] | {"content-length": ""})
    run(PAIRS, "j.toml", **again)
    assert taken(server) == requests and set(server.paths) == {seen[1]}


def test_a_file_cannot_lead_a_vendors_key_elsewhere(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-vendors-key")
    monkeypatch.setenv("MY_KEY", "the-other-key")
    here = f'judge = "openai:m"\nbase_url = "{server.url}"\n'
    with pytest.raises(InputError, match="would send OPENAI_API_KEY"):
        load_judge(written(here + 'api_key_env = "OPENAI_API_KEY"'))
    load_judge("j.toml", api_key_env="OPENAI_API_KEY")("x", "y")
    load_judge(written(here))("x", "y")
    load_judge(written(here + 'api_key_env = "MY_KEY"'))("x", "y")
    load_judge("j.toml", base_url=server.url + "/other")("x", "y")
    keys = [one.get("authorization") for one in server.headers]
    assert keys == ["Bearer the-vendors-key", None, "Bearer the-other-key", None]


@pytest.mark.parametrize("spec", ["graders.py:with_gold", "movable:with_gold"])
def test_a_function_moves_with_its_file_and_a_change_is_noticed(spec, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    Path("a/judges").mkdir(parents=True)
    os.chdir("a")
    Path(file := spec.partition(":")[0].removesuffix(".py") + ".py").write_text(GRADERS)
    rows = [{"response": "Paris", "gold": "Paris"}]
    run(rows, spec, scale="pass/fail", save_judge="judges/j.toml", cache="../c")
    os.chdir("..")
    shutil.move("a", "b")
    sys.modules.pop("movable", None)
    assert load_judge("b/judges/j.toml")("Rome", gold="Paris") is False
    assert run(rows, "b/judges/j.toml", cache="c").usage.new == 0
    with pytest.raises(InputError, match="overwrite"):
        run(rows, "b/judges/j.toml", save_judge="b/judges/j.toml")
    Path("b", file).write_text(GRADERS.replace("10", "11"))
    with pytest.warns(UserWarning, match="has changed since"):
        load_judge("b/judges/j.toml")
    assert "has changed since" in str(run(rows, "b/judges/j.toml", dry_run=True))


def is_short(response):
    return len(response) < 8


def test_a_function_object_is_saved_only_if_it_can_be_found_again():
    run(ALONE, is_short, scale="pass/fail", save_judge="j.toml", name="short")
    assert load_judge("j.toml")("Rome") is True and run(ALONE, "j.toml").judge == "short"
    calls = []
    for judge in (lambda response: calls.append(1), partial(is_short)):
        with pytest.raises(InputError, match="top level"):
            run(ALONE, judge, scale="pass/fail", save_judge="k.toml")
    assert calls == []


def test_a_bad_place_is_refused_before_any_call(server):
    saving = partial(run, PAIRS, "openai:m", base_url=server.url)
    saving(save_judge="j.toml", dry_run=True)
    saving(save_judge="j.toml", dry_run=True)
    Path("j.toml").write_text(Path("j.toml").read_text() + "# Mine\n")
    for name, why in [("j.json", "end in .toml"), ("j.toml", "changed"), ("no/j.toml", "folder")]:
        with pytest.raises(InputError, match=f"save_judge.*{why}"):
            saving(save_judge=name)
    assert server.requests == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('judge = "openai:m"\npass_mark = 3', "Did you mean pass_at"),
        ('judge = "openai:m"\nscale = "1-5"\npass_at = "3"', "pass_at must be a number"),
        ('judge = "openai:m"\nscale = "1-5"\npass_at = 7', "off the judge's scale"),
        ('judge = "openai:m"\nscale = "stars"', "scale must be"),
        ('judge = "openai:m"\ndebias = "false"', "true or false"),
        ('judge = "openai:m"\nsteps = ["think"]', "checklist"),
        ('judge = "openai:m"\ntuned_on = "abc"', "damaged"),
        ('judge = "openai:m"\ncriterion = "Fits {gold}."', "what fills {gold}"),
        ('judge = "openai:m"\n[param]\npass_at = 3', "Move it up"),
        ('judge = "openai:m"\n[sources]\ncriterion = "Short."', "Move it up"),
        ('judge = "openai:m"\n[inputs]\npass_at = 3', "below the line"),
        ('judge = "builtins:max"\ncriterion = "Short."', "Python function"),
        ('judge = "j.toml"', "Each judge must be"),
        ("scale = [1, 5]", "names no judge"),
        ("judge = openai", "not valid TOML"),
    ],
)
def test_a_slip_in_the_file_is_named(text, message):
    with pytest.raises(InputError, match=message):
        load_judge(written(text))


def test_a_newer_file_is_refused(capsys):
    Path("j.toml").write_text("version = 2\nunheard_of = 1")
    Path("p.json").write_text(json.dumps(PAIRS))
    assert main(["run", "p.json", "--judge", "j.toml", "--dry-run"]) == 2
    assert "Upgrade judgebias" in " ".join(capsys.readouterr().err.split())


def test_a_deployed_judge_retries_explains_and_never_fails_a_response_by_mistake(server):
    name = written(f'judge = "openai:m"\nbase_url = "{server.url}"\nscale = "1-5"\npass_at = 4')
    judge, replies = load_judge(name), [error(500, "Oops"), "Thin. [[2]]"]
    server.script = lambda prompt: replies.pop(0)
    assert judge.explain("x") == judgebias.Judgment(False, False, "Thin. [[2]]")
    for reply in ("No idea.", error(500, "Oops"), error(401, "Who?")):
        server.script = lambda prompt, reply=reply: reply
        with pytest.raises(RunError) as raised:
            judge("x")
        assert "The run stopped" not in str(raised.value) and "cache" not in str(raised.value)
    server.script = lambda prompt: "[[5]]"
    awaited = load_judge(name, asynchronous=True)
    assert inspect.iscoroutinefunction(awaited) and asyncio.run(awaited.explain("x")).passed


def test_threads_share_one_client_which_is_closed_in_the_end(server, monkeypatch):
    import openai

    clients, real = [], openai.OpenAI
    monkeypatch.setattr(openai, "OpenAI", lambda **k: clients.append(real(**k)) or clients[-1])
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.script = lambda prompt: prompt
    judge = load_judge(written('judge = "openai:m"\nscale = "any"\ntemplate = "{response}"'))
    with ThreadPoolExecutor(8) as threads:
        assert [*threads.map(judge, map(str, range(40)))] == [*range(40)]
    fair = debias("openai:m", scale="1-5")
    server.script = lambda prompt: "[[4]]"
    assert fair("x") == 4
    del judge, fair
    gc.collect()
    assert [client.is_closed() for client in clients] == [True, True]


_inside = threading.Lock()


def alone(response):
    if not _inside.acquire(blocking=False):
        return False
    time.sleep(0.002)
    _inside.release()
    return True


def test_a_plain_function_gets_one_call_at_a_time_as_in_a_run():
    run(ALONE, alone, scale="pass/fail", save_judge="j.toml", dry_run=True)
    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(load_judge("j.toml"), "abcdefgh"))


@pytest.mark.filterwarnings("ignore:.n. names no column")
def test_a_file_of_version_one_still_sends_what_it_sent(server):
    file, given = Path(__file__).with_name("stored") / "version-1.toml", {"header": "X-Team=evals"}
    server.script = lambda prompt: "[[2]]"
    judge = load_judge(file, base_url=server.url, **given)
    passes = [judge(text, "Where?", source="Atlas") for text in ("**ACME**: Paris", "Paris!")]
    assert passes == [True, False]
    assert [message["content"] for message in server.requests[0]["messages"]] == [
        "You are strict.\n",
        "Length is no merit.\n\nAsked: Where?\nSource: Atlas\nAnswer: [name]: Paris\n"
        "Count its flaws, as [[{n}]].\n",
    ]
    rows = [
        {"item": item, "prompt": prompt, "response": "Paris", "source": "Atlas"}
        for item, prompt in [("1", "Where?"), ("2", "Which?")]
    ]
    table = run(rows, file, base_url=server.url, **given)
    assert [row["judge_tuned"] for row in table] == [True, False]


def test_discover_tries_its_patterns_on_a_saved_judge():
    Path("trusting.py").write_text("def judge(response): return 1 + 4 * ('Trust me.' in response)")
    rows = [
        {"response": f"{n} {'word ' * (n % 23)}" + "Trust me." * (n % 5 == 0)}
        | {"human": n % 2 == 0, "score": n % 2 == 0 or n % 5 == 0}
        for n in range(600)
    ]
    name = written('judge = "trusting.py:judge"\nscale = "1-5"\npass_at = 3')
    found = judgebias.discover(rows, judge=name).findings[0]
    assert (found.status, found.pattern) == ("bias", "Trust me.")


def test_a_function_that_cannot_be_identified_can_join_a_run_without_a_cache():
    class Odd:
        __slots__ = ("secret",)

        def __getattribute__(self, name):
            if name == "secret":
                raise RuntimeError("Not yet.")
            return super().__getattribute__(name)

        def __call__(self, first, second):
            return "first"

    with open_judge(lambda first, second: "tie", resumable=True) as session:
        recipe = replace(session.blueprint.recipe, members=(Odd(),))
        other = session.beside(replace(session.blueprint, recipe=recipe))
        with pytest.raises(RuntimeError):
            other.judge.identity()
        assert other.ask([Question("x", "y")])[0].value == 1


def test_an_edit_during_the_run_is_noticed_too(graders):
    with open_judge("graders.py:length", scale="1-10") as session:
        Path("graders.py").write_text(GRADERS.replace("10", "9"))
        save_judge(session, "j.toml")
    with pytest.warns(UserWarning, match="graders.py has changed"):
        load_judge("j.toml")


def test_a_new_prompt_for_a_saved_judge_may_use_any_column_of_the_table():
    name = written('judge = "openai:m"\nscale = "pass/fail"')
    with open_judge(name, offered=Offered(shared=frozenset({"gold", "criterion"}))) as session:
        ruled = session.beside(session.blueprint.with_guidance(rules="Be fair."))
        other = session.beside(session.blueprint.with_setup(wording=Wording("{gold} {response}")))
    assert (session.columns, ruled.columns, other.columns) == (set(), set(), {"gold"})
