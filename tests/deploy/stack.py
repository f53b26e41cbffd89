"""deploy/compose.yaml's own commands, environments and health checks, run on loopback."""

import json
import os
import re
import shutil
import subprocess
from graphlib import TopologicalSorter

from .image import DEPLOY
from .processes import free_ports, run

_PORTS = ("3000", "4000", "5432", "6379")
_ALWAYS = {"AWS_EC2_METADATA_DISABLED": "true", "OMP_NUM_THREADS": "1", "LANG": "C.UTF-8"}


def compose_config(folder, variables):
    """What `docker-compose config` makes of the file, given env.example with these filled in."""
    shutil.copy(DEPLOY / "compose.yaml", folder)
    filled = "".join(f"{name}={value}\n" for name, value in variables.items())
    (folder / ".env").write_text((DEPLOY / "env.example").read_text() + filled)
    command = ["docker-compose", "config", "--format", "json"]
    return json.loads(run(command, cwd=folder, env={"PATH": os.environ["PATH"]}))["services"]


class Stack:
    def __init__(self, image, processes, folder):
        self.image, self.processes, self.folder = image, processes, folder
        self.ports = dict(zip(_PORTS, free_ports(len(_PORTS)), strict=True))
        self.services = {}

    def up(self, variables, before_daemon):
        self.services = compose_config(self.folder, variables)
        workspace = self.image.workdir / "workspace.yaml"
        workspace.write_text(self._here((DEPLOY / "workspace.yaml").read_text()))
        needs = {name: set(each.get("depends_on", ())) for name, each in self.services.items()}
        needs["daemon"].add("webserver")
        order = TopologicalSorter(needs)
        order.prepare()
        while ready := order.get_ready():
            if "daemon" in ready:
                before_daemon()
            started = [name for service in ready for name in self._start_service(service)]
            for name in started:
                self.processes.wait_for(f"{name} to be healthy", lambda n=name: self.is_healthy(n))
            order.done(*ready)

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

    def _start_service(self, service):
        described = self.services[service]
        if service == "postgres":
            self._start_postgres(described["environment"])
            return [service]
        if described["restart"] == "no":
            self.exec(service, *described["command"])
            return []
        replicas = described.get("deploy", {}).get("replicas")
        names = [f"{service}-{n + 1}" for n in range(replicas)] if replicas else [service]
        for name in names:
            self.start(name)
        return names

    def _start_postgres(self, given):
        """What the official image's entry point does with its three variables."""
        home, user = self.folder / "postgres", given["POSTGRES_USER"]
        home.mkdir()
        (home / "password").write_text(given["POSTGRES_PASSWORD"])
        options = {"cwd": home, "env": {"PATH": os.environ["PATH"]} | _ALWAYS}
        if os.geteuid() == 0:
            shutil.chown(home, "nobody")
            options["user"] = "nobody"
        secured = ["--auth=scram-sha-256", "--pwfile=password", f"--username={user}"]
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
