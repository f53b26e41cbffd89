"""One deployment through the years: written by the first release, upgraded, lost and restored."""

import secrets
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from dagster_bancada.storage.ledger import FORMAT_MARK

from .image import DEPLOY, REPOSITORY
from .operating import delivered, finished, history, let_sensors_look, wait_until_idle
from .processes import Processes, run
from .stack import Stack
from .webserver import Webserver

FIRST_RELEASE = "9b4653f"


class Deployment:
    """The example model on the default storage, a folder, with each month in one process."""

    def __init__(self, folder, image, processes, receiver):
        self.folder, self.image, self.receiver = folder, image, receiver
        self.stack, self.volume = Stack(image, processes, folder), folder / "results"
        self.webserver = Webserver(self.stack.ports["3000"])
        self.variables = {
            "POSTGRES_PASSWORD": secrets.token_hex(24),
            "REDIS_PASSWORD": secrets.token_hex(24),
            "BANCADA_STORAGE": str(self.volume),
            "BANCADA_EXECUTOR": "in_process",
            "BANCADA_WORKERS": "0",
            "RISK_ALERTS": f"{receiver.url('lifecycle')}, {receiver.url('second')}",
        }

    def up(self, checkout=REPOSITORY):
        """Start a checkout's code and deploy/ files, on the image's third-party packages."""
        workdir, deploy = self.folder / f"image-{checkout.name}", checkout / "deploy"
        shutil.copytree(deploy, workdir, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".env"))
        shutil.copy(self.image.workdir / "example.parquet", workdir)
        example = yaml.safe_load((DEPLOY / "models" / "example.yaml").read_text())
        settings = example | {"alerts": "RISK_ALERTS", "start": "2025-07", "window_months": 3}
        (workdir / "models" / "example.yaml").write_text(yaml.safe_dump(settings))
        environment = self.image.environment | {"DAGSTER_HOME": str(workdir)}
        environment |= {} if checkout == REPOSITORY else {"PYTHONPATH": str(checkout)}
        self.stack.image = replace(self.image, workdir=workdir, environment=environment)
        self.stack.up(self.variables, deploy)

    def judge(self, *months):
        for month in months:
            self.webserver.launch("example_monthly", month)
            runs = finished(self.stack, self.webserver, "example_monthly", [month])
            assert runs[-1].status == "SUCCESS"

    def hears(self, *alerts):
        """Return all that was ever received, once these have come and the sensor has looked."""
        delivered(self.stack, self.receiver, "example", alerts, "lifecycle")
        let_sensors_look(self.stack, self.webserver, "example")
        heard = self.receiver.ids("lifecycle", "example")
        assert heard == self.receiver.ids("second", "example") == sorted(set(heard))
        return heard

    def bancada(self, command):
        return self.stack.exec("code", "bancada", command, "models/example.yaml")


@pytest.fixture(scope="module")
def released(scratch):
    folder, archive = scratch / "released", scratch / "released.tar"
    command = ["git", "archive", "--output", archive, FIRST_RELEASE]
    if subprocess.run(command, cwd=REPOSITORY, check=False).returncode:
        pytest.skip("This checkout lacks the first release's commit. Run: git fetch --unshallow")
    shutil.unpack_archive(archive, folder)
    return folder


@pytest.fixture(scope="module")
def deployment(scratch, image, receiver):
    folder = scratch / "lifecycle"
    folder.mkdir()
    with Processes(folder) as processes:
        yield Deployment(folder, image, processes, receiver)


def test_an_upgrade_keeps_the_history_and_pages_nobody_again(deployment, released):
    deployment.up(released)
    stack, find = deployment.stack, "import dagster_bancada; print(dagster_bancada.__file__)"
    assert Path(stack.exec("code", "python", "-c", find).strip()).is_relative_to(released)
    deployment.judge("2025-09", "2025-10")
    heard = deployment.hears("example.2025-10.degradation.1.warning")
    before = history(stack, "example")["results"]
    stack.down()
    migrated = deployment.volume / "example" / FORMAT_MARK
    assert not migrated.exists()

    deployment.up()
    assert deployment.hears() == heard
    assert migrated.exists(), "The sensors migrate a store, with no command from anyone."
    after = history(stack, "example")["results"]
    for key in ("verdict", "auroc"):
        assert [each["result"][key] for each in after] == [each["result"][key] for each in before]
    assert deployment.bancada("verify").count("matches") == 2
    deployment.judge("2025-11")
    later = set(deployment.hears("example.2025-11.degradation.1.critical")) - set(heard)
    assert {alert.split(".")[1] for alert in later} == {"2025-11"}
    months = [run.month for run in deployment.webserver.runs("example_monthly")]
    assert months == ["2025-09", "2025-10", "2025-11"]
    wait_until_idle(stack, deployment.webserver)
    assert {run.status for run in deployment.webserver.runs()} == {"SUCCESS"}


def test_a_restored_backup_verifies_and_carries_on(deployment):
    stack, webserver = deployment.stack, deployment.webserver
    if not stack.processes.running:
        deployment.up()
        deployment.judge("2025-09", "2025-10", "2025-11")
    heard = deployment.hears("example.2025-11.degradation.1.critical")
    wait_until_idle(stack, webserver)
    before, runs = history(stack, "example"), webserver.runs("example_monthly")
    backup = deployment.folder / "results.tar"
    run(["tar", "--create", "--file", backup, "--directory", deployment.volume, "."])
    dump = run(["pg_dump", stack.database])
    stack.down()
    shutil.rmtree(deployment.volume)
    shutil.rmtree(deployment.folder / "postgres")

    stack.start_postgres()
    stack.processes.wait_for("Postgres", lambda: stack.is_healthy("postgres"))
    run(["psql", "--set", "ON_ERROR_STOP=1", stack.database], input=dump)
    deployment.volume.mkdir()
    run(["tar", "--extract", "--file", backup, "--directory", deployment.volume])
    deployment.up()
    assert (history(stack, "example"), webserver.runs("example_monthly")) == (before, runs)
    assert deployment.bancada("verify").count("matches") == 3
    deployment.judge("2025-12")
    later = set(deployment.hears("example.2025-12.degradation.1.critical")) - set(heard)
    assert {alert.split(".")[1] for alert in later} == {"2025-12"}
