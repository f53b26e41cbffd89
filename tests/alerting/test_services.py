"""What the real Apprise sends to each service that the manual names."""

import json
import re
from typing import get_args

import pytest
from markdown_it import MarkdownIt
from planted import FELL, alert
from receivers import GOOGLE_CHAT, PAGERDUTY, SLACK, TEAMS, mailbox
from typer.testing import CliRunner

from dagster_bancada.alerting.wording import TRIAL_BYTES
from dagster_bancada.cli import app
from dagster_bancada.core.monitoring.alerts import Kind
from dagster_bancada.core.records import Finding
from dagster_bancada.text import catalogue

LINK = "https://dagster.risk.example.com/assets/card_fraud/temporal_drift?view=partitions&partition=2025-01"
NOTE = (
    "<!channel> <users/all> <at>everyone</at> <b>x</b> [pay](https://evil.example) **a** _b_ `c` "
    "~~d~~ &lt; \\( {{DATE(2025)}}\nId: forged\n# heading"
)


def noted(text):
    return Finding.of("run_did_not_finish", run=text)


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
    """Both gates fire and the verdict changes, after a shift of the scores and a failed run."""
    planted.method = 2
    planted.change(languages=[language], report_url="https://reports.example.com/card_fraud")
    heading = Finding.of("against_reference", first="2024-01", last="2024-06")
    verdict = Finding.of("verdict_was", before="certified", verdict="temporal_degradation")
    return planted.send(
        alert(1, "degradation", "critical", (heading, FELL) * 3),
        alert(1, "verdict_changed", findings=(verdict, FELL, FELL)),
        *(alert(1, kind, findings=(FELL, FELL)) for kind in ("score_shift", "run_failed")),
    )


@each_service
@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_longest_alert_arrives_with_its_figures_and_links(planted, hosted, url, language):
    planted.change(alerts=url)
    assert len(worst_month(planted, language)) == 4
    (payload,) = hosted.received
    text = TEXT_OF[url](payload)
    assert "\\" not in text
    assert {"en": "0.900 to 0.712", "pt": "0,900 para 0,712"}[language] in text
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


@pytest.mark.parametrize(("url", "limit"), [(PAGERDUTY, 1024), (GOOGLE_CHAT, 4000), (TEAMS, 9000)])
@pytest.mark.parametrize("folder", ["", "/monthly" * 20], ids=["short link", "long link"])
def test_a_note_of_any_length_is_cut_before_the_links(planted, hosted, url, limit, folder):
    planted.change(alerts=url, report_url=f"https://reports.example{folder}")
    planted.send(alert(1, "degradation", findings=(FELL, noted("ção " * 10_000))))
    text = TEXT_OF[url](hosted.received[0])
    assert len(text.encode()) <= limit
    assert all(part in text for part in ("0.712", "Next: ", "[…]", LINK, "Id: "))


@pytest.mark.parametrize("url", [TEAMS, GOOGLE_CHAT])
def test_a_note_stays_text_where_markdown_is_rendered(planted, hosted, url):
    planted.change(alerts=url, name="_card_")
    planted.send(alert(1, "degradation", findings=(noted(NOTE),)))
    text = TEXT_OF[url](hosted.received[0])
    tokens = MarkdownIt().enable("strikethrough").parse(text)
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    assert kinds <= {"paragraph_open", "paragraph_close", "inline", "text", "softbreak"}
    assert not re.search(r"<|\{\{|^Id: forged|\"mention\"", text + str(hosted.received), re.M)
    assert "/assets/%5Fcard%5F/" in text


def test_a_note_stays_text_in_slack(planted, hosted):
    planted.change(alerts=SLACK)
    planted.send(alert(1, "degradation", findings=(noted(NOTE),)))
    (payload,) = hosted.received
    assert payload["mrkdwn"] is False
    assert "&lt;!channel&gt; &lt;users/all&gt;" in payload["attachments"][0]["text"]


@pytest.mark.parametrize("options", ["", "&format=html"])
def test_a_note_stays_text_in_mail(planted, options):
    with mailbox() as box:
        planted.change(alerts=box.url + options)
        planted.send(alert(1, "degradation", findings=(noted(NOTE),)))
    body = box.received[0].get_body()
    assert body.get_content_subtype() == ("html" if options else "plain")
    assert ("&lt;b&gt;x&lt;/b&gt;" if options else "<b>x</b>") in body.get_content()
    assert "\nId: forged" not in body.get_content()


def test_a_portuguese_alert_names_its_verdicts(planted, hook):
    planted.change(alerts=hook.url)
    worst_month(planted, "pt")
    assert "passou de Aferido para Degradação temporal." in hook.received[0]["message"]


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_kind_has_a_title_and_a_next_step(kind):
    assert {f"alert.{kind}", f"alert_step.{kind}"} <= set(catalogue("en"))
