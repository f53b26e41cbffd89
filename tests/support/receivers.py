"""Real receivers of alerts, on loopback."""

import io
import json
import socket
import threading
import time
from contextlib import contextmanager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from unittest import mock

import requests
from aiosmtpd.controller import Controller

# Their hosts are fixed, so these URLs may be used only inside `hosted_services`.
PAGERDUTY = "pagerduty://routingkey@apikey"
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


@contextmanager
def hosted_services():
    """Catch every HTTP request of this process before it leaves, and keep its JSON.

    As PagerDuty does, it refuses a summary of over 1,024 characters and keeps the open incidents.
    """
    hosted = SimpleNamespace(received=[], open=set(), opened=[], refuses=lambda payload: False)

    def answer(adapter, request, **options):
        payload, response = json.loads(request.body), requests.Response()
        too_long = len(payload.get("payload", {}).get("summary", "")) > 1024
        response.status_code = 400 if too_long or hosted.refuses(payload) else 200
        response.raw, response.request = io.BytesIO(b"ok"), request
        if response.ok:
            hosted.received.append(payload)
            key = payload.get("dedup_key", f"unnamed-{len(hosted.received)}")
            if payload.get("event_action") == "resolve":
                hosted.open.discard(key)
            elif payload.get("event_action") == "trigger" and key not in hosted.open:
                hosted.open.add(key)
                hosted.opened.append(key)
        return response

    with (
        mock.patch.object(requests.adapters.HTTPAdapter, "send", answer),
        mock.patch("apprise.URLBase.throttle"),
    ):
        yield hosted
