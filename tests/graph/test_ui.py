"""Each kind of alert's links, followed in the real Dagster UI and a real browser."""

import os
import re
import socket
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import dagster as dg
import pandas as pd
import pytest
from decayed import HOSTILE
from receivers import free_port, wait_until
from refresh import Refresh
from scenario import BAD, GOOD, Scenario, months_of
from young import Young, late_labels

from dagster_bancada.pipeline.decisions import sign
from dagster_bancada.pipeline.plan import Task, record_run

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=40_000)

LOCATION = """
from pathlib import Path
import dagster as dg
from dagster_bancada import ModelSettings, build_definitions

models = map(ModelSettings.from_yaml, sorted(Path(__file__).parent.glob("*/model.yaml")))
defs = dg.Definitions(executor=dg.in_process_executor)
defs = dg.Definitions.merge(*map(build_definitions, models), defs)
"""
SOUND = months_of(GOOD, GOOD, GOOD)
MARCH = SOUND.day >= "2025-03"
ATTACK = SOUND[SOUND.outcome == 0][:400].assign(
    outcome=1, day=pd.Timestamp("2025-03-10"), case=lambda rows: rows.case + 10_000
)
KIOSK, MARCHS_EVENTS = SOUND.customer % 24 == 0, MARCH & (SOUND.outcome == 1)
BLIND_KIOSK = SOUND.assign(
    score=SOUND.score - 2.5 * (KIOSK & MARCHS_EVENTS),
    channel=KIOSK.map({True: "kiosk", False: "web"}),
)
MONTHLY = {
    "degradation": (months_of(GOOD, GOOD, BAD), {}),
    "recovered": (months_of(GOOD, BAD, GOOD), {}),
    "blind": (SOUND.assign(score=SOUND.score.mask(MARCH, 0.5)), {}),
    "verdict_changed": (SOUND.assign(score=SOUND.score - 1.81 * SOUND.outcome), {}),
    "score_shift": (SOUND.assign(score=SOUND.score + 2 * MARCH), {}),
    "cutoff_shift": (SOUND.assign(score=SOUND.score + MARCH), {"operating": {"cutoff": 2.0}}),
    "fraud_wave": (pd.concat([SOUND, ATTACK]), {}),
    "segment_blind": (BLIND_KIOSK, {"segments": ["channel"]}),
    "fewer_events": (SOUND[~(MARCHS_EVENTS & (SOUND.case % 3 > 0))], {}),
}
YOUNG = ("early_warning", "labels_stalled", "sudden_shift")


def young_model(kind, folder, patch, settings):
    rows = late_labels(0.9, 0.9, 0.9, 0.65 if kind == "early_warning" else 0.9, 0.9)
    if kind == "sudden_shift":
        rows = rows.assign(score=rows.score.mask(rows.day >= "2025-04-24"))
    if kind == "labels_stalled":
        lost = rows.known >= "2025-04-05"
        rows = rows.assign(outcome=rows.outcome.mask(lost, 0), known=rows.known.mask(lost))
    scenario = Young(folder, patch, rows, **settings)
    scenario.move_to("2025-04-28")
    scenario.judge(1, 2)
    return scenario


@pytest.fixture(scope="module")
def site(tmp_path_factory, tab):
    """One model for each kind of alert, under that kind's name, with Dagster and the reports."""
    root, port, models = tmp_path_factory.mktemp("site"), free_port(), {}
    (root / "location.py").write_text(LOCATION)
    (root / "dagster.yaml").write_text(
        "telemetry: {enabled: false}\nnux: {enabled: false}\nrun_coordinator: "
        "{module: dagster.core.run_coordinator, class: DefaultRunCoordinator}"
    )
    pages = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=root))
    Thread(target=pages.serve_forever, daemon=True).start()
    url, instance = f"http://127.0.0.1:{port}", dg.DagsterInstance.from_config(str(root))
    for kind in (*MONTHLY, *YOUNG):
        reports = f"http://127.0.0.1:{pages.server_port}/{kind}/store/{kind}/reports"
        settings = {"name": kind, "dagster_url": url, "report_url": reports}
        with pytest.MonkeyPatch.context() as patch:
            if kind in YOUNG:
                scenario = young_model(kind, root / kind, patch, settings)
                job = "watch" if kind == "sudden_shift" else "early_warning"
            else:
                rows, more = MONTHLY[kind]
                scenario, job = Scenario(root / kind, rows, **settings, **more), "standing"
                scenario.judge(*([1] if kind == "verdict_changed" else [1, 2, 3]))
            scenario.run(job, None, instance=instance)
            scenario.deliver()
        models[kind] = scenario
    command = [sys.executable, "-m", "dagster_webserver", "-h", "127.0.0.1", "-p", str(port)]
    variables = os.environ | {"DAGSTER_HOME": str(root)}
    with subprocess.Popen([*command, "-f", root / "location.py"], env=variables) as server:
        try:
            wait_until(lambda: is_listening(port), 400)
            tab.set_viewport_size({"width": 1366, "height": 768})
            yield SimpleNamespace(url=url, models=models, instance=instance, root=root)
        finally:
            server.terminate()
            pages.shutdown()
            instance.dispose()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def last_message(scenario, kind):
    """Return its headline, its first sentence, and its links."""
    texts = [text for text in scenario.messages() if text.partition("\n")[0].endswith(f"({kind})")]
    title, first, *_ = texts[-1].splitlines()
    links = dict(re.findall(r"^(Dagster|Report): (\S+)$", texts[-1], re.MULTILINE))
    return re.search(r": (.*) \(", title)[1], first, links


