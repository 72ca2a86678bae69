"""The credentials that a saved judge leaves out, and how it is given them again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from judgebias.judge import specs
from judgebias.judge.blueprint import Blueprint
from judgebias.judge.servers import ANTHROPIC, OPENAI, Server, Servers, extra, parse_headers
from judgebias.model import credentials
from judgebias.model.errors import InputError
from judgebias.model.text import Blank, Option, fill, joined

NOT_SAVED = "(not saved)"


class Given(NamedTuple):
    """What the user has typed beside a saved judge."""

    servers: Servers
    params: Mapping[str, Any]
    meant_for: Literal["it", "several", "another"] = "it"
    """Otherwise it only fills what was left out, and what is another's only at the same server."""

    def among(self, recipe: specs.JudgeRecipe) -> Given:
        """As it is for the saved judges in this."""
        members = [*specs.leaves(recipe)]
        if any(map(specs.is_model, members)):
            return self._replace(meant_for="another")
        are_several = sum(map(specs.is_whole, members)) > 1 and not self.servers.base_url
        return (
            self._replace(meant_for="several") if are_several and self.meant_for == "it" else self
        )


def without_credentials(setup: specs.Setup) -> tuple[Servers, dict[str, Any]]:
    """Every header counts as one. The client's `extra_headers` are headers like any other."""
    servers, params = setup.servers, dict(setup.params or {})
    names = parse_headers(extra(params, "extra_headers")) | parse_headers(servers.header)
    params.pop("extra_headers", None)
    address = servers.base_url
    if address and _is_secret(address):
        address = f"{'' if _is_secret(_public(address)) else _public(address)} {NOT_SAVED}".strip()
    return Servers(address, servers.api_key_env, dict.fromkeys(names, NOT_SAVED)), _hidden(params)


def restored(saved: Blueprint, given: Given, *, is_from_file: bool) -> Blueprint:
    """Ready to call, or else an error that says what is missing."""
    for_members = given.among(saved.recipe)

    def within(member: specs.Member) -> specs.Member:
        if isinstance(member, Blueprint):
            return restored(member, for_members, is_from_file=is_from_file)
        if isinstance(member, specs.JudgeRecipe):
            return replace(member, members=tuple(map(within, member.members)))
        return member

    own = saved.setup.servers
    if given.meant_for == "another" and _public(own.base_url) != _public(given.servers.base_url):
        given = Given(Servers(), {})
    servers, params = _servers(own, given), _refilled(saved.setup.params or {}, given.params)
    if missing := [*_missing(servers, params)]:
        said = "The saved judge {} holds no credentials. Give {} again, as when it was saved."
        raise InputError(fill(said, saved.called(""), joined(missing, " and ")))
    if is_from_file and servers.api_key_env != given.servers.api_key_env:
        _check_key(saved, servers)
    recipe = replace(saved.recipe, members=tuple(map(within, saved.recipe.members)))
    return replace(saved, recipe=recipe).with_setup(servers=servers, params=params)


def is_among(given: object, params: object) -> bool:
    """Whether the parameters have all of these values already."""
    if isinstance(given, Mapping) and isinstance(params, Mapping):
        own = {key: one for key, one in given.items() if key != "extra_headers"}
        return all(key in params and is_among(one, params[key]) for key, one in own.items())
    return given == params


def _public(address: str | None) -> str:
    """Without its user, password and query."""
    bare = (address or "").removesuffix(NOT_SAVED).partition("?")[0].rstrip("/ ")
    return re.sub(r"(?<=://).*@", "", bare)


def _servers(own: Servers, given: Given) -> Servers:
    typed, headers = given.servers, parse_headers(own.header)
    more = parse_headers(extra(given.params, "extra_headers")) | parse_headers(typed.header)
    address = typed.base_url or own.base_url
    if given.meant_for != "it":
        headers |= {name: more[name] for name in more if headers.get(name) == NOT_SAVED}
        return Servers(
            address if NOT_SAVED in (own.base_url or "") else own.base_url, own.api_key_env, headers
        )
    # A server that the user names gets no key but the one that they name.
    key = own.api_key_env if _public(own.base_url) == _public(address) else None
    return Servers(address, typed.api_key_env or key, headers | more)


def _check_key(saved: Blueprint, servers: Servers) -> None:
    """A file from someone else must not lead a vendor's key to a server of their choice."""
    sent_to = next(specs.vendors(saved.recipe), OPENAI)
    server = Server(sent_to, servers.base_url)
    for vendor in (OPENAI, ANTHROPIC):
        is_its_key = (servers.api_key_env or "").upper() in dict(vendor.keys)
        if is_its_key and not (vendor == sent_to and server.is_vendors):
            said = "The saved judge {} would send {} to {}. If you want that, give {}."
            option = Option("api_key_env", servers.api_key_env)
            raise InputError(fill(said, saved.called(""), servers.api_key_env, server.host, option))


def _missing(servers: Servers, params: Mapping[str, Any]) -> Iterator[Option]:
    if NOT_SAVED in (servers.base_url or ""):
        yield Option("base_url")
    for keyword, values in (("header", parse_headers(servers.header)), ("param", params)):
        if names := [name for name, value in values.items() if NOT_SAVED in repr(value)]:
            yield Option(keyword, dict.fromkeys(names, Blank("VALUE")))


def _is_secret(text: str, name: str = "") -> bool:
    query = parse_qsl(urlsplit(text).query) if text.startswith(("http://", "https://")) else []
    return bool(
        credentials.among(text, name=name)
        or credentials.redactor()(credentials.settings_in(text)) != text
        or any(credentials.only_admits(key) for key, _ in query)
    )


def _hidden(value: Any, name: str = "", within: str = "") -> Any:
    if isinstance(value, Mapping):
        return {key: _hidden(one, str(key), name) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_hidden(one, name, within) for one in value]
    admits = within.endswith("headers") or (
        within == "extra_query" and credentials.only_admits(name)
    )
    return NOT_SAVED if admits or (isinstance(value, str) and _is_secret(value, name)) else value


def _refilled(saved: Any, given: Any) -> Any:
    if isinstance(saved, Mapping):
        others = given if isinstance(given, Mapping) else {}
        return {key: _refilled(one, others.get(key)) for key, one in saved.items()}
    if isinstance(saved, list) and isinstance(given, list) and len(saved) == len(given):
        return [*map(_refilled, saved, given)]
    return given if saved == NOT_SAVED and given is not None else saved
