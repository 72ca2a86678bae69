"""Where calls go, and which keys and headers go with them."""

import json
from base64 import b64encode
from importlib import import_module
from pathlib import Path

import pytest

import judgebias
from judgebias import InputError, RunError
from judgebias.cli import main
from judgebias.cli.redaction import redacted_command
from judgebias.judge.servers import ANTHROPIC, OPENAI
from judgebias.workflow.judging import open_judge
from tests.commands.run.test_outputs import PAIRS, everything
from tests.judge.loopback import Http, Loopback, error
from tests.judge.test_endpoints import ask, each_api, questions

KEY = "d41d8cd98f00b204e9800998ecf8427e"
AMBIENT = {
    "OPENAI_API_KEY": "ambient-openai",
    "OPENAI_ADMIN_KEY": "ambient-admin",
    "OPENAI_ORG_ID": "ambient-organisation",
    "OPENAI_PROJECT_ID": "ambient-project",
    "OPENAI_CUSTOM_HEADERS": "X-Custom: ambient-custom",
    "ANTHROPIC_API_KEY": "ambient-anthropic",
    "ANTHROPIC_AUTH_TOKEN": "ambient-token",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Custom: ambient-custom\nX-More: ambient-more",
}


@pytest.fixture(autouse=True)
def environment(isolated, monkeypatch):
    for name, value in {**AMBIENT, "GATE": KEY}.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def vendors(monkeypatch, server):
    """The vendors' own addresses, moved to our loopback server. Gives its root."""
    root = server.url.removesuffix("/v1")
    monkeypatch.setitem(vars(OPENAI), "address", f"{root}/openai/v1")
    monkeypatch.setitem(vars(ANTHROPIC), "address", f"{root}/anthropic")
    return root


def secrets(headers):
    words = (value.rpartition(" ")[2] for value in headers.values())
    return {word for word in words if word.startswith(("ambient", "given", KEY))}


def judged(judge, **keywords):
    with open_judge(judge, concurrency=1, **keywords) as session:
        return session.ask(questions(1))[0]


@each_api
def test_a_named_server_gets_only_what_was_given_for_it(server, vendor, monkeypatch):
    ask(server, questions(1), f"{vendor}:m")
    monkeypatch.setenv("GATE", f" {KEY}\r\n")
    ask(server, questions(1), f"{vendor}:m", api_key_env="GATE", header="X-Team=given=1")
    assert list(map(secrets, server.headers)) == [set(), {KEY, "given=1"}]
    assert "authorization" not in server.headers[0]
    assert "api-key" not in server.headers[1]


