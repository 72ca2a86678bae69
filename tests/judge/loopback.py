"""A server on this machine that speaks the three APIs, with replies that a test scripts."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Says:
    text: str | None
    cut_off: bool = False
    refusal: str | None = None
    tokens: list | None = None
    """(token, {alternative: logprob})"""
    input_tokens: int = 11
    stop: str | None = ""
    """In place of the usual ending."""
    model: str | None = None
    fingerprint: str | None = None


@dataclass
class Http:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def error(status, message, headers=None, **fields):
    return Http(status, {"error": {"message": message, **fields}}, headers or {})


def logprobs_of(says):
    return [
        {
            "token": token,
            "logprob": top.get(token, 0.0),
            "top_logprobs": [{"token": t, "logprob": p} for t, p in top.items()],
        }
        for token, top in says.tokens or ()
    ]


def as_openai(says):
    choice = {
        "index": 0,
        "finish_reason": "length" if says.cut_off else "stop",
        "message": {"role": "assistant", "content": says.text, "refusal": says.refusal},
    }
    if says.tokens:
        choice["logprobs"] = {"content": logprobs_of(says)}
    usage = {"prompt_tokens": says.input_tokens, "completion_tokens": 3}
    if says.stop != "":
        choice["finish_reason"] = says.stop
    served = {"model": says.model, "system_fingerprint": says.fingerprint}
    return {"object": "chat.completion", "choices": [choice], "usage": usage, **served}


def as_response(says):
    part = {"type": "output_text", "text": says.text or "", "logprobs": logprobs_of(says)}
    part = {"type": "refusal", "refusal": says.refusal} if says.refusal else part
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "[[C]]"}]}
    reason = "max_output_tokens" if says.cut_off else says.stop
    return {
        "object": "response",
        "model": says.model,
        "status": "incomplete" if reason else None if says.stop is None else "completed",
        "error": None,
        "incomplete_details": {"reason": reason} if reason else None,
        "output": [thought, {"type": "message", "role": "assistant", "content": [part]}],
        "usage": {"input_tokens": says.input_tokens, "output_tokens": 3},
    }


def as_anthropic(says):
    thought = {"type": "thinking", "thinking": "[[C]]", "signature": ""}
    usual = "refusal" if says.refusal else "max_tokens" if says.cut_off else "end_turn"
    return {
        "type": "message",
        "model": says.model,
        "content": [thought, {"type": "text", "text": says.text}] if says.text else [],
        "stop_reason": usual if says.stop == "" else says.stop,
        "usage": {"input_tokens": says.input_tokens, "output_tokens": 3},
    }


SHAPES = {"completions": as_openai, "responses": as_response, "messages": as_anthropic}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.paths.append(self.path)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        turns = [one for one in request.get("input") or request["messages"] if "role" in one]
        is_further = len(turns) > 2 and turns[-2]["role"] == "assistant"
        if is_further:
            reply = self.server.further(turns[-3]["content"], turns[-1]["content"])
        else:
            reply = self.server.script(turns[-1]["content"])
        reply = Says(reply) if isinstance(reply, str) else reply
        if isinstance(reply, Says):
            reply = Http(200, SHAPES[self.path.partition("?")[0].rpartition("/")[2]](reply))
        is_page = isinstance(reply.body, str)
        body = (reply.body if is_page else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(body)))
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Loopback(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script=lambda prompt: "[[A]]"):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.paths, self.headers = script, [], [], []
        self.further = lambda prompt, asked: "NONE"
        """Its answer when it is asked for the verdict of an unclear reply."""
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def handle_error(self, *_):
        """A client that was killed, or has timed out, leaves a broken pipe."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
