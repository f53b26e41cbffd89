"""moto on loopback, a request at a time: its conditional PUT looks, then writes, with no lock."""

import logging
import sys
import threading

from moto.server import create_backend_app
from werkzeug.serving import run_simple

moto, one_at_a_time = create_backend_app("s3"), threading.Lock()


def serve(environ, start_response):
    with one_at_a_time:
        return list(moto(environ, start_response))


logging.getLogger("werkzeug").setLevel(logging.ERROR)
run_simple("127.0.0.1", int(sys.argv[1]), serve, threaded=True)
