"""A web server on the loopback address that can misbehave."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers.get("Range")))
        server.logins.append(self.headers.get("Authorization"))
        if server.answers:
            status, headers, data = server.answers.pop(0)
            self.send_response(status)
            for name, value in ({"Content-Length": len(data)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)
            return
        if self.path not in server.files:
            self.send_error(404)
            return
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.ranges else 0
        data = server.files[self.path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data)))
        if start:
            size = start + len(data)
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(data[: server.cuts.pop(0) if server.cuts else None])

    def log_message(self, *args):
        pass


@contextmanager
def serving(files, tls=None):
    """Serves `files`, by path. Each number in `.cuts` ends one response after so many bytes.

    Each (status, headers, body) in `.answers` takes the place of one response.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.requests, server.cuts, server.ranges = files, [], [], True
        server.answers, server.logins = [], []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
