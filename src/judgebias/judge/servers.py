"""Where a model's calls go, and which key and headers go with them."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from judgebias.model import credentials
from judgebias.model.errors import InputError
from judgebias.model.text import Option, fill

Headers = Mapping[str, object] | Sequence[str] | str | None

_ROUTE = re.compile(r"/(?:chat/completions|responses|v1/messages)$")
_PLAIN = re.compile(
    r"host|accept(?:-encoding)?|connection|content-(?:type|length|encoding)|user-agent"
    r"|anthropic-version|x-stainless-.*"
)
"""The headers that say nothing of an account."""
_NO_KEY = "no-key-was-given"
"""The clients want a key even for a server that takes none."""
_KEY_OPTION = Option("api_key_env")


@dataclass(frozen=True)
class Vendor:
    name: str
    """Also its client's package, and the start of its variables' names."""
    client_class: str
    address: str
    keys: tuple[tuple[str, str], ...]
    """Each variable that may hold its key, with the client's keyword for that."""

    def setting(self, name: str) -> str:
        return os.environ.get(f"{self.name.upper()}_{name}", "")


OPENAI = Vendor("openai", "OpenAI", "https://api.openai.com/v1", (("OPENAI_API_KEY", "api_key"),))
ANTHROPIC = Vendor(
    "anthropic",
    "Anthropic",
    "https://api.anthropic.com",
    (("ANTHROPIC_API_KEY", "api_key"), ("ANTHROPIC_AUTH_TOKEN", "auth_token")),
)


@dataclass
class Servers:
    """A run's servers. The options describe one, so they go to one vendor's models alone."""

    base_url: str | None = field(default=None, repr=False)
    api_key_env: str | None = field(default=None, repr=False)
    header: Headers = field(default=None, repr=False)
    owner: Vendor | None = None
    """Unless it is set, the first vendor that is asked for."""
    _params: Mapping[str, Any] | None = field(default=None, repr=False)
    """Those of the owner's first model, whose headers and query a rewriter needs too."""

    def of(self, vendor: Vendor, params: Mapping[str, Any]) -> Server:
        self.owner = self.owner or vendor
        if vendor != self.owner:
            return Server(vendor)
        self._params = params if self._params is None else self._params
        headers = _headers(extra(self._params, "extra_headers")) | _headers(self.header)
        query = extra(self._params, "extra_query")
        return Server(vendor, self.base_url, self.api_key_env, headers, query)


