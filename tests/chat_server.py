"""A loopback server with OpenAI's chat API, around any function from messages to text."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A whole HTTP response. The body is JSON, or bytes."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **fields):
    """A chat completion whose message has this content, and any other fields."""
    message = {"role": "assistant", "content": content, **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Raw(200, {"id": "0", "object": "chat.completion", "choices": [choice]})


def error(status, message="Something went wrong", code=None, **headers):
    """An error in OpenAI's shape. `retry_after=1` sends the header Retry-After."""
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Raw(status, {"error": {"message": message, "code": code}}, headers)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _send(self, raw):
        body = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", **raw.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _refusal(self, path):
        server, given = self.server, self.headers["Authorization"]
        server.seen.append((self.path, dict(self.headers)))
        if self.path.partition("?")[0] != path:
            return Raw(404, {"detail": "Not Found"})
        if server.key and given != f"Bearer {server.key}":
            return error(401, f"Incorrect API key provided: {given}")
        return None

    def do_GET(self):
        listed = [{"id": name} if isinstance(name, str) else name for name in self.server.models]
        self._send(self._refusal("/v1/models") or Raw(200, {"object": "list", "data": listed}))

    def _answer(self, body):
        server = self.server
        if refusal := self._refusal("/v1/chat/completions"):
            return refusal
        if body["model"] not in server.models and server.checks_model:
            return error(404, f"The model `{body['model']}` does not exist", "model_not_found")
        with server.lock:
            server.requests.append(body)
            server.times.append(time.monotonic())
            if server.faults:
                return server.faults.pop(0)
        time.sleep(server.latency)
        result = server.reply(body if server.whole_body else body["messages"])
        return result if isinstance(result, Raw) else completion(result)

    def do_POST(self):
        answer = self._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if isinstance(answer, Raw):
            self._send(answer)
            return
        self.close_connection = True
        if answer == "hang":
            self.server.closing.wait()
        elif answer == "trickle":
            self.send_response(200)
            self.end_headers()
            while not self.server.closing.wait(0.02):
                self.wfile.write(b" ")

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


@contextmanager
def serving_chat(reply, latency=0.0, faults=(), key=None, models=(), whole_body=False):
    """Serve `reply(messages)` at `.url`. It returns text, None, `completion(...)` or `error(...)`.

    Each request takes one of `faults` while any is left: a response, `hang`, `trickle` or `drop`.
    With `key` or `models`, others are turned away. With `whole_body`, `reply` gets the request's
    whole JSON, with its `seed`. `.requests` has the JSON of each chat request, `.times` when it
    came, and `.seen` the path and headers of every request.
    """
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.reply, server.latency, server.faults = reply, latency, list(faults)
        server.key, server.whole_body = key, whole_body
        server.models, server.checks_model = list(models), bool(models)
        server.requests, server.times, server.seen = [], [], []
        server.lock, server.closing = threading.Lock(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