def test_no_profile_on_disk_is_used_for_a_named_server(server, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_CONFIG_DIR", str(Path.cwd()))
    monkeypatch.setenv("ANTHROPIC_PROFILE", "absent")  # the client fails if it looks for this
    assert ask(server, questions(1), "anthropic:m")[0][0].value == 1
    assert "authorization" not in server.headers[0]


OPENAIS = {"ambient-openai", "ambient-organisation", "ambient-project", "ambient-custom"}
ANTHROPICS = {"ambient-anthropic", "ambient-custom", "ambient-more"}


@pytest.mark.parametrize(
    ("judge", "base", "key", "path", "sent"),
    [
        ("openai:m", None, None, "/openai/v1/chat/completions", OPENAIS),
        ("openai-responses:m", None, None, "/openai/v1/responses", OPENAIS),
        ("anthropic:m", None, None, "/anthropic/v1/messages", ANTHROPICS),
        ("openai:m", "/openai/v1/", None, "/openai/v1/chat/completions", OPENAIS),
        (
            "anthropic:m",
            None,
            "GATE",
            "/anthropic/v1/messages",
            ANTHROPICS - {"ambient-anthropic"} | {KEY},
        ),
        ("anthropic:m", "/openai", None, "/openai/v1/messages", set()),
    ],
)
def test_what_goes_to_a_vendors_own_address(vendors, server, judge, base, key, path, sent):
    judged(judge, base_url=base and vendors + base, api_key_env=key)
    assert (server.paths, list(map(secrets, server.headers))) == ([path], [sent])


@pytest.mark.parametrize("vendor", [OPENAI, ANTHROPIC], ids=lambda one: one.name)
def test_a_vendors_address_is_the_one_that_its_client_knows(vendor):
    with getattr(import_module(vendor.name), vendor.client_class)() as unused_client:
        assert str(unused_client.base_url).rstrip("/") == vendor.address


def test_the_vendors_variable_for_its_address_takes_its_key_there(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    judged("anthropic:m")
    judged("anthropic:m", base_url=f"{server.url}/other-party")
    assert server.headers[0]["authorization"] == "Bearer ambient-token"
    assert secrets(server.headers[1]) == set()


def test_the_environment_may_be_filled_after_a_judge_is_made(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/earlier")
    judge = judgebias.debias("openai:m")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "given-late")
    judge("x", "y")
    assert server.headers[0]["authorization"] == "Bearer given-late"


GIVEN = {
    "api_key_env": "GATE",
    "header": {"X-One": "given-header"},
    "param": {"extra_headers": {"X-Two": "given-param"}, "extra_query": {"key": "given-query"}},
}
ALL_GIVEN = {KEY, "given-header", "given-param"}


@pytest.mark.parametrize("judge", ["openai:m", "j.py:judge"])
def test_a_second_vendor_gets_nothing_that_was_given_for_the_first(server, monkeypatch, judge):
    Path("j.py").write_text("import judgebias\njudge = judgebias.panel(['openai:m', 'openai:m'])")
    panel = ["anthropic:m", "openai-responses:m"] if judge == "openai:m" else []
    with Loopback() as other:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", other.url)
        options = {"base_url": server.url, "panel": panel, "rewriter": "anthropic:w", **GIVEN}
        with open_judge(judge, **options) as session:
            session.ask(questions(1))
            session.rewrite(["Text"])
    assert list(map(secrets, server.headers)) == [ALL_GIVEN] * 2
    assert list(map(secrets, other.headers)) == [ANTHROPICS] * (1 + bool(panel))
    assert "given" not in json.dumps([other.paths, other.requests, server.requests])


def test_a_rewriter_on_the_same_server_gets_its_key_and_headers(server):
    with open_judge("openai:m", base_url=server.url, rewriter="openai:w", **GIVEN) as session:
        session.rewrite(["Text"])
    assert secrets(server.headers[0]) == ALL_GIVEN


def test_a_functions_headers_do_not_go_to_the_rewriter(server):
    options = {"base_url": server.url, "rewriter": "openai:w", **GIVEN}
    with open_judge(lambda a, b, **extras: "tie", **options) as session:
        session.rewrite(["Text"])
    assert secrets(server.headers[0]) == {KEY, "given-header"}


@each_api
@pytest.mark.parametrize("named", [True, False])
def test_a_redirect_takes_no_credential_to_another_server(server, vendor, named, monkeypatch):
    monkeypatch.setenv(f"{vendor.partition('-')[0].upper()}_BASE_URL", server.url)
    with Loopback() as other:

        def script(prompt):
            base = server.url if len(server.paths) == 1 else other.url
            return Http(307, {}, {"Location": base + server.paths[-1].partition("?")[0]})

        server.script = script
        assert judged(f"{vendor}:m", **(GIVEN if named else {})).value == 1
    assert secrets(server.headers[1]) == secrets(server.headers[0]) != set()
    assert secrets(other.headers[0]) == set()


def test_a_password_in_the_address_is_sent(server):
    judged("openai:m", base_url=server.url.replace("//", "//me:p%40ss@"))
    assert server.headers[0]["authorization"] == "Basic " + b64encode(b"me:p@ss").decode()


@pytest.mark.parametrize(
    "refusal", [error(401, "No"), error(403, "Not authenticated"), error(400, "API key not valid")]
)
@pytest.mark.parametrize("keywords", [{}, {"api_key_env": "GATE"}])
def test_a_named_server_that_wants_a_key_says_how_to_give_one(server, refusal, keywords):
    server.script = lambda prompt: refusal
    with pytest.raises(RunError, match="api_key_env"):
        ask(server, questions(1), **keywords)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"api_key_env": "ABSENT_KEY"}, "ABSENT_KEY, which is empty or not set"),
        ({"api_key_env": "BLANK"}, "BLANK, which is empty or not set"),
        ({"api_key_env": "BROKEN"}, "BROKEN holds a line break"),
        ({"api_key_env": ""}, "not the key itself"),
        ({"api_key_env": KEY}, "not the key itself"),
        ({"api_key_env": KEY.upper()}, "not the key itself"),
        ({"header": KEY}, "a name and a value"),
        ({"header": f"Authorization: Basic {KEY}=="}, "a name and a value"),
        ({"header": {"X-Key": f"{KEY}\nmore"}}, "a name and a value"),
        ({"header": {"X-Key": f"{KEY}é"}}, "a name and a value"),
        ({"header": {"X-Key": None}}, "a name and a value"),
        ({"param": f"extra_headers={{'X-Key': '{KEY}'}}"}, "JSON object"),
    ],
)
def test_a_mistake_is_refused_and_not_echoed(server, monkeypatch, keywords, message):
    monkeypatch.setenv("BLANK", " ")
    monkeypatch.setenv("BROKEN", f"{KEY}\nmore")
    with pytest.raises(InputError, match=message) as refused:
        ask(server, questions(1), **keywords)
    assert KEY not in str(refused.value).lower()
    assert not server.requests


