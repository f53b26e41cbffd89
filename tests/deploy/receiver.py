"""A webhook on loopback that keeps the id of every alert that reaches it."""

import json
import re
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.received = defaultdict(list)

    def url(self, inbox):
        return f"json://127.0.0.1:{self.server_port}/{inbox}"

    def ids(self, inbox, model):
        return sorted(each for each in self.received[inbox] if each.startswith(f"{model}."))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        alert = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.received[self.path.strip("/")] += re.findall(
            "^Id: (.*)", alert["message"], re.M
        )
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
