"""Processes that the tests start, and end by their ids."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress

import psutil


def free_ports(count):
    """Below the range that the kernel gives to clients, so that none takes a port meanwhile."""
    ports, first = [], 20000 + os.getpid() % 1000 * 10
    with ExitStack() as held:
        for port in range(first, 32000):
            with suppress(OSError):
                held.enter_context(socket.socket()).bind(("127.0.0.1", port))
                ports.append(port)
            if len(ports) == count:
                return ports
    raise RuntimeError("no free port")


def run(command, **options):
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=1800, check=False, **options
    )
    assert done.returncode == 0, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


class Processes:
    def __init__(self, logs):
        self.logs, self.running, self.peak_bytes = logs, {}, {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with ExitStack() as each:
            for name in list(self.running):
                each.callback(self.stop, name)

    def start(self, name, command, **options):
        with (self.logs / f"{name}.log").open("ab") as log:
            self.running[name] = psutil.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )

    def family(self, name):
        with suppress(psutil.NoSuchProcess):
            return [self.running[name], *self.running[name].children(recursive=True)]
        return []

    def stop(self, name, how=signal.SIGINT):
        family, leader = self.family(name), self.running.pop(name)
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            if how != signal.SIGKILL:
                leader.send_signal(how)
                leader.wait(10)
        # The group holds the children of a leader that died earlier; Postgres's leave the group.
        with suppress(ProcessLookupError):
            os.killpg(leader.pid, signal.SIGKILL)
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        deadline = time.monotonic() + 30
        while alive := [process for process in family if is_alive(process)]:
            assert time.monotonic() < deadline, f"{name} left {alive} running"
            time.sleep(0.1)
        leader.poll()

    def tail(self, name):
        lines = (self.logs / f"{name}.log").read_text(errors="replace").splitlines()
        return "\n".join([f"--- {name}", *(line[:300] for line in lines[-30:])])

    def wait_for(self, what, probe, seconds=300):
        """The probe's first true answer. Fails at once if a service has died."""
        deadline = time.monotonic() + seconds
        while not (answer := probe()):
            for name, process in self.running.items():
                assert process.poll() is None, f"{name} exited\n{self.tail(name)}"
                self._weigh(name)
            logs = map(self.tail, self.running)
            assert time.monotonic() < deadline, "\n".join([f"Waited in vain for {what}.", *logs])
            time.sleep(1)
        return answer

    def _weigh(self, name):
        with suppress(psutil.Error):
            resident = sum(process.memory_info().rss for process in self.family(name))
            self.peak_bytes[name] = max(resident, self.peak_bytes.get(name, 0))


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
