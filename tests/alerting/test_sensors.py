"""Failed runs and outages, through the real sensors on a real Dagster instance."""

import os
from datetime import UTC, datetime

import dagster as dg
import pytest
from planted import alert
from receivers import webhook

from dagster_bancada.graph import build_definitions, outages
from dagster_bancada.graph.folder import folder_definitions
from dagster_bancada.graph.sensors import UndeliveredError

JOB = "card_fraud_monthly"


class Daemon:
    """As Dagster's does, it keeps the cursor of a tick only if the tick did not raise."""

    def __init__(self, planted, instance):
        self.planted, self.instance, self.cursor = planted, instance, None
        self.definitions = build_definitions(planted.settings)

    def run(self, *, fails=True, **tags):
        @dg.op
        def step():
            assert not fails

        tags = {f"dagster/{name}": value for name, value in tags.items()}
        job = dg.GraphDefinition(JOB, node_defs=[step]).to_job()
        done = job.execute_in_process(
            {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            instance=self.instance,
            raise_on_error=False,
            tags=tags | {"dagster/partition": "2025-01"},
        )
        if fails:
            context = dg.build_run_status_sensor_context(
                "card_fraud_failures", done.get_run_failure_event(), self.instance, done.dagster_run
            )
            self.definitions.resolve_sensor_def("card_fraud_failures")(context.for_run_failure())
        return done.run_id

    def tick(self, times=1):
        """Return the error of the last tick, if it was red."""
        for _ in range(times):
            self.planted.wait(seconds=30)
            context = dg.build_sensor_context(instance=self.instance, cursor=self.cursor)
            try:
                tick = self.definitions.resolve_sensor_def("card_fraud_alerts").evaluate_tick(
                    context
                )
                self.cursor, red = tick.cursor, None
            except Exception as error:
                red = error
        return red


@pytest.fixture
def daemon(planted, hook, monkeypatch):
    planted.now = datetime.now(UTC)
    monkeypatch.setattr("dagster_bancada.pipeline.model.now", lambda: planted.now)
    planted.change(alerts=hook.url)
    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
        yield Daemon(planted, instance)


def told(hook):
    return [f"{each['title'].split()[0]} {each['title'].split()[-1]}" for each in hook.received]


def test_a_run_that_fails_while_storage_is_down_pages_twice_and_once_each(daemon, hook):
    store = daemon.planted.folder / "store"
    store.write_text("A file where the folder should be.")
    daemon.run()
    assert daemon.tick(3) is not None
    assert hook.received == []
    assert daemon.tick(30) is not None
    assert told(hook) == ["[critical] (monitor_down)"]
    assert str(store) in hook.received[0]["message"]
    store.unlink()
    assert daemon.tick(10) is None
    assert told(hook)[1:] == ["[warning] (run_failed)", "[Resolved] (monitor_down)"]


def test_a_short_fault_pages_nobody_and_damage_does(daemon, hook):
    ledger = daemon.planted.model.ledger
    for ticks in (3, 6):
        assert hook.received == []
        ledger.files.write("outbox/messages/0001.json", b"{")
        ledger.touch()
        daemon.tick(ticks)
        ledger.files.remove("outbox/messages")
        daemon.tick(3)
    assert told(hook) == ["[critical] (monitor_down)", "[Resolved] (monitor_down)"]
    assert "0001.json is damaged" in hook.received[0]["message"]


def test_storage_that_hangs_pages_a_live_receiver_once(daemon, hook, monkeypatch):
    monkeypatch.setattr(outages, "SECONDS_TO_WORK", 0.01)
    (pipe := daemon.planted.folder / "store/card_fraud/revision").parent.mkdir(parents=True)
    os.mkfifo(pipe)  # Reading it waits for a writer.
    with webhook() as dead:
        dead.status = 503
        daemon.planted.change(alerts=f"{dead.url}, {hook.url}")
        daemon.definitions = build_definitions(daemon.planted.settings)
        daemon.tick(40)
    pipe.write_text("")
    assert (told(hook), dead.requests) == (["[critical] (monitor_down)"], 6)


def test_a_receiver_that_is_down_turns_the_tick_red_and_is_no_outage(daemon, hook):
    hook.status = 503
    daemon.planted.queue(alert(1, "blind"))
    assert isinstance(daemon.tick(10), UndeliveredError)
    assert (hook.requests, daemon.cursor) == (4, None)


@pytest.mark.parametrize(
    ("asset", "month", "said"),
    [("verdict", "2025-03", "a verdict for 2025-03"), ("watch", None, "a daily watch")],
)
def test_runs_that_write_to_another_disk_are_an_outage(daemon, hook, asset, month, said):
    assert daemon.tick(3) is None
    made = dg.AssetMaterialization(["card_fraud", asset], partition=month)
    daemon.instance.report_runless_asset_event(made)
    assert "must share `storage`" in str(daemon.tick(10))
    assert told(hook) == ["[critical] (monitor_down)"]
    assert f"Dagster holds {said}" in hook.received[0]["message"]


def test_a_months_one_message_waits_for_its_run_but_not_for_ever(daemon, hook):
    running = dg.DagsterRun(
        JOB, tags={"dagster/partition": "2025-01"}, status=dg.DagsterRunStatus.STARTED
    )
    daemon.instance.add_run(running)
    daemon.run()
    daemon.tick(15)
    assert hook.received == []
    daemon.tick(10)
    assert told(hook) == ["[warning] (run_failed)"]


def test_the_cursor_of_an_earlier_release_stops_no_alert(daemon, hook):
    daemon.cursor = '{"since": "2026-01-01T06:00:00Z", "cause": "No answer.", "is_over": true}'
    daemon.planted.queue(alert(1, "blind"))
    assert (daemon.tick(), told(hook)) == (None, ["[warning] (blind)"])


def test_a_promised_retry_is_waited_for_but_not_for_ever(daemon, hook):
    daemon.run(will_retry="true")
    daemon.tick(15)
    assert hook.received == []
    daemon.tick(10)
    assert told(hook) == ["[warning] (run_failed)"]


def test_only_the_last_of_a_runs_retries_is_reported(daemon, hook):
    last = daemon.run(will_retry="false")
    daemon.run(will_retry="true", auto_retry_run_id=last)
    daemon.tick(25)
    assert told(hook) == ["[warning] (run_failed)"]
    assert last in hook.received[0]["message"]


def test_a_failure_that_a_later_run_overcame_is_not_reported(daemon, hook):
    daemon.run()
    daemon.run(fails=False)
    daemon.tick()
    assert hook.received == []
    daemon.run()
    daemon.tick()
    assert told(hook) == ["[warning] (run_failed)"]


@pytest.mark.parametrize(
    ("mistake", "problem", "pages"),
    [
        ("windw_months: 3\n", "model.yaml: windw_months", True),
        ("time_zone: Mars\n", "model.yaml: time_zone", True),
        ("name: [", "not valid YAML", False),
    ],
)
def test_a_wrong_file_is_shown_and_paged_and_stops_no_other(daemon, hook, mistake, problem, pages):
    folder, sound = daemon.planted.folder, daemon.planted.config.read_text()
    (folder / "other.yml").write_text(sound.replace("card_fraud", "other"))
    daemon.planted.config.write_text(sound + mistake)
    daemon.definitions = folder_definitions(folder)
    dg.Definitions.validate_loadable(daemon.definitions)
    assert daemon.definitions.resolve_job_def("other_monthly")
    specs = daemon.definitions.resolve_all_asset_specs()
    (broken,) = [spec for spec in specs if spec.group_name == "broken_models"]
    assert problem in broken.metadata["problem"].value
    if pages:
        assert problem in str(daemon.tick(10))
        assert problem in hook.received[0]["message"]
        daemon.planted.config.write_text(sound)
        daemon.definitions = folder_definitions(folder)
        assert daemon.tick(3) is None
        assert told(hook) == ["[critical] (monitor_down)", "[Resolved] (monitor_down)"]


def test_two_files_of_one_name_both_wait(daemon):
    folder = daemon.planted.folder
    (folder / "copy.yaml").write_text(daemon.planted.config.read_text())
    daemon.definitions = folder_definitions(folder)
    assert not daemon.definitions.jobs
    assert "copy.yaml and model.yaml: more than one file" in str(daemon.tick(2))