def latest_result(tab):
    return tab.get_by_text("Evaluation result", exact=True).locator("..")


@pytest.mark.parametrize("kind", [*MONTHLY, *YOUNG])
def test_an_alerts_links_open_on_its_story(site, tab, kind):
    headline, first, links = last_message(site.models[kind], kind)
    tab.goto(links["Dagster"])
    expect(tab.get_by_text(first).first).to_be_in_viewport()
    is_healthy = kind in ("recovered", "fewer_events")
    expect(latest_result(tab)).to_contain_text("Passed" if is_healthy else "Failed")
    tab.screenshot(path=site.root / f"{kind}.png")
    if kind != "recovered":
        expect(tab.get_by_role("heading", name=headline).first).to_be_in_viewport()
    to_reports = tab.get_by_role("link", name="Open the report").all()
    assert (
        links["Report"] in [each.get_attribute("href") for each in to_reports]
        or kind == "recovered"
    )
    tab.goto(links["Report"])
    expect(tab.locator("body")).to_contain_text("No signal" if kind == "verdict_changed" else first)
    if "#" in links["Report"]:
        expect(tab.locator(":target")).to_contain_text(headline)


def test_a_healthy_old_month_and_an_approval_turn_nothing_green(site, tab):
    scenario = site.models["degradation"]
    dagster = Refresh(scenario, site.instance)
    dagster.run("monthly", "2025-01")
    for by, decision in ((HOSTILE, "reject"), ("Rui", "approve")):
        sign(scenario.model, "2025-02", by=by, decision=decision, note="Seen.")
    dagster.settle()
    tab.goto(f"{site.url}/assets/degradation/standing?view=checks")
    expect(latest_result(tab)).to_contain_text("Failed")
    expect(tab.get_by_text(f"{HOSTILE} rejected February 2025")).to_be_in_viewport()
    tab.screenshot(path=site.root / "rejected.png")
    tab.goto(f"{site.url}/assets/degradation/alert?view=partitions&partition=2025-02")
    expect(tab.get_by_text("Rejected by a validator").first).to_be_in_viewport()
    tab.goto(f"{site.url}/assets/degradation/alert?view=checks")
    expect(tab.get_by_role("tab", name="Partitions")).to_have_count(2)  # The check's is the second.
    tab.get_by_role("tab", name="Partitions").last.click()
    expect(tab.get_by_text("Failed (2)")).to_be_visible()
    tab.screenshot(path=site.root / "months.png")


def test_a_failed_runs_page_says_why_and_running_it_again_reads_the_source(site, tab):
    scenario = site.models["blind"]
    (scenario.folder / "scored.parquet").unlink()
    failed = Refresh(scenario, site.instance).run("monthly", "2025-01", raise_on_error=False)
    record_run(scenario.model, Task("monthly", "2025-01"), failed.run_id, failed=True)
    scenario.deliver()
    tab.goto(last_message(scenario, "run_failed")[2]["Dagster"])
    expect(tab.get_by_text("Failure", exact=True).first).to_be_in_viewport()
    expect(tab.get_by_text("There is no file").first).to_be_visible()
    tab.screenshot(path=site.root / "run_failed.png")

    tab.goto(f"{site.url}/assets/blind/verdict?view=partitions&partition=2025-01")
    expect(tab.get_by_text("failed, and did not materialize")).to_be_visible()
    for button in ("Materialize", "Confirm", "Launch 1 run"):
        tab.get_by_role("button", name=button).first.click()

    def again():
        latest = site.instance.get_runs(limit=1)[0]
        return latest if latest.run_id != failed.run_id and latest.is_finished else None

    wait_until(again, 300)
    assert again().is_failure
    assert "run_failed" in [each.kind for each in scenario.timeline.open_incidents]