@pytest.mark.parametrize("name", ["api_key_env", "header"])
def test_a_function_takes_no_option_of_a_server(name):
    with pytest.raises(InputError, match=f"`{name}` is for"):
        judged(lambda first, second: "tie", **{name: "GATE"})


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("--header X-Team=abc --out a=b", "--header X-Team=REDACTED --out a=b"),
        ("--header=X-Team=abc p.csv", "--header=X-Team=REDACTED p.csv"),
        ("--header X-Team:abc", "--header REDACTED"),
        ("--header YWJj==", "--header REDACTED"),
        ('--param extra_headers={"a":"b"}', "--param extra_headers=REDACTED"),
        (f"--api-key-env {KEY}", "--api-key-env REDACTED"),
        (f"--api-key={KEY}", "--api-key=REDACTED"),
        ("--api-key-env GATE --api-key-env=ABSENT_KEY p.csv", None),
    ],
)
def test_what_a_report_shows_of_these_options(typed, shown):
    assert " ".join(redacted_command(typed.split())) == (shown or typed)


def test_no_credential_reaches_a_file_or_a_message(server, capsys):
    echo = f"{KEY} given-header given-param given-query"
    pairs = [pair | {"prompt": f"{pair['prompt']} {echo}"} for pair in PAIRS]
    Path("p.json").write_text(json.dumps(pairs))
    command = [
        *f"probe p.json --judge openai:m --base-url {server.url}?key=given-query".split(),
        *["--api-key-env", "GATE", "--header", "X-One=Token given-header", "--probes", "position"],
        *["--param", 'extra_headers={"X-Two": "given-param"}'],
    ]
    assert main([*command, "--dry-run"]) == 0
    Path("p.json").write_text(json.dumps(PAIRS))
    server.script = lambda prompt: error(400, echo) if "Why 1" in prompt else f"{echo}\n[[A]]"
    main([*command, "--html", "r.html", "--out", "v.csv"])
    server.script = lambda prompt: error(401, echo)
    assert main([*command, "--fresh"]) == 2
    assert main([*command, f"--headers=X={KEY}"]) == 2
    assert "X-One=REDACTED" in (left := everything(capsys))
    assert "REDACTED REDACTED REDACTED REDACTED" in Path("v.csv").read_text()
    assert [secret for secret in echo.split() if secret in left] == []


@pytest.mark.parametrize(
    ("first", "second", "calls"),
    [
        ({}, {"api_key_env": "GATE"}, 1),
        ({}, {"header": "Authorization=Bearer two"}, 1),
        ({"header": "api-key=one"}, {"header": "api-key=two"}, 1),
        ({"header": "Helicone-Auth=one"}, {"header": "Helicone-Auth=two"}, 1),
        ({"header": 'X-Config={"api_key": "1"}'}, {"header": 'X-Config={"api_key": "2"}'}, 1),
        ({"header": "X-Route=a"}, {"param": {"extra_headers": {"x-route": "a"}}}, 1),
        ({"param": "seed=1"}, {"param": {"extra_body": {"seed": 1}}}, 1),
        ({"param": 'extra_query={"key": "1"}'}, {"param": 'extra_query={"key": "2"}'}, 1),
        ({}, {"header": "X-Route=a"}, 2),
        ({"header": "X-Route=a"}, {"header": "X-Route=b"}, 2),
        ({"header": "x-portkey-virtual-key=a"}, {"header": "x-portkey-virtual-key=b"}, 2),
        ({"param": 'extra_query={"model": "a"}'}, {"param": 'extra_query={"model": "b"}'}, 2),
    ],
)
def test_a_new_key_keeps_the_cache_and_a_new_route_does_not(server, first, second, calls):
    for keywords in (first, second):
        ask(server, questions(1), cache="c.db", **keywords)
    assert len(server.requests) == calls


