"""A scripted model server on loopback: Anthropic Messages, OpenAI Chat and OpenAI Responses.

    with ModelServer([Reply(calls=[Call("bash", {"command": "ls"})]), Reply("Done.")]) as server:
        ...  # server.variables holds a dummy key and the address for each provider

The script is a list, whose last answer repeats, or a function from a Request to an answer.
Like the real services, it refuses a wrong key and a conversation that is not well formed.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.rigs import model_wire as wire
from tests.rigs.model_wire import Call, Reply

__all__ = ["KEY", "Call", "Failure", "ModelServer", "Reply", "Request"]

KEY = "sk-dummy-7c1e9a40b2d85f36"
ROUTES = {
    "/v1/messages": "messages",
    "/v1/chat/completions": "chat",
    "/v1/responses": "responses",
}


@dataclass
class Failure:
    status: int
    message: str = "It failed."
    headers: dict = field(default_factory=lambda: {"retry-after": "0"})


@dataclass
class Request:
    route: str
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """The whole request, to search in."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def last(self):
        return json.dumps(self.body.get("messages", self.body.get("input"))[-1], ensure_ascii=False)


def _blocks(message, kind):
    content = message["content"]
    return [] if isinstance(content, str) else [b for b in content if b["type"] == kind]


def _messages_problem(body):
    if "max_tokens" not in body:
        return "max_tokens: Field required"
    if json.dumps(body).count('"cache_control":') > 4:
        return "A maximum of 4 blocks with cache_control may be provided."
    turns = [message for message in body["messages"] if message["role"] != "system"]
    if not turns or turns[0]["role"] != "user" or turns[-1]["role"] != "user":
        return "The conversation must start and end with a user message."
    owed = set()
    for message in turns:
        if not message["content"] or any(not b["text"].strip() for b in _blocks(message, "text")):
            return "messages: text content blocks must be non-empty"
        if {block["tool_use_id"] for block in _blocks(message, "tool_result")} != owed:
            return "Each tool_use block must have a tool_result block in the next message."
        if any(not isinstance(block["input"], dict) for block in _blocks(message, "tool_use")):
            return "tool_use.input: Input should be a valid dictionary"
        owed = {block["id"] for block in _blocks(message, "tool_use")}
    return None


def _chat_problem(body):
    owed = set()
    for message in body["messages"]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in owed:
                return "A message with role 'tool' must answer a preceding 'tool_calls'."
            owed.remove(message["tool_call_id"])
        elif owed:
            break
        else:
            owed = {call["id"] for call in message.get("tool_calls") or []}
    return "A message with 'tool_calls' must be followed by tool messages." if owed else None


PROBLEMS = {"messages": _messages_problem, "chat": _chat_problem, "responses": lambda body: None}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            return self._send(200, {"input_tokens": len(json.dumps(body)) // 4})
        if path not in ROUTES:
            return self._send(404, wire.error_body("chat", 404, "Not found"))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(ROUTES[path], self.path, headers, body)
        answer = self.server.owner.answer(request)
        if isinstance(answer, Failure):
            error = wire.error_body(request.route, answer.status, answer.message)
            return self._send(answer.status, error, answer.headers)
        if body.get("stream"):
            return self._stream(answer, request)
        if answer.pause:
            answer.pause()
        return self._send(200, wire.BODIES[request.route](answer, body))

    def _send(self, status, body, headers=()):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, reply, request):
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for number, event in enumerate(wire.EVENTS[request.route](reply, request.body)):
            if number == 1 and reply.pause:
                reply.pause()
            if number == reply.break_after:
                self.close_connection = True
                return
            if number == reply.fail_after:
                self._chunk(wire.frame(wire.error_event(request.route)))
                break
            self._chunk(wire.frame(event))
        self._chunk(b"")

    def _chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class ModelServer:
    def __init__(self, script, keep_requests=True):
        self.script = script
        self.requests = []
        self.count = 0
        self._keep_requests = keep_requests
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def variables(self):
        return {
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": f"{self.url}/v1",
        }

    def answer(self, request):
        given = request.headers.get("x-api-key") or request.headers.get("authorization", "")
        if given.removeprefix("Bearer ") != KEY:
            return Failure(401, f"Incorrect API key provided: {given}")
        if problem := PROBLEMS[request.route](request.body):
            return Failure(400, problem)
        with self._lock:
            self.count += 1
            if self._keep_requests:
                self.requests.append(request)
            if callable(self.script):
                return self.script(request)
            return self.script[min(self.count, len(self.script)) - 1]
