"""deploy/compose.yaml's own commands, environments and health checks, run on loopback."""

import json
import os
import re
import shutil
import subprocess
from graphlib import TopologicalSorter

from .image import DEPLOY
from .processes import free_ports, run
from .webserver import Webserver

_PORTS = ("3000", "4000", "5432", "6379")
_ALWAYS = {"AWS_EC2_METADATA_DISABLED": "true", "OMP_NUM_THREADS": "1", "LANG": "C.UTF-8"}


def compose_config(folder, variables, deploy=DEPLOY):
    """What `docker-compose config` makes of the file, given env.example with these filled in."""
    shutil.copy(deploy / "compose.yaml", folder)
    filled = "".join(f"{name}={value}\n" for name, value in variables.items())
    (folder / ".env").write_text((deploy / "env.example").read_text() + filled)
    command = ["docker-compose", "config", "--format", "json"]
    return json.loads(run(command, cwd=folder, env={"PATH": os.environ["PATH"]}))["services"]


class Stack:
    def __init__(self, image, processes, folder):
        self.image, self.processes, self.folder = image, processes, folder
        self.ports = dict(zip(_PORTS, free_ports(len(_PORTS)), strict=True))
        self.services = {}

    def up(self, variables, deploy=DEPLOY):
        self.services = compose_config(self.folder, variables, deploy)
        workspace = self.image.workdir / "workspace.yaml"
        workspace.write_text(self._here((deploy / "workspace.yaml").read_text()))
        needs = {name: set(each.get("depends_on", ())) for name, each in self.services.items()}
        needs["daemon"].add("webserver")
        order = TopologicalSorter(needs)
        order.prepare()
        while ready := order.get_ready():
            if "daemon" in ready:
                # Or a test that runs at six in the morning would meet runs that it did not start.
                Webserver(self.ports["3000"]).stop_schedules()
            started = [name for service in ready for name in self._start_service(service)]
            for name in started:
                self.processes.wait_for(f"{name} to be healthy", lambda n=name: self.is_healthy(n))
            order.done(*ready)

    def down(self):
        for name in reversed(list(self.processes.running)):
            self.processes.stop(name)

    def start(self, name):
        command = map(self._here, self._service(name)["command"])
        self.processes.start(name, list(command), **self._options(name))

    def is_healthy(self, name):
        kind, *test = map(self._here, self._service(name)["healthcheck"]["test"])
        assert kind == "CMD"
        options = self._options(name) | {"capture_output": True, "timeout": 120}
        return subprocess.run(test, check=False, **options).returncode == 0

    def exec(self, name, *command):
        """Like `docker compose exec`."""
        return run(command, **self._options(name))

    @property
    def database(self):
        password = self.services["postgres"]["environment"]["POSTGRES_PASSWORD"]
        return f"postgresql://dagster:{password}@127.0.0.1:{self.ports['5432']}/dagster"

    def _start_service(self, service):
        described = self.services[service]
        if service == "postgres":
            if service not in self.processes.running:
                self.start_postgres()
            return [service]
        if described["restart"] == "no":
            self.exec(service, *described["command"])
            return []
        replicas = described.get("deploy", {}).get("replicas")
        names = [service] if replicas is None else [f"{service}-{n + 1}" for n in range(replicas)]
        for name in names:
            self.start(name)
        return names

    def start_postgres(self):
        """What the official image's entry point does with its three variables."""
        home, given = self.folder / "postgres", self.services["postgres"]["environment"]
        options = {"cwd": home, "env": {"PATH": os.environ["PATH"]} | _ALWAYS}
        options |= {"user": "nobody"} if os.geteuid() == 0 else {}
        if not home.exists():
            home.mkdir()
            (home / "password").write_text(given["POSTGRES_PASSWORD"])
            if "user" in options:
                shutil.chown(home, "nobody")
            user = f"--username={given['POSTGRES_USER']}"
            secured = ["--auth=scram-sha-256", "--pwfile=password", user]
            run(["initdb", "--no-sync", *secured, "data"], **options)
            create = f"CREATE DATABASE {given['POSTGRES_DB']}"
            run(["postgres", "--single", "-D", "data", "postgres"], input=create, **options)
        # A zone that is no model's, so that a query which leans on the server's own goes wrong.
        settings = ["--timezone=Asia/Tokyo", "--unix-socket-directories=", "--fsync=off"]
        address = ["-h", "127.0.0.1", "-p", str(self.ports["5432"])]
        self.processes.start("postgres", ["postgres", "-D", "data", *address, *settings], **options)

    def _service(self, name):
        return self.services[name.partition("-")[0]]

    def _options(self, name):
        given = self._service(name).get("environment", {})
        home = self.folder / "homes" / name
        home.mkdir(parents=True, exist_ok=True)
        environment = (
            self.image.environment
            | {variable: self._here(value) for variable, value in given.items()}
            | {"HOSTNAME": name, "HOME": str(home)}
            | _ALWAYS
        )
        return {"cwd": self.image.workdir, "env": environment}

    def _here(self, text):
        """Containers' names become loopback, their ports free ones, and their paths the image's."""
        hosts = r"0\.0\.0\.0|^postgres$|(?<=@)redis(?=:)|(?<=host: )code"
        text = re.sub(hosts, "127.0.0.1", text).replace("$$", "$")
        text = re.sub(rf"\b({'|'.join(_PORTS)})\b", lambda port: str(self.ports[port[0]]), text)
        return self.image.inside(text)
