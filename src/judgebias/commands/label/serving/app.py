"""The page and its votes over HTTP, for those alone who have its address."""

from __future__ import annotations

import asyncio
import json
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unicodedata import category, normalize

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from judgebias.commands.label import words
from judgebias.commands.label.serving.address import LOOPBACK, Address
from judgebias.commands.label.serving.desk import Desk, NotAsked
from judgebias.model.errors import InputError
from judgebias.report.html.labelling import edition_of, served_page

_LONGEST_BODY = 4096
_LONGEST_NAME = 80
_WAIT, _PAUSE = 10.0, 0.05
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_REFUSED = "This is not the page's address. Open the one that judgebias printed."


@contextmanager
def running(desk: Desk, address: Address) -> Iterator[None]:
    """In a thread of its own, since the caller's may be running a notebook's event loop."""
    closing = threading.Event()
    config = uvicorn.Config(
        _app(desk, address, closing),
        loop="asyncio",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([address.listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        closing.set()
        server.should_exit = True
        thread.join()


def _app(desk: Desk, address: Address, closing: threading.Event) -> Starlette:
    page, edition = served_page(desk.survey), edition_of(desk.survey)
    hosts = [f"{name}:{address.port}" for name in (LOOPBACK, "localhost")]

    async def guard(request: Request, answer: RequestResponseEndpoint) -> Response:
        """Another site can send a browser here, under this name or, through DNS, under its own."""
        host, origin = request.headers.get("host"), request.headers.get("origin")
        token = request.scope["path"].removeprefix("/").partition("/")[0].encode(errors="replace")
        is_ours = host in hosts and origin in (None, f"http://{host}")
        if secrets.compare_digest(token, address.token.encode()) and is_ours:
            response = await answer(request)
        else:
            response = PlainTextResponse(_REFUSED, 403)
        response.headers.update(_HEADERS)
        return response

    async def show(request: Request) -> Response:
        return HTMLResponse(page)

    async def end(request: Request) -> Response:
        """Answers late, so that a rater who is reading learns at once that the work is done."""
        deadline = time.monotonic() + (0 if "now" in request.query_params else _WAIT)
        while not (desk.finished or closing.is_set()) and time.monotonic() < deadline:
            await asyncio.sleep(_PAUSE)
        return JSONResponse({"finished": desk.finished, "edition": edition})

    async def vote(request: Request) -> Response:
        """Without a vote, it only asks what is next."""
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or int(length) > _LONGEST_BODY:
            return Response(status_code=413)
        try:
            said = await request.json()
            rater, cast = _rater(said["rater"]), _cast(said) if "vote" in said else None
            is_current = said["edition"] == edition
        except (ValueError, LookupError, TypeError, RecursionError, ClientDisconnect):
            return Response(status_code=400)
        try:
            if not is_current:
                raise NotAsked
            if cast is None:
                return _Ascii(await run_in_threadpool(desk.view, rater))
            return _Ascii(await run_in_threadpool(desk.cast, rater, *cast))
        except NotAsked:
            return Response(status_code=409)
        except (OSError, InputError) as error:
            desk.tell(words.not_saved(desk.file.name, error))
            return Response(status_code=503)

    routes = [
        Route("/{token}/", show),
        Route("/{token}/end", end),
        Route("/{token}/vote", vote, methods=["POST"]),
    ]
    return Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)])


class _Ascii(JSONResponse):
    """A user's text may hold half of a surrogate pair, which UTF-8 cannot."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def _rater(typed: str) -> str:
    name = " ".join(normalize("NFC", typed).split())
    if not 0 < len(name) <= _LONGEST_NAME or any(category(sign) in ("Cc", "Cs") for sign in name):
        raise ValueError(name)
    return name


def _cast(said: Any) -> tuple[tuple[str, ...], int, str]:
    return tuple(map(str, said["keys"])), int(str(said["number"])), str(said["vote"])
