import os
import secrets
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import boto3
import pytest

from . import models
from .image import Image
from .processes import Processes, free_ports
from .receiver import receiving
from .stack import Stack
from .webserver import Webserver

PEAK_BYTES = pytest.StashKey[dict]()


def pytest_configure():
    # Teardown then runs, and stops the servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def pytest_terminal_summary(terminalreporter, config):
    for name, peak in config.stash.get(PEAK_BYTES, {}).items():
        terminalreporter.line(f"Peak resident memory of {name}: {peak / 2**20:.0f} MiB")


@pytest.fixture(scope="session")
def scratch(request):
    """Not tmp_path, which Postgres could not reach as another user. Kept after a failure."""
    needed = (
        "initdb",
        "postgres",
        "pg_dump",
        "psql",
        "redis-server",
        "redis-cli",
        "docker-compose",
    )
    missing = [program for program in needed if not shutil.which(program)]
    assert not missing, f"{missing} are not on PATH. Run: source .ci/install-servers"
    folder = Path(tempfile.mkdtemp(prefix="bancada-deploy-"))
    folder.chmod(0o755)
    yield folder
    if not request.session.testsfailed:
        shutil.rmtree(folder)


@pytest.fixture(scope="session")
def image(scratch):
    return Image(scratch / "image").build()


@pytest.fixture(scope="session")
def s3(scratch):
    """The variables that lead to the mock, which are set for this process too."""
    (port,) = free_ports(1)
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "NO_PROXY": "127.0.0.1",
    }

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with pytest.MonkeyPatch.context() as patch, Processes(scratch) as processes:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)
        server = Path(__file__).with_name("s3_server.py")
        processes.start("s3", [sys.executable, "-P", server, str(port)])
        processes.wait_for("the S3 server", is_listening)
        boto3.client("s3").create_bucket(Bucket="results")
        yield variables


@pytest.fixture(scope="session")
def receiver():
    with receiving() as receiver:
        yield receiver


@pytest.fixture(scope="module")
def stack(request, scratch, image, s3, receiver):
    with Processes(scratch) as processes:
        request.config.stash[PEAK_BYTES] = processes.peak_bytes
        stack, password = Stack(image, processes, scratch), secrets.token_hex(24)
        database = (
            f"postgresql+psycopg2://dagster:{password}@127.0.0.1:{stack.ports['5432']}/dagster"
        )
        (scratch / "embedded").mkdir()
        models.write_models(
            image.workdir / "models", scratch / "embedded", receiver.url("embedded")
        )
        variables = s3 | {
            "POSTGRES_PASSWORD": password,
            "REDIS_PASSWORD": secrets.token_hex(24),
            "BANCADA_STORAGE": "s3://results/platform",
            "BANCADA_LEASE_SECONDS": "20",
            "WAREHOUSE_URL": database,
            "RISK_ALERTS": receiver.url("platform"),
        }
        stack.up(
            variables,
        )
        models.fill_database(database)
        yield stack


@pytest.fixture(scope="module")
def webserver(stack):
    return Webserver(stack.ports["3000"])
