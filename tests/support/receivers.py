"""Real receivers of alerts, on loopback."""

import json
import socket
import threading
import time
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from unittest import mock
from urllib.parse import unquote, urlsplit

import requests
from aiosmtpd.controller import Controller

# Their hosts are fixed, so these URLs may be used only inside `hosted_services`.
PAGERDUTY = "pagerduty://routingkey@apikey"
OPSGENIE = "opsgenie://apikey"
JIRA = "jira://apikey"
VICTOROPS = "victorops://routingkey@apikey"
TEAMS = "workflows://teams.invalid:443/workflowid/signature"
GOOGLE_CHAT = "gchat://workspace/key/token"
SLACK = "slack://T0000000/B0000000/XXXXXXXXXXXXXXXXXXXXXXXX"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)


@contextmanager
def webhook():
    hook = SimpleNamespace(received=[], status=200, requests=0, delay=0)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            hook.requests += 1
            if hook.status == 200:
                hook.received.append(message)
            time.sleep(hook.delay)
            self.send_response(hook.status)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        hook.url = f"json://robot:s3cr3t@127.0.0.1:{server.server_port}/t0k3n"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield hook
        server.shutdown()


@contextmanager
def mailbox():
    box = SimpleNamespace(received=[])

    class Handler:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
            box.received.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    controller = Controller(Handler(), hostname="127.0.0.1", port=free_port(), ready_timeout=30)
    box.url = f"mailto://127.0.0.1:{controller.port}?from=bancada@example.com&to=risk@example.com"
    controller.start()
    yield box
    controller.stop()


class _Hosted:
    """The hosted services, as their documentation describes them. Only `apikey` is accepted."""

    def __init__(self):
        self.received, self.paths, self.refuses = [], [], lambda payload: False
        self.open, self.opened, self.priority = set(), [], {}

    def answer(self, path, headers, payload):
        summary = payload.get("payload", {}).get("summary", "")
        if self.refuses(payload) or len(summary) > 1024 or len(payload.get("message", "")) > 130:
            return 400
        if "/v2/alerts" in path:
            status = self._opsgenie(path, headers, payload)
        elif "victorops" in path:
            status = self._victorops(path, payload)
        else:
            status = self._pagerduty(payload) if "pagerduty" in path else 200
        if status < 400:
            self.received.append(payload)
            self.paths.append(path)
        return status

    def _pagerduty(self, payload):
        if payload["routing_key"] != "routingkey":
            return 400
        key = payload.get("dedup_key", f"unnamed-{len(self.received)}")
        if payload.get("event_action") == "resolve":
            self.open.discard(key)
        elif payload.get("event_action") == "trigger":
            self._open(key, payload["payload"]["severity"])
        return 202

    def _opsgenie(self, path, headers, payload):
        if headers["Authorization"] != "GenieKey apikey":
            return 401
        *_, key, action = map(unquote, urlsplit(path).path.split("/"))
        if action == "alerts":
            self._open(payload.get("alias", f"unnamed-{len(self.received)}"), payload["priority"])
        elif path.endswith("?identifierType=alias") and key in self.open:
            if action == "close":
                self.open.remove(key)
            elif action == "priority":
                self.priority[key] = payload["priority"]
        return 202

    def _victorops(self, path, payload):
        if "/alert/apikey/" not in path:
            return 404
        if payload["message_type"] == "RECOVERY":
            self.open.discard(payload["entity_id"])
        elif payload["message_type"] != "INFO":
            self._open(payload["entity_id"], payload["message_type"])
        return 200

    def _open(self, key, priority):
        if key not in self.open:
            self.open.add(key)
            self.opened.append(key)
            self.priority[key] = priority


@contextmanager
def hosted_services():
    """Turn every HTTP request of this process to a receiver on loopback, before it leaves."""
    hosted, send = _Hosted(), requests.adapters.HTTPAdapter.send

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(hosted.answer(self.path, self.headers, payload))
            self.end_headers()
            self.wfile.write(b"ok" if "slack" in self.path else b'{"requestId": "1"}')

        def do_PUT(self):
            self.do_POST()

        def log_message(self, *arguments):
            pass

    def to_loopback(adapter, request, **options):
        request.url = f"http://127.0.0.1:{server.server_port}/{request.url.partition('://')[2]}"
        return send(adapter, request, **options | {"proxies": {}})

    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        mock.patch.object(requests.adapters.HTTPAdapter, "send", to_loopback),
        mock.patch("apprise.URLBase.throttle"),
    ):
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield hosted
        finally:
            server.shutdown()
