"""What the tests ask of Dagster's webserver, through the API that its UI uses."""

import json
from dataclasses import dataclass
from urllib.request import ProxyHandler, Request, build_opener

_LOCATION = {"repositoryLocationName": "bancada", "repositoryName": "__repository__"}
_RUNS = """query($job: String) { runsOrError(filter: {pipelineName: $job}) {
  ... on Runs { results { id status parentRunId tags { key value } } } } }"""
_EVENTS = """query($run: ID!, $after: String) { logsForRun(runId: $run, afterCursor: $after) {
  ... on EventConnection { cursor hasMore events { kind: __typename
    ... on MessageEvent { stepKey }
    ... on EngineEvent { metadataEntries { label ... on TextMetadataEntry { text } } }
    ... on AssetCheckEvaluationEvent { evaluation { checkName success } } } } } }"""
_SCHEDULES = """{ repositoriesOrError { ... on RepositoryConnection {
  nodes { schedules { scheduleState { id } } } } } }"""
_STOP = "mutation($id: String) { stopRunningSchedule(id: $id) { kind: __typename } }"
_TICKS = """query($sensor: SensorSelector!) { sensorOrError(sensorSelector: $sensor) {
  ... on Sensor { sensorState { ticks(limit: 2) {
    status timestamp error { message causes { message } } } } } } }"""
_RELOAD = """mutation { reloadRepositoryLocation(repositoryLocationName: "bancada") {
  ... on WorkspaceLocationEntry { locationOrLoadError { kind: __typename } } } }"""
_ASSETS = "{ assetNodes { groupName assetKey { path } } }"
_LAUNCH = """mutation($run: ExecutionParams!) { launchRun(executionParams: $run) {
  kind: __typename ... on LaunchRunSuccess { run { id } } ... on Error { message } } }"""


@dataclass
class Run:
    id: str
    status: str
    parent: str | None
    tags: dict

    @property
    def month(self):
        return self.tags.get("dagster/partition")

    @property
    def is_final(self):
        if self.status == "FAILURE":
            return self.tags.get("dagster/will_retry") == "false"
        return self.status in ("SUCCESS", "CANCELED")


class Webserver:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/graphql"

    def ask(self, query, **variables):
        body = json.dumps({"query": query, "variables": variables}).encode()
        request = Request(self.url, body, {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            answer = json.load(response)
        assert "errors" not in answer, answer
        (only,) = answer["data"].values()
        return only

    def stop_schedules(self):
        (repository,) = self.ask(_SCHEDULES)["nodes"]
        for schedule in repository["schedules"]:
            stopped = self.ask(_STOP, id=schedule["scheduleState"]["id"])
            assert stopped["kind"] == "ScheduleStateResult"

    def reload(self):
        """The UI's Reload button."""
        assert self.ask(_RELOAD)["locationOrLoadError"]["kind"] == "RepositoryLocation"

    def broken_models(self):
        assets = self.ask(_ASSETS)
        return [a["assetKey"]["path"][0] for a in assets if a["groupName"] == "broken_models"]

    def ticks(self, sensor):
        return self.ask(_TICKS, sensor=_LOCATION | {"sensorName": sensor})["sensorState"]["ticks"]

    def has_ticked(self, sensor, since):
        """A tick that began after `since` has ended without an error."""
        return any(t["timestamp"] > since and t["status"] == "SKIPPED" for t in self.ticks(sensor))

    def launch(self, job, month=None, assets=None):
        selector = _LOCATION | {
            "jobName": job,
            "assetSelection": assets and [{"path": asset.split("/")} for asset in assets],
        }
        tags = [{"key": "dagster/partition", "value": month}] if month else []
        answer = self.ask(_LAUNCH, run={"selector": selector, "executionMetadata": {"tags": tags}})
        assert answer["kind"] == "LaunchRunSuccess", answer
        return answer["run"]["id"]

    def runs(self, job=None):
        """Oldest first."""
        return [
            Run(r["id"], r["status"], r["parentRunId"], {t["key"]: t["value"] for t in r["tags"]})
            for r in reversed(self.ask(_RUNS, job=job)["results"])
        ]

    def status(self, run_id):
        return next(run.status for run in self.runs() if run.id == run_id)

    def events(self, run):
        events, page = [], {"cursor": None, "hasMore": True}
        while page["hasMore"]:
            page = self.ask(_EVENTS, run=run.id, after=page["cursor"])
            events += page["events"]
        return events

    def workers(self, run):
        """Which worker took each step."""
        return {
            event["stepKey"]: entry["text"].removeprefix("celery@")
            for event in self.events(run)
            for entry in event.get("metadataEntries", ())
            if entry["label"] == "Celery worker"
        }

    def checks(self, run):
        evaluations = [event["evaluation"] for event in self.events(run) if "evaluation" in event]
        return {each["checkName"]: each["success"] for each in evaluations}