class Server:
    """An address and its key, as the options and the environment have them now."""

    def __init__(
        self,
        vendor: Vendor,
        base_url: str | None = None,
        api_key_env: str | None = None,
        headers: Mapping[str, str] | None = None,
        query: Mapping[str, Any] | None = None,
    ) -> None:
        self.vendor, self._named_key = vendor, api_key_env
        self._given = base_url or vendor.setting("BASE_URL")
        self._root = _root(self._given or vendor.address)
        if not _is_address(self._root):
            source = Option("base_url") if base_url else f"{vendor.name.upper()}_BASE_URL"
            raise InputError(source, " must be a web address, such as http://localhost:8000/v1.")
        if api_key_env is not None and not credentials.is_variable(api_key_env):
            template = (
                "{} takes the name of an environment variable that is set, not the key itself."
            )
            raise InputError(fill(template, _KEY_OPTION))
        self._address = urlsplit(self._root)
        self.host = self._address.netloc.rpartition("@")[2]
        in_address = parse_qsl(urlsplit(self._given).query, keep_blank_values=True)
        self._query = {**dict(in_address), **(query or {})}
        self._headers = {**self._password_header(), **(headers or {})}
        # Only where the vendor's client would go by itself may it use what it finds by itself.
        self._is_vendors = self._root == _root(vendor.setting("BASE_URL") or vendor.address)
        own_keys = [name for name, _ in vendor.keys if self._is_vendors and _value(name)]
        self._key_name = api_key_env or next(iter(own_keys), "")
        self._key = _value(self._key_name)

    @property
    def credentials(self) -> list[str]:
        from_environment = re.findall(r":[ \t]*(.*\S)", self.vendor.setting("CUSTOM_HEADERS"))
        return [
            self._key,
            *credentials.among(None, self._given),
            *credentials.in_query(
                v for name, v in self._query.items() if credentials.only_admits(name)
            ),
            *credentials.in_headers([*self._headers.values(), *from_environment]),
        ]

    @property
    def is_vendors(self) -> bool:
        """Whether the vendor's client would go here by itself."""
        return self._is_vendors

    @property
    def address(self) -> str:
        """Without its query; empty for the vendor's default."""
        return self._root if self._given else ""

    def routing(self) -> dict[str, Any]:
        """What else may choose the model, as it does at a gateway. A key can change freely."""
        sent = {f"?{name}": value for name, value in self._query.items()} | self._headers
        return {
            name: credentials.settings_in(str(value))
            for name, value in sent.items()
            if not credentials.only_admits(name.lstrip("?"))
        }

    def key_advice(self) -> str:
        if self._named_key:
            return fill("Check the key in {}, which {} names.", self._named_key, _KEY_OPTION)
        if self._is_vendors:
            return f"Check the key in {self._key_name or self.vendor.keys[0][0]}."
        template = "{} gets a key only from the environment variable that you name with {}."
        return fill(template, self.host, _KEY_OPTION)

    def check_key(self, judge: str) -> None:
        if self._named_key and not self._key:
            template = "{} names {}, which is empty or not set in the environment."
            raise InputError(fill(template, _KEY_OPTION, self._named_key))
        if not self._key and not self._given:
            raise InputError(
                f"{judge} needs a key. Set {self.vendor.keys[0][0]} in the environment, ",
                fill("or give {} for a server of your own.", Option("base_url")),
            )
        if not re.fullmatch(r"[ -~]*", self._key):
            raise InputError(
                f"{self._key_name} holds a line break or another character that no key has."
            )

    def client(self, sdk: Any) -> Any:
        keyword = dict(self.vendor.keys).get(self._key_name, "api_key")
        # Retries are ours alone, as the client's would repeat a call that has no credit, and
        # would not count against the cap.
        client = getattr(sdk, self.vendor.client_class)(
            base_url=self._root,
            default_query=self._query,
            max_retries=0,
            http_client=(http := sdk.DefaultHttpxClient()),
            **{keyword: self._key or _NO_KEY},
        )
        ours = [client.auth_headers if self._named_key else {}, self._azure_header(), self._headers]
        http.event_hooks["request"].append(lambda request: self._vet(request, ours))
        return client

    def _vet(self, request: Any, ours: Sequence[Mapping[str, str]]) -> None:
        """The last word on each request's headers, whatever the client found, and wherever a
        redirect leads."""
        is_here = self._is_here(str(request.url))
        for name, value in list(request.headers.items()):
            is_due = is_here and self._is_vendors and _NO_KEY not in value
            if not is_due and not _PLAIN.fullmatch(name):
                del request.headers[name]
        if is_here:
            for headers in ours:
                request.headers.update(headers)

    def _is_here(self, url: str) -> bool:
        (scheme, host, port), there = _origin(self._root), _origin(url)
        is_upgraded_to_https = port == 80 and there == ("https", host, 443)
        return there == (scheme, host, port) or is_upgraded_to_https

    def _azure_header(self) -> dict[str, str]:
        """Azure's services differ in which header they read, so its own client sends both. An
        Entra ID token goes as a bearer token alone."""
        is_azure = "api-version" in self._query or ".azure" in self.host
        is_key = self._key and not self._key.startswith("eyJ")
        return {"api-key": self._key} if is_azure and is_key else {}

    def _password_header(self) -> dict[str, str]:
        user, password = self._address.username or "", self._address.password or ""
        token = b64encode(unquote(f"{user}:{password}").encode()).decode()
        return {"authorization": f"Basic {token}"} if user or password else {}


def extra(params: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    """One of the clients' own `extra_` parameters."""
    given = params.get(name) or {}
    if not isinstance(given, Mapping):
        template = '{} takes {} as a JSON object, such as {{"name": "value"}}.'
        raise InputError(fill(template, Option("param"), name))
    return given


def _headers(given: Headers) -> dict[str, str]:
    """No message shows any of it: a header that is mistyped may be all secret."""
    if not isinstance(given, Mapping):
        assignments = [given] if isinstance(given, str) else given or ()
        given = dict(assignment.partition("=")[::2] for assignment in assignments)
    headers = {}
    for name, value in given.items():
        name, text = name.strip().lower(), "" if value is None else str(value).strip()
        if not re.fullmatch(r"[\w.-]+", name, re.A) or not re.fullmatch(r"[ -~]+", text):
            template = "A header needs a name and a value, in ASCII and on one line, as in {}."
            raise InputError(fill(template, Option("header", {"X-Team": "evals"})))
        headers[name] = text
    return headers


parse_headers = _headers  # Cache keys hold the code of `Servers.of`, with the private name in it.


def _value(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _root(url: str) -> str:
    """What the client adds its route to. Azure's portal shows an address with the route."""
    return _ROUTE.sub("", url.partition("?")[0].rstrip("/"))


def _origin(url: str) -> tuple[str, bytes, int]:
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return parts.scheme, (parts.hostname or "").encode("idna"), port


def _is_address(url: str) -> bool:
    try:
        scheme, host, _ = _origin(url)
        return scheme in ("http", "https") and bool(host) and urlsplit(url).port != 0
    except ValueError:
        return False
