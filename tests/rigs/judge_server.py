"""A loopback server that answers the Messages API as a scripted judge."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from audit.model import Model

KEY = "dummy-key"
MODEL = "claude-sonnet-4-5"


@dataclass
class Reply:
    """Anything but a good answer. With `hang`, nothing is sent until the server closes."""

    text: str = ""
    stop_reason: str = "end_turn"
    status: int = 200
    hang: bool = False


@dataclass
class Request:
    body: dict

    @property
    def system(self):
        return self.body["system"][0]["text"]

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def shape(self):
        """The name of the class that the answer must fit."""
        return self.body["output_config"]["format"]["schema"]["title"]


class JudgeServer:
    """`answer` is a dict, a `Reply`, or a function from a `Request` to either."""

    def __init__(self, answer=None):
        self.answer = answer
        self.requests = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.judge = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def model(self, name=MODEL, **settings):
        return Model(name, **{"api_key": KEY, "base_url": self.url, "retries": 0, **settings})

    @property
    def variables(self):
        return {
            "ASSAY_JUDGE_MODEL": MODEL,
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        judge = self.server.judge
        request = Request(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        if self.path != "/v1/messages":
            return self._fail(404, "not_found_error", "Not found")
        if self.headers["x-api-key"] != KEY and self.headers["authorization"] != f"Bearer {KEY}":
            return self._fail(401, "authentication_error", "invalid x-api-key")
        judge.requests.append(request)
        reply = judge.answer(request) if callable(judge.answer) else judge.answer
        if not isinstance(reply, Reply):
            reply = Reply(json.dumps(reply))
        if reply.hang:
            return judge.closing.wait()
        if reply.status != 200:
            return self._fail(reply.status, "api_error", reply.text)
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": [{"type": "text", "text": reply.text}] if reply.text else [],
            "stop_reason": reply.stop_reason,
            "stop_sequence": None,
            "usage": {"input_tokens": 1000, "output_tokens": 100},
        }
        return self._send(200, message)

    def _fail(self, status, kind, message):
        self._send(status, {"type": "error", "error": {"type": kind, "message": message}})

    def _send(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
