"""What an operator does with a running stack, as docs/operations.md gives it."""

import json
from functools import partial


def backfill(stack, model, first, last, *more):
    command = ["dagster", "job", "backfill", "-w", "workspace.yaml", "-j", f"{model}_monthly"]
    stack.exec("daemon", *command, "--from", first, "--to", last, "--noprompt", *more)


def finished(stack, webserver, job, months, seconds=600):
    """Every run of these months, retries included, once none is left to come."""

    def probe():
        runs = [run for run in webserver.runs(job) if run.month in months]
        last = {run.month: run for run in runs}
        return len(last) == len(months) and all(run.is_final for run in last.values()) and runs

    return stack.processes.wait_for(f"{job} to finish", probe, seconds)


def wait_until_idle(stack, webserver):
    """The refresh sensor starts runs of its own."""
    stack.processes.wait_for("every run to end", lambda: all(r.is_final for r in webserver.runs()))


def limit_reads(stack, limit):
    stack.exec("daemon", "dagster", "instance", "concurrency", "set", "bancada_reads", str(limit))


def history(stack, model):
    return json.loads(stack.exec("code", "bancada", "history", f"models/{model}.yaml", "--json"))


def delivered(stack, receiver, model, expected, inbox="platform"):
    def probe():
        return set(expected) <= set(receiver.ids(inbox, model))

    stack.processes.wait_for(f"the alerts {expected}", probe)
    return receiver.ids(inbox, model)


def let_sensors_look(stack, webserver, *models):
    """A tick's time is in Postgres's zone, so it is compared only with other ticks'."""
    latest = {
        sensor: max((tick["timestamp"] for tick in webserver.ticks(sensor)), default=0)
        for sensor in (f"{model}_alerts" for model in models)
    }
    for sensor, since in latest.items():
        ticked = partial(webserver.has_ticked, sensor, since)
        stack.processes.wait_for("the sensor to look again", ticked)
