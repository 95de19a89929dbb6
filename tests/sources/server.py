"""A loopback server for downloads, which can misbehave on request."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Range"]))
        fault = server.faults.pop(0) if server.faults else None
        body = server.files.get(self.path.lstrip("/"))
        if fault == "hang":
            server.closing.wait()
            return
        if body is None or isinstance(fault, int):
            self.send_error(fault or 404)
            return
        resumed = server.resumes and self.headers["Range"]
        if resumed:
            body = body[int(resumed.removeprefix("bytes=").rstrip("-")) :]
        self.send_response(206 if resumed else 200)
        self.send_header("Content-Length", str(len(body)))
        if self.path.endswith(".tgz"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault in ("cut", "stall") else body)
        if fault == "stall":
            server.closing.wait()

    def log_message(self, *_):
        pass


@contextmanager
def serving(files, faults=(), resumes=True):
    """Serve `files`, name to bytes. Each request takes one of `faults` while any is left.

    A fault is an HTTP status, `hang` (no answer), `cut` (half the body) or `stall` (both).
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.faults, server.resumes = files, list(faults), resumes
        server.requests, server.closing = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
