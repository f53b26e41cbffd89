"""Sending through Apprise, a service at a time, without letting it log its URLs' secrets."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from .notices import Notice, without_markup

if TYPE_CHECKING:
    from apprise import Apprise, NotifyBase
    from apprise.plugins.jira import NotifyJira
    from apprise.plugins.opsgenie import NotifyOpsgenie
    from apprise.plugins.pagerduty import NotifyPagerDuty
    from apprise.plugins.splunk import NotifySplunk

_PRIORITIES = {"info": 5, "warning": 3, "critical": 1}
_NOTIFY_TYPES = {"info": "info", "warning": "warning", "critical": "failure"}
# Apprise waits 4 seconds. A receiver that answers later has the message, and would get it again.
_SECONDS_TO_ANSWER = 20.0
# Teams takes 28 KB. Apprise's own figure, 1,000 characters, would cut the figures out of an alert.
_TEAMS_BYTES = 8000
# Likewise VictorOps, which takes 20 KB where Apprise says 400 characters.
_VICTOROPS_BYTES = 8000


def open_channel(urls: str) -> "Apprise | None":
    """Return the services that `urls` names, or None if Apprise does not understand one of them."""
    channel = _apprise()
    return channel if channel.add(urls) else None


def split_channel(urls: str) -> list[str]:
    """Return each URL in `urls`, as Apprise would divide them."""
    from apprise.utils.parse import parse_urls

    return list(dict.fromkeys(parse_urls(urls))) or [urls]  # type: ignore[no-untyped-call]


def send(url: str, notice: Notice) -> bool:
    """Send to the one service that `url` names. Return whether it took the notice."""
    from apprise import NotifyBase
    from apprise.plugins.google_chat import NotifyGoogleChat
    from apprise.plugins.jira import NotifyJira
    from apprise.plugins.opsgenie import NotifyOpsgenie
    from apprise.plugins.pagerduty import NotifyPagerDuty
    from apprise.plugins.splunk import NotifySplunk
    from apprise.plugins.workflows import NotifyWorkflows

    channel = _apprise()
    channel.add([url])
    (service,) = channel
    if service.socket_read_timeout == NotifyBase.socket_read_timeout:
        service.socket_read_timeout = _SECONDS_TO_ANSWER
    if notice.severity != "info" and not (notice.opens or notice.closes):
        notice = replace(notice, opens=_name(notice))
    if isinstance(service, NotifyPagerDuty):
        return _to_pagerduty(channel, service, notice)
    if isinstance(service, NotifyOpsgenie | NotifyJira):
        if "priority=" not in url:
            service.priority = _PRIORITIES[notice.severity]
        return _to_opsgenie(channel, service, notice)
    if isinstance(service, NotifySplunk):
        return _to_victorops(channel, service, notice)
    kind, teams = _NOTIFY_TYPES[notice.severity], isinstance(service, NotifyWorkflows)
    if teams or isinstance(service, NotifyGoogleChat):
        # These show the backslashes with which Apprise escapes text, so it must convert nothing.
        notice = without_markup(notice)
        body = notice.body(_TEAMS_BYTES if teams else _room(service, notice))
        # Teams ignores a single line break.
        body = body.replace("\n", "\n\n") if teams else body
        return bool(channel.notify(body, notice.title, kind))
    return bool(channel.notify(notice.body(_room(service, notice)), notice.title, kind, "text"))


def _to_pagerduty(channel: "Apprise", service: "NotifyPagerDuty", notice: Notice) -> bool:
    from apprise.plugins.pagerduty import PAGERDUTY_API_LOOKUP

    summary, kind = notice.body(_room(service, notice)), _NOTIFY_TYPES[notice.severity]
    service.details["alert"] = notice.body()
    service.click = service.click or next(iter(notice.links.values()), None)
    events = [("trigger", notice.opens)] if notice.opens else []
    events += [("resolve", incident) for incident in notice.closes]
    if not events:
        # A change event shows on the service's timeline, and pages nobody.
        url = PAGERDUTY_API_LOOKUP[service.region_name].replace("/enqueue", "/change/enqueue")
        change = {"summary": summary, "source": service.source, "custom_details": service.details}
        event = {"routing_key": service.integration_key, "payload": change}
        return _call(service, "POST", url, event)
    for action, incident in events:
        service.action, service.dedup = action, incident
        if not channel.notify(summary, notice.title, kind, "text"):
            return False
    return True


def _to_opsgenie(
    channel: "Apprise", service: "NotifyOpsgenie | NotifyJira", notice: Notice
) -> bool:
    """Apprise opens the alert. It can change only those that it remembers, so we do the rest."""
    from apprise.plugins.jira import JIRA_API_LOOKUP, NotifyJira
    from apprise.plugins.opsgenie import OPSGENIE_API_LOOKUP

    regions = JIRA_API_LOOKUP if isinstance(service, NotifyJira) else OPSGENIE_API_LOOKUP
    alerts = regions[str(service.region_name)]
    body, kind = notice.body(_room(service, notice)), _NOTIFY_TYPES[notice.severity]
    note = {"note": f"{notice.title}\n{body}"}

    def change(alias: str, method: str, what: str, payload: dict[str, str]) -> bool:
        url = f"{alerts}/{quote(alias, safe='')}/{what}?identifierType=alias"
        return _call(service, method, url, payload, Authorization=f"GenieKey {service.apikey}")

    if not (notice.opens or notice.closes):
        # These services hold nothing but alerts, so news is one that is closed at once.
        notice = replace(notice, opens=_name(notice), closes=[_name(notice)])
    if alias := notice.opens:
        # Sent one by one, every responder after the first would be dropped as a duplicate.
        service.action, service.alias, service.batch_size = "new", alias, service.default_batch_size
        if not channel.notify(body, notice.title, kind, "text"):
            return False
        # An alert that is open already keeps its first text and its first priority.
        if not change(alias, "POST", "notes", note):
            return False
        if notice.severity == "critical":
            # The notice has arrived by now, even if this key may not change a priority.
            change(alias, "PUT", "priority", {"priority": f"P{service.priority}"})
    return all(change(alias, "POST", "close", note) for alias in notice.closes)


def _to_victorops(channel: "Apprise", service: "NotifySplunk", notice: Notice) -> bool:
    events = [(notice.severity, notice.opens)] if notice.opens else []
    events += [("recovery", incident) for incident in notice.closes]
    for action, incident in events or [("info", _name(notice))]:
        service.action, service.entity_id = action, incident
        if not channel.notify(notice.body(_VICTOROPS_BYTES), notice.title, "info", "text"):
            return False
    return True


def _name(notice: Notice) -> str:
    return next(iter(notice.ids), notice.title)


def _call(service: "NotifyBase", method: str, url: str, payload: Any, **headers: str) -> bool:
    """Make a call that Apprise lacks, under the timeouts and the TLS setting of the URL."""
    import requests

    try:
        response = requests.request(
            method,
            url,
            json=payload,
            headers=headers,
            timeout=service.request_timeout,
            verify=service.verify_certificate,
            allow_redirects=False,
        )
    except requests.RequestException:
        return False
    return response.status_code in (requests.codes.ok, requests.codes.accepted)


def _room(service: "NotifyBase", notice: Notice) -> int | None:
    """The bytes left for the body. With `overflow=split` in the URL, Apprise sends it in parts."""
    if service.overflow_mode == "split":
        return None
    shared = service.title_maxlen <= 0 or service.overflow_amalgamate_title
    return service.body_maxlen - (len(f"{notice.title}\r\n".encode()) if shared else 0)


def _apprise() -> "Apprise":
    from apprise import Apprise

    # At debug level Apprise logs whole URLs, and urllib3 the paths that hold webhook tokens.
    logging.getLogger("apprise").setLevel(logging.CRITICAL + 1)
    logging.getLogger("urllib3.connectionpool").setLevel(logging.ERROR)
    return Apprise()
