"""A model hub on this machine, so that tests of downloading use no network."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self)
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        file = self.server.folder / name
        if self.server.refusal or not file.is_file():
            self.send_error(self.server.refusal or 404)
            return b""
        content = self.server.altered(file.read_bytes())
        self.send_response(200)
        self.send_header("X-Repo-Commit", revision)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        with suppress(ConnectionError):
            self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


@contextmanager
def serving(folder):
    """Its `variables` send a program's downloads to it. Set `refusal` to a status, or `altered` to spoil the files."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.folder, server.requests, server.refusal, server.altered = folder, [], None, lambda content: content
        server.variables = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()