def test_cached_replies_need_no_key(server, monkeypatch):
    ask(server, questions(1), cache="c.db", api_key_env="GATE")
    monkeypatch.delenv("GATE")
    assert ask(server, questions(1), cache="c.db", api_key_env="GATE")[0][0].value == 1


DEPLOYMENT = "/openai/deployments/dep"


@pytest.mark.parametrize(
    ("judge", "given", "path"),
    [
        ("openai:m", f"{DEPLOYMENT}?api-version=V", f"{DEPLOYMENT}/chat/completions?api-version=V"),
        ("openai:m", f"{DEPLOYMENT}/chat/completions?api-version=V", None),
        ("openai:m", "/openai/v1/", "/openai/v1/chat/completions"),
        ("openai-responses:m", "/openai/v1/?api-version=V", "/openai/v1/responses?api-version=V"),
        ("openai-responses:m", "/openai/responses?api-version=V", None),
        ("anthropic:m", "/anthropic/v1/messages?api-version=V", None),
    ],
)
def test_azures_addresses(server, judge, given, path):
    judged(judge, base_url=server.url.removesuffix("/v1") + given, api_key_env="GATE")
    assert server.paths == [path or given]
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert server.headers[0].get("api-key") == (KEY if "api-version" in given else None)


def test_azure_gets_a_token_as_a_bearer_token_alone(server, monkeypatch):
    monkeypatch.setenv("GATE", "eyJhbGc.eyJzdWI.c2ln")
    judged("openai:m", base_url=f"{server.url}?api-version=V", api_key_env="GATE")
    assert server.headers[0]["authorization"] == "Bearer eyJhbGc.eyJzdWI.c2ln"
    assert "api-key" not in server.headers[0]


@each_api
def test_the_clients_extra_parameters(server, vendor):
    param = ['extra_headers={"X-A": 1}', 'extra_query={"b": "2"}', 'extra_body={"top_k": 3}']
    ask(server, questions(1), f"{vendor}:m", param=param)
    assert (server.headers[0]["x-a"], server.requests[0]["top_k"]) == ("1", 3)
    assert server.paths[0].endswith("?b=2")
    assert not [name for name in server.requests[0] if name.startswith("extra")]


@pytest.mark.parametrize("given", [{"google": {"a": 1}}, {"extra_body": {"google": {"a": 1}}}])
def test_geminis_own_extra_body(server, given):
    ask(server, questions(1), param={"extra_body": given})
    assert server.requests[0]["extra_body"] == {"google": {"a": 1}}


@pytest.mark.parametrize(
    ("query", "options", "echo"),
    [
        ("?code=azSECRET123456==", [], "Bad request."),
        ("?key=abSECRET/12+34==", [], "Bad path {path}"),
        ("", ["--header", "Cookie=session=myySECRET1234; a=b"], "No session myySECRET1234"),
        ("", ["--header", "X-Key=abcSECRET1234567"], "x " * 993 + "abcSECRET1234567"),
        ("", ["--header", "Authorization=Bearer", "abcSECRET123"], "Bad request."),
    ],
)
def test_no_form_of_a_key_is_shown_or_kept(server, capsys, query, options, echo):
    rows = [{"response_a": f"a{n}", "response_b": f"b{n}"} for n in range(3)]
    Path("p.json").write_text(json.dumps(rows))
    refusal = lambda: error(400, echo.format(path=server.paths[-1]))  # noqa: E731
    server.script = lambda prompt: refusal() if "a0" in prompt else "[[A]]"
    command = "probe p.json --judge openai:m --probes position --html r.html --max-failed 1"
    main([*command.split(), "--base-url", server.url + query, *options])
    written = b"".join(file.read_bytes() for file in Path().rglob("*") if file.is_file())
    assert "SECRET" not in "".join(capsys.readouterr()) + written.decode("latin-1")
    assert Path("r.html").exists() == ("Authorization=Bearer" not in options)
