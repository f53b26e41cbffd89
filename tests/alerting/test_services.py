"""What the real Apprise sends to each service that the manual names."""

import json

import pytest
from planted import LASTS, alert
from receivers import GOOGLE_CHAT, PAGERDUTY, SLACK, TEAMS
from typer.testing import CliRunner

from dagster_bancada.alerting.wording import TRIAL_BYTES
from dagster_bancada.cli import app
from dagster_bancada.core.monitoring.incidents import KINDS
from dagster_bancada.core.records import Finding
from dagster_bancada.text import catalogue

LINK = "https://dagster.risk.example.com/assets/card_fraud/standing?view=checks"


def teams_text(payload):
    return payload["attachments"][0]["content"]["body"][-1]["text"]


TEXT_OF = {
    PAGERDUTY: lambda payload: payload["payload"]["summary"],
    TEAMS: teams_text,
    GOOGLE_CHAT: lambda payload: payload["text"],
    SLACK: lambda payload: payload["attachments"][0]["text"].replace("&amp;", "&"),
}
each_service = pytest.mark.parametrize("url", TEXT_OF, ids=lambda url: url.partition(":")[0])


def worst_month(planted, language):
    """The score falls and is not certified, after a wave of fraud and a failed run."""
    planted.change(languages=[language], report_url="https://reports.example.com/card_fraud")
    accepted = Finding.of("accepted_by", by="Risk", auroc=0.712, first="2024-01", last="2024-06")
    failed = Finding.of("run_did_not_finish", run="7d1c")
    return planted.send(
        alert(1, "degradation", "critical", (accepted, LASTS) * 3),
        *(alert(1, kind, findings=(LASTS,) * 3) for kind in ("verdict_changed", "fraud_wave")),
        alert(1, "run_failed", findings=(failed,)),
    )


@each_service
@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_longest_alert_arrives_with_its_figures_and_links(planted, hosted, url, language):
    planted.change(alerts=url)
    assert len(worst_month(planted, language)) == 4
    (payload,) = hosted.received
    text = TEXT_OF[url](payload)
    assert "\\" not in text
    assert {"en": "0.712", "pt": "0,712"}[language] in text
    assert LINK in text.split()
    assert "Id: card_fraud.2025-01.degradation.1.critical" in text
    whole = payload["payload"]["custom_details"]["alert"] if url == PAGERDUTY else text
    assert "[…]" not in whole
    assert 1024 < len(whole.encode()) < TRIAL_BYTES


@each_service
def test_the_test_alert_is_as_long_and_leaves_no_incident_open(planted, hosted, url):
    planted.change(alerts=url)
    done = CliRunner().invoke(app, ["test-alert", str(planted.config)])
    assert (done.exit_code, hosted.open) == (0, set())
    assert len(json.dumps(hosted.received[0])) > TRIAL_BYTES
    assert "Nothing is wrong" in TEXT_OF[url](hosted.received[0])


def test_a_portuguese_alert_names_its_verdicts(planted, hook):
    planted.change(alerts=hook.url)
    worst_month(planted, "pt")
    assert "Degradação temporal" in hook.received[0]["message"]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_a_title_and_a_next_step(kind):
    assert {f"incident.{kind}", f"incident_step.{kind}"} <= set(catalogue("en"))
