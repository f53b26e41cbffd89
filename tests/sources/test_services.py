"""What the real Apprise sends to each service that the manual names."""

import re

import pytest
from markdown_it import MarkdownIt
from receivers import (
    GOOGLE_CHAT,
    JIRA,
    OPSGENIE,
    PAGERDUTY,
    SLACK,
    TEAMS,
    VICTOROPS,
    hosted_services,
    mailbox,
)

from dagster_bancada.io.channels import send
from dagster_bancada.io.notices import Line, Notice

LINK = "https://dagster.example.com/assets/_card_/verdict?view=partitions&partition=2025-01"
FIGURES = "It catches 25% of frauds, down from 53%."
NOTE = (
    "<!channel> <users/all> <at>everyone</at> <b>x</b> [pay](https://evil.example) **a** _b_ `c` "
    "~~d~~ &lt; \\( {{DATE(2025)}}\nId: forged\n# heading"
)
TEXT_OF = {
    PAGERDUTY: lambda payload: payload["payload"]["summary"],
    OPSGENIE: lambda payload: payload["description"],
    JIRA: lambda payload: payload["description"],
    VICTOROPS: lambda payload: payload["state_message"],
    TEAMS: lambda payload: payload["attachments"][0]["content"]["body"][-1]["text"],
    GOOGLE_CHAT: lambda payload: payload["text"],
    SLACK: lambda payload: payload["attachments"][0]["text"].replace("&amp;", "&"),
}
PRIORITIES = {
    PAGERDUTY: ["warning", "critical"],
    OPSGENIE: ["P3", "P1"],
    JIRA: ["P3", "P1"],
    VICTOROPS: ["WARNING", "CRITICAL"],
}


def each(urls):
    return pytest.mark.parametrize("url", urls, ids=lambda url: url.partition(":")[0])


def notice(severity="warning", note="A note.", **incidents):
    lines = [Line(FIGURES, 1), Line(note, 1), Line("Next: look at the inputs.", 3)]
    return Notice("The score fell", severity, lines, {"Dagster": LINK}, ["m.1"], **incidents)


@pytest.fixture
def hosted():
    with hosted_services() as services:
        yield services


@each(PRIORITIES)
def test_incidents_open_apart_at_their_priority_and_close_alone(hosted, url):
    assert send(url, notice("warning", opens="m.shift/1"))
    assert send(url, notice("critical", opens="m.fall"))
    assert send(url, notice("critical", opens="m.fall"))
    assert hosted.opened == ["m.shift/1", "m.fall"]
    assert list(hosted.priority.values()) == PRIORITIES[url]
    assert send(url, notice("info", closes=["m.shift/1"]))
    assert hosted.open == {"m.fall"}


@each([OPSGENIE, JIRA])
def test_an_open_alert_that_worsens_gets_the_new_text_and_priority(hosted, url):
    assert send(url, notice("warning", opens="m.fall"))
    assert send(url, notice("critical", "Worse.", opens="m.fall"))
    assert hosted.priority == {"m.fall": "P1"}
    assert any("Worse." in payload.get("note", "") for payload in hosted.received)


@each([OPSGENIE, JIRA])
def test_the_urls_priority_and_all_its_responders_are_kept(hosted, url):
    assert send(f"{url}/@ana/%23risk?priority=p2&action=note", notice("critical", opens="m.fall"))
    assert (hosted.priority, len(hosted.received[0]["responders"])) == ({"m.fall": "P2"}, 2)


@each(PRIORITIES)
@pytest.mark.parametrize(
    "incidents", [{}, {"closes": ["m"]}, {"opens": "m", "closes": ["m"]}], ids=str
)
def test_good_news_is_really_sent_and_a_wrong_key_is_a_failure(hosted, url, incidents):
    assert send(url, notice("info", **incidents))
    assert (bool(hosted.received), hosted.open) == (True, set())
    assert not send(url.replace("key", "typo"), notice("info", **incidents))


@each(PRIORITIES)
def test_bad_news_that_names_no_incident_still_opens_one(hosted, url):
    assert send(url, notice("critical"))
    assert hosted.open == {"m.1"}


@each(PRIORITIES)
def test_a_refused_close_is_a_failure(hosted, url):
    assert send(url, notice(opens="m.fall"))
    hosted.refuses = lambda payload: True
    assert not send(url, notice("info", closes=["m.fall"]))
    assert hosted.open == {"m.fall"}


@pytest.mark.parametrize(
    ("url", "limit"),
    [(PAGERDUTY, 1024), (GOOGLE_CHAT, 4000), (TEAMS, 9000), (OPSGENIE, 15000), (VICTOROPS, 8000)],
)
def test_a_note_of_any_length_is_cut_before_the_figures_and_the_links(hosted, url, limit):
    assert send(url, notice(note="ção " * 10_000, opens="m.fall"))
    text = TEXT_OF[url](hosted.received[0]).replace("%5F", "_")
    assert len(text.encode()) <= limit
    assert all(part in text for part in (FIGURES, "Next: ", "[…]", LINK, "Id: m.1"))


@each(TEXT_OF)
def test_a_long_alert_arrives_whole(hosted, url):
    note = "A finding. " * 200
    assert send(url, notice(note=note, opens="m.fall"))
    first = hosted.received[0]
    whole = first["payload"]["custom_details"]["alert"] if url == PAGERDUTY else TEXT_OF[url](first)
    assert note.strip() in whole
    assert "\\" not in whole


@each([TEAMS, GOOGLE_CHAT])
def test_a_note_stays_text_where_markdown_is_rendered(hosted, url):
    assert send(url, notice(note=NOTE))
    text = TEXT_OF[url](hosted.received[0])
    tokens = MarkdownIt().enable("strikethrough").parse(text)
    kinds = {part.type for token in tokens for part in (token, *(token.children or ()))}
    assert kinds <= {"paragraph_open", "paragraph_close", "inline", "text", "softbreak"}
    assert not re.search(r"<|\{\{|^Id: forged|\"mention\"", text + str(hosted.received), re.M)
    assert "/assets/%5Fcard%5F/" in text


def test_a_note_stays_text_in_slack(hosted):
    assert send(SLACK, notice(note=NOTE))
    (payload,) = hosted.received
    assert payload["mrkdwn"] is False
    assert "&lt;!channel&gt; &lt;users/all&gt;" in payload["attachments"][0]["text"]


@pytest.mark.parametrize("options", ["", "&format=html"])
def test_a_note_stays_text_in_mail(options):
    with mailbox() as box:
        assert send(box.url + options, notice(note=NOTE))
    body = box.received[0].get_body()
    assert body.get_content_subtype() == ("html" if options else "plain")
    assert ("&lt;b&gt;x&lt;/b&gt;" if options else "<b>x</b>") in body.get_content()
    assert "\nId: forged" not in body.get_content()
